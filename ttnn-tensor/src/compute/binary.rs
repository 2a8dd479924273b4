//! Functions of two elements, with broadcasting.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use half::bf16;

use super::double;
use super::elementwise::{all_types, map};
use super::lanes::{Arithmetic, Float, Lane};
use super::numbers::{Integer, Number};
use super::unary::truth;
use crate::error::{Result, ensure};
use crate::simd::math::{self, GELU_CUBIC, GELU_SCALE};
use crate::simd::zip_into;
use crate::tensor::{DType, Tensor};

/// The rough number of operations per element.
const COST: usize = 2;

/// A function of two elements `a` and `b`. Integers wrap around. What is true is 1, and what is false 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a / b`. Integers are truncated, and a zero divisor gives them -1.
    Divide,
    /// What `a / b` leaves, with the sign of `b`. For integers, a zero divisor leaves `a`.
    Remainder,
    /// `a` to the power of `b`.
    Power,
    /// The angle of the point that is `b` along and `a` up.
    Atan2,
    /// The larger one, or NaN if either is.
    Maximum,
    /// The smaller one, or NaN if either is.
    Minimum,
    /// `a == b`.
    Equal,
    /// `a != b`.
    NotEqual,
    /// `a > b`.
    Greater,
    /// `a >= b`.
    GreaterEqual,
    /// `a < b`.
    Less,
    /// `a <= b`.
    LessEqual,
    /// Whether neither is zero.
    LogicalAnd,
    /// Whether either is not zero.
    LogicalOr,
    /// Whether just one is zero.
    LogicalXor,
    /// The gradient `a` times the slope of GELU at `b`.
    GeluBackward,
    /// The same for the approximation of GELU with tanh.
    GeluTanhBackward,
}

