//! Going back to before a region or an op that could not be read.

use super::OpParser;
use super::memo::Budget;
use super::ops::Enclosing;
use super::parser::Offset;
use crate::text::cursor::Cursor;

/// What reading a region changes in a parser. The numbers are the lengths of its lists.
pub(super) struct Checkpoint<'a> {
    cursor: Cursor<'a>,
    budget: Budget,
    enclosing: Enclosing,
    scopes: usize,
    values: usize,
    op_locations: usize,
    argument_locations: usize,
    verbatim: usize,
    warnings: usize,
}

impl<'a> OpParser<'a> {
    pub(super) fn checkpoint(&self) -> Checkpoint<'a> {
        Checkpoint {
            cursor: self.cursor,
            budget: self.budget,
            enclosing: self.enclosing,
            scopes: self.scopes.len(),
            values: self.values.count(),
            op_locations: self.op_locations.len(),
            argument_locations: self.argument_locations.len(),
            verbatim: self.verbatim.len(),
            warnings: self.warnings.len(),
        }
    }

    /// Leaves the regions and the op that an error was in, and keeps all else that was learned since `checkpoint`.
    pub(super) fn unwind(&mut self, checkpoint: &Checkpoint<'a>) {
        self.budget.return_to_depth_of(checkpoint.budget);
        self.enclosing = checkpoint.enclosing;
        if let Some(outermost) = self.scopes.get(checkpoint.scopes) {
            self.values.forget_from(outermost.values_before);
            self.values.forget_uses_from(Offset(checkpoint.cursor.offset));
            self.scopes.truncate(checkpoint.scopes);
        }
    }

    /// The ops that were made since then stay in the context, in a region that nothing holds.
    pub(super) fn restore(&mut self, checkpoint: Checkpoint<'a>) {
        self.cursor = checkpoint.cursor;
        self.budget = checkpoint.budget;
        self.enclosing = checkpoint.enclosing;
        self.scopes.truncate(checkpoint.scopes);
        self.values.forget_from(checkpoint.values);
        self.values.forget_uses_from(Offset(checkpoint.cursor.offset));
        self.op_locations.truncate(checkpoint.op_locations);
        self.argument_locations.truncate(checkpoint.argument_locations);
        self.verbatim.truncate(checkpoint.verbatim);
        self.warnings.truncate(checkpoint.warnings);
    }
}
