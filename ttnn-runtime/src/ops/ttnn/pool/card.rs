//! What a card does to pool: it shards the input, gathers the halos, and reduces them into a sharded result.

use ttnn_ops::ttnn::{AvgPool2dOpAdaptor, MaxPool2dOpAdaptor, TensorMemoryLayout};
use ttnn_tensor::DType;

use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::window::card::{
    Halo, Images, ROW_ALIGNMENT, Side, Spread, busy_cores, bytes_of, free_bank, shard_kind,
};
use crate::ops::ttnn::window::{Edges, Sliding};
use crate::target::{FACE, ShardKind, TILE, TensorSpec, largest_divisor, tile_bytes};

pub(super) fn max_pool(op: &MaxPool2dOpAdaptor<'_, &TensorSpec>, card: &mut Card<'_>) -> Result<()> {
    count_taps(op.kernel_size(), card);
    let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: op.dilation() };
    let axes = sliding.axes([op.input_height(), op.input_width()], op.padding(), Edges::StartsFirst)?;
    let Some(images) = Images::new(op.batch_size(), op.channels(), 1, axes) else {
        card.unchecked();
        return Ok(());
    };
    let pooling = Pooling {
        input: op.input(),
        images: fitted(images, op.ceil_mode())?,
        is_average: false,
        scheme: op.applied_shard_scheme(),
        moves_halo: op.reallocate_halo_output(),
    };
    pooling.run(card)
}

pub(super) fn average_pool(op: &AvgPool2dOpAdaptor<'_, &TensorSpec>, card: &mut Card<'_>) -> Result<()> {
    count_taps(op.kernel_size(), card);
    let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: op.dilation() };
    let axes = sliding.axes([op.input_height(), op.input_width()], op.padding(), Edges::StartsFirst)?;
    let images = Images::new(op.batch_size(), op.channels(), 1, axes);
    // The library hands the mean of a whole image to a reduction instead.
    let is_whole = |it: &Images| !it.is_padded() && it.output_pixels() == it.batch;
    let Some(images) = images.filter(|images| !is_whole(images)) else {
        card.unchecked();
        return Ok(());
    };
    let pooling = Pooling {
        input: op.input(),
        images: fitted(images, op.ceil_mode())?,
        is_average: true,
        scheme: op.applied_shard_scheme(),
        moves_halo: op.reallocate_halo_output(),
    };
    pooling.run(card)
}

/// Counts one operation for each tap of each window.
pub(super) fn count_taps(kernel: &[i32], card: &mut Card<'_>) {
    let windows = card.results()[0].element_count() as u64;
    card.vector_flops(kernel.iter().map(|&extent| extent as u64).fold(windows, u64::saturating_mul));
}

/// Checks the padding, and adds what the windows that overhang it in `ceil_mode` need.
fn fitted(mut images: Images, ceil_mode: bool) -> Result<Images> {
    let Images { height, width, .. } = images;
    // The library does not look at the right edge.
    for (edge, padding, side) in
        [("top", height.before, height), ("bottom", height.after, height), ("left", width.before, width)]
    {
        let most = side.kernel / 2;
        ensure!(
            padding <= most,
            Refused: "its padding at the {edge} is {padding}, but it may be at most {most}, half of the kernel"
        );
    }
    if ceil_mode {
        images.height.after += overhang(height);
        images.width.after += overhang(width);
    }
    Ok(images)
}

fn overhang(side: Side) -> u64 {
    let room = side.padded() - side.span;
    let last_start = room.next_multiple_of(side.stride);
    if last_start < side.before + side.input { last_start - room } else { 0 }
}

struct Pooling<'a> {
    input: &'a TensorSpec,
    images: Images,
    is_average: bool,
    scheme: Option<TensorMemoryLayout>,
    moves_halo: bool,
}

