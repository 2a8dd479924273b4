//! From the parts that were read to a whole op: the types that the text left out, segment sizes, and operand values.

use smallvec::SmallVec;

use super::parse::Counts;
use super::{OpFormat, Part, ReadParts, Sort};
use crate::builtin::DenseI32ArrayAttr;
use crate::diagnostic::counted;
use crate::op::{Groups, Layout, RawAdaptor, TypeRule};
use crate::text::OpParser;
use crate::traits::{SameOperandsAndResultType, SameTypeOperands, SingleBlock};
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
                Some(slot) => self.slots[slot] = Some(entry.value),
                None => state.attributes.push(entry),
            }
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
        if info.has_trait::<SingleBlock>() {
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
        let (operands, results) = (self.info.operand_groups(), self.info.result_groups());
        let counts = match self.format.is_ungrouped(Sort::Operands) {
            true => self.divide(operands, self.parts.operands.of(Part::all(Sort::Operands)).count())?,
            false => self.store_sizes(operands, self.parts.operands.counts(Sort::Operands, operands.fields.len())),
        };
        if self.format.is_ungrouped(Sort::OperandTypes) {
            let (names, types) = (counts.iter().sum(), self.parts.types.of(Part::all(Sort::OperandTypes)).count());
            ensure!(names == types, "has {}, but {}", counted(names, "operand"), counted(types, "operand type"));
            self.parts.types.spread(Sort::OperandTypes, &counts);
        }
        if self.format.is_ungrouped(Sort::ResultTypes) {
            let counts = self.divide(results, self.parts.types.of(Part::all(Sort::ResultTypes)).count())?;
            self.parts.types.spread(Sort::ResultTypes, &counts);
        }
        let missing = self.imply(&counts);

        let typed = self.parts.types.counts(Sort::OperandTypes, counts.len());
        for ((field, names), types) in operands.fields.iter().zip(counts).zip(typed) {
            let name = field.name;
            ensure!(names == types, "has {} in '{name}', but {}", counted(names, "operand"), counted(types, "type"));
        }
        let operand_types: SmallVec<[Type; 8]> = self.parts.types.in_order(Sort::OperandTypes).collect();

        state.result_types = match missing.first().and_then(|part| part.values(self.info)) {
            Some(_) if self.info.infers_types() => {
                let (ctx, info, slots) = (self.ctx, self.info, &self.parts.slots);
                let (attributes, regions) = (&state.attributes, &state.regions);
                RawAdaptor { ctx, info, slots, attributes, regions }.infer(&operand_types)?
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
        groups.check(self.ctx, &self.parts.slots, total)?;
        Ok((0..groups.fields.len()).map(|index| groups.span(self.ctx, &self.parts.slots, index, total).len()).collect())
    }

    fn store_sizes(&mut self, groups: Groups, counts: Counts) -> Counts {
        if let Layout::Segments(slot) = groups.layout {
            let sizes: SmallVec<[i32; 8]> = counts.iter().map(|&count| count.try_into().unwrap_or(i32::MAX)).collect();
            self.parts.slots[slot] = Some(DenseI32ArrayAttr::get(self.ctx, &sizes).into());
        }
        counts
    }

    /// Adds the types that follow from others, or that are the only ones possible. Returns the parts still without.
    fn imply(&mut self, operand_counts: &[usize]) -> SmallVec<[Part; 4]> {
        let info = self.info;
        let count = |part: Part| match part.sort {
            Sort::OperandTypes => Some(operand_counts[part.index]),
            _ => (part.arity(info) == Arity::Single).then_some(1),
        };
        let mut missing: SmallVec<[Part; 4]> =
            self.format.implied.iter().copied().filter(|&part| count(part) != Some(0)).collect();
        loop {
            let built = |part: Part| Some(part.values(info)?.constraint.build?(self.ctx));
            let found = missing.iter().enumerate().find_map(|(position, &part)| {
                Some((position, count(part)?, built(part).or_else(|| self.follows(part))?))
            });
            let Some((position, count, ty)) = found else { return missing };
            self.parts.types.add(missing.remove(position), std::iter::repeat_n(ty, count));
        }
    }

    fn type_of(&self, field: Field) -> Option<Type> {
        match field {
            Field::Operand(index) => self.parts.types.of(Part { sort: Sort::OperandTypes, index }).next(),
            Field::Result(index) => self.parts.types.of(Part { sort: Sort::ResultTypes, index }).next(),
            Field::Attribute(slot) => self.parts.slots[slot]?.ty(self.ctx),
            Field::Region(_) | Field::Successor(_) => None,
        }
    }

    /// The type that the op's traits give `part`, from those known so far.
    fn follows(&self, part: Part) -> Option<Type> {
        let info = self.info;
        let is_operand = part.sort == Sort::OperandTypes;
        let field = if is_operand { Field::Operand(part.index) } else { Field::Result(part.index) };
        let by_rule = info.type_rules.iter().find_map(|rule| match *rule {
            TypeRule::AllTypesMatch(fields) if fields.contains(&field) => {
                fields.iter().find_map(|&field| self.type_of(field))
            }
            TypeRule::TypesMatchWith { from, to, derive } if to == field => Some(derive(self.ctx, self.type_of(from)?)),
            _ => None,
        });
        by_rule.or_else(|| {
            let mut values = info.fields.iter().copied().filter(|field| match field {
                Field::Operand(_) if is_operand && info.has_trait::<SameTypeOperands>() => true,
                Field::Operand(_) | Field::Result(_) => info.has_trait::<SameOperandsAndResultType>(),
                _ => false,
            });
            values.find_map(|field| self.type_of(field))
        })
    }
}
