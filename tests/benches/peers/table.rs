//! The table of results.

use sysinfo::{CpuRefreshKind, RefreshKind, System};

pub fn header() {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    println!("{}, {} cores\n", system.cpus().first().map_or("?", |cpu| cpu.brand()), system.cpus().len());
    println!("| Work | Peer | Ours | The peer's | Ratio |\n|---|---|--:|--:|--:|");
}

/// A cost of ours beside the peer's. A ratio above 1 is in our favour.
pub fn cost(work: &str, peer: &str, unit: &str, ours: f64, theirs: f64) {
    row(work, peer, unit, ours, theirs, theirs / ours);
}

/// A figure of ours beside another, with how many times that one it is.
pub fn multiple(work: &str, peer: &str, unit: &str, ours: f64, theirs: f64) {
    row(work, peer, unit, ours, theirs, ours / theirs);
}

fn row(work: &str, peer: &str, unit: &str, ours: f64, theirs: f64, ratio: f64) {
    println!("| {work} | {peer} | {} {unit} | {} {unit} | {ratio:.2}x |", rounded(ours), rounded(theirs));
}

/// Three significant digits, or all those before the point.
fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}
