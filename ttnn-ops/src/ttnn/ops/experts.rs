//! Ops of mixture-of-experts layers, which send each token to a few experts that are spread over the mesh.

use ttnn_ir::builtin::{BoolAttr, I32Attr, I64Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttcore::traits::{Creation, NonCacheable};
use crate::ttcore::{MoeActivationFunction, MoeActivationFunctionAttr, TopologyAttr};
use crate::ttnn::traits::{CheckTileType, Distributed};
use crate::ttnn::{CoreRangeSetAttr, DeviceType, GlobalSemaphoreType};

/// Chooses the `k` experts of each token by the scores `input x weight + bias`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.topk_router_gpt", traits(Pure, CheckTileType), verify)]
pub struct TopKRouterGpt {
    /// `[tokens, hidden size]`.
    pub input: Operand<RankedTensorType>,
    /// `[hidden size, num_experts]`.
    pub weight: Operand<RankedTensorType>,
    /// `[tokens, num_experts]`.
    pub bias: Operand<RankedTensorType>,
    pub k: I32Attr,
    pub num_experts: I32Attr,
    /// `[tokens, k]`, like `expert_weights`.
    pub expert_indices: OpResult<RankedTensorType>,
    pub expert_weights: OpResult<RankedTensorType>,
}

/// Sends each token to the chips that hold its experts.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_to_all_dispatch", traits(Pure, CheckTileType), verify)]
pub struct AllToAllDispatch {
    pub input_tensor: Operand<RankedTensorType>,
    /// The experts of each token.
    pub expert_indices: Operand<RankedTensorType>,
    /// Which chip holds which expert.
    pub expert_mapping: Operand<RankedTensorType>,
    pub num_devices: I64Attr,
    pub cluster_axis: I64Attr,
    pub dispatched: OpResult<RankedTensorType>,
    /// The `expert_indices` of the whole group.
    pub metadata: OpResult<RankedTensorType>,
}

/// An `all_to_all_dispatch` that also gathers the experts' scores.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_to_all_dispatch_metadata", traits(Pure, CheckTileType, Distributed), verify)]
pub struct AllToAllDispatchMetadata {
    pub input_tensor: Operand<RankedTensorType>,
    pub expert_indices: Operand<RankedTensorType>,
    pub expert_scores: Operand<RankedTensorType>,
    /// Which chip holds which expert.
    pub expert_mapping: Operand<RankedTensorType>,
    /// Memory for `dispatched` that outlives the op, as the next two are for the other results.
    pub dispatched_buffer: Option<Operand<RankedTensorType>>,
    pub indices_buffer: Option<Operand<RankedTensorType>>,
    pub scores_buffer: Option<Operand<RankedTensorType>>,
    pub cross_device_semaphore: Option<Operand<GlobalSemaphoreType>>,
    pub num_devices: I64Attr,
    pub cluster_axis: I64Attr,
    pub dispatched: OpResult<RankedTensorType>,
    pub indices: OpResult<RankedTensorType>,
    pub scores: OpResult<RankedTensorType>,
}

/// Returns the experts' outputs to the chips that their tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_to_all_combine", traits(Pure, CheckTileType), verify)]
pub struct AllToAllCombine {
    pub input_tensor: Operand<RankedTensorType>,
    /// The second result of `all_to_all_dispatch`.
    pub expert_metadata: Operand<RankedTensorType>,
    /// Which chip holds which expert.
    pub expert_mapping: Operand<RankedTensorType>,
    pub num_devices: I64Attr,
    pub cluster_axis: I64Attr,
    pub num_experts_per_tok: I64Attr,
    /// The dimension of the result that is split among the chips.
    #[ttnn_op(default = 2)]
    pub output_shard_dim: I64Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Returns densely packed outputs of experts to the chips that their tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.selective_reduce_combine", traits(Pure, CheckTileType), verify)]
pub struct SelectiveReduceCombine {
    pub dense_input_tensor: Operand<RankedTensorType>,
    pub dense_activations_tensor: Operand<RankedTensorType>,
    pub dense_token_maps_tensor: Operand<RankedTensorType>,
    pub dense_token_counts_tensor: Operand<RankedTensorType>,
    pub hidden_size: Ui32Attr,
    pub batch_size: Ui32Attr,
    pub seq_size: Ui32Attr,
    /// How many experts each token has.
    pub select_experts_k: Ui32Attr,
    /// How many experts there are.
    pub experts: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Restates the router's scores in terms of this chip's experts.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.moe_expert_token_remap", traits(Pure, CheckTileType), verify)]
pub struct MoeExpertTokenRemap {
    pub topk_tensor: Operand<RankedTensorType>,
    pub expert_mapping: Operand<RankedTensorType>,
    pub expert_metadata: Operand<RankedTensorType>,
    /// How many tokens share one row of `reduced`.
    pub reduction_size: I64Attr,
    /// The score of each token for each local expert.
    pub mapping: OpResult<RankedTensorType>,
    /// Which local experts each run of tokens needs: the `sparsity` of a `sparse_matmul`.
    pub reduced: OpResult<RankedTensorType>,
}

/// Runs this chip's experts of a GPT-OSS layer on the dispatched tokens.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.moe_gpt", traits(Pure, CheckTileType), verify)]
pub struct MoeGpt {
    pub input_tensor: Operand<RankedTensorType>,
    pub expert_indices: Operand<RankedTensorType>,
    pub expert_scores: Operand<RankedTensorType>,
    pub expert_mapping: Operand<RankedTensorType>,
    /// The gate and up weights, interleaved.
    pub w0_w1_tensor: Operand<RankedTensorType>,
    /// The down weights.
    pub w2_tensor: Operand<RankedTensorType>,
    #[ttnn_op(default = 4)]
    pub output_height_shard_dim: Ui32Attr,
    #[ttnn_op(default = 3)]
    pub output_width_shard_dim: Ui32Attr,
    #[ttnn_op(default = 2880)]
    pub hidden_size: Ui32Attr,
    pub cluster_axis: Option<Ui32Attr>,
    pub token_counts: OpResult<RankedTensorType>,
    pub activation_records: OpResult<RankedTensorType>,
    pub token_indices: OpResult<RankedTensorType>,
    /// The experts' outputs in tiles.
    pub tilize_out: OpResult<RankedTensorType>,
    /// The same memory, seen as rows.
    pub tilize_out_rm: OpResult<RankedTensorType>,
}

/// Runs this chip's experts on the dispatched tokens, and returns the outputs to the chips that the tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.moe_compute", traits(Pure, CheckTileType, Distributed), verify)]
pub struct MoeCompute {
    pub tilize_input_tensor: Operand<RankedTensorType>,
    pub tilize_expert_indices_tensor: Operand<RankedTensorType>,
    pub tilize_expert_scores_tensor: Operand<RankedTensorType>,
    pub tilize_expert_mapping_tensor: Operand<RankedTensorType>,
    /// The result of `prepare_moe_compute_w0_w1_weights`.
    pub matmul_w0_w1_tensor: Operand<RankedTensorType>,
    /// The result of `prepare_moe_compute_w2_weights`.
    pub matmul_w2_tensor: Operand<RankedTensorType>,
    pub optional_output_tensor: Option<Operand<RankedTensorType>>,
    pub cross_device_semaphore: Option<Operand<GlobalSemaphoreType>>,
    pub device: Operand<DeviceType>,
    pub layer_id: Ui32Attr,
    pub output_height_shard_dim: Ui32Attr,
    pub intermediate_size: Ui32Attr,
    pub has_bias: BoolAttr,
    #[ttnn_op(default = MoeActivationFunction::Silu)]
    pub activation_function: MoeActivationFunctionAttr,
    pub cluster_axis: Ui32Attr,
    pub num_links: Option<Ui32Attr>,
    pub topology: Option<TopologyAttr>,
    /// The cores that feed the links between chips.
    pub mux_core_range_set: CoreRangeSetAttr,
    pub combine_output: OpResult<RankedTensorType>,
}

/// Packs the experts' gate (`w0`) and up (`w1`) weights for `moe_compute`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_moe_compute_w0_w1_weights", traits(Pure, CheckTileType), verify)]
pub struct PrepareMoEComputeW0W1Weights {
    pub w0: Operand<RankedTensorType>,
    pub w1: Operand<RankedTensorType>,
    pub bias_0: Option<Operand<RankedTensorType>>,
    pub bias_1: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    pub hidden_size: Ui32Attr,
    pub intermediate_size: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Packs the experts' down weights for `moe_compute`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_moe_compute_w2_weights", traits(Pure, CheckTileType), verify)]
pub struct PrepareMoEComputeW2Weights {
    pub w2: Operand<RankedTensorType>,
    pub bias_2: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    pub hidden_size: Ui32Attr,
    pub intermediate_size: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Makes the semaphore of a `moe_compute`, on the cores that such an op will combine its outputs on.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttnn.allocate_moe_compute_semaphore",
    traits(Pure, CheckTileType, Creation, NonCacheable, Unrepeatable)
)]
pub struct AllocateMoeComputeSemaphore {
    pub device: Operand<DeviceType>,
    pub output_height_shard_dim: Ui32Attr,
    pub hidden_size: Ui32Attr,
    pub initial_value: Option<Ui32Attr>,
    pub mux_core_range_set: CoreRangeSetAttr,
    pub result: OpResult<GlobalSemaphoreType>,
}
