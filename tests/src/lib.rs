//! What the test suites share.

pub mod cpp;
pub mod editor;
pub mod fuzzing;
pub mod programs;
pub mod running;
pub mod shorthand;
pub mod standard;

use std::path::PathBuf;
use std::process::Command;

/// The folder that `TTNN_CORPUS` names. A test that calls this is marked as ignored.
pub fn corpus() -> PathBuf {
    std::env::var_os("TTNN_CORPUS").expect("TTNN_CORPUS must name the corpus").into()
}

/// The Chromium on the `PATH`. A test that calls this is marked as ignored.
pub fn chromium() -> &'static str {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    names.into_iter().find(|name| version_of(name).is_some()).expect("chromium must be on the PATH")
}

/// The tool that `MLIR_OPT` names, or else an `mlir-opt` 22 on the `PATH`. A test that calls this is marked as ignored.
pub fn mlir_opt() -> PathBuf {
    if let Some(named) = std::env::var_os("MLIR_OPT") {
        return named.into();
    }
    let is_22 = |name: &&str| version_of(name).is_some_and(|version| version.contains("version 22."));
    let found = ["mlir-opt-22", "mlir-opt"].into_iter().find(is_22);
    found.expect("MLIR_OPT must name mlir-opt 22, or it must be on the PATH").into()
}

fn version_of(program: &str) -> Option<String> {
    let output = Command::new(program).arg("--version").output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The pages whose blocks of Rust are tests.
#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/ops.md")]
    struct Ops;
    #[doc = include_str!("../../docs/attributes-and-types.md")]
    struct AttributesAndTypes;
    #[doc = include_str!("../../docs/bytecode.md")]
    struct Bytecode;
    #[doc = include_str!("../../docs/formats.md")]
    struct Formats;
    #[doc = include_str!("../../docs/interfaces.md")]
    struct Interfaces;
    #[doc = include_str!("../../docs/adding-an-op.md")]
    struct AddingAnOp;
    #[doc = include_str!("../../docs/rewriting.md")]
    struct Rewriting;
    #[doc = include_str!("../../docs/standard-dialects.md")]
    struct StandardDialects;
    #[doc = include_str!("../../docs/running.md")]
    struct Running;
    #[doc = include_str!("../../docs/passes.md")]
    struct Passes;
    #[doc = include_str!("../../docs/opt.md")]
    struct Opt;
    #[doc = include_str!("../../docs/ttnn-dialect.md")]
    struct TtnnDialect;
}
