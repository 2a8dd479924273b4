//! The typed snapshot of an op's attributes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{allow_lints, getter_docs};
use crate::op::model::{Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, vis, .. } = op;
    let (properties, attributes) = (op.companion("Properties"), op.fields_of(Kind::Attribute));
    let getter = |docs: TokenStream, name: &syn::Ident, ty: TokenStream, slot: usize| {
        quote! {
            #docs #[inline]
            pub fn #name(&self) -> ::core::option::Option<#ty> { self.0[#slot].map(<#ty as #ir::AttrHandle>::wrap) }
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
    let count = attributes.len() + op.segments().count();
    let (slot, allow) = (quote!(::core::option::Option<#ir::Attribute>), allow_lints());
    let doc =
        format!("The attributes of [`{class}`], apart from any op. The `Properties` trait has its other methods.");
    quote! {
        #[doc = #doc]
        #[derive(::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash, ::core::fmt::Debug)]
        #vis struct #properties([#slot; #count]);

        #allow
        impl #properties {
            #(#declared)*
            #(#segments)*
        }

        #allow
        impl ::core::default::Default for #properties {
            #[inline]
            fn default() -> Self { Self([::core::option::Option::None; #count]) }
        }

        impl #ir::Properties for #properties {
            type Op = #class;
            #[inline]
            fn slots(&self) -> &[#slot] { &self.0 }
            #[inline]
            fn slots_mut(&mut self) -> &mut [#slot] { &mut self.0 }
        }
    }
}
