//! Reading the options of a derive.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::error::Accumulator;
use syn::{Attribute, Expr, Meta};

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

impl Reader<'_> {
    pub(crate) fn read<T: FromMeta + Default>(&mut self, attrs: &[Attribute]) -> T {
        let read = self.errors.handle(options(attrs, self.key));
        self.failed |= read.is_none();
        read.unwrap_or_default()
    }
}

pub(crate) fn options<T: FromMeta>(attrs: &[Attribute], key: &str) -> darling::Result<T> {
    let mut items = Vec::new();
    for meta in attrs.iter().map(|attr| &attr.meta).filter(|meta| Meta::path(meta).is_ident(key)) {
        items.extend(NestedMeta::parse_meta_list(meta.require_list()?.tokens.clone())?);
    }
    T::from_list(&items)
}
