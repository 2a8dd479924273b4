//! A memory over time.

use maud::{Markup, html};

use super::chart::{Axis, BOTTOM, Band, Pick, legend};
use super::units::counted;
use super::{step_address, step_link};
use crate::report::model::{Memory, Model};
use crate::target::memory::{Bytes, Footprint, MemoryKind};

/// The tops of the stacked layers of a size.
#[derive(Clone, Copy, Default)]
pub(super) struct Layers {
    pub data: u64,
    pub padded: u64,
    /// All that the banks have lost.
    pub taken: u64,
}

impl Layers {
    pub(super) fn of(memory: &Memory, size: Footprint) -> Self {
        let taken = memory.taken_by(size);
        let padded = size.padded_bytes.min(taken);
        Self { data: size.data_bytes.min(padded), padded, taken }
    }

    /// Those of a tensor of this type. On the host it takes nothing.
    pub(super) fn of_type(model: &Model<'_>, ty: usize) -> Self {
        let ty = &model.types[ty];
        ty.memory.map_or(Self::default(), |place| Self::of(&model.memories[place.0], ty.size.0))
    }

    pub(super) fn padding(self) -> u64 {
        self.padded - self.data
    }

    pub(super) fn legend(self) -> Markup {
        let parts = [
            ("data", "data", self.data),
            ("padding", "tile padding", self.padding()),
            ("rounding", "unfilled bank space", self.taken - self.padded),
        ];
        legend(parts.map(|(class, label, bytes)| (class, html! { (label) " " b { (Bytes(bytes)) } })))
    }
}

/// The fullest of some steps.
#[derive(Clone, Copy, Default)]
struct Column {
    step: usize,
    layers: Layers,
}

pub(super) fn section(model: &Model<'_>, kind: MemoryKind) -> Markup {
    let memory = &model.memories[kind];
    html! {
        section id={ "chart-" (kind) } {
            h2 { (kind) " over time" }
            (chart(model, kind))
            p.note {
                "The peak is at "
                @match memory.peak_step {
                    Some(step) => (step_link(model, step)),
                    None => "the start",
                }
                ", with " (counted(memory.alive_at_peak.len(), "tensor")) ":"
            }
            (Layers::of(memory, memory.peak.0).legend())
        }
    }
}

fn chart(model: &Model<'_>, kind: MemoryKind) -> Markup {
    let memory = &model.memories[kind];
    let axis = Axis::new(model.steps.len());
    let columns = columns(model, kind, &axis);
    let peak = memory.taken_by(memory.peak.0);
    let capacity = memory.capacity();
    let least = columns.iter().map(|column| column.layers.taken).min().unwrap_or(peak);
    // Where weights dwarf all that changes, a second band magnifies the changes.
    let is_flat = least < peak && peak - least < peak / 8;
    let magnified = Band { top: BOTTOM - 76.0, bottom: BOTTOM, low: least, high: peak };
    let bottom = if is_flat { magnified.top - 34.0 } else { BOTTOM };
    let whole = Band { bottom, ..Band::up_to(peak, capacity) };
    let area = |class: &str, band: &Band, layer: fn(Layers) -> u64| {
        axis.area(class, band.bottom, columns.iter().map(|column| band.y(layer(column.layers))))
    };
    let drawing = html! {
        (whole.grid(4, ""))
        (area("rounding", &whole, |layers| layers.taken))
        (area("padding", &whole, |layers| layers.padded))
        (area("data", &whole, |layers| layers.data))
        (whole.limit(capacity))
        @if is_flat {
            text y=(magnified.top - 10.0) { "The total above its lowest, " (Bytes(least)) }
            (magnified.grid(3, "+"))
            (area("total", &magnified, |layers| layers.taken))
        }
        (axis.marker(memory.peak_step.unwrap_or(0), whole.y(peak)))
    };
    let picks = columns.iter().enumerate().map(|(index, column)| pick(model, index, column.step, column.layers.taken));
    axis.chart(&format!("{kind} in use during each step"), &picks.collect::<Vec<_>>(), drawing)
}

/// For a column whose highest step has `bytes`.
pub(super) fn pick(model: &Model<'_>, column: usize, step: usize, bytes: u64) -> Pick {
    let label = if step < model.steps.len() {
        let record = model.steps.at(step);
        format!("step {step}: {}\n{}\n{}", Bytes(bytes), record.op, record.origin.name.unwrap_or_default())
    } else {
        format!("the start: {}", Bytes(bytes))
    };
    Pick { column, rank: bytes as f64, label, address: step_address(model, step) }
}

fn columns(model: &Model<'_>, kind: MemoryKind, axis: &Axis) -> Vec<Column> {
    let memory = &model.memories[kind];
    let mut columns = vec![Column::default(); axis.columns];
    let mut leaf = Column::default();
    // From the end, so that the first of equal steps is kept, and a call stands for its first op.
    for number in (0..model.steps.len()).rev() {
        if model.steps.is_leaf(number) {
            leaf = Column { step: number, layers: Layers::of(memory, model.steps.records[number].peak_usage(kind)) };
        }
        let column = &mut columns[axis.column(number)];
        if leaf.layers.taken >= column.layers.taken {
            *column = leaf;
        }
    }
    // The peak may be at the start, or at what a call allocates itself.
    let step = memory.peak_step.unwrap_or(0);
    columns[axis.column(step)] = Column { step, layers: Layers::of(memory, memory.peak.0) };
    columns
}
