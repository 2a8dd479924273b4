//! Naming ops from outside the program.

use std::collections::{BTreeMap, HashSet};
use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ttnn_ir::{Context, Operation};

use super::{LoadedProgram, Plan, line_of};
use crate::error::{Result, ensure};

/// Some ops of a program, parsed from one of these:
///
/// | Text | Ops |
/// |---|---|
/// | `all` | Every op |
/// | `412`, `400-420` | Those on these lines of the file |
/// | `%41`, `%41-%50` | Those that define these values in the function that runs |
/// | anything else | Those with this name, with or without its dialect, or with this text in the name of their location |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector(String);

impl FromStr for Selector {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.to_owned()))
    }
}

impl Selector {
    /// The ops that this means. It is an error if there is none.
    pub fn select(&self, program: &LoadedProgram, plan: &Plan<'_>) -> Result<Vec<Operation>> {
        let ctx = program.ctx();
        let text = self.0.as_str();
        let all = program.module().walk(ctx);
        let ops: Vec<_> = if text == "all" {
            all.collect()
        } else if let Some(lines) = line_range(text) {
            all.filter(|&op| line_of(ctx, op).is_some_and(|line| lines.contains(&line))).collect()
        } else if text.starts_with('%') {
            by_value_names(text, program, plan.entry())
        } else {
            all.filter(|&op| is_called(ctx, op, text)).collect()
        };
        ensure!(!ops.is_empty(), "no op matches --save {text}");
        Ok(ops)
    }
}

fn line_range(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

fn is_called(ctx: &Context, op: Operation, text: &str) -> bool {
    let name = op.name(ctx);
    name == text
        || name.split_once('.').is_some_and(|(_, short)| short == text)
        || op.location(ctx).name(ctx).is_some_and(|location| location.contains(text))
}

/// The ops of `function` from the one that defines the first value of `text` to the one that defines the last.
fn by_value_names(text: &str, program: &LoadedProgram, function: Operation) -> Vec<Operation> {
    let ctx = program.ctx();
    let (first, last) = match text.rsplit_once('-') {
        Some((first, last)) if last.starts_with('%') || last.parse::<u32>().is_ok() => (first, last),
        _ => (text, text),
    };
    let ops: Vec<_> = function.walk(ctx).filter(|&op| op != function).collect();
    let names = value_names(program, &ops);
    let find = |name: &str| names.get(name.trim_start_matches('%').split('#').next()?).copied();
    match (find(first), find(last)) {
        (Some(first), Some(last)) if first <= last => ops[first..=last].to_vec(),
        _ => Vec::new(),
    }
}

/// For each name without its `%`, the index of the op that defines it.
fn value_names(program: &LoadedProgram, ops: &[Operation]) -> BTreeMap<String, usize> {
    let ctx = program.ctx();
    let defining = ops.iter().enumerate().filter(|(_, op)| !op.results(ctx).is_empty());
    // Bytecode has no names, so values are numbered as the printer would.
    let Some(text) = program.text() else {
        return defining.enumerate().map(|(number, (index, _))| (number.to_string(), index)).collect();
    };
    let lines: Vec<&str> = text.lines().collect();
    let mut seen = HashSet::new();
    let mut names = BTreeMap::new();
    // Where an upgrade made several ops of one, the last gives the value.
    for (index, &op) in defining.rev() {
        let Some(number) = line_of(ctx, op).filter(|&number| seen.insert(number)) else { continue };
        let line = (number as usize).checked_sub(1).and_then(|index| lines.get(index));
        let Some((results, _)) = line.and_then(|line| line.split_once('=')) else { continue };
        for result in results.split(',').filter_map(|result| result.trim().strip_prefix('%')) {
            names.insert(result.split(':').next().unwrap_or(result).to_owned(), index);
        }
    }
    names
}
