//! All phases with a bf16 accumulator, whose own rounding dwarfs what the alignment of products loses.
#![allow(unsafe_code)]

use super::lanes::{Lanes, Tiled, load_two, store_two};
use super::split::{Split, add_terms};
use super::{LEFT_STRIDE, PANEL};
use crate::compute::matrix_unit::{BF16_BITS, TWO_HALVES};

/// Terms that the unit adds to its accumulator at once.
pub(super) const STEP: usize = 16;

pub(super) struct Rounded<'a> {
    pub(super) meets_high: &'a [f32],
    pub(super) meets_low: Option<&'a [f32]>,
    pub(super) right: &'a Split,
    /// For each step, whether `partial` moves to `sums` after it.
    pub(super) ends_block: &'a [bool],
    pub(super) partial: &'a mut [f32],
    pub(super) sums: &'a mut [f32],
    pub(super) sums_stride: usize,
}

impl Rounded<'_> {
    /// Adds one step, and rounds as [`round_sum`](crate::compute::matrix_unit::round_sum) does.
    ///
    /// # Safety
    /// The processor has `V`'s instructions.
    #[inline(always)]
    unsafe fn add_step<V: Lanes, const TALL: usize>(
        &mut self,
        [row, column]: [usize; 2],
        left: &[f32],
        right: &[[f32; PANEL]],
    ) {
        // SAFETY: as the caller vouches.
        unsafe {
            let mut step = [[V::splat(0.0); 2]; TALL];
            add_terms::<V, TALL, STEP>(&mut step, &left[row * LEFT_STRIDE..], right, column);
            for (i, step) in step.iter().enumerate() {
                let at = (row + i) * self.sums_stride + column;
                let mut partial = load_two::<V>(self.partial, at);
                for (partial, &step) in partial.iter_mut().zip(step) {
                    *partial = partial.add(step).add_bits(V::of_bits(TWO_HALVES)).and(V::of_bits(BF16_BITS));
                }
                store_two(partial, self.partial, at);
            }
        }
    }

    /// Moves partial sums into the totals, which the packer rounds to nearest, ties to even.
    ///
    /// # Safety
    /// The processor has `V`'s instructions.
    #[inline(always)]
    unsafe fn end_block<V: Lanes>(&mut self, at: usize) {
        // SAFETY: as the caller vouches.
        unsafe {
            let mut sums = load_two::<V>(self.sums, at);
            for (sum, partial) in sums.iter_mut().zip(load_two::<V>(self.partial, at)) {
                let exact = sum.add(partial);
                let is_odd = exact.lower().and(V::of_bits(1));
                *sum = exact.add_bits(is_odd).add_bits(V::of_bits(0x7fff)).and(V::of_bits(BF16_BITS));
            }
            store_two(sums, self.sums, at);
            store_two([V::splat(0.0); 2], self.partial, at);
        }
    }
}

impl Tiled for Rounded<'_> {
    #[inline(always)]
    unsafe fn run<V: Lanes, const TALL: usize>(&mut self, row: usize, column: usize) {
        for (step, &ends_block) in self.ends_block.iter().enumerate() {
            let start = step * STEP;
            // SAFETY: as the caller vouches.
            unsafe {
                self.add_step::<V, TALL>([row, column], &self.meets_high[start..], &self.right.high[start..]);
                if let Some(meets_low) = self.meets_low {
                    self.add_step::<V, TALL>([row, column], &meets_low[start..], &self.right.low[start..]);
                }
                if ends_block {
                    for row in row..row + TALL {
                        self.end_block::<V>(row * self.sums_stride + column);
                    }
                }
            }
        }
    }
}
