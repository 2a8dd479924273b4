//! The first-fit allocator of one kind of memory.

use std::ops::Range;

/// The end of the address range that a search starts from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Search {
    BottomUp,
    TopDown,
}

/// One free list stands for all banks, because a buffer takes the same addresses in each.
#[derive(Clone, Debug)]
pub(super) struct Allocator {
    /// Sorted by address. No two touch.
    holes: Vec<Range<u64>>,
    capacity: u64,
    used: u64,
    search: Search,
}

impl Allocator {
    pub(super) fn new(capacity: u64, search: Search) -> Self {
        Self { holes: std::iter::once(0..capacity).collect(), capacity, used: 0, search }
    }

    /// The address of `size` bytes, or `None` if no single hole is large enough.
    pub(super) fn allocate(&mut self, size: u64) -> Option<u64> {
        if size == 0 {
            return Some(0);
        }
        let fits = |hole: &Range<u64>| hole.end - hole.start >= size;
        let index = match self.search {
            Search::BottomUp => self.holes.iter().position(fits)?,
            Search::TopDown => self.holes.iter().rposition(fits)?,
        };
        let hole = &mut self.holes[index];
        let address = match self.search {
            Search::BottomUp => {
                hole.start += size;
                hole.start - size
            }
            Search::TopDown => {
                hole.end -= size;
                hole.end
            }
        };
        if hole.is_empty() {
            self.holes.remove(index);
        }
        self.used += size;
        Some(address)
    }

    pub(super) fn free(&mut self, address: u64, size: u64) {
        if size == 0 {
            return;
        }
        self.used -= size;
        let end = address + size;
        let next = self.holes.partition_point(|hole| hole.start < address);
        let joins_previous = next > 0 && self.holes[next - 1].end == address;
        let joins_next = self.holes.get(next).is_some_and(|hole| hole.start == end);
        match (joins_previous, joins_next) {
            (true, true) => self.holes[next - 1].end = self.holes.remove(next).end,
            (true, false) => self.holes[next - 1].end = end,
            (false, true) => self.holes[next].start = address,
            (false, false) => self.holes.insert(next, address..end),
        }
    }

    pub(super) fn capacity(&self) -> u64 {
        self.capacity
    }

    pub(super) fn used(&self) -> u64 {
        self.used
    }

    pub(super) fn largest_hole(&self) -> u64 {
        self.holes.iter().map(|hole| hole.end - hole.start).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_first_hole_that_fits_is_taken() {
        for (search, expected) in [(Search::BottomUp, [0, 40, 60, 0]), (Search::TopDown, [60, 40, 0, 90])] {
            let mut allocator = Allocator::new(100, search);
            let [a, b, c] = [40, 20, 40].map(|size| allocator.allocate(size).unwrap());
            allocator.free(a, 40);
            allocator.free(c, 40);
            assert_eq!(allocator.allocate(41), None);
            assert_eq!([a, b, c, allocator.allocate(10).unwrap()], expected);
        }
    }

    #[test]
    fn blocks_never_overlap_and_holes_merge() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for search in [Search::BottomUp, Search::TopDown] {
            let mut allocator = Allocator::new(1000, search);
            let mut live: Vec<(u64, u64)> = Vec::new();
            for _ in 0..2000 {
                let size = random.random_range(1..90);
                if random.random_bool(0.45) && !live.is_empty() {
                    let (address, size) = live.swap_remove(random.random_range(0..live.len()));
                    allocator.free(address, size);
                } else if let Some(address) = allocator.allocate(size) {
                    assert!(live.iter().all(|&(other, length)| address + size <= other || other + length <= address));
                    live.push((address, size));
                }
            }
            live.into_iter().for_each(|(address, size)| allocator.free(address, size));
            assert_eq!((allocator.used(), allocator.largest_hole()), (0, 1000));
        }
    }
}
