//! The innermost loops: a block of the left operand times one panel of the right, in registers.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use half::bf16;

use super::vector::Vector;
use crate::formats::{BLOCK, BlockFormat};
use crate::simd::Level;

/// Columns in a panel of the right operand.
pub(super) const PANEL: usize = 32;
/// Terms of each sum that are added up at a time. A panel this deep stays in the first-level cache as `f32`.
pub(super) const DEPTH: usize = 128;
/// The distance between rows of the left block. The extra cache line keeps them from competing for cache sets.
pub(super) const LEFT_STRIDE: usize = DEPTH + 16;
/// Up to this many rows, a panel is read in its stored form instead of being widened first.
const FEW_ROWS: usize = 4;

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
}

/// Room for one panel as `f32`.
pub(super) type WidePanel = [f32; DEPTH * PANEL];

/// One step of a product: `sums += left * panel`, or `=` if it is the first.
pub(super) struct Step<'a> {
    /// `rows` rows of `depth` values, `LEFT_STRIDE` apart.
    pub(super) left: &'a [f32],
    pub(super) rows: usize,
    pub(super) depth: usize,
    /// How many of the panel's columns matter. The sums of the others are unspecified.
    pub(super) columns: usize,
    /// `rows` rows of `PANEL` values, `sums_stride` apart.
    pub(super) sums: &'a mut [f32],
    pub(super) sums_stride: usize,
    pub(super) first: bool,
}

