//! The code for a parameter's default.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use super::{DefaultValue, Parameter};
use crate::common::{hygienic, local};

impl Parameter {
    /// An expression for its default, if it has one. `ctx` is an expression for the context.
    pub(crate) fn default_value(&self, ctx: &TokenStream) -> Option<TokenStream> {
        let ty = &self.ty;
        let typed = local("typed");
        let value = match self.default.as_ref()? {
            DefaultValue::Absent => return Some(quote!(::core::option::Option::None)),
            DefaultValue::Implied(span) => quote_spanned!(*span=> <#ty as ::core::default::Default>::default()),
            DefaultValue::Given(value) => match &**value {
                Expr::Closure(make) => {
                    let span = hygienic(make.span());
                    quote_spanned!(span=> ::core::convert::identity::<fn(&_) -> #ty>(#make)(#ctx))
                }
                Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                    quote_spanned!(text.span()=> ::std::string::String::from(#text))
                }
                _ => quote!(#value),
            },
        };
        Some(quote!({ let #typed: #ty = #value; #typed }))
    }
}
