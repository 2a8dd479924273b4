//! Normalizations. Each scales its result by `weight` and shifts it by `bias`, where those are given, and adds
//! `epsilon` to the variance.

use ttnn_ir::builtin::{BoolAttr, F32Attr, I64Attr, RankedTensorType, StringAttr, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttcore::TopologyAttr;
use crate::ttnn::traits::{CheckTileType, Distributed};
use crate::ttnn::{
    DeviceComputeKernelConfigAttr, DeviceType, GlobalSemaphoreType, LayerNormShardedMultiCoreProgramConfigAttr,
    MemoryConfigAttr,
};

/// Gives each row mean 0 and variance 1.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.layer_norm", traits(Pure, CheckTileType), verify, infer)]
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
#[ttnn_op(name = "ttnn.rms_norm", traits(Pure, CheckTileType), verify, infer)]
pub struct RMSNorm {
    pub input: Operand<RankedTensorType>,
    pub weight: Option<Operand<RankedTensorType>>,
    pub bias: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = 1e-12)]
    pub epsilon: F32Attr,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// An `rms_norm` of `input + residual_input` and an activation, in one pass.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.dit_rms_norm_unary_fused", traits(Pure, CheckTileType), verify, infer)]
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

/// Gives mean 0 and variance 1 to each group of channels of each image.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.group_norm", traits(Pure, CheckTileType), verify, infer)]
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

/// Normalizes each channel of a `[N, C, H, W]` tensor with a stored mean and variance. Those, `weight` and `bias` are
/// `[1, C, 1, 1]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.batch_norm_inference", traits(Pure, CheckTileType), verify, infer)]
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

/// Normalizes each channel of a `[N, C, H, W]` tensor with the batch's own mean and variance, and moves the stored ones
/// towards them.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.batch_norm_training", traits(Pure, CheckTileType), verify, infer)]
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

/// A `layer_norm` of `input + residual`, whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.distributed_layer_norm", traits(Pure, CheckTileType), verify, infer)]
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

/// An `rms_norm` of `input + residual`, whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.distributed_rms_norm", traits(Pure, CheckTileType, Distributed), verify, infer)]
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

/// The statistics of this chip's part of each row of `input + residual_input`, for `layer_norm_post_all_gather`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.layer_norm_pre_all_gather", traits(Pure, CheckTileType), verify)]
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

/// Ends a `layer_norm` whose rows are split among chips.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.layer_norm_post_all_gather", traits(Pure, CheckTileType), verify, infer)]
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

/// The sum of squares of this chip's part of each row of `input + residual`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rms_norm_pre_all_gather", traits(Pure, CheckTileType), verify)]
pub struct RMSNormPreAllGather {
    pub input: Operand<RankedTensorType>,
    pub residual: Option<Operand<RankedTensorType>>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub program_config: Option<LayerNormShardedMultiCoreProgramConfigAttr>,
    pub use_2d_core_grid: Option<BoolAttr>,
    /// The shape of `input`, but one tile wide.
    pub result: OpResult<RankedTensorType>,
}
