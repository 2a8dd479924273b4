//! A checked definition.

use proc_macro2::Span;
use syn::{Attribute, Expr, Ident, Path, Type, Visibility};

use crate::format::def::{DefFormat, Parameter};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Derive {
    Attr,
    Type,
    /// An enum that only appears inside other attributes and types.
    Parameter,
}

impl Derive {
    /// The attribute that holds the options.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Attr | Self::Parameter => "ttnn_attr",
            Self::Type => "ttnn_type",
        }
    }
}

pub(super) struct Def<'a> {
    pub(super) derive: Derive,
    pub(super) ir: Path,
    pub(super) ident: &'a Ident,
    pub(super) vis: &'a Visibility,
    pub(super) attrs: &'a [Attribute],
    pub(super) handle: Ident,
    /// What a handle holds: the author's type, or a set of its flags.
    pub(super) data: Type,
    /// The fields or variants, as they are written.
    pub(super) body: &'a syn::Data,
    pub(super) is_unit: bool,
    /// Set for an enum whose variants have no fields.
    pub(super) cases: Option<Cases<'a>>,
    pub(super) storage: Storage<'a>,
}

pub(super) struct Cases<'a> {
    pub(super) list: Vec<Case<'a>>,
    /// Set for flags.
    pub(super) separator: Option<String>,
}

pub(super) struct Case<'a> {
    pub(super) ident: &'a Ident,
    pub(super) attrs: &'a [Attribute],
    pub(super) keyword: String,
}

pub(super) enum Storage<'a> {
    /// There is no handle.
    None,
    /// A signless integer attribute of this width.
    Integer(u32),
    Dialect(Box<DialectDef<'a>>),
}

#[derive(Default)]
pub(super) struct DialectDef<'a> {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    /// The Rust attributes of each parameter, for its doc comment.
    pub(super) parameter_attrs: Vec<&'a [Attribute]>,
    pub(super) syntax: Syntax,
    pub(super) verify: Option<Span>,
    pub(super) alias: Option<Expr>,
}

#[derive(Default)]
pub(super) enum Syntax {
    Declared(DefFormat),
    /// The author implements `DefSyntax`, as promised here.
    Written(Span),
    /// The definition has errors.
    #[default]
    Broken,
}
