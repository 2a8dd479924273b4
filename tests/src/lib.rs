//! What the test suites share.

use std::path::PathBuf;

/// The folder that `TTNN_CORPUS` names. Without it, this says that the calling test is skipped.
pub fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("TTNN_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        // Written directly, because the test harness hides what `eprintln!` prints in a passing test.
        let notice = format!("skipped {}: TTNN_CORPUS is not set\n", std::thread::current().name().unwrap_or("a test"));
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).ok();
    }
    folder
}
