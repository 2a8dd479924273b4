//! What a card does for `softmax`.

use ttnn_tensor::DType::{self, Bf16, Bfp8, F32};

use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::{ensure_type, register_tiles, sum_type};
use crate::ops::ttnn::movement::card::Route;
use crate::target::{TILE, TensorSpec, tile_bytes};

/// The tiles of a row that are in L1 at once, if the whole row does not fit.
const STREAMED_TILES: u64 = 80;
/// The general program holds a whole line only if its buffers end below this address.
const GENERAL_LIMIT: u64 = 512 << 10;

/// None of the programs looks at the L1 that is free.
pub(super) fn softmax_rule(card: &mut Card<'_>, axis: usize, is_stable: bool) -> Result<()> {
    let input = &card.operands()[0];
    // An exponential, a sum and a product; and a maximum and a difference.
    card.vector_flops(input.element_count() as u64 * if is_stable { 5 } else { 3 });
    if input.rank() == 0 {
        card.unchecked();
        return Ok(());
    }
    let mut route = Route::new(input);
    // Only for these does the library tilize the input itself.
    if matches!((input.rank(), axis), (4, 3) | (3, 1)) {
        route.pad_to_tiles();
    }
    route.then(card.result().with_tiles(true), |card, input, _| {
        ensure!(input.is_tiled(), Refused: "its input is row-major, but has to be tiled");
        ensure_type("input", input, &[&[F32, Bf16, Bfp8]])?;
        let depth = input.rank() - axis;
        if depth == 1 && input.rank() <= 4 {
            card.run(row_buffers(card, input, is_stable));
            return Ok(());
        }
        let sums = sum_type(card, F32);
        ensure!(
            input.dtype() != F32 || sums == F32,
            Refused: "its input holds f32, which along this dimension needs `fp32_dest_acc_en = true`"
        );
        card.run(if depth <= 2 { line_buffers(card, input, depth, sums) } else { stack_buffers(input, sums) });
        Ok(())
    });
    route.into_result(card)?;

    // The library ends by viewing its result in the input's shape, which fails on shards of padded rows.
    let result = card.result();
    let has_split_rows = result.sharding().is_some_and(|it| it.shard[1] < result.padded_dim(-1));
    ensure!(
        !has_split_rows || result.rank() > 4 || result.dim(-1).is_multiple_of(TILE),
        Refused: "shards cut through the rows of its result, so these have to be a multiple of {TILE} wide, not {}",
        result.dim(-1)
    );
    Ok(())
}

/// The program for the rows of up to four dimensions.
fn row_buffers(card: &Card<'_>, input: &TensorSpec, is_stable: bool) -> u64 {
    let sums = sum_type(card, F32);
    let plain = if input.dtype() == F32 { F32 } else { Bf16 };
    let tile = input.tile_bytes();
    let sum_tile = tile_bytes(sums);
    let work_tile = tile_bytes(sum_type(card, plain));
    let width = input.padded_dim(-1) / TILE;
    let block = block_tiles(width, register_tiles(sums));
    let row = width.next_multiple_of(block);

    // A stable softmax reads its row twice: from the input's buffer, or from a copy whose padding is masked.
    let is_padded = !input.dim(-1).is_multiple_of(TILE);
    let read = if is_stable && !is_padded { row } else { 2 * block };
    let copies = if is_stable && is_padded { 2 } else { 1 };
    let whole_row = read * tile + copies * row * work_tile;
    let written = 2 * block * tile;
    let fits = whole_row + written + 5 * work_tile <= card.chip().l1_size / 10 * 9;
    let streamed = STREAMED_TILES * (tile + 2 * work_tile) + 2 * sum_tile + work_tile;

    let constants = tile_bytes(plain) + tile_bytes(Bf16) + 2 * sum_tile;
    let maximum = if is_stable { work_tile } else { 0 };
    written + constants + maximum + if fits { whole_row } else { streamed }
}

/// The tiles that are computed at once: `most`, or fewer if as many blocks of those make up the row exactly.
fn block_tiles(width: u64, most: u64) -> u64 {
    let blocks = width.div_ceil(most);
    let even = width / blocks;
    if width.is_multiple_of(blocks) && (even <= 4 || even == 6) { even } else { most }
}

/// The general program for the rows or the columns, which are `depth` dimensions from the end.
fn line_buffers(card: &Card<'_>, input: &TensorSpec, depth: usize, sums: DType) -> u64 {
    let tile = input.tile_bytes();
    let constant_tile = tile.max(tile_bytes(Bf16));
    let work_tile = constant_tile.max(tile_bytes(sums));
    let length = input.padded_dim(-(depth as isize)) / TILE;
    let whole_line = 2 * length * (tile + work_tile) + 3 * (constant_tile + work_tile);
    if card.chip().l1_reserved + whole_line <= GENERAL_LIMIT {
        return whole_line;
    }
    4 * tile + 3 * constant_tile + 6 * work_tile
}

/// The program for any other dimension, which goes from matrix to matrix.
fn stack_buffers(input: &TensorSpec, sums: DType) -> u64 {
    let work_tile = if sums == F32 { tile_bytes(F32) } else { input.tile_bytes() };
    5 * (input.tile_bytes() + work_tile)
}
