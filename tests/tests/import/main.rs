//! `ttnn import`: from ODS to Rust, and back.

mod libmlir;
mod sample;

use std::path::Path;
use std::process::{Command, Output};

fn ttnn_import(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ttnn_under_test"));
    command.current_dir(folder).arg("import").args(arguments).output().unwrap()
}

/// The Rust for `dialect` in `file`.
fn imported(file: &Path, dialect: &str) -> String {
    let output = ttnn_import(Path::new("."), &[file.to_str().unwrap(), "--dialect", dialect]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Reports the first line that differs, since the files are long.
#[track_caller]
fn assert_same_source(found: &str, expected: &str) {
    for (number, (found, expected)) in (1..).zip(found.lines().zip(expected.lines())) {
        assert_eq!(found, expected, "on line {number}");
    }
    assert_eq!(found.lines().count(), expected.lines().count());
}

#[test]
fn wrong_input_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let one_dialect = r#"{"!instanceof": {"Dialect": ["D"]}, "D": {"name": "toy"}}"#;
    let cases = [
        (
            "a.json",
            "{\n  \"a\": oops",
            "a.json:2:8: error: this is not what `llvm-tblgen --dump-json` prints: expected value",
        ),
        ("b.json", "{}", "it has no \"!instanceof\""),
        ("c.json", r#"{"!instanceof": {}}"#, "this defines no dialect"),
        ("d.json", one_dialect, "there is no dialect 'tyo' here; did you mean 'toy'?"),
        ("e.td", "def X;", "there is no program nowhere/llvm-tblgen"),
    ];
    for (file, content, cause) in cases {
        std::fs::write(folder.path().join(file), content).unwrap();
        let output = ttnn_import(folder.path(), &[file, "--dialect", "tyo", "--tblgen", "nowhere/llvm-tblgen"]);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && stderr.contains(cause) && output.stdout.is_empty(),
            "{file}: {stderr}"
        );
    }
}

#[test]
fn records_that_refer_to_themselves_end() {
    let json = r#"{
        "!instanceof": {"Dialect": ["D"], "Op": ["T_LoopOp"]},
        "D": {"name": "toy"},
        "T_LoopOp": {"opDialect": {"def": "D"}, "opName": "loop", "traits": [{"def": "List"}],
                     "arguments": {"args": [[{"def": "A"}, "a"], [{"def": "T"}, "t"]]}},
        "List": {"!superclasses": ["TraitList"], "traits": [{"def": "List"}]},
        "A": {"!superclasses": ["Attr"], "baseAttr": {"def": "A"}},
        "T": {"predicate": {"def": "P"}},
        "P": {"kind": {"def": "PredCombinerAnd"}, "children": [{"def": "P"}, {"def": "P"}]},
        "PredCombinerAnd": {}
    }"#;
    let with_marks = format!("\u{feff}{}", json.replace('\n', "\r\n"));
    let imported = ttnn_ir::import::rust(&with_marks, "loop.json", &["toy"]).unwrap();
    assert!(
        imported.source.contains("pub struct Loop {\n    pub a: Attribute,\n    pub t: Operand,\n}"),
        "{}",
        imported.source
    );
    assert_eq!(imported.gaps.len(), 1);
}
