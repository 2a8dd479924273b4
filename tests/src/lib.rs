//! What the test suites share.

pub mod cpp;
pub mod fuzzing;
pub mod running;
pub mod shorthand;

use std::path::PathBuf;

/// Says that the calling test is skipped.
fn skipped(reason: &str) {
    // Written directly, because the test harness hides what `eprintln!` prints in a passing test.
    let notice = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).ok();
}

/// The folder that `TTNN_CORPUS` names. Without it, this says that the calling test is skipped.
pub fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("TTNN_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        skipped("TTNN_CORPUS is not set");
    }
    folder
}

/// The Chromium on the `PATH`. Without one, this says that the calling test is skipped.
pub fn chromium() -> Option<&'static str> {
    let answers =
        |name: &&str| std::process::Command::new(name).arg("--version").output().is_ok_and(|it| it.status.success());
    let browser = ["chromium", "chromium-browser", "google-chrome"].into_iter().find(answers);
    if browser.is_none() {
        skipped("chromium is not on the PATH");
    }
    browser
}

/// The tool that `MLIR_OPT` names, or else an `mlir-opt` 22 on the `PATH`. Without one, this says that the calling test
/// is skipped.
pub fn mlir_opt() -> Option<PathBuf> {
    let is_22 = |name: &&str| {
        let version = std::process::Command::new(name).arg("--version").output();
        version.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains("version 22."))
    };
    let tool =
        std::env::var_os("MLIR_OPT").or_else(|| ["mlir-opt-22", "mlir-opt"].into_iter().find(is_22).map(Into::into));
    if tool.is_none() {
        skipped("MLIR_OPT is not set, and mlir-opt 22 is not on the PATH");
    }
    tool.map(PathBuf::from)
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
    #[doc = include_str!("../../docs/formats.md")]
    struct Formats;
    #[doc = include_str!("../../docs/rewriting.md")]
    struct Rewriting;
}
