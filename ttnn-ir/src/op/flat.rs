//! Building an op from flat lists, which must be checked against its table.

use super::{Arity, Groups, Layout, OpInfo, RawAdaptor, sizes_attr};
use crate::builtin::{DenseI32ArrayAttr, NamedAttribute};
use crate::{
    AttrHandle, Attribute, Builder, Context, Diagnostic, Operation, OperationName, OperationState, Region, Type, Value,
    bail,
};

pub(super) struct FlatParts<'a> {
    /// `None` to infer them.
    pub(super) result_types: Option<&'a [Type]>,
    pub(super) operands: &'a [Value],
    /// Those left out are empty.
    pub(super) slots: &'a [Option<Attribute>],
    /// Attributes of both kinds, which override `slots`.
    pub(super) attributes: &'a [NamedAttribute],
}

impl FlatParts<'_> {
    pub(super) fn build(&self, b: &mut Builder<'_>, info: &'static OpInfo) -> Result<Operation, Diagnostic> {
        let location = b.location();
        let ctx = b.ctx_mut();
        let mut state = OperationState::new(OperationName::of(ctx, info), location);
        self.fill(ctx, info, &mut state).map_err(|error| error.for_op_named(info.name).at(ctx, location))?;
        let op = state.create(ctx);
        if let Err(error) = crate::verify::structure(ctx, op, info) {
            let error = error.for_op(ctx, op);
            op.erase(ctx);
            return Err(error);
        }
        Ok(b.insert(op))
    }

    fn fill(&self, ctx: &mut Context, info: &'static OpInfo, state: &mut OperationState) -> Result<(), Diagnostic> {
        state.operands.extend(self.operands);
        state.slots.extend(self.slots);
        state.slots.resize(info.attributes.len(), None);
        for &entry in self.attributes {
            let name = entry.name.value(ctx);
            match info.property_slot(name) {
                Some(slot) => state.slots[slot] = info.attributes[slot].stored_form(ctx, entry.value)?,
                None if name.contains('.') => state.attributes.push(entry),
                None => bail!("{}", info.no_such_attribute(name)),
            }
        }
        info.populate_defaults(ctx, &mut state.slots);
        fill_sizes(ctx, info.operand_groups(), self.operands.len(), &mut state.slots);
        for field in info.regions.iter().filter(|field| field.arity == Arity::Single) {
            let region = Region::new(ctx);
            for _ in 0..field.min_blocks {
                region.add_block(ctx);
            }
            state.regions.push(region);
        }
        state.result_types = match self.result_types {
            Some(given) => given.to_vec(),
            None => {
                let types: Vec<Type> = self.operands.iter().map(|operand| operand.ty(ctx)).collect();
                RawAdaptor { ctx, info, slots: &state.slots, attributes: &state.attributes, regions: &state.regions }
                    .infer(&types)?
            }
        };
        fill_sizes(ctx, info.result_groups(), state.result_types.len(), &mut state.slots);
        Ok(())
    }
}

/// Sets the sizes that were not given, where the number of values leaves no choice.
fn fill_sizes(ctx: &Context, groups: Groups, total: usize, slots: &mut [Option<Attribute>]) {
    if let Layout::Segments(slot) = groups.layout
        && let Some(sizes) = groups.only_sizes(total)
    {
        slots[slot].get_or_insert_with(|| DenseI32ArrayAttr::get(ctx, &sizes).into());
    }
    for slot in groups.fields.iter().filter_map(|field| field.sizes_slot) {
        slots[slot].get_or_insert_with(|| sizes_attr(ctx, []));
    }
}
