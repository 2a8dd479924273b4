//! Repeats. The library has pipelined programs for most, and plain ones for the rest. Each repeats one dimension.

use ttnn_tensor::tensor::{DType, Shape};

use super::convert::shard;
use super::untilize::{untilize_pipelined, untilized};
use super::{Route, has_split_rows, is_evenly_sharded, is_whole_tiles, row_bytes, share_cores, tilize, unsharded};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, TensorSpec, gcd};

/// The pages that a pipelined program buffers, if it has the room.
const PIPELINE_DEPTH: u64 = 8;
/// What a plain program adds to each buffer, so that it can align its reads.
const SLACK: u64 = 128;

pub(in crate::ops::ttnn::movement) fn repeat_rule(card: &mut Card<'_>, input: &TensorSpec) -> Result<()> {
    let result = card.result();
    let mut shape: Shape = std::iter::repeat_n(1, result.rank().saturating_sub(input.rank())).collect();
    shape.extend_from_slice(input.shape());
    let input = input.with_shape(&shape);
    let output = input.with_shape(result.shape()).placed_like(result);
    let mut route = Route::new(&input);
    if input.shape() == output.shape() {
        route.move_to(&output);
    } else if is_pipelined(card, &input, &output) {
        plan_pipelined(&mut route, &input, &output);
    } else {
        plan_plain(&mut route, &input, &output);
    }
    route.into_result(card)
}

/// The shape after each program, from the last dimension to the first.
fn stages(input: &TensorSpec, output: &TensorSpec) -> Vec<Shape> {
    let mut shape = Shape::from_slice(input.shape());
    let mut stages = Vec::new();
    for (dim, &extent) in output.shape().iter().enumerate().rev() {
        if shape[dim] != extent {
            shape[dim] = extent;
            stages.push(shape.clone());
        }
    }
    stages
}

fn keeps_matrix(input: &TensorSpec, output: &TensorSpec) -> bool {
    input.dim(-1) == output.dim(-1) && input.dim(-2) == output.dim(-2)
}

/// Whether the pipelined programs have to work on rows.
fn needs_rows(input: &TensorSpec, output: &TensorSpec) -> bool {
    !input.is_tiled() || !(is_whole_tiles(input) || keeps_matrix(input, output))
}

/// Whether its pages are those that it would have if it were interleaved.
fn has_plain_pages(tensor: &TensorSpec) -> bool {
    !tensor.is_sharded()
        || (is_evenly_sharded(tensor) && (tensor.is_tiled() || tensor.page_bytes() == row_bytes(tensor)))
}

/// Whether the plain programs read the shards where they are, since no copy of an element goes to another core.
fn repeats_within_shards(input: &TensorSpec, output: &TensorSpec) -> bool {
    let Some(sharding) = input.sharding() else { return false };
    let mut repeated = (0..input.rank()).filter(|&dim| input.shape()[dim] != output.shape()[dim]);
    let (Some(dim), None) = (repeated.next(), repeated.next()) else { return false };
    let last = input.rank() - 1;
    let is_local = if dim == last {
        last > 0 && (input.is_tiled() || !has_split_rows(input))
    } else {
        sharding.shard[0].is_multiple_of(input.shape()[dim..last].iter().product::<usize>() as u64)
    };
    let keeps_cores =
        !output.is_sharded() || (output.shard_kind() == Some(sharding.kind) && share_cores(input, output));
    is_local && keeps_cores && is_evenly_sharded(input) && (is_whole_tiles(input) || !input.is_tiled())
}

fn is_pipelined(card: &Card<'_>, input: &TensorSpec, output: &TensorSpec) -> bool {
    if !(2..=4).contains(&input.rank()) {
        return false;
    }
    if !needs_rows(input, output) {
        return true;
    }
    let widens_shards = input.sharding().is_some_and(|it| it.grid[1] > it.grid[0])
        && output.is_sharded()
        && input.dim(-1) != output.dim(-1);
    let prefers_plain = (widens_shards || !has_plain_pages(input)) && repeats_within_shards(input, output);
    if input.dtype() == DType::Bfp8 || (prefers_plain && !input.is_tiled()) {
        return false;
    }
    let in_l1 = |tensor: &TensorSpec| if tensor.is_in_l1() { tensor.footprint().bytes_per_bank } else { 0 };
    let rows = unsharded(output).with_tiles(false);
    let pending = in_l1(&rows);
    let row = rows.aligned_page_bytes();
    2 * row + pending + in_l1(input) <= card.chip().circular_buffer_limit() && row + pending <= card.free_l1()
}

fn plan_pipelined(route: &mut Route<'_>, input: &TensorSpec, output: &TensorSpec) {
    let is_untilized = input.is_tiled() && needs_rows(input, output);
    if input.is_sharded() && (is_untilized || !has_plain_pages(input)) {
        route.interleave_in(MemoryKind::Dram);
    }
    if is_untilized {
        route.then(untilized(route.end(), route.end()), untilize_pipelined);
    }
    for shape in stages(input, output) {
        let repeated = route.end().with_shape(&shape);
        let stage = if shape[..] != *output.shape() {
            unsharded(&repeated)
        } else if has_plain_pages(output) && !is_untilized {
            output.clone()
        } else {
            repeated.placed_like(&unsharded(output))
        };
        route.then(stage, repeat_pipelined);
    }
    if is_untilized {
        route.tilize();
    }
    route.move_to(output);
}

fn repeat_pipelined(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    let page = input.aligned_page_bytes().max(output.aligned_page_bytes());
    let depth = if !input.is_tiled() {
        (card.free_l1() / page / 2 * 2).clamp(1, PIPELINE_DEPTH)
    } else if output.is_in_l1() && output.shard_kind() != Some(ShardKind::Block) && keeps_matrix(input, output) {
        // Each tile is written straight to all its places.
        1
    } else {
        PIPELINE_DEPTH
    };
    card.run(depth * page);
    Ok(())
}

fn plan_plain(route: &mut Route<'_>, input: &TensorSpec, output: &TensorSpec) {
    let stays_sharded = repeats_within_shards(input, output);
    if input.is_sharded() && !stays_sharded {
        route.interleave_in(MemoryKind::L1);
    }
    if !is_whole_tiles(input) {
        route.untilize();
    }
    let place = if stays_sharded { output.clone() } else { unsharded(output) };
    for shape in stages(input, output) {
        route.then(route.end().with_shape(&shape).placed_like(&place), repeat_plain);
    }
    if input.is_tiled() && !route.end().is_tiled() {
        route.then(place, tilize);
    }
    if output.is_sharded() && !stays_sharded {
        route.then(output.clone(), shard);
    }
}

fn repeat_plain(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    if input.is_tiled() {
        card.run(input.tile_bytes() + SLACK);
        return Ok(());
    }
    ensure!(
        input.dtype() != DType::U8,
        Refused: "it repeats {input} row by row, which for this shape and place takes elements of 16 or 32 bits"
    );
    let row = row_bytes(input);
    // Copies of a row are put side by side until they make whole words of 16 bytes.
    let copies = if input.dim(-1) == output.dim(-1) { 1 } else { 16 / gcd(row, 16) };
    let buffers = if input.is_sharded() || output.is_sharded() { 1 } else { 2 };
    card.run(buffers * (copies * row + SLACK));
    Ok(())
}
