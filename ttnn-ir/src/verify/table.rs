//! Checking one op against its table.

use super::{Checked, type_rules};
use crate::diagnostic::counted;
use crate::op::Groups;
use crate::{Arity, Attribute, Context, OpInfo, Operation, PartInfo, Type, bail, ensure};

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
    parts(info.regions, op.regions(ctx).len(), "region")?;
    parts(info.successors, op.successors(ctx).len(), "successor")?;
    value_types(ctx, info.operand_groups(), slots, operands.len(), |index| operands[index].ty(ctx))?;
    value_types(ctx, info.result_groups(), slots, results.len(), |index| results[index].ty(ctx))?;
    info.verify_slots(ctx, slots)?;
    for rule in info.type_rules {
        type_rules::check(ctx, op, info, rule)?;
    }
    region_sizes(ctx, op, info)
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
    groups.check(ctx, slots, total)?;
    for (group, field) in groups.fields.iter().enumerate() {
        let span = groups.span(ctx, slots, group, total);
        field.check_nested(ctx, groups.info, slots, span.len())?;
        for index in span {
            ensure!(
                (field.constraint.matches)(ctx, type_at(index)),
                "{} #{index} ('{}') must be {}, but is {}",
                groups.noun,
                field.name,
                field.constraint.summary,
                type_at(index).display(ctx)
            );
        }
    }
    Ok(())
}
