//! Accesses through affine maps as accesses at plain indices.

use ttnn_ir::builtin::AffineMap;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::expressions::results;
use crate::affine::{DmaPosition, DmaStartOp, DmaWaitOp, LoadOp, PrefetchOp, StoreOp};
use crate::memref;

pub(super) fn load(op: LoadOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let map = op.map(rewriter.ctx()).clone();
    let ty = op.result(rewriter.ctx()).ty(rewriter.ctx());
    let indices = results(rewriter, &map, &operands[1..]);
    let new = memref::LoadOp::builder().memref(operands[0]).indices(indices).result(ty).build(rewriter);
    rewriter.replace(op, [new])
}

pub(super) fn store(op: StoreOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let map = op.map(rewriter.ctx()).clone();
    let indices = results(rewriter, &map, &operands[2..]);
    let new = memref::StoreOp::builder().value(operands[0]).memref(operands[1]).indices(indices).build(rewriter);
    rewriter.replace_with_op(op, new)
}

pub(super) fn prefetch(op: PrefetchOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let map = op.map(rewriter.ctx()).clone();
    let indices = results(rewriter, &map, &operands[1..]);
    let ctx = rewriter.ctx();
    let new = memref::PrefetchOp::builder()
        .memref(operands[0])
        .indices(indices)
        .is_write(op.is_write(ctx))
        .locality(op.locality(ctx))
        .is_data_cache(op.is_data_cache(ctx))
        .build(rewriter);
    rewriter.replace_with_op(op, new)
}

/// A [`DmaPosition`] that does not borrow the context.
struct Position {
    memref: Value,
    map: AffineMap,
    operands: Vec<Value>,
}

impl Position {
    fn of(position: &DmaPosition<'_>) -> Self {
        Self { memref: position.memref, map: position.map.clone(), operands: position.indices.to_vec() }
    }

    /// The memref, followed by its indices.
    fn evaluate(&self, b: &mut Builder<'_>) -> Vec<Value> {
        [vec![self.memref], results(b, &self.map, &self.operands)].concat()
    }
}

pub(super) fn dma_start(op: DmaStartOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some((positions, rest)) = op.positions(rewriter.ctx()) else { return false };
    let positions: Vec<Position> = positions.iter().map(Position::of).collect();
    let rest = rest.to_vec();
    let (count, stride) = rest.split_at(1);
    let [source, target, tag] = [0, 1, 2].map(|index| positions[index].evaluate(rewriter));
    let new = memref::DmaStartOp::build(rewriter, [&source[..], &target[..], count, &tag[..], stride].concat());
    rewriter.replace_with_op(op, new)
}

pub(super) fn dma_wait(op: DmaWaitOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some((positions, &[count])) = op.positions(rewriter.ctx()) else { return false };
    let tag = Position::of(&positions[0]);
    let indices = results(rewriter, &tag.map, &tag.operands);
    let new = memref::DmaWaitOp::builder().tag(tag.memref).indices(indices).count(count).build(rewriter);
    rewriter.replace_with_op(op, new)
}
