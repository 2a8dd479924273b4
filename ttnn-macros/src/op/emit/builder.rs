//! The builder, and the positional `build`.
//!
//! The builder has a type parameter for each required field. It starts as a type named after that field and becomes
//! `Set`, so the compiler's message about a missing field can name it.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Ident;

use super::{allow_lints, docs, local, option_of, plain_type, rustdoc};
use crate::op::model::{Arity, Field, Kind, Layout, Op};

/// Past this many arguments, named setters read better.
const MAX_POSITIONAL: usize = 7;

struct Emitter<'a> {
    op: &'a Op<'a>,
    builder: Ident,
    /// The required fields, each with its type parameter.
    states: Vec<(&'a Field<'a>, Ident)>,
}

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, vis, .. } = op;
    let required = op.fields.iter().filter(|field| field.is_required());
    let states = required.enumerate().map(|(position, field)| (field, format_ident!("__S{position}"))).collect();
    let emitter = Emitter { op, builder: op.companion("Builder"), states };
    let builder = &emitter.builder;
    let allow = allow_lints();
    let module = format_ident!("{}_fields", heck::AsSnakeCase(class.to_string()).to_string());
    let (names, states): (Vec<_>, Vec<_>) = emitter.states.iter().map(|(field, state)| (field.ident, state)).unzip();
    let setters = op.fields.iter().map(|field| emitter.setters(field));
    let result_types = emitter.result_types();
    let finishers = emitter.finishers();
    let doc = format!("Builds [`{class}`] from fields that are set by name, in any order.");
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, unreachable_pub)]
        #allow
        #vis mod #module {
            #(pub enum #names {})*
        }

        #[doc = #doc]
        #[must_use = "call `build` to make the op"]
        #allow
        #vis struct #builder<#(#states = #module::#names),*>(
            #ir::__private::Assembly,
            ::core::marker::PhantomData<(#(#states,)*)>,
        );

        #allow
        impl<#(#states),*> #builder<#(#states),*> {
            #(#setters)*
            #result_types
            #finishers
        }
    }
}

/// The handle's functions `builder` and `build`.
pub(super) fn constructors(op: &Op<'_>) -> TokenStream {
    let ir = &op.ir;
    let builder = op.companion("Builder");
    let b = local("builder");
    let start = quote!(#ir::__private::Assembly::new(<Self as #ir::Op>::INFO));
    let is_given = |field: &&Field<'_>| {
        field.is_required() || (field.arity == Arity::Variadic && field.kind != Kind::Region && field.nested.is_none())
    };
    let mut fields: Vec<_> = op.fields.iter().filter(is_given).collect();
    fields.sort_by_key(|field| field.kind != Kind::Result);
    let positional = (fields.len() < MAX_POSITIONAL).then(|| {
        let names = fields.iter().map(|field| field.ident);
        let types = fields.iter().map(|field| input_type(op, field));
        let stores = fields.iter().map(|field| store(field, field.ident));
        quote! {
            /// Makes the op at the insertion point from its result types and required fields, without verifying it.
            #[inline]
            pub fn build(#b: &mut #ir::Builder<'_>, #(#names: #types),*) -> Self {
                #start #(.#stores)* .build(#b)
            }
        }
    });
    quote! {
        /// Starts an op whose fields are set by name. Leaving out a required one does not compile.
        #[inline]
        pub fn builder() -> #builder {
            #builder(#start, ::core::marker::PhantomData)
        }

        #positional
    }
}

