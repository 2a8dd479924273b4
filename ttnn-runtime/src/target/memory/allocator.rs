//! The first-fit allocator of one kind of memory.

use std::ops::Range;

use smallvec::SmallVec;

use super::holes::{Holes, Search};

/// One free list stands for all banks, because a buffer takes the same addresses in each.
pub(super) struct Allocator {
    holes: Holes,
    capacity: u64,
    used: u64,
    search: Search,
}

impl Allocator {
    pub(super) fn new(capacity: u64, search: Search) -> Self {
        let mut holes = Holes::default();
        holes.give_back(0..capacity);
        Self { holes, capacity, used: 0, search }
    }

    /// One in which all but the `free` ranges is taken.
    pub(super) fn with_holes(capacity: u64, free: &[Range<u64>], search: Search) -> Self {
        let mut allocator = Self { holes: Holes::default(), capacity, used: capacity, search };
        for range in free {
            allocator.free(range.start, range.end - range.start);
        }
        allocator
    }

    /// The address of `size` bytes, or `None` if no single hole is large enough.
    pub(super) fn allocate(&mut self, size: u64) -> Option<u64> {
        if size == 0 {
            return Some(0);
        }
        let address = self.holes.take(size, self.search)?;
        self.used += size;
        Some(address)
    }

    pub(super) fn free(&mut self, address: u64, size: u64) {
        if size > 0 {
            self.used -= size;
            self.holes.give_back(address..address + size);
        }
    }

    pub(super) fn capacity(&self) -> u64 {
        self.capacity
    }

    pub(super) fn used(&self) -> u64 {
        self.used
    }

    /// Up to `count` holes, from the lowest address on.
    pub(super) fn lowest_holes(&self, count: usize) -> SmallVec<[Range<u64>; 4]> {
        self.holes.lowest(count)
    }

    pub(super) fn largest_hole(&self) -> u64 {
        self.holes.largest()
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

    /// First fit, one byte at a time.
    fn first_fit(is_taken: &[bool], size: u64, search: Search) -> Option<u64> {
        let mut candidates = is_taken.windows(size as usize);
        let is_free = |bytes: &[bool]| !bytes.contains(&true);
        let found = match search {
            Search::BottomUp => candidates.position(is_free),
            Search::TopDown => candidates.rposition(is_free),
        };
        found.map(|address| address as u64)
    }

    #[test]
    fn random_requests_get_the_first_fit_and_holes_merge() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for search in [Search::BottomUp, Search::TopDown] {
            let mut allocator = Allocator::new(1000, search);
            let mut is_taken = [false; 1000];
            let mut live: Vec<(u64, u64)> = Vec::new();
            for _ in 0..3000 {
                if random.random_bool(0.45) && !live.is_empty() {
                    let (address, size) = live.swap_remove(random.random_range(0..live.len()));
                    allocator.free(address, size);
                    is_taken[address as usize..][..size as usize].fill(false);
                    continue;
                }
                let size = random.random_range(1..20);
                let found = allocator.allocate(size);
                assert_eq!(found, first_fit(&is_taken, size, search));
                if let Some(address) = found {
                    is_taken[address as usize..][..size as usize].fill(true);
                    live.push((address, size));
                }
            }
            for (address, size) in live {
                allocator.free(address, size);
            }
            assert_eq!(allocator.used(), 0);
            assert_eq!(allocator.largest_hole(), 1000);
        }
    }
}
