//! Making ops.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::storage::{OpData, Owner, Span};
use super::{Block, IrMapping, Operation, OperationName, Region, Value};
use crate::builtin::{DictionaryAttr, NamedAttribute, StringAttr};
use crate::op::{Layout, sizes_attr};
use crate::{AttrHandle, Attribute, Context, Location, Type};

/// All that an op is made of, borrowed, so that a reader can reuse its buffers.
#[derive(Clone, Copy)]
pub(crate) struct OpParts<'a> {
    pub(crate) name: OperationName,
    pub(crate) location: Location,
    pub(crate) operands: &'a [Value],
    pub(crate) result_types: &'a [Type],
    /// As [`Operation::slots`] gives them. Those left out are empty.
    pub(crate) slots: &'a [Option<Attribute>],
    /// Discardable attributes only.
    pub(crate) attributes: Option<DictionaryAttr>,
    pub(crate) regions: &'a [Region],
    pub(crate) successors: &'a [Block],
}

/// The context settles whenever this many more ops have been made.
const OPS_PER_SETTLING: usize = 256;

impl OpParts<'_> {
    /// Makes the op, in no block, and fills in its defaults. A region that already has an owner is copied.
    #[inline]
    pub(crate) fn create(self, ctx: &mut Context) -> Operation {
        #[cfg(debug_assertions)]
        self.assert_belongs_to(ctx);
        if ctx.ir.ops.len().is_multiple_of(OPS_PER_SETTLING) {
            ctx.settle();
        }
        if self.regions.is_empty() && self.successors.is_empty() {
            self.create_plain(ctx)
        } else {
            self.create_with_extras(ctx)
        }
    }

    fn create_with_extras(&self, ctx: &mut Context) -> Operation {
        let regions = unowned_regions(ctx, self.regions);
        let op = self.create_plain(ctx);
        let ir = &mut ctx.ir;
        for &region in &regions {
            ir.regions[region].parent = Some(op);
        }
        ir.extras_mut(op).regions = Span::append(&mut ir.op_regions, &regions);
        ir.extras_mut(op).successors = ir.new_successors(op, self.successors);
        op
    }

    /// Leaves out the regions and the successors.
    fn create_plain(&self, ctx: &mut Context) -> Operation {
        let attributes = self.attributes.filter(|dictionary| !dictionary.value(ctx).is_empty());
        let properties = self.store_properties(ctx);
        let ir = &mut ctx.ir;
        let op = ir.ops.handle(ir.ops.len());
        let results = Span::new(ir.values.len(), self.result_types.len());
        for (index, &ty) in self.result_types.iter().enumerate() {
            ir.new_value(ty, Owner::Op(op), index);
        }
        let operands = ir.new_operands(op, self.operands);
        ir.ops.push(OpData {
            order: 0,
            name: self.name,
            location: self.location,
            origin: None,
            attributes,
            block: None,
            previous: None,
            next: None,
            operands,
            results,
            first_property: properties.start,
            property_count: properties.len.try_into().expect("an op has fewer than 2^16 attribute fields"),
            erased: false,
            extras: None,
        })
    }

    fn store_properties(&self, ctx: &mut Context) -> Span {
        let given = |slot: usize| self.slots.get(slot).copied().flatten();
        let Some(info) = self.name.info(ctx) else { return Span::append(&mut ctx.ir.properties, &[given(0)]) };
        let properties = Span::new(ctx.ir.properties.len(), info.attributes.len());
        for (slot, field) in info.attributes.iter().enumerate() {
            let value = match given(slot) {
                None if !field.is_optional => field.default(ctx),
                value => value,
            };
            ctx.ir.properties.push(value);
        }
        // As in MLIR, segment sizes start as zeros, so an op with no operands need not state them.
        if self.operands.is_empty()
            && let Layout::Segments(slot) = info.operand_layout
            && given(slot).is_none()
        {
            let zeros = sizes_attr(ctx, info.operands.iter().map(|_| 0));
            ctx.ir.properties[properties.start as usize + slot] = Some(zeros);
        }
        properties
    }

    /// Looks up the handles that making the op would only copy, which panics on one from another context.
    #[cfg(debug_assertions)]
    fn assert_belongs_to(self, ctx: &Context) {
        for ty in self.result_types {
            ty.data(ctx);
        }
        for attr in self.slots.iter().flatten() {
            attr.data(ctx);
        }
        Attribute::from(self.location).data(ctx);
    }
}

