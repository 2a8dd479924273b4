//! Prepared convolution weights, and the two orders of a padding.

use super::{assert_close, run, try_run, values};

/// A 4x5 image of two channels, and three filters of 2x3.
const WINDOW: &str = "in_channels = 2 : i32, out_channels = 3 : i32, batch_size = 1 : i32, input_height = 4 : i32, \
    input_width = 5 : i32, kernel_size = array<i32: 2, 3>, stride = array<i32: 1, 1>, dilation = array<i32: 1, 1>, \
    groups = 1 : i32";
const PREPARING: &str = "input_memory_config = #ttnn.memory_config<<dram>, <interleaved>>, \
    input_tensor_layout = #ttnn.layout<tile>, input_dtype = #ttcore.supportedDataTypes<f32>";

/// Adds `x[pixel] * weight(input, output, tap)` to the pixel of `rows` by `columns` that `target` names.
fn naive(
    [x, bias]: [&[f32]; 2],
    [rows, columns]: [i32; 2],
    weight: impl Fn(usize, usize, usize) -> f32,
    target: impl Fn([i32; 2], [i32; 2]) -> [i32; 2],
) -> Vec<f32> {
    let mut sums = bias.repeat((rows * columns) as usize);
    for (pixel, tap) in (0..20).flat_map(|pixel| (0..6).map(move |tap| (pixel, tap))) {
        let [row, column] = target([pixel / 5, pixel % 5], [tap / 3, tap % 3]);
        if (0..rows).contains(&row) && (0..columns).contains(&column) {
            for (input, output) in (0..6).map(|pair| (pair / 3, pair % 3)) {
                let term = x[pixel as usize * 2 + input] * weight(input, output, tap as usize);
                sums[(row * columns + column) as usize * 3 + output] += term;
            }
        }
    }
    sums
}

#[test]
fn conv2d_takes_prepared_weights_and_pads_top_bottom_left_right() {
    let x = values(40, 1);
    let weight = values(36, 2);
    let bias = values(3, 3);
    let window = format!("{WINDOW}, padding = array<i32: 1, 0, 2, 1>");
    let body = format!(
        r#"%pw = prepare_conv2d_weights(%w, %device) {{{window}, {PREPARING}, weights_format = "OIHW", has_bias = true}} : 1x1x32x32xf32/tiled
        %pb = prepare_conv2d_bias(%b, %device) {{{window}, {PREPARING}}} : 1x1x1x3xf32/tiled
        %y = conv2d(%x, %pw, %pb, %device) {{{window}, conv2d_config = #ttnn.conv2d_config<activation = <op_type = relu>>}} : 1x1x24x3xf32
        return %y"#
    );
    let arguments = [("%x: 1x1x20x2xf32", &x[..]), ("%w: 3x2x2x3xf32/host", &weight), ("%b: 1x1x1x3xf32/host", &bias)];
    let weight = |input: usize, output: usize, tap: usize| weight[(output * 2 + input) * 6 + tap];
    let sums = naive([&x, &bias], [4, 6], weight, |[y, x], [i, j]| [y + 1 - i, x + 2 - j]);
    assert_close(&try_run(&arguments, &body).unwrap()[0], sums.iter().map(|sum| sum.max(0.0)), 0.0);
}

#[test]
fn a_transposed_convolution_mirrors_its_weights_unless_told_not_to() {
    let x = values(40, 1);
    let weight = values(36, 2);
    let bias = values(3, 3);
    let arguments = [("%x: 1x1x20x2xf32", &x[..]), ("%w: 2x3x2x3xf32/host", &weight), ("%b: 1x1x1x3xf32/host", &bias)];
    let window = format!("{WINDOW}, padding = array<i32: 0, 1>");
    for mirror in [true, false] {
        let body = format!(
            r#"%pw = prepare_conv_transpose2d_weights(%w, %device) {{{window}, {PREPARING}, weights_format = "IOHW", has_bias = true, mirror_kernel = {mirror}}} : 1x1x12x3xf32/tiled
            %pb = prepare_conv_transpose2d_bias(%b, %device) {{{window}, {PREPARING}}} : 1x1x1x3xf32/tiled
            %y = conv_transpose2d(%x, %pw, %pb, %device) {{{window}, output_padding = array<i32: 0, 0>}} : 1x1x25x3xf32
            return %y"#
        );
        let weight = |input: usize, output: usize, tap: usize| {
            weight[(input * 3 + output) * 6 + if mirror { tap } else { 5 - tap }]
        };
        let sums = naive([&x, &bias], [5, 5], weight, |[y, x], [i, j]| [y + i, x + j - 1]);
        assert_close(&try_run(&arguments, &body).unwrap()[0], sums, 0.0);
    }
}

#[test]
fn pooling_pads_top_left_bottom_right() {
    let attributes = "batch_size = 1 : si32, input_height = 2 : si32, input_width = 2 : si32, channels = 1 : si32, \
        kernel_size = array<i32: 2, 2>, stride = array<i32: 1, 1>, dilation = array<i32: 1, 1>, ceil_mode = false, \
        padding = array<i32: 0, 1, 0, 0>";
    let found =
        run(&[("%x: 1x1x4x1xf32", &[1., 2., 3., 4.])], &format!("avg_pool2d(%x) {{{attributes}}} : 1x1x2x1xf32"));
    assert_eq!(found, [1.0, 2.5]);
}
