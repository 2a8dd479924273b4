//! Functions of one element.

use half::bf16;

use super::double;
use super::elementwise::{all_types, map};
use super::lanes::{Arithmetic, Float, Lane, Scalar};
use super::numbers::Integer;
use crate::error::{Result, ensure};
use crate::simd::{map_in_place, map_into, math};
use crate::tensor::{DType, Tensor};

/// The rough number of operations per element.
const COST: usize = 2;

/// A function of one element `x`. Integers wrap around. What is true is 1, and what is false 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    /// The magnitude.
    Abs,
    /// The inverse cosine.
    Acos,
    /// The inverse sine.
    Asin,
    /// The inverse hyperbolic sine.
    Asinh,
    /// The inverse tangent.
    Atan,
    /// The cube root.
    Cbrt,
    /// Rounds up.
    Ceil,
    /// Raises to the first bound, then lowers to the second.
    Clamp(Scalar, Scalar),
    /// The cosine.
    Cos,
    /// `x` if it is positive, else the parameter times `e^x - 1`.
    Elu(f32),
    /// The error function.
    Erf,
    /// `1 - erf(x)`.
    Erfc,
    /// `e^x`.
    Exp,
    /// `2^x`.
    Exp2,
    /// `e^x - 1`.
    Expm1,
    /// Rounds down.
    Floor,
    /// What [`Unary::Trunc`] takes off.
    Frac,
    /// `x` times the normal distribution function at `x`.
    Gelu,
    /// The approximation of that with tanh.
    GeluTanh,
    /// `x / 6 + 1 / 2`, kept between 0 and 1.
    Hardsigmoid,
    /// `x`.
    Identity,
    /// Whether `x` is neither infinite nor NaN.
    IsFinite,
    /// `x` if it is positive, else the parameter times `x`.
    LeakyRelu(f32),
    /// The natural logarithm.
    Log,
    /// `ln(1 + x)`.
    Log1p,
    /// The logarithm to base 2.
    Log2,
    /// The logarithm to base 10.
    Log10,
    /// Whether `x` is zero.
    LogicalNot,
    /// `x * tanh(ln(1 + e^x))`.
    Mish,
    /// `-x`.
    Neg,
    /// `x` to this power.
    Power(Scalar),
    /// `1 / x`.
    Reciprocal,
    /// `x`, raised to 0.
    Relu,
    /// `x`, kept between 0 and 6.
    Relu6,
    /// `1 / sqrt(x)`.
    Rsqrt,
    /// A multiple of [`Unary::Elu`].
    Selu {
        /// The factor on the result.
        scale: f32,
        /// The parameter of the ELU.
        alpha: f32,
    },
    /// `1 / (1 + e^-x)`.
    Sigmoid,
    /// -1, 0 or 1.
    Sign,
    /// Whether `x` has a minus sign, as -0.0 does.
    Signbit,
    /// `x * sigmoid(x)`.
    Silu,
    /// The sine.
    Sin,
    /// `ln(1 + e^(beta * x)) / beta`.
    Softplus {
        /// How sharp the bend is.
        beta: f32,
        /// Once `beta * x` is above this, the result is `x`.
        threshold: f32,
    },
    /// `x / (1 + abs(x))`.
    Softsign,
    /// The square root.
    Sqrt,
    /// `x * x`.
    Square,
    /// The tangent.
    Tan,
    /// The hyperbolic tangent.
    Tanh,
    /// Rounds towards zero.
    Trunc,
}

/// A loop that waits for its body.
trait Loop: Sized {
    fn run(self, f: impl Fn(f32) -> f32);

    /// For library functions, which no vector code can call: they all share one copy of the loop.
    fn run_scalar(self, f: &dyn Fn(f32) -> f32) {
        self.run(f);
    }
}

impl Loop for &mut [f32] {
    fn run(self, f: impl Fn(f32) -> f32) {
        map_in_place(self, f);
    }
}

