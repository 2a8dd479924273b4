//! What an editor shows about the text under its cursor, in Markdown.

use std::fmt::Display;
use std::ops::Range;

use serde_json::{Value as Json, json};

use super::names::{Kind, Occurrence};
use super::part::View;
use super::server::Answer;
use crate::builtin::TypeAttr;
use crate::text::{Item, Token, extent, parse_type, tokens};
use crate::{AttrHandle, AttrInfo, Type, export};

/// An attribute can run to megabytes.
const MOST_CHARACTERS: usize = 2000;

struct Hover {
    span: Range<usize>,
    paragraphs: Vec<String>,
}

pub(super) fn at(view: &View<'_>, offset: usize, _: &Json) -> Answer {
    let line_start = view.text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = tokens(view.text, line_start).take_while(|token| token.start <= offset);
    let Some(token) = line.clone().last().filter(|token| offset < token.end()) else { return Ok(Json::Null) };
    let paragraphs = of_name(view, token).or_else(|| of_op(view, token)).or_else(|| of_definition(view, token));
    let mut hover = Hover { span: token.span(), paragraphs: paragraphs.unwrap_or_default() };

    let tensors = line.filter(|token| token.text == "tensor").map(|token| token.start..extent(view.text, token.start));
    if let Some(span) = tensors.filter(|span| offset < span.end).last()
        && let Some(ty) = type_in(view, span.clone())
    {
        if hover.paragraphs.is_empty() {
            hover = Hover { span, paragraphs: vec![code(ty.display(view.ctx()))] };
        }
        hover.paragraphs.extend(described(view, offset, ty));
    }
    if hover.paragraphs.is_empty() {
        return Ok(Json::Null);
    }
    let contents = json!({ "kind": "markdown", "value": hover.paragraphs.join("\n\n") });
    Ok(json!({ "contents": contents, "range": view.range(&hover.span) }))
}

/// A block of code, with a fence that nothing in it can close.
fn code(text: impl Display) -> String {
    let mut text = text.to_string();
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(end.., "...");
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    format!("{fence}mlir\n{text}\n{fence}")
}

/// What the tool has to say about a type that stands at `offset`.
fn described(view: &View<'_>, offset: usize, ty: Type) -> Option<String> {
    let ctx = view.ctx();
    let module = view.part.reading.module;
    let mut around = view.statements_around(offset).filter_map(|statement| statement.op);
    let op = around.find(|op| op.ancestors(ctx).any(|outer| outer == module));
    view.language.tool.describe_type(ctx, op.or_else(|| module.walk(ctx).nth(1)).unwrap_or(module), ty)
}

fn of_name(view: &View<'_>, token: Token<'_>) -> Option<Vec<String>> {
    let names = view.names();
    let name = &names.occurrences[names.at(token.start)?];
    if name.span != token.span() {
        return None;
    }
    let definition = &names.occurrences[name.definition?];
    match name.kind {
        Kind::Value => of_value(view, token, definition),
        Kind::Alias => of_alias(view, token, definition),
        Kind::Block => Some(vec![code(line_from(view.text, definition.span.start))]),
        Kind::Symbol => {
            let statement = view.statements_around(definition.span.start).next()?;
            let header = line_from(&view.text[..statement.span.end], statement.span.start);
            Some(vec![code(header.trim_end_matches([' ', '{']))])
        }
    }
}

fn line_from(text: &str, start: usize) -> &str {
    text[start..].lines().next().unwrap_or_default()
}

