//! Checking one op against its table.

use super::{Checked, type_rules};
use crate::diagnostic::counted;
use crate::op::Groups;
use crate::{Arity, Attribute, Context, Diagnostic, OpInfo, Operation, PartInfo, Type, ValueInfo, bail, ensure};

/// The table, then the traits, then the author's verifier. Each may rely on those before it.
pub(crate) fn invariants(ctx: &Context, op: Operation, info: &'static OpInfo) -> Checked {
    structure(ctx, op, info)?;
    for listed in info.traits {
        (listed.verify)(ctx, op)?;
    }
    for (_, rule) in info.rules {
        rule.check(ctx, op)?;
    }
    crate::interfaces::verify(ctx, op)?;
    info.verify.map_or(Ok(()), |check| check(ctx, op))
}

pub(crate) fn structure(ctx: &Context, op: Operation, info: &'static OpInfo) -> Checked {
    let slots = op.slots(ctx);
    let operands = op.operands(ctx);
    let results = op.results(ctx);
    let regions = op.regions(ctx);
    let successors = op.successors(ctx);
    if !regions.is_empty() || !info.regions.is_empty() {
        parts(info.regions, regions.len(), "region")?;
    }
    if !successors.is_empty() || !info.successors.is_empty() {
        parts(info.successors, successors.len(), "successor")?;
    }
    value_types(ctx, info.operand_groups(), slots, operands.len(), |index| operands[index].ty(ctx))?;
    value_types(ctx, info.result_groups(), slots, results.len(), |index| results[index].ty(ctx))?;
    info.verify_slots(ctx, slots)?;
    for rule in info.type_rules {
        type_rules::check(ctx, op, info, rule)?;
    }
    if regions.is_empty() { Ok(()) } else { region_sizes(ctx, op, info) }
}

fn region_sizes(ctx: &Context, op: Operation, info: &OpInfo) -> Checked {
    for (index, region) in op.regions(ctx).iter().enumerate() {
        // Regions past the last field belong to it, since it is variadic.
        let field = &info.regions[index.min(info.regions.len() - 1)];
        let count = region.blocks(ctx).len();
        let (bound, limit) = match field.max_blocks {
            Some(max) if max == field.min_blocks && count != max => ("", max),
            Some(max) if count > max => ("at most ", max),
            _ if count < field.min_blocks => ("at least ", field.min_blocks),
            _ => continue,
        };
        bail!("region #{index} ('{}') must have {bound}{}, but has {count}", field.name, counted(limit, "block"));
    }
    Ok(())
}

fn parts(fields: &[PartInfo], count: usize, noun: &str) -> Checked {
    let fixed = fields.iter().filter(|field| field.arity == Arity::Single).count();
    let (fits, bound) = if fixed == fields.len() { (count == fixed, "") } else { (count >= fixed, "at least ") };
    ensure!(fits, "takes {bound}{}, but has {count}", counted(fixed, noun));
    Ok(())
}

/// Checks the number of `total` operands or results, and the type of each.
pub(crate) fn value_types(
    ctx: &Context,
    groups: Groups,
    slots: &[Option<Attribute>],
    total: usize,
    type_at: impl Fn(usize) -> Type,
) -> Checked {
    let division = groups.divide(ctx, slots, total)?;
    let mut start = 0;
    for (group, field) in groups.fields.iter().enumerate() {
        let len = division.len_of(group, field);
        if let Some(slot) = field.sizes_slot {
            field.check_nested(ctx, groups.info, slots, slot, len)?;
        }
        for index in start..start + len {
            let ty = type_at(index);
            if !(field.constraint.matches)(ctx, ty) {
                return Err(wrong_type(ctx, groups.noun, index, field, ty));
            }
        }
        start += len;
    }
    Ok(())
}

#[cold]
fn wrong_type(ctx: &Context, noun: &str, index: usize, field: &ValueInfo, ty: Type) -> Diagnostic {
    let expected = field.constraint.summary;
    Diagnostic::error(format!("{noun} #{index} ('{}') must be {expected}, but is {}", field.name, ty.display(ctx)))
}
