//! Convolutions over one to three axes, with the channels last.

mod patches;
#[cfg(test)]
mod tests;
mod weights;
mod wide;

use self::patches::Patches;
pub use self::weights::{Filter, Order};
use super::gemm::{Block, Epilogue, Matrix, Product, Right, Values, multiply_on, sums_stride};
use super::lanes::Arithmetic;
use super::matrix_unit::MatrixUnit;
use super::movement::narrow;
use super::rows::whole_rows;
use super::unary::Unary;
use super::window::{Axis, Fit, Window};
use crate::Result;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::vectorized;
use crate::tensor::{DType, Dims, Tensor};

/// A convolution with its bias and activation.
#[derive(Clone, Debug)]
pub struct Convolution<'a> {
    /// Where the kernel goes.
    pub window: Window,
    /// The sizes of the weights.
    pub filter: Filter,
    /// Whether the padding repeats the edge instead of being zero.
    pub replicate: bool,
    /// One value for each output channel, or the result of [`prepare_bias`].
    pub bias: Option<&'a Tensor>,
    /// Applied last.
    pub activation: Option<Unary>,
    /// The type that weights get when the convolution has to prepare them itself.
    pub weight_dtype: Option<DType>,
    /// Multiplies floats of up to 32 bits as a card does, instead of in f32.
    pub unit: Option<MatrixUnit>,
}

impl<'a> Convolution<'a> {
    /// A convolution over `batch` images, with zeros for padding and no activation.
    pub fn new(batch: usize, axes: [Axis; 3], fit: Fit, filter: Filter, bias: Option<&'a Tensor>) -> Result<Self> {
        let window = Window::new(batch, filter.inputs, axes, fit)?;
        Ok(Self { window, filter, replicate: false, bias, activation: None, weight_dtype: None, unit: None })
    }

    /// Convolves with plain or prepared weights. The result has `shape`, which may flatten its pixels in any way.
    pub fn run(&self, input: &Tensor, weight: &Tensor, shape: &[usize], dtype: DType) -> Result<Tensor> {
        let window = &self.window;
        let filter = &self.filter;
        window.check(input, shape, filter.outputs)?;
        let arithmetic = Arithmetic::of_products(&[input, weight], dtype);
        if arithmetic != Arithmetic::F32 {
            return self.run_wide(arithmetic, input, weight, shape, dtype);
        }
        let bias = self.bias.map(|bias| bias_values(bias, filter.outputs)?.to_f32_vec()).transpose()?;
        let epilogue = Epilogue { bias: bias.as_deref(), activation: self.activation };
        let rounded = self.weight_dtype.map(|dtype| filter.rounded(weight, dtype)).transpose()?.flatten();
        let values = Values::of(input);
        let weight = rounded.as_deref().unwrap_or(weight);
        let inputs = filter.group_inputs();
        let outputs = filter.group_outputs();
        if (inputs, outputs) == (1, 1) && !filter.transposed && !self.replicate {
            return self.depthwise(values, &filter.by_tap(weight)?, epilogue, shape, dtype);
        }

        let packed = filter.packed(weight)?;
        let depth = window.tap_count() * inputs;
        let sum_group = |group: usize, block: &Block, sums: &mut [f32]| {
            if filter.transposed {
                return self.spread(
                    values,
                    |tap| Right::Packed(&packed, group * window.tap_count() + tap),
                    group,
                    block,
                    sums,
                );
            }
            let patches =
                Patches { window, values, channels: group * inputs..(group + 1) * inputs, replicate: self.replicate };
            multiply_on(
                self.unit,
                &patches,
                Right::Packed(&packed, group),
                [block.rows.clone(), 0..depth, block.columns.clone()],
                sums,
            );
        };
        let rows = window.pixel_count();
        let groups = filter.groups;
        let product = Product { batches: 1, rows, depth, columns: filter.outputs, groups, epilogue };
        product.compute(dtype, shape, &|block, sums| {
            if groups == 1 {
                return sum_group(0, block, sums);
            }
            let whole_group = Block { batch: 0, rows: block.rows.clone(), columns: 0..outputs };
            with_scratch(block.rows.len() * sums_stride(outputs), |part: &mut [f32]| {
                for first in block.columns.clone().step_by(outputs) {
                    sum_group(first / outputs, &whole_group, part);
                    let rows = sums.chunks_mut(sums_stride(block.columns.len()));
                    for (row, part) in rows.zip(part.chunks(sums_stride(outputs))) {
                        row[first - block.columns.start..][..outputs].copy_from_slice(&part[..outputs]);
                    }
                }
            });
        })
    }

