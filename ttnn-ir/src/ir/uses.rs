//! Operands, and the doubly linked lists that tie each value to its uses.

use std::num::NonZeroU32;
use std::ops::Range;

use super::storage::{Ir, Span};
use super::{IntoValue, Operation, Value};
use crate::Context;

/// A position in the operand pool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot(NonZeroU32);

impl Slot {
    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    owner: Operation,
    previous: Option<Slot>,
    next: Option<Slot>,
}

impl Ir {
    /// Puts the operand at `index` of the pool first on its value's list.
    #[inline]
    fn link(&mut self, index: usize) {
        let slot = Some(Slot::new(index));
        let next = std::mem::replace(&mut self.values[self.operands[index]].first_use, slot);
        self.links[index].previous = None;
        self.links[index].next = next;
        if let Some(next) = next {
            self.links[next.index()].previous = slot;
        }
    }

    /// Makes the neighbours of the operand at `index` point forwards to `forward` and backwards to `backward`.
    fn repoint_neighbours(&mut self, index: usize, forward: Option<Slot>, backward: Option<Slot>) {
        let Link { previous, next, .. } = self.links[index];
        match previous {
            Some(previous) => self.links[previous.index()].next = forward,
            None => self.values[self.operands[index]].first_use = forward,
        }
        if let Some(next) = next {
            self.links[next.index()].previous = backward;
        }
    }

    pub(super) fn unlink(&mut self, index: usize) {
        let Link { previous, next, .. } = self.links[index];
        self.repoint_neighbours(index, next, previous);
    }

    /// Moves an operand to a free slot, and keeps its place on the list.
    fn relocate(&mut self, from: usize, to: usize) {
        self.repoint_neighbours(from, Some(Slot::new(to)), Some(Slot::new(to)));
        self.operands[to] = self.operands[from];
        self.links[to] = self.links[from];
    }

    fn reassign(&mut self, index: usize, value: Value) {
        self.unlink(index);
        self.operands[index] = value;
        self.link(index);
    }

    pub(super) fn new_operands(&mut self, owner: Operation, values: &[Value]) -> Span {
        let span = Span::append(&mut self.operands, values);
        for index in span.range() {
            self.links.push(Link { owner, previous: None, next: None });
            self.link(index);
        }
        span
    }

    /// Replaces some operands of `op` with any number of others. It leaves segment sizes to the caller.
    pub(crate) fn splice_operands(&mut self, op: Operation, range: Range<usize>, values: &[Value]) {
        let Range { mut start, end } = self.ops[op].operands.range();
        let len = end - start;
        let new_len = len - range.len() + values.len();
        let mut capacity = len + self.extras(&self.ops[op]).map_or(0, |extras| extras.spare_operands as usize);
        if new_len > capacity {
            // Doubling keeps a run of pushes linear.
            let room = Span::new(self.operands.len(), new_len * 2);
            self.operands.resize(room.range().end, values[0]);
            self.links.resize(room.range().end, Link { owner: op, previous: None, next: None });
            for i in 0..len {
                self.relocate(start + i, room.start as usize + i);
            }
            start = room.start as usize;
            capacity = room.len as usize;
        }
        for i in range.clone() {
            self.unlink(start + i);
        }
        // The operands behind the range move in the order in which none overwrites another.
        if new_len > len {
            for i in (range.end..len).rev() {
                self.relocate(start + i, start + i + (new_len - len));
            }
        } else if new_len < len {
            for i in range.end..len {
                self.relocate(start + i, start + i - (len - new_len));
            }
        }
        for (index, &value) in (start + range.start..).zip(values) {
            self.operands[index] = value;
            self.link(index);
        }
        self.ops[op].operands = Span::new(start, new_len);
        if new_len != len {
            self.extras_mut(op).spare_operands = (capacity - new_len) as u32;
        }
    }
}

/// One operand of one op. MLIR calls it `OpOperand`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[doc(alias = "OpOperand")]
pub struct Use {
    owner: Operation,
    index: u32,
}

impl Use {
    pub(crate) fn new(owner: Operation, index: usize) -> Self {
        Self { owner, index: index as u32 }
    }

    /// The op that has this operand.
    pub fn owner(self) -> Operation {
        self.owner
    }

    /// The position among all operands of that op.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The value that is used.
    pub fn get(self, ctx: &Context) -> Value {
        self.owner.operands(ctx)[self.index()]
    }

    /// Uses `value` instead.
    pub fn set(self, ctx: &mut Context, value: impl IntoValue) {
        let slot = self.slot(ctx);
        let value = value.into_value(ctx);
        ctx.ir.reassign(slot, value);
    }

    fn slot(self, ctx: &Context) -> usize {
        let operands = self.owner.data(ctx).operands;
        assert!(self.index < operands.len, "'{}' has no operand {}", self.owner.name(ctx), self.index);
        operands.start as usize + self.index()
    }
}

impl Value {
    /// Its uses, the newest first.
    pub fn uses(self, ctx: &Context) -> impl Iterator<Item = Use> + Clone + '_ {
        std::iter::successors(self.data(ctx).first_use, |slot| ctx.ir.links[slot.index()].next).map(|slot| {
            let owner = ctx.ir.links[slot.index()].owner;
            Use::new(owner, slot.index() - ctx.ir.ops[owner].operands.start as usize)
        })
    }

    /// The op of each of its [`uses`](Self::uses). One that uses it twice comes twice.
    pub fn users(self, ctx: &Context) -> impl Iterator<Item = Operation> + Clone + '_ {
        self.uses(ctx).map(Use::owner)
    }

    /// Whether any op uses it.
    pub fn is_used(self, ctx: &Context) -> bool {
        self.data(ctx).first_use.is_some()
    }

    /// Whether it has exactly one use.
    pub fn has_one_use(self, ctx: &Context) -> bool {
        self.uses(ctx).take(2).count() == 1
    }

    /// Makes every user use `other` instead.
    pub fn replace_all_uses_with(self, ctx: &mut Context, other: impl IntoValue) {
        let other = other.into_value(ctx);
        if other == self {
            return;
        }
        while let Some(slot) = self.data(ctx).first_use {
            ctx.ir.reassign(slot.index(), other);
        }
    }

    /// Relinks the list so that [`uses`](Self::uses) gives `order`, which must hold each use once.
    pub(crate) fn set_use_order(self, ctx: &mut Context, order: &[Use]) {
        for operand in order.iter().rev() {
            operand.set(ctx, self);
        }
    }
}
