//! Every name of a value, a block, a symbol or an alias in a part, with what it refers to.
//!
//! The reader says where names are defined, and the tokens where they are used. So a use counts even in an op that is
//! broken, and in text that the reader keeps without understanding it.

use std::ops::Range;

use foldhash::HashMap;

use super::nesting::Nesting;
use crate::Context;
use crate::builtin::StringAttr;
use crate::op::Flags;
use crate::text::{Record, Statement, Token, parse_attribute, tokens};

const SYMBOL_NAME: &str = "sym_name";

/// The index of the region that is the part itself.
pub(super) const TOP_LEVEL: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Value,
    Block,
    Symbol,
    Alias,
}

pub(super) struct Occurrence {
    /// A name with its sigil, or the string in `sym_name = "name"`.
    pub(super) span: Range<usize>,
    pub(super) kind: Kind,
    /// The index of the occurrence that defines it, which may be its own.
    pub(super) definition: Option<usize>,
    /// The region that it is defined in or used in.
    pub(super) region: usize,
}

pub(super) struct Names {
    /// In the order of the text.
    pub(super) occurrences: Vec<Occurrence>,
    pub(super) statements: Nesting,
    pub(super) regions: Nesting,
    /// For each region, the occurrences that define its names. A key has its sigil, and no quotes.
    pub(super) scopes: Vec<HashMap<String, usize>>,
    /// For each statement that is a symbol, the occurrence that names it.
    pub(super) symbols: HashMap<usize, usize>,
}

/// The key of a token in [`Names::scopes`].
pub(super) fn key(ctx: &Context, token: &str) -> String {
    let string = token.strip_prefix('@').unwrap_or(token);
    if !string.starts_with('"') {
        return token.to_owned();
    }
    let decoded = parse_attribute(ctx, string).ok().and_then(|attr| attr.cast::<StringAttr>(ctx));
    format!("@{}", decoded.map_or(string.into(), |name| String::from_utf8_lossy(name.bytes(ctx))))
}

/// What `token` may be the name of, given the two tokens before it.
fn kind_of(text: &str, token: Token<'_>, before: [&str; 2]) -> Option<Kind> {
    match token.text.as_bytes() {
        [b'%', _, ..] => Some(Kind::Value),
        [b'^', _, ..] => Some(Kind::Block),
        [b'@', _, ..] => Some(Kind::Symbol),
        [b'"', _, ..] if before == [SYMBOL_NAME, "="] => Some(Kind::Symbol),
        [b'#', b'0'..=b'9', ..] if before[1].starts_with('%') && !is_assigned(text, token) => None,
        [b'#' | b'!', _, ..] if !token.text.contains('.') && !text[token.end()..].starts_with('<') => Some(Kind::Alias),
        _ => None,
    }
}

fn is_assigned(text: &str, token: Token<'_>) -> bool {
    tokens(text, token.end()).next().is_some_and(|next| next.text == "=")
}

pub(super) fn has_flag(statement: &Statement, flag: Flags) -> bool {
    statement.info.is_some_and(|info| info.flags.has(flag))
}

impl Names {
    pub(super) fn new(ctx: &Context, text: &str, record: &Record) -> Self {
        let mut names = Self {
            occurrences: Vec::new(),
            statements: Nesting::new(record.statements.iter().map(|statement| statement.span.clone()).collect()),
            regions: Nesting::new(record.regions.iter().map(|region| region.span.clone()).collect()),
            scopes: vec![HashMap::default(); record.regions.len()],
            symbols: HashMap::default(),
        };
        names.collect(ctx, text, record);
        names.resolve(ctx, text, record);
        names
    }

    /// The index of the name that `offset` is in, or at the end of.
    pub(super) fn at(&self, offset: usize) -> Option<usize> {
        let index = self.occurrences.partition_point(|name| name.span.start <= offset).checked_sub(1)?;
        (offset <= self.occurrences[index].span.end).then_some(index)
    }

