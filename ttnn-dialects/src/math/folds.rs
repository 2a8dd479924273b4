//! The values of functions at constants, from this machine's mathematics library.

use super::*;
use crate::scalar::{Integer, fold_elements, fold_floats, fold_integers, fold_with};

fold_with! {
    fold_floats:
    AbsFOp => |[x]| x.abs(),
    AcosOp => |[x]| x.acos(),
    AsinOp => |[x]| x.asin(),
    AtanOp => |[x]| x.atan(),
    CbrtOp => |[x]| x.cbrt(),
    CeilOp => |[x]| x.ceil(),
    CosOp => |[x]| x.cos(),
    CoshOp => |[x]| x.cosh(),
    ExpOp => |[x]| x.exp(),
    Exp2Op => |[x]| x.exp2(),
    ExpM1Op => |[x]| x.exp_m1(),
    FloorOp => |[x]| x.floor(),
    LogOp => |[x]| x.ln(),
    Log10Op => |[x]| x.log10(),
    Log1pOp => |[x]| x.ln_1p(),
    Log2Op => |[x]| x.log2(),
    RoundOp => |[x]| x.round(),
    RoundEvenOp => |[x]| x.round_ties_even(),
    SinOp => |[x]| x.sin(),
    SinhOp => |[x]| x.sinh(),
    SqrtOp => |[x]| x.sqrt(),
    TanOp => |[x]| x.tan(),
    TanhOp => |[x]| x.tanh(),
    TruncOp => |[x]| x.trunc(),
    Atan2Op => |[a, b]| a.atan2(b),
    CopySignOp => |[a, b]| a.copysign(b),
    PowFOp => |[a, b]| a.powf(b),
}

fold_with! {
    fold_bits:
    AbsIOp => |x| x.signed().abs(),
    CountLeadingZerosOp => |x| (x.bits().leading_zeros() - (64 - x.width())).into(),
    CountTrailingZerosOp => |x| x.bits().trailing_zeros().min(x.width()).into(),
    CtPopOp => |x| x.bits().count_ones().into(),
}

fn fold_bits(ctx: &Context, op: Operation, compute: fn(Integer) -> i128) -> Option<Folded> {
    fold_integers(ctx, op, |[x]| Some(Integer::wrapping(compute(x), x.width())))
}

fold_with! {
    fold_class:
    IsFiniteOp => f64::is_finite,
    IsInfOp => f64::is_infinite,
    IsNaNOp => f64::is_nan,
}

fn fold_class(ctx: &Context, op: Operation, test: fn(f64) -> bool) -> Option<Folded> {
    fold_elements(ctx, op, 0, |[x]| Some(test(x)))
}

impl Fold for IPowIOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        fold_integers(ctx, self.into(), |[base, exponent]| {
            let exponent = u32::try_from(exponent.signed()).ok()?;
            Some(Integer::wrapping(base.signed().wrapping_pow(exponent), base.width()))
        })
    }
}
