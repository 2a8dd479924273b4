//! Convolutions in 64 bits, for integers and f64.

use super::{Convolution, bias_values};
use crate::Result;
use crate::compute::lanes::{Arithmetic, Lane, compute};
use crate::compute::matmul::Matmul;
use crate::compute::numbers::Number;
use crate::compute::window::Pixel;
use crate::tensor::{DType, Tensor};

impl Convolution<'_> {
    /// As [`Convolution::run`], once the shapes have been checked.
    pub(super) fn run_wide(
        &self,
        arithmetic: Arithmetic,
        input: &Tensor,
        weight: &Tensor,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Tensor> {
        let bias = self.bias.map(|bias| bias_values(bias, self.filter.outputs)).transpose()?;
        let input = input.cast(arithmetic.dtype())?;
        let weight = weight.cast(arithmetic.dtype())?;
        let sum = if arithmetic == Arithmetic::F64 { Self::sums::<f64> } else { Self::sums::<i64> };
        let last_steps = Matmul { bias: bias.as_ref(), activation: self.activation, ..Matmul::default() };
        last_steps.finish(sum(self, &input, &weight, shape)?, dtype)
    }

    /// Both operands and the result hold `L`s.
    fn sums<L: Lane + Number>(&self, input: &Tensor, weight: &Tensor, shape: &[usize]) -> Result<Tensor> {
        let Self { window, filter, .. } = self;
        let layout = filter.layout(weight)?;
        let weights = weight.words::<L>();
        let cost = window.tap_count() * filter.group_inputs();
        compute(input.dtype(), shape, filter.outputs, cost, &|start, sums: &mut [L]| {
            sums.fill(L::ZERO);
            let pixel = window.pixel(start / filter.outputs);
            for tap in 0..window.tap_count() {
                let Some(source) = self.source(pixel, tap) else { continue };
                let values = &input.words::<L>()[source * filter.inputs..][..filter.inputs];
                for (channel, &value) in values.iter().enumerate() {
                    let group = channel / filter.group_inputs();
                    let (first, step) = filter.locate(layout, group, tap, channel % filter.group_inputs());
                    let sums = &mut sums[group * filter.group_outputs()..][..filter.group_outputs()];
                    for (output, sum) in sums.iter_mut().enumerate() {
                        *sum = sum.sum(value.product(weights[first + output * step]));
                    }
                }
            }
        })
    }

    /// The input pixel that reaches `pixel` of the result through `tap`, if one does.
    fn source(&self, pixel: Pixel, tap: usize) -> Option<usize> {
        let taps = self.window.tap_index(tap);
        let mut position = [0; 3];
        for (i, axis) in self.window.axes.iter().enumerate() {
            position[i] = if self.filter.transposed {
                axis.origin(pixel.index[i], taps[i])?
            } else {
                axis.source(pixel.index[i], taps[i], self.replicate)?
            };
        }
        Some(self.window.input_pixel(pixel.image, position))
    }
}
