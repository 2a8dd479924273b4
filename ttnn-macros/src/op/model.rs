//! An op's definition once it is checked: what code is emitted from.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Ident, LitStr, Path, Type, Visibility};

use crate::format::op::OpFormat;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Operand,
    Result,
    Attribute,
    Region,
    Successor,
}

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Operand => "operand",
            Self::Result => "result",
            Self::Attribute => "attribute",
            Self::Region => "region",
            Self::Successor => "successor",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arity {
    Single,
    Optional,
    Variadic,
}

pub(crate) struct Field<'a> {
    pub(crate) ident: &'a Ident,
    /// What MLIR calls it.
    pub(crate) name: String,
    pub(crate) attrs: &'a [Attribute],
    pub(crate) kind: Kind,
    pub(crate) arity: Arity,
    /// Its place among the fields of its kind. For an attribute that is its slot, so the order is by name.
    pub(crate) index: usize,
    /// The handle of an attribute, or that of the type of an operand or a result.
    pub(crate) ty: Type,
    /// Whether it is an `Option<UnitAttr>`, whose plain value is a `bool`.
    pub(crate) is_flag: bool,
    pub(crate) default: Option<Expr>,
    pub(crate) is_destination: bool,
    pub(crate) effects: Vec<Ident>,
    pub(crate) annotations: Vec<Expr>,
    /// Whether it is stored as a native property.
    pub(crate) is_property: bool,
    /// For a list of lists of operands, the attribute that holds their sizes. Its arity is variadic.
    pub(crate) nested: Option<Sizes>,
    /// How many blocks a region may have.
    pub(crate) blocks: Option<BlockCount>,
}

pub(crate) struct Sizes {
    pub(crate) name: String,
    pub(crate) slot: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockCount {
    pub(crate) min: usize,
    pub(crate) max: Option<usize>,
}

impl Field<'_> {
    /// A generated name with this field's in the middle, such as `set_x_attr`.
    pub(crate) fn method(&self, prefix: &str, suffix: &str) -> Ident {
        format_ident!("{prefix}{}{suffix}", self.ident.unraw(), span = Span::call_site().located_at(self.ident.span()))
    }

    /// Whether a builder must be given it.
    pub(crate) fn is_required(&self) -> bool {
        self.arity == Arity::Single && self.default.is_none() && self.kind != Kind::Region
    }

    /// Whether its getter can find nothing.
    pub(crate) fn may_be_absent(&self) -> bool {
        self.arity == Arity::Optional && self.default.is_none()
    }

    /// Its `ttnn_ir::Field`.
    pub(crate) fn reference(&self, ir: &Path) -> TokenStream {
        let variant = format_ident!("{}", heck::AsPascalCase(self.kind.noun()).to_string());
        let index = self.index;
        quote!(#ir::Field::#variant(#index))
    }
}

/// How a flat list of operands or results divides into fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Fixed,
    Shared,
    /// By the sizes in this slot.
    Segments(usize),
}

/// A relation between the types of fields, which are given as positions in [`Op::fields`].
pub(crate) enum TypeRule {
    /// `AllTypesMatch`, `AllShapesMatch` and the like.
    All(Ident, Vec<usize>),
    TypesMatchWith {
        from: usize,
        to: usize,
        derive: Box<Expr>,
    },
}

/// Where each hook was asked for.
pub(crate) struct Hooks {
    pub(crate) verify: Option<Span>,
    pub(crate) verify_regions: Option<Span>,
    pub(crate) verify_symbol_uses: Option<Span>,
    pub(crate) fold: Option<Span>,
    pub(crate) canonicalize: Option<Span>,
    pub(crate) infer: Option<Span>,
    pub(crate) result_names: Option<Span>,
    pub(crate) custom_format: Option<Span>,
}

pub(crate) struct Op<'a> {
    /// The author's struct.
    pub(crate) def: &'a Ident,
    pub(crate) vis: &'a Visibility,
    pub(crate) attrs: &'a [Attribute],
    pub(crate) class: Ident,
    pub(crate) name: String,
    /// The path of `ttnn_ir`.
    pub(crate) ir: Path,
    /// In the order of the struct.
    pub(crate) fields: Vec<Field<'a>>,
    /// Whether a mistake made some fields drop out.
    pub(crate) lacks_fields: bool,
    pub(crate) operand_layout: Layout,
    pub(crate) result_layout: Layout,
    pub(crate) traits: Vec<Path>,
    pub(crate) type_rules: Vec<TypeRule>,
    pub(crate) interfaces: Vec<Path>,
    pub(crate) rules: Vec<Path>,
    pub(crate) annotations: Vec<Expr>,
    pub(crate) effects: Vec<Ident>,
    pub(crate) hooks: Hooks,
    pub(crate) format: Option<OpFormat>,
    pub(crate) default_dialect: Option<LitStr>,
}

impl<'a> Op<'a> {
    /// The fields of one kind, by their index.
    pub(crate) fn fields_of(&self, kind: Kind) -> Vec<&Field<'a>> {
        let mut fields: Vec<_> = self.fields.iter().filter(|field| field.kind == kind).collect();
        fields.sort_by_key(|field| field.index);
        fields
    }

    /// The MLIR name and the slot of each attribute that holds sizes, and so has no field.
    pub(crate) fn segments(&self) -> impl Iterator<Item = (&str, usize)> {
        let nested = self.fields.iter().filter_map(|field| field.nested.as_ref());
        let layouts = [("operandSegmentSizes", self.operand_layout), ("resultSegmentSizes", self.result_layout)];
        let of_groups = layouts.into_iter().filter_map(|(name, layout)| match layout {
            Layout::Segments(slot) => Some((name, slot)),
            Layout::Fixed | Layout::Shared => None,
        });
        nested.map(|sizes| (sizes.name.as_str(), sizes.slot)).chain(of_groups)
    }

    /// The MLIR name of each slot in order, with its field unless it holds sizes.
    pub(crate) fn slots(&self) -> Vec<(&str, Option<&Field<'a>>)> {
        let declared =
            self.fields_of(Kind::Attribute).into_iter().map(|field| (field.index, field.name.as_str(), Some(field)));
        let mut slots: Vec<_> = declared.chain(self.segments().map(|(name, slot)| (slot, name, None))).collect();
        slots.sort_by_key(|&(slot, ..)| slot);
        slots.into_iter().map(|(_, name, field)| (name, field)).collect()
    }

    /// Whether its author's code may give its result types.
    pub(crate) fn has_inference_hook(&self) -> bool {
        self.hooks.infer.is_some() || !self.rules.is_empty()
    }

    pub(crate) fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|path| path.segments.last().is_some_and(|last| last.ident == name))
    }

    /// The name of a type that goes with the handle, such as `AddOpBuilder`.
    pub(crate) fn companion(&self, suffix: &str) -> Ident {
        format_ident!("{}{suffix}", self.class, span = Span::call_site().located_at(self.class.span()))
    }
}
