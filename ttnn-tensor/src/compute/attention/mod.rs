//! Scaled dot-product attention. Decoding is the case of one query for each user and head.
//!
//! The scores exist for a block of queries at a time, and only for the keys that some query of the block can see.

mod indexer;
mod scores;
#[cfg(test)]
mod tests;
mod training;

use std::ops::Range;

pub use self::indexer::indexer_scores;
use self::scores::Plan;
use super::gemm::{Matrix, Right, Source, Values, multiply, sums_stride};
use super::softmax::exponentiate;
use crate::Result;
use crate::parallel::with_scratch;
use crate::simd::{self, map_into, math};
use crate::tensor::{DType, Tensor};

/// `softmax(query * keyᵀ * scale + mask) * value`, where several query heads may share a head of keys and values.
#[derive(Clone, Copy, Debug)]
pub struct Attention<'a> {
    /// `[users, heads, queries, width]`.
    pub query: &'a Tensor,
    /// `[users, heads, keys, width]`, or `[blocks, heads, rows, width]` with a page table.
    pub key: &'a Tensor,
    /// Laid out as `key`, in any width.
    pub value: &'a Tensor,
    /// How many leading columns of `value` count, if not all.
    pub value_width: Option<usize>,
    /// `[users, pages]`: the blocks that hold each user's keys and values, in order.
    pub page_table: Option<&'a Tensor>,
    /// By default, one over the root of the width.
    pub scale: Option<f32>,
    /// Broadcast to `[users, heads, queries, keys]`.
    pub mask: Option<&'a Tensor>,
    /// One more logit for each head, which takes weight but has no value. It is scaled, and a head's row may be padded.
    pub sinks: Option<&'a Tensor>,
    /// How a mask of numbers acts. A mask of booleans always keeps the keys where it is true, and drops the others.
    pub masking: Masking,
    /// The position of each user's first query in the sequence, if not 0.
    pub positions: Option<&'a [i64]>,
    /// The keys that a query sees, before the mask.
    pub reach: Reach,
}

/// How the numbers of a mask act on the scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masking {
    /// They are added to the scaled scores.
    Added,
    /// They are added before the scale applies, as by the library's kernels for decoding and for latent attention.
    Scaled,
    /// 1 keeps a score, and 0 replaces it with -1e9, as in the library's kernels for training.
    Keeps,
}

/// The keys that a query sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Every key.
    All,
    /// Those up to its own position.
    Causal,
    /// This many that end with its own position.
    Trailing(usize),
    /// Those at most this far from its position.
    Around(usize),
}

impl Reach {
    fn keys(self, position: usize, count: usize) -> Range<usize> {
        let (start, end) = match self {
            Self::All => (0, count),
            Self::Causal => (0, position + 1),
            Self::Trailing(size) => ((position + 1).saturating_sub(size), position + 1),
            Self::Around(distance) => (position.saturating_sub(distance), position + distance + 1),
        };
        start.min(count)..end.min(count)
    }
}

impl<'a> Attention<'a> {
    /// An attention with none of the optional parts.
    pub fn new(query: &'a Tensor, key: &'a Tensor, value: &'a Tensor, reach: Reach) -> Self {
        Self {
            query,
            key,
            value,
            value_width: None,
            page_table: None,
            scale: None,
            mask: None,
            sinks: None,
            masking: Masking::Added,
            positions: None,
            reach,
        }
    }

    /// The result, `[users, heads, queries, value width]`. It is 0 for a query that sees no key.
    pub fn run(self, dtype: DType) -> Result<Tensor> {
        let plan = Plan::new(self)?;
        let width = plan.value_width;
        let stride = sums_stride(plan.value_width);
        plan.compute(dtype, width, |block, out| {
            let mut totals = Vec::with_capacity(block.rows.len());
            for (row, scores) in block.rows.clone().zip(block.scores.chunks_mut(block.stride)) {
                let scores = &mut scores[..block.keys.len()];
                let sink = plan.sinks.get(row / plan.queries % plan.heads).map_or(f32::NEG_INFINITY, |&sink| sink);
                let largest = math::max(math::max(simd::max(scores), sink), f32::MIN);
                totals.push(exponentiate(scores, largest) + (sink - largest).exp());
            }
            let weights = ShiftedColumns(Matrix::new(Values::F32(block.scores), 0, block.stride), block.keys.start);
            with_scratch(block.rows.len() * stride, |sums: &mut [f32]| {
                plan.with_head(self.value, block.rows.start, |values| {
                    multiply(
                        &weights,
                        Right::Matrix(values),
                        [0..block.rows.len(), block.keys.clone(), 0..width],
                        sums,
                    );
                });
                for ((out, sums), total) in out.chunks_mut(width).zip(sums.chunks(stride)).zip(totals) {
                    let scale = if total == 0.0 { 0.0 } else { total.recip() };
                    map_into(&sums[..width], out, |sum| sum * scale);
                }
            });
        })
    }
}

/// A matrix whose first column has this number.
struct ShiftedColumns<'a>(Matrix<'a>, usize);

impl Source for ShiftedColumns<'_> {
    fn read(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f32], stride: usize) {
        self.0.read(rows, columns.start - self.1..columns.end - self.1, out, stride);
    }
}
