//! Gives errors their place in the program.

use ttnn_ir::{Context, Diagnostic, Operation};
pub(crate) use ttnn_tensor::{Error, Result, bail, ensure};

/// Ties an error to ops.
pub(crate) trait Locate {
    /// Places this at `op`, unless it has a place.
    fn at(self, ctx: &Context, op: Operation) -> Self;

    /// Adds a note that points at `op`.
    fn with_note(self, ctx: &Context, op: Operation, note: impl Into<String>) -> Self;
}

impl Locate for Error {
    #[cold]
    fn at(self, ctx: &Context, op: Operation) -> Self {
        Diagnostic::from(self).for_op(ctx, op).into()
    }

    fn with_note(self, ctx: &Context, op: Operation, note: impl Into<String>) -> Self {
        let note = Diagnostic::note(note).at(ctx, op.origin(ctx));
        Diagnostic::from(self).with_note(note).into()
    }
}
