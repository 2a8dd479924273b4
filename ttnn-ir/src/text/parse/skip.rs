//! Finding the end of a statement that could not be read.
//!
//! Its brackets may not match, so the start of a line counts for more than they do.

use super::OpParser;
use super::parser::{Offset, Result};
use crate::OpInfo;
use crate::op::Flags;
use crate::text::cursor::Cursor;
use crate::text::tokens::{Token, tokens};

/// How many tokens the names of an op's results are taken to have at most.
const LONGEST_RESULT_LIST: usize = 256;

/// How a statement begins, as far as its tokens tell.
pub(super) struct Head<'a> {
    pub(super) start: usize,
    /// The name that it defines, if it is no op.
    pub(super) alias: Option<Token<'a>>,
    /// The name of the op.
    pub(super) name: Option<Token<'a>>,
    pub(super) info: Option<&'static OpInfo>,
}

/// What is known of the text that has been stepped over.
#[derive(Default)]
struct Skipped<'a> {
    previous: &'a str,
    open_dictionaries: isize,
    /// The values that it names after the op's name.
    names: Vec<Token<'a>>,
}

fn is_in_result_list(token: &Token<'_>) -> bool {
    token.text.starts_with('%') || token.is_number() || matches!(token.text, "," | ":")
}

/// Whether `tokens` are `%a, %b:2 =` and then what may name an op.
fn are_results<'a>(tokens: impl Iterator<Item = Token<'a>>) -> bool {
    let mut rest = tokens.take(LONGEST_RESULT_LIST).skip_while(is_in_result_list);
    rest.next().is_some_and(|token| token.text == "=") && !rest.next().is_some_and(|token| is_in_result_list(&token))
}

