//! Normalizations. Each scales its result by `weight` and shifts it by `bias`, where those are given, and adds
//! `epsilon` to the variance.

use ttnn_ir::builtin::{BoolAttr, F32Attr, I64Attr, RankedTensorType, StringAttr, Ui32Attr};
use ttnn_ir::prelude::*;

use super::collective::mesh_axis;
use crate::check::{Checked, Number, Real, Size, Tensor, each_given, verifier};
use crate::rules::{BufferRule, Buffers, Output, ShapeRule, shape_rule};
use crate::ttcore::{Tile, TopologyAttr};
use crate::ttnn::traits::{CheckTileType, Distributed};
use crate::ttnn::{
    DeviceComputeKernelConfigAttr, DeviceType, GlobalSemaphoreType, LayerNormShardedMultiCoreProgramConfigAttr,
    MemoryConfigAttr,
};

ops![
    LayerNormOp,
    RMSNormOp,
    DitRMSNormUnaryFusedOp,
    GroupNormOp,
    BatchNormInferenceOp,
    BatchNormTrainingOp,
    DistributedLayerNormOp,
    DistributedRMSNormOp,
    LayerNormPreAllGatherOp,
    LayerNormPostAllGatherOp,
    RMSNormPreAllGatherOp
];

/// Gives each row mean 0 and variance 1.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.layer_norm", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct LayerNorm {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = 1e-12)]
    pub epsilon: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Divides each row by its root mean square.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rms_norm", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct RMSNorm {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = 1e-12)]
    pub epsilon: F32Attr,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(LayerNormOp | RMSNormOp, |input| Output::like(input));

verifier!(LayerNormOp | RMSNormOp, |input, weight, bias, result| normalizes_rows(input, [weight, bias], result));

/// An `rms_norm` of `input + residual_input` and an activation, in one pass.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.dit_rms_norm_unary_fused", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct DitRMSNormUnaryFused {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    pub residual_input: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = 1e-5)]
    pub epsilon: F32Attr,
    /// The name of a function that is applied to the result, such as `"silu"`.
    pub activation: Option<StringAttr>,
    pub memory_config: Option<MemoryConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(DitRMSNormUnaryFusedOp, |input| Output::like(input));

verifier!(DitRMSNormUnaryFusedOp, |input, weight, bias, residual_input, result| {
    residual_fits(residual_input, input)?;
    normalizes_rows(input, [weight, bias], result)
});

/// Gives mean 0 and variance 1 to each group of channels of each image.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.group_norm", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct GroupNorm {
    /// `[batch, 1, pixels, channels]`.
    pub input: Operand<RankedTensorType>,
    /// Marks, for the device, the columns of a tile that belong to each group.
    pub input_mask: Option<Operand<RankedTensorType>>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    pub num_groups: I64Attr,
    #[ttnn_op(default = 1e-12)]
    pub epsilon: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(GroupNormOp, |input| {
    input.not_empty()?;
    Output::like(input)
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

/// Normalizes each channel of a `[N, C, H, W]` tensor with a stored mean and variance. Those, `weight` and `bias` are
/// `[1, C, 1, 1]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.batch_norm_inference", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct BatchNormInference {
    pub input: Operand<RankedTensorType>,
    pub running_mean: Option<Operand<RankedTensorType>>,
    pub running_var: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = 1e-5)]
    pub epsilon: F32Attr,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(BatchNormInferenceOp, |input, running_mean, running_var, weight, bias| {
    ensure!(running_mean.is_some() && running_var.is_some(), "needs both `running_mean` and `running_var`");
    normalizes_channels(input, 1.into(), &[running_mean, running_var, weight, bias])?
});

