//! A panel of the right operand, taken apart.
#![allow(unsafe_code)]

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use half::bf16;

use super::lanes::{Lanes, Tiled, cover, load_two, store_two};
use super::{LEFT_STRIDE, PANEL, TERMS};
use crate::compute::gemm::kernel::Stored;
use crate::compute::gemm::packed::Panels;
use crate::compute::gemm::vector::Vector;
use crate::compute::gemm::{Right, Source};
use crate::compute::matrix_unit::{Accumulator, MatrixUnit, Part};
use crate::parallel::with_scratch;
use crate::simd::{Level, holds_rows, prefetch};

/// The exponent field of an `f32`.
pub(super) const EXPONENT: u32 = 0x7f80_0000;
/// That of 1, in the upper half of the bits.
pub(super) const BIAS: i16 = 127 << 7;

/// Up to [`TERMS`] rows of a panel, as they are stored.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a, T> {
    items: &'a [T],
    count: usize,
    /// The distance, in rows, to those that are read next.
    ahead: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct FiniteBf16(bf16);

impl Stored for FiniteBf16 {
    const ROW: usize = PANEL;
    const IS_FINITE: bool = true;

    #[inline(always)]
    unsafe fn load<V: Vector>(row: *const Self, column: usize) -> V {
        // SAFETY: as the caller vouches.
        unsafe { bf16::load(row.cast(), column) }
    }
}

/// Something to do with [`Rows`], whatever they are stored as.
pub(super) trait Reader {
    fn read<T: Stored>(self, rows: Rows<'_, T>);
}

pub(super) fn read_panel(right: Right<'_>, terms: Range<usize>, columns: Range<usize>, reader: impl Reader) {
    let count = terms.len();
    match right {
        Right::Matrix(matrix) => with_scratch(count * PANEL, |wide: &mut [f32]| {
            if columns.len() < PANEL {
                wide.fill(0.0);
            }
            matrix.read(terms, columns, wide, PANEL);
            reader.read(Rows::new(wide, count, 0));
        }),
        Right::Packed(packed, index) => {
            let row = packed.panel_row(index, terms.start, columns.start);
            let ahead = packed.panel_row(index, terms.start, columns.start + PANEL) - row;
            match packed.panels() {
                Panels::F32(items) => reader.read(Rows::new(&items[row * PANEL..], count, ahead)),
                Panels::Bf16(items) if packed.is_pairable => {
                    reader.read(Rows::<FiniteBf16>::new(bytemuck::cast_slice(&items[row * PANEL..]), count, ahead));
                }
                Panels::Bf16(items) => reader.read(Rows::new(&items[row * PANEL..], count, ahead)),
                Panels::Bfp8(items) => reader.read(Rows::new(&items[row..], count, ahead)),
            }
        }
    }
}

impl<'a, T: Stored> Rows<'a, T> {
    fn new(items: &'a [T], count: usize, ahead: usize) -> Self {
        assert!(count <= TERMS && holds_rows(items, count, T::ROW, T::ROW));
        Self { items, count, ahead }
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.count.min(TERMS)
    }

    /// Fetches what will take the place of row `k`.
    #[inline(always)]
    pub(super) fn fetch(&self, k: usize) {
        for line in (0..T::ROW * size_of::<T>()).step_by(64) {
            prefetch(self.items.as_ptr().wrapping_add((self.ahead + k) * T::ROW).wrapping_byte_add(line));
        }
    }

    /// Two vectors of row `k`.
    ///
    /// # Safety
    /// There is such a row, the vectors lie within the panel, and the processor has `V`'s instructions.
    #[inline(always)]
    pub(super) unsafe fn load<V: Lanes>(&self, k: usize, column: usize) -> [V; 2] {
        // SAFETY: `new` has checked that the rows exist, and the caller vouches for the rest.
        unsafe {
            let row = self.items.as_ptr().add(k * T::ROW);
            [T::load(row, column), T::load(row, column + V::LANES)]
        }
    }
}

/// The high part of `value` and its `low` part, as [`Part::of`] gives them.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn parts<V: Lanes, T: Stored>(value: V, low: Part) -> (V, V) {
    // SAFETY: as the caller vouches.
    unsafe {
        let value = if T::IS_FINITE { value } else { value.max(V::splat(f32::MIN)).min(V::splat(f32::MAX)) };
        let high = value.and(V::of_bits(Part::RIGHT_HIGH.kept));
        (high, value.and(V::of_bits(low.kept)).sub(high))
    }
}

