//! `#[derive(AttrDef)]`, `#[derive(TypeDef)]` and `#[derive(Parameter)]`: parse, check, then emit.

mod check;
mod emit;
mod emit_enum;
mod emit_parts;
mod model;
mod parse;

use proc_macro2::TokenStream;
use syn::DeriveInput;

pub(crate) use model::Derive;

/// Beside its errors this emits what it can, so that uses of the handle do not fail as well.
pub(crate) fn derive(input: &DeriveInput, derive: Derive) -> TokenStream {
    let mut errors = darling::Error::accumulator();
    let parsed = parse::parse(input, derive, &mut errors);
    let code = check::check(input, derive, parsed, &mut errors).map(|def| emit::emit(&def));
    let errors = errors.finish().err().map(darling::Error::write_errors);
    quote::quote!(#errors #code)
}
