//! Arithmetic on two integers.

use std::borrow::Cow;

use ttnn_ir::builtin::UnitAttr;
use ttnn_ir::constraints::bool_of_same_shape;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::{ConditionallySpeculatable, ResultNames, Speculatability, op_family};

use super::{BoolLike, CmpIOp, IntegerLike, Overflow, OverflowAttr, materialize_constant};
use crate::scalar::{Integer, IntegerOp, fold_elements, fold_integers, fold_with, uniform, uniform_constant};

op_family! {
    #[ttnn_op(
        traits(Pure, Elementwise, SameOperandsAndResultType),
        format = "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)"
    )]
    struct _ {
        pub lhs: Operand<IntegerLike>,
        pub rhs: Operand<IntegerLike>,
        #[ttnn_op(name = "overflowFlags", default = Overflow::None.into())]
        pub overflow: OverflowAttr,
        pub result: OpResult<IntegerLike>,
    }

    /// Adds, wrapping around.
    AddI(name = "arith.addi", traits(Commutative));
    /// Subtracts, wrapping around.
    SubI(name = "arith.subi");
    /// Multiplies, wrapping around.
    MulI(name = "arith.muli", traits(Commutative));
    /// Shifts to the left. A shift by the width or more is poison.
    ShLI(name = "arith.shli");
}

