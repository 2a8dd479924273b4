//! Successors, and the lists that tie each block to the branches to it.

use super::storage::{Ir, Span};
use super::{Block, Operation};
use crate::Context;

impl Ir {
    pub(super) fn new_successors(&mut self, owner: Operation, targets: &[Block]) -> Span {
        let span = Span::append(&mut self.successors, targets);
        for (index, &target) in (0..).zip(targets) {
            let position = self.add_block_use(target, owner, index);
            self.successor_positions.push(position);
        }
        span
    }

    fn add_block_use(&mut self, target: Block, owner: Operation, index: u32) -> u32 {
        let uses = &mut self.blocks[target].uses;
        uses.push((owner, index));
        uses.len() as u32 - 1
    }

    /// Takes the successor at `slot` of the pool off the list of its block.
    pub(super) fn unlink_successor(&mut self, slot: usize) {
        let position = self.successor_positions[slot];
        let uses = &mut self.blocks[self.successors[slot]].uses;
        uses.swap_remove(position as usize);
        if let Some(&(owner, index)) = uses.get(position as usize) {
            let moved = self.successor_span(owner).start + index;
            self.successor_positions[moved as usize] = position;
        }
    }
}

impl Operation {
    /// Changes one of the blocks that it may branch to.
    ///
    /// # Panics
    /// If there is no such successor.
    pub fn set_successor(self, ctx: &mut Context, index: usize, block: Block) {
        assert!(index < self.successors(ctx).len(), "'{}' has no successor {index}", self.name(ctx));
        let slot = ctx.ir.successor_span(self).start as usize + index;
        ctx.ir.unlink_successor(slot);
        ctx.ir.successors[slot] = block;
        ctx.ir.successor_positions[slot] = ctx.ir.add_block_use(block, self, index as u32);
    }
}

impl Block {
    /// The branches to it, each with the index of that successor, in no particular order.
    pub fn uses(self, ctx: &Context) -> impl ExactSizeIterator<Item = (Operation, usize)> + Clone + '_ {
        self.data(ctx).uses.iter().map(|&(branch, index)| (branch, index as usize))
    }

    /// The block of each branch to it. One that branches here twice comes twice.
    pub fn predecessors(self, ctx: &Context) -> impl Iterator<Item = Block> + Clone + '_ {
        self.uses(ctx).filter_map(|(branch, _)| branch.block(ctx))
    }

    /// The block that branches to it, if there is exactly one branch.
    pub fn single_predecessor(self, ctx: &Context) -> Option<Block> {
        match self.data(ctx).uses[..] {
            [(branch, _)] => branch.block(ctx),
            _ => None,
        }
    }
}
