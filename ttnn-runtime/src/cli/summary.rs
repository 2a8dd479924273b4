//! The lines that `run` prints about results, memory and traffic.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use ttnn_tensor::Tensor;
use ttnn_tensor::compare::values;
use ttnn_tensor::files::Stack;
use ttnn_tensor::tensor::Dims;

use ttnn_ir::{Context, Operation};

use crate::driver::Plan;
use crate::error::ErrorKind;
use crate::execute::{Peak, Profile};
use crate::mesh::LinkTraffic;
use crate::target::memory::{Bytes, MemoryKind};

/// The type and the range of a tensor, and the first values on its first chips.
pub(super) fn of_tensor(name: &str, stack: &Stack) -> String {
    const SHOWN_CHIPS: usize = 4;
    let shards = stack.entries();
    let is_replicated = shards.iter().all(|shard| shard.is_same(&shards[0]) || *shard == shards[0]);
    let mut text = format!("{name}: {} {}", Dims(shards[0].shape()), stack.dtype());
    match shards.len() {
        1 => {}
        chips if is_replicated => _ = write!(text, ", the same on {chips} chips"),
        chips => _ = write!(text, " on each of {chips} chips"),
    }
    let counted = if is_replicated { &shards[..1] } else { shards };
    _ = writeln!(text, "{}", range(counted));
    for (chip, shard) in counted.iter().take(SHOWN_CHIPS).enumerate() {
        let label = if is_replicated { String::new() } else { format!("chip {chip}: ") };
        _ = writeln!(text, "  {label}{}", first_values(shard));
    }
    text
}

fn range(shards: &[Tensor]) -> String {
    // Each stored shard is read once, however many chips share it.
    let mut holders = std::collections::HashMap::<_, u64>::new();
    for shard in shards {
        *holders.entry(shard.bytes().as_ptr()).or_default() += 1;
    }
    let mut min = f64::INFINITY;
    let mut max = f64::NEG_INFINITY;
    let mut sum = 0.0;
    let mut finite = 0;
    let mut others = 0;
    for shard in shards {
        let Some(weight) = holders.remove(&shard.bytes().as_ptr()) else { continue };
        for value in values(shard) {
            if value.is_finite() {
                min = min.min(value);
                max = max.max(value);
                sum += value * weight as f64;
                finite += weight;
            } else {
                others += weight;
            }
        }
    }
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
    if shard.len() > SHOWN {
        shown.push("...".to_owned());
    }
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
    let mesh = plan.mesh();
    let verb = if plan.is_dry_run() { "dry-ran" } else { "ran" };
    let machine = mesh.system().map_or(mesh.chip().arch, |system| system.name());
    let steps = plan.profile().step_count();
    let noun = if steps == 1 { "op" } else { "ops" };
    format!("{verb} @{} on a {mesh} mesh ({machine}): {steps} {noun} in {:.1?}", plan.name(), plan.profile().duration())
}

/// The time of the first run, and the median of the `later` ones.
pub(super) fn of_times(first: Duration, mut later: Vec<Duration>) -> String {
    let mut text = format!("first run: {first:.3?}\n");
    later.sort_unstable();
    if let Some(median) = later.get(later.len() / 2) {
        _ = writeln!(text, "steady run: {median:.3?} (the median of {})", later.len());
    }
    text
}

fn of_peak(plan: &Plan<'_>, memory: MemoryKind, peak: &Peak) -> String {
    let chip = plan.mesh().chip();
    let banks = memory.banks(chip);
    let used = peak.usage.bytes_per_bank;
    let mut text = format!("{} of {}", Bytes(used * banks), Bytes(memory.bank_size(chip) * banks));
    if used > 0 {
        let place = peak.step.map_or("the arguments".to_owned(), |(_, op)| describe(plan.ctx(), op));
        _ = write!(text, " ({used} B in each of {banks} banks), at {place}");
    }
    text
}

