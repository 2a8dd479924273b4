//! What an enum without fields gains: keywords, numbers, and for flags `|`.

use proc_macro2::TokenStream;
use quote::quote;

use super::emit::optional;
use super::model::{Cases, Def};
use crate::common::doc_text;

pub(super) fn traits(def: &Def<'_>, cases: &Cases<'_>) -> TokenStream {
    let Def { ir, ident, .. } = def;
    let private = quote!(#ir::__private::def);
    let name = ident.to_string();
    let doc = doc_text(def.attrs);
    let variants = cases.list.iter().map(|case| case.ident);
    let rows = cases.list.iter().map(|case| {
        let variant = case.ident;
        let name = case.ident.to_string();
        let keyword = &case.keyword;
        let doc = doc_text(case.attrs);
        quote!(#private::EnumCase { name: #name, keyword: #keyword, doc: #doc, number: #ident::#variant as i64 })
    });
    let separator = optional(cases.separator.as_ref().map(|separator| quote!(#separator)));
    let flags = cases.separator.is_some().then(|| {
        quote! {
            #[automatically_derived]
            impl ::core::ops::BitOr for #ident {
                type Output = #ir::Flags<Self>;

                fn bitor(self, other: Self) -> Self::Output {
                    <#ir::Flags<Self> as ::core::convert::From<Self>>::from(self) | other
                }
            }
        }
    });
    quote! {
        static __ENUM: #private::EnumInfo =
            #private::EnumInfo { name: #name, doc: #doc, cases: &[#(#rows),*], separator: #separator };

        #[automatically_derived]
        impl #ir::Enum for #ident {
            const ALL: &'static [Self] = &[#(Self::#variants),*];
            const INFO: &'static #private::EnumInfo = &__ENUM;

            #[inline]
            fn number(self) -> i64 {
                self as i64
            }
        }

        #ir::__enum_parameter!(#ident);
        #flags
    }
}

pub(super) fn integer_handle(def: &Def<'_>, width: u32) -> TokenStream {
    let Def { ir, ident, handle, data, .. } = def;
    let private = quote!(#ir::__private::def);
    let summary = format!("a `{ident}` as an integer of type `i{width}`");
    quote! {
        #[automatically_derived]
        impl #ir::AttrHandle for #handle {
            type Value<'a> = #data;
            const SUMMARY: &'static ::core::primitive::str = #summary;
            const SYNTAX: #private::AttrSyntax = #private::AttrSyntax::Keyword(&__ENUM, #width);

            #[inline]
            fn get(ctx: &#ir::Context, value: #data) -> Self {
                Self(#private::number_attr(ctx, #width, #private::Numbered::to_number(value)))
            }

            #[inline]
            fn value(self, ctx: &#ir::Context) -> #data {
                #private::Numbered::from_attr(ctx, self.0)
            }

            #[inline]
            fn matches(ctx: &#ir::Context, attr: #ir::Attribute) -> ::core::primitive::bool {
                __ENUM.describes_attr(ctx, attr, #width)
            }

            #[inline]
            fn wrap(attr: #ir::Attribute) -> Self {
                Self(attr)
            }

            #[inline]
            fn defer(value: #data) -> #ir::__private::Deferred {
                #ir::__private::Deferred::later(move |ctx| <Self as #ir::AttrHandle>::get(ctx, value))
            }
        }
    }
}
