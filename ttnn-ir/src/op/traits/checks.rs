//! The checks of the built-in traits.

use foldhash::HashMap;

use crate::builtin::StringAttr;
use crate::diagnostic::counted;
use crate::op::Flags;
use crate::verify::{Aspect, type_list};
use crate::{AttrHandle, Context, Diagnostic, Operation, Type, Value, bail, ensure};

type Checked = Result<(), Diagnostic>;

pub(super) fn constant_like(ctx: &Context, op: Operation) -> Checked {
    let fits = op.operands(ctx).is_empty() && op.results(ctx).len() == 1;
    ensure!(fits, "is constant-like, so it must have no operands and one result");
    Ok(())
}

pub(super) fn terminator(ctx: &Context, op: Operation) -> Checked {
    ensure!(op.block(ctx).is_some() && op.next(ctx).is_none(), "must be the last op of its block");
    Ok(())
}

pub(super) fn single_block(ctx: &Context, op: Operation) -> Checked {
    for (index, region) in op.regions(ctx).iter().enumerate() {
        let blocks = region.blocks(ctx).len();
        ensure!(blocks <= 1, "may have one block in region #{index}, but has {blocks}");
    }
    Ok(())
}

pub(super) fn no_region_arguments(ctx: &Context, op: Operation) -> Checked {
    for (index, region) in op.regions(ctx).iter().enumerate() {
        let count = region.entry_block(ctx).map_or(0, |entry| entry.arguments(ctx).len());
        ensure!(count == 0, "takes no arguments in region #{index}, but has {}", counted(count, "argument"));
    }
    Ok(())
}

pub(super) fn symbol(ctx: &Context, op: Operation) -> Checked {
    let Some(name) = op.attr(ctx, "sym_name") else {
        // As in MLIR, an op whose name is optional is no symbol while it has none.
        let slot = op.info(ctx).and_then(|info| Some(&info.attributes[info.slot_of("sym_name")?]));
        ensure!(slot.is_some_and(|attr| attr.is_optional), "is a symbol, so it requires attribute 'sym_name'");
        return Ok(());
    };
    ensure!(name.is::<StringAttr>(ctx), "attribute 'sym_name' must be a string, but is {}", name.display(ctx));
    if let Some(visibility) = op.attr(ctx, "sym_visibility") {
        ensure!(
            visibility.cast::<StringAttr>(ctx).is_some_and(|v| matches!(v.value(ctx), "public" | "private" | "nested")),
            "attribute 'sym_visibility' must be \"public\", \"private\" or \"nested\", but is {}",
            visibility.display(ctx)
        );
    }
    if let Some(parent) = op.parent_op(ctx).and_then(|parent| parent.info(ctx)) {
        let is_table = parent.flags.has(Flags::SYMBOL_TABLE);
        ensure!(is_table, "is a symbol, so it must be in a symbol table, which '{}' is not", parent.name);
    }
    Ok(())
}

pub(super) fn symbol_table(ctx: &Context, table: Operation) -> Checked {
    let body = match table.regions(ctx) {
        [region] if region.blocks(ctx).len() == 1 => region,
        _ => bail!("is a symbol table, so it must have one region with one block"),
    };
    let mut seen = HashMap::default();
    for op in body.ops(ctx) {
        let Some(name) = op.symbol_name(ctx) else { continue };
        if let Some(first) = seen.insert(name, op) {
            let error = op.error(ctx, format!("redefines the symbol '{}'", name.value(ctx)));
            return Err(error.with_note(Diagnostic::note("the first definition is here").at(ctx, first.origin(ctx))));
        }
    }
    Ok(())
}

fn all_agree(ctx: &Context, aspect: Aspect, operands: &[Value], results: &[Value]) -> Checked {
    let subject = if results.is_empty() { "all operands" } else { "all operands and results" };
    aspect.require_same(ctx, operands.iter().chain(results).map(|value| value.ty(ctx)), || subject.to_owned())
}

pub(super) fn same_operand_and_result_type(ctx: &Context, op: Operation) -> Checked {
    all_agree(ctx, Aspect::CompatibleType, op.operands(ctx), op.results(ctx))
}

pub(super) fn same_operand_element_type(ctx: &Context, op: Operation) -> Checked {
    all_agree(ctx, Aspect::ElementType, op.operands(ctx), &[])
}

pub(super) fn same_element_type(ctx: &Context, op: Operation) -> Checked {
    all_agree(ctx, Aspect::ElementType, op.operands(ctx), op.results(ctx))
}

pub(super) fn same_operand_type(ctx: &Context, op: Operation) -> Checked {
    all_agree(ctx, Aspect::Type, op.operands(ctx), &[])
}

pub(super) fn inferred_types_match(ctx: &Context, op: Operation) -> Checked {
    let inferred = op.inferred_types(ctx)?;
    let actual: Vec<Type> = op.results(ctx).iter().map(|result| result.ty(ctx)).collect();
    ensure!(inferred == actual, "must give {}, but gives {}", type_list(ctx, &inferred), type_list(ctx, &actual));
    Ok(())
}