impl Step<'_> {
    /// Multiplies by `panel`, which is first widened into `wide` if that pays.
    pub(super) fn run<T: Stored>(self, level: Level, panel: Panel<'_, T>, wide: Option<&mut WidePanel>) {
        assert!(self.rows > 0 && (1..=DEPTH).contains(&self.depth));
        assert!(self.left.len() >= (self.rows - 1) * LEFT_STRIDE + self.depth);
        assert!(self.sums.len() >= (self.rows - 1) * self.sums_stride + PANEL);
        assert!(panel.items.len() >= (self.depth - 1) * panel.stride + T::ROW);
        let wide = wide.filter(|_| self.rows > FEW_ROWS);
        // SAFETY: the bounds are checked above, and the processor has the instructions of its best level.
        unsafe {
            match level.min(Level::best()) {
                #[cfg(target_arch = "x86_64")]
                Level::Avx512 => avx512(self, panel, wide),
                #[cfg(target_arch = "x86_64")]
                Level::Avx2 => avx2(self, panel, wide),
                _ => multiply::<[f32; 4], T, 4, 8>(self, panel, wide),
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
unsafe fn avx512<T: Stored>(step: Step<'_>, panel: Panel<'_, T>, wide: Option<&mut WidePanel>) {
    // SAFETY: the caller has checked the bounds.
    unsafe { multiply::<std::arch::x86_64::__m512, T, 12, 2>(step, panel, wide) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
unsafe fn avx2<T: Stored>(step: Step<'_>, panel: Panel<'_, T>, wide: Option<&mut WidePanel>) {
    // SAFETY: the caller has checked the bounds.
    unsafe { multiply::<std::arch::x86_64::__m256, T, 6, 4>(step, panel, wide) }
}

/// Where a tile finds its operands.
#[derive(Clone, Copy)]
struct Tile<T> {
    left: *const f32,
    right: *const T,
    right_stride: usize,
    depth: usize,
    sums: *mut f32,
    sums_stride: usize,
    first: bool,
    fetch: *const u8,
    fetch_stride: usize,
}

/// Covers the step with tiles. `TALL` rows of two vectors fill the registers, and `ACROSS` vectors span a panel.
///
/// # Safety
/// The bounds of [`Step::run`] hold and `V`'s instructions are available.
#[inline(always)]
unsafe fn multiply<V: Vector, T: Stored, const TALL: usize, const ACROSS: usize>(
    step: Step<'_>,
    panel: Panel<'_, T>,
    wide: Option<&mut WidePanel>,
) {
    let stored = Tile {
        left: step.left.as_ptr(),
        right: panel.items.as_ptr(),
        right_stride: panel.stride,
        depth: step.depth,
        sums: step.sums.as_mut_ptr(),
        sums_stride: step.sums_stride,
        first: step.first,
        fetch: panel.items.as_ptr().wrapping_offset(panel.ahead).cast(),
        fetch_stride: panel.stride * size_of::<T>(),
    };
    // SAFETY: every tile stays within the step's rows and depth and the panel's columns.
    unsafe {
        match wide {
            Some(wide) => {
                for k in 0..step.depth {
                    for column in (0..ACROSS).map(|vector| vector * V::LANES) {
                        let lanes: V = T::load(stored.right.add(k * panel.stride), column);
                        lanes.store(wide.as_mut_ptr().add(k * PANEL + column));
                    }
                }
                let Tile { left, depth, sums, sums_stride, first, fetch, fetch_stride, .. } = stored;
                let right = wide.as_ptr();
                Tile { left, right, right_stride: PANEL, depth, sums, sums_stride, first, fetch, fetch_stride }
                    .cover::<V, TALL>(step.rows, step.columns);
            }
            // One row has so few sums that it takes the whole panel to hide the latency of the additions.
            None if step.rows == 1 => stored.run::<V, 1, ACROSS>(0, 0),
            None => stored.cover::<V, TALL>(step.rows, step.columns),
        }
    }
}

impl<T: Stored> Tile<T> {
    /// # Safety
    /// As for [`multiply`].
    #[inline(always)]
    unsafe fn cover<V: Vector, const TALL: usize>(self, rows: usize, columns: usize) {
        for column in (0..columns.min(PANEL)).step_by(2 * V::LANES) {
            // SAFETY: `PANEL` is a multiple of two vectors.
            unsafe {
                if columns - column > V::LANES {
                    self.strip::<V, TALL, 2>(rows, column);
                } else {
                    self.strip::<V, TALL, 1>(rows, column);
                }
            }
        }
    }

    /// # Safety
    /// As for [`multiply`], with `WIDE` vectors from `column` on inside the panel.
    #[inline(always)]
    unsafe fn strip<V: Vector, const TALL: usize, const WIDE: usize>(self, rows: usize, column: usize) {
        let mut row = 0;
        macro_rules! tiles {
            ($($height:tt)*) => {$(
                while $height <= TALL && rows - row >= $height {
                    // SAFETY: the tile ends at or before `rows`.
                    unsafe { self.run::<V, $height, WIDE>(row, column) };
                    row += $height;
                }
            )*};
        }
        tiles!(TALL 8 4 2 1);
    }

    /// `TALL` rows by `WIDE` vectors. Every shape of tile adds in the same order, so the tiling never shows.
    ///
    /// # Safety
    /// As for [`multiply`], with the tile inside the step.
    #[inline(always)]
    unsafe fn run<V: Vector, const TALL: usize, const WIDE: usize>(self, row: usize, column: usize) {
        // SAFETY: as the caller vouches.
        unsafe {
            let mut sums = [[V::splat(0.0); WIDE]; TALL];
            let left = self.left.add(row * LEFT_STRIDE);
            for k in 0..self.depth {
                V::prefetch(self.fetch.wrapping_add(k * self.fetch_stride));
                let mut right = [V::splat(0.0); WIDE];
                for (j, lanes) in right.iter_mut().enumerate() {
                    *lanes = T::load(self.right.add(k * self.right_stride), column + j * V::LANES);
                }
                for (i, sums) in sums.iter_mut().enumerate() {
                    let factor = V::splat(*left.add(i * LEFT_STRIDE + k));
                    for (sum, lanes) in sums.iter_mut().zip(right) {
                        *sum = sum.add_product(factor, lanes);
                    }
                }
            }
            for (i, sums) in sums.iter().enumerate() {
                for (j, sum) in sums.iter().enumerate() {
                    let to = self.sums.add((row + i) * self.sums_stride + column + j * V::LANES);
                    if self.first { *sum } else { sum.add(V::load(to)) }.store(to);
                }
            }
        }
    }
}
