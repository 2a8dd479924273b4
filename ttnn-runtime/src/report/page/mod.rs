//! The report as one page. Everything that comes from the program passes through `maud`, which escapes it.

mod charts;
mod mesh;
mod table;
mod tables;

use std::time::Duration;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::model::{Link, Model, OutOfMemory};
use crate::target::memory::{Bytes, MemoryKind};
use crate::verdict::Verdict;

/// The page loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub(super) fn render(model: &Model<'_>) -> Markup {
    let used: Vec<_> =
        MemoryKind::ALL.into_iter().filter(|&kind| model.memories[kind].peak.0.bytes_per_bank > 0).collect();
    let mesh = &model.mesh;
    let title = format!("@{}", model.function);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · ttnn report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (title) }
                    p {
                        @if let Some(file) = model.file { (file) " · " }
                        (mesh.rows) "x" (mesh.columns) " mesh of " (mesh.arch)
                        @if let Some(system) = mesh.system { " (" (system) ")" }
                        " · memory figures are for one chip"
                    }
                }
                noscript { p { "The tables need JavaScript. A report whose name ends in .json has the same figures." } }
                @if let Some(error) = &model.error { (failure(model, error)) }
                @if let Some(verdict) = &model.expect { (expected(verdict)) }
                (key_figures(model))
                .cards {
                    @for &kind in &used { (memory(model, kind)) }
                    @if mesh.rows * mesh.columns > 1 { (links(model)) }
                }
                @for &kind in &used {
                    section {
                        h2 { "Tensors alive at the " (kind) " peak" }
                        (tables::buffers(model, &format!("peak-{kind}"), kind, &model.memories[kind].alive_at_peak))
                    }
                }
                section { h2 { "Totals for each kind of op" } (tables::totals(model)) }
                section {
                    h2 { "Ops in the order of their start" }
                    p.note {
                        "A tensor is tiled and in DRAM unless it says otherwise. Memory is what was taken when the op ended. "
                        "The ops inside a call follow it, and its figures include theirs."
                    }
                    @if model.steps.len() > tables::MOST_STEPS {
                        p.note { "The first " (tables::MOST_STEPS) " are listed. A report whose name ends in .json has all." }
                    }
                    (tables::steps(model))
                }
                footer {
                    "Memory figures are a lower bound: the temporaries and circular buffers of ops do not show in the IR. "
                    "Host times are the emulator's, for all chips together, and say nothing about a card."
                }
                #tooltip hidden {}
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

fn failure(model: &Model<'_>, error: &str) -> Markup {
    html! {
        section #failure {
            h2 {
                @match &model.out_of_memory {
                    Some(shortage) => { "Out of memory in " (shortage.memory.0) }
                    None => "The run failed",
                }
                @if let Some(step) = model.failed_step { " at " (step_link(model, step)) }
            }
            pre { (error) }
            @if let Some(shortage) = &model.out_of_memory { (out_of_memory(model, shortage)) }
        }
    }
}

fn expected(verdict: &Verdict) -> Markup {
    html! {
        section id=(if verdict.passed { "expected" } else { "mismatch" }) {
            h2 { @if verdict.passed { "The outputs are as expected" } @else { "The outputs are not as expected" } }
            @if let Some(failure) = &verdict.failure { p { (failure) } }
            pre { (verdict) }
        }
    }
}

fn out_of_memory(model: &Model<'_>, shortage: &OutOfMemory) -> Markup {
    let kind = shortage.memory.0;
    let request = &model.types[shortage.request];
    let taken: u64 = shortage.alive.iter().map(|&buffer| model.size_of(buffer).bytes_per_bank).sum();
    let needed = request.size.0.bytes_per_bank;
    let free = model.memories[kind].bank_size - taken;
    html! {
        p {
            "A tensor (" (request.text) ") needs " b { (Bytes(needed)) } " in each bank. "
            @if needed <= free {
                "There are " b { (Bytes(free)) } " free, but in pieces: the largest is "
                b { (Bytes(shortage.largest_free_block)) } "."
            } @else {
                "Only " b { (Bytes(free)) } " are free."
            }
        }
        (charts::bank(model, shortage))
        h3 { "Tensors alive at the failure" }
        (tables::buffers(model, "alive-at-failure", kind, &shortage.alive))
    }
}

