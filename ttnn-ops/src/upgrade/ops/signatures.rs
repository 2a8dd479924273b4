//! Ops that changed their name, their operands, or the way that those are grouped.

use ttnn_ir::builtin::{BoolAttr, DenseI32ArrayAttr};
use ttnn_ir::{AttrHandle, Diagnostic, Op};

use super::Site;
use crate::ttcore::{ReduceType, ReduceTypeAttr};
use crate::ttnn::{
    BatchNormInferenceOp, BatchNormTrainingOp, CoreRangeSet, CoreRangeSetAttr, CumSumOp, PowTensorOp, TensorLayout,
    ToTensorSpecOp, TypecastOp,
};

pub(super) const SEGMENTS: &str = "operandSegmentSizes";

pub(super) fn rename(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let name = match site.name() {
        "pow" => PowTensorOp::NAME,
        "to_dtype" => TypecastOp::NAME,
        "moreh_cumsum" => CumSumOp::NAME,
        "batch_norm" => {
            if site.take("training") == Some(BoolAttr::get(site.ctx, true).into()) {
                BatchNormTrainingOp::NAME
            } else {
                // Only training reads it.
                site.take("momentum");
                BatchNormInferenceOp::NAME
            }
        }
        "moe_compute" if site.op.results(site.ctx).len() > 1 => {
            return Err(site.refuse("it returned the experts' outputs uncombined, which no op does today"));
        }
        _ => return Ok(false),
    };
    site.rename(name);
    Ok(true)
}

pub(super) fn scatter(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    const REDUCTION: &str = "scatter_reduce_type";
    if site.name() != "scatter" || site.op.attr(site.ctx, REDUCTION).is_some() {
        return Ok(false);
    }
    if site.operands().len() == 2 {
        return Err(site.refuse("it has no indices, and the elementwise form of this op has no counterpart today"));
    }
    // That is how tt-mlir says "overwrite".
    site.set(REDUCTION, |ctx| ReduceTypeAttr::get(ctx, ReduceType::Invalid));
    Ok(true)
}

pub(super) fn semaphore(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if site.name() != "create_global_semaphore" || !site.operands().is_empty() {
        return Ok(false);
    }
    let Some(range) = site.take("core_range").and_then(|range| range.cast(site.ctx)) else { return Ok(false) };
    site.set("core_range_set", |ctx| CoreRangeSetAttr::get(ctx, &CoreRangeSet { core_ranges: vec![range] }));
    let device = site.device();
    site.edit_operands(|operands| operands.push(device));
    Ok(true)
}

/// Neither op read its destination.
pub(super) fn destination(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    match (site.name(), site.operands().len()) {
        ("embedding_bw", 4) => site.edit_operands(|operands| operands.truncate(3)),
        ("leaky_relu", 2..) => {
            let Some(sizes) = site.take(SEGMENTS) else { return Ok(false) };
            if sizes != DenseI32ArrayAttr::get(site.ctx, &[1, 1]).into() || site.operands().len() != 2 {
                return Err(site.refuse("today's op has one input, and it never ran with more"));
            }
            site.edit_operands(|operands| operands.truncate(1));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// Each of these ops gained a group of operands, which is empty in old text.
pub(super) fn segments(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if site.op.info(site.ctx).and_then(|info| info.attributes().last()).is_none_or(|last| last.name() != SEGMENTS) {
        return Ok(false);
    }
    let Ok(count) = i32::try_from(site.operands().len()) else { return Ok(false) };
    let stated = site.get::<DenseI32ArrayAttr>(SEGMENTS).map(|sizes| sizes.value(site.ctx));
    let sizes = match (site.name(), stated, count) {
        ("scaled_dot_product_attention", None, 3 | 4) => vec![1, 1, 1, count - 3, 0],
        ("all_to_all_dispatch_metadata", None, 4) => vec![1, 1, 1, 1, 0, 0, 0, 0],
        ("generic", None, _) => vec![count, 0],
        ("capture_or_execute_trace", None, 1..) => vec![1, count - 1, 0],
        ("distributed_rms_norm", Some(&[input, weight, residual, stats, device]), _) => {
            vec![input, weight, residual, stats, 0, device]
        }
        _ => return Ok(false),
    };
    site.set(SEGMENTS, |ctx| DenseI32ArrayAttr::get(ctx, &sizes));
    Ok(true)
}

pub(super) fn general_to_layout(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let place = |tensor: Option<(_, _)>| {
        let layout = TensorLayout::of(site.ctx, tensor?.1)?;
        Some((layout.buffer_type, layout.memory_layout, layout.grid_shape))
    };
    let moves = site.name() == "to_layout"
        && place(site.operand(0)).zip(place(site.result())).is_some_and(|(from, to)| from != to);
    if moves {
        site.rename(ToTensorSpecOp::NAME);
    }
    Ok(moves)
}
