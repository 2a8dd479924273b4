//! From the author's struct to an op, and back.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{allow_lints, local};
use crate::op::model::{Arity, Field, Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, def, .. } = op;
    let (allow, b, stores) = (allow_lints(), local("builder"), op.fields.iter().map(store));
    quote! {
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
    let (Op { ir, def, .. }, ctx) = (op, local("ctx"));
    let (names, values) = (op.fields.iter().map(|field| field.ident), op.fields.iter().map(load));
    let literal = match op.lacks_fields {
        true => quote!(::core::unreachable!("{:?}", #ctx)),
        false => quote!(#def { #(#names: #values),* }),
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
    let (name, index, noun) = (field.ident, field.index, field.kind.noun());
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
    let (name, attr_getter, index, ctx) = (field.ident, field.method("", "_attr"), field.index, local("ctx"));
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
