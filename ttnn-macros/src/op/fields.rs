//! Telling what each field is, and whether its options and its name suit it.

use std::collections::HashMap;

use darling::error::Accumulator;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Ident, Path, Type, parse_quote};

use super::model::{Arity, Field, Kind, Sizes};
use super::parse::FieldOptions;
use super::{error, field_options};
use crate::common::generic_argument;

/// The methods that every handle or builder has of its own.
const RESERVED: [&str; 6] = ["operation", "build", "builder", "to_def", "infer", "result_types"];
const SEGMENT_SIZES: [&str; 4] =
    ["operandSegmentSizes", "resultSegmentSizes", "operand_segment_sizes", "result_segment_sizes"];

/// The fields that can be given accessors, numbered.
pub(super) fn check<'a>(
    declared: impl Iterator<Item = (&'a syn::Field, FieldOptions)>,
    ir: &Path,
    errors: &mut Accumulator,
) -> Vec<Field<'a>> {
    let mut fields: Vec<Field<'a>> = Vec::new();
    let mut methods = HashMap::new();
    for (declaration, options) in declared {
        let Some(ident) = &declaration.ident else { continue };
        // The compiler reports a field that is declared twice.
        if fields.iter().any(|field| field.ident == ident) {
            continue;
        }
        let name_token = options.name.as_ref().map_or_else(|| ident.to_token_stream(), ToTokens::to_token_stream);
        let Some(mut field) = errors.handle(classify(declaration, ident, &options, ir)) else { continue };
        field_options::apply(&mut field, options, errors);
        match check_name(&field, &name_token, &fields).and_then(|()| claim(&field, &mut methods)) {
            Ok(()) => fields.push(field),
            Err(error) => errors.push(error),
        }
    }
    number(&mut fields);
    fields
}

/// The name under which a field has a slot: its own, or that of its sizes.
fn slot_name<'f>(field: &'f Field<'_>) -> Option<&'f str> {
    match &field.nested {
        Some(sizes) => Some(&sizes.name),
        None => (field.kind == Kind::Attribute).then_some(&field.name),
    }
}

