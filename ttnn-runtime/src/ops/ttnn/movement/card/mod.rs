//! What a card does for the ops that move data.
//!
//! A *program* here is a function of the card, an input and an output that is already allocated. It refuses what the
//! library refuses, and states its circular buffers. Most ops are a [`Route`] through several programs.

mod blocks;
mod concat;
mod convert;
mod pad;
mod page_map;
mod permute;
mod repeat;
mod reshape;
mod route;
mod slice;
mod tilize;
mod untilize;

pub(super) use self::concat::concat_rule;
pub(in crate::ops) use self::convert::{relocate, typecast};
pub(in crate::ops) use self::pad::fill_padding;
pub(super) use self::pad::pad_rule;
pub(super) use self::repeat::repeat_rule;
pub(super) use self::reshape::reshape_rule;
pub(in crate::ops) use self::route::Route;
pub(super) use self::slice::slice_rule;
pub(in crate::ops) use self::tilize::tilize;
pub(in crate::ops) use self::untilize::untilize;
use crate::error::{Result, ensure};
use crate::target::memory::MemoryKind;
use crate::target::{Chip, ShardKind, TILE, TensorSpec};

/// The room for circular buffers in the lower half of L1, to which some programs keep whatever is free.
fn half_l1(chip: &Chip) -> u64 {
    (chip.l1_size / 2).saturating_sub(chip.l1_reserved)
}

/// Whether shards cut through the rows.
fn has_split_rows(tensor: &TensorSpec) -> bool {
    matches!(tensor.shard_kind(), Some(ShardKind::Width | ShardKind::Block))
}

/// Whether each page starts where the one before ends. Tiles always do.
fn has_aligned_pages(tensor: &TensorSpec) -> bool {
    tensor.page_bytes() == tensor.aligned_page_bytes()
}

/// Whether the last two dimensions fill their tiles.
fn is_whole_tiles(tensor: &TensorSpec) -> bool {
    tensor.dim(-1).is_multiple_of(TILE) && tensor.dim(-2).is_multiple_of(TILE)
}

/// Whether every shard is full.
pub(in crate::ops) fn is_evenly_sharded(tensor: &TensorSpec) -> bool {
    let [height, width] = tensor.matrix();
    tensor.sharding().is_some_and(|it| height.is_multiple_of(it.shard[0]) && width.is_multiple_of(it.shard[1]))
}

/// Whether both are sharded over the same cores.
fn share_cores(first: &TensorSpec, second: &TensorSpec) -> bool {
    let cores = |tensor: &TensorSpec| tensor.sharding().map(|it| (it.cores, it.grid, it.origin));
    first.is_sharded() && cores(first) == cores(second)
}

/// The number of rows, without the padding of tiles.
fn rows(tensor: &TensorSpec) -> u64 {
    tensor.element_count() as u64 / tensor.dim(-1)
}

/// The number of matrices that the leading dimensions make.
fn matrices(tensor: &TensorSpec) -> u64 {
    rows(tensor) / tensor.dim(-2)
}

/// The bytes of a whole row, wherever shards may cut it.
fn row_bytes(tensor: &TensorSpec) -> u64 {
    tensor.dim(-1) * tensor.element_bytes()
}

/// The same tensor, interleaved in the memory that it is in.
fn unsharded(tensor: &TensorSpec) -> TensorSpec {
    tensor.interleaved_in(tensor.memory().unwrap_or(MemoryKind::Dram))
}

fn ensure_aligned_shard_rows(name: &str, tensor: &TensorSpec) -> Result<()> {
    ensure!(
        !tensor.is_sharded() || has_aligned_pages(tensor),
        Refused: "the shards of its {name} have rows of {} B, but these have to be a multiple of {} B",
        tensor.page_bytes(),
        tensor.alignment()
    );
    Ok(())
}
