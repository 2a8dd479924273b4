//! The tool beside real MLIR.

use std::path::Path;
use std::process::Command;

use ttnn_tests::mlir_opt;

fn output(command: &mut Command) -> Vec<u8> {
    let done = command.output().unwrap();
    assert!(done.status.success(), "{command:?}: {}", String::from_utf8_lossy(&done.stderr));
    done.stdout
}

fn ours(arguments: &[&str]) -> Vec<u8> {
    output(Command::new(env!("CARGO_BIN_EXE_arith")).arg("opt").args(arguments))
}

fn check_same_text(mlir_opt: &Path, arguments: &[&str]) {
    let theirs = output(Command::new(mlir_opt).args(arguments));
    assert_eq!(String::from_utf8(ours(arguments)), String::from_utf8(theirs), "{arguments:?}");
}

#[test]
#[ignore = "needs mlir-opt"]
fn prints_what_mlir_prints() {
    let mlir_opt = mlir_opt();
    check_same_text(&mlir_opt, &["programs/loop.mlir"]);
    check_same_text(&mlir_opt, &["programs/loop.mlir", "--mlir-print-op-generic", "--mlir-print-debuginfo"]);
    check_same_text(&mlir_opt, &["programs/loop.mlir", "--cse"]);
    check_same_text(&mlir_opt, &["programs/folds.mlir", "--canonicalize", "--cse"]);
}

#[test]
#[ignore = "needs mlir-opt"]
fn writes_the_bytes_of_mlir_and_each_reads_them() {
    let mlir_opt = mlir_opt();
    for version in 0..=6 {
        let version = format!("--emit-bytecode-version={version}");
        let arguments = ["programs/loop.mlir", "--emit-bytecode", &version];
        let theirs = output(Command::new(&mlir_opt).args(arguments));
        // The producer's name follows the magic number and the version.
        let producer = std::ffi::CStr::from_bytes_until_nul(&theirs[5..]).unwrap().to_str().unwrap();
        let bytes = ours(&[&arguments[..], &["--emit-bytecode-producer", producer]].concat());
        assert_eq!(bytes, theirs, "{version}");

        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loop.mlirbc");
        std::fs::write(&file, bytes).unwrap();
        check_same_text(&mlir_opt, &[file.to_str().unwrap()]);
        assert_eq!(ours(&[file.to_str().unwrap()]), ours(&["programs/loop.mlir"]));
    }
}

#[test]
fn a_known_condition_becomes_a_plain_branch() {
    let text = String::from_utf8(ours(&["programs/loop.mlir", "--canonicalize"])).unwrap();
    assert_eq!(text.matches("cf.cond_br").count(), 1, "{text}");
}
