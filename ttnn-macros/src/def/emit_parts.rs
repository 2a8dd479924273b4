//! The hook through which types and attributes inside a definition are found and replaced.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, Fields};

use super::model::Def;
use crate::common::local;

/// Nothing for a definition without fields.
pub(super) fn hook(def: &Def<'_>) -> Option<TokenStream> {
    let Def { ident, data, .. } = def;
    let shapes: Vec<(TokenStream, &Fields)> = match def.body {
        Data::Struct(body) => vec![(quote!(#ident), &body.fields)],
        Data::Enum(body) => body
            .variants
            .iter()
            .map(|variant| {
                let name = &variant.ident;
                (quote!(#ident::#name), &variant.fields)
            })
            .collect(),
        Data::Union(_) => return None,
    };
    if shapes.iter().all(|(_, fields)| fields.is_empty()) {
        return None;
    }
    let stored = local("stored");
    let copy = local("copy");
    let parts = local("parts");
    let arms = shapes.iter().map(|(path, fields)| arm(def, path, fields, &parts));
    Some(quote! {
        |#stored, #parts| {
            let mut #copy = ::core::clone::Clone::clone(#stored.get::<#data>());
            match &mut #copy { #(#arms)* }
            ::std::boxed::Box::new(#copy)
        }
    })
}

fn arm(def: &Def<'_>, path: &TokenStream, fields: &Fields, parts: &syn::Ident) -> TokenStream {
    let ir = &def.ir;
    let members = fields.members();
    let bindings: Vec<_> = (0..fields.len()).map(|index| local(&format!("field{index}"))).collect();
    let types = fields.iter().map(|field| &field.ty);
    quote! {
        #path { #(#members: #bindings),* } => {
            #(#ir::__private::def::Probe::<#types>::visit_parts(#bindings, #parts);)*
        }
    }
}
