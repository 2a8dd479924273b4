//! Which results share the device buffer of an operand, and which operands an op writes or frees.

use ttnn_ir::{Context, Effect, Operation, Use};
use ttnn_ops::ttnn::{
    Conv2dOp, ConvTranspose2dOp, DistributedRMSNormOp, PadOp, PermuteOp, PointToPointOp, RepeatOp, ReshapeOp,
};

use super::program::{Home, Slots};
use crate::target::TensorSpec;
use crate::target::memory::{MemoryKind, Spread};

/// Whether the op returns its first operand's buffer with the same contents.
pub(crate) fn is_view(ctx: &Context, op: Operation, operands: &[TensorSpec], results: &[TensorSpec]) -> bool {
    let ([input], [result]) = (operands, results) else { return false };
    if !same_storage(input, result) || !input.on_device() {
        return false;
    }
    let (from, to) = (input.shape(), result.shape());
    if op.is::<ReshapeOp>(ctx) {
        // Rows must keep their length, and no matrix may gain or lose padding.
        let height = |shape: &[usize]| shape.iter().rev().nth(1).map_or(1, |&height| height as u64);
        let tile_height = input.paging().tile.map_or(1, |tile| tile[0]);
        from.iter().product::<usize>() == to.iter().product::<usize>()
            && from.last().unwrap_or(&1) == to.last().unwrap_or(&1)
            && (height(from) == height(to) || [from, to].iter().all(|shape| height(shape).is_multiple_of(tile_height)))
    } else if let Some(permute) = op.cast::<PermuteOp>(ctx) {
        let fixed = from.len().saturating_sub(if input.is_tiled() { 2 } else { 1 });
        let stays = |(dim, &source): (usize, &i64)| source == dim as i64 || (dim < fixed && from.get(dim) == Some(&1));
        from == to && permute.permutation(ctx).iter().enumerate().all(stays)
    } else if let Some(pad) = op.cast::<PadOp>(ctx) {
        from == to && pad.padding(ctx).iter().all(|&amount| amount == 0)
    } else {
        op.is::<RepeatOp>(ctx) && from == to
    }
}

fn same_storage(a: &TensorSpec, b: &TensorSpec) -> bool {
    let is_sharded = |spec: &TensorSpec| spec.paging().spread != Spread::Interleaved;
    a.dtype() == b.dtype()
        && a.memory() == b.memory()
        && a.paging().tile == b.paging().tile
        && is_sharded(a) == is_sharded(b)
}

/// Where each result lives. Empty if each gets a buffer of its own.
pub(crate) fn homes(ctx: &Context, op: Operation, operands: &[TensorSpec], results: &[TensorSpec]) -> Box<[Home]> {
    let fits = |operand: usize, result: &TensorSpec| {
        operands.get(operand).is_some_and(|spec| {
            same_storage(spec, result) && spec.footprint().bytes_per_bank == result.footprint().bytes_per_bank
        })
    };
    match results {
        [result] if op.is::<PointToPointOp>(ctx) && fits(1, result) && operands[1].holds_same_data(result) => {
            Box::new([Home::Operand(1)])
        }
        [result] if fits(0, result) && pads_within_tiles(ctx, op, &operands[0], result) => Box::new([Home::Within(0)]),
        _ => {
            let home = |(operand, result)| if fits(operand, result) { Home::Within(operand) } else { Home::OwnBuffer };
            op.dps_inits(ctx).into_iter().map(Use::index).zip(results).map(home).collect()
        }
    }
}

fn pads_within_tiles(ctx: &Context, op: Operation, input: &TensorSpec, result: &TensorSpec) -> bool {
    op.cast::<PadOp>(ctx).is_some_and(|pad| {
        input.is_tiled()
            && pad.padding(ctx).iter().step_by(2).all(|&before| before == 0)
            && input.paging().padded_matrix(input.shape()) == result.paging().padded_matrix(result.shape())
    })
}

/// A convolution with `deallocate_activation` frees its input if that is in L1.
pub(crate) fn consumed(ctx: &Context, op: Operation, operands: &[TensorSpec]) -> Option<usize> {
    let config = match op.cast::<Conv2dOp>(ctx) {
        Some(conv) => conv.conv2d_config(ctx),
        None => op.cast::<ConvTranspose2dOp>(ctx)?.conv2d_config(ctx),
    };
    (config?.deallocate_activation? && operands.first()?.memory() == Some(MemoryKind::L1)).then_some(0)
}

/// The indices of the operands with a write effect.
pub(crate) fn written(ctx: &Context, op: Operation) -> Slots {
    // tt-mlir declares no effect on the residual, which is the third group of operands, but the kernel writes it.
    if op.is::<DistributedRMSNormOp>(ctx) {
        return op.operand_span(ctx, 2).collect();
    }
    let groups = op.info(ctx).into_iter().flat_map(|info| info.operands()).enumerate();
    groups
        .filter(|(_, group)| group.effects().contains(&Effect::Write))
        .flat_map(|(index, _)| op.operand_span(ctx, index))
        .collect()
}
