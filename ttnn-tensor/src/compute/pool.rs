//! Pooling and upsampling of images with the channels last.

use std::ops::Sub;

use num_traits::AsPrimitive;

use super::gemm::Values;
use super::lanes::{Arithmetic, Lane, compute, with_lane};
use super::movement::broadcast;
use super::numbers::{Combine, Number, with_combine};
use super::rows::{extents, whole_rows};
use super::window::Window;
use crate::Result;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::{map_in_place, zip_in_place};
use crate::tensor::{DType, Tensor};

/// The largest value of each window, as a tensor of `shape`.
pub fn max_pool(window: &Window, input: &Tensor, shape: &[usize], dtype: DType) -> Result<Tensor> {
    window.check(input, shape, window.channels)?;
    with_lane!(Arithmetic::of(&[input], dtype), |L| {
        compute::<L>(dtype, shape, whole_rows(window.channels), window.tap_count(), &|start, out| {
            fold_windows(window, input, Combine::Max, start, out);
        })
    })
}

/// The mean of each window. What hangs over the padding never counts, and the padding only if `count_padding`.
///
/// If both `input` and `dtype` are integers, it is the true mean, truncated.
pub fn average_pool(
    window: &Window,
    count_padding: bool,
    input: &Tensor,
    shape: &[usize],
    dtype: DType,
) -> Result<Tensor> {
    window.check(input, shape, window.channels)?;
    with_lane!(Arithmetic::of_mean(input, dtype), |L| {
        compute::<L>(dtype, shape, whole_rows(window.channels), window.tap_count(), &|start, out| {
            fold_windows(window, input, Combine::Sum, start, out);
            divide_by_taps(window, count_padding, start, out);
        })
    })
}

/// Joins the window of each of the whole pixels in `out`, which begins at element `start` of the result.
fn fold_windows<L: Lane + Number>(window: &Window, input: &Tensor, combine: Combine, start: usize, out: &mut [L]) {
    out.fill(combine.identity());
    let values = Values::of(input);
    with_combine!(combine, |join| window.fold(
        #[inline(always)]
        |start, out| L::read_short(input, values, start, out),
        start,
        out,
        |totals, _, values| {
            for (total, &value) in totals.iter_mut().zip(values) {
                *total = join(*total, value);
            }
        }
    ));
}

fn divide_by_taps<L: Number>(window: &Window, count_padding: bool, start: usize, sums: &mut [L]) {
    for (sums, pixel) in sums.chunks_mut(window.channels).zip(window.pixels(start / window.channels)) {
        let mut count = 1;
        for (axis, index) in window.axes.iter().zip(pixel.index) {
            let taps = if count_padding { axis.taps_within(index, 0..axis.padded()) } else { axis.taps(index) };
            count *= taps.len();
        }
        map_in_place(sums, |sum| sum.divided_by(count));
    }
}

/// Where the first maximum of each window lies, as a row-major position within its image.
pub fn max_pool_indices(window: &Window, input: &Tensor, shape: &[usize], dtype: DType) -> Result<Tensor> {
    window.check(input, shape, window.channels)?;
    let image_size: usize = window.axes.iter().map(|axis| axis.input).product();
    ensure!(dtype != DType::U16 || image_size <= 1 << 16, "{dtype} indices cannot tell {image_size} pixels apart");
    let find: fn(&Window, &Tensor, usize, usize, &mut [i64]) =
        with_lane!(Arithmetic::of(&[input], input.dtype()), |L| find_maxima::<L>);
    compute(dtype, shape, whole_rows(window.channels), window.tap_count(), &|start, out| {
        find(window, input, image_size, start, out);
    })
}

fn find_maxima<L: Lane + Number>(window: &Window, input: &Tensor, image_size: usize, start: usize, out: &mut [i64]) {
    let channels = window.channels;
    let mut largest: Vec<Option<L>> = vec![None; channels];
    out.fill(0);
    with_scratch(channels, |scratch| {
        for (positions, pixel) in out.chunks_mut(channels).zip(window.pixels(start / channels)) {
            largest.fill(None);
            window.for_each_tap(pixel, |_, source| {
                for (channel, &value) in L::view(input, source * channels, scratch).iter().enumerate() {
                    if largest[channel].is_none_or(|largest| value.beats(largest)) {
                        largest[channel] = Some(value);
                        positions[channel] = (source % image_size) as i64;
                    }
                }
            });
        }
    });
}

/// How an image is enlarged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Each pixel is repeated.
    Nearest,
    /// Between the centres of pixels.
    Bilinear,
}

/// Enlarges the height and width of `input`, which is batch, height, width and channels, by whole `factors`.
pub fn upsample(input: &Tensor, factors: [usize; 2], mode: Interpolation, dtype: DType) -> Result<Tensor> {
    let [batch, height, width, channels] = extents("input", input)?;
    let [down, across] = factors;
    let shape = [batch, height.saturating_mul(down), width.saturating_mul(across), channels];
    match mode {
        Interpolation::Nearest => {
            let pixels = input.unpacked()?.reshape(&[batch, height, 1, width, 1, channels])?;
            broadcast(&pixels, &[batch, height, down, width, across, channels])?.reshape(&shape)?.cast_on_device(dtype)
        }
        Interpolation::Bilinear if Arithmetic::of(&[input], dtype) == Arithmetic::F32 => {
            interpolate::<f32>(input, factors, shape, dtype)
        }
        Interpolation::Bilinear => interpolate::<f64>(input, factors, shape, dtype),
    }
}

/// The two pixels that a position of the result lies between, and the share of the second.
struct Between<L> {
    first: usize,
    second: usize,
    share: L,
}

impl<L: Number> Between<L> {
    fn new(position: usize, factor: usize, extent: usize) -> Self
    where
        usize: AsPrimitive<L>,
    {
        let halves = (2 * position + 1).saturating_sub(factor);
        let first = halves / (2 * factor);
        let share = (halves % (2 * factor)).as_().divided_by(2 * factor);
        Self { first, second: (first + 1).min(extent - 1), share }
    }
}

fn interpolate<L: Lane + Number + Sub<Output = L>>(
    input: &Tensor,
    factors: [usize; 2],
    shape: [usize; 4],
    dtype: DType,
) -> Result<Tensor>
where
    usize: AsPrimitive<L>,
{
    let [_, height, width, channels] = extents("input", input)?;
    let [_, rows, columns, _] = shape;
    let blend = |first: &mut [L], second: &[L], share: L| {
        zip_in_place(first, second, |a, b| a.product(L::ONE - share).sum(b.product(share)));
    };
    compute(dtype, &shape, whole_rows(channels), 2, &|start, out: &mut [L]| {
        with_scratch(2 * channels, |scratch: &mut [L]| {
            let (below, beside) = scratch.split_at_mut(channels);
            for (pixel, out) in (start / channels..).zip(out.chunks_mut(channels)) {
                let down = Between::<L>::new(pixel / columns % rows, factors[0], height);
                let across = Between::<L>::new(pixel % columns, factors[1], width);
                let at = |y: usize, x: usize| ((pixel / columns / rows * height + y) * width + x) * channels;
                let mut read_row = |y: usize, out: &mut [L]| {
                    L::read(input, at(y, across.first), out);
                    if across.share > L::ZERO {
                        blend(out, L::view(input, at(y, across.second), beside), across.share);
                    }
                };
                read_row(down.first, out);
                if down.share > L::ZERO {
                    read_row(down.second, below);
                    blend(out, below, down.share);
                }
            }
        });
    })
}
