//! The formats of attributes and types.

mod check;
mod emit;

use syn::{Expr, Ident, LitStr, Type};

use super::check::{Element, fields};

/// A field of an attribute or a type, as a format sees it.
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// The field's name in Rust. The one parameter of an enum, its value, has none.
    pub(crate) ident: Option<Ident>,
    pub(crate) ty: Type,
    /// Whether the text may leave it out.
    pub(crate) optional: bool,
}

/// A checked format.
pub(crate) struct DefFormat {
    source: LitStr,
    elements: Vec<Element<Field>>,
}

enum Field {
    Parameter {
        index: usize,
        qualified: bool,
    },
    /// `params`: values in order.
    List(Vec<Entry>),
    /// `struct(..)`: `name = value` in any order.
    Struct(Vec<Entry>),
    Custom(Custom),
}

/// A parameter, and the field that shows it.
type Entry = (usize, Field);

struct Custom {
    name: String,
    arguments: Vec<Argument>,
    /// Whether it begins an optional group, so that its parser returns an `Option`.
    guard: bool,
}

enum Argument {
    Bound(usize),
    /// `ref($x)`: read earlier, and lent to the parser.
    Borrowed(usize),
    Expression(Box<Expr>),
}

impl Custom {
    fn bound(&self) -> impl Iterator<Item = usize> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Bound(index) => Some(*index),
            _ => None,
        })
    }

    /// For the directives that need no code from the author: whether they allow `?`.
    fn dimension_list(&self) -> Option<bool> {
        match self.name.as_str() {
            "DimensionList" => Some(false),
            "DynamicDimensionList" => Some(true),
            _ => None,
        }
    }
}

impl Field {
    /// The parameters that it reads.
    fn bound(&self) -> Vec<usize> {
        match self {
            Self::Parameter { index, .. } => vec![*index],
            Self::List(entries) | Self::Struct(entries) => entries.iter().map(|(index, _)| *index).collect(),
            Self::Custom(custom) => custom.bound().collect(),
        }
    }
}

impl DefFormat {
    /// Whether the parameter is read and written as its type says, and not by a custom directive.
    pub(crate) fn shows_directly(&self, name: &str, parameters: &[Parameter]) -> bool {
        fn shows(field: &Field, wanted: &dyn Fn(usize) -> bool) -> bool {
            match field {
                Field::Parameter { index, .. } => wanted(*index),
                Field::List(entries) | Field::Struct(entries) => entries.iter().any(|(_, field)| shows(field, wanted)),
                Field::Custom(_) => false,
            }
        }
        fields(&self.elements).into_iter().any(|field| shows(field, &|index| parameters[index].name == name))
    }
}
