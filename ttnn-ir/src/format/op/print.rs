//! Writes an op as its format says.

use smallvec::SmallVec;

use super::{OpField, Part, Sort, attributes};
use crate::builtin::NamedAttribute;
use crate::def::print_type_parameter;
use crate::format::element::{self, Element, Writer, write_space};
use crate::op::{Access, Layout};
use crate::text::{OpPrinter, Printer, RegionStyle};
use crate::{Arity, AttrHandle, Attribute, Block, Context, Field, OpInfo, Operation, Region, Type, Value};

/// The parts of an op that is being printed.
#[derive(Clone, Copy)]
pub struct ShownParts<'c> {
    ctx: &'c Context,
    op: Operation,
    info: &'static OpInfo,
}

impl<'c> ShownParts<'c> {
    /// The operands or the results that `part` is about.
    pub fn operands(&self, part: Part) -> &'c [Value] {
        match (part.sort, part.index) {
            (Sort::ResultTypes, Part::ALL) => self.op.results(self.ctx),
            (Sort::ResultTypes, index) => Access(self.op).values(self.ctx, Field::Result(index)),
            (_, Part::ALL) => self.op.operands(self.ctx),
            (_, index) => Access(self.op).values(self.ctx, Field::Operand(index)),
        }
    }

    pub fn types(&self, part: Part) -> Vec<Type> {
        self.operands(part).iter().map(|value| value.ty(self.ctx)).collect()
    }

    /// The operands of a field that is a list of lists.
    pub fn operand_lists(&self, part: Part) -> Vec<&'c [Value]> {
        Access(self.op).nested_operands(self.ctx, part.index)
    }

    pub fn type_lists(&self, part: Part) -> Vec<Vec<Type>> {
        let types = |list: &[Value]| list.iter().map(|value| value.ty(self.ctx)).collect();
        self.operand_lists(part).into_iter().map(types).collect()
    }

    pub fn regions(&self, part: Part) -> &'c [Region] {
        let regions = self.op.regions(self.ctx);
        &regions[part.positions(self.info, regions.len())]
    }

    pub fn successors(&self, part: Part) -> &'c [Block] {
        let blocks = self.op.successors(self.ctx);
        &blocks[part.positions(self.info, blocks.len())]
    }

    pub fn attrs<A: AttrHandle>(&self, part: Part) -> Vec<A> {
        self.slot(part.index).map(A::wrap).into_iter().collect()
    }

    /// What `attr-dict` shows.
    pub fn dictionary(&self) -> Vec<NamedAttribute> {
        let mut entries = if self.info.declared_format().has_prop_dict { Vec::new() } else { self.unshown() };
        entries.extend(self.op.discardable_attrs(self.ctx));
        entries.sort_by_key(|entry| entry.name.bytes(self.ctx));
        entries
    }

    fn slot(&self, slot: usize) -> Option<Attribute> {
        self.op.slots(self.ctx)[slot]
    }

    /// The attribute in `slot`, unless it is the default.
    fn telling(&self, slot: usize) -> Option<Attribute> {
        self.slot(slot).filter(|&attr| self.info.attributes[slot].default(self.ctx) != Some(attr))
    }

    fn has(&self, part: Part) -> bool {
        match part.sort {
            Sort::Attribute => self.telling(part.index).is_some(),
            Sort::Regions if part.arity(self.info) == Arity::Single => {
                self.regions(part).iter().any(|region| region.entry_block(self.ctx).is_some())
            }
            _ if part.nested(self.info).is_some() => !self.operand_lists(part).is_empty(),
            Sort::Regions => !self.regions(part).is_empty(),
            Sort::Successors => !self.successors(part).is_empty(),
            Sort::Operands | Sort::OperandTypes | Sort::ResultTypes => !self.operands(part).is_empty(),
        }
    }

    /// Whether a parser would put back the very terminator that `region` has.
    fn implies_terminator(&self, region: Region) -> bool {
        let ctx = self.ctx;
        let Some(implicit) = self.info.implicit_terminator() else { return false };
        let Some(last) = region.entry_block(ctx).and_then(|block| block.last_op(ctx)) else { return false };
        last.info(ctx) == Some(implicit)
            && last.operands(ctx).is_empty()
            && last.results(ctx).is_empty()
            && last.discardable_attrs(ctx).is_empty()
            && last.slots(ctx).iter().all(Option::is_none)
    }

    fn is_present(&self, field: &OpField) -> bool {
        field.parts().iter().any(|&part| self.has(part))
    }

    /// The properties that a reader could not tell from the rest of the text. One in a group that is left out counts.
    pub fn unshown(&self) -> Vec<NamedAttribute> {
        let info = self.info;
        if info.attributes.is_empty() {
            return Vec::new();
        }
        let format = info.declared_format();
        let mut shown = SmallVec::<[usize; 8]>::new();
        element::for_each_shown(format.elements, &|field| self.is_present(field), &mut |element| {
            if let Element::Field { field, .. } = element {
                shown.extend(field.parts().iter().filter(|part| part.sort == Sort::Attribute).map(|part| part.index));
            }
        });
        for (layout, sort) in [(info.operand_layout, Sort::Operands), (info.result_layout, Sort::ResultTypes)] {
            if let Layout::Segments(slot) = layout
                && !format.is_ungrouped(sort)
            {
                shown.push(slot);
            }
        }
        if !format.is_ungrouped(Sort::Operands) {
            shown.extend(info.operands.iter().filter_map(|field| field.sizes_slot));
        }
        let rest = info.attributes.iter().enumerate().filter(|(slot, _)| !shown.contains(slot));
        let mut entries: Vec<_> = rest
            .filter_map(|(slot, attr)| {
                Some(NamedAttribute::new(self.ctx, attr.name, attr.generic_form(self.ctx, Some(self.telling(slot)?))?))
            })
            .collect();
        entries.sort_by_key(|entry| entry.name.bytes(self.ctx));
        entries
    }
}

