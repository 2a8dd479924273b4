//! The page of a run: its parts, in their order.

use maud::{Markup, html};

use super::{Page, card, failure, file_name, headline, links, memory, tables};
use crate::report::model::Model;
use crate::target::memory::{Bytes, MemoryKind};

impl Page {
    pub(in crate::report) fn of_run(model: &Model<'_>) -> Self {
        let mut used = Vec::from(MemoryKind::ALL);
        used.retain(|&kind| model.memories[kind].peak.0.bytes_per_bank > 0);
        // The memory that ran out comes first.
        used.sort_by_key(|&kind| model.out_of_memory.as_ref().is_none_or(|shortage| shortage.memory.0 != kind));
        let body = html! {
            (header(model))
            // The figures of a run that was short of memory say by how much. Other failures come before theirs.
            @if model.out_of_memory.is_some() { (headline::figures(model)) }
            @if let Some(error) = &model.error { (failure::section(model, error)) }
            @if let Some(verdict) = &model.expect { (failure::expected(verdict)) }
            (card::refusals(model))
            @if model.out_of_memory.is_none() { (headline::figures(model)) }
            .cards {
                @for &kind in &used { (memory::section(model, kind)) }
                @if let Some(step) = model.circular_buffer_step { (card::circular_buffers(model, step)) }
                @if model.mesh.rows * model.mesh.columns > 1 { (links::overview(model)) }
            }
            @if !model.links.is_empty() { (links::breakdown(model)) }
            @for &kind in &used {
                section {
                    h2 { "Tensors alive at the " (kind) " peak" }
                    (tables::buffers(model, &format!("peak-{kind}"), &model.memories[kind].alive_at_peak))
                }
            }
            section #padding {
                h2 { "Allocated tensors that have padding" }
                (tables::padded(model))
            }
            (card::costs(model))
            (card::unchecked(model))
            section { h2 { "Totals for each kind of op" } (tables::totals(model)) }
            section {
                h2 { "Ops in the order of their start" }
                p.note {
                    "A tensor is tiled and in DRAM unless it says otherwise. Size and padding are those of the results. "
                    "A memory's figure is the most that it held during the op. The ops inside a call follow it, and "
                    "its figures include theirs, but for its own time."
                }
                (tables::steps(model))
            }
            footer { "Host times are the emulator's, for all chips together, and say nothing about a card." }
        };
        Self::new(&title(model), body)
    }
}

/// What tells one tab from the next: the file, the function and the outcome.
fn title(model: &Model<'_>) -> String {
    let dram = &model.memories[MemoryKind::Dram];
    let outcome = match model.error {
        Some(_) => failure::heading(model),
        None => format!("{} of DRAM", Bytes(dram.taken_by(dram.peak.0))),
    };
    match model.file {
        Some(file) => format!("{} @{} · {outcome}", file_name(file), model.function),
        None => format!("@{} · {outcome}", model.function),
    }
}

fn header(model: &Model<'_>) -> Markup {
    let mesh = &model.mesh;
    html! {
        header {
            h1 { "@" (model.function) }
            p {
                @if let Some(file) = model.file { (file) " · " }
                (mesh.rows) "x" (mesh.columns) " mesh of " (mesh.arch)
                @if let Some(system) = mesh.system { " (" (system) ")" }
                " · memory figures are for one chip"
            }
        }
    }
}