impl Binary {
    fn on_floats<L: Float>(self, inputs: [&[L]; 2], out: &mut [L]) {
        // A function could not mark the closure, which has to be inlined to become vector code.
        macro_rules! each {
            (|$a:ident, $b:ident| $value:expr) => {
                zip_into(
                    inputs,
                    out,
                    #[inline(always)]
                    |a, b| {
                        let $a = a.widen();
                        let $b = b.widen();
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

    fn on_f64(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => floored(a % b, b),
            Self::Power => a.powf(b),
            Self::Atan2 => a.atan2(b),
            Self::Maximum => math::max(a, b),
            Self::Minimum => math::min(a, b),
            Self::Equal => f64::from(a == b),
            Self::NotEqual => f64::from(a != b),
            Self::Greater => f64::from(a > b),
            Self::GreaterEqual => f64::from(a >= b),
            Self::Less => f64::from(a < b),
            Self::LessEqual => f64::from(a <= b),
            Self::LogicalAnd => f64::from(a != 0.0 && b != 0.0),
            Self::LogicalOr => f64::from(a != 0.0 || b != 0.0),
            Self::LogicalXor => f64::from((a != 0.0) != (b != 0.0)),
            Self::GeluBackward => a * double::gelu_slope(b),
            Self::GeluTanhBackward => a * double::gelu_tanh_slope(b),
        }
    }

    /// Applies the function to tensors of integers without leaving them, where a float could not hold the answer.
    fn on_integers<I: Integer>(self, inputs: [&Tensor; 2], dtype: DType) -> Option<Result<Tensor>> {
        Some(match self {
            Self::Add => zip(inputs, dtype, I::sum),
            Self::Subtract => zip(inputs, dtype, |a: I, b| a.wrapping_sub(&b)),
            Self::Multiply => zip(inputs, dtype, I::product),
            Self::Divide if !dtype.is_float() => zip(inputs, dtype, integer_quotient::<I>),
            Self::Remainder => zip(inputs, dtype, integer_remainder::<I>),
            Self::Power if !dtype.is_float() => zip(inputs, dtype, I::power),
            Self::Maximum => zip(inputs, dtype, I::larger),
            Self::Minimum => zip(inputs, dtype, I::smaller),
            Self::Equal => zip(inputs, dtype, |a, b| I::truth(a == b)),
            Self::NotEqual => zip(inputs, dtype, |a, b| I::truth(a != b)),
            Self::Greater => zip(inputs, dtype, |a, b| I::truth(a > b)),
            Self::GreaterEqual => zip(inputs, dtype, |a, b| I::truth(a >= b)),
            Self::Less => zip(inputs, dtype, |a, b| I::truth(a < b)),
            Self::LessEqual => zip(inputs, dtype, |a, b| I::truth(a <= b)),
            _ => return None,
        })
    }
}

fn integer_quotient<I: Integer>(a: I, b: I) -> I {
    if b == I::ZERO {
        return -I::ONE;
    }
    // Only the lowest value over -1 overflows, and that wraps around to itself.
    a.checked_div(&b).unwrap_or(a)
}

fn integer_remainder<I: Integer>(a: I, b: I) -> I {
    floored(a.wrapping_sub(&integer_quotient(a, b).product(b)), b)
}

/// Turns the remainder of a truncating division into that of a flooring one.
fn floored<T: Number>(remainder: T, divisor: T) -> T {
    let signs_differ = (remainder < T::ZERO) != (divisor < T::ZERO);
    if remainder != T::ZERO && signs_differ { remainder.sum(divisor) } else { remainder }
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

fn zip<L: Lane>(inputs: [&Tensor; 2], dtype: DType, f: impl Fn(L, L) -> L + Copy + Sync) -> Result<Tensor> {
    map(inputs, dtype, COST, &|_, inputs, out| zip_into(inputs, out, f))
}

/// Applies `op` to each pair of elements, and rounds to `dtype`.
pub fn binary(op: Binary, a: &Tensor, b: &Tensor, dtype: DType) -> Result<Tensor> {
    let inputs = [a, b];
    if all_types(&inputs, dtype, |dtype| dtype == DType::Bf16) {
        return map::<bf16, 2>(inputs, dtype, COST, &|_, inputs, out| op.on_floats(inputs, out));
    }
    let exact = match Arithmetic::of(&inputs, dtype) {
        Arithmetic::I64 => op.on_integers::<i64>(inputs, dtype),
        Arithmetic::I128 => op.on_integers::<i128>(inputs, dtype),
        Arithmetic::F32 | Arithmetic::F64 => None,
    };
    if let Some(result) = exact {
        return result;
    }
    if Arithmetic::of_floats(&inputs, dtype) == Arithmetic::F64 {
        return zip(inputs, dtype, |a, b| op.on_f64(a, b));
    }
    map::<f32, 2>(inputs, dtype, COST, &|_, inputs, out| op.on_floats(inputs, out))
}

/// A function of the bits of two integers. A negative shift, or one by the whole width or more, shifts out every bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bitwise {
    /// The bits that are set in both.
    And,
    /// The bits that are set in either.
    Or,
    /// The bits that are set in just one.
    Xor,
    /// Zeros enter at the bottom.
    ShiftLeft,
    /// Zeros enter at the top, whatever the sign.
    ShiftRight,
    /// Copies of the sign enter at the top. An unsigned type has none.
    ArithmeticShiftRight,
}

/// Applies `op` to each pair of integers.
pub fn bitwise(op: Bitwise, a: &Tensor, b: &Tensor, dtype: DType) -> Result<Tensor> {
    let inputs = [a, b];
    for input in inputs {
        ensure!(!input.dtype().is_float(), "the operands must hold integers, not {}", input.dtype());
    }
    let is_signed = *a.dtype().whole_numbers().start() < 0;
    let own_bits = u64::MAX >> (64 - 8 * a.dtype().width());
    let distance = |by: i64| u32::try_from(by).unwrap_or(u32::MAX);
    match op {
        Bitwise::And => zip(inputs, dtype, |a: i64, b| a & b),
        Bitwise::Or => zip(inputs, dtype, |a: i64, b| a | b),
        Bitwise::Xor => zip(inputs, dtype, |a: i64, b| a ^ b),
        Bitwise::ShiftLeft => zip(inputs, dtype, |a: i64, by| a.unbounded_shl(distance(by))),
        Bitwise::ArithmeticShiftRight if is_signed => zip(inputs, dtype, |a: i64, by| a.unbounded_shr(distance(by))),
        Bitwise::ShiftRight | Bitwise::ArithmeticShiftRight => {
            zip(inputs, dtype, |a: i64, by| (a.cast_unsigned() & own_bits).unbounded_shr(distance(by)).cast_signed())
        }
    }
}
