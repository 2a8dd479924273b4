//! Products as a card's [`MatrixUnit`] makes them, phase by phase.
//!
//! The product of two parts is exact in `f32`, and the order of the additions depends on the depth alone. So every
//! instruction set and every number of threads gives the same bits.

mod aligned;
mod direct;
mod lanes;
mod rounded;
mod split;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::aligned::Aligned;
use self::direct::Direct;
use self::rounded::{Rounded, STEP};
use self::split::{Split, Splitter, read_panel};
use super::kernel::{DEPTH, PANEL, Panel, Step};
use super::left::{LEFT_STRIDE, Left};
use super::{Right, Source, pieces, sums_stride};
use crate::compute::matrix_unit::{Accumulator, Fidelity, MatrixUnit, Part};
use crate::parallel::with_scratch;
use crate::simd::{Level, vectorized};

/// Terms that are taken at a time. Both parts of a panel this deep stay in the first-level cache.
const TERMS: usize = DEPTH / 2;

/// As [`multiply`](super::multiply), in the arithmetic of `unit`.
pub(super) fn multiply(
    level: Level,
    unit: MatrixUnit,
    left: &dyn Source,
    right: Right<'_>,
    [rows, depth, columns]: [Range<usize>; 3],
    sums: &mut [f32],
) {
    let sums = &mut sums[..rows.len() * sums_stride(columns.len())];
    sums.fill(0.0);
    if sums.is_empty() {
        return;
    }
    let product = Phased { level, unit, left, right, rows, depth, columns };
    match unit.accumulator {
        Accumulator::F32 => product.sum_in_f32(sums),
        Accumulator::Bf16 => product.sum_in_bf16(usize::MAX, sums),
        Accumulator::Bf16InBlocks(terms) => product.sum_in_bf16(terms.div_ceil(STEP).max(1), sums),
    }
}

struct Phased<'a> {
    level: Level,
    unit: MatrixUnit,
    left: &'a dyn Source,
    right: Right<'a>,
    rows: Range<usize>,
    depth: Range<usize>,
    columns: Range<usize>,
}

