//! Affine expressions as arithmetic on indices.

use ttnn_ir::builtin::{AffineExpr, AffineMap, AffineOp, I1Type};
use ttnn_ir::interfaces::Bound;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;
use ttnn_ir::{OperationName, OperationState};

use crate::affine::{ApplyOp, DelinearizeIndexOp, LinearizeIndexOp, MaxOp, MinOp};
use crate::arith::{
    AddIOp, CeilDivSIOp, CmpIOp, CmpIPredicate, ConstantOp, FloorDivSIOp, MaxSIOp, MinSIOp, MulIOp, RemSIOp, SelectOp,
};

/// The op called `name`, whose result has the type of its operands.
pub(super) fn binary(b: &mut Builder<'_>, name: &str, lhs: Value, rhs: Value) -> Value {
    let mut state = OperationState::new(OperationName::get(b.ctx(), name), b.location());
    state.operands.extend([lhs, rhs]);
    state.result_types.push(lhs.ty(b.ctx()));
    let op = state.create(b.ctx_mut());
    b.insert(op).results(b.ctx())[0]
}

pub(super) fn constant(b: &mut Builder<'_>, number: i64) -> Value {
    ConstantOp::build_index(b, number).into_value(b.ctx())
}

pub(super) fn compare_with_zero(b: &mut Builder<'_>, predicate: CmpIPredicate, value: Value) -> Value {
    let zero = constant(b, 0);
    let truth = I1Type::new(b.ctx());
    CmpIOp::builder().predicate(predicate).lhs(value).rhs(zero).result(truth).build(b).into_value(b.ctx())
}

/// The remainder that is never negative. `divisor` is positive.
fn modulo(b: &mut Builder<'_>, dividend: Value, divisor: Value) -> Value {
    let remainder = binary(b, RemSIOp::NAME, dividend, divisor);
    let is_negative = compare_with_zero(b, CmpIPredicate::Slt, remainder);
    let corrected = binary(b, AddIOp::NAME, remainder, divisor);
    let ty = remainder.ty(b.ctx());
    SelectOp::build(b, ty, is_negative, corrected, remainder).into_value(b.ctx())
}

/// The value of `expr`. The first `dims` of `operands` are its dimensions, and the others its symbols.
pub(super) fn evaluate(b: &mut Builder<'_>, expr: &AffineExpr, dims: u32, operands: &[Value]) -> Value {
    match expr {
        AffineExpr::Dim(position) => operands[*position as usize],
        AffineExpr::Symbol(position) => operands[(dims + position) as usize],
        AffineExpr::Constant(number) => constant(b, *number),
        AffineExpr::Binary(expr) => {
            let lhs = evaluate(b, expr.lhs(), dims, operands);
            let rhs = evaluate(b, expr.rhs(), dims, operands);
            match expr.op() {
                AffineOp::Add => binary(b, AddIOp::NAME, lhs, rhs),
                AffineOp::Mul => binary(b, MulIOp::NAME, lhs, rhs),
                AffineOp::Mod => modulo(b, lhs, rhs),
                AffineOp::FloorDiv => binary(b, FloorDivSIOp::NAME, lhs, rhs),
                AffineOp::CeilDiv => binary(b, CeilDivSIOp::NAME, lhs, rhs),
            }
        }
    }
}

pub(super) fn results(b: &mut Builder<'_>, map: &AffineMap, operands: &[Value]) -> Vec<Value> {
    map.results().iter().map(|expr| evaluate(b, expr, map.num_dims(), operands)).collect()
}

/// `values` combined by the op called `name`, unless there are none.
pub(super) fn combine(b: &mut Builder<'_>, name: &str, values: Vec<Value>) -> Option<Value> {
    values.into_iter().reduce(|lhs, rhs| binary(b, name, lhs, rhs))
}

pub(super) fn least(b: &mut Builder<'_>, map: &AffineMap, operands: &[Value]) -> Option<Value> {
    let values = results(b, map, operands);
    combine(b, MinSIOp::NAME, values)
}

pub(super) fn greatest(b: &mut Builder<'_>, map: &AffineMap, operands: &[Value]) -> Option<Value> {
    let values = results(b, map, operands);
    combine(b, MaxSIOp::NAME, values)
}

pub(super) fn apply(op: ApplyOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let map = op.map(rewriter.ctx()).clone();
    let values = results(rewriter, &map, operands);
    rewriter.replace(op, values)
}

pub(super) fn min(op: MinOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let map = op.map(rewriter.ctx()).clone();
    least(rewriter, &map, operands).is_some_and(|value| rewriter.replace(op, [value]))
}

pub(super) fn max(op: MaxOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let map = op.map(rewriter.ctx()).clone();
    greatest(rewriter, &map, operands).is_some_and(|value| rewriter.replace(op, [value]))
}

fn value_of(b: &mut Builder<'_>, bound: Bound) -> Value {
    match bound {
        Bound::Constant(number) => constant(b, number),
        Bound::Value(value) => value,
    }
}

pub(super) fn linearize(op: LinearizeIndexOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let digits = op.multi_index(rewriter.ctx()).to_vec();
    let Some((&first, rest)) = digits.split_first() else { return false };
    let mut sum = first;
    for (&digit, radix) in rest.iter().zip(op.inner_basis(rewriter.ctx())) {
        let radix = value_of(rewriter, radix);
        let scaled = binary(rewriter, MulIOp::NAME, sum, radix);
        sum = binary(rewriter, AddIOp::NAME, scaled, digit);
    }
    rewriter.replace(op, [sum])
}

pub(super) fn delinearize(op: DelinearizeIndexOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let mut rest = operands[0];
    let mut digits = Vec::new();
    for radix in op.inner_basis(rewriter.ctx()).into_iter().rev() {
        let radix = value_of(rewriter, radix);
        digits.push(modulo(rewriter, rest, radix));
        rest = binary(rewriter, FloorDivSIOp::NAME, rest, radix);
    }
    digits.push(rest);
    digits.reverse();
    digits.truncate(op.multi_index(rewriter.ctx()).len());
    rewriter.replace(op, digits)
}
