//! `ttnn opt`

use std::fs;
use std::io::Write;

use super::{command, ttnn, ttnn_in};

const PROGRAM: &str = "func.func private @f(i32)";
const PRINTED: &str = "module {\n  func.func private @f(i32)\n}\n\n";

#[test]
fn flags_take_one_dash_or_two() {
    let generic = ttnn("opt - --mlir-print-op-generic", PROGRAM);
    assert!(generic.output().starts_with("\"builtin.module\""));
    assert_eq!(ttnn("opt -mlir-print-op-generic -", PROGRAM).output(), generic.output());
    ttnn("opt - -no-such-flag", PROGRAM).assert_fails(2, "unexpected argument");
    ttnn("opt - -emit-bytecode -emit-bytecode-version=7", PROGRAM).assert_fails(2, "0..=6");
}

#[test]
fn the_output_may_be_the_input_and_survives_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("é.mlir");
    let folder = folder.path();
    fs::write(&file, PROGRAM).unwrap();
    ttnn_in(folder, "opt é.mlir --emit-bytecode -o é.mlir", "").output();
    assert!(fs::read(&file).unwrap().starts_with(b"ML\xefR"));
    ttnn_in(folder, "opt é.mlir -o é.mlir", "").output();
    ttnn_in(folder, "opt - -o é.mlir", "func.func @f()").assert_fails(1, "<stdin>:1:1: error: 'func.func' op");
    assert_eq!(fs::read_to_string(&file).unwrap(), PRINTED);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn output_that_cannot_be_written_is_an_error_but_a_closed_pipe_is_not() {
    ttnn("opt - -o no/such/folder/out.mlir", PROGRAM).assert_fails(1, "cannot write the output");
    let mut child = command(".".as_ref(), "opt -").spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(PROGRAM.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    ttnn("opt .", "").assert_fails(1, "this folder has no .mlir");
    ttnn("opt missing.mlir", "").assert_fails(1, "missing.mlir: error: cannot read");
    for (input, advice) in [
        (&b"// ok\n// caf\xe9"[..], "<stdin>:2:7: error: this file is neither MLIR bytecode nor UTF-8 text"),
        (b"\x10\0\0\0\x08\0\0\0TTNN\xff", "the flatbuffer file is damaged"),
        (b"%0 = stablehlo.constant dense<1> : tensor<i8>", "this is StableHLO"),
    ] {
        for command in ["opt -", "opt - --upgrade", "run -", "run - --dry-run"] {
            ttnn(command, input).assert_fails(1, advice);
        }
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let lines = ["// naïve 注釈", "func.func private @f(i32) // and no more"];
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        for command in ["opt -", "opt - --upgrade"] {
            assert_eq!(ttnn(command, start.to_owned() + &lines.join(line_end)).output(), PRINTED);
        }
    }
    assert_eq!(ttnn("opt -", "").output(), "module {\n}\n\n");
}

#[test]
fn an_excerpt_of_a_long_line_fits_a_terminal() {
    let failed = ttnn("opt -", format!("\u{feff}#a = [{}?]", "1, ".repeat(5000)));
    failed.assert_fails(1, "<stdin>:1:15007: error: expected attribute value");
    let lines: Vec<_> = failed.stderr.lines().collect();
    assert!(lines[1].len() <= 120 && lines[1].find('?') == lines[2].find('^'), "{}", failed.stderr);
}

#[test]
fn parts_are_read_on_their_own() {
    let finished = ttnn("opt - --split-input-file", format!("{PROGRAM}\n// -----\nbad\n// -----\n{PROGRAM}"));
    finished.assert_fails(1, "<stdin>:3:1: error: ");
    assert_eq!(finished.stdout, format!("{PRINTED}// -----\n// -----\n{PRINTED}"));
}

#[test]
fn a_lit_test_passes_when_its_diagnostics_come() {
    let test = "// expected-error @+1 {{public visibility}}
func.func @f()
// -----
// expected-note @below {{previously defined}}
// expected-error-re @below {{redefinition of {{SSA|ssa}} value}}
func.func @f(%a: i1, %a: i1) { return }
// -----
#a = 1 : f32 // expected-error {{trailing dot}}
// -----
func.func private @f(i32)";
    let flags = "opt - -split-input-file -verify-diagnostics";
    assert!(ttnn(flags, test).output().ends_with(PRINTED));
    assert!(ttnn(flags, test.replace('\n', "\r\n")).output().ends_with(PRINTED));
    ttnn(flags, test.replace("@+1", "@+0")).assert_fails(1, "<stdin>:2:1: error: unexpected error: ");
    ttnn(flags, test.replace("1 : f32", "1")).assert_fails(1, "expected error \"trailing dot\" was not produced");
}
