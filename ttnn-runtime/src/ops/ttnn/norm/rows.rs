//! What a card does for `layer_norm` and `rms_norm`.

use ttnn_tensor::DType::{self, Bf16, Bfp8, F32};
use ttnn_tensor::compute::norm::Kind;

use crate::error::{Result, bail, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::{ensure_type, register_tiles, sum_type};
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, Sharding, TILE, TensorSpec, tile_bytes};

/// The most bytes of intermediate values in one buffer, when rows are streamed.
const STREAMED_BYTES: u64 = 224 << 10;

pub(super) fn norm_rule(
    card: &mut Card<'_>,
    kind: Kind,
    weight: Option<&TensorSpec>,
    bias: Option<&TensorSpec>,
) -> Result<()> {
    let input = &card.operands()[0];
    let sums = sum_type(card, if kind == Kind::Layer { F32 } else { Bf16 });
    let norm = RowNorm { kind, input, weight, bias, sums };
    // A square, a sum and a product; a sum and a difference for the mean; and one for each parameter.
    let steps = 1 + 2 * norm.statistics() + norm.parameters().count() as u64;
    card.vector_flops(steps * input.element_count() as u64);

    let sharding = input.sharding();
    if input.rank() == 0 || sharding.is_some_and(|it| it.kind == ShardKind::Nd || !input.is_in_l1()) {
        card.unchecked();
        return Ok(());
    }
    ensure!(
        input.is_tiled() || (kind == Kind::Layer && sharding.is_none()),
        Refused: "its input is row-major, but has to be tiled"
    );
    input.placed_like(card.result()).ensure_placeable()?;
    card.allocate_results();
    norm.ensure_operands()?;
    let bytes = match sharding {
        Some(sharding) => {
            ensure_shards(sharding, card.result())?;
            norm.sharded_buffers(sharding)
        }
        None => norm.interleaved_buffers(card)?,
    };
    card.run(bytes);
    Ok(())
}

fn ensure_shards(input: Sharding, result: &TensorSpec) -> Result<()> {
    ensure!(
        input.kind != ShardKind::Height,
        Refused: "its input is height-sharded, but has to be width-sharded, block-sharded or interleaved"
    );
    let output = match result.sharding() {
        Some(output) if output.kind == input.kind && result.is_in_l1() => output,
        _ => bail!(Refused: "its input is {0} in L1, so its result has to be {0} in L1 too", input.kind),
    };
    let [height, width] = input.shard;
    ensure!(
        output.shard[0] * output.shard[1] >= height * width,
        Refused: "the shards of its result have to be as large as those of its input, {height}x{width}"
    );
    Ok(())
}

struct RowNorm<'a> {
    kind: Kind,
    input: &'a TensorSpec,
    weight: Option<&'a TensorSpec>,
    bias: Option<&'a TensorSpec>,
    sums: DType,
}

/// How much of a row a core holds.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Whole,
    /// The row is read several times, a piece at a time.
    Streamed,
}

