//! A whole product: blocks spread over threads, each finished and rounded while it is in cache.

use std::ops::Range;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::kernel::PANEL;
use super::{BLOCK_ROWS, pieces, sums_stride};
use crate::Result;
use crate::compute::unary::Unary;
use crate::parallel::{with_scratch, worth_sharing};
use crate::simd::vectorized;
use crate::tensor::{DType, Tensor, ValuesMut};

const BLOCK_COLUMNS: usize = 384;
/// Rows that the tallest register tile of each instruction set divides.
const TILE_ROWS: usize = 12;
/// With this many blocks each, threads finish at about the same time.
const BLOCKS_PER_THREAD: usize = 4;

/// What is done to the sums before they are rounded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Epilogue<'a> {
    /// One value for each column.
    pub(crate) bias: Option<&'a [f32]>,
    pub(crate) activation: Option<Unary>,
}

impl Epilogue<'_> {
    /// Finishes whole rows of these `columns`.
    pub(crate) fn apply(self, sums: &mut [f32], columns: Range<usize>) {
        if let Some(bias) = self.bias {
            let bias = &bias[columns];
            vectorized(
                #[inline(always)]
                || {
                    for row in sums.chunks_exact_mut(bias.len()) {
                        for (sum, bias) in row.iter_mut().zip(bias) {
                            *sum += bias;
                        }
                    }
                },
            );
        }
        if let Some(activation) = self.activation {
            activation.apply(sums);
        }
    }
}

/// A part of one of the result's matrices.
pub(crate) struct Block {
    pub(crate) batch: usize,
    pub(crate) rows: Range<usize>,
    pub(crate) columns: Range<usize>,
}

/// A result of `batches` matrices of `rows` by `columns`, each element a sum of about `depth` terms.
pub(crate) struct Product<'a> {
    pub(crate) batches: usize,
    pub(crate) rows: usize,
    pub(crate) depth: usize,
    pub(crate) columns: usize,
    /// The columns fall into this many equal groups. If there are several, a block has whole groups.
    pub(crate) groups: usize,
    pub(crate) epilogue: Epilogue<'a>,
}

/// A block and where it goes: one run if it has whole rows, else one for each row.
type Task<'a> = (Block, SmallVec<[ValuesMut<'a>; 1]>);

impl Product<'_> {
    /// Makes the result, which `shape` has to fit. `sum` fills a block's sums as [`multiply`](super::multiply) does.
    pub(crate) fn compute(
        &self,
        dtype: DType,
        shape: &[usize],
        sum: &(dyn Fn(&Block, &mut [f32]) + Sync),
    ) -> Result<Tensor> {
        let mut result = Tensor::for_overwrite(dtype.before_encoding(), shape)?;
        debug_assert_eq!(result.len(), self.batches * self.rows * self.columns);
        if !result.is_empty() {
            // Reading a weight takes about as long as using it for eight rows.
            let work = (result.len() / self.rows * self.rows.div_ceil(8)).saturating_mul(self.depth);
            let threads = if worth_sharing(work) { rayon::current_num_threads() } else { 1 };
            let tasks = self.tasks(result.values_mut()?, threads);
            if threads > 1 {
                tasks.into_par_iter().with_max_len(1).for_each(|task| self.run(task, sum));
            } else {
                for task in tasks {
                    self.run(task, sum);
                }
            }
        }
        result.cast_on_device(dtype)
    }

    /// The height and width of a block: as large as the cache allows while every thread has work.
    fn block_size(&self, threads: usize) -> (usize, usize) {
        let even = |extent: usize, parts: usize, unit: usize| extent.div_ceil(parts).next_multiple_of(unit);
        let unit = if self.groups > 1 { self.columns / self.groups } else { PANEL };
        let wanted = if threads > 1 { (threads * BLOCKS_PER_THREAD).div_ceil(self.batches) } else { 1 };
        let mut down = self.rows.div_ceil(BLOCK_ROWS);
        let mut across = self.columns.div_ceil(BLOCK_COLUMNS);
        while down * across < wanted {
            let height = self.rows / down;
            let width = self.columns / across;
            if width >= 2 * unit && (width >= height || height < 4 * TILE_ROWS) {
                across += 1;
            } else if height >= 4 * TILE_ROWS {
                down += 1;
            } else {
                break;
            }
        }
        (even(self.rows, down, TILE_ROWS), even(self.columns, across, unit))
    }

    fn tasks<'a>(&self, mut out: ValuesMut<'a>, threads: usize) -> Vec<Task<'a>> {
        let (height, width) = self.block_size(threads);
        let mut tasks: Vec<Task<'a>> = Vec::new();
        for batch in 0..self.batches {
            for rows in pieces(0..self.rows, height) {
                let first = tasks.len();
                let blocks = pieces(0..self.columns, width).map(|columns| Block { batch, rows: rows.clone(), columns });
                if width >= self.columns {
                    tasks.extend(blocks.map(|block| (block, [out.split_off(rows.len() * self.columns)].into())));
                    continue;
                }
                tasks.extend(blocks.map(|block| (block, SmallVec::with_capacity(rows.len()))));
                for _ in rows {
                    for (block, runs) in &mut tasks[first..] {
                        runs.push(out.split_off(block.columns.len()));
                    }
                }
            }
        }
        tasks
    }

    fn run(&self, (block, mut runs): Task<'_>, sum: &(dyn Fn(&Block, &mut [f32]) + Sync)) {
        let height = block.rows.len();
        let width = block.columns.len();
        let stride = sums_stride(width);
        with_scratch(height * stride, |sums: &mut [f32]| {
            sum(&block, sums);
            if stride > width {
                for row in 1..height {
                    sums.copy_within(row * stride..row * stride + width, row * width);
                }
            }
            let sums = &mut sums[..height * width];
            self.epilogue.apply(sums, block.columns);
            let values = sums.chunks(sums.len() / runs.len());
            for (run, values) in runs.iter_mut().zip(values) {
                run.store_f32(0, values);
            }
        });
    }
}
