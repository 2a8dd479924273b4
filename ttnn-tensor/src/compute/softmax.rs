//! Softmax.

use super::rows::whole_rows;
use crate::Result;
use crate::simd::{self, map_in_place, math, zip_in_place};
use crate::tensor::{DType, Tensor, rows_and_columns};

/// Replaces each value by e^(value - `largest`), and returns their sum.
pub(super) fn exponentiate(row: &mut [f32], largest: f32) -> f32 {
    map_in_place(
        row,
        #[inline(always)]
        |x| math::exp(x - largest),
    );
    simd::sum(row)
}

pub(super) fn softmax_row(row: &mut [f32]) {
    normalise(row, simd::max(row));
}

fn normalise(row: &mut [f32], shift: f32) {
    let scale = exponentiate(row, shift).recip();
    map_in_place(row, |x| x * scale);
}

/// Softmax along `axis`. The largest value is taken off first, so nothing overflows.
pub fn softmax(input: &Tensor, axis: usize, dtype: DType) -> Result<Tensor> {
    let shape = input.shape();
    let extent = shape.get(axis).copied().unwrap_or(1);
    let inner: usize = shape.iter().skip(axis + 1).product();
    if inner == 1 {
        return by_rows(input, extent, dtype, softmax_row);
    }
    // A slab may be the whole tensor, which only an f32 result holds without scratch space.
    let result = by_rows(input, extent * inner, DType::F32, |slab| softmax_columns(slab, inner))?;
    result.cast_on_device(dtype)
}

/// Softmax along the last dimension, without taking the largest value off.
///
/// A row with a value above about 88, or with none above about -87, gives NaN.
pub fn unstable_softmax(input: &Tensor, dtype: DType) -> Result<Tensor> {
    let (_, width) = rows_and_columns(input.shape());
    by_rows(input, width, dtype, |row| normalise(row, 0.0))
}

fn by_rows(input: &Tensor, width: usize, dtype: DType, change: impl Fn(&mut [f32]) + Sync) -> Result<Tensor> {
    Tensor::compute(dtype, input.shape(), whole_rows(width), 16, |start, out| {
        input.read_f32(start, out);
        for row in out.chunks_mut(width) {
            change(row);
        }
    })
}

fn softmax_columns(matrix: &mut [f32], columns: usize) {
    let mut largest = vec![f32::NEG_INFINITY; columns];
    for row in matrix.chunks(columns) {
        zip_in_place(&mut largest, row, math::max);
    }
    let mut sums = vec![0.0; columns];
    for row in matrix.chunks_mut(columns) {
        zip_in_place(
            row,
            &largest,
            #[inline(always)]
            |x, largest| math::exp(x - largest),
        );
        zip_in_place(&mut sums, row, |sum, x| sum + x);
    }
    for row in matrix.chunks_mut(columns) {
        zip_in_place(row, &sums, |x, sum| x / sum);
    }
}
