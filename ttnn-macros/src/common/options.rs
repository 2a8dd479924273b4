//! Reading the options of a derive.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::error::Accumulator;
use syn::{Attribute, Expr};

/// An expression as written. Darling's own `Expr` would read a string as code.
#[derive(Clone)]
pub(crate) struct Verbatim(pub(crate) Expr);

impl FromMeta for Verbatim {
    fn from_expr(expr: &Expr) -> darling::Result<Self> {
        Ok(Self(expr.clone()))
    }
}

pub(crate) struct Reader<'a> {
    pub(crate) key: &'static str,
    pub(crate) errors: &'a mut Accumulator,
    pub(crate) failed: bool,
}

/// The fields of TableGen's records, each with what to write in its place.
const ODS_NAMES: [(&str, &str); 20] = [
    ("assemblyFormat", "`format = \"..\"`"),
    ("hasCustomAssemblyFormat", "`custom_format`"),
    ("hasVerifier", "`verify`"),
    ("genVerifyDecl", "`verify`"),
    ("hasRegionVerifier", "`verify_regions`"),
    ("hasFolder", "`fold`"),
    ("hasCanonicalizer", "`canonicalize`"),
    ("hasCanonicalizeMethod", "`canonicalize`"),
    ("opName", "`name = \"dialect.op\"`"),
    ("mnemonic", "`name = \"dialect.mnemonic\"`"),
    ("cppClassName", "`class = Name`"),
    ("defaultValue", "`default = value`"),
    ("summary", "a doc comment"),
    ("description", "a doc comment"),
    ("arguments", "a field for each"),
    ("parameters", "a field for each"),
    ("results", "an `OpResult` field for each"),
    ("regions", "a `Region` field for each"),
    ("builders", "an `impl` block for the handle"),
    ("extraClassDeclaration", "an `impl` block for the handle"),
];

impl Reader<'_> {
    pub(crate) fn read<T: FromMeta + Default>(&mut self, attrs: &[Attribute]) -> T {
        let read = items(attrs, self.key).and_then(|items| {
            refuse_ods_names(&items)?;
            T::from_list(&items)
        });
        let read = self.errors.handle(read);
        self.failed |= read.is_none();
        read.unwrap_or_default()
    }
}

pub(crate) fn options<T: FromMeta>(attrs: &[Attribute], key: &str) -> darling::Result<T> {
    T::from_list(&items(attrs, key)?)
}

/// What all the `#[key(..)]` among `attrs` list.
fn items(attrs: &[Attribute], key: &str) -> darling::Result<Vec<NestedMeta>> {
    let mut items = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident(key)) {
        items.extend(NestedMeta::parse_meta_list(attr.meta.require_list()?.tokens.clone())?);
    }
    Ok(items)
}

fn refuse_ods_names(items: &[NestedMeta]) -> darling::Result<()> {
    let mut errors = darling::Error::accumulator();
    for item in items {
        let NestedMeta::Meta(meta) = item else { continue };
        let Some(name) = meta.path().get_ident() else { continue };
        let camel_case = heck::AsLowerCamelCase(name.to_string()).to_string();
        if let Some((ods, ours)) = ODS_NAMES.iter().find(|(ods, _)| *ods == camel_case) {
            errors.push(syn::Error::new(name.span(), format!("TableGen's `{ods}` is written here as {ours}")).into());
        }
    }
    errors.finish()
}
