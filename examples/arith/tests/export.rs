//! The dialects as TableGen, for a C++ project.

use std::process::Command;

use ttnn_tests::cpp::{Mlir, run};

#[test]
#[ignore = "needs mlir-tblgen"]
fn the_exported_tablegen_compiles_against_mlir() {
    let mlir = Mlir::find();
    let tablegen = run(Command::new(env!("CARGO_BIN_EXE_arith")).args(["export", "tablegen"]));
    let folder = tempfile::tempdir().unwrap();
    let source = mlir.generate(&tablegen, &["arith", "cf"], folder.path());
    let object = source.with_extension("o");
    run(mlir.compiler().arg("-c").arg(&source).arg("-o").arg(&object));
    let symbols = run(Command::new("nm").args(["--demangle", "--defined-only"]).arg(&object));
    for member in ["mlir::arith::AddIOp::parse(", "mlir::cf::CondBranchOp::verifyInvariantsImpl("] {
        assert!(symbols.contains(member), "{member}");
    }
}
