//! The errors of a reading that goes on after them, and which of them merely follow from others.

use std::error::Error;
use std::fmt;

use foldhash::HashSet;

use super::OpParser;
use super::locations::Trailing;
use super::parser::{Offset, Result};
use super::record::Record;
use crate::verify::Gaps;
use crate::{Diagnostic, ErrorKind, Location, Type, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mode {
    /// The first error ends the reading, and nothing is recorded.
    #[default]
    Strict,
    Tolerant,
    /// Within a tolerant reading, a region whose first error decides that it is kept as text.
    Trial,
}

/// The cause of an error about an alias, which has this name with its sigil.
#[derive(Debug)]
pub(super) struct MissingAlias(pub(super) String);

impl fmt::Display for MissingAlias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no alias '{}'", self.0)
    }
}

impl Error for MissingAlias {}

#[derive(Default)]
pub(super) struct Recovery {
    pub(super) mode: Mode,
    pub(super) errors: Vec<Diagnostic>,
    pub(super) max_errors: usize,
    /// Whether the text has ended too early, so that whatever else is missing is no news.
    pub(super) is_muted: bool,
    /// Whether the rest of the text was left unread.
    pub(super) gave_up: bool,
    /// The aliases and dialects whose absence has its error.
    pub(super) missing: HashSet<String>,
    /// Values whose type is not known, because of an error.
    pub(super) untyped: HashSet<Value>,
    /// Where the first text in this function stands that may have been meant to define values, and names none.
    pub(super) first_lost_name: Option<Offset>,
    misuses: HashSet<(Value, Type)>,
    /// How many more `{` than `}` the file has, less those that errors have accounted for. Indentation is heeded
    /// only while this says that a brace is missing.
    pub(super) unclosed: isize,
    /// The indentation of the line on which the current op begins.
    pub(super) indent: usize,
    /// Where the last region that was read ends.
    pub(super) region_end: usize,
    pub(super) gaps: Gaps,
    pub(super) record: Record,
}

impl Recovery {
    /// Whether a use of `value` as a `ty` has been dealt with. From now on it has.
    pub(super) fn is_known_misuse(&mut self, value: Value, ty: Type) -> bool {
        self.mode == Mode::Tolerant && (self.untyped.contains(&value) || !self.misuses.insert((value, ty)))
    }

    pub(super) fn lacks_known_alias(&self, error: &Diagnostic) -> bool {
        error.cause::<MissingAlias>().is_some_and(|alias| self.missing.contains(&alias.0))
    }

    fn is_news(&mut self, error: &Diagnostic) -> bool {
        if self.is_muted || self.errors.last().is_some_and(|last| last.position() == error.position()) {
            return false;
        }
        match (error.cause::<MissingAlias>(), error.kind()) {
            (Some(MissingAlias(name)), _) | (_, ErrorKind::UnregisteredDialect(name)) => {
                self.missing.insert(name.clone())
            }
            _ => true,
        }
    }
}

impl OpParser<'_> {
    /// Keeps `error` if reading is to go on, and else returns it.
    #[cold]
    pub(super) fn tolerate(&mut self, error: Diagnostic) -> Result<()> {
        if self.recovery.mode != Mode::Tolerant {
            return Err(error);
        }
        let is_past_limit = *error.kind() == ErrorKind::Limit;
        if self.recovery.is_news(&error) {
            self.recovery.errors.push(super::as_syntax_error(error));
        }
        if is_past_limit || self.recovery.errors.len() >= self.recovery.max_errors {
            self.recovery.gave_up = true;
            self.recovery.is_muted = true;
            let end = Offset(self.cursor.source.len());
            self.rewind(end);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn tolerate_location(&mut self, location: Trailing, error: Diagnostic) -> Result<Location> {
        if let Trailing::Deferred(position) = location {
            self.count_lines_to(position);
        }
        self.tolerate(error)?;
        Ok(Location::unknown(self.ctx()))
    }

    /// Makes errors near `position` quick to place.
    pub(super) fn count_lines_to(&mut self, position: Offset) {
        let source = self.cursor.source;
        self.lines.locate(source, position.0);
    }

    /// Runs `read`, which stops at its first error.
    pub(super) fn on_trial<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Recovery { mode, indent, region_end, .. } = self.recovery;
        if mode == Mode::Tolerant {
            self.recovery.mode = Mode::Trial;
        }
        let outcome = read(self);
        self.recovery.mode = mode;
        if outcome.is_err() {
            self.recovery.indent = indent;
            self.recovery.region_end = region_end;
        }
        outcome
    }
}
