//! How a card lays images over its cores for a sliding window.
//!
//! The pixels are the rows of a matrix, and the channels its columns. Each core computes a run of output pixels, and
//! first gathers its *halo*: all the padded input from the first tap of its first window to the last tap of its last.

use ttnn_ops::ttnn::TensorMemoryLayout;
use ttnn_tensor::DType;
use ttnn_tensor::compute::window::Axis;

use crate::model::{Card, Temporary};
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, Sharding, TILE, TensorSpec, tile_bytes};

/// A row of a shard takes a multiple of 16 bytes, which is this many bf16 channels.
pub(in crate::ops) const ROW_ALIGNMENT: u64 = 8;

/// One axis of the images, and how the window moves along it.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Side {
    pub input: u64,
    pub kernel: u64,
    pub stride: u64,
    /// From a window's first tap to just past its last.
    pub span: u64,
    pub before: u64,
    pub after: u64,
}

impl Side {
    fn new(axis: Axis) -> Self {
        Self {
            input: axis.input as u64,
            kernel: axis.kernel as u64,
            stride: axis.stride as u64,
            span: (axis.kernel as u64 - 1) * axis.dilation as u64 + 1,
            before: axis.before as u64,
            after: axis.after as u64,
        }
    }

    pub(in crate::ops) fn padded(self) -> u64 {
        self.before + self.input + self.after
    }

    pub(in crate::ops) fn outputs(self) -> u64 {
        (self.padded() - self.span) / self.stride + 1
    }
}

/// The input of a convolution or a pooling.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Images {
    pub batch: u64,
    pub channels: u64,
    pub height: Side,
    pub width: Side,
}

impl Images {
    /// The axes must have made a `Window`. `None` if the sizes are so far beyond any card that they could overflow.
    pub(in crate::ops) fn new(batch: i32, channels: i32, filters: i32, axes: [Axis; 3]) -> Option<Self> {
        let images = Self {
            batch: batch.try_into().ok()?,
            channels: channels.try_into().ok()?,
            height: Side::new(axes[1]),
            width: Side::new(axes[2]),
        };
        let factors = [
            images.batch,
            images.height.padded() + images.height.stride,
            images.width.padded() + TILE * images.width.stride,
            images.taps(),
            images.channels.next_multiple_of(TILE),
            u64::try_from(filters).ok()?.next_multiple_of(TILE),
        ];
        let volume = factors.into_iter().fold(1, u64::saturating_mul);
        (1..1 << 54).contains(&volume).then_some(images)
    }

    pub(in crate::ops) fn taps(&self) -> u64 {
        self.height.kernel * self.width.kernel
    }

    pub(in crate::ops) fn input_pixels(&self) -> u64 {
        self.batch * self.height.input * self.width.input
    }

    pub(in crate::ops) fn output_pixels(&self) -> u64 {
        self.batch * self.height.outputs() * self.width.outputs()
    }

    pub(in crate::ops) fn is_padded(&self) -> bool {
        [self.height, self.width].iter().any(|side| side.padded() > side.input)
    }

    /// The pixels of the largest halo, if each core computes `per_core` output pixels.
    pub(in crate::ops) fn halo_pixels(&self, per_core: u64) -> u64 {
        let Self { height, width, .. } = *self;
        let first_tap = |pixel: u64| {
            let line = pixel / width.outputs();
            let row = line / height.outputs() * height.padded() + line % height.outputs() * height.stride;
            row * width.padded() + pixel % width.outputs() * width.stride
        };
        let total = self.output_pixels();
        let firsts = (0..total).step_by(per_core as usize);
        let farthest = firsts.map(|first| first_tap(total.min(first + per_core) - 1) - first_tap(first)).max();
        farthest.unwrap_or(0) + (height.span - 1) * width.padded() + width.span
    }
}

/// The cores of a sharded matrix of pixels and channels.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Spread {
    pub kind: ShardKind,
    /// Into how many runs the pixels are cut.
    pub down: u64,
    /// The same for the channels.
    pub across: u64,
}

