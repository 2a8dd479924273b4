//! Keeps the contents of a module as text, where they are in the syntax of a dialect that is not registered.

use super::OpParser;
use super::locations::Trailing;
use super::parser::Result;
use crate::builtin::verbatim::{Piece, VerbatimOp};
use crate::builtin::{ArrayAttr, StringAttr};
use crate::op::Flags;
use crate::text::cursor::Cursor;
use crate::{AttrHandle, Attribute, Block, Op, Operation, OperationName, OperationState};

/// Text whose pieces are made at the end of the file, when every alias in it is known.
pub(super) struct PendingVerbatim<'a> {
    op: Operation,
    start: Cursor<'a>,
    end: usize,
}

impl<'a> OpParser<'a> {
    /// Takes all up to the end of the region that was just opened, if that is a foreign module's.
    pub(super) fn keep_foreign_text(&mut self, block: Block) {
        let is_table = self.enclosing.op.is_some_and(|op| op.flags.has(Flags::SYMBOL_TABLE));
        if !is_table || !std::mem::take(&mut self.enclosing.foreign) {
            return;
        }
        let Some(end) = self.end_of_foreign_text() else { return };
        let location = self.location_of(self.position());
        let ctx = self.ctx_mut();
        let op = OperationState::new(OperationName::of(ctx, VerbatimOp::INFO), location).create(ctx);
        op.move_to_end(ctx, block);
        let start = std::mem::replace(&mut self.cursor, end);
        self.verbatim.push(PendingVerbatim { op, start, end: end.previous_end });
    }

    /// The closing brace of the region, if an op before it cannot be read.
    fn end_of_foreign_text(&self) -> Option<Cursor<'a>> {
        let (mut cursor, mut open, mut foreign) = (self.cursor, 0usize, false);
        while open > 0 || !cursor.at("}") {
            match cursor.any_token() {
                "" => return None,
                "{" => open += 1,
                "}" => open -= 1,
                token => foreign = foreign || self.names_foreign_op(token, cursor),
            }
        }
        foreign.then_some(cursor)
    }

    fn names_foreign_op(&self, token: &str, after: Cursor<'_>) -> bool {
        let (name, is_op) = match token.strip_prefix('"') {
            Some(name) => (name, after.at("(") && !self.ctx().allows_unregistered_dialects()),
            // The keys of a dictionary have dots too.
            None => (token, !(matches!(after.peek(), Some(b'=' | b',')) || (after.at("}") && after.is_adjacent()))),
        };
        is_op
            && name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.split_once('.').is_some_and(|(dialect, _)| !self.ctx().has_dialect(dialect))
    }

    pub(super) fn fill_verbatim(&mut self) -> Result<()> {
        for PendingVerbatim { op, start, end } in std::mem::take(&mut self.verbatim) {
            self.cursor = start;
            let pieces = self.pieces(end)?;
            let pieces = ArrayAttr::get(self.ctx(), &pieces);
            op.set_attr(self.ctx_mut(), VerbatimOp::PIECES_ATTR_NAME, pieces);
        }
        Ok(())
    }

    fn pieces(&mut self, end: usize) -> Result<Vec<Attribute>> {
        let (source, mut copied) = (self.cursor.source, self.cursor.offset);
        let indent = source[..copied].bytes().rev().take_while(|&byte| byte == b' ').count();
        let mut pieces = Vec::new();
        let text = |p: &Self, text| Piece::Text(StringAttr::get(p.ctx(), &dedent(text, indent))).store(p.ctx());
        while self.cursor.offset < end {
            let before = self.cursor;
            let (text_end, piece) = if before.rest().starts_with(b"loc(") {
                (before.previous_end.max(copied), self.location_piece()?)
            } else {
                (before.offset, self.alias_piece()?)
            };
            if let Some(piece) = piece {
                pieces.extend([text(self, &source[copied..text_end]), piece.store(self.ctx())]);
                copied = self.cursor.previous_end;
            }
        }
        pieces.push(text(self, &source[copied.min(end)..end]));
        Ok(pieces)
    }

    /// Steps over one token, and returns its value if it is an alias.
    fn alias_piece(&mut self) -> Result<Option<Piece>> {
        let token = self.cursor.any_token();
        if self.cursor.is_adjacent() && self.at("<") {
            return Ok(None);
        }
        if let Some(&alias) = token.strip_prefix('#').and_then(|name| self.attributes.aliases.get(name)) {
            return self.spend(alias).map(|attr| Some(Piece::Attribute(attr)));
        }
        let alias = token.strip_prefix('!').and_then(|name| self.types.aliases.get(name)).copied();
        alias.map(|alias| self.spend(alias).map(Piece::Type)).transpose()
    }

    fn location_piece(&mut self) -> Result<Option<Piece>> {
        let found = self.trailing_location()?;
        let piece = |trailing| match trailing {
            Trailing::Known(location) => Ok(Piece::InlineLocation(location)),
            Trailing::Deferred(_) => self.resolve_location(trailing).map(Piece::Location),
        };
        found.map(piece).transpose()
    }
}

/// Takes up to `indent` spaces off every line but the first.
fn dedent(text: &str, indent: usize) -> String {
    let mut lines = text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line));
    let mut dedented = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        let spaces = line.bytes().take(indent).take_while(|&byte| byte == b' ').count();
        dedented.extend(["\n", &line[spaces..]]);
    }
    dedented
}
