//! The fields in the format of an op.

pub(crate) mod attributes;
mod lookahead;
mod parse;
mod print;
mod resolve;

use std::ops::Range;

pub use attributes::{parse_dimension_list, print_dimension_list};
use parse::ReadParts;
pub(crate) use parse::parse_op;
use print::ShownParts;
pub(crate) use print::print_op;

use super::Element;
use crate::text::{OpParser, OpPrinter};
use crate::{Arity, DefInfo, Diagnostic, OpInfo, ValueInfo};

pub struct OpFormat {
    pub source: &'static str,
    pub elements: &'static [Element<OpField>],
    /// The types that the text leaves out.
    pub implied: &'static [Part],
    /// The parts that stand for all of their sort, so that the text does not divide them into fields.
    pub ungrouped: &'static [Part],
    pub has_prop_dict: bool,
}

impl OpFormat {
    fn is_ungrouped(&self, sort: Sort) -> bool {
        self.ungrouped.contains(&Part::all(sort))
    }
}

pub enum OpField {
    Part {
        part: Part,
        qualified: bool,
    },
    /// A unit attribute that the literals around it stand for.
    Flag(Part),
    FunctionalType([Part; 2]),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    Custom {
        bound: &'static [Part],
        /// Returns whether it found its text.
        parse: fn(&mut OpParser<'_>, &mut ReadParts) -> Result<bool, Diagnostic>,
        print: fn(&mut OpPrinter<'_>, &ShownParts<'_>),
    },
}

impl OpField {
    fn parts(&self) -> &[Part] {
        match self {
            Self::Part { part, .. } | Self::Flag(part) => std::slice::from_ref(part),
            Self::FunctionalType(parts) => parts,
            Self::Custom { bound, .. } => bound,
            Self::AttrDict { .. } | Self::PropDict => &[],
        }
    }
}

/// Some of an op. `index` is into the list of that sort in the op's table, or [`Part::ALL`].
#[derive(Clone, Copy, PartialEq)]
pub struct Part {
    pub sort: Sort,
    pub index: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Operands,
    OperandTypes,
    ResultTypes,
    Attribute,
    Regions,
    Successors,
}

impl Part {
    pub const ALL: usize = usize::MAX;

    fn all(sort: Sort) -> Self {
        Self { sort, index: Self::ALL }
    }

    /// The one field of operands or results that this is about.
    fn values(self, info: &OpInfo) -> Option<&'static ValueInfo> {
        match self.sort {
            Sort::Operands | Sort::OperandTypes => info.operands.get(self.index),
            Sort::ResultTypes => info.results.get(self.index),
            Sort::Attribute | Sort::Regions | Sort::Successors => None,
        }
    }

    /// The field, if it is a list of lists.
    fn nested(self, info: &OpInfo) -> Option<&'static ValueInfo> {
        self.values(info).filter(|values| values.sizes_slot.is_some())
    }

    /// The definition whose name the text of this type may leave out.
    fn known_type(self, info: &OpInfo) -> Option<fn() -> &'static DefInfo> {
        self.values(info).filter(|values| values.arity == Arity::Single)?.constraint.def
    }

    fn arity(self, info: &OpInfo) -> Arity {
        let arity = match self.sort {
            Sort::Attribute if info.attributes[self.index].is_optional => Some(Arity::Optional),
            Sort::Attribute => Some(Arity::Single),
            Sort::Regions => info.regions.get(self.index).map(|region| region.arity),
            Sort::Successors => info.successors.get(self.index).map(|successor| successor.arity),
            Sort::Operands | Sort::OperandTypes | Sort::ResultTypes => self.values(info).map(|values| values.arity),
        };
        arity.unwrap_or(Arity::Variadic)
    }

    /// Where this lies among `total` regions or successors, of which only the last field can have several.
    fn positions(self, info: &OpInfo, total: usize) -> Range<usize> {
        match (self.index, self.arity(info)) {
            (Self::ALL, _) => 0..total,
            (index, Arity::Variadic) => index.min(total)..total,
            (index, _) => index.min(total)..total.min(index + 1),
        }
    }
}

impl OpInfo {
    fn declared_format(&self) -> &'static OpFormat {
        self.format.expect("only an op with a format has these as its parser and printer")
    }
}
