//! What training adds to attention: the normaliser that the forward pass saves, and the backward pass.

use super::Attention;
use super::scores::Plan;
use crate::Result;
use crate::compute::gemm::Values;
use crate::compute::matmul::Matmul;
use crate::compute::rows::{extents, whole_rows};
use crate::compute::softmax::exponentiate;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::{self, map_into, math, zip_in_place};
use crate::tensor::{DType, Dims, Tensor};

impl Attention<'_> {
    /// The logarithm of each query's softmax denominator, repeated `width` times.
    pub fn log_sums(self, width: usize, dtype: DType) -> Result<Tensor> {
        Plan::new(self)?.compute(dtype, width, |block, out| {
            for (out, scores) in out.chunks_mut(width).zip(block.scores.chunks_mut(block.stride)) {
                let scores = &mut scores[..block.keys.len()];
                let largest = math::max(simd::max(scores), f32::MIN);
                out.fill(largest + exponentiate(scores, largest).ln());
            }
        })
    }

    /// The gradients of the query, the key and the value, from that of the `output` and from [`Attention::log_sums`].
    pub fn backward(self, gradient: &Tensor, output: &Tensor, log_sums: &Tensor) -> Result<[Tensor; 3]> {
        let plan = Plan::new(self)?;
        let keys = plan.pages.capacity();
        let width = plan.value_width;
        let shape = [plan.users, plan.heads, plan.queries, width];
        let [.., log_stride] = extents::<4>("intermediates", log_sums)?;
        ensure!(
            gradient.shape() == shape && output.shape() == shape && plan.users == plan.pages.users,
            "the output and its gradient are {} and {}, but the operands give {}",
            Dims(output.shape()),
            Dims(gradient.shape()),
            Dims(&shape)
        );
        ensure!(
            log_stride > 0 && log_sums.shape()[..3] == shape[..3],
            "intermediates of {} do not fit an output of {}",
            Dims(log_sums.shape()),
            Dims(&shape)
        );
        let weights = plan.compute(DType::F32, keys, |block, out| {
            out.fill(0.0);
            for ((row, out), scores) in block.rows.zip(out.chunks_mut(keys)).zip(block.scores.chunks(block.stride)) {
                let log_sum = Values::of(log_sums).get(row * log_stride);
                map_into(
                    &scores[..block.keys.len()],
                    &mut out[block.keys.clone()],
                    #[inline(always)]
                    |score| math::exp(score - log_sum),
                );
            }
        })?;

        // The queries of all heads that share their keys make one matrix, so the products sum over those heads.
        let grouped = |tensor: &Tensor| {
            let rows = plan.heads / plan.pages.heads * plan.queries;
            tensor.reshape(&[plan.users, plan.pages.heads, rows, tensor.shape()[3]])
        };
        let product = |a: &Tensor, transpose_a: bool, b: &Tensor, transpose_b: bool| {
            Matmul { transpose_a, transpose_b, ..Matmul::default() }.run(a, b, DType::F32)
        };
        let weights = grouped(&weights)?;
        let gradient = grouped(gradient)?;
        let of_weights = product(&gradient, false, self.value, true)?;
        let of_scores = Tensor::compute(DType::F32, weights.shape(), whole_rows(keys), 4, |start, out| {
            for (row, out) in (start / keys..).zip(out.chunks_mut(keys)) {
                let centre = with_scratch(2 * width, |scratch: &mut [f32]| {
                    let (terms, scratch) = scratch.split_at_mut(width);
                    gradient.read_f32(row * width, terms);
                    zip_in_place(terms, output.view_f32(row * width, scratch), |a, b| a * b);
                    simd::sum(terms)
                });
                of_weights.read_f32(row * keys, out);
                zip_in_place(out, &weights.words::<f32>()[row * keys..][..keys], |x, weight| {
                    (x - centre) * weight * plan.scale
                });
            }
        })?;
        Ok([
            product(&of_scores, false, self.key, false)?.reshape(self.query.shape())?,
            product(&of_scores, true, &grouped(self.query)?, false)?,
            product(&weights, true, &gradient, false)?,
        ])
    }
}
