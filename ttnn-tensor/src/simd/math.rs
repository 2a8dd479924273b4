//! Elementary functions without branches or calls, which the compiler turns into vector code.
//!
//! Use them inside [`vectorized`](super::vectorized) or the maps beside it: elsewhere each fused multiply-add is a call.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use num_traits::Float;

/// Evaluates a polynomial whose coefficients are given from the highest power down.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut value = coefficients[0];
    for &coefficient in &coefficients[1..] {
        value = value.mul_add(x, coefficient);
    }
    value
}

/// The larger value, or NaN if either is.
#[inline(always)]
pub(crate) fn max<F: Float>(a: F, b: F) -> F {
    if (a > b) | a.is_nan() { a } else { b }
}

/// The smaller value, or NaN if either is.
#[inline(always)]
pub(crate) fn min<F: Float>(a: F, b: F) -> F {
    if (a < b) | a.is_nan() { a } else { b }
}

/// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;

/// Splits e^x into 2^n (1 + p), and returns n and p.
#[inline(always)]
fn exp_parts(x: f32) -> (i32, f32) {
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let n = shifted - ROUNDER;
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x));
    let series = polynomial(r, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5]);
    (shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32, (r * r).mul_add(series, r))
}

#[inline(always)]
fn power_of_two(n: i32) -> f32 {
    f32::from_bits((n.wrapping_add(127) as u32) << 23)
}

/// e^x. Results below 2^-126 are 0, because denormals are slow and a masked softmax is full of them.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    const SMALLEST: f32 = -87.336_54;
    let underflows = x < SMALLEST;
    let (n, p) = exp_parts(if underflows { 0.0 } else { x.clamp(SMALLEST, 89.0) });
    // Two factors, since 2^128 is no f32.
    let half = power_of_two(n >> 1);
    let value = p.mul_add(half, half) * power_of_two(n.wrapping_sub(n >> 1));
    if underflows { 0.0 } else { value }
}

