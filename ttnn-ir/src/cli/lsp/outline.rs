//! The modules, functions and other symbols of a document, as a tree.

use std::iter::Peekable;

use serde_json::{Value as Json, json};

use super::Language;
use super::document::Document;
use super::names::has_flag;
use super::part::View;
use crate::op::Flags;

/// The protocol's kinds of symbols.
const MODULE: u8 = 2;
const FUNCTION: u8 = 12;
const VARIABLE: u8 = 13;

pub(super) fn of(document: &mut Document, language: Language<'_>) -> Json {
    let mut roots = Vec::new();
    for extent in document.extents() {
        let view = document.view(extent, language);
        let statements = &view.record().statements;
        let is_listed = |&index: &usize| {
            view.names().symbols.contains_key(&index) || has_flag(&statements[index], Flags::SYMBOL_TABLE)
        };
        roots.extend(entries(&view, &mut (0..statements.len()).filter(is_listed).peekable(), usize::MAX));
    }
    roots.into()
}

/// Takes the statements from `listed` that start before `end`.
fn entries(view: &View<'_>, listed: &mut Peekable<impl Iterator<Item = usize>>, end: usize) -> Vec<Json> {
    let statements = &view.record().statements;
    let names = view.names();
    let mut found = Vec::new();
    while let Some(index) = listed.next_if(|&index| statements[index].span.start < end) {
        let statement = &statements[index];
        let op_name = view.text[statement.name.clone()].trim_matches('"');
        let symbol = names.symbols.get(&index).map(|&name| &names.occurrences[name].span);
        let name =
            symbol.map_or_else(|| op_name.to_owned(), |span| super::names::key(view.ctx(), &view.text[span.clone()]));
        let kind = match statement.info {
            Some(info) if info.flags.has(Flags::SYMBOL_TABLE) => MODULE,
            Some(info) if info.slot_of("function_type").is_some() => FUNCTION,
            _ => VARIABLE,
        };
        let mut entry = json!({
            "name": name,
            "detail": op_name,
            "kind": kind,
            "range": view.range(&statement.span),
            "selectionRange": view.range(symbol.unwrap_or(&statement.name)),
        });
        entry["children"] = entries(view, listed, statement.span.end).into();
        found.push(entry);
    }
    found
}