/// The peak of each memory, and the traffic if there was any.
pub(super) fn of_figures(plan: &Plan<'_>) -> String {
    let profile = plan.profile();
    // A program whose second run fails has no steady state, and the figures of its first still hold.
    let steady = plan.steady_profile();
    let overflows_later = steady.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfMemory);
    let steady = steady.ok().flatten();
    let mut text = String::new();
    for memory in MemoryKind::ALL {
        let peak = profile.peak(memory);
        if peak.usage.bytes_per_bank == 0 && memory == MemoryKind::L1Small {
            continue;
        }
        _ = writeln!(text, "peak {memory} per chip: {}", of_peak(plan, memory, peak));
        if let Some(later) = steady.as_ref().map(|steady| steady.peak(memory))
            && later.usage.bytes_per_bank != peak.usage.bytes_per_bank
        {
            _ = writeln!(
                text,
                "  that is the first run, which evaluates the constants; steady: {}",
                of_peak(plan, memory, later)
            );
        }
    }
    if overflows_later && !profile.has_overflowed {
        text += "a second run would not fit, since what the first has cached stays; --repeat 2 shows where\n";
    }
    text += &of_card(plan);
    if let Some(busiest) = profile.links().iter().rev().max_by_key(|link| link.bytes) {
        let total = Bytes(profile.links().iter().fold(0, |total: u64, link| total.saturating_add(link.bytes)));
        let &LinkTraffic { from, to, bytes, .. } = busiest;
        let most = Bytes(bytes);
        let ties = match profile.links().iter().filter(|link| link.bytes == bytes).count() {
            1 => String::new(),
            count => format!(", one of {count} that tie"),
        };
        _ = writeln!(
            text,
            "link traffic: {total} in all, at most {most} from one chip to another ({from} to {to}{ties})"
        );
    }
    text
}

/// The circular buffers, the floor on the time, and the ops that neither accounts for.
fn of_card(plan: &Plan<'_>) -> String {
    let profile = plan.profile();
    let mut text = String::new();
    if let Some((_, op)) = profile.circular_buffer_step() {
        let used = Bytes(profile.circular_buffer_bytes());
        let limit = Bytes(plan.mesh().chip().circular_buffer_limit());
        _ = writeln!(text, "peak circular buffers per core: {used} of {limit}, at {}", describe(plan.ctx(), op));
    }
    if let Ok(floor) = Duration::try_from_secs_f64(profile.floor_seconds())
        && !floor.is_zero()
    {
        let flops = number(profile.flops() as f64);
        let moved = Bytes(profile.bytes_moved());
        _ = writeln!(
            text,
            "time floor: {floor:.1?}, for {flops} flops and {moved} moved per chip; a card takes longer"
        );
    }
    text + &of_unchecked(plan.ctx(), profile.unchecked_ops())
}

fn of_unchecked(ctx: &Context, ops: &[Operation]) -> String {
    const NAMED: usize = 3;
    if ops.is_empty() {
        return String::new();
    }
    let mut counts = BTreeMap::<&str, usize>::new();
    for op in ops {
        *counts.entry(op.name(ctx)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let mut named: Vec<_> = counts.iter().take(NAMED).map(|(name, count)| format!("{count} {name}")).collect();
    if counts.len() > NAMED {
        named.push("...".to_owned());
    }
    let noun = if ops.len() == 1 { "op" } else { "ops" };
    format!("not checked against a card's rules: {} {noun} ({})\n", ops.len(), named.join(", "))
}

/// The first few things that a card would object to, and the number of the others.
pub(super) fn of_warnings(profile: &Profile) -> Vec<String> {
    const SHOWN: usize = 10;
    let warnings = profile.warnings();
    let mut lines: Vec<_> = warnings.iter().take(SHOWN).map(|warning| warning.diagnostic().to_string()).collect();
    if warnings.len() > SHOWN {
        lines.push(format!("warning: {} more ops would fail on a card", warnings.len() - SHOWN));
    }
    lines
}

/// For example `'ttnn.add' (model.mlir:12:8)`.
pub(super) fn describe(ctx: &Context, op: Operation) -> String {
    match op.origin(ctx).file_position(ctx) {
        Some((file, line, column)) => format!("'{}' ({file}:{line}:{column})", op.name(ctx)),
        None => format!("'{}'", op.name(ctx)),
    }
}
