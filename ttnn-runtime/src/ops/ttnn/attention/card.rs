//! What a card does for attention. Over whole sequences it works on one tile of queries and one of keys at a time.

use ttnn_ops::ttnn::{MathFidelity, ScaledDotProductAttentionOpAdaptor};
use ttnn_tensor::DType;
use ttnn_tensor::compute::attention::Reach;

use super::Scoring;
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::ensure_type;
use crate::target::{TILE, TensorSpec, tile_bytes};

/// What the library's attention multiplies with.
const FIDELITY: MathFidelity = MathFidelity::Hifi2;

/// The operands that every attention has. Latent attention may take its values from the keys.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    query: &'a TensorSpec,
    key: &'a TensorSpec,
    value: &'a TensorSpec,
}

impl<'a> Operands<'a> {
    pub(super) fn new(query: &'a TensorSpec, key: &'a TensorSpec, value: &'a TensorSpec) -> Self {
        Self { query, key, value }
    }

    fn named(self) -> [(&'static str, &'a TensorSpec); 3] {
        [("query", self.query), ("key", self.key), ("value", self.value)]
    }

    /// Both products, for `pairs` of a query and a key.
    fn flops(self, scoring: &Scoring, pairs: u64) -> u64 {
        let value_width = scoring.value_width.map_or(self.value.dim(-1), |width| width as u64);
        pairs.saturating_mul(2 * (self.query.dim(-1) + value_width))
    }

    /// The same for whole sequences of queries, with `keys` each.
    fn sequence_flops(self, scoring: &Scoring, keys: u64) -> u64 {
        let queries = self.query.dim(-2);
        let sequences = self.query.element_count() as u64 / (queries * self.query.dim(-1));
        self.flops(scoring, sequences.saturating_mul(pairs_in_reach(scoring.reach, queries, keys)))
    }

    /// Says that `keys` positions of the cache are read for each of `users`.
    fn read_cache(self, card: &mut Card<'_>, users: u64, keys: u64) {
        for cache in [self.key, self.value] {
            let position_bytes = cache.footprint().padded_bytes / (cache.dim(0) * cache.padded_dim(-2));
            card.touches(cache, position_bytes.saturating_mul(users).saturating_mul(keys));
        }
    }

    fn check_formats(self) -> Result<()> {
        for (name, operand) in self.named() {
            check_format(name, operand)?;
            ensure!(!operand.is_sharded(), Refused: "its {name} is sharded, but it has to be interleaved");
        }
        Ok(())
    }
}

/// How many pairs of a query and a key are scored in one sequence.
fn pairs_in_reach(reach: Reach, queries: u64, keys: u64) -> u64 {
    let trailing = |window: u64| {
        let window = window.min(keys).min(queries);
        // The first queries have fewer keys behind them.
        queries.saturating_mul(window) - window.saturating_mul(window.saturating_sub(1)) / 2
    };
    match reach {
        Reach::All => queries.saturating_mul(keys),
        Reach::Causal => trailing(keys),
        Reach::Trailing(window) => trailing(window as u64),
        Reach::Around(distance) => {
            let shared = queries.min(keys);
            let distance = (distance as u64).min(shared - 1);
            shared.saturating_mul(2 * distance + 1) - distance.saturating_mul(distance + 1)
        }
    }
}

fn check_format(name: &str, operand: &TensorSpec) -> Result<()> {
    ensure!(operand.is_tiled(), Refused: "its {name} is row-major, but it has to be tiled");
    ensure_type(name, operand, &[&[DType::Bf16, DType::Bfp8, DType::Bfp4]])
}

pub(super) fn whole_sequences(
    scoring: &Scoring,
    op: ScaledDotProductAttentionOpAdaptor<'_, &TensorSpec>,
    card: &mut Card<'_>,
) -> Result<()> {
    let operands = Operands::new(op.query(), op.key(), op.value());
    card.matrix_flops(operands.sequence_flops(scoring, op.key().dim(-2)), FIDELITY);
    let mask = op.attention_mask();
    if let Some(mask) = mask
        && scoring.scale != Some(1.0)
    {
        // The kernel scales the scores after it has masked them, so it gets a mask that is divided by the scale.
        card.allocate(mask);
    }
    card.allocate_results();

    operands.check_formats()?;
    if let Some(mask) = mask {
        check_format("mask", mask)?;
        ensure!(!mask.is_in_l1(), Refused: "its mask is in L1, but it has to be in DRAM");
    }
    for (name, operand) in operands.named() {
        let width = operand.dim(-1);
        ensure!(
            width.is_multiple_of(TILE),
            Refused: "the heads of its {name} are {width} wide, but that has to be a multiple of {TILE}"
        );
    }
    let sink_bytes = op.attention_sink().map_or(0, TensorSpec::tile_bytes);
    card.run(buffer_bytes(operands, scoring, card) + mask_buffer_bytes(operands, scoring, mask) + sink_bytes);
    Ok(())
}

