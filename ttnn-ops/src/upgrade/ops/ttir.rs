//! Older TTIR, in which each op had a destination operand for each result.

use ttnn_ir::builtin::DenseI32ArrayAttr;
use ttnn_ir::{Arity, AttrHandle, Context, Diagnostic, Op, OpInfo, Operation, OperationState, Value};

use super::Site;
use super::signatures::SEGMENTS;
use crate::ttir::{
    EmptyOp, FillCacheOp, PagedFillCacheOp, PagedUpdateCacheOp, ScaledDotProductAttentionOp, TTLangOp, UpdateCacheOp,
};

/// No op read its destinations.
pub(super) fn destinations(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let Some(info) = site.op.info(site.ctx) else { return Ok(false) };
    let has_them_today = info == TTLangOp::INFO || info.operands().iter().any(|field| field.name() == "output");
    if info.dialect() != "ttir" || has_them_today {
        return Ok(false);
    }
    let count = site.op.results(site.ctx).len();
    let Some(kept) = site.operands().len().checked_sub(count) else { return Ok(false) };
    let dropped = site.operands()[kept..].to_vec();
    if count == 0 || !are_destinations(site, info, kept, &dropped) {
        return Ok(false);
    }

    if let Some(sizes) = site.get::<DenseI32ArrayAttr>(SEGMENTS) {
        let sizes = sizes.value(site.ctx)[..info.operands().len()].to_vec();
        site.set(SEGMENTS, |ctx| DenseI32ArrayAttr::get(ctx, &sizes));
    }
    site.edit_operands(|operands| operands.truncate(kept));
    let makers: Vec<_> = dropped.iter().filter_map(|&destination| empty_of(site.ctx, destination)).collect();
    for empty in makers {
        // One tensor may have been the destination of two results.
        if !empty.is_erased(site.ctx) && !empty.results(site.ctx)[0].is_used(site.ctx) {
            empty.erase(site.ctx);
        }
    }
    Ok(true)
}

/// Whether the operands after the first `kept`, which are `last`, cannot be operands of today's op.
fn are_destinations(site: &Site<'_>, info: &OpInfo, kept: usize, last: &[Value]) -> bool {
    let ctx = &*site.ctx;
    let fields = info.operands();
    let required = fields.iter().filter(|field| field.arity() == Arity::Single).count();
    let have_result_types =
        last.iter().zip(site.op.results(ctx)).all(|(operand, result)| operand.ty(ctx) == result.ty(ctx));
    if kept < required.max(1) || !have_result_types {
        return false;
    }
    if let Some(sizes) = site.get::<DenseI32ArrayAttr>(SEGMENTS) {
        return sizes.value(ctx).len() == fields.len() + last.len();
    }
    // Where today's op could take one more operand, such as a bias, only an undefined tensor is surely a destination.
    let is_variadic = fields.iter().any(|field| field.arity() == Arity::Variadic);
    let are_too_many = !is_variadic && kept + last.len() > fields.len();
    are_too_many || last.iter().all(|&operand| empty_of(ctx, operand).is_some())
}

fn empty_of(ctx: &Context, value: Value) -> Option<Operation> {
    value
        .defining_op(ctx)
        .filter(|op| op.is::<EmptyOp>(ctx) && op.results(ctx).len() == 1 && op.regions(ctx).is_empty())
}

/// The op had one optional operand, and so no sizes, before it gained `attention_sink`.
pub(super) fn attention_segments(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if !site.op.is::<ScaledDotProductAttentionOp>(site.ctx) || site.op.attr(site.ctx, SEGMENTS).is_some() {
        return Ok(false);
    }
    let masks = match site.operands().len() {
        3 => 0,
        4 => 1,
        _ => return Ok(false),
    };
    site.set(SEGMENTS, |ctx| DenseI32ArrayAttr::get(ctx, &[1, 1, 1, masks, 0]));
    Ok(true)
}

/// An update of a cache gave the cache as its result. Today it has none.
pub(super) fn cache_result(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let updates = [FillCacheOp::INFO, UpdateCacheOp::INFO, PagedFillCacheOp::INFO, PagedUpdateCacheOp::INFO];
    let Some(info) = site.op.info(site.ctx).filter(|info| updates.contains(info)) else { return Ok(false) };
    let (&[cache, ..], &[result]) = (site.operands(), site.op.results(site.ctx)) else { return Ok(false) };
    if cache == result || cache.ty(site.ctx) != result.ty(site.ctx) {
        return Ok(false);
    }
    let ctx = &mut *site.ctx;
    let old = site.op;
    let mut state = OperationState::new(old.operation_name(ctx), old.location(ctx));
    state.operands.extend(old.operands(ctx));
    state.attributes.extend(old.discardable_attrs(ctx));
    let new = state.create(ctx);
    for attribute in info.attributes() {
        if let Some(value) = old.attr(ctx, attribute.name()) {
            new.set_attr(ctx, attribute.name(), value);
        }
    }
    new.set_origin(ctx, old.origin(ctx));
    new.move_before(ctx, old);
    site.replace_with(cache);
    site.op = new;
    Ok(true)
}