impl RowNorm<'_> {
    /// The figures that are gathered for each row: its variance, and perhaps its mean.
    fn statistics(&self) -> u64 {
        if self.kind == Kind::Layer { 2 } else { 1 }
    }

    fn parameters(&self) -> impl Iterator<Item = &TensorSpec> {
        self.weight.into_iter().chain(self.bias)
    }

    /// A tile of each parameter.
    fn parameter_bytes(&self) -> u64 {
        self.parameters().map(TensorSpec::tile_bytes).sum()
    }

    fn ensure_operands(&self) -> Result<()> {
        let width = self.input.dim(-1);
        ensure!(
            self.input.is_tiled() || width.is_multiple_of(TILE),
            Refused: "its input has row-major rows of {width} elements, but has to be tiled or a multiple of {TILE} wide"
        );
        ensure_type("input", self.input, &[&[F32, Bf16, Bfp8]])?;
        for (name, parameter) in [("weight", self.weight), ("bias", self.bias)] {
            let Some(parameter) = parameter.filter(|it| !it.is_tiled()) else { continue };
            ensure!(
                parameter.dim(-1) == TILE,
                Refused: "its {name} is row-major and {} wide, but has to be tiled or {TILE} wide",
                parameter.dim(-1)
            );
            ensure_type(name, parameter, &[&[F32, Bf16]])?;
        }
        if let (Some(weight), Some(bias)) = (self.weight, self.bias) {
            ensure!(
                weight.is_tiled() == bias.is_tiled(),
                Refused: "only one of its weight and its bias is tiled, but they have to be laid out alike"
            );
        }
        Ok(())
    }

    /// Whole rows if they fit, and else the longest pieces that do.
    fn interleaved_buffers(&self, card: &Card<'_>) -> Result<u64> {
        let block = register_tiles(self.sums);
        let row = (self.input.padded_dim(-1) / TILE).next_multiple_of(block);
        let whole = self.buffers(Pass::Whole, row);
        // Row-major parameters are never streamed beside a tiled input.
        if self.input.is_tiled() && self.parameters().any(|it| !it.is_tiled()) {
            return Ok(whole);
        }
        let room = card.free_l1().min(MemoryKind::L1.bank_size(card.chip())) * 95 / 100;
        if whole <= room {
            return Ok(whole);
        }
        let is_heavy = self.parameters().count() > 0 || self.input.dtype() == F32;
        let longest = STREAMED_BYTES / tile_bytes(self.sums) / if is_heavy { 2 } else { 1 };
        for blocks in (1..=row.min(longest) / block).rev() {
            let bytes = self.buffers(Pass::Streamed, blocks * block);
            if bytes <= room {
                return Ok(bytes);
            }
        }
        bail!(
            Refused: "its circular buffers need {} B of each core, but it takes only 95% of the L1 that is free, {room} B; \
                      move a tensor from L1 to DRAM",
            whole.min(self.buffers(Pass::Streamed, block))
        )
    }

    /// The buffers of a core that holds `length` tiles of a row.
    fn buffers(&self, pass: Pass, length: u64) -> u64 {
        let block = register_tiles(self.sums);
        let moved = match pass {
            _ if self.input.is_tiled() => length + 2 * block,
            // Rows are staged on their way in and out.
            Pass::Whole => 2 * length + 4 * block,
            Pass::Streamed => 6 * block,
        };
        let computed = match pass {
            Pass::Whole => self.statistics() * length,
            Pass::Streamed => 2 * length + 1,
        };
        let scaled = if self.parameters().count() > 0 { 2 * block } else { 0 };
        let statistics = 2 * self.statistics() + 8;
        moved * self.input.tile_bytes()
            + (computed + scaled + statistics) * tile_bytes(self.sums)
            + length * self.parameter_bytes()
            + 4 * tile_bytes(Bf16)
    }

    /// Each core works on its whole shard, and the cores that share a row exchange their statistics.
    fn sharded_buffers(&self, sharding: Sharding) -> u64 {
        let [height, width] = sharding.shard_tiles();
        let [rows, columns] = sharding.grid;
        let sharers = (self.input.padded_dim(-1) / TILE).div_ceil(width);
        // A rectangle of cores that all share the rows gathers along its rows first, and then down one column.
        let has_two_stages = sharding.kind == ShardKind::Width && sharding.is_rectangle() && rows > 1 && columns > 1;
        let received = if has_two_stages { rows + columns - 1 } else { sharers };
        let gatherers = if has_two_stages { columns } else { sharers };
        let statistics = self.statistics() * (2 * height + received) + height + height.div_ceil(gatherers) + 1;

        let is_padded = !self.input.dim(-1).is_multiple_of(TILE);
        let copies = if is_padded && self.kind == Kind::Layer { 3 } else { 2 };
        let masks = if is_padded { width } else { 0 };
        (copies * height * width + statistics) * tile_bytes(self.sums)
            + width * self.parameter_bytes()
            + (masks + 2) * tile_bytes(Bf16)
    }
}
