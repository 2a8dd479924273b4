//! The tiles, pages and shards of a tensor, as card rules count them.

use super::TensorSpec;
use crate::error::{Result, ensure};
use crate::target::memory::{MemoryKind, Paging};
use crate::target::{ShardKind, Sharding, TILE};

impl TensorSpec {
    /// The extent of a dimension, which counts from the end if it is negative. It is 1 if there is no such one.
    pub fn dim(&self, dim: isize) -> u64 {
        let index = if dim < 0 { self.rank().checked_add_signed(dim) } else { Some(dim.unsigned_abs()) };
        index.and_then(|index| self.shape().get(index)).map_or(1, |&extent| extent as u64)
    }

    /// As [`dim`](Self::dim), but the last two dimensions of a tiled tensor are rounded up to whole tiles.
    pub fn padded_dim(&self, dim: isize) -> u64 {
        let from_end = if dim < 0 { dim } else { dim - self.rank() as isize };
        match (self.0.paging.tile, from_end) {
            (Some([height, _]), -2) => self.dim(dim).next_multiple_of(height),
            (Some([_, width]), -1) => self.dim(dim).next_multiple_of(width),
            _ => self.dim(dim),
        }
    }

    /// Its height and width as one matrix, with the padding of tiles. All dimensions but the last make the height.
    pub fn matrix(&self) -> [u64; 2] {
        self.0.paging.padded_matrix(self.shape())
    }

    /// Whether it is row-major or in tiles of 32x32, which is all that card rules know.
    pub(crate) fn has_usual_pages(&self) -> bool {
        self.0.paging.tile.is_none_or(|tile| tile == [TILE; 2])
    }

    /// The number of 32x32 tiles that it has, or would have if it were tiled.
    pub fn tiles(&self) -> u64 {
        let [height, width] = Paging { tile: Some([TILE; 2]), ..self.0.paging }.padded_matrix(self.shape());
        (height / TILE).saturating_mul(width / TILE)
    }

    /// The bytes in a 32x32 tile of its element type.
    pub fn tile_bytes(&self) -> u64 {
        self.0.paging.width.bytes(TILE * TILE)
    }

    /// The bytes in one element. Block floats count as 1.
    pub fn element_bytes(&self) -> u64 {
        self.0.paging.width.bits.div_ceil(8)
    }

    /// The number of its pages. A page is a tile, or a row, or the part of a row that is in one shard.
    pub fn pages(&self) -> u64 {
        let [height, width] = self.matrix();
        match self.sharding() {
            Some(sharding) if !self.is_tiled() => height.saturating_mul(width.div_ceil(sharding.shard[1].max(1))),
            _ => self.0.paging.pages([height, width]).0,
        }
    }

    /// The bytes in one page, before it is aligned.
    pub fn page_bytes(&self) -> u64 {
        self.0.paging.pages(self.sharding().map_or_else(|| self.matrix(), |sharding| sharding.shard)).1
    }

    /// The bytes that one page takes in its memory.
    pub fn aligned_page_bytes(&self) -> u64 {
        self.page_bytes().next_multiple_of(self.alignment())
    }

    /// What its memory pads a page to. For a host tensor, what DRAM does.
    pub fn alignment(&self) -> u64 {
        self.memory().unwrap_or(MemoryKind::Dram).alignment(&self.0.chip)
    }

    /// How it is sharded. `None` if it is interleaved, or on the host.
    pub fn sharding(&self) -> Option<Sharding> {
        self.0.paging.sharding
    }

    /// The kind of its [`sharding`](Self::sharding).
    pub fn shard_kind(&self) -> Option<ShardKind> {
        self.sharding().map(|sharding| sharding.kind)
    }

    /// Whether it has a [`sharding`](Self::sharding).
    pub fn is_sharded(&self) -> bool {
        self.sharding().is_some()
    }

