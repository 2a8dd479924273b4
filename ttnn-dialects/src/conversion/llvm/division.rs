//! Divisions that round up or down, which LLVM lacks.

use ttnn_ir::prelude::*;

use super::emit::Emit;
use super::patterns::Site;
use crate::llvm::{AddOp, AndOp, ICmpPredicate, SDivOp, SRemOp, SubOp, UDivOp, URemOp};

/// Whether `dividend / divisor` is inexact, and the signs of the two compare by `signs`.
fn is_inexact(b: &mut Builder<'_>, dividend: Value, divisor: Value, signs: ICmpPredicate) -> Value {
    let zero = b.integer(dividend.ty(b.ctx()), 0);
    let remainder = b.binary::<SRemOp>(dividend, divisor);
    let has_remainder = b.compare(ICmpPredicate::Ne, remainder, zero);
    let is_dividend_negative = b.compare(ICmpPredicate::Slt, dividend, zero);
    let is_divisor_negative = b.compare(ICmpPredicate::Slt, divisor, zero);
    let signs_fit = b.compare(signs, is_dividend_negative, is_divisor_negative);
    b.binary::<AndOp>(has_remainder, signs_fit)
}

/// `quotient`, or where `condition` holds, what `Step` makes of it and one.
fn adjust<Step: Op>(b: &mut Builder<'_>, quotient: Value, condition: Value) -> Value {
    let one = b.integer(quotient.ty(b.ctx()), 1);
    let adjusted = b.binary::<Step>(quotient, one);
    b.select(condition, adjusted, quotient)
}

pub(super) fn ceil_signed(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let [dividend, divisor] = site.pair();
    let quotient = b.binary::<SDivOp>(dividend, divisor);
    let was_rounded_down = is_inexact(b, dividend, divisor, ICmpPredicate::Eq);
    adjust::<AddOp>(b, quotient, was_rounded_down)
}

pub(super) fn floor_signed(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let [dividend, divisor] = site.pair();
    let quotient = b.binary::<SDivOp>(dividend, divisor);
    let was_rounded_up = is_inexact(b, dividend, divisor, ICmpPredicate::Ne);
    adjust::<SubOp>(b, quotient, was_rounded_up)
}

pub(super) fn ceil_unsigned(b: &mut Builder<'_>, site: &Site<'_>) -> Value {
    let [dividend, divisor] = site.pair();
    let quotient = b.binary::<UDivOp>(dividend, divisor);
    let remainder = b.binary::<URemOp>(dividend, divisor);
    let zero = b.integer(site.types[0], 0);
    let has_remainder = b.compare(ICmpPredicate::Ne, remainder, zero);
    adjust::<AddOp>(b, quotient, has_remainder)
}
