//! The `Copy` handle and its accessors.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::{allow_lints, attribute_getters, builder, cpp_alias, def, getter_docs, local, option_of, rustdoc};
use crate::common::doc_attributes;
use crate::op::model::{Arity, Field, Kind, Op};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, vis, def, name, .. } = op;
    let own_docs = doc_attributes(op.attrs);
    let origin = format!("The handle of a `{name}` op, which [`{def}`] defines.");
    let deprecation = op.attrs.iter().filter(|attr| attr.path().is_ident("deprecated"));
    let sections = rustdoc::sections(op);
    let accessors = op.fields.iter().map(|field| match field.kind {
        Kind::Operand if field.nested.is_some() => {
            [value_getter(op, field), nested_setters(op, field)].into_iter().collect()
        }
        Kind::Operand => [value_getter(op, field), operand_setters(op, field)].into_iter().collect(),
        Kind::Result => value_getter(op, field),
        Kind::Attribute => attribute(op, field),
        Kind::Region | Kind::Successor => part_getter(op, field),
    });
    let attributes = op.fields_of(Kind::Attribute);
    let declared = attributes.iter().map(|field| (field.ident.unraw().to_string(), field.name.as_str()));
    let names = declared.chain(op.segments().map(|(name, _)| (heck::AsSnakeCase(name).to_string(), name)));
    let names = names.map(|(rust_name, name)| name_constant(&rust_name, name));
    let allow = allow_lints();
    let handle = local("handle");
    let as_operand = as_operand(op);
    let constructors = builder::constructors(op);
    let to_def = def::to_def(op);
    quote! {
        #(#own_docs)*
        #[doc = ""]
        #[doc = #origin]
        #[doc = ""]
        #[doc = #sections]
        #(#deprecation)*
        #vis struct #class(#ir::__private::Access);

        #ir::__handle!(#class);

        #allow
        impl #class {
            #(#names)*

            /// The untyped op.
            #[doc(alias = "getOperation")]
            #[inline]
            pub fn operation(self) -> #ir::Operation { (self.0).0 }

            #(#accessors)*
            #constructors
            #to_def
        }

        #allow
        impl ::core::convert::From<#class> for #ir::Operation {
            #[inline]
            fn from(#handle: #class) -> Self { (#handle.0).0 }
        }

        #as_operand
    }
}

fn name_constant(rust_name: &str, name: &str) -> TokenStream {
    let constant = format_ident!("{}_ATTR_NAME", rust_name.to_uppercase());
    let doc = format!("The MLIR name of `{rust_name}`.");
    let alias = format!("get{}AttrName", heck::AsPascalCase(name));
    quote! {
        #[doc = #doc] #[doc(alias = #alias)]
        pub const #constant: &'static ::core::primitive::str = #name;
    }
}

/// An op with exactly one result can stand for it.
fn as_operand(op: &Op<'_>) -> Option<TokenStream> {
    let Op { ir, class, .. } = op;
    matches!(op.fields_of(Kind::Result)[..], [only] if only.arity == Arity::Single).then(|| {
        quote! {
            #[allow(deprecated)]
            impl #ir::IntoValue for #class {
                #[inline]
                fn source(self) -> #ir::__private::ValueSource { #ir::__private::ValueSource::ResultOf((self.0).0) }
            }
        }
    })
}

fn getter(op: &Op<'_>, field: &Field<'_>, output: &TokenStream, call: &TokenStream) -> TokenStream {
    let ir = &op.ir;
    let name = field.ident;
    let ctx = local("ctx");
    let docs = getter_docs(field);
    let alias = cpp_alias(field, "get", "");
    quote! {
        #docs #alias #[inline] #[track_caller]
        pub fn #name(self, #ctx: &#ir::Context) -> #output { self.0.#call }
    }
}

