//! Reading files and regions one statement at a time, so that one which fails takes no other with it.
//!
//! An op that cannot be read is left out of the IR. Its results get names with no type, and its block is noted as one
//! with a gap, which the verifier makes allowance for.

use super::parser::{Offset, Result};
use super::record::{Alias, RegionNames, Statement};
use super::recovery::Mode;
use super::skip::Head;
use super::{Argument, OpParser};
use crate::op::Flags;
use crate::text::Item;
use crate::text::tokens::Token;
use crate::traits::Symbol;
use crate::{Block, Diagnostic, Operation, Region};

/// A region that is being read.
struct Body {
    region: Region,
    block: Block,
    /// The indentation of the op that has it.
    outer_indent: usize,
    /// The indentation of its first op that begins a line.
    inner_indent: Option<usize>,
    labels: Vec<usize>,
}

impl<'a> OpParser<'a> {
    /// Reads the whole file. The errors and the record are left in `self.recovery`.
    pub(super) fn tolerant_file(&mut self, max_errors: usize) -> Operation {
        let braces = self.cursor.ahead().map(|token| isize::from(token.text == "{") - isize::from(token.text == "}"));
        self.recovery.unclosed = braces.sum();
        self.recovery.mode = Mode::Tolerant;
        self.recovery.max_errors = max_errors;

        let region = Region::new(self.ctx_mut());
        let block = region.add_block(self.ctx_mut());
        if let Err(error) = self.top_level(block) {
            self.recovery.errors.push(super::as_syntax_error(error));
            self.recovery.gave_up = true;
        }
        let file = self.file;
        region.into_module(self.ctx_mut(), file)
    }

    fn top_level(&mut self, block: Block) -> Result<()> {
        self.open_scope();
        while let Some(first) = self.peek() {
            self.statement(block, |parser| parser.top_level_item(first, block))?;
        }
        self.report_undeclared_from(Offset(0))?;
        self.leave_scope(0..self.cursor.source.len(), false, Vec::new())?;
        self.resolve_locations()?;
        if self.recovery.errors.is_empty() {
            return self.fill_verbatim();
        }
        for pending in &self.verbatim {
            self.recovery.gaps.ops.insert(pending.op);
        }
        Ok(())
    }

    pub(super) fn tolerant_region(&mut self, arguments: &[Argument]) -> Result<Region> {
        let start = self.cursor.offset;
        self.expect("{")?;
        if arguments.is_empty() && self.eat("}") {
            self.recovery.region_end = self.cursor.previous_end;
            self.open_scope();
            self.leave_scope(start..self.cursor.previous_end, true, Vec::new())?;
            return Ok(Region::new(self.ctx_mut()));
        }
        self.body(start, arguments, &[])
    }