/// Normalizes each channel of a `[N, C, H, W]` tensor with the batch's own mean and variance, and moves the stored ones
/// towards them.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.batch_norm_training", traits(CheckTileType), rules(ShapeRule))]
pub struct BatchNormTraining {
    pub input: Operand<RankedTensorType>,
    #[ttnn_op(effect = Write)]
    pub running_mean: Option<Operand<RankedTensorType>>,
    #[ttnn_op(effect = Write)]
    pub running_var: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = 1e-5)]
    pub epsilon: F32Attr,
    /// The share that this batch gets in `running_mean` and `running_var`.
    #[ttnn_op(default = 0.1)]
    pub momentum: F32Attr,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(BatchNormTrainingOp, |input, running_mean, running_var, weight, bias| {
    normalizes_channels(input, 1.into(), &[running_mean, running_var, weight, bias])?
});

verifier!(BatchNormInferenceOp | BatchNormTrainingOp, |input, running_mean, running_var, weight, bias| {
    each_given(&[Some(input), running_mean, running_var, weight, bias], |tensor| tensor.rank().equals(4))
});

/// Each of `parameters` has a number for each channel of `input`, which lie along `dim`.
pub(crate) fn normalizes_channels(
    input: Tensor<'_>,
    dim: Number,
    parameters: &[Option<Tensor<'_>>],
) -> Checked<Output> {
    input.rank().at_least(2)?;
    input.not_empty()?;
    let channels = input.dim(dim.axis_of(input)?);
    each_given(parameters, |parameter| parameter.element_count()?.equals(channels))?;
    Ok(Output::like(input))
}

/// A `layer_norm` of `input + residual`, whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.distributed_layer_norm", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct DistributedLayerNorm {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    pub residual: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    /// The mesh axis along which the rows are split.
    pub cluster_axis: Ui32Attr,
    #[ttnn_op(default = 1e-5)]
    pub epsilon: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

verifier!(DistributedLayerNormOp, |input, weight, bias, residual, cluster_axis, epsilon, result| {
    splits_rows(cluster_axis, epsilon)?;
    residual_fits(residual, input)?;
    normalizes_rows(input, [weight, bias], result)
});

/// An `rms_norm` of `input + residual`, whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.distributed_rms_norm", traits(CheckTileType, Distributed), rules(ShapeRule, BufferRule))]
pub struct DistributedRMSNorm {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub residual: Option<Operand<RankedTensorType>>,
    /// Scratch space for the statistics that the chips exchange.
    pub stats: Option<Operand<RankedTensorType>>,
    pub semaphore: Option<Operand<GlobalSemaphoreType>>,
    pub device: Operand<DeviceType>,
    /// The mesh axis along which the rows are split.
    pub cluster_axis: Ui32Attr,
    #[ttnn_op(default = 1e-12)]
    pub epsilon: F32Attr,
    pub sub_device_id: Option<Ui32Attr>,
    pub num_links: Option<Ui32Attr>,
    pub topology: Option<TopologyAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub program_config: Option<LayerNormShardedMultiCoreProgramConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(DistributedLayerNormOp | DistributedRMSNormOp, |input| Output::like(input));

// The library leaves `input + residual` in the residual.
impl BufferRule for DistributedRMSNormOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        let index = 1 + usize::from(self.weight(ctx).is_some());
        if self.residual(ctx).is_some() { Buffers::writing(index) } else { Buffers::default() }
    }
}

verifier!(DistributedRMSNormOp, |input, weight, residual, cluster_axis, epsilon, result| {
    splits_rows(cluster_axis, epsilon)?;
    residual_fits(residual, input)?;
    if let Some(weight) = weight {
        // The device wants the weight folded into rows of one tile, so any shape will do.
        let [columns] = input.last_dims()?;
        weight.element_count()?.equals(columns)?;
    }
    result.same_shape(input)
});

