//! Vector operations on the bits of floats, and the choice of an instruction set for the loops that use them.
#![allow(unsafe_code)]

use bytemuck::cast;

use crate::compute::gemm::kernel::PANEL;
use crate::compute::gemm::vector::Vector;
use crate::simd::Level;

/// A [`Vector`] whose lanes also count as 32 bits, or as two *halves* of 16 with a sign.
///
/// # Safety
/// Every method needs a processor with the implementor's instructions.
pub(super) trait Lanes: Vector {
    unsafe fn sub(self, other: Self) -> Self;
    /// `other` if there is a NaN, as for `max`.
    unsafe fn min(self, other: Self) -> Self;
    unsafe fn max(self, other: Self) -> Self;
    unsafe fn and(self, other: Self) -> Self;
    unsafe fn or(self, other: Self) -> Self;
    /// Wraps around.
    unsafe fn add_bits(self, other: Self) -> Self;
    /// Moves each lower half up.
    unsafe fn raise(self) -> Self;
    /// Moves each upper half down.
    unsafe fn lower(self) -> Self;
    /// Saturates.
    unsafe fn add_halves(self, other: Self) -> Self;
    unsafe fn min_halves(self, other: Self) -> Self;
    unsafe fn max_halves(self, other: Self) -> Self;

    #[inline(always)]
    unsafe fn of_bits(bits: u32) -> Self {
        // SAFETY: as the caller vouches.
        unsafe { Self::splat(f32::from_bits(bits)) }
    }

    #[inline(always)]
    unsafe fn of_halves(half: i16) -> Self {
        // SAFETY: as the caller vouches.
        unsafe { Self::of_bits(cast([half; 2])) }
    }
}

#[inline(always)]
fn each<T: Copy, const N: usize>(a: [f32; 4], b: [f32; 4], f: impl Fn(T, T) -> T) -> [f32; 4]
where
    [T; N]: bytemuck::Pod,
{
    let [a, b] = [a, b].map(cast::<[f32; 4], [T; N]>);
    cast::<[T; N], _>(std::array::from_fn(|i| f(a[i], b[i])))
}

macro_rules! lanes {
    ($register:ty, $(fn $name:ident($this:ident $(, $other:ident)?) = $body:expr;)*) => {
        impl Lanes for $register {
            $(
                #[inline(always)]
                #[allow(unused_unsafe)]
                unsafe fn $name($this $(, $other: Self)?) -> Self {
                    // SAFETY: the trait's contract covers the instructions.
                    unsafe { $body }
                }
            )*
        }
    };
}