    /// The definition with this index, and its uses.
    pub(super) fn of(&self, definition: usize) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(move |name| name.definition == Some(definition))
    }

    pub(super) fn region_at(&self, offset: usize) -> usize {
        self.regions.around(offset).next().unwrap_or(TOP_LEVEL)
    }

    /// The op that has a region.
    pub(super) fn owner<'r>(&self, record: &'r Record, region: usize) -> Option<&'r Statement> {
        if region == TOP_LEVEL {
            return None;
        }
        let index = self.statements.around(record.regions[region].span.start).next()?;
        Some(&record.statements[index])
    }

    /// The region whose symbols a reference in `region` means.
    pub(super) fn symbol_table(&self, record: &Record, region: usize) -> usize {
        let is_table = |&region: &usize| self.owner(record, region).is_some_and(|op| has_flag(op, Flags::SYMBOL_TABLE));
        self.regions.outwards(region).find(is_table).unwrap_or(TOP_LEVEL)
    }

    /// Lists the occurrences, and enters the definitions among them.
    fn collect(&mut self, ctx: &Context, text: &str, record: &Record) {
        let mut homes: HashMap<usize, usize> =
            record.aliases.iter().map(|alias| (alias.span.start, TOP_LEVEL)).collect();
        for (index, region) in record.regions.iter().enumerate() {
            let starts = region.values.iter().map(|value| value.start).chain(region.labels.iter().copied());
            homes.extend(starts.map(|start| (start, index)));
        }
        let mut before = ["", ""];
        for token in tokens(text, 0) {
            let kind = kind_of(text, token, before);
            before = [before[1], token.text];
            let Some(kind) = kind else { continue };
            let index = self.occurrences.len();
            let mut home = homes.get(&token.start).copied();
            if kind == Kind::Symbol
                && let Some(statement) = self.symbol_named_by(ctx, text, record, token)
            {
                self.symbols.insert(statement, index);
                home = Some(self.region_at(token.start));
            }
            if home.is_none() && token.is_string() {
                continue;
            }
            if let Some(region) = home {
                self.scopes[region].entry(key(ctx, token.text)).or_insert(index);
            }
            let region = home.unwrap_or_else(|| self.region_at(token.start));
            self.occurrences.push(Occurrence { span: token.span(), kind, definition: home.map(|_| index), region });
        }
    }

    /// The statement that gets its name from `token`, if one does.
    fn symbol_named_by(&self, ctx: &Context, text: &str, record: &Record, token: Token<'_>) -> Option<usize> {
        let index = self.statements.around(token.start).next()?;
        let statement = &record.statements[index];
        let is_generic = text[statement.name.clone()].starts_with('"');
        if self.symbols.contains_key(&index) || (is_generic && !token.is_string()) {
            return None;
        }
        let is_its_name = match statement.op {
            Some(op) => String::from_utf8_lossy(op.symbol_name(ctx)?.bytes(ctx)) == key(ctx, token.text)[1..],
            None => statement.info?.slot_of(SYMBOL_NAME).is_some(),
        };
        is_its_name.then_some(index)
    }

    fn resolve(&mut self, ctx: &Context, text: &str, record: &Record) {
        for index in 0..self.occurrences.len() {
            let Occurrence { ref span, kind, definition: None, region } = self.occurrences[index] else { continue };
            let key = key(ctx, &text[span.clone()]);
            let in_region = |region: usize| self.scopes[region].get(&key).copied();
            self.occurrences[index].definition = match kind {
                Kind::Value => self.regions.outwards(region).find_map(in_region),
                Kind::Block => in_region(region),
                Kind::Alias => in_region(TOP_LEVEL),
                Kind::Symbol => self.symbol(text, record, index, &key),
            };
        }
    }

    /// What the reference with this index means. Those before it are resolved.
    fn symbol(&self, text: &str, record: &Record, index: usize, key: &str) -> Option<usize> {
        let reference = &self.occurrences[index];
        let in_region = |region: usize| self.scopes[region].get(key).copied();
        let inside = |offset: usize| {
            let table = &record.statements[self.statements.around(offset).next()?];
            if has_flag(table, Flags::SYMBOL_TABLE) { in_region(self.regions.first_within(&table.span)?) } else { None }
        };
        if let Some(outer) = self.occurrences[..index].last()
            && text[outer.span.end..reference.span.start].trim() == "::"
        {
            return inside(self.occurrences[outer.definition?].span.start);
        }
        // In an alias, the meaning depends on where that is used. It is sure only if there is one such symbol.
        if self.statements.around(reference.span.start).next().is_none() {
            let mut candidates = (0..self.scopes.len()).filter_map(in_region);
            let first = candidates.next();
            return if candidates.next().is_none() { first } else { None };
        }
        inside(reference.span.start).or_else(|| in_region(self.symbol_table(record, reference.region)))
    }
}
