//! Convolving an input in DRAM band by band, where L1 cannot hold all of it.

use std::ops::Range;

use ttnn_ops::ttnn::{Conv2dSliceConfig, Conv2dSliceType};

use super::blocks::{Layout, Problem};
use crate::error::{Result, bail, ensure};
use crate::ops::ttnn::window::card::{Halo, Images, Side, bytes_of};
use crate::target::TILE;

#[derive(Clone, Copy)]
enum Bands {
    OfRows,
    /// Each is a whole number of tiles wide.
    OfColumns,
}

impl Bands {
    /// The most bands that the output can be cut into.
    fn units(self, images: &Images) -> u64 {
        match self {
            Self::OfRows => images.height.outputs(),
            Self::OfColumns => images.width.outputs().div_ceil(TILE),
        }
    }

    /// The input of one of `count` bands. The first ones take the units that are left over.
    fn input(self, images: Images, index: u64, count: u64) -> Option<Images> {
        let units = self.units(&images);
        let start = |index: u64| index * (units / count) + index.min(units % count);
        let mut band = images;
        match self {
            Self::OfRows => band.height = part(images.height, start(index)..start(index + 1))?,
            Self::OfColumns => {
                let end = images.width.outputs().min(start(index + 1) * TILE);
                band.width = part(images.width, start(index) * TILE..end)?;
            }
        }
        if band.input_pixels() < images.input_pixels() {
            // Each line of the output is padded to whole tiles.
            let outputs = band.width.outputs();
            band.width.after += (outputs.next_multiple_of(TILE) - outputs) * band.width.stride;
        }
        Some(band)
    }
}

/// What of `side` these outputs read. `None` if that is only padding.
fn part(side: Side, outputs: Range<u64>) -> Option<Side> {
    let start = outputs.start * side.stride;
    let end = if outputs.end == side.outputs() { side.padded() } else { (outputs.end - 1) * side.stride + side.span };
    let inside = start.max(side.before)..end.min(side.before + side.input);
    if inside.is_empty() {
        return None;
    }
    Some(Side { input: inside.end - inside.start, before: inside.start - start, after: end - inside.end, ..side })
}

/// How the images are cut.
pub(super) enum Slicing {
    Whole,
    /// The bands at both ends and their neighbours. Those between them are like one of these.
    Sliced(Vec<Layout>),
}

impl Problem<'_> {
    /// The bands that are `asked` for, or else the fewest that seem to fit `free` bytes of L1.
    pub(super) fn slice(&self, images: Images, asked: Option<Conv2dSliceConfig>, free: u64) -> Result<Slicing> {
        let directions: &[Bands] = match asked.map(|asked| asked.slice_type) {
            Some(Conv2dSliceType::DramWidth) => &[Bands::OfColumns],
            Some(_) => &[Bands::OfRows],
            // Bands of columns have smaller halos, but a narrow image has too few of them.
            None if images.width.input >= images.height.input.max(200) => &[Bands::OfColumns, Bands::OfRows],
            None => &[Bands::OfRows, Bands::OfColumns],
        };
        let slicing = |count, layouts| if count == 1 { Slicing::Whole } else { Slicing::Sliced(layouts) };
        if let Some(Conv2dSliceConfig { num_slices: count @ 1.., .. }) = asked {
            let count = u64::from(count);
            let most = directions[0].units(&images);
            ensure!(count <= most, Refused: "it asks for {count} slices, but its result can be cut into at most {most}");
            return Ok(slicing(count, self.sample_bands(images, directions[0], count)?));
        }

        let mut least = u64::MAX;
        for &bands in directions {
            let units = bands.units(&images);
            let mut count = 1;
            loop {
                let layouts = self.sample_bands(images, bands, count)?;
                let bytes = self.peak_estimate(&layouts)?;
                if bytes <= free {
                    return Ok(slicing(count, layouts));
                }
                least = least.min(bytes);
                match units.div_ceil(count) {
                    1 => break,
                    widest => count = units.div_ceil(widest - 1),
                }
            }
        }
        bail!(
            Refused: "however it is sliced, its circular buffers and shards need {least} B of L1 on a core, where \
            {free} B are free; a lower 'act_block_h_override' or another 'shard_layout' may need less"
        )
    }

    fn sample_bands(&self, images: Images, bands: Bands, count: u64) -> Result<Vec<Layout>> {
        let mut layouts = Vec::new();
        for index in (0..count.min(2)).chain(count.saturating_sub(2).max(2)..count) {
            let Some(band) = bands.input(images, index, count) else { continue };
            let kind = self.choose_kind(band)?;
            // Cutting a band out of tiles makes it row-major.
            let is_tiled = self.input.is_tiled() && band.input_pixels() == images.input_pixels();
            let alignment = Self::alignment(kind, is_tiled);
            layouts.push(self.layout(band, self.spread(&band, kind, 1, alignment), alignment));
        }
        Ok(layouts)
    }

    /// The most that any of the bands seems to need, while its halo is gathered or while it is multiplied.
    fn peak_estimate(&self, layouts: &[Layout]) -> Result<u64> {
        let mut peak = 0;
        for layout in layouts {
            let [pixels, channels] = layout.shard;
            let band_bytes = bytes_of(pixels * channels, Halo::dtype(self.input));
            let band_bytes = if self.input.dtype().is_block_float() { band_bytes / 2 } else { band_bytes };
            peak = peak.max(band_bytes + self.halo(layout, false).bytes).max(self.estimate(layout)?);
        }
        Ok(peak)
    }
}
