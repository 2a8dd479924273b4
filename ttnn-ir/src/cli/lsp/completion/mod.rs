//! What could be typed at the cursor. The editor picks those that fit the letters so far.

mod place;

use foldhash::HashSet;
use serde_json::{Value as Json, json};

use self::place::{Place, Word};
use super::names::{TOP_LEVEL, has_flag};
use super::navigation::quoted;
use super::part::View;
use super::server::Answer;
use crate::def::{AttrSyntax, ParameterKind};
use crate::op::Flags;
use crate::text::{Offer, is_bare_name, parse_attribute};
use crate::{Context, DefInfo, OpInfo, export};

/// The protocol's kinds of items.
#[derive(Clone, Copy)]
enum Kind {
    Op = 3,
    Name = 6,
    Definition = 7,
    Property = 10,
    Case = 20,
}

struct Item {
    label: String,
    /// What takes the place of the word.
    text: String,
    kind: Kind,
    detail: &'static str,
    doc: &'static str,
}

impl Item {
    fn new(label: impl Into<String>, kind: Kind, doc: &'static str) -> Self {
        let label = label.into();
        Self { text: label.clone(), label, kind, detail: "", doc }
    }

    fn key(name: &str, doc: &'static str) -> Self {
        Self { text: format!("{name} = "), ..Self::new(name, Kind::Property, doc) }
    }
}

pub(super) fn at(view: &View<'_>, offset: usize, _: &Json) -> Answer {
    let Some(word) = Word::ending(&view.text[..offset]) else { return Ok(Json::Null) };
    let mut items = items(view, &word);
    let mut seen = HashSet::default();
    items.retain(|item| seen.insert(item.label.clone()));
    items.sort_by(|a, b| a.label.cmp(&b.label));

    let range = view.range(&(word.start + usize::from(word.sigil == Some('"'))..offset));
    let to_json = |item: Item| {
        json!({
            "label": item.label,
            "filterText": item.label,
            "kind": item.kind as u8,
            "detail": item.detail,
            "documentation": { "kind": "markdown", "value": export::prose(item.doc) },
            "textEdit": { "range": range, "newText": item.text },
        })
    };
    Ok(items.into_iter().map(to_json).collect())
}

fn items(view: &View<'_>, word: &Word<'_>) -> Vec<Item> {
    let ctx = view.ctx();
    match word.sigil {
        Some(sigil @ ('%' | '^' | '@')) => return names(view, word.start, sigil),
        Some('!') => return definitions(view, word.start, '!'),
        _ => {}
    }
    let (place, offers) = place::locate(view, word);
    let mut items = match (place, word.sigil) {
        (Place::Value(property), None | Some('#')) => values(ctx, property.constraint.syntax),
        (Place::Op { default_dialect }, None) => ops(ctx, default_dialect),
        (Place::Op { .. }, Some('"')) => {
            ctx.registry.ops.values().map(|op| Item::new(op.name, Kind::Op, op.doc)).collect()
        }
        (Place::Key { op, given }, None) => properties(op, &given),
        _ => Vec::new(),
    };
    match word.sigil {
        Some('#') if items.iter().any(|item| matches!(item.kind, Kind::Case)) => {
            items.extend(names(view, word.start, '#'))
        }
        Some('#') => items.extend(definitions(view, word.start, '#')),
        None => items.extend(offers.into_iter().map(offered)),
        Some(_) => {}
    }
    items
}

fn offered(offer: Offer) -> Item {
    match offer {
        Offer::Case(case) => Item::new(case.keyword, Kind::Case, case.doc),
        Offer::Parameter(parameter) => Item::key(parameter.name, parameter.doc),
    }
}

/// An op with no syntax of its own gets the quotes of the generic form.
fn ops(ctx: &Context, default_dialect: &str) -> Vec<Item> {
    let mut items = Vec::new();
    for op in ctx.registry.ops.values() {
        let item = Item::new(op.name, Kind::Op, op.doc);
        if op.parse.is_none() {
            items.push(Item { text: format!("\"{}\"", op.name), ..item });
            continue;
        }
        items.push(item);
        if let Some((dialect, short)) = op.name.split_once('.')
            && dialect == default_dialect
        {
            items.push(Item::new(short, Kind::Op, op.doc));
        }
    }
    items
}

