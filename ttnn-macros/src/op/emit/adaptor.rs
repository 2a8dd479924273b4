//! The adaptor, and its base that needs no operands.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

use super::{allow_lints, attribute_getters, getter_docs};
use crate::op::model::{Arity, Field, Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, vis, .. } = op;
    let adaptor = op.companion("Adaptor");
    let base = op.companion("AdaptorBase");
    let allow = allow_lints();
    let base_definition = define_base(op);
    let operands = op.fields_of(Kind::Operand).into_iter().map(operand_getter);
    let doc = format!("The fields of [`{class}`] by name, with a `V` in the place of each operand.");
    quote! {
        #base_definition

        #[doc = #doc]
        #allow
        #vis struct #adaptor<'a, V = #ir::Value>(#base<'a>, &'a [V]);

        #allow
        impl<'a, V: ::core::marker::Copy> #adaptor<'a, V> {
            #(#operands)*
        }

        #ir::__adaptor!(#adaptor on #base);
    }
}

/// Whether the base would have no getters, so that the library's one will do.
fn is_bare(op: &Op<'_>) -> bool {
    !op.fields.iter().any(|field| matches!(field.kind, Kind::Attribute | Kind::Region))
}

/// An expression for the base around `raw`.
pub(super) fn base_around(op: &Op<'_>, raw: &Ident) -> TokenStream {
    let ir = &op.ir;
    let base = op.companion("AdaptorBase");
    if is_bare(op) { quote!(#ir::BareAdaptorBase(#raw, ::core::marker::PhantomData)) } else { quote!(#base(#raw)) }
}

fn define_base(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, vis, .. } = op;
    let base = op.companion("AdaptorBase");
    let allow = allow_lints();
    if is_bare(op) {
        let doc = format!("The part of the adaptor of [`{class}`] that needs no operands.");
        return quote!(#[doc = #doc] #allow #vis type #base<'a> = #ir::BareAdaptorBase<'a, #class>;);
    }
    let attributes = op.fields_of(Kind::Attribute).into_iter();
    let attributes = attributes.map(|field| attribute_getters(op, field, &quote!(&self), &quote!(), &quote!('a)));
    let regions = op.fields_of(Kind::Region).into_iter().map(region_getter);
    let doc = format!("The attributes and regions of [`{class}`] by name. The `AdaptorBase` trait makes one.");
    quote! {
        #[doc = #doc]
        #vis struct #base<'a>(#ir::__private::RawAdaptor<'a>);

        #allow
        impl<'a> #base<'a> {
            #(#attributes)*
            #(#regions)*
        }

        #ir::__adaptor_base!(#base of #class);
    }
}

fn getter(field: &Field<'_>, output: &TokenStream, body: &TokenStream) -> TokenStream {
    let name = field.ident;
    let docs = getter_docs(field);
    quote!(#docs #[inline] #[track_caller] pub fn #name(&self) -> #output { #body })
}

fn region_getter(field: &Field<'_>) -> TokenStream {
    let ty = &field.ty;
    let index = field.index;
    match field.arity {
        Arity::Variadic => getter(field, &quote!(&'a [#ty]), &quote!(self.0.regions(#index))),
        _ => getter(field, &quote!(#ty), &quote!(self.0.region(#index))),
    }
}

fn operand_getter(field: &Field<'_>) -> TokenStream {
    let index = field.index;
    let (output, method) = match field.arity {
        Arity::Single => (quote!(V), quote!(operand)),
        Arity::Optional => (quote!(::core::option::Option<V>), quote!(optional_operand)),
        Arity::Variadic if field.nested.is_some() => (quote!(::std::vec::Vec<&'a [V]>), quote!(nested_operands)),
        Arity::Variadic => (quote!(&'a [V]), quote!(operands)),
    };
    getter(field, &output, &quote!((self.0).0.#method(self.1, #index)))
}
