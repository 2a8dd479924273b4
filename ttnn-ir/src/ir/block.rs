//! Blocks and their arguments.

use std::ops::Range;

use super::storage::{BlockData, Ir, Owner};
use super::{Operation, Region, Value};
use crate::id::id;
use crate::traits::Terminator;
use crate::{Context, Location, Type};

id! {
    /// A list of ops with arguments.
    Block
}

impl Ir {
    pub(super) fn insert_block(&mut self, block: Block, region: Region, previous: Option<Block>, next: Option<Block>) {
        let data = &mut self.blocks[block];
        data.region = Some(region);
        data.previous = previous;
        data.next = next;
        self.join_blocks(region, previous, Some(block));
        self.join_blocks(region, Some(block), next);
    }

    fn join_blocks(&mut self, region: Region, left: Option<Block>, right: Option<Block>) {
        match left {
            Some(left) => self.blocks[left].next = right,
            None => self.regions[region].first = right,
        }
        match right {
            Some(right) => self.blocks[right].previous = left,
            None => self.regions[region].last = left,
        }
        self.regions[region].listed.take();
    }
}

impl Block {
    /// An empty block that is in no region yet.
    pub fn new(ctx: &mut Context) -> Self {
        ctx.ir.blocks.push(BlockData::default())
    }

    pub(super) fn data(self, ctx: &Context) -> &BlockData {
        &ctx.ir.blocks[self]
    }

    /// The region that holds it.
    pub fn region(self, ctx: &Context) -> Option<Region> {
        self.data(ctx).region
    }

    /// The op whose region holds it.
    pub fn parent_op(self, ctx: &Context) -> Option<Operation> {
        self.region(ctx)?.parent_op(ctx)
    }

    /// The block after it in its region.
    pub fn next(self, ctx: &Context) -> Option<Block> {
        self.data(ctx).next
    }

    /// The block before it in its region.
    pub fn previous(self, ctx: &Context) -> Option<Block> {
        self.data(ctx).previous
    }

    /// Whether it is the first block of a region.
    pub fn is_entry(self, ctx: &Context) -> bool {
        self.region(ctx).is_some() && self.previous(ctx).is_none()
    }

    /// Its arguments.
    pub fn arguments(self, ctx: &Context) -> &[Value] {
        &self.data(ctx).arguments
    }

    /// Adds an argument after the others.
    pub fn add_argument(self, ctx: &mut Context, ty: impl Into<Type>, location: Location) -> Value {
        let index = self.arguments(ctx).len();
        self.insert_argument(ctx, index, ty, location)
    }

    /// Adds an argument at `index`. The branches to the block are left as they are.
    ///
    /// # Panics
    /// If it has fewer than `index` arguments.
    pub fn insert_argument(self, ctx: &mut Context, index: usize, ty: impl Into<Type>, location: Location) -> Value {
        let argument = ctx.ir.new_value(ty.into(), Owner::Block(self), index);
        let data = &mut ctx.ir.blocks[self];
        for &later in &data.arguments[index..] {
            ctx.ir.values[later].index += 1;
        }
        data.arguments.insert(index, argument);
        data.argument_locations.insert(index, location);
        argument
    }

    /// Removes an argument. Verification reports any use of it that is left.
    ///
    /// # Panics
    /// If there is no such argument.
    pub fn erase_argument(self, ctx: &mut Context, index: usize) {
        self.erase_arguments(ctx, index..index + 1);
    }

    /// [`erase_argument`](Self::erase_argument) for several at once.
    ///
    /// # Panics
    /// If there are no such arguments.
    pub fn erase_arguments(self, ctx: &mut Context, range: Range<usize>) {
        let data = &mut ctx.ir.blocks[self];
        data.argument_locations.drain(range.clone());
        for argument in data.arguments.drain(range.clone()) {
            ctx.ir.values[argument].owner = Owner::Nobody;
        }
        for &later in &data.arguments[range.start..] {
            ctx.ir.values[later].index -= range.len() as u32;
        }
    }

    /// Changes the location of an argument.
    ///
    /// # Panics
    /// If there is no such argument.
    pub fn set_argument_location(self, ctx: &mut Context, index: usize, location: Location) {
        ctx.ir.blocks[self].argument_locations[index] = location;
    }

    /// Its first op.
    pub fn first_op(self, ctx: &Context) -> Option<Operation> {
        self.data(ctx).first
    }

    /// Its last op, which is its terminator if it has one.
    pub fn last_op(self, ctx: &Context) -> Option<Operation> {
        self.data(ctx).last
    }

    /// Its last op, if that is a terminator.
    pub fn terminator(self, ctx: &Context) -> Option<Operation> {
        self.last_op(ctx).filter(|op| op.has_trait::<Terminator>(ctx))
    }

    /// Its ops in order, without those nested in them.
    pub fn ops(self, ctx: &Context) -> impl Iterator<Item = Operation> + Clone + '_ {
        std::iter::successors(self.first_op(ctx), |op| op.next(ctx))
    }

    /// The blocks that its last op may branch to.
    pub fn successors(self, ctx: &Context) -> &[Block] {
        self.last_op(ctx).map_or(&[], |op| op.successors(ctx))
    }

    /// Takes it out of its region, if it is in one.
    pub fn detach(self, ctx: &mut Context) {
        let data = &mut ctx.ir.blocks[self];
        let previous = data.previous.take();
        let next = data.next.take();
        if let Some(region) = data.region.take() {
            ctx.ir.join_blocks(region, previous, next);
        }
    }

    /// Moves it to just before `other`.
    ///
    /// # Panics
    /// If `other` is in no region.
    pub fn move_before(self, ctx: &mut Context, other: Block) {
        if self != other {
            self.detach(ctx);
            let region = other.enclosing_region(ctx);
            let previous = other.previous(ctx);
            ctx.ir.insert_block(self, region, previous, Some(other));
        }
    }

    /// Moves it to just after `other`.
    ///
    /// # Panics
    /// If `other` is in no region.
    pub fn move_after(self, ctx: &mut Context, other: Block) {
        match other.next(ctx) {
            Some(next) => self.move_before(ctx, next),
            None => other.enclosing_region(ctx).push_block(ctx, self),
        }
    }

    fn enclosing_region(self, ctx: &Context) -> Region {
        self.region(ctx).expect("the block is in no region, so nothing can go beside it")
    }

    /// Takes it out of its region and erases its ops.
    pub fn erase(self, ctx: &mut Context) {
        self.detach(ctx);
        while let Some(op) = self.last_op(ctx) {
            op.erase(ctx);
        }
    }
}
