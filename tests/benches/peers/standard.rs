//! The standard dialects in their own syntax: one large file, and one of ten lines.

use std::io::{BufRead, BufReader};

use regex_lite::{Captures, Regex};

use crate::ir::{opt, peer};
use crate::measure::best_of;
use crate::{corpus, table};

/// The programs on which `mlir-opt --canonicalize` crashes or fails, or which it cannot read back as it printed them.
const LEFT_OUT: [&str; 9] = [
    "affine/aefce951",
    "memref/031051ab",
    "memref/1d5c6321",
    "memref/3dd55730",
    "memref/9d680730",
    "scf/f3ac4496",
    "tensor/5124daa3",
    "tensor/5d248fec",
    "ub/2ecb3f92",
];

const TEN_LINES: &str = "\
func.func @sum(%values: memref<8xf32>, %start: f32) -> f32 {
  %sum = affine.for %i = 0 to 8 iter_args(%so_far = %start) -> f32 {
    %value = affine.load %values[%i] : memref<8xf32>
    %size = math.absf %value : f32
    %next = arith.addf %so_far, %size : f32
    affine.yield %next : f32
  }
  %root = math.sqrt %sum : f32
  return %root : f32
}
";

/// `text` in a module of its own, with `number` in each name that holds for a whole file.
fn kept_apart(text: &str, number: usize, sigil_name: &Regex) -> String {
    let is_alias =
        |name: &str| text.lines().any(|line| line.strip_prefix(name).is_some_and(|it| it.starts_with(" = ")));
    let renamed = sigil_name.replace_all(text, |found: &Captures<'_>| match &found[0] {
        name if is_alias(name) => format!("{name}_{number}"),
        name => name.to_owned(),
    });
    let renamed = renamed.replace("distinct[", &format!("distinct[{number}000"));
    let renamed = renamed.replace("struct<\"", &format!("struct<\"{number}_"));
    let aliases = renamed.split_inclusive('\n').take_while(|line| line.starts_with(['#', '!']));
    let (aliases, module) = renamed.split_at(aliases.map(str::len).sum());
    format!("{aliases}module {{\n{module}}}\n")
}

fn all_programs() -> String {
    let sigil_name = Regex::new(r"[#!][\w.]+<?").unwrap();
    let cases = BufReader::new(std::fs::File::open(corpus().join("standard.jsonl")).unwrap());
    let mut all = String::new();
    for (number, line) in (1..).zip(cases.lines()) {
        let case: serde_json::Value = serde_json::from_str(&line.unwrap()).unwrap();
        let text = case["text"].as_str().unwrap();
        // Resources follow the module, under names that other programs use too.
        if !text.contains("{-#") && !LEFT_OUT.contains(&case["name"].as_str().unwrap()) {
            all += &kept_apart(text, number, &sigil_name);
        }
    }
    all
}

pub fn against_mlir() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("standard.mlir");
    std::fs::write(&path, all_programs()).unwrap();
    for (work, passes) in
        [("The standard dialects", &[][..]), ("The same with `--canonicalize --cse`", &["--canonicalize", "--cse"])]
    {
        let mut ours = opt(&path, passes);
        ours.arg("--allow-unregistered-dialect");
        let [ours, theirs] = best_of(15, [ours, peer(&path, passes)]);
        table::cost(&format!("{work}: CPU time"), "`mlir-opt`", "s", ours.cpu_seconds, theirs.cpu_seconds);
    }

    let path = folder.path().join("ten.mlir");
    std::fs::write(&path, TEN_LINES).unwrap();
    let [ours, theirs] = best_of(100, [opt(&path, &[]), peer(&path, &[])]).map(|cost| cost.cpu_seconds * 1e3);
    table::cost("A ten-line file, start to exit: CPU time", "`mlir-opt`", "ms", ours, theirs);
}
