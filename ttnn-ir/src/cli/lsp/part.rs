//! One program in a document, once it is read.

use std::cell::OnceCell;
use std::ops::Range;

use serde_json::{Value as Json, json};

use super::Language;
use super::document::{Document, Extent};
use super::names::Names;
use crate::Context;
use crate::text::{ParseOptions, Reading, Record, Statement, read_tolerantly};

/// Reading a part stops at this many errors.
pub(super) const MAX_ERRORS: usize = 1000;

pub(super) struct Part {
    pub(super) extent: Extent,
    pub(super) ctx: Context,
    /// The lists of its record are in the order of the text.
    pub(super) reading: Reading,
    /// Made for the first request, since most versions of a document get none.
    names: OnceCell<Names>,
}

impl Part {
    pub(super) fn read(uri: &str, text: &str, extent: Extent, language: Language<'_>) -> Self {
        let mut ctx = language.context();
        let options = ParseOptions::new(uri).first_line(extent.first_line).max_errors(MAX_ERRORS);
        let mut reading = read_tolerantly(&mut ctx, text, &options);
        reading.record.statements.sort_by_key(|statement| statement.span.start);
        reading.record.regions.sort_by_key(|region| region.span.start);
        Self { extent, ctx, reading, names: OnceCell::new() }
    }
}

/// A part with all that a request about it needs. Offsets count from the start of the part.
pub(super) struct View<'a> {
    pub(super) document: &'a Document,
    pub(super) part: &'a Part,
    pub(super) text: &'a str,
    pub(super) language: Language<'a>,
}

impl<'a> View<'a> {
    pub(super) fn ctx(&self) -> &'a Context {
        &self.part.ctx
    }

    pub(super) fn record(&self) -> &'a Record {
        &self.part.reading.record
    }

    pub(super) fn names(&self) -> &'a Names {
        self.part.names.get_or_init(|| Names::new(self.ctx(), self.text, self.record()))
    }

    /// The ops whose text holds `offset`, the innermost first.
    pub(super) fn statements_around(&self, offset: usize) -> impl Iterator<Item = &'a Statement> {
        let statements = &self.record().statements;
        self.names().statements.around(offset).map(move |index| &statements[index])
    }

    pub(super) fn range(&self, span: &Range<usize>) -> Json {
        let base = self.part.extent.span.start;
        self.document.range(base + span.start..base + span.end)
    }

    pub(super) fn location(&self, span: &Range<usize>) -> Json {
        json!({ "uri": self.document.uri, "range": self.range(span) })
    }
}
