//! Tensors made from a few numbers.

use super::lanes::Scalar;
use crate::error::Result;
use crate::parallel::{RUN, with_scratch};
use crate::simd;
use crate::tensor::{DType, Tensor, with_word};

/// A tensor whose elements are all `value`, converted as the host does.
pub fn full(dtype: DType, shape: &[usize], value: Scalar) -> Result<Tensor> {
    let mut result = Tensor::for_overwrite(dtype.before_encoding(), shape)?;
    result.values_mut()?.for_each_chunk(16 * RUN, 1, &|_, mut out| {
        match value {
            Scalar::Float(value) => out.store_f32(0, &[value]),
            Scalar::Integer(value) => out.store_i64(0, &[value]),
        }
        with_word!(dtype.before_encoding(), |W| {
            let words = out.words::<W>();
            simd::fill(words, words[0]);
        });
    });
    result.cast(dtype)
}

/// A tensor whose element `i`, in row-major order, is `start + i * step`.
pub fn arange(dtype: DType, shape: &[usize], start: i64, step: i64) -> Result<Tensor> {
    let mut result = Tensor::for_overwrite(dtype.before_encoding(), shape)?;
    result.values_mut()?.for_each_chunk(RUN, 2, &|first, mut out| {
        with_scratch(out.len(), |values| {
            for (index, value) in (first as i64..).zip(values.iter_mut()) {
                *value = start.wrapping_add(index.wrapping_mul(step));
            }
            out.store_i64(0, values);
        });
    });
    result.cast(dtype)
}
