//! Where new ops go.

use super::{Block, Listener, Operation, Region};
use crate::{Context, Location, Type};

/// A place between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertionPoint {
    /// In no block.
    Nowhere,
    /// After the last op of a block.
    End(Block),
    /// Just before an op.
    Before(Operation),
}

impl InsertionPoint {
    /// Before the first op of `block`.
    pub fn start(ctx: &Context, block: Block) -> Self {
        block.first_op(ctx).map_or(Self::End(block), Self::Before)
    }

    /// Just after `op`.
    ///
    /// # Panics
    /// If `op` is in no block.
    pub fn after(ctx: &Context, op: impl Into<Operation>) -> Self {
        let op = op.into();
        match op.next(ctx) {
            Some(next) => Self::Before(next),
            None => Self::End(op.enclosing_block(ctx)),
        }
    }

    /// The block that it is in.
    pub fn block(self, ctx: &Context) -> Option<Block> {
        match self {
            Self::Nowhere => None,
            Self::End(block) => Some(block),
            Self::Before(op) => op.block(ctx),
        }
    }
}

/// An insertion point and a current location. Ops that are built one after another stay in that order.
pub struct Builder<'c> {
    ctx: &'c mut Context,
    point: InsertionPoint,
    location: Location,
    listener: Option<&'c mut dyn Listener>,
}

impl<'c> Builder<'c> {
    /// Builds ops that are in no block, such as a module.
    pub fn detached(ctx: &'c mut Context) -> Self {
        Self { location: Location::unknown(ctx), ctx, point: InsertionPoint::Nowhere, listener: None }
    }

    /// Builds at the end of `block`, with an unknown location.
    pub fn at_end(ctx: &'c mut Context, block: Block) -> Self {
        Self { point: InsertionPoint::End(block), ..Self::detached(ctx) }
    }

    /// Builds just before `op`, with its location.
    pub fn before(ctx: &'c mut Context, op: impl Into<Operation>) -> Self {
        let op = op.into();
        Self { location: op.location(ctx), ctx, point: InsertionPoint::Before(op), listener: None }
    }

    /// Builds just after `op`, with its location.
    ///
    /// # Panics
    /// If `op` is in no block.
    pub fn after(ctx: &'c mut Context, op: impl Into<Operation>) -> Self {
        let op = op.into();
        Self { point: InsertionPoint::after(ctx, op), ..Self::before(ctx, op) }
    }

    /// Tells `listener` of each op and block that it inserts.
    #[must_use]
    pub fn with_listener(self, listener: &'c mut dyn Listener) -> Self {
        Self { listener: Some(listener), ..self }
    }

    /// A builder at the end of `block` with this one's location. This one goes on where it was once that is dropped.
    pub fn inside(&mut self, block: Block) -> Builder<'_> {
        self.at(InsertionPoint::End(block))
    }

    /// A builder at `point` with this one's location. This one goes on where it was once that is dropped.
    pub fn at(&mut self, point: InsertionPoint) -> Builder<'_> {
        let listener = self.listener.as_mut().map(|listener| &mut **listener as &mut dyn Listener);
        Builder { ctx: self.ctx, point, location: self.location, listener }
    }

    /// The context.
    pub fn ctx(&self) -> &Context {
        self.ctx
    }

    /// The context, for edits. The listener is not told of them.
    pub fn ctx_mut(&mut self) -> &mut Context {
        self.ctx
    }

    /// The location that new ops get.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Changes the location that new ops get.
    pub fn set_location(&mut self, location: Location) {
        self.location = location;
    }

    /// Where new ops go.
    pub fn insertion_point(&self) -> InsertionPoint {
        self.point
    }

    /// Changes where new ops go.
    pub fn set_insertion_point(&mut self, point: InsertionPoint) {
        self.point = point;
    }

    /// Moves `op` to the insertion point, and returns it.
    pub fn insert(&mut self, op: Operation) -> Operation {
        match self.point {
            InsertionPoint::Nowhere => {
                op.detach(self.ctx);
                return op;
            }
            InsertionPoint::End(block) => op.move_to_end(self.ctx, block),
            InsertionPoint::Before(next) => op.move_before(self.ctx, next),
        }
        self.notify(|listener, ctx| listener.inserted(ctx, op));
        op
    }

    /// Adds a block with arguments of `types` at the end of `region`. The insertion point stays where it is.
    pub fn create_block(&mut self, region: Region, types: &[Type]) -> Block {
        let block = self.new_block(types);
        region.push_block(self.ctx, block);
        self.notify(|listener, ctx| listener.inserted_block(ctx, block));
        block
    }

    /// Adds a block with arguments of `types` just before `next`. The insertion point stays where it is.
    ///
    /// # Panics
    /// If `next` is in no region.
    pub fn create_block_before(&mut self, next: Block, types: &[Type]) -> Block {
        let block = self.new_block(types);
        block.move_before(self.ctx, next);
        self.notify(|listener, ctx| listener.inserted_block(ctx, block));
        block
    }

    fn new_block(&mut self, types: &[Type]) -> Block {
        let block = Block::new(self.ctx);
        for &ty in types {
            block.add_argument(self.ctx, ty, self.location);
        }
        block
    }

    pub(crate) fn notify(&mut self, tell: impl FnOnce(&mut dyn Listener, &Context)) {
        if let Some(listener) = &mut self.listener {
            tell(&mut **listener, self.ctx);
        }
    }
}
