//! The flags of `ttnn opt` that run passes.

use super::ttnn;

const PROGRAM: &str = "func.func private @same(%x: i32) -> i32 { return %x : i32 }
    func.func @main(%x: i32) -> i32 { %y = call @same(%x) : (i32) -> i32  return %y : i32 }";

fn dumped_passes(arguments: &str) -> Vec<String> {
    let finished = ttnn(&format!("opt - --mlir-print-ir-after-all {arguments}"), PROGRAM);
    finished.output();
    let headers = finished.stderr.lines().filter_map(|line| line.strip_prefix("// -----// IR Dump After "));
    headers.map(|header| header.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn passes_run_in_the_order_given() {
    assert_eq!(dumped_passes("--cse -canonicalize=max-iterations=1 --cse"), ["cse", "canonicalize", "cse"]);
    assert_eq!(dumped_passes("--pass-pipeline=builtin.module(func.func(cse),inline)"), ["cse", "cse", "inline"]);
    assert_eq!(dumped_passes("--inline -p symbol-dce --cse"), ["inline", "symbol-dce", "cse"]);
    assert!(!ttnn("opt --inline -", PROGRAM).output().contains("same"));
}

#[test]
fn timing_lists_each_stage_on_stderr() {
    let parts = format!("{PROGRAM}\n// -----\n{PROGRAM}");
    let finished = ttnn("opt - --mlir-timing --split-input-file --cse --inline --cse", parts);
    let stages: Vec<_> = finished.stderr.lines().skip(2).filter_map(|line| line.split(' ').next_back()).collect();
    assert_eq!(stages, ["Parser", "cse", "inline", "cse", "Output", "Rest", "Total"]);
    assert!(finished.output().starts_with("module"));
}

#[test]
fn a_wrong_pass_is_wrong_usage() {
    ttnn("opt - --canonicalise", PROGRAM).assert_fails(2, "--canonicalize");
    ttnn("opt - --cse=fast", PROGRAM).assert_fails(2, "in the options of the pass 'cse': there is no 'fast'");
    ttnn("opt - --pass-pipeline builtin.module(cs)", PROGRAM).assert_fails(2, "did you mean 'cse'?");
    assert!(ttnn("opt --help", "").output().contains("--loop-invariant-code-motion"));
}
