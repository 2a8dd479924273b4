//! The small input of each fault that fuzzing or another search for damaged input has found.

use ttnn_tests::fuzzing::{check_run, check_text, check_upgrade};
use ttnn_tests::running::{Program, assert_fails};
use ttnn_tests::shorthand::mlir;

#[test]
fn a_nul_in_an_unknown_attribute_is_refused() {
    assert!(!check_text("\"a.b\"() {a = #c<\0>} : () -> ()"));
}

#[test]
fn a_shape_that_contradicts_the_type_is_not_allocated() {
    let op = "full() {fill_value = 0 : i32, shape = #ttnn.shape<1099511627776>} : 3xf32/host";
    let program = Program::new("1x1", &format!("func main()\n{op}\nreturn"));
    assert_fails(program.run(&[]), &["test.mlir:2:", "has shape [3], expected [1099511627776]"]);
}

#[test]
fn an_old_op_of_an_impossible_outline_is_refused() {
    let pow = |rest: &str| format!("\"ttnn.pow\"(%x, %x) {rest} : (tensor<f32>, tensor<f32>) -> tensor<f32>");
    let identity = "%y = \"ttnn.mesh_shard\"(%y, %x) <{shard_direction = #ttcore.shard_direction<full_to_shard>, \
                    shard_type = #ttcore.shard_type<identity>}> : (tensor<f32>, tensor<f32>) -> tensor<f32>";
    let upgrades = |op: &str| check_upgrade(&format!("func.func @f(%x: tensor<f32>) {{ {op} return }}"));
    assert!(upgrades(&pow("")));
    for op in [&pow(&format!("({{ {} }})", pow(""))), &pow("<1>"), identity] {
        assert!(!upgrades(op), "{op}");
    }
}

#[test]
fn tiles_of_another_size_are_left_to_the_card() {
    let layout = "(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<16x16, bf16>, #ttnn.buffer_type<dram>>";
    let ty = |shape: &str| format!("tensor<{shape}xbf16, #ttnn.ttnn_layout<{layout}, <interleaved>>>");
    let op = format!("%y = max(%x) {{dim_arg = [1 : i32], keep_dim = true}} : {}", ty("5x1"));
    assert!(check_run(&mlir("1x1", &format!("func main(%x: {})\n{op}\nreturn", ty("5x7")))));
}

#[test]
fn the_least_number_reads_back_from_an_affine_map() {
    let least = "(-9223372036854775807 - 1)";
    for result in [least.to_owned(), format!("d0 + {least}"), format!("d0 + d1 * {least}"), format!("d0 * {least}")] {
        assert!(check_text(&format!("module attributes {{a.map = affine_map<(d0, d1) -> ({result})>}} {{}}")));
    }
    assert!(!check_text("module attributes {a.map = affine_map<() -> (-9223372036854775809)>} {}"));
}
