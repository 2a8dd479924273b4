//! Slices with fixed bounds.

use ttnn_tensor::compute::movement::Span;
use ttnn_tensor::tensor::DType;

use super::untilize::untilized;
use super::{Route, has_aligned_pages, has_split_rows, is_whole_tiles, row_bytes, rows, tilize, untilize};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, TILE, TensorSpec, largest_divisor};

/// Short rows are read in batches of up to this many bytes.
const BATCH_BYTES: u64 = 4096;
/// A row that does not fit is read in pieces of up to this many bytes.
const PIECE_BYTES: u64 = 8192;

/// What decides how a slice is taken.
#[derive(Clone, Copy)]
struct Cut {
    first_row: u64,
    first_column: u64,
    is_strided: bool,
}

pub(in crate::ops::ttnn::movement) fn slice_rule(
    card: &mut Card<'_>,
    input: &TensorSpec,
    spans: &[Span],
) -> Result<()> {
    let result = card.result();
    let cut = Cut::new(input, spans);
    let mut route = Route::new(input);
    let output = input.with_shape(result.shape()).placed_like(result);
    let cuts_between_tiles = cut.first_row.is_multiple_of(TILE) && cut.first_column.is_multiple_of(TILE);
    if input.shape() == result.shape() && !cut.is_strided {
        route.move_to(result);
    } else if !input.is_tiled() {
        card.touches(input, output.footprint().padded_bytes);
        cut.plan_rows(&mut route, output);
    } else if cuts_between_tiles && !cut.is_strided && input.rank() > 1 {
        card.touches(input, output.footprint().padded_bytes);
        route.then(output, |card, input, _| {
            card.run(2 * input.tile_bytes());
            Ok(())
        });
    } else {
        ensure!(
            !cut.is_strided || input.dtype() != DType::Bfp8,
            Refused: "it has a step other than 1, which {} elements do not allow; cast them to bf16 first",
            input.dtype()
        );
        // The whole input is untilized, into the memory and the shards that are meant for the result.

        route.then(untilized(input, result), untilize);
        route.hold();
        let sliced = route.end().with_shape(result.shape()).placed_like(result);
        route.then(sliced, move |card, input, output| cut.take_rows(card, input, output));
        route.then(route.end().with_tiles(true), tilize);
    }
    route.into_result(card)
}

impl Cut {
    fn new(input: &TensorSpec, spans: &[Span]) -> Self {
        let begin = |back: usize| {
            let begin = spans.iter().nth_back(back).map_or(0, |span| span.begin);
            let extent = input.dim(-1 - back as isize);
            if begin < 0 { extent.saturating_add_signed(begin) } else { extent.min(begin as u64) }
        };
        Self { first_row: begin(1), first_column: begin(0), is_strided: spans.iter().any(|span| span.step != 1) }
    }

    /// Shards that the programs cannot address are replaced by interleaved tensors in L1.
    fn plan_rows(self, route: &mut Route<'_>, output: TensorSpec) {
        let input = route.end();
        let is_odd_width = !input.dim(-1).is_multiple_of(TILE);
        let stages_input = if has_split_rows(input) {
            is_odd_width || self.first_column != 0 || !has_aligned_pages(input)
        } else {
            input.is_sharded()
                && input.rank() > 1
                && !is_whole_tiles(input)
                && !self.keeps_height_shards(input, &output)
        };
        let stages_output = has_split_rows(&output) && (is_odd_width || !has_aligned_pages(&output));
        if stages_input {
            route.interleave_in(MemoryKind::L1);
            route.hold();
        }
        let sliced = if stages_input || stages_output { output.interleaved_in(MemoryKind::L1) } else { output.clone() };
        route.then(sliced, move |card, input, output| self.take_rows(card, input, output));
        route.move_to(&output);
    }

    fn keeps_height_shards(self, input: &TensorSpec, output: &TensorSpec) -> bool {
        !self.is_strided && [input, output].iter().all(|side| side.shard_kind() == Some(ShardKind::Height))
    }

    fn take_rows(self, card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
        ensure!(
            !has_split_rows(output) || output.page_bytes() > row_bytes(output) || row_bytes(output).is_multiple_of(output.page_bytes()),
            Refused: "it slices row by row, so the shards of its result have to divide its rows evenly"
        );
        let alignment = input.alignment().max(output.alignment());
        let starts_aligned = (self.first_column * input.element_bytes()).is_multiple_of(input.alignment());
        let row = row_bytes(output).next_multiple_of(alignment);
        let bytes = if self.is_strided {
            2 * row_bytes(input).next_multiple_of(alignment)
        } else if starts_aligned && self.keeps_height_shards(input, output) {
            0
        } else if starts_aligned && 2 * row > card.free_l1() {
            2 * PIECE_BYTES.min(card.free_l1() / 8).max(alignment)
        } else {
            let rows_of_core = rows(output).div_ceil(card.chip().cores).next_multiple_of(TILE);
            let batch = largest_divisor(rows_of_core, (BATCH_BYTES / row).max(1));
            let slot = if starts_aligned { row } else { row.next_multiple_of(2 * alignment) };
            2 * batch * slot
        };
        card.run(bytes);
        Ok(())
    }
}
