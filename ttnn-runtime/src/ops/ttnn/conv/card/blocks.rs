//! How a convolution is cut into the blocks of a matrix product, and the L1 that those take.

use ttnn_ops::ttnn::Conv2dConfig;
use ttnn_tensor::DType;

use crate::error::{Result, ensure};
use crate::ops::ttnn::matmul::precision::Precision;
use crate::ops::ttnn::window::card::{Halo, Images, ROW_ALIGNMENT, Spread, busy_cores, bytes_of};
use crate::target::{ShardKind, TILE, TensorSpec, largest_divisor, tile_bytes};

/// All of a convolution that bears on its use of L1, but for the size of the images, which slicing changes.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub input: &'a TensorSpec,
    pub filters: u64,
    pub weight_dtype: DType,
    pub result_dtype: DType,
    pub has_bias: bool,
    pub precision: Precision,
    pub config: Conv2dConfig,
    /// The sharding that the config asks for.
    pub kind: Option<ShardKind>,
    /// The chip's rows and columns of cores.
    pub grid: [u64; 2],
}

/// Images that are sharded for a convolution.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub images: Images,
    pub spread: Spread,
    /// The pixels and channels of the input on one core.
    pub shard: [u64; 2],
}

/// What the product takes on one core.
pub(super) struct Needs {
    pub buffer_bytes: u64,
    pub output_bytes: u64,
}

/// The library decides by a reckoning that differs a little from what its program then takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sizing {
    Estimate,
    Program,
}