lanes! {
    [f32; 4],
    fn sub(self, other) = each::<f32, 4>(self, other, |a, b| a - b);
    fn min(self, other) = each::<f32, 4>(self, other, |a, b| if a < b { a } else { b });
    fn max(self, other) = each::<f32, 4>(self, other, |a, b| if a > b { a } else { b });
    fn and(self, other) = each::<u32, 4>(self, other, |a, b| a & b);
    fn or(self, other) = each::<u32, 4>(self, other, |a, b| a | b);
    fn add_bits(self, other) = each::<u32, 4>(self, other, u32::wrapping_add);
    fn raise(self) = self.map(|lane| f32::from_bits(lane.to_bits() << 16));
    fn lower(self) = self.map(|lane| f32::from_bits(lane.to_bits() >> 16));
    fn add_halves(self, other) = each::<i16, 8>(self, other, i16::saturating_add);
    fn min_halves(self, other) = each::<i16, 8>(self, other, Ord::min);
    fn max_halves(self, other) = each::<i16, 8>(self, other, Ord::max);
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Lanes, cast};

    lanes! {
        __m256,
        fn sub(self, other) = _mm256_sub_ps(self, other);
        fn min(self, other) = _mm256_min_ps(self, other);
        fn max(self, other) = _mm256_max_ps(self, other);
        fn and(self, other) = _mm256_and_ps(self, other);
        fn or(self, other) = _mm256_or_ps(self, other);
        fn add_bits(self, other) = cast(_mm256_add_epi32(cast(self), cast(other)));
        fn raise(self) = cast(_mm256_slli_epi32::<16>(cast(self)));
        fn lower(self) = cast(_mm256_srli_epi32::<16>(cast(self)));
        fn add_halves(self, other) = cast(_mm256_adds_epi16(cast(self), cast(other)));
        fn min_halves(self, other) = cast(_mm256_min_epi16(cast(self), cast(other)));
        fn max_halves(self, other) = cast(_mm256_max_epi16(cast(self), cast(other)));
    }

    lanes! {
        __m512,
        fn sub(self, other) = _mm512_sub_ps(self, other);
        fn min(self, other) = _mm512_min_ps(self, other);
        fn max(self, other) = _mm512_max_ps(self, other);
        fn and(self, other) = _mm512_and_ps(self, other);
        fn or(self, other) = _mm512_or_ps(self, other);
        fn add_bits(self, other) = cast(_mm512_add_epi32(cast(self), cast(other)));
        fn raise(self) = cast(_mm512_slli_epi32::<16>(cast(self)));
        fn lower(self) = cast(_mm512_srli_epi32::<16>(cast(self)));
        fn add_halves(self, other) = cast(_mm512_adds_epi16(cast(self), cast(other)));
        fn min_halves(self, other) = cast(_mm512_min_epi16(cast(self), cast(other)));
        fn max_halves(self, other) = cast(_mm512_max_epi16(cast(self), cast(other)));
    }
}

/// The two vectors from `start` on.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn load_two<V: Lanes>(values: &[f32], start: usize) -> [V; 2] {
    let from = values[start..][..2 * V::LANES].as_ptr();
    // SAFETY: the bounds are checked above.
    unsafe { [V::load(from), V::load(from.add(V::LANES))] }
}

/// # Safety
/// As for [`load_two`].
#[inline(always)]
pub(super) unsafe fn store_two<V: Lanes>([first, second]: [V; 2], values: &mut [f32], start: usize) {
    let to = values[start..][..2 * V::LANES].as_mut_ptr();
    // SAFETY: the bounds are checked above.
    unsafe {
        first.store(to);
        second.store(to.add(V::LANES));
    }
}

/// Work on the columns of a panel, in tiles of a few rows by two vectors.
pub(super) trait Tiled {
    /// Does the tile that begins at this row and column.
    ///
    /// # Safety
    /// The processor has `V`'s instructions.
    unsafe fn run<V: Lanes, const TALL: usize>(&mut self, row: usize, column: usize);
}

/// Runs the tiles of `work` that cover these rows and columns.
pub(super) fn cover(level: Level, work: impl Tiled, rows: usize, columns: usize) {
    let level = level.min(Level::best());
    // SAFETY: the processor has the instructions of its best level.
    unsafe {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512Bf16 | Level::Avx512 => Level::Avx512.run(
                #[inline(always)]
                || cover_with::<std::arch::x86_64::__m512>(work, rows, columns),
            ),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => Level::Avx2.run(
                #[inline(always)]
                || cover_with::<std::arch::x86_64::__m256>(work, rows, columns),
            ),
            _ => cover_with::<[f32; 4]>(work, rows, columns),
        }
    }
}

/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
unsafe fn cover_with<V: Lanes>(mut work: impl Tiled, rows: usize, columns: usize) {
    const TALL: usize = 4;
    for column in (0..PANEL).step_by(2 * V::LANES).take_while(|&column| column < columns) {
        // SAFETY: as the caller vouches.
        unsafe {
            for tile in 0..rows / TALL {
                work.run::<V, TALL>(tile * TALL, column);
            }
            for row in rows - rows % TALL..rows {
                work.run::<V, 1>(row, column);
            }
        }
    }
}
