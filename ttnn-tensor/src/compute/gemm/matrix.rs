//! Operands of a product, read block by block.

use std::ops::Range;

use half::bf16;

use crate::formats::bf16_to_f32;
use crate::parallel::with_scratch;
use crate::simd::{prefetch, transpose, vectorized};
use crate::tensor::{DType, Tensor};

/// How many rows ahead a reader fetches. Rows are short and far apart, which defeats the processor's prefetcher.
pub(crate) const ROWS_AHEAD: usize = 8;

/// Something that reads as a matrix.
pub(crate) trait Source: Sync {
    /// Writes the given rows and columns to `out`, with rows `stride` apart.
    fn read(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f32], stride: usize);

    /// The same without widening, if the values are at hand as bf16. It tells whether they were.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    fn read_bf16(&self, _rows: Range<usize>, _columns: Range<usize>, _out: &mut [bf16], _stride: usize) -> bool {
        false
    }
}

/// Elements in row-major order, which are read as `T`.
pub(crate) trait Elements<T>: Copy {
    fn read(self, start: usize, out: &mut [T]);
}

impl Elements<f32> for Values<'_> {
    #[inline(always)]
    fn read(self, start: usize, out: &mut [f32]) {
        Values::read(self, start, out);
    }
}

impl Elements<bf16> for &[bf16] {
    #[inline(always)]
    fn read(self, start: usize, out: &mut [bf16]) {
        convert(&self[start..][..out.len()], out, |x| x);
    }
}

/// Elements in row-major order. The common types have a variant each, so that short runs are read without a call.
#[derive(Clone, Copy)]
pub(crate) enum Values<'a> {
    F32(&'a [f32]),
    Bf16(&'a [bf16]),
    Other(&'a Tensor),
}

impl<'a> Values<'a> {
    pub(crate) fn of(tensor: &'a Tensor) -> Self {
        match tensor.dtype() {
            DType::F32 => Self::F32(tensor.words()),
            DType::Bf16 => Self::Bf16(tensor.words()),
            _ => Self::Other(tensor),
        }
    }

    /// Fills `out` from position `start` on. It is vector code inside [`vectorized`].
    #[inline(always)]
    pub(crate) fn read(self, start: usize, out: &mut [f32]) {
        match self {
            Self::F32(values) => convert(&values[start..][..out.len()], out, |x| x),
            Self::Bf16(values) => convert(&values[start..][..out.len()], out, |x| bf16_to_f32(x.to_bits())),
            Self::Other(tensor) => tensor.read_f32(start, out),
        }
    }

    /// Starts loading `len` elements from position `start` on, which may be out of range.
    #[inline(always)]
    pub(crate) fn prefetch(self, start: usize, len: usize) {
        let (base, width) = match self {
            Self::F32(values) => (values.as_ptr().cast::<u8>(), size_of::<f32>()),
            Self::Bf16(values) => (values.as_ptr().cast(), size_of::<bf16>()),
            Self::Other(_) => return,
        };
        let first = base.wrapping_add(start.wrapping_mul(width));
        for line in 0..(len * width).div_ceil(64) {
            prefetch(first.wrapping_add(line * 64));
        }
    }

    #[inline(always)]
    pub(crate) fn get(self, position: usize) -> f32 {
        let mut value = [0.0];
        self.read(position, &mut value);
        value[0]
    }
}

/// Converts in whole vectors, of which the last may overlap: most runs here are too short for a scalar tail.
#[inline(always)]
fn convert<T: Copy, U>(from: &[T], to: &mut [U], widen: impl Fn(T) -> U) {
    const LANES: usize = 16;
    let vector = |from: &[T; LANES], to: &mut [U; LANES]| {
        let from = *from;
        for lane in 0..LANES {
            to[lane] = widen(from[lane]);
        }
    };
    let Some((last_from, last_to)) = from.last_chunk().zip(to.last_chunk_mut()) else {
        for (to, &from) in to.iter_mut().zip(from) {
            *to = widen(from);
        }
        return;
    };
    vector(last_from, last_to);
    for (from, to) in from[..from.len() - 1].as_chunks().0.iter().zip(to.as_chunks_mut().0) {
        // Keeps the compiler from vectorising across these vectors, with gathers.
        std::hint::black_box(());
        vector(from, to);
    }
}

/// A matrix within some [`Values`].
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    pub(super) values: Values<'a>,
    pub(super) start: usize,
    /// The distance between stored rows.
    pub(super) stride: usize,
    /// Whether the stored rows are the matrix's columns.
    pub(super) transposed: bool,
    /// Where each page of stored rows begins, counted from `start`, and how many rows a page has.
    pub(super) pages: Option<(&'a [usize], usize)>,
}

impl<'a> Matrix<'a> {
    /// The matrix whose rows are `stride` apart from position `start` on.
    pub(crate) fn new(values: Values<'a>, start: usize, stride: usize) -> Self {
        Self { values, start, stride, transposed: false, pages: None }
    }

    /// The same with its rows in pages of `rows`, which begin at `starts`.
    pub(crate) fn paged(self, starts: &'a [usize], rows: usize) -> Self {
        Self { pages: Some((starts, rows)), ..self }
    }

    pub(crate) fn transposed_if(self, transpose: bool) -> Self {
        Self { transposed: self.transposed != transpose, ..self }
    }

    #[inline(always)]
    fn stored_row(&self, row: usize) -> usize {
        self.start
            + match self.pages {
                None => row * self.stride,
                Some((starts, 1)) => starts[row],
                Some((starts, rows)) => starts[row / rows] + row % rows * self.stride,
            }
    }

    /// Reads stored rows through `elements`, which are its own values.
    fn read_stored<T>(
        &self,
        elements: impl Elements<T>,
        rows: Range<usize>,
        columns: Range<usize>,
        out: &mut [T],
        stride: usize,
    ) {
        let count = rows.len();
        vectorized(
            #[inline(always)]
            || {
                for (i, row) in rows.enumerate() {
                    let start = self.stored_row(row) + columns.start;
                    if i + ROWS_AHEAD < count {
                        self.values.prefetch(start + ROWS_AHEAD * self.stride, columns.len());
                    }
                    elements.read(start, &mut out[i * stride..][..columns.len()]);
                }
            },
        );
    }
}

impl Source for Matrix<'_> {
    fn read(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f32], stride: usize) {
        if self.transposed {
            let height = columns.len();
            let width = rows.len();
            return with_scratch(height * width, |stored| {
                self.transposed_if(true).read(columns, rows, stored, width);
                transpose((stored, width), (out, stride), (height, width));
            });
        }
        self.read_stored(self.values, rows, columns, out, stride);
    }

    fn read_bf16(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [bf16], stride: usize) -> bool {
        let Values::Bf16(values) = self.values else { return false };
        if self.transposed {
            return false;
        }
        self.read_stored(values, rows, columns, out, stride);
        true
    }
}
