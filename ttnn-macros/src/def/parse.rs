//! The options that an author wrote, with no check beyond their form.

use darling::FromMeta;
use darling::error::Accumulator;
use darling::util::{Flag, Override, SpannedValue};
use syn::{Data, DeriveInput, Ident, LitStr, Path};

use super::Derive;
pub(super) use crate::common::options::Verbatim;
use crate::common::options::{Reader, options};

#[derive(Default, FromMeta)]
pub(super) struct Options {
    pub(super) name: Option<LitStr>,
    pub(super) class: Option<Ident>,
    pub(super) format: Option<LitStr>,
    pub(super) custom_format: Flag,
    pub(super) verify: Flag,
    pub(super) alias: Option<Verbatim>,
    pub(super) storage: Option<Ident>,
    pub(super) flags: Flag,
    pub(super) separator: Option<LitStr>,
    #[darling(rename = "crate")]
    pub(super) ir: Option<Path>,
}

/// The options that other code depends on, rescued when the rest are wrong.
#[derive(Default, FromMeta)]
#[darling(allow_unknown_fields)]
struct Naming {
    class: Option<Ident>,
    #[darling(rename = "crate")]
    ir: Option<Path>,
}

#[derive(Default, FromMeta)]
pub(super) struct FieldOptions {
    pub(super) name: Option<LitStr>,
    pub(super) default: Option<SpannedValue<Override<Verbatim>>>,
    pub(super) self_type: Flag,
}

#[derive(Default, FromMeta)]
pub(super) struct VariantOptions {
    pub(super) name: Option<LitStr>,
}

#[derive(Default)]
pub(super) struct Parsed {
    pub(super) options: Options,
    pub(super) fields: Vec<FieldOptions>,
    pub(super) variants: Vec<VariantOptions>,
    /// Whether some options could not be read, so that whatever seems to be missing may be among them.
    pub(super) incomplete: bool,
}

pub(super) fn parse(input: &DeriveInput, derive: Derive, errors: &mut Accumulator) -> Parsed {
    let mut reader = Reader { key: derive.key(), errors, failed: false };
    let mut parsed = Parsed { options: reader.read(&input.attrs), ..Parsed::default() };
    if reader.failed {
        let Naming { class, ir } = options(&input.attrs, derive.key()).unwrap_or_default();
        parsed.options = Options { class, ir, ..Options::default() };
    }
    match &input.data {
        Data::Struct(data) => parsed.fields = data.fields.iter().map(|field| reader.read(&field.attrs)).collect(),
        Data::Enum(data) => parsed.variants = data.variants.iter().map(|case| reader.read(&case.attrs)).collect(),
        Data::Union(_) => {}
    }
    Parsed { incomplete: reader.failed, ..parsed }
}