impl Phased<'_> {
    /// The first phase loses bits as its products are aligned. The others are too small for that to matter.
    fn sum_in_f32(&self, sums: &mut [f32]) {
        let rows = self.rows.len();
        let sums_stride = sums_stride(self.columns.len());
        let meets_high = (self.unit.fidelity >= Fidelity::HiFi3).then(|| self.part_of_left(self.unit.left_low()));
        let meets_low = self.unit.meets_low().map(|part| self.part_of_left(part));
        let mut split = Split::new();
        with_scratch(2 * rows * LEFT_STRIDE + 2 * Left::space(rows), |scratch: &mut [f32]| {
            let (factors, scratch) = scratch.split_at_mut(rows * LEFT_STRIDE);
            let (exponents, scratch) = scratch.split_at_mut(rows * LEFT_STRIDE);
            let (high_space, low_space) = scratch.split_at_mut(Left::space(rows));
            for terms in pieces(self.depth.clone(), TERMS) {
                self.read_left(Part::LEFT_HIGH, terms.clone(), factors);
                aligned::prepare(factors, exponents);
                let mut meets_high = meets_high.as_ref().map(|part| self.block(part, terms.clone(), high_space));
                let mut meets_low = meets_low.as_ref().map(|part| self.block(part, terms.clone(), low_space));
                for panel in pieces(self.columns.clone(), PANEL) {
                    let sums = &mut sums[panel.start - self.columns.start..];
                    if rows == 1 && terms.len() == TERMS {
                        let direct = Direct {
                            level: self.level,
                            columns: panel.len(),
                            right_low: self.unit.right_low(),
                            factors,
                            exponents,
                            meets_low: meets_low.as_mut().map(Left::values),
                            meets_high: meets_high.as_mut().map(Left::values),
                            sums,
                        };
                        read_panel(self.right, terms.clone(), panel, direct);
                        continue;
                    }
                    self.read_right(terms.clone(), panel.clone(), &mut split);
                    let first = Aligned { factors, exponents, right: &split, depth: terms.len(), sums, sums_stride };
                    lanes::cover(self.level, first, rows, panel.len());
                    for (left, right) in [(&mut meets_low, &split.low), (&mut meets_high, &split.high)] {
                        let Some(left) = left else { continue };
                        let right = Panel { items: right.as_flattened(), stride: PANEL, ahead: 0, is_pairable: false };
                        Step { left, columns: panel.len(), sums, sums_stride, first: false }
                            .run(self.level, right, None);
                    }
                }
            }
        });
    }

    /// The phases with the low part of the left operand, which is one bit here, go together with the other two.
    fn sum_in_bf16(&self, block_steps: usize, sums: &mut [f32]) {
        let rows = self.rows.len();
        let sums_stride = sums_stride(self.columns.len());
        let mut split = Split::new();
        with_scratch(2 * rows * LEFT_STRIDE + sums.len(), |scratch: &mut [f32]| {
            let (meets_high, scratch) = scratch.split_at_mut(rows * LEFT_STRIDE);
            let (meets_low, partial) = scratch.split_at_mut(rows * LEFT_STRIDE);
            partial.fill(0.0);
            for terms in pieces(self.depth.clone(), TERMS) {
                self.read_left(self.unit.meets_high(), terms.clone(), meets_high);
                if let Some(part) = self.unit.meets_low() {
                    self.read_left(part, terms.clone(), meets_low);
                }
                let first_step = (terms.start - self.depth.start) / STEP;
                let last_step = (self.depth.len() - 1) / STEP;
                let steps = first_step..first_step + TERMS / STEP;
                let mut ends_block = [false; TERMS / STEP];
                for (ends_block, step) in ends_block.iter_mut().zip(steps) {
                    *ends_block = step == last_step || (step + 1).is_multiple_of(block_steps);
                }
                for panel in pieces(self.columns.clone(), PANEL) {
                    self.read_right(terms.clone(), panel.clone(), &mut split);
                    let column = panel.start - self.columns.start;
                    let phases = Rounded {
                        meets_high,
                        meets_low: self.unit.meets_low().is_some().then_some(meets_low),
                        right: &split,
                        ends_block: &ends_block[..terms.len().div_ceil(STEP)],
                        partial: &mut partial[column..],
                        sums: &mut sums[column..],
                        sums_stride,
                    };
                    lanes::cover(self.level, phases, rows, panel.len());
                }
            }
        });
    }

    fn part_of_left(&self, part: Part) -> PartOf<'_> {
        PartOf { source: self.left, part }
    }

    fn block<'a>(&self, source: &'a dyn Source, terms: Range<usize>, space: &'a mut [f32]) -> Left<'a> {
        Left::new(source, self.rows.clone(), terms, space)
    }

    /// Writes rows of [`TERMS`] values, [`LEFT_STRIDE`] apart. Those beyond `terms` are zero.
    fn read_left(&self, part: Part, terms: Range<usize>, out: &mut [f32]) {
        if terms.len() < TERMS {
            out.fill(0.0);
        }
        self.part_of_left(part).read(self.rows.clone(), terms, out, LEFT_STRIDE);
    }

    fn read_right(&self, terms: Range<usize>, columns: Range<usize>, out: &mut Split) {
        read_panel(self.right, terms, columns, Splitter { level: self.level, unit: self.unit, out });
    }
}

/// One part of each value of a matrix.
struct PartOf<'a> {
    source: &'a dyn Source,
    part: Part,
}

impl Source for PartOf<'_> {
    fn read(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f32], stride: usize) {
        let part = self.part;
        self.source.read(rows.clone(), columns.clone(), out, stride);
        vectorized(
            #[inline(always)]
            || {
                for row in out.chunks_mut(stride).take(rows.len()) {
                    for value in &mut row[..columns.len()] {
                        *value = part.of(*value);
                    }
                }
            },
        );
    }
}
