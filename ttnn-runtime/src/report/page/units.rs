//! Figures as text. `table.js` spells those of its cells in the same way.

pub(super) fn time(nanoseconds: u64) -> String {
    in_thousands(nanoseconds, &["ns", "µs", "ms", "s"])
}

pub(super) fn flops(flops: u64) -> String {
    in_thousands(flops, &["FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"])
}

pub(super) fn nanoseconds(seconds: f64) -> u64 {
    (seconds * 1e9).round() as u64
}

pub(super) fn thousandths(part: u64, whole: u64) -> u64 {
    (1000.0 * part as f64 / whole.max(1) as f64).round() as u64
}

pub(super) fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", thousandths(part, whole) as f64 / 10.0)
}

/// A relative error.
pub(super) fn error(error: f64) -> String {
    match error {
        0.0 => "0".to_owned(),
        _ if error.is_finite() => format!("{error:.2e}"),
        _ => "∞".to_owned(),
    }
}

/// Such as "1 tensor" or "2 tensors".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn sum(figures: impl IntoIterator<Item = u64>) -> u64 {
    figures.into_iter().fold(0, u64::saturating_add)
}

/// Each of `units` is a thousand of the one before.
fn in_thousands(figure: u64, units: &[&str]) -> String {
    let power = (figure.max(1).ilog(1000) as usize).min(units.len() - 1);
    if power == 0 {
        return format!("{figure} {}", units[0]);
    }
    let tenths = (figure as f64 * 10.0 / 1000_f64.powi(power as i32)).round();
    format!("{:.1} {}", tenths / 10.0, units[power])
}