    /// Whether it is in the L1 of the cores, `l1_small` included.
    pub fn is_in_l1(&self) -> bool {
        matches!(self.memory(), Some(MemoryKind::L1 | MemoryKind::L1Small))
    }

    /// Whether the two are in the same memory, and sharded alike.
    pub fn same_memory_config(&self, other: &Self) -> bool {
        self.memory() == other.memory() && self.sharding() == other.sharding()
    }

    /// Fails if no op on a card could make a tensor of this type. The error is of the kind
    /// [`Refused`](crate::ErrorKind::Refused).
    pub fn ensure_placeable(&self) -> Result<()> {
        if !self.on_device() || !self.has_layout() {
            return Ok(());
        }
        ensure!(
            self.is_tiled() || !self.0.paging.width.shared_exponent,
            Refused: "it needs a row-major tensor of block floats ({self}), but block floats have to be tiled"
        );
        match self.sharding() {
            Some(sharding) if sharding.kind != ShardKind::Nd => {
                self.ensure_cores_exist(&sharding)?;
                self.ensure_shards_cover(&sharding)
            }
            _ => Ok(()),
        }
    }

    fn ensure_cores_exist(&self, sharding: &Sharding) -> Result<()> {
        let [rows, columns] = self.0.chip.grid;
        let [end_row, end_column] = [0, 1].map(|side| sharding.origin[side].saturating_add(sharding.grid[side]));
        // The "cores" of a tensor in DRAM are its banks.
        ensure!(
            !self.is_in_l1() || (end_row <= rows && end_column <= columns),
            Refused: "it needs a tensor ({self}) whose cores reach to ({},{}), but the chip's grid ends at ({},{})",
            end_column.saturating_sub(1),
            end_row.saturating_sub(1),
            columns - 1,
            rows - 1
        );
        Ok(())
    }

    fn ensure_shards_cover(&self, sharding: &Sharding) -> Result<()> {
        let [shard_height, shard_width] = sharding.shard;
        let refuse_unless = |holds: bool, rule: std::fmt::Arguments<'_>| {
            ensure!(holds, Refused: "it needs a tensor ({self}) in shards of {shard_height}x{shard_width}, but {rule}");
            Ok(())
        };
        let [tile_height, tile_width] = self.0.paging.tile.unwrap_or([1, 1]);
        refuse_unless(shard_height > 0 && shard_width > 0, format_args!("a shard cannot be empty"))?;
        refuse_unless(
            shard_height.is_multiple_of(tile_height) && shard_width.is_multiple_of(tile_width),
            format_args!("the shards of a tiled tensor have to be multiples of {tile_height}x{tile_width}"),
        )?;

        let [height, width] = self.matrix();
        let down = height.div_ceil(shard_height);
        let across = width.div_ceil(shard_width);
        match sharding.kind {
            // Rows are padded to the width of a shard, and tiles are not.
            ShardKind::Height => refuse_unless(
                shard_width == width || (!self.is_tiled() && shard_width > width),
                format_args!("a shard of a height-sharded tensor has to be as wide as the tensor, {width}"),
            )?,
            ShardKind::Width => refuse_unless(
                shard_height == height,
                format_args!("a shard of a width-sharded tensor has to be as high as the tensor, {height}"),
            )?,
            ShardKind::Block | ShardKind::Nd => {
                let [rows, columns] = sharding.grid;
                refuse_unless(sharding.is_rectangle(), format_args!("block sharding needs one rectangle of cores"))?;
                // A type does not say whether its shards go along the rows of cores or along the columns.
                refuse_unless(
                    (down <= rows && across <= columns) || (down <= columns && across <= rows),
                    format_args!("its {down}x{across} shards have to fit its {rows}x{columns} cores"),
                )?;
            }
        }
        let shards = down.saturating_mul(across);
        let cores = sharding.cores;
        refuse_unless(shards <= cores, format_args!("its {shards} shards need as many cores, and it has {cores}"))
    }
}
