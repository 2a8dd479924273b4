//! Old text and old bytecode, given to `opt` and `run`.

use ttnn_tests::shorthand::mlir;

use crate::{ttnn, ttnn_in};

fn program(op: &str) -> String {
    mlir("1x1", &format!("func main(%x: 2xf32)\n%y = {op} : 2xf32\nreturn %y"))
}

const OF_2025: &str = "leaky_relu(%x, %x) <{parameter = 0.5 : f32, operandSegmentSizes = array<i32: 1, 1>}>";

#[test]
fn opt_upgrades_when_asked_and_else_says_how() {
    let old = program("pow(%x, %x)");
    let new = program("pow_tensor(%x, %x)");
    let upgraded = ttnn("opt - --upgrade", &old);
    assert_eq!(upgraded.output(), ttnn("opt -", &new).output());
    assert_eq!(upgraded.stderr, "<stdin>: note: upgraded from an older tt-mlir:\n      1  ops renamed\n");
    assert_eq!(ttnn("opt - --upgrade", &new).stderr, "<stdin>: note: nothing needed an upgrade\n");

    ttnn("opt -", &old).assert_fails(1, "--upgrade reads it");
    ttnn("opt -", program(OF_2025)).assert_fails(1, "--revision 2025 reads them");
    assert!(!ttnn("opt -", program("pov(%x, %x)")).stderr.contains("upgrade"));
    ttnn("--revision 2025 opt - --upgrade", &old).assert_fails(2, "cannot be used with --revision");
}

#[test]
fn run_upgrades_by_itself_and_says_so() {
    let current = ttnn("run -", program("add(%x, %x)"));
    assert!(!current.stderr.contains("upgrade"), "{current:?}");
    // The strict reader takes this one too, but would drop its property unchecked.
    let old = ttnn("run -", program("add(%x, %x) <{dtype = #ttcore.supportedDataTypes<f32>}>"));
    assert!(old.stderr.starts_with("<stdin>: note: upgraded"), "{old:?}");
    assert_eq!(old.output(), current.output());

    let values = |command| ttnn(command, program(OF_2025)).output().split_once("peak").unwrap().0.to_owned();
    assert_eq!(values("run -"), values("run - --revision 2025"));
    ttnn("run -", program("scatter(%x, %x)")).assert_fails(1, "cannot be upgraded: it has no indices");
}

#[test]
fn old_bytecode_is_to_be_dumped_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    ttnn_in(folder, "opt - --revision 2025 --emit-bytecode -o early.mlirbc", program(OF_2025)).output();
    ttnn_in(folder, "opt early.mlirbc --upgrade", "").assert_fails(1, "--revision 2025 reads them");

    // An op that is gone, under a name of the same length.
    ttnn_in(folder, "opt - --emit-bytecode -o new.mlirbc", program("add(%x, %x)")).output();
    let mut bytes = std::fs::read(folder.join("new.mlirbc")).unwrap();
    let name = bytes.windows(4).position(|window| window == b"add\0").unwrap();
    bytes[name..name + 3].copy_from_slice(b"pow");
    for command in ["opt -", "opt - --upgrade", "run -"] {
        ttnn(command, &bytes).assert_fails(1, "dump it as text");
    }
}
