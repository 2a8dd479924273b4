//! Reading the text of older releases.

mod collectives;
mod mutation;
mod ops;
mod per_chip;
mod syntax;
mod traces;
mod ttir;

use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{Context, Diagnostic, Operation};
use ttnn_ops::ttir::Ttir;
use ttnn_ops::ttnn::Ttnn;
use ttnn_ops::upgrade;
use ttnn_tests::fuzzing::{check_upgrade, keep_seed};
use ttnn_tests::running::{Program, context};
use ttnn_tests::shorthand::{mlir, mlir_type};

struct Outcome {
    program: Program,
    summary: String,
    warnings: Vec<String>,
}

fn upgrade(old: &str) -> Result<Outcome, Diagnostic> {
    keep_seed(old);
    let mut ctx = Context::new();
    let upgraded = upgrade::parse(&mut ctx, old, &ParseOptions::new("old.mlir"))?;
    assert!(check_upgrade(old));
    Ok(Outcome {
        program: Program { ctx, module: upgraded.parsed.module },
        summary: upgraded.changes.to_string(),
        warnings: upgraded.parsed.warnings.iter().map(Diagnostic::to_string).collect(),
    })
}

fn print(ctx: &Context, module: Operation, options: PrintOptions) -> String {
    let mut out = Vec::new();
    text::print(ctx, module, &options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// Checks that `old` becomes `new`, by a rule whose summary has `rule` in it. Gives the warnings.
#[track_caller]
fn check_with_warnings(rule: &str, old: &str, new: &str) -> Vec<String> {
    let Outcome { program, summary, warnings } = upgrade(old).unwrap();
    let mut ctx = context::<Ttnn>();
    ctx.register::<Ttir>();
    let expected = text::parse(&mut ctx, new, &ParseOptions::new("new.mlir")).unwrap();
    assert_eq!(expected.warnings, []);
    let options = PrintOptions::new().local_scope(true);
    let found = print(&program.ctx, program.module, options);
    let expected = print(&ctx, expected.module, options);
    assert!(found == expected, "found:\n{found}\nexpected:\n{expected}");
    assert!(summary.contains(rule), "{summary}");
    warnings
}

#[track_caller]
fn check(rule: &str, old: &str, new: &str) {
    assert_eq!(check_with_warnings(rule, old, new), [""; 0]);
}

#[track_caller]
fn check_warns(rule: &str, old: &str, new: &str, warning: &str) {
    let warnings = check_with_warnings(rule, old, new);
    assert!(matches!(&warnings[..], [only] if only.starts_with("old.mlir:") && only.contains(warning)), "{warnings:?}");
}

#[track_caller]
fn check_refused(old: &str, cause: &str) {
    let error = upgrade(old).err().expect("an error").to_string();
    assert!(["old.mlir:", "cannot be upgraded", cause].iter().all(|part| error.contains(part)), "{error}");
    assert!(upgrade::is_old(old));
}

/// The old and the new text of a template in which `«old¦new»` marks each difference.
fn versions(template: &str) -> [String; 2] {
    [0, 1].map(|side| {
        let parts = template.split(['«', '»']);
        parts.map(|part| part.split_once('¦').map_or(part, |(old, new)| [old, new][side])).collect()
    })
}

/// The two versions of a template in shorthand, on a 2x2 mesh.
fn programs(template: &str) -> [String; 2] {
    versions(template).map(|program| mlir("2x2", &program))
}

#[track_caller]
fn check_program(rule: &str, template: &str) {
    let [old, new] = programs(template);
    check(rule, &old, &new);
}

#[test]
fn locations_survive_and_pass_to_new_ops() {
    let ty = mlir_type("1x1x1x2xf32");
    let old = &format!(
        r#"func.func @f(%device: !ttnn.device) {{
      %0 = "ttnn.arange"(%device) <{{start = 0, end = 2, step = 1}}> : (!ttnn.device) -> {ty} loc("steps")
      %1 = "ttnn.pow"(%0, %0) : ({ty}, {ty}) -> {ty}
      return
    }}"#
    );
    let Program { ctx, module } = upgrade(old).unwrap().program;
    let printed = print(&ctx, module, PrintOptions::new().local_scope(true).debug_info(true));
    for (op, location) in [("arange", "\"steps\""), ("reshape", "\"steps\""), ("pow_tensor", "\"old.mlir\":3:12")] {
        let line = printed.lines().find(|line| line.contains(op)).unwrap();
        assert!(line.ends_with(&format!("loc({location})")), "{line}");
    }
}

#[test]
fn a_fault_that_is_not_age_is_reported_as_ever() {
    let misspelled = mlir("1x1", "func main(%x: 2xf32)\n%y = ad(%x, %x) : 2xf32\nreturn");
    let error = upgrade(&misspelled).err().unwrap().to_string();
    assert!(error.starts_with("old.mlir:2:") && error.contains("did you mean 'ttnn.add'?"), "{error}");
    assert!(!upgrade::is_old(&misspelled));

    let stray = upgrade(&mlir("1x1", "func main(%x: 2xf32)\n%y = neg(%x) <{fast = true}> : 2xf32\nreturn"));
    let error = stray.err().unwrap().to_string();
    assert!(error.starts_with("old.mlir:2:") && error.contains("has no property 'fast'"), "{error}");
}

#[test]
#[ignore = "needs the corpus"]
fn current_text_passes_unchanged() {
    let corpus = ttnn_tests::corpus();
    let files = std::fs::read_dir(corpus.join("valid")).unwrap().map(|entry| entry.unwrap().path());
    let printed: Vec<_> = files.filter(|path| path.to_string_lossy().ends_with(".out.mlir")).collect();
    assert!(printed.len() > 100);
    for path in printed {
        assert!(!upgrade::is_old(&std::fs::read_to_string(&path).unwrap()), "{}", path.display());
    }
}
