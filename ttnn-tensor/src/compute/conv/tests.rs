use super::*;
use crate::compute::samples::{assert_close, random, tensor, values};

const HEIGHT: Axis = Axis { input: 7, kernel: 3, stride: 2, dilation: 1, before: 1, after: 2 };
const WIDTH: Axis = Axis { input: 9, kernel: 2, stride: 1, dilation: 2, before: 2, after: 0 };

/// Adds up every pair of an input and an output pixel that a tap joins.
fn naive(convolution: &Convolution<'_>, input: &[f32], weight: &[f32]) -> Vec<f32> {
    let window = &convolution.window;
    let filter = &convolution.filter;
    let [_, height, width] = window.axes;
    let [_, rows, columns] = window.outputs;
    let inputs = filter.group_inputs();
    let outputs = filter.group_outputs();
    let taps = window.tap_count();
    let joined = |axis: Axis, from: usize, to: usize, tap: usize| {
        let (small, large) = if filter.transposed { (from, to) } else { (to, from) };
        small * axis.stride + tap * axis.dilation == large + axis.before
    };
    let bias = convolution.bias.unwrap().to_f32_vec().unwrap();
    let mut result = bias.repeat(rows * columns);
    for (from, to) in (0..height.input * width.input).flat_map(|from| (0..rows * columns).map(move |to| (from, to))) {
        for tap in (0..taps).filter(|tap| {
            joined(height, from / width.input, to / columns, tap / width.kernel)
                && joined(width, from % width.input, to % columns, tap % width.kernel)
        }) {
            for output in 0..filter.outputs {
                for channel in (0..inputs).map(|i| output / outputs * inputs + i) {
                    let pair = if filter.transposed {
                        channel * outputs + output % outputs
                    } else {
                        output * inputs + channel % inputs
                    };
                    result[to * filter.outputs + output] +=
                        input[from * filter.inputs + channel] * weight[pair * taps + tap];
                }
            }
        }
    }
    result
}

#[test]
fn plain_and_prepared_weights_give_the_naive_result() {
    for (inputs, outputs, groups) in [(3, 5, 1), (24, 40, 1), (6, 9, 3), (20, 20, 20), (4, 8, 4)] {
        for (transposed, width) in [(false, WIDTH), (false, Axis { dilation: 1, ..WIDTH }), (true, WIDTH)] {
            let fit = if transposed { Fit::Transposed([0, 1, 0]) } else { Fit::Inside };
            let filter = Filter::new(inputs, outputs, groups, &[3, 2], Order::ByTap).unwrap();
            let (filter, channels) = if transposed {
                (filter.transposed(), [inputs, outputs / groups])
            } else {
                (filter, [outputs, inputs / groups])
            };
            let input = random(DType::Bf16, &[1, 7, 9, inputs], 1);
            let bias = random(DType::F32, &[outputs], 2);
            let weight = random(DType::Bf16, &[channels[0], channels[1], 3, 2], 3);
            let mut convolution = Convolution::new(1, [Axis::UNIT, HEIGHT, width], fit, filter, Some(&bias)).unwrap();
            let shape = [convolution.window.pixel_count(), outputs];

            let plain = convolution.run(&input, &weight, &shape, DType::F32).unwrap();
            let expected = naive(&convolution, &values(&input), &values(&weight));
            assert_close(&values(&plain), &expected, 1e-5);

            let wide = convolution.run(&input, &weight, &shape, DType::F64).unwrap();
            assert_close(&values(&wide), &expected, 1e-5);

            let padded_bias = prepare_bias(&bias, outputs, &[1, 1, 32, 64]).unwrap();
            convolution.bias = Some(&padded_bias);
            for prepared in [[1, 1, 6 * inputs / groups, outputs], [1, 1, 6 * inputs + 7, 64]] {
                let prepared = convolution.filter.prepare(&weight, false, &prepared).unwrap();
                assert_eq!(convolution.run(&input, &prepared, &shape, DType::F32).unwrap(), plain);
            }
        }
    }
}

#[test]
fn prepared_weights_go_by_block_then_tap_then_channel() {
    let weight = Tensor::from_slice(&[1, 3, 2], &[1f32, 2., 3., 4., 5., 6.]).unwrap();
    let prepared = |order, rows| {
        let filter = Filter::new(3, 1, 1, &[2], order).unwrap();
        filter.prepare(&weight, false, &[rows, 1]).and_then(|prepared| prepared.to_f32_vec())
    };
    assert_eq!(prepared(Order::ByTap, 6).unwrap(), [1., 3., 5., 2., 4., 6.]);
    assert_eq!(prepared(Order::ChannelBlocks(2), 8).unwrap(), [1., 3., 2., 4., 5., 0., 6., 0.]);
    assert_eq!(prepared(Order::ByTap, 5).unwrap_err().to_string(), "a result of 5x1 cannot hold weights of 1x3x2");
}

#[test]
fn weights_are_rounded_to_the_configured_type() {
    let filter = Filter::new(1, 2, 1, &[1], Order::ByTap).unwrap();
    let mut convolution = Convolution::new(1, [Axis::UNIT; 3], Fit::Inside, filter, None).unwrap();
    convolution.weight_dtype = Some(DType::Bfp4);
    let result = convolution.run(&tensor(&[1, 1], &[1.]), &tensor(&[2, 1, 1], &[1., 0.4375]), &[1, 2], DType::F32);
    assert_eq!(values(&result.unwrap()), [1., 0.5]);
}
