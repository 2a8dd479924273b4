//! What a card does for `argmax`.

use ttnn_tensor::DType::{Bf16, F32, I32, U16, U32};
use ttnn_tensor::tensor::{Shape, resolve_axis};

use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::ensure_type;
use crate::ops::ttnn::movement::card::Route;
use crate::target::{TensorSpec, tile_bytes};

const POSITION_BYTES: u64 = 4;

/// Without `dim`, the whole tensor is searched.
pub(super) fn argmax_rule(card: &mut Card<'_>, dim: Option<i32>, keeps_dim: bool) -> Result<()> {
    let input = &card.operands()[0];
    let result = card.result();
    card.vector_flops(input.element_count() as u64);
    if input.rank() == 0 {
        card.unchecked();
        return Ok(());
    }
    let axis = dim.map(|dim| resolve_axis(dim, input.rank())).transpose()?;
    let is_plain_float = matches!(input.dtype(), F32 | Bf16) && !input.is_sharded() && !result.is_sharded();

    let mut route = Route::new(input);
    match axis {
        Some(axis) if is_plain_float && axis + 2 < input.rank() => {
            route.tilize();
            let mut shape = Shape::from_slice(input.shape());
            shape[axis] = 1;
            route.then(result.with_shape(&shape).with_dtype(U32).with_tiles(true), |card, input, _| {
                card.run(2 * (input.tile_bytes() + tile_bytes(U32)));
                Ok(())
            });
            route.untilize();
        }
        _ => {
            if is_plain_float && axis.is_some_and(|axis| axis + 2 == input.rank()) {
                route.tilize();
            }
            route.then(result.clone(), |card, input, output| search_matrices(card, input, output, axis, keeps_dim));
        }
    }
    route.into_result(card)
}

/// The programs for the last two dimensions.
fn search_matrices(
    card: &mut Card<'_>,
    input: &TensorSpec,
    output: &TensorSpec,
    axis: Option<usize>,
    keeps_dim: bool,
) -> Result<()> {
    ensure!(!input.is_sharded(), Refused: "its input is sharded, but has to be interleaved");
    ensure!(!output.is_sharded(), Refused: "its result is sharded, but has to be interleaved");
    let is_last = axis.is_some_and(|axis| axis + 1 == input.rank());
    // The positions that make one row of the result are gathered in L1.
    let positions = match axis {
        Some(_) if !is_last => input.dim(-1),
        Some(_) if !keeps_dim => input.dim(-2),
        _ => 1,
    };
    if input.is_tiled() {
        ensure_type("tiled input", input, &[&[F32, Bf16]])?;
        ensure!(axis.is_some(), Refused: "it searches all of a tiled tensor; that needs a `dim`, or a row-major input");
        card.run(input.tile_bytes() + positions * POSITION_BYTES);
        return Ok(());
    }
    ensure_type("row-major input", input, &[&[F32, Bf16, I32, U32, U16]])?;
    ensure!(
        is_last || axis.is_none(),
        Refused: "its input holds {}, which is searched only along the last dimension; other dimensions need f32 or bf16",
        input.dtype()
    );
    card.run(shared_row_buffers(card, input, positions));
    Ok(())
}

/// Cores share each row, and one of them gathers the best position and value that each found in `rows` rows.
fn shared_row_buffers(card: &Card<'_>, input: &TensorSpec, rows: u64) -> u64 {
    // In elements, whatever their size.
    let block = (card.chip().dram_alignment / 2).max(1);
    let row_bytes = input.dim(-1) * input.element_bytes();
    let blocks = input.dim(-1).div_ceil(block);
    let mut cores = blocks.min(card.chip().cores);
    if rows > 1 {
        // More cores search faster but take longer to gather from, so their number grows with the root of the work.
        let mut balanced = 1;
        while 8 * balanced * balanced < row_bytes {
            balanced *= 2;
        }
        cores = cores.min(balanced);
    }
    let read = blocks.div_ceil(cores) * block * input.element_bytes() * rows.min(2);
    let positions = (rows * POSITION_BYTES).next_multiple_of(32);
    let values = (rows * input.element_bytes()).next_multiple_of(32);
    read + positions + cores * (positions + values)
}
