//! The formats of ops.

mod check;
mod emit;
mod implied;

use syn::{Expr, LitStr};

use super::check::Element;
use crate::op::fields::last_name;
use crate::op::model::{Arity, Kind, Op};

/// A checked format.
pub(crate) struct OpFormat {
    source: LitStr,
    elements: Vec<Element<Field>>,
    /// Every part that it shows.
    bound: Vec<Part>,
    has_prop_dict: bool,
    implied: Vec<implied::Implied>,
}

/// Some of an op: its operands, their types, an attribute and so on. For a result it is always the type.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    kind: Kind,
    types: bool,
    /// A position in [`Op::fields`], or `None` for all of that kind.
    member: Option<usize>,
}

enum Field {
    Part {
        part: Part,
        qualified: bool,
    },
    /// A unit attribute that the literals around it stand for.
    Flag(Part),
    FunctionalType(Part, Part),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    Custom(Custom),
}

struct Custom {
    name: String,
    arguments: Vec<Argument>,
    /// Whether it begins an optional group, so that its parser returns an `Option`.
    guard: bool,
}

enum Argument {
    Bound(Part),
    /// `ref(..)`: read earlier, and lent to the parser.
    Borrowed(Part),
    AttrDict,
    /// `ref(attr-dict)`.
    BorrowedAttrDict,
    PropDict,
    Expression(Box<Expr>),
}

impl Custom {
    fn bound(&self) -> impl Iterator<Item = Part> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Bound(part) => Some(*part),
            _ => None,
        })
    }
}

impl Op<'_> {
    fn arity(&self, part: Part) -> Arity {
        part.member.map_or(Arity::Variadic, |member| self.fields[member].arity)
    }

    /// Whether `part` is a list of lists.
    fn is_nested(&self, part: Part) -> bool {
        part.member.is_some_and(|member| self.fields[member].nested.is_some())
    }

    /// Whether `part` is an attribute whose handle has this name.
    fn is_attribute(&self, part: Part, handle: &str) -> bool {
        let ty = part.member.map(|member| &self.fields[member].ty);
        part.kind == Kind::Attribute && ty.is_some_and(|ty| last_name(ty).is_some_and(|name| name == handle))
    }
}
