//! Concatenation.

use ttnn_tensor::tensor::{DType, Shape};

use super::blocks::Tiles;
use super::untilize::{unpad, untilized};
use super::{Route, half_l1, has_split_rows, is_whole_tiles, row_bytes, share_cores};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, TILE, TensorSpec};

/// The most inputs of the program that joins padded tiles side by side.
const MOST_PADDED_INPUTS: usize = 32;
const MOST_BLOCK_SHARDED_INPUTS: usize = 16;

pub(in crate::ops::ttnn::movement) fn concat_rule(
    card: &mut Card<'_>,
    inputs: &[&TensorSpec],
    axis: usize,
) -> Result<()> {
    let result = card.result();
    // Counted from the end, as a dimension may be added in front.
    let axis = axis as isize - result.rank() as isize;
    let mut inputs: Vec<TensorSpec> = inputs.iter().map(|&input| input.clone()).collect();
    if let [only] = &inputs[..] {
        let mut route = Route::new(only);
        route.move_to(result);
        return route.into_result(card);
    }
    let cuts_tiles = inputs.iter().any(|it| it.is_tiled() && (it.dim(axis) != it.padded_dim(axis) || it.rank() == 1));
    if cuts_tiles && let Some(bytes) = padded_buffers(card, &inputs, axis, result) {
        card.allocate_results();
        return join_checked(card, &inputs, bytes);
    }
    let has_odd_rows = axis == -1 && inputs.iter().any(|it| !row_bytes(it).is_multiple_of(it.alignment()));
    let transposes = has_odd_rows && (cuts_tiles || !inputs[0].is_tiled());
    if transposes && result.dim(-2) * result.element_bytes() > card.chip().circular_buffer_limit() {
        // The library slices such tall inputs, and joins the slices.
        card.unchecked();
        return Ok(());
    }
    if cuts_tiles {
        for input in &mut inputs {
            ensure!(
                input.is_tiled(),
                Refused: "it joins tiled inputs within their tiles, so all have to be tiled, but one is {input}"
            );
            let mut route = Route::new(input);
            route.then(untilized(input, input), unpad);
            *input = route.into_temporary(card)?;
        }
    }
    let mut route = if transposes { transposed_join(card, inputs, result)? } else { join(card, inputs, axis, result)? };
    if cuts_tiles {
        route.tilize();
    }
    route.into_result(card)
}

/// The buffers of the program that joins padded tiles side by side, if it takes these tensors and has the room.
fn padded_buffers(card: &Card<'_>, inputs: &[TensorSpec], axis: isize, result: &TensorSpec) -> Option<u64> {
    let takes_inputs = inputs.len() <= MOST_PADDED_INPUTS
        && matches!(inputs[0].dtype(), DType::Bf16 | DType::F32)
        && inputs.iter().all(|input| input.is_tiled() && !input.is_sharded());
    if !takes_inputs || axis != -1 || result.rank() < 2 || result.is_sharded() {
        return None;
    }
    let tiles: u64 = inputs.iter().chain([result]).map(|tensor| Tiles::of_matrix(tensor).width).sum();
    let bytes = 3 * tiles * inputs[0].tile_bytes();
    let pending = if result.is_in_l1() { result.footprint().bytes_per_bank } else { 0 };
    (bytes.saturating_add(pending) <= card.free_l1()).then_some(bytes)
}

