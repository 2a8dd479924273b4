//! Errors and warnings as values.

mod excerpt;

use std::error::Error;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub use excerpt::SourceLines;

use crate::{Context, Location, Operation};

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The input is wrong.
    Error,
    /// The input is accepted, but may not mean what its author thinks.
    Warning,
    /// More about another diagnostic.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The file's name, as it was given.
    pub file: String,
    /// Counted from 1. It is 0 where the whole file is meant.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
    /// The column after the last byte that is meant, on the same line. It equals `column` for a mere point.
    pub end_column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// What sort of fault a [`Diagnostic`] reports, for a caller that treats some apart. Messages may be reworded in any
/// release, so match on this and never on them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text is not well formed.
    Syntax,
    /// Bytecode is damaged, or cannot be decoded with this context's definitions.
    Bytecode,
    /// An op, an attribute or a type belongs to this dialect, which is not registered.
    UnregisteredDialect(String),
    /// A registered dialect defines no op, attribute or type of this full name.
    Undefined(String),
    /// Well-formed IR breaks a rule of its definition.
    Invalid,
    /// The input is past one of the stated limits.
    Limit,
    /// A file could not be read or written. The [`source`](Error::source) is the `io::Error`.
    Io,
    /// None of these.
    Other,
}

/// An error or a warning, with its place. It needs no [`Context`] to be printed.
///
/// A verifier may return one with no place: the op's place and name are then added for it.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, PartialEq, Eq)]
struct Parts {
    severity: Severity,
    kind: ErrorKind,
    message: String,
    position: Option<Position>,
    names_op: bool,
    is_further: bool,
    excerpt: Option<String>,
    notes: Vec<Diagnostic>,
    later_errors: Vec<Diagnostic>,
    cause: Option<Cause>,
}

