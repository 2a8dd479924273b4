//! Functions of one element.

use half::bf16;

use super::elementwise::{all_types, map};
use super::lanes::{Float, Scalar};
use crate::error::{Result, ensure};
use crate::simd::{map_in_place, map_into, math};
use crate::tensor::{DType, Tensor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Abs,
    Acos,
    Asin,
    Asinh,
    Atan,
    Cbrt,
    Ceil,
    /// Raises to the first bound, then lowers to the second.
    Clamp(Scalar, Scalar),
    Cos,
    /// The parameter scales the negative side.
    Elu(f32),
    Erf,
    Erfc,
    Exp,
    Exp2,
    Expm1,
    Floor,
    Gelu,
    GeluTanh,
    Hardsigmoid,
    Identity,
    IsFinite,
    /// The parameter is the slope of the negative side.
    LeakyRelu(f32),
    Log,
    Log1p,
    Log2,
    Log10,
    LogicalNot,
    Mish,
    Neg,
    Power(Scalar),
    Reciprocal,
    Relu,
    Relu6,
    Rsqrt,
    Sigmoid,
    Sign,
    Silu,
    Sin,
    /// ln(1 + e^(beta x)) / beta, and x itself once beta x is above the threshold.
    Softplus {
        beta: f32,
        threshold: f32,
    },
    Sqrt,
    Square,
    Tan,
    Tanh,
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
                let (low, high) = (low.to_f32(), high.to_f32());
                vector!(|x| math::min(math::max(x, low), high));
            }
            Self::Elu(scale) => vector!(|x| if x > 0.0 { x } else { scale * math::exp_m1(x) }),
            Self::Erf => vector!(|x| math::erf(x)),
            Self::Erfc => vector!(|x| math::erfc(x)),
            Self::Exp => vector!(|x| math::exp(x)),
            Self::Expm1 => vector!(|x| math::exp_m1(x)),
            Self::Floor => vector!(|x| x.floor()),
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
            Self::Sigmoid => vector!(|x| math::sigmoid(x)),
            Self::Sign => vector!(|x| truth(x > 0.0) - truth(x < 0.0)),
            Self::Silu => vector!(|x| math::silu(x)),
            Self::Sqrt => vector!(|x| x.sqrt()),
            Self::Square => vector!(|x| x * x),
            Self::Tanh => vector!(|x| math::tanh(x)),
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
    fn on_integers(self, x: &Tensor, dtype: DType) -> Option<Result<Tensor>> {
        Some(match self {
            Self::Identity | Self::Ceil | Self::Floor => x.cast_on_device(dtype),
            Self::Abs => map_integers(x, dtype, i64::abs),
            Self::Clamp(low, high) => {
                let (low, high) = (low.to_i64(), high.to_i64());
                map_integers(x, dtype, move |x| x.max(low).min(high))
            }
            Self::Neg => map_integers(x, dtype, |x| -x),
            Self::Power(exponent) if exponent.to_f32().fract() == 0.0 => {
                map_integers(x, dtype, move |x| integer_power(x, exponent.to_i64()))
            }
            Self::Relu => map_integers(x, dtype, |x| x.max(0)),
            _ => return None,
        })
    }
}

/// x tanh(ln(1 + e^x)), written with one exponential.
#[inline(always)]
fn mish(x: f32) -> f32 {
    let grown = math::exp(math::min(x, 20.0));
    let square_less_one = grown * (grown + 2.0);
    x * (square_less_one / (square_less_one + 2.0))
}

/// Wraps around. With a negative exponent it is the true power, truncated.
pub(super) fn integer_power(base: i64, exponent: i64) -> i64 {
    match u32::try_from(exponent) {
        Ok(exponent) => base.wrapping_pow(exponent),
        Err(_) if base.abs() == 1 => base.pow((exponent & 1) as u32),
        Err(_) => 0,
    }
}

fn map_integers(x: &Tensor, dtype: DType, f: impl Fn(i64) -> i64 + Copy + Sync) -> Result<Tensor> {
    map([x], dtype, 2, &|_, [x], out| map_into(x, out, f))
}

/// Applies `op` to each element of `x`, and rounds to `dtype`.
pub fn unary(op: Unary, x: &Tensor, dtype: DType) -> Result<Tensor> {
    const COST: usize = 2;
    if all_types(&[x], dtype, |dtype| dtype == DType::Bf16) {
        return map::<bf16, 1>([x], dtype, COST, &|_, [x], out| op.on_floats((x, out)));
    }
    let exact = if all_types(&[x], dtype, |dtype| !dtype.is_float()) { op.on_integers(x, dtype) } else { None };
    exact.unwrap_or_else(|| map::<f32, 1>([x], dtype, COST, &|_, [x], out| op.on_floats((x, out))))
}

/// Flips every bit of an integer tensor.
pub fn bitwise_not(x: &Tensor) -> Result<Tensor> {
    ensure!(!x.dtype().is_float(), "the operand must hold integers, not {}", x.dtype());
    let mask = if x.dtype() == DType::Bool { 1 } else { -1 };
    map_integers(x, x.dtype(), move |x| x ^ mask)
}
