//! The columns of the tables of tensors and of ops.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use maud::Markup;

use super::memory::Layers;
use super::table::{Kind, Table};
use super::units::{nanoseconds, sum, thousandths};
use crate::execute::Purpose;
use crate::report::model::{Buffer, Model, Origin};
use crate::target::memory::MemoryKind;

/// The buffers with the indices `alive`, which are all in one memory.
pub(super) fn buffers(model: &Model<'_>, id: &str, alive: &[usize]) -> Markup {
    let buffer = |row: usize| model.buffers.at(alive[row]);
    let size = |row: usize| Layers::of_type(model, buffer(row).ty);
    let total = sum((0..alive.len()).map(|row| size(row).taken));
    let mut table = Table::new(alive.len());
    table.texts("Made by", Kind::Text, |row| Some(maker(&buffer(row))));
    table.texts("Type", Kind::Types, |row| types(model, &[buffer(row).ty]));
    table.numbers("Takes", Kind::Bytes, |row| Some(size(row).taken));
    table.numbers("Share", Kind::Share, |row| Some(thousandths(size(row).taken, total)));
    table.amounts("Tile padding", Kind::Bytes, |row| size(row).padding());
    lifetimes(&mut table, buffer);
    origins(&mut table, model, |row| buffer(row).origin);
    table.render(id, 10, Some("Takes"))
}

/// Every tensor that has padding, whenever it is alive. An op that runs again is listed once.
pub(super) fn padded(model: &Model<'_>) -> Markup {
    let mut seen = HashSet::default();
    let mut padded = Vec::new();
    for (site, buffer) in model.buffers.site_indices.iter().zip(model.buffers.iter()) {
        if Layers::of_type(model, buffer.ty).padding() > 0 && seen.insert(site) {
            padded.push(buffer);
        }
    }
    padded.sort_by_key(|buffer| Reverse(Layers::of_type(model, buffer.ty).padding()));
    let size = |row: usize| Layers::of_type(model, padded[row].ty);
    let mut table = Table::new(padded.len());
    table.texts("Made by", Kind::Text, |row| Some(maker(&padded[row])));
    table.texts("Type", Kind::Types, |row| types(model, &[padded[row].ty]));
    table.numbers("Tile padding", Kind::Bytes, |row| Some(size(row).padding()));
    table.numbers("Takes", Kind::Bytes, |row| Some(size(row).taken));
    table.numbers("Padding's share", Kind::Share, |row| Some(thousandths(size(row).padding(), size(row).taken)));
    lifetimes(&mut table, |row| padded[row]);
    origins(&mut table, model, |row| padded[row].origin);
    table.render("padded", 10, Some("Tile padding"))
}

pub(super) fn maker(buffer: &Buffer<'_>) -> String {
    let maker = buffer.op.map_or_else(|| format!("argument {}", buffer.index), str::to_owned);
    match buffer.purpose {
        Purpose::Value => maker,
        Purpose::Temporary => format!("{maker} (temporary)"),
        Purpose::ProgramCache => format!("{maker} (program cache)"),
    }
}

fn lifetimes<'a>(table: &mut Table, buffer: impl Fn(usize) -> Buffer<'a>) {
    table.numbers("From step", Kind::Step, |row| buffer(row).allocated_by.map(|step| step as u64));
    table.numbers("To step", Kind::Step, |row| buffer(row).freed_by.map(|step| step as u64));
}

#[derive(Default)]
struct Total {
    count: u64,
    nanoseconds: u64,
    allocated: u64,
    link_bytes: u64,
    flops: u64,
    floor_seconds: f64,
}

