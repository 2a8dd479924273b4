//! Functions of three elements, with broadcasting.

use half::bf16;

use super::binary::{Binary, binary};
use super::elementwise::{all_types, map};
use super::lanes::{Float, Lane};
use super::unary::{Unary, unary};
use crate::error::Result;
use crate::simd::vectorized;
use crate::tensor::{DType, Tensor};

/// Takes from `yes` where `condition` is not zero, and from `no` elsewhere.
pub fn select(condition: &Tensor, yes: &Tensor, no: &Tensor, dtype: DType) -> Result<Tensor> {
    let inputs = [condition, yes, no];
    if all_types(&inputs, dtype, |dtype| dtype == DType::Bf16) {
        choose(inputs, dtype, |flag: bf16| flag.widen() != 0.0)
    } else if yes.dtype().is_float() || no.dtype().is_float() {
        choose(inputs, dtype, |flag: f32| flag != 0.0)
    } else {
        // Read as an integer, a condition of 0.5 would be false.
        let fails = unary(Unary::LogicalNot, condition, DType::Bool)?;
        choose([&fails, yes, no], dtype, |fails: i64| fails == 0)
    }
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
