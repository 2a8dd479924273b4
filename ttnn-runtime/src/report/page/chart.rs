//! What all charts along a program share.
//!
//! Heights are in pixels and widths in shares of the whole, so that labels keep their size on any screen.

use std::fmt::Write;

use maud::{Markup, html};
use serde::Serialize;
use serde_json::json;

use crate::target::memory::Bytes;

const HEIGHT: f64 = 258.0;
/// The edges of the plot.
pub(super) const TOP: f64 = 18.0;
pub(super) const BOTTOM: f64 = HEIGHT - 22.0;
const MOST_COLUMNS: usize = 600;

/// The steps of a run, dealt into columns. A column shows the highest of its steps.
pub(super) struct Axis {
    steps: usize,
    pub columns: usize,
}

/// What a column tells the pointer. Of the columns under the pointer, `page.js` takes the first of the highest rank.
#[derive(Serialize)]
pub(super) struct Pick {
    pub column: usize,
    pub rank: f64,
    pub label: String,
    /// Where a click leads.
    pub address: Option<String>,
}

impl Axis {
    pub(super) fn new(steps: usize) -> Self {
        Self { steps: steps.max(1), columns: steps.clamp(1, MOST_COLUMNS) }
    }

    pub(super) fn column(&self, step: usize) -> usize {
        step.min(self.steps - 1) * self.columns / self.steps
    }

    /// The middle of a step's column.
    pub(super) fn x(&self, step: usize) -> String {
        format!("{:.2}%", 100.0 * (self.column(step) as f64 + 0.5) / self.columns as f64)
    }

    /// The area between `bottom` and the `tops` of all columns.
    pub(super) fn area(&self, class: &str, bottom: f64, tops: impl Iterator<Item = f64>) -> Markup {
        let tops: Vec<_> = tops.map(|top| (top * 10.0).round() / 10.0).collect();
        let mut path = format!("M0 {bottom}");
        let mut done = 0;
        for level in tops.chunk_by(|a, b| a == b) {
            done += level.len();
            _ = write!(path, "V{}H{done}", level[0]);
        }
        html! {
            svg viewBox={ "0 0 " (self.columns) " " (HEIGHT) } preserveAspectRatio="none" width="100%" height=(HEIGHT) {
                path class=(class) d={ (path) "V" (bottom) "Z" } {}
            }
        }
    }

    /// A dot at `y` above a step, with a line down to the axis.
    pub(super) fn marker(&self, step: usize, y: f64) -> Markup {
        let x = self.x(step);
        html! {
            line.marker x1=(x) x2=(x) y1=(y) y2=(BOTTOM) {}
            circle.marker cx=(x) cy=(y) r="3.5" {}
        }
    }

    pub(super) fn chart(&self, description: &str, picks: &[Pick], drawing: Markup) -> Markup {
        let ticks = (0..self.steps).step_by(round_spacing(self.steps));
        html! {
            .chart {
                svg height=(HEIGHT) role="img" aria-label=(description) {
                    (drawing)
                    @for (nth, step) in ticks.enumerate() {
                        text.middle.minor[nth % 2 == 1] x=(self.x(step)) y=(BOTTOM + 16.0) { (step) }
                    }
                    text.end x="-22" y=(BOTTOM + 16.0) { "step" }
                    line.cursor y1=(TOP) y2=(BOTTOM) visibility="hidden" {}
                    // It reaches past the edges, so that the first and the last column are as easy to hit as any.
                    rect.plot x="-2%" width="104%" height=(BOTTOM)
                        data-steps=(self.steps) data-columns=(self.columns) data-picks=(json!(picks)) {}
                }
            }
        }
    }
}

/// A line across the plot, with its label on the left.
pub(super) fn grid_line(y: f64, label: &str) -> Markup {
    html! {
        line.grid x2="100%" y1=(y) y2=(y) {}
        text.end x="-6" y=(y + 4.0) { (label) }
    }
}

/// A band of a chart that shows the bytes from `low` to `high`.
pub(super) struct Band {
    pub top: f64,
    pub bottom: f64,
    pub low: u64,
    pub high: u64,
}

impl Band {
    /// From 0 to a little above `peak`, or to `capacity` if the peak comes near that.
    pub(super) fn up_to(peak: u64, capacity: u64) -> Self {
        let high = if peak >= capacity / 2 { capacity.max(peak) } else { peak + peak / 12 };
        Self { top: TOP, bottom: BOTTOM, low: 0, high }
    }

    /// A line at `capacity`, if the band reaches that high.
    pub(super) fn limit(&self, capacity: u64) -> Markup {
        html! {
            @if capacity <= self.high {
                @let y = self.y(capacity);
                line.limit x2="100%" y1=(y) y2=(y) {}
                text.limit y=(y - 6.0) { "capacity " (Bytes(capacity)) }
            }
        }
    }

    pub(super) fn y(&self, bytes: u64) -> f64 {
        let fraction = bytes.saturating_sub(self.low) as f64 / (self.high - self.low).max(1) as f64;
        (self.bottom - fraction * (self.bottom - self.top)).round()
    }

    /// Lines at round numbers of bytes above `low`, which are labelled after `sign`.
    pub(super) fn grid(&self, most_lines: u64, sign: &str) -> Markup {
        let range = self.high - self.low;
        let spacing = range.div_ceil(most_lines).next_power_of_two();
        html! {
            @for bytes in (0..=range / spacing).map(|line| line * spacing) {
                (grid_line(self.y(self.low + bytes), &format!("{sign}{}", Bytes(bytes)).replace(".0 ", " ")))
            }
        }
    }
}

/// Each entry is the class of a colour, and what it stands for.
pub(super) fn legend<'a>(entries: impl IntoIterator<Item = (&'a str, Markup)>) -> Markup {
    html! { ul.legend { @for (class, meaning) in entries { li { i class=(class) {} (meaning) } } } }
}

/// The least of 1, 2, 5, 10, 20 and so on that cuts `count` into at most 8 parts.
fn round_spacing(count: usize) -> usize {
    let least = count.div_ceil(8);
    let power = 10_usize.pow(least.ilog10());
    [power, 2 * power, 5 * power].into_iter().find(|&spacing| spacing >= least).unwrap_or(10 * power)
}
