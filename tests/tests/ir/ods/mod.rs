//! What an op's definition can say.

mod attributes;
mod builders;
mod interfaces;
mod mistakes;
mod nested;
mod properties;
mod regions;
mod types;

use std::io::Write;
use std::process::{Command, Stdio};

use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::text::{ParseOptions, PrintOptions, parse, print};
use ttnn_ir::{Context, Diagnostic, Dialect, Operation};

fn context<D: Dialect>() -> Context {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects(true);
    ctx.register::<D>();
    ctx
}

fn read(ctx: &mut Context, source: &str) -> Result<Operation, Diagnostic> {
    Ok(parse(ctx, source, &ParseOptions::new("test.mlir"))?.module)
}

fn custom(ctx: &Context, module: Operation) -> String {
    module.display(ctx).to_string()
}

fn generic(ctx: &Context, module: Operation) -> String {
    let mut text = Vec::new();
    print(ctx, module, &PrintOptions::new().generic(true), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Checks that `source` prints with each of its lines, and survives both text forms and bytecode. Returns the generic form.
#[track_caller]
fn check_round_trip<D: Dialect>(source: &str) -> String {
    let ctx = &mut context::<D>();
    let module = read(ctx, source).unwrap_or_else(|error| panic!("{error}"));
    let text = custom(ctx, module);
    for line in source.lines() {
        assert!(text.contains(line.trim()), "{line} is not in\n{text}");
    }
    let expected = generic(ctx, module);
    for form in [&text, &expected] {
        let again = read(ctx, form).unwrap_or_else(|error| panic!("{error}\n{form}"));
        assert_eq!(generic(ctx, again), expected);
    }
    for version in [5, 6] {
        let bytes = bytecode::write(ctx, module, &WriteOptions::default().version(version)).unwrap();
        let again = bytecode::read(ctx, &bytes, &ReadOptions::new("test.mlirbc")).unwrap();
        assert_eq!(generic(ctx, again), expected);
    }
    expected
}

#[track_caller]
fn check_refused<D: Dialect>(source: &str, message: &str) {
    let error = read(&mut context::<D>(), source).expect_err("it was accepted");
    assert!(error.message().contains(message), "{error}");
}

fn run_mlir_opt(input: &[u8], flags: &[&str]) -> Vec<u8> {
    let mut command = Command::new(ttnn_tests::mlir_opt());
    let mut child = command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

/// Checks that MLIR's own definitions of these ops print the same generic form, and exchange bytecode with ours.
#[track_caller]
fn check_against_mlir<D: Dialect>(source: &str) {
    let ctx = &mut context::<D>();
    let module = read(ctx, source).unwrap();
    let ours = generic(ctx, module);
    let generic_by_mlir = |input: &[u8]| String::from_utf8(run_mlir_opt(input, &["--mlir-print-op-generic"])).unwrap();
    assert_eq!(generic_by_mlir(source.as_bytes()).trim_end(), ours.trim_end());
    for version in [5, 6] {
        let bytes = bytecode::write(ctx, module, &WriteOptions::default().version(version)).unwrap();
        assert_eq!(generic_by_mlir(&bytes).trim_end(), ours.trim_end());
        let theirs =
            run_mlir_opt(source.as_bytes(), &["--emit-bytecode", &format!("--emit-bytecode-version={version}")]);
        let again = bytecode::read(ctx, &theirs, &ReadOptions::new("test.mlirbc")).unwrap();
        assert_eq!(generic(ctx, again), ours);
    }
}
