//! The handle, and the one static table that describes it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::emit_enum;
use super::model::{Def, Derive, DialectDef, Storage, Syntax};
use crate::common::{doc_attributes, doc_text, hygienic, local};
use crate::format::def::{DefaultValue, Parameter};

pub(super) fn emit(def: &Def<'_>) -> TokenStream {
    let enumeration = def.cases.as_ref().map(|cases| emit_enum::traits(def, cases));
    let (handle, implementation) = match &def.storage {
        Storage::None => Default::default(),
        Storage::Integer(width) => {
            (handle(def, &format!("stored as an `i{width}`")), emit_enum::integer_handle(def, *width))
        }
        Storage::Dialect(dialect) => {
            let table = table(def, dialect);
            let view = if def.derive == Derive::Type { type_view(def, dialect) } else { attr_view(def, dialect) };
            (handle(def, &format!("written `{}`", full_name(def, dialect))), quote!(#table #view))
        }
    };
    quote! {
        #handle
        const _: () = {
            #enumeration
            #implementation
        };
    }
}

fn full_name(def: &Def<'_>, dialect: &DialectDef<'_>) -> String {
    format!("{}{}", if def.derive == Derive::Type { '!' } else { '#' }, dialect.name)
}

fn handle(def: &Def<'_>, how: &str) -> TokenStream {
    let Def { ir, ident, vis, handle, .. } = def;
    let untyped = if def.derive == Derive::Type { quote!(#ir::Type) } else { quote!(#ir::Attribute) };
    let docs = doc_attributes(def.attrs);
    let note = format!(" The handle to an interned [`{ident}`], {how}.");
    quote! {
        #(#docs)*
        #[doc = ""]
        #[doc = #note]
        #vis struct #handle(#untyped);

        #ir::__handle!(#handle => #untyped);
    }
}

fn attr_view(def: &Def<'_>, dialect: &DialectDef<'_>) -> TokenStream {
    let Def { ir, handle, data, .. } = def;
    let summary = full_name(def, dialect);
    let (plain, borrow, copy) = match def.cases {
        Some(_) => (quote!(#data), quote!(&), quote!(*)),
        None => (quote!(&'a #data), quote!(), quote!()),
    };
    quote! {
        #[automatically_derived]
        impl #ir::AttrHandle for #handle {
            type Value<'a> = #plain;
            const SUMMARY: &'static ::core::primitive::str = #summary;
            const SYNTAX: #ir::__private::def::AttrSyntax = #ir::__private::def::AttrSyntax::Defined(#ir::__private::def::info_of::<Self>);

            #[inline]
            fn get(ctx: &#ir::Context, value: Self::Value<'_>) -> Self {
                Self(__INFO.intern_attr(ctx, #borrow value))
            }

            #[inline]
            fn value(self, ctx: &#ir::Context) -> Self::Value<'_> {
                #copy #ir::__private::def::attr_data(ctx, self.0).get::<#data>()
            }

            #[inline]
            fn matches(ctx: &#ir::Context, attr: #ir::Attribute) -> ::core::primitive::bool {
                __INFO.describes_attr(ctx, attr)
            }

            #[inline]
            fn wrap(attr: #ir::Attribute) -> Self {
                Self(attr)
            }

            #[inline]
            fn defer(value: Self::Value<'_>) -> #ir::__private::Deferred {
                __INFO.defer(#borrow value)
            }
        }
    }
}

fn type_view(def: &Def<'_>, dialect: &DialectDef<'_>) -> TokenStream {
    let Def { ir, vis, handle, data, .. } = def;
    let summary = full_name(def, dialect);
    let stored = quote!(#ir::__private::def::type_data(ctx, self.0).get::<#data>());
    let (plain, value, stored) = match def.cases {
        Some(_) => (quote!(#data), quote!(&value), quote!(*#stored)),
        None => (quote!(&#data), quote!(value), stored),
    };
    let (build, methods) = if def.is_unit {
        let build = quote! {
            const BUILD: ::core::option::Option<fn(&#ir::Context) -> #ir::Type> =
                ::core::option::Option::Some(|ctx| Self::new(ctx).0);
        };
        let new = quote! {
            /// The type.
            #[must_use] #[inline]
            #vis fn new(ctx: &#ir::Context) -> Self {
                Self(__INFO.intern_type(ctx, &#data {}))
            }
        };
        (build, new)
    } else {
        let methods = quote! {
            /// The type that holds `value`.
            #[must_use] #[inline]
            #vis fn get(ctx: &#ir::Context, value: #plain) -> Self {
                Self(__INFO.intern_type(ctx, #value))
            }

            /// The plain value that this holds.
            #[must_use] #[inline]
            #vis fn value(self, ctx: &#ir::Context) -> #plain {
                #stored
            }
        };
        (quote!(), methods)
    };
    quote! {
        #[allow(dead_code)]
        impl #handle {
            #methods
        }

        #[automatically_derived]
        impl #ir::TypeHandle for #handle {
            const SUMMARY: &'static ::core::primitive::str = #summary;
            const DEF: ::core::option::Option<fn() -> &'static #ir::DefInfo> = ::core::option::Option::Some(#ir::__private::def::info_of::<Self>);
            #build

            #[inline]
            fn matches(ctx: &#ir::Context, ty: #ir::Type) -> ::core::primitive::bool {
                __INFO.describes_type(ctx, ty)
            }

            #[inline]
            fn wrap(ty: #ir::Type) -> Self {
                Self(ty)
            }
        }

        #ir::__type_parameter!(#handle);
    }
}

fn table(def: &Def<'_>, dialect: &DialectDef<'_>) -> TokenStream {
    let Def { ir, handle, .. } = def;
    let private = quote!(#ir::__private::def);
    let name = &dialect.name;
    let class = handle.to_string();
    let doc = doc_text(def.attrs);
    let probed = if def.derive == Derive::Type { quote!(VERIFY_TYPE) } else { quote!(VERIFY_ATTR) };
    let verify = match dialect.verify {
        Some(span) => optional(Some(
            quote_spanned!(hygienic(span)=> |ctx, handle| <#handle as #ir::Verify>::verify(#handle(handle), ctx)),
        )),
        None => {
            quote!({ #[allow(unused_imports)] use #ir::__private::Absent as _; #ir::__private::Probe::<#handle>::#probed })
        }
    };
    let misplaced_verify = crate::common::refuse_verify_on_struct(ir, def.ident, handle);
    let kind = if def.derive == Derive::Type { quote!(Type) } else { quote!(Attribute) };
    let parameters = (0..dialect.parameters.len()).map(|index| parameter_info(def, dialect, index));
    let syntax = syntax(def, dialect);
    let alias = optional(dialect.alias.as_ref().map(|alias| alias_hook(def, alias)));
    let self_type = optional(self_type_hooks(def, dialect));
    let visit_parts = optional(super::emit_parts::hook(def));
    quote! {
        #[allow(unused_imports)]
        use #private::NoCodec as _;

        #[allow(unused_variables, clippy::all, clippy::pedantic, clippy::nursery)]
        static __INFO: #ir::DefInfo = #ir::DefInfo {
            name: #name,
            class: #class,
            doc: #doc,
            kind: #private::DefKind::#kind { verify: #verify },
            parameters: &[#(#parameters),*],
            syntax: #private::Syntax::#syntax,
            alias: #alias,
            visit_parts: #visit_parts,
            self_type: #self_type,
        };

        #misplaced_verify

        #[automatically_derived]
        impl #ir::__private::Defined for #handle {
            const INFO: &'static #ir::DefInfo = &__INFO;
        }
    }
}

fn parameter_info(def: &Def<'_>, dialect: &DialectDef<'_>, index: usize) -> TokenStream {
    let ir = &def.ir;
    let parameter @ Parameter { name, ty, .. } = &dialect.parameters[index];
    let private = quote!(#ir::__private::def);
    let doc = doc_text(dialect.parameter_attrs[index]);
    let codec = match dialect.syntax {
        Syntax::Declared(ref format) if format.shows_directly(index) => {
            quote_spanned!(ty.span()=> ::core::option::Option::Some(#ir::__private::def::Codec::of::<#ty>()))
        }
        _ => quote!(#private::Probe::<#ty>::CODEC),
    };
    let printer = local("printer");
    let default = optional(match parameter.default {
        Some(DefaultValue::Absent) => Some(quote!(#private::print_nothing)),
        _ => parameter
            .default_value(&quote!(#printer.ctx()))
            .map(|value| quote!(|#printer| #private::Probe::<#ty>::print(&#value, #printer))),
    });
    quote!(#private::ParameterInfo { name: #name, doc: #doc, codec: #codec, default: #default })
}

fn syntax(def: &Def<'_>, dialect: &DialectDef<'_>) -> TokenStream {
    let Def { ir, data, .. } = def;
    match &dialect.syntax {
        Syntax::Declared(format) => {
            let declared = format.emit(ir, data, &dialect.parameters);
            quote!(Declared(#declared))
        }
        Syntax::Written(span) => quote_spanned!(*span=> written::<#data>()),
        Syntax::Broken => quote!(BROKEN),
    }
}

fn self_type_hooks(def: &Def<'_>, dialect: &DialectDef<'_>) -> Option<TokenStream> {
    let Def { ir, data, .. } = def;
    let field = dialect.parameters.iter().find(|parameter| parameter.is_self_type)?.ident.as_ref()?;
    Some(quote! {
        #ir::__private::def::SelfType {
            get: |data| data.get::<#data>().#field,
            with: |data, ty| ::std::boxed::Box::new(#data { #field: ty, ..::core::clone::Clone::clone(data.get::<#data>()) }),
        }
    })
}

fn alias_hook(def: &Def<'_>, alias: &Expr) -> TokenStream {
    let Def { ir, data, .. } = def;
    match alias {
        Expr::Lit(name) => quote!(|_, _| ::core::option::Option::Some(::std::borrow::Cow::Borrowed(#name))),
        _ => {
            let span = hygienic(alias.span());
            quote_spanned!(span=> |data, ctx| #ir::__private::def::alias_from::<#data>(data, ctx, #alias))
        }
    }
}

pub(super) fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}