/// What the field's setter takes.
pub(super) fn input_type(op: &Op<'_>, field: &Field<'_>) -> TokenStream {
    let ir = &op.ir;
    let ty = &field.ty;
    let item = match field.kind {
        Kind::Operand => quote!(impl #ir::IntoValue),
        Kind::Result => quote!(impl ::core::convert::Into<#ir::Type>),
        Kind::Attribute => plain_type(op, field, &quote!('_)),
        Kind::Region | Kind::Successor => quote!(#ty),
    };
    let list_of = |item: TokenStream| quote!(impl ::core::iter::IntoIterator<Item = #item>);
    match field.arity {
        Arity::Variadic if field.nested.is_some() => list_of(list_of(item)),
        Arity::Variadic => list_of(item),
        Arity::Single | Arity::Optional => item,
    }
}

/// The call that passes a `value` of the field's input type on to an assembly.
fn store(field: &Field<'_>, value: &Ident) -> TokenStream {
    let ty = &field.ty;
    let index = field.index;
    let noun = field.kind.noun();
    let method = match (field.kind, field.arity) {
        (Kind::Attribute, _) if field.is_flag => quote!(flag),
        (Kind::Attribute, _) => quote!(plain::<#ty>),
        _ if field.nested.is_some() => quote!(nested_operands),
        (_, Arity::Variadic) => format_ident!("{noun}s").into_token_stream(),
        _ => format_ident!("{noun}").into_token_stream(),
    };
    quote!(#method(#index, #value))
}

impl Emitter<'_> {
    /// A method that passes `value` on to the assembly, and marks the fields for which `sets` holds.
    fn setter(
        &self,
        name: &Ident,
        input: &TokenStream,
        call: &TokenStream,
        sets: impl Fn(&Field<'_>) -> bool,
    ) -> TokenStream {
        let ir = &self.op.ir;
        let builder = &self.builder;
        let value = local("value");
        if !self.states.iter().any(|(field, _)| sets(field)) {
            return quote!(#[inline] pub fn #name(self, #value: #input) -> Self { Self(self.0.#call, self.1) });
        }
        let states = self
            .states
            .iter()
            .map(|(field, state)| if sets(field) { quote!(#ir::__private::Set) } else { quote!(#state) });
        quote! {
            #[inline]
            pub fn #name(self, #value: #input) -> #builder<#(#states),*> {
                #builder(self.0.#call, ::core::marker::PhantomData)
            }
        }
    }

    fn setters(&self, field: &Field<'_>) -> TokenStream {
        let ty = &field.ty;
        let index = field.index;
        let value = local("value");
        let setter = |name: &Ident, input: &TokenStream, call: TokenStream| {
            self.setter(name, input, &call, |other| std::ptr::eq(other, field))
        };
        let with_input = |method: &dyn Fn(&TokenStream) -> TokenStream| match field.kind {
            Kind::Attribute => rustdoc::with_plain_type(self.op, field, &quote!('_), method),
            _ => method(&input_type(self.op, field)),
        };
        let docs = docs(field, if field.kind == Kind::Result { "Sets the type of {}." } else { "Sets {}." });
        let mut code = with_input(&|input| {
            let method = setter(field.ident, input, store(field, &value));
            quote!(#docs #method)
        });
        if (field.arity == Arity::Optional || field.default.is_some()) && !field.is_flag {
            let doc = format!("Sets `{}`, or leaves it out.", field.name);
            let store = match field.kind {
                Kind::Attribute => quote!(optional_plain::<#ty>),
                kind => format_ident!("{}s", kind.noun()).into_token_stream(),
            };
            code.extend(with_input(&|input| {
                let method = setter(&field.method("maybe_", ""), &option_of(input), quote!(#store(#index, #value)));
                quote!(#[doc = #doc] #method)
            }));
        }
        if field.kind == Kind::Attribute && !field.is_flag {
            let doc = format!("Sets `{}` to an attribute.", field.name);
            code.extend(quote!(#[doc = #doc]));
            code.extend(setter(&field.method("", "_attr"), &quote!(#ty), quote!(attr(#index, #value))));
        }
        code
    }

    /// One flat list cannot say which field each type belongs to when there are segments.
    fn result_types(&self) -> Option<TokenStream> {
        let ir = &self.op.ir;
        let value = local("value");
        let input = quote!(impl ::core::iter::IntoIterator<Item = impl ::core::convert::Into<#ir::Type>>);
        let name = format_ident!("result_types");
        let setter = self.setter(&name, &input, &quote!(all_results(#value)), |field| field.kind == Kind::Result);
        let is_flat = !matches!(self.op.result_layout, Layout::Segments(_));
        is_flat.then(|| quote!(#[doc = "Sets the types of all results at once."] #setter))
    }

    fn finishers(&self) -> TokenStream {
        let ir = &self.op.ir;
        let class = &self.op.class;
        let b = local("builder");
        let bounds = |with_results: bool| {
            let needed = self.states.iter().filter(|(field, _)| with_results || field.kind != Kind::Result);
            needed.map(|(_, state)| quote!(#state: #ir::__private::Given,)).collect::<TokenStream>()
        };
        let all = bounds(true);
        let inputs = bounds(false);
        let infer = self.op.can_infer().then(|| {
            quote! {
                /// Makes the op at the insertion point, with the result types that follow from its other fields.
                ///
                /// # Errors
                /// If none follow.
                #[inline]
                pub fn infer(self, #b: &mut #ir::Builder<'_>) -> ::core::result::Result<#class, #ir::Diagnostic>
                where #inputs {
                    self.0.infer(#b)
                }
            }
        });
        quote! {
            /// Makes the op at the insertion point, without verifying it.
            #[inline]
            pub fn build(self, #b: &mut #ir::Builder<'_>) -> #class where #all {
                self.0.build(#b)
            }
            #infer
        }
    }
}
