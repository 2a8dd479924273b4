//! Errors and warnings as values.

use std::fmt;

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
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// An error or a warning, with its place. It needs no [`Context`] to be printed.
///
/// A verifier may return one with no place: the op's place and name are then added for it.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, PartialEq, Eq)]
struct Parts {
    severity: Severity,
    message: String,
    position: Option<Position>,
    names_op: bool,
    excerpt: Option<String>,
    notes: Vec<Diagnostic>,
}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Self {
        Self(Box::new(Parts { severity, message, position: None, names_op: false, excerpt: None, notes: Vec::new() }))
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
    pub fn at_position(mut self, file: impl Into<String>, line: u32, column: u32) -> Self {
        self.0.position = Some(Position { file: file.into(), line, column });
        self
    }

    /// Places this at `op` and starts the message with its name, unless it already has a place or names an op.
    #[must_use]
    pub fn for_op(mut self, ctx: &Context, op: Operation) -> Self {
        if self.0.names_op || self.0.position.is_some() {
            return self;
        }
        self = self.for_op_named(op.name(ctx));
        let (origin, location) = (op.origin(ctx), op.location(ctx));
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

    /// Shows the lines of `source` that this and its notes point at, where they point into `file`.
    #[must_use]
    pub fn with_source(mut self, file: &str, source: &[u8]) -> Self {
        if let Some(position) = self.0.position.as_ref().filter(|position| position.file == file) {
            self.0.excerpt = excerpt(source, position);
        }
        self.0.notes = self.0.notes.into_iter().map(|note| note.with_source(file, source)).collect();
        self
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
}

/// One line of source, trimmed around the column, over a caret.
fn excerpt(source: &[u8], position: &Position) -> Option<String> {
    const BEFORE: usize = 40;
    const WIDTH: usize = 110;
    let start = match position.line.checked_sub(1)? as usize {
        0 => 0,
        newlines => memchr::memchr_iter(b'\n', source).nth(newlines - 1)? + 1,
    };
    let line = source[start..].split(|&byte| byte == b'\n').next()?.trim_ascii_end();
    let (left, right) = line.split_at((position.column.saturating_sub(1) as usize).min(line.len()));
    // Control characters in a file must not reach the terminal.
    let visible = |bytes: &[u8]| -> Vec<char> {
        String::from_utf8_lossy(bytes).chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
    };
    let mut left = visible(&left[left.len().saturating_sub(8 * BEFORE)..]);
    let mut right = visible(&right[..right.len().min(8 * WIDTH)]);
    if left.len() > BEFORE {
        left.splice(..left.len() - BEFORE, "...".chars());
    }
    if left.len() + right.len() > WIDTH {
        right.splice(WIDTH - left.len().., "...".chars());
    }
    let text: String = left.iter().chain(&right).collect();
    Some(format!("{text}\n{:indent$}^", "", indent = left.len()))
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
        self.0.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error stay readable.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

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
