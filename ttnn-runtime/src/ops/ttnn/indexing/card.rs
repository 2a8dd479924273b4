//! What a card does for an embedding.

use ttnn_tensor::tensor::DType;

use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::movement::card::Route;
use crate::target::{ShardKind, TILE, TensorSpec};

/// A longer row of the table is read in pieces.
const BUFFER_BUDGET: u64 = 1 << 20;
/// Rows of up to this many tiles are buffered twice. It is also the length of a piece.
const SHORT_ROW_TILES: u64 = 64;

pub(super) fn embedding_rule(card: &mut Card<'_>, indices: &TensorSpec, table: &TensorSpec) -> Result<()> {
    let result = card.result().clone();
    if !table.is_tiled() {
        card.touches(table, result.footprint().data_bytes);
    }
    let mut route = Route::new(table);
    route.untilize();
    route.hold();
    // Otherwise rows are looked up first, and tilized after.
    let fills_tiles =
        result.is_tiled() && indices.padded_dim(-1).is_multiple_of(TILE) && table.dim(-1).is_multiple_of(TILE);
    let found = result.with_dtype(route.end().dtype()).with_tiles(fills_tiles && !indices.is_tiled());
    route.then(found, move |card, table, found| {
        ensure_operands(indices, table)?;
        ensure_shards(indices, found, fills_tiles)?;
        card.run(if found.is_tiled() {
            tile_buffers(indices, found)
        } else {
            row_buffers(card, indices, table, found)
        });
        Ok(())
    });
    if result.is_tiled() {
        route.tilize();
        route.cast(result.dtype());
    }
    route.into_result(card)
}

fn ensure_operands(indices: &TensorSpec, table: &TensorSpec) -> Result<()> {
    ensure!(
        matches!(indices.dtype(), DType::U32 | DType::Bf16),
        Refused: "its indices are {}, but they have to be u32 or bf16",
        indices.dtype()
    );
    ensure!(table.dtype() == DType::Bf16, Refused: "its table is {}, but it has to be bf16", table.dtype());
    ensure!(!indices.is_sharded(), Refused: "its indices are sharded, but they have to be interleaved");
    ensure!(!table.is_sharded(), Refused: "its table is sharded, but it has to be interleaved");
    Ok(())
}

fn ensure_shards(indices: &TensorSpec, found: &TensorSpec, fills_tiles: bool) -> Result<()> {
    let Some(sharding) = found.sharding() else { return Ok(()) };
    let [height, width] = sharding.shard;
    if fills_tiles {
        let [rows, columns] = indices.matrix();
        ensure!(
            (rows * columns).is_multiple_of(height) && found.dim(-1).is_multiple_of(width),
            Refused: "its result has shards of {height}x{width}, but these have to divide it evenly"
        );
    } else {
        ensure!(
            matches!(sharding.kind, ShardKind::Height | ShardKind::Nd),
            Refused: "it looks up rows that are no whole tiles, so its result has to be interleaved or sharded by height"
        );
        let row = found.dim(-1) * found.element_bytes();
        ensure!(
            indices.is_tiled() || row.next_multiple_of(indices.alignment()) == found.aligned_page_bytes() && width == found.dim(-1),
            Refused: "its result is sharded, so its rows of {row} B have to fill the shards and be a multiple of {} B",
            indices.alignment()
        );
    }
    Ok(())
}

/// The buffers of the program that tilizes what it looks up.
fn tile_buffers(indices: &TensorSpec, found: &TensorSpec) -> u64 {
    let row = found.sharding().map_or(found.dim(-1), |sharding| sharding.shard[1]) / TILE;
    let is_long = 2 * row * found.tile_bytes() > BUFFER_BUDGET;
    let piece = if is_long { SHORT_ROW_TILES } else { row };
    let depth = if piece > SHORT_ROW_TILES { 1 } else { 2 };
    // A shard is its own output buffer.
    let buffers = if found.is_sharded() { 1 } else { 2 };
    buffers * depth * piece * found.tile_bytes() + TILE * indices.element_bytes()
}

fn row_buffers(card: &Card<'_>, indices: &TensorSpec, table: &TensorSpec, found: &TensorSpec) -> u64 {
    let row = table.page_bytes().next_multiple_of(indices.alignment());
    if indices.is_tiled() {
        return 2 * row + indices.tile_bytes();
    }
    let depth = if indices.element_count() as u64 > card.chip().cores { 2 } else { 1 };
    let rows = if found.is_sharded() { 0 } else { (depth * row).min(BUFFER_BUDGET) };
    rows + indices.alignment() / indices.element_bytes() * TILE
}
