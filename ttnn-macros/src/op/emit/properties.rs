//! The typed snapshot of an op's attributes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{allow_lints, getter_docs};
use crate::op::model::{Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, vis, .. } = op;
    let properties = op.companion("Properties");
    let attributes = op.fields_of(Kind::Attribute);
    let count = attributes.len() + op.segments().count();
    if count == 0 {
        let doc = format!("[`{class}`] has no attributes.");
        return quote!(#[doc = #doc] #[allow(deprecated)] #vis type #properties = #ir::NoProperties<#class>;);
    }
    let getter = |docs: TokenStream, name: &syn::Ident, ty: TokenStream, slot: usize| {
        quote! {
            #docs #[inline]
            pub fn #name(&self) -> ::core::option::Option<#ty> { #ir::__private::typed_slot::<#ty>(&self.0, #slot) }
        }
    };
    let declared = attributes.iter().map(|field| {
        let ty = &field.ty;
        getter(getter_docs(field), field.ident, quote!(#ty), field.index)
    });
    let segments = op.segments().map(|(name, slot)| {
        let name = format_ident!("{}", heck::AsSnakeCase(name).to_string());
        getter(quote!(#[doc = "How many values each field has."]), &name, quote!(#ir::builtin::DenseI32ArrayAttr), slot)
    });
    let slot = quote!(::core::option::Option<#ir::Attribute>);
    let allow = allow_lints();
    let doc =
        format!("The attributes of [`{class}`], apart from any op. The `Properties` trait has its other methods.");
    quote! {
        #[doc = #doc]
        #vis struct #properties([#slot; #count]);

        #ir::__properties!(#properties of #class);

        #allow
        impl #properties {
            #(#declared)*
            #(#segments)*
        }
    }
}
