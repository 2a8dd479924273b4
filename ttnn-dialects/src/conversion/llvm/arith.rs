//! `arith` to `llvm`.

use std::cmp::Ordering;

use ttnn_ir::Flags;
use ttnn_ir::builtin::{DenseElementsAttr, IntegerAttr, VectorType};
use ttnn_ir::constraints::element_type;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::division;
use super::emit::{Emit, with_lanes_of};
use super::patterns::{Patterns, Site};
use crate::arith;
use crate::llvm::{self, ICmpPredicate, intr};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rename::<arith::AddIOp, llvm::AddOp>();
    patterns.rename::<arith::SubIOp, llvm::SubOp>();
    patterns.rename::<arith::MulIOp, llvm::MulOp>();
    patterns.rename::<arith::DivSIOp, llvm::SDivOp>();
    patterns.rename::<arith::DivUIOp, llvm::UDivOp>();
    patterns.rename::<arith::RemSIOp, llvm::SRemOp>();
    patterns.rename::<arith::RemUIOp, llvm::URemOp>();
    patterns.rename::<arith::AndIOp, llvm::AndOp>();
    patterns.rename::<arith::OrIOp, llvm::OrOp>();
    patterns.rename::<arith::XOrIOp, llvm::XOrOp>();
    patterns.rename::<arith::ShLIOp, llvm::ShlOp>();
    patterns.rename::<arith::ShRSIOp, llvm::AShrOp>();
    patterns.rename::<arith::ShRUIOp, llvm::LShrOp>();
    patterns.rename::<arith::MaxSIOp, intr::SMaxOp>();
    patterns.rename::<arith::MinSIOp, intr::SMinOp>();
    patterns.rename::<arith::MaxUIOp, intr::UMaxOp>();
    patterns.rename::<arith::MinUIOp, intr::UMinOp>();
    patterns.compute::<arith::CeilDivSIOp>(division::ceil_signed);
    patterns.compute::<arith::CeilDivUIOp>(division::ceil_unsigned);
    patterns.compute::<arith::FloorDivSIOp>(division::floor_signed);
    patterns.rewrite(add_with_carry);
    patterns.rewrite(|_: arith::MulSIExtendedOp, site, rewriter| multiply_wide::<llvm::SExtOp>(site, rewriter));
    patterns.rewrite(|_: arith::MulUIExtendedOp, site, rewriter| multiply_wide::<llvm::ZExtOp>(site, rewriter));

    patterns.rename::<arith::AddFOp, llvm::FAddOp>();
    patterns.rename::<arith::SubFOp, llvm::FSubOp>();
    patterns.rename::<arith::MulFOp, llvm::FMulOp>();
    patterns.rename::<arith::DivFOp, llvm::FDivOp>();
    patterns.rename::<arith::RemFOp, llvm::FRemOp>();
    patterns.rename::<arith::NegFOp, llvm::FNegOp>();
    patterns.rename::<arith::MaximumFOp, intr::MaximumOp>();
    patterns.rename::<arith::MinimumFOp, intr::MinimumOp>();
    patterns.rename::<arith::MaxNumFOp, intr::MaxNumOp>();
    patterns.rename::<arith::MinNumFOp, intr::MinNumOp>();

    patterns.rename::<arith::ExtSIOp, llvm::SExtOp>();
    patterns.rename::<arith::ExtUIOp, llvm::ZExtOp>();
    patterns.rename::<arith::TruncIOp, llvm::TruncOp>();
    patterns.rename::<arith::ExtFOp, llvm::FpExtOp>();
    patterns.rename::<arith::SIToFPOp, llvm::SiToFpOp>();
    patterns.rename::<arith::UIToFPOp, llvm::UiToFpOp>();
    patterns.rename::<arith::FPToSIOp, llvm::FpToSiOp>();
    patterns.rename::<arith::FPToUIOp, llvm::FpToUiOp>();
    patterns.rewrite(truncate_float);
    patterns.rewrite(|_: arith::BitcastOp, site, rewriter| cast_numbers(site, rewriter, bitcast));
    patterns.rewrite(|_: arith::IndexCastOp, site, rewriter| cast_numbers(site, rewriter, resize::<llvm::SExtOp>));
    patterns.rewrite(|_: arith::IndexCastUIOp, site, rewriter| cast_numbers(site, rewriter, resize::<llvm::ZExtOp>));

    patterns.rename::<arith::SelectOp, llvm::SelectOp>();
    patterns.rewrite(compare_integers);
    patterns.rewrite(compare_floats);
    patterns.rewrite(constant);
}

