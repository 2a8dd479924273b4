//! The loop that all elementwise ops share: broadcasting, conversion and threads.

use super::lanes::Lane;
use super::strided::{Strided, broadcast_shape};
use crate::error::Result;
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::tensor::{DType, Tensor};

/// Computes a run of results from equally long runs of the operands. Its first argument is the run's position.
type RunKernel<'a, L, const N: usize> = dyn Fn(usize, [&[L]; N], &mut [L]) + Sync + 'a;

/// Applies `kernel` to `inputs`, broadcast against each other, and rounds its results to `dtype`.
///
/// `cost` is the rough number of operations per element.
pub(super) fn map<L: Lane, const N: usize>(
    inputs: [&Tensor; N],
    dtype: DType,
    cost: usize,
    kernel: &RunKernel<'_, L, N>,
) -> Result<Tensor> {
    let is_ready = |input: &&Tensor| input.dtype() == dtype && input.shape() == inputs[0].shape();
    if Some(dtype) == L::NATIVE && inputs.iter().all(is_ready) {
        return map_directly(inputs, cost, kernel);
    }
    let shape = broadcast_shape(&inputs.map(Tensor::shape))?;
    let mut result = Tensor::for_overwrite(dtype.before_encoding(), &shape)?;
    let native = Some(result.dtype()) == L::NATIVE;
    let count = result.len();
    let operands = inputs.map(|tensor| Operand {
        tensor,
        broadcast: (tensor.len() != count).then(|| Strided::broadcast(tensor.shape(), &shape)),
    });
    result.values_mut()?.for_each_chunk(RUN, cost, &|start, mut out| {
        let len = out.len();
        with_scratch((N + 1) * len, |scratch| {
            let (results, mut rest) = scratch.split_at_mut(len);
            let runs = operands.each_ref().map(|operand| {
                let (own, others) = std::mem::take(&mut rest).split_at_mut(len);
                rest = others;
                operand.run(start, own)
            });
            if native {
                kernel(start, runs, out.words());
            } else {
                kernel(start, runs, results);
                L::store(&mut out, results);
            }
        });
    });
    result.cast_on_device(dtype)
}

/// [`map`] for operands that have the result's shape, and are stored as lanes like it.
fn map_directly<L: Lane, const N: usize>(
    inputs: [&Tensor; N],
    cost: usize,
    kernel: &RunKernel<'_, L, N>,
) -> Result<Tensor> {
    let mut result = Tensor::for_overwrite(inputs[0].dtype(), inputs[0].shape())?;
    let lanes = inputs.map(Tensor::words::<L>);
    let work = lanes[0].len().saturating_mul(cost);
    for_each_chunk(result.words_mut::<L>()?, RUN, work, &|start, out| {
        kernel(start, lanes.map(|lanes| &lanes[start..][..out.len()]), out);
    });
    Ok(result)
}

/// Whether the operands and the result all satisfy `test`.
pub(super) fn all_types(inputs: &[&Tensor], dtype: DType, test: impl Fn(DType) -> bool) -> bool {
    test(dtype) && inputs.iter().all(|input| test(input.dtype()))
}

struct Operand<'a> {
    tensor: &'a Tensor,
    broadcast: Option<Strided>,
}

impl<'a> Operand<'a> {
    /// The operand's values for the results from `start` on, as many as `scratch` holds.
    fn run<L: Lane>(&self, start: usize, scratch: &'a mut [L]) -> &'a [L] {
        let Some(walk) = &self.broadcast else { return L::view(self.tensor, start, scratch) };
        let period = walk.inner.extent;
        let len = scratch.len();
        let row_repeats = walk.inner.stride == 1 && walk.outer.len() == 1;
        let distinct = if row_repeats { period.min(len) } else { len };
        walk.for_each_run(start, distinct, |position, range| {
            let out = &mut scratch[range];
            if walk.inner.stride == 0 {
                L::read(self.tensor, position, &mut out[..1]);
                let value = out[0];
                crate::simd::fill(out, value);
            } else {
                L::read(self.tensor, position, out);
            }
        });
        let mut filled = distinct;
        while filled < len {
            scratch.copy_within(..filled.min(len - filled), filled);
            filled *= 2;
        }
        scratch
    }
}
