//! The body of every builder.

use smallvec::SmallVec;

use super::groups::Groups;
use super::nested::{flatten, sizes_attr};
use super::{Arity, Layout, Op, OpInfo, RawAdaptor};
use crate::attribute::Deferred;
use crate::builtin::{DenseI32ArrayAttr, UnitAttr};
use crate::ir::{OpParts, ValueSource};
use crate::{
    AttrHandle, Attribute, Block, Builder, Context, Diagnostic, IntoValue, Operation, OperationName, Plain, Region,
    Type, Value,
};

/// The state of a builder's required field once it is set. Before, the state is a type named after the field.
pub enum Set {}

/// Holds for [`Set`] alone, so that the error for any other state names the field.
#[diagnostic::on_unimplemented(
    message = "the required field `{Self}` is not set",
    label = "call the setter of that name before this"
)]
pub trait Given {}

#[diagnostic::do_not_recommend]
impl Given for Set {}

/// Items by the index of their field, in whatever order the setters were called.
struct Grouped<T>(Vec<(usize, T)>);

impl<T> Grouped<T> {
    fn set(&mut self, group: usize, items: impl IntoIterator<Item = T>) {
        self.0.retain(|(other, _)| *other != group);
        self.0.extend(items.into_iter().map(|item| (group, item)));
    }

    fn in_order(&mut self) -> impl Iterator<Item = T> + '_ {
        self.0.sort_by_key(|(group, _)| *group);
        self.0.drain(..).map(|(_, item)| item)
    }

    fn store_sizes(&self, ctx: &Context, groups: Groups, slots: &mut [Option<Attribute>]) {
        if let Layout::Segments(slot) = groups.layout {
            let mut sizes = vec![0; groups.fields.len()];
            for (group, _) in &self.0 {
                sizes[*group] += 1;
            }
            slots[slot] = Some(DenseI32ArrayAttr::get(ctx, &sizes).into());
        }
    }
}

/// The fields of an op that is being built.
#[doc(hidden)]
pub struct Assembly {
    info: &'static OpInfo,
    operands: Grouped<ValueSource>,
    results: Grouped<Type>,
    attributes: Vec<(usize, Option<Deferred>)>,
    regions: Grouped<Region>,
    successors: Grouped<Block>,
}

/// What is known of an op before its result types are.
struct Inputs {
    operands: SmallVec<[Value; 8]>,
    slots: SmallVec<[Option<Attribute>; 16]>,
    regions: Vec<Region>,
}

#[doc(hidden)]
impl Assembly {
    pub fn new(info: &'static OpInfo) -> Self {
        Self {
            info,
            operands: Grouped(Vec::new()),
            results: Grouped(Vec::new()),
            attributes: Vec::new(),
            regions: Grouped(Vec::new()),
            successors: Grouped(Vec::new()),
        }
    }

    pub fn operand(self, group: usize, value: impl IntoValue) -> Self {
        self.operands(group, [value.source()])
    }

    pub fn operands(mut self, group: usize, values: impl IntoIterator<Item = impl IntoValue>) -> Self {
        self.operands.set(group, values.into_iter().map(IntoValue::source));
        self
    }

    pub fn nested_operands(
        self,
        group: usize,
        lists: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoValue>>,
    ) -> Self {
        let (values, sizes) = flatten(lists);
        let slot = self.info.operands[group].sizes_slot.expect("the field is a list of lists");
        self.operands(group, values).store(slot, Some(Deferred::later(|ctx| sizes_attr(ctx, sizes))))
    }

    pub fn result(self, group: usize, ty: impl Into<Type>) -> Self {
        self.results(group, [ty.into()])
    }

    pub fn results(mut self, group: usize, types: impl IntoIterator<Item = impl Into<Type>>) -> Self {
        self.results.set(group, types.into_iter().map(Into::into));
        self
    }

    /// For ops without result segments, where the groups need not be told apart.
    pub fn all_results(mut self, types: impl IntoIterator<Item = impl Into<Type>>) -> Self {
        self.results.0.clear();
        self.results(0, types)
    }

    fn store(mut self, slot: usize, attr: Option<Deferred>) -> Self {
        self.attributes.push((slot, attr));
        self
    }

    pub fn attr<A: AttrHandle>(self, slot: usize, attr: A) -> Self {
        self.store(slot, Some(Deferred::Ready(attr.into())))
    }

