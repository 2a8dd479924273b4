//! The links of the mesh, and the ops that fill each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use maud::{Markup, html};
use serde_json::json;

use super::mesh::{self, address};
use super::table::{Kind, Table};
use super::tables::{origins, types};
use super::units::{counted, nanoseconds, share, sum, thousandths, time};
use crate::report::model::{Link, LinkOp, Model};
use crate::target::memory::Bytes;

/// Links on which the same ops send the same bytes. A mesh has many links, and few such groups.
type Group<'a> = Vec<&'a Link<'a>>;

pub(super) fn overview(model: &Model<'_>) -> Markup {
    let mesh = &model.mesh;
    let busiest: Vec<_> = model.links.iter().filter(|link| link.is_busiest).collect();
    html! {
        section #links .wide[mesh.columns > 4] {
            h2 { "Bytes on each link" }
            (mesh::drawing(model))
            @if let Some(first) = busiest.first() {
                p.note {
                    @if busiest.len() == 1 {
                        "The busiest link is " (listed(&busiest)) ". It takes"
                    } @else {
                        (busiest.len()) " links tie as the busiest: " (listed(&busiest)) ". Each takes"
                    }
                    " at least " b { (time(nanoseconds(first.lower_bound_seconds))) }
                    ". That is a lower bound from the data sheet, for " (mesh.links_per_neighbour) " Ethernet links of "
                    (mesh.link_bytes_per_second * 8.0 / 1e9) " Gb/s between neighbours. A click on an arrow shows what fills it."
                }
            }
        }
    }
}

/// It has every group, of which `page.js` shows that of the chosen link.
pub(super) fn breakdown(model: &Model<'_>) -> Markup {
    let groups = groups(&model.links);
    let mut group_of = BTreeMap::new();
    for (index, group) in groups.iter().enumerate() {
        group_of.extend(group.iter().map(|link| (address(link), index)));
    }
    html! {
        section #link data-groups=(json!(group_of)) data-first=(address(groups[0][0])) {
            h2 { "What fills the link " span {} }
            @for group in &groups { .group hidden { (summary(group)) } }
            (ops(model, &groups))
        }
    }
}

/// The busiest come first.
fn groups<'a>(links: &'a [Link<'a>]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group<'a>> = Vec::new();
    let mut indices = HashMap::default();
    for link in links {
        let index = *indices.entry(&link.ops).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(link);
    }
    groups.sort_by_key(|group| Reverse(group[0].bytes));
    groups
}

fn summary(group: &[&Link<'_>]) -> Markup {
    let link = group[0];
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for op in &link.ops {
        by_kind.entry(op.op).or_default().push(op.bytes);
    }
    let mut kinds: Vec<_> = by_kind.into_iter().map(|(name, bytes)| (name, sum(bytes))).collect();
    kinds.sort_by_key(|&(_, bytes)| Reverse(bytes));
    html! {
        p.note {
            "It carries " b { (Bytes(link.bytes)) } " from " (counted(link.ops.len(), "op")) "."
            @if group.len() > 1 { " These " (group.len()) " links carry the same: " (listed(group)) "." }
        }
        ul.legend {
            @for (name, bytes) in kinds { li { (name) " " b { (Bytes(bytes)) } " (" (share(bytes, link.bytes)) ")" } }
        }
    }
}

fn ops(model: &Model<'_>, groups: &[Group<'_>]) -> Markup {
    let mut rows: Vec<(usize, &LinkOp<'_>)> = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        rows.extend(group[0].ops.iter().map(|op| (index, op)));
    }
    let op = |row: usize| rows[row].1;
    let step = |row: usize| model.steps.at(op(row).first_step);
    let mut table = Table::new(rows.len());
    table.numbers("Step", Kind::Step, |row| Some(op(row).first_step as u64));
    table.texts("Op", Kind::Text, |row| Some(op(row).op.to_owned()));
    table.numbers("On this link", Kind::Bytes, |row| Some(op(row).bytes));
    table.numbers("Share", Kind::Share, |row| Some(thousandths(op(row).bytes, groups[rows[row].0][0].bytes)));
    if rows.iter().any(|(_, op)| op.count > 1) {
        table.numbers("Times run", Kind::Count, |row| Some(op(row).count as u64));
    }
    table.texts("Operands", Kind::Types, |row| types(model, step(row).operands));
    table.texts("Results", Kind::Types, |row| types(model, step(row).results));
    origins(&mut table, model, |row| step(row).origin);
    table.numbers("Group", Kind::Group, |row| Some(rows[row].0 as u64));
    table.render("link-ops", 10, Some("On this link"))
}

/// The first few of `links`, each leading to its ops.
fn listed(links: &[&Link<'_>]) -> Markup {
    const SHOWN: usize = 6;
    html! {
        @for (nth, link) in links.iter().take(SHOWN).enumerate() {
            @if nth > 0 { ", " }
            a href=(address(link)) { (link.from) "\u{a0}to\u{a0}" (link.to) }
        }
        @if links.len() > SHOWN { " and " (links.len() - SHOWN) " more" }
    }
}
