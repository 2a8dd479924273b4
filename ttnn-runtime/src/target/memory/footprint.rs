//! What a tensor takes on a chip: tiles, pages and banks.

use super::MemoryKind;
use crate::error::{Result, ensure};
use crate::target::{Chip, ShardKind, Sharding, TILE};
use ttnn_tensor::tensor::DType;

/// Elements that share an exponent byte in a block float.
const BLOCK: u64 = 16;

/// The room that elements take on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Width {
    pub bits: u64,
    pub shared_exponent: bool,
}

impl Width {
    pub(crate) fn of(dtype: DType) -> Self {
        let bits = if dtype == DType::Bfp4 { 4 } else { 8 * dtype.width() as u64 };
        Self { bits, shared_exponent: dtype.is_block_float() }
    }

    pub(crate) fn bytes(self, elements: u64) -> u64 {
        let exponents = if self.shared_exponent { elements.div_ceil(BLOCK) } else { 0 };
        elements.saturating_mul(self.bits).div_ceil(8).saturating_add(exponents)
    }
}

/// How a tensor is laid out, wherever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Paging {
    pub width: Width,
    /// `None` for row-major, where a page is a row.
    pub tile: Option<[u64; 2]>,
    /// `None` for interleaved: page after page, round all banks.
    pub sharding: Option<Sharding>,
}

/// What one buffer, or all the buffers in one memory of a chip, come to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// Bytes in the elements alone.
    pub data_bytes: u64,
    /// Bytes in all pages: the elements, and the padding of tiles, shards and rows.
    pub padded_bytes: u64,
    /// Bytes taken from every bank, even one that holds no page. Times the banks, this is what the chip has lost.
    pub bytes_per_bank: u64,
}

/// Figures too large for any chip saturate, and are then refused as out of memory.
fn product(factors: impl IntoIterator<Item = u64>) -> u64 {
    factors.into_iter().fold(1, u64::saturating_mul)
}

fn round_up(value: u64, multiple: u64) -> u64 {
    value.div_ceil(multiple).saturating_mul(multiple)
}

impl Paging {
    pub(crate) fn interleaved(dtype: DType, tiled: bool) -> Self {
        Self { width: Width::of(dtype), tile: tiled.then_some([TILE; 2]), sharding: None }
    }

    /// `shape` as one matrix. Each of its own matrices is padded to whole tiles first.
    pub(crate) fn padded_matrix(&self, shape: &[usize]) -> [u64; 2] {
        let [tile_height, tile_width] = self.tile.unwrap_or([1, 1]);
        let mut extents = shape.iter().rev().map(|&extent| extent as u64);
        let width = round_up(extents.next().unwrap_or(1), tile_width);
        let height = round_up(extents.next().unwrap_or(1), tile_height);
        [product(extents).saturating_mul(height), width]
    }

    /// The bytes that sending a tensor puts on a link.
    pub(crate) fn payload(&self, shape: &[usize]) -> u64 {
        self.width.bytes(product(self.padded_matrix(shape)))
    }

    /// The number of pages in a matrix, and the size of each before alignment.
    pub(crate) fn pages(&self, [height, width]: [u64; 2]) -> (u64, u64) {
        match self.tile {
            Some(tile) => {
                (product([height.div_ceil(tile[0]), width.div_ceil(tile[1])]), self.width.bytes(product(tile)))
            }
            None => (height, self.width.bytes(width)),
        }
    }

    /// Fails if there are too few banks for the shards, since the tensor then has no size.
    pub(crate) fn ensure_banks_suffice(&self, shape: &[usize], memory: MemoryKind, chip: &Chip) -> Result<()> {
        let Some(Sharding { shard, cores, .. }) = self.sharding.filter(|it| it.kind != ShardKind::Nd) else {
            return Ok(());
        };
        let banks = memory.banks(chip);
        ensure!(cores <= banks, "it has {cores} shards, but a chip has only {banks} {memory} banks");
        let matrix = self.padded_matrix(shape);
        let needed = product([0, 1].map(|side| matrix[side].div_ceil(shard[side].max(1))));
        ensure!(
            needed <= cores,
            "it makes {needed} shards of {}x{}, which is more than its {cores} cores",
            shard[0],
            shard[1]
        );
        Ok(())
    }

    pub(crate) fn footprint(&self, shape: &[usize], memory: MemoryKind, chip: &Chip) -> Footprint {
        let banks = memory.banks(chip);
        let matrix = self.padded_matrix(shape);
        let (unit, units) = match self.sharding {
            None => (None, self.pages(matrix).0),
            Some(sharding) => (Some(sharding.shard), sharding.cores),
        };
        let (pages_in_unit, page) = unit.map_or_else(|| (1, self.pages(matrix).1), |shard| self.pages(shard));
        let unit_bytes = pages_in_unit.saturating_mul(round_up(page, memory.alignment(chip)));
        Footprint {
            data_bytes: self.width.bytes(product(shape.iter().map(|&extent| extent as u64))),
            padded_bytes: units.saturating_mul(unit_bytes),
            bytes_per_bank: round_up(units.div_ceil(banks).saturating_mul(unit_bytes), chip.dram_alignment),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(paging: Paging, shape: &[usize], memory: MemoryKind, padded_bytes: u64, bytes_per_bank: u64) {
        let footprint = paging.footprint(shape, memory, &Chip::WORMHOLE);
        assert_eq!((footprint.padded_bytes, footprint.bytes_per_bank), (padded_bytes, bytes_per_bank), "{shape:?}");
    }

    #[test]
    fn a_tile_has_the_size_of_its_format() {
        let sizes =
            [(DType::F32, 4096), (DType::Bf16, 2048), (DType::U8, 1024), (DType::Bfp8, 1088), (DType::Bfp4, 576)];
        for (dtype, bytes) in sizes {
            check(Paging::interleaved(dtype, true), &[], MemoryKind::Dram, bytes, bytes);
        }
    }

    #[test]
    fn each_matrix_is_padded_by_itself() {
        let tiled = Paging::interleaved(DType::Bf16, true);
        check(tiled, &[3, 5, 7], MemoryKind::Dram, 3 * 2048, 2048);
        check(tiled, &[33], MemoryKind::Dram, 2 * 2048, 2048);
        check(tiled, &[13, 1, 1], MemoryKind::Dram, 13 * 2048, 2 * 2048);
    }

    #[test]
    fn a_row_is_padded_to_the_alignment_of_its_memory() {
        let rows = Paging::interleaved(DType::Bf16, false);
        check(rows, &[24, 3], MemoryKind::Dram, 24 * 32, 2 * 32);
        check(rows, &[192, 3], MemoryKind::L1, 192 * 16, 64);
    }

    #[test]
    fn a_sharded_buffer_takes_one_shard_from_every_core() {
        let sharded = |shard, cores| Paging {
            sharding: Some(Sharding::new(ShardKind::Height, shard, [cores, 1])),
            ..Paging::interleaved(DType::Bf16, true)
        };
        check(sharded([64, 64], 2), &[128, 64], MemoryKind::L1, 8 * 2048, 4 * 2048);
        assert!(sharded([32, 32], 65).ensure_banks_suffice(&[65 * 32, 32], MemoryKind::L1, &Chip::WORMHOLE).is_err());
        assert!(sharded([32, 32], 2).ensure_banks_suffice(&[96, 32], MemoryKind::L1, &Chip::WORMHOLE).is_err());
    }
}