fn key_figures(model: &Model<'_>) -> Markup {
    let figure =
        |label: &str, value: String, detail: String| html! { div { dt { (label) } dd { b { (value) } (detail) } } };
    let peak = |kind: MemoryKind| {
        let memory = &model.memories[kind];
        let taken = memory.taken_by(memory.peak.0);
        let capacity = memory.capacity();
        figure(
            &format!("Peak {kind}"),
            Bytes(taken).to_string(),
            format!("{} of {}", share(taken, capacity), Bytes(capacity)),
        )
    };
    let dram = &model.memories[MemoryKind::Dram];
    let padding = dram.peak.0.padded_bytes.saturating_sub(dram.peak.0.data_bytes);
    let sent = model.links.iter().fold(0, |sum: u64, link| sum.saturating_add(link.bytes));
    let most =
        busiest(model).map_or("no link is used".to_owned(), |link| format!("{} on the busiest", Bytes(link.bytes)));
    let time = model.duration_ns.map(Duration::from_nanos);
    let time = time.map_or("no data was computed".to_owned(), |time| format!("in {time:.1?} on the host"));
    html! {
        dl.figures {
            (peak(MemoryKind::Dram))
            (figure("Tile padding", Bytes(padding).to_string(), format!("{} of the DRAM peak", share(padding, dram.taken_by(dram.peak.0)))))
            (peak(MemoryKind::L1))
            (figure("Link traffic", Bytes(sent).to_string(), most))
            (figure("Ops", model.steps.len().to_string(), time))
        }
    }
}

fn memory(model: &Model<'_>, kind: MemoryKind) -> Markup {
    let memory = &model.memories[kind];
    let [data, padded, taken] = charts::layers(memory, memory.peak.0);
    let parts = [
        ("data", "data", data),
        ("padding", "tile padding", padded - data),
        ("rounding", "unfilled bank space", taken - padded),
    ];
    html! {
        section {
            h2 { (kind) " over time" }
            (charts::usage(model, kind))
            p.note {
                "The peak is at "
                @match memory.peak_step {
                    Some(step) => (step_link(model, step)),
                    None => "the start",
                }
                @match memory.alive_at_peak.len() {
                    1 => ", with one tensor:",
                    count => { ", with " (count) " tensors:" }
                }
            }
            ul.legend { @for (class, label, bytes) in parts { li { i class=(class) {} (label) " " b { (Bytes(bytes)) } } } }
        }
    }
}

fn links(model: &Model<'_>) -> Markup {
    let mesh = &model.mesh;
    html! {
        section.wide[mesh.columns > 4] {
            h2 { "Bytes on each link" }
            (mesh::drawing(model))
            @if let Some(link) = busiest(model) {
                p.note {
                    "The busiest, from chip " (link.from) " to " (link.to) ", takes at least "
                    b { (format!("{:.1?}", Duration::from_secs_f64(link.lower_bound_seconds))) }
                    ". That is a lower bound from the data sheet, for " (mesh.links_per_neighbour) " Ethernet links of "
                    (mesh.link_bytes_per_second * 8.0 / 1e9) " Gb/s between neighbours."
                }
            }
        }
    }
}

fn busiest<'a>(model: &'a Model<'_>) -> Option<&'a Link> {
    model.links.iter().rev().max_by_key(|link| link.bytes)
}

/// A hook can stop a run before the step is recorded.
fn step_link(model: &Model<'_>, step: usize) -> Markup {
    html! {
        @if step >= model.steps.len() {
            "step " (step)
        } @else if step >= tables::MOST_STEPS {
            "step " (step) " (" (model.steps.at(step).op) ")"
        } @else {
            a href="#steps" data-step=(step) { "step " (step) " (" (model.steps.at(step).op) ")" }
        }
    }
}

fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
