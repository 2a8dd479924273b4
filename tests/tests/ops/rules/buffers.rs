//! Which results share an operand's buffer, and what ops write and free.

use ttnn_ir::Effect;
use ttnn_ir::analysis::{Aliasing, Origin};
use ttnn_ops::rules::{self, Home};
use ttnn_ops::ttnn::Ttnn;
use ttnn_tests::running::context;

use super::read;

const HOMES: &[(Home, &str)] = &[
    (Home::View(0), "reshape(2x32x8xf32/tiled) {shape = [64 : i32, 8 : i32]} : 64x8xf32/tiled"),
    (Home::Own, "reshape(2x3x8xf32/tiled) {shape = [6 : i32, 8 : i32]} : 6x8xf32/tiled"),
    (Home::View(0), "reshape(2x3x8xf32/) {shape = [6 : i32, 8 : i32]} : 6x8xf32/"),
    (Home::Own, "reshape(2x3x8xf32/) {shape = [6 : i32, 8 : i32]} : 6x8xf32/l1"),
    (Home::View(0), "transpose(4x4xf32/tiled) {dim0 = 1 : si32, dim1 = -1 : si32} : 4x4xf32/tiled"),
    (Home::View(0), "transpose(1x1x4x4xf32/tiled) {dim0 = 0 : si32, dim1 = 1 : si32} : 1x1x4x4xf32/tiled"),
    (Home::Own, "transpose(1x1x4xf32/tiled) {dim0 = 0 : si32, dim1 = 1 : si32} : 1x1x4xf32/tiled"),
    (Home::Own, "transpose(4x4xf32/) {dim0 = 0 : si32, dim1 = 1 : si32} : 4x4xf32/"),
    (Home::View(0), "permute(1x1x4xf32/) {permutation = array<i64: 1, 0, 2>} : 1x1x4xf32/"),
    (Home::View(0), "slice_static(4xf32/) {begins = [0 : i32], ends = [4 : i32], step = [1 : i32]} : 4xf32/"),
    (Home::Own, "slice_static(4xf32/) {begins = [0 : i32], ends = [3 : i32], step = [1 : i32]} : 3xf32/"),
    (Home::View(0), "concat(4xf32/) {dim = 0 : si32} : 4xf32/"),
    (Home::Own, "concat(4xf32/, 4xf32/) {dim = 0 : si32} : 8xf32/"),
    (Home::View(0), "repeat(4xf32/) {repeat_dims = #ttnn.shape<1>} : 4xf32/"),
    (Home::View(0), "repeat_interleave(4xf32/) {repeats = 1 : ui32, dim = 0 : si32} : 4xf32/"),
    (Home::View(0), "mesh_partition(4xf32/) {dim = 0 : si32} : 4xf32/"),
    (Home::View(0), "to_layout(4xf32/tiled) : 4xf32/tiled"),
    (Home::Own, "to_layout(4xf32/) : 4xf32/tiled"),
    (Home::View(0), "to_memory_config(4xf32/l1) : 4xf32/l1"),
    (Home::Own, "to_memory_config(4xf32/l1) : 4xf32/"),
    (Home::View(0), "to_tensor_spec(4xf32/) : 4xf32/"),
    (Home::Own, "typecast(4xf32/) : 4xf32/"),
    (Home::Own, "assign(4xf32/) : 4xf32/"),
    (Home::View(0), "pad(4xf32/) {padding = array<i32: 0, 0>, value = 0.0 : f32, use_multicore = true} : 4xf32/"),
    (
        Home::Within(0),
        "pad(4xf32/tiled) {padding = array<i32: 0, 3>, value = 0.0 : f32, use_multicore = true} : 7xf32/tiled",
    ),
    (Home::Own, "pad(4xf32/) {padding = array<i32: 0, 3>, value = 0.0 : f32, use_multicore = true} : 7xf32/"),
    (
        Home::Updated(1),
        "point_to_point(4xf32/, 4xf32/) {sender_coord = array<i64: 0, 0>, receiver_coord = array<i64: 0, 1>} : 4xf32/",
    ),
];

#[test]
fn the_planner_and_the_passes_see_the_same_views() {
    let mut ctx = context::<Ttnn>();
    for &(home, line) in HOMES {
        let (module, op) = read(&mut ctx, line).unwrap();
        module.verify(&ctx).unwrap();
        assert_eq!(rules::buffers(&ctx, op).home(0), home, "{line}");

        let origin = op.interface::<dyn Aliasing>(&ctx).map_or(Origin::Fresh, |op| op.origin(&ctx, 0));
        let expected = match home {
            Home::Own => Origin::Fresh,
            Home::View(index) | Home::Within(index) | Home::Updated(index) => Origin::View(op.operands(&ctx)[index]),
        };
        assert_eq!(origin, expected, "{line}");
    }
}

#[test]
fn conv1d_frees_an_input_in_l1_when_it_is_told_to() {
    let mut ctx = context::<Ttnn>();
    for (memory, is_told, freed) in [("l1", true, Some(0)), ("l1", false, None), ("", true, None)] {
        let line = format!(
            "conv1d(1x8x4xf32/{memory}, 6x4x1xf32, device) {{in_channels = 4 : i32, out_channels = 6 : i32, \
             batch_size = 1 : i32, input_length = 8 : i32, kernel_size = 1 : i32, stride = 1 : i32, \
             padding = array<i32: 0, 0>, dilation = 1 : i32, groups = 1 : i32, \
             conv2d_config = #ttnn.conv2d_config<deallocate_activation = {is_told}>}} : 1x1x8x6xf32"
        );
        let (_, op) = read(&mut ctx, &line).unwrap();
        assert_eq!(rules::buffers(&ctx, op).freed(), freed);
        let frees = op.effects(&ctx).unwrap().contains(&Effect::Free.on(op.operands(&ctx)[0]));
        assert_eq!(frees, freed.is_some());
    }
}

#[test]
fn a_distributed_rms_norm_writes_its_residual() {
    let mut ctx = context::<Ttnn>();
    let line = "distributed_rms_norm(2x4xf32, 4xf32, 2x4xf32, device) \
                {cluster_axis = 0 : ui32, operandSegmentSizes = array<i32: 1, 1, 1, 0, 0, 1>} : 2x4xf32";
    let (_, op) = read(&mut ctx, line).unwrap();
    assert_eq!(rules::buffers(&ctx, op).written(), [2]);
    assert_eq!(op.effects(&ctx).unwrap(), [Effect::Write.on(op.operands(&ctx)[2])]);
}