/// Errors cannot be compared, so two causes are equal when they say the same.
#[derive(Clone)]
struct Cause(Arc<dyn Error + Send + Sync>);

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for Cause {}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Self {
        Self(Box::new(Parts {
            severity,
            kind: ErrorKind::Other,
            message,
            position: None,
            names_op: false,
            is_further: false,
            excerpt: None,
            notes: Vec::new(),
            later_errors: Vec::new(),
            cause: None,
        }))
    }

    /// An error with no place yet.
    #[cold]
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message.into())
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message.into())
    }

    /// A note, to pass to [`with_note`](Self::with_note).
    pub fn note(message: impl Into<String>) -> Self {
        Self::new(Severity::Note, message.into())
    }

    /// Places this at the first file position inside `location`, if it has one.
    #[must_use]
    pub fn at(self, ctx: &Context, location: Location) -> Self {
        match location.file_position(ctx) {
            Some((file, line, column)) => self.at_position(file, line, column),
            None => self,
        }
    }

    /// Places this in a file. Line 0 stands for the whole file.
    #[must_use]
    pub fn at_position(self, file: impl Into<String>, line: u32, column: u32) -> Self {
        self.at_range(file, line, column..column)
    }

    /// Places this over some columns of a line.
    #[must_use]
    pub fn at_range(mut self, file: impl Into<String>, line: u32, columns: Range<u32>) -> Self {
        self.0.position = Some(Position { file: file.into(), line, column: columns.start, end_column: columns.end });
        self
    }

    #[cfg(feature = "cli")]
    pub(crate) fn placed_as(mut self, other: &Self) -> Self {
        self.0.position.clone_from(&other.0.position);
        self
    }

    /// Places this at `op` and starts the message with its name, unless it already has a place or names an op.
    #[must_use]
    pub fn for_op(mut self, ctx: &Context, op: Operation) -> Self {
        if self.0.names_op || self.0.position.is_some() {
            return self;
        }
        self = self.for_op_named(op.name(ctx));
        let origin = op.origin(ctx);
        let location = op.location(ctx);
        if origin != location && location.file_position(ctx).is_some() {
            self = self.with_note(Self::note("the op was made from here").at(ctx, location));
        }
        self.at(ctx, origin)
    }

    pub(crate) fn for_op_named(mut self, name: &str) -> Self {
        if !std::mem::replace(&mut self.0.names_op, true) {
            self.0.message = format!("'{name}' op {}", self.0.message);
        }
        self
    }

    /// Adds a note below the message.
    #[must_use]
    pub fn with_note(mut self, note: Self) -> Self {
        self.0.notes.push(note);
        self
    }

    /// Adds errors that were found after this one, and are independent of it.
    #[must_use]
    pub fn followed_by(mut self, errors: impl IntoIterator<Item = Self>) -> Self {
        self.0.later_errors.extend(errors);
        self
    }

    /// Says what sort of fault this is, unless it has a kind already: the first to name one is the nearest to the fault.
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        if self.0.kind == ErrorKind::Other {
            self.0.kind = kind;
        }
        self
    }

    /// Keeps the error behind this one as its [`source`](Error::source). It is not printed. A crate tells its own
    /// faults apart by giving them a cause of its own type, which [`cause`](Self::cause) finds again.
    #[must_use]
    pub fn caused_by(mut self, cause: impl Error + Send + Sync + 'static) -> Self {
        self.0.cause = Some(Cause(Arc::new(cause)));
        self
    }

    /// The error that `what` failed for the reason `error`, as in `cannot read this file: permission denied`.
    pub fn io(what: impl fmt::Display, error: std::io::Error) -> Self {
        Self::error(format!("{what}: {error}")).with_kind(ErrorKind::Io).caused_by(error)
    }

    /// Puts `prefix` and a colon before the message, and keeps all else.
    #[must_use]
    pub fn prefixed(mut self, prefix: impl fmt::Display) -> Self {
        self.0.message = format!("{prefix}: {}", self.0.message);
        self
    }

    /// The same text and place, as a note for another diagnostic.
    #[must_use]
    pub fn into_note(mut self) -> Self {
        self.0.severity = Severity::Note;
        self
    }

    /// Forgets the place, which is in some other text than the one that the user has.
    #[must_use]
    pub(crate) fn unplaced(mut self) -> Self {
        self.0.position = None;
        self
    }

    /// Lets `edit` change its place, and those of its notes and later errors.
    pub(crate) fn edit_positions(&mut self, edit: &impl Fn(&mut Position)) {
        if let Some(position) = &mut self.0.position {
            edit(position);
        }
        for next in self.0.notes.iter_mut().chain(&mut self.0.later_errors) {
            next.edit_positions(edit);
        }
    }

    /// Marks an error that is found only by going on after another.
    pub(crate) fn into_further(mut self) -> Self {
        self.0.is_further = true;
        self
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_further(&self) -> bool {
        self.0.is_further
    }

    /// Shows the lines of `source` that this and its notes point at, where they point into `file`. For many
    /// diagnostics, make [`SourceLines`] once and use [`with_lines`](Self::with_lines).
    #[must_use]
    pub fn with_source(self, file: &str, source: &[u8]) -> Self {
        self.with_lines(file, source, &SourceLines::new(source))
    }

    /// As [`with_source`](Self::with_source), in a time that does not grow with `source`. `lines` are those of `source`.
    #[must_use]
    pub fn with_lines(mut self, file: &str, source: &[u8], lines: &SourceLines) -> Self {
        if let Some(position) = &self.0.position
            && position.file == file
        {
            self.0.excerpt = lines.excerpt(source, position);
        }
        self.0.notes = self.0.notes.into_iter().map(|note| note.with_lines(file, source, lines)).collect();
        self.0.later_errors =
            self.0.later_errors.into_iter().map(|error| error.with_lines(file, source, lines)).collect();
        self
    }

    /// What sort of fault this is.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The first error of the type `E` in the chain of its sources.
    pub fn cause<E: Error + 'static>(&self) -> Option<&E> {
        std::iter::successors(self.source(), |&error| error.source()).find_map(|error| error.downcast_ref())
    }

    /// Whether this is an error, a warning or a note.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The text, without place or severity.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place, if it is known.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The notes below the message.
    pub fn notes(&self) -> &[Self] {
        &self.0.notes
    }

    /// The errors that were found after this one, such as those of other functions. They are printed after it.
    pub fn later_errors(&self) -> &[Self] {
        &self.0.later_errors
    }

    /// This error alone, and then each of its [`later_errors`](Self::later_errors).
    pub fn into_errors(mut self) -> impl Iterator<Item = Self> {
        let later = std::mem::take(&mut self.0.later_errors);
        std::iter::once(self).chain(later)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.0.position {
            write!(f, "{position}: ")?;
        }
        write!(f, "{}: {}", self.0.severity, self.0.message)?;
        if let Some(excerpt) = &self.0.excerpt {
            write!(f, "\n{excerpt}")?;
        }
        for next in self.0.notes.iter().chain(&self.0.later_errors) {
            write!(f, "\n{next}")?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error stay readable.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Diagnostic {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&*self.0.cause.as_ref()?.0)
    }
}

/// Returns an error [`Diagnostic`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return ::core::result::Result::Err($crate::Diagnostic::error(::std::format!($($message)+)).into())
    };
}

/// Returns an error [`Diagnostic`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if $condition {
        } else {
            $crate::bail!($($message)+);
        }
    };
}

/// `; did you mean 'x'?` for the closest of `known`, or nothing if none is close.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = |name: &&str| name.len().abs_diff(wrong.len()) <= name.len();
    let scored = known.into_iter().filter(near).map(|name| (strsim::damerau_levenshtein(wrong, name), name));
    match scored.min() {
        Some((distance, name)) if distance <= name.len().div_ceil(3) => format!("; did you mean '{name}'?"),
        _ => String::new(),
    }
}

/// `1 operand` or `2 operands`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of `value`, since an attribute can run to megabytes.
pub(crate) fn abridged(value: impl fmt::Display) -> String {
    let mut text = value.to_string();
    if let Some((end, _)) = text.char_indices().nth(200) {
        text.replace_range(end.., "...");
    }
    text
}
