//! From the parts that were read to a whole op: the types that the text left out, segment sizes, and operand values.

use smallvec::SmallVec;

use super::parse::Counts;
use super::{OpFormat, Part, ReadParts, Sort};
use crate::diagnostic::counted;
use crate::op::{Groups, Layout, RawAdaptor, sizes_attr};
use crate::text::OpParser;
use crate::traits::SingleBlock;
use crate::{Arity, AttrHandle, Context, Diagnostic, Field, OpInfo, OperationState, Region, Type, bail, ensure};

impl ReadParts {
    pub(super) fn resolve(
        mut self,
        info: &'static OpInfo,
        parser: &mut OpParser<'_>,
        state: &mut OperationState,
    ) -> Result<(), Diagnostic> {
        let ctx = parser.ctx();
        for &entry in &self.dictionary {
            match info.slot_of(entry.name.value(ctx)) {
                Some(slot) => {
                    // The types that the text leaves out may be derived from this attribute's.
                    if !info.type_rules.is_empty() {
                        info.attributes[slot].check(ctx, entry.value).map_err(|error| error.for_op_named(info.name))?;
                    }
                    self.slots[slot] = Some(entry.value);
                }
                None => state.attributes.push(entry),
            }
        }
        for slot in info.operands.iter().filter_map(|field| field.sizes_slot) {
            self.slots[slot].get_or_insert_with(|| sizes_attr(ctx, []));
        }
        self.finish_regions(info, parser.ctx_mut(), state);
        state.successors.extend(self.successors.in_order(Sort::Successors));

        let mut types = Types { ctx: parser.ctx(), info, format: info.declared_format(), parts: &mut self };
        let operand_types = types.complete(state).map_err(|error| error.for_op_named(info.name))?;
        for (name, ty) in self.operands.in_order(Sort::Operands).zip(operand_types) {
            state.operands.push(parser.resolve(name, ty)?);
        }
        state.slots.clear();
        state.slots.extend_from_slice(&self.slots);
        Ok(())
    }

    fn finish_regions(&mut self, info: &OpInfo, ctx: &mut Context, state: &mut OperationState) {
        if let Some(terminator) = info.implicit_terminator() {
            for region in self.regions.in_order(Sort::Regions) {
                region.terminate_with(ctx, terminator, state.location);
            }
        } else if info.has_trait::<SingleBlock>() {
            for region in self.regions.in_order(Sort::Regions) {
                if region.entry_block(ctx).is_none() {
                    region.add_block(ctx);
                }
            }
        }
        if !info.declared_format().is_ungrouped(Sort::Regions) {
            for part in (0..info.regions.len()).map(|index| Part { sort: Sort::Regions, index }) {
                if part.arity(info) == Arity::Single && self.regions.of(part).next().is_none() {
                    self.regions.add(part, [Region::new(ctx)]);
                }
            }
        }
        state.regions.extend(self.regions.in_order(Sort::Regions));
    }
}

struct Types<'a> {
    ctx: &'a Context,
    info: &'static OpInfo,
    format: &'static OpFormat,
    parts: &'a mut ReadParts,
}

impl Types<'_> {
    /// Fills in the result types of `state`, and returns the type of each operand.
    fn complete(&mut self, state: &mut OperationState) -> Result<SmallVec<[Type; 8]>, Diagnostic> {
        let operands = self.info.operand_groups();
        let results = self.info.result_groups();
        let counts = if self.format.is_ungrouped(Sort::Operands) {
            self.divide(operands, self.parts.operands.of(Part::all(Sort::Operands)).count())?
        } else {
            self.store_sizes(operands, self.parts.operands.counts(Sort::Operands, operands.fields.len()))
        };
        if self.format.is_ungrouped(Sort::OperandTypes) {
            let names = counts.iter().sum();
            let types = self.parts.types.of(Part::all(Sort::OperandTypes)).count();
            ensure!(names == types, "has {}, but {}", counted(names, "operand"), counted(types, "operand type"));
            self.parts.types.spread(Sort::OperandTypes, &counts);
        }
        if self.format.is_ungrouped(Sort::ResultTypes) {
            let counts = self.divide(results, self.parts.types.of(Part::all(Sort::ResultTypes)).count())?;
            self.parts.types.spread(Sort::ResultTypes, &counts);
        }
        let missing = self.imply(&counts)?;

        let typed = self.parts.types.counts(Sort::OperandTypes, counts.len());
        for ((field, names), types) in operands.fields.iter().zip(counts).zip(typed) {
            let name = field.name;
            ensure!(names == types, "has {} in '{name}', but {}", counted(names, "operand"), counted(types, "type"));
        }
        let operand_types: SmallVec<[Type; 8]> = self.parts.types.in_order(Sort::OperandTypes).collect();

        state.result_types = match missing.first().and_then(|part| part.values(self.info)) {
            Some(_) if self.info.infers_types() => {
                let adaptor = RawAdaptor {
                    ctx: self.ctx,
                    info: self.info,
                    slots: &self.parts.slots,
                    attributes: &state.attributes,
                    regions: &state.regions,
                };
                adaptor.infer(&operand_types)?
            }
            Some(field) => bail!("has nothing that the type of '{}' could follow from", field.name),
            None => {
                self.store_sizes(results, self.parts.types.counts(Sort::ResultTypes, results.fields.len()));
                self.parts.types.in_order(Sort::ResultTypes).collect()
            }
        };
        Ok(operand_types)
    }

    /// The size of each group in a list that the text does not divide.
    fn divide(&self, groups: Groups, total: usize) -> Result<Counts, Diagnostic> {
        let division = groups.divide(self.ctx, &self.parts.slots, total)?;
        Ok(groups.fields.iter().enumerate().map(|(group, field)| division.len_of(group, field)).collect())
    }

    fn store_sizes(&mut self, groups: Groups, counts: Counts) -> Counts {
        if let Layout::Segments(slot) = groups.layout {
            self.parts.slots[slot] = Some(sizes_attr(self.ctx, counts.iter().copied()));
        }
        counts
    }

    /// Adds the types that follow from others, or that are the only ones possible. Returns the parts still without.
    fn imply(&mut self, operand_counts: &[usize]) -> Result<SmallVec<[Part; 4]>, Diagnostic> {
        let info = self.info;
        let count = |part: Part| match part.sort {
            Sort::OperandTypes => Some(operand_counts[part.index]),
            _ => (part.arity(info) == Arity::Single).then_some(1),
        };
        let mut missing: SmallVec<[Part; 4]> =
            self.format.implied.iter().copied().filter(|&part| count(part) != Some(0)).collect();
        let mut position = 0;
        while let Some(&part) = missing.get(position) {
            let field =
                if part.sort == Sort::OperandTypes { Field::Operand(part.index) } else { Field::Result(part.index) };
            let implied = info.implied_type(self.ctx, field, &|other| self.type_of(other))?;
            if let (Some(count), Some(ty)) = (count(part), implied) {
                self.parts.types.add(missing.remove(position), std::iter::repeat_n(ty, count));
                // Those passed over may follow from this one.
                position = 0;
            } else {
                position += 1;
            }
        }
        Ok(missing)
    }

    fn type_of(&self, field: Field) -> Option<Type> {
        match field {
            Field::Operand(index) => self.parts.types.of(Part { sort: Sort::OperandTypes, index }).next(),
            Field::Result(index) => self.parts.types.of(Part { sort: Sort::ResultTypes, index }).next(),
            Field::Attribute(slot) => self.parts.slots[slot]?.ty(self.ctx),
            Field::Region(_) | Field::Successor(_) => None,
        }
    }
}
