//! Reshapes that copy.

use ttnn_tensor::tensor::DType;

use super::convert::{shard, unshard};
use super::page_map::{Matrices, map_row_bytes};
use super::{Route, fill_padding, has_split_rows, row_bytes, unsharded};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, TILE, TensorSpec};

/// The output rows that a core stages, if they are not aligned and it has the room.
const STAGED_ROWS: u64 = 8;

pub(in crate::ops::ttnn::movement) fn reshape_rule(card: &mut Card<'_>, input: &TensorSpec) -> Result<()> {
    let result = card.result();
    let is_relabelled = input.shape() != result.shape() && result.rank() > 1 && keeps_pages(input, result);
    if is_relabelled && !input.is_tiled() && has_split_rows(input) {
        ensure!(
            input.page_bytes() > row_bytes(input) || row_bytes(input).is_multiple_of(input.page_bytes()),
            Refused: "it is a view of {input}, so the shards have to divide the rows evenly"
        );
    }
    let mut route = Route::new(input);
    route.reshape(result);
    route.into_result(card)
}

impl Route<'_> {
    /// Goes on to the shape, the memory and the sharding of `model`. A view takes no program.
    pub(in crate::ops) fn reshape(&mut self, model: &TensorSpec) {
        let input = self.end().clone();
        let output = input.with_shape(model.shape()).placed_like(model);
        if input.shape() == model.shape() {
            self.move_to(model);
        } else if keeps_pages(&input, model) {
            self.relabel(output);
        } else if [&input, model].into_iter().any(|side| side.shard_kind() == Some(ShardKind::Nd)) {
            self.interleave_in(MemoryKind::Dram);
            self.reshape(&model.interleaved_in(MemoryKind::Dram));
            self.move_to(model);
        } else if !input.is_tiled() {
            if input.is_sharded() {
                self.then(unsharded(&input), unshard);
                self.hold();
            }
            self.then(unsharded(&output), copy_rows);
            shard_like(self, model);
        } else if input.dtype().is_block_float() {
            // Elements that share an exponent cannot be moved one by one.
            if input.is_sharded() && model.is_sharded() {
                self.then(unsharded(&input), unshard);
            }
            self.cast(DType::Bf16);
            self.hold();
            self.then(unsharded(&output).with_dtype(DType::Bf16), |card, input, output| {
                copy_tiles(card, input, output)?;
                fill_padding(card, output)
            });
            self.cast(input.dtype());
            shard_like(self, model);
        } else {
            self.then(output, copy_tiles);
        }
    }
}

/// Whether the library only relabels the input.
fn keeps_pages(input: &TensorSpec, result: &TensorSpec) -> bool {
    let heights = [input.dim(-2), result.dim(-2)];
    let keeps_padding = heights[0] == heights[1] || heights.iter().all(|height| height.is_multiple_of(TILE));
    let keeps_place = input.is_sharded() == result.is_sharded() && input.is_in_l1() == result.is_in_l1();
    keeps_place && input.dim(-1) == result.dim(-1) && (keeps_padding || !input.is_tiled())
}

fn shard_like(route: &mut Route<'_>, result: &TensorSpec) {
    match result.sharding() {
        Some(sharding) if sharding.kind == ShardKind::Height && sharding.is_rectangle() => {
            route.then(route.end().placed_like(result), shard);
        }
        // Other shards the library widens to what it can write, or gives up.
        _ => route.move_to(result),
    }
}

fn ensure_movable(input: &TensorSpec) -> Result<()> {
    ensure!(
        !matches!(input.dtype(), DType::U8 | DType::U16),
        Refused: "it has to copy {} elements, but only floats and 32-bit integers can be reshaped by a copy",
        input.dtype()
    );
    Ok(())
}

fn copy_tiles(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    ensure_movable(input)?;
    let row = map_row_bytes(input, output);
    let map = card.buffer(MemoryKind::Dram, output.tiles(), row);
    // Each cached program has a map of its own, and tensors of another type or place get another program.
    let sides = [input, output].map(|side| (Matrices::of(side), side.memory(), side.sharding().map(|it| it.shard)));
    card.keep(("page map", sides, input.dtype()), &map);
    card.run(row + 2 * input.tile_bytes());
    Ok(())
}

fn copy_rows(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    ensure_movable(input)?;
    let read = row_bytes(input);
    let written = row_bytes(output);
    let is_aligned = |bytes: u64| bytes.is_multiple_of(16);
    // Both data movers of a core work, each with its own buffers, if no row has to be shared between them.
    let rows_nest = read.is_multiple_of(written) || written.is_multiple_of(read);
    let movers = if rows_nest && (is_aligned(written) || output.is_in_l1()) { 2 } else { 1 };
    let sources = 2 * (read.next_multiple_of(64) + 64);
    let slot = written.next_multiple_of(64) + 16;
    let room = (card.free_l1() / movers).saturating_sub(sources) / slot;
    let slots = if is_aligned(read) && is_aligned(written) { 1 } else { room.clamp(1, STAGED_ROWS) };
    card.run(movers * (sources + slots * slot));
    Ok(())
}
