//! The static table, and the `Op` trait that leads to it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Path};

use super::adaptor::base_around;
use super::{allow_lints, local};
use crate::common::doc_text;
use crate::op::model::{Arity, BlockCount, Field, Kind, Layout, Op, Sizes, TypeRule};

pub(super) fn emit(op: &Op<'_>) -> TokenStream {
    let Op { ir, class, .. } = op;
    let properties = op.companion("Properties");
    let adaptor = op.companion("Adaptor");
    let table = table(op);
    let allow = allow_lints();
    let [operation, raw, operands] = ["operation", "raw", "operands"].map(local);
    let base = base_around(op, &raw);
    quote! {
        #allow
        impl #ir::Op for #class {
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
                #adaptor(#base, #operands)
            }
        }
    }
}

fn table(op: &Op<'_>) -> TokenStream {
    let Op { ir, name, class, .. } = op;
    let class_name = class.to_string();
    let doc = doc_text(op.attrs);
    let fields = op.fields.iter().map(|field| field.reference(ir));
    let rows = |kind| op.fields_of(kind).into_iter().map(|field| annotated(row(ir, field), &field.annotations));
    let slots = op.slots().into_iter().map(|(name, field)| match field {
        Some(field) => annotated(row(ir, field), &field.annotations),
        None => quote!(#ir::AttrInfo::segment_sizes(#name)),
    });
    let names = op.slots().into_iter().map(|(name, _)| name);
    let steps = [
        list("operands", rows(Kind::Operand)),
        list("results", rows(Kind::Result)),
        list("attributes", slots),
        list("attribute_names", names.map(ToTokens::into_token_stream)),
        list("regions", rows(Kind::Region)),
        list("successors", rows(Kind::Successor)),
        traits(op),
        list("type_rules", op.type_rules.iter().map(|rule| type_rule(op, rule))),
        list("interfaces", op.interfaces.iter().map(|path| interface(op, path))),
        list("rules", op.rules.iter().map(|path| rule(op, path))),
        list("effects", op.effects.iter().map(|effect| quote!(#ir::Effect::#effect))),
        layout(ir, op.operand_layout).map(|layout| quote!(.with_operand_layout(#layout))),
        layout(ir, op.result_layout).map(|layout| quote!(.with_result_layout(#layout))),
        op.format.as_ref().map(|format| format.emit(op)).map(|format| quote!(.with_format(#format))),
        op.default_dialect.as_ref().map(|dialect| quote!(.with_default_dialect(#dialect))),
    ];
    let hooks = hooks(op);
    let start = annotated(quote!(#ir::OpInfo::new(#name, #class_name, #doc, &[#(#fields),*])), &op.annotations);
    quote!(#start #(#steps)* #hooks .with_found(#ir::__found_hooks!(#class)))
}

/// The built-in traits are imported, so that they need no `use` and the compiler suggests them for a misspelling.
fn traits(op: &Op<'_>) -> Option<TokenStream> {
    let Op { ir, traits, .. } = op;
    (!traits.is_empty()).then(|| {
        quote! {
            .with_traits({
                #[allow(unused_imports)]
                use #ir::traits::*;
                &[#(#ir::TraitInfo::of::<#traits>()),*]
            })
        }
    })
}

fn annotated(row: TokenStream, annotations: &[Expr]) -> TokenStream {
    let step = list("annotations", annotations.iter().map(|value| quote_spanned!(value.span()=> const { &(#value) })));
    quote!(#row #step)
}

/// The step that fills in a list, unless that is empty.
fn list(name: &str, items: impl Iterator<Item = TokenStream>) -> Option<TokenStream> {
    let mut items = items.peekable();
    items.peek()?;
    let step = format_ident!("with_{name}");
    Some(quote!(.#step(&[#(#items),*])))
}

fn row(ir: &Path, field: &Field<'_>) -> TokenStream {
    let Field { name, ty, .. } = field;
    let doc = doc_text(field.attrs);
    let arity = || match field.arity {
        Arity::Single => quote!(#ir::Arity::Single),
        Arity::Optional => quote!(#ir::Arity::Optional),
        Arity::Variadic => quote!(#ir::Arity::Variadic),
    };
    match field.kind {
        Kind::Operand | Kind::Result => {
            let arity = (field.arity != Arity::Single).then(arity).map(|arity| quote!(.with_arity(#arity)));
            let effects = list("effects", field.effects.iter().map(|effect| quote!(#ir::Effect::#effect)));
            let destination = field.is_destination.then(|| quote!(.with_destination(true)));
            let sizes = field
                .nested
                .as_ref()
                .map(|Sizes { slot, .. }| quote!(.with_sizes_slot(::core::option::Option::Some(#slot))));
            quote!(#ir::ValueInfo::new::<#ty>(#name, #doc) #arity #effects #destination #sizes)
        }
        Kind::Attribute => {
            let is_optional = field.arity == Arity::Optional;
            let ctx = local("ctx");
            let default = field.default.iter().map(|value| {
                quote!(.with_default(|#ctx| ::core::convert::Into::into(<#ty as #ir::AttrHandle>::get(#ctx, #value))))
            });
            let presence = match field.arity {
                _ if field.is_flag => quote!(Flag),
                Arity::Optional => quote!(Optional),
                _ => quote!(Always),
            };
            let codec = field
                .is_property
                .then(|| quote!(.with_codec(&#ir::__private::Codec::of::<#ty>(#ir::__private::Presence::#presence))));
            quote!(#ir::AttrInfo::new::<#ty>(#name, #doc, #is_optional) #(#default)* #codec)
        }
        Kind::Region | Kind::Successor => {
            let arity = arity();
            let min = field.blocks.map(|BlockCount { min, .. }| quote!(.with_min_blocks(#min)));
            let max = field
                .blocks
                .and_then(|count| count.max)
                .map(|max| quote!(.with_max_blocks(::core::option::Option::Some(#max))));
            quote!(#ir::PartInfo::new(#name, #doc, #arity) #min #max)
        }
    }
}

/// Nothing for the fixed layout, with which a table starts.
fn layout(ir: &Path, layout: Layout) -> Option<TokenStream> {
    match layout {
        Layout::Fixed => None,
        Layout::Shared => Some(quote!(#ir::__private::Layout::Shared)),
        Layout::Segments(slot) => Some(quote!(#ir::__private::Layout::Segments(#slot))),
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
            let from = reference(from);
            let to = reference(to);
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
    let Op { ir, class, .. } = op;
    let operation = local("operation");
    let name = path.segments.last().map(|last| last.ident.to_token_stream().to_string());
    let handle = quote!(<#class as #ir::Op>::wrap(#operation));
    let boxed = quote_spanned!(path.span()=> ::std::boxed::Box::new(#handle));
    quote!((#name, &#ir::__private::Caster::<dyn #path>(|#operation| #boxed)))
}

fn rule(op: &Op<'_>, path: &Path) -> TokenStream {
    let class = class_at(op, path.span());
    let name = path.segments.last().map(|last| last.ident.to_string());
    quote_spanned!(path.span()=> (#name, &<#class as #path>::HOOKS))
}

fn hooks(op: &Op<'_>) -> TokenStream {
    let hooks = &op.hooks;
    let wanted = [
        ("verify", hooks.verify),
        ("verify_regions", hooks.verify_regions),
        ("verify_symbol_uses", hooks.verify_symbol_uses),
        ("fold", hooks.fold),
        ("canonicalize", hooks.canonicalize),
        ("infer", hooks.infer),
        ("result_names", hooks.result_names),
        ("custom_format", hooks.custom_format),
    ];
    let step = |(name, span): (&str, Option<Span>)| {
        let class = class_at(op, span?);
        let step = format_ident!("with_{name}");
        Some(quote!(.#step::<#class>()))
    };
    wanted.into_iter().filter_map(step).collect()
}
