//! Ops that sum up, rank or scan along dimensions. A negative dimension counts from the last.

use ttnn_ir::builtin::{BoolAttr, I32ArrayAttr, I32Attr, RankedTensorType, Si8Attr, Si32Attr, Si64Attr, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttnn::DeviceComputeKernelConfigAttr;
use crate::ttnn::traits::CheckTileType;

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), verify, infer)]
    struct _ {
        pub input: Operand<RankedTensorType>,
        /// Whether a reduced dimension stays, with size 1.
        pub keep_dim: BoolAttr,
        /// The dimensions to reduce. Without it, all of them.
        pub dim_arg: Option<I32ArrayAttr>,
        pub compute_config: Option<DeviceComputeKernelConfigAttr>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Adds up the elements along some dimensions.
    Sum(name = "ttnn.sum");
    /// Averages the elements along some dimensions.
    Mean(name = "ttnn.mean");
    /// The largest element along some dimensions.
    Max(name = "ttnn.max");
    /// The smallest element along some dimensions.
    Min(name = "ttnn.min");
}

/// Multiplies the elements along a dimension.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prod", traits(Pure, CheckTileType), verify, infer)]
pub struct Prod {
    pub input: Operand<RankedTensorType>,
    /// The dimension to reduce. Without it, all of them.
    pub dim_arg: Option<Si64Attr>,
    /// Whether a reduced dimension stays, with size 1.
    pub keep_dim: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

/// The index of the largest element along a dimension.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.argmax", traits(Pure, CheckTileType), verify)]
pub struct ArgMax {
    pub input: Operand<RankedTensorType>,
    /// Without it, the index is into the flattened tensor.
    pub dim: Option<Si32Attr>,
    /// Whether a reduced dimension stays, with size 1.
    #[ttnn_op(default = false)]
    pub keep_dim: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), infer)]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub dim: Si32Attr,
        pub result: OpResult<RankedTensorType>,
    }

    /// The running total along `dim`.
    CumSum(name = "ttnn.cumsum");
    /// The running product along `dim`.
    CumProd(name = "ttnn.cumprod");
}

/// Turns each lane along `dimension` into probabilities, in proportion to the exponentials of its elements.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.softmax", traits(Pure, CheckTileType), verify, infer)]
pub struct Softmax {
    pub input: Operand<RankedTensorType>,
    pub dimension: Si32Attr,
    /// Whether the lane's maximum is subtracted first, so that nothing overflows.
    #[ttnn_op(name = "numericStable", default = false)]
    pub numeric_stable: BoolAttr,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// Orders the elements along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sort", traits(Pure, CheckTileType), verify)]
pub struct Sort {
    pub input: Operand<RankedTensorType>,
    #[ttnn_op(default = -1)]
    pub dim: Si8Attr,
    #[ttnn_op(default = false)]
    pub descending: BoolAttr,
    /// Whether equal elements keep their order.
    #[ttnn_op(default = false)]
    pub stable: BoolAttr,
    pub values: OpResult<RankedTensorType>,
    /// Where along `dim` each value came from.
    pub indices: OpResult<RankedTensorType>,
}

/// The `k` largest or smallest elements along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.topk", traits(Pure, CheckTileType), verify)]
pub struct TopK {
    pub input_tensor: Operand<RankedTensorType>,
    pub k: I32Attr,
    #[ttnn_op(default = -1)]
    pub dim: Si32Attr,
    #[ttnn_op(default = true)]
    pub largest: BoolAttr,
    /// Whether the values must come in order.
    #[ttnn_op(default = false)]
    pub sorted: BoolAttr,
    pub values: OpResult<RankedTensorType>,
    /// Where along `dim` each value came from.
    pub indices: OpResult<RankedTensorType>,
}

/// Draws one token for each user from that user's best candidates.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sampling", traits(Pure, CheckTileType, Unrepeatable), verify)]
pub struct Sampling {
    /// The candidates' logits: `[users, candidates]`, or `[1, 1, users, candidates]`.
    pub input_values: Operand<RankedTensorType>,
    /// The candidates' tokens, in the same shape.
    pub input_indices: Operand<RankedTensorType>,
    /// For each user, how many of the best candidates to keep.
    pub k: Operand<RankedTensorType>,
    /// For each user, the total probability to keep of those.
    pub p: Operand<RankedTensorType>,
    /// For each user, the temperature term that scales the logits.
    pub temp: Operand<RankedTensorType>,
    pub seed: Option<Ui32Attr>,
    /// `[users]`, or `[1, 1, 1, users]`.
    pub result: OpResult<RankedTensorType>,
}
