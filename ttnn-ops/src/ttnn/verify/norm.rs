//! Normalizations.

use super::mesh_axis;
use crate::check::{Checked, Number, Real, Tensor, each_given, verifier};
use crate::ttcore::Tile;
use crate::ttnn::*;

/// Each row of `input` gives a row of `result`, and each weight and bias has one number for each column.
fn normalizes_rows(input: Tensor<'_>, affine: [Option<Tensor<'_>>; 2], result: Tensor<'_>) -> Checked {
    result.same_shape(input)?;
    let row = &input.shape[input.shape.len().saturating_sub(1)..];
    each_given(&affine, |parameter| parameter.has_shape(row))
}

fn residual_fits(residual: Option<Tensor<'_>>, input: Tensor<'_>) -> Checked {
    residual.map_or(Ok(()), |residual| residual.same_shape(input))
}

fn spans_chips(cluster_axis: Number, epsilon: Real) -> Checked {
    mesh_axis(cluster_axis)?;
    epsilon.positive()
}

/// `result` has a row of statistics for each row of `input`.
fn summarizes_rows(input: Tensor<'_>, result: Tensor<'_>) -> Checked {
    input.rank().at_least(2)?;
    result.rank().equals(input.rank())?;
    (0..input.shape.len() - 1).try_for_each(|axis| result.dim(axis).equals(input.dim(axis)))
}

verifier!(LayerNormOp | RMSNormOp, |input, weight, bias, result| normalizes_rows(input, [weight, bias], result));

verifier!(DitRMSNormUnaryFusedOp, |input, weight, bias, residual_input, result| {
    residual_fits(residual_input, input)?;
    normalizes_rows(input, [weight, bias], result)
});

verifier!(DistributedLayerNormOp, |input, weight, bias, residual, cluster_axis, epsilon, result| {
    spans_chips(cluster_axis, epsilon)?;
    residual_fits(residual, input)?;
    normalizes_rows(input, [weight, bias], result)
});

verifier!(DistributedRMSNormOp, |input, weight, residual, cluster_axis, epsilon, result| {
    spans_chips(cluster_axis, epsilon)?;
    residual_fits(residual, input)?;
    if let Some(weight) = weight {
        // The device wants the weight folded into rows of one tile, so any shape will do.
        let [columns] = input.last_dims()?;
        weight.element_count()?.equals(columns)?;
    }
    result.same_shape(input)
});

verifier!(RMSNormPreAllGatherOp, |input, residual, result| {
    residual_fits(residual, input)?;
    summarizes_rows(input, result)
});

verifier!(LayerNormPreAllGatherOp, |input, residual_input, result| {
    residual_fits(residual_input, input)?;
    summarizes_rows(input, result)?;
    let [width] = result.last_dims()?;
    width.equals(2 * Tile::SIDE)
});

verifier!(LayerNormPostAllGatherOp, |input, stats, weight, bias, result| {
    input.rank().at_least(2)?;
    stats.rank().at_least(2)?;
    normalizes_rows(input, [weight, bias], result)
});

verifier!(BatchNormInferenceOp | BatchNormTrainingOp, |input, running_mean, running_var, weight, bias| {
    each_given(&[Some(input), running_mean, running_var, weight, bias], |tensor| tensor.rank().equals(4))
});

verifier!(GroupNormOp, |input, input_mask, weight, bias, num_groups, result| {
    let [_, height, _, channels] = input.dims()?;
    height.equals(1)?;
    num_groups.positive()?;
    channels.multiple_of(num_groups)?;
    if input_mask.is_some() {
        channels.multiple_of(Tile::SIDE)?;
    }
    for parameter in [weight, bias].into_iter().flatten() {
        parameter.rank().either(1, 4)?;
        // It is a vector, or one that is folded into rows of one tile.
        if let [_, _, rows, _] = *parameter.shape {
            parameter.has_shape(&[1, 1, rows, Tile::SIDE])?;
        }
        parameter.element_count()?.equals(channels)?;
    }
    result.same_shape(input)
});
