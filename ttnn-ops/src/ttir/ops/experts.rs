//! Ops of mixture-of-experts layers, which send each token to a few experts that are spread over the mesh.

use ttnn_ir::builtin::{I32Attr, I64Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::check::{Number, each, have_rank, verifier};
use crate::rules::{Fit, ShapeRule, VerifyShapes, shape_rule};
use crate::ttcore::{MoeActivationFunction, MoeActivationFunctionAttr};
use crate::ttnn::ops::collective::mesh_axis;
use crate::ttnn::ops::experts::{are_whole_tiles, combined, gpt_experts_fit, remapped, routed, rows_of_group};

ops![
    TopKRouterGptOp,
    AllToAllDispatchOp,
    AllToAllDispatchMetadataOp,
    AllToAllCombineOp,
    SelectiveReduceCombineOp,
    MoeExpertTokenRemapOp,
    MoeGptOp,
    MoeComputeOp
];

/// Chooses the `k` experts of each token by the scores `input x weight + bias`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.topk_router_gpt", traits(Pure, VerifyShapes), rules(ShapeRule))]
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

shape_rule!(TopKRouterGptOp, infers = false, |input, weight, bias, k, num_experts| {
    let [tokens, hidden_size] = input.dims()?;
    weight.has_dims(&[hidden_size, num_experts])?;
    bias.has_dims(&[tokens, num_experts])?;
    routed(input, k, num_experts)?
});

/// Sends each token to the chips that hold its experts.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.all_to_all_dispatch", traits(Pure, VerifyShapes), rules(ShapeRule))]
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

shape_rule!(AllToAllDispatchOp, fit = Fit::Flattened, infers = false, |input_tensor, expert_indices, num_devices| {
    [rows_of_group(input_tensor, num_devices)?, rows_of_group(expert_indices, num_devices)?]
});

verifier!(AllToAllDispatchOp, |expert_mapping, cluster_axis, dispatched, metadata| {
    have_rank(4, &[expert_mapping, dispatched, metadata])?;
    mesh_axis(cluster_axis)
});

/// An `all_to_all_dispatch` that also gathers the experts' scores.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.all_to_all_dispatch_metadata", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct AllToAllDispatchMetadata {
    pub input_tensor: Operand<RankedTensorType>,
    pub expert_indices: Operand<RankedTensorType>,
    pub expert_scores: Operand<RankedTensorType>,
    pub expert_mapping: Operand<RankedTensorType>,
    pub num_devices: I64Attr,
    pub cluster_axis: I64Attr,
    pub dispatched: OpResult<RankedTensorType>,
    pub indices: OpResult<RankedTensorType>,
    pub scores: OpResult<RankedTensorType>,
}

shape_rule!(
    AllToAllDispatchMetadataOp,
    fit = Fit::Flattened,
    infers = false,
    |input_tensor, expert_indices, expert_scores, num_devices| {
        let rows = |tensor| rows_of_group(tensor, num_devices);
        [rows(input_tensor)?, rows(expert_indices)?, rows(expert_scores)?]
    }
);

verifier!(AllToAllDispatchMetadataOp, |expert_mapping, cluster_axis, dispatched, indices, scores| {
    have_rank(4, &[expert_mapping])?;
    have_rank(3, &[dispatched, indices, scores])?;
    mesh_axis(cluster_axis)
});

/// Returns the experts' outputs to the chips that their tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.all_to_all_combine", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct AllToAllCombine {
    pub input_tensor: Operand<RankedTensorType>,
    /// The second result of `all_to_all_dispatch`.
    pub expert_metadata: Operand<RankedTensorType>,
    pub expert_mapping: Operand<RankedTensorType>,
    pub num_devices: I64Attr,
    pub cluster_axis: I64Attr,
    pub num_experts_per_tok: I64Attr,
    /// The dimension of the result that is split among the chips.
    #[ttnn_op(default = 2)]
    pub output_shard_dim: I64Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(
    AllToAllCombineOp,
    fit = Fit::Flattened,
    infers = false,
    |input_tensor, num_devices, num_experts_per_tok| {
        num_experts_per_tok.positive()?;
        combined(input_tensor, num_devices, num_experts_per_tok)?
    }
);

verifier!(AllToAllCombineOp, |expert_metadata, expert_mapping, cluster_axis, result| {
    have_rank(4, &[expert_metadata, expert_mapping, result])?;
    mesh_axis(cluster_axis)
});

/// Returns densely packed outputs of experts to the chips that their tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.selective_reduce_combine", traits(Pure))]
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

verifier!(SelectiveReduceCombineOp, |hidden_size, select_experts_k, experts| {
    each(&[hidden_size, select_experts_k, experts], Number::positive)
});

/// Restates the router's scores in terms of this chip's experts.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.moe_expert_token_remap", traits(Pure, VerifyShapes), rules(ShapeRule))]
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

shape_rule!(MoeExpertTokenRemapOp, infers = false, |topk_tensor, expert_mapping, expert_metadata, reduction_size| {
    have_rank(4, &[expert_mapping, expert_metadata])?;
    remapped(topk_tensor, reduction_size)?
});

/// Runs this chip's experts of a GPT-OSS layer on the dispatched tokens.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.moe_gpt", traits(Pure))]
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
    pub tilize_out: OpResult<RankedTensorType>,
    pub tilize_out_rm: OpResult<RankedTensorType>,
}

verifier!(MoeGptOp, |expert_indices, expert_scores, w0_w1_tensor, w2_tensor| {
    gpt_experts_fit([expert_indices, expert_scores], w0_w1_tensor, w2_tensor)
});

/// Runs this chip's experts on the dispatched tokens, and returns the outputs to the chips that the tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.moe_compute", traits(Pure))]
pub struct MoeCompute {
    pub tilize_input_tensor: Operand<RankedTensorType>,
    pub tilize_expert_indices_tensor: Operand<RankedTensorType>,
    pub tilize_expert_scores_tensor: Operand<RankedTensorType>,
    pub tilize_expert_mapping_tensor: Operand<RankedTensorType>,
    /// The gate weights, `[layers, experts, hidden size, intermediate_size]`.
    pub w0: Operand<RankedTensorType>,
    /// The up weights, in the same shape.
    pub w1: Operand<RankedTensorType>,
    /// The down weights.
    pub w2: Operand<RankedTensorType>,
    pub bias_0: Option<Operand<RankedTensorType>>,
    pub bias_1: Option<Operand<RankedTensorType>>,
    pub bias_2: Option<Operand<RankedTensorType>>,
    pub layer_id: Ui32Attr,
    pub output_height_shard_dim: Ui32Attr,
    pub intermediate_size: Ui32Attr,
    #[ttnn_op(default = MoeActivationFunction::Silu)]
    pub activation_function: MoeActivationFunctionAttr,
    pub cluster_axis: Ui32Attr,
    pub combine_output: OpResult<RankedTensorType>,
}

verifier!(MoeComputeOp, |tilize_input_tensor,
                         w0,
                         bias_0,
                         bias_1,
                         bias_2,
                         output_height_shard_dim,
                         intermediate_size| {
    let [_, hidden_size] = tilize_input_tensor.last_dims()?;
    are_whole_tiles([hidden_size, intermediate_size])?;
    let [_, _, rows, _] = w0.dims()?;
    rows.equals(hidden_size)?;
    let biases = [bias_0, bias_1, bias_2].iter().flatten().count();
    ensure!(matches!(biases, 0 | 3), "has {biases} of `bias_0`, `bias_1` and `bias_2`, expected all or none");
    output_height_shard_dim.positive()
});