    /// With one channel in each group there is no matrix product, and the vectors run along the channels.
    fn depthwise(
        &self,
        input: Values<'_>,
        weights: &[f32],
        epilogue: Epilogue<'_>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Tensor> {
        let window = &self.window;
        let channels = self.window.channels;
        Tensor::compute(dtype, shape, whole_rows(channels), window.tap_count(), |start, out| {
            out.fill(0.0);
            window.fold(
                #[inline(always)]
                |start, out| input.read(start, out),
                start,
                out,
                #[inline(always)]
                |sums, tap, values| {
                    let weights = &weights[tap * channels..];
                    if let Some(unit) = self.unit {
                        return unit.add_products(sums, values, weights);
                    }
                    for ((sum, value), weight) in sums.iter_mut().zip(values).zip(weights) {
                        *sum += value * weight;
                    }
                },
            );
            epilogue.apply(out, 0..channels);
        })
    }

    /// A block of a transposed convolution, tap by tap: the stride makes each tap reach only some of its pixels.
    fn spread<'w>(
        &self,
        input: Values<'_>,
        weights: impl Fn(usize) -> Right<'w>,
        group: usize,
        block: &Block,
        sums: &mut [f32],
    ) {
        let window = &self.window;
        let inputs = self.filter.group_inputs();

        let width = block.columns.len();
        let stride = sums_stride(block.columns.len());
        let mut reached = Vec::new();
        let mut starts = Vec::new();
        sums.fill(0.0);
        with_scratch(sums.len(), |part: &mut [f32]| {
            for tap in 0..window.tap_count() {
                let taps = window.tap_index(tap);
                reached.clear();
                starts.clear();
                for (row, pixel) in window.pixels(block.rows.start).take(block.rows.len()).enumerate() {
                    if let [Some(z), Some(y), Some(x)] =
                        [0, 1, 2].map(|i| window.axes[i].origin(pixel.index[i], taps[i]))
                    {
                        reached.push(row);
                        starts.push(window.input_pixel(pixel.image, [z, y, x]) * window.channels);
                    }
                }
                let left = Matrix::new(input, group * inputs, 0).paged(&starts, 1);
                multiply_on(self.unit, &left, weights(tap), [0..starts.len(), 0..inputs, block.columns.clone()], part);
                vectorized(
                    #[inline(always)]
                    || {
                        for (&row, part) in reached.iter().zip(part.chunks(stride)) {
                            for (sum, term) in sums[row * stride..][..width].iter_mut().zip(part) {
                                *sum += term;
                            }
                        }
                    },
                );
            }
        });
    }
}

/// One value for each output channel: the first row of `bias`, which may be padded.
fn bias_values(bias: &Tensor, channels: usize) -> Result<Tensor> {
    let padded = !bias.is_empty() && bias.shape().last().is_some_and(|&width| width >= channels);
    ensure!(bias.len() == channels || padded, "a bias of {} does not fit {channels} channels", Dims(bias.shape()));
    narrow(&bias.unpacked()?.reshape(&[bias.len()])?, 0, 0..channels)
}

/// `bias` in the first row of a tensor of `shape`, whose other elements are 0. Block floats become bf16.
pub fn prepare_bias(bias: &Tensor, channels: usize, shape: &[usize]) -> Result<Tensor> {
    let values = bias_values(bias, channels)?;
    let mut prepared = Tensor::zeros(values.dtype(), shape)?;
    let fits = !prepared.is_empty() && shape.last().is_some_and(|&width| width >= channels);
    ensure!(fits, "a result of {} cannot hold the bias of {channels} channels", Dims(shape));
    prepared.bytes_mut()?[..values.bytes().len()].copy_from_slice(values.bytes());
    Ok(prepared)
}
