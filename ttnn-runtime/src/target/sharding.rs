//! How a tensor, or an op's work, is divided among the cores of a chip.

use std::fmt;

use ttnn_ops::ttnn::TensorMemoryLayout;
use ttnn_tensor::DType;

use super::memory::Width;

/// The height and the width of a tile, in elements.
pub const TILE: u64 = 32;

/// A tile is stored as four faces of this height and width.
pub(crate) const FACE: u64 = TILE / 2;

/// The bytes in one tile of `dtype`.
pub fn tile_bytes(dtype: DType) -> u64 {
    Width::of(dtype).bytes(TILE * TILE)
}

/// The sides along which a tensor is cut, when it is seen as one matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShardKind {
    /// Each core has whole rows.
    Height,
    /// Each core has whole columns.
    Width,
    /// A rectangle of cores has a rectangle of pieces.
    Block,
    /// Pieces of any rank are dealt round the banks, and there may be more pieces than banks.
    Nd,
}

impl ShardKind {
    /// `None` for an interleaved layout.
    pub(crate) fn of(layout: TensorMemoryLayout) -> Option<Self> {
        match layout {
            TensorMemoryLayout::Interleaved => None,
            TensorMemoryLayout::HeightSharded => Some(Self::Height),
            TensorMemoryLayout::WidthSharded => Some(Self::Width),
            TensorMemoryLayout::BlockSharded => Some(Self::Block),
            TensorMemoryLayout::NdSharded => Some(Self::Nd),
        }
    }
}

impl fmt::Display for ShardKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Height => "height-sharded",
            Self::Width => "width-sharded",
            Self::Block => "block-sharded",
            Self::Nd => "ND-sharded",
        })
    }
}

/// The pieces of a sharded tensor, and the cores that hold them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sharding {
    /// How it is cut.
    pub kind: ShardKind,
    /// The height and width of one piece, in elements.
    pub shard: [u64; 2],
    /// The number of cores. For [`ShardKind::Nd`], that of the pieces.
    pub cores: u64,
    /// The rows and columns of the smallest rectangle around the cores.
    pub grid: [u64; 2],
    /// The row and column at which that rectangle starts.
    pub origin: [u64; 2],
}

impl Sharding {
    /// Pieces on all the cores of a `grid` of rows and columns that starts at the chip's first core.
    pub fn new(kind: ShardKind, shard: [u64; 2], grid: [u64; 2]) -> Self {
        Self { kind, shard, cores: grid[0].saturating_mul(grid[1]), grid, origin: [0, 0] }
    }

    /// The height and width of one piece in tiles, rounded up.
    pub fn shard_tiles(&self) -> [u64; 2] {
        self.shard.map(|side| side.div_ceil(TILE))
    }

    /// Whether the cores fill the rectangle around them.
    pub fn is_rectangle(&self) -> bool {
        self.cores == self.grid[0].saturating_mul(self.grid[1])
    }
}

/// Units of work, dealt as evenly as they can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorkSplit {
    /// The cores that get any.
    pub cores: u64,
    /// The units on the busiest of them.
    pub most: u64,
    /// The units on the least busy.
    pub least: u64,
}

pub(crate) fn split_work(units: u64, cores: u64) -> WorkSplit {
    let cores = cores.min(units).max(1);
    WorkSplit { cores, most: units.div_ceil(cores), least: units / cores }
}

pub(crate) fn gcd(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { gcd(second, first % second) }
}

/// The largest number up to `at_most` that divides `number`, or else 1.
pub(crate) fn largest_divisor(number: u64, at_most: u64) -> u64 {
    let mut largest = 1;
    // Divisors come in pairs, so the search can stop at the square root.
    for small in 1..=number.isqrt().min(at_most) {
        if number.is_multiple_of(small) {
            if number / small <= at_most {
                return number / small;
            }
            largest = small;
        }
    }
    largest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_divisor_is_the_one_that_a_plain_search_finds() {
        for number in 1..100 {
            for at_most in 0..110 {
                let plain = (1..=at_most).rev().find(|divisor| number % divisor == 0).unwrap_or(1);
                assert_eq!(largest_divisor(number, at_most), plain, "{number}, {at_most}");
            }
        }
    }

    #[test]
    fn work_goes_to_no_more_cores_than_there_are_units() {
        assert_eq!(split_work(5, 64), WorkSplit { cores: 5, most: 1, least: 1 });
        assert_eq!(split_work(130, 64), WorkSplit { cores: 64, most: 3, least: 2 });
    }
}
