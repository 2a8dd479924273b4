//! Checking the operands of an attention, and its scores block by block.

use std::ops::Range;

use super::{Attention, Masking};
use crate::Result;
use crate::compute::gemm::{BLOCK_ROWS, Matrix, Right, Values, multiply, pieces, sums_stride};
use crate::compute::kv_cache::{IDLE, Pages};
use crate::compute::rows::{broadcast_index, broadcasts, extents, in_range};
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::{map_in_place, zip_in_place};
use crate::tensor::{DType, Dims, Tensor};

/// The scores of one block of queries take at most about this many values.
const BLOCK_SCORES: usize = 1 << 17;

/// An [`Attention`] whose operands fit together. Its rows are the queries of all users and heads, in order.
pub(super) struct Plan<'a> {
    attention: Attention<'a>,
    pub(super) pages: Pages,
    pub(super) users: usize,
    pub(super) heads: usize,
    pub(super) queries: usize,
    width: usize,
    pub(super) value_width: usize,
    pub(super) scale: f32,
    pub(super) sinks: Vec<f32>,
    /// For each user, the first row of each page that is in use.
    page_rows: Vec<Vec<usize>>,
}

/// The scaled and masked scores of some rows that share their keys.
pub(super) struct Scores<'a> {
    pub(super) rows: Range<usize>,
    pub(super) keys: Range<usize>,
    pub(super) scores: &'a mut [f32],
    pub(super) stride: usize,
}

impl<'a> Plan<'a> {
    pub(super) fn new(attention: Attention<'a>) -> Result<Self> {
        let Attention { query, key, value, .. } = attention;
        let [users, heads, queries, width] = extents("query", query)?;
        let [.., key_width] = extents::<4>("key", key)?;
        let [.., stored_width] = extents::<4>("value", value)?;
        let pages = Pages::new(key, attention.page_table)?;
        let value_width = attention.value_width.unwrap_or(stored_width);
        ensure!(
            key_width == width && heads.is_multiple_of(pages.heads) && (users <= pages.users || pages.users == 1),
            "keys of {} do not fit {users} users with {heads} heads of width {width}",
            Dims(key.shape())
        );
        ensure!(
            value.shape()[..3] == key.shape()[..3] && value_width <= stored_width,
            "values of {} do not fit keys of {} and a result of width {value_width}",
            Dims(value.shape()),
            Dims(key.shape())
        );
        if let Some(mask) = attention.mask {
            let found = extents::<4>("attention_mask", mask)?;
            let full = [users, heads, queries, pages.capacity()];
            ensure!(
                broadcasts(&found[..3], &full) && found[3] == full[3],
                "a mask for {} (users, heads, queries, keys) does not fit scores of {}",
                Dims(&found),
                Dims(&full)
            );
        }
        if let Some(positions) = attention.positions {
            ensure!(positions.len() == users, "there are {} positions for {users} users", positions.len());
            for &position in positions.iter().filter(|&&position| position != IDLE) {
                in_range("cache position", position, pages.capacity())?;
                in_range("cache position", position + queries.saturating_sub(1) as i64, pages.capacity())?;
            }
        }
        let scale = attention.scale.unwrap_or((width as f32).sqrt().recip());
        let mut sinks = Vec::new();
        if let Some(tensor) = attention.sinks {
            let fits =
                tensor.len() == heads || matches!(*tensor.shape(), [rows, columns] if rows >= heads && columns > 0);
            ensure!(fits, "sinks of {} do not fit {heads} heads", Dims(tensor.shape()));
            let step = if tensor.len() == heads { 1 } else { tensor.shape()[1] };
            sinks.extend((0..heads).map(|head| Values::of(tensor).get(head * step) * scale));
        }
        let page_rows = Vec::new();
        let mut plan = Self { attention, pages, users, heads, queries, width, value_width, scale, sinks, page_rows };
        if plan.pages.is_paged() && !query.is_empty() {
            plan.page_rows = (0..users).map(|user| plan.pages_in_use(user)).collect::<Result<_>>()?;
        }
        Ok(plan)
    }

    /// The first row of each page up to the last that the user sees. The table may hold anything for the others.
    fn pages_in_use(&self, user: usize) -> Result<Vec<usize>> {
        let first = user * self.heads * self.queries;
        let rows = self.pages.rows;
        let start = self.visible(first).start;
        let end = self.visible(first + self.queries - 1).end;
        let row = |page: Range<usize>| if page.end <= start { Ok(0) } else { self.pages.row(user, page.start) };
        pieces(0..end, rows).map(row).collect()
    }

