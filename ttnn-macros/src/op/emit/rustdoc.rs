//! What the documentation of an op shows beyond its author's words.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Path, Type, parse_quote};

use super::plain_type;
use crate::op::fields::last_name;
use crate::op::model::{Field, Op, TypeRule};

/// The sections on syntax, traits, interfaces and effects, for the handle.
pub(super) fn sections(op: &Op<'_>) -> String {
    let name = &op.name;
    let syntax = match &op.format {
        Some(format) => format!("~~~text\n{name} {}\n~~~", format.text(op)),
        None if op.hooks.custom_format.is_some() => "It has a parser and a printer of its own.".to_owned(),
        None => format!("It has only the generic form, `\"{name}\"(..) : (..) -> (..)`."),
    };
    let traits = op.traits.iter().map(spelled).chain(op.type_rules.iter().map(|rule| spelled_rule(op, rule)));
    let interfaces = op.interfaces.iter().chain(&op.rules).map(spelled);
    let on_fields =
        op.fields.iter().flat_map(|field| field.effects.iter().map(|effect| format!("{effect}({})", field.name)));
    let effects = op.effects.iter().map(ToString::to_string).chain(on_fields);
    let lists = [section("Traits", traits), section("Interfaces", interfaces), section("Effects", effects)];
    format!("# Syntax\n\n{syntax}\n{}", lists.concat())
}

fn section(title: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.map(|item| format!("`{item}`")).collect();
    if items.is_empty() { String::new() } else { format!("\n# {title}\n\n{}\n", items.join(", ")) }
}

fn spelled(path: &Path) -> String {
    path.segments.last().to_token_stream().to_string().replace(' ', "").replace(',', ", ")
}

fn spelled_rule(op: &Op<'_>, rule: &TypeRule) -> String {
    let (name, members) = match rule {
        TypeRule::All(name, members) => (name.to_string(), members.clone()),
        TypeRule::TypesMatchWith { from, to, .. } => ("TypesMatchWith".to_owned(), vec![*from, *to]),
    };
    let fields: Vec<_> = members.iter().map(|&member| op.fields[member].name.as_str()).collect();
    format!("{name}({})", fields.join(", "))
}

/// A method whose signature has the plain type of `field`. Rustdoc gets a twin that names the type itself, where the
/// field's attribute is a builtin one. The compiler never does, since an author's attribute may have the same name.
pub(super) fn with_plain_type(
    op: &Op<'_>,
    field: &Field<'_>,
    lifetime: &TokenStream,
    method: impl Fn(&TokenStream) -> TokenStream,
) -> TokenStream {
    let exact = method(&plain_type(op, field, lifetime));
    let Some(readable) = builtin_plain_type(op, field, lifetime) else { return exact };
    let readable = method(&readable.into_token_stream());
    quote!(#[cfg(not(doc))] #exact #[cfg(doc)] #readable)
}

fn builtin_plain_type(op: &Op<'_>, field: &Field<'_>, lifetime: &TokenStream) -> Option<Type> {
    let Field { ty, .. } = field;
    let ir = &op.ir;
    let reference = if lifetime.to_string() == "'_" { quote!(&) } else { quote!(&#lifetime) };
    let handle = last_name(ty)?.to_string();
    Some(match handle.strip_suffix("Attr").unwrap_or(&handle) {
        "String" | "SymbolName" | "FlatSymbolRef" => parse_quote!(#reference str),
        "Type" => parse_quote!(#ir::Type),
        "FunctionType" => parse_quote!(#ir::builtin::FunctionType),
        "AffineMap" => parse_quote!(#reference #ir::builtin::AffineMap),
        "IntegerSet" => parse_quote!(#reference #ir::builtin::IntegerSet),
        "Array" => parse_quote!(#reference [#ir::Attribute]),
        "Dictionary" => parse_quote!(#reference [#ir::builtin::NamedAttribute]),
        "Attribute" | "Integer" | "Float" | "SymbolRef" | "StridedLayout" | "DenseArray" | "Elements"
        | "DenseElements" | "DenseIntElements" | "I64Elements" => ty.clone(),
        name => match name.strip_suffix("Array") {
            Some(element) => {
                let element = scalar(element.strip_prefix("Dense").unwrap_or(element))?;
                parse_quote!(#reference [#element])
            }
            None => scalar(name)?,
        },
    })
}

/// The Rust type in the attribute `{name}Attr`, if that holds a number or a truth value.
fn scalar(name: &str) -> Option<Type> {
    Some(match name {
        "Bool" => parse_quote!(bool),
        "I8" | "Si8" => parse_quote!(i8),
        "I16" | "Si16" => parse_quote!(i16),
        "I32" | "Si32" => parse_quote!(i32),
        "I64" | "Si64" | "Index" => parse_quote!(i64),
        "Ui8" => parse_quote!(u8),
        "Ui16" => parse_quote!(u16),
        "Ui32" => parse_quote!(u32),
        "Ui64" => parse_quote!(u64),
        "F32" => parse_quote!(f32),
        "F64" => parse_quote!(f64),
        _ => return None,
    })
}
