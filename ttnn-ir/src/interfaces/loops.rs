//! Loops.

use super::AsOperation;
use crate::verify::type_list;
use crate::{Context, Diagnostic, Region, Value, ensure, types_of};

/// A bound or a step of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// A number that the op holds itself.
    Constant(i64),
    /// An operand.
    Value(Value),
}

/// The range of one induction variable. It starts at `lower`, and stops before `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopBounds {
    /// The first value.
    pub lower: Bound,
    /// The end, which is left out.
    pub upper: Bound,
    /// What each iteration adds.
    pub step: Bound,
}

/// An op that runs its regions repeatedly. Loop-invariant code motion hoists ops out of it.
///
/// Every method is provided, for a loop that says nothing of its bounds and carries no values. The verifier checks that
/// the values that are carried keep their types.
#[doc(alias = "LoopLikeOpInterface")]
pub trait LoopLike: AsOperation {
    /// The regions that repeat. By default all do.
    fn loop_regions<'c>(&self, ctx: &'c Context) -> &'c [Region] {
        self.as_operation().regions(ctx)
    }

    /// Whether `value` comes from outside the loop, and so is the same in each iteration.
    fn is_defined_outside(&self, ctx: &Context, value: Value) -> bool {
        let Some(owner) = value.block(ctx).and_then(|block| block.parent_op(ctx)) else { return true };
        let op = self.as_operation();
        owner != op && owner.ancestors(ctx).all(|ancestor| ancestor != op)
    }

    /// The block arguments that count iterations, one for each dimension.
    fn induction_variables<'c>(&self, _ctx: &'c Context) -> &'c [Value] {
        &[]
    }

    /// The range of each induction variable, if all are plain numbers or values.
    fn loop_bounds(&self, _ctx: &Context) -> Option<Vec<LoopBounds>> {
        None
    }

    /// The operands with which the carried values start.
    fn loop_inits<'c>(&self, _ctx: &'c Context) -> &'c [Value] {
        &[]
    }

    /// The block arguments that hold the carried values.
    fn loop_iter_args<'c>(&self, _ctx: &'c Context) -> &'c [Value] {
        &[]
    }

    /// What an iteration passes to the next, if a terminator lists it.
    fn loop_yields<'c>(&self, _ctx: &'c Context) -> Option<&'c [Value]> {
        None
    }

    /// The results that hold the carried values after the last iteration, if there are such.
    fn loop_results<'c>(&self, _ctx: &'c Context) -> Option<&'c [Value]> {
        None
    }
}

pub(super) fn verify(ctx: &Context, looping: &dyn LoopLike) -> Result<(), Diagnostic> {
    let carried = types_of(ctx, looping.loop_iter_args(ctx));
    let stages = [
        ("starts with", Some(looping.loop_inits(ctx))),
        ("yields", looping.loop_yields(ctx)),
        ("gives", looping.loop_results(ctx)),
    ];
    for (verb, values) in stages {
        let Some(values) = values else { continue };
        let types = types_of(ctx, values);
        ensure!(types == carried, "carries {}, but {verb} {}", type_list(ctx, &carried), type_list(ctx, &types));
    }
    Ok(())
}
