//! Building the bodies of regions, and their implicit terminators.

use super::{Flags, Op, OpInfo};
use crate::{Builder, Context, Location, OperationName, OperationState, Region, Type, Value};

impl Builder<'_> {
    /// A region of one block with arguments of these types, which `body` fills. Give it to an op's builder, which adds
    /// the terminator if that is implicit and `body` built none.
    pub fn region(
        &mut self,
        arguments: impl IntoIterator<Item = impl Into<Type>>,
        body: impl FnOnce(&mut Builder<'_>, &[Value]),
    ) -> Region {
        let Ok(region) = self.try_region(arguments, |b, arguments| {
            body(b, arguments);
            Ok::<(), std::convert::Infallible>(())
        });
        region
    }

    /// As [`region`](Self::region), for a body that can fail.
    ///
    /// # Errors
    /// That of `body`. What it built is erased.
    pub fn try_region<E>(
        &mut self,
        arguments: impl IntoIterator<Item = impl Into<Type>>,
        body: impl FnOnce(&mut Builder<'_>, &[Value]) -> Result<(), E>,
    ) -> Result<Region, E> {
        let location = self.location();
        let ctx = self.ctx_mut();
        let region = Region::new(ctx);
        let block = region.add_block(ctx);
        let arguments: Vec<Value> = arguments.into_iter().map(|ty| block.add_argument(ctx, ty, location)).collect();
        if let Err(error) = body(&mut self.inside(block), &arguments) {
            block.erase(self.ctx_mut());
            return Err(error);
        }
        Ok(region)
    }
}

impl Region {
    /// Ends its last block with a `T` that has no fields, unless that has a terminator. An empty region gets a block.
    #[doc(alias = "ensureTerminator")]
    pub fn ensure_terminator<T: Op>(self, ctx: &mut Context, location: Location) {
        self.terminate_with(ctx, T::INFO, location);
    }

    pub(crate) fn terminate_with(self, ctx: &mut Context, terminator: &'static OpInfo, location: Location) {
        let block = match self.blocks(ctx).last() {
            Some(&last) => last,
            None => self.add_block(ctx),
        };
        if block.last_op(ctx).is_some_and(|last| last.has_flag(ctx, Flags::TERMINATOR)) {
            return;
        }
        let op = OperationState::new(OperationName::of(ctx, terminator), location).create(ctx);
        op.move_to_end(ctx, block);
    }
}
