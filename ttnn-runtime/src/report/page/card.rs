//! What a card would do with the ops: what it refuses, what they take of it, and which of them no rule checked.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::chart::{Axis, BOTTOM, Band};
use super::memory::pick;
use super::step_link;
use super::table::{Kind, Table};
use super::tables::{origins, types};
use super::units::{counted, flops, nanoseconds, time};
use crate::report::model::{Model, StepCost};
use crate::target::memory::Bytes;

/// Those that the run went on past. One that ended it is shown as its failure.
pub(super) fn refusals(model: &Model<'_>) -> Markup {
    let refusals: Vec<_> = model.refusals.iter().filter(|refusal| !refusal.ended_the_run).collect();
    if refusals.is_empty() {
        return html! {};
    }
    let step = |row: usize| refusals[row].step;
    let mut table = Table::new(refusals.len());
    table.numbers("Step", Kind::Step, |row| Some(step(row)? as u64));
    table.numbers("Line", Kind::Count, |row| Some(model.steps.at(step(row)?).origin.position?.line.into()));
    table.texts("Why", Kind::Prose, |row| Some(refusals[row].message.clone()));
    html! {
        section.warning {
            h2 { "This would fail on a card, in " (counted(refusals.len(), "place")) }
            p.note { "The run went on, since its values are still of use. A tensor that did not fit is in no figure." }
            (table.render("refusals", 10, None))
        }
    }
}

pub(super) fn circular_buffers(model: &Model<'_>, peak_step: usize) -> Markup {
    let axis = Axis::new(model.steps.len());
    // The first step with the most bytes in each column, and those bytes.
    let mut columns = vec![(0, 0); axis.columns];
    for (number, record) in model.steps.records.iter().enumerate().rev() {
        let column = &mut columns[axis.column(number)];
        if record.cost.circular_buffer_bytes >= column.1 {
            *column = (number, record.cost.circular_buffer_bytes);
        }
    }
    let band = Band::up_to(model.circular_buffer_bytes, model.circular_buffer_limit);
    let drawing = html! {
        (band.grid(4, ""))
        (axis.area("data", BOTTOM, columns.iter().map(|&(_, bytes)| band.y(bytes))))
        (band.limit(model.circular_buffer_limit))
        (axis.marker(peak_step, band.y(model.circular_buffer_bytes)))
    };
    let picks = columns.iter().enumerate().map(|(index, &(step, bytes))| pick(model, index, step, bytes));
    html! {
        section #chart-circular {
            h2 { "Circular buffers on the fullest core" }
            (axis.chart("The circular buffers of each step", &picks.collect::<Vec<_>>(), drawing))
            p.note {
                "The peak is " b { (Bytes(model.circular_buffer_bytes)) } ", at " (step_link(model, peak_step))
                ". They share a core's L1 with its tensors."
            }
        }
    }
}

pub(super) fn costs(model: &Model<'_>) -> Markup {
    let steps: Vec<_> = (0..model.steps.len()).filter(|&step| model.steps.cost(step) != StepCost::default()).collect();
    if steps.is_empty() {
        return html! {};
    }
    let step = |row: usize| model.steps.at(steps[row]);
    let cost = |row: usize| model.steps.cost(steps[row]);
    let mut table = Table::new(steps.len());
    table.numbers("Step", Kind::Step, |row| Some(steps[row] as u64));
    table.texts("Op", Kind::Text, |row| Some(step(row).op.to_owned()));
    table.amounts("Time floor", Kind::Nanoseconds, |row| nanoseconds(cost(row).floor_seconds));
    table.amounts("Arithmetic", Kind::Flops, |row| cost(row).flops);
    table.texts("Fidelity", Kind::Text, |row| cost(row).fidelity.map(str::to_owned));
    table.amounts("Moved in DRAM", Kind::Bytes, |row| cost(row).dram_bytes);
    table.amounts("Moved in L1", Kind::Bytes, |row| cost(row).l1_bytes);
    table.amounts("Circular buffers", Kind::Bytes, |row| cost(row).circular_buffer_bytes);
    table.amounts("Temporaries", Kind::Bytes, |row| cost(row).temporary_bytes);
    table.texts("Rules", Kind::Text, |row| step(row).is_unchecked.then(|| "unchecked".to_owned()));
    table.texts("Results", Kind::Types, |row| types(model, step(row).results));
    origins(&mut table, model, |row| step(row).origin);
    html! {
        section {
            h2 { "What each op takes of a chip" }
            p.note {
                "In all, a chip does " b { (flops(model.flops)) } " and moves " b { (Bytes(model.bytes_moved)) }
                ", which takes at least " b { (time(nanoseconds(model.floor_seconds))) } ". That is a floor, from the "
                "peak rates of the cores and of DRAM, and no forecast: a card takes several times as long."
            }
            (table.render("costs", 10, Some("Time floor")))
        }
    }
}

pub(super) fn unchecked(model: &Model<'_>) -> Markup {
    if model.unchecked.is_empty() {
        return html! {};
    }
    let mut steps_by_name = BTreeMap::<_, Vec<_>>::new();
    for &step in &model.unchecked {
        steps_by_name.entry(model.steps.at(step).op).or_default().push(step);
    }
    let kinds: Vec<_> = steps_by_name.into_iter().collect();
    let mut table = Table::new(kinds.len());
    table.texts("Op", Kind::Text, |row| Some(kinds[row].0.to_owned()));
    table.numbers("Count", Kind::Count, |row| Some(kinds[row].1.len() as u64));
    table.numbers("First step", Kind::Step, |row| Some(kinds[row].1[0] as u64));
    html! {
        section #unchecked {
            h2 { (counted(model.unchecked.len(), "op")) " not checked against a card's rules" }
            p.note { "Each was taken to run. Its circular buffers, temporaries and arithmetic may be missing from the figures." }
            (table.render("unchecked-ops", 10, Some("Count")))
        }
    }
}
