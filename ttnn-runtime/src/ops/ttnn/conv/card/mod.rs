//! What a card does to convolve: it shards the input, gathers the halos, and multiplies them into a sharded result.

mod blocks;
mod pointwise;
mod slicing;

use ttnn_ops::ttnn::{
    Conv1dOpAdaptor, Conv2dConfig, Conv2dOpAdaptor, Conv2dSliceConfig, Conv2dSliceType, Conv3dOpAdaptor,
    ConvTranspose2dOpAdaptor,
};

use self::blocks::{Layout, Problem, Sizing};
use self::slicing::Slicing;
use super::{Conv, conv2d_axes, precision};
use crate::error::{Result, bail};
use crate::model::{Card, Temporary};
use crate::ops::ttnn::movement::card::Route;
use crate::ops::ttnn::window::card::{Halo, Images, Spread, bytes_of, free_bank, shard_kind};
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, TILE, TensorSpec, tile_bytes};

/// Counts a convolution in which each element of `tensor` meets every tap of each channel of one group.
fn count_products(card: &mut Card<'_>, tensor: &TensorSpec, kernel: &[i32], channels_per_group: i32) {
    let factors = kernel.iter().chain([&channels_per_group]).map(|&factor| factor as u64);
    let flops = factors.fold(2 * tensor.element_count() as u64, u64::saturating_mul);
    let fidelity = precision(card, false).fidelity;
    card.matrix_flops(flops, fidelity);
}

pub(super) fn conv1d(_: &Conv, op: Conv1dOpAdaptor<'_, &TensorSpec>, card: &mut Card<'_>) -> Result<()> {
    let result = card.result();
    count_products(card, result, &[op.kernel_size()], op.in_channels() / op.groups());
    card.unchecked();
    Ok(())
}

pub(super) fn conv3d(_: &Conv, op: Conv3dOpAdaptor<'_, &TensorSpec>, card: &mut Card<'_>) -> Result<()> {
    let result = card.result();
    count_products(card, result, op.kernel_size(), op.in_channels() / op.groups());
    card.unchecked();
    Ok(())
}

pub(super) fn conv_transpose2d(
    _: &Conv,
    op: ConvTranspose2dOpAdaptor<'_, &TensorSpec>,
    card: &mut Card<'_>,
) -> Result<()> {
    count_products(card, op.input(), op.kernel_size(), op.out_channels() / op.groups());
    card.unchecked();
    Ok(())
}

pub(super) fn conv2d(conv: &Conv, op: Conv2dOpAdaptor<'_, &TensorSpec>, card: &mut Card<'_>) -> Result<()> {
    let input = op.input();
    let result = card.result();
    count_products(card, result, op.kernel_size(), op.in_channels() / op.groups());

    let config = op.conv2d_config().copied().unwrap_or_default();
    let images = Images::new(op.batch_size(), op.in_channels(), op.out_channels(), conv2d_axes(&op)?);
    let is_depthwise = op.groups() == op.in_channels();
    let is_known = |images: &Images| result.is_tiled() && is_ordinary(input, images, &config, is_depthwise);
    let Some(images) = images.filter(is_known) else {
        card.unchecked();
        return Ok(());
    };
    let problem = Problem {
        input,
        filters: op.out_channels() as u64,
        weight_dtype: conv.weight_dtype(card),
        result_dtype: result.dtype(),
        has_bias: op.bias().is_some(),
        precision: conv.precision(card),
        config,
        kind: config.shard_layout.and_then(shard_kind),
        grid: card.chip().grid,
    };
    if !op.weight().on_device() {
        card.allocate(&problem.weight_matrix(&images));
    }

    if problem.is_pointwise(&images) {
        return problem.run_pointwise(card, images);
    }
    match op.conv2d_slice_config().copied() {
        Some(Conv2dSliceConfig { slice_type: Conv2dSliceType::L1Full, .. }) => problem.run_whole(card, images),
        None if input.is_in_l1() => problem.run_whole(card, images),
        Some(_) if input.is_in_l1() => {
            card.unchecked();
            Ok(())
        }
        slices => problem.run_from_dram(card, images, slices),
    }
}

