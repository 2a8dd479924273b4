//! The tool, on the files in `lit/` and on the sample program.

use std::path::Path;
use std::process::{Command, Output};

const GRAM: &str = "14, 32\n32, 77\n9.5, 12, 14.5\n12, 15.5, 19\n14.5, 19, 23.5\n2, 4\n6, 8\n10, 12\n";

fn toy(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_toy")).args(arguments).output().unwrap()
}

/// `RUN: [not] COMMAND FLAGS` runs the tool on the file. What it prints must have each `CHECK:` in turn, and no
/// `CHECK-NOT:` anywhere.
fn check(path: &Path) {
    let source = std::fs::read_to_string(path).unwrap();
    let lines_with = |key: &'static str| source.lines().filter_map(move |line| Some(line.split_once(key)?.1));
    let run = lines_with("RUN: ").next().unwrap();
    let must_fail = run.starts_with("not ");
    let mut arguments: Vec<&str> = run.trim_start_matches("not ").split(' ').collect();
    arguments.push(path.to_str().unwrap());

    let output = toy(&arguments);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(must_fail.into()), "{}:\n{printed}", path.display());
    let mut rest = printed.as_str();
    for wanted in lines_with("CHECK: ") {
        let found = rest.split_once(wanted);
        rest = found.unwrap_or_else(|| panic!("{}: no `{wanted}` in\n{printed}", path.display())).1;
    }
    for unwanted in lines_with("CHECK-NOT: ") {
        assert!(!printed.contains(unwanted), "{}: `{unwanted}` in\n{printed}", path.display());
    }
}

#[test]
fn each_file_prints_what_it_says() {
    let files: Vec<_> = std::fs::read_dir("tests/lit").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        check(&file);
    }
}

#[test]
fn a_program_runs_without_llvm() {
    let output = toy(&["run", "gram.toy"]);
    assert_eq!(String::from_utf8_lossy(&output.stdout), GRAM, "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs mlir-runner"]
fn mlir_runs_the_lowered_program() {
    let lowered = toy(&["opt", "gram.toy", "--pass-pipeline", toy::PIPELINE]);
    assert_eq!(ttnn_tests::standard::mlir_runner(&String::from_utf8(lowered.stdout).unwrap()), GRAM);
}
