//! Reading ops, blocks and regions.
//!
//! An op is made before the ops in its regions, so uses arise in the order that the format takes for the default.

use std::ops::Range;

use foldhash::HashMap;

use super::tables::{StoredName, Tables};
use super::{DUMP_GENERIC_TEXT, Reader, from_another_revision};
use crate::builtin::{DictionaryAttr, NamedAttribute};
use crate::bytecode::use_order::{self, StoredOrder};
use crate::bytecode::wire::{Has, Input, Result, Section, since};
use crate::ir::OpParts;
use crate::text::MAX_NESTING;
use crate::{
    AttrHandle, Attribute, Block, Context, Diagnostic, ErrorKind, Location, Operation, OperationName, Region, Type,
    Value, bail,
};

#[derive(Clone, Copy)]
enum Slot {
    Unseen,
    /// Used before its definition, through this placeholder.
    Awaited(Value),
    Defined(Value),
}

/// The region that is being read.
struct Scope<'b> {
    blocks: &'b [Block],
    /// Where value number 0 is in `IrReader::values`.
    origin: usize,
    /// The slots of the values that it has yet to define.
    undefined: Range<usize>,
    depth: usize,
}

/// All that decides the attributes of an op.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct AttributeSources {
    name: u32,
    dictionary: Option<DictionaryAttr>,
    properties: Option<u32>,
}

#[derive(Clone, Default)]
struct Attributes {
    /// A part of `IrReader::slots`.
    slots: Range<usize>,
    discardable: Option<DictionaryAttr>,
}

/// The lists of one op, reused for the next.
#[derive(Default)]
struct Buffers {
    result_types: Vec<Type>,
    operands: Vec<Value>,
    successors: Vec<Block>,
    regions: Vec<Region>,
}

struct IrReader<'a> {
    ctx: &'a mut Context,
    tables: &'a Tables<'a>,
    input: Input<'a>,
    /// The values of the regions that are open, outermost first.
    values: Vec<Slot>,
    /// Each region, block and value takes a byte, so all that are announced cannot outnumber the bytes.
    unclaimed_bytes: usize,
    attributes: HashMap<AttributeSources, Attributes>,
    slots: Vec<Option<Attribute>>,
    orders: Vec<(Value, StoredOrder<'a>)>,
    buffers: Buffers,
}

/// Reads the ops at the top of the file into `block`.
pub(super) fn read<'a>(ctx: &'a mut Context, tables: &'a Tables<'a>, input: Input<'a>, block: Block) -> Result<()> {
    let mut reader = IrReader {
        ctx,
        tables,
        input,
        values: Vec::new(),
        unclaimed_bytes: input.rest().len(),
        attributes: HashMap::default(),
        slots: Vec::new(),
        orders: Vec::new(),
        buffers: Buffers::default(),
    };
    reader.block(block, &mut Scope { blocks: &[], origin: 0, undefined: 0..0, depth: 0 })?;
    reader.input.finish("the IR")?;
    for (value, order) in reader.orders {
        order.apply(reader.ctx, value)?;
    }
    Ok(())
}