op_family! {
    #[ttnn_op(
        traits(Elementwise, SameOperandsAndResultType),
        format = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)"
    )]
    struct _ {
        pub lhs: Operand<IntegerLike>,
        pub rhs: Operand<IntegerLike>,
        /// A promise that nothing is rounded away.
        #[ttnn_op(name = "isExact")]
        pub is_exact: Option<UnitAttr>,
        pub result: OpResult<IntegerLike>,
    }

    /// Divides signed integers, rounding toward zero.
    DivSI(name = "arith.divsi", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// Divides unsigned integers, rounding down.
    DivUI(name = "arith.divui", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// Shifts to the right, filling with the sign.
    ShRSI(name = "arith.shrsi", traits(Pure));
    /// Shifts to the right, filling with zeros.
    ShRUI(name = "arith.shrui", traits(Pure));
}

op_family! {
    #[ttnn_op(traits(Elementwise, SameOperandsAndResultType), format = "$lhs `,` $rhs attr-dict `:` type($result)")]
    struct _ {
        pub lhs: Operand<IntegerLike>,
        pub rhs: Operand<IntegerLike>,
        pub result: OpResult<IntegerLike>,
    }

    /// Divides signed integers, rounding up.
    CeilDivSI(name = "arith.ceildivsi", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// Divides unsigned integers, rounding up.
    CeilDivUI(name = "arith.ceildivui", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// Divides signed integers, rounding down.
    FloorDivSI(name = "arith.floordivsi", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// What `divsi` leaves over. It has the sign of `lhs`.
    RemSI(name = "arith.remsi", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// What `divui` leaves over.
    RemUI(name = "arith.remui", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// The bits that both have.
    AndI(name = "arith.andi", traits(Pure, Commutative, Idempotent));
    /// The bits that either has.
    OrI(name = "arith.ori", traits(Pure, Commutative, Idempotent));
    /// The bits that only one has.
    XOrI(name = "arith.xori", traits(Pure, Commutative));
    /// The greater of two signed integers.
    MaxSI(name = "arith.maxsi", traits(Pure, Commutative));
    /// The greater of two unsigned integers.
    MaxUI(name = "arith.maxui", traits(Pure, Commutative));
    /// The lesser of two signed integers.
    MinSI(name = "arith.minsi", traits(Pure, Commutative));
    /// The lesser of two unsigned integers.
    MinUI(name = "arith.minui", traits(Pure, Commutative));
}

/// A division may trap, so it can run early only if its divisor rules that out.
macro_rules! divisions {
    ($($op:ty => $kind:expr,)*) => {$(
        impl ConditionallySpeculatable for $op {
            fn speculatability(&self, ctx: &Context) -> Speculatability {
                match uniform(ctx, self.rhs(ctx).into()) {
                    Some(divisor) if $kind.is_always_defined(divisor) => Speculatability::Speculatable,
                    _ => Speculatability::NotSpeculatable,
                }
            }
        }
        fold_with!(fold_binary: $op => $kind,);
    )*};
}

divisions! {
    DivSIOp => IntegerOp::DivS,
    DivUIOp => IntegerOp::DivU,
    CeilDivSIOp => IntegerOp::CeilDivS,
    CeilDivUIOp => IntegerOp::CeilDivU,
    FloorDivSIOp => IntegerOp::FloorDivS,
    RemSIOp => IntegerOp::RemS,
    RemUIOp => IntegerOp::RemU,
}

fold_with! {
    fold_binary:
    AddIOp => IntegerOp::Add,
    SubIOp => IntegerOp::Sub,
    MulIOp => IntegerOp::Mul,
    ShLIOp => IntegerOp::Shl,
    ShRSIOp => IntegerOp::ShrS,
    ShRUIOp => IntegerOp::ShrU,
    AndIOp => IntegerOp::And,
    OrIOp => IntegerOp::Or,
    XOrIOp => IntegerOp::Xor,
    MaxSIOp => IntegerOp::MaxS,
    MaxUIOp => IntegerOp::MaxU,
    MinSIOp => IntegerOp::MinS,
    MinUIOp => IntegerOp::MinU,
}

fn fold_binary(ctx: &Context, op: Operation, kind: IntegerOp) -> Option<Folded> {
    let &[lhs, rhs] = op.operands(ctx) else { return None };
    let ty = op.results(ctx)[0].ty(ctx);
    if let Some(number) = uniform(ctx, rhs) {
        if kind.is_identity(number) {
            return Some(Folded::Value(lhs));
        }
        if let Some(result) = kind.absorbed_by(number) {
            return uniform_constant(ctx, ty, result).map(Folded::Constant);
        }
    }
    if lhs == rhs && kind.is_idempotent() {
        return Some(Folded::Value(lhs));
    }
    if lhs == rhs && kind.cancels_itself() {
        return uniform_constant(ctx, ty, Integer::wrapping(0, 1)).map(Folded::Constant);
    }
    if let Some(value) = undone(ctx, kind, lhs, rhs) {
        return Some(Folded::Value(value));
    }
    fold_integers(ctx, op, |[a, b]| kind.apply(a, b))
}

/// The value that `lhs kind rhs` comes back to, as `(a - b) + b` does to `a`.
fn undone(ctx: &Context, kind: IntegerOp, lhs: Value, rhs: Value) -> Option<Value> {
    let other_than = |known: Value, [a, b]: [Value; 2]| match known {
        _ if known == b => Some(a),
        _ if known == a => Some(b),
        _ => None,
    };
    let minuend = |difference: Value, subtrahend: Value| {
        let [a, b] = operands_of::<SubIOp>(ctx, difference)?;
        (b == subtrahend).then_some(a)
    };
    let unmasked = |masked: Value, mask: Value| other_than(mask, operands_of::<XOrIOp>(ctx, masked)?);
    match kind {
        IntegerOp::Add => minuend(lhs, rhs).or_else(|| minuend(rhs, lhs)),
        IntegerOp::Sub => other_than(rhs, operands_of::<AddIOp>(ctx, lhs)?),
        IntegerOp::Xor => unmasked(lhs, rhs).or_else(|| unmasked(rhs, lhs)),
        _ => None,
    }
}

/// The operands of the `O` that gives `value`.
fn operands_of<O: Op>(ctx: &Context, value: Value) -> Option<[Value; 2]> {
    let op: Operation = value.defined_by::<O>(ctx)?.into();
    op.operands(ctx).try_into().ok()
}

/// `value` as `x + offset`, if an addition or a subtraction of a constant gives it.
fn as_offset(ctx: &Context, value: Value) -> Option<(Value, Integer)> {
    if let Some([x, offset]) = operands_of::<AddIOp>(ctx, value) {
        return Some((x, uniform(ctx, offset)?));
    }
    let [x, subtrahend] = operands_of::<SubIOp>(ctx, value)?;
    let subtrahend: Integer = uniform(ctx, subtrahend)?;
    Some((x, Integer::wrapping(-subtrahend.signed(), subtrahend.width())))
}

/// `value` as `x * factor`, if a multiplication by a constant gives it.
fn as_multiple(ctx: &Context, value: Value) -> Option<(Value, Integer)> {
    let [x, factor] = operands_of::<MulIOp>(ctx, value)?;
    Some((x, uniform(ctx, factor)?))
}

/// Turns `(x kind a) kind b` into `x kind (a kind b)`. The new op promises nothing about overflow.
fn merge_constants(
    rewriter: &mut Rewriter<'_>,
    op: Operation,
    kind: IntegerOp,
    split: fn(&Context, Value) -> Option<(Value, Integer)>,
) -> Option<()> {
    let ctx = rewriter.ctx();
    let result = op.results(ctx)[0];
    let ty = result.ty(ctx);
    let (inner, b) = split(ctx, result)?;
    let (x, a) = split(ctx, inner)?;
    let merged = uniform_constant(ctx, ty, kind.apply(a, b)?)?;
    let constant = materialize_constant(rewriter, merged, ty)?.results(rewriter.ctx())[0];
    let ty = ty.cast::<IntegerLike>(rewriter.ctx())?;
    let merged: Operation = match kind {
        IntegerOp::Mul => MulIOp::build(rewriter, ty, x, constant).into(),
        _ => AddIOp::build(rewriter, ty, x, constant).into(),
    };
    let result = merged.results(rewriter.ctx())[0];
    rewriter.replace(op, [result]);
    Some(())
}

impl Canonicalize for AddIOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        merge_constants(rewriter, self.into(), IntegerOp::Add, as_offset).is_some()
    }
}

impl Canonicalize for SubIOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        merge_constants(rewriter, self.into(), IntegerOp::Add, as_offset).is_some()
    }
}

impl Canonicalize for MulIOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        merge_constants(rewriter, self.into(), IntegerOp::Mul, as_multiple).is_some()
    }
}

