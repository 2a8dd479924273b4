//! What the arithmetic ops simplify to.

use ttnn_ir::builtin::{BoolAttr, IntegerAttr};
use ttnn_ir::prelude::*;

use crate::arith::{AddIOp, CmpIOp, ConstantOp, Predicate, SelectOp};

/// A constant operand, if it fits a machine word, as a signed and as an unsigned number.
fn number(ctx: &Context, constant: Option<Attribute>) -> Option<(i64, u64)> {
    let integer = constant?.cast::<IntegerAttr>(ctx)?;
    let &[bits] = integer.words(ctx) else { return None };
    Some((integer.to_i64(ctx), bits))
}

impl Fold for ConstantOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value(ctx)))
    }
}

impl Fold for AddIOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        // The op is commutative, so a lone constant has been moved to the right.
        let (rhs, _) = number(ctx, constants.rhs())?;
        if rhs == 0 {
            return Some(Folded::Value(self.lhs(ctx).into()));
        }
        let (lhs, _) = number(ctx, constants.lhs())?;
        Some(Folded::Constant(IntegerAttr::new(ctx, self.result(ctx).ty(ctx), lhs.wrapping_add(rhs)).into()))
    }
}

impl Fold for CmpIOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let (lhs, rhs) = if self.lhs(ctx) == self.rhs(ctx) {
            Default::default()
        } else {
            (number(ctx, constants.lhs())?, number(ctx, constants.rhs())?)
        };
        let (signed, unsigned) = (lhs.0.cmp(&rhs.0), lhs.1.cmp(&rhs.1));
        let holds = match constants.predicate() {
            Predicate::Eq => signed.is_eq(),
            Predicate::Ne => signed.is_ne(),
            Predicate::Slt => signed.is_lt(),
            Predicate::Sle => signed.is_le(),
            Predicate::Sgt => signed.is_gt(),
            Predicate::Sge => signed.is_ge(),
            Predicate::Ult => unsigned.is_lt(),
            Predicate::Ule => unsigned.is_le(),
            Predicate::Ugt => unsigned.is_gt(),
            Predicate::Uge => unsigned.is_ge(),
        };
        Some(Folded::Constant(BoolAttr::get(ctx, holds).into()))
    }
}

impl Fold for SelectOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let (if_true, if_false) = (self.true_value(ctx), self.false_value(ctx));
        let picks_true = if_true == if_false || constants.condition()?.cast::<BoolAttr>(ctx)?.value(ctx);
        Some(Folded::Value(if picks_true { if_true } else { if_false }.into()))
    }
}
