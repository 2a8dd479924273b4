//! The formats of attributes and types.

mod check;
mod defaults;
mod emit;

use proc_macro2::Span;
use syn::{Expr, Ident, LitStr, Type};

use super::check::{Element, fields};

/// A field of an attribute or a type, as a format sees it.
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// The field's name in Rust. The one parameter of an enum, its value, has none.
    pub(crate) ident: Option<Ident>,
    pub(crate) ty: Type,
    /// What it is where the text leaves it out, if the text may.
    pub(crate) default: Option<DefaultValue>,
    /// Whether it is the type after the attribute, which no format shows.
    pub(crate) is_self_type: bool,
}

pub(crate) enum DefaultValue {
    /// The `None` of an `Option`.
    Absent,
    /// `Default::default()`, asked for here.
    Implied(Span),
    Given(Box<Expr>),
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
    /// Its parameters and custom directives, in order.
    fn leaves(&self) -> Vec<&Field> {
        fn within(field: &Field) -> Vec<&Field> {
            match field {
                Field::List(entries) | Field::Struct(entries) => entries.iter().map(|(_, field)| field).collect(),
                _ => vec![field],
            }
        }
        fields(&self.elements).into_iter().flat_map(within).collect()
    }

    /// Whether the parameter is read and written as its type says, and not by a custom directive.
    pub(crate) fn shows_directly(&self, parameter: usize) -> bool {
        self.leaves().into_iter().any(|field| matches!(field, Field::Parameter { index, .. } if *index == parameter))
    }
}