/// The statistics of this chip's part of each row of `input + residual_input`, for `layer_norm_post_all_gather`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.layer_norm_pre_all_gather", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct LayerNormPreAllGather {
    pub input: Operand<RankedTensorType>,
    pub residual_input: Option<Operand<RankedTensorType>>,
    /// A table of reciprocals, which saves the device from dividing.
    pub recip: Option<Operand<RankedTensorType>>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub program_config: Option<LayerNormShardedMultiCoreProgramConfigAttr>,
    /// The shape of `input`, but two tiles wide.
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(LayerNormPreAllGatherOp, |input| statistics(input, 2 * Tile::SIDE)?);

verifier!(LayerNormPreAllGatherOp, |input, residual_input, result| {
    residual_fits(residual_input, input)?;
    summarizes_rows(input, result)?;
    let [width] = result.last_dims()?;
    width.equals(2 * Tile::SIDE)
});

/// Ends a `layer_norm` whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.layer_norm_post_all_gather", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct LayerNormPostAllGather {
    pub input: Operand<RankedTensorType>,
    /// Every chip's result of `layer_norm_pre_all_gather`, joined along the last dimension.
    pub stats: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = 1e-12)]
    pub epsilon: F32Attr,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub program_config: Option<LayerNormShardedMultiCoreProgramConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(LayerNormPostAllGatherOp, |input, stats| {
    let [_, columns] = stats.last_dims()?;
    columns.positive()?;
    columns.multiple_of(2 * Tile::SIDE)?;
    row_count(stats)?.equals(row_count(input)?)?;
    Output::like(input)
});

verifier!(LayerNormPostAllGatherOp, |input, stats, weight, bias, result| {
    input.rank().at_least(2)?;
    stats.rank().at_least(2)?;
    normalizes_rows(input, [weight, bias], result)
});

/// The sum of squares of this chip's part of each row of `input + residual`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rms_norm_pre_all_gather", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct RMSNormPreAllGather {
    pub input: Operand<RankedTensorType>,
    pub residual: Option<Operand<RankedTensorType>>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub program_config: Option<LayerNormShardedMultiCoreProgramConfigAttr>,
    pub use_2d_core_grid: Option<BoolAttr>,
    /// The shape of `input`, but one tile wide.
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RMSNormPreAllGatherOp, |input| statistics(input, Tile::SIDE)?);

verifier!(RMSNormPreAllGatherOp, |input, residual, result| {
    residual_fits(residual, input)?;
    summarizes_rows(input, result)
});

/// A row of `width` statistics for each row of `input`.
fn statistics(input: Tensor<'_>, width: i64) -> Checked<Output> {
    input.rank().at_least(2)?;
    Ok(Output::like(input).with_shape(&input.resized(input.shape.len() - 1, width)))
}

fn row_count(tensor: Tensor<'_>) -> Checked<Number> {
    let rows = Size::product(&tensor.shape[..tensor.shape.len().saturating_sub(1)])?;
    Ok(Number::measure("number of rows", tensor.name, usize::try_from(rows).unwrap_or(usize::MAX)))
}

/// Each row of `input` gives a row of `result`, and each weight and bias has one number for each column.
fn normalizes_rows(input: Tensor<'_>, affine: [Option<Tensor<'_>>; 2], result: Tensor<'_>) -> Checked {
    result.same_shape(input)?;
    let row = &input.shape[input.shape.len().saturating_sub(1)..];
    each_given(&affine, |parameter| parameter.has_shape(row))
}

pub(crate) fn residual_fits(residual: Option<Tensor<'_>>, input: Tensor<'_>) -> Checked {
    each_given(&[residual], |residual| residual.same_shape(input))
}

pub(crate) fn splits_rows(cluster_axis: Number, epsilon: Real) -> Checked {
    mesh_axis(cluster_axis)?;
    epsilon.positive()
}

/// `result` has a row of statistics for each row of `input`.
fn summarizes_rows(input: Tensor<'_>, result: Tensor<'_>) -> Checked {
    input.rank().at_least(2)?;
    result.rank().equals(input.rank())?;
    for axis in 0..input.shape.len() - 1 {
        result.dim(axis).equals(input.dim(axis))?;
    }
    Ok(())
}
