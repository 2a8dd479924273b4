//! The free parts of L1, which decide how large an op makes its circular buffers.

use std::ops::Range;

use smallvec::SmallVec;

use super::MemoryKind;
use super::allocator::Allocator;
use super::holes::Search;
use crate::target::{Chip, TensorSpec};

/// The lowest holes in L1, by address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FreeL1(SmallVec<[Range<u64>; 4]>);

impl FreeL1 {
    /// Only a program that was written to scatter L1 has more, and copying those would slow each of its steps.
    const MAX_HOLES: usize = 64;

    /// That of a chip with nothing in L1.
    pub(crate) fn all(chip: &Chip) -> Self {
        Self(std::iter::once(0..MemoryKind::L1.bank_size(chip)).collect())
    }

    pub(super) fn of(allocator: &Allocator) -> Self {
        Self(allocator.lowest_holes(Self::MAX_HOLES))
    }

    /// A copy to allocate in.
    pub(crate) fn trial<'a>(&self, chip: &'a Chip) -> TrialL1<'a> {
        let allocator = Allocator::with_holes(MemoryKind::L1.bank_size(chip), &self.0, Search::TopDown);
        TrialL1 { allocator, chip }
    }
}

pub(crate) struct TrialL1<'a> {
    allocator: Allocator,
    chip: &'a Chip,
}

impl TrialL1<'_> {
    /// The addresses that a tensor gets, if it is in L1 and fits.
    pub(crate) fn allocate(&mut self, spec: &TensorSpec) -> Option<Range<u64>> {
        if spec.memory() != Some(MemoryKind::L1) {
            return None;
        }
        let size = spec.footprint().bytes_per_bank;
        self.allocator.allocate(size).map(|address| address..address + size)
    }

    pub(crate) fn free(&mut self, block: Option<Range<u64>>) {
        if let Some(block) = block {
            self.allocator.free(block.start, block.end - block.start);
        }
    }

    pub(crate) fn room(&self) -> u64 {
        circular_buffer_room(&self.allocator, self.chip)
    }
}

/// Circular buffers start at the bottom of L1, and end below its lowest tensor. Without one they may cover `l1_small`.
pub(super) fn circular_buffer_room(l1: &Allocator, chip: &Chip) -> u64 {
    if l1.used() == 0 {
        return chip.circular_buffer_limit();
    }
    l1.lowest_holes(1).first().filter(|hole| hole.start == 0).map_or(0, |hole| hole.end)
}