impl Pooling<'_> {
    fn run(&self, card: &mut Card<'_>) -> Result<()> {
        let Self { input, images, .. } = self;
        let spread = match input.sharding() {
            Some(sharding) if input.is_in_l1() => Spread::of(sharding),
            Some(_) => None,
            None => Some(self.choose_spread(card)),
        };
        let Some(spread) = spread else {
            card.unchecked();
            return Ok(());
        };
        let [shard_height, shard_width] = input.sharding().map_or_else(|| self.input_shard(spread), |it| it.shard);
        let copy_bytes = bytes_of(shard_height * shard_width, input.dtype());
        let per_core = images.output_pixels().div_ceil(spread.down);
        let halo = Halo::new(images.halo_pixels(per_core), shard_width, Halo::dtype(input), input.is_tiled());
        let output_bytes = per_core * self.output_row_bytes(spread);
        let buffer_bytes = self.buffer_bytes(spread);

        if !input.is_in_l1() {
            // The output takes the place of the copy if it fits there.
            let below_halo = if output_bytes > copy_bytes { output_bytes } else { 0 };
            if copy_bytes + halo.bytes + halo.buffer_bytes.max(below_halo + buffer_bytes) > free_bank(card) {
                // The library pools such an input slice by slice.
                card.unchecked();
                return self.check_dtype();
            }
        }
        let copy = (!input.is_sharded()).then(|| spread.allocate(card, copy_bytes));
        halo.gather(card, spread, self.moves_halo, |card| {
            if let Some(copy) = copy
                && !input.is_in_l1()
            {
                card.free(copy);
            }
        });
        self.check_dtype()?;
        spread.compute_result(card, output_bytes, buffer_bytes);
        Ok(())
    }

    /// Gathering the halos makes bf16 of the other types.
    fn check_dtype(&self) -> Result<()> {
        let dtype = self.input.dtype();
        ensure!(
            !matches!(dtype, DType::F32 | DType::U16),
            Refused: "its input is {dtype}, but it has to be bf16 or a block float"
        );
        Ok(())
    }

    /// The spread that is asked for, or else the one that needs the least L1 beside the halo.
    fn choose_spread(&self, card: &Card<'_>) -> Spread {
        let chip = card.chip();
        let [rows, columns] = chip.grid;
        let pixels = self.images.output_pixels();
        let channels = self.images.channels;
        let units = channels.div_ceil(if self.input.is_tiled() { TILE } else { FACE });
        let divides = |cores: &u64| units.is_multiple_of(*cores) && channels.div_ceil(TILE).is_multiple_of(*cores);
        let block_across = (1..=columns).rev().find(divides).unwrap_or(1);
        let candidates = [
            Spread { kind: ShardKind::Height, down: busy_cores(pixels, 1, chip.cores), across: 1 },
            Spread { kind: ShardKind::Width, down: 1, across: largest_divisor(units, chip.cores) },
            Spread { kind: ShardKind::Block, down: busy_cores(pixels, 1, rows), across: block_across },
        ];
        let asked = self.scheme.and_then(shard_kind);
        let estimate = |spread: &Spread| {
            // It reckons with whole tiles of pixels, and with three 16-bit indices for each.
            let per_core = pixels.div_ceil(spread.down).next_multiple_of(TILE);
            self.buffer_bytes(*spread) + per_core * (self.output_row_bytes(*spread) + 6)
        };
        let allowed = candidates.into_iter().filter(|spread| asked.is_none_or(|kind| kind == spread.kind));
        allowed.min_by_key(estimate).expect("each kind that can be asked for is a candidate")
    }

    fn input_shard(&self, spread: Spread) -> [u64; 2] {
        let [down, across] = if self.input.is_tiled() { [TILE, TILE] } else { [1, ROW_ALIGNMENT] };
        let pixels = self.images.input_pixels().div_ceil(spread.down);
        [pixels.next_multiple_of(down), self.images.channels.div_ceil(spread.across).next_multiple_of(across)]
    }

    fn output_row_bytes(&self, spread: Spread) -> u64 {
        let channels = self.images.channels.div_ceil(spread.across);
        bytes_of(if channels <= FACE { FACE } else { channels.next_multiple_of(TILE) }, DType::Bf16)
    }

    /// Two readers each double-buffer the taps of one window, for as many channels as are reduced at once.
    fn buffer_bytes(&self, spread: Spread) -> u64 {
        const CONSTANT_TILES: u64 = 3;
        let taps = self.images.taps();
        let channels = self.images.channels;
        let ends_in_face = (1..=FACE).contains(&(channels / spread.across % TILE));
        // A mean that takes several steps keeps its sums in f32, so that half as many fit the registers.
        let takes_steps = taps > if ends_in_face { FACE } else { TILE };
        let at_once = if self.is_average && takes_steps { 4 } else { 8 };
        let tiles_across = channels.div_ceil(spread.across).div_ceil(TILE).min(at_once);
        let rows = if taps <= FACE { taps } else { TILE };
        (CONSTANT_TILES + 4 * (tiles_across * rows).div_ceil(TILE)) * tile_bytes(DType::Bf16)
    }
}
