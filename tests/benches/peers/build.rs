//! Building the dialect.

use std::process::Command;

use ttnn_tests::cpp::{Mlir, run};

use crate::measure::once;
use crate::{TTNN, table, workspace};

/// The quickest of this many builds of each side counts.
const RUNS: usize = 2;

pub fn against_tablegen() {
    let mlir = Mlir::find();
    // Outside the workspace, so that no configuration of a checkout changes the profile.
    let folder = tempfile::tempdir().unwrap();
    let cargo = |action: &str| {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(folder.path()).args([action, "--quiet", "-p", "ttnn-ops", "--manifest-path"]);
        command.arg(workspace().join("Cargo.toml")).arg("--target-dir").arg(folder.path().join("target"));
        command
    };
    once(&mut cargo("build"));
    let tablegen = run(Command::new(TTNN).args(["export", "tablegen", "ttnn", "ttir"]));

    let mut ours = f64::INFINITY;
    let mut theirs = f64::INFINITY;
    for _ in 0..RUNS {
        once(&mut cargo("clean"));
        ours = ours.min(once(&mut cargo("build")).cpu_seconds);

        let mut generating = 0.0;
        let generate = |command: &mut Command| generating += once(command).cpu_seconds;
        let source = mlir.generate_with(&tablegen, &["ttcore", "ttnn", "ttir"], folder.path(), generate);
        let compiling = once(mlir.compiler().arg("-c").arg(&source).arg("-o").arg(source.with_extension("o")));
        theirs = theirs.min(generating + compiling.cpu_seconds);
    }
    table::cost("Clean debug build of `ttnn-ops`: CPU time", "`mlir-tblgen`, `g++ -O0`", "s", ours, theirs);
}
