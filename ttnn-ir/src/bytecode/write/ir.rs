//! Writing ops, blocks and regions, in three walks: to count references, to find isolated ops, and to emit.

use foldhash::HashMap;

use super::Writer;
use super::numbering::Numbering;
use super::properties::{Properties, SetId};
use crate::builtin::DictionaryAttr;
use crate::bytecode::use_order;
use crate::bytecode::wire::{Has, Output, Result, Section, since};
use crate::text::MAX_NESTING;
use crate::{AttrHandle, Attribute, Block, Context, Diagnostic, Operation, OperationName, Region, Use, Value};

/// A value or a block, as the region that holds it and its place there. Scope 0 is outside the file.
#[derive(Clone, Copy, Default)]
struct Place {
    scope: u32,
    index: u32,
}

/// A region that has blocks.
#[derive(Default)]
struct Scope {
    depth: usize,
    value_count: u32,
    /// The number of its first value.
    first_value: u32,
    /// Whether the walk for isolation is inside it.
    open: bool,
}

#[derive(Clone, Copy, Default)]
struct OpFacts {
    /// Its place in the file, counted from 1.
    position: u32,
    dictionary: Option<DictionaryAttr>,
    properties: Option<SetId>,
    /// Whether its regions use nothing from outside.
    isolated: bool,
}

#[derive(Clone, Copy, Default)]
struct BlockFacts {
    place: Place,
    op_count: u32,
}

/// All that decides the one dictionary that an op has before version 5.
type MergeKey<'a> = (OperationName, &'a [Option<Attribute>], Option<DictionaryAttr>);

pub(super) struct IrWriter<'a> {
    ctx: &'a Context,
    pub(super) writer: Writer<'a>,
    pub(super) op_names: Numbering<OperationName>,
    pub(super) properties: Properties<'a>,
    ops: Vec<OpFacts>,
    blocks: Vec<BlockFacts>,
    values: Vec<Place>,
    scopes: Vec<Scope>,
    merged: HashMap<MergeKey<'a>, Option<DictionaryAttr>>,
}

impl<'a> IrWriter<'a> {
    /// Counts all that `root` refers to, and checks that it stands alone.
    pub(super) fn survey(writer: Writer<'a>, root: Operation) -> Result<Self> {
        let ctx = writer.ctx();
        if !root.results(ctx).is_empty() {
            return Err(root.error(ctx, "has results, so it cannot be the top of a bytecode file"));
        }
        let mut this = Self {
            ctx,
            writer,
            op_names: Numbering::default(),
            properties: Properties::default(),
            ops: vec![OpFacts::default(); ctx.ir.op_count()],
            blocks: vec![BlockFacts::default(); ctx.ir.block_count()],
            values: vec![Place::default(); ctx.ir.value_count()],
            scopes: vec![Scope::default()],
            merged: HashMap::default(),
        };
        // Ties in the tables go by first mention, so the order is MLIR's: a whole region, then the last one inside it.
        let mut pending = Vec::new();
        this.count_op(root, 0, &mut pending)?;
        while let Some((region, depth)) = pending.pop() {
            this.count_region(region, depth, &mut pending)?;
        }
        this.properties.count_repeats(&mut this.writer);
        this.find_isolated(root, 0, &mut 0)?;
        Ok(this)
    }

    fn count_region(&mut self, region: Region, depth: usize, pending: &mut Vec<(Region, usize)>) -> Result<()> {
        let ctx = self.ctx;
        let scope = self.scopes.len() as u32;
        self.scopes.push(Scope { depth, ..Scope::default() });
        for (index, &block) in (0..).zip(region.blocks(ctx)) {
            for &argument in block.arguments(ctx) {
                self.writer.attribute(argument.location(ctx));
                self.count_value(argument, scope);
            }
            let mut op_count = 0;
            for op in block.ops(ctx) {
                self.count_op(op, scope, pending)?;
                op_count += 1;
            }
            self.blocks[block.id()] = BlockFacts { place: Place { scope, index }, op_count };
        }
        Ok(())
    }

    fn count_value(&mut self, value: Value, scope: u32) {
        let count = &mut self.scopes[scope as usize].value_count;
        self.values[value.id()] = Place { scope, index: *count };
        *count += 1;
        self.writer.ty(value.ty(self.ctx));
    }

