//! The programs that turn tiles into rows.

use ttnn_tensor::tensor::DType;

use super::blocks::Tiles;
use super::{ensure_aligned_shard_rows, half_l1, is_evenly_sharded, is_whole_tiles, matrices, rows};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::{ShardKind, Sharding, TILE, TensorSpec, largest_divisor};

/// The pipelined program takes rows of up to this many tiles, unless there is only one row.
const WIDEST_PIPELINED_ROW: u64 = 195;

/// What untilizing `input` gives when it is asked for the memory and the sharding of `place`.
pub(in crate::ops) fn untilized(input: &TensorSpec, place: &TensorSpec) -> TensorSpec {
    let dtype = if input.dtype() == DType::Bfp8 { DType::Bf16 } else { input.dtype() };
    let output = input.with_dtype(dtype).with_tiles(false).placed_like(place);
    let (Some(memory), Some(asked)) = (place.memory(), place.sharding()) else { return output };
    if is_whole_tiles(input) {
        return output;
    }
    // Dropping the padding makes the library choose the shards itself.
    let model = match input.sharding() {
        Some(sharding) if sharding.kind == asked.kind => sharding,
        Some(_) => return output,
        None => asked,
    };
    let share = |extent: u64, cores: u64| extent.div_ceil(cores.max(1)).next_multiple_of(TILE);
    let matrices_in_shard = if input.is_sharded() { model.shard[0] / input.padded_dim(-2) } else { 0 };
    let shard = match model.kind {
        ShardKind::Height if matrices_in_shard > 1 => [matrices_in_shard * input.dim(-2), input.dim(-1)],
        ShardKind::Height if input.is_sharded() => [share(rows(input), model.cores), input.dim(-1)],
        ShardKind::Height => [share(rows(input), model.cores), model.shard[1]],
        ShardKind::Width if input.is_sharded() => [rows(input), model.shard[1]],
        ShardKind::Width => [rows(input), share(input.dim(-1), model.cores)],
        ShardKind::Block => [share(rows(input), model.grid[0]), share(input.dim(-1), model.grid[1])],
        ShardKind::Nd => return output,
    };
    output.sharded_in(memory, Sharding { shard, ..model })
}

/// Turns tiles into rows, and drops their padding.
pub(in crate::ops) fn untilize(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    if !is_whole_tiles(input) {
        return unpad(card, input, output);
    }
    ensure_aligned_shard_rows("result", output)?;
    let bytes = match input.sharding() {
        Some(sharding) => shard_buffers(input, sharding, output),
        None => pipelined_buffers(card, input, output).unwrap_or_else(|| interleaved_buffers(card, input, output)),
    };
    card.run(bytes);
    Ok(())
}

/// As [`untilize`], for the ops that ask for the pipelined program even if there is padding.
pub(super) fn untilize_pipelined(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    match pipelined_buffers(card, input, output) {
        Some(bytes) => card.run(bytes),
        None => untilize(card, input, output)?,
    }
    Ok(())
}

/// The program that drops padding, which some ops use even if there is none.
pub(super) fn unpad(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    ensure!(
        input.rank() > 1 || untilized(input, output).sharding().is_none_or(|sharding| sharding.shard[0] == 1),
        Refused: "it has to untilize a vector into shards, which have to be width shards; or interleave it"
    );
    if let Some(sharding) = input.sharding() {
        let tiles = unpadded_shard_tiles(input, sharding, output)?;
        card.run(tiles * output.tile_bytes());
        return Ok(());
    }
    let tiles = Tiles::of_matrix(input);
    let row = tiles.width * (input.tile_bytes() + output.tile_bytes());
    let wants_blocks = row >= card.free_l1() || tiles.prefers_blocks(Tiles::of_all(input).height, card.chip().cores);
    card.run(if wants_blocks && !output.is_sharded() { block_buffers(card, input, output) } else { row });
    Ok(())
}

