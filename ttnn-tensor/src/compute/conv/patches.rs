//! The input of a convolution as a matrix with one row for each window. Only a block of it exists at a time.

use std::ops::Range;

use half::bf16;
use smallvec::SmallVec;

use crate::compute::gemm::{Elements, ROWS_AHEAD, Source, Values};
use crate::compute::window::{Pixel, Window};
use crate::simd::vectorized;

/// A row has these `channels` of each tap in turn.
pub(super) struct Patches<'a> {
    pub(super) window: &'a Window,
    pub(super) values: Values<'a>,
    pub(super) channels: Range<usize>,
    pub(super) replicate: bool,
}

/// Neighbouring columns that are neighbours in the input too.
#[derive(Clone, Copy)]
struct Run {
    tap: [usize; 3],
    channel: usize,
    /// The distance in the input from the window's first element, if the window lies on the input.
    offset: usize,
    /// The place in the block's row.
    at: usize,
    len: usize,
}

type Runs = SmallVec<[Run; 16]>;

impl Patches<'_> {
    /// One run for each tap that has some of `columns`.
    fn runs(&self, columns: Range<usize>) -> Runs {
        let window = self.window;
        let width = self.channels.len();
        let run = |number: usize| {
            let start = columns.start.max(number * width);
            let end = columns.end.min((number + 1) * width);
            let tap = window.tap_index(number);
            let channel = self.channels.start + start - number * width;
            let reach = [0, 1, 2].map(|i| (tap[i] * window.axes[i].dilation).min(window.axes[i].input));
            let offset = window.input_pixel(0, reach) * window.channels + channel;
            Run { tap, channel, offset, at: start - columns.start, len: end - start }
        };
        (columns.start / width..columns.end.div_ceil(width)).map(run).collect()
    }

    /// Where the window at `pixel` begins in the input, unless it touches the padding.
    #[inline(always)]
    fn inner_start(&self, pixel: Pixel) -> Option<usize> {
        let mut corner = [0; 3];
        for (i, axis) in self.window.axes.iter().enumerate() {
            corner[i] = axis.position(pixel.index[i], 0);
            if corner[i] >= axis.input || axis.span() > axis.input - corner[i] {
                return None;
            }
        }
        Some(self.window.input_pixel(pixel.image, corner) * self.window.channels)
    }

    /// Where `run` begins in the input for the window at `pixel`, unless it is zero padding.
    #[inline(always)]
    fn edge_start(&self, pixel: Pixel, run: &Run) -> Option<usize> {
        let mut position = [0; 3];
        for (i, axis) in self.window.axes.iter().enumerate() {
            position[i] = axis.source(pixel.index[i], run.tap[i], self.replicate)?;
        }
        Some(self.window.input_pixel(pixel.image, position) * self.window.channels + run.channel)
    }

    /// Reads a block through `elements`, which are its own values.
    fn gather<T: Copy + Default>(
        &self,
        elements: impl Elements<T>,
        rows: Range<usize>,
        columns: Range<usize>,
        out: &mut [T],
        stride: usize,
    ) {
        let runs = self.runs(columns);
        let mut joined = Runs::new();
        for run in &runs {
            match joined.last_mut() {
                Some(last) if last.offset + last.len == run.offset => last.len += run.len,
                _ => joined.push(*run),
            }
        }
        let runs = runs.as_slice();
        let joined = joined.as_slice();
        let values = self.values;
        let ahead = (ROWS_AHEAD * self.window.axes[2].stride).wrapping_mul(self.window.channels);
        vectorized(
            #[inline(always)]
            || {
                for (row, pixel) in (0..rows.len()).zip(self.window.pixels(rows.start)) {
                    let out = &mut out[row * stride..];
                    if let Some(start) = self.inner_start(pixel) {
                        for run in joined {
                            values.prefetch(ahead.wrapping_add(start + run.offset), run.len);
                            elements.read(start + run.offset, &mut out[run.at..][..run.len]);
                        }
                        continue;
                    }
                    for run in runs {
                        let out = &mut out[run.at..][..run.len];
                        match self.edge_start(pixel, run) {
                            Some(start) => {
                                values.prefetch(ahead.wrapping_add(start), run.len);
                                elements.read(start, out);
                            }
                            None => out.fill(T::default()),
                        }
                    }
                }
            },
        );
    }
}

impl Source for Patches<'_> {
    fn read(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f32], stride: usize) {
        self.gather(self.values, rows, columns, out, stride);
    }

    fn read_bf16(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [bf16], stride: usize) -> bool {
        let Values::Bf16(values) = self.values else { return false };
        self.gather(values, rows, columns, out, stride);
        true
    }
}
