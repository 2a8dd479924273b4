//! A convolution with one tap, which a card runs as a `linear`.

use ttnn_tensor::DType;

use super::blocks::{Layout, Problem};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::{FLOATS, ensure_type};
use crate::ops::ttnn::matmul::card::{Product, Settings};
use crate::ops::ttnn::movement::card::Route;
use crate::ops::ttnn::window::card::{Images, Spread, bytes_of};
use crate::target::{ShardKind, TILE, tile_bytes};

impl Problem<'_> {
    pub(super) fn is_pointwise(&self, images: &Images) -> bool {
        let is_dense = images.height.stride == 1 && images.width.stride == 1;
        images.taps() == 1 && is_dense && !images.is_padded() && self.kind != Some(ShardKind::Width)
    }

    pub(super) fn run_pointwise(&self, card: &mut Card<'_>, images: Images) -> Result<()> {
        let Some(given) = self.given_layout(images) else {
            let Some(kind) = self.kind else { return self.multiply_interleaved(card, images) };
            return self.multiply_copy(card, images, kind);
        };
        let [height, width] = given.shard;
        let is_whole_tiles = height.is_multiple_of(TILE) && width.is_multiple_of(TILE);
        if given.spread.kind == ShardKind::Block && given.spread.across * width != images.channels {
            return self.multiply_copy(card, images, ShardKind::Block);
        }
        if !is_whole_tiles {
            return self.multiply_copy(card, images, self.resharding_kind(&given, "whole tiles")?);
        }
        self.tilize_input(card)?;
        self.multiply_shards(card, &given)
    }

    fn tilize_input(&self, card: &mut Card<'_>) -> Result<()> {
        let mut route = Route::new(self.input);
        route.tilize();
        route.into_temporary(card)?;
        if self.frees_input() && !self.input.is_tiled() {
            card.free_input();
        }
        Ok(())
    }

    fn multiply_interleaved(&self, card: &mut Card<'_>, images: Images) -> Result<()> {
        self.tilize_input(card)?;
        self.check_floats()?;
        let pixels = images.input_pixels();
        // The library multiplies into a matrix in DRAM, and makes any other result from that.
        if card.result().is_in_l1() || card.result().is_sharded() || card.result().dim(-2) != pixels {
            card.unchecked();
            return Ok(());
        }
        let input = self.input.with_tiles(true).with_shape(&[1, 1, pixels as usize, images.channels as usize]);
        let weights = self.weight_matrix(&images);
        let bias = self.has_bias.then(|| self.prepared(1));
        let types = **card;
        Product::new(&types, [&input, &weights], bias.as_ref(), Settings::plain(self.precision)).run(card)
    }

    /// Multiplies a copy of the input that is sharded in the way of `kind`.
    fn multiply_copy(&self, card: &mut Card<'_>, images: Images, kind: ShardKind) -> Result<()> {
        let mut spread = self.spread(&images, kind, self.asked_height().unwrap_or(1), TILE);
        if kind == ShardKind::Block {
            // The same cores have the input and the output, and neither is padded.
            let tiles = [images.channels, self.filters].map(|channels| channels.div_ceil(TILE));
            let divides = |&cores: &u64| tiles.iter().all(|tiles| tiles.is_multiple_of(cores));
            spread = Spread { across: (1..=self.grid[1]).rev().find(divides).unwrap_or(1), ..spread };
            // Rows are tilized where they are, and only those in height shards after they have moved.
            self.tilize_input(card)?;
        }
        let layout = self.layout(images, spread, TILE);
        let copy = self.shard_input(card, &layout);
        if kind == ShardKind::Height && !self.input.is_tiled() {
            spread.allocate(card, bytes_of(layout.shard[0] * layout.shard[1], self.input.dtype()));
            card.free(copy);
        }
        self.multiply_shards(card, &layout)
    }

    /// Each core computes its whole shard of the output as one block, in one step for each shard along the channels.
    fn multiply_shards(&self, card: &mut Card<'_>, layout: &Layout) -> Result<()> {
        let spread = layout.spread;
        ensure!(
            spread.kind != ShardKind::Width,
            Refused: "its input is width-sharded, but with a 1x1 kernel it has to be height- or block-sharded, unless \
            'conv2d_config' has the 'shard_layout' width_sharded"
        );
        self.check_floats()?;
        let height = Self::tiles_down(layout);
        let depth = layout.shard[1] / TILE;
        let width = self.filters.div_ceil(TILE).div_ceil(spread.across);
        let buffered = depth * spread.across.min(2);

        let received = if spread.kind == ShardKind::Block { height * buffered * self.input.tile_bytes() } else { 0 };
        let weights = (buffered + u64::from(self.has_bias)) * width * tile_bytes(self.weight_dtype);
        let sums_dtype = if self.precision.sums_in_f32 {
            (self.result_dtype != DType::F32).then_some(DType::F32)
        } else {
            self.separate_sums(spread.across)
        };
        let sums = sums_dtype.map_or(0, |dtype| height * width * tile_bytes(dtype));
        spread.compute_result(card, height * width * tile_bytes(self.result_dtype), received + weights + sums);
        Ok(())
    }

    fn check_floats(&self) -> Result<()> {
        ensure_type("input, with a 1x1 kernel,", self.input, &[FLOATS])
    }
}
