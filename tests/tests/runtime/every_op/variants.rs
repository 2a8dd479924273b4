//! A dry run refuses whatever a run would refuse without looking at data: tried on each case with one thing changed.

use ttnn_ir::Context;
use ttnn_runtime::{ErrorKind, Planner, Result};

use super::case::{Case, Item};
use super::{SUITES, Suite, run};

/// Types such as `2x3xf32/tiled` with a dimension more or less, a larger or a smaller extent, or other elements.
fn other_types(ty: &str) -> Vec<String> {
    if !ty.starts_with(|first: char| first.is_ascii_digit()) {
        return Vec::new();
    }
    let parts: Vec<_> = ty.split('x').map(str::to_owned).collect();
    let rank = parts.len() - 1;
    let with = |index: usize, part: String| [&parts[..index], &[part], &parts[index + 1..]].concat().join("x");
    let mut types = vec![format!("1x{ty}"), format!("2x{ty}")];
    if rank > 1 {
        types.push(parts[1..].join("x"));
    }
    for (index, extent) in parts[..rank].iter().enumerate() {
        let extent: usize = extent.parse().unwrap();
        types.push(with(index, (extent + 1).to_string()));
        types.push(with(index, (extent - 1).to_string()));
    }
    let element = &parts[rank];
    let (scalar, layout) = element.split_at(element.find('/').unwrap_or(element.len()));
    types.push(with(rank, format!("{}{layout}", if scalar == "f32" { "si32" } else { "f32" })));
    types
}

/// The attributes with one integer made larger, zero or negative.
fn other_attributes(attributes: &str) -> Vec<String> {
    let mut variants = Vec::new();
    for (space, _) in attributes.match_indices([' ', '[']) {
        let (before, rest) = attributes.split_at(space + 1);
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        if let Ok(number) = digits.parse::<i64>()
            && !after.starts_with('.')
            && !before.contains("operandSegmentSizes")
        {
            variants.extend([number + 1, number + 4, 0, -1].map(|other| format!("{before}{other}{after}")));
        }
    }
    variants
}

fn variants(case: &Case) -> Vec<Case> {
    let mut variants = Vec::new();
    for attributes in other_attributes(&case.attributes) {
        variants.push(Case { attributes, ..case.clone() });
    }
    let types = |case: &Case| case.operands.iter().chain(&case.outputs).map(|item| item.ty.clone()).collect::<Vec<_>>();
    for (position, ty) in types(case).iter().enumerate() {
        for other in other_types(ty) {
            // The type changes in one place, and then in all places, which keeps more of the op's rules.
            let mut in_one = case.clone();
            items(&mut in_one).nth(position).unwrap().ty = other.clone();
            let mut in_all = case.clone();
            for item in items(&mut in_all).filter(|item| item.ty == *ty) {
                item.ty = other.clone();
            }
            if types(&in_all) != types(&in_one) && !types(case)[..position].contains(ty) {
                variants.push(in_all);
            }
            variants.push(in_one);
        }
    }
    variants
}

fn items(case: &mut Case) -> impl Iterator<Item = &mut Item> {
    case.operands.iter_mut().chain(&mut case.outputs)
}

/// The case with each operand filled with one value, which `choose` makes of its first.
fn filled(case: &Case, choose: fn(f32) -> f32) -> Case {
    let mut case = case.clone();
    for operand in case.operands.iter_mut().filter(|operand| operand.is_tensor()) {
        operand.shards = vec![vec![choose(operand.shards[0][0])]];
    }
    case
}

/// Fails if a dry run accepts the case, though no data that is tried gets through a run.
fn check(ctx: &mut Context, suite: &Suite, case: &Case) -> Result<()> {
    let Ok(module) = suite.read(ctx, case) else { return Ok(()) };
    let ctx = &*ctx;
    let dry_run = Planner::new(ctx, module).dry_run(true).plan().and_then(|mut plan| plan.run(&mut []));
    if dry_run.is_err() {
        return Ok(());
    }
    let attempt = |choose| run(ctx, module, &filled(case, choose));
    match attempt(|first| first).or_else(|_| attempt(|_| 0.0)).or_else(|_| attempt(|_| 1.0)) {
        Err(error) if error.kind() != ErrorKind::OutOfRange => Err(error),
        _ => Ok(()),
    }
}

#[test]
fn a_dry_run_refuses_what_no_data_could_get_through() {
    let mut misses = Vec::new();
    for suite in SUITES {
        let mut ctx = (suite.context)();
        for case in Case::all_in(suite.cases).iter().flat_map(variants) {
            if let Err(error) = check(&mut ctx, suite, &case) {
                let types: Vec<_> = case.operands.iter().chain(&case.outputs).map(|item| &item.ty).collect();
                misses.push(format!("{error}, on {types:?}"));
            }
        }
    }
    assert!(misses.is_empty(), "only a run with data finds:\n{}", misses.join("\n"));
}