const FAST_MATH: [(arith::FastMath, llvm::Fastmath); 7] = [
    (arith::FastMath::Reassoc, llvm::Fastmath::Reassoc),
    (arith::FastMath::Nnan, llvm::Fastmath::Nnan),
    (arith::FastMath::Ninf, llvm::Fastmath::Ninf),
    (arith::FastMath::Nsz, llvm::Fastmath::Nsz),
    (arith::FastMath::Arcp, llvm::Fastmath::Arcp),
    (arith::FastMath::Contract, llvm::Fastmath::Contract),
    (arith::FastMath::Afn, llvm::Fastmath::Afn),
];

const OVERFLOW: [(arith::Overflow, llvm::OverflowFlags); 2] =
    [(arith::Overflow::Nsw, llvm::OverflowFlags::Nsw), (arith::Overflow::Nuw, llvm::OverflowFlags::Nuw)];

/// Gives `new` the promises that `old` makes about its operands, where it has a place for them.
pub(super) fn copy_flags(ctx: &mut Context, old: Operation, new: Operation) {
    if let Some(flags) = old.attr(ctx, "fastmath").and_then(|attr| attr.cast::<arith::FastMathAttr>(ctx)) {
        let flags = llvm::FastmathAttr::get(ctx, translate(flags.value(ctx), &FAST_MATH));
        set_if_defined(ctx, new, "fastmathFlags", flags.into());
    }
    if let Some(flags) = old.attr(ctx, "overflowFlags").and_then(|attr| attr.cast::<arith::OverflowAttr>(ctx)) {
        let flags = translate(flags.value(ctx), &OVERFLOW);
        set_overflow(ctx, new, flags);
    }
    if let Some(exact) = old.attr(ctx, "isExact") {
        set_if_defined(ctx, new, "isExact", exact);
    }
}

/// These flags are native properties, which only the typed ops can set.
fn set_overflow(ctx: &mut Context, op: Operation, flags: Flags<llvm::OverflowFlags>) {
    if let Some(op) = op.cast::<llvm::AddOp>(ctx) {
        op.set_overflow_flags(ctx, flags);
    } else if let Some(op) = op.cast::<llvm::SubOp>(ctx) {
        op.set_overflow_flags(ctx, flags);
    } else if let Some(op) = op.cast::<llvm::MulOp>(ctx) {
        op.set_overflow_flags(ctx, flags);
    } else if let Some(op) = op.cast::<llvm::ShlOp>(ctx) {
        op.set_overflow_flags(ctx, flags);
    } else if let Some(op) = op.cast::<llvm::TruncOp>(ctx) {
        op.set_overflow_flags(ctx, flags);
    }
}

fn translate<A: ttnn_ir::Enum, B: ttnn_ir::Enum>(flags: Flags<A>, table: &[(A, B)]) -> Flags<B> {
    let set = table.iter().filter(|(from, _)| flags.contains(*from));
    set.fold(Flags::EMPTY, |all, &(_, to)| all | to)
}

fn set_if_defined(ctx: &mut Context, op: Operation, name: &str, value: Attribute) {
    if op.info(ctx).is_some_and(|info| info.attributes().iter().any(|attr| attr.name() == name)) {
        op.set_attr(ctx, name, value);
    }
}

fn constant(op: arith::ConstantOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ty = site.types[0];
    let Some(value) = retyped(rewriter.ctx(), op.value(rewriter.ctx()), ty) else { return false };
    let new = llvm::ConstantOp::build(rewriter, ty, value);
    rewriter.replace(op, [new])
}

/// `value` as a constant of the type `ty`, which its own type has become.
fn retyped(ctx: &Context, value: Attribute, ty: Type) -> Option<Attribute> {
    if value.ty(ctx) == Some(ty) {
        return Some(value);
    }
    if let Some(index) = value.cast::<IntegerAttr>(ctx) {
        return Some(IntegerAttr::new(ctx, ty, index.to_i64(ctx)).into());
    }
    let dense = value.cast::<DenseElementsAttr>(ctx)?;
    let vector = ty.cast::<VectorType>(ctx)?;
    let lane = |attr: Attribute| retyped(ctx, attr, vector.element_type(ctx));
    let lowered = match dense.splat_value(ctx) {
        Some(only) => DenseElementsAttr::splat(ctx, vector, lane(only)?),
        None => {
            let lanes = (0..vector.shape(ctx)[0] as usize).map(|index| lane(dense.element(ctx, index)?));
            DenseElementsAttr::from_attrs(ctx, vector, &lanes.collect::<Option<Vec<_>>>()?)
        }
    };
    lowered.map(Into::into)
}