    pub fn optional_attr<A: AttrHandle>(self, slot: usize, attr: Option<A>) -> Self {
        self.store(slot, attr.map(|attr| Deferred::Ready(attr.into())))
    }

    pub fn plain<A: AttrHandle>(self, slot: usize, value: Plain<'_, A>) -> Self {
        self.store(slot, Some(A::defer(value)))
    }

    pub fn optional_plain<A: AttrHandle>(self, slot: usize, value: Option<Plain<'_, A>>) -> Self {
        self.store(slot, value.map(A::defer))
    }

    pub fn flag(self, slot: usize, is_set: bool) -> Self {
        self.optional_plain::<UnitAttr>(slot, is_set.then_some(()))
    }

    pub fn region(self, index: usize, region: Region) -> Self {
        self.regions(index, [region])
    }

    pub fn regions(mut self, index: usize, regions: impl IntoIterator<Item = Region>) -> Self {
        self.regions.set(index, regions);
        self
    }

    pub fn successor(self, index: usize, block: Block) -> Self {
        self.successors(index, [block])
    }

    pub fn successors(mut self, index: usize, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.successors.set(index, blocks);
        self
    }

    fn take_inputs(&mut self, ctx: &mut Context) -> Inputs {
        let mut slots: SmallVec<[Option<Attribute>; 16]> = SmallVec::from_elem(None, self.info.attributes.len());
        for (slot, attr) in self.attributes.drain(..) {
            slots[slot] = attr.map(|attr| attr.resolve(ctx));
        }
        self.info.populate_defaults(ctx, &mut slots);
        for slot in self.info.operands.iter().filter_map(|field| field.sizes_slot) {
            slots[slot].get_or_insert_with(|| sizes_attr(ctx, []));
        }
        self.operands.store_sizes(ctx, self.info.operand_groups(), &mut slots);
        self.results.store_sizes(ctx, self.info.result_groups(), &mut slots);
        for (index, region) in self.info.regions.iter().enumerate() {
            if region.arity == Arity::Single && self.regions.0.iter().all(|(given, _)| *given != index) {
                self.regions.0.push((index, Region::new(ctx)));
            }
        }
        let operands = self.operands.in_order().map(|source| source.into_value(ctx)).collect();
        Inputs { operands, slots, regions: self.regions.in_order().collect() }
    }

    fn create(mut self, b: &mut Builder<'_>, inputs: &Inputs, result_types: &[Type]) -> Operation {
        let op = OpParts {
            name: OperationName::of(b.ctx(), self.info),
            location: b.location(),
            operands: &inputs.operands,
            result_types,
            slots: &inputs.slots,
            attributes: None,
            regions: &inputs.regions,
            successors: &self.successors.in_order().collect::<Vec<_>>(),
        }
        .create(b.ctx_mut());
        if let Some(terminator) = self.info.implicit_terminator() {
            let location = b.location();
            for region in op.regions(b.ctx()).to_vec() {
                if region.entry_block(b.ctx()).is_some() {
                    region.terminate_with(b.ctx_mut(), terminator, location);
                }
            }
        }
        b.insert(op)
    }

    pub fn build<O: Op>(self, b: &mut Builder<'_>) -> O {
        O::wrap(self.build_untyped(b))
    }

    pub fn infer<O: Op>(self, b: &mut Builder<'_>) -> Result<O, Diagnostic> {
        Ok(O::wrap(self.infer_untyped(b)?))
    }

    fn build_untyped(mut self, b: &mut Builder<'_>) -> Operation {
        let inputs = self.take_inputs(b.ctx_mut());
        let result_types: SmallVec<[Type; 4]> = self.results.in_order().collect();
        self.create(b, &inputs, &result_types)
    }

    fn infer_untyped(mut self, b: &mut Builder<'_>) -> Result<Operation, Diagnostic> {
        let inputs = self.take_inputs(b.ctx_mut());
        let ctx = b.ctx();
        let info = self.info;
        let types: Vec<Type> = inputs.operands.iter().map(|operand| operand.ty(ctx)).collect();
        let raw = RawAdaptor { ctx, info, slots: &inputs.slots, attributes: &[], regions: &inputs.regions };
        let result_types = raw.infer(&types).map_err(|error| error.for_op_named(info.name).at(ctx, b.location()))?;
        Ok(self.create(b, &inputs, &result_types))
    }
}
