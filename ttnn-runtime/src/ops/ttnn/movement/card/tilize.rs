//! The programs that turn rows into tiles.

use ttnn_tensor::tensor::DType;

use super::blocks::Tiles;
use super::{Route, ensure_aligned_shard_rows, has_split_rows, is_whole_tiles, matrices};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, Sharding, TILE, TensorSpec};

/// Turns rows into tiles, which it pads and may give another element type.
pub(in crate::ops) fn tilize(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    if is_whole_tiles(input) {
        ensure_aligned_shard_rows("input", input)?;
    } else {
        ensure!(
            input.dtype() != DType::U8,
            Refused: "it has to pad {input} to whole tiles, which takes elements of 16 or 32 bits"
        );
    }
    let buffers = Buffers::new(card, input, output);
    let within_shards = buffers_within_shards(input, output);
    let pads_width_shards = within_shards.is_some() && has_split_rows(input) && !is_whole_tiles(input);
    if input.is_sharded() && !buffers.holds_a_row() && !pads_width_shards {
        // Only interleaved tensors can be cut into blocks.
        let mut route = Route::new(input);
        route.interleave_in(MemoryKind::Dram);
        route.hold();
        route.then(output.interleaved_in(MemoryKind::Dram), |card, input, output| {
            card.run(Buffers::new(card, input, output).for_blocks());
            Ok(())
        });
        route.move_to(output);
        return route.into_allocated(card);
    }
    if let Some(bytes) = within_shards {
        card.run(bytes);
        return Ok(());
    }
    let prefers_blocks =
        !input.is_sharded() && buffers.tiles.prefers_blocks(Tiles::of_all(output).height, buffers.cores);
    card.run(if prefers_blocks || !buffers.holds_a_row() { buffers.for_blocks() } else { buffers.for_rows() });
    Ok(())
}

impl Route<'_> {
    /// As [`tilize`](Self::tilize), for an op that gives the padding a value. Whole tiles take no shortcut then.
    pub(in crate::ops) fn pad_to_tiles(&mut self) {
        let input = self.end();
        let (false, Some(from)) = (input.is_tiled(), input.sharding()) else { return self.tilize() };
        let output = input.with_tiles(true);
        if input.is_in_l1() && pads_only_height(input, from) {
            let to = Sharding { shard: [output.matrix()[0], from.shard[1]], ..from };
            self.then(output.sharded_in(MemoryKind::L1, to), move |card, input, _| {
                card.run(padding_buffers(input, to));
                Ok(())
            });
        } else {
            self.then(output, |card, input, output| {
                card.run(Buffers::new(card, input, output).for_rows());
                Ok(())
            });
        }
    }
}

/// The buffers of a program in which each core tilizes its own shard, if there is one for these tensors.
fn buffers_within_shards(input: &TensorSpec, output: &TensorSpec) -> Option<u64> {
    let from = input.sharding()?;
    if !input.is_in_l1() || !output.is_in_l1() {
        return None;
    }
    let Some(to) = output.sharding() else {
        let is_tiled_shard = from.kind == ShardKind::Height && from.shard.iter().all(|side| side.is_multiple_of(TILE));
        return is_tiled_shard.then(|| from.shard_tiles()[1] * output.tile_bytes());
    };
    if input.shard_kind() != output.shard_kind() {
        return None;
    }
    let has_tiled_shards = input.dim(-2).is_multiple_of(TILE) && from.shard[1].is_multiple_of(TILE);
    if is_whole_tiles(input) || has_tiled_shards {
        return Some(0);
    }
    // Height shards are padded as rows first, and then are whole tiles too.
    if from.kind == ShardKind::Height {
        return Some(input.page_bytes());
    }
    pads_only_height(input, from).then(|| padding_buffers(input, to))
}

/// Whether `input` is width-sharded, and its shards end where its tiles will.
fn pads_only_height(input: &TensorSpec, sharding: Sharding) -> bool {
    let width = input.dim(-1);
    sharding.kind == ShardKind::Width
        && width.next_multiple_of(sharding.shard[1].max(1)) == width.next_multiple_of(TILE)
}

/// The buffers with which each core pads its own columns to the shards `to`.
fn padding_buffers(input: &TensorSpec, to: Sharding) -> u64 {
    let [height, width] = to.shard_tiles();
    2 * (height * width / matrices(input)) * input.tile_bytes() + input.page_bytes()
}

/// The circular buffers of the programs that read any page from anywhere.
struct Buffers {
    tiles: Tiles,
    cores: u64,
    /// An input tile and an output tile.
    pair: u64,
    /// What blocks need besides, for each tile: one of its rows.
    staging: u64,
    slack: u64,
    free: u64,
    /// The room that a sharded output takes, which the library overlooks when it chooses a program.
    overlooked: u64,
}

impl Buffers {
    fn new(card: &Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Self {
        Self {
            tiles: Tiles::of_matrix(output),
            cores: card.chip().cores,
            pair: input.tile_bytes() + output.tile_bytes(),
            staging: input.tile_bytes() / TILE,
            slack: 2 * card.chip().dram_alignment,
            free: card.free_l1(),
            overlooked: if output.is_sharded() && output.is_in_l1() { output.footprint().bytes_per_bank } else { 0 },
        }
    }

    fn holds_a_row(&self) -> bool {
        self.tiles.width * (self.pair + self.staging) + self.slack < self.free + self.overlooked
    }

    fn for_rows(&self) -> u64 {
        self.tiles.width * self.pair
    }

    fn for_blocks(&self) -> u64 {
        let per_tile = self.pair + self.staging;
        let room = self.free.saturating_sub(self.slack) / per_tile;
        self.tiles.buffered(self.cores, room) * per_tile + self.slack
    }
}
