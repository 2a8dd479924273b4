//! The programs with which a card reduces one dimension, and their circular buffers.

use ttnn_tensor::DType::{self, Bf16, Bfp8, F32, I32, U32};

use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::{ensure_type, register_tiles};
use crate::target::{ShardKind, TILE, TensorSpec, gcd, largest_divisor, split_work, tile_bytes};

/// The tiles that a core fetches at once along a row, if it has that many.
const ROW_BATCH: u64 = 4;
/// The most tiles that a core tilizes, or adds across matrices, at once.
const CHUNK: u64 = 8;
/// A column of this many tiles is shared among cores that would otherwise be idle.
const TALL_COLUMN: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Statistic {
    Sum,
    Mean,
    Max,
    Min,
}

/// The side of each matrix that shrinks to 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Height,
    Width,
}

#[derive(Clone, Copy)]
pub(super) struct Reducer {
    pub statistic: Statistic,
    pub sums: DType,
    /// Whether a tall column may be cut into parts for several cores.
    pub shares_columns: bool,
}

impl Reducer {
    pub(super) fn run(self, card: &mut Card<'_>, side: Side, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
        ensure_type("input", input, &[&[F32, Bf16, Bfp8, I32, U32]])?;
        let tile = input.tile_bytes();
        let kind = |tensor: &TensorSpec| tensor.sharding().map(|it| it.kind);
        let whole_lines = Some(if side == Side::Width { ShardKind::Height } else { ShardKind::Width });
        let bytes = if !input.is_tiled() {
            row_major_buffers(side, [input.dim(-2), input.dim(-1)], input.dtype(), input.dtype())
        } else if kind(input) == whole_lines && kind(output) == whole_lines {
            // Each core reduces its own shard into its own shard.
            2 * tile + scale_tile(input.dtype())
        } else if side == Side::Height {
            return self.run_down_columns(card, input, output);
        } else if self.negates(input.dtype()) {
            6 * tile + scale_tile(input.dtype())
        } else {
            let width = input.padded_dim(-1) / TILE;
            let rows = split_work(input.tiles() / width, card.chip().cores);
            streaming_buffers(input, output, rows.least * width, ROW_BATCH)
        };
        card.run(bytes);
        Ok(())
    }

    fn run_down_columns(self, card: &mut Card<'_>, input: &TensorSpec, output: &TensorSpec) -> Result<()> {
        let height = input.padded_dim(-2) / TILE;
        let columns = input.tiles() / height;
        let cores = card.chip().cores;
        let share = split_work(columns, cores);
        let batch = register_tiles(self.sums);
        if self.negates(input.dtype()) {
            // Two buffers hold all the columns of a core, and have to wrap evenly on the busy cores and the others.
            let held = height * (share.most / gcd(share.most, share.least)).saturating_mul(share.least);
            let bytes = held.saturating_add(batch).saturating_mul(2 * input.tile_bytes());
            let bytes = bytes.saturating_add(scale_tile(input.dtype()));
            // Where that does not fit, other programs negate. There is none for unsigned integers.
            let is_unsigned = input.dtype() == U32;
            ensure!(
                !is_unsigned || bytes <= card.chip().circular_buffer_limit(),
                Refused: "it would have to negate {input} to find the minimum of so many rows; it has to hold si32"
            );
            if is_unsigned || bytes <= card.free_l1() {
                card.run(bytes);
                return Ok(());
            }
        }

        let is_interleaved = !input.is_sharded() && !output.is_sharded();
        let is_shared = self.shares_columns && is_interleaved && height >= TALL_COLUMN && 2 * columns <= cores;
        if is_shared && input.dtype().is_float() && !self.negates(input.dtype()) {
            let is_sum = matches!(self.statistic, Statistic::Sum | Statistic::Mean);
            let parts = if is_sum || input.dtype() == F32 { F32 } else { Bf16 };
            let fetched = if input.dtype() == F32 { 2 } else { 2 * batch };
            card.run(fetched * input.tile_bytes() + scale_tile(input.dtype()) + 2 * tile_bytes(parts));
            // A second program joins the parts, which are rows.
            card.run(row_major_buffers(Side::Height, [1, input.dim(-1)], parts, input.dtype()));
        } else {
            card.run(streaming_buffers(input, output, share.least, batch));
        }
        Ok(())
    }

    /// Whether this is a minimum that is found as the maximum of the negated elements.
    fn negates(self, dtype: DType) -> bool {
        self.statistic == Statistic::Min && (matches!(dtype, Bfp8 | U32) || (dtype == F32 && self.sums != F32))
    }
}

/// Adds up the matrices along `axis`, which is not one of the last two.
pub(super) fn add_matrices(card: &mut Card<'_>, input: &TensorSpec, axis: usize) -> Result<()> {
    let batch = largest_divisor(input.shape()[axis] as u64, CHUNK);
    card.run((2 * batch + 2) * input.tile_bytes() + tile_bytes(Bf16));
    Ok(())
}

/// The tile that holds the factor by which each element is scaled.
fn scale_tile(dtype: DType) -> u64 {
    tile_bytes(if dtype == F32 { F32 } else { Bf16 })
}

/// Tiles are fetched a `batch` at a time if the least busy core has as much `work`, and else one by one.
fn streaming_buffers(input: &TensorSpec, output: &TensorSpec, work: u64, batch: u64) -> u64 {
    let fetched = if work >= batch { batch } else { 1 };
    2 * fetched * input.tile_bytes() + scale_tile(input.dtype()) + 2 * output.tile_bytes()
}

/// Rows are tilized as they come.
fn row_major_buffers(side: Side, [height, width]: [u64; 2], input: DType, output: DType) -> u64 {
    let chunk = |extent: u64| extent.div_ceil(TILE).min(CHUNK);
    let staged = if side == Side::Width { 2 * chunk(width) } else { 2 };
    let tilized = chunk(if side == Side::Width { width } else { height }).max(2);
    (staged + tilized + 1) * tile_bytes(input) + scale_tile(input) + 3 * tile_bytes(output)
}