fn value_getter(op: &Op<'_>, field: &Field<'_>) -> TokenStream {
    let ir = &op.ir;
    let ty = &field.ty;
    let index = field.index;
    let noun = field.kind.noun();
    let ctx = local("ctx");
    let typed = quote!(#ir::TypedValue<#ty>);
    let (output, method, generics) = match field.arity {
        Arity::Single => (typed, format_ident!("{noun}"), quote!(::<#ty>)),
        Arity::Optional => (option_of(&typed), format_ident!("optional_{noun}"), quote!(::<#ty>)),
        Arity::Variadic if field.nested.is_some() => {
            (quote!(::std::vec::Vec<&[#ir::Value]>), format_ident!("nested_operands"), quote!())
        }
        Arity::Variadic => (quote!(&[#ir::Value]), format_ident!("{noun}s"), quote!()),
    };
    getter(op, field, &output, &quote!(#method #generics(#ctx, #index)))
}

fn part_getter(op: &Op<'_>, field: &Field<'_>) -> TokenStream {
    let ty = &field.ty;
    let index = field.index;
    let ctx = local("ctx");
    let (output, plural) = if field.arity == Arity::Variadic { (quote!(&[#ty]), "s") } else { (quote!(#ty), "") };
    let method = format_ident!("{}{plural}", field.kind.noun());
    getter(op, field, &output, &quote!(#method(#ctx, #index)))
}

fn operand_setters(op: &Op<'_>, field: &Field<'_>) -> TokenStream {
    let ir = &op.ir;
    let name = &field.name;
    let index = field.index;
    let ctx = local("ctx");
    let value = local("value");
    let alias = cpp_alias(field, "get", "Mutable");
    if field.arity == Arity::Single {
        let setter = field.method("set_", "");
        let as_use = field.method("", "_use");
        let set_doc = format!("Replaces `{name}`.");
        let use_doc = format!("The use that `{name}` makes of its value.");
        return quote! {
            #[doc = #set_doc] #[inline] #[track_caller]
            pub fn #setter(self, #ctx: &mut #ir::Context, #value: impl #ir::IntoValue) {
                self.0.set_operand(#ctx, #index, #value)
            }
            #[doc = #use_doc] #alias #[inline] #[track_caller]
            pub fn #as_use(self, #ctx: &#ir::Context) -> #ir::Use { self.0.operand_use(#ctx, #index) }
        };
    }
    let editor = field.method("", "_mut");
    let doc = format!("`{name}`, to edit.");
    let (output, method) = match field.arity {
        Arity::Optional => (quote!(OptionalOperandMut), quote!(optional_operand_mut)),
        _ => (quote!(OperandsMut), quote!(operands_mut)),
    };
    quote! {
        #[doc = #doc] #alias #[inline]
        pub fn #editor(self, #ctx: &mut #ir::Context) -> #ir::#output<'_> { self.0.#method(#ctx, #index) }
    }
}

fn nested_setters(op: &Op<'_>, field: &Field<'_>) -> TokenStream {
    let ir = &op.ir;
    let Field { name, index: group, .. } = field;
    let [ctx, lists, index] = ["ctx", "lists", "index"].map(local);
    let input = builder::input_type(op, field);
    let setter = field.method("set_", "");
    let editor = field.method("", "_mut");
    let set_doc = format!("Replaces all the lists of `{name}`.");
    let edit_doc = format!("One list of `{name}`, to edit. It must exist.");
    let alias = cpp_alias(field, "get", "Mutable");
    quote! {
        #[doc = #set_doc] #[inline] #[track_caller]
        pub fn #setter(self, #ctx: &mut #ir::Context, #lists: #input) { self.0.set_nested_operands(#ctx, #group, #lists) }
        #[doc = #edit_doc] #alias #[inline]
        pub fn #editor(self, #ctx: &mut #ir::Context, #index: ::core::primitive::usize) -> #ir::OperandsMut<'_> {
            self.0.inner_operands_mut(#ctx, #group, #index)
        }
    }
}

fn attribute(op: &Op<'_>, field: &Field<'_>) -> TokenStream {
    let ir = &op.ir;
    let name = &field.name;
    let ty = &field.ty;
    let slot = field.index;
    let ctx = local("ctx");
    let value = local("value");
    let getters = attribute_getters(op, field, &quote!(self, #ctx: &#ir::Context), &quote!(#ctx,), &quote!('_));
    let setter = field.method("set_", "");
    let attr_setter = field.method("set_", "_attr");
    let doc = format!("Sets `{name}`.");
    let attr_doc = format!("Sets `{name}` to an attribute.");
    let alias = cpp_alias(field, "set", "");
    let attr_alias = cpp_alias(field, "set", "Attr");
    let set_plain = if field.is_flag { quote!(set_flag) } else { quote!(set_plain::<#ty>) };
    let remover = (field.arity == Arity::Optional).then(|| {
        let remover = field.method("remove_", "_attr");
        let alias = cpp_alias(field, "remove", "Attr");
        let doc = format!("Removes `{name}`, and returns it.");
        quote! {
            #[doc = #doc] #alias #[inline] #[track_caller]
            pub fn #remover(self, #ctx: &mut #ir::Context) -> ::core::option::Option<#ty> {
                self.0.remove_attr(#ctx, #slot)
            }
        }
    });
    let plain_setter = rustdoc::with_plain_type(op, field, &quote!('_), |plain| {
        quote! {
            #[doc = #doc] #alias #[inline] #[track_caller]
            pub fn #setter(self, #ctx: &mut #ir::Context, #value: #plain) { self.0.#set_plain(#ctx, #slot, #value) }
        }
    });
    quote! {
        #getters
        #plain_setter
        #[doc = #attr_doc] #attr_alias #[inline] #[track_caller]
        pub fn #attr_setter(self, #ctx: &mut #ir::Context, #value: #ty) { self.0.set_attr(#ctx, #slot, #value) }
        #remover
    }
}
