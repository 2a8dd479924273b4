//! The error along a program, as a chart.

use maud::{Markup, html};

use super::chart::{Axis, BOTTOM, Pick, TOP, grid_line, legend};
use super::table::MOST_ROWS;
use super::units;
use crate::divergence::{OpSite, Pairing};

/// The lane for tensors that have no pair lies above the errors, and that for exact ones below them.
const UNPAIRED_BOTTOM: f64 = TOP + 8.0;
const ERRORS_TOP: f64 = TOP + 28.0;
const EXACT_TOP: f64 = BOTTOM - 3.0;
const ERRORS_BOTTOM: f64 = BOTTOM - 22.0;

/// Where the pair of ops of the tensor in this row is shown.
pub(super) fn address(row: usize) -> Option<String> {
    (row < MOST_ROWS).then(|| format!("#pair-{row}"))
}

pub(super) fn place(site: &OpSite) -> String {
    match site.line {
        Some(line) => format!("{} on line {line}", site.op),
        None => format!("{} at step {}", site.op, site.step),
    }
}

/// Powers of ten, from `lowest` up to an error of 1. A larger error is drawn as that.
struct Scale {
    lowest: i32,
}

impl Scale {
    fn of(pairings: &[Pairing]) -> Self {
        let errors = pairings.iter().filter_map(|pairing| pairing.ops.error_after).filter(|&error| error > 0.0);
        Self { lowest: errors.fold(1e-3, f64::min).max(1e-8).log10().floor() as i32 }
    }

    fn y(&self, error: Option<f64>) -> f64 {
        match error {
            None => UNPAIRED_BOTTOM - 4.0,
            Some(0.0) => EXACT_TOP,
            Some(error) if error < 1.0 => {
                let depth = (error.log10() / f64::from(self.lowest)).min(1.0);
                (ERRORS_TOP + depth * (ERRORS_BOTTOM - ERRORS_TOP)).round()
            }
            Some(_) => ERRORS_TOP,
        }
    }
}

/// What the pointer prefers: the likeliest suspect, then the largest error, and last a tensor with no pair.
pub(super) fn rank(pairing: &Pairing) -> f64 {
    match (pairing.suspect, pairing.ops.error_after) {
        (Some(place), _) => 2.0 + 1.0 / (place + 1) as f64,
        (None, Some(error)) => error.min(1.0),
        (None, None) => -1.0,
    }
}

pub(super) fn chart(pairings: &[Pairing]) -> Markup {
    let axis = Axis::new(pairings.last().map_or(0, |pairing| pairing.ops.site.step + 1));
    let scale = Scale::of(pairings);
    let mut explained = vec![BOTTOM; axis.columns];
    let mut unexplained = vec![BOTTOM; axis.columns];
    let mut unpaired = vec![UNPAIRED_BOTTOM; axis.columns];
    let mut picks: Vec<Pick> = Vec::new();
    for (row, pairing) in pairings.iter().enumerate() {
        let site = &pairing.ops.site;
        let column = axis.column(site.step);
        let error = pairing.ops.error_after;
        match error {
            None => unpaired[column] = TOP,
            Some(_) if pairing.is_explained => explained[column] = explained[column].min(scale.y(error)),
            Some(_) => unexplained[column] = unexplained[column].min(scale.y(error)),
        }
        let figure = error.map_or("no pair".to_owned(), units::error);
        let label = format!("step {}: {figure}\n{}", site.step, place(site));
        let pick = Pick { column, rank: rank(pairing), label, address: address(row) };
        match picks.last_mut() {
            Some(last) if last.column == column && last.rank >= pick.rank => {}
            Some(last) if last.column == column => *last = pick,
            _ => picks.push(pick),
        }
    }
    let drawing = html! {
        (grid_line(scale.y(None), "no pair"))
        (grid_line(ERRORS_TOP, "≥ 1"))
        @for power in scale.lowest..0 { (grid_line(scale.y(Some(10_f64.powi(power))), &format!("1e{power}"))) }
        (grid_line(EXACT_TOP, "0"))
        (axis.area("unpaired", UNPAIRED_BOTTOM, unpaired.into_iter()))
        (axis.area("unexplained", BOTTOM, unexplained.into_iter()))
        (axis.area("explained", BOTTOM, explained.into_iter()))
        @for pairing in pairings.iter().filter(|pairing| pairing.suspect.is_some()) {
            (axis.marker(pairing.ops.site.step, scale.y(pairing.ops.error_after)))
        }
    };
    let colours = [
        ("explained", "as near as its inputs and rounding explain"),
        ("unexplained", "further off"),
        ("unpaired", "the reference has nothing like it"),
        ("suspect", "a suspect"),
    ];
    html! {
        (axis.chart("The relative error of each tensor", &picks, drawing))
        (legend(colours.map(|(class, meaning)| (class, html! { (meaning) }))))
        p.note {
            "A click leads to the pair of ops. A tensor with no pair, or a far one, need not be wrong: a compiler fuses "
            "and splits ops."
        }
    }
}
