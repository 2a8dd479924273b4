//! Pooling and upsampling of images with the channels last.

use super::gemm::Values;
use super::rows::{extents, whole_rows};
use super::window::Window;
use crate::Result;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::{math, zip_in_place};
use crate::tensor::{DType, Tensor};

pub fn max_pool(window: &Window, input: &Tensor, shape: &[usize], dtype: DType) -> Result<Tensor> {
    window.check(input, shape, window.channels)?;
    Tensor::compute(dtype, shape, whole_rows(window.channels), window.tap_count(), |start, out| {
        out.fill(f32::NEG_INFINITY);
        window.fold(Values::of(input), start, out, |largest, _, values| {
            largest.iter_mut().zip(values).for_each(|(largest, &value)| *largest = math::max(*largest, value));
        });
    })
}

/// Where the first maximum of each window lies, as a row-major position within its image.
pub fn max_pool_indices(window: &Window, input: &Tensor, shape: &[usize], dtype: DType) -> Result<Tensor> {
    window.check(input, shape, window.channels)?;
    let (channels, values) = (window.channels, Values::of(input));
    let image_size: usize = window.axes.iter().map(|axis| axis.input).product();
    ensure!(dtype != DType::U16 || image_size <= 1 << 16, "{dtype} indices cannot tell {image_size} pixels apart");
    let mut indices = Tensor::zeros(DType::U32, shape)?;
    indices.values_mut()?.for_each_chunk(whole_rows(channels), window.tap_count(), &|start, mut out| {
        let mut best: Vec<Option<(f32, usize)>> = vec![None; channels];
        for (at, pixel) in (0..out.len()).step_by(channels).zip(window.pixels(start / channels)) {
            best.fill(None);
            window.for_each_tap(pixel, |_, source| {
                for (channel, best) in best.iter_mut().enumerate() {
                    let value = values.get(source * channels + channel);
                    if best.is_none_or(|(largest, _)| value > largest || (value.is_nan() && !largest.is_nan())) {
                        *best = Some((value, source % image_size));
                    }
                }
            });
            let positions: Vec<i64> = best.iter().map(|best| best.map_or(0, |(_, at)| at as i64)).collect();
            out.store_i64(at, &positions);
        }
    });
    indices.cast(dtype)
}

/// The mean of each window. What hangs over the padding never counts, and the padding only if `count_padding`.
pub fn average_pool(
    window: &Window,
    count_padding: bool,
    input: &Tensor,
    shape: &[usize],
    dtype: DType,
) -> Result<Tensor> {
    window.check(input, shape, window.channels)?;
    Tensor::compute(dtype, shape, whole_rows(window.channels), window.tap_count(), |start, out| {
        out.fill(0.0);
        window.fold(Values::of(input), start, out, |sums, _, values| {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        });
        for (sums, pixel) in out.chunks_mut(window.channels).zip(window.pixels(start / window.channels)) {
            let taps = window.axes.iter().zip(pixel.index).map(|(axis, index)| {
                if count_padding { axis.taps_within(index, 0..axis.padded()) } else { axis.taps(index) }.len()
            });
            let count = taps.product::<usize>() as f32;
            sums.iter_mut().for_each(|sum| *sum /= count);
        }
    })
}

/// How an image is enlarged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Nearest,
    /// Between the centres of pixels.
    Bilinear,
}

/// Enlarges the height and width of `input`, which is batch, height, width and channels, by whole `factors`.
pub fn upsample(input: &Tensor, factors: [usize; 2], mode: Interpolation, dtype: DType) -> Result<Tensor> {
    let [batch, height, width, channels] = extents("input", input)?;
    let (rows, columns) = (height.saturating_mul(factors[0]), width.saturating_mul(factors[1]));
    // The two pixels that a position lies between, and the share of the second.
    let neighbours = |position: usize, factor: usize, extent: usize| match mode {
        Interpolation::Nearest => (position / factor, 0, 0.0),
        Interpolation::Bilinear => {
            let halves = (2 * position + 1).saturating_sub(factor);
            let low = halves / (2 * factor);
            (low, (low + 1).min(extent - 1), (halves % (2 * factor)) as f32 / (2 * factor) as f32)
        }
    };
    Tensor::compute(dtype, &[batch, rows, columns, channels], whole_rows(channels), 2, |start, out| {
        with_scratch(2 * channels, |scratch: &mut [f32]| {
            let (below, beside) = scratch.split_at_mut(channels);
            for (pixel, out) in (start / channels..).zip(out.chunks_mut(channels)) {
                let (top, bottom, down) = neighbours(pixel / columns % rows, factors[0], height);
                let (left, right, across) = neighbours(pixel % columns, factors[1], width);
                let first = |y: usize, x: usize| ((pixel / columns / rows * height + y) * width + x) * channels;
                let mut read_row = |y: usize, out: &mut [f32]| {
                    input.read_f32(first(y, left), out);
                    if across > 0.0 {
                        zip_in_place(out, input.view_f32(first(y, right), beside), |a, b| {
                            a * (1.0 - across) + b * across
                        });
                    }
                };
                read_row(top, out);
                if down > 0.0 {
                    read_row(bottom, below);
                    zip_in_place(out, below, |a, b| a * (1.0 - down) + b * down);
                }
            }
        });
    })
}
