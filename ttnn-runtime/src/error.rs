//! The error of everything that plans, runs, reads or writes.

use std::fmt;

use ttnn_ir::{Context, Diagnostic, Operation};

/// What went wrong, in words for the user.
///
/// A kernel says only what is wrong. The executor adds the op and its location.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Diagnostic);

/// A result whose error is the runtime's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that says `message`.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Diagnostic::error(message))
    }

    /// The message, the place and the notes.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0
    }

    /// Places this at `op`, unless it has a place.
    #[cold]
    pub(crate) fn at(self, ctx: &Context, op: Operation) -> Self {
        Self(self.0.for_op(ctx, op))
    }

    /// Adds a note that points at `op`.
    pub(crate) fn with_note(self, ctx: &Context, op: Operation, note: impl Into<String>) -> Self {
        Self(self.0.with_note(Diagnostic::note(note).at(ctx, op.origin(ctx))))
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(diagnostic)
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        error.0
    }
}

/// As a diagnostic, or just the message if there is no more to it.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.position().is_none() && self.0.notes().is_empty() {
            f.write_str(self.0.message())
        } else {
            self.0.fmt(f)
        }
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error stay readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::new(format!($($message)+)))
    };
}

/// Returns an [`Error`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($message)+);
        }
    }};
}

pub(crate) use {bail, ensure};
