//! What all patterns of the lowering share.

use std::collections::HashMap;

use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Conversion, ConversionRewriter, PatternResult};
use ttnn_ir::{OperationName, OperationState};

use super::arith::copy_flags;
use super::types::lowered;

/// The op that a pattern lowers, with its operands and result types already lowered.
pub(super) struct Site<'a> {
    pub(super) op: Operation,
    pub(super) operands: &'a [Value],
    pub(super) types: &'a [Type],
}

/// Gives the values for the results of an op, or `None` to leave it.
type Expansion = Box<dyn Fn(&mut ConversionRewriter<'_>, &Site<'_>) -> Option<Vec<Value>> + Send + Sync>;

/// Collects patterns, each of which is tried only on an op whose types all exist in LLVM.
pub(super) struct Patterns {
    conversion: Conversion,
    expansions: HashMap<&'static str, Expansion>,
}

impl Patterns {
    pub(super) fn new(conversion: Conversion) -> Self {
        Self { conversion, expansions: HashMap::new() }
    }

    /// Adds a pattern that replaces or erases the op itself.
    pub(super) fn rewrite<O: Op, R: PatternResult + 'static>(
        &mut self,
        pattern: fn(O, &Site<'_>, &mut ConversionRewriter<'_>) -> R,
    ) {
        let guarded = move |op: O, operands: &[Value], rewriter: &mut ConversionRewriter<'_>| {
            let Some(types) = result_types(rewriter, op.into()) else { return Ok(false) };
            pattern(op, &Site { op: op.into(), operands, types: &types }, rewriter).into_result()
        };
        self.conversion = self.conversion.clone().pattern(guarded);
    }

    /// Adds a pattern that computes the only result of an `O`.
    pub(super) fn compute<O: Op>(&mut self, value: fn(&mut Builder<'_>, &Site<'_>) -> Value) {
        self.expand(O::NAME, Box::new(move |rewriter, site| Some(vec![value(rewriter, site)])));
    }

    /// Lowers each `From` to a `To` with the same operands and flags.
    pub(super) fn rename<From: Op, To: Op>(&mut self) {
        self.expand(From::NAME, Box::new(|rewriter, site| Some(site.rebuild(rewriter, To::NAME))));
    }

    pub(super) fn expand(&mut self, name: &'static str, expansion: Expansion) {
        self.expansions.insert(name, expansion);
    }

    pub(super) fn finish(self) -> Conversion {
        let Self { conversion, expansions } = self;
        conversion.any(move |op, operands, rewriter| {
            let Some(expansion) = expansions.get(op.name(rewriter.ctx())) else { return false };
            let Some(types) = result_types(rewriter, op) else { return false };
            let Some(values) = expansion(rewriter, &Site { op, operands, types: &types }) else { return false };
            rewriter.replace(op, values)
        })
    }
}

/// The lowered types of the results of `op`, if its operands and results all have one.
fn result_types(rewriter: &ConversionRewriter<'_>, op: Operation) -> Option<Vec<Type>> {
    let ctx = rewriter.ctx();
    let lower = |value: &Value| lowered(ctx, rewriter.types(), value.ty(ctx));
    for operand in op.operands(ctx) {
        lower(operand)?;
    }
    op.results(ctx).iter().map(lower).collect()
}

impl Site<'_> {
    /// The operands of a binary op.
    pub(super) fn pair(&self) -> [Value; 2] {
        [self.operands[0], self.operands[1]]
    }

    /// Builds the op called `name` with these operands and result types, and with the flags of the old op.
    pub(super) fn rebuild(&self, builder: &mut Builder<'_>, name: &str) -> Vec<Value> {
        let mut state = OperationState::new(OperationName::get(builder.ctx(), name), builder.location());
        state.operands.extend(self.operands);
        state.result_types.extend(self.types);
        let new = state.create(builder.ctx_mut());
        copy_flags(builder.ctx_mut(), self.op, new);
        builder.insert(new).results(builder.ctx()).to_vec()
    }
}
