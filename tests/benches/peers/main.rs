//! Runs each benchmark beside its peer, and prints the ratios as a Markdown table.
//!
//! `cargo bench -p ttnn-tests` runs them all; words after `--` choose among the groups.

mod arithmetic;
mod build;
mod hoisted;
mod ir;
mod lsp;
mod machine;
mod measure;
mod models;
mod overhead;
mod release;
mod standard;
mod table;

use std::path::PathBuf;

/// The `ttnn` command.
const TTNN: &str = env!("CARGO_BIN_EXE_ttnn_under_test");

const GROUPS: &[(&str, fn())] = &[
    ("ir", ir::against_mlir),
    ("standard", standard::against_mlir),
    ("scaling", ir::scaling),
    ("lsp", lsp::against_mlir),
    ("build", build::against_tablegen),
    ("check", release::check_after_edit),
    ("clone", release::first_command),
    ("matmul", machine::matmul_against_peak),
    ("models", models::against_pytorch),
    ("smollm", models::against_transformers),
    ("hoisted", hoisted::against_native_code),
    ("overhead", overhead::of_ops_and_replicas),
    ("arithmetic", arithmetic::card_against_ideal),
];

fn workspace() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The folder that `TTNN_CORPUS` names, from the root of the workspace.
fn corpus() -> PathBuf {
    workspace().join(ttnn_tests::corpus())
}

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = GROUPS.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = chosen.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no benchmark '{unknown}'; choose among {}", names.join(", "));
        std::process::exit(2);
    }
    table::header();
    for (name, run) in GROUPS {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            run();
        }
    }
}
