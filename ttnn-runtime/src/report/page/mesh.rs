//! The chips, with an arrow for each direction of a link that carried data.

use maud::{Markup, html};

use crate::report::model::{Link, Mesh, Model};
use crate::target::memory::Bytes;

/// From one chip's centre to the next, across and down.
const PITCH: [f64; 2] = [140.0, 96.0];
/// Half the side of a chip.
const RADIUS: f64 = 22.0;
/// How far an arrow is from the middle of its link.
const LANE: f64 = 6.0;

pub(super) fn drawing(model: &Model<'_>) -> Markup {
    let mesh = &model.mesh;
    let chips = 0..mesh.rows * mesh.columns;
    let most = model.links.iter().map(|link| link.bytes).max().unwrap_or(1);
    let arrows: Vec<_> = model.links.iter().map(|link| Arrow::of(mesh, link)).collect();
    let margin = |axis: usize, least: f64| {
        if arrows.iter().any(|arrow| arrow.wraps && arrow.heading[axis] != 0.0) { PITCH[axis] } else { least }
    };
    let margins = [margin(0, if mesh.rows > 1 { 76.0 } else { 32.0 }), margin(1, 36.0)];
    let last = centre(mesh, chips.end - 1);
    let [width, height] = [0, 1].map(|axis| last[axis] + 2.0 * margins[axis]);
    html! {
        .mesh {
            svg viewBox={ (-margins[0]) " " (-margins[1]) " " (width) " " (height) }
                style={ "--width:" (width) "px" }
                role="group" aria-label="The mesh, and the bytes on each link" {
                @for [x, y] in chips.clone().map(|chip| centre(mesh, chip)) {
                    path.grid d={ "M" (x) " " (y) "H" (last[0].min(x + PITCH[0])) "M" (x) " " (y) "V" (last[1].min(y + PITCH[1])) } {}
                }
                @for (link, arrow) in model.links.iter().zip(&arrows) { (arrow.draw(link, link.bytes as f64 / most as f64)) }
                @for chip in chips {
                    @let [x, y] = centre(mesh, chip);
                    rect.chip x=(x - RADIUS) y=(y - RADIUS) width=(2.0 * RADIUS) height=(2.0 * RADIUS) rx="7" {}
                    text.middle.id x=(x) y=(y + 5.0) { (chip) }
                }
            }
        }
    }
}

/// Where the ops that fill `link` are shown.
pub(super) fn address(link: &Link<'_>) -> String {
    format!("#link-{}-{}", link.from, link.to)
}

struct Arrow {
    /// The sender's centre.
    origin: [f64; 2],
    /// A unit step across or down.
    heading: [f64; 2],
    /// Whether it is the cable that closes a ring, which is drawn as leaving the mesh.
    wraps: bool,
}

impl Arrow {
    fn of(mesh: &Mesh, link: &Link<'_>) -> Self {
        let origin = centre(mesh, link.from);
        let target = centre(mesh, link.to);
        let hops = [0, 1].map(|axis| (target[axis] - origin[axis]) / PITCH[axis]);
        let wraps = hops.iter().any(|hops| hops.abs() > 1.0);
        Self { origin, heading: hops.map(|hops| hops.clamp(-1.0, 1.0) * if wraps { -1.0 } else { 1.0 }), wraps }
    }

    /// The point `ahead` of the sender and `aside` to the right, where traffic keeps.
    fn point(&self, ahead: f64, aside: f64) -> [f64; 2] {
        let ([x, y], [across, down]) = (self.origin, self.heading);
        [x + ahead * across - aside * down, y + ahead * down + aside * across]
    }

    /// The corners of a polygon, each so far ahead of the sender and aside from the arrow's lane.
    fn points(&self, corners: &[(f64, f64)]) -> String {
        let points = corners.iter().map(|&(ahead, aside)| self.point(ahead, LANE + aside));
        points.map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
    }

    /// `load` is its share of the busiest link's bytes.
    fn draw(&self, link: &Link<'_>, load: f64) -> Markup {
        let pitch = PITCH[usize::from(self.heading[1] != 0.0)];
        let tail = RADIUS + 3.0;
        let tip = pitch - RADIUS - 3.0;
        let half = 0.5 + 2.25 * load;
        let outline = [
            (tail, -half),
            (tip - 8.0, -half),
            (tip - 8.0, -5.0),
            (tip, 0.0),
            (tip - 8.0, 5.0),
            (tip - 8.0, half),
            (tail, half),
        ];
        // A thin arrow is hard to hit, so its whole side of the link answers.
        let target = [(tail, -LANE), (tip, -LANE), (tip, 20.0), (tail, 20.0)];
        let (anchor, [x, y]) = match self.heading[1] {
            0.0 => ("middle", self.point(pitch / 2.0, LANE + 12.0)),
            down => (if down > 0.0 { "end" } else { "start" }, self.point(pitch / 2.0 - 7.0, LANE + 7.0)),
        };
        html! {
            a.link.busiest[link.is_busiest] href=(address(link)) {
                title { "chip " (link.from) " to chip " (link.to) ": " (link.bytes) " bytes" }
                polygon.target points=(self.points(&target)) {}
                polygon points=(self.points(&outline)) fill-opacity=(format!("{:.2}", 0.4 + 0.6 * load)) {}
                text class=(anchor) x=(x) y=(y + 4.0) { (Bytes(link.bytes)) }
                @if self.wraps {
                    @let [x, y] = self.point(tip + 13.0, LANE);
                    text.middle x=(x) y=(y + 4.0) { (link.to) }
                }
            }
        }
    }
}

fn centre(mesh: &Mesh, chip: usize) -> [f64; 2] {
    [(chip % mesh.columns) as f64 * PITCH[0], (chip / mesh.columns) as f64 * PITCH[1]]
}
