//! Where new ops go.

use super::{Block, Operation};
use crate::{Context, Location};

#[derive(Clone, Copy, Debug)]
enum InsertionPoint {
    Nowhere,
    End(Block),
    Before(Operation),
}

/// An insertion point and a current location. Ops that are built one after another stay in that order.
pub struct Builder<'c> {
    ctx: &'c mut Context,
    point: InsertionPoint,
    location: Location,
}

impl<'c> Builder<'c> {
    /// Builds ops that are in no block, such as a module.
    pub fn detached(ctx: &'c mut Context) -> Self {
        Self { location: Location::unknown(ctx), ctx, point: InsertionPoint::Nowhere }
    }

    /// Builds at the end of `block`, with an unknown location.
    pub fn at_end(ctx: &'c mut Context, block: Block) -> Self {
        Self { point: InsertionPoint::End(block), ..Self::detached(ctx) }
    }

    /// Builds just before `op`, with its location.
    pub fn before(ctx: &'c mut Context, op: impl Into<Operation>) -> Self {
        let op = op.into();
        Self { location: op.location(ctx), ctx, point: InsertionPoint::Before(op) }
    }

    /// Builds just after `op`, with its location.
    ///
    /// # Panics
    /// If `op` is in no block.
    pub fn after(ctx: &'c mut Context, op: impl Into<Operation>) -> Self {
        let op = op.into();
        let point = op.next(ctx).map_or_else(|| InsertionPoint::End(op.enclosing_block(ctx)), InsertionPoint::Before);
        Self { point, ..Self::before(ctx, op) }
    }

    /// A builder at the end of `block` with this one's location. This one goes on where it was once that is dropped.
    pub fn inside(&mut self, block: Block) -> Builder<'_> {
        Builder { ctx: self.ctx, point: InsertionPoint::End(block), location: self.location }
    }

    /// The context.
    pub fn ctx(&self) -> &Context {
        self.ctx
    }

    /// The context, for edits.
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

    /// Erases `op`, and keeps the insertion point where it is even if that was just before `op`.
    pub(crate) fn erase(&mut self, op: Operation) {
        if matches!(self.point, InsertionPoint::Before(next) if next == op) {
            self.point = Builder::after(self.ctx, op).point;
        }
        op.erase(self.ctx);
    }

    /// Moves `op` to the insertion point, and returns it.
    pub fn insert(&mut self, op: Operation) -> Operation {
        match self.point {
            InsertionPoint::Nowhere => op.detach(self.ctx),
            InsertionPoint::End(block) => op.move_to_end(self.ctx, block),
            InsertionPoint::Before(next) => op.move_before(self.ctx, next),
        }
        op
    }
}