pub(crate) fn print_op(op: Operation, printer: &mut OpPrinter<'_>) {
    let ctx = printer.ctx();
    let parts = ShownParts { ctx, op, info: op.info(ctx).expect("an op with a format is registered") };
    element::write(
        parts.info.declared_format().elements,
        &|field| parts.is_present(field),
        &mut OpWriter { parts, printer },
    );
}

struct OpWriter<'r, 'a> {
    parts: ShownParts<'a>,
    printer: &'r mut OpPrinter<'a>,
}

impl OpWriter<'_, '_> {
    fn part(&mut self, part: Part, qualified: bool) {
        let Self { parts, printer } = self;
        match part.sort {
            Sort::Operands if part.nested(parts.info).is_some() => {
                printer.separated(parts.operand_lists(part), |printer, list| {
                    printer.write("(");
                    printer.operands(list.iter().copied());
                    printer.write(")");
                })
            }
            Sort::OperandTypes if part.nested(parts.info).is_some() => {
                printer.separated(parts.type_lists(part), |printer, list| {
                    printer.write("(");
                    printer.separated(list, |printer, ty| printer.ty(ty));
                    printer.write(")");
                })
            }
            Sort::Operands => printer.operands(parts.operands(part).iter().copied()),
            Sort::Regions => printer.separated(parts.regions(part), |printer, &region| {
                printer.region_with(region, RegionStyle::new().terminator(!parts.implies_terminator(region)));
            }),
            Sort::Successors => printer.separated(parts.successors(part), |printer, &block| printer.successor(block)),
            Sort::OperandTypes | Sort::ResultTypes => {
                let known = if qualified { None } else { part.known_type(parts.info) };
                printer.separated(parts.operands(part), |printer, value| {
                    print_type_parameter(printer, value.ty(parts.ctx), known)
                });
            }
            Sort::Attribute => {
                let field = &parts.info.attributes[part.index];
                match (field.codec, parts.slot(part.index)) {
                    (Some(codec), slot) => codec.print(slot, printer),
                    (None, Some(attr)) => attributes::print(printer, attr, field.constraint.syntax, qualified),
                    (None, None) => {}
                }
            }
        }
    }

    fn dictionary(&mut self, before: &str, entries: &[NamedAttribute], after: &str) {
        if !entries.is_empty() {
            self.printer.write(before);
            self.printer.dictionary(entries);
            self.printer.write(after);
        }
    }
}

impl<'a> Writer<'a, OpField> for OpWriter<'_, 'a> {
    fn printer(&mut self) -> &mut Printer<'a> {
        self.printer
    }

    fn newline(&mut self) {
        self.printer.newline();
    }

    fn field(&mut self, field: &OpField, space: bool) {
        let parts = self.parts;
        if let OpField::Part { part: Part { sort: Sort::Attribute, index }, .. } = *field
            && parts.slot(index).is_none()
            && !parts.info.attributes[index].is_property()
        {
            return;
        }
        write_space(self.printer, space);
        match *field {
            OpField::Part { part, qualified } => self.part(part, qualified),
            OpField::Flag(_) => {}
            OpField::FunctionalType([inputs, outputs]) => {
                self.printer.function_type(parts.types(inputs), parts.types(outputs))
            }
            OpField::AttrDict { keyword } => {
                self.dictionary(if keyword { " attributes " } else { " " }, &parts.dictionary(), "")
            }
            OpField::PropDict => {
                // MLIR writes this space even before nothing.
                self.printer.write(" ");
                self.dictionary("<", &parts.unshown(), ">");
            }
            OpField::Custom { print, .. } => print(self.printer, &parts),
        }
    }
}
