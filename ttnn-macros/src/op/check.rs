//! From options to the model, with an error for each mistake.

use darling::error::Accumulator;
use darling::util::Flag;
use proc_macro2::Span;
use quote::format_ident;
use syn::{Data, DeriveInput, Fields, Ident, LitStr, parse_quote};

use super::model::{Arity, Hooks, Kind, Layout, Op};
use super::parse::Parsed;
use super::{error, fields, traits};
use crate::common::did_you_mean;
use crate::format::op::OpFormat;

pub(super) fn check<'a>(input: &'a DeriveInput, parsed: Parsed, errors: &mut Accumulator) -> Option<Op<'a>> {
    let Parsed { options, fields: field_options, incomplete } = parsed;
    if !input.generics.params.is_empty() {
        errors.push(error(&input.generics, "an op cannot be generic; use `macro_rules!` for a family of ops"));
        return None;
    }
    let ir = options.ir.unwrap_or_else(|| parse_quote!(::ttnn_ir));
    let declared = errors.handle(named_fields(input));
    let fields = fields::check(declared.iter().flatten().copied().zip(field_options), &ir, errors);
    let span = |flag: Flag| flag.is_present().then(|| flag.span());
    let mut op = Op {
        def: &input.ident,
        vis: &input.vis,
        attrs: &input.attrs,
        class: class(input, options.class),
        name: if incomplete { None } else { errors.handle(name(input, options.name)) }.unwrap_or_default(),
        ir,
        lacks_fields: declared.is_none_or(|declared| declared.len() != fields.len()),
        fields,
        operand_layout: Layout::Fixed,
        result_layout: Layout::Fixed,
        traits: Vec::new(),
        type_rules: Vec::new(),
        interfaces: options.interfaces.into_iter().flat_map(|list| list.0).collect(),
        rules: options.rules.into_iter().flat_map(|list| list.0).collect(),
        annotations: options.with.into_iter().map(|value| value.0).collect(),
        effects: effects(options.effects.0, errors),
        hooks: Hooks {
            verify: span(options.verify),
            verify_regions: span(options.verify_regions),
            verify_symbol_uses: span(options.verify_symbol_uses),
            fold: span(options.fold),
            canonicalize: span(options.canonicalize),
            infer: span(options.infer),
            result_names: span(options.result_names),
            custom_format: span(options.custom_format),
        },
        format: None,
        default_dialect: options.default_dialect,
    };
    if op.class == input.ident {
        errors.push(error(&op.class, "the handle needs a name of its own, not that of the struct"));
        return None;
    }
    traits::check(&mut op, options.traits.into_iter().flat_map(|list| list.0), errors);
    op.operand_layout = layout(&op, Kind::Operand, "SameVariadicOperandSize");
    op.result_layout = layout(&op, Kind::Result, "SameVariadicResultSize");
    if let Layout::Segments(_) = op.result_layout
        && let Some(span) = op.hooks.infer.take()
    {
        errors.push(syn::Error::new(span, "`infer` gives one list of types, so only one result field may vary").into());
    }
    match options.format {
        Some(format) if op.hooks.custom_format.is_some() => {
            errors.push(error(format, "give either `format` or `custom_format`, not both"));
        }
        // A format is checked against the fields, so it would repeat any mistake in them.
        Some(format) if !op.lacks_fields && !incomplete => op.format = errors.handle(OpFormat::check(&format, &op)),
        _ => {}
    }
    Some(op)
}

/// The handle's name. It counts as the derive's own, so that lints leave generated uses of it alone.
fn class(input: &DeriveInput, given: Option<Ident>) -> Ident {
    let name = given.unwrap_or_else(|| format_ident!("{}Op", input.ident));
    format_ident!("{}", name, span = Span::call_site().located_at(name.span()))
}

fn named_fields(input: &DeriveInput) -> darling::Result<Vec<&syn::Field>> {
    const SHAPE: &str = "an op is a struct with named fields";
    match &input.data {
        Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)) => {
            Err(error(&data.fields, format!("{SHAPE}, since its accessors are named after them")))
        }
        Data::Struct(data) => Ok(data.fields.iter().collect()),
        Data::Enum(data) => Err(error(data.enum_token, format!("{SHAPE}; for an enum, derive `AttrDef`"))),
        Data::Union(data) => Err(error(data.union_token, SHAPE)),
    }
}

fn name(input: &DeriveInput, name: Option<LitStr>) -> darling::Result<String> {
    let Some(literal) = name else {
        let example = format!("#[ttnn_op(name = \"dialect.{}\")]", heck::AsSnakeCase(input.ident.to_string()));
        return Err(error(&input.ident, format!("this op has no name; add `{example}`")));
    };
    let name = literal.value();
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    if name.contains('.') && name.split('.').all(is_word) {
        return Ok(name);
    }
    Err(error(literal, "an op's name is its dialect, a dot and a word, such as \"ttnn.add\""))
}

/// Those of `listed` that exist.
pub(super) fn effects(mut listed: Vec<Ident>, errors: &mut Accumulator) -> Vec<Ident> {
    const EFFECTS: [&str; 4] = ["Read", "Write", "Allocate", "Free"];
    for unknown in listed.extract_if(.., |effect| EFFECTS.iter().all(|known| effect != known)) {
        let hint = did_you_mean(&unknown.to_string(), EFFECTS);
        errors.push(error(unknown, format!("an effect is `Read`, `Write`, `Allocate` or `Free`{hint}")));
    }
    listed
}

fn layout(op: &Op<'_>, kind: Kind, same_size_trait: &str) -> Layout {
    match op.fields_of(kind).iter().filter(|field| field.arity != Arity::Single).count() {
        0 => Layout::Fixed,
        1 => Layout::Shared,
        _ if op.has_trait(same_size_trait) => Layout::Shared,
        _ => Layout::Segments(op.slots().len()),
    }
}