    fn count_op(&mut self, op: Operation, scope: u32, pending: &mut Vec<(Region, usize)>) -> Result<()> {
        let ctx = self.ctx;
        let name = op.operation_name(ctx);
        if self.op_names.count(name.id(), 1).is_none() {
            if name.as_str(ctx) == "builtin.verbatim" {
                let message = "holds text that could not be read, and so cannot be written as bytecode";
                return Err(Diagnostic::error(message).at(ctx, op.origin(ctx)));
            }
            self.op_names.add(name, name.id(), self.writer.dialect_number(name.dialect(ctx)));
        }
        for &result in op.results(ctx) {
            self.count_value(result, scope);
        }
        let dictionary = self.dictionary(op);
        self.ops[op.id()].dictionary = dictionary;
        if let Some(dictionary) = dictionary {
            self.writer.attribute(dictionary);
        }
        self.ops[op.id()].properties = self.properties.count(&mut self.writer, op);
        self.writer.attribute(op.location(ctx));
        let depth = self.scopes[scope as usize].depth + 1;
        for &region in op.regions(ctx) {
            if depth > MAX_NESTING {
                return Err(op.error(ctx, format!("has regions that are nested more than {MAX_NESTING} deep")));
            }
            pending.push((region, depth));
        }
        self.writer.check().map_err(|error| error.for_op(ctx, op))
    }

    /// The op's discardable attributes, and before version 5 its properties too.
    fn dictionary(&mut self, op: Operation) -> Option<DictionaryAttr> {
        let ctx = self.ctx;
        let discardable = op.discardable_dictionary(self.ctx);
        let merges = self.writer.version() < since::PROPERTIES;
        let Some(info) = op.info(ctx).filter(|info| merges && !info.attributes.is_empty()) else { return discardable };
        *self.merged.entry((op.operation_name(ctx), op.slots(ctx), discardable)).or_insert_with(|| {
            let mut entries = info.inherent_attrs(ctx, op.slots(ctx));
            entries.extend(op.discardable_attrs(ctx));
            (!entries.is_empty()).then(|| DictionaryAttr::get(ctx, &entries))
        })
    }

    /// Numbers ops in the order of the file. Returns the depth of the outermost region that defines something which
    /// `op`, or an op inside it, uses.
    fn find_isolated(&mut self, op: Operation, scope: u32, position: &mut u32) -> Result<usize> {
        let ctx = self.ctx;
        *position += 1;
        self.ops[op.id()].position = *position;
        let mut outermost = usize::MAX;
        for operand in op.operands(ctx) {
            let home = &self.scopes[self.values[operand.id()].scope as usize];
            if !home.open {
                return Err(op.error(ctx, "uses a value that no region around it defines"));
            }
            outermost = outermost.min(home.depth);
        }
        if op.successors(ctx).iter().any(|block| scope == 0 || self.blocks[block.id()].place.scope != scope) {
            return Err(op.error(ctx, "branches to a block of another region"));
        }
        let mut reach = usize::MAX;
        for &region in op.regions(ctx) {
            let Some(inner) = self.scope_of(region) else { continue };
            self.scopes[inner].open = true;
            for nested in region.ops(ctx) {
                reach = reach.min(self.find_isolated(nested, inner as u32, position)?);
            }
            self.scopes[inner].open = false;
        }
        self.ops[op.id()].isolated = reach > self.scopes[scope as usize].depth;
        Ok(outermost.min(reach))
    }

    fn scope_of(&self, region: Region) -> Option<usize> {
        Some(self.blocks[region.entry_block(self.ctx)?.id()].place.scope as usize)
    }

    /// The IR section, which has the form of a block that holds only `root`.
    pub(super) fn emit(&mut self, root: Operation) -> Vec<u8> {
        self.writer.out.flagged(1, false);
        self.emit_op(root);
        self.emit_regions(root, 0);
        std::mem::take(&mut self.writer.out)
    }

