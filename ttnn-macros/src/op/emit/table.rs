//! The static table, and the `Op` trait that leads to it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Path};

use super::{allow_lints, local};
use crate::common::doc_text;
use crate::op::model::{Arity, Field, Kind, Layout, Op, TypeRule};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, name, .. } = op;
    let (properties, adaptor, base) =
        (op.companion("Properties"), op.companion("Adaptor"), op.companion("AdaptorBase"));
    let attributes = op.fields_of(Kind::Attribute);
    let names = attributes.iter().map(|field| field.name.as_str()).chain(op.segments().map(|(name, _)| name));
    let (table, allow) = (table(op), allow_lints());
    let (operation, raw, operands) = (local("operation"), local("raw"), local("operands"));
    quote! {
        #allow
        impl #ir::Op for #class {
            const NAME: &'static ::core::primitive::str = #name;
            const ATTRIBUTE_NAMES: &'static [&'static ::core::primitive::str] = &[#(#names),*];
            const INFO: &'static #ir::OpInfo = {
                static __INFO: #ir::OpInfo = #table;
                &__INFO
            };
            type Properties = #properties;
            type Adaptor<'a, V: ::core::marker::Copy + 'a> = #adaptor<'a, V>;

            #[inline]
            fn wrap(#operation: #ir::Operation) -> Self {
                Self(#ir::__private::Access(#operation))
            }

            #[inline]
            fn adapt<'a, V: ::core::marker::Copy>(#raw: #ir::__private::RawAdaptor<'a>, #operands: &'a [V]) -> #adaptor<'a, V> {
                #adaptor(#base(#raw), #operands)
            }
        }
    }
}

