//! Definitions, references and renaming.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::names::{Kind, Names, Occurrence};
use super::part::View;
use super::server::{Answer, Refusal};
use crate::builtin::StringAttr;
use crate::text::{is_bare_name, is_suffix_name};
use crate::{AttrHandle, Attribute, Context};

/// The index of the definition of the name at `offset`.
fn definition_at(names: &Names, offset: usize) -> Option<usize> {
    names.occurrences[names.at(offset)?].definition
}

pub(super) fn definition(view: &View<'_>, offset: usize, _: &Json) -> Answer {
    let names = view.names();
    Ok(definition_at(names, offset).map(|index| view.location(&names.occurrences[index].span)).into())
}

pub(super) fn references(view: &View<'_>, offset: usize, params: &Json) -> Answer {
    let names = view.names();
    let Some(definition) = definition_at(names, offset) else { return Ok(Json::Null) };
    let includes_definition = params["context"]["includeDeclaration"] == true;
    let wanted =
        names.of(definition).filter(|name| includes_definition || name.span != names.occurrences[definition].span);
    Ok(wanted.map(|name| view.location(&name.span)).collect())
}

pub(super) fn highlights(view: &View<'_>, offset: usize, _: &Json) -> Answer {
    let names = view.names();
    let Some(definition) = definition_at(names, offset) else { return Ok(Json::Null) };
    Ok(names.of(definition).map(|name| json!({ "range": view.range(&name.span) })).collect())
}

/// The part of a name that renaming replaces: all but its sigil.
fn spelling(text: &str, name: &Occurrence) -> Range<usize> {
    name.span.start + usize::from(!text[name.span.clone()].starts_with('"'))..name.span.end
}

/// The name at `offset`, and the index of its definition.
fn renamed<'a>(view: &View<'a>, offset: usize) -> Result<(&'a Occurrence, usize), Refusal> {
    let names = view.names();
    let index = names.at(offset).ok_or_else(|| Refusal::failed("there is no value, block, symbol or alias here"))?;
    let name = &names.occurrences[index];
    if !view.part.reading.is_whole {
        return Err(Refusal::failed("this program could not be read to its end, so not all uses are known"));
    }
    let undefined = || Refusal::failed(format!("the definition of {} is not known", &view.text[name.span.clone()]));
    Ok((name, name.definition.ok_or_else(undefined)?))
}

pub(super) fn prepare_rename(view: &View<'_>, offset: usize, _: &Json) -> Answer {
    let (name, _) = renamed(view, offset)?;
    Ok(view.range(&spelling(view.text, name)))
}

pub(super) fn rename(view: &View<'_>, offset: usize, params: &Json) -> Answer {
    let typed = params["newName"].as_str().ok_or_else(|| Refusal::lacks("newName"))?;
    let (name, definition) = renamed(view, offset)?;
    let sigil = if name.kind == Kind::Symbol { "@" } else { &view.text[name.span.start..][..1] };
    let typed = typed.strip_prefix(sigil).unwrap_or(typed);
    let key = super::names::key(view.ctx(), &format!("{sigil}{typed}"));
    let new = &key[1..];
    let is_valid = match name.kind {
        Kind::Symbol => !new.is_empty(),
        Kind::Alias => is_suffix_name(new) && !new.contains('.'),
        Kind::Value | Kind::Block => is_suffix_name(new),
    };
    if !is_valid {
        return Err(Refusal::failed(format!("'{key}' is not a valid name")));
    }
    if is_taken(view.names(), definition, &key) {
        return Err(Refusal::failed(format!("'{key}' is taken")));
    }

    let quoted = quoted(view.ctx(), new);
    let edit = |occurrence: &Occurrence| {
        let is_string = view.text[occurrence.span.clone()].starts_with('"');
        let needs_quotes = is_string || (name.kind == Kind::Symbol && !is_bare_name(new));
        let text = if needs_quotes { quoted.as_str() } else { new };
        json!({ "range": view.range(&spelling(view.text, occurrence)), "newText": text })
    };
    let edits: Json = view.names().of(definition).map(edit).collect();
    Ok(json!({ "changes": { &view.document.uri: edits } }))
}

pub(super) fn quoted(ctx: &Context, name: &str) -> String {
    Attribute::from(StringAttr::get(ctx, name)).display(ctx).to_string()
}

/// Whether another definition with this key would clash with the one that has this index.
fn is_taken(names: &Names, definition: usize, key: &str) -> bool {
    let Occurrence { kind, region: home, .. } = names.occurrences[definition];
    let is_within = |inner: usize, outer: usize| names.regions.outwards(inner).any(|region| region == outer);
    // A value may not have the name of one in a region around it.
    let clashes =
        |other: usize| other == home || (kind == Kind::Value && (is_within(home, other) || is_within(other, home)));
    let mut namesakes = names.scopes.iter().enumerate().filter_map(|(region, scope)| Some((region, *scope.get(key)?)));
    namesakes.any(|(region, other)| other != definition && clashes(region))
}