/// The circular buffers, but for those of the mask and the sink.
fn buffer_bytes(Operands { query, key, value }: Operands<'_>, scoring: &Scoring, card: &Card<'_>) -> u64 {
    /// The scores, the running maxima and sums, and constants.
    const SINGLE_TILES: u64 = 9;
    let row_bytes = |operand: &TensorSpec| operand.dim(-1) / TILE * operand.tile_bytes();
    let value_tiles = value.dim(-1) / TILE;

    // A core with more than one row of tiles to do reads ahead. Causal rows are dealt in pairs, a short with a long.
    let is_causal = matches!(scoring.reach, Reach::Causal | Reach::Trailing(_));
    let is_paired = is_causal && query.dim(-2).div_ceil(TILE).is_multiple_of(2);
    let reads_ahead = is_paired || query.matrix()[0] / TILE > card.chip().cores;
    let queries = row_bytes(query) * if reads_ahead { 2 } else { 1 };

    let partial_results = (2 * value_tiles + SINGLE_TILES) * tile_bytes(DType::Bf16);
    queries + 2 * (row_bytes(key) + row_bytes(value) + value_tiles * query.tile_bytes()) + partial_results
}

/// A mask that is given is double-buffered. Else the kernel makes a tile that hides all, and one for each edge.
fn mask_buffer_bytes(operands: Operands<'_>, scoring: &Scoring, mask: Option<&TensorSpec>) -> u64 {
    if let Some(mask) = mask {
        return 2 * mask.tile_bytes();
    }
    let is_ragged = |operand: &TensorSpec| !operand.dim(-2).is_multiple_of(TILE);
    let has_edge = !matches!(scoring.reach, Reach::All) || is_ragged(operands.key);
    let tiles = if has_edge { 2 } else { u64::from(is_ragged(operands.query)) };
    tiles * tile_bytes(DType::Bf16)
}

/// Latent attention over whole sequences, which the library checks as it does the plain one.
pub(super) fn latent(scoring: &Scoring, operands: Operands<'_>, card: &mut Card<'_>) -> Result<()> {
    card.matrix_flops(operands.sequence_flops(scoring, operands.key.dim(-2)), FIDELITY);
    card.unchecked();
    operands.check_formats()
}

/// Where the chunk starts is data, so this counts the least that it can cost: that of the first.
pub(super) fn chunk(scoring: &Scoring, operands: Operands<'_>, card: &mut Card<'_>) -> Result<()> {
    let keys = operands.query.dim(-2);
    card.matrix_flops(operands.sequence_flops(scoring, keys), FIDELITY);
    operands.read_cache(card, operands.query.dim(0), keys);
    card.unchecked();
    operands.check_formats()
}

/// How far a causal user has come is data, so this counts the least that it can cost: that of the first token.
pub(super) fn one_token(
    scoring: &Scoring,
    operands: Operands<'_>,
    page_table: Option<&TensorSpec>,
    card: &mut Card<'_>,
) -> Result<()> {
    let pages = page_table.map_or(1, |table| table.dim(-1));
    let keys = if matches!(scoring.reach, Reach::All) { pages.saturating_mul(operands.key.dim(-2)) } else { 1 };
    let users = operands.query.dim(1);
    let pairs = keys.saturating_mul(users * operands.query.dim(2));
    card.matrix_flops(operands.flops(scoring, pairs), FIDELITY);
    operands.read_cache(card, users, keys);
    card.unchecked();
    Ok(())
}

/// A pass of training that has so many `products`, where attention alone has two.
pub(super) fn training(scoring: &Scoring, operands: Operands<'_>, products: u64, card: &mut Card<'_>) -> Result<()> {
    let per_product = operands.sequence_flops(scoring, operands.key.dim(-2)) / 2;
    card.matrix_flops(per_product.saturating_mul(products), FIDELITY);
    card.unchecked();
    Ok(())
}

/// Each head's query meets at least the keys of its own chunk that lie behind it.
pub(super) fn indexer(query: &TensorSpec, key: &TensorSpec, card: &mut Card<'_>) -> Result<()> {
    let queries = query.dim(-2);
    let per_pair = 2 * (query.element_count() as u64 / queries);
    card.matrix_flops(per_pair.saturating_mul(pairs_in_reach(Reach::Causal, queries, key.dim(-2))), FIDELITY);
    card.unchecked();
    Ok(())
}
