//! Products of bf16 values with `vdpbf16ps`, which adds two terms to each sum at once.
//!
//! The instruction is two fused multiply-adds, upper halves first, that take subnormal numbers for zero. It is used
//! only on operands that cannot lead to one, so it gives the bits of the `f32` kernel.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use bytemuck::{cast, cast_slice_mut};
use half::bf16;

use super::kernel::{DEPTH, PANEL, SMALLEST_PAIRED, Stored};
use super::left::{LEFT_STRIDE, Left};
use super::tile::{Terms, Tiles};

struct Pairs;

impl Terms for Pairs {
    type Lanes = __m512;
    const PER_LANE: usize = 2;

    #[inline(always)]
    unsafe fn add_products(sums: __m512, left: __m512, right: __m512) -> __m512 {
        // SAFETY: as the caller vouches.
        unsafe { _mm512_dpbf16_ps(sums, cast(left), cast(right)) }
    }
}

/// Joins lanes into pairs, and notes whether that could change a product.
struct Pairing {
    /// The union of all the lanes' bits.
    bits: __m512i,
    /// The least of each value doubled, which drops its sign, less one, which makes zero the largest.
    least: __m512i,
}

impl Pairing {
    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn new() -> Self {
        Self { bits: _mm512_setzero_si512(), least: _mm512_set1_epi16(-1) }
    }

    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn pair(&mut self, first: __m512, second: __m512) -> __m512 {
        let first = _mm512_castps_si512(first);
        let second = _mm512_castps_si512(second);
        self.bits = _mm512_or_si512(self.bits, _mm512_or_si512(first, second));
        self.note(_mm512_or_si512(first, _mm512_srli_epi32::<16>(second)))
    }

    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn note(&mut self, pairs: __m512i) -> __m512 {
        let doubled = _mm512_add_epi16(pairs, pairs);
        self.least = _mm512_min_epu16(self.least, _mm512_sub_epi16(doubled, _mm512_set1_epi16(1)));
        _mm512_castsi512_ps(pairs)
    }

    /// Whether each value so far fits bf16, and is zero or at least [`SMALLEST_PAIRED`] in size.
    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn is_exact(&self) -> bool {
        _mm512_test_epi32_mask(self.bits, _mm512_set1_epi32(0xffff)) == 0
            && _mm512_cmplt_epu16_mask(self.least, _mm512_set1_epi16((SMALLEST_PAIRED.to_bits() >> 15) as i16 - 1)) == 0
    }
}

/// Pairs up rows of `depth` bf16 values where they lie, and tells whether that is exact.
#[target_feature(enable = "avx512bw")]
pub(super) fn swap_rows(block: &mut [f32], depth: usize) -> bool {
    let mut pairing = Pairing::new();
    for row in block.chunks_exact_mut(LEFT_STRIDE) {
        let row: &mut [bf16] = &mut cast_slice_mut(row)[..depth.next_multiple_of(32)];
        for (index, values) in row.as_chunks_mut::<32>().0.iter_mut().enumerate() {
            let values_or_zero = _mm512_maskz_mov_epi16(first_lanes(depth - 32 * index), cast(*values));
            *values = cast(pairing.note(_mm512_rol_epi32::<16>(values_or_zero)));
        }
    }
    pairing.is_exact()
}

/// Writes rows of `depth` values to `out` in pairs, and tells whether that is exact.
#[target_feature(enable = "avx512bw")]
pub(super) fn narrow_rows(block: &[f32], depth: usize, out: &mut [f32]) -> bool {
    let evens = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    let odds = _mm512_add_epi32(evens, _mm512_set1_epi32(1));
    let mut pairing = Pairing::new();
    for (row, out) in block.chunks_exact(LEFT_STRIDE).zip(out.chunks_exact_mut(LEFT_STRIDE)) {
        for (index, &values) in row[..depth.next_multiple_of(32)].as_chunks::<32>().0.iter().enumerate() {
            let [low, high]: [__m512; 2] = cast(values);
            let kept = first_lanes(depth - 32 * index);
            let low = _mm512_maskz_mov_ps(kept as u16, low);
            let high = _mm512_maskz_mov_ps((kept >> 16) as u16, high);
            let pairs = pairing.pair(_mm512_permutex2var_ps(low, evens, high), _mm512_permutex2var_ps(low, odds, high));
            out.as_chunks_mut::<16>().0[index] = cast(pairs);
        }
        if !pairing.is_exact() {
            return false;
        }
    }
    true
}

/// A mask of the first `count` of 32 lanes. `count` is not 0.
#[inline(always)]
fn first_lanes(count: usize) -> u32 {
    u32::MAX >> 32usize.saturating_sub(count)
}

/// Runs `tiles` on `left` if both operands can be paired, and tells whether it did.
///
/// # Safety
/// As for [`Tiles::cover`], with `left` for the left operand and a depth of at most [`DEPTH`].
#[target_feature(enable = "avx512bw,avx512bf16")]
pub(super) unsafe fn multiply<T: Stored>(left: &mut Left<'_>, tiles: Tiles<T>, is_pairable: bool) -> bool {
    // Two vectors for every two rows.
    let mut paired = MaybeUninit::<[__m512; DEPTH]>::uninit();
    let paired = paired.as_mut_ptr().cast::<__m512>();
    // SAFETY: as the caller vouches; and the tiles read only the pairs that were written.
    unsafe {
        // Values that need `f32` nearly always show in the first row.
        if !is_pairable && !pair_panel(tiles, 1, paired) {
            return false;
        }
        let Some(left) = left.pairs() else { return false };
        if is_pairable {
            // The check is compiled away here.
            pair_panel(tiles, tiles.depth, paired);
        } else if !pair_panel(tiles, tiles.depth, paired) {
            return false;
        }
        Tiles { left: left.as_ptr(), depth: tiles.depth.div_ceil(2), ..tiles.with_copy(paired.cast()) }
            .cover::<Pairs, 12>();
    }
    true
}

/// Writes the first `depth` rows of the right operand to `out` in pairs, and tells whether that is exact.
///
/// # Safety
/// The operand has that many rows, `out` has room for them, and the processor has AVX-512.
#[inline(always)]
unsafe fn pair_panel<T: Stored>(tiles: Tiles<T>, depth: usize, out: *mut __m512) -> bool {
    // SAFETY: as the caller vouches.
    unsafe {
        let mut pairing = Pairing::new();
        for k in (0..depth).step_by(2) {
            let row = tiles.right.add(k * tiles.right_stride);
            for half in 0..2 {
                let column = half * PANEL / 2;
                let second =
                    if k + 1 < depth { T::load(row.add(tiles.right_stride), column) } else { _mm512_setzero_ps() };
                out.add(k + half).write(pairing.pair(T::load(row, column), second));
            }
        }
        pairing.is_exact()
    }
}
