//! Applying the fold of an op.

use smallvec::SmallVec;

use super::Rewriter;
use crate::diagnostic::counted;
use crate::interfaces::CastLike;
use crate::op::Flags;
use crate::{Attribute, Context, Diagnostic, Folded, Operation, Type, Value, bail, ensure};

impl Value {
    /// The attribute that it equals, if a constant-like op defines it.
    pub fn constant(self, ctx: &Context) -> Option<Attribute> {
        let op = self.defining_op(ctx)?;
        if op.is_erased(ctx) || !op.has_flag(ctx, Flags::CONSTANT) {
            return None;
        }
        match op.fold(ctx, &[])? {
            Folded::Constant(attr) => Some(attr),
            Folded::Value(_) | Folded::Each(_) => None,
        }
    }
}

impl Rewriter<'_> {
    /// Replaces `op` with what it folds to, or lets it simplify itself in place. Constants are built at the insertion
    /// point. Returns whether anything changed.
    ///
    /// # Errors
    /// If the fold gives the wrong number of results, or a constant that its dialect has no way to build.
    pub fn fold(&mut self, op: impl Into<Operation>) -> Result<bool, Diagnostic> {
        let op = op.into();
        if !may_fold(self.ctx(), op) {
            return Ok(false);
        }
        let has_moved = self.put_constants_last(op);
        if let Some(values) = self.folded_values(op)? {
            return Ok(self.replace(op, values));
        }
        let has_changed = op.fold_in_place(self.ctx_mut());
        if has_changed {
            self.notify(|listener, ctx| listener.modified(ctx, op));
        }
        Ok(has_moved || has_changed)
    }

    /// So that the folds of a commutative op need only look to the right.
    fn put_constants_last(&mut self, op: Operation) -> bool {
        let ctx = self.ctx();
        let is_constant = |operand: &Value| operand.constant(ctx).is_some();
        if !op.has_flag(ctx, Flags::COMMUTATIVE) || op.operands(ctx).iter().is_sorted_by_key(is_constant) {
            return false;
        }
        let mut operands = op.operands(ctx).to_vec();
        operands.sort_by_key(is_constant);
        self.modify(op, |ctx| op.set_operands(ctx, &operands));
        true
    }

    fn folded_values(&mut self, op: Operation) -> Result<Option<Vec<Value>>, Diagnostic> {
        let Some(outcomes) = self.fold_outcomes(op) else { return Ok(None) };
        let results = op.results(self.ctx()).to_vec();
        ensure!(
            outcomes.len() == results.len(),
            "has {}, but its fold gives {}",
            counted(results.len(), "result"),
            outcomes.len()
        );
        let first_op = self.ctx().ir.op_count();
        let mut values = Vec::new();
        for (outcome, result) in outcomes.into_iter().zip(results) {
            let ty = result.ty(self.ctx());
            let value = match outcome {
                Folded::Value(value) => self.can_stand_for(value, result).then_some(value),
                Folded::Constant(attr) => self.materialize(op, attr, ty)?,
                Folded::Each(_) => bail!("has a fold that gives `Folded::Each` inside another"),
            };
            let Some(value) = value.filter(|value| value.ty(self.ctx()) == ty) else {
                self.erase_ops_since(first_op);
                return Ok(None);
            };
            values.push(value);
        }
        Ok(Some(values))
    }

    fn fold_outcomes(&self, op: Operation) -> Option<Vec<Folded>> {
        let ctx = self.ctx();
        let mut constants = SmallVec::<[Option<Attribute>; 4]>::new();
        for &operand in op.operands(ctx) {
            // A value that is written in place may no longer hold its constant.
            let constant = match operand.constant(ctx) {
                Some(_) if self.is_mutable(operand) => None,
                constant => constant,
            };
            constants.push(constant);
        }
        match op.fold(ctx, &constants) {
            Some(Folded::Each(outcomes)) => Some(outcomes),
            Some(only) => Some(vec![only]),
            None if is_identity_cast(ctx, op) => Some(op.operands(ctx).iter().copied().map(Folded::Value).collect()),
            None => None,
        }
    }

    /// In a graph, or in code that cannot be reached, an op may fold to its own result.
    fn can_stand_for(&self, value: Value, result: Value) -> bool {
        value.defining_op(self.ctx()) != result.defining_op(self.ctx()) && self.can_merge(result, value)
    }

    /// The constant `attr` of the type `ty`, unless the dialect of `op` declines to build that one.
    fn materialize(&mut self, op: Operation, attr: Attribute, ty: Type) -> Result<Option<Value>, Diagnostic> {
        let ctx = self.ctx();
        let dialect = op.operation_name(ctx).dialect(ctx);
        let Some(build) = ctx.registry.named(dialect).find_map(|dialect| dialect.materialize_constant) else {
            bail!("folds to a constant, but the dialect '{dialect}' has no `materialize_constant` to build one");
        };
        Ok(build(self, attr, ty).and_then(|constant| constant.results(self.ctx()).first().copied()))
    }

    fn erase_ops_since(&mut self, first_op: usize) {
        for op in self.ctx().ir.ops_since(first_op).into_iter().rev() {
            if !op.is_erased(self.ctx()) {
                self.erase(op);
            }
        }
    }
}

/// Whether [`Rewriter::fold`] could do anything with an op of this kind.
pub(super) fn may_fold(ctx: &Context, op: Operation) -> bool {
    let Some(info) = op.info(ctx) else { return false };
    // A constant folds to itself, which would never end.
    if info.flags.has(Flags::CONSTANT) {
        return false;
    }
    info.fold.is_some()
        || info.fold_in_place.is_some()
        || info.flags.has(Flags::COMMUTATIVE | Flags::IDEMPOTENT | Flags::INVOLUTION)
        || is_identity_cast(ctx, op)
}

fn is_identity_cast(ctx: &Context, op: Operation) -> bool {
    let type_of = |value: &Value| value.ty(ctx);
    let keeps_types = op.operands(ctx).iter().map(type_of).eq(op.results(ctx).iter().map(type_of));
    keeps_types && !op.operands(ctx).is_empty() && op.implements::<dyn CastLike>(ctx)
}
