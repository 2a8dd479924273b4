//! The code for an op: one static table, and one-line methods that hand an index to `ttnn_ir`.
//!
//! Paths are absolute and locals are hygienic, so that no name of the author's can get in the way.

mod adaptor;
mod builder;
mod def;
mod handle;
mod properties;
mod rustdoc;
mod table;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;

use super::model::{Arity, Field, Op};
use crate::common::{doc_attributes, local};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let parts = [table::emit, handle::emit, properties::emit, adaptor::emit, builder::emit, def::emit];
    parts.into_iter().flat_map(|part| part(op)).collect()
}

/// An author cannot be asked to use every generated method, nor to answer for its style.
fn allow_lints() -> TokenStream {
    quote!(#[allow(dead_code, deprecated, clippy::all, clippy::pedantic, clippy::nursery)])
}

/// A doc comment: `summary` with the field's name for `{}`, and then the author's words.
fn docs(field: &Field<'_>, summary: &str) -> TokenStream {
    let summary = summary.replace("{}", &format!("`{}`", field.name));
    let own = doc_attributes(field.attrs);
    quote!(#[doc = #summary] #[doc = ""] #(#own)*)
}

/// The doc comment of a field's main getter, which is the author's if there is one.
fn getter_docs(field: &Field<'_>) -> TokenStream {
    let own = doc_attributes(field.attrs);
    if !own.is_empty() {
        return quote!(#(#own)*);
    }
    let plural = if field.arity == Arity::Variadic { "s" } else { "" };
    docs(field, &format!("The {{}} {}{plural}.", field.kind.noun()))
}

/// The name of the member of MLIR's generated C++ class, for searches.
fn cpp_alias(field: &Field<'_>, prefix: &str, suffix: &str) -> TokenStream {
    let alias = format!("{prefix}{}{suffix}", heck::AsPascalCase(&field.name));
    quote!(#[doc(alias = #alias)])
}

fn option_of(ty: &TokenStream) -> TokenStream {
    quote!(::core::option::Option<#ty>)
}

/// The type of an attribute's plain value, as a setter takes it.
fn plain_type(op: &Op<'_>, field: &Field<'_>, lifetime: &TokenStream) -> TokenStream {
    let ir = &op.ir;
    let ty = &field.ty;
    if field.is_flag {
        return quote!(::core::primitive::bool);
    }
    // The compiler blames this whole type if the field's is no attribute, so it is put where the field's stands.
    let at_field = |mut token: TokenTree| {
        token.set_span(token.span().located_at(ty.span()));
        token
    };
    quote!(#ir::Plain<#lifetime, #ty>).into_iter().map(at_field).collect()
}

/// The getters `x` and `x_attr`. The handle and the adaptor differ only in whether these take a context.
fn attribute_getters(
    op: &Op<'_>,
    field: &Field<'_>,
    parameters: &TokenStream,
    context: &TokenStream,
    lifetime: &TokenStream,
) -> TokenStream {
    let getter = field.ident;
    let attr_getter = field.method("", "_attr");
    let ty = &field.ty;
    let slot = field.index;
    let read = if field.is_flag {
        quote!(has_attr(#context #slot))
    } else if field.may_be_absent() {
        quote!(optional_plain::<#ty>(#context #slot))
    } else {
        quote!(plain::<#ty>(#context #slot))
    };
    let (stored, read_stored) = match field.arity {
        Arity::Optional => (option_of(&quote!(#ty)), quote!(optional_attr)),
        _ => (quote!(#ty), quote!(attr)),
    };
    let docs = getter_docs(field);
    let attr_docs = format!("`{}` as it is stored.", field.name);
    let alias = cpp_alias(field, "get", "");
    let attr_alias = cpp_alias(field, "get", "Attr");
    let plain_getter = rustdoc::with_plain_type(op, field, lifetime, |plain| {
        let output = if field.may_be_absent() && !field.is_flag { option_of(plain) } else { plain.clone() };
        quote! {
            #docs #alias #[inline] #[track_caller]
            pub fn #getter(#parameters) -> #output { self.0.#read }
        }
    });
    quote! {
        #plain_getter
        #[doc = #attr_docs] #attr_alias #[inline] #[track_caller]
        pub fn #attr_getter(#parameters) -> #stored { self.0.#read_stored(#context #slot) }
    }
}