fn table(op: &Op<'_>) -> TokenStream {
    let Op { ir, name, class, .. } = op;
    let (class_name, doc) = (class.to_string(), doc_text(op.attrs));
    let fields = op.fields.iter().map(|field| field.reference(ir));
    let rows = |kind| op.fields_of(kind).into_iter().map(|field| row(ir, field)).collect::<Vec<_>>();
    let [operands, results, attributes, regions, successors] =
        [Kind::Operand, Kind::Result, Kind::Attribute, Kind::Region, Kind::Successor].map(rows);
    let segments = op.segments().map(|(name, _)| quote!(#ir::AttrInfo::segment_sizes(#name)));
    let (operand_layout, result_layout) = (layout(ir, op.operand_layout), layout(ir, op.result_layout));
    let traits = op.traits.iter().map(|path| quote!(#ir::TraitInfo::of::<#path>()));
    let type_rules = op.type_rules.iter().map(|rule| type_rule(op, rule));
    let interfaces = op.interfaces.iter().map(|path| interface(op, path));
    let (effects, hooks) = (&op.effects, hooks(op));
    let format = op.format.iter().map(|format| format.emit(op));
    let default_dialect = op.default_dialect.iter().map(|dialect| quote!(default_dialect: #dialect,));
    quote! {
        #ir::OpInfo {
            name: #name,
            class: #class_name,
            doc: #doc,
            fields: &[#(#fields),*],
            operands: &[#(#operands),*],
            results: &[#(#results),*],
            attributes: &[#(#attributes,)* #(#segments),*],
            regions: &[#(#regions),*],
            successors: &[#(#successors),*],
            operand_layout: #operand_layout,
            result_layout: #result_layout,
            traits: &[#(#traits),*],
            type_rules: &[#(#type_rules),*],
            interfaces: &[#(#interfaces),*],
            effects: &[#(#ir::Effect::#effects),*],
            #hooks
            #(#format)*
            #(#default_dialect)*
            ..#ir::OpInfo::EMPTY
        }
        .finish()
    }
}

fn row(ir: &Path, field: &Field<'_>) -> TokenStream {
    let Field { name, ty, effects, is_destination, .. } = field;
    let doc = doc_text(field.attrs);
    let arity = match field.arity {
        Arity::Single => quote!(#ir::Arity::Single),
        Arity::Optional => quote!(#ir::Arity::Optional),
        Arity::Variadic => quote!(#ir::Arity::Variadic),
    };
    match field.kind {
        Kind::Operand | Kind::Result => quote! {
            #ir::ValueInfo {
                name: #name,
                doc: #doc,
                arity: #arity,
                effects: &[#(#ir::Effect::#effects),*],
                is_destination: #is_destination,
                constraint: #ir::__private::TypeConstraint::of::<#ty>(),
            }
        },
        Kind::Attribute => {
            let (is_optional, ctx) = (field.arity == Arity::Optional, local("ctx"));
            let default = match &field.default {
                Some(value) => {
                    quote!(Some(|#ctx| ::core::convert::Into::into(<#ty as #ir::AttrHandle>::get(#ctx, #value))))
                }
                None => quote!(None),
            };
            quote! {
                #ir::AttrInfo {
                    name: #name,
                    doc: #doc,
                    is_optional: #is_optional,
                    constraint: #ir::__private::AttrConstraint::of::<#ty>(),
                    default: ::core::option::Option::#default,
                }
            }
        }
        Kind::Region | Kind::Successor => quote!(#ir::PartInfo { name: #name, doc: #doc, arity: #arity }),
    }
}

fn layout(ir: &Path, layout: Layout) -> TokenStream {
    match layout {
        Layout::Fixed => quote!(#ir::__private::Layout::Fixed),
        Layout::Shared => quote!(#ir::__private::Layout::Shared),
        Layout::Segments(slot) => quote!(#ir::__private::Layout::Segments(#slot)),
    }
}

fn type_rule(op: &Op<'_>, rule: &TypeRule) -> TokenStream {
    let ir = &op.ir;
    let reference = |position: &usize| op.fields[*position].reference(ir);
    match rule {
        TypeRule::All(variant, fields) => {
            let fields = fields.iter().map(reference);
            quote!(#ir::__private::TypeRule::#variant(&[#(#fields),*]))
        }
        TypeRule::TypesMatchWith { from, to, derive } => {
            let (from, to) = (reference(from), reference(to));
            quote!(#ir::__private::TypeRule::TypesMatchWith { from: #from, to: #to, derive: #derive })
        }
    }
}

/// The handle's name at `span`, so that a missing `impl` is reported where it was promised.
fn class_at(op: &Op<'_>, span: Span) -> Ident {
    let mut class = op.class.clone();
    class.set_span(class.span().located_at(span));
    class
}

fn interface(op: &Op<'_>, path: &Path) -> TokenStream {
    let (ir, class, operation) = (&op.ir, &op.class, local("operation"));
    let name = path.segments.last().map(|last| last.ident.to_token_stream().to_string());
    let handle = quote!(<#class as #ir::Op>::wrap(#operation));
    let boxed = quote_spanned!(path.span()=> ::std::boxed::Box::new(#handle));
    quote!((#name, &#ir::__private::Caster::<dyn #path>(|#operation| #boxed)))
}

fn hooks(op: &Op<'_>) -> TokenStream {
    let (ir, hooks) = (&op.ir, &op.hooks);
    let wanted = [
        ("verify", hooks.verify),
        ("verify_regions", hooks.verify_regions),
        ("verify_symbol_uses", hooks.verify_symbol_uses),
        ("fold", hooks.fold),
        ("canonicalize", hooks.canonicalize),
        ("infer", hooks.infer),
        ("result_name", hooks.result_names),
        ("parse", hooks.custom_format),
        ("print", hooks.custom_format),
    ];
    let entry = |(name, span): (&str, Option<Span>)| {
        let (name, class) = (Ident::new(name, Span::call_site()), class_at(op, span?));
        Some(quote!(#name: ::core::option::Option::Some(#ir::__private::thunks::#name::<#class>),))
    };
    wanted.into_iter().filter_map(entry).collect()
}
