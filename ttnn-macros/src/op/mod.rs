//! `#[derive(OpDef)]`: parse, check, then emit.

mod check;
mod emit;
mod field_options;
pub(crate) mod fields;
mod inference;
pub(crate) mod model;
mod parse;
mod traits;

use proc_macro2::TokenStream;
use syn::DeriveInput;

/// Beside its errors this emits what it can, so that uses of the handle do not fail as well.
pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = darling::Error::accumulator();
    let parsed = parse::parse(input, &mut errors);
    let code = check::check(input, parsed, &mut errors).map(|op| emit::emit(&op));
    let errors = errors.finish().err().map(darling::Error::write_errors);
    quote::quote!(#errors #code)
}

fn error(at: impl quote::ToTokens, message: impl std::fmt::Display) -> darling::Error {
    syn::Error::new_spanned(at, message).into()
}