impl<L: Float> Loop for (&[L], &mut [L]) {
    fn run(self, f: impl Fn(f32) -> f32) {
        map_into(
            self.0,
            self.1,
            #[inline(always)]
            move |x| L::narrow(f(x.widen())),
        );
    }
}

/// 1 for true and 0 for false.
#[inline(always)]
pub(super) fn truth(holds: bool) -> f32 {
    if holds { 1.0 } else { 0.0 }
}

impl Unary {
    /// Replaces each value with its image.
    pub fn apply(self, values: &mut [f32]) {
        self.on_floats(values);
    }

    fn on_floats(self, body: impl Loop) {
        // A function could not mark the closure, which has to be inlined to become vector code.
        macro_rules! vector {
            (|$x:ident| $value:expr) => {
                body.run(
                    #[inline(always)]
                    move |$x| $value,
                )
            };
        }
        match self {
            Self::Abs => vector!(|x| x.abs()),
            Self::Ceil => vector!(|x| x.ceil()),
            Self::Clamp(low, high) => {
                let low = low.to_f32();
                let high = high.to_f32();
                vector!(|x| math::min(math::max(x, low), high));
            }
            Self::Elu(scale) => vector!(|x| if x > 0.0 { x } else { scale * math::exp_m1(x) }),
            Self::Erf => vector!(|x| math::erf(x)),
            Self::Erfc => vector!(|x| math::erfc(x)),
            Self::Exp => vector!(|x| math::exp(x)),
            Self::Expm1 => vector!(|x| math::exp_m1(x)),
            Self::Floor => vector!(|x| x.floor()),
            Self::Frac => vector!(|x| x.fract()),
            Self::Gelu => vector!(|x| math::gelu(x)),
            Self::GeluTanh => vector!(|x| math::gelu_tanh(x)),
            Self::Hardsigmoid => vector!(|x| (x + 3.0).clamp(0.0, 6.0) / 6.0),
            Self::Identity => vector!(|x| x),
            Self::IsFinite => vector!(|x| truth(x.is_finite())),
            Self::LeakyRelu(slope) => vector!(|x| if x > 0.0 { x } else { slope * x }),
            Self::LogicalNot => vector!(|x| truth(x == 0.0)),
            Self::Mish => vector!(|x| mish(x)),
            Self::Neg => vector!(|x| -x),
            Self::Reciprocal => vector!(|x| 1.0 / x),
            Self::Relu => vector!(|x| if x < 0.0 { 0.0 } else { x }),
            Self::Relu6 => vector!(|x| x.clamp(0.0, 6.0)),
            Self::Rsqrt => vector!(|x| 1.0 / x.sqrt()),
            Self::Selu { scale, alpha } => vector!(|x| scale * if x > 0.0 { x } else { alpha * math::exp_m1(x) }),
            Self::Sigmoid => vector!(|x| math::sigmoid(x)),
            Self::Sign => vector!(|x| truth(x > 0.0) - truth(x < 0.0)),
            Self::Signbit => vector!(|x| truth(x.is_sign_negative())),
            Self::Silu => vector!(|x| math::silu(x)),
            Self::Softsign => vector!(|x| x / (1.0 + x.abs())),
            Self::Sqrt => vector!(|x| x.sqrt()),
            Self::Square => vector!(|x| x * x),
            Self::Tanh => vector!(|x| math::tanh(x)),
            Self::Trunc => vector!(|x| x.trunc()),
            Self::Acos => body.run_scalar(&f32::acos),
            Self::Asin => body.run_scalar(&f32::asin),
            Self::Asinh => body.run_scalar(&|x| f64::from(x).asinh() as f32),
            Self::Atan => body.run_scalar(&f32::atan),
            Self::Cbrt => body.run_scalar(&f32::cbrt),
            Self::Cos => body.run_scalar(&f32::cos),
            Self::Exp2 => body.run_scalar(&f32::exp2),
            Self::Log => body.run_scalar(&f32::ln),
            Self::Log1p => body.run_scalar(&f32::ln_1p),
            Self::Log2 => body.run_scalar(&f32::log2),
            Self::Log10 => body.run_scalar(&f32::log10),
            Self::Sin => body.run_scalar(&f32::sin),
            Self::Tan => body.run_scalar(&f32::tan),
            Self::Softplus { beta, threshold } => {
                body.run_scalar(&|x| if beta * x > threshold { x } else { (beta * x).exp().ln_1p() / beta });
            }
            Self::Power(exponent) => match exponent.to_f32() {
                2.0 => Self::Square.on_floats(body),
                3.0 => vector!(|x| x * x * x),
                exponent => body.run_scalar(&|x| x.powf(exponent)),
            },
        }
    }

