//! What went wrong in a run.

use maud::{Markup, html};

use super::memory::Layers;
use super::{step_link, tables};
use crate::report::model::{Model, OutOfMemory};
use crate::target::memory::Bytes;
use crate::verdict::Verdict;

pub(super) fn heading(model: &Model<'_>) -> String {
    match &model.out_of_memory {
        Some(shortage) => format!("Out of memory in {}", shortage.memory.0),
        None if lacks_circular_buffers(model) => "No room for circular buffers in L1".to_owned(),
        None if model.refusals.iter().any(|refusal| refusal.ended_the_run) => "Refused on a card".to_owned(),
        None => "The run failed".to_owned(),
    }
}

/// Whether the run ended for want of memory, though no tensor asked for any.
pub(super) fn lacks_circular_buffers(model: &Model<'_>) -> bool {
    model.out_of_memory.is_none() && model.refusals.iter().any(|it| it.ended_the_run && it.is_out_of_memory)
}

pub(super) fn section(model: &Model<'_>, error: &str) -> Markup {
    html! {
        section #failure .alarm {
            h2 {
                (heading(model))
                @if let Some(step) = model.failed_step { " at " (step_link(model, step)) }
            }
            @match &model.out_of_memory {
                Some(shortage) => {
                    (out_of_memory(model, shortage))
                    details { summary { "The error in full" } pre { (error) } }
                }
                None => { pre { (error) } }
            }
        }
    }
}

pub(super) fn expected(verdict: &Verdict) -> Markup {
    html! {
        section.alarm[!verdict.passed] id=(if verdict.passed { "expected" } else { "mismatch" }) {
            h2 { @if verdict.passed { "The outputs are as expected" } @else { "The outputs are not as expected" } }
            @if let Some(failure) = &verdict.failure { p { (failure) } }
            pre { (verdict) }
        }
    }
}

/// What is taken of each bank when the request comes.
pub(super) fn taken_per_bank(model: &Model<'_>, shortage: &OutOfMemory) -> u64 {
    shortage.alive.iter().map(|&buffer| model.size_of(buffer).bytes_per_bank).sum()
}

fn out_of_memory(model: &Model<'_>, shortage: &OutOfMemory) -> Markup {
    let request = &model.types[shortage.request];
    let needed = request.size.0.bytes_per_bank;
    let bank_size = model.memories[shortage.memory.0].bank_size;
    let free = bank_size.saturating_sub(taken_per_bank(model, shortage));
    let layers = Layers::of_type(model, shortage.request);
    let is_no_result = model.failed_step.is_some_and(|step| {
        step < model.steps.len()
            && model.steps.is_leaf(step)
            && !model.steps.at(step).results.contains(&shortage.request)
    });
    html! {
        p {
            "A tensor " @if is_no_result { "that the op takes for itself " } "(" (request.text) ") needs " b { (Bytes(needed)) } " in each bank. "
            @if needed <= free {
                "There are " b { (Bytes(free)) } " free, but in pieces: the largest is "
                b { (Bytes(shortage.largest_free_block)) } "."
            } @else {
                "Only " b { (Bytes(free)) } " are free."
            }
        }
        (bank(model, shortage))
        p.note { "Over all banks, the request takes " b { (Bytes(layers.taken)) } ":" }
        (layers.legend())
        h3 { "Tensors alive at the failure" }
        (tables::buffers(model, "alive-at-failure", &shortage.alive))
    }
}

/// Every buffer at its address, and below them the request at the same scale.
fn bank(model: &Model<'_>, shortage: &OutOfMemory) -> Markup {
    let bank_size = model.memories[shortage.memory.0].bank_size;
    let needed = model.types[shortage.request].size.0.bytes_per_bank;
    let percent = |bytes: u64| 100.0 * bytes as f64 / bank_size.max(needed).max(1) as f64;
    // What is too small to see still gets a sliver.
    let width = |bytes: u64| format!("{:.2}%", percent(bytes).max(0.05));
    let request = Layers::of_type(model, shortage.request);
    let layer = |bytes: u64| format!("{:.2}%", percent(needed) * bytes as f64 / request.taken.max(1) as f64);
    html! {
        .chart.bank {
            svg height="64" role="img" aria-label="The buffers in one bank, and the request" {
                text.end x="-6" y="21" { "one bank" }
                rect.free y="2" width=(width(bank_size)) height="30" {}
                @for (nth, &buffer) in shortage.alive.iter().enumerate() {
                    @let record = model.buffers.at(buffer);
                    @let x = format!("{:.2}%", percent(record.address));
                    rect.data.alternate[nth % 2 == 1] x=(x) y="2" width=(width(model.size_of(buffer).bytes_per_bank)) height="30" {
                        title { (record.origin.name.map_or_else(|| tables::maker(&record), str::to_owned)) ": " (model.types[record.ty].text) }
                    }
                }
                text.end x="-6" y="54" { "request" }
                @for (class, bytes) in [("rounding", request.taken), ("padding", request.padded), ("data", request.data)] {
                    rect class=(class) y="40" width=(layer(bytes)) height="20" {}
                }
                rect.request y="40" width=(width(needed)) height="20" {}
            }
        }
    }
}