impl Spread {
    /// `None` for a sharding that does not cut a matrix.
    pub(in crate::ops) fn of(sharding: Sharding) -> Option<Self> {
        let [down, across] = match sharding.kind {
            ShardKind::Height => [sharding.cores, 1],
            ShardKind::Width => [1, sharding.cores],
            ShardKind::Block => sharding.grid,
            ShardKind::Nd => return None,
        };
        Some(Self { kind: sharding.kind, down, across })
    }

    pub(in crate::ops) fn cores(self) -> u64 {
        self.down * self.across
    }

    /// Allocates a tensor of which each core holds `shard_bytes`.
    pub(in crate::ops) fn allocate(self, card: &mut Card<'_>, shard_bytes: u64) -> Temporary {
        let shards = card.buffer(MemoryKind::L1, self.cores().min(card.chip().cores), shard_bytes);
        card.allocate(&shards)
    }

    /// Runs the program that fills the op's sharded output, and moves that to the result unless it is the result.
    pub(in crate::ops) fn compute_result(self, card: &mut Card<'_>, shard_bytes: u64, buffer_bytes: u64) {
        if card.result().is_sharded() {
            card.allocate_results();
        } else {
            self.allocate(card, shard_bytes);
        }
        card.run(buffer_bytes);
        card.allocate_results();
    }
}

/// The kind of sharding that an attribute asks for, if it is one that a window can slide over.
pub(in crate::ops) fn shard_kind(layout: TensorMemoryLayout) -> Option<ShardKind> {
    ShardKind::of(layout).filter(|&kind| kind != ShardKind::Nd)
}

/// The most cores, up to `limit`, of which none is idle when each takes the same whole number of `groups` of `units`.
pub(in crate::ops) fn busy_cores(units: u64, group: u64, limit: u64) -> u64 {
    let share = |cores: u64| units.div_ceil(cores).next_multiple_of(group);
    (2..=limit).rev().find(|&cores| share(cores) * (cores - 1) < units).unwrap_or(1)
}

/// The bytes of `elements` of a tensor, which are whole tiles if it is of block floats.
pub(in crate::ops) fn bytes_of(elements: u64, dtype: DType) -> u64 {
    if dtype.is_block_float() {
        elements.div_ceil(TILE * TILE) * tile_bytes(dtype)
    } else {
        elements * (tile_bytes(dtype) / (TILE * TILE))
    }
}

/// The L1 that is free for both tensors and circular buffers.
pub(in crate::ops) fn free_bank(card: &Card<'_>) -> u64 {
    card.free_l1().min(MemoryKind::L1.bank_size(card.chip()))
}

/// The halos of all cores, which are row-major.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Halo {
    /// On one core.
    pub bytes: u64,
    /// The circular buffers of the program that gathers them.
    pub buffer_bytes: u64,
}

impl Halo {
    pub(in crate::ops) fn dtype(input: &TensorSpec) -> DType {
        if input.dtype() == DType::F32 { DType::F32 } else { DType::Bf16 }
    }

    /// For `pixels` of `channels` each, gathered from shards that may have to be untilized first.
    pub(in crate::ops) fn new(pixels: u64, channels: u64, dtype: DType, from_tiles: bool) -> Self {
        let row_bytes = bytes_of(channels, dtype).next_multiple_of(16);
        // Each of two readers has a row of padding, and two rows of tiles to untilize into.
        let untilized = if from_tiles { 2 * channels.div_ceil(TILE) * tile_bytes(dtype) } else { 0 };
        Self { bytes: pixels * row_bytes, buffer_bytes: 2 * (row_bytes + untilized) }
    }

    /// Gathers the halos and then lets `release` free their source. If they are `moved`, they take its place.
    pub(in crate::ops) fn gather(
        self,
        card: &mut Card<'_>,
        spread: Spread,
        is_moved: bool,
        release: impl FnOnce(&mut Card<'_>),
    ) -> Temporary {
        let halo = spread.allocate(card, self.bytes);
        card.run(self.buffer_bytes);
        release(card);
        if !is_moved {
            return halo;
        }
        card.free(halo);
        spread.allocate(card, self.bytes)
    }
}
