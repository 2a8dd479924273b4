//! The adaptor, and its base that needs no operands.

use proc_macro2::TokenStream;
use quote::quote;

use super::{allow_lints, attribute_getters, getter_docs, local};
use crate::op::model::{Arity, Field, Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, vis, .. } = op;
    let (adaptor, base) = (op.companion("Adaptor"), op.companion("AdaptorBase"));
    let attributes = op.fields_of(Kind::Attribute).into_iter();
    let attributes = attributes.map(|field| attribute_getters(op, field, &quote!(&self), &quote!(), &quote!('a)));
    let regions = op.fields_of(Kind::Region).into_iter().map(region_getter);
    let operands = op.fields_of(Kind::Operand).into_iter().map(operand_getter);
    let base_doc = format!("The attributes and regions of [`{class}`] by name. The `AdaptorBase` trait makes one.");
    let doc = format!("The fields of [`{class}`] by name, with a `V` in the place of each operand.");
    let (allow, raw, raw_type) = (allow_lints(), local("raw"), quote!(#ir::__private::RawAdaptor<'a>));
    quote! {
        #[doc = #base_doc]
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #vis struct #base<'a>(#raw_type);

        #allow
        impl<'a> #base<'a> {
            #(#attributes)*
            #(#regions)*
        }

        impl<'a> #ir::AdaptorBase<'a> for #base<'a> {
            type Op = #class;
            #[inline]
            fn from_raw(#raw: #raw_type) -> Self { Self(#raw) }
            #[inline]
            fn raw(&self) -> #raw_type { self.0 }
        }

        #[doc = #doc]
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #allow
        #vis struct #adaptor<'a, V = #ir::Value>(#base<'a>, &'a [V]);

        #allow
        impl<'a, V: ::core::marker::Copy> #adaptor<'a, V> {
            #(#operands)*
        }

        impl<'a, V> ::core::ops::Deref for #adaptor<'a, V> {
            type Target = #base<'a>;
            #[inline]
            fn deref(&self) -> &#base<'a> { &self.0 }
        }
    }
}

fn getter(field: &Field<'_>, output: &TokenStream, body: &TokenStream) -> TokenStream {
    let (name, docs) = (field.ident, getter_docs(field));
    quote!(#docs #[inline] #[track_caller] pub fn #name(&self) -> #output { #body })
}

fn region_getter(field: &Field<'_>) -> TokenStream {
    let (ty, index) = (&field.ty, field.index);
    match field.arity {
        Arity::Variadic => getter(field, &quote!(&'a [#ty]), &quote!(self.0.regions(#index))),
        _ => getter(field, &quote!(#ty), &quote!(self.0.region(#index))),
    }
}

fn operand_getter(field: &Field<'_>) -> TokenStream {
    let index = field.index;
    let group = quote!((self.0).0.operands(self.1, #index));
    match field.arity {
        Arity::Single => getter(field, &quote!(V), &quote!(#group[0])),
        Arity::Optional => getter(field, &quote!(::core::option::Option<V>), &quote!(#group.first().copied())),
        Arity::Variadic => getter(field, &quote!(&'a [V]), &group),
    }
}
