//! Padding, and filling the padding of tiles.

use ttnn_tensor::tensor::DType;

use super::{Route, ensure_aligned_shard_rows, half_l1, has_split_rows, is_whole_tiles, matrices, row_bytes};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::{ShardKind, TILE, TensorSpec};

/// Short rows are read in batches of at least this many bytes.
const BATCH_BYTES: u64 = 2048;
/// The most batches that a core buffers.
const MOST_BATCHES: u64 = 16;

/// `edges` has the elements before and after each dimension.
pub(in crate::ops::ttnn::movement) fn pad_rule(
    card: &mut Card<'_>,
    input: &TensorSpec,
    edges: &[(usize, usize)],
    is_multicore: bool,
) -> Result<()> {
    let result = card.result();
    if input.shape() == result.shape() {
        return Ok(());
    }
    let padded = input.with_shape(result.shape());
    // Dimensions before the last four are padded first, in the input's memory and shards.
    let pads_outer = edges.iter().rev().skip(3).any(|&edge| edge != (0, 0)) && input.rank() > 4;
    if pads_outer && input.is_sharded() {
        padded.ensure_placeable()?;
    }
    let output = padded.placed_like(result);
    if input.is_tiled() {
        ensure!(
            edges.iter().all(|&(before, _)| before == 0),
            Refused: "it pads before the start of a tiled tensor; that takes a row-major one"
        );
        return pad_tiles(card, input, output);
    }
    let shifts_rows = edges.last().is_some_and(|&(before, _)| before != 0);
    let mut route = Route::new(input);
    route.then(output, |card, input, output| pad_rows(card, input, output, shifts_rows, is_multicore));
    route.into_result(card)
}

/// Writes a value into the padding of a tensor's tiles, in place.
pub(in crate::ops) fn fill_padding(card: &mut Card<'_>, tensor: &TensorSpec) -> Result<()> {
    if is_whole_tiles(tensor) || !tensor.is_tiled() {
        return Ok(());
    }
    if tensor.dtype().is_block_float() {
        let mut route = Route::new(tensor);
        route.cast(DType::Bf16);
        let widened = route.into_temporary(card)?;
        return fill_padding(card, &widened);
    }
    ensure!(
        tensor.dtype() != DType::U8,
        Refused: "it has to fill the tile padding of {tensor}, which takes elements of 16 or 32 bits"
    );
    ensure!(
        !(tensor.is_sharded() && tensor.is_in_l1()) || matrices(tensor) == 1,
        Refused: "it has to fill the tile padding of {} matrices in {tensor}, but a sharded tensor may have only one; \
                  interleave it",
        matrices(tensor)
    );
    let masks = [-1, -2].iter().filter(|&&dim| !tensor.dim(dim).is_multiple_of(TILE)).count() as u64;
    card.run((4 + masks) * tensor.tile_bytes());
    Ok(())
}

fn pad_tiles(card: &mut Card<'_>, input: &TensorSpec, output: TensorSpec) -> Result<()> {
    fill_padding(card, input)?;
    // The tiles are then only relabelled.
    if input.tiles() == output.tiles() {
        return Ok(());
    }
    ensure!(input.rank() > 1, Refused: "it pads a tiled vector beyond its last tile; that takes a row-major one, or rank 2");
    let mut route = Route::new(input);
    if input.dtype() == DType::Bfp8 {
        route.cast(DType::Bf16);
        route.hold();
    }
    route.then(output.with_dtype(route.end().dtype()), |card, input, _| {
        ensure_paddable(input)?;
        card.run(3 * input.tile_bytes());
        Ok(())
    });
    route.cast(input.dtype());
    route.into_result(card)
}

fn ensure_paddable(input: &TensorSpec) -> Result<()> {
    ensure!(
        !matches!(input.dtype(), DType::U8 | DType::Bfp4),
        Refused: "its elements are {}, but they have to be bfp8, or have 16 or 32 bits",
        input.dtype()
    );
    Ok(())
}

fn pad_rows(
    card: &mut Card<'_>,
    input: &TensorSpec,
    output: &TensorSpec,
    shifts_rows: bool,
    is_multicore: bool,
) -> Result<()> {
    ensure_paddable(input)?;
    ensure_aligned_shard_rows("input", input)?;
    ensure_aligned_shard_rows("result", output)?;
    ensure!(
        output.rank() == 4 || !has_split_rows(output) || row_bytes(output).is_multiple_of(output.page_bytes()),
        Refused: "the shards of its result do not divide its rows evenly, which takes a tensor of rank 4"
    );
    let chip = card.chip();
    let row = row_bytes(output).next_multiple_of(chip.l1_alignment);
    let shard_height = |tensor: &TensorSpec| tensor.sharding().map(|it| it.shard[0]);
    let stays_on_cores = [input, output].iter().all(|side| side.shard_kind() == Some(ShardKind::Height))
        && (shard_height(output) >= shard_height(input) || input.dim(-1) != output.dim(-1));
    if stays_on_cores || !(is_multicore || input.is_sharded()) {
        card.run(row);
        return Ok(());
    }
    let batch = BATCH_BYTES.next_multiple_of(row);
    let budget = half_l1(chip);
    ensure!(batch <= budget, Refused: "its result has rows of {row} B, but they may have at most {budget} B; tile it");
    // One row holds the padding value, and another realigns what is read.
    let spare_rows = if shifts_rows || !row.is_multiple_of(chip.dram_alignment) { 2 } else { 1 };
    let bytes = (budget / batch).min(MOST_BATCHES) * batch + spare_rows * row.next_multiple_of(chip.dram_alignment);
    card.run(bytes);
    Ok(())
}