    /// `next_value` is the first number that the regions around `op` leave free.
    fn emit_regions(&mut self, op: Operation, next_value: u32) {
        let regions = op.regions(self.ctx);
        if regions.is_empty() {
            return;
        }
        let isolated = self.ops[op.id()].isolated;
        self.writer.out.flagged(regions.len(), isolated);
        let start = self.writer.out.len();
        for &region in regions {
            self.emit_region(region, if isolated { 0 } else { next_value });
        }
        if isolated && self.writer.version() >= since::REGION_SECTIONS {
            let mut header = vec![Section::Ir as u8];
            header.size(self.writer.out.len() - start);
            self.writer.out.splice(start..start, header);
        }
    }

    fn emit_region(&mut self, region: Region, first_value: u32) {
        let blocks = region.blocks(self.ctx);
        self.writer.out.size(blocks.len());
        let Some(scope) = self.scope_of(region) else { return };
        self.scopes[scope].first_value = first_value;
        let value_count = self.scopes[scope].value_count;
        self.writer.out.varint(value_count.into());
        for &block in blocks {
            self.emit_block_header(block);
            for op in block.ops(self.ctx) {
                self.emit_op(op);
                self.emit_regions(op, first_value + value_count);
            }
        }
    }

    fn emit_block_header(&mut self, block: Block) {
        let ctx = self.ctx;
        let version = self.writer.version();
        let arguments = block.arguments(ctx);
        self.writer.out.flagged(self.blocks[block.id()].op_count as usize, !arguments.is_empty());
        if arguments.is_empty() {
            return;
        }
        self.writer.list(arguments, |writer, argument| {
            let ty = writer.number(argument.ty(ctx));
            let location = argument.location(ctx);
            let may_omit = version >= since::OPTIONAL_ARGUMENT_LOCATIONS;
            let located = !(may_omit && location.is_unknown(ctx));
            if may_omit {
                writer.out.flagged(ty, located)
            } else {
                writer.out.size(ty)
            }
            if located {
                writer.attribute(location);
            }
        });
        if version >= since::USE_ORDERS {
            let mask_at = self.writer.out.len();
            self.writer.out.push(0);
            self.writer.out[mask_at] = self.emit_use_orders(arguments).bits();
        }
    }

    /// Writes all of an op but its regions.
    fn emit_op(&mut self, op: Operation) {
        let ctx = self.ctx;
        self.writer.out.size(self.op_names.number(op.operation_name(ctx).id()).expect("every op was counted"));
        let mask_at = self.writer.out.len();
        self.writer.out.push(0);
        self.writer.attribute(op.location(ctx));
        let mut mask = if op.regions(ctx).is_empty() { Has::empty() } else { Has::REGIONS };
        if let Some(dictionary) = self.ops[op.id()].dictionary {
            mask |= Has::ATTRIBUTES;
            self.writer.attribute(dictionary);
        }
        if let Some(set) = self.ops[op.id()].properties {
            mask |= Has::PROPERTIES;
            let number = self.properties.number(&mut self.writer, set);
            self.writer.out.size(number);
        }
        let results = op.results(ctx);
        let operands = op.operands(ctx);
        let successors = op.successors(ctx);
        if !results.is_empty() {
            mask |= Has::RESULTS;
            self.writer.list(results, |writer, result| writer.ty(result.ty(ctx)));
        }
        if !operands.is_empty() {
            mask |= Has::OPERANDS;
            self.writer.list(operands, |writer, operand| {
                let Place { scope, index } = self.values[operand.id()];
                writer.out.varint((self.scopes[scope as usize].first_value + index).into());
            });
        }
        if !successors.is_empty() {
            mask |= Has::SUCCESSORS;
            self.writer.list(successors, |writer, block| writer.out.varint(self.blocks[block.id()].place.index.into()));
        }
        if self.writer.version() >= since::USE_ORDERS && !results.is_empty() {
            mask |= self.emit_use_orders(results);
        }
        self.writer.out[mask_at] = mask.bits();
    }

    /// Returns the bit for the mask, if it wrote any.
    fn emit_use_orders(&mut self, values: &[Value]) -> Has {
        let position = |operand: Use| match self.ops[operand.owner().id()].position {
            0 => None,
            op => Some(u64::from(op) << 32 | operand.index() as u64),
        };
        if use_order::write(self.ctx, values, position, &mut self.writer.out) { Has::USE_ORDERS } else { Has::empty() }
    }
}