    /// Applies the function to a tensor of integers without leaving them, if it maps integers to integers.
    fn on_integers<I: Integer>(self, x: &Tensor, dtype: DType) -> Option<Result<Tensor>> {
        Some(match self {
            Self::Identity | Self::Ceil | Self::Floor | Self::Trunc => x.cast_on_device(dtype),
            Self::Abs => map_each(x, dtype, |x: I| if x.is_negative() { x.wrapping_neg() } else { x }),
            Self::Clamp(low, high) => {
                let low = integer_bound::<I>(low);
                let high = integer_bound::<I>(high);
                map_each(x, dtype, move |x: I| x.max(low).min(high))
            }
            Self::Neg => map_each(x, dtype, |x: I| x.wrapping_neg()),
            Self::Power(exponent) if exponent.to_f32().fract() == 0.0 => {
                map_each(x, dtype, move |x: I| x.power(exponent.to_i64().into()))
            }
            Self::Relu => map_each(x, dtype, |x: I| x.max(I::ZERO)),
            Self::Square => map_each(x, dtype, |x: I| x.product(x)),
            _ => return None,
        })
    }
}

/// Floats are truncated, and saturate.
fn integer_bound<I: Integer>(bound: Scalar) -> I {
    match bound {
        Scalar::Integer(value) => value.into(),
        Scalar::Float(value) => num_traits::cast(value).unwrap_or(if value < 0.0 { I::LOWEST } else { I::HIGHEST }),
    }
}

/// x tanh(ln(1 + e^x)), written with one exponential.
#[inline(always)]
fn mish(x: f32) -> f32 {
    let grown = math::exp(math::min(x, 20.0));
    let square_less_one = grown * (grown + 2.0);
    x * (square_less_one / (square_less_one + 2.0))
}

fn map_each<L: Lane>(x: &Tensor, dtype: DType, f: impl Fn(L) -> L + Copy + Sync) -> Result<Tensor> {
    map([x], dtype, COST, &|_, [x], out| map_into(x, out, f))
}

/// Applies `op` to each element of `x`, and rounds to `dtype`.
pub fn unary(op: Unary, x: &Tensor, dtype: DType) -> Result<Tensor> {
    if all_types(&[x], dtype, |dtype| dtype == DType::Bf16) {
        return map::<bf16, 1>([x], dtype, COST, &|_, [x], out| op.on_floats((x, out)));
    }
    let exact = match Arithmetic::of(&[x], dtype) {
        Arithmetic::I64 if !dtype.is_float() => op.on_integers::<i64>(x, dtype),
        Arithmetic::I128 if !dtype.is_float() => op.on_integers::<i128>(x, dtype),
        _ => None,
    };
    if let Some(result) = exact {
        return result;
    }
    if Arithmetic::of_floats(&[x], dtype) == Arithmetic::F64 {
        return map_each(x, dtype, |x| double::apply(op, x));
    }
    map::<f32, 1>([x], dtype, COST, &|_, [x], out| op.on_floats((x, out)))
}

/// Flips every bit of an integer tensor.
pub fn bitwise_not(x: &Tensor) -> Result<Tensor> {
    ensure!(!x.dtype().is_float(), "the operand must hold integers, not {}", x.dtype());
    let mask = if x.dtype() == DType::Bool { 1 } else { -1 };
    map_each(x, x.dtype(), move |x: i64| x ^ mask)
}
