//! From the author's struct to an op, and back.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{allow_lints, local};
use crate::common::refuse_verify_on_struct;
use crate::op::model::{Arity, Field, Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, def, .. } = op;
    let allow = allow_lints();
    let b = local("builder");
    let stores = op.fields.iter().map(store);
    let misplaced_verify = refuse_verify_on_struct(ir, def, class);
    quote! {
        #misplaced_verify

        #allow
        impl #def {
            /// Makes the op at the insertion point, without verifying it. A region that has an owner is copied.
            #[inline]
            pub fn build(self, #b: &mut #ir::Builder<'_>) -> #class {
                #ir::__private::Assembly::new(<#class as #ir::Op>::INFO) #(#stores)* .build(#b)
            }
        }
    }
}

/// The handle's method.
pub(super) fn to_def(op: &Op<'_>) -> TokenStream {
    let Op { ir, def, .. } = op;
    let ctx = local("ctx");
    let names = op.fields.iter().map(|field| field.ident);
    let values = op.fields.iter().map(load);
    let literal = if op.lacks_fields {
        quote!(::core::unreachable!("{:?}", #ctx))
    } else {
        quote!(#def { #(#names: #values),* })
    };
    quote! {
        /// Its fields as plain data, to take apart, or to change and build again.
        #[inline]
        #[allow(unused_variables)]
        pub fn to_def(self, #ctx: &#ir::Context) -> #def {
            #literal
        }
    }
}

fn store(field: &Field<'_>) -> TokenStream {
    let name = field.ident;
    let index = field.index;
    let noun = field.kind.noun();
    let method = match (field.kind, field.arity) {
        (Kind::Attribute, Arity::Single) => format_ident!("attr"),
        (Kind::Attribute, _) => format_ident!("optional_attr"),
        _ if field.nested.is_some() => format_ident!("nested_operands"),
        (_, Arity::Single) => format_ident!("{noun}"),
        _ => format_ident!("{noun}s"),
    };
    quote!(.#method(#index, self.#name))
}

fn load(field: &Field<'_>) -> TokenStream {
    let name = field.ident;
    let attr_getter = field.method("", "_attr");
    let index = field.index;
    let ctx = local("ctx");
    match (field.kind, field.arity) {
        (Kind::Attribute, _) => quote!(Self::#attr_getter(self, #ctx)),
        _ if field.nested.is_some() => quote!(self.0.typed_nested_operands(#ctx, #index)),
        (Kind::Operand, Arity::Variadic) => quote!(self.0.typed_operands(#ctx, #index)),
        (Kind::Result, Arity::Single) => quote!(self.0.result_type(#ctx, #index)),
        (Kind::Result, Arity::Optional) => quote!(self.0.result_types(#ctx, #index).pop()),
        (Kind::Result, Arity::Variadic) => quote!(self.0.result_types(#ctx, #index)),
        (_, Arity::Variadic) => quote!(Self::#name(self, #ctx).to_vec()),
        _ => quote!(Self::#name(self, #ctx)),
    }
}
