//! Where an op sits in its block.

use super::storage::Ir;
use super::{Block, Operation};
use crate::Context;

/// The gap between the order numbers of ops that are appended.
const STRIDE: u64 = 1 << 30;

impl Ir {
    #[inline]
    fn insert(&mut self, op: Operation, block: Block, previous: Option<Operation>, next: Option<Operation>) {
        let data = &mut self.ops[op];
        data.block = Some(block);
        data.previous = previous;
        data.next = next;
        self.join(block, previous, Some(op));
        self.join(block, Some(op), next);
        let floor = previous.map_or(0, |previous| self.ops[previous].order);
        match next {
            Some(_) => self.number(op, floor),
            None => self.ops[op].order = floor + STRIDE,
        }
    }

    #[inline]
    fn join(&mut self, block: Block, left: Option<Operation>, right: Option<Operation>) {
        match left {
            Some(left) => self.ops[left].next = right,
            None => self.blocks[block].first = right,
        }
        match right {
            Some(right) => self.ops[right].previous = left,
            None => self.blocks[block].last = left,
        }
    }

    /// Gives `op` an order number above `floor`. If there is no room, it spreads out the shortest run of n ops that
    /// has a gap above n squared, which is logarithmic when amortised (Dietz and Sleator's list order maintenance).
    fn number(&mut self, op: Operation, floor: u64) {
        let mut count = 1;
        let mut after = self.ops[op].next;
        let step = loop {
            let Some(bound) = after.map(|after| &self.ops[after]) else { break STRIDE };
            if bound.order - floor > (count + 1) * (count + 1) {
                break (bound.order - floor) / (count + 1);
            }
            count += 1;
            after = bound.next;
        };
        let mut current = Some(op);
        for position in 1..=count {
            let Some(data) = current.map(|op| &mut self.ops[op]) else { break };
            data.order = floor + position * step;
            current = data.next;
        }
    }
}

impl Operation {
    /// The block that holds it.
    #[inline]
    pub fn block(self, ctx: &Context) -> Option<Block> {
        self.data(ctx).block
    }

    /// The op whose region holds it.
    #[inline]
    pub fn parent_op(self, ctx: &Context) -> Option<Operation> {
        self.block(ctx)?.parent_op(ctx)
    }

    /// The ops around it, from its parent outwards.
    pub fn ancestors(self, ctx: &Context) -> impl Iterator<Item = Operation> + '_ {
        std::iter::successors(self.parent_op(ctx), |op| op.parent_op(ctx))
    }

    /// Whether it is `other`, or is nested in `other` at any depth.
    pub fn is_within(self, ctx: &Context, other: Operation) -> bool {
        self == other || self.ancestors(ctx).any(|ancestor| ancestor == other)
    }

    /// The op after it in its block.
    #[inline]
    pub fn next(self, ctx: &Context) -> Option<Operation> {
        self.data(ctx).next
    }

    /// The op before it in its block.
    pub fn previous(self, ctx: &Context) -> Option<Operation> {
        self.data(ctx).previous
    }

    /// Whether both are in one block and this one comes first. It takes constant time.
    #[inline]
    pub fn is_before(self, ctx: &Context, other: Operation) -> bool {
        let this = self.data(ctx);
        let other = other.data(ctx);
        this.block.is_some() && this.block == other.block && this.order < other.order
    }

    /// Takes it out of its block, if it is in one. It keeps its operands.
    pub fn detach(self, ctx: &mut Context) {
        let data = self.data_mut(ctx);
        let previous = data.previous.take();
        let next = data.next.take();
        if let Some(block) = data.block.take() {
            ctx.ir.join(block, previous, next);
        }
    }

    /// Moves it to the end of `block`.
    pub fn move_to_end(self, ctx: &mut Context, block: Block) {
        self.detach(ctx);
        let last = block.last_op(ctx);
        ctx.ir.insert(self, block, last, None);
    }

    /// Moves it to just before `other`.
    ///
    /// # Panics
    /// If `other` is in no block.
    pub fn move_before(self, ctx: &mut Context, other: Operation) {
        if self != other {
            self.detach(ctx);
            let block = other.enclosing_block(ctx);
            let previous = other.previous(ctx);
            ctx.ir.insert(self, block, previous, Some(other));
        }
    }

    /// Moves it to just after `other`.
    ///
    /// # Panics
    /// If `other` is in no block.
    pub fn move_after(self, ctx: &mut Context, other: Operation) {
        match other.next(ctx) {
            Some(next) => self.move_before(ctx, next),
            None => self.move_to_end(ctx, other.enclosing_block(ctx)),
        }
    }

    pub(crate) fn enclosing_block(self, ctx: &Context) -> Block {
        self.block(ctx).unwrap_or_else(|| panic!("'{}' is in no block, so nothing can go beside it", self.name(ctx)))
    }

    /// Removes it and all that is nested in it. Any later use of those handles panics, except
    /// [`is_erased`](Self::is_erased), and verification reports any use of their results that is left.
    pub fn erase(self, ctx: &mut Context) {
        self.detach(ctx);
        let nested: Vec<Operation> = self.walk(ctx).skip(1).collect();
        for op in nested.into_iter().chain([self]) {
            let data = &mut ctx.ir.ops[op];
            data.erased = true;
            data.block = None;
            let operands = data.operands;
            for index in operands.range() {
                ctx.ir.unlink(index);
            }
            for index in ctx.ir.successor_span(op).range() {
                ctx.ir.unlink_successor(index);
            }
        }
    }
}
