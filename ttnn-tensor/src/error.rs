//! The error of everything that computes, reads, writes, plans or runs.

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "diagnostics")]
use ttnn_ir::{Diagnostic, Position};

/// What went wrong: in words for the user, and as a [kind](Self::kind) with [figures](Self::figures) for a program.
///
/// A kernel says only what is wrong. The runtime adds the op and its location.
///
/// ```
/// use ttnn_tensor::{Error, ErrorKind};
///
/// let error = Error::of(ErrorKind::OutOfRange, "has no row 9").with_figure("index", 9.0);
/// assert_eq!(error.kind(), ErrorKind::OutOfRange);
/// assert_eq!(error.figure("index"), Some(9.0));
/// ```
#[derive(Clone)]
pub struct Error(Box<Parts>);

#[derive(Clone)]
struct Parts {
    kind: ErrorKind,
    text: Text,
    figures: Vec<(&'static str, f64)>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

#[cfg(feature = "diagnostics")]
type Text = Diagnostic;
#[cfg(not(feature = "diagnostics"))]
type Text = String;

/// The class of an [`Error`]. Tell errors apart by this: their words may change from release to release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The program, or what a function was asked to do, makes no sense.
    Invalid,
    /// The program is valid, but needs an op, an attribute or a type that is not implemented.
    Unsupported,
    /// A card would refuse the program.
    Refused,
    /// The device's memory is full. The figures are `requested_bytes`, `banks`, and for one bank `bytes_per_bank`,
    /// `largest_free_block`, `allocated_bytes` and `bank_size`.
    OutOfMemory,
    /// The host's memory is full. The figure is `requested_bytes`.
    OutOfHostMemory,
    /// An op uses a tensor that was deallocated. The figure is the index of the `operand`.
    UseAfterFree,
    /// An index in the data is outside its tensor.
    OutOfRange,
    /// A tensor that was given is missing, damaged, or does not fit its place.
    Input,
    /// A file cannot be read or written. The source is the [`std::io::Error`].
    Io,
    /// An op gave a NaN or an infinity, and the run was to stop at one. The figure is the `step`.
    NotFinite,
    /// The outputs are not those that were expected. The figure is the number of `differing` tensors.
    Mismatch,
    /// The run needs more memory than it was allowed. The figures are `peak_bytes` and `budget_bytes`.
    OverBudget,
    /// The run was stopped from outside.
    Interrupted,
}

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error of the kind [`ErrorKind::Invalid`] that says `message`.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Invalid, message)
    }

    /// An error of this kind that says `message`.
    #[cold]
    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        let text: String = message.into();
        #[cfg(feature = "diagnostics")]
        let text = Diagnostic::error(text);
        Self(Box::new(Parts { kind, text, figures: Vec::new(), source: None }))
    }

    /// An error that says `"{what}: {source}"`, and keeps its source.
    #[cold]
    pub fn caused_by(
        kind: ErrorKind,
        what: impl fmt::Display,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        let mut error = Self::of(kind, format!("{what}: {source}"));
        error.0.source = Some(Arc::new(source));
        error
    }

    /// The host cannot give `bytes` more bytes.
    #[cold]
    pub fn out_of_host_memory(bytes: usize) -> Self {
        Self::of(ErrorKind::OutOfHostMemory, format!("the host is out of memory for {bytes} more bytes"))
            .with_figure("requested_bytes", bytes as f64)
    }

    /// Puts `"{what}: "` before the message of an error that has no place yet. Its kind, figures and source stay.
    #[cold]
    #[must_use]
    pub fn context(mut self, what: impl fmt::Display) -> Self {
        self.0.text = Self::new(format!("{what}: {self}")).0.text;
        self
    }

    /// The same error, as one of another kind.
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Adds a number that the message mentions.
    #[must_use]
    pub fn with_figure(mut self, name: &'static str, value: f64) -> Self {
        self.0.figures.push((name, value));
        self
    }

    /// Its class.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The numbers that the message mentions, by name. Each [`ErrorKind`] lists its own.
    pub fn figures(&self) -> &[(&'static str, f64)] {
        &self.0.figures
    }

    /// One of the [`figures`](Self::figures).
    pub fn figure(&self, name: &str) -> Option<f64> {
        self.figures().iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }
}

#[cfg(feature = "diagnostics")]
impl Error {
    /// The message, the place and the notes.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.text
    }

    /// The place in the program, if it is known.
    pub fn position(&self) -> Option<&Position> {
        self.0.text.position()
    }

    /// Changes the message, the place or the notes. The kind, the figures and the source stay.
    #[must_use]
    pub fn map_diagnostic(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        self.0.text = change(self.0.text);
        self
    }
}

#[cfg(feature = "diagnostics")]
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(Parts { kind: ErrorKind::Invalid, text: diagnostic, figures: Vec::new(), source: None }))
    }
}

#[cfg(feature = "diagnostics")]
impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        error.0.text
    }
}

impl From<std::io::Error> for Error {
    fn from(source: std::io::Error) -> Self {
        let mut error = Self::of(ErrorKind::Io, source.to_string());
        error.0.source = Some(Arc::new(source));
        error
    }
}

/// Errors are equal if their kinds and their words are.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.0.kind == other.0.kind && self.0.text == other.0.text
    }
}

impl Eq for Error {}

/// As a diagnostic, or just the message if there is no more to it.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = &self.0.text;
        #[cfg(feature = "diagnostics")]
        if text.position().is_none() && text.notes().is_empty() {
            return f.write_str(text.message());
        }
        text.fmt(f)
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error stay readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

/// Returns an [`Error`] with a formatted message. Its [`ErrorKind`] may come first: `bail!(Unsupported: "...")`.
#[macro_export]
macro_rules! bail {
    ($kind:ident: $($message:tt)+) => {
        return Err($crate::Error::of($crate::ErrorKind::$kind, format!($($message)+)))
    };
    ($($message:tt)+) => {
        return Err($crate::Error::new(format!($($message)+)))
    };
}

/// Returns an [`Error`] as [`bail!`] does, unless the condition holds.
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
