//! Regions, blocks and their arguments.

use foldhash::HashMap;

use super::OpPrinter;
use crate::builtin::NamedAttribute;
use crate::traits::Terminator;
use crate::{Block, Location, Operation, Region, Value};

/// What [`OpPrinter::region_with`] prints of a region's entry block. The default is all that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegionStyle {
    hide_arguments: bool,
    hide_terminator: bool,
    label_empty_block: bool,
}

impl RegionStyle {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to print a label with the arguments. Without it, the op's syntax prints them before the region.
    #[must_use]
    pub fn entry_arguments(self, print: bool) -> Self {
        Self { hide_arguments: !print, ..self }
    }

    /// Whether to print the terminator. Without it, the op's parser adds it again.
    #[must_use]
    pub fn terminator(self, print: bool) -> Self {
        Self { hide_terminator: !print, ..self }
    }

    /// Whether a block with no ops gets a label, which tells it from no block at all. By default it does not.
    #[must_use]
    pub fn empty_block(self, print: bool) -> Self {
        Self { label_empty_block: print, ..self }
    }
}

impl OpPrinter<'_> {
    /// Prints `{ ... }`. The entry block has a label if it has arguments.
    pub fn region(&mut self, region: Region) {
        self.region_with(region, RegionStyle::new());
    }

    /// Prints `{ ... }` with no label for the entry block, whose [`argument`](Self::argument)s were printed before.
    pub fn region_without_arguments(&mut self, region: Region) {
        self.region_with(region, RegionStyle::new().entry_arguments(false));
    }

    pub(super) fn generic_region(&mut self, region: Region) {
        self.region_with(region, RegionStyle::new().empty_block(true));
    }

    /// Prints `{ ... }`, without the parts of the entry block that `style` leaves out.
    #[doc(alias = "printRegion")]
    pub fn region_with(&mut self, region: Region, style: RegionStyle) {
        let ctx = self.ctx;
        let owner = region.parent_op(ctx).and_then(|op| op.info(ctx));
        let outer_dialect = self.default_dialect;
        self.default_dialect = owner.map_or("", |info| info.default_dialect);
        self.write("{");
        if let Some((&entry, others)) = region.blocks(ctx).split_first() {
            self.entry_block(entry, style);
            self.later_blocks(region, others);
        }
        self.newline();
        self.write("}");
        self.default_dialect = outer_dialect;
    }

    /// Prints the name of a block.
    pub fn successor(&mut self, block: Block) {
        self.names.print_block(&mut self.printer, block);
    }

    /// Prints `%name: type {attrs}`, and the argument's location if locations are printed.
    pub fn argument(&mut self, argument: Value, attrs: &[NamedAttribute]) {
        let ctx = self.ctx;
        self.operand(argument);
        self.write(": ");
        self.ty(argument.ty(ctx));
        // MLIR does not look for aliases in these.
        if !attrs.is_empty() && self.survey.is_none() {
            self.write(" ");
            self.dictionary(attrs);
        }
        self.argument_location(argument.location(ctx));
    }

    /// Prints `%name`, and the argument's location if locations are printed.
    pub fn argument_without_type(&mut self, argument: Value) {
        self.operand(argument);
        self.argument_location(argument.location(self.ctx));
    }

    /// It is printed in full, and yet gets an alias.
    pub(super) fn argument_location(&mut self, location: Location) {
        if !self.options.debug_info {
            return;
        }
        if self.survey.is_some() {
            self.attribute(location);
        } else {
            self.write(" ");
            self.inline_location(location);
        }
    }

    fn entry_block(&mut self, entry: Block, style: RegionStyle) {
        let ctx = self.ctx;
        let shows_arguments = !style.hide_arguments && !entry.arguments(ctx).is_empty();
        if shows_arguments || (style.label_empty_block && entry.first_op(ctx).is_none()) {
            self.label(entry);
        }
        let hidden = match entry.last_op(ctx) {
            Some(last) if style.hide_terminator && last.has_trait::<Terminator>(ctx) => Some(last),
            _ => None,
        };
        self.ops(entry, hidden);
    }

    fn later_blocks(&mut self, region: Region, blocks: &[Block]) {
        if blocks.is_empty() {
            return;
        }
        let ctx = self.ctx;
        let mut predecessors = HashMap::<Block, Vec<Block>>::default();
        for &block in region.blocks(ctx) {
            for &successor in block.ops(ctx).flat_map(|op| op.successors(ctx)) {
                predecessors.entry(successor).or_default().push(block);
            }
        }
        for &block in blocks {
            self.label(block);
            self.predecessors(predecessors.get(&block).map_or(&[], Vec::as_slice));
            self.ops(block, None);
        }
    }

    fn ops(&mut self, block: Block, hidden: Option<Operation>) {
        self.indent += 1;
        for op in block.ops(self.ctx) {
            if self.outcome.is_err() || Some(op) == hidden {
                break;
            }
            self.newline();
            self.operation(op);
        }
        self.indent -= 1;
    }

    fn label(&mut self, block: Block) {
        self.newline();
        self.successor(block);
        if let arguments @ [_, ..] = block.arguments(self.ctx) {
            self.write("(");
            self.separated(arguments, |printer, &argument| printer.argument(argument, &[]));
            self.write(")");
        }
        self.write(":");
    }

    fn predecessors(&mut self, blocks: &[Block]) {
        match blocks.len() {
            0 => self.write("  // no predecessors"),
            1 => self.write("  // pred: "),
            count => write!(self, "  // {count} preds: "),
        }
        self.separated(blocks.iter().copied(), Self::successor);
    }
}
