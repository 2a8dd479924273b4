//! Softmax. The largest value is always taken off first, so nothing overflows.

use super::rows::whole_rows;
use crate::Result;
use crate::simd::{self, map_in_place, math, zip_in_place};
use crate::tensor::{DType, Tensor};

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
    let scale = exponentiate(row, simd::max(row)).recip();
    map_in_place(row, |x| x * scale);
}

pub fn softmax(input: &Tensor, axis: usize, dtype: DType) -> Result<Tensor> {
    let shape = input.shape();
    let (extent, inner) = (shape.get(axis).map_or(1, |&extent| extent), shape.iter().skip(axis + 1).product::<usize>());
    if inner == 1 {
        return Tensor::compute(dtype, shape, whole_rows(extent), 16, |start, out| {
            input.read_f32(start, out);
            out.chunks_mut(extent).for_each(softmax_row);
        });
    }
    // A slab may be the whole tensor, which only an f32 result holds without scratch space.
    let result = Tensor::compute(DType::F32, shape, whole_rows(extent * inner), 16, |start, out| {
        input.read_f32(start, out);
        for slab in out.chunks_mut(extent * inner) {
            let (mut largest, mut sums) = (vec![f32::NEG_INFINITY; inner], vec![0.0; inner]);
            slab.chunks(inner).for_each(|row| zip_in_place(&mut largest, row, math::max));
            for row in slab.chunks_mut(inner) {
                zip_in_place(
                    row,
                    &largest,
                    #[inline(always)]
                    |x, largest| math::exp(x - largest),
                );
                zip_in_place(&mut sums, row, |sum, x| sum + x);
            }
            slab.chunks_mut(inner).for_each(|row| zip_in_place(row, &sums, |x, sum| x / sum));
        }
    })?;
    result.cast_on_device(dtype)
}
