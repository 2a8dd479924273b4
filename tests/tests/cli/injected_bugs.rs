//! `compare` finds the bugs that are put into real models.

use regex_lite::Regex;
use ttnn_runtime::{Divergence, Limits, Loader};

/// Small enough for a build without optimisation.
const MODELS: [&str; 2] = ["qwen_2_5_0_5b_decode_block", "qwen_3_0_6b_decode_block"];
const BUGS_PER_MODEL: usize = 6;

/// What each kind of bug replaces: another op, swapped operands, and a wrong dimension.
const BUGS: [(&str, &str); 10] = [
    (r#""ttnn\.add""#, r#""ttnn.subtract""#),
    (r#""ttnn\.multiply""#, r#""ttnn.add""#),
    (r#""ttnn\.silu""#, r#""ttnn.gelu""#),
    (r#""ttnn\.neg""#, r#""ttnn.abs""#),
    (r#""ttnn\.cos""#, r#""ttnn.sin""#),
    (r#"activation = "silu""#, r#"activation = "relu""#),
    (r#"("ttnn\.concat")\((%\w+), (%\w+)\)"#, "$1($3, $2)"),
    (r#"("ttnn\.(?:subtract|divide|ge))"\((%\w+), (%\w+)\)"#, "$1\"($3, $2)"),
    (r#"("ttnn\.where")\((%\w+), (%\w+), (%\w+)\)"#, "$1($2, $4, $3)"),
    (r#"("ttnn\.softmax".*dimension = )-?\d"#, "${1}0"),
];

/// `None` if the bug makes the program invalid.
fn compare(reference: &str, program: &str) -> Option<Divergence> {
    let plan = |text: &str| Loader::new().load_bytes("model.mlir", text).ok()?.planner().plan().ok();
    let mut program = plan(program)?;
    let arguments = program.seeded_arguments().unwrap();
    Some(program.compare(plan(reference).unwrap(), arguments, Limits::default()).unwrap())
}

/// Every way to change one line, with that line's number, in an order that `seed` decides.
fn mutants(text: &str, mut seed: u64) -> Vec<(u32, String)> {
    let mut mutants = Vec::new();
    for (pattern, replacement) in BUGS {
        let pattern = Regex::new(pattern).unwrap();
        for (number, line) in (1..).zip(text.lines()) {
            let changed = pattern.replace(line, replacement);
            if changed != line {
                mutants.push((number, changed.into_owned()));
            }
        }
    }
    mutants.sort_by_cached_key(|_| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        seed
    });
    mutants
}

#[test]
#[ignore = "needs the corpus"]
fn at_least_nine_in_ten_injected_bugs_are_named() {
    let mut tried = 0;
    let mut missed = Vec::new();
    for (seed, model) in (1..).zip(MODELS) {
        let text = std::fs::read_to_string(ttnn_tests::corpus().join(format!("models/{model}.mlir"))).unwrap();
        let findings = mutants(&text, seed).into_iter().filter_map(|(number, changed)| {
            let lines = (1..).zip(text.lines()).map(|(other, line)| if other == number { &changed } else { line });
            Some((number, compare(&text, &lines.collect::<Vec<_>>().join("\n"))?))
        });
        for (number, divergence) in findings.take(BUGS_PER_MODEL) {
            tried += 1;
            if divergence.suspects.first().is_none_or(|suspect| suspect.site.line != Some(number)) {
                missed.push(format!("{model}:{number}\n{divergence}"));
            }
        }
    }
    assert_eq!(tried, MODELS.len() * BUGS_PER_MODEL);
    assert!(missed.len() * 10 <= tried, "{}", missed.join("\n"));
}
