//! Blocks and their arguments.

use super::storage::{BlockData, Owner};
use super::{Operation, Region, Value};
use crate::id::id;
use crate::{Context, Location, Type};

id! {
    /// A list of ops with arguments.
    Block
}

impl Block {
    /// An empty block that is in no region yet.
    pub fn new(ctx: &mut Context) -> Self {
        ctx.ir.blocks.push(BlockData::default());
        Self::from_index(ctx.ir.blocks.len() - 1)
    }

    fn data(self, ctx: &Context) -> &BlockData {
        &ctx.ir.blocks[self.id()]
    }

    /// The region that holds it.
    pub fn region(self, ctx: &Context) -> Option<Region> {
        self.data(ctx).region
    }

    /// The op whose region holds it.
    pub fn parent_op(self, ctx: &Context) -> Option<Operation> {
        self.region(ctx)?.parent_op(ctx)
    }

    /// Its arguments.
    pub fn arguments(self, ctx: &Context) -> &[Value] {
        &self.data(ctx).arguments
    }

    /// Adds an argument after the others.
    pub fn add_argument(self, ctx: &mut Context, ty: impl Into<Type>, location: Location) -> Value {
        let index = self.arguments(ctx).len();
        let argument = ctx.ir.new_value(ty.into(), Owner::Block(self), index);
        let data = &mut ctx.ir.blocks[self.id()];
        data.arguments.push(argument);
        data.argument_locations.push(location);
        argument
    }

    /// Removes an argument. Verification reports any use of it that is left.
    ///
    /// # Panics
    /// If there is no such argument.
    pub fn erase_argument(self, ctx: &mut Context, index: usize) {
        let data = &mut ctx.ir.blocks[self.id()];
        data.argument_locations.remove(index);
        ctx.ir.values[data.arguments.remove(index).id()].owner = Owner::Nobody;
        data.arguments[index..].iter().for_each(|later| ctx.ir.values[later.id()].index -= 1);
    }

    /// Changes the location of an argument.
    ///
    /// # Panics
    /// If there is no such argument.
    pub fn set_argument_location(self, ctx: &mut Context, index: usize, location: Location) {
        ctx.ir.blocks[self.id()].argument_locations[index] = location;
    }

    /// Its first op.
    pub fn first_op(self, ctx: &Context) -> Option<Operation> {
        self.data(ctx).first
    }

    /// Its last op, which is its terminator if it has one.
    pub fn last_op(self, ctx: &Context) -> Option<Operation> {
        self.data(ctx).last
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
        if let Some(region) = ctx.ir.blocks[self.id()].region.take() {
            ctx.ir.regions[region.id()].blocks.retain(|&block| block != self);
        }
    }

    /// Takes it out of its region and erases its ops.
    pub fn erase(self, ctx: &mut Context) {
        self.detach(ctx);
        while let Some(op) = self.last_op(ctx) {
            op.erase(ctx);
        }
    }
}
