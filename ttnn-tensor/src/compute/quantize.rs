//! Affine quantization: a real value is `(integer - zero_point) * scale`.

use super::elementwise::map;
use crate::error::{Result, ensure};
use crate::simd::vectorized;
use crate::tensor::{DType, Dims, Shape, Tensor, resolve_axis};

/// A scale and a zero point: one for the whole tensor, or one for each entry of `axis`.
#[derive(Clone, Copy, Debug)]
pub struct Quantization<'a> {
    /// The real value of one step.
    pub scale: &'a Tensor,
    /// The integer that stands for 0.
    pub zero_point: &'a Tensor,
    /// The dimension along which they vary. A negative one counts from the end.
    pub axis: Option<i32>,
}

impl Quantization<'_> {
    /// Rounds to the nearest integer, ties to even, and saturates.
    pub fn quantize(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        self.apply(x, dtype, |x, scale, zero| (x / scale).round_ties_even() + zero)
    }

    /// Quantizes as the library's kernel for one scale does, which always makes 8 bits.
    ///
    /// `x / scale + zero_point` is rounded to nearest, ties away from zero. For `ui8` its sign is then dropped and it
    /// saturates at 255. For any other type it saturates at -127 and 127.
    pub fn quantize_to_8_bits(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        let rounded = |x: f32, scale: f32, zero: f32| x.mul_add(scale.recip(), zero).round();
        if dtype == DType::U8 {
            self.apply(x, dtype, |x, scale, zero| rounded(x, scale, zero).abs().min(255.0))
        } else {
            self.apply(x, dtype, |x, scale, zero| {
                let value = rounded(x, scale, zero);
                value.abs().min(127.0).copysign(value)
            })
        }
    }

    /// The real values of the integers in `x`.
    pub fn dequantize(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        self.apply(x, dtype, |x, scale, zero| (x - zero) * scale)
    }

    fn apply(&self, x: &Tensor, dtype: DType, f: impl Fn(f32, f32, f32) -> f32 + Copy + Sync) -> Result<Tensor> {
        let scale = self.lined_up("scale", self.scale, x)?;
        let zero = self.lined_up("zero point", self.zero_point, x)?;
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
        if let Some(axis) = self.axis
            && values.len() != 1
        {
            let axis = resolve_axis(axis, x.rank())?;
            shape[axis] = x.shape()[axis];
        }
        let needed: usize = shape.iter().product();
        ensure!(values.len() == needed, "the {name} must have {needed} elements, but is {}", Dims(values.shape()));
        values.unpacked()?.reshape(&shape)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::samples::{tensor, values};

    #[test]
    fn the_kernel_for_one_scale_makes_8_bits_whatever_the_type() {
        let quantization = Quantization { scale: &tensor(&[1], &[0.5]), zero_point: &tensor(&[1], &[2.0]), axis: None };
        let x = tensor(&[4], &[0.25, 100.0, -100.0, -3.0]);
        assert_eq!(values(&quantization.quantize(&x, DType::I32).unwrap()), [2., 202., -198., -4.]);
        assert_eq!(values(&quantization.quantize_to_8_bits(&x, DType::I32).unwrap()), [3., 127., -127., -4.]);
        assert_eq!(values(&quantization.quantize_to_8_bits(&x, DType::U8).unwrap()), [3., 202., 198., 4.]);
    }
}
