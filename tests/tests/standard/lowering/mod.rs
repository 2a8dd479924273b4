//! The way down to `llvm`. A lowered program must print what it prints when `mlir-opt` lowers it.

mod numbers;
mod shapes;

use ttnn_ir::Diagnostic;
use ttnn_ir::pass::Pipeline;
use ttnn_tests::programs::random_program;
use ttnn_tests::standard::{assert_same_lines, mlir_opt, mlir_runner, parse, print, run_in_mlir};

const WAY_DOWN: &str = "lower-affine, convert-scf-to-cf, convert-to-llvm, reconcile-unrealized-casts";

/// The same with `mlir-opt`, which has passes of their own for some ops.
const REFERENCE: &str = "builtin.module(memref-expand, expand-strided-metadata, func.func(affine-expand-index-ops), lower-affine, \
    convert-scf-to-cf, convert-math-to-llvm, convert-math-to-libm, convert-arith-to-llvm, convert-to-llvm, \
    reconcile-unrealized-casts)";

/// What each program may call.
const PRELUDE: &str = "
    func.func private @printI64(i64)
    func.func private @printF64(f64)
    func.func private @printNewline()
    func.func private @show(%n: index) {
      %wide = arith.index_cast %n : index to i64
      call @printI64(%wide) : (i64) -> ()
      call @printNewline() : () -> ()
      return
    }
    func.func private @show_float(%x: f64) {
      call @printF64(%x) : (f64) -> ()
      call @printNewline() : () -> ()
      return
    }";

fn lower(pipeline: &str, source: &str) -> Result<String, Diagnostic> {
    let (mut ctx, module) = parse(source)?;
    Pipeline::parse(&ctx, pipeline)?.run(&mut ctx, module)?;
    Ok(print(&ctx, module, false))
}

/// What `program` prints, without the addresses of memrefs.
#[track_caller]
fn run(program: &str) -> String {
    mlir_runner(program).split(' ').filter(|word| !word.starts_with("0x")).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(program: &str) {
    let source = format!("{program}\n{PRELUDE}");
    let expected = run(&mlir_opt(&source, &["--pass-pipeline", REFERENCE]));
    assert!(expected.lines().count() > 10, "{expected}");
    let optimized = format!("inline, loop-invariant-code-motion, cse, {WAY_DOWN}, canonicalize, cse, symbol-dce");
    for pipeline in [WAY_DOWN, &optimized] {
        assert_same_lines(&run(&lower(pipeline, &source).unwrap()), &expected);
    }
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn random_programs() {
    for seed in 100..103 {
        let source = random_program(seed, 8);
        assert_same_lines(&mlir_runner(&lower(WAY_DOWN, &source).unwrap()), &run_in_mlir(&source));
    }
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn control_flow() {
    check(include_str!("programs/control_flow.mlir"));
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn affine() {
    check(include_str!("programs/affine.mlir"));
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn memory() {
    check(include_str!("programs/memory.mlir"));
}
