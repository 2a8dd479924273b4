//! Folds that hold whether an index has 32 or 64 bits.

use ttnn_ir::builtin::IndexType;

use super::*;
use crate::arith::CmpIPredicate;
use crate::scalar::{Integer, IntegerOp, fold_elements, fold_integers, fold_with, uniform, uniform_constant};

fn narrow(number: Integer) -> Integer {
    Integer::wrapping(number.signed(), 32)
}

fold_with! {
    fold_binary:
    AddOp => IntegerOp::Add,
    SubOp => IntegerOp::Sub,
    MulOp => IntegerOp::Mul,
    DivSOp => IntegerOp::DivS,
    DivUOp => IntegerOp::DivU,
    CeilDivSOp => IntegerOp::CeilDivS,
    CeilDivUOp => IntegerOp::CeilDivU,
    FloorDivSOp => IntegerOp::FloorDivS,
    RemSOp => IntegerOp::RemS,
    RemUOp => IntegerOp::RemU,
    MaxSOp => IntegerOp::MaxS,
    MaxUOp => IntegerOp::MaxU,
    MinSOp => IntegerOp::MinS,
    MinUOp => IntegerOp::MinU,
    ShlOp => IntegerOp::Shl,
    ShrSOp => IntegerOp::ShrS,
    ShrUOp => IntegerOp::ShrU,
    AndOp => IntegerOp::And,
    OrOp => IntegerOp::Or,
    XOrOp => IntegerOp::Xor,
}

fn fold_binary(ctx: &Context, op: Operation, kind: IntegerOp) -> Option<Folded> {
    let &[lhs, rhs] = op.operands(ctx) else { return None };
    let is_identity = uniform(ctx, rhs).is_some_and(|rhs| kind.is_identity(rhs) && kind.is_identity(narrow(rhs)));
    if is_identity || (lhs == rhs && kind.is_idempotent()) {
        return Some(Folded::Value(lhs));
    }
    fold_integers(ctx, op, |[a, b]| {
        let wide = kind.apply(a, b)?;
        (kind.apply(narrow(a), narrow(b))? == narrow(wide)).then_some(wide)
    })
}

impl From<CmpPredicate> for CmpIPredicate {
    fn from(predicate: CmpPredicate) -> Self {
        match predicate {
            CmpPredicate::Eq => Self::Eq,
            CmpPredicate::Ne => Self::Ne,
            CmpPredicate::Slt => Self::Slt,
            CmpPredicate::Sle => Self::Sle,
            CmpPredicate::Sgt => Self::Sgt,
            CmpPredicate::Sge => Self::Sge,
            CmpPredicate::Ult => Self::Ult,
            CmpPredicate::Ule => Self::Ule,
            CmpPredicate::Ugt => Self::Ugt,
            CmpPredicate::Uge => Self::Uge,
        }
    }
}

impl Fold for CmpOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let predicate = CmpIPredicate::from(self.predicate(ctx));
        if self.lhs(ctx) == self.rhs(ctx) {
            return uniform_constant(ctx, self.result(ctx).ty(ctx).into(), predicate.is_reflexive())
                .map(Folded::Constant);
        }
        fold_elements(ctx, self.into(), 0, |[a, b]| {
            let holds = predicate.holds(a, b);
            (predicate.holds(narrow(a), narrow(b)) == holds).then_some(holds)
        })
    }
}

fold_with! {
    fold_cast:
    CastSOp => Integer::signed,
    CastUOp => Integer::unsigned,
}

/// This dialect has no op for a constant of another integer type, so only casts to `index` fold.
fn fold_cast(ctx: &Context, op: Operation, read: fn(Integer) -> i128) -> Option<Folded> {
    if !op.results(ctx)[0].ty(ctx).is::<IndexType>(ctx) {
        return None;
    }
    fold_integers(ctx, op, |[number]| Some(Integer::wrapping(read(number), 64)))
}

impl Fold for ConstantOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value_attr(ctx).into()))
    }
}

impl Fold for BoolConstantOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value_attr(ctx).into()))
    }
}
