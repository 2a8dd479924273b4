//! Traversal without recursion, so that depth cannot overflow the stack.

use super::Operation;
use crate::{Context, Op};

impl Operation {
    /// This op and all that are nested in it, in the order in which they are printed.
    pub fn walk(self, ctx: &Context) -> impl Iterator<Item = Operation> + '_ {
        let mut root = Some(self);
        let mut pending = Vec::new();
        std::iter::from_fn(move || {
            let op = root.take().or_else(|| {
                let op: Operation = pending.pop()?;
                pending.extend(op.next(ctx));
                Some(op)
            })?;
            for region in op.regions(ctx).iter().rev() {
                pending.extend(region.blocks(ctx).iter().rev().filter_map(|block| block.first_op(ctx)));
            }
            Some(op)
        })
    }

    /// The ops of [`walk`](Self::walk) that are an `O`.
    pub fn walk_ops<O: Op>(self, ctx: &Context) -> impl Iterator<Item = O> + '_ {
        self.walk(ctx).filter_map(|op| op.cast(ctx))
    }
}
