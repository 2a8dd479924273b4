//! The conversions of the library's `typecast` kernel.

use super::elementwise::map;
use crate::error::Result;
use crate::simd::map_into;
use crate::tensor::{DType, Tensor};

/// Converts as [`Tensor::cast_on_device`] does, except where a chip's `typecast` kernel has a rule of its own.
///
/// | To | From a float | From an integer |
/// |---|---|---|
/// | `ui16` | Nearest, ties away from zero, saturating | Saturating |
/// | `ui8` | Truncated, then wrapping around. Infinity and NaN give 0 | Wrapping around |
/// | `si32`, `ui32` | Truncated, saturating. A NaN counts as the infinity of its sign | Wrapping around |
pub fn typecast(x: &Tensor, dtype: DType) -> Result<Tensor> {
    if matches!(x.dtype(), DType::F64 | DType::U64) {
        // No kernel reads these.
        return x.cast_on_device(dtype);
    }
    match (x.dtype().is_float(), dtype) {
        (true, DType::U16) => map_floats(x, dtype, |x| nan_as_infinity(x).round()),
        (true, DType::U8) => {
            map_floats(x, dtype, |x| if x.abs() < 2f32.powi(31) { f32::from(x as i32 as u8) } else { 0.0 })
        }
        (true, DType::I32 | DType::U32) => map_floats(x, dtype, nan_as_infinity),
        (false, DType::U16) if x.dtype() != dtype => {
            map::<i64, 1>([x], dtype, 2, &|_, [x], out| map_into(x, out, |x| x.clamp(0, u16::MAX.into())))
        }
        _ => x.cast_on_device(dtype),
    }
}

#[inline(always)]
fn nan_as_infinity(x: f32) -> f32 {
    if x.is_nan() { f32::INFINITY.copysign(x) } else { x }
}

fn map_floats(x: &Tensor, dtype: DType, f: impl Fn(f32) -> f32 + Copy + Sync) -> Result<Tensor> {
    map::<f32, 1>([x], dtype, 2, &|_, [x], out| map_into(x, out, f))
}
