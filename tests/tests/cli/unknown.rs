//! Ops and properties of a newer tt-mlir.

use ttnn_tests::shorthand::mlir;

use crate::ttnn;

fn program(op: &str) -> String {
    mlir("1x1", &format!("func main(%x: 2xf32)\n%y = {op} : 2xf32\nreturn %y"))
}

#[test]
fn an_unknown_property_is_an_error() {
    let fused = "input_tensor_a_activations = [#ttnn.unary_with_param<op_type = silu>]";
    let newer = program(&format!("multiply(%x, %x) <{{{fused}}}>"));
    for command in ["opt -", "opt - --upgrade", "run -", "run - --dry-run"] {
        ttnn(command, &newer).assert_fails(1, "has no property 'input_tensor_a_activations'");
    }
    let older = program(&format!("pow(%x, %x) <{{{fused}}}>"));
    ttnn("run -", older).assert_fails(1, "has no property 'input_tensor_a_activations'");
}

#[test]
fn an_empty_list_is_dropped_in_silence() {
    let newer = ttnn("opt -", program("multiply(%x, %x) <{activations = []}>"));
    assert_eq!(newer.stderr, "");
    assert_eq!(newer.output(), ttnn("opt -", program("multiply(%x, %x)")).output());
}

#[test]
fn a_retired_property_is_dropped_with_a_warning() {
    for name in ["dtype", "output_dtype"] {
        let older = ttnn("opt -", program(&format!("neg(%x) <{{{name} = #ttcore.supportedDataTypes<f32>}}>")));
        assert!(older.stderr.contains(&format!("warning: 'ttnn.neg' op has no property '{name}' any")), "{older:?}");
        assert_eq!(older.output(), ttnn("opt -", program("neg(%x)")).output());
    }
}

#[test]
fn an_unknown_op_can_only_be_dry_run() {
    let newer = program("hardswish(%x) <{fast = true}>");
    let dry = ttnn("run - --dry-run", &newer);
    assert!(dry.output().contains("peak") && dry.stderr.contains("note: 'ttnn.hardswish' is not defined"), "{dry:?}");
    ttnn("run -", &newer).assert_fails(1, "'ttnn.hardswish'");
    ttnn("opt -", &newer).assert_fails(1, "'ttnn.hardswish'");

    let older = ttnn("run - --dry-run", program("pow(%x, %x)"));
    assert!(older.stderr.contains("ops renamed") && !older.stderr.contains("is not defined"), "{older:?}");
}
