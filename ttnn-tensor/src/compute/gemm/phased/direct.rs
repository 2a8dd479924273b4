//! All phases with an f32 accumulator, for a single row, where it does not pay to store the parts of the right operand.
//!
//! It adds in the order of [`Aligned`](super::aligned::Aligned) and the steps after it, and so gives the same bits.
#![allow(unsafe_code)]

use super::aligned::{GROUP, LEAST, offsets};
use super::lanes::{Lanes, Tiled, cover, load_two, store_two};
use super::split::{Reader, Rows, exponents, parts};
use super::{PANEL, TERMS};
use crate::compute::gemm::kernel::Stored;
use crate::compute::matrix_unit::Part;
use crate::simd::Level;

/// It takes only panels of the full depth.
pub(super) struct Direct<'a> {
    pub(super) level: Level,
    pub(super) columns: usize,
    pub(super) right_low: Part,
    pub(super) factors: &'a [f32],
    pub(super) exponents: &'a [f32],
    /// What the later phases multiply by each part of the right operand.
    pub(super) meets_low: Option<&'a [f32]>,
    pub(super) meets_high: Option<&'a [f32]>,
    pub(super) sums: &'a mut [f32],
}

impl Reader for Direct<'_> {
    fn read<T: Stored>(self, right: Rows<'_, T>) {
        let Self { level, columns, .. } = self;
        cover(level, (self, right), 1, columns);
    }
}

impl<T: Stored> Tiled for (Direct<'_>, Rows<'_, T>) {
    #[inline(always)]
    unsafe fn run<V: Lanes, const TALL: usize>(&mut self, _: usize, column: usize) {
        // SAFETY: as the caller vouches.
        unsafe { self.0.add_row::<V, T>(self.1, column) }
    }
}

impl Direct<'_> {
    /// # Safety
    /// The processor has `V`'s instructions.
    #[inline(always)]
    unsafe fn add_row<V: Lanes, T: Stored>(&mut self, right: Rows<'_, T>, column: usize) {
        fn row_of(values: &[f32]) -> &[f32; TERMS] {
            values.first_chunk().expect("a block has whole rows")
        }
        assert!(right.count() == TERMS && column <= PANEL - 2 * V::LANES);
        let factors = row_of(self.factors);
        let left_exponents = row_of(self.exponents);
        let meets_low = self.meets_low.map(row_of);
        let meets_high = self.meets_high.map(row_of);
        // Each of the tiles across a panel fetches its share of the next.
        let share = TERMS * 2 * V::LANES / PANEL;
        let first_fetched = column / (2 * V::LANES) * share;
        // SAFETY: the loops keep within the rows, and the caller vouches for the instructions.
        unsafe {
            let mut sums = load_two::<V>(self.sums, column);
            let mut of_low = [V::splat(0.0); 2];
            let mut of_high = of_low;
            for start in (0..TERMS / GROUP).map(|group| group * GROUP) {
                let terms = start..start + GROUP;
                for k in 0..GROUP * share / TERMS {
                    right.fetch(first_fetched + start * share / TERMS + k);
                }
                let mut largest = V::of_halves(LEAST);
                let mut loaded = [[V::splat(0.0); 2]; GROUP];
                for (k, values) in terms.clone().zip(&mut loaded) {
                    *values = right.load::<V>(k, column);
                    largest = largest.max_halves(exponents(*values).add_halves(V::splat(left_exponents[k])));
                }
                let offsets = offsets(largest);
                let mut group = offsets;
                // They are too many for the registers, so the compiler had best keep them all in memory.
                for (k, values) in terms.zip(std::hint::black_box(&loaded)) {
                    for j in 0..2 {
                        let (high, low) = parts::<V, T>(values[j], self.right_low);
                        group[j] = group[j].add_product(V::splat(factors[k]), high);
                        if let Some(left) = meets_low {
                            of_low[j] = of_low[j].add_product(V::splat(left[k]), low);
                        }
                        if let Some(left) = meets_high {
                            of_high[j] = of_high[j].add_product(V::splat(left[k]), high);
                        }
                    }
                }
                sums = [sums[0].add(group[0].sub(offsets[0])), sums[1].add(group[1].sub(offsets[1]))];
            }
            let sums = [sums[0].add(of_low[0]).add(of_high[0]), sums[1].add(of_low[1]).add(of_high[1])];
            store_two(sums, self.sums, column);
        }
    }
}