    /// The keys that a row's query sees.
    fn visible(&self, row: usize) -> Range<usize> {
        match self.attention.positions.map_or(0, |positions| positions[row / self.queries / self.heads]) {
            IDLE => 0..0,
            first => self.attention.reach.keys(first as usize + row % self.queries, self.pages.capacity()),
        }
    }

    /// The number of neighbouring rows that share a head of keys and values.
    fn shared_rows(&self) -> usize {
        self.heads / self.pages.heads * self.queries
    }

    /// Lends the keys or the values that a row attends to.
    pub(super) fn with_head(&self, cache: &Tensor, row: usize, work: impl FnOnce(Matrix<'_>)) {
        let head = row / self.shared_rows();
        let width = cache.shape()[3];
        let user = head / self.pages.heads;
        let start = head % self.pages.heads * self.pages.rows * width;
        match self.page_rows.get(user) {
            Some(rows) => {
                let starts: Vec<usize> = rows.iter().map(|row| row * width).collect();
                work(Matrix::new(Values::of(cache), start, width).paged(&starts, self.pages.rows));
            }
            None => {
                let entry = user % self.pages.users * self.pages.heads * self.pages.rows * width;
                work(Matrix::new(Values::of(cache), entry + start, width));
            }
        }
    }

    /// Makes a tensor with `width` values for each query, which `finish` derives from the scores.
    pub(super) fn compute(
        &self,
        dtype: DType,
        width: usize,
        finish: impl Fn(Scores<'_>, &mut [f32]) + Sync,
    ) -> Result<Tensor> {
        let shared = self.shared_rows().max(1);
        let keys = self.pages.capacity();
        let tallest = (BLOCK_SCORES / keys.max(1)).clamp(12, BLOCK_ROWS / 2);
        let height = shared.div_ceil(shared.div_ceil(tallest));
        let shape = [self.users, self.heads, self.queries, width];
        let cost = keys.div_ceil(2);
        Tensor::compute(dtype, &shape, height * width, cost, |start, mut out| {
            let mut first = start / width;
            while let Some(part @ [_, ..]) = out.split_off_mut(..out.len().min((shared - first % shared) * width)) {
                let rows = first..first + part.len() / width;
                first = rows.end;
                self.with_scores(rows, |scores| finish(scores, part));
            }
        })
    }

    fn with_scores(&self, rows: Range<usize>, work: impl FnOnce(Scores<'_>)) {
        let visible: Vec<_> = rows.clone().map(|row| self.visible(row)).collect();
        let keys = visible.iter().fold(visible[0].clone(), |all, one| all.start.min(one.start)..all.end.max(one.end));
        let stride = sums_stride(keys.len()).max(1);
        with_scratch(rows.len() * stride + keys.len(), |scratch: &mut [f32]| {
            let (scores, mask_row) = scratch.split_at_mut(rows.len() * stride);
            let queries = Matrix::new(Values::of(self.attention.query), 0, self.width);
            self.with_head(self.attention.key, rows.start, |head| {
                let ranges = [rows.clone(), 0..self.width, keys.clone()];
                multiply(&queries, Right::Matrix(head.transposed_if(true)), ranges, scores);
            });
            for ((row, visible), scores) in rows.clone().zip(visible).zip(scores.chunks_mut(stride)) {
                let (before, scores) = scores[..keys.len()].split_at_mut(visible.start - keys.start);
                let (scores, after) = scores.split_at_mut(visible.len());
                before.fill(f32::NEG_INFINITY);
                after.fill(f32::NEG_INFINITY);
                let scale = self.scale;
                let Some(mask) = self.attention.mask else {
                    map_in_place(scores, |score| score * scale);
                    continue;
                };
                let own = broadcast_index(row, &mask.shape()[..3], &[self.users, self.heads, self.queries]);
                let values = mask.view_f32(own * mask.shape()[3] + visible.start, &mut mask_row[..visible.len()]);
                match self.attention.masking {
                    _ if mask.dtype() == DType::Bool => {
                        zip_in_place(
                            scores,
                            values,
                            |score, keeps| if keeps == 0.0 { f32::NEG_INFINITY } else { score * scale },
                        )
                    }
                    Masking::Added => zip_in_place(scores, values, |score, mask| score * scale + mask),
                    Masking::Scaled => zip_in_place(scores, values, |score, mask| score * scale + mask * scale),
                    Masking::Keeps => zip_in_place(scores, values, |score, mask| {
                        let kept = if mask == 0.0 { 0.0 } else { score * scale };
                        kept + (mask - 1.0) * 1e9
                    }),
                }
            }
            work(Scores { rows, keys, scores, stride });
        });
    }
}
