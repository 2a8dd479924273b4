//! The edits that a pattern makes.

use std::ops::{Deref, DerefMut};

use super::memory::Memory;
use crate::op::Flags;
use crate::{Attribute, Builder, Context, Effect, Folded, InsertionPoint, IntoValue, Op, Operation, Value};

/// The simplification of an op that is declared with `canonicalize`: for what a fold cannot do, since it edits the IR.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `canonicalize`, but does not implement `Canonicalize`"
)]
pub trait Canonicalize: Op {
    /// A pattern, as for [`Canonicalizer::pattern`](super::Canonicalizer::pattern).
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool;
}

/// A [`Builder`] just before the op that a pattern matched, which can also replace and erase ops.
pub struct Rewriter<'c> {
    builder: Builder<'c>,
    memory: &'c mut Memory,
    /// Values from this id on were made by the running pattern.
    first_new_value: usize,
    /// Ops that may simplify further.
    touched: &'c mut Vec<Operation>,
}

impl<'c> Rewriter<'c> {
    pub(super) fn new(
        ctx: &'c mut Context,
        at: Operation,
        memory: &'c mut Memory,
        touched: &'c mut Vec<Operation>,
    ) -> Self {
        Self { first_new_value: ctx.ir.value_count(), builder: Builder::before(ctx, at), memory, touched }
    }

    /// Whether `value` may be written in place. A pattern must not read such a value later than the program did.
    pub fn is_mutable(&self, value: impl IntoValue) -> bool {
        self.memory.is_mutable(value.into_value(self.ctx()))
    }

    /// Whether `value` has exactly one use besides its release.
    pub fn has_one_reader(&self, value: impl IntoValue) -> bool {
        let (ctx, value) = (self.ctx(), value.into_value(self.ctx()));
        let release = self.memory.release_of(ctx, value);
        value.uses(ctx).filter(|operand| Some(operand.owner()) != release).take(2).count() == 1
    }

    /// Erases `op`, and gives its users `values` for its results. It changes nothing and returns `false` if a value
    /// that existed before cannot safely take a result's place, since one of them is written in place.
    ///
    /// # Panics
    /// If there is not one value for each result.
    pub fn replace(&mut self, op: impl Into<Operation>, values: impl IntoIterator<Item = impl IntoValue>) -> bool {
        let (op, ctx) = (op.into(), self.builder.ctx_mut());
        let values: Vec<Value> = values.into_iter().map(|value| value.into_value(ctx)).collect();
        assert_eq!(values.len(), op.results(ctx).len(), "'{}' needs one new value for each result", op.name(ctx));
        let pairs: Vec<(Value, Value)> = op.results(ctx).iter().copied().zip(values).collect();
        let is_new = |value: Value| value.id() >= self.first_new_value;
        let is_safe = |&(old, new): &(Value, Value)| {
            new.defining_op(ctx) != Some(op) && (is_new(new) || self.memory.can_merge(ctx, old, new))
        };
        if !pairs.iter().all(is_safe) {
            return false;
        }
        for (old, new) in pairs {
            if is_new(new) {
                self.memory.inherit(old, new);
            } else {
                self.memory.merge(ctx, old, new);
            }
            self.touched.extend(old.uses(ctx).map(|operand| operand.owner()));
            old.replace_all_uses_with(ctx, new);
        }
        self.erase(op);
        true
    }

    /// Erases `op` with the releases of its results, which must have no other use.
    pub fn erase(&mut self, op: impl Into<Operation>) {
        let (op, ctx) = (op.into(), self.builder.ctx());
        self.touched.extend(op.operands(ctx).iter().filter_map(|operand| operand.defining_op(ctx)));
        let used = op.results(ctx).iter().filter(|result| result.is_used(ctx));
        let releases: Vec<Operation> = used.filter_map(|&result| self.memory.release_of(ctx, result)).collect();
        for op in releases.into_iter().chain([op]) {
            if self.insertion_point() == InsertionPoint::Before(op) {
                let next = InsertionPoint::after(self.ctx(), op);
                self.set_insertion_point(next);
            }
            self.notify(|listener, ctx| listener.erasing(ctx, op));
            op.erase(self.ctx_mut());
        }
    }

    /// Makes every user of `old` use `new` instead.
    pub fn replace_all_uses(&mut self, old: impl IntoValue, new: impl IntoValue) {
        let old = old.into_value(self.ctx());
        self.touched.extend(old.users(self.builder.ctx()));
        old.replace_all_uses_with(self.ctx_mut(), new);
    }

    /// Runs `edit`, which changes `op` in place.
    pub fn modify<R>(&mut self, op: impl Into<Operation>, edit: impl FnOnce(&mut Context) -> R) -> R {
        self.touched.push(op.into());
        edit(self.ctx_mut())
    }

    /// Moves `op` to `point`.
    pub fn move_op(&mut self, op: impl Into<Operation>, point: InsertionPoint) {
        self.at(point).insert(op.into());
    }

    /// Whether erasing `op` would change nothing that can be observed.
    pub(super) fn is_dead(&self, op: Operation) -> bool {
        let ctx = self.ctx();
        let is_unread = |&result: &Value| {
            result.uses(ctx).all(|operand| Some(operand.owner()) == self.memory.release_of(ctx, result))
        };
        let is_harmless = |on: &crate::EffectOn| match on.effect {
            Effect::Read => true,
            Effect::Allocate => on.value.is_some_and(|value| value.defining_op(ctx) == Some(op)),
            Effect::Write | Effect::Free => false,
        };
        op.results(ctx).iter().all(is_unread)
            && !op.has_flag(ctx, Flags::TERMINATOR)
            && op.effects(ctx).is_some_and(|effects| effects.iter().all(is_harmless))
            && op.symbol_name(ctx).is_none()
    }
}

impl<'c> Deref for Rewriter<'c> {
    type Target = Builder<'c>;

    fn deref(&self) -> &Builder<'c> {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl Value {
    /// The attribute that it equals, if a constant-like op defines it.
    pub fn constant(self, ctx: &Context) -> Option<Attribute> {
        let op = self.defining_op(ctx).filter(|op| op.has_flag(ctx, Flags::CONSTANT))?;
        match op.info(ctx)?.fold?(ctx, op, &[])? {
            Folded::Constant(attr) => Some(attr),
            Folded::Value(_) | Folded::Each(_) => None,
        }
    }
}
