//! Telling what each field is, and whether its options and its name suit it.

use std::collections::HashMap;

use darling::error::Accumulator;
use darling::util::Flag;
use syn::ext::IdentExt;
use syn::{Expr, Ident, Path, Type, parse_quote};

use super::error;
use super::model::{Arity, Field, Kind};
use super::parse::FieldOptions;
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
        // The compiler reports a field that is declared twice.
        let Some(ident) = declaration.ident.as_ref().filter(|&ident| fields.iter().all(|field| field.ident != ident))
        else {
            continue;
        };
        let renamed = options.name.clone();
        let field = errors.handle(classify(declaration, ident, &options, ir)).map(|f| apply(f, options, errors));
        fields.extend(field.filter(|field| {
            let name_token: &dyn quote::ToTokens = renamed.as_ref().map_or(ident, |name| name);
            errors.handle(check_name(field, name_token, &fields).and_then(|()| claim(field, &mut methods))).is_some()
        }));
    }
    for position in 0..fields.len() {
        let this = &fields[position];
        let precedes = |&(at, other): &(usize, &Field<'_>)| match this.kind {
            Kind::Attribute => other.kind == this.kind && other.name < this.name,
            _ => other.kind == this.kind && at < position,
        };
        fields[position].index = fields.iter().enumerate().filter(precedes).count();
    }
    fields
}

fn last_name(ty: &Type) -> Option<&Ident> {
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
        annotations: options.with.iter().map(|value| value.0.clone()).collect(),
    })
}

/// Takes the options that suit the field.
fn apply<'a>(mut field: Field<'a>, options: FieldOptions, errors: &mut Accumulator) -> Field<'a> {
    let is_what = format!("`{}` is {}", field.ident.unraw(), with_article(field.kind.noun()));
    match options.default.map(|default| default.0) {
        Some(default) if field.is_flag => errors.push(error(default, "a flag has no default: it is off unless given")),
        Some(default) if field.kind == Kind::Attribute => field.default = Some(as_plain_value(default)),
        Some(default) => errors.push(error(default, format!("only an attribute can have a default, and {is_what}"))),
        None => {}
    }
    field.is_destination = Flag::is_present(&options.dps_init) && field.kind == Kind::Operand;
    if options.dps_init.is_present() && !field.is_destination {
        let message = format!("only an operand can be a destination, and {is_what}");
        errors.push(syn::Error::new(options.dps_init.span(), message).into());
    }
    match options.effect.first() {
        Some(effect) if !matches!(field.kind, Kind::Operand | Kind::Result) => {
            errors.push(error(effect, format!("only an operand or a result can have an effect, and {is_what}")));
        }
        _ => field.effects = super::check::effects(options.effect, errors),
    }
    field
}

fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'o']) { "an" } else { "a" })
}

/// The plain value of a list or a struct is a reference, which an author need not spell out.
fn as_plain_value(default: Expr) -> Expr {
    match default {
        Expr::Group(group) => as_plain_value(*group.expr),
        Expr::Array(_) | Expr::Repeat(_) | Expr::Struct(_) => {
            syn::parse_quote_spanned!(syn::spanned::Spanned::span(&default)=> &#default)
        }
        other => other,
    }
}

fn check_name(field: &Field<'_>, token: &dyn quote::ToTokens, earlier: &[Field<'_>]) -> darling::Result<()> {
    let (name, rust_name) = (field.name.as_str(), field.ident.unraw().to_string());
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
