//! From the author's struct to an op, and back.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{allow_lints, local};
use crate::op::model::{Arity, Field, Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, def, .. } = op;
    let (allow, b, ctx) = (allow_lints(), local("builder"), local("ctx"));
    let stores = op.fields.iter().map(store);
    let loads = op.fields.iter().map(|field| {
        let (name, value) = (field.ident, load(op, field));
        quote!(#name: #value)
    });
    let literal =
        if op.lacks_fields { quote!(::core::unreachable!("{:?}", #ctx)) } else { quote!(#def { #(#loads),* }) };
    quote! {
        #allow
        impl #def {
            /// Makes the op at the insertion point, without verifying it. A region that has an owner is copied.
            #[inline]
            pub fn build(self, #b: &mut #ir::Builder<'_>) -> #class {
                <#class as #ir::Op>::wrap(#ir::__private::Assembly::new(<#class as #ir::Op>::INFO) #(#stores)* .build(#b))
            }
        }

        #allow
        impl #class {
            /// Its fields as plain data, to take apart, or to change and build again.
            #[inline]
            #[allow(unused_variables)]
            pub fn to_def(self, #ctx: &#ir::Context) -> #def {
                #literal
            }
        }
    }
}

fn store(field: &Field<'_>) -> TokenStream {
    let (name, index, list) = (field.ident, field.index, format_ident!("{}s", field.kind.noun()));
    match (field.kind, field.arity) {
        (Kind::Attribute, Arity::Single) => quote!(.attr(#index, ::core::option::Option::Some(self.#name))),
        (Kind::Attribute, _) => quote!(.attr(#index, self.#name)),
        (_, Arity::Single) => quote!(.#list(#index, [self.#name])),
        _ => quote!(.#list(#index, self.#name)),
    }
}

fn load(op: &Op<'_>, field: &Field<'_>) -> TokenStream {
    let (name, attr_getter, reference, ctx) =
        (field.ident, field.method("", "_attr"), field.reference(&op.ir), local("ctx"));
    match (field.kind, field.arity) {
        (Kind::Attribute, _) => quote!(Self::#attr_getter(self, #ctx)),
        (Kind::Operand, Arity::Variadic) => quote!(self.0.typed_values(#ctx, #reference)),
        (Kind::Result, Arity::Single) => quote!(Self::#name(self, #ctx).ty(#ctx)),
        (Kind::Result, Arity::Optional) => quote!(self.0.types(#ctx, #reference).pop()),
        (Kind::Result, Arity::Variadic) => quote!(self.0.types(#ctx, #reference)),
        (_, Arity::Variadic) => quote!(Self::#name(self, #ctx).to_vec()),
        _ => quote!(Self::#name(self, #ctx)),
    }
}
