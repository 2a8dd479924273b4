//! One row times packed weights, as in decoding, where the time goes to reading the weights.
//!
//! Several panels are read at once, each from start to end: a core gets more from memory with several streams.
#![allow(unsafe_code)]

use super::kernel::{DEPTH, PANEL, Stored};
use super::pieces;
use super::vector::Vector;
use crate::simd::{Level, holds_rows, prefetch};

/// How far, in bytes, each stream is fetched ahead.
const AHEAD: usize = 1024;

/// Writes `row` times each of some panels to `sums`. The panels begin `distance` items apart in `items`.
pub(super) fn multiply<T: Stored>(level: Level, row: &[f32], items: &[T], distance: usize, sums: &mut [f32]) {
    let sums = sums.as_chunks_mut().0;
    assert!(holds_rows(items, sums.len(), distance, row.len().saturating_mul(T::ROW)));
    let panels = Panels { first: items.as_ptr(), distance };
    // SAFETY: the bounds are checked above, and the processor has the instructions of its best level.
    unsafe {
        match level.min(Level::best()) {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512Bf16 | Level::Avx512 => avx512(panels, row, sums),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => avx2(panels, row, sums),
            _ => panels.cover::<[f32; 4], 8, 1>(row, sums),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
unsafe fn avx512<T: Stored>(panels: Panels<T>, row: &[f32], sums: &mut [[f32; PANEL]]) {
    // SAFETY: the caller has checked the bounds.
    unsafe { panels.cover::<std::arch::x86_64::__m512, 2, 3>(row, sums) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
unsafe fn avx2<T: Stored>(panels: Panels<T>, row: &[f32], sums: &mut [[f32; PANEL]]) {
    // SAFETY: the caller has checked the bounds.
    unsafe { panels.cover::<std::arch::x86_64::__m256, 4, 3>(row, sums) }
}

#[derive(Clone, Copy)]
struct Panels<T> {
    first: *const T,
    distance: usize,
}

impl<T: Stored> Panels<T> {
    /// Takes up to `STREAMS` panels at a time, which is at most 3. `ACROSS` vectors span a panel.
    ///
    /// # Safety
    /// There is a panel as deep as `row` for each of `sums`, and `V`'s instructions are available.
    #[inline(always)]
    unsafe fn cover<V: Vector, const ACROSS: usize, const STREAMS: usize>(
        mut self,
        row: &[f32],
        mut sums: &mut [[f32; PANEL]],
    ) {
        while !sums.is_empty() {
            // Four panels go as two and two, so that none is left to go alone.
            let size = if sums.len() == 4 { 2 } else { sums.len() }.min(STREAMS);
            let (group, rest) = sums.split_at_mut(size);
            // SAFETY: the group's panels are among those that the caller vouches for.
            unsafe {
                match size {
                    3 => self.run::<V, ACROSS, 3>(row, group),
                    2 => self.run::<V, ACROSS, 2>(row, group),
                    _ => self.run::<V, ACROSS, 1>(row, group),
                }
            }
            self.first = self.first.wrapping_add(self.distance.wrapping_mul(size));
            sums = rest;
        }
    }

    /// Adds in the order of the tiles of [`Step`](super::kernel::Step), so that both give the same bits.
    ///
    /// # Safety
    /// As for [`Panels::cover`].
    #[inline(always)]
    unsafe fn run<V: Vector, const ACROSS: usize, const STREAMS: usize>(
        self,
        row: &[f32],
        totals: &mut [[f32; PANEL]],
    ) {
        for terms in pieces(0..row.len(), DEPTH) {
            // SAFETY: as the caller vouches; and `ACROSS` vectors fill each of `totals`.
            unsafe {
                let mut sums = [[V::splat(0.0); ACROSS]; STREAMS];
                for (k, &factor) in terms.clone().zip(&row[terms.clone()]) {
                    let factor = V::splat(factor);
                    for (stream, sums) in sums.iter_mut().enumerate() {
                        let items = self.first.add(stream * self.distance + k * T::ROW);
                        for line in (0..T::ROW * size_of::<T>()).step_by(64) {
                            prefetch(items.wrapping_byte_add(AHEAD + line));
                        }
                        for (j, sum) in sums.iter_mut().enumerate() {
                            *sum = sum.add_product(factor, T::load(items, j * V::LANES));
                        }
                    }
                }
                for (stream, sums) in sums.iter().enumerate() {
                    for (j, sum) in sums.iter().enumerate() {
                        let to = totals[stream].as_mut_ptr().add(j * V::LANES);
                        if terms.start == 0 { *sum } else { sum.add(V::load(to)) }.store(to);
                    }
                }
            }
        }
    }
}