/// `regions`, with a copy in place of each that has an owner or is given twice.
fn unowned_regions(ctx: &mut Context, regions: &[Region]) -> SmallVec<[Region; 2]> {
    let mut seen = HashSet::default();
    let mut unowned = SmallVec::new();
    for &region in regions {
        let is_repeated = regions.len() > 1 && !seen.insert(region);
        if is_repeated || region.parent_op(ctx).is_some() {
            unowned.push(region.duplicate(ctx, &mut IrMapping::new()));
        } else {
            unowned.push(region);
        }
    }
    unowned
}

/// The parts of an op that does not exist yet: for hand-written parsers, and for ops with no Rust definition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OperationState {
    /// What op it is.
    pub name: OperationName,
    /// Its location.
    pub location: Location,
    /// All its operands.
    pub operands: Vec<Value>,
    /// The types of all its results.
    pub result_types: Vec<Type>,
    /// Attributes of both kinds: those that the op's definition names become properties. Of two with one name, the
    /// later wins.
    pub attributes: Vec<NamedAttribute>,
    /// Its regions.
    pub regions: Vec<Region>,
    /// The blocks that it may branch to.
    pub successors: Vec<Block>,
    /// Properties by slot, which `attributes` override.
    pub(crate) slots: Vec<Option<Attribute>>,
}

impl OperationState {
    /// A state with nothing but a name and a location.
    pub fn new(name: OperationName, location: Location) -> Self {
        Self {
            name,
            location,
            operands: Vec::new(),
            result_types: Vec::new(),
            attributes: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            slots: Vec::new(),
        }
    }

    /// Empties it for another op, and keeps its buffers.
    pub(crate) fn reset(&mut self, name: OperationName, location: Location) {
        self.name = name;
        self.location = location;
        self.operands.clear();
        self.result_types.clear();
        self.attributes.clear();
        self.regions.clear();
        self.successors.clear();
        self.slots.clear();
    }

    /// Adds to [`attributes`](Self::attributes).
    pub fn set_attr(&mut self, ctx: &Context, name: &str, value: impl Into<Attribute>) {
        self.attributes.push(NamedAttribute { name: StringAttr::get(ctx, name), value: value.into() });
    }

    /// Makes the op, in no block, without verifying it.
    pub fn create(&self, ctx: &mut Context) -> Operation {
        if self.attributes.is_empty() {
            return self.parts(&self.slots, None).create(ctx);
        }
        self.create_with_attributes(ctx)
    }

    fn create_with_attributes(&self, ctx: &mut Context) -> Operation {
        let info = self.name.info(ctx);
        let mut slots = SmallVec::<[Option<Attribute>; 24]>::from_slice(&self.slots);
        slots.resize(info.map_or(1, |info| info.attributes.len()), None);
        let mut discardable = Vec::new();
        for &entry in &self.attributes {
            match info.and_then(|info| info.slot_of(entry.name.value(ctx))) {
                Some(slot) => slots[slot] = Some(entry.value),
                None => discardable.push(entry),
            }
        }
        discardable.reverse();
        discardable.sort_by_key(|entry| Attribute::from(entry.name).id());
        discardable.dedup_by_key(|entry| entry.name);
        let dictionary = (!discardable.is_empty()).then(|| DictionaryAttr::get(ctx, &discardable));
        self.parts(&slots, dictionary).create(ctx)
    }

    fn parts<'a>(&'a self, slots: &'a [Option<Attribute>], attributes: Option<DictionaryAttr>) -> OpParts<'a> {
        OpParts {
            name: self.name,
            location: self.location,
            operands: &self.operands,
            result_types: &self.result_types,
            slots,
            attributes,
            regions: &self.regions,
            successors: &self.successors,
        }
    }
}
