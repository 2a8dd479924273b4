//! Normalizations. Each scales its result by `weight` and shifts it by `bias`, where those are given, and adds
//! `epsilon` to the variance.

use ttnn_ir::builtin::{DenseI64ArrayAttr, F32Attr, I32Attr, I64Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Checked, Size, Tensor, each_given};
use crate::rules::{Output, ShapeRule, VerifyShapes, shape_rule};
use crate::ttnn::ops::norm::{normalizes_channels, residual_fits, splits_rows};

ops![
    LayerNormOp,
    RMSNormOp,
    GroupNormOp,
    BatchNormInferenceOp,
    BatchNormTrainingOp,
    DistributedLayerNormOp,
    DistributedRMSNormOp
];

op_family! {
    #[ttnn_op(traits(Pure, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub weight: Option<Operand<RankedTensorType>>,
        pub bias: Option<Operand<RankedTensorType>>,
        /// The last dimensions of `input`, which are normalized together. `weight` and `bias` have this shape.
        pub normalized_shape: DenseI64ArrayAttr,
        #[ttnn_op(default = 1e-5)]
        pub epsilon: F32Attr,
        pub result: OpResult<RankedTensorType>,
    }

    /// Gives each row mean 0 and variance 1.
    LayerNorm(name = "ttir.layer_norm");
    /// Divides each row by its root mean square.
    RMSNorm(name = "ttir.rms_norm");
}

shape_rule!(LayerNormOp | RMSNormOp, |input, weight, bias, normalized_shape| {
    let sizes = normalized_shape.values;
    ensure!(
        !sizes.is_empty() && input.shape.ends_with(sizes),
        "`normalized_shape` is {sizes:?}, expected the last sizes of `input`, which has shape {}",
        Size::list(input.shape)
    );
    each_given(&[weight, bias], |parameter| parameter.has_shape(sizes))?;
    Output::like(input)
});

/// Gives mean 0 and variance 1 to each group of channels of each image.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.group_norm", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct GroupNorm {
    pub input: Operand<RankedTensorType>,
    /// Marks, for the device, the columns of a tile that belong to each group. It changes no value.
    pub input_mask: Option<Operand<RankedTensorType>>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    pub num_groups: I64Attr,
    #[ttnn_op(default = 1e-12)]
    pub epsilon: F32Attr,
    #[ttnn_op(default = 3)]
    pub channel_dim: I64Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(GroupNormOp, |input, weight, bias, num_groups, channel_dim| {
    input.rank().at_least(4)?;
    channel_dim.positive()?;
    num_groups.positive()?;
    input.dim(channel_dim.axis_of(input)?).multiple_of(num_groups)?;
    normalizes_channels(input, channel_dim, &[weight, bias])?
});

/// Normalizes each channel with a stored mean and variance, then applies `scale` and `offset`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.batch_norm_inference", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct BatchNormInference {
    pub operand: Operand<RankedTensorType>,
    pub scale: Operand<RankedTensorType>,
    pub offset: Operand<RankedTensorType>,
    pub mean: Operand<RankedTensorType>,
    pub variance: Operand<RankedTensorType>,
    pub epsilon: F32Attr,
    /// The dimension of the channels.
    pub dimension: I32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(BatchNormInferenceOp, |operand, scale, offset, mean, variance, dimension| {
    normalizes_channels(operand, dimension, &[scale, offset, mean, variance].map(Some))?
});

/// Normalizes each channel with the batch's own mean and variance, then applies `scale` and `offset`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.batch_norm_training", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct BatchNormTraining {
    pub operand: Operand<RankedTensorType>,
    pub scale: Operand<RankedTensorType>,
    pub offset: Operand<RankedTensorType>,
    pub running_mean: Operand<RankedTensorType>,
    pub running_variance: Operand<RankedTensorType>,
    pub epsilon: F32Attr,
    /// The dimension of the channels.
    pub dimension: I32Attr,
    /// The share that this batch gets in the last two results.
    pub momentum: F32Attr,
    pub result: OpResult<RankedTensorType>,
    /// `running_mean`, moved towards the mean of this batch.
    pub batch_mean: OpResult<RankedTensorType>,
    /// `running_variance`, moved towards the biased variance of this batch.
    pub batch_variance: OpResult<RankedTensorType>,
}

shape_rule!(BatchNormTrainingOp, |operand, scale, offset, running_mean, running_variance, dimension| {
    let result = normalizes_channels(operand, dimension, &[scale, offset, running_mean, running_variance].map(Some))?;
    [result, Output::like(running_mean), Output::like(running_variance)]
});

/// A `layer_norm` of `input + residual`, whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.distributed_layer_norm", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct DistributedLayerNorm {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    pub residual: Option<Operand<RankedTensorType>>,
    /// The mesh axis along which the rows are split.
    pub cluster_axis: Ui32Attr,
    #[ttnn_op(default = 1e-5)]
    pub epsilon: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(DistributedLayerNormOp, |input, weight, bias, residual, cluster_axis, epsilon| {
    splits_rows(cluster_axis, epsilon)?;
    part_of_rows(input, residual, &[weight, bias])?
});

/// An `rms_norm` of `input + residual`, whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.distributed_rms_norm", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct DistributedRMSNorm {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub residual: Option<Operand<RankedTensorType>>,
    /// The mesh axis along which the rows are split.
    pub cluster_axis: Ui32Attr,
    #[ttnn_op(default = 1e-5)]
    pub epsilon: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(DistributedRMSNormOp, |input, weight, residual, cluster_axis, epsilon| {
    splits_rows(cluster_axis, epsilon)?;
    part_of_rows(input, residual, &[weight])?
});

/// Each of `parameters` has a number for each column that this chip has.
fn part_of_rows(input: Tensor<'_>, residual: Option<Tensor<'_>>, parameters: &[Option<Tensor<'_>>]) -> Checked<Output> {
    let [columns] = input.last_dims()?;
    residual_fits(residual, input)?;
    each_given(parameters, |parameter| parameter.element_count()?.equals(columns))?;
    Ok(Output::like(input))
}
