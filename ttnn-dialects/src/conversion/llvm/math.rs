//! `math` to `llvm`: intrinsics where there are such, and else calls of the C library.

use ttnn_ir::builtin::{FloatAttr, FloatKind, FloatType, IntegerType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::emit::Emit;
use super::patterns::{Patterns, Site};
use super::symbols::call_external;
use crate::llvm::{self, intr};
use crate::math;

/// The bits by which `llvm.is.fpclass` names the kinds of floats, of either sign.
const NAN: i32 = 0b00_0000_0011;
const INFINITE: i32 = 0b10_0000_0100;
const NORMAL: i32 = 0b01_0000_1000;
const FINITE: i32 = 0b01_1111_1000;

/// The ops that have no intrinsic, each with its function for `double`.
const IN_C_LIBRARY: [(&str, &str); 6] = [
    (math::AcoshOp::NAME, "acosh"),
    (math::AsinhOp::NAME, "asinh"),
    (math::AtanhOp::NAME, "atanh"),
    (math::CbrtOp::NAME, "cbrt"),
    (math::ErfOp::NAME, "erf"),
    (math::ErfcOp::NAME, "erfc"),
];

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rename::<math::AbsFOp, intr::FAbsOp>();
    patterns.rename::<math::CeilOp, intr::CeilOp>();
    patterns.rename::<math::FloorOp, intr::FloorOp>();
    patterns.rename::<math::TruncOp, intr::TruncOp>();
    patterns.rename::<math::RoundOp, intr::RoundOp>();
    patterns.rename::<math::RoundEvenOp, intr::RoundEvenOp>();
    patterns.rename::<math::SqrtOp, intr::SqrtOp>();
    patterns.rename::<math::ExpOp, intr::ExpOp>();
    patterns.rename::<math::Exp2Op, intr::Exp2Op>();
    patterns.rename::<math::LogOp, intr::LogOp>();
    patterns.rename::<math::Log2Op, intr::Log2Op>();
    patterns.rename::<math::Log10Op, intr::Log10Op>();
    patterns.rename::<math::SinOp, intr::SinOp>();
    patterns.rename::<math::CosOp, intr::CosOp>();
    patterns.rename::<math::TanOp, intr::TanOp>();
    patterns.rename::<math::AsinOp, intr::AsinOp>();
    patterns.rename::<math::AcosOp, intr::AcosOp>();
    patterns.rename::<math::AtanOp, intr::AtanOp>();
    patterns.rename::<math::Atan2Op, intr::Atan2Op>();
    patterns.rename::<math::SinhOp, intr::SinhOp>();
    patterns.rename::<math::CoshOp, intr::CoshOp>();
    patterns.rename::<math::TanhOp, intr::TanhOp>();
    patterns.rename::<math::PowFOp, intr::PowOp>();
    patterns.rename::<math::CopySignOp, intr::CopySignOp>();
    patterns.rename::<math::FmaOp, intr::FmaOp>();
    patterns.rename::<math::CtPopOp, intr::CtPopOp>();
    patterns.compute::<math::RsqrtOp>(reciprocal_square_root);
    patterns.compute::<math::ExpM1Op>(exp_minus_one);
    patterns.compute::<math::Log1pOp>(log_of_one_plus);
    patterns.compute::<math::ClampFOp>(clamp);
    patterns.compute::<math::IsNaNOp>(|b, site| is_in_class(b, site, NAN));
    patterns.compute::<math::IsInfOp>(|b, site| is_in_class(b, site, INFINITE));
    patterns.compute::<math::IsNormalOp>(|b, site| is_in_class(b, site, NORMAL));
    patterns.compute::<math::IsFiniteOp>(|b, site| is_in_class(b, site, FINITE));
    patterns.compute::<math::AbsIOp>(|b, site| {
        let abs = intr::AbsOp::builder().input(site.operands[0]).is_int_min_poison(false);
        abs.res(site.types[0]).build(b).into_value(b.ctx())
    });
    patterns.compute::<math::CountLeadingZerosOp>(|b, site| {
        let count = intr::CountLeadingZerosOp::builder().input(site.operands[0]).is_zero_poison(false);
        count.res(site.types[0]).build(b).into_value(b.ctx())
    });
    patterns.compute::<math::CountTrailingZerosOp>(|b, site| {
        let count = intr::CountTrailingZerosOp::builder().input(site.operands[0]).is_zero_poison(false);
        count.res(site.types[0]).build(b).into_value(b.ctx())
    });
    patterns.rewrite(sine_and_cosine);
    patterns.rewrite(integer_power);
    for (op, function) in IN_C_LIBRARY {
        patterns.expand(op, Box::new(move |rewriter, site| call_c_library(rewriter, site, function)));
    }
}

fn one(b: &mut Builder<'_>, ty: Type) -> Value {
    b.splat(ty, |ctx, lane| {
        let one = lane.cast(ctx).and_then(|float| FloatAttr::new(ctx, float, 1.0));
        one.expect("the op computes in floats that LLVM has").into()
    })
}

fn reciprocal_square_root(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let one = one(b, site.types[0]);
    let root = site.rebuild(b, intr::SqrtOp::NAME)[0];
    b.binary::<llvm::FDivOp>(one, root)
}

fn exp_minus_one(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let one = one(b, site.types[0]);
    let power = site.rebuild(b, intr::ExpOp::NAME)[0];
    b.binary::<llvm::FSubOp>(power, one)
}

fn log_of_one_plus(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let one = one(b, site.types[0]);
    let sum = b.binary::<llvm::FAddOp>(one, site.operands[0]);
    b.emit::<intr::LogOp>(&[sum], site.types[0])
}

fn clamp(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let [value, least] = site.pair();
    let capped = b.binary::<intr::MinimumOp>(value, site.operands[2]);
    b.binary::<intr::MaximumOp>(capped, least)
}

fn is_in_class(b: &mut Builder<'_>, site: &Site<'_>, class: i32) -> Value {
    intr::IsFpClassOp::builder().input(site.operands[0]).bit(class).res(site.types[0]).build(b).into_value(b.ctx())
}

fn sine_and_cosine(op: math::SincosOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let sine = rewriter.emit::<intr::SinOp>(site.operands, site.types[0]);
    let cosine = rewriter.emit::<intr::CosOp>(site.operands, site.types[0]);
    rewriter.replace(op, [sine, cosine])
}

/// The intrinsic takes one exponent for all lanes, and it must be a C `int`.
fn integer_power(op: math::FPowIOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let [base, exponent] = site.pair();
    let int = IntegerType::signless(ctx, 32);
    let exponent = match exponent.ty(ctx).cast::<IntegerType>(ctx).map(|ty| ty.width(ctx)) {
        Some(32) => exponent,
        Some(..32) => rewriter.emit::<llvm::SExtOp>(&[exponent], int),
        _ => return false,
    };
    let power = rewriter.emit::<intr::PowIOp>(&[base, exponent], site.types[0]);
    rewriter.replace(op, [power])
}

fn call_c_library(rewriter: &mut ConversionRewriter<'_>, site: &Site<'_>, function: &str) -> Option<Vec<Value>> {
    let ty = site.types[0];
    let name = match ty.cast::<FloatType>(rewriter.ctx())?.kind(rewriter.ctx()) {
        FloatKind::F64 => function.to_owned(),
        FloatKind::F32 => format!("{function}f"),
        _ => return None,
    };
    call_external(rewriter, site.op, &name, site.operands, Some(ty)).map(|result| vec![result])
}
