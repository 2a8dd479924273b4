//! Comparisons, and the choice between two values.

use std::cmp::Ordering;

use ttnn_ir::builtin::I1Type;
use ttnn_ir::constraints::bool_of_same_shape;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};

use super::{
    BoolLike, CmpFPredicate, CmpFPredicateAttr, CmpIPredicate, CmpIPredicateAttr, FastMath, FastMathAttr, FloatLike,
    IntegerLike, XOrIOp,
};
use crate::scalar::{Integer, fold_elements, uniform, uniform_constant};

/// Compares two integers.
#[derive(OpDef)]
#[ttnn_op(name = "arith.cmpi")]
#[ttnn_op(traits(Pure, Elementwise, SameTypeOperands, TypesMatchWith(lhs, result, bool_of_same_shape)))]
#[ttnn_op(format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct CmpI {
    pub predicate: CmpIPredicateAttr,
    pub lhs: Operand<IntegerLike>,
    pub rhs: Operand<IntegerLike>,
    pub result: OpResult<BoolLike>,
}

impl CmpIPredicate {
    /// The comparison that holds exactly where this one does not.
    pub fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
        }
    }

    /// The comparison that says the same of operands that have changed sides.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
        }
    }

    pub(crate) fn holds(self, lhs: Integer, rhs: Integer) -> bool {
        match self {
            Self::Eq => lhs == rhs,
            Self::Ne => lhs != rhs,
            Self::Slt => lhs.signed() < rhs.signed(),
            Self::Sle => lhs.signed() <= rhs.signed(),
            Self::Ult => lhs.unsigned() < rhs.unsigned(),
            Self::Ule => lhs.unsigned() <= rhs.unsigned(),
            Self::Sgt | Self::Sge | Self::Ugt | Self::Uge => self.swapped().holds(rhs, lhs),
        }
    }

    /// Whether it holds between any integer and itself.
    pub(crate) fn is_reflexive(self) -> bool {
        matches!(self, Self::Eq | Self::Sle | Self::Sge | Self::Ule | Self::Uge)
    }
}

impl Fold for CmpIOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let predicate = self.predicate(ctx);
        if self.lhs(ctx) == self.rhs(ctx) {
            return uniform_constant(ctx, self.result(ctx).ty(ctx).into(), predicate.is_reflexive())
                .map(Folded::Constant);
        }
        fold_elements(ctx, self.into(), 0, |[a, b]| Some(predicate.holds(a, b)))
    }

    /// Moves a lone constant to the right.
    fn fold_in_place(self, ctx: &mut Context) -> bool {
        let lhs = self.lhs(ctx);
        let rhs = self.rhs(ctx);
        if lhs.constant(ctx).is_none() || rhs.constant(ctx).is_some() {
            return false;
        }
        self.set_predicate(ctx, self.predicate(ctx).swapped());
        self.set_lhs(ctx, rhs);
        self.set_rhs(ctx, lhs);
        true
    }
}

/// Compares two floats.
#[derive(OpDef)]
#[ttnn_op(name = "arith.cmpf")]
#[ttnn_op(traits(Pure, Elementwise, SameTypeOperands, TypesMatchWith(lhs, result, bool_of_same_shape)))]
#[ttnn_op(format = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)")]
pub struct CmpF {
    pub predicate: CmpFPredicateAttr,
    pub lhs: Operand<FloatLike>,
    pub rhs: Operand<FloatLike>,
    #[ttnn_op(default = FastMath::None.into())]
    pub fastmath: FastMathAttr,
    pub result: OpResult<BoolLike>,
}

impl CmpFPredicate {
    /// Whether it holds between two floats that compare as `order`, which is `None` if either is a NaN.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else {
            return matches!(
                self,
                Self::Ueq | Self::Ugt | Self::Uge | Self::Ult | Self::Ule | Self::Une | Self::Uno | Self::True
            );
        };
        match self {
            Self::False | Self::Uno => false,
            Self::True | Self::Ord => true,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::One | Self::Une => order.is_ne(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
        }
    }
}

impl Fold for CmpFOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let predicate = self.predicate(ctx);
        let is_nan = |&operand: &Value| uniform(ctx, operand).is_some_and(f64::is_nan);
        let is_fixed = matches!(predicate, CmpFPredicate::False | CmpFPredicate::True);
        if is_fixed || self.operation().operands(ctx).iter().any(is_nan) {
            return uniform_constant(ctx, self.result(ctx).ty(ctx).into(), predicate.holds(None)).map(Folded::Constant);
        }
        fold_elements(ctx, self.into(), 0, |[a, b]: [f64; 2]| Some(predicate.holds(a.partial_cmp(&b))))
    }
}

/// Picks one of two values: whole by an `i1`, or element by element.
#[derive(OpDef)]
#[ttnn_op(name = "arith.select", traits(Pure, Elementwise, AllTypesMatch(true_value, false_value, result)))]
#[ttnn_op(format = "$condition `,` $true_value `,` $false_value attr-dict `:`
                    custom<SelectTypes>(type($condition), type($result))")]
pub struct Select {
    pub condition: Operand<BoolLike>,
    pub true_value: Operand,
    pub false_value: Operand,
    pub result: OpResult,
}

fn parse_select_types(parser: &mut OpParser<'_>) -> Result<(Type, Type), Diagnostic> {
    let first = parser.ty()?;
    if parser.eat(",") { Ok((first, parser.ty()?)) } else { Ok((I1Type::new(parser.ctx()).into(), first)) }
}

fn print_select_types(printer: &mut OpPrinter<'_>, condition: Type, result: Type) {
    if !condition.is::<I1Type>(printer.ctx()) {
        printer.ty(condition);
        printer.write(", ");
    }
    printer.ty(result);
}

impl Verify for SelectOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let condition = Type::from(self.condition(ctx).ty(ctx));
        let expected = bool_of_same_shape(ctx, self.result(ctx).ty(ctx));
        ensure!(
            condition.is::<I1Type>(ctx) || condition == expected,
            "'condition' must be i1 or have the result's shape, but is {}",
            condition.display(ctx)
        );
        Ok(())
    }
}

impl Fold for SelectOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let &[condition, if_true, if_false] = self.operation().operands(ctx) else { return None };
        if if_true == if_false {
            return Some(Folded::Value(if_true));
        }
        if let Some(holds) = uniform::<bool>(ctx, condition) {
            return Some(Folded::Value(if holds { if_true } else { if_false }));
        }
        let is_boolean = condition.ty(ctx) == if_true.ty(ctx);
        if is_boolean && uniform(ctx, if_true) == Some(true) && uniform(ctx, if_false) == Some(false) {
            return Some(Folded::Value(condition));
        }
        // A choice between two integers, by whether they are equal, matters only where they are not.
        let compare = condition.defined_by::<CmpIOp>(ctx)?;
        let compared = compare.operation().operands(ctx);
        if compared != [if_true, if_false] && compared != [if_false, if_true] {
            return None;
        }
        match compare.predicate(ctx) {
            CmpIPredicate::Eq => Some(Folded::Value(if_false)),
            CmpIPredicate::Ne => Some(Folded::Value(if_true)),
            _ => None,
        }
    }
}

/// A negated condition changes the two values over.
impl Canonicalize for SelectOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let Some(condition) = self.condition(ctx).defined_by::<XOrIOp>(ctx).and_then(|xor| xor.negated(ctx)) else {
            return false;
        };
        let operands = [condition, self.false_value(ctx).into(), self.true_value(ctx).into()];
        rewriter.modify(self, |ctx| self.operation().set_operands(ctx, &operands));
        true
    }
}