/// The exponents of two vectors, with those of the first in the lower halves of the lanes.
///
/// Each has no bias, and stands where that of bf16 does. Zero has the least that a half can hold.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn exponents<V: Lanes>([first, second]: [V; 2]) -> V {
    // SAFETY: as the caller vouches.
    unsafe {
        let fields = first.and(V::of_bits(EXPONENT)).lower().or(second.and(V::of_bits(EXPONENT)));
        let sign_of_zero = fields.add_halves(V::of_halves(-1)).and(V::of_halves(i16::MIN));
        fields.or(sign_of_zero).add_halves(V::of_halves(-BIAS))
    }
}

/// The [`parts`] and [`exponents`] of some [`Rows`]. Further rows hold finite values of no meaning.
#[repr(align(64))]
pub(super) struct Split {
    pub(super) high: [[f32; PANEL]; TERMS],
    pub(super) low: [[f32; PANEL]; TERMS],
    pub(super) exponents: [[f32; PANEL / 2]; TERMS],
}

impl Split {
    pub(super) fn new() -> Self {
        Self { high: [[0.0; PANEL]; TERMS], low: [[0.0; PANEL]; TERMS], exponents: [[0.0; PANEL / 2]; TERMS] }
    }
}

/// Fills `out` with what `unit` needs.
pub(super) struct Splitter<'a> {
    pub(super) level: Level,
    pub(super) unit: MatrixUnit,
    pub(super) out: &'a mut Split,
}

impl Reader for Splitter<'_> {
    fn read<T: Stored>(self, rows: Rows<'_, T>) {
        cover(self.level, (self, rows), 1, 1);
    }
}

impl<T: Stored> Tiled for (Splitter<'_>, Rows<'_, T>) {
    /// One tile does all the work.
    #[inline(always)]
    unsafe fn run<V: Lanes, const TALL: usize>(&mut self, _: usize, _: usize) {
        let (Splitter { unit, ref mut out, .. }, rows) = *self;
        let out = &mut **out;
        let low = unit.right_low();
        for k in 0..rows.count() {
            rows.fetch(k);
            for column in (0..PANEL / V::LANES / 2).map(|pair| 2 * pair * V::LANES) {
                // SAFETY: the loops keep within the rows, and the caller vouches for the instructions.
                unsafe {
                    let values = rows.load::<V>(k, column);
                    let first = parts::<V, T>(values[0], low);
                    let second = parts::<V, T>(values[1], low);
                    store_two([first.0, second.0], &mut out.high[k], column);
                    store_two([first.1, second.1], &mut out.low[k], column);
                    if unit.accumulator == Accumulator::F32 {
                        exponents(values).store(out.exponents[k][column / 2..][..V::LANES].as_mut_ptr());
                    }
                }
            }
        }
    }
}

/// `count`, hidden from the compiler for a tall tile. It would unroll the loop, and then run out of registers.
#[inline(always)]
pub(super) fn rolled<const TALL: usize>(count: usize) -> usize {
    if TALL > 1 { std::hint::black_box(count).min(count) } else { count }
}

/// Adds `left[i][k] * right[k]` to `sums[i]` for each `k` in turn. The rows of `left` are [`LEFT_STRIDE`] apart.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn add_terms<V: Lanes, const TALL: usize, const DEEP: usize>(
    sums: &mut [[V; 2]; TALL],
    left: &[f32],
    right: &[[f32; PANEL]],
    column: usize,
) {
    assert!(holds_rows(left, TALL, LEFT_STRIDE, DEEP) && right.len() >= DEEP && column <= PANEL - 2 * V::LANES);
    for k in 0..rolled::<TALL>(DEEP) {
        // SAFETY: the bounds are checked above, and the caller vouches for the instructions.
        unsafe {
            let right = load_two::<V>(right.get_unchecked(k), column);
            for (i, sums) in sums.iter_mut().enumerate() {
                let factor = V::splat(*left.get_unchecked(i * LEFT_STRIDE + k));
                *sums = [sums[0].add_product(factor, right[0]), sums[1].add_product(factor, right[1])];
            }
        }
    }
}
