//! The f32 matmul kernel, which convolution and attention use too.
//!
//! Sums are `f32`, and each is added up in an order that depends on its depth alone. So no blocking of rows or columns
//! changes a bit, and neither does the number of threads.
//!
//! [`multiply`] computes one block on one thread. [`Product`] covers a whole result with blocks.

mod kernel;
mod left;
mod matrix;
mod packed;
#[cfg(target_arch = "x86_64")]
mod pairs;
mod phased;
mod product;
mod row;
#[cfg(test)]
mod tests;
mod tile;
mod vector;

use std::ops::Range;

use self::kernel::{DEPTH, PANEL, Panel, Step, Stored, WidePanel};
use self::left::Left;
pub(crate) use self::matrix::{Elements, Matrix, ROWS_AHEAD, Source, Values};
pub(crate) use self::packed::Packed;
use self::packed::Panels;
pub(crate) use self::product::{Block, Epilogue, Product};
use super::matrix_unit::MatrixUnit;
use crate::parallel::with_scratch;
use crate::simd::Level;

/// The most rows that [`multiply`] should be given, for its working set to fit the second-level cache.
pub(crate) const BLOCK_ROWS: usize = 192;

/// The right operand of a product.
#[derive(Clone, Copy)]
pub(crate) enum Right<'a> {
    /// Read where it lies.
    Matrix(Matrix<'a>),
    /// One of some packed matrices. A block's first column has to start a panel, as those of a [`Product`] do.
    Packed(&'a Packed, usize),
}

/// The distance between rows of the sums that [`multiply`] writes for this many columns.
pub(crate) fn sums_stride(columns: usize) -> usize {
    columns.next_multiple_of(PANEL)
}

/// Writes `left[rows, depth] * right[depth, columns]` to `sums`, whose rows are [`sums_stride`] apart.
pub(crate) fn multiply(
    left: &dyn Source,
    right: Right<'_>,
    [rows, depth, columns]: [Range<usize>; 3],
    sums: &mut [f32],
) {
    multiply_at(Level::best(), left, right, [rows, depth, columns], sums);
}

/// The same in the arithmetic of a card's `unit`, if there is one.
pub(crate) fn multiply_on(
    unit: Option<MatrixUnit>,
    left: &dyn Source,
    right: Right<'_>,
    ranges: [Range<usize>; 3],
    sums: &mut [f32],
) {
    match unit {
        Some(unit) => phased::multiply(Level::best(), unit, left, right, ranges, sums),
        None => multiply(left, right, ranges, sums),
    }
}

fn multiply_at(
    level: Level,
    left: &dyn Source,
    right: Right<'_>,
    [rows, depth, columns]: [Range<usize>; 3],
    sums: &mut [f32],
) {
    let sums_stride = sums_stride(columns.len());
    if rows.is_empty() || depth.is_empty() || columns.is_empty() {
        return sums[..rows.len() * sums_stride].fill(0.0);
    }
    if rows.len() == 1
        && let Right::Packed(packed, index) = right
    {
        return with_scratch(depth.len(), |values: &mut [f32]| {
            left.read(rows, depth.clone(), values, depth.len());
            let [first, second] = [0, PANEL].map(|step| packed.panel_row(index, depth.start, columns.start + step));
            let apart = second - first;
            let sums = &mut sums[..sums_stride];
            match packed.panels() {
                Panels::F32(items) => row::multiply(level, values, &items[first * PANEL..], apart * PANEL, sums),
                Panels::Bf16(items) => row::multiply(level, values, &items[first * PANEL..], apart * PANEL, sums),
                Panels::Bfp8(items) => row::multiply(level, values, &items[first..], apart, sums),
            }
        });
    }
    with_scratch(DEPTH * PANEL + Left::space(rows.len()), |scratch: &mut [f32]| {
        let (wide, space) = scratch.split_first_chunk_mut().expect("the scratch space begins with a panel");
        for terms in pieces(depth.clone(), DEPTH) {
            let mut block = Left::new(left, rows.clone(), terms.clone(), space);
            for panel in pieces(columns.clone(), PANEL) {
                let step = Step {
                    left: &mut block,
                    columns: panel.len(),
                    sums: &mut sums[panel.start - columns.start..],
                    sums_stride,
                    first: terms.start == depth.start,
                };
                let next = if panel.end < columns.end {
                    (terms.start, panel.end)
                } else if terms.end < depth.end {
                    (terms.end, columns.start)
                } else {
                    (depth.start, columns.end)
                };
                right.apply(level, step, [(terms.start, panel.start), next], wide);
            }
        }
    });
}

impl Right<'_> {
    /// Runs `step` on the panel whose first element is at `here`, and fetches the one at `next`.
    fn apply(self, level: Level, step: Step<'_, '_>, [here, next]: [(usize, usize); 2], wide: &mut WidePanel) {
        fn panel<T: Stored>(items: &[T], stride: usize, [here, next]: [usize; 2], is_pairable: bool) -> Panel<'_, T> {
            Panel { items: &items[here..], stride, ahead: next as isize - here as isize, is_pairable }
        }
        match self {
            Self::Packed(packed, index) => {
                let rows = [here, next].map(|(row, column)| packed.panel_row(index, row, column));
                let starts = rows.map(|row| row * PANEL);
                match packed.panels() {
                    Panels::F32(items) => step.run(level, panel(items, PANEL, starts, packed.is_pairable), None),
                    Panels::Bf16(items) => step.run(level, panel(items, PANEL, starts, packed.is_pairable), Some(wide)),
                    Panels::Bfp8(items) => step.run(level, panel(items, 1, rows, packed.is_pairable), Some(wide)),
                }
            }
            Self::Matrix(matrix) => {
                let starts = [here, next].map(|(row, column)| matrix.start + row * matrix.stride + column);
                let direct = step.columns == PANEL && !matrix.transposed && matrix.pages.is_none();
                match matrix.values {
                    Values::F32(items) if direct => {
                        step.run(level, panel(items, matrix.stride, starts, false), Some(wide))
                    }
                    Values::Bf16(items) if direct => {
                        step.run(level, panel(items, matrix.stride, starts, false), Some(wide))
                    }
                    _ => {
                        let depth = step.left.terms.len();
                        if step.columns < PANEL {
                            wide[..depth * PANEL].fill(0.0);
                        }
                        let (row, column) = here;
                        matrix.read(row..row + depth, column..column + step.columns, wide, PANEL);
                        step.run(level, panel(wide, PANEL, [0, 0], false), None);
                    }
                }
            }
        }
    }
}

/// `range` cut into pieces of `size`, of which the last may be shorter.
pub(crate) fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}
