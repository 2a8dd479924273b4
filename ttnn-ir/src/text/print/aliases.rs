//! Finds what gets an alias, and names it.
//!
//! A first pass prints everything and throws the text away, so that only what will really be printed is found.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::printer::{Item, Printer};
use crate::builtin::UnitAttr;
use crate::builtin::storage::{AttrData, TypeData};
use crate::{Context, Location};

pub(super) struct Alias<'a> {
    pub(super) item: Item,
    name: Cow<'a, str>,
    /// Whether only the locations of ops use it, so that it is defined at the end of the file.
    pub(super) deferred: bool,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    /// More than that of anything inside, or zero if neither this nor anything inside has an alias.
    depth: u32,
    deferred: bool,
}

#[derive(Default)]
pub(super) struct Survey<'a> {
    seen: HashMap<Item, Seen>,
    /// In the order in which they were met.
    found: Vec<Alias<'a>>,
    /// The greatest depth so far among the parts of the item being visited.
    deepest: u32,
    deferring: bool,
}

/// An item whose parts are being visited.
pub(super) struct Visit {
    item: Item,
    has_alias: bool,
    deepest_before: u32,
    text_start: usize,
}

impl<'a> Printer<'a> {
    #[inline]
    fn survey(&mut self) -> &mut Survey<'a> {
        self.survey.get_or_insert_default()
    }

    /// Whether this is the first pass, and outside any recursive type, in which nothing has an alias.
    pub(super) fn is_finding_aliases(&self) -> bool {
        self.survey.is_some() && self.open.is_empty()
    }

    pub(super) fn visit(&mut self, item: Item, spell_out: impl FnOnce(&mut Self)) {
        if let Some(visit) = self.enter(item) {
            spell_out(self);
            self.leave(visit);
        }
    }

    /// Starts a visit to `item`, unless its parts are known already.
    #[inline]
    pub(super) fn enter(&mut self, item: Item) -> Option<Visit> {
        let survey = self.survey();
        let known = survey.seen.get(&item).copied();
        // What was deferred and is now needed early is visited again, so that its parts are not deferred either.
        if let Some(seen) = known
            && (!seen.deferred || survey.deferring)
        {
            survey.deepest = survey.deepest.max(seen.depth);
            return None;
        }
        Some(self.start_visit(item, known.is_none()))
    }

    fn start_visit(&mut self, item: Item, is_first: bool) -> Visit {
        let text_start = self.out.len();
        let name = alias_name(self.ctx, item);
        let has_alias = name.is_some();
        let survey = self.survey();
        if is_first && let Some(name) = name {
            survey.found.push(Alias { item, name, deferred: false });
        }
        Visit { item, has_alias, deepest_before: std::mem::take(&mut survey.deepest), text_start }
    }

    pub(super) fn leave(&mut self, visit: Visit) {
        self.out.truncate(visit.text_start);
        let survey = self.survey();
        let depth = if survey.deepest > 0 { survey.deepest + 1 } else { u32::from(visit.has_alias) };
        survey.seen.insert(visit.item, Seen { depth, deferred: survey.deferring });
        survey.deepest = visit.deepest_before.max(depth);
    }

    pub(super) fn visit_op_location(&mut self, location: Location) {
        self.survey().deferring = true;
        self.attribute(location);
        self.survey().deferring = false;
    }

    /// Ends the first pass. Returns the aliases in the order of their definitions: what is used comes before its user.
    pub(super) fn name_aliases(&mut self) -> Vec<Alias<'a>> {
        let Survey { seen, found, .. } = self.survey.take().unwrap_or_default();
        let with_depth = |alias: Alias<'a>| {
            let Seen { depth, deferred } = seen[&alias.item];
            (depth, Alias { deferred, ..alias })
        };
        let mut aliases: Vec<_> = found.into_iter().map(with_depth).collect();
        aliases.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));

        self.out.clear();
        self.distinct.clear();
        self.resources.clear();
        let plain_names: HashSet<&str> = aliases.iter().map(|(_, alias)| &*alias.name).collect();
        let mut counts = HashMap::<&str, usize>::default();
        for (_, Alias { item, name, .. }) in &aliases {
            let count = counts.entry(name).or_default();
            loop {
                self.out.clear();
                self.out.extend([if matches!(item, Item::Type(_)) { "!" } else { "#" }, name]);
                if *count > 0 {
                    self.write(if name.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" });
                    self.integer(*count as u64);
                }
                *count += 1;
                if *count == 1 || !plain_names.contains(&self.out[1..]) {
                    break self.keep(*item, 0, true);
                }
            }
        }
        self.out.clear();
        aliases.into_iter().map(|(_, alias)| alias).collect()
    }

    pub(super) fn alias_definition(&mut self, item: Item) {
        self.alias(item);
        self.write(" = ");
        self.spell_out(item);
        self.write("\n");
    }
}

fn sort_key<'k>((depth, alias): &'k (u32, Alias<'_>)) -> (u32, bool, &'k str) {
    (*depth, matches!(alias.item, Item::Attribute(_)), &alias.name)
}

fn alias_name(ctx: &Context, item: Item) -> Option<Cow<'_, str>> {
    let of_dialect = |name: Cow<'_, str>| (!name.is_empty()).then(|| sanitize(&name, "$_-").into());
    let name = match item {
        Item::Type(ty) => match ty.data(ctx) {
            TypeData::Tuple(members) if members.len() > 16 => "tuple",
            TypeData::Dialect(value) => return of_dialect(value.alias(ctx)?),
            _ => return None,
        },
        Item::Attribute(attr) => match attr.data(ctx) {
            AttrData::AffineMap(_) => "map",
            AttrData::IntegerSet(_) => "set",
            AttrData::Distinct { referenced, .. } if !referenced.is::<UnitAttr>(ctx) => "distinct",
            AttrData::Dialect(value) => return of_dialect(value.alias(ctx)?),
            _ if attr.is::<Location>(ctx) => "loc",
            _ => return None,
        },
    };
    Some(name.into())
}

/// Makes `name` fit to follow a sigil, with only letters, digits and `punctuation`.
pub(super) fn sanitize(name: &str, punctuation: &str) -> String {
    let mut clean = String::from(if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" });
    for byte in name.bytes() {
        match byte {
            b' ' => clean.push('_'),
            _ if byte.is_ascii_alphanumeric() || punctuation.as_bytes().contains(&byte) => clean.push(byte.into()),
            _ => clean.push_str(&format!("{byte:X}")),
        }
    }
    clean
}
