//! One step of a product: a block of the left operand times one panel of the right.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use half::bf16;

use super::left::Left;
use super::tile::Tiles;
use super::vector::Vector;
use crate::formats::{BLOCK, BlockFormat};
use crate::simd::{Level, holds_rows};

/// Columns in a panel of the right operand.
pub(super) const PANEL: usize = 32;
/// Terms of each sum that are added up at a time. A panel this deep stays in the first-level cache as `f32`.
pub(super) const DEPTH: usize = 128;
/// Up to this many rows, a panel is read in its stored form instead of being widened first.
const FEW_ROWS: usize = 4;

/// 2^-56. Products of bf16 values this large are multiples of 2^-126, the least normal number, and so are their sums.
pub(super) const SMALLEST_PAIRED: f32 = f32::from_bits((127 - 56) << 23);

/// Whether this bf16 value is safe with instructions that take subnormal numbers for zero.
#[inline(always)]
pub(super) fn pairs_exactly(value: f32) -> bool {
    value == 0.0 || value.abs() >= SMALLEST_PAIRED
}

/// One row of a panel in block floating point: each half shares an exponent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bfp8Row {
    pub(super) mantissas: [i8; PANEL],
    pub(super) exponents: [u8; 2],
}

/// The weight of a mantissa's lowest bit, by exponent.
static BFP8_STEPS: [f32; 256] = {
    let mut steps = [0.0; 256];
    let mut exponent = 0;
    while exponent < 256 {
        steps[exponent] = BlockFormat::Bfp8.scale(exponent as u8);
        exponent += 1;
    }
    steps
};

/// What a panel is stored as.
pub(super) trait Stored: Copy {
    /// Items in one row of a panel.
    const ROW: usize;
    /// Whether it can hold no infinity and no NaN.
    const IS_FINITE: bool = false;

    /// The lanes from `column` on.
    ///
    /// # Safety
    /// `row` points at `ROW` items, the lanes lie within `PANEL`, and `V`'s instructions are available.
    unsafe fn load<V: Vector>(row: *const Self, column: usize) -> V;
}

impl Stored for f32 {
    const ROW: usize = PANEL;

    #[inline(always)]
    unsafe fn load<V: Vector>(row: *const Self, column: usize) -> V {
        // SAFETY: as the caller vouches.
        unsafe { V::load(row.add(column)) }
    }
}

impl Stored for bf16 {
    const ROW: usize = PANEL;

    #[inline(always)]
    unsafe fn load<V: Vector>(row: *const Self, column: usize) -> V {
        // SAFETY: as the caller vouches.
        unsafe { V::load_bf16(row.add(column)) }
    }
}

impl Stored for Bfp8Row {
    const ROW: usize = 1;
    const IS_FINITE: bool = true;

    #[inline(always)]
    unsafe fn load<V: Vector>(row: *const Self, column: usize) -> V {
        // SAFETY: as the caller vouches.
        unsafe {
            let step = BFP8_STEPS[usize::from((*row).exponents[column / BLOCK % 2])];
            V::load_i8((*row).mantissas.as_ptr().add(column)).mul(V::splat(step))
        }
    }
}

/// Rows of `PANEL` columns, `stride` items apart.
#[derive(Clone, Copy)]
pub(super) struct Panel<'a, T> {
    pub(super) items: &'a [T],
    pub(super) stride: usize,
    /// The distance, in items, to the panel that is read next. It is fetched while this one is multiplied.
    pub(super) ahead: isize,
    /// Whether its values are known to [pair exactly](pairs_exactly).
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub(super) is_pairable: bool,
}

/// Room for one panel as `f32`.
pub(super) type WidePanel = [f32; DEPTH * PANEL];

/// One step of a product: `sums += left * panel`, or `=` if it is the first.
pub(super) struct Step<'a, 'b> {
    pub(super) left: &'a mut Left<'b>,
    /// How many of the panel's columns matter. The sums of the others are unspecified.
    pub(super) columns: usize,
    /// `PANEL` values for each row, `sums_stride` apart.
    pub(super) sums: &'a mut [f32],
    pub(super) sums_stride: usize,
    pub(super) first: bool,
}

impl Step<'_, '_> {
    /// Multiplies by `panel`, which is first widened into `wide` if that pays.
    pub(super) fn run<T: Stored>(self, level: Level, panel: Panel<'_, T>, wide: Option<&mut WidePanel>) {
        let rows = self.left.rows.len();
        let depth = self.left.terms.len();
        assert!(rows > 0 && (1..=DEPTH).contains(&depth));
        assert!(holds_rows(self.sums, rows, self.sums_stride, PANEL));
        assert!(holds_rows(panel.items, depth, panel.stride, T::ROW));
        assert!(self.left.has_room());
        let mut tiles = Tiles {
            left: std::ptr::null(),
            right: panel.items.as_ptr(),
            right_stride: panel.stride,
            rows,
            depth,
            columns: self.columns,
            sums: self.sums.as_mut_ptr(),
            sums_stride: self.sums_stride,
            first: self.first,
            fetch: panel.items.as_ptr().wrapping_offset(panel.ahead).cast(),
            fetch_stride: panel.stride.wrapping_mul(size_of::<T>()),
        };
        let level = level.min(Level::best());
        let wide = if rows > FEW_ROWS { wide } else { None };
        // SAFETY: the bounds are checked above, and the processor has the instructions of its best level.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if level == Level::Avx512Bf16
                && rows > FEW_ROWS
                && super::pairs::multiply(self.left, tiles, panel.is_pairable)
            {
                return;
            }
            tiles.left = self.left.values().as_ptr();
            match level {
                #[cfg(target_arch = "x86_64")]
                Level::Avx512Bf16 | Level::Avx512 => avx512(tiles, wide),
                #[cfg(target_arch = "x86_64")]
                Level::Avx2 => avx2(tiles, wide),
                _ => multiply::<[f32; 4], T, 4, 8>(tiles, wide),
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
unsafe fn avx512<T: Stored>(tiles: Tiles<T>, wide: Option<&mut WidePanel>) {
    // SAFETY: the caller has checked the bounds.
    unsafe { multiply::<std::arch::x86_64::__m512, T, 12, 2>(tiles, wide) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
unsafe fn avx2<T: Stored>(tiles: Tiles<T>, wide: Option<&mut WidePanel>) {
    // SAFETY: the caller has checked the bounds.
    unsafe { multiply::<std::arch::x86_64::__m256, T, 6, 4>(tiles, wide) }
}

/// Runs `tiles` in `f32`. They are up to `TALL` rows high, and `ACROSS` vectors span a panel.
///
/// # Safety
/// As for [`Tiles::cover`], with a depth of at most [`DEPTH`].
#[inline(always)]
unsafe fn multiply<V: Vector, T: Stored, const TALL: usize, const ACROSS: usize>(
    tiles: Tiles<T>,
    wide: Option<&mut WidePanel>,
) {
    // SAFETY: as the caller vouches.
    unsafe {
        match wide {
            Some(wide) => {
                for k in 0..tiles.depth {
                    for column in (0..ACROSS).map(|vector| vector * V::LANES) {
                        let lanes: V = T::load(tiles.right.add(k * tiles.right_stride), column);
                        lanes.store(wide.as_mut_ptr().add(k * PANEL + column));
                    }
                }
                tiles.with_copy(wide.as_ptr()).cover::<V, TALL>();
            }
            // One row has so few sums that it takes the whole panel to hide the latency of the additions.
            None if tiles.rows == 1 => tiles.run::<V, 1, ACROSS>(0, 0),
            None => tiles.cover::<V, TALL>(),
        }
    }
}
