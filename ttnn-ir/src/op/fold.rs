//! Folding an untyped op.

use super::{Flags, Folded};
use crate::{Attribute, Context, Operation};

impl Operation {
    /// What its results can be replaced with, by its [`Fold`](crate::Fold) or else by its traits. `constants` has an
    /// entry for each operand: its value, if that is known.
    pub fn fold(self, ctx: &Context, constants: &[Option<Attribute>]) -> Option<Folded> {
        let by_hook = self.info(ctx)?.fold.and_then(|fold| fold(ctx, self, constants));
        by_hook.or_else(|| self.fold_by_traits(ctx))
    }

    /// Runs its [`Fold::fold_in_place`](crate::Fold::fold_in_place), and says whether that changed it.
    pub fn fold_in_place(self, ctx: &mut Context) -> bool {
        self.info(ctx).and_then(|info| info.fold_in_place).is_some_and(|fold| fold(ctx, self))
    }

    fn fold_by_traits(self, ctx: &Context) -> Option<Folded> {
        // The operand of an op of the same kind, with the same attributes, that gives `value`.
        let input_of_twin = |value: crate::Value| {
            let twin = value.defining_op(ctx)?;
            let is_twin = twin.info(ctx) == self.info(ctx) && twin.slots(ctx) == self.slots(ctx);
            if is_twin { twin.operands(ctx).first().copied() } else { None }
        };
        let value = match *self.operands(ctx) {
            [only] if self.has_flag(ctx, Flags::IDEMPOTENT) && input_of_twin(only).is_some() => only,
            [left, right] if self.has_flag(ctx, Flags::IDEMPOTENT) && left == right => left,
            [only] if self.has_flag(ctx, Flags::INVOLUTION) => input_of_twin(only)?,
            _ => return None,
        };
        let keeps_type = matches!(self.results(ctx), [result] if result.ty(ctx) == value.ty(ctx));
        keeps_type.then_some(Folded::Value(value))
    }
}