/// Rows that are not aligned cannot be put side by side, so they are joined as columns.
fn transposed_join(card: &mut Card<'_>, mut inputs: Vec<TensorSpec>, result: &TensorSpec) -> Result<Route<'static>> {
    if result.is_sharded() || inputs.iter().any(TensorSpec::is_sharded) {
        card.unchecked();
        return Ok(Route::new(result));
    }
    for input in &mut inputs {
        let mut route = Route::new(&as_matrices(input));
        transpose(&mut route);
        *input = route.into_temporary(card)?;
    }
    let mut route = join(card, inputs, -2, result)?;
    transpose(&mut route);
    Ok(route)
}

fn as_matrices(tensor: &TensorSpec) -> TensorSpec {
    if tensor.rank() == 1 { tensor.with_shape(&[1, tensor.element_count()]) } else { tensor.clone() }
}

fn transpose(route: &mut Route<'_>) {
    let rank = route.end().rank();
    let mut order: Shape = (0..rank).collect();
    order.swap(rank - 2, rank - 1);
    let place = route.end().clone();
    route.permute(&order, &place);
}

/// Brings the inputs into a form that a program joins, and plans the way from there to the memory of `place`.
fn join(card: &mut Card<'_>, mut inputs: Vec<TensorSpec>, axis: isize, place: &TensorSpec) -> Result<Route<'static>> {
    let first = inputs[0].clone();
    if let Some(mut sharding) = first.sharding() {
        let is_in_l1 = inputs.iter().all(TensorSpec::is_in_l1) && (place.is_in_l1() || !place.is_sharded());
        if !is_in_l1 && (first.is_tiled() || !(has_split_rows(&first) || has_split_rows(place))) {
            return Ok(join_to(inputs, axis, place, join_pages));
        }
        if is_in_l1 && place.is_sharded() {
            return Ok(join_to(inputs, axis, place, move |card, inputs, output| {
                join_shards(card, inputs, axis, output)
            }));
        }
        if is_in_l1 && grows_shards(sharding.kind, axis) {
            let side = usize::from(axis == -1);
            sharding.shard[side] = inputs.iter().filter_map(TensorSpec::sharding).map(|it| it.shard[side]).sum();
            let grown = first.sharded_in(MemoryKind::L1, sharding);
            let mut route =
                join_to(inputs, axis, &grown, move |card, inputs, output| join_shards(card, inputs, axis, output));
            route.move_to(place);
            return Ok(route);
        }
        let staging = if is_in_l1 { place.clone() } else { place.interleaved_in(MemoryKind::Dram) };
        for input in &mut inputs {
            let mut route = Route::new(input);
            route.move_to(&staging);
            *input = route.into_temporary(card)?;
        }
    }
    let is_tiled = first.is_tiled() && inputs.iter().all(|input| input.is_tiled() || is_whole_tiles(input));
    for input in &mut inputs {
        let mut route = Route::new(input);
        if is_tiled {
            route.tilize();
        } else {
            route.untilize();
        }
        *input = route.into_temporary(card)?;
    }
    let writes_in_place = is_tiled || !has_split_rows(place);
    let staging = if writes_in_place { place.clone() } else { place.interleaved_in(MemoryKind::Dram) };
    let mut route = join_to(inputs, axis, &staging, join_pages);
    route.move_to(place);
    Ok(route)
}

/// A route that starts with `program`, which joins `inputs` in the memory of `place`.
fn join_to(
    inputs: Vec<TensorSpec>,
    axis: isize,
    place: &TensorSpec,
    program: impl FnOnce(&mut Card<'_>, &[TensorSpec], &TensorSpec) -> Result<()> + 'static,
) -> Route<'static> {
    let first = &inputs[0];
    let mut shape = Shape::from_slice(first.shape());
    shape[first.rank() - axis.unsigned_abs()] = inputs.iter().map(|input| input.dim(axis) as usize).sum();
    let output = first.with_shape(&shape).placed_like(place);
    let mut route = Route::new(first);
    route.then(output, move |card, _, output| program(card, &inputs, output));
    route
}

/// Whether joining along `axis` only makes each core's shard longer.
fn grows_shards(kind: ShardKind, axis: isize) -> bool {
    matches!((axis, kind), (-1, ShardKind::Height | ShardKind::Block) | (-2, ShardKind::Width | ShardKind::Block))
}

fn join_pages(card: &mut Card<'_>, inputs: &[TensorSpec], output: &TensorSpec) -> Result<()> {
    let page = output.page_bytes().next_multiple_of(inputs[0].alignment().max(output.alignment()));
    let depth = if 2 * page > half_l1(card.chip()) { 1 } else { 2 };
    join_checked(card, inputs, depth * page)
}

fn join_shards(card: &mut Card<'_>, inputs: &[TensorSpec], axis: isize, output: &TensorSpec) -> Result<()> {
    let first = &inputs[0];
    let Some(sharding) = first.sharding() else { return join_pages(card, inputs, output) };
    ensure!(
        output.shard_kind() == Some(sharding.kind) && share_cores(first, output),
        Refused: "its result has to be interleaved, or sharded the same way and over the same cores as its inputs"
    );
    ensure!(
        grows_shards(sharding.kind, axis),
        Refused: "a sharded result takes height or block shards joined along the last dimension, \
                  or width or block shards joined along the one before; otherwise it has to be interleaved"
    );
    ensure!(
        sharding.kind != ShardKind::Block || inputs.len() <= MOST_BLOCK_SHARDED_INPUTS,
        Refused: "it has {} block-sharded inputs, but may have at most {MOST_BLOCK_SHARDED_INPUTS}",
        inputs.len()
    );
    if first.rank() == 1 && sharding.kind != ShardKind::Block {
        return join_pages(card, inputs, output);
    }
    // Two tiled inputs are transposed, joined and transposed back, a row of tiles at a time.
    let is_transposed = inputs.len() == 2 && first.is_tiled() && sharding.kind == ShardKind::Height;
    let row = output.padded_dim(-1) / TILE * output.tile_bytes();
    join_checked(card, inputs, if is_transposed { 3 * row } else { 0 })
}

/// Runs a joining program with `bytes` of circular buffers, if the inputs are alike.
fn join_checked(card: &mut Card<'_>, inputs: &[TensorSpec], bytes: u64) -> Result<()> {
    let first = &inputs[0];
    for input in inputs {
        ensure!(
            input.dtype() == first.dtype() && input.is_tiled() == first.is_tiled(),
            Refused: "it joins {first} and {input}, but all inputs have to have one element type and one layout"
        );
        ensure!(
            input.shard_kind() == first.shard_kind() && (!first.is_sharded() || share_cores(first, input)),
            Refused: "it joins {first} and {input}, but all inputs have to be interleaved, \
                      or all sharded the same way over the same cores"
        );
    }
    card.run(bytes);
    Ok(())
}
