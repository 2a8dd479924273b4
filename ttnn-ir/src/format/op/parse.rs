//! Reads the parts of an op in the order of its format.

use smallvec::SmallVec;

use super::lookahead::at_next_statement;
use super::{OpField, Part, Sort, attributes};
use crate::builtin::{DictionaryAttr, NamedAttribute, UnitAttr};
use crate::def::{parse_stripped_type, type_is_next};
use crate::format::element::{self, Reader};
use crate::op::{flatten, sizes_attr};
use crate::text::{OpParser, OperandName, Parser};
use crate::{Arity, AttrHandle, Attribute, Block, Context, Diagnostic, OpInfo, OperationState, Region, Type};

pub(super) type Counts = SmallVec<[usize; 8]>;

/// Items in the order of the text, each with the part that it belongs to.
pub(super) struct Tagged<T>(SmallVec<[(Part, T); 4]>);

impl<T: Copy> Tagged<T> {
    pub(super) fn add(&mut self, part: Part, items: impl IntoIterator<Item = T>) {
        self.0.extend(items.into_iter().map(|item| (part, item)));
    }

    pub(super) fn of(&self, part: Part) -> impl Iterator<Item = T> + Clone {
        self.0.iter().filter(move |(tag, _)| *tag == part).map(|(_, item)| *item)
    }

    /// How many each of the first `fields` fields of `sort` has.
    pub(super) fn counts(&self, sort: Sort, fields: usize) -> Counts {
        (0..fields).map(|index| self.of(Part { sort, index }).count()).collect()
    }

    /// Deals the items that were read as one list out to the fields.
    pub(super) fn spread(&mut self, sort: Sort, counts: &[usize]) {
        let indices = counts.iter().enumerate().flat_map(|(index, &count)| std::iter::repeat_n(index, count));
        let parts = self.0.iter_mut().map(|(part, _)| part).filter(|part| part.sort == sort);
        for (part, index) in parts.zip(indices) {
            part.index = index;
        }
    }

    /// Those of one sort, in the order of the fields.
    pub(super) fn in_order(&mut self, sort: Sort) -> impl Iterator<Item = T> {
        self.0.sort_by_key(|(part, _)| part.index);
        self.0.iter().filter(move |(part, _)| part.sort == sort).map(|(_, item)| *item)
    }
}

/// What has been read of an op. Its operands are still names, since their types may come later.
pub struct ReadParts {
    info: &'static OpInfo,
    pub(super) operands: Tagged<OperandName>,
    pub(super) types: Tagged<Type>,
    pub(super) regions: Tagged<Region>,
    pub(super) successors: Tagged<Block>,
    pub(super) slots: SmallVec<[Option<Attribute>; 8]>,
    pub(super) dictionary: Vec<NamedAttribute>,
}

impl ReadParts {
    pub fn operands(&self, part: Part) -> Vec<OperandName> {
        self.operands.of(part).collect()
    }

    pub fn types(&self, part: Part) -> Vec<Type> {
        self.types.of(part).collect()
    }

    pub fn regions(&self, part: Part) -> Vec<Region> {
        self.regions.of(part).collect()
    }

    pub fn dictionary(&self) -> Vec<NamedAttribute> {
        self.dictionary.clone()
    }

    /// Divides the operands or types of a field that is a list of lists.
    pub fn lists<T: Copy>(&self, ctx: &Context, part: Part, items: &[T]) -> Vec<Vec<T>> {
        self.info.operands[part.index].split(ctx, &self.slots, items).into_iter().map(<[T]>::to_vec).collect()
    }

    /// Joins the operands or types of a field that is a list of lists, and keeps their sizes.
    pub fn joined<T>(&mut self, ctx: &Context, part: Part, lists: Vec<Vec<T>>) -> Vec<T> {
        let (items, sizes) = flatten(lists);
        if let Some(slot) = self.info.operands[part.index].sizes_slot
            && (part.sort == Sort::Operands || self.slots[slot].is_none())
        {
            self.slots[slot] = Some(sizes_attr(ctx, sizes));
        }
        items
    }