fn compare_integers(op: arith::CmpIOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    use arith::CmpIPredicate as From;
    let predicate = match op.predicate(rewriter.ctx()) {
        From::Eq => ICmpPredicate::Eq,
        From::Ne => ICmpPredicate::Ne,
        From::Slt => ICmpPredicate::Slt,
        From::Sle => ICmpPredicate::Sle,
        From::Sgt => ICmpPredicate::Sgt,
        From::Sge => ICmpPredicate::Sge,
        From::Ult => ICmpPredicate::Ult,
        From::Ule => ICmpPredicate::Ule,
        From::Ugt => ICmpPredicate::Ugt,
        From::Uge => ICmpPredicate::Uge,
    };
    let [lhs, rhs] = site.pair();
    let holds = rewriter.compare(predicate, lhs, rhs);
    rewriter.replace(op, [holds])
}

fn compare_floats(op: arith::CmpFOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    use arith::CmpFPredicate as From;
    use llvm::FCmpPredicate as To;
    let predicate = match op.predicate(rewriter.ctx()) {
        From::False => To::False,
        From::Oeq => To::Oeq,
        From::Ogt => To::Ogt,
        From::Oge => To::Oge,
        From::Olt => To::Olt,
        From::Ole => To::Ole,
        From::One => To::One,
        From::Ord => To::Ord,
        From::Ueq => To::Ueq,
        From::Ugt => To::Ugt,
        From::Uge => To::Uge,
        From::Ult => To::Ult,
        From::Ule => To::Ule,
        From::Une => To::Une,
        From::Uno => To::Uno,
        From::True => To::True,
    };
    let [lhs, rhs] = site.pair();
    let new = llvm::FCmpOp::builder().predicate(predicate).lhs(lhs).rhs(rhs).res(site.types[0]).build(rewriter);
    copy_flags(rewriter.ctx_mut(), site.op, new.into());
    rewriter.replace(op, [new])
}

fn truncate_float(op: arith::TruncFOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let mode = match op.rounding(rewriter.ctx()) {
        None => {
            let values = site.rebuild(rewriter, llvm::FpTruncOp::NAME);
            return rewriter.replace(op, values);
        }
        Some(arith::RoundingMode::ToNearestEven) => llvm::RoundingMode::ToNearest,
        Some(arith::RoundingMode::ToNearestAway) => llvm::RoundingMode::ToNearestAway,
        Some(arith::RoundingMode::Downward) => llvm::RoundingMode::Downward,
        Some(arith::RoundingMode::Upward) => llvm::RoundingMode::Upward,
        Some(arith::RoundingMode::TowardZero) => llvm::RoundingMode::TowardZero,
    };
    let new = intr::ConstrainedFpTruncOp::builder()
        .arg(site.operands[0])
        .rounding_mode(mode)
        .exception_behavior(llvm::ExceptionBehavior::Ignore)
        .res(site.types[0])
        .build(rewriter);
    rewriter.replace(op, [new])
}

fn lane_width(ctx: &Context, ty: Type) -> Option<u32> {
    element_type(ctx, ty).bit_width(ctx)
}

/// A cast of a memref's elements is left alone.
fn cast_numbers(
    site: &Site<'_>,
    rewriter: &mut ConversionRewriter<'_>,
    cast: fn(&mut Builder<'_>, &Site<'_>) -> Value,
) -> bool {
    if lane_width(rewriter.ctx(), site.types[0]).is_none() {
        return false;
    }
    let value = cast(rewriter, site);
    rewriter.replace(site.op, [value])
}

fn bitcast(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    b.emit::<llvm::BitcastOp>(site.operands, site.types[0])
}

/// The operand as an integer of the result's width, widened by `Extend`.
pub(super) fn resize<Extend: Op>(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let ctx = b.ctx();
    let input = site.operands[0];
    let ty = site.types[0];
    match lane_width(ctx, ty).cmp(&lane_width(ctx, input.ty(ctx))) {
        Ordering::Less => b.emit::<llvm::TruncOp>(&[input], ty),
        Ordering::Equal => input,
        Ordering::Greater => b.emit::<Extend>(&[input], ty),
    }
}

fn add_with_carry(op: arith::AddUIExtendedOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let [lhs, rhs] = site.pair();
    let sum = rewriter.binary::<llvm::AddOp>(lhs, rhs);
    let has_wrapped = rewriter.compare(ICmpPredicate::Ult, sum, lhs);
    rewriter.replace(op, [sum, has_wrapped])
}

fn multiply_wide<Extend: Op>(site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ty = site.types[0];
    let Some(width) = lane_width(rewriter.ctx(), ty) else { return false };
    let wide = with_lanes_of(rewriter.ctx(), ty, 2 * width);
    let [lhs, rhs] = site.pair().map(|operand| rewriter.emit::<Extend>(&[operand], wide));
    let product = rewriter.binary::<llvm::MulOp>(lhs, rhs);
    let distance = rewriter.integer(wide, width.into());
    let shifted = rewriter.binary::<llvm::LShrOp>(product, distance);
    let halves = [product, shifted].map(|half| rewriter.emit::<llvm::TruncOp>(&[half], ty));
    rewriter.replace(site.op, halves)
}
