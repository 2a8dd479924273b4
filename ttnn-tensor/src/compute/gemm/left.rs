//! A block of the left operand, read in each form when a kernel first asks for it.

use std::ops::Range;

use super::Source;
use super::kernel::DEPTH;
use crate::simd::holds_rows;

/// The distance between rows of a block, in lanes. The extra cache line keeps them from competing for cache sets.
pub(super) const LEFT_STRIDE: usize = DEPTH + 16;

pub(super) struct Left<'a> {
    source: &'a dyn Source,
    pub(super) rows: Range<usize>,
    /// At most [`DEPTH`].
    pub(super) terms: Range<usize>,
    values: &'a mut [f32],
    is_read: bool,
    #[cfg(target_arch = "x86_64")]
    pairs: &'a mut [f32],
    #[cfg(target_arch = "x86_64")]
    pairing: Pairing,
}

/// What `pairs` holds.
#[cfg(target_arch = "x86_64")]
#[derive(PartialEq)]
enum Pairing {
    NotTried,
    Exact,
    Inexact,
}

impl<'a> Left<'a> {
    /// How much scratch space a block of this many rows needs.
    pub(super) fn space(rows: usize) -> usize {
        rows.checked_mul(2 * LEFT_STRIDE).expect("a block has few rows")
    }

    pub(super) fn new(source: &'a dyn Source, rows: Range<usize>, terms: Range<usize>, space: &'a mut [f32]) -> Self {
        #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
        let (values, pairs) = space[..Self::space(rows.len())].split_at_mut(rows.len() * LEFT_STRIDE);
        Self {
            source,
            rows,
            terms,
            values,
            is_read: false,
            #[cfg(target_arch = "x86_64")]
            pairs,
            #[cfg(target_arch = "x86_64")]
            pairing: Pairing::NotTried,
        }
    }

    /// Whether each form has space for all of `rows`.
    pub(super) fn has_room(&self) -> bool {
        // The pairs have as much space as the values.
        holds_rows(self.values, self.rows.len(), LEFT_STRIDE, LEFT_STRIDE)
    }

    /// The rows, [`LEFT_STRIDE`] apart.
    pub(super) fn values(&mut self) -> &[f32] {
        if !self.is_read {
            self.is_read = true;
            self.source.read(self.rows.clone(), self.terms.clone(), self.values, LEFT_STRIDE);
        }
        self.values
    }

    /// The same with two values in each lane, if [`pairs`](super::pairs) can multiply them exactly.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512bw")]
    pub(super) fn pairs(&mut self) -> Option<&[f32]> {
        if self.pairing == Pairing::NotTried {
            let depth = self.terms.len();
            let out = bytemuck::cast_slice_mut(self.pairs);
            let is_bf16 = self.source.read_bf16(self.rows.clone(), self.terms.clone(), out, 2 * LEFT_STRIDE);
            let is_exact = if is_bf16 {
                super::pairs::swap_rows(self.pairs, depth)
            } else {
                self.values();
                super::pairs::narrow_rows(self.values, depth, self.pairs)
            };
            self.pairing = if is_exact { Pairing::Exact } else { Pairing::Inexact };
        }
        (self.pairing == Pairing::Exact).then_some(self.pairs)
    }
}