/// The output tiles that a core buffers while it drops the padding of its shard.
fn unpadded_shard_tiles(input: &TensorSpec, sharding: Sharding, output: &TensorSpec) -> Result<u64> {
    let by_height = sharding.kind == ShardKind::Height;
    let keeps_kind = output.shard_kind() == Some(sharding.kind);
    ensure!(
        !output.is_sharded() || by_height == (output.shard_kind() == Some(ShardKind::Height)),
        Refused: "it has to drop the padding of {input} into other shards, but both or neither have to be height-sharded"
    );
    let takes_batches = match sharding.kind {
        ShardKind::Height | ShardKind::Nd => true,
        ShardKind::Width => keeps_kind,
        ShardKind::Block => false,
    };
    ensure!(
        takes_batches || matrices(input) == 1,
        Refused: "it has to drop the padding of {} matrices in {input}, but with these shards there may be only one; \
                  shard it by height, or interleave it",
        matrices(input)
    );
    let [height, width] = sharding.shard_tiles();
    if !output.is_sharded() {
        return Ok(2 * width);
    }
    let matrices_in_shard = if by_height { (sharding.shard[0] / input.padded_dim(-2)).max(1) } else { matrices(input) };
    Ok(2 * (height * width / matrices_in_shard))
}

fn shard_buffers(input: &TensorSpec, sharding: Sharding, output: &TensorSpec) -> u64 {
    if input.is_in_l1() && input.same_memory_config(output) {
        return 0;
    }
    let [height, width] = sharding.shard_tiles();
    let is_read_in_place = input.is_in_l1() && is_evenly_sharded(input);
    let read = if is_read_in_place { 0 } else { input.tile_bytes() };
    height.min(2) * width * (read + output.tile_bytes())
}

/// The buffers of the pipelined program, if it takes these tensors. It doubles each buffer that it has room to.
fn pipelined_buffers(card: &Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Option<u64> {
    let is_whole = is_whole_tiles(input);
    let takes_type = input.dtype() == DType::Bf16 || (input.dtype() == DType::Bfp8 && is_whole);
    if !takes_type || input.is_sharded() || output.is_sharded() {
        return None;
    }
    let Tiles { height, width } = Tiles::of_all(input);
    let cores = card.chip().cores;
    let tiles = match height {
        1 if is_whole => width.div_ceil(cores),
        _ if width > WIDEST_PIPELINED_ROW => return None,
        _ if is_whole => width / largest_divisor(width, (cores / height).max(1)),
        _ => width,
    };
    let [read, written] = match card.free_l1() / (tiles * output.tile_bytes()) {
        0 | 1 => return None,
        2 => [1, 1],
        3 => [2, 1],
        _ => [2, 2],
    };
    Some(tiles * (read * input.tile_bytes() + written * output.tile_bytes()))
}

fn interleaved_buffers(card: &Card<'_>, input: &TensorSpec, output: &TensorSpec) -> u64 {
    let tiles = Tiles::of_all(input);
    let cores = card.chip().cores;
    let pair = input.tile_bytes() + output.tile_bytes();
    if !output.is_sharded() && (tiles.width * pair >= card.free_l1() || tiles.prefers_blocks(tiles.height, cores)) {
        return block_buffers(card, input, output);
    }
    let budget = half_l1(card.chip());
    if 2 * tiles.width * input.tile_bytes() <= budget {
        let depth = if tiles.height > cores { 2 } else { 1 };
        return depth * tiles.width * pair;
    }
    if tiles.height == 1 && !output.is_sharded() {
        return 2 * pair;
    }
    // One core takes the rows in equal pieces.
    let page_tiles = (output.page_bytes() / output.element_bytes()).div_ceil(TILE);
    largest_divisor(page_tiles, (budget / pair).max(1)) * pair
}

fn block_buffers(card: &Card<'_>, input: &TensorSpec, output: &TensorSpec) -> u64 {
    let pair = input.tile_bytes() + output.tile_bytes();
    Tiles::of_matrix(input).buffered(card.chip().cores, card.free_l1() / pair) * pair
}