impl IrReader<'_> {
    #[inline]
    fn parts(&self) -> Reader<'_> {
        Reader::new(self.ctx, self.tables, self.input)
    }

    #[inline]
    fn attribute<A: AttrHandle>(&mut self) -> Result<A> {
        let index = self.input.varint()?;
        self.parts().attribute_at(index)
    }

    fn claim(&mut self, count: u64) -> Result<usize> {
        let count = self.input.check_count(count)?;
        let left = self.unclaimed_bytes.checked_sub(count);
        self.unclaimed_bytes = left.ok_or_else(|| self.input.error("more is announced than the file can hold"))?;
        Ok(count)
    }

    fn regions(&mut self, op: Operation, isolated: bool, outer: &Scope<'_>) -> Result<()> {
        if outer.depth >= MAX_NESTING {
            let error = self.input.error(format_args!("regions are nested more than {MAX_NESTING} deep"));
            return Err(error.with_kind(ErrorKind::Limit));
        }
        let mut after = None;
        if isolated && self.tables.version >= since::REGION_SECTIONS {
            let section = self.input.section(Section::Ir)?;
            after = Some(std::mem::replace(&mut self.input, section));
        }
        let origin = if isolated { self.values.len() } else { outer.origin };
        for index in 0..op.regions(self.ctx).len() {
            self.region(op.regions(self.ctx)[index], origin, outer.depth + 1)?;
        }
        if let Some(after) = after {
            self.input.finish("an op's section")?;
            self.input = after;
        }
        Ok(())
    }

    fn region(&mut self, region: Region, origin: usize, depth: usize) -> Result<()> {
        let block_count = self.input.varint()?;
        if block_count == 0 {
            return Ok(());
        }
        let value_count = self.input.varint()?;
        let blocks: Vec<Block> = (0..self.claim(block_count)?).map(|_| region.add_block(self.ctx)).collect();
        let start = self.values.len();
        let end = start + self.claim(value_count)?;
        self.values.resize(end, Slot::Unseen);
        let mut scope = Scope { blocks: &blocks, origin, undefined: start..end, depth };
        for &block in &blocks {
            self.block(block, &mut scope)?;
        }
        if self.values[scope.undefined].iter().any(|slot| matches!(slot, Slot::Awaited(_))) {
            return Err(self.input.error("a value is used but never defined"));
        }
        self.values.truncate(start);
        Ok(())
    }

    fn block(&mut self, block: Block, scope: &mut Scope<'_>) -> Result<()> {
        let (op_count, has_arguments) = self.input.flagged()?;
        if has_arguments {
            self.arguments(block, scope)?;
        }
        for _ in 0..op_count {
            let (op, isolated) = self.op(scope)?;
            op.move_to_end(self.ctx, block);
            if let Some(isolated) = isolated {
                self.regions(op, isolated, scope)?;
            }
        }
        Ok(())
    }

    fn arguments(&mut self, block: Block, scope: &mut Scope<'_>) -> Result<()> {
        let unknown = Location::unknown(self.ctx);
        let always_located = self.tables.version < since::OPTIONAL_ARGUMENT_LOCATIONS;
        for _ in 0..self.input.count()? {
            let (ty, located) = self.tables.flagged_since(since::OPTIONAL_ARGUMENT_LOCATIONS, &mut self.input)?;
            let ty: Type = self.parts().entry(ty)?;
            let location = if located || always_located { self.attribute()? } else { unknown };
            let argument = block.add_argument(self.ctx, ty, location);
            self.define(argument, scope)?;
        }
        if self.tables.version >= since::USE_ORDERS && self.input.byte()? != 0 {
            let arguments = block.arguments(self.ctx);
            let orders = use_order::read(&mut self.input, arguments.len())?;
            self.orders.extend(orders.into_iter().map(|(index, order)| (arguments[index], order)));
        }
        Ok(())
    }

    /// Reads an op but for the contents of its regions. If it has any, also says whether they are isolated.
    fn op(&mut self, scope: &mut Scope<'_>) -> Result<(Operation, Option<bool>)> {
        let name_index = self.input.varint()?;
        let name = self.input.look_up(&self.tables.op_names, name_index, "op name")?.name;
        let mask = Has::from_bits_truncate(self.input.byte()?);
        let location = self.attribute()?;
        let attributes = self.attributes(name_index as u32, mask, location)?;
        self.lists(mask, scope)?;
        let mut orders = None;
        if mask.contains(Has::USE_ORDERS) && self.tables.version >= since::USE_ORDERS {
            orders = Some(use_order::read(&mut self.input, self.buffers.result_types.len())?);
        }
        self.buffers.regions.clear();
        let mut isolated = None;
        if mask.contains(Has::REGIONS) {
            let (count, flag) = self.input.flagged()?;
            let count = self.claim(count)?;
            self.buffers.regions.extend((0..count).map(|_| Region::new(self.ctx)));
            isolated = (count > 0).then_some(flag);
        }
        let Buffers { result_types, operands, successors, regions } = &self.buffers;
        let slots = &self.slots[attributes.slots];
        let attributes = attributes.discardable;
        let op =
            OpParts { name, location, operands, result_types, slots, attributes, regions, successors }.create(self.ctx);
        for index in 0..self.buffers.result_types.len() {
            self.define(op.results(self.ctx)[index], scope)?;
        }
        if let Some(orders) = orders {
            self.orders.extend(orders.into_iter().map(|(index, order)| (op.results(self.ctx)[index], order)));
        }
        Ok((op, isolated))
    }

    /// Reads result types, operands and successors into the buffers.
    fn lists(&mut self, mask: Has, scope: &Scope<'_>) -> Result<()> {
        let count = |input: &mut Input<'_>, part| if mask.contains(part) { input.count() } else { Ok(0) };
        self.buffers.result_types.clear();
        for _ in 0..count(&mut self.input, Has::RESULTS)? {
            let index = self.input.varint()?;
            let ty = self.parts().entry(index)?;
            self.buffers.result_types.push(ty);
        }
        self.buffers.operands.clear();
        for _ in 0..count(&mut self.input, Has::OPERANDS)? {
            let operand = self.operand(scope)?;
            self.buffers.operands.push(operand);
        }
        self.buffers.successors.clear();
        for _ in 0..count(&mut self.input, Has::SUCCESSORS)? {
            self.buffers.successors.push(*self.input.entry(scope.blocks, "block")?);
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self, scope: &Scope<'_>) -> Result<Value> {
        let number = self.input.varint()?;
        match *self.input.look_up(&self.values[scope.origin..], number, "value")? {
            Slot::Defined(value) | Slot::Awaited(value) => Ok(value),
            Slot::Unseen => {
                let ty = crate::builtin::NoneType::new(self.ctx);
                let placeholder = Value::placeholder(self.ctx, ty.into());
                self.values[scope.origin + number as usize] = Slot::Awaited(placeholder);
                Ok(placeholder)
            }
        }
    }

    #[inline]
    fn define(&mut self, value: Value, scope: &mut Scope<'_>) -> Result<()> {
        let slot =
            scope.undefined.next().ok_or_else(|| self.input.error("there are more values than were announced"))?;
        if let Slot::Awaited(placeholder) = std::mem::replace(&mut self.values[slot], Slot::Defined(value)) {
            let uses: Vec<_> = placeholder.uses(self.ctx).collect();
            value.set_use_order(self.ctx, &uses);
        }
        Ok(())
    }

    /// Reads an op's references to its dictionary and its properties. Most ops repeat those of an earlier one.
    fn attributes(&mut self, name: u32, mask: Has, location: Location) -> Result<Attributes> {
        let dictionary = if mask.contains(Has::ATTRIBUTES) { Some(self.attribute()?) } else { None };
        let mut properties = None;
        if mask.contains(Has::PROPERTIES) {
            let index = self.input.varint()?;
            self.input.look_up(&self.tables.properties, index, "set of properties")?;
            properties = Some(index as u32);
        }
        let sources = AttributeSources { name, dictionary, properties };
        if let Some(known) = self.attributes.get(&sources) {
            return Ok(known.clone());
        }
        let attributes = self.decode_attributes(sources).map_err(|error| {
            let note = Diagnostic::note("the op was made from here").at(self.ctx, location);
            if note.position().is_some() { error.with_note(note) } else { error }
        })?;
        self.attributes.insert(sources, attributes.clone());
        Ok(attributes)
    }

    fn decode_attributes(&mut self, sources: AttributeSources) -> Result<Attributes> {
        let ctx = &*self.ctx;
        let StoredName { name, was_registered } = self.tables.op_names[sources.name as usize];
        check_allowed(ctx, name)?;
        let info = name.info(ctx);
        let start = self.slots.len();
        self.slots.resize(start + info.map_or(1, |info| info.attributes.len()), None);
        let slots = &mut self.slots[start..];

        if let Some(index) = sources.properties {
            let mut reader = Reader::new(ctx, self.tables, self.tables.properties[index as usize]);
            let decoded = match (info, was_registered) {
                (Some(info), true) => reader.slots(info, slots).and_then(|()| reader.input.finish("the list")),
                (Some(info), false) => info.slots_from_attr(ctx, reader.attribute()?, slots),
                (None, false) => reader.attribute().map(|attr| slots[0] = Some(attr)),
                (None, true) => bail!(
                    "'{}' is not registered, and bytecode from version 5 on stores properties without their names; {DUMP_GENERIC_TEXT}",
                    name.as_str(ctx).escape_debug()
                ),
            };
            decoded.map_err(|cause| {
                let error =
                    Diagnostic::error("has properties that do not fit its definition").for_op_named(name.as_str(ctx));
                from_another_revision(error).with_note(Diagnostic::note(cause.message()))
            })?;
        }

        let mut discardable = sources.dictionary;
        if let (Some(info), Some(dictionary)) = (info, sources.dictionary) {
            let entries = dictionary.value(ctx);
            self.tables.charge_copy(&self.input, size_of_val(entries))?;
            let mut others: Vec<NamedAttribute> = Vec::new();
            for &entry in entries {
                match info.slot_of(entry.name.value(ctx)) {
                    Some(slot) => slots[slot] = Some(entry.value),
                    None => others.push(entry),
                }
            }
            discardable = (!others.is_empty()).then(|| DictionaryAttr::get(ctx, &others));
        }
        if let Some(info) = info {
            info.populate_defaults(ctx, slots);
        }
        Ok(Attributes { slots: start..self.slots.len(), discardable })
    }
}

fn check_allowed(ctx: &Context, name: OperationName) -> Result<()> {
    let text = name.as_str(ctx);
    let dialect = name.dialect(ctx);
    match name.info(ctx) {
        Some(_) => Ok(()),
        None if ctx.has_dialect(dialect) => {
            let error = Diagnostic::error(ctx.no_such_op(text)).for_op_named(&text.escape_debug().to_string());
            Err(from_another_revision(error).with_kind(ErrorKind::Undefined(text.to_owned())))
        }
        None if ctx.allows_unregistered_dialects() => Ok(()),
        None => {
            let message = format!(
                "'{}' belongs to an unregistered dialect; to keep it as it is, use --allow-unregistered-dialect",
                text.escape_debug()
            );
            Err(Diagnostic::error(message).with_kind(ErrorKind::UnregisteredDialect(dialect.to_owned())))
        }
    }
}
