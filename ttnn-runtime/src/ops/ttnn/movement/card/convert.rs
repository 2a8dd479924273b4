//! Programs that change a tensor's memory or its element type.

use super::{ensure_aligned_shard_rows, has_aligned_pages, row_bytes, rows};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::memory::MemoryKind;
use crate::target::{TensorSpec, gcd};

/// The plain copy takes a longer row in pieces of this size.
const LONGEST_COPY: u64 = 256 << 10;
/// The rows that a core has in flight while it fills its shard.
const ROWS_IN_FLIGHT: u64 = 4;

/// Converts the elements.
pub(in crate::ops) fn typecast(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    ensure!(
        input.shard_kind() == output.shard_kind(),
        Refused: "it casts {input} to {output}, but both have to be interleaved, or sharded the same way"
    );
    let is_shard_to_shard = input.is_sharded() && input.is_in_l1() && input.tile_bytes() == output.tile_bytes();
    // Rows are converted a tile's worth at a time.
    card.run(if is_shard_to_shard { 0 } else { 2 * (input.tile_bytes() + output.tile_bytes()) });
    Ok(())
}

/// Moves a tensor to another memory or sharding. What no special program takes is left to a plain copy.
pub(in crate::ops) fn relocate(card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
    let can_unshard = input.is_in_l1() && has_aligned_pages(input);
    let can_shard = has_aligned_pages(output) && shard_buffers(card, output) < card.free_l1();
    let recuts_rows =
        !input.is_tiled() && input.page_bytes() != output.page_bytes() && input.shard_kind() != output.shard_kind();
    let bytes = match (input.is_sharded(), output.is_sharded()) {
        (true, true) if !recuts_rows => 0,
        (true, true) if can_unshard && can_shard => {
            let staged = card.allocate(&input.interleaved_in(MemoryKind::Dram));
            card.run(shard_buffers(card, output));
            card.free(staged);
            return Ok(());
        }
        (true, false) if can_unshard => 0,
        (false, true) if can_shard => shard_buffers(card, output),
        _ => copy_buffers(card, input, output),
    };
    card.run(bytes);
    Ok(())
}

/// From interleaved to sharded, for the ops that do not fall back on a copy.
pub(super) fn shard(card: &mut Card<'_>, _: &TensorSpec, output: &TensorSpec) -> Result<()> {
    ensure_aligned_shard_rows("result", output)?;
    card.run(shard_buffers(card, output));
    Ok(())
}

/// From sharded to interleaved, for the ops that do not fall back on a copy.
pub(super) fn unshard(card: &mut Card<'_>, input: &TensorSpec, _: &TensorSpec) -> Result<()> {
    ensure_aligned_shard_rows("input", input)?;
    card.run(0);
    Ok(())
}

fn shard_buffers(card: &Card<'_>, output: &TensorSpec) -> u64 {
    let alignment = card.chip().dram_alignment;
    let row = (output.page_bytes() + alignment).next_multiple_of(alignment);
    let staged_rows = if output.is_tiled() { 0 } else { ROWS_IN_FLIGHT * row };
    // A shard in DRAM is put together in L1 first.
    let staged_shard = if output.is_in_l1() { 0 } else { output.footprint().bytes_per_bank };
    staged_rows.saturating_add(staged_shard)
}

fn copy_buffers(card: &Card<'_>, input: &TensorSpec, output: &TensorSpec) -> u64 {
    if input.is_tiled() {
        return 2 * input.tile_bytes();
    }
    // Too few rows for all cores are shared out in pieces that lie within one page of each side.
    let piece = gcd(input.page_bytes(), output.page_bytes());
    let is_piece_usable = piece <= LONGEST_COPY && piece.is_multiple_of(input.alignment().max(output.alignment()));
    if rows(input) < card.chip().cores && piece < row_bytes(input) && is_piece_usable {
        return 2 * piece;
    }
    input.page_bytes().min(LONGEST_COPY) + 2 * output.aligned_page_bytes().min(LONGEST_COPY)
}
