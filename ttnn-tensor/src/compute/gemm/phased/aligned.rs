//! The first phase with an f32 accumulator, in which each product keeps only the places of the largest near it.
//!
//! A product that is added to a large enough offset is rounded to that offset's last bit. So each group of terms is
//! summed on top of an offset whose last bit is the last one that the unit keeps.
#![allow(unsafe_code)]

use super::lanes::{Lanes, Tiled, load_two, store_two};
use super::split::{BIAS, EXPONENT, Split, add_terms, rolled};
use super::{LEFT_STRIDE, TERMS};
use crate::compute::matrix_unit::BF16_BITS;
use crate::simd::vectorized;

/// Terms that are aligned to the largest among them.
pub(super) const GROUP: usize = 8;
/// Fraction bits that the product of two high parts has.
const PRODUCT_BITS: i16 = 10;
/// Makes the upper half of an offset out of a group's exponent. Its significand is 1.5, so that sums of either sign
/// leave its exponent as it is.
const TO_OFFSET: i16 = BIAS + ((23 - PRODUCT_BITS) << 7) + 0x40;
/// Between these exponents of a group, its offset is a normal number and far from overflow.
pub(super) const LEAST: i16 = -126 << 7;
const GREATEST: i16 = 100 << 7;

pub(super) struct Aligned<'a> {
    /// The left operand as [`prepare`] leaves it.
    pub(super) factors: &'a [f32],
    pub(super) exponents: &'a [f32],
    pub(super) right: &'a Split,
    pub(super) depth: usize,
    pub(super) sums: &'a mut [f32],
    pub(super) sums_stride: usize,
}

/// Notes each factor's exponent in both halves of a lane, and sets its last bit so that ties round away from zero.
pub(super) fn prepare(factors: &mut [f32], exponents: &mut [f32]) {
    vectorized(
        #[inline(always)]
        || {
            for (factors, exponents) in factors.chunks_mut(LEFT_STRIDE).zip(exponents.chunks_mut(LEFT_STRIDE)) {
                for (factor, twice) in factors[..TERMS].iter_mut().zip(&mut exponents[..TERMS]) {
                    let bits = factor.to_bits();
                    let field = bits & EXPONENT;
                    let exponent = if field == 0 { 1 << 31 } else { field.wrapping_sub(1f32.to_bits()) };
                    *twice = f32::from_bits(exponent | exponent >> 16);
                    *factor = f32::from_bits(bits | u32::from(field != 0));
                }
            }
        },
    );
}

/// The offsets for two vectors, from the `largest` exponents of their products.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn offsets<V: Lanes>(largest: V) -> [V; 2] {
    // SAFETY: as the caller vouches.
    unsafe {
        let halves = largest.min_halves(V::of_halves(GREATEST)).add_halves(V::of_halves(TO_OFFSET));
        [halves.raise(), halves.and(V::of_bits(BF16_BITS))]
    }
}

impl Tiled for Aligned<'_> {
    #[inline(always)]
    unsafe fn run<V: Lanes, const TALL: usize>(&mut self, row: usize, column: usize) {
        // SAFETY: the caller vouches for the instructions, and each load is of a slice of its size.
        unsafe {
            for start in (0..self.depth.div_ceil(GROUP)).map(|group| group * GROUP) {
                let first = row * LEFT_STRIDE + start;
                let exponents = &self.exponents[first..][..(TALL - 1) * LEFT_STRIDE + GROUP];
                let mut largest = [V::of_halves(LEAST); TALL];
                let right = &self.right.exponents[start..][..GROUP];
                for k in 0..rolled::<TALL>(GROUP) {
                    let right = V::load(right[k][column / 2..][..V::LANES].as_ptr());
                    for (i, largest) in largest.iter_mut().enumerate() {
                        *largest = largest.max_halves(right.add_halves(V::splat(exponents[i * LEFT_STRIDE + k])));
                    }
                }
                let mut group = [[V::splat(0.0); 2]; TALL];
                for (group, largest) in group.iter_mut().zip(largest) {
                    *group = offsets(largest);
                }
                let offsets = group;
                add_terms::<V, TALL, GROUP>(&mut group, &self.factors[first..], &self.right.high[start..], column);
                for (i, (group, offsets)) in group.iter().zip(&offsets).enumerate() {
                    let at = (row + i) * self.sums_stride + column;
                    let sums = load_two::<V>(self.sums, at);
                    let sums = [sums[0].add(group[0].sub(offsets[0])), sums[1].add(group[1].sub(offsets[1]))];
                    store_two(sums, self.sums, at);
                }
            }
        }
    }
}
