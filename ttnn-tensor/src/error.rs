//! The error of everything that computes, reads, writes, plans or runs.

use std::fmt;

#[cfg(feature = "diagnostics")]
use ttnn_ir::Diagnostic;

/// What went wrong, in words for the user.
///
/// A kernel says only what is wrong. The runtime adds the op and its location.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Text);

#[cfg(feature = "diagnostics")]
type Text = Diagnostic;
#[cfg(not(feature = "diagnostics"))]
type Text = String;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that says `message`.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        let text: String = message.into();
        #[cfg(feature = "diagnostics")]
        let text = Diagnostic::error(text);
        Self(text)
    }

    /// The message, the place and the notes.
    #[cfg(feature = "diagnostics")]
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0
    }
}

#[cfg(feature = "diagnostics")]
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(diagnostic)
    }
}

#[cfg(feature = "diagnostics")]
impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        error.0
    }
}

/// As a diagnostic, or just the message if there is no more to it.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "diagnostics")]
        if self.0.position().is_none() && self.0.notes().is_empty() {
            return f.write_str(self.0.message());
        }
        self.0.fmt(f)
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
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::new(format!($($message)+)))
    };
}

/// Returns an [`Error`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::bail!($($message)+);
        }
    }};
}

pub(crate) use {bail, ensure};
