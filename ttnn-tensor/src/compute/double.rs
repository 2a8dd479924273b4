//! The functions of one element in f64, which only programs for the host use.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use super::unary::Unary;
use crate::simd::math;

/// The argument of tanh in the approximation of GELU is `GELU_SCALE * (x + GELU_CUBIC * x^3)`.
const GELU_SCALE: f64 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
const GELU_CUBIC: f64 = 0.044_715;

pub(super) fn apply(op: Unary, x: f64) -> f64 {
    match op {
        Unary::Abs => x.abs(),
        Unary::Acos => x.acos(),
        Unary::Asin => x.asin(),
        Unary::Asinh => libm::asinh(x),
        Unary::Atan => x.atan(),
        Unary::Cbrt => x.cbrt(),
        Unary::Ceil => x.ceil(),
        Unary::Clamp(low, high) => math::min(math::max(x, low.to_f64()), high.to_f64()),
        Unary::Cos => x.cos(),
        Unary::Elu(alpha) => elu(x, alpha),
        Unary::Erf => libm::erf(x),
        Unary::Erfc => libm::erfc(x),
        Unary::Exp => x.exp(),
        Unary::Exp2 => x.exp2(),
        Unary::Expm1 => x.exp_m1(),
        Unary::Floor => x.floor(),
        Unary::Frac => x.fract(),
        Unary::Gelu => x * normal_distribution(x),
        Unary::GeluTanh => x * sigmoid(2.0 * gelu_argument(x)),
        Unary::Hardsigmoid => (x + 3.0).clamp(0.0, 6.0) / 6.0,
        Unary::Identity => x,
        Unary::IsFinite => x.is_finite().into(),
        Unary::LeakyRelu(_) | Unary::Relu if x >= 0.0 || x.is_nan() => x,
        Unary::LeakyRelu(slope) => f64::from(slope) * x,
        Unary::Log => x.ln(),
        Unary::Log1p => x.ln_1p(),
        Unary::Log2 => x.log2(),
        Unary::Log10 => x.log10(),
        Unary::LogicalNot => (x == 0.0).into(),
        Unary::Mish => x * x.exp().ln_1p().tanh(),
        Unary::Neg => -x,
        Unary::Power(exponent) => x.powf(exponent.to_f64()),
        Unary::Reciprocal => x.recip(),
        Unary::Relu => 0.0,
        Unary::Relu6 => x.clamp(0.0, 6.0),
        Unary::Rsqrt => x.sqrt().recip(),
        Unary::Selu { scale, alpha } => f64::from(scale) * elu(x, alpha),
        Unary::Sigmoid => sigmoid(x),
        Unary::Sign => f64::from(x > 0.0) - f64::from(x < 0.0),
        Unary::Signbit => x.is_sign_negative().into(),
        Unary::Silu => x * sigmoid(x),
        Unary::Sin => x.sin(),
        Unary::Softplus { beta, threshold } => softplus(x, beta.into(), threshold.into()),
        Unary::Softsign => x / (1.0 + x.abs()),
        Unary::Sqrt => x.sqrt(),
        Unary::Square => x * x,
        Unary::Tan => x.tan(),
        Unary::Tanh => x.tanh(),
        Unary::Trunc => x.trunc(),
    }
}

pub(super) fn gelu_slope(x: f64) -> f64 {
    let density = 0.5 * GELU_SCALE * (-0.5 * x * x).exp();
    normal_distribution(x) + x * density
}

pub(super) fn gelu_tanh_slope(x: f64) -> f64 {
    let tanh = gelu_argument(x).tanh();
    let inner_slope = GELU_SCALE * (1.0 + 3.0 * GELU_CUBIC * x * x);
    0.5 * (1.0 + tanh + x * (1.0 - tanh * tanh) * inner_slope)
}

fn gelu_argument(x: f64) -> f64 {
    GELU_SCALE * x * (1.0 + GELU_CUBIC * x * x)
}

fn normal_distribution(x: f64) -> f64 {
    0.5 * libm::erfc(-x * FRAC_1_SQRT_2)
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn elu(x: f64, alpha: f32) -> f64 {
    if x > 0.0 { x } else { f64::from(alpha) * x.exp_m1() }
}

fn softplus(x: f64, beta: f64, threshold: f64) -> f64 {
    if beta * x > threshold { x } else { (beta * x).exp().ln_1p() / beta }
}
