//! Hoisting ops out of loops.

use std::collections::VecDeque;

use crate::analysis::BufferAnalysis;
use crate::interfaces::LoopLike;
use crate::op::Flags;
use crate::pass::Pass;
use crate::{Context, Diagnostic, Operation, Region, Value};

/// Moves each pure op whose operands do not change in a [`LoopLike`] op to just before that loop, inner loops first.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LoopInvariantCodeMotion;

impl LoopInvariantCodeMotion {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for LoopInvariantCodeMotion {
    fn name(&self) -> &str {
        "loop-invariant-code-motion"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        self.run_on_each(ctx, &[root])
    }

    fn run_on_each(&self, ctx: &mut Context, roots: &[Operation]) -> Result<(), Diagnostic> {
        let buffers = BufferAnalysis::new(ctx, roots);
        for &root in roots {
            let inside = root.walk_post_order(ctx).filter(|&op| op != root);
            let loops: Vec<_> = inside.filter_map(|op| op.interface::<dyn LoopLike>(ctx)).collect();
            for looping in loops {
                // What was hoisted out of such a loop could not be used inside it.
                if looping.as_operation().has_flag(ctx, Flags::ISOLATED) {
                    continue;
                }
                for region in looping.loop_regions(ctx).to_vec() {
                    hoist(ctx, &buffers, &*looping, region);
                }
            }
        }
        Ok(())
    }
}

fn hoist(ctx: &mut Context, buffers: &BufferAnalysis, looping: &dyn LoopLike, region: Region) {
    let is_directly_inside = |ctx: &Context, op: Operation| op.block(ctx).and_then(|b| b.region(ctx)) == Some(region);
    let mut pending: VecDeque<Operation> = region.ops(ctx).collect();
    let mut queued: foldhash::HashSet<Operation> = pending.iter().copied().collect();
    while let Some(op) = pending.pop_front() {
        queued.remove(&op);
        if !is_invariant(ctx, buffers, looping, op) {
            continue;
        }
        op.move_before(ctx, looping.as_operation());
        // A user in an earlier block has been passed over already.
        for user in op.results(ctx).iter().flat_map(|result| result.users(ctx)) {
            if is_directly_inside(ctx, user) && queued.insert(user) {
                pending.push_back(user);
            }
        }
    }
}

fn is_invariant(ctx: &Context, buffers: &BufferAnalysis, looping: &dyn LoopLike, op: Operation) -> bool {
    let is_steady = |&value: &Value| {
        let owner = value.block(ctx).and_then(|block| block.parent_op(ctx));
        let is_own = owner.is_some_and(|owner| owner.is_within(ctx, op));
        is_own || (looping.is_defined_outside(ctx, value) && !buffers.is_mutable(value))
    };
    // Each iteration would free or overwrite the one buffer that is left.
    let is_used_up = |&result: &Value| buffers.is_mutable(result) || buffers.release_of(ctx, result).is_some();
    !op.has_flag(ctx, Flags::TERMINATOR)
        && op.is_pure(ctx)
        && !op.results(ctx).iter().any(is_used_up)
        && op.walk(ctx).all(|op| !op.has_flag(ctx, Flags::UNREPEATABLE) && op.operands(ctx).iter().all(is_steady))
}
