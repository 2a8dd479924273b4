//! Regions, blocks and their arguments.

use foldhash::HashMap;

use super::OpPrinter;
use crate::builtin::NamedAttribute;
use crate::{Block, Location, Region, Value};

impl OpPrinter<'_> {
    /// Prints `{ ... }`. The entry block has a label if it has arguments.
    pub fn region(&mut self, region: Region) {
        let ctx = self.ctx;
        self.blocks(region, region.entry_block(ctx).is_some_and(|entry| !entry.arguments(ctx).is_empty()));
    }

    /// Prints `{ ... }` with no label for the entry block, whose [`argument`](Self::argument)s were printed before.
    pub fn region_without_arguments(&mut self, region: Region) {
        self.blocks(region, false);
    }

    /// An empty entry block gets a label too, which tells it from no block at all.
    pub(super) fn generic_region(&mut self, region: Region) {
        let ctx = self.ctx;
        let needs_label = |entry: Block| !entry.arguments(ctx).is_empty() || entry.first_op(ctx).is_none();
        self.blocks(region, region.entry_block(ctx).is_some_and(needs_label));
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

    /// It is printed in full, and yet gets an alias.
    pub(super) fn argument_location(&mut self, location: Location) {
        if !self.options.debug_info {
        } else if self.survey.is_some() {
            self.attribute(location);
        } else {
            self.write(" ");
            self.inline_location(location);
        }
    }

    fn blocks(&mut self, region: Region, label_entry: bool) {
        let (ctx, blocks) = (self.ctx, region.blocks(self.ctx));
        let default_dialect = region.parent_op(ctx).and_then(|op| op.info(ctx)).map_or("", |info| info.default_dialect);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, default_dialect);
        let mut predecessors = HashMap::<Block, Vec<Block>>::default();
        for &block in blocks.iter().filter(|_| blocks.len() > 1) {
            for &successor in block.ops(ctx).flat_map(|op| op.successors(ctx)) {
                predecessors.entry(successor).or_default().push(block);
            }
        }
        self.write("{");
        for (index, &block) in blocks.iter().enumerate() {
            if index > 0 || label_entry {
                self.label(block);
            }
            if index > 0 {
                self.predecessors(predecessors.get(&block).map_or(&[], |blocks| blocks));
            }
            self.ops(block);
        }
        self.newline();
        self.write("}");
        self.default_dialect = outer_dialect;
    }

    fn ops(&mut self, block: Block) {
        self.indent += 1;
        for op in block.ops(self.ctx) {
            if self.outcome.is_err() {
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
            self.separated(arguments, |p, &argument| p.argument(argument, &[]));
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
