//! What is being typed, as the text before the cursor tells.

use std::ops::Range;

use crate::cli::lsp::part::{MAX_ERRORS, View};
use crate::text::{Offer, ParseOptions, Record, Statement, Token, read_tolerantly, tokens};
use crate::{AttrInfo, OpInfo};

/// The word that ends at the cursor. It may be empty.
pub(super) struct Word<'a> {
    /// Where it starts, with its sigil.
    pub(super) start: usize,
    /// One of `%^@#!`, or the quote before the name of an op.
    pub(super) sigil: Option<char>,
    /// The tokens before it on its line.
    before: Vec<Token<'a>>,
}

impl<'a> Word<'a> {
    /// There is none in a comment, or in the middle of a string.
    pub(super) fn ending(text: &'a str) -> Option<Self> {
        let head = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_$.".contains(c));
        let line_start = head.rfind('\n').map_or(0, |newline| newline + 1);
        let mut before: Vec<_> = tokens(head, line_start).collect();
        if head[before.last().map_or(line_start, |last| last.end())..].contains("//") {
            return None;
        }
        let sigil =
            before.pop_if(|last| last.end() == head.len() && ["%", "^", "@", "#", "!", "\""].contains(&last.text));
        if before.iter().any(|token| token.text == "\"") {
            return None;
        }
        let start = sigil.map_or(head.len(), |sigil| sigil.start);
        Some(Self { start, sigil: sigil.and_then(|sigil| sigil.text.chars().next()), before })
    }

    fn follows_results(&self) -> bool {
        let [first, names @ .., last] = self.before.as_slice() else { return false };
        let is_in_list =
            |token: &Token<'_>| token.has_sigil('%') || token.is_number() || matches!(token.text, "," | ":");
        first.has_sigil('%') && last.text == "=" && names.iter().all(is_in_list)
    }
}

pub(super) enum Place {
    /// Where an op begins. Those of this dialect need no prefix.
    Op {
        default_dialect: &'static str,
    },
    /// Where a key of this op's dictionary begins, after the keys with these names.
    Key {
        op: &'static OpInfo,
        given: Vec<String>,
    },
    /// After the `=` of a property.
    Value(&'static AttrInfo),
    Elsewhere,
}

/// Reads the text up to `word`. Returns where that stands, and what the syntax there would take.
pub(super) fn locate(view: &View<'_>, word: &Word<'_>) -> (Place, Vec<Offer>) {
    let text = &view.text[..word.start];
    let options = ParseOptions::new("").verify(false).max_errors(MAX_ERRORS);
    let record = read_tolerantly(&mut view.language.context(), text, &options).record;
    (place(text, &record, word), record.offers)
}

fn place(text: &str, record: &Record, word: &Word<'_>) -> Place {
    let mut open_regions = record.regions.iter().filter(|region| !region.is_closed && region.span.end == text.len());
    let Some(region) = open_regions.next() else { return Place::Elsewhere };
    let at_op = Place::Op { default_dialect: region.default_dialect };
    if word.follows_results() {
        return at_op;
    }
    let ends_the_text = |span: &Range<usize>| tokens(text, span.end).next().is_none();
    if let Some(last) = record.statements.iter().rfind(|statement| statement.span.start >= region.span.start)
        && last.op.is_none()
        && ends_the_text(&last.span)
        && let Some(place) = within_brackets(text, last)
    {
        return place;
    }
    let is_in_alias = record.aliases.last().is_some_and(|alias| alias.value.is_none() && ends_the_text(&alias.span));
    if word.before.is_empty() && !is_in_alias { at_op } else { Place::Elsewhere }
}

/// The place at the end of an unfinished op, unless that has closed all its brackets.
fn within_brackets(text: &str, statement: &Statement) -> Option<Place> {
    let is_in_dictionary = |open: &[&str]| matches!(open, ["{"] | ["<", "{"]);
    let mut open = Vec::new();
    let mut given = Vec::new();
    let mut previous = "";
    let mut before_previous = "";
    for token in tokens(text, statement.name.end) {
        match token.text {
            "(" | "[" | "{" | "<" => open.push(token.text),
            ")" | "]" | "}" => drop(open.pop()),
            ">" => drop(open.pop_if(|bracket| *bracket == "<")),
            key if is_in_dictionary(&open) && matches!(previous, "{" | ",") => given.push(key.to_owned()),
            _ => {}
        }
        before_previous = std::mem::replace(&mut previous, token.text);
    }
    if open.is_empty() {
        return None;
    }
    Some(match (statement.info, previous) {
        _ if !is_in_dictionary(&open) => Place::Elsewhere,
        (Some(op), "{" | ",") => Place::Key { op, given },
        (Some(op), "=") if let Some(slot) = op.slot_of(before_previous) => Place::Value(&op.attributes[slot]),
        _ => Place::Elsewhere,
    })
}
