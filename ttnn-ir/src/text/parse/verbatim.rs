//! Keeps the contents of a module as text, where they are in a syntax that this context cannot read.

use super::locations::Trailing;
use super::parser::Result;
use super::{Argument, OpParser};
use crate::builtin::verbatim::{Piece, VerbatimOp};
use crate::builtin::{ArrayAttr, StringAttr};
use crate::op::Flags;
use crate::text::cursor::Cursor;
use crate::{AttrHandle, Attribute, Diagnostic, ErrorKind, Op, Operation, OperationName, OperationState, Region};

/// Text whose pieces are made at the end of the file, when every alias in it is known.
pub(super) struct PendingVerbatim<'a> {
    pub(super) op: Operation,
    start: Cursor<'a>,
    end: usize,
}

impl<'a> OpParser<'a> {
    /// Whether the region that comes next is that of a module inside an op with a foreign body.
    pub(super) fn at_foreign_module(&self) -> bool {
        self.enclosing.foreign && self.enclosing.op.is_some_and(|op| op.flags.has(Flags::SYMBOL_TABLE))
    }

    /// Reads such a region, or else keeps all its text in one op.
    pub(super) fn foreign_region(&mut self, arguments: &[Argument]) -> Result<Region> {
        self.enclosing.foreign = false;
        let checkpoint = self.checkpoint();
        let error = match self.on_trial(|parser| parser.region_of_ops(arguments)) {
            Ok(region) => return Ok(region),
            Err(error) => error,
        };
        let lacks_definition = matches!(error.kind(), ErrorKind::UnregisteredDialect(_) | ErrorKind::Undefined(_));
        // The syntax of other dialects changes between releases of MLIR.
        let is_in_core_dialect = self.enclosing.op.is_some_and(|op| matches!(op.dialect(), "builtin" | "func"));
        let is_final = *error.kind() == ErrorKind::Limit || self.recovery.lacks_known_alias(&error);
        if is_final || (is_in_core_dialect && !lacks_definition) {
            return Err(error);
        }
        self.restore(checkpoint);
        self.expect("{")?;
        let Some(end) = closing_brace(self.cursor) else { return Err(error) };
        if !lacks_definition {
            let warning = Diagnostic::warning("this module cannot be read, so it is kept as text");
            let warning = self.place(self.position(), warning).with_note(error.clone().into_note());
            self.warnings.push(warning);
        }

        let location = self.location_of(self.position());
        let ctx = self.ctx_mut();
        let mut state = OperationState::new(OperationName::of(ctx, VerbatimOp::INFO), location);
        state.set_attr(ctx, VerbatimOp::REASON_ATTR_NAME, StringAttr::get(ctx, error.message()));
        let op = state.create(ctx);
        let region = Region::new(ctx);
        let block = region.add_block(ctx);
        op.move_to_end(ctx, block);
        let start = std::mem::replace(&mut self.cursor, end);
        self.verbatim.push(PendingVerbatim { op, start, end: end.previous_end });
        self.expect("}")?;
        Ok(region)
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
        let source = self.cursor.source;
        let mut copied = self.cursor.offset;
        let indent = source[..copied].bytes().rev().take_while(|&byte| byte == b' ').count();
        let mut pieces = Vec::new();
        let text =
            |parser: &Self, text| Piece::Text(StringAttr::get(parser.ctx(), &dedent(text, indent))).store(parser.ctx());
        while self.cursor.offset < end {
            let before = self.cursor;
            let (text_end, piece) = if before.rest().starts_with(b"loc(") {
                (before.previous_end.max(copied), self.location_piece()?)
            } else {
                (before.offset, self.named_piece()?)
            };
            if let Some(piece) = piece {
                pieces.extend([text(self, &source[copied..text_end]), piece.store(self.ctx())]);
                copied = self.cursor.previous_end;
            }
        }
        pieces.push(text(self, &source[copied.min(end)..end]));
        Ok(pieces)
    }

    /// Steps over one token, and returns its value if it is an alias or starts the name of a resource.
    fn named_piece(&mut self) -> Result<Option<Piece>> {
        let token = self.cursor.any_token();
        if token == "dense_resource" && self.eat("<") {
            let resource = self.resource()?;
            self.expect(">")?;
            return Ok(Some(Piece::Resource(resource)));
        }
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

/// The brace that closes the region that `cursor` is at the top level of.
fn closing_brace(mut cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    let mut open = 0usize;
    while open > 0 || !cursor.at("}") {
        match cursor.any_token() {
            "" => return None,
            "{" => open += 1,
            "}" => open -= 1,
            _ => {}
        }
    }
    Some(cursor)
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
