//! Programs in the standard dialects, here and in MLIR's own tools.

use std::io::{Seek, Write};
use std::process::{Command, Output};

use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{Context, Diagnostic, Operation};

/// Reads and verifies `source` in a new context, under the name that `mlir-opt` gives its standard input.
pub fn parse(source: &str) -> Result<(Context, Operation), Diagnostic> {
    crate::fuzzing::keep_standard_seed(source);
    let mut ctx = context();
    let module = text::parse(&mut ctx, source, &ParseOptions::new("<stdin>"))?.module;
    Ok((ctx, module))
}

pub(crate) fn context() -> Context {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects(true);
    ttnn_dialects::register_all(&mut ctx);
    ctx
}

/// The text of `module`, in the custom or the generic form.
pub fn print(ctx: &Context, module: Operation, generic: bool) -> String {
    let mut out = Vec::new();
    text::print(ctx, module, &PrintOptions::new().generic(generic), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    file.rewind().unwrap();
    command.stdin(file).output().unwrap()
}

/// Runs `mlir-opt` on `input`, whatever comes of it.
pub fn try_mlir_opt(input: &[u8], flags: &[&str]) -> Output {
    let mut command = Command::new(crate::mlir_opt());
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    feed(command.args(["--allow-unregistered-dialect", "--mlir-disable-threading"]).args(flags), input)
}

fn stdout_of(output: Output) -> Vec<u8> {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// What `mlir-opt` makes of `source`, which it must accept.
pub fn mlir_opt(source: &str, flags: &[&str]) -> String {
    String::from_utf8(stdout_of(try_mlir_opt(source.as_bytes(), flags))).unwrap()
}

/// What `@main` of a module in the `llvm` dialect prints under `mlir-runner`, which lies beside `mlir-opt`.
pub fn mlir_runner(source: &str) -> String {
    let mlir_opt = which::which(crate::mlir_opt()).unwrap().canonicalize().unwrap();
    let prefix = mlir_opt.ancestors().nth(2).unwrap();
    let mut command = Command::new(prefix.join("bin/mlir-runner"));
    command.args(["-O0", "--entry-point-result=void"]);
    for library in ["lib/libmlir_c_runner_utils.so", "lib/libmlir_runner_utils.so"] {
        command.arg("--shared-libs").arg(prefix.join(library));
    }
    String::from_utf8(stdout_of(feed(&mut command, source.as_bytes()))).unwrap()
}

/// What `@main` prints once MLIR has lowered and compiled it.
pub fn run_in_mlir(source: &str) -> String {
    let passes = [
        "--affine-expand-index-ops",
        "--lower-affine",
        "--convert-scf-to-cf",
        "--arith-expand",
        "--expand-strided-metadata",
        "--lower-affine",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    ];
    mlir_runner(&mlir_opt(source, &passes))
}

/// Checks that `source` prints and is written as in `mlir-opt`, and that each of those forms reads back.
#[track_caller]
pub fn check_round_trip(source: &str) {
    let (ctx, module) = parse(source).unwrap();
    let custom = mlir_opt(source, &[]);
    let generic = mlir_opt(source, &["--mlir-print-op-generic"]);
    assert_same_lines(&print(&ctx, module, false), &custom);
    assert_same_lines(&print(&ctx, module, true), &generic);
    for form in [&custom, &generic] {
        let (ctx, module) = parse(form).unwrap();
        assert_same_lines(&print(&ctx, module, false), &custom);
    }

    let theirs = stdout_of(try_mlir_opt(source.as_bytes(), &["--emit-bytecode"]));
    // The producer's name follows the magic number and the version.
    let producer = std::ffi::CStr::from_bytes_until_nul(&theirs[5..]).unwrap().to_str().unwrap();
    let ours = bytecode::write(&ctx, module, &WriteOptions::new().producer(producer)).unwrap();
    assert!(ours == theirs, "the bytecode differs from MLIR's");
    let mut ctx = context();
    let module = bytecode::read(&mut ctx, &theirs, &ReadOptions::new("<stdin>")).unwrap();
    assert_same_lines(&print(&ctx, module, false), &custom);
}

/// Compares two texts, and shows the first line at which they part.
#[track_caller]
pub fn assert_same_lines(ours: &str, theirs: &str) {
    for (index, (our_line, their_line)) in ours.lines().zip(theirs.lines()).enumerate() {
        assert_eq!(our_line, their_line, "in line {}", index + 1);
    }
    assert_eq!(ours.trim_end().lines().count(), theirs.trim_end().lines().count(), "the numbers of lines differ");
}
