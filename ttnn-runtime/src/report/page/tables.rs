//! The columns of the page's three kinds of table.

use std::collections::BTreeMap;

use maud::Markup;

use super::charts::layers;
use super::table::{Kind, Table};
use crate::report::model::{Model, Origin};
use crate::target::memory::MemoryKind;

/// A browser cannot hold many more rows.
pub(super) const MOST_STEPS: usize = 500_000;

/// The buffers with the indices `alive`, which are all in the memory `kind`.
pub(super) fn buffers(model: &Model<'_>, id: &str, kind: MemoryKind, alive: &[usize]) -> Markup {
    let buffer = |row: usize| model.buffers.at(alive[row]);
    let sizes = |row: usize| layers(&model.memories[kind], model.size_of(alive[row]));
    let total = (0..alive.len()).map(|row| sizes(row)[2]).sum();
    let mut table = Table::new(alive.len());
    table.texts("Made by", Kind::Text, |row| {
        Some(buffer(row).op.map_or_else(|| format!("argument {}", buffer(row).index), str::to_owned))
    });
    origins(&mut table, model, |row| buffer(row).origin);
    table.texts("Type", Kind::Text, |row| types(model, &[buffer(row).ty]));
    table.numbers("Takes", Kind::Bytes, |row| Some(sizes(row)[2]));
    table.numbers("Share", Kind::Share, |row| Some(thousandths(sizes(row)[2], total)));
    table.numbers("Tile padding", Kind::Bytes, |row| unless_zero(sizes(row)[1] - sizes(row)[0]));
    table.numbers("From step", Kind::Step, |row| buffer(row).allocated_by.map(|step| step as u64));
    table.numbers("To step", Kind::Step, |row| buffer(row).freed_by.map(|step| step as u64));
    table.render(id, 10, Some("Takes"))
}

#[derive(Default)]
struct Total {
    count: u64,
    nanoseconds: u64,
    allocated: u64,
    link_bytes: u64,
}

/// A call counts only for what the ops inside it do not.
pub(super) fn totals(model: &Model<'_>) -> Markup {
    let mut totals = BTreeMap::<_, Total>::new();
    for (number, step) in model.steps.iter().enumerate() {
        let mut nanoseconds = step.duration_ns.unwrap_or(0);
        let mut link_bytes = step.link_bytes;
        for child in model.steps.inside(number).filter(|child| child.depth == step.depth + 1) {
            nanoseconds = nanoseconds.saturating_sub(child.duration.as_nanos() as u64);
            link_bytes = link_bytes.saturating_sub(child.link_bytes);
        }
        let total = totals.entry(step.op).or_default();
        total.count += 1;
        total.nanoseconds += nanoseconds;
        total.link_bytes += link_bytes;
    }
    for buffer in model.buffers.iter() {
        if let (Some(step), Some(place)) = (buffer.allocated_by, model.types[buffer.ty].memory) {
            let total = totals.entry(model.steps.at(step).op).or_default();
            let taken = model.memories[place.0].taken_by(model.types[buffer.ty].size.0);
            total.allocated = total.allocated.saturating_add(taken);
        }
    }
    let totals: Vec<_> = totals.into_iter().collect();
    let time = |row: usize| model.duration_ns.map(|_| totals[row].1.nanoseconds);
    let all_time = (0..totals.len()).filter_map(time).sum();
    let mut table = Table::new(totals.len());
    table.texts("Op", Kind::Text, |row| Some(totals[row].0.to_owned()));
    table.numbers("Count", Kind::Count, |row| Some(totals[row].1.count));
    table.numbers("Allocated", Kind::Bytes, |row| unless_zero(totals[row].1.allocated));
    table.numbers("On links", Kind::Bytes, |row| unless_zero(totals[row].1.link_bytes));
    table.numbers("Host time", Kind::Nanoseconds, time);
    table.numbers("Share of time", Kind::Share, |row| Some(thousandths(time(row)?, all_time)));
    table.render("totals", 10, Some(if model.duration_ns.is_some() { "Host time" } else { "Allocated" }))
}

pub(super) fn steps(model: &Model<'_>) -> Markup {
    let step = |row: usize| model.steps.at(row);
    let mut table = Table::new(model.steps.len().min(MOST_STEPS));
    table.numbers("Step", Kind::Count, |row| Some(row as u64));
    table.texts("Op", Kind::Text, |row| Some("· ".repeat(step(row).depth) + step(row).op));
    table.texts("Operands", Kind::Types, |row| types(model, step(row).operands));
    table.texts("Results", Kind::Types, |row| types(model, step(row).results));
    origins(&mut table, model, |row| step(row).origin);
    for kind in MemoryKind::ALL {
        let taken = |row: usize| unless_zero(model.memories[kind].taken_by(step(row).usage[kind].0));
        table.numbers(&kind.to_string(), Kind::Bytes, taken);
    }
    table.numbers("On links", Kind::Bytes, |row| unless_zero(step(row).link_bytes));
    table.numbers("Host time", Kind::Nanoseconds, |row| step(row).duration_ns);
    table.render("steps", 50, None)
}

fn origins<'a>(table: &mut Table, model: &Model<'_>, origin: impl Fn(usize) -> Origin<'a>) {
    table.texts("Name", Kind::Text, |row| origin(row).name.map(str::to_owned));
    let in_program = |row: usize| origin(row).position.filter(|position| Some(position.file) == model.file);
    table.numbers("Line", Kind::Count, |row| in_program(row).map(|position| position.line.into()));
    table.texts("Source", Kind::Text, |row| {
        let elsewhere = if in_program(row).is_none() { origin(row).position } else { None };
        origin(row).source.or(elsewhere).map(|position| position.to_string())
    });
}

/// One type to a line, without the words that most have. A long list is cut short.
fn types(model: &Model<'_>, types: &[usize]) -> Option<String> {
    const SHOWN: usize = 6;
    let short = |&ty: &usize| model.types[ty].text.replace(", tiled", "").replace(", DRAM", "");
    let mut lines: Vec<_> = types.iter().take(SHOWN).map(short).collect();
    if types.len() > SHOWN {
        lines.push(format!("and {} more", types.len() - SHOWN));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn unless_zero(figure: u64) -> Option<u64> {
    (figure > 0).then_some(figure)
}

fn thousandths(part: u64, whole: u64) -> u64 {
    (1000.0 * part as f64 / whole.max(1) as f64).round() as u64
}
