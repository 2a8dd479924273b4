//! Traversal without recursion, so that depth cannot overflow the stack.

use super::{Operation, Region};
use crate::{Context, Op};

/// When a walk visits an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "WalkOrder")]
pub enum Order {
    /// Before the ops inside it.
    Pre,
    /// After the ops inside it.
    Post,
}

/// How a walk goes on after a visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "WalkResult")]
pub enum Walk<T = ()> {
    /// With the next op.
    Continue,
    /// Without the ops inside this one. In [`Order::Post`] they have been visited already.
    Skip,
    /// Not at all. The walk returns this value.
    Stop(T),
}

enum Step {
    /// Queues the ops inside this one.
    Open(Operation),
    Visit(Operation),
}

/// A walk that borrows nothing, so that the IR can be edited between its steps.
struct Walker {
    order: Order,
    steps: Vec<Step>,
}

impl Walker {
    fn new(root: Operation, order: Order) -> Self {
        let mut walker = Self { order, steps: Vec::new() };
        walker.queue(root);
        walker
    }

    fn queue(&mut self, op: Operation) {
        self.steps.extend(match self.order {
            Order::Pre => [Step::Open(op), Step::Visit(op)],
            Order::Post => [Step::Visit(op), Step::Open(op)],
        });
    }

    fn next(&mut self, ctx: &Context) -> Option<Operation> {
        loop {
            match self.steps.pop()? {
                Step::Open(op) | Step::Visit(op) if op.is_erased(ctx) => {}
                Step::Open(op) => self.open(ctx, op),
                Step::Visit(op) => return Some(op),
            }
        }
    }

    fn open(&mut self, ctx: &Context, op: Operation) {
        for region in op.regions(ctx).iter().rev() {
            for block in region.blocks(ctx).iter().rev() {
                for nested in std::iter::successors(block.last_op(ctx), |nested| nested.previous(ctx)) {
                    self.queue(nested);
                }
            }
        }
    }

    /// Acts on what the visit of the latest op answered.
    fn follow<T>(&mut self, answer: Walk<T>) -> Option<T> {
        match answer {
            Walk::Stop(value) => return Some(value),
            Walk::Skip if self.order == Order::Pre => _ = self.steps.pop(),
            Walk::Skip | Walk::Continue => {}
        }
        None
    }
}

/// A walk in [`Order::Pre`] over IR that does not change meanwhile, and so need not be listed ahead.
struct Reading {
    root: Operation,
    next: Option<Operation>,
    /// Where to go on at the end of a block, last first.
    later: Vec<Operation>,
}

impl Reading {
    fn new(root: Operation) -> Self {
        Self { root, next: Some(root), later: Vec::new() }
    }

    /// Steps over the ops inside the last one, unless that was [entered](Self::enter).
    #[inline]
    fn advance(&mut self, ctx: &Context) -> Option<Operation> {
        let op = self.next.or_else(|| self.later.pop())?;
        self.next = if op == self.root { None } else { op.next(ctx) };
        Some(op)
    }

    #[inline]
    fn enter(&mut self, ctx: &Context, op: Operation) {
        if let regions @ [_, ..] = op.regions(ctx) {
            self.enter_regions(ctx, regions);
        }
    }

    /// Apart, so that the step over an op without regions is small enough to be inlined.
    fn enter_regions(&mut self, ctx: &Context, regions: &[Region]) {
        for region in regions.iter().rev() {
            self.later.extend(self.next.take());
            for block in std::iter::successors(region.last_block(ctx), |block| block.previous(ctx)) {
                self.later.extend(block.first_op(ctx));
            }
        }
    }
}

impl Operation {
    /// This op and all that are nested in it, in the order in which they are printed.
    pub fn walk(self, ctx: &Context) -> impl Iterator<Item = Operation> + '_ {
        let mut reading = Reading::new(self);
        std::iter::from_fn(move || {
            let op = reading.advance(ctx)?;
            reading.enter(ctx, op);
            Some(op)
        })
    }

    /// The ops of [`walk`](Self::walk) that are an `O`.
    pub fn walk_ops<O: Op>(self, ctx: &Context) -> impl Iterator<Item = O> + '_ {
        self.walk(ctx).filter_map(|op| op.cast(ctx))
    }

    /// The ops of [`walk`](Self::walk), but each after those inside it. This op comes last.
    pub fn walk_post_order(self, ctx: &Context) -> impl Iterator<Item = Operation> + '_ {
        let mut walker = Walker::new(self, Order::Post);
        std::iter::from_fn(move || walker.next(ctx))
    }

    /// Visits this op and all that are nested in it. Returns the value with which `visit` stopped the walk, if it did.
    pub fn walk_with<T>(self, ctx: &Context, order: Order, mut visit: impl FnMut(Operation) -> Walk<T>) -> Option<T> {
        if self.is_erased(ctx) {
            return None;
        }
        if order == Order::Post {
            return self.walk_post_order(ctx).find_map(|op| match visit(op) {
                Walk::Stop(value) => Some(value),
                Walk::Continue | Walk::Skip => None,
            });
        }
        let mut reading = Reading::new(self);
        while let Some(op) = reading.advance(ctx) {
            match visit(op) {
                Walk::Continue => reading.enter(ctx, op),
                Walk::Skip => {}
                Walk::Stop(value) => return Some(value),
            }
        }
        None
    }

    /// [`walk_with`](Self::walk_with) for a `visit` that edits the IR, and may erase or move any op.
    ///
    /// The ops directly inside an op are listed when the walk enters it. Those that are erased later are left out, and
    /// those that are added later are not visited.
    pub fn walk_mut<T>(
        self,
        ctx: &mut Context,
        order: Order,
        mut visit: impl FnMut(&mut Context, Operation) -> Walk<T>,
    ) -> Option<T> {
        let mut walker = Walker::new(self, order);
        while let Some(op) = walker.next(ctx) {
            if let Some(value) = walker.follow(visit(ctx, op)) {
                return Some(value);
            }
        }
        None
    }
}
