//! The values of affine functions.

use ttnn_ir::builtin::{AffineExpr, AffineMap, AffineMapAttr, IndexType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::directives::{parse_dims_and_symbols, print_dims_and_symbols};

use super::maps::{composed, evaluated};
use super::validity::verify_count;
use super::{is_valid_dimension, is_valid_symbol};
use crate::indexing::index_constant;

/// The one result of `map`.
#[derive(OpDef)]
#[ttnn_op(
    name = "affine.apply",
    traits(Pure),
    format = "$map `` custom<DimsAndSymbols>(ref($map), $operands) attr-dict"
)]
pub struct Apply {
    pub map: AffineMapAttr,
    /// Its dimensions, and then its symbols.
    pub operands: Vec<Operand<IndexType>>,
    pub result: OpResult<IndexType>,
}

/// The least of the results of `map`.
#[derive(OpDef)]
#[ttnn_op(name = "affine.min", traits(Pure), format = "$map `` custom<DimsAndSymbols>(ref($map), $operands) attr-dict")]
pub struct Min {
    pub map: AffineMapAttr,
    /// Its dimensions, and then its symbols.
    pub operands: Vec<Operand<IndexType>>,
    pub result: OpResult<IndexType>,
}

/// The greatest of the results of `map`.
#[derive(OpDef)]
#[ttnn_op(name = "affine.max", traits(Pure), format = "$map `` custom<DimsAndSymbols>(ref($map), $operands) attr-dict")]
pub struct Max {
    pub map: AffineMapAttr,
    /// Its dimensions, and then its symbols.
    pub operands: Vec<Operand<IndexType>>,
    pub result: OpResult<IndexType>,
}

impl Verify for ApplyOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let map = self.map(ctx);
        verify_count(map.num_dims(), map.num_symbols(), self.operands(ctx))?;
        ensure!(map.results().len() == 1, "needs a map with one result, but has {}", map.results().len());
        // Outside affine code any index will do, so only what is known to vary is refused.
        let varies =
            |&value: &Value| !is_valid_symbol(ctx, self.into(), value) && is_valid_dimension(ctx, self.into(), value);
        ensure!(
            !self.operands(ctx)[map.num_dims() as usize..].iter().any(varies),
            "uses an affine dimension as a symbol"
        );
        Ok(())
    }
}

fn verify_extremum(map: &AffineMap, values: &[Value]) -> Result<(), Diagnostic> {
    ensure!(!map.results().is_empty(), "needs a map with at least one result");
    verify_count(map.num_dims(), map.num_symbols(), values)
}

impl Verify for MinOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_extremum(self.map(ctx), self.operands(ctx))
    }
}

impl Verify for MaxOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_extremum(self.map(ctx), self.operands(ctx))
    }
}

/// The result that `choose` prefers among those of `map`, if it is a constant or one of `values`.
fn fold_choice(ctx: &Context, map: &AffineMap, values: &[Value], choose: fn(i64, i64) -> i64) -> Option<Folded> {
    match *map.results() {
        [AffineExpr::Dim(position)] => Some(Folded::Value(values[position as usize])),
        [AffineExpr::Symbol(position)] => Some(Folded::Value(values[(map.num_dims() + position) as usize])),
        _ => Some(index_constant(ctx, evaluated(ctx, map, values)?.into_iter().reduce(choose)?)),
    }
}

impl Fold for ApplyOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        fold_choice(ctx, self.map(ctx), self.operands(ctx), i64::min)
    }
}

impl Fold for MinOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        fold_choice(ctx, self.map(ctx), self.operands(ctx), i64::min)
    }
}

impl Fold for MaxOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        fold_choice(ctx, self.map(ctx), self.operands(ctx), i64::max)
    }
}

/// Composes the attribute `map` of `op` with what it is applied to: the operands from `first` on.
pub(super) fn compose_map(rewriter: &mut Rewriter<'_>, op: Operation, first: usize) -> bool {
    let ctx = rewriter.ctx();
    let Some(map) = op.attr(ctx, "map").and_then(|attr| attr.cast::<AffineMapAttr>(ctx)) else { return false };
    let (leading, values) = op.operands(ctx).split_at(first);
    let Some((map, values)) = composed(ctx, op, map.value(ctx), values) else { return false };
    let map = AffineMapAttr::get(ctx, &map);
    let operands = [leading, &values].concat();
    rewriter.modify(op, |ctx| {
        op.set_attr(ctx, "map", map);
        op.set_operands(ctx, &operands);
    });
    true
}

impl Canonicalize for ApplyOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        compose_map(rewriter, self.into(), 0)
    }
}

impl Canonicalize for MinOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        compose_map(rewriter, self.into(), 0)
    }
}

impl Canonicalize for MaxOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        compose_map(rewriter, self.into(), 0)
    }
}
