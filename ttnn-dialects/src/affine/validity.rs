//! Which values can be the dimensions and symbols of an affine function.

use std::collections::HashSet;

use ttnn_ir::builtin::IndexType;
use ttnn_ir::prelude::*;
use ttnn_ir::traits::{AffineScope, IsolatedFromAbove};

use super::{ApplyOp, DelinearizeIndexOp, ForOp, LinearizeIndexOp, ParallelOp};
use crate::indexing::{Bound, named_dimension};
use crate::memref;

/// What decides whether a value is valid.
enum Verdict {
    Valid,
    Invalid,
    /// It is if all of these are.
    RestsOn(Vec<Value>),
}

/// Follows `judge` from `value` without recursion, and looks at each value once.
fn holds(ctx: &Context, value: Value, judge: impl Fn(Value) -> Verdict) -> bool {
    let mut seen = HashSet::new();
    let mut pending = Vec::new();
    let mut next = Some(value);
    while let Some(value) = next {
        if !value.ty(ctx).is::<IndexType>(ctx) {
            return false;
        }
        match judge(value) {
            Verdict::Valid => {}
            Verdict::Invalid => return false,
            Verdict::RestsOn(others) => pending.extend(others.into_iter().filter(|&other| seen.insert(other))),
        }
        next = pending.pop();
    }
    true
}

fn region_of(ctx: &Context, op: Operation) -> Option<Region> {
    op.block(ctx)?.region(ctx)
}

/// The region of the closest `AffineScope` around `op`.
fn scope_of(ctx: &Context, op: Operation) -> Option<Region> {
    let is_in_scope =
        |inner: &Operation| inner.parent_op(ctx).is_some_and(|parent| parent.has_trait::<AffineScope>(ctx));
    region_of(ctx, std::iter::once(op).chain(op.ancestors(ctx)).find(is_in_scope)?)
}

/// Whether `value` is defined directly in `scope`, or around it.
fn is_fixed_in(ctx: &Context, scope: Option<Region>, value: Value) -> bool {
    let home = value.block(ctx).and_then(|block| block.region(ctx));
    let outer =
        |region: &Region| region_of(ctx, region.parent_op(ctx).filter(|op| !op.has_trait::<IsolatedFromAbove>(ctx))?);
    std::iter::successors(scope, outer).any(|region| Some(region) == home)
}

fn is_top_level(ctx: &Context, value: Value) -> bool {
    value.block(ctx).and_then(|block| block.parent_op(ctx)).is_some_and(|parent| parent.has_trait::<AffineScope>(ctx))
}

/// The verdict on the size that a `memref.dim` or a `tensor.dim` gives.
fn judge_size(ctx: &Context, mut source: Value, index: Value) -> Verdict {
    if is_top_level(ctx, source) {
        return Verdict::Valid;
    }
    while let Some(cast) = source.defined_by::<memref::CastOp>(ctx) {
        source = *cast.source(ctx);
    }
    let size = named_dimension(ctx, source, index)
        .and_then(|(dimension, _)| memref::stated_sizes(ctx, source)?.get(dimension).copied());
    match size {
        Some(Bound::Constant(_)) => Verdict::Valid,
        Some(Bound::Value(size)) => Verdict::RestsOn(vec![size]),
        None => Verdict::Invalid,
    }
}

fn is_symbol_in(ctx: &Context, scope: Option<Region>, value: Value) -> bool {
    holds(ctx, value, |value| {
        if is_fixed_in(ctx, scope, value) {
            return Verdict::Valid;
        }
        let Some(op) = value.defining_op(ctx) else { return Verdict::Invalid };
        match (op.name(ctx), op.operands(ctx)) {
            // By name, since `tensor` is a feature of its own.
            ("memref.dim" | "tensor.dim", &[source, index]) => judge_size(ctx, source, index),
            (_, operands) if op.is_pure(ctx) => Verdict::RestsOn(operands.to_vec()),
            _ => Verdict::Invalid,
        }
    })
}

fn is_induction_variable(ctx: &Context, value: Value) -> bool {
    let Some(owner) = value.block(ctx).and_then(|block| block.parent_op(ctx)) else { return false };
    value.defining_op(ctx).is_none()
        && (owner.is::<ParallelOp>(ctx) || (owner.is::<ForOp>(ctx) && value.index(ctx) == 0))
}

/// Whether `value` can be a symbol of the affine op `user`: it is an index that is defined at the top level of the
/// affine scope or around it, the size of a memref or a tensor that is, or the result of a pure op on such values.
pub fn is_valid_symbol(ctx: &Context, user: Operation, value: Value) -> bool {
    is_symbol_in(ctx, scope_of(ctx, user), value)
}

/// Whether `value` can be a dimension of the affine op `user`: it is a valid symbol, the induction variable of an affine
/// loop, or what `affine.apply` or a linearization makes of such values.
pub fn is_valid_dimension(ctx: &Context, user: Operation, value: Value) -> bool {
    let scope = scope_of(ctx, user);
    let is_affine =
        |op: &Operation| op.is::<ApplyOp>(ctx) || op.is::<DelinearizeIndexOp>(ctx) || op.is::<LinearizeIndexOp>(ctx);
    holds(ctx, value, |value| {
        if is_induction_variable(ctx, value) || is_fixed_in(ctx, scope, value) {
            return Verdict::Valid;
        }
        match value.defining_op(ctx).filter(is_affine) {
            Some(op) => Verdict::RestsOn(op.operands(ctx).to_vec()),
            None if is_symbol_in(ctx, scope, value) => Verdict::Valid,
            None => Verdict::Invalid,
        }
    })
}

pub(super) fn verify_count(dims: u32, symbols: u32, values: &[Value]) -> Result<(), Diagnostic> {
    let expected = dims as usize + symbols as usize;
    ensure!(
        values.len() == expected,
        "has {dims} dimensions and {symbols} symbols, but {} operands for them",
        values.len()
    );
    Ok(())
}

/// Checks that the first `dims` of `values` are dimensions for `op`, and the others symbols.
pub(super) fn verify_roles(ctx: &Context, op: Operation, dims: usize, values: &[Value]) -> Result<(), Diagnostic> {
    for (position, &value) in values.iter().enumerate() {
        let error = if position < dims && !is_valid_dimension(ctx, op, value) {
            "uses a value as an affine dimension that is no symbol, and no affine function of the loops around it"
        } else if position >= dims && !is_valid_symbol(ctx, op, value) {
            "uses a value as an affine symbol that is no index, or may change within its affine scope"
        } else {
            continue;
        };
        let origin = value.defining_op(ctx).map_or_else(|| value.location(ctx), |op| op.origin(ctx));
        return Err(Diagnostic::error(error).with_note(Diagnostic::note("the value is defined here").at(ctx, origin)));
    }
    Ok(())
}
