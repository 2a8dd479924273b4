//! Inputs on which arithmetic in plain f32 would lose the answer.

use ttnn_tests::running::Program;

use super::{assert_close, run};

/// Neighbours in f32, whose mean lies between two of them.
const OFFSET: [f32; 4] = [1e7, 1e7 + 1.0, 1e7 + 2.0, 1e7 + 3.0];
const NORMALISED: [f32; 4] = [-1.341_640_8, -0.447_213_6, 0.447_213_6, 1.341_640_8];

#[test]
fn an_offset_does_not_change_a_normalisation() {
    for (shape, op, attributes) in [
        ("1x4", "layer_norm", "operandSegmentSizes = array<i32: 1, 0, 0>"),
        ("1x1x2x2", "batch_norm_training", "momentum = 0.1 : f32, operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>"),
        ("1x1x2x2", "group_norm", "num_groups = 1 : i64, operandSegmentSizes = array<i32: 1, 0, 0, 0>"),
    ] {
        let found = run(
            &[(&format!("%x: {shape}xf32"), &OFFSET)],
            &format!("{op}(%x) {{epsilon = 1.0e-9 : f32, {attributes}}} : {shape}xf32"),
        );
        assert_close(&found, NORMALISED, 1e-6);
    }
}

#[test]
fn an_offset_does_not_change_a_normalisation_across_chips() {
    let text = "func main(%x: 1x2xf32)
        %device = get_device() : device
        %y = distributed_layer_norm(%x, %device) {cluster_axis = 1 : ui32, epsilon = 1.0e-9 : f32, operandSegmentSizes = array<i32: 1, 0, 0, 0, 1>} : 1x2xf32
        return %y";
    let found = Program::new("1x2", text).run(&[&[&OFFSET[..2], &OFFSET[2..]]]).unwrap();
    assert_close(&found[0].concat(), NORMALISED, 1e-6);
}
