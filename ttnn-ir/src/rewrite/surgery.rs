//! Splitting, merging, inlining and moving blocks and regions.

use super::Rewriter;
use crate::{Block, InsertionPoint, Operation, Region, Value};

impl Rewriter<'_> {
    /// Moves `op` and the ops after it to a new block, which follows their old one and has no arguments.
    ///
    /// # Panics
    /// If `op` is in no region.
    pub fn split_block(&mut self, op: impl Into<Operation>) -> Block {
        let op = op.into();
        let head = op.enclosing_block(self.ctx());
        let tail = Block::new(self.ctx_mut());
        tail.move_after(self.ctx_mut(), head);
        self.notify(|listener, ctx| listener.inserted_block(ctx, tail));
        self.move_ops_from(Some(op), InsertionPoint::End(tail));
        tail
    }

    /// Moves the ops of `source` to the end of `destination`, with `arguments` in place of its own, and erases it.
    ///
    /// # Panics
    /// If there is not one value for each argument.
    pub fn merge_blocks(&mut self, source: Block, destination: Block, arguments: &[Value]) {
        self.inline_block(source, InsertionPoint::End(destination), arguments);
    }

    /// Moves the ops of `source` to just before `op`, with `arguments` in place of its own, and erases it. Its
    /// terminator moves too.
    ///
    /// # Panics
    /// If there is not one value for each argument.
    pub fn inline_block_before(&mut self, source: Block, op: impl Into<Operation>, arguments: &[Value]) {
        self.inline_block(source, InsertionPoint::Before(op.into()), arguments);
    }

    fn inline_block(&mut self, source: Block, point: InsertionPoint, arguments: &[Value]) {
        let own = source.arguments(self.ctx()).to_vec();
        assert_eq!(own.len(), arguments.len(), "inlining a block needs one value for each of its arguments");
        assert!(point.block(self.ctx()) != Some(source), "a block cannot be inlined into itself");
        for (old, &new) in own.into_iter().zip(arguments) {
            self.replace_all_uses(old, new);
        }
        self.move_ops_from(source.first_op(self.ctx()), point);
        if self.insertion_point() == InsertionPoint::End(source) {
            self.set_insertion_point(point);
        }
        self.erase_block(source);
    }

    fn move_ops_from(&mut self, first: Option<Operation>, point: InsertionPoint) {
        let mut next = first;
        while let Some(op) = next {
            next = op.next(self.ctx());
            self.at(point).insert(op);
        }
    }

    /// Moves `block` to just before `next`.
    ///
    /// # Panics
    /// If `next` is in no region.
    pub fn move_block_before(&mut self, block: Block, next: Block) {
        block.move_before(self.ctx_mut(), next);
        self.notify(|listener, ctx| listener.inserted_block(ctx, block));
    }

    /// Moves the blocks of `region` to just before `next`, which leaves `region` empty.
    ///
    /// # Panics
    /// If `next` is in no region.
    pub fn inline_region_before(&mut self, region: Region, next: Block) {
        for block in region.blocks(self.ctx()).to_vec() {
            self.move_block_before(block, next);
        }
    }

    /// Moves the blocks of `source` to the end of `destination`, which leaves `source` empty.
    #[doc(alias = "takeBody")]
    pub fn move_region(&mut self, source: Region, destination: Region) {
        for block in source.blocks(self.ctx()).to_vec() {
            destination.push_block(self.ctx_mut(), block);
            self.notify(|listener, ctx| listener.inserted_block(ctx, block));
        }
    }

    /// A new region with the blocks of `source`, to give to an op that is about to be built.
    pub fn take_region(&mut self, source: Region) -> Region {
        let region = Region::new(self.ctx_mut());
        self.move_region(source, region);
        region
    }

    /// Erases `block` with its ops. Verification reports any branch to it, or use of its values, that is left.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = block.last_op(self.ctx()) {
            self.erase(op);
        }
        self.notify(|listener, ctx| listener.erasing_block(ctx, block));
        if self.insertion_point() == InsertionPoint::End(block) {
            self.set_insertion_point(InsertionPoint::Nowhere);
        }
        block.detach(self.ctx_mut());
    }
}
