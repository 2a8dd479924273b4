//! The geometry of a window that slides over images, as in convolution and pooling.

use std::ops::Range;

use bytemuck::Pod;

use crate::Result;
use crate::error::{bail, ensure};
use crate::parallel::with_scratch;
use crate::simd::vectorized;
use crate::tensor::{Dims, Tensor, element_count};

/// How a window moves along one axis. All figures have to fit 31 bits.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    /// The extent of the image.
    pub input: usize,
    /// The number of taps: the positions that one window reads.
    pub kernel: usize,
    /// The distance between two windows.
    pub stride: usize,
    /// The distance between two taps.
    pub dilation: usize,
    /// The padding at the start.
    pub before: usize,
    /// The padding at the end.
    pub after: usize,
}

impl Axis {
    /// An axis that the images do not have.
    pub const UNIT: Self = Self { input: 1, kernel: 1, stride: 1, dilation: 1, before: 0, after: 0 };

    /// The distance from a window's first tap to just past its last.
    pub(super) fn span(self) -> usize {
        (self.kernel - 1) * self.dilation + 1
    }

    pub(super) fn padded(self) -> usize {
        self.before + self.input + self.after
    }

    /// The taps of window `index` that fall within `range` of the padded input.
    #[inline(always)]
    pub(crate) fn taps_within(self, index: usize, range: Range<usize>) -> Range<usize> {
        let reaching = |position: usize| {
            let distance = position.saturating_sub(index * self.stride);
            self.kernel.min(if self.dilation == 1 { distance } else { distance.div_ceil(self.dilation) })
        };
        reaching(range.start)..reaching(range.end)
    }

    /// The taps of window `index` that fall on the input.
    #[inline(always)]
    pub(crate) fn taps(self, index: usize) -> Range<usize> {
        self.taps_within(index, self.before..self.before + self.input)
    }

    /// In a transposed convolution, the input position that reaches output `index` through `tap`, if one does.
    #[inline(always)]
    pub(super) fn origin(self, index: usize, tap: usize) -> Option<usize> {
        let offset = (index + self.before).checked_sub(tap * self.dilation)?;
        let position = offset / self.stride;
        (offset.is_multiple_of(self.stride) && position < self.input).then_some(position)
    }

    /// As [`Axis::position`], but in the padding it is the nearest edge if that is `replicated`, or else `None`.
    #[inline(always)]
    pub(super) fn source(self, index: usize, tap: usize, replicated: bool) -> Option<usize> {
        match self.position(index, tap) {
            inside if inside < self.input => Some(inside),
            _ if !replicated => None,
            before if before.cast_signed() < 0 => Some(0),
            _ => Some(self.input - 1),
        }
    }

    /// Where a tap of window `index` falls in the input. In the padding, it is at least `input`.
    #[inline(always)]
    pub(super) fn position(self, index: usize, tap: usize) -> usize {
        (index * self.stride + tap * self.dilation).wrapping_sub(self.before)
    }
}

/// How many windows fit an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// Each lies within the padded input.
    Inside,
    /// The last may reach past the padding, as long as it starts before the input ends.
    Overhanging,
    /// A transposed convolution, with this many more positions at the end of each axis.
    Transposed([usize; 3]),
}

/// A window over `batch` images of depth, height, width and `channels`, in that order.
#[derive(Clone, Debug)]
pub struct Window {
    pub(crate) batch: usize,
    pub(crate) channels: usize,
    pub(crate) axes: [Axis; 3],
    pub(crate) outputs: [usize; 3],
}

/// A position in the output.
#[derive(Clone, Copy)]
pub(crate) struct Pixel {
    pub image: usize,
    pub index: [usize; 3],
}

impl Window {
    /// Fails unless every extent is positive and at least one window fits each axis.
    pub fn new(batch: usize, channels: usize, axes: [Axis; 3], fit: Fit) -> Result<Self> {
        let mut outputs = [0; 3];
        for (index, axis) in axes.into_iter().enumerate() {
            let figures = [axis.input, axis.kernel, axis.stride, axis.dilation, axis.before, axis.after];
            ensure!(
                figures.iter().all(|&figure| i32::try_from(figure).is_ok()),
                "the sizes of a window must fit 31 bits"
            );
            ensure!(
                axis.input > 0 && axis.kernel > 0 && axis.stride > 0 && axis.dilation > 0,
                "the input's extents, the kernel size, the stride and the dilation must be positive"
            );
            outputs[index] = match (fit, axis.padded().checked_sub(axis.span())) {
                (Fit::Transposed(extra), _) => {
                    let full = (axis.input - 1) * axis.stride + axis.span() + extra[index];
                    ensure!(full > axis.before + axis.after, "the padding leaves nothing of an extent of {full}");
                    full - axis.before - axis.after
                }
                (_, None) => bail!("a window of {} does not fit a padded extent of {}", axis.span(), axis.padded()),
                (Fit::Inside, Some(room)) => room / axis.stride + 1,
                (Fit::Overhanging, Some(room)) => {
                    let last = room.div_ceil(axis.stride);
                    last + usize::from(last * axis.stride < axis.before + axis.input)
                }
            };
        }
        element_count(&axes.map(|axis| axis.kernel))?;
        Ok(Self { batch, channels, axes, outputs })
    }

