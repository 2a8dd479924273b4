//! Functions of three elements, with broadcasting.

use half::bf16;

use super::binary::{Binary, binary};
use super::elementwise::{all_types, map};
use super::lanes::{Arithmetic, Float, Lane, with_lane};
use super::numbers::Number;
use crate::error::Result;
use crate::simd::vectorized;
use crate::tensor::{DType, Tensor};

/// Takes from `yes` where `condition` is not zero, and from `no` elsewhere.
pub fn select(condition: &Tensor, yes: &Tensor, no: &Tensor, dtype: DType) -> Result<Tensor> {
    if all_types(&[condition, yes, no], dtype, |dtype| dtype == DType::Bf16) {
        return choose([condition, yes, no], dtype, |flag: bf16| flag.widen() != 0.0);
    }
    let arithmetic = Arithmetic::of(&[yes, no], dtype);
    // Read as an integer, a condition of 0.5 would be false, and so would a tiny f64 as an f32.
    let is_readable = arithmetic == Arithmetic::F32 && condition.dtype() != DType::F64;
    let condition = if is_readable { condition } else { &condition.cast(DType::Bool)? };
    with_lane!(arithmetic, |L| choose([condition, yes, no], dtype, |flag: L| flag != L::ZERO))
}

fn choose<L: Lane>(inputs: [&Tensor; 3], dtype: DType, holds: impl Fn(L) -> bool + Copy + Sync) -> Result<Tensor> {
    map(inputs, dtype, 3, &|_, [flags, yes, no], out| {
        vectorized(
            #[inline(always)]
            move || {
                for ((out, &flag), (&yes, &no)) in out.iter_mut().zip(flags).zip(yes.iter().zip(no)) {
                    *out = if holds(flag) { yes } else { no };
                }
            },
        );
    })
}

/// Raises `x` to `low`, then lowers it to `high`.
pub fn clamp(x: &Tensor, low: &Tensor, high: &Tensor, dtype: DType) -> Result<Tensor> {
    // Rounding keeps order, so rounding the raised value first changes nothing.
    let between = if dtype.is_float() { dtype.before_encoding() } else { x.dtype().before_encoding() };
    binary(Binary::Minimum, &binary(Binary::Maximum, x, low, between)?, high, dtype)
}