/// A call counts only for what the ops inside it do not.
pub(super) fn totals(model: &Model<'_>) -> Markup {
    let mut totals = BTreeMap::<_, Total>::new();
    for (number, step) in model.steps.iter().enumerate() {
        let total = totals.entry(step.op).or_default();
        total.count += 1;
        total.nanoseconds += step.own_duration_ns.unwrap_or(0);
        total.flops = total.flops.saturating_add(step.cost.flops);
        total.floor_seconds += step.cost.floor_seconds;
        if model.steps.is_leaf(number) {
            total.link_bytes = total.link_bytes.saturating_add(step.link_bytes);
        }
    }
    for buffer in model.buffers.iter() {
        if let Some(step) = buffer.allocated_by {
            let total = totals.entry(model.steps.at(step).op).or_default();
            total.allocated = total.allocated.saturating_add(Layers::of_type(model, buffer.ty).taken);
        }
    }
    let totals: Vec<_> = totals.into_iter().collect();
    let total = |row: usize| &totals[row].1;
    let time = |row: usize| model.duration_ns.map(|_| total(row).nanoseconds);
    let all_time = (0..totals.len()).filter_map(time).sum();
    let mut table = Table::new(totals.len());
    table.texts("Op", Kind::Text, |row| Some(totals[row].0.to_owned()));
    table.numbers("Count", Kind::Count, |row| Some(total(row).count));
    table.amounts("Allocated", Kind::Bytes, |row| total(row).allocated);
    table.amounts("On links", Kind::Bytes, |row| total(row).link_bytes);
    table.amounts("Arithmetic", Kind::Flops, |row| total(row).flops);
    table.amounts("Time floor", Kind::Nanoseconds, |row| nanoseconds(total(row).floor_seconds));
    table.numbers("Host time", Kind::Nanoseconds, time);
    table.numbers("Share of host time", Kind::Share, |row| Some(thousandths(time(row)?, all_time)));
    table.render("totals", 10, Some(if model.duration_ns.is_some() { "Host time" } else { "Allocated" }))
}

pub(super) fn steps(model: &Model<'_>) -> Markup {
    let step = |row: usize| model.steps.at(row);
    let of_results = |row: usize, figure: fn(Layers) -> u64| {
        sum(step(row).results.iter().map(|&ty| figure(Layers::of_type(model, ty))))
    };
    let mut table = Table::new(model.steps.len());
    table.numbers("Step", Kind::Step, |row| Some(row as u64));
    table.texts("Op", Kind::Text, |row| Some("· ".repeat(step(row).depth) + step(row).op));
    table.texts("Operands", Kind::Types, |row| types(model, step(row).operands));
    table.texts("Results", Kind::Types, |row| types(model, step(row).results));
    table.amounts("Size", Kind::Bytes, |row| of_results(row, |layers| layers.taken));
    table.amounts("Tile padding", Kind::Bytes, |row| of_results(row, Layers::padding));
    for kind in MemoryKind::ALL {
        table
            .amounts(&kind.to_string(), Kind::Bytes, |row| model.memories[kind].taken_by(step(row).peak_usage[kind].0));
    }
    table.amounts("On links", Kind::Bytes, |row| step(row).link_bytes);
    table.numbers("Host time", Kind::Nanoseconds, |row| step(row).duration_ns);
    if model.steps.records.iter().any(|record| record.depth > 0) {
        table.numbers("Own time", Kind::Nanoseconds, |row| step(row).own_duration_ns);
    }
    origins(&mut table, model, |row| step(row).origin);
    table.render("steps", 50, None)
}

pub(super) fn origins<'a>(table: &mut Table, model: &Model<'_>, origin: impl Fn(usize) -> Origin<'a>) {
    let in_program = |row: usize| origin(row).position.filter(|position| Some(position.file) == model.file);
    table.numbers("Line", Kind::Count, |row| in_program(row).map(|position| position.line.into()));
    table.texts("Name", Kind::Text, |row| origin(row).name.map(str::to_owned));
    table.texts("Source", Kind::Text, |row| {
        let elsewhere = if in_program(row).is_none() { origin(row).position } else { None };
        origin(row).source.or(elsewhere).map(|position| position.to_string())
    });
}

pub(super) fn types(model: &Model<'_>, types: &[usize]) -> Option<String> {
    let lines: Vec<_> = types.iter().map(|&ty| model.types[ty].text.as_str()).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
