//! Helpers that every derive uses.

pub(crate) mod options;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Attribute, Expr, ExprLit, GenericArgument, Ident, Lit, Meta, Path, PathArguments, Type};

fn doc_lines(attrs: &[Attribute]) -> impl Iterator<Item = (&Attribute, &Expr)> {
    attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some((attr, &pair.value)),
        _ => None,
    })
}

/// The doc comments among `attrs`, to repeat on a generated item.
pub(crate) fn doc_attributes(attrs: &[Attribute]) -> Vec<&Attribute> {
    doc_lines(attrs).map(|(attr, _)| attr).collect()
}

/// The doc comment as one `&'static str`, each line as it was written and ended by a newline.
pub(crate) fn doc_text(attrs: &[Attribute]) -> TokenStream {
    let lines: Vec<&Expr> = doc_lines(attrs).map(|(_, line)| line).collect();
    let literal = |line: &&Expr| match line {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value() + "\n"),
        _ => None,
    };
    match lines.iter().map(literal).collect::<Option<String>>() {
        Some(text) => quote!(#text),
        None => quote!(::core::concat!(#(#lines, "\n"),*)),
    }
}

/// ``; did you mean `x`?`` for the closest of `known`, or nothing if none is close.
pub(crate) fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::damerau_levenshtein(&plain(wrong), &plain(name)), name));
    match scored.min() {
        Some((distance, name)) if distance <= name.len().div_ceil(3) => format!("; did you mean `{name}`?"),
        _ => String::new(),
    }
}

/// The `T` of `Wrapper<T>`, by whatever path `Wrapper` is named.
pub(crate) fn generic_argument<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    match ty {
        // A type that came through `macro_rules!` is in invisible brackets.
        Type::Group(group) => generic_argument(&group.elem, wrapper),
        Type::Paren(paren) => generic_argument(&paren.elem, wrapper),
        Type::Path(path) => {
            let last = path.path.segments.last().filter(|segment| segment.ident == wrapper)?;
            let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
            match arguments.args.first()? {
                GenericArgument::Type(inner) => Some(inner),
                _ => None,
            }
        }
        _ => None,
    }
}

/// A variable that the author's expressions cannot see.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Points at `span`, but hides its locals from the author's expressions.
pub(crate) fn hygienic(span: Span) -> Span {
    span.resolved_at(Span::mixed_site())
}

/// A constant that fails to compile if the author's struct implements `Verify`, which only its handle is asked for.
pub(crate) fn refuse_verify_on_struct(ir: &Path, def: &Ident, handle: &Ident) -> TokenStream {
    let message = format!("`impl Verify for {def}` would never be called: implement it for the handle, `{handle}`");
    quote_spanned! {hygienic(def.span())=>
        #[allow(deprecated)]
        const _: () = {
            #[allow(unused_imports)]
            use #ir::__private::Absent as _;
            ::core::assert!(!#ir::__private::Probe::<#def>::IMPLEMENTS_VERIFY, #message);
        };
    }
}