    /// Checks that `input` holds the images, and that `shape` holds a result with `channels` channels.
    ///
    /// The other dimensions may be flattened in any way.
    pub(super) fn check(&self, input: &Tensor, shape: &[usize], channels: usize) -> Result<()> {
        let holds = |name: &str, found: &[usize], [depth, height, width]: [usize; 3], channels| {
            let expected = [self.batch, depth, height, width, channels];
            ensure!(
                found.last() == Some(&channels) && element_count(found)? == element_count(&expected)?,
                "the {name} is {}, but the attributes describe {} (batch, depth, height, width, channels)",
                Dims(found),
                Dims(&expected)
            );
            Ok(())
        };
        holds("input", input.shape(), self.axes.map(|axis| axis.input), self.channels)?;
        holds("result", shape, self.outputs, channels)
    }

    pub(crate) fn tap_count(&self) -> usize {
        self.axes.iter().map(|axis| axis.kernel).product()
    }

    pub(crate) fn pixel_count(&self) -> usize {
        self.batch * self.outputs.iter().product::<usize>()
    }

    /// The output position with this row-major number.
    #[inline(always)]
    pub(crate) fn pixel(&self, mut number: usize) -> Pixel {
        let mut index = [0; 3];
        for axis in (0..3).rev() {
            index[axis] = number % self.outputs[axis];
            number /= self.outputs[axis];
        }
        Pixel { image: number, index }
    }

    /// The output positions in row-major order, from number `first` on and without end.
    #[inline(always)]
    pub(crate) fn pixels(&self, first: usize) -> impl Iterator<Item = Pixel> + use<> {
        let outputs = self.outputs;
        let mut next = self.pixel(first);
        std::iter::repeat_with(move || {
            let pixel = next;
            for axis in (0..3).rev() {
                next.index[axis] += 1;
                if next.index[axis] < outputs[axis] {
                    return pixel;
                }
                next.index[axis] = 0;
            }
            next.image += 1;
            pixel
        })
    }

    /// The row-major number of an input position.
    #[inline(always)]
    pub(crate) fn input_pixel(&self, image: usize, [z, y, x]: [usize; 3]) -> usize {
        let [depth, height, width] = &self.axes;
        ((image * depth.input + z) * height.input + y) * width.input + x
    }

    /// Tap number `tap` as an index on each axis.
    pub(crate) fn tap_index(&self, tap: usize) -> [usize; 3] {
        let [_, height, width] = self.axes.map(|axis| axis.kernel);
        [tap / width / height, tap / width % height, tap % width]
    }

    /// Folds the windows of the whole pixels in `out`, which begins at element `start` of the result.
    ///
    /// `read(start, out)` supplies the input.
    /// `step(channels of the result, tap, channels of the input)` sees each tap that falls on the input.
    #[inline(always)]
    pub(super) fn fold<L: Pod>(
        &self,
        read: impl Fn(usize, &mut [L]),
        start: usize,
        out: &mut [L],
        step: impl Fn(&mut [L], usize, &[L]),
    ) {
        with_scratch(self.channels, |values: &mut [L]| {
            vectorized(
                #[inline(always)]
                || {
                    for (out, pixel) in out.chunks_mut(self.channels).zip(self.pixels(start / self.channels)) {
                        self.for_each_tap(
                            pixel,
                            #[inline(always)]
                            |tap, source| {
                                read(source * self.channels, values);
                                step(out, tap, values);
                            },
                        );
                    }
                },
            );
        });
    }

    /// Calls `visit(tap, input pixel)` for each tap of the window at `pixel` that falls on the input.
    #[inline(always)]
    pub(crate) fn for_each_tap(&self, pixel: Pixel, mut visit: impl FnMut(usize, usize)) {
        let [depth, height, width] = self.axes;
        let [z, y, x] = pixel.index;
        for i in depth.taps(z) {
            for j in height.taps(y) {
                for k in width.taps(x) {
                    let position = [depth.position(z, i), height.position(y, j), width.position(x, k)];
                    visit((i * height.kernel + j) * width.kernel + k, self.input_pixel(pixel.image, position));
                }
            }
        }
    }
}
