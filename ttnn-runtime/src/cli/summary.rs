//! The lines that `run` prints about results, memory and traffic.

use std::fmt::Write;

use ttnn_ir::{Context, Operation};

use crate::driver::{Plan, Port};
use crate::mesh::MeshTensor;
use crate::target::memory::{Bytes, MemoryKind};
use ttnn_tensor::compare::values;
use ttnn_tensor::tensor::{Dims, Tensor};

/// The type and the range of a tensor, and the first values on its first chips.
pub(super) fn of_tensor(port: &Port, tensor: &MeshTensor, chips: usize) -> String {
    const SHOWN_CHIPS: usize = 4;
    let chips = if port.is_aggregated() { 1 } else { chips };
    let shards = || (0..chips).filter_map(|chip| tensor.shard(chip));
    // Each stored shard is read once, however many chips share it.
    let holders = |stored: &Tensor| shards().filter(|shard| shard.is_same(stored)).count() as u64;
    let stored: Vec<_> =
        tensor.distinct().iter().map(|shard| (shard, holders(shard))).filter(|&(_, n)| n > 0).collect();
    let is_replicated = stored.iter().skip(1).all(|(shard, _)| *shard == stored[0].0);
    let mut text = format!("{}: {} {}", port.name(), Dims(tensor.shape()), tensor.dtype());
    match chips {
        1 => {}
        _ if is_replicated => _ = write!(text, ", the same on {chips} chips"),
        _ => _ = write!(text, " on each of {chips} chips"),
    }
    let counted = if is_replicated { 1 } else { chips };
    let weighted =
        stored.iter().take(counted).map(|&(shard, holders)| (shard, if is_replicated { 1 } else { holders }));
    text += &range(weighted.flat_map(|(shard, weight)| values(shard).map(move |value| (value, weight))));
    for (chip, shard) in shards().take(counted.min(SHOWN_CHIPS)).enumerate() {
        let label = if is_replicated { String::new() } else { format!("chip {chip}: ") };
        _ = write!(text, "\n  {label}{}", first_values(shard));
    }
    text
}

/// Each value comes with how often it counts.
fn range(values: impl Iterator<Item = (f64, u64)>) -> String {
    let (mut min, mut max, mut sum, mut finite, mut others) = (f64::INFINITY, f64::NEG_INFINITY, 0.0, 0_u64, 0_u64);
    values.for_each(|(value, weight)| {
        if value.is_finite() {
            (min, max, sum, finite) = (min.min(value), max.max(value), sum + value * weight as f64, finite + weight);
        } else {
            others += weight;
        }
    });
    let mut text = String::new();
    if finite > 0 {
        _ = write!(text, "; min {}, max {}, mean {}", number(min), number(max), number(sum / finite as f64));
    }
    if others > 0 {
        _ = write!(text, "; {others} NaN or infinite");
    }
    text
}

fn first_values(shard: &Tensor) -> String {
    const SHOWN: usize = 8;
    let mut shown: Vec<_> = values(shard).take(SHOWN).map(number).collect();
    shown.extend((shard.len() > SHOWN).then(|| "...".to_owned()));
    format!("[{}]", shown.join(", "))
}

/// Whole numbers in full, and others to four digits.
fn number(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e10 {
        return value.to_string();
    }
    let rounded = format!("{value:.3e}");
    match rounded.parse::<f64>() {
        Ok(short) if (1e-3..1e6).contains(&short.abs()) => short.to_string(),
        _ => rounded,
    }
}

/// What ran, and on what.
pub(super) fn of_run(plan: &Plan<'_>) -> String {
    let (mesh, profile) = (plan.mesh(), plan.profile());
    let verb = if plan.is_dry_run() { "dry-ran" } else { "ran" };
    let machine = mesh.system().map_or(mesh.chip().arch, |system| system.name());
    let (name, steps, time) = (plan.name(), profile.step_count(), profile.duration());
    format!("{verb} @{name} on a {mesh} mesh ({machine}): {steps} ops in {time:.1?}")
}

/// The peak of each memory, and the traffic if there was any.
pub(super) fn of_figures(plan: &Plan<'_>) -> String {
    let (profile, chip) = (plan.profile(), plan.mesh().chip());
    let mut text = String::new();
    for memory in MemoryKind::ALL {
        let (peak, banks, bank_size) = (profile.peak(memory), memory.banks(chip), memory.bank_size(chip));
        let used = peak.usage.bytes_per_bank;
        if used == 0 && memory == MemoryKind::L1Small {
            continue;
        }
        _ = write!(text, "peak {memory} per chip: {} of {}", Bytes(used * banks), Bytes(bank_size * banks));
        if used > 0 {
            let place = peak.step.map_or("the arguments".to_owned(), |(_, op)| describe(plan.ctx(), op));
            _ = write!(text, " ({used} B in each of {banks} banks), at {place}");
        }
        text.push('\n');
    }
    if let Some(busiest) = profile.links().iter().rev().max_by_key(|link| link.bytes) {
        let total = Bytes(profile.links().iter().fold(0, |total: u64, link| total.saturating_add(link.bytes)));
        let (most, from, to) = (Bytes(busiest.bytes), busiest.from, busiest.to);
        _ = writeln!(text, "link traffic: {total} in all, at most {most} from one chip to another ({from} to {to})");
    }
    text
}

/// For example `'ttnn.add' (model.mlir:12:8)`.
pub(super) fn describe(ctx: &Context, op: Operation) -> String {
    match op.origin(ctx).file_position(ctx) {
        Some((file, line, column)) => format!("'{}' ({file}:{line}:{column})", op.name(ctx)),
        None => format!("'{}'", op.name(ctx)),
    }
}