    pub fn add_properties(&mut self, ctx: &Context, entries: &[NamedAttribute]) -> Result<(), Diagnostic> {
        let read = self.info.slots_from_attr(ctx, DictionaryAttr::get(ctx, entries).into(), &mut self.slots);
        read.map_err(|error| error.for_op_named(self.info.name))
    }

    pub fn successors(&self, part: Part) -> Vec<Block> {
        self.successors.of(part).collect()
    }

    pub fn attrs<A: AttrHandle>(&self, part: Part) -> Vec<A> {
        self.slots[part.index].map(A::wrap).into_iter().collect()
    }

    pub fn add_operands(&mut self, part: Part, names: impl IntoIterator<Item = OperandName>) {
        self.operands.add(part, names);
    }

    pub fn add_types(&mut self, part: Part, types: impl IntoIterator<Item = Type>) {
        self.types.add(part, types);
    }

    pub fn add_regions(&mut self, part: Part, regions: impl IntoIterator<Item = Region>) {
        self.regions.add(part, regions);
    }

    pub fn add_successors(&mut self, part: Part, blocks: impl IntoIterator<Item = Block>) {
        self.successors.add(part, blocks);
    }

    pub fn add_attrs<A: AttrHandle>(&mut self, part: Part, attr: impl IntoIterator<Item = A>) {
        self.slots[part.index] = attr.into_iter().next().map(Into::into);
    }

    pub fn add_dictionary(&mut self, entries: Vec<NamedAttribute>) {
        self.dictionary = entries;
    }
}

pub(crate) fn parse_op(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
    let info = state.name.info(parser.ctx()).expect("an op with a format is registered");
    let mut parts = ReadParts {
        info,
        operands: Tagged(SmallVec::new()),
        types: Tagged(SmallVec::new()),
        regions: Tagged(SmallVec::new()),
        successors: Tagged(SmallVec::new()),
        slots: SmallVec::from_elem(None, info.attributes.len()),
        dictionary: Vec::new(),
    };
    info.populate_defaults(parser.ctx(), &mut parts.slots);
    element::read(info.declared_format().elements, &mut OpReader { info, parser, parts: &mut parts })?;
    parts.resolve(info, parser, state)
}

struct OpReader<'r, 'a> {
    info: &'static OpInfo,
    parser: &'r mut OpParser<'a>,
    parts: &'r mut ReadParts,
}

impl OpReader<'_, '_> {
    fn at(&self, part: Part, qualified: bool) -> bool {
        let parser = &**self.parser;
        let could_begin = match part.sort {
            _ if part.nested(self.info).is_some() => parser.at("("),
            Sort::Operands => parser.peek() == Some(b'%'),
            Sort::Successors => parser.peek() == Some(b'^'),
            Sort::Regions => parser.at("{"),
            Sort::OperandTypes | Sort::ResultTypes => type_is_next(parser, part.known_type(self.info)),
            Sort::Attribute => {
                let field = &self.info.attributes[part.index];
                match field.codec {
                    Some(codec) => codec.is_next(parser),
                    None => attributes::is_next(parser, field.constraint.syntax, qualified),
                }
            }
        };
        could_begin && !at_next_statement(parser)
    }

