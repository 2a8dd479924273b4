//! Reads the parts of an op in the order of its format.

use smallvec::SmallVec;

use super::{OpField, Part, Sort, attributes};
use crate::builtin::{NamedAttribute, UnitAttr};
use crate::def::{parse_stripped_type, type_is_next};
use crate::format::element::{self, Reader};
use crate::text::{OpParser, OperandName, Parser};
use crate::{Arity, AttrHandle, Attribute, Block, Diagnostic, OpInfo, OperationState, Region, Type};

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
        self.0
            .iter_mut()
            .filter(|(part, _)| part.sort == sort)
            .zip(indices)
            .for_each(|((part, _), index)| part.index = index);
    }

    /// Those of one sort, in the order of the fields.
    pub(super) fn in_order(&mut self, sort: Sort) -> impl Iterator<Item = T> {
        self.0.sort_by_key(|(part, _)| part.index);
        self.0.iter().filter(move |(part, _)| part.sort == sort).map(|(_, item)| *item)
    }
}

/// What has been read of an op. Its operands are still names, since their types may come later.
pub struct ReadParts {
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
        let sigil = match part.sort {
            Sort::Operands => b'%',
            Sort::Successors => b'^',
            Sort::Regions => return self.parser.at("{"),
            Sort::OperandTypes | Sort::ResultTypes => return type_is_next(self.parser, part.known_type(self.info)),
            Sort::Attribute => {
                return attributes::is_next(self.parser, self.info.attributes[part.index].constraint.syntax, qualified);
            }
        };
        self.parser.peek() == Some(sigil)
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
                let (start, field) = (self.parser.position(), &self.info.attributes[part.index]);
                let attr = attributes::parse(self.parser, field.constraint.syntax, qualified)?;
                let checked = field.check(self.parser.ctx(), attr);
                checked.map_err(|error| self.parser.place(start, error.for_op_named(self.info.name)))?;
                self.parts.slots[part.index] = Some(attr);
            }
        }
        Ok(())
    }

    fn part(&mut self, part: Part, qualified: bool) -> Result<(), Diagnostic> {
        let arity = part.arity(self.info);
        if arity != Arity::Single && !self.at(part, qualified) {
            return Ok(());
        }
        loop {
            self.one(part, qualified)?;
            let before = self.parser.position();
            if arity != Arity::Variadic || !self.parser.eat(",") {
                return Ok(());
            }
            // A comma before anything else is the format's own.
            if !self.at(part, qualified) {
                self.parser.rewind(before);
                return Ok(());
            }
        }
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
                let (function, ctx) = (self.parser.function_type()?, self.parser.ctx());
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
