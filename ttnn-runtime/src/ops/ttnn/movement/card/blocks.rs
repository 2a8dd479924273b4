//! How tilizing and untilizing share a matrix among the cores: by rows of tiles, or in square blocks of tiles.

use crate::target::{TILE, TensorSpec};

/// Rows of up to this many tiles are never cut into blocks to occupy more cores.
const NARROW_ROW: u64 = 32;

/// A matrix, counted in tiles.
#[derive(Clone, Copy)]
pub(super) struct Tiles {
    pub height: u64,
    pub width: u64,
}

impl Tiles {
    /// One matrix of `tensor`.
    pub(super) fn of_matrix(tensor: &TensorSpec) -> Self {
        Self { height: tensor.dim(-2).div_ceil(TILE), width: tensor.dim(-1).div_ceil(TILE) }
    }

    /// All matrices of `tensor`, one below the other.
    pub(super) fn of_all(tensor: &TensorSpec) -> Self {
        let width = tensor.dim(-1).div_ceil(TILE);
        Self { height: tensor.tiles() / width, width }
    }

    /// Whether blocks would occupy more of `cores` than the tensor's `tile_rows` do.
    pub(super) fn prefers_blocks(self, tile_rows: u64, cores: u64) -> bool {
        let is_wide = self.width > NARROW_ROW && (self.height > NARROW_ROW || self.width > self.height);
        let cores_by_rows = tile_rows.div_ceil(tile_rows.div_ceil(cores));
        is_wide && cores_by_rows < self.blocks(self.side_for(cores - 1))
    }

    /// How many tiles of a block's row a core buffers at once, if it has room for `room` of them.
    pub(super) fn buffered(self, cores: u64, room: u64) -> u64 {
        let side = self.side_for(cores - 1);
        // With room for one tile the library finds no way to cut a block, and fails for want of L1.
        if side <= room || room <= 1 {
            return side.min(self.width);
        }
        // The longest piece that divides a side which occupies as many cores as any.
        let shortest = self.side_for(cores);
        let longest = self.side_for(self.blocks(shortest) - 1).saturating_sub(1).max(shortest);
        let piece = (1..room).rev().find(|&piece| shortest.next_multiple_of(piece) <= longest);
        piece.unwrap_or(1).min(self.width)
    }

    fn blocks(self, side: u64) -> u64 {
        self.height.div_ceil(side) * self.width.div_ceil(side)
    }

    /// The side of the smallest squares of which `count` cover the matrix.
    fn side_for(self, count: u64) -> u64 {
        let sides = (1..=count).map(|down| self.height.div_ceil(down).max(self.width.div_ceil(count / down)));
        sides.min().unwrap_or(self.height.max(self.width))
    }
}