    /// Reads what follows the `{` at `start`. `untyped` are the names in a header that could not be read.
    pub(super) fn body(&mut self, start: usize, arguments: &[Argument], untyped: &[Token<'a>]) -> Result<Region> {
        self.descend()?;
        self.open_scope();
        for &name in untyped {
            self.define_untyped(name);
        }
        let region = Region::new(self.ctx_mut());
        let block = Block::new(self.ctx_mut());
        let mut body =
            Body { region, block, outer_indent: self.recovery.indent, inner_indent: None, labels: Vec::new() };
        if self.at("^") {
            self.label(&mut body, arguments)?;
        } else {
            region.push_block(self.ctx_mut(), block);
            for argument in arguments {
                self.add_argument(block, argument).or_else(|error| self.tolerate(error))?;
            }
        }
        let is_closed = self.statements(&mut body)?;

        let end = if self.peek().is_none() && !is_closed { self.cursor.offset } else { self.cursor.previous_end };
        self.recovery.region_end = end;
        self.recovery.indent = body.outer_indent;
        // Else a mistyped name would be taken for one that a later function defines.
        if self.recovery.mode == Mode::Tolerant && self.encloses(Flags::ISOLATED) {
            self.report_undeclared_from(Offset(start))?;
        }
        self.leave_scope(start..end, is_closed, body.labels)?;
        self.ascend();
        Ok(region)
    }

    pub(super) fn encloses(&self, flag: Flags) -> bool {
        self.enclosing.op.is_some_and(|op| op.flags.has(flag))
    }

    /// Reads up to the end of a region, and says whether that has its brace.
    fn statements(&mut self, body: &mut Body) -> Result<bool> {
        while let Some(first) = self.peek() {
            let indent = self.cursor.indentation();
            if first == b'^' {
                self.label(body, &[])?;
            } else if indent.is_some_and(|indent| self.lacks_closing_brace(body, indent)) {
                self.recovery.unclosed -= 1;
                self.recovery.gaps.blocks.insert(body.block);
                self.tolerate(self.unclosed_region())?;
                return Ok(false);
            } else if first == b'}' && !self.is_stray_brace(body, indent) {
                self.cursor.skip(1);
                return Ok(true);
            } else {
                body.inner_indent = body.inner_indent.or(indent);
                let block = body.block;
                self.statement(block, |parser| parser.operation(block))?;
            }
        }
        self.tolerate(self.unclosed_region())?;
        self.recovery.is_muted = true;
        // There is no telling where the region should have ended, and so where its ops belong.
        self.recovery.gaps.blocks.insert(body.block);
        self.recovery.gaps.ops.extend(body.region.ops(self.parser.ctx()));
        Ok(false)
    }

    /// Whether the line that is next, with this indentation, seems to be outside `body`.
    fn lacks_closing_brace(&self, body: &Body, indent: usize) -> bool {
        if self.recovery.mode != Mode::Tolerant || self.recovery.unclosed <= 0 {
            return false;
        }
        if self.at("}") {
            return indent < body.outer_indent;
        }
        if body.inner_indent.is_some_and(|inner| inner > body.outer_indent) {
            return indent <= body.outer_indent;
        }
        let is_symbol = self.head().info.is_some_and(|info| info.has_trait::<Symbol>());
        is_symbol && self.enclosing.op.is_some() && !self.encloses(Flags::SYMBOL_TABLE)
    }

    fn is_stray_brace(&self, body: &Body, indent: Option<usize>) -> bool {
        // One in the middle of a line is as far in as the op before it.
        let indent = indent.unwrap_or(self.recovery.indent);
        let is_among_ops = indent > body.outer_indent && body.inner_indent == Some(indent);
        self.recovery.mode == Mode::Tolerant && self.recovery.unclosed < 0 && is_among_ops
    }

    fn leave_scope(&mut self, span: std::ops::Range<usize>, is_closed: bool, labels: Vec<usize>) -> Result<()> {
        let Some(scope) = self.scopes.pop() else { return Ok(()) };
        let values = self.values.definitions_from(scope.values_before).collect();
        let default_dialect = self.enclosing.default_dialect;
        self.recovery.record.regions.push(RegionNames { span, is_closed, default_dialect, values, labels });
        self.values.forget_from(scope.values_before);

        let undefined = scope.blocks.iter().filter(|(_, (block, _))| block.region(self.ctx()).is_none());
        let mut undefined: Vec<_> = undefined.map(|(&name, &(block, position))| (position, name, block)).collect();
        undefined.sort_unstable_by_key(|&(position, ..)| position);
        for (position, name, block) in undefined {
            self.recovery.gaps.labels.insert(block);
            if !self.recovery.is_muted {
                self.tolerate(self.undefined_block(name, position))?;
            }
        }
        Ok(())
    }

    /// Starts the block whose label is next. `arguments` are those that the op has named for it already.
    fn label(&mut self, body: &mut Body, arguments: &[Argument]) -> Result<()> {
        let start = self.cursor;
        let budget = self.budget;
        let last = body.region.last_block(self.ctx());
        body.labels.push(start.offset);
        let error = match self.check_entry_label(arguments).and_then(|()| self.labelled_block(body.region)) {
            Ok(block) => {
                body.block = block;
                return Ok(());
            }
            Err(error) => error,
        };
        self.tolerate(error)?;
        self.budget.return_to_depth_of(budget);
        body.block = match body.region.last_block(self.ctx()) {
            Some(block) if Some(block) != last => block,
            _ => body.region.add_block(self.ctx_mut()),
        };
        self.recovery.gaps.blocks.insert(body.block);
        self.recovery.gaps.labels.insert(body.block);
        for argument in arguments {
            self.add_argument(body.block, argument).or_else(|error| self.tolerate(error))?;
        }
        if !self.recovery.gave_up {
            self.cursor = start;
            self.skip_label();
        }
        Ok(())
    }

    /// Runs `read` on the op or the alias that is next, and steps over it if that fails.
    fn statement(&mut self, block: Block, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.count_lines_to(self.position());
        let indent = self.cursor.indentation();
        self.recovery.indent = indent.unwrap_or(self.recovery.indent);
        let head = self.head();
        let checkpoint = self.checkpoint();
        let previous = block.last_op(self.ctx());

        let outcome = read(self);
        let made = block.last_op(self.ctx()).filter(|&last| Some(last) != previous);
        let Err(error) = outcome.and_then(|()| self.check_opening_brace(made)) else {
            self.record(&head, made, true);
            return Ok(());
        };
        self.tolerate(error)?;
        self.unwind(&checkpoint);
        if let Some(op) = made {
            op.detach(self.ctx_mut());
        }
        if head.alias.is_none() {
            self.recovery.gaps.blocks.insert(block);
        }
        // What failed may be the end of the op before it.
        if let Some(previous) = previous
            && indent.is_none()
        {
            self.recovery.gaps.ops.insert(previous);
            self.recovery.untyped.extend(previous.results(self.parser.ctx()));
        }
        if !self.recovery.gave_up {
            self.skip_statement(&head)?;
        }
        self.record(&head, None, false);
        Ok(())
    }

    /// A function that has lost its `{` reads as a declaration, with its ops after it.
    fn check_opening_brace(&self, op: Option<Operation>) -> std::result::Result<(), Diagnostic> {
        let ctx = self.ctx();
        let last_region = op.and_then(|op| op.regions(ctx).last());
        let lacks_body = last_region.is_some_and(|region| region.entry_block(ctx).is_none());
        if lacks_body && self.recovery.mode == Mode::Tolerant && self.at_body_without_brace() {
            return Err(self.expected("'{'"));
        }
        Ok(())
    }

    fn record(&mut self, head: &Head<'a>, op: Option<Operation>, was_read: bool) {
        let span = head.start..self.cursor.previous_end.max(head.start);
        if let Some(name) = head.alias {
            let value = if was_read { self.alias_named(name.text) } else { None };
            self.recovery.record.aliases.push(Alias { span, value });
        } else if let Some(name) = head.name.filter(|name| name.end() <= span.end) {
            let info = op.map_or(head.info, |op| op.info(self.ctx()));
            self.recovery.record.statements.push(Statement { span, name: name.span(), info, op });
        }
    }

    fn alias_named(&self, name: &str) -> Option<Item> {
        match name.strip_prefix('#') {
            Some(name) => Some(self.attributes.aliases.get(name)?.value.into()),
            None => Some(self.types.aliases.get(&name[1..])?.value.into()),
        }
    }
}