fn of_value(view: &View<'_>, token: Token<'_>, definition: &Occurrence) -> Option<Vec<String>> {
    let ctx = view.ctx();
    let defined = view.record().regions[definition.region].values.iter();
    let members: Vec<_> = defined.filter(|value| value.start == definition.span.start).collect();
    let next = tokens(view.text, token.end()).next();
    let chosen = next.and_then(|next| next.text.strip_prefix('#')?.parse::<usize>().ok());

    let mut paragraphs = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let is_known = member.value.defining_op(ctx).is_some() || member.value.block(ctx).is_some();
        if is_known && chosen.is_none_or(|chosen| chosen == index) {
            let number = if members.len() > 1 { format!("#{index}") } else { String::new() };
            let ty = member.value.ty(ctx);
            paragraphs.push(code(format_args!("{}{number}: {}", token.text, ty.display(ctx))));
            paragraphs.extend(described(view, token.start, ty));
        }
    }
    (!paragraphs.is_empty()).then_some(paragraphs)
}

fn alias_value(view: &View<'_>, definition: &Occurrence) -> Option<Item> {
    let aliases = &view.record().aliases;
    aliases[aliases.binary_search_by_key(&definition.span.start, |alias| alias.span.start).ok()?].value
}

fn spelled(view: &View<'_>, value: Item) -> String {
    match value {
        Item::Type(ty) => ty.display(view.ctx()).to_string(),
        Item::Attribute(attr) => attr.display(view.ctx()).to_string(),
    }
}

fn of_alias(view: &View<'_>, token: Token<'_>, definition: &Occurrence) -> Option<Vec<String>> {
    let ctx = view.ctx();
    let value = alias_value(view, definition)?;
    let ty = match value {
        Item::Type(ty) => Some(ty),
        Item::Attribute(attr) => attr.cast::<TypeAttr>(ctx).map(|attr| attr.value(ctx)),
    };
    let mut paragraphs = vec![code(format_args!("{} = {}", token.text, spelled(view, value)))];
    paragraphs.extend(ty.and_then(|ty| described(view, token.start, ty)));
    Some(paragraphs)
}

/// The type that is written in `span`, with the aliases of the part.
fn type_in(view: &View<'_>, span: Range<usize>) -> Option<Type> {
    let occurrences = &view.names().occurrences;
    let first = occurrences.partition_point(|name| name.span.start < span.start);
    let inside = occurrences[first..].iter().take_while(|name| name.span.end <= span.end);
    let mut text = String::new();
    let mut copied = span.start;
    for alias in inside.filter(|name| name.kind == Kind::Alias) {
        text += &view.text[copied..alias.span.start];
        text += &spelled(view, alias_value(view, &occurrences[alias.definition?])?);
        copied = alias.span.end;
    }
    text += &view.text[copied..span.end];
    parse_type(view.ctx(), &text).ok()
}

/// For the name of an op, or of one of its properties.
fn of_op(view: &View<'_>, token: Token<'_>) -> Option<Vec<String>> {
    let statement = view.statements_around(token.start).next()?;
    let info = statement.info?;
    if statement.name == token.span() {
        let remark = view.language.tool.remark(info).map(|remark| format!("In this tool: {remark}."));
        return Some([export::op_entry(view.ctx(), info)].into_iter().chain(remark).collect());
    }
    let next = tokens(view.text, token.end()).next()?;
    let property = &info.attributes[info.slot_of(token.text)?];
    matches!(next.text, "=" | "," | "}").then(|| of_property(view, property))
}

fn of_property(view: &View<'_>, property: &AttrInfo) -> Vec<String> {
    let ctx = view.ctx();
    let presence = match property.default(ctx) {
        Some(default) => format!(", by default `{}`", default.display(ctx)),
        None if property.is_optional => ", optional".to_owned(),
        None => String::new(),
    };
    vec![format!("`{}`: {}{presence}", property.name, property.type_summary()), export::prose(property.doc)]
}

/// For the name of a dialect's attribute or type.
fn of_definition(view: &View<'_>, token: Token<'_>) -> Option<Vec<String>> {
    let registry = &view.ctx().registry;
    let info = match token.text.strip_prefix('#') {
        Some(name) => registry.attrs.get(name)?,
        None => registry.types.get(token.text.strip_prefix('!')?)?,
    };
    Some(vec![export::def_entry(view.ctx(), info)])
}