/// Whether the library takes one of the ways that these rules follow.
fn is_ordinary(input: &TensorSpec, images: &Images, config: &Conv2dConfig, is_depthwise: bool) -> bool {
    let is_plain_input = input.element_count() as u64 == images.input_pixels() * images.channels
        && input.sharding().is_none_or(|sharding| input.is_in_l1() && sharding.kind != ShardKind::Nd);
    let is_resharded = [config.override_sharding_config, config.reshard_if_not_optimal, config.transpose_shards];
    // Windows that do not overlap may be folded into the channels.
    let is_tiling = images.taps() > 1 && [images.height, images.width].iter().all(|side| side.kernel == side.stride);
    let is_folded = config.enable_kernel_stride_folding.unwrap_or(is_tiling);
    let is_depthwise_line = is_depthwise && images.height.input == 1 && images.height.kernel == 1;
    is_plain_input && !is_resharded.contains(&Some(true)) && !is_folded && !is_depthwise_line
}

impl Problem<'_> {
    /// The weights as the library prepares them, but for some padding. It fills groups up with zeros.
    fn weight_matrix(&self, images: &Images) -> TensorSpec {
        self.prepared(images.taps() * images.channels)
    }

    /// So many `rows` of weights or of the bias, with a column for each filter.
    fn prepared(&self, rows: u64) -> TensorSpec {
        let tiled = self.input.interleaved_in(MemoryKind::Dram).with_tiles(true).with_dtype(self.weight_dtype);
        tiled.with_shape(&[1, 1, rows as usize, self.filters as usize])
    }

    fn frees_input(&self) -> bool {
        self.config.deallocate_activation == Some(true) && self.input.is_in_l1()
    }

    /// Whether the program may be for a release of the library that took blocks of one tile when it chose the sharding.
    ///
    /// The compiler that goes with today's always says where the tables of indices lie.
    fn may_expect_low_blocks(&self) -> bool {
        self.config.config_tensors_in_dram.is_none() && self.kind.is_none() && self.asked_height().is_none()
    }

    /// The layout of an input that is sharded already.
    fn given_layout(&self, images: Images) -> Option<Layout> {
        let sharding = self.input.sharding()?;
        Some(Layout { images, spread: Spread::of(sharding)?, shard: sharding.shard })
    }

    /// The kind of sharding for an input whose own shards, which are not `fit`, will not do.
    fn resharding_kind(&self, given: &Layout, fit: &str) -> Result<ShardKind> {
        let Some(kind) = self.kind else {
            let [height, width] = given.shard;
            bail!(
                Refused: "its input has shards of {height}x{width}, but they have to be {fit}, unless 'conv2d_config' \
                has a 'shard_layout' to reshard it to"
            );
        };
        Ok(kind)
    }

    /// Copies the input into shards, which take its place if the op frees it.
    fn shard_input(&self, card: &mut Card<'_>, layout: &Layout) -> Temporary {
        let bytes = bytes_of(layout.shard[0] * layout.shard[1], self.input.dtype());
        let copy = layout.spread.allocate(card, bytes);
        if !self.frees_input() {
            return copy;
        }
        card.free_input();
        card.free(copy);
        layout.spread.allocate(card, bytes)
    }

    fn run_whole(&self, card: &mut Card<'_>, images: Images) -> Result<()> {
        let is_tiled = self.input.is_tiled();
        let (layout, copy) = match self.given_layout(images) {
            None => {
                let layout = self.copy_layout(images, self.choose_kind(images)?);
                if self.may_expect_low_blocks() && self.estimate(&layout)? > free_bank(card) {
                    card.unchecked();
                    let config = Conv2dConfig { act_block_h_override: Some(TILE as u32), ..self.config };
                    return Problem { config, ..*self }.run_whole(card, images);
                }
                (layout, Some(self.shard_input(card, &layout)))
            }
            Some(given) => {
                let alignment = Self::alignment(given.spread.kind, is_tiled);
                if given.shard[1].is_multiple_of(alignment) {
                    (given, None)
                } else {
                    let kind = self.resharding_kind(&given, &format!("a multiple of {alignment} wide"))?;
                    let spread = self.spread(&images, kind, self.asked_height().unwrap_or(1), TILE);
                    let layout = self.layout(images, spread, Self::alignment(kind, is_tiled));
                    (layout, Some(self.shard_input(card, &layout)))
                }
            }
        };
        self.gather_halo(card, &layout, is_tiled, copy);
        let needs = self.needs(&layout, Sizing::Program)?;
        self.output_spread(layout.spread).compute_result(card, needs.output_bytes, needs.buffer_bytes);
        Ok(())
    }

    /// Returns the temporary that the product reads. `copy` holds the shards, if the input itself does not.
    fn gather_halo(
        &self,
        card: &mut Card<'_>,
        layout: &Layout,
        is_tiled: bool,
        copy: Option<Temporary>,
    ) -> Option<Temporary> {
        if layout.spread.kind == ShardKind::Width && !is_tiled && !layout.images.is_padded() {
            // Each core has all the pixels already.
            return copy;
        }
        let is_moved = self.config.reallocate_halo_output != Some(false);
        let release = |card: &mut Card<'_>| match copy {
            Some(copy) => card.free(copy),
            None if self.frees_input() => card.free_input(),
            None => {}
        };
        Some(self.halo(layout, is_tiled).gather(card, layout.spread, is_moved, release))
    }

    fn run_from_dram(&self, card: &mut Card<'_>, images: Images, slices: Option<Conv2dSliceConfig>) -> Result<()> {
        let unflattened = |height, width, channels| [images.batch, height, width, channels].map(|it| it as usize);
        let input = self.input.with_shape(&unflattened(images.height.input, images.width.input, images.channels));
        reshaped(self.input, &input).into_temporary(card)?;

        // On this way the library moves each halo, whatever the config says.
        let config = Conv2dConfig { reallocate_halo_output: None, ..self.config };
        let problem = Problem { config, ..*self };
        let Slicing::Sliced(bands) = problem.slice(images, slices, free_bank(card))? else {
            let flat = self.input.with_shape(&[1, 1, images.input_pixels() as usize, images.channels as usize]);
            reshaped(&input, &flat).into_temporary(card)?;
            return problem.run_whole(card, images);
        };

        let result = card.result();
        let line = images.width.outputs();
        let output = result.with_shape(&unflattened(images.height.outputs(), line, self.filters));
        let is_result = line.is_multiple_of(TILE) || line == result.dim(-2);
        if is_result {
            card.allocate_results();
        } else {
            card.allocate(&output);
        }
        for band in &bands {
            problem.run_band(card, band)?;
        }
        if is_result { Ok(()) } else { reshaped(&output, result).into_result(card) }
    }

    fn run_band(&self, card: &mut Card<'_>, layout: &Layout) -> Result<()> {
        let [pixels, channels] = layout.shard;
        let dtype = Halo::dtype(self.input);
        let band = layout.spread.allocate(card, bytes_of(pixels * channels, dtype));
        if self.input.is_tiled() {
            // Four rows of tiles are in flight, both before and after they are untilized.
            card.run(4 * channels.div_ceil(TILE) * (self.input.tile_bytes() + tile_bytes(dtype)));
        }
        let halo = self.gather_halo(card, layout, false, Some(band));
        let needs = self.needs(layout, Sizing::Program)?;
        let output = self.output_spread(layout.spread).allocate(card, needs.output_bytes);
        card.run(needs.buffer_bytes);
        card.free(output);
        if let Some(halo) = halo {
            card.free(halo);
        }
        Ok(())
    }
}

fn reshaped<'a>(from: &TensorSpec, to: &TensorSpec) -> Route<'a> {
    let mut route = Route::new(from);
    route.reshape(to);
    route
}
