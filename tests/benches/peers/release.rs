//! The time that users spend in `cargo`, beside the last release.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;
use ttnn_tests::cpp::run;

use crate::{table, workspace};

const PEER: &str = "release 0.1.0";
const PEER_COMMIT: &str = "2d2914a";
const OPS: usize = 200;

/// A fresh clone of this repository, at `commit`.
fn clone_at(commit: &str, folder: &TempDir) -> PathBuf {
    let clone = folder.path().join(commit);
    run(Command::new("git").args(["clone", "--quiet"]).arg(workspace()).arg(&clone));
    run(Command::new("git").current_dir(&clone).args(["checkout", "--quiet", commit]));
    clone
}

/// The seconds that `cargo` takes in `folder`, with its defaults.
fn cargo(folder: &Path, arguments: &[&str]) -> f64 {
    let mut command = Command::new(env!("CARGO"));
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PROFILE_") || ["CARGO_INCREMENTAL", "CARGO_TARGET_DIR"].contains(&&*name) {
            command.env_remove(name);
        }
    }
    let started = Instant::now();
    run(command.current_dir(folder).args(arguments));
    started.elapsed().as_secs_f64()
}

/// A dialect whose first op has the default `axis`.
fn dialect(axis: usize) -> String {
    let mut source = "use ttnn_ir::builtin::*;\nuse ttnn_ir::prelude::*;\n".to_owned();
    for index in 0..OPS {
        let axis = if index == 0 { axis } else { 0 };
        let op = format!(
            r#"
            /// One op of many.
            #[derive(OpDef)]
            #[ttnn_op(name = "many.step{index}", traits(Pure), verify)]
            pub struct Step{index} {{
                pub input: Operand<RankedTensorType>,
                pub bias: Option<Operand<RankedTensorType>>,
                #[ttnn_op(default = {axis})]
                pub axis: I64Attr,
                pub scale: Option<F32Attr>,
                pub result: OpResult<RankedTensorType>,
            }}

            impl Verify for Step{index}Op {{
                fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {{
                    ttnn_ir::ensure!(self.axis(ctx) >= 0, "has a negative axis");
                    Ok(())
                }}
            }}"#
        );
        writeln!(source, "{op}").unwrap();
    }
    let handles: Vec<String> = (0..OPS).map(|index| format!("Step{index}Op")).collect();
    source + &format!("ttnn_ir::dialect! {{ pub Many {{ name: \"many\", ops: [{}] }} }}\n", handles.join(", "))
}

/// An author's crate beside `clone`, which depends on its `ttnn-ir`.
fn crate_beside(clone: &Path) -> PathBuf {
    let folder = clone.with_extension("dialect");
    std::fs::create_dir_all(folder.join("src")).unwrap();
    let package = "[package]\nname = \"many\"\nedition = \"2024\"";
    let manifest = format!("{package}\n[dependencies]\nttnn-ir.path = {:?}\n", clone.join("ttnn-ir"));
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    std::fs::copy(clone.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    folder
}

pub fn check_after_edit() {
    let folder = tempfile::tempdir().unwrap();
    let crates = ["HEAD", PEER_COMMIT].map(|commit| crate_beside(&clone_at(commit, &folder)));
    let mut best = [f64::INFINITY; 2];
    // The first round fills the caches, and is never the quickest.
    for axis in 0..6 {
        for (folder, best) in crates.iter().zip(&mut best) {
            std::fs::write(folder.join("src/lib.rs"), dialect(axis)).unwrap();
            *best = best.min(cargo(folder, &["check"]));
        }
    }
    table::cost(&format!("`cargo check` of {OPS} ops after an edit to one"), PEER, "s", best[0], best[1]);
}

pub fn first_command() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["HEAD", PEER_COMMIT].map(|commit| {
        let clone = clone_at(commit, &folder);
        cargo(&clone, &["fetch"]);
        cargo(&clone, &["run", "--release", "--bin", "ttnn", "--", "run", "examples/run-and-compare/two_chips.mlir"])
    });
    table::cost("The README's first command in a fresh clone", PEER, "s", ours, theirs);
}