impl<'a> OpParser<'a> {
    pub(super) fn head(&self) -> Head<'a> {
        let start = self.cursor.offset;
        let mut ahead = self.cursor.ahead().take(LONGEST_RESULT_LIST).skip_while(is_in_result_list);
        let mut first = ahead.next();
        if first.is_some_and(|token| token.start == start && (token.has_sigil('#') || token.has_sigil('!'))) {
            return Head { start, alias: first, name: None, info: None };
        }
        if first.is_some_and(|token| token.text == "=") {
            first = ahead.next();
        }
        let name = first.filter(|token| token.is_word() || token.is_string());
        let info = name.and_then(|name| self.op_named(name.text.trim_matches('"'), self.enclosing.default_dialect));
        Head { start, alias: None, name, info }
    }

    fn op_named(&self, name: &str, default_dialect: &str) -> Option<&'static OpInfo> {
        self.ctx().op_info(name).or_else(|| self.ctx().op_info(&format!("{default_dialect}.{name}")))
    }

    /// Steps over the line of a label.
    pub(super) fn skip_label(&mut self) {
        self.recovery.first_lost_name.get_or_insert(Offset(self.parser.cursor.offset));
        while let Some(token) = self.cursor.next_token() {
            if token.has_sigil('%') {
                self.define_untyped(token);
            }
            let is_continued = matches!(token.text, "," | "(") && self.at("%") && !are_results(self.cursor.ahead());
            if self.at("}") || self.at("{") || (self.cursor.indentation().is_some() && !is_continued) {
                return;
            }
        }
    }

    /// Steps over the statement that begins with `head`, but reads the ops in its regions if they have not been read.
    pub(super) fn skip_statement(&mut self, head: &Head<'a>) -> Result<()> {
        let source = self.cursor.source;
        let unread = Offset(head.start.max(self.recovery.region_end));
        self.rewind(unread);
        self.cursor.skip(0);
        let mut skipped = Skipped::default();
        while self.peek().is_some() && !self.recovery.gave_up {
            let is_first = self.cursor.offset == head.start;
            if !is_first && self.at_next_statement(head, &skipped) {
                if skipped.open_dictionaries > 0 || !self.at_body_without_brace() {
                    break;
                }
                self.recovery.unclosed += 1;
                self.skip_region(head, self.cursor.previous_end, &mut skipped)?;
            } else if self.at("}") && skipped.open_dictionaries == 0 {
                let is_stray = self.recovery.unclosed < 0 && self.cursor.indentation() != Some(0);
                if !is_first && !is_stray {
                    break;
                }
                self.recovery.unclosed += 1;
                self.cursor.skip(1);
            } else if self.at("{") && self.at_region(head) {
                let start = self.cursor.offset;
                self.cursor.skip(1);
                self.skip_region(head, start, &mut skipped)?;
            } else if let Some(token) = self.cursor.next_token() {
                if token.text == "=" && head.alias.is_none() && head.name.is_none_or(|name| token.start < name.start) {
                    self.note_lost_definition(head, skipped.previous);
                }
                skipped.previous = token.text;
                skipped.open_dictionaries += isize::from(token.text == "{") - isize::from(token.text == "}");
                if token.has_sigil('%') && head.name.is_some_and(|name| name.start < token.start) {
                    skipped.names.push(token);
                }
            }
        }
        self.recovery.unclosed -= skipped.open_dictionaries;

        let text = &source[..self.cursor.previous_end.max(head.start)];
        let results = tokens(text, head.start).take_while(is_in_result_list).filter(|token| token.has_sigil('%'));
        // Other ops on the same line went with it.
        let later_results = skipped.names.into_iter().filter(|name| self.is_result_of_known_op(text, *name));
        for name in results.chain(later_results).collect::<Vec<_>>() {
            self.define_untyped(name);
        }
        self.recovery.missing.extend(head.alias.map(|alias| alias.text.to_owned()));
        Ok(())
    }

    /// Makes allowance for an `=` after `name`, which comes before the name of any op.
    fn note_lost_definition(&mut self, head: &Head<'a>, name: &str) {
        if name.starts_with(['#', '!']) {
            self.recovery.missing.insert(name.to_owned());
        } else if !self.cursor.source[head.start..].starts_with('%') {
            self.recovery.first_lost_name.get_or_insert(Offset(head.start));
        }
    }

    fn is_result_of_known_op(&self, text: &str, name: Token<'_>) -> bool {
        let mut after = tokens(text, name.end());
        after.next().is_some_and(|token| token.text == "=")
            && after.next().is_some_and(|op| op.is_string() || self.is_op_name(op.text, None))
    }

    /// Whether `word` names an op here, or in a region of `owner`.
    fn is_op_name(&self, word: &str, owner: Option<&OpInfo>) -> bool {
        let mut dialects = std::iter::once(self.enclosing.default_dialect).chain(owner.map(|op| op.default_dialect));
        dialects.any(|dialect| self.op_named(word, dialect).is_some())
    }

    /// Whether the next token begins a line that is no part of the statement which is being skipped.
    fn at_next_statement(&self, head: &Head<'a>, skipped: &Skipped<'a>) -> bool {
        let Some(indent) = self.cursor.indentation() else { return false };
        let mut ahead = self.cursor.ahead();
        let Some(first) = ahead.next() else { return true };
        let second = ahead.next().map_or("", |token| token.text);
        let is_continued =
            skipped.open_dictionaries > 0 || matches!(skipped.previous, "," | "(" | "[" | "<" | ":" | "->");
        let stands_alone = indent <= self.recovery.indent && !is_continued;
        match first.text.as_bytes()[0] {
            b'%' => stands_alone || are_results(self.cursor.ahead()),
            b'"' => stands_alone || second == "(",
            b'^' => stands_alone || second == ":" || self.rest_of_new_line().is_some_and(is_label),
            b'#' | b'!' => stands_alone || second == "=",
            b'{' => self.at("{-#"),
            b'}' => indent < self.recovery.indent,
            _ if !first.is_word() || matches!(second, "=" | "," | "<") => false,
            _ => stands_alone || self.is_op_name(first.text, head.info),
        }
    }

    /// Whether the file lacks a `{`, and the next line is indented as if it came after one.
    pub(super) fn at_body_without_brace(&self) -> bool {
        self.recovery.unclosed < 0 && self.cursor.indentation().is_some_and(|indent| indent > self.recovery.indent)
    }

    /// Whether the `{` that is next opens a region, and no dictionary.
    fn at_region(&self, head: &Head<'a>) -> bool {
        if head.alias.is_some() || head.info.is_some_and(|info| info.regions.is_empty()) {
            return false;
        }
        let mut inside = self.cursor;
        inside.skip(1);
        let indent = inside.indentation();
        if head.name.is_none() && indent.is_none() {
            return false;
        }
        let mut ahead = inside.ahead();
        let Some(first) = ahead.next() else { return indent.is_some() };
        // A dictionary that is still open at the end of its line is followed by the next op.
        if self.recovery.unclosed > 0 && indent.is_some_and(|indent| indent <= self.recovery.indent) {
            return first.has_sigil('^');
        }
        match ahead.next().map_or("", |token| token.text) {
            _ if first.has_sigil('%') || first.has_sigil('^') => true,
            second if first.is_string() => second == "(",
            "=" | "," => false,
            "}" => self.is_op_name(first.text, head.info),
            _ => first.is_word() && (indent.is_some() || self.is_op_name(first.text, head.info)),
        }
    }

    /// Reads the ops of a region for their errors, if it is known to hold ops. Its `{` at `start` has been consumed.
    fn skip_region(&mut self, head: &Head<'a>, start: usize, skipped: &mut Skipped<'a>) -> Result<()> {
        let is_generic = head.name.is_some_and(Token::is_string);
        let outer = self.enclosing;
        self.enclosing = outer.inside(head.info);
        if let Some(info) = head.info
            && !is_generic
        {
            self.enclosing.default_dialect = info.default_dialect;
        }
        if (is_generic || head.info.is_some()) && !self.at_foreign_module() {
            // The header of a function may have lost some of its arguments.
            if !is_generic && self.encloses(Flags::ISOLATED) {
                self.recovery.first_lost_name.get_or_insert(Offset(start));
            }
            self.body(start, &[], &skipped.names).map(drop).or_else(|error| self.tolerate(error))?;
        } else {
            skip_through_closing_brace(&mut self.cursor);
        }
        self.enclosing = outer;
        // What the header left open is accounted for now, and must not take a brace from further on.
        self.recovery.unclosed -= skipped.open_dictionaries;
        *skipped = Skipped::default();
        Ok(())
    }
}

fn is_label(line: &str) -> bool {
    tokens(line, 0).last().is_some_and(|last| last.text == ":")
}

fn skip_through_closing_brace(cursor: &mut Cursor<'_>) {
    let mut open = 1usize;
    while open > 0
        && let Some(token) = cursor.next_token()
    {
        open = open + usize::from(token.text == "{") - usize::from(token.text == "}");
    }
}
