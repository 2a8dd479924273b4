//! What the ops with regions share.

use ttnn_ir::builtin::{DenseI32ArrayAttr, DictionaryAttr, IndexType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::Rewriter;
use ttnn_ir::text::{Argument, OpParser, OpPrinter, RegionStyle};
use ttnn_ir::{OperationState, types_of};

/// The arguments of the entry block.
pub(crate) fn arguments_of(ctx: &Context, region: Region) -> &[Value] {
    region.entry_block(ctx).map_or(&[], |entry| entry.arguments(ctx))
}

/// The op that ends the entry block.
pub(super) fn terminator_of(ctx: &Context, region: Region) -> Option<Operation> {
    region.entry_block(ctx)?.last_op(ctx)
}

/// What the terminator of the entry block is given.
pub(crate) fn yielded(ctx: &Context, region: Region) -> &[Value] {
    terminator_of(ctx, region).map_or(&[], |terminator| terminator.operands(ctx))
}

/// Reads a body, and ends it with a `T` if the text leaves that out.
pub(crate) fn parse_body<T: Op>(
    parser: &mut OpParser<'_>,
    state: &OperationState,
    arguments: &[Argument],
) -> Result<Region, Diagnostic> {
    let region = parser.region(arguments)?;
    region.ensure_terminator::<T>(parser.ctx_mut(), state.location);
    Ok(region)
}

/// Prints a body whose arguments were printed before it. A terminator that says nothing is left out.
pub(crate) fn print_body(printer: &mut OpPrinter<'_>, region: Region, with_terminator: bool) {
    printer.region_with(region, RegionStyle::new().entry_arguments(false).terminator(with_terminator));
}

/// Reads `(%i, %j)`.
pub(crate) fn parse_induction_variables(parser: &mut OpParser<'_>) -> Result<Vec<Argument>, Diagnostic> {
    let index = IndexType::new(parser.ctx());
    parser.delimited("(", ")", |parser| parser.argument_of_type(index))
}

/// Gives `state` its operands, which fall into `groups`.
pub(super) fn set_groups(ctx: &Context, state: &mut OperationState, groups: [Vec<Value>; 4]) {
    let sizes = groups.each_ref().map(|group| group.len() as i32);
    state.set_attr(ctx, "operandSegmentSizes", DenseI32ArrayAttr::get(ctx, &sizes));
    state.operands = groups.concat();
}

/// Puts the one block of `region`, given `arguments`, in the place of `op`, whose results become what it yields.
pub(crate) fn replace_with_body(
    rewriter: &mut Rewriter<'_>,
    op: Operation,
    region: Region,
    arguments: &[Value],
) -> bool {
    let Some(block) = region.only_block(rewriter.ctx()) else { return false };
    let Some(terminator) = block.last_op(rewriter.ctx()) else { return false };
    rewriter.inline_block_before(block, op, arguments);
    let results = terminator.operands(rewriter.ctx()).to_vec();
    rewriter.erase(terminator);
    rewriter.replace(op, results)
}

/// Makes the users of each result that has a `known` value use that instead.
pub(super) fn forward_results(rewriter: &mut Rewriter<'_>, op: Operation, known: Vec<Option<Value>>) -> bool {
    let results = op.results(rewriter.ctx()).to_vec();
    let mut changed = false;
    for (result, value) in results.into_iter().zip(known) {
        if let Some(value) = value
            && result.is_used(rewriter.ctx())
        {
            rewriter.replace_all_uses(result, value);
            changed = true;
        }
    }
    changed
}

/// Replaces `op` with one that has `operands` and only the results that are `kept`. The others must be unused. The
/// regions move over, and yield only what is kept.
pub(super) fn keep_results(rewriter: &mut Rewriter<'_>, op: Operation, operands: Vec<Value>, kept: &[bool]) {
    let ctx = rewriter.ctx();
    let old_results = select(op.results(ctx), kept);
    let old_regions = op.regions(ctx).to_vec();
    let properties = op.properties_attr(ctx);
    let mut state = OperationState::new(op.operation_name(ctx), op.location(ctx));
    state.operands = operands;
    state.result_types = types_of(ctx, &old_results);
    state.attributes = op.discardable_attrs(ctx).to_vec();
    if let Some(properties) = properties.and_then(|attr| attr.cast::<DictionaryAttr>(ctx)) {
        state.attributes.extend(properties.value(ctx));
    }
    state.regions = old_regions.into_iter().map(|region| rewriter.take_region(region)).collect();
    let new = state.create(rewriter.ctx_mut());
    rewriter.insert(new);

    for region in state.regions {
        if let Some(terminator) = terminator_of(rewriter.ctx(), region) {
            let values = select(terminator.operands(rewriter.ctx()), kept);
            rewriter.modify(terminator, |ctx| terminator.set_operands(ctx, &values));
        }
    }
    let new_results = new.results(rewriter.ctx()).to_vec();
    for (old, new) in old_results.into_iter().zip(new_results) {
        rewriter.replace_all_uses(old, new);
    }
    rewriter.erase(op);
}

/// Drops the unused results of an op whose regions each yield one value for each result.
pub(super) fn drop_unused_results(rewriter: &mut Rewriter<'_>, op: Operation) -> bool {
    let ctx = rewriter.ctx();
    let kept: Vec<bool> = op.results(ctx).iter().map(|result| result.is_used(ctx)).collect();
    if !kept.contains(&false) {
        return false;
    }
    let operands = op.operands(ctx).to_vec();
    keep_results(rewriter, op, operands, &kept);
    true
}

pub(super) fn select(values: &[Value], kept: &[bool]) -> Vec<Value> {
    values.iter().zip(kept).filter(|(_, kept)| **kept).map(|(&value, _)| value).collect()
}
