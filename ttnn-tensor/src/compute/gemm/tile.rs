//! The innermost loop: a few rows times a few vectors of columns, summed in registers.
#![allow(unsafe_code)]

use super::kernel::{PANEL, Stored};
use super::left::LEFT_STRIDE;
use super::vector::Vector;

const UNROLL: usize = 4;

/// How the lanes of two operands are multiplied.
pub(super) trait Terms {
    type Lanes: Vector;
    /// How many terms of a sum one lane holds.
    const PER_LANE: usize;

    /// # Safety
    /// The processor has the implementor's instructions.
    unsafe fn add_products(sums: Self::Lanes, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
}

impl<V: Vector> Terms for V {
    type Lanes = V;
    const PER_LANE: usize = 1;

    #[inline(always)]
    unsafe fn add_products(sums: V, left: V, right: V) -> V {
        // SAFETY: as the caller vouches.
        unsafe { sums.add_product(left, right) }
    }
}

/// Where the tiles of a step find their operands.
#[derive(Clone, Copy)]
pub(super) struct Tiles<T> {
    pub(super) left: *const f32,
    pub(super) right: *const T,
    pub(super) right_stride: usize,
    pub(super) rows: usize,
    /// Counted in lanes.
    pub(super) depth: usize,
    pub(super) columns: usize,
    pub(super) sums: *mut f32,
    pub(super) sums_stride: usize,
    pub(super) first: bool,
    /// The panel to fetch meanwhile, and the bytes between its rows.
    pub(super) fetch: *const u8,
    pub(super) fetch_stride: usize,
}

impl<T> Tiles<T> {
    /// The same with a copy of its panel, whose rows follow one another.
    #[inline(always)]
    pub(super) fn with_copy(self, right: *const f32) -> Tiles<f32> {
        let Self { left, rows, depth, columns, sums, sums_stride, first, fetch, fetch_stride, .. } = self;
        Tiles { left, right, right_stride: PANEL, rows, depth, columns, sums, sums_stride, first, fetch, fetch_stride }
    }
}

impl<T: Stored> Tiles<T> {
    /// Runs them all. `TALL` rows of two vectors fill the registers.
    ///
    /// # Safety
    /// The pointers are valid for the rows, the depth and a panel's columns, and `M`'s instructions are available.
    #[inline(always)]
    pub(super) unsafe fn cover<M: Terms, const TALL: usize>(self) {
        for column in (0..self.columns.min(PANEL)).step_by(2 * M::Lanes::LANES) {
            // SAFETY: `PANEL` is a multiple of two vectors.
            unsafe {
                if self.columns - column > M::Lanes::LANES {
                    self.strip::<M, TALL, 2>(column);
                } else {
                    self.strip::<M, TALL, 1>(column);
                }
            }
        }
    }

    /// # Safety
    /// As for [`Tiles::cover`], with `WIDE` vectors from `column` on inside the panel.
    #[inline(always)]
    unsafe fn strip<M: Terms, const TALL: usize, const WIDE: usize>(self, column: usize) {
        // SAFETY: as the caller vouches.
        unsafe {
            let row = self.stack::<M, TALL, WIDE>(0, column);
            let row = if TALL > 8 { self.stack::<M, 8, WIDE>(row, column) } else { row };
            let row = if TALL > 4 { self.stack::<M, 4, WIDE>(row, column) } else { row };
            let row = self.stack::<M, 2, WIDE>(row, column);
            self.stack::<M, 1, WIDE>(row, column);
        }
    }

    /// Runs as many tiles of this height as fit from `row` on, and returns the first row that is left.
    ///
    /// # Safety
    /// As for [`Tiles::strip`], with `row` at most the number of rows.
    #[inline(always)]
    unsafe fn stack<M: Terms, const TALL: usize, const WIDE: usize>(self, mut row: usize, column: usize) -> usize {
        while self.rows - row >= TALL {
            // SAFETY: the tile ends at or before the last row.
            unsafe { self.run::<M, TALL, WIDE>(row, column) };
            row += TALL;
        }
        row
    }

    /// `TALL` rows by `WIDE` vectors. Every shape of tile adds in the same order, so the tiling never shows.
    ///
    /// # Safety
    /// As for [`Tiles::cover`], with the tile inside the step.
    #[inline(always)]
    pub(super) unsafe fn run<M: Terms, const TALL: usize, const WIDE: usize>(self, row: usize, column: usize) {
        // SAFETY: as the caller vouches.
        unsafe {
            let mut sums = [[M::Lanes::splat(0.0); WIDE]; TALL];
            // The end of a short loop is predicted, which saves a large tile a few percent.
            let unrolled = if TALL * WIDE >= 12 { self.depth - self.depth % UNROLL } else { 0 };
            for first in (0..unrolled).step_by(UNROLL) {
                for offset in 0..UNROLL {
                    self.add_term::<M, TALL, WIDE>(&mut sums, row, column, first + offset);
                }
            }
            for k in unrolled..self.depth {
                self.add_term::<M, TALL, WIDE>(&mut sums, row, column, k);
            }
            for (i, sums) in sums.iter().enumerate() {
                for (j, sum) in sums.iter().enumerate() {
                    let to = self.sums.add((row + i) * self.sums_stride + column + j * M::Lanes::LANES);
                    if self.first { *sum } else { sum.add(M::Lanes::load(to)) }.store(to);
                }
            }
        }
    }

    /// # Safety
    /// As for [`Tiles::run`], with `k` below the depth.
    #[inline(always)]
    unsafe fn add_term<M: Terms, const TALL: usize, const WIDE: usize>(
        self,
        sums: &mut [[M::Lanes; WIDE]; TALL],
        row: usize,
        column: usize,
        k: usize,
    ) {
        // SAFETY: as the caller vouches.
        unsafe {
            for term in 0..M::PER_LANE {
                M::Lanes::prefetch(self.fetch.wrapping_add(self.fetch_stride.wrapping_mul(k * M::PER_LANE + term)));
            }
            let mut right = [M::Lanes::splat(0.0); WIDE];
            for (j, lanes) in right.iter_mut().enumerate() {
                *lanes = T::load(self.right.add(k * self.right_stride), column + j * M::Lanes::LANES);
            }
            let left = self.left.add(row * LEFT_STRIDE);
            for (i, sums) in sums.iter_mut().enumerate() {
                let factor = M::Lanes::splat(*left.add(i * LEFT_STRIDE + k));
                for (sum, lanes) in sums.iter_mut().zip(right) {
                    *sum = M::add_products(*sum, factor, lanes);
                }
            }
        }
    }
}
