//! Shorter ways through the control-flow graph.

use ttnn_ir::interfaces::SuccessorOperands;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};

use super::{AssertOp, BranchOp, CondBranchOp, SwitchOp};
use crate::arith::{XOrIOp, constant_integer};

impl Canonicalize for AssertOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        if constant_integer(rewriter.ctx(), self.condition(rewriter.ctx())) != Some(1) {
            return false;
        }
        rewriter.erase(self);
        true
    }
}

impl Canonicalize for BranchOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        join_blocks(rewriter, self) || skip_empty_targets(rewriter, self)
    }
}

impl Canonicalize for CondBranchOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        if let Some(condition) = constant_integer(ctx, self.condition(ctx)) {
            return always_take(rewriter, self, usize::from(condition == 0));
        }
        if has_one_way(ctx, self) {
            return always_take(rewriter, self, 0);
        }
        drop_negation(rewriter, self) || skip_empty_targets(rewriter, self)
    }
}

impl Canonicalize for SwitchOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        if let Some(index) = self.flag(ctx).constant(ctx).and_then(|flag| self.successor_index(ctx, flag)) {
            return always_take(rewriter, self, index);
        }
        if has_one_way(ctx, self) {
            return always_take(rewriter, self, 0);
        }
        skip_empty_targets(rewriter, self)
    }
}

/// Whether every successor is the same block with the same arguments.
fn has_one_way(ctx: &Context, branch: impl Op + SuccessorOperands) -> bool {
    let targets = branch.into().successors(ctx);
    let way = |index: usize| (targets[index], branch.successor_operands(ctx, index));
    (1..targets.len()).all(|index| way(index) == way(0))
}

fn always_take(rewriter: &mut Rewriter<'_>, branch: impl Op + SuccessorOperands, index: usize) -> bool {
    let target = branch.into().successors(rewriter.ctx())[index];
    let arguments = branch.successor_operands(rewriter.ctx(), index).to_vec();
    BranchOp::builder().arguments(arguments).target(target).build(rewriter);
    rewriter.erase(branch);
    true
}

fn drop_negation(rewriter: &mut Rewriter<'_>, branch: CondBranchOp) -> bool {
    let ctx = rewriter.ctx();
    let Some(condition) = branch.condition(ctx).defined_by::<XOrIOp>(ctx).and_then(|xor| xor.negated(ctx)) else {
        return false;
    };
    let weights: Option<Vec<i32>> = branch.branch_weights(ctx).map(|weights| weights.iter().rev().copied().collect());
    CondBranchOp::builder()
        .condition(condition)
        .if_true(branch.if_false(ctx))
        .true_arguments(branch.false_arguments(ctx))
        .if_false(branch.if_true(ctx))
        .false_arguments(branch.true_arguments(ctx))
        .maybe_branch_weights(weights.as_deref())
        .build(rewriter);
    rewriter.erase(branch);
    true
}

/// Appends the target to the block of `branch`, if nothing else leads there.
fn join_blocks(rewriter: &mut Rewriter<'_>, branch: BranchOp) -> bool {
    let ctx = rewriter.ctx();
    let Some(block) = branch.operation().block(ctx) else { return false };
    let target = branch.target(ctx);
    let arguments = branch.arguments(ctx).to_vec();
    // In code that nothing reaches, a block can be passed its own arguments.
    let passes_own = arguments.iter().any(|argument| argument.block(ctx) == Some(target));
    if target == block || target.uses(ctx).len() != 1 || passes_own {
        return false;
    }
    rewriter.erase(branch);
    rewriter.merge_blocks(target, block, &arguments);
    true
}

/// Where a block that only branches leads when it is given `arguments`, and what it passes there.
fn forwarded(ctx: &Context, block: Block, arguments: &[Value]) -> Option<(Block, Vec<Value>)> {
    let onward = block.first_op(ctx)?.cast::<BranchOp>(ctx)?;
    let is_private = |argument: &Value| argument.users(ctx).all(|user| user == onward.operation());
    if !block.arguments(ctx).iter().all(is_private) {
        return None;
    }
    let passed = |&value: &Value| match block.arguments(ctx).iter().position(|&argument| argument == value) {
        Some(index) => arguments[index],
        None => value,
    };
    Some((onward.target(ctx), onward.arguments(ctx).iter().map(passed).collect()))
}

/// The end of a chain of blocks that only branch. A chain that is a cycle has none.
fn end_of_chain(ctx: &Context, first: Block, arguments: &[Value]) -> Option<(Block, Vec<Value>)> {
    let mut seen = std::collections::HashSet::from([first]);
    let mut end = forwarded(ctx, first, arguments)?;
    while seen.insert(end.0) {
        match forwarded(ctx, end.0, &end.1) {
            Some(next) => end = next,
            None => return Some(end),
        }
    }
    None
}

fn skip_empty_targets(rewriter: &mut Rewriter<'_>, branch: impl Op + SuccessorOperands) -> bool {
    let op: Operation = branch.into();
    let mut changed = false;
    for index in 0..op.successors(rewriter.ctx()).len() {
        let ctx = rewriter.ctx();
        let end = end_of_chain(ctx, op.successors(ctx)[index], branch.successor_operands(ctx, index));
        let Some((target, arguments)) = end else { continue };
        rewriter.modify(op, |ctx| {
            op.set_successor(ctx, index, target);
            if let Some(mut operands) = branch.successor_operands_mut(ctx, index) {
                operands.assign(arguments);
            }
        });
        changed = true;
    }
    changed
}
