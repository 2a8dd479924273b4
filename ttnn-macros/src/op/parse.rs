//! The options that an author wrote, with no check beyond their form.

use darling::FromMeta;
use darling::error::Accumulator;
use darling::util::Flag;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Expr, Ident, LitStr, Meta, Path, Token};

use crate::common::options::{Reader, Verbatim, options};

const KEY: &str = "ttnn_op";

/// `key(a, b, ..)`, whose items need not look like attributes.
pub(super) struct List<T>(pub(super) Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Parse> FromMeta for List<T> {
    fn from_none() -> Option<Self> {
        Some(Self::default())
    }

    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        let items = meta.require_list()?.parse_args_with(Punctuated::<T, Token![,]>::parse_terminated)?;
        Ok(Self(items.into_iter().collect()))
    }
}

/// `Pure`, `HasParent<FuncOp>` or `AllTypesMatch(lhs, rhs)`.
pub(super) struct TraitUse {
    pub(super) path: Path,
    pub(super) arguments: Option<Vec<Expr>>,
}

impl Parse for TraitUse {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let path = input.parse()?;
        let mut arguments = None;
        if input.peek(syn::token::Paren) {
            let inside;
            syn::parenthesized!(inside in input);
            arguments = Some(inside.parse_terminated(Expr::parse, Token![,])?.into_iter().collect());
        }
        Ok(Self { path, arguments })
    }
}

#[derive(Default, FromMeta)]
pub(super) struct Options {
    pub(super) name: Option<LitStr>,
    pub(super) class: Option<Ident>,
    /// It may be repeated, so that a family of ops and each member can list their own.
    #[darling(multiple)]
    pub(super) traits: Vec<List<TraitUse>>,
    #[darling(multiple)]
    pub(super) interfaces: Vec<List<Path>>,
    #[darling(multiple)]
    pub(super) rules: Vec<List<Path>>,
    #[darling(multiple)]
    pub(super) with: Vec<Verbatim>,
    pub(super) effects: List<Ident>,
    pub(super) verify: Flag,
    pub(super) verify_regions: Flag,
    pub(super) verify_symbol_uses: Flag,
    pub(super) fold: Flag,
    pub(super) canonicalize: Flag,
    pub(super) infer: Flag,
    pub(super) result_names: Flag,
    pub(super) format: Option<LitStr>,
    pub(super) custom_format: Flag,
    pub(super) default_dialect: Option<LitStr>,
    #[darling(rename = "crate")]
    pub(super) ir: Option<Path>,
}

/// The options that other code depends on, rescued when the rest are wrong.
#[derive(Default, FromMeta)]
#[darling(allow_unknown_fields)]
struct Naming {
    class: Option<Ident>,
    infer: Flag,
    #[darling(rename = "crate")]
    ir: Option<Path>,
}

#[derive(Default, FromMeta)]
pub(super) struct FieldOptions {
    pub(super) name: Option<LitStr>,
    pub(super) default: Option<Verbatim>,
    pub(super) dps_init: Flag,
    #[darling(multiple)]
    pub(super) effect: Vec<Ident>,
    #[darling(multiple)]
    pub(super) with: Vec<Verbatim>,
    pub(super) property: Flag,
    pub(super) sizes: Option<LitStr>,
    pub(super) blocks: Option<Verbatim>,
    pub(super) operand: Flag,
    pub(super) result: Flag,
}

pub(super) struct Parsed {
    pub(super) options: Options,
    pub(super) fields: Vec<FieldOptions>,
    /// Whether some options could not be read, so that whatever seems to be missing may be among them.
    pub(super) incomplete: bool,
}

pub(super) fn parse(input: &DeriveInput, errors: &mut Accumulator) -> Parsed {
    let mut reader = Reader { key: KEY, errors, failed: false };
    let mut op_options: Options = reader.read(&input.attrs);
    if reader.failed {
        let Naming { class, infer, ir } = options(&input.attrs, KEY).unwrap_or_default();
        op_options = Options { class, infer, ir, ..Options::default() };
    }
    let fields = match &input.data {
        Data::Struct(data) => data.fields.iter().map(|field| reader.read(&field.attrs)).collect(),
        Data::Enum(_) | Data::Union(_) => Vec::new(),
    };
    Parsed { options: op_options, fields, incomplete: reader.failed }
}
