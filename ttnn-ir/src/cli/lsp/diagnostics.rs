//! What is wrong with a document.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::Language;
use super::document::Document;
use super::part::View;
use crate::cli::Source;
use crate::cli::expectations::Expectations;
use crate::{Diagnostic, Severity};

pub(super) fn of(document: &mut Document, language: Language<'_>) -> Json {
    let mut all = Vec::new();
    for extent in document.extents() {
        let view = document.view(extent, language);
        all.extend(unexpected(&view).iter().map(|diagnostic| to_json(&view, diagnostic)));
    }
    all.into()
}

/// The diagnostics that no comment expects, and a warning for each comment that gets none.
fn unexpected(view: &View<'_>) -> Vec<Diagnostic> {
    let reading = &view.part.reading;
    let mut diagnostics = [reading.errors.as_slice(), &reading.warnings].concat();
    let mut source = Source::new(&view.document.uri, view.text.as_bytes());
    source.first_line = view.part.extent.first_line;
    match Expectations::of(&source) {
        Ok(mut expectations) => {
            diagnostics.retain(|diagnostic| !expectations.meet_with_notes(diagnostic));
            // It is no error, since a pass may yet give what is expected.
            diagnostics.extend(expectations.unmet(Diagnostic::warning));
        }
        Err(error) => diagnostics.push(error),
    }
    diagnostics
}

/// Where `diagnostic` is in the document, if it is there.
fn span(view: &View<'_>, diagnostic: &Diagnostic) -> Option<Range<usize>> {
    let position = diagnostic.position().filter(|position| position.file == view.document.uri)?;
    let line = view.document.line(position.line.checked_sub(1)?);
    // Columns do not count a byte order mark.
    let start = line.start.max(view.part.extent.span.start);
    let offset = |column: u32| line.end.min(start + column.saturating_sub(1) as usize);
    Some(offset(position.column)..offset(position.end_column))
}

fn to_json(view: &View<'_>, diagnostic: &Diagnostic) -> Json {
    let document = view.document;
    let mut message = diagnostic.message().to_owned();
    let mut related = Vec::new();
    for note in diagnostic.notes() {
        match span(view, note) {
            Some(span) => {
                let location = json!({ "uri": document.uri, "range": document.range(span) });
                related.push(json!({ "location": location, "message": note.message() }));
            }
            None => message += &format!("\n{note}"),
        }
    }
    let severity = match diagnostic.severity() {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    };
    let top = view.part.extent.span.start;
    json!({
        "range": document.range(span(view, diagnostic).unwrap_or(top..top)),
        "severity": severity,
        "source": "mlir",
        "message": message,
        "relatedInformation": related,
    })
}
