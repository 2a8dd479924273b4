//! `compare` finds the bugs that are put into real models.

use regex_lite::Regex;
use ttnn_runtime::{Divergence, Limits, Loader};

/// Small enough for a build without optimisation.
const MODELS: [&str; 2] = ["segformer_vision_block", "mnist"];
const BUGS_PER_MODEL: usize = 16;

/// What each kind of bug replaces: another op, swapped operands, and a wrong dimension.
const BUGS: [(&str, &str); 9] = [
    (r#""ttnn\.add""#, r#""ttnn.subtract""#),
    (r#""ttnn\.multiply""#, r#""ttnn.add""#),
    (r#""ttnn\.gelu""#, r#""ttnn.relu""#),
    (r#""ttnn\.relu""#, r#""ttnn.abs""#),
    (r#"("ttnn\.matmul")\((%\w+), (%\w+)\)"#, "$1($3, $2)"),
    (r#"("ttnn\.layer_norm")\((%\w+), (%\w+), (%\w+)\)"#, "$1($2, $4, $3)"),
    (r#"("ttnn\.softmax".*dimension = )-?\d"#, "${1}1"),
    ("transpose_b = false", "transpose_b = true"),
    (r"(permutation = array<i64: .*?)(\d), (\d)>", "${1}${3}, ${2}>"),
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

/// Checks that nine in ten of the bugs that change an output are among the suspects, of which there are at most `named`.
fn check_against(reference_suffix: &str, named: usize) {
    let mut tried = 0;
    let mut missed = Vec::new();
    for (seed, model) in (1..).zip(MODELS) {
        let read = |suffix| std::fs::read_to_string(ttnn_tests::corpus().join(format!("models/{model}{suffix}")));
        let text = read(".mlir").unwrap();
        let reference = read(reference_suffix).unwrap();
        let clean = compare(&reference, &text).unwrap();
        assert!(clean.agrees, "{model}: {clean}");

        let findings = mutants(&text, seed).into_iter().filter_map(|(number, changed)| {
            let lines = (1..).zip(text.lines()).map(|(other, line)| if other == number { &changed } else { line });
            let divergence = compare(&reference, &lines.collect::<Vec<_>>().join("\n"))?;
            (divergence.outputs != clean.outputs).then_some((number, divergence))
        });
        for (number, divergence) in findings.take(BUGS_PER_MODEL) {
            tried += 1;
            assert!(divergence.suspects.len() <= named, "{model}:{number}\n{divergence}");
            if divergence.suspects.iter().all(|suspect| suspect.site.line != Some(number)) {
                missed.push(format!("{model}:{number}\n{divergence}"));
            }
        }
    }
    assert!(
        tried >= BUGS_PER_MODEL && missed.len() * 10 <= tried,
        "of {tried}, these were missed:\n{}",
        missed.join("\n")
    );
}

#[test]
#[ignore = "needs the corpus"]
fn against_another_compile_the_op_itself_is_named() {
    check_against(".mlir", 1);
}

#[test]
#[ignore = "needs the corpus"]
fn against_the_source_the_op_is_among_twelve() {
    check_against(".ttir.mlir", 12);
}