    /// `(a, b), (c)`, or nothing.
    fn lists<T>(
        &mut self,
        part: Part,
        item: fn(&mut OpParser<'_>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let mut lists = Vec::new();
        while self.parser.at("(") {
            lists.push(self.parser.delimited("(", ")", item)?);
            if !self.eat_comma_before(part, false) {
                break;
            }
        }
        Ok(self.parts.joined(self.parser.ctx(), part, lists))
    }

    /// Reads a comma if more of `part` follows it. A comma before anything else is the format's own.
    fn eat_comma_before(&mut self, part: Part, qualified: bool) -> bool {
        let before = self.parser.position();
        if !self.parser.eat(",") {
            return false;
        }
        let continues = self.at(part, qualified);
        if !continues {
            self.parser.rewind(before);
        }
        continues
    }

    fn one(&mut self, part: Part, qualified: bool) -> Result<(), Diagnostic> {
        match part.sort {
            Sort::Operands => self.parts.operands.add(part, [self.parser.operand()?]),
            Sort::Successors => self.parts.successors.add(part, [self.parser.successor()?]),
            Sort::Regions => self.parts.regions.add(part, [self.parser.region(&[])?]),
            Sort::OperandTypes | Sort::ResultTypes => {
                let known = part.known_type(self.info);
                self.parts.types.add(part, [parse_stripped_type(self.parser, known)?]);
            }
            Sort::Attribute => {
                let start = self.parser.position();
                let field = &self.info.attributes[part.index];
                let slot = match field.codec {
                    Some(codec) => codec.parse(self.parser)?,
                    None => Some(attributes::parse(self.parser, field.constraint.syntax, qualified)?),
                };
                if let Some(attr) = slot {
                    let checked = field.check(self.parser.ctx(), attr);
                    checked.map_err(|error| self.parser.place(start, error.for_op_named(self.info.name)))?;
                }
                self.parts.slots[part.index] = slot;
            }
        }
        Ok(())
    }

    fn part(&mut self, part: Part, qualified: bool) -> Result<(), Diagnostic> {
        let arity = part.arity(self.info);
        match part.sort {
            Sort::Operands if part.nested(self.info).is_some() => {
                let names = self.lists(part, |parser| parser.operand())?;
                self.parts.operands.add(part, names);
            }
            Sort::OperandTypes if part.nested(self.info).is_some() => {
                let types = self.lists(part, |parser| parser.ty())?;
                self.parts.types.add(part, types);
            }
            _ if arity == Arity::Single || self.at(part, qualified) => {
                self.one(part, qualified)?;
                while arity == Arity::Variadic && self.eat_comma_before(part, qualified) {
                    self.one(part, qualified)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn properties(&mut self) -> Result<(), Diagnostic> {
        let start = self.parser.position();
        if !self.parser.eat("<") {
            return Ok(());
        }
        let properties = self.parser.attribute()?;
        self.parser.expect(">")?;
        let read = self.info.slots_from_attr(self.parser.ctx(), properties, &mut self.parts.slots);
        read.map_err(|error| self.parser.place(start, error.for_op_named(self.info.name)))
    }
}

impl<'a> Reader<'a, OpField> for OpReader<'_, 'a> {
    fn parser(&mut self) -> &mut Parser<'a> {
        self.parser
    }

    fn is_next(&self, field: &OpField) -> bool {
        match *field {
            OpField::Part { part, qualified } => self.at(part, qualified),
            OpField::FunctionalType(_) => self.parser.at("("),
            _ => true,
        }
    }

    fn field(&mut self, field: &OpField, guard: bool) -> Result<bool, Diagnostic> {
        if guard && !self.is_next(field) {
            return Ok(false);
        }
        match *field {
            OpField::Part { part, qualified } => self.part(part, qualified)?,
            OpField::Flag(part) => self.parts.slots[part.index] = Some(UnitAttr::get(self.parser.ctx(), ()).into()),
            OpField::FunctionalType([inputs, outputs]) => {
                let function = self.parser.function_type()?;
                let ctx = self.parser.ctx();
                self.parts.types.add(inputs, function.inputs(ctx).iter().copied());
                self.parts.types.add(outputs, function.results(ctx).iter().copied());
            }
            OpField::AttrDict { keyword: true } => self.parts.dictionary = self.parser.attr_dict_with_keyword()?,
            OpField::AttrDict { keyword: false } => self.parts.dictionary = self.parser.attr_dict()?,
            OpField::PropDict => self.properties()?,
            OpField::Custom { parse, .. } => return parse(self.parser, self.parts),
        }
        Ok(true)
    }
}
