//! Functions of two elements, with broadcasting.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use half::bf16;

use super::elementwise::{all_types, map};
use super::lanes::Float;
use super::unary::{integer_power, truth};
use crate::error::{Result, ensure};
use crate::simd::math::{self, GELU_CUBIC, GELU_SCALE};
use crate::simd::zip_into;
use crate::tensor::{DType, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Integers are truncated, and a zero divisor gives them -1.
    Divide,
    /// Has the divisor's sign. For integers, a zero divisor leaves the dividend.
    Remainder,
    Power,
    Atan2,
    Maximum,
    Minimum,
    Equal,
    NotEqual,
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    /// A gradient times the slope of GELU at the second operand.
    GeluBackward,
    GeluTanhBackward,
}

impl Binary {
    fn on_floats<L: Float>(self, inputs: [&[L]; 2], out: &mut [L]) {
        macro_rules! each {
            (|$a:ident, $b:ident| $value:expr) => {
                zip_into(
                    inputs,
                    out,
                    #[inline(always)]
                    |a, b| {
                        let ($a, $b) = (a.widen(), b.widen());
                        L::narrow($value)
                    },
                )
            };
        }
        match self {
            Self::Add => each!(|a, b| a + b),
            Self::Subtract => each!(|a, b| a - b),
            Self::Multiply => each!(|a, b| a * b),
            Self::Divide => each!(|a, b| a / b),
            Self::Remainder => each!(|a, b| floored(a % b, b)),
            Self::Power => each!(|a, b| a.powf(b)),
            Self::Atan2 => each!(|a, b| a.atan2(b)),
            Self::Maximum => each!(|a, b| math::max(a, b)),
            Self::Minimum => each!(|a, b| math::min(a, b)),
            Self::Equal => each!(|a, b| truth(a == b)),
            Self::NotEqual => each!(|a, b| truth(a != b)),
            Self::Greater => each!(|a, b| truth(a > b)),
            Self::GreaterEqual => each!(|a, b| truth(a >= b)),
            Self::Less => each!(|a, b| truth(a < b)),
            Self::LessEqual => each!(|a, b| truth(a <= b)),
            Self::LogicalAnd => each!(|a, b| truth((a != 0.0) & (b != 0.0))),
            Self::LogicalOr => each!(|a, b| truth((a != 0.0) | (b != 0.0))),
            Self::LogicalXor => each!(|a, b| truth((a != 0.0) ^ (b != 0.0))),
            Self::GeluBackward => each!(|gradient, x| gradient * gelu_slope(x)),
            Self::GeluTanhBackward => each!(|gradient, x| gradient * gelu_tanh_slope(x)),
        }
    }

    /// Applies the function to tensors of integers without leaving them, where f32 could not hold the answer.
    fn on_integers(self, inputs: [&Tensor; 2], dtype: DType) -> Option<Result<Tensor>> {
        Some(match self {
            Self::Add => zip_integers(inputs, dtype, |a, b| a + b),
            Self::Subtract => zip_integers(inputs, dtype, |a, b| a - b),
            Self::Multiply => zip_integers(inputs, dtype, i64::wrapping_mul),
            Self::Divide if !dtype.is_float() => zip_integers(inputs, dtype, |a, b| a.checked_div(b).unwrap_or(-1)),
            Self::Remainder => zip_integers(inputs, dtype, |a, b| a.checked_rem(b).map_or(a, |rest| floored(rest, b))),
            Self::Power if !dtype.is_float() => zip_integers(inputs, dtype, integer_power),
            Self::Maximum => zip_integers(inputs, dtype, i64::max),
            Self::Minimum => zip_integers(inputs, dtype, i64::min),
            Self::Equal => zip_integers(inputs, dtype, |a, b| i64::from(a == b)),
            Self::NotEqual => zip_integers(inputs, dtype, |a, b| i64::from(a != b)),
            Self::Greater => zip_integers(inputs, dtype, |a, b| i64::from(a > b)),
            Self::GreaterEqual => zip_integers(inputs, dtype, |a, b| i64::from(a >= b)),
            Self::Less => zip_integers(inputs, dtype, |a, b| i64::from(a < b)),
            Self::LessEqual => zip_integers(inputs, dtype, |a, b| i64::from(a <= b)),
            _ => return None,
        })
    }
}

/// Turns the remainder of a truncating division into that of a flooring one.
fn floored<T: Copy + Default + PartialOrd + std::ops::Add<Output = T>>(remainder: T, divisor: T) -> T {
    let zero = T::default();
    if remainder != zero && (remainder < zero) != (divisor < zero) { remainder + divisor } else { remainder }
}

#[inline(always)]
fn gelu_slope(x: f32) -> f32 {
    let density = 0.5 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2 * math::exp(-0.5 * x * x);
    0.5 * math::erfc(-x * FRAC_1_SQRT_2) + x * density
}

#[inline(always)]
fn gelu_tanh_slope(x: f32) -> f32 {
    let tanh = math::tanh(GELU_SCALE * x * (1.0 + GELU_CUBIC * x * x));
    let inner_slope = GELU_SCALE * (1.0 + 3.0 * GELU_CUBIC * x * x);
    0.5 * (1.0 + tanh + x * (1.0 - tanh * tanh) * inner_slope)
}

fn zip_integers(inputs: [&Tensor; 2], dtype: DType, f: impl Fn(i64, i64) -> i64 + Copy + Sync) -> Result<Tensor> {
    map(inputs, dtype, 2, &|_, inputs, out| zip_into(inputs, out, f))
}

/// Applies `op` to each pair of elements, and rounds to `dtype`.
pub fn binary(op: Binary, a: &Tensor, b: &Tensor, dtype: DType) -> Result<Tensor> {
    const COST: usize = 2;
    if all_types(&[a, b], dtype, |dtype| dtype == DType::Bf16) {
        return map::<bf16, 2>([a, b], dtype, COST, &|_, inputs, out| op.on_floats(inputs, out));
    }
    let exact = if a.dtype().is_float() || b.dtype().is_float() { None } else { op.on_integers([a, b], dtype) };
    exact.unwrap_or_else(|| map::<f32, 2>([a, b], dtype, COST, &|_, inputs, out| op.on_floats(inputs, out)))
}

/// A function of the bits of two integers. A shift by the whole width or more gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Zeros enter at the top, whatever the sign.
    ShiftRight,
}

pub fn bitwise(op: Bitwise, a: &Tensor, b: &Tensor, dtype: DType) -> Result<Tensor> {
    for dtype in [a.dtype(), b.dtype()] {
        ensure!(!dtype.is_float(), "the operands must hold integers, not {dtype}");
    }
    let shift = |a: i64, by: i64, f: fn(u32, u32) -> u32| i64::from(f(a as u32, by as u32));
    match op {
        Bitwise::And => zip_integers([a, b], dtype, |a, b| a & b),
        Bitwise::Or => zip_integers([a, b], dtype, |a, b| a | b),
        Bitwise::Xor => zip_integers([a, b], dtype, |a, b| a ^ b),
        Bitwise::ShiftLeft => zip_integers([a, b], dtype, |a, b| shift(a, b, u32::unbounded_shl)),
        Bitwise::ShiftRight => zip_integers([a, b], dtype, |a, b| shift(a, b, u32::unbounded_shr)),
    }
}
