//! No output destroys a file by surprise, and scripts get what they need.

use std::fs::{self, File};

use serde_json::Value;

use crate::folder::{Folder, tensor};
use crate::{command, finish};

fn folder() -> Folder {
    let folder = Folder::with_program("1x1", "func main(%x: 1xf32)\n%y = neg(%x) : 1xf32\nreturn %y");
    folder.save("in.npz", &[("arg0", tensor(&[1], &[1_f32]))]);
    folder.save("want.npz", &[("result0", tensor(&[1], &[-1_f32]))]);
    folder
}

#[test]
fn paths_are_checked_before_the_run() {
    let folder = folder();
    let program = folder.text("p.mlir");
    fs::hard_link(folder.path("p.mlir"), folder.path("twin")).unwrap();
    for (flags, cause) in [
        ("--outputs p.mlir", "read as the program"),
        ("--trace ./twin", "read as the program"),
        ("--outputs want.npz --expect want.npz", "read as --expect"),
        ("--inputs in.npz --trace in.npz", "read as --inputs"),
        ("--inputs in.npz --save neg --save-to in.npz", "read as --inputs"),
        ("--report a.json --trace ./a.json", "would both write"),
        ("--json --trace -", "would both write"),
        ("--outputs absent/out.npz", "cannot write absent/out.npz (--outputs)"),
        ("--outputs .", "it is a folder"),
    ] {
        let finished = folder.run(flags);
        finished.assert_fails(1, cause);
        assert!(!finished.stderr.contains("ran @main"), "{finished:?}");
    }
    assert_eq!(folder.text("p.mlir"), program);
    assert!(!folder.path("a.json").exists());
    folder.run("--inputs in.npz --outputs in.npz").output();
}

#[test]
fn a_read_only_file_stays() {
    let folder = folder();
    folder.write("kept", "precious");
    let mut permissions = fs::metadata(folder.path("kept")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("kept"), permissions).unwrap();
    for command in ["opt p.mlir -o kept", "run p.mlir --outputs kept"] {
        folder.ttnn(command).assert_fails(1, "read-only");
    }
    assert_eq!(folder.text("kept"), "precious");
}

#[test]
#[cfg(target_os = "linux")]
fn stdout_is_written_where_it_stands() {
    let folder = folder();
    for arguments in ["opt p.mlir -o /dev/stdout", "run p.mlir --trace /dev/fd/1", "run p.mlir --trace -"] {
        folder.write("log", "earlier\n");
        let mut command = command(&folder.path(""), arguments);
        command.stdout(File::options().append(true).open(folder.path("log")).unwrap());
        finish(command, "").output();
        assert!(folder.text("log").strip_prefix("earlier\n").unwrap().contains("ttnn.neg"), "{arguments}");
    }
    assert!(!folder.path("-").exists());
    serde_json::from_str::<Value>(folder.run("--trace -").output()).unwrap();
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_even_to_a_new_file() {
    let folder = folder();
    std::os::unix::fs::symlink("target.mlir", folder.path("link")).unwrap();
    folder.ttnn("opt p.mlir -o link").output();
    assert!(folder.path("link").is_symlink() && folder.text("target.mlir").contains("ttnn.neg"));
}

#[test]
fn a_budget_sets_the_status_and_the_steady_peak_is_told_apart() {
    let folder = Folder::with_program(
        "1x1",
        "func constants()
           %big = ones() {shape = #ttnn.shape<12x1024>} : 12x1024xf32
           %small = sum(%big) {dim_arg = [1 : i32], keep_dim = true} : 12x1xf32
           return %small
         func main()
           %cached = ttcore.load_cached() {callee = @constants} : 12x1xf32
           return %cached",
    );
    let summary = folder.run("--dry-run");
    assert!(summary.output().contains("steady: 384 B"), "{summary:?}");
    let report: Value = serde_json::from_str(folder.run("--dry-run --json").output()).unwrap();
    assert_eq!(report["memories"]["dram"]["peak"]["bytes_per_bank"], 4096 + 32);
    assert_eq!(report["memories"]["dram"]["steady_peak"]["bytes_per_bank"], 32);

    folder.run("--dry-run --memory-budget 49KiB --memory-budget l1=0 --memory-budget 1%").output();
    folder.run("--dry-run --memory-budget 48KiB").assert_fails(1, "384 B above the budget of 48.0 KiB");
    folder.run("--dry-run --memory-budget lots").assert_fails(2, "no size");
}

#[test]
fn the_summary_says_if_only_the_first_run_fits() {
    let seven_gib = "ones() {shape = #ttnn.shape<1835008x1024>} : 1835008x1024xf32";
    let folder = Folder::with_program(
        "1x1",
        &format!(
            "func constants()
               %kept = {seven_gib}
               return %kept
             func main()
               %passing = {seven_gib}
               deallocate(%passing)
               %cached = ttcore.load_cached() {{callee = @constants}} : 1835008x1024xf32
               return"
        ),
    );
    assert!(folder.run("--dry-run").output().contains("a second run would not fit"));
    folder.run("--dry-run --repeat 2").assert_fails(1, "out of memory");
}
