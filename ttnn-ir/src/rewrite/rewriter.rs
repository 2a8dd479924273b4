//! The edits that a pattern or a pass makes to ops.

use std::ops::{Deref, DerefMut};

use crate::analysis::BufferAnalysis;
use crate::{Builder, Context, InsertionPoint, IntoValue, Listener, Operation, SymbolTables, Use, Value};

/// A [`Builder`] that can also replace, erase and move ops, blocks and regions. It tells its [`Listener`] of each edit.
///
/// A pattern gets one that builds just before the op that it matched.
#[doc(alias = "IRRewriter", alias = "PatternRewriter", alias = "RewriterBase")]
pub struct Rewriter<'c> {
    builder: Builder<'c>,
    buffers: Option<&'c BufferAnalysis>,
    pub(super) symbols: SymbolTables,
}

impl<'c> From<Builder<'c>> for Rewriter<'c> {
    fn from(builder: Builder<'c>) -> Self {
        Self { builder, buffers: None, symbols: SymbolTables::new() }
    }
}

impl<'c> Rewriter<'c> {
    /// One with no insertion point yet.
    pub fn new(ctx: &'c mut Context) -> Self {
        Builder::detached(ctx).into()
    }

    /// One that builds just before `op`, with its location.
    pub fn before(ctx: &'c mut Context, op: impl Into<Operation>) -> Self {
        Builder::before(ctx, op).into()
    }

    /// Tells `listener` of each edit.
    #[must_use]
    pub fn with_listener(self, listener: &'c mut dyn Listener) -> Self {
        Self { builder: self.builder.with_listener(listener), ..self }
    }

    /// Erases `op`, and gives its users `values` for its results. It always succeeds, and returns `true` so that a
    /// pattern can end with it.
    ///
    /// Where values are buffers, a pattern asks [`can_replace`](Self::can_replace) before it gives one that existed.
    ///
    /// # Panics
    /// If there is not one value for each result.
    pub fn replace(&mut self, op: impl Into<Operation>, values: impl IntoIterator<Item = impl IntoValue>) -> bool {
        let op = op.into();
        let ctx = self.ctx();
        let values: Vec<Value> = values.into_iter().map(|value| value.into_value(ctx)).collect();
        let results = op.results(ctx).to_vec();
        assert_eq!(values.len(), results.len(), "'{}' needs one new value for each result", op.name(ctx));
        for (old, new) in results.into_iter().zip(values) {
            self.replace_all_uses(old, new);
        }
        self.erase(op);
        true
    }

    /// [`replace`](Self::replace) with the results of `new`.
    ///
    /// # Panics
    /// If the two have different numbers of results.
    pub fn replace_with_op(&mut self, op: impl Into<Operation>, new: impl Into<Operation>) -> bool {
        let values = new.into().results(self.ctx()).to_vec();
        self.replace(op, values)
    }

    /// Makes every user of `old` use `new` instead.
    pub fn replace_all_uses(&mut self, old: impl IntoValue, new: impl IntoValue) {
        let old = old.into_value(self.ctx());
        let new = new.into_value(self.ctx());
        if old != new {
            self.notify(|listener, ctx| listener.replacing(ctx, old, new));
            old.replace_all_uses_with(self.ctx_mut(), new);
        }
    }

    /// Makes those uses of `old` for which `condition` holds use `new` instead.
    pub fn replace_uses_if(
        &mut self,
        old: impl IntoValue,
        new: impl IntoValue,
        mut condition: impl FnMut(&Context, Use) -> bool,
    ) {
        let ctx = self.ctx();
        let chosen: Vec<Use> = old.into_value(ctx).uses(ctx).filter(|&operand| condition(ctx, operand)).collect();
        for operand in chosen {
            self.modify(operand.owner(), |ctx| operand.set(ctx, new));
        }
    }

    /// Erases `op` and all that is inside it. Verification reports any use of its results that is left.
    pub fn erase(&mut self, op: impl Into<Operation>) {
        let op = op.into();
        self.step_off(op);
        self.notify(|listener, ctx| {
            if op.regions(ctx).is_empty() {
                return listener.erasing(ctx, op);
            }
            for nested in op.walk_post_order(ctx) {
                listener.erasing(ctx, nested);
            }
        });
        op.erase(self.ctx_mut());
    }

    /// Runs `edit`, which changes `op` in place, and tells the listener.
    #[doc(alias = "modifyOpInPlace")]
    pub fn modify<R>(&mut self, op: impl Into<Operation>, edit: impl FnOnce(&mut Context) -> R) -> R {
        let op = op.into();
        let outcome = edit(self.ctx_mut());
        self.notify(|listener, ctx| listener.modified(ctx, op));
        outcome
    }

    /// Moves `op` to `point`. The insertion point does not follow it.
    pub fn move_op(&mut self, op: impl Into<Operation>, point: InsertionPoint) {
        let op = op.into();
        if point != InsertionPoint::Before(op) {
            self.step_off(op);
            self.at(point).insert(op);
        }
    }

    /// Keeps the insertion point in its place when `op` leaves.
    fn step_off(&mut self, op: Operation) {
        if self.insertion_point() == InsertionPoint::Before(op) {
            let point = match op.block(self.ctx()) {
                Some(_) => InsertionPoint::after(self.ctx(), op),
                None => InsertionPoint::Nowhere,
            };
            self.set_insertion_point(point);
        }
    }

    /// The symbol called `name` in the symbol table around `from`. Patterns share one index of each table, so this
    /// takes constant time. It has the symbols that earlier patterns built, but not those of the running one.
    pub fn lookup_symbol(&mut self, from: impl Into<Operation>, name: &str) -> Option<Operation> {
        let ctx = self.builder.ctx();
        let table = from.into().nearest_symbol_table(ctx)?;
        self.symbols.lookup_in(ctx, table, name).filter(|symbol| !symbol.is_erased(ctx))
    }
}

/// Questions about buffers. The rewriter of a pattern has the [`BufferAnalysis`] that answers them. One without takes
/// no value for a buffer.
impl<'c> Rewriter<'c> {
    /// Answers from `buffers`.
    #[must_use]
    pub fn with_buffers(self, buffers: &'c BufferAnalysis) -> Self {
        Self { buffers: Some(buffers), ..self }
    }

    /// Whether `value` may be written in place. A pattern must not read such a value later than the program did.
    pub fn is_mutable(&self, value: impl IntoValue) -> bool {
        self.buffers.is_some_and(|buffers| buffers.is_mutable(value.into_value(self.ctx())))
    }

    /// Whether `value` has exactly one use besides its release.
    pub fn has_one_reader(&self, value: impl IntoValue) -> bool {
        let ctx = self.ctx();
        let value = value.into_value(ctx);
        let release = self.buffers.and_then(|buffers| buffers.release_of(ctx, value));
        value.users(ctx).filter(|&user| Some(user) != release).take(2).count() == 1
    }

    /// Whether the results of `op` may be replaced with `values`, which exist already and equal them. They may not if
    /// one of the buffers is written in place, since the write would then show in the other.
    pub fn can_replace(&self, op: impl Into<Operation>, values: impl IntoIterator<Item = impl IntoValue>) -> bool {
        let mut pairs = op.into().results(self.ctx()).iter().zip(values);
        pairs.all(|(&old, new)| self.can_merge(old, new.into_value(self.ctx())))
    }

    pub(super) fn can_merge(&self, old: Value, new: Value) -> bool {
        self.buffers.is_none_or(|buffers| buffers.can_merge(self.ctx(), old, new))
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