/// Gives each field its index. Slots are sorted by name, and the other kinds keep their order.
fn number(fields: &mut [Field<'_>]) {
    let slot_names: Vec<String> = fields.iter().filter_map(slot_name).map(str::to_owned).collect();
    let slot_of = |name: &str| slot_names.iter().filter(|other| other.as_str() < name).count();
    let mut earlier = Vec::new();
    for field in fields {
        field.index = match field.kind {
            Kind::Attribute => slot_of(&field.name),
            kind => earlier.iter().filter(|&&other| other == kind).count(),
        };
        if let Some(sizes) = &mut field.nested {
            sizes.slot = slot_of(&sizes.name);
        }
        earlier.push(field.kind);
    }
}

pub(crate) fn last_name(ty: &Type) -> Option<&Ident> {
    match ty {
        Type::Group(group) => last_name(&group.elem),
        Type::Paren(paren) => last_name(&paren.elem),
        Type::Path(path) => path.path.segments.last().map(|segment| &segment.ident),
        _ => None,
    }
}

/// The attribute to use in place of a plain Rust type.
fn attribute_for(plain: &str) -> Option<String> {
    Some(match plain {
        "i8" | "i16" | "i32" | "i64" => format!("`I{0}Attr` or `Si{0}Attr`", &plain[1..]),
        "u8" | "u16" | "u32" | "u64" => format!("`Ui{}Attr`", &plain[1..]),
        "f32" | "f64" => format!("`F{}Attr`", &plain[1..]),
        "usize" | "isize" => "`IndexAttr`".into(),
        "bool" => "`BoolAttr`, or `Option<UnitAttr>` for a flag".into(),
        "String" => "`StringAttr`".into(),
        _ => return None,
    })
}

fn classify<'a>(
    declaration: &'a syn::Field,
    ident: &'a Ident,
    options: &FieldOptions,
    ir: &Path,
) -> darling::Result<Field<'a>> {
    let whole = &declaration.ty;
    let (arity, inner) = match (generic_argument(whole, "Option"), generic_argument(whole, "Vec")) {
        (Some(inner), _) => (Arity::Optional, inner),
        (_, Some(inner)) => (Arity::Variadic, inner),
        _ => (Arity::Single, whole),
    };
    let inner_list = if arity == Arity::Variadic { generic_argument(inner, "Vec") } else { None };
    let inner = inner_list.unwrap_or(inner);
    let head = last_name(inner).map(Ident::to_string).unwrap_or_default();
    let constraint = || generic_argument(inner, &head).cloned().unwrap_or_else(|| parse_quote!(#ir::Type));
    let (kind, ty) = match head.as_str() {
        _ if options.operand.is_present() && options.result.is_present() => {
            return Err(syn::Error::new(options.result.span(), "a field is an operand or a result, not both").into());
        }
        "Option" | "Vec" => return Err(error(whole, "`Option` and `Vec` do not nest in a field; use one of them")),
        "Operand" => (Kind::Operand, constraint()),
        "OpResult" => (Kind::Result, constraint()),
        _ if options.operand.is_present() => (Kind::Operand, parse_quote!(<#inner as #ir::__private::IsOperand>::Type)),
        _ if options.result.is_present() => (Kind::Result, inner.clone()),
        "Region" => (Kind::Region, inner.clone()),
        "Successor" => (Kind::Successor, inner.clone()),
        _ => (Kind::Attribute, inner.clone()),
    };
    let mistake = match (kind, arity, head.as_str()) {
        _ if inner_list.is_some() && kind != Kind::Operand => Some("only operands can be a list of lists".into()),
        _ if inner_list.is_some() && options.sizes.is_none() => Some(format!(
            "a list of lists keeps its sizes in an attribute: name that with `#[ttnn_op(sizes = \"{}_sizes\")]`",
            ident.unraw()
        )),
        _ if inner_list.is_none() && options.sizes.is_some() => Some("only a `Vec<Vec<Operand>>` has `sizes`".into()),
        (Kind::Region, Arity::Optional, _) => Some("a region cannot be optional, but it can be empty".into()),
        (Kind::Successor, Arity::Optional, _) => Some("a successor cannot be optional; use a `Vec`".into()),
        (Kind::Attribute, Arity::Variadic, _) => {
            Some("an attribute cannot be variadic; use one that holds a list, such as `DenseI64ArrayAttr`".into())
        }
        (Kind::Attribute, Arity::Single, "UnitAttr") => Some("a flag may be absent: write `Option<UnitAttr>`".into()),
        (Kind::Attribute, _, "Value") => Some("`Value` is not an attribute; an operand is an `Operand<T>`".into()),
        (Kind::Attribute, _, plain) => attribute_for(plain).map(|handle| {
            format!("`{plain}` is not an attribute, since it does not say how it is stored; use {handle}")
        }),
        _ => None,
    };
    if let Some(message) = mistake {
        return Err(error(whole, message));
    }
    Ok(Field {
        ident,
        name: options.name.as_ref().map_or_else(|| ident.unraw().to_string(), syn::LitStr::value),
        attrs: &declaration.attrs,
        kind,
        arity,
        index: 0,
        ty,
        is_flag: head == "UnitAttr",
        default: None,
        is_destination: false,
        effects: Vec::new(),
        is_property: false,
        nested: options.sizes.as_ref().map(|name| Sizes { name: name.value(), slot: 0 }),
        blocks: None,
        annotations: options.with.iter().map(|value| value.0.clone()).collect(),
    })
}

fn check_name(field: &Field<'_>, token: &dyn ToTokens, earlier: &[Field<'_>]) -> darling::Result<()> {
    let name = field.name.as_str();
    let rust_name = field.ident.unraw().to_string();
    if SEGMENT_SIZES.contains(&name) || SEGMENT_SIZES.contains(&rust_name.as_str()) {
        return Err(error(token, "segment sizes are kept for you when two fields are optional or variadic"));
    }
    if RESERVED.contains(&rust_name.as_str()) {
        let advice = format!("rename the field, and keep its MLIR name with `#[ttnn_op(name = \"{rust_name}\")]`");
        return Err(error(field.ident, format!("`{rust_name}` is reserved for a method that every op has; {advice}")));
    }
    if name.is_empty() {
        return Err(error(token, "a name cannot be empty"));
    }
    for other in earlier {
        if other.name == name {
            return Err(error(token, format!("the field `{}` already has the MLIR name \"{name}\"", other.ident)));
        }
        if let Some(shared) = slot_name(field)
            && slot_name(other) == Some(shared)
        {
            return Err(error(
                token,
                format!("the sizes \"{shared}\" are kept for you, so no field may have that name"),
            ));
        }
        if other.kind == field.kind
            && other.arity == Arity::Variadic
            && matches!(field.kind, Kind::Region | Kind::Successor)
        {
            let noun = field.kind.noun();
            return Err(error(field.ident, format!("no {noun} can follow the variadic {noun} `{}`", other.ident)));
        }
    }
    Ok(())
}

/// Takes the names of the field's methods, unless an earlier field has one of them.
fn claim<'a>(field: &Field<'a>, taken: &mut HashMap<String, &'a Ident>) -> darling::Result<()> {
    let affixes: &[(&str, &str)] = match field.kind {
        Kind::Attribute => &[("", ""), ("", "_attr"), ("set_", ""), ("set_", "_attr"), ("remove_", "_attr")],
        Kind::Operand if field.arity == Arity::Single => &[("", ""), ("set_", ""), ("", "_use")],
        Kind::Operand if field.nested.is_some() => &[("", ""), ("set_", ""), ("", "_mut")],
        Kind::Operand => &[("", ""), ("", "_mut")],
        Kind::Result | Kind::Region | Kind::Successor => &[("", "")],
    };
    let maybe = (!field.is_required()).then_some(&("maybe_", ""));
    for (prefix, suffix) in affixes.iter().chain(maybe) {
        let method = field.method(prefix, suffix).to_string();
        if let Some(other) = taken.insert(method.clone(), field.ident) {
            let message = format!("`{}` and `{other}` would both have a method `{method}`; rename one", field.ident);
            return Err(error(field.ident, message));
        }
    }
    Ok(())
}
