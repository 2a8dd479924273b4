//! Gives errors their place in the program.

use ttnn_ir::{Context, Diagnostic, Operation};
pub(crate) use ttnn_tensor::{Error, ErrorKind, Result, bail, ensure};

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
        self.map_diagnostic(|diagnostic| diagnostic.for_op(ctx, op))
    }

    fn with_note(self, ctx: &Context, op: Operation, note: impl Into<String>) -> Self {
        let note = Diagnostic::note(note).at(ctx, op.origin(ctx));
        self.map_diagnostic(|diagnostic| diagnostic.with_note(note))
    }
}
