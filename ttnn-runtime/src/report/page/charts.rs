//! A memory over time, and the map of a bank that was too full.

use std::fmt::Write;

use maud::{Markup, html};

use crate::report::model::{Memory, Model, OutOfMemory};
use crate::target::memory::{Bytes, Footprint, MemoryKind};

const WIDTH: f64 = 600.0;
/// The edges of the plot. Labels go to its left.
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 20.0;
/// A chart has at most this many columns, each with the fullest of its steps.
const COLUMNS: usize = (RIGHT - LEFT) as usize;

/// The tops of the stacked layers: the data, its padding, and all that the banks have lost.
pub(super) fn layers(memory: &Memory, size: Footprint) -> [u64; 3] {
    let taken = memory.taken_by(size);
    let padded = size.padded_bytes.min(taken);
    [size.data_bytes.min(padded), padded, taken]
}

/// A band of the picture that shows the bytes from `low` to `high`.
struct Band {
    top: f64,
    bottom: f64,
    low: u64,
    high: u64,
}

impl Band {
    fn y(&self, bytes: u64) -> f64 {
        let fraction = bytes.saturating_sub(self.low) as f64 / (self.high - self.low).max(1) as f64;
        rounded(self.bottom - fraction * (self.bottom - self.top))
    }

    fn area(&self, class: &str, columns: &[[u64; 3]], layer: usize) -> Markup {
        let mut path = format!("M{LEFT} {}", self.bottom);
        let mut done = 0;
        for level in columns.chunk_by(|a, b| a[layer] == b[layer]) {
            done += level.len();
            _ = write!(path, "V{}H{}", self.y(level[0][layer]), x(done as f64, columns.len()));
        }
        html! { path class=(class) d={ (path) "V" (self.bottom) "Z" } {} }
    }

    /// Lines at round numbers of bytes above `low`, which are labelled after `sign`.
    fn grid(&self, most_lines: u64, sign: &str) -> Markup {
        let range = self.high - self.low;
        let spacing = range.div_ceil(most_lines).next_power_of_two();
        html! {
            @for bytes in (0..=range / spacing).map(|line| line * spacing) {
                @let y = self.y(self.low + bytes);
                line.grid x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
                text.end x=(LEFT - 6.0) y=(y + 4.0) { (sign) (Bytes(bytes).to_string().replace(".0 ", " ")) }
            }
        }
    }
}

pub(super) fn usage(model: &Model<'_>, kind: MemoryKind) -> Markup {
    let memory = &model.memories[kind];
    let columns = columns(model, kind);
    let steps = model.steps.len().max(1);
    let peak = memory.taken_by(memory.peak.0);
    let capacity = memory.capacity();
    let least = columns.iter().map(|column| column[2]).min().unwrap_or(peak);
    // Where weights dwarf all that changes, a second band magnifies the changes.
    let magnified =
        (least < peak && peak - least < peak / 8).then_some(Band { top: 150.0, bottom: 216.0, low: least, high: peak });
    let shows_capacity = peak >= capacity / 2;
    let whole = Band {
        top: 16.0,
        bottom: if magnified.is_some() { 116.0 } else { 216.0 },
        low: 0,
        high: if shows_capacity { capacity } else { peak + peak / 12 },
    };
    let peak_x = memory.peak_step.map_or(LEFT, |step| x(step as f64 + 0.5, steps));
    html! {
        svg.chart viewBox={ "0 0 " (WIDTH) " 238" } role="img" aria-label={ (kind) " in use after each step" } {
            (whole.grid(4, ""))
            @for (layer, class) in [(2, "rounding"), (1, "padding"), (0, "data")] { (whole.area(class, &columns, layer)) }
            @if shows_capacity {
                line.limit x1=(LEFT) x2=(RIGHT) y1=(whole.top) y2=(whole.top) {}
                text.limit x=(LEFT) y=(whole.top - 5.0) { "capacity " (Bytes(capacity)) }
            }
            @if let Some(band) = &magnified {
                text x=(LEFT) y=(band.top - 10.0) { "The total above its lowest, " (Bytes(least)) }
                (band.grid(3, "+"))
                (band.area("total", &columns, 2))
            }
            line.peak x1=(peak_x) x2=(peak_x) y1=(whole.y(peak)) y2="216" {}
            circle.peak cx=(peak_x) cy=(whole.y(peak)) r="3.5" {}
            @for step in (0..steps).step_by(round_spacing(steps)) {
                text.middle x=(x(step as f64 + 0.5, steps)) y="232" { (step) }
            }
            text.end x=(LEFT - 24.0) y="232" { "step" }
            rect.plot data-memory=(kind) x=(LEFT) y=(whole.top) width=(RIGHT - LEFT) height=(216.0 - whole.top) {}
        }
    }
}

fn columns(model: &Model<'_>, kind: MemoryKind) -> Vec<[u64; 3]> {
    let memory = &model.memories[kind];
    let steps = model.steps.len().max(1);
    let mut columns = vec![[0; 3]; steps.min(COLUMNS)];
    let count = columns.len();
    let mut raise = |step: usize, size: Footprint| {
        let column = &mut columns[step * count / steps];
        let layers = layers(memory, size);
        *column = std::cmp::max_by_key(*column, layers, |layers| layers[2]);
    };
    // A call is drawn as its first op is, since its own figure is that of its end.
    let mut size = Footprint::default();
    for (number, step) in model.steps.iter().enumerate().rev() {
        size = if model.steps.is_leaf(number) { step.usage[kind].0 } else { size };
        raise(number, size);
    }
    raise(memory.peak_step.unwrap_or(0), memory.peak.0);
    columns
}

/// Every buffer at its address, and below them the request at the same scale.
pub(super) fn bank(model: &Model<'_>, shortage: &OutOfMemory) -> Markup {
    let bank_size = model.memories[shortage.memory.0].bank_size;
    let needed = model.types[shortage.request].size.0.bytes_per_bank;
    let left = LEFT;
    let right = 2.0 * WIDTH;
    let length = |bytes: u64| rounded((right - left) * bytes as f64 / bank_size.max(needed).max(1) as f64);
    html! {
        svg.bank viewBox={ "0 0 " (right) " 64" } role="img" aria-label="The buffers in one bank, and the request" {
            text.end x=(left - 8.0) y="21" { "one bank" }
            rect.free x=(left) y="2" width=(length(bank_size)) height="30" {}
            @for (nth, &buffer) in shortage.alive.iter().enumerate() {
                @let record = model.buffers.at(buffer);
                @let bytes = model.size_of(buffer).bytes_per_bank;
                rect.data.alternate[nth % 2 == 1] x=(left + length(record.address)) y="2" width=(length(bytes).max(0.5)) height="30" {
                    title { (record.origin.name.or(record.op).unwrap_or("an argument")) ": " (model.types[record.ty].text) }
                }
            }
            text.end x=(left - 8.0) y="54" { "request" }
            rect.request x=(left) y="40" width=(length(needed).max(2.0)) height="20" {}
        }
    }
}

fn x(position: f64, count: usize) -> f64 {
    rounded(LEFT + (RIGHT - LEFT) * position / count as f64)
}

fn rounded(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}

/// The least of 1, 2, 5, 10, 20 and so on that cuts `count` into at most 8 parts.
fn round_spacing(count: usize) -> usize {
    let least = count.div_ceil(8);
    let power = 10_usize.pow(least.ilog10());
    [power, 2 * power, 5 * power].into_iter().find(|&spacing| spacing >= least).unwrap_or(10 * power)
}
