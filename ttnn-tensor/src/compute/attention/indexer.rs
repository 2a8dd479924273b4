//! The scores by which sparse attention chooses its keys.

use super::Reach;
use crate::Result;
use crate::compute::gemm::{Epilogue, Matrix, Product, Right, Values, multiply, sums_stride};
use crate::compute::rows::extents;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::{math, zip_in_place};
use crate::tensor::{DType, Dims, Tensor};

/// The sum over the heads of `weight * relu(query · key)`, and minus infinity for keys that come after the query.
///
/// `query` is `[batch, heads, queries, width]`, and its first row has position `first` among the keys.
pub fn indexer_scores(query: &Tensor, key: &Tensor, weights: &Tensor, first: usize, dtype: DType) -> Result<Tensor> {
    let [batches, heads, rows, width] = extents("query", query)?;
    let [.., keys, _] = extents::<4>("key", key)?;
    ensure!(
        key.shape() == [batches, 1, keys, width] && weights.shape() == [batches, heads, rows, 1],
        "keys of {} and weights of {} do not fit queries of {}",
        Dims(key.shape()),
        Dims(weights.shape()),
        Dims(query.shape())
    );
    let product =
        Product { batches, rows, depth: heads * width, columns: keys, groups: 1, epilogue: Epilogue::default() };
    product.compute(dtype, &[batches, 1, rows, keys], &|block, sums| {
        let stride = sums_stride(block.columns.len());
        let right = Right::Matrix(Matrix::new(Values::of(key), block.batch * keys * width, width).transposed_if(true));
        sums.fill(0.0);
        with_scratch(sums.len(), |scores: &mut [f32]| {
            for head in block.batch * heads..(block.batch + 1) * heads {
                let left = Matrix::new(Values::of(query), head * rows * width, width);
                multiply(&left, right, [block.rows.clone(), 0..width, block.columns.clone()], scores);
                for ((row, sums), scores) in block.rows.clone().zip(sums.chunks_mut(stride)).zip(scores.chunks(stride))
                {
                    let weight = Values::of(weights).get(head * rows + row);
                    zip_in_place(sums, scores, |sum, score| sum + weight * math::max(score, 0.0));
                }
            }
        });
        for (row, sums) in block.rows.clone().zip(sums.chunks_mut(stride)) {
            let seen = Reach::Causal.keys(first + row, block.columns.end).end.saturating_sub(block.columns.start);
            sums[seen..].fill(f32::NEG_INFINITY);
        }
    })
}
