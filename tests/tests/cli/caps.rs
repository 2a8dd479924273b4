//! The command under a cap on its memory or on the size of its files.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use ttnn_tests::shorthand::mlir;

use crate::{Finished, finish};

/// Runs the command after `setup`, a line for the shell.
fn ttnn_after(setup: &str, folder: &Path, arguments: &str, stdin: &str) -> Finished {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; \"$0\" {arguments}"), env!("CARGO_BIN_EXE_ttnn_under_test")]);
    shell.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    finish(shell, stdin)
}

#[test]
fn a_run_that_the_cap_cannot_hold_does_not_start() {
    let negations: String = (0..30).map(|index| format!("%n{index} = neg(%x) : 1024x65536xf32\n")).collect();
    let results: Vec<_> = (0..30).map(|index| format!("%n{index}")).collect();
    let program = mlir("1x1", &format!("func main(%x: 1024x65536xf32)\n{negations}return {}", results.join(", ")));
    let finished = ttnn_after("ulimit -v 2097152", Path::new("."), "run - --threads 1", &program);
    finished.assert_fails(1, "cannot run, because the host is out of memory");
    finished.assert_fails(1, "the host has 2.0 GiB");
}

#[test]
fn a_write_that_fails_or_is_killed_halfway_leaves_the_old_file() {
    let program = mlir("1x1", &format!("func main(%x: 64x64xf32)\n{}return %x", "neg(%x) : 64x64xf32\n".repeat(40)));
    for command in ["opt - -o out.npz", "run - --outputs out.npz"] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("out.npz");
        let folder = folder.path();
        fs::write(&file, "precious").unwrap();
        ttnn_after("trap '' XFSZ; ulimit -f 1", folder, command, &program).assert_fails(1, "cannot write");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        let killed = ttnn_after("ulimit -f 1; ulimit -c 0; trap : EXIT", folder, command, &program);
        assert!(killed.status > 128, "{killed:?}");
        assert_eq!(fs::read_to_string(&file).unwrap(), "precious");
    }
}

#[test]
fn a_full_disk_is_an_error() {
    for command in ["opt -", "run -", "ops", "export markdown"] {
        let program = mlir("1x1", "func main()\nreturn");
        ttnn_after("exec >/dev/full", Path::new("."), command, &program).assert_fails(1, "cannot write the output");
    }
}
