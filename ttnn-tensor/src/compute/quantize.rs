//! Affine quantization: a real value is `(integer - zero_point) * scale`.

use super::elementwise::map;
use crate::error::{Result, ensure};
use crate::simd::vectorized;
use crate::tensor::{DType, Dims, Shape, Tensor, resolve_axis};

/// A scale and a zero point: one for the whole tensor, or one for each entry of `axis`.
pub struct Quantization<'a> {
    pub scale: &'a Tensor,
    pub zero_point: &'a Tensor,
    pub axis: Option<i32>,
}

impl Quantization<'_> {
    /// Rounds to the nearest integer, ties to even, and saturates.
    pub fn quantize(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        self.apply(x, dtype, |x, scale, zero| (x / scale).round_ties_even() + zero)
    }

    pub fn dequantize(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        self.apply(x, dtype, |x, scale, zero| (x - zero) * scale)
    }

    fn apply(&self, x: &Tensor, dtype: DType, f: impl Fn(f32, f32, f32) -> f32 + Copy + Sync) -> Result<Tensor> {
        let (scale, zero) = (self.lined_up("scale", self.scale, x)?, self.lined_up("zero point", self.zero_point, x)?);
        map::<f32, 3>([x, &scale, &zero], dtype, 4, &|_, [x, scale, zero], out| {
            vectorized(
                #[inline(always)]
                move || {
                    for ((out, &x), (&scale, &zero)) in out.iter_mut().zip(x).zip(scale.iter().zip(zero)) {
                        *out = f(x, scale, zero);
                    }
                },
            );
        })
    }

    /// `values` in a shape that broadcasts against `x`.
    fn lined_up(&self, name: &str, values: &Tensor, x: &Tensor) -> Result<Tensor> {
        let mut shape = Shape::from_elem(1, x.rank());
        if let Some(axis) = self.axis.filter(|_| values.len() != 1) {
            let axis = resolve_axis(axis, x.rank())?;
            shape[axis] = x.shape()[axis];
        }
        let needed: usize = shape.iter().product();
        ensure!(values.len() == needed, "the {name} must have {needed} elements, but is {}", Dims(values.shape()));
        values.unpacked()?.reshape(&shape)
    }
}