impl XOrIOp {
    /// The condition that this negates, if it is `condition ^ true`.
    pub fn negated(self, ctx: &Context) -> Option<Value> {
        let mask: Integer = uniform(ctx, self.rhs(ctx).into())?;
        (mask == Integer::wrapping(1, 1)).then(|| self.lhs(ctx).into())
    }
}

/// A negated comparison is the opposite comparison.
impl Canonicalize for XOrIOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let Some(compare) = self.negated(ctx).and_then(|condition| condition.defined_by::<CmpIOp>(ctx)) else {
            return false;
        };
        let predicate = compare.predicate(ctx).inverse();
        let opposite = compare.to_def(ctx).build(rewriter);
        opposite.set_predicate(rewriter.ctx_mut(), predicate);
        rewriter.replace(self, [opposite])
    }
}

/// Adds unsigned integers, and says whether the sum wrapped around.
#[derive(OpDef)]
#[ttnn_op(name = "arith.addui_extended", traits(Pure, Commutative, Elementwise, AllTypesMatch(lhs, rhs, sum)))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")]
pub struct AddUIExtended {
    pub lhs: Operand<IntegerLike>,
    pub rhs: Operand<IntegerLike>,
    pub sum: OpResult<IntegerLike>,
    pub overflow: OpResult<BoolLike>,
}

impl ResultNames for AddUIExtendedOp {
    fn result_name(self, _: &Context, index: usize) -> Option<Cow<'static, str>> {
        Some(["sum", "overflow"][index].into())
    }
}

impl Fold for AddUIExtendedOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let lhs = Value::from(self.lhs(ctx));
        if uniform(ctx, self.rhs(ctx).into()).is_some_and(|rhs: Integer| rhs.bits() == 0) {
            let never = uniform_constant(ctx, bool_of_same_shape(ctx, lhs.ty(ctx)), false)?;
            return Some(Folded::Each(vec![Folded::Value(lhs), Folded::Constant(never)]));
        }
        let sum = fold_integers(ctx, self.into(), |[a, b]| IntegerOp::Add.apply(a, b))?;
        let carries = |[a, b]: [Integer; 2]| Some((a.unsigned() + b.unsigned()) >> a.width() != 0);
        Some(Folded::Each(vec![sum, fold_elements(ctx, self.into(), 1, carries)?]))
    }
}

op_family! {
    #[ttnn_op(
        traits(Pure, Commutative, Elementwise, AllTypesMatch(lhs, rhs, low, high)),
        format = "$lhs `,` $rhs attr-dict `:` type($lhs)"
    )]
    struct _ {
        pub lhs: Operand<IntegerLike>,
        pub rhs: Operand<IntegerLike>,
        pub low: OpResult<IntegerLike>,
        pub high: OpResult<IntegerLike>,
    }

    /// Multiplies signed integers, and gives both halves of the product.
    MulSIExtended(name = "arith.mulsi_extended");
    /// Multiplies unsigned integers, and gives both halves of the product.
    MulUIExtended(name = "arith.mului_extended");
}

const HALVES: [&str; 2] = ["low", "high"];

impl ResultNames for MulSIExtendedOp {
    fn result_name(self, _: &Context, index: usize) -> Option<Cow<'static, str>> {
        Some(HALVES[index].into())
    }
}

impl ResultNames for MulUIExtendedOp {
    fn result_name(self, _: &Context, index: usize) -> Option<Cow<'static, str>> {
        Some(HALVES[index].into())
    }
}

fold_with! {
    fold_halves:
    MulSIExtendedOp => Integer::signed,
    MulUIExtendedOp => Integer::unsigned,
}

fn fold_halves(ctx: &Context, op: Operation, read: fn(Integer) -> i128) -> Option<Folded> {
    let low = fold_integers(ctx, op, |[a, b]| IntegerOp::Mul.apply(a, b))?;
    let high_half =
        |[a, b]: [Integer; 2]| Some(Integer::wrapping(read(a).wrapping_mul(read(b)) >> a.width(), a.width()));
    Some(Folded::Each(vec![low, fold_elements(ctx, op, 1, high_half)?]))
}
