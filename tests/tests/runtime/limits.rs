//! Programs that could never finish, or never fit, are refused before they run.

use ttnn_tests::running::{Program, assert_fails};

/// `main` calls a chain of `depth` functions, each of which calls the next `calls` times.
fn chain(depth: usize, calls: usize) -> Program {
    let function = |name: &str, next: usize| {
        format!("func {name}()\n{}return\n", format!("func.call() {{callee = @f{next}}}\n").repeat(calls))
    };
    let inner: String = (0..depth).map(|index| function(&format!("f{index}"), index + 1)).collect();
    Program::new("1x1", &format!("{}{inner}func f{depth}()\nreturn", function("main", 0)))
}

#[test]
fn calls_are_bounded() {
    chain(60, 1).run(&[]).unwrap();
    assert_fails(chain(5000, 1).run(&[]), &["limit of 64 calls"]);
    assert_fails(chain(50, 2).run(&[]), &["limit of 10000000 ops"]);
    let recursive = "func f()\nfunc.call() {callee = @f}\nreturn\nfunc main()\nfunc.call() {callee = @f}\nreturn";
    assert_fails(Program::new("1x1", recursive).run(&[]), &["test.mlir:2:", "calls 'f' from inside itself"]);
}

#[test]
fn the_mesh_is_bounded() {
    Program::new("64x64", "func main()\nreturn").run(&[]).unwrap();
    assert_fails(Program::new("4000000000x4000000000", "func main()\nreturn").run(&[]), &["limit of 4096 chips"]);
    assert_fails(Program::new("0x2", "func main()\nreturn").run(&[]), &["no chips"]);
}

#[test]
fn a_shape_must_be_static_and_countable() {
    let plan =
        |shape: &str| Program::new("1x1", &format!("func main(%x: tensor<{shape}xf32>)\nreturn")).dry_run().map(drop);
    assert_fails(plan("4294967296x4294967296x4294967296"), &["test.mlir:1:", "too many elements"]);
    assert_fails(plan("?x4"), &["test.mlir:1:", "dynamic"]);
}

#[test]
fn a_run_that_the_host_cannot_hold_is_refused() {
    let huge = "1048576x1048576xf32/host";
    let splat = format!("func main()\n%y = ones() {{shape = #ttnn.shape<1048576x1048576>}} : {huge}\nreturn %y");
    let splat = Program::new("1x1", &splat);
    assert_fails(splat.run(&[]), &["host is out of memory", "4.0 TiB"]);
    splat.dry_run().unwrap();

    let argument = Program::new("1x1", &format!("func main(%x: {huge})\nreturn"));
    assert_fails(argument.planner().plan().unwrap().seeded_arguments(), &["host is out of memory", "4.0 TiB"]);
}