fn properties(op: &'static OpInfo, given: &[String]) -> Vec<Item> {
    let mut items = Vec::new();
    for property in op.attributes.iter().filter(|property| !given.iter().any(|name| name == property.name)) {
        let item = match property.constraint.syntax {
            AttrSyntax::Builtin("UnitAttr") => Item::new(property.name, Kind::Property, property.doc),
            _ => Item::key(property.name, property.doc),
        };
        items.push(Item { detail: property.type_summary(), ..item });
    }
    items
}

/// What an attribute of this kind can be in a dictionary.
fn values(ctx: &Context, syntax: AttrSyntax) -> Vec<Item> {
    match syntax {
        AttrSyntax::Builtin("BoolAttr") => ["true", "false"].map(|word| Item::new(word, Kind::Case, "")).into(),
        AttrSyntax::Builtin(_) => Vec::new(),
        AttrSyntax::Defined(info) => attributes(ctx, info()),
        AttrSyntax::Keyword(info, width) => {
            let cases = info.cases.iter();
            cases
                .map(|case| Item { text: format!("{} : i{width}", case.number), ..offered(Offer::Case(case)) })
                .collect()
        }
        AttrSyntax::OneOf(choices) => choices.iter().flat_map(|&choice| values(ctx, choice)).collect(),
    }
}

/// Each attribute of a definition that is an enum, or else its name.
fn attributes(ctx: &Context, info: &'static DefInfo) -> Vec<Item> {
    let cases = match info.parameters {
        [only] if let Some(ParameterKind::Enum(info)) = only.codec.map(|codec| codec.kind) => info.cases,
        _ => &[],
    };
    let mut items = Vec::new();
    for case in cases {
        let keyword = case.keyword;
        let spellings = [format!("{info}<{keyword}>"), format!("#{}<{} {keyword}>", info.dialect(), info.mnemonic())];
        if let Some(attr) = spellings.iter().find_map(|text| parse_attribute(ctx, text).ok()) {
            items.push(Item::new(attr.display(ctx).to_string(), Kind::Case, case.doc));
        }
    }
    if items.is_empty() {
        items.push(Item::new(info.to_string(), Kind::Definition, info.doc));
    }
    items
}

/// The aliases, and the attributes or types of all dialects.
fn definitions(view: &View<'_>, offset: usize, sigil: char) -> Vec<Item> {
    let registry = &view.ctx().registry;
    let table = if sigil == '#' { &registry.attrs } else { &registry.types };
    let defined = table.values().map(|info| Item::new(info.to_string(), Kind::Definition, info.doc));
    defined.chain(names(view, offset, sigil)).collect()
}

/// The names with this sigil that can be used at `offset`.
fn names(view: &View<'_>, offset: usize, sigil: char) -> Vec<Item> {
    let names = view.names();
    let here = names.region_at(offset.saturating_sub(1));
    let mut regions = Vec::new();
    match sigil {
        '^' => regions.push(here),
        '@' => regions.push(names.symbol_table(view.record(), here)),
        '%' => {
            for region in names.regions.outwards(here) {
                regions.push(region);
                if names.owner(view.record(), region).is_some_and(|op| has_flag(op, Flags::ISOLATED)) {
                    break;
                }
            }
        }
        _ => regions.push(TOP_LEVEL),
    }

    let mut items = Vec::new();
    for (key, &definition) in regions.into_iter().flat_map(|region| &names.scopes[region]) {
        let Some(name) = key.strip_prefix(sigil) else { continue };
        let start = names.occurrences[definition].span.start;
        if start == offset || (sigil == '%' && start > offset) {
            continue;
        }
        let needs_quotes = sigil == '@' && !is_bare_name(name);
        let label = if needs_quotes { format!("@{}", quoted(view.ctx(), name)) } else { key.clone() };
        items.push(Item::new(label, Kind::Name, ""));
    }
    items
}