/// e^x - 1, accurate near 0.
#[inline(always)]
pub(crate) fn exp_m1(x: f32) -> f32 {
    let (n, p) = exp_parts(x.clamp(-20.0, 89.0));
    let half = power_of_two(n.wrapping_sub(1));
    p.mul_add(half, half - 0.5) * 2.0
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn silu(x: f32) -> f32 {
    x / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    let grown = exp_m1(2.0 * x.abs().clamp(0.0, 10.0));
    (grown / (grown + 2.0)).copysign(x)
}

/// 1 - erf(x) for x >= 0, as t P(t) e^(-x^2) with t = 1 / (1 + x / 2). P is a least-squares fit.
#[inline(always)]
fn erfc_of_positive(x: f32) -> f32 {
    let t = 1.0 / x.mul_add(0.5, 1.0);
    t * polynomial(t, ERFC_FIT) * exp(-x * x)
}

const ERFC_FIT: [f32; 9] =
    [-0.058857936, 0.28353503, -0.48502365, 0.27554926, -0.02487016, 0.20193447, 0.24329658, 0.2823484, 0.28208798];

/// erf(x) / x for |x| < 1, as a polynomial in x^2. It is a least-squares fit.
#[expect(clippy::approx_constant, reason = "the fit, not the Taylor series, gives the last coefficient")]
const ERF_FIT: [f32; 7] = [7.854707e-05, -0.0008010442, 0.005188355, -0.026853826, 0.112835854, -0.37612626, 1.1283791];

#[inline(always)]
pub(crate) fn erf(x: f32) -> f32 {
    let near_zero = x * polynomial(x * x, ERF_FIT);
    let far = (1.0 - erfc_of_positive(x.abs())).copysign(x);
    if x.abs() < 1.0 { near_zero } else { far }
}

#[inline(always)]
pub(crate) fn erfc(x: f32) -> f32 {
    let tail = erfc_of_positive(x.abs());
    if x < 0.0 { 2.0 - tail } else { tail }
}

#[inline(always)]
pub(crate) fn gelu(x: f32) -> f32 {
    0.5 * x * erfc(-x * FRAC_1_SQRT_2)
}

/// The argument of tanh in the approximation of GELU is `GELU_SCALE * (x + GELU_CUBIC * x^3)`.
pub(crate) const GELU_SCALE: f32 = std::f32::consts::FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
pub(crate) const GELU_CUBIC: f32 = 0.044_715;

/// The approximation of GELU with tanh.
#[inline(always)]
pub(crate) fn gelu_tanh(x: f32) -> f32 {
    x * sigmoid(2.0 * GELU_SCALE * x * (x * x).mul_add(GELU_CUBIC, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Level;

    /// The error function's complement, by Simpson's rule over the part of the tail that matters.
    fn slow_erfc(x: f64) -> f64 {
        if x < 0.0 {
            return 2.0 - slow_erfc(-x);
        }
        let steps = 2000;
        let width = 6.0 / (1.0 + x / 3.0) / 2000.0;
        let weight = |i| if i == 0 || i == steps { 1.0 } else { f64::from(2 + i % 2 * 2) };
        let sum: f64 = (0..=steps).map(|i| weight(i) * (-(x + f64::from(i) * width).powi(2)).exp()).sum();
        sum * width / 3.0 * std::f64::consts::FRAC_2_SQRT_PI
    }

    /// Checks the relative error on a sweep of [-limit, limit], and that all instruction sets give the same bits.
    fn check(f: impl Fn(f32) -> f32, exact: impl Fn(f64) -> f64, limit: f32, tolerance: f64) {
        let inputs: Vec<f32> = (-300..=300).map(|i| (i as f32 / 300.0).powi(3) * limit).collect();
        let plain: Vec<f32> = inputs.iter().map(|&x| f(x)).collect();
        for (&x, &found) in inputs.iter().zip(&plain) {
            let expected = exact(x.into());
            let error = (f64::from(found) - expected).abs();
            assert!(
                error <= tolerance * expected.abs() + if x.abs() < 1.0 { 1e-10 } else { 0.0 },
                "{x}: {found}, not {expected}"
            );
        }
        for level in Level::available() {
            let found: Vec<f32> = level.run(
                #[inline(always)]
                || inputs.iter().map(|&x| f(x)).collect(),
            );
            assert_eq!(found, plain, "{level:?}");
        }
        assert!(f(f32::NAN).is_nan());
    }

    #[test]
    fn functions_are_accurate_on_every_instruction_set() {
        check(exp, f64::exp, 87.0, 2e-7);
        check(exp_m1, f64::exp_m1, 88.0, 3e-7);
        check(tanh, f64::tanh, 30.0, 4e-7);
        check(sigmoid, |x| 1.0 / (1.0 + (-x).exp()), 80.0, 3e-7);
        check(erf, |x| 1.0 - slow_erfc(x), 6.0, 3e-7);
        check(erfc, slow_erfc, 9.0, 5e-6);
        check(gelu, |x| 0.5 * x * slow_erfc(-x / 2f64.sqrt()), 8.0, 1e-5);
    }

    #[test]
    fn functions_reach_their_limits() {
        let at_both_ends = |f: fn(f32) -> f32| [f(f32::NEG_INFINITY), f(f32::INFINITY)];
        assert_eq!(at_both_ends(exp), [0.0, f32::INFINITY]);
        assert_eq!(at_both_ends(exp_m1), [-1.0, f32::INFINITY]);
        assert_eq!(at_both_ends(sigmoid), [0.0, 1.0]);
        assert_eq!(at_both_ends(tanh), [-1.0, 1.0]);
        assert_eq!(at_both_ends(erf), [-1.0, 1.0]);
        assert_eq!(at_both_ends(erfc), [2.0, 0.0]);
        assert_eq!([exp(0.0), exp(88.8)], [1.0, f32::INFINITY]);
        assert!(exp(88.7).is_finite());
    }
}
