//! The large figures at the top of a run's page.

use maud::{Markup, html};

use super::failure::{self, taken_per_bank};
use super::key_figure;
use super::memory::Layers;
use super::units::{nanoseconds, share, sum, time};
use crate::report::model::{Model, OutOfMemory};
use crate::target::memory::{Bytes, MemoryKind};

pub(super) fn figures(model: &Model<'_>) -> Markup {
    let short = model.out_of_memory.as_ref().map(|shortage| shortage.memory.0);
    let lacks_circular_buffers = failure::lacks_circular_buffers(model);
    html! {
        dl.figures {
            @if lacks_circular_buffers { (circular_buffers(model)) }
            @if let Some(shortage) = &model.out_of_memory { (shortfall(model, shortage)) }
            @if short != Some(MemoryKind::Dram) { (peak(model, MemoryKind::Dram)) }
            @if short.is_none() { (padding(model)) }
            @if short != Some(MemoryKind::L1) { (peak(model, MemoryKind::L1)) }
            @if model.circular_buffer_bytes > 0 && !lacks_circular_buffers { (circular_buffers(model)) }
            @if model.floor_seconds > 0.0 { (floor(model)) }
            @if model.mesh.rows * model.mesh.columns > 1 { (traffic(model)) }
            (ops(model))
        }
    }
}

/// In place of the peak of the memory that ran out: what it would have had to hold.
fn shortfall(model: &Model<'_>, shortage: &OutOfMemory) -> Markup {
    let kind = shortage.memory.0;
    let memory = &model.memories[kind];
    let request = Layers::of_type(model, shortage.request);
    let needed = taken_per_bank(model, shortage).saturating_mul(memory.banks).saturating_add(request.taken);
    let of_request = format!("{} of the request", share(request.padding(), request.taken));
    html! {
        (key_figure(&format!("{kind} needed"), Bytes(needed), of_capacity(needed, memory.capacity())))
        (key_figure("Tile padding", Bytes(request.padding()), of_request))
    }
}

fn peak(model: &Model<'_>, kind: MemoryKind) -> Markup {
    let memory = &model.memories[kind];
    let taken = memory.taken_by(memory.peak.0);
    key_figure(&format!("Peak {kind}"), Bytes(taken), of_capacity(taken, memory.capacity()))
}

fn of_capacity(taken: u64, capacity: u64) -> String {
    format!("{} of {}", share(taken, capacity), Bytes(capacity))
}

fn padding(model: &Model<'_>) -> Markup {
    let dram = &model.memories[MemoryKind::Dram];
    let at_peak = Layers::of(dram, dram.peak.0);
    let most = model.buffers.sites.iter().map(|site| Layers::of_type(model, site.ty).padding()).max().unwrap_or(0);
    let detail = html! {
        (share(at_peak.padding(), at_peak.taken)) " of the DRAM peak"
        @if most > 0 { br; a href="#padding" { (Bytes(most)) " in the worst tensor" } }
    };
    key_figure("Tile padding", Bytes(at_peak.padding()), detail)
}

fn circular_buffers(model: &Model<'_>) -> Markup {
    let bytes = model.circular_buffer_bytes;
    let detail = format!("{} on a core", of_capacity(bytes, model.circular_buffer_limit));
    key_figure("Circular buffers", Bytes(bytes), detail)
}

fn floor(model: &Model<'_>) -> Markup {
    key_figure("Time floor", time(nanoseconds(model.floor_seconds)), "a card takes longer")
}

fn traffic(model: &Model<'_>) -> Markup {
    let busiest: Vec<_> = model.links.iter().filter(|link| link.is_busiest).collect();
    let detail = match busiest[..] {
        [] => "no link is used".to_owned(),
        [only] => format!("{} on the busiest", Bytes(only.bytes)),
        [first, ..] => format!("{} on each of the {} busiest", Bytes(first.bytes), busiest.len()),
    };
    key_figure("Link traffic", Bytes(sum(model.links.iter().map(|link| link.bytes))), detail)
}

fn ops(model: &Model<'_>) -> Markup {
    let detail = match model.duration_ns {
        Some(nanoseconds) => format!("in {} on the host", time(nanoseconds)),
        None => "no data was computed".to_owned(),
    };
    let detail = html! {
        (detail)
        @if !model.unchecked.is_empty() { br; a href="#unchecked" { (model.unchecked.len()) " not checked" } }
    };
    key_figure("Ops", model.steps.len(), detail)
}