impl Problem<'_> {
    /// The tiles of pixels that the config wants in a block.
    pub(super) fn asked_height(&self) -> Option<u64> {
        let tiles = u64::from(self.config.act_block_h_override?) / TILE;
        (tiles > 0).then_some(tiles)
    }

    /// What the channels of a shard of the input have to be a multiple of.
    pub(super) fn alignment(kind: ShardKind, is_tiled: bool) -> u64 {
        if is_tiled || kind == ShardKind::Width { TILE } else { ROW_ALIGNMENT }
    }

    /// Spreads the output's pixels in `group`s of tiles, and the input's channels in runs of `alignment`.
    pub(super) fn spread(&self, images: &Images, kind: ShardKind, group: u64, alignment: u64) -> Spread {
        let [rows, columns] = self.grid;
        let [most_down, most_across] = match kind {
            ShardKind::Height => [rows * columns, 1],
            ShardKind::Width => [1, rows * columns],
            ShardKind::Block | ShardKind::Nd => [rows, columns],
        };
        let down = busy_cores(images.output_pixels().div_ceil(TILE), group, most_down);
        Spread { kind, down, across: busy_cores(images.channels.div_ceil(alignment), 1, most_across) }
    }

    pub(super) fn layout(&self, images: Images, spread: Spread, alignment: u64) -> Layout {
        let rows = if spread.kind == ShardKind::Width && !self.input.is_tiled() { 1 } else { TILE };
        let pixels = images.input_pixels().div_ceil(spread.down).next_multiple_of(rows);
        Layout { images, spread, shard: [pixels, images.channels.div_ceil(spread.across).next_multiple_of(alignment)] }
    }

    /// The layout of the copy that is made of an interleaved input.
    pub(super) fn copy_layout(&self, images: Images, kind: ShardKind) -> Layout {
        let alignment = Self::alignment(kind, self.input.is_tiled());
        let spread = self.spread(&images, kind, self.asked_height().unwrap_or(1), alignment);
        self.layout(images, spread, alignment)
    }

    /// The kind that is asked for, or else the one that seems to need the least L1.
    pub(super) fn choose_kind(&self, images: Images) -> Result<ShardKind> {
        if let Some(kind) = self.kind {
            return Ok(kind);
        }
        let mut best = (ShardKind::Height, u64::MAX);
        for kind in [ShardKind::Height, ShardKind::Block, ShardKind::Width] {
            let layout = self.copy_layout(images, kind);
            let bytes = self.estimate(&layout)?;
            let cores = layout.spread.cores().max(self.output_spread(layout.spread).cores());
            let is_too_small = kind == ShardKind::Block && cores < self.grid[1];
            if bytes < best.1 && !is_too_small {
                best = (kind, bytes);
            }
        }
        Ok(best.0)
    }

    /// The L1 that the library expects the halo, the output and the circular buffers to take together.
    pub(super) fn estimate(&self, layout: &Layout) -> Result<u64> {
        let needs = self.needs(layout, Sizing::Estimate)?;
        Ok(self.halo(layout, false).bytes + needs.output_bytes + needs.buffer_bytes)
    }

    pub(super) fn halo(&self, layout: &Layout, from_tiles: bool) -> Halo {
        let pixels = layout.images.halo_pixels(Self::tiles_down(layout) * TILE);
        Halo::new(pixels, layout.shard[1], Halo::dtype(self.input), from_tiles)
    }

    /// The output has its pixels where the input has them, but spreads its own channels.
    pub(super) fn output_spread(&self, input: Spread) -> Spread {
        let [rows, columns] = self.grid;
        let limit = match input.kind {
            ShardKind::Height => 1,
            ShardKind::Width => rows * columns,
            ShardKind::Block | ShardKind::Nd => columns,
        };
        Spread { across: busy_cores(self.filters.div_ceil(TILE), 1, limit), ..input }
    }

    /// The height of the output on one core.
    pub(super) fn tiles_down(layout: &Layout) -> u64 {
        layout.images.output_pixels().div_ceil(TILE).div_ceil(layout.spread.down)
    }

    /// The tiles of pixels in a block: all that the core has, unless the config asks for fewer.
    fn block_height(&self, layout: &Layout) -> u64 {
        let tiles = Self::tiles_down(layout);
        let Some(asked) = self.asked_height() else { return tiles };
        let is_unpadded = layout.spread.kind == ShardKind::Width;
        largest_divisor(if is_unpadded { (layout.images.output_pixels() / TILE).max(1) } else { tiles }, asked)
    }

    /// The tiles of the inner dimension in a block, and the number of blocks along it.
    fn block_depth(&self, layout: &Layout, sizing: Sizing) -> (u64, u64) {
        let Layout { images, spread, .. } = layout;
        let channels = match sizing {
            Sizing::Program => layout.shard[1],
            Sizing::Estimate => {
                let alignment = Self::alignment(spread.kind, self.input.is_tiled());
                images.channels.div_ceil(spread.across).next_multiple_of(alignment)
            }
        };
        if spread.kind == ShardKind::Width {
            let parts = u64::from(self.config.act_block_w_div.unwrap_or(1).max(1));
            return ((channels * images.taps() / TILE).div_ceil(parts), spread.across * parts);
        }
        // A block has one row of the kernel.
        ((channels * images.width.kernel).div_ceil(TILE), spread.across * images.height.kernel)
    }

    pub(super) fn needs(&self, layout: &Layout, sizing: Sizing) -> Result<Needs> {
        const SCRATCH_BYTES: u64 = 64;
        let kind = layout.spread.kind;
        let tiles_down = Self::tiles_down(layout);
        let tiles_across = self.filters.div_ceil(TILE).div_ceil(self.output_spread(layout.spread).across);
        let height = self.block_height(layout);
        let (depth, steps) = self.block_depth(layout, sizing);
        if kind == ShardKind::Height && height > 1 {
            self.check_result_dtype()?;
        }

        let weight_blocks = if kind == ShardKind::Height && height < tiles_down {
            // They are used again, so all of them stay.
            layout.images.height.kernel
        } else {
            copies(self.config.enable_weights_double_buffer)
        };
        let weight_rows = weight_blocks * depth + u64::from(self.has_bias);
        let weights = weight_rows * tiles_across * tile_bytes(self.weight_dtype);
        let sums = self.separate_sums(steps).map_or(0, |dtype| height * tiles_across * tile_bytes(dtype));
        // The program stores runs of indices, whose size is not known here.
        let has_indices = sizing == Sizing::Estimate && self.config.config_tensors_in_dram == Some(true);
        let indices = if has_indices { bytes_of(tiles_down * TILE, DType::U16) } else { 0 };
        let patches = self.patch_bytes(layout.spread, [height, depth], sizing);
        Ok(Needs {
            buffer_bytes: weights + patches + sums + indices + SCRATCH_BYTES,
            output_bytes: tiles_down * tiles_across * tile_bytes(self.result_dtype),
        })
    }

    /// A block of patches is gathered in rows, tilized, and then sent to the cores that have the other filters.
    fn patch_bytes(&self, spread: Spread, [height, depth]: [u64; 2], sizing: Sizing) -> u64 {
        let gathered_dtype = Halo::dtype(self.input);
        let buffered = height * depth * copies(self.config.enable_act_double_buffer);
        let is_alone = sizing == Sizing::Program && spread.across == 1 && self.output_spread(spread).across == 1;
        let is_sent = spread.kind != ShardKind::Height && !is_alone;
        let gathered = match spread.kind {
            ShardKind::Width => 2 * depth,
            // They are gathered into the buffer that later receives them.
            _ if is_sent && gathered_dtype == self.result_dtype => 0,
            _ => buffered,
        };
        let received = if is_sent { buffered } else { 0 };
        gathered * tile_bytes(gathered_dtype) + (height * depth + received) * tile_bytes(self.result_dtype)
    }

    /// The type of the partial sums over so many `steps`, unless it lets them lie in the output.
    pub(super) fn separate_sums(&self, steps: u64) -> Option<DType> {
        let dtype = if self.precision.sums_in_f32 { DType::F32 } else { DType::Bf16 };
        let is_worthwhile = steps + u64::from(self.has_bias) > 2;
        (self.precision.adds_in_l1 && is_worthwhile && dtype != self.result_dtype).then_some(dtype)
    }

    /// The library trips over other types only where it weighs whether two readers should share a tall block.
    fn check_result_dtype(&self) -> Result<()> {
        let dtype = self.result_dtype;
        ensure!(
            matches!(dtype, DType::F32 | DType::Bf16 | DType::Bfp8),
            Refused: "its result is {dtype}, but it has to be f32, bf16 or bfp8"
        );
        Ok(())
    }
}

fn copies(is_double_buffered: Option<bool>) -> u64 {
    if is_double_buffered == Some(true) { 2 } else { 1 }
}
