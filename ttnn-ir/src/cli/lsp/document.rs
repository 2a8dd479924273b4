//! The text of an open file, and the protocol's positions in it, which count UTF-16 code units.

use std::borrow::Cow;
use std::ops::Range;

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use serde_json::{Value as Json, json};

use super::Language;
use super::part::{Part, View};
use crate::cli::Source;
use crate::cli::opt::SPLIT_MARKER;

pub(super) struct Document {
    pub(super) uri: String,
    pub(super) version: i64,
    pub(super) text: String,
    lines: LineIndex,
    /// The part that was read last. Others are read again when they are asked about.
    part: Option<Part>,
}

/// Where a part lies, without the markers around it.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Extent {
    pub(super) span: Range<usize>,
    /// Counted from 1.
    pub(super) first_line: u32,
}

impl Extent {
    pub(super) fn holds(&self, offset: usize) -> bool {
        (self.span.start..=self.span.end).contains(&offset)
    }
}

/// The protocol ends a line at a lone CR too. An LF in its place keeps every position.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let mut changed = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        if !text[at + 1..].starts_with('\n') {
            changed.to_mut().replace_range(at..=at, "\n");
        }
    }
    changed
}

impl Document {
    pub(super) fn new(uri: &str, version: i64, text: &str) -> Self {
        let text = with_line_feeds(text).into_owned();
        Self { uri: uri.to_owned(), version, lines: LineIndex::new(&text), text, part: None }
    }

    /// Replaces a range, or with none, all the text.
    pub(super) fn apply(&mut self, change: &Json) {
        let Some(text) = change["text"].as_str() else { return };
        let start = self.offset(&change["range"]["start"]).unwrap_or(0);
        let end = self.offset(&change["range"]["end"]).unwrap_or(self.text.len());
        self.text.replace_range(start..end.max(start), &with_line_feeds(text));
        self.lines = LineIndex::new(&self.text);
        self.part = None;
    }

    /// The line with this index, without its end.
    pub(super) fn line(&self, index: u32) -> Range<usize> {
        let Some(line) = self.lines.line(index) else { return self.text.len()..self.text.len() };
        let start = usize::from(line.start());
        start..start + self.text[line].trim_end_matches(['\r', '\n']).len()
    }

    /// A position past the end of a line or of the text means that end.
    pub(super) fn offset(&self, position: &Json) -> Option<usize> {
        let number = |key: &str| position[key].as_u64().map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        let wide = WideLineCol { line: number("line")?, col: number("character")? };
        let line = self.line(wide.line);
        let column = self.lines.to_utf8(WideEncoding::Utf16, wide).map_or(line.len(), |found| found.col as usize);
        Some(self.text.floor_char_boundary(line.start + column.min(line.len())))
    }

    fn position(&self, offset: usize) -> Json {
        let narrow = self.lines.line_col(TextSize::of(&self.text[..self.text.floor_char_boundary(offset)]));
        let column = self.lines.to_wide(WideEncoding::Utf16, narrow).map_or(narrow.col, |wide| wide.col);
        json!({ "line": narrow.line, "character": column })
    }

    pub(super) fn range(&self, span: Range<usize>) -> Json {
        json!({ "start": self.position(span.start), "end": self.position(span.end) })
    }

    /// Its parts, as `opt --split-input-file` takes them.
    pub(super) fn extents(&self) -> Vec<Extent> {
        let whole = Source::new(&self.uri, self.text.as_bytes());
        let mut extents = Vec::new();
        for part in whole.split(SPLIT_MARKER) {
            let start = self.line(part.first_line - 1).start;
            let end = start + part.bytes().len();
            let text = self.text[start..end].trim_start_matches('\u{feff}');
            extents.push(Extent { span: end - text.len()..end, first_line: part.first_line });
        }
        extents
    }

    pub(super) fn view<'a>(&'a mut self, extent: Extent, language: Language<'a>) -> View<'a> {
        self.part.take_if(|part| part.extent != extent);
        let text = &self.text[extent.span.clone()];
        self.part.get_or_insert_with(|| Part::read(&self.uri, text, extent, language));
        View { document: self, part: self.part.as_ref().expect("it was just read"), text, language }
    }
}
