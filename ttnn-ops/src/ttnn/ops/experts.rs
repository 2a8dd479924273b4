//! Ops of mixture-of-experts layers, which send each token to a few experts that are spread over the mesh.

use ttnn_ir::builtin::{BoolAttr, DYNAMIC, I32Attr, I64Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use super::collective::mesh_axis;
use crate::check::{Checked, Number, Size, Tensor, each, fields, have_rank, verifier};
use crate::rules::{Fit, Output, Place, ShapeRule, shape_rule};
use crate::ttcore::traits::{Creation, NonCacheable};
use crate::ttcore::{MoeActivationFunction, MoeActivationFunctionAttr, Tile, TopologyAttr};
use crate::ttnn::traits::{CheckTileType, Distributed};
use crate::ttnn::{CoreRangeSetAttr, DeviceType, GlobalSemaphoreType};

ops![
    TopKRouterGptOp,
    AllToAllDispatchOp,
    AllToAllDispatchMetadataOp,
    AllToAllCombineOp,
    SelectiveReduceCombineOp,
    MoeExpertTokenRemapOp,
    MoeGptOp,
    MoeComputeOp,
    PrepareMoEComputeW0W1WeightsOp,
    PrepareMoEComputeW2WeightsOp,
    AllocateMoeComputeSemaphoreOp
];

/// The kernel of `topk_router_gpt` is written for exactly this many tokens and experts.
const ROUTER_SIZE: [i64; 2] = [32, 128];

/// The weights of `moe_gpt` are packed in strips of four tiles.
const PACKED_WIDTH: i64 = 4 * Tile::SIDE;

/// Chooses the `k` experts of each token by the scores `input x weight + bias`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.topk_router_gpt", traits(Pure, CheckTileType), rules(ShapeRule))]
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

shape_rule!(TopKRouterGptOp, infers = false, |input, k, num_experts| routed(input, k, num_experts)?);

verifier!(TopKRouterGptOp, |input, weight, bias, k, num_experts, expert_indices, expert_weights| {
    let [tokens, hidden_size] = input.dims()?;
    tokens.equals(ROUTER_SIZE[0])?;
    num_experts.equals(ROUTER_SIZE[1])?;
    k.positive()?;
    weight.has_dims(&[hidden_size, num_experts])?;
    bias.has_dims(&[tokens, num_experts])?;
    expert_indices.has_dims(&[tokens, k])?;
    expert_weights.has_dims(&[tokens, k])
});

/// The `k` experts of each token of `input`, and their weights.
pub(crate) fn routed(input: Tensor<'_>, k: Number, num_experts: Number) -> Checked<[Output; 2]> {
    let [tokens, _] = input.dims()?;
    k.between(1, num_experts)?;
    let shape = [tokens.value, k.value];
    Ok([Output::indices(&shape, num_experts.value), Output::new(&shape)])
}

/// Sends each token to the chips that hold its experts.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_to_all_dispatch", traits(Pure, CheckTileType), rules(ShapeRule))]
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

impl Verify for AllToAllDispatchOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input_tensor, expert_indices, expert_mapping, num_devices, cluster_axis);
        fields!(self, ctx => dispatched, metadata);
        have_rank(4, &[input_tensor, expert_indices, expert_mapping, dispatched, metadata])?;
        spans_chips(num_devices, cluster_axis)
    }
}

/// The rows that `tensor` has on all of `num_devices` chips, one for each token.
pub(crate) fn rows_of_group(tensor: Tensor<'_>, num_devices: Number) -> Checked<Output> {
    let [first, second, third, width] = tensor.dims()?.map(|dim| dim.value);
    num_devices.positive()?;
    Ok(Output::new(&[1, num_devices.value, Size::product(&[first, second, third])?, width]))
}

/// An `all_to_all_dispatch` that also gathers the experts' scores.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_to_all_dispatch_metadata", traits(Pure, CheckTileType, Distributed), rules(ShapeRule))]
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

shape_rule!(
    AllToAllDispatchMetadataOp,
    fit = Fit::Flattened,
    infers = false,
    |input_tensor, expert_indices, expert_scores, num_devices| {
        let rows = |tensor| rows_of_group(tensor, num_devices);
        [rows(input_tensor)?, rows(expert_indices)?, rows(expert_scores)?]
    }
);

impl Verify for AllToAllDispatchMetadataOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input_tensor, expert_indices, expert_scores, expert_mapping, num_devices, cluster_axis);
        fields!(self, ctx => dispatched_buffer, indices_buffer, scores_buffer, dispatched, indices, scores);
        have_rank(4, &[input_tensor, expert_indices, expert_scores])?;
        have_rank(2, &[expert_mapping])?;
        have_rank(3, &[dispatched, indices, scores])?;
        let buffers = [dispatched_buffer, indices_buffer, scores_buffer].iter().flatten().count();
        ensure!(
            matches!(buffers, 0 | 3),
            "has {buffers} of `dispatched_buffer`, `indices_buffer` and `scores_buffer`, expected all or none"
        );
        spans_chips(num_devices, cluster_axis)
    }
}

/// Returns the experts' outputs to the chips that their tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_to_all_combine", traits(Pure, CheckTileType), rules(ShapeRule))]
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

shape_rule!(
    AllToAllCombineOp,
    fit = Fit::Flattened,
    infers = false,
    |input_tensor, num_devices, num_experts_per_tok| combined(input_tensor, num_devices, num_experts_per_tok)?
);

impl Verify for AllToAllCombineOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input_tensor, expert_metadata, expert_mapping, num_devices, cluster_axis);
        fields!(self, ctx => num_experts_per_tok, output_shard_dim, result);
        have_rank(4, &[input_tensor, expert_metadata, expert_mapping, result])?;
        num_experts_per_tok.positive()?;
        output_shard_dim.either(1, 2)?;
        spans_chips(num_devices, cluster_axis)
    }
}

/// For each of a token's experts, a row for each of this chip's tokens.
pub(crate) fn combined(input: Tensor<'_>, num_devices: Number, experts_per_token: Number) -> Checked<Output> {
    let [_, batch, positions, hidden_size] = input.dims()?;
    num_devices.positive()?;
    let tokens = Number::product("tokens of the group", &[batch, positions])?.piece(num_devices.value)?;
    Ok(Output::new(&[experts_per_token.value, 1, tokens, hidden_size.value]))
}

/// Returns densely packed outputs of experts to the chips that their tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.selective_reduce_combine", traits(Pure, CheckTileType))]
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
#[ttnn_op(name = "ttnn.moe_expert_token_remap", traits(Pure, CheckTileType), rules(ShapeRule))]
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

shape_rule!(MoeExpertTokenRemapOp, infers = false, |topk_tensor, reduction_size| remapped(
    topk_tensor,
    reduction_size
)?);

verifier!(MoeExpertTokenRemapOp, |topk_tensor, expert_mapping, expert_metadata, reduction_size, mapping, reduced| {
    have_rank(4, &[topk_tensor, expert_mapping, expert_metadata, mapping, reduced])?;
    reduction_size.positive()
});

/// Both results have a column for each of this chip's experts, which only the data of the mapping counts.
pub(crate) fn remapped(scores: Tensor<'_>, reduction_size: Number) -> Checked<[Output; 2]> {
    let [_, batch, positions, _] = scores.dims()?.map(|dim| dim.value);
    reduction_size.positive()?;
    let runs = match Size::product(&[batch, positions])? {
        tokens @ 1.. => (tokens - 1) / reduction_size.value + 1,
        tokens => tokens,
    };
    Ok([Output::new(&[1, batch, positions, DYNAMIC]), Output::new(&[1, 1, runs, DYNAMIC])])
}

/// Runs this chip's experts of a GPT-OSS layer on the dispatched tokens.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.moe_gpt", traits(Pure, CheckTileType))]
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

verifier!(MoeGptOp, |expert_indices, expert_scores, w0_w1_tensor, w2_tensor| {
    gpt_experts_fit([expert_indices, expert_scores], w0_w1_tensor, w2_tensor)
});

pub(crate) fn gpt_experts_fit(
    [expert_indices, expert_scores]: [Tensor<'_>; 2],
    w0_w1_tensor: Tensor<'_>,
    w2_tensor: Tensor<'_>,
) -> Checked {
    let [cores, _, experts, _, _, width] = w0_w1_tensor.dims()?;
    let [down_cores, _, down_experts, _, _, down_width] = w2_tensor.dims()?;
    width.equals(PACKED_WIDTH)?;
    down_width.equals(PACKED_WIDTH)?;
    down_cores.equals(cores)?;
    down_experts.equals(experts)?;
    expert_indices.rank().at_least(2)?;
    expert_scores.rank().at_least(2)
}

/// Runs this chip's experts on the dispatched tokens, and returns the outputs to the chips that the tokens came from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.moe_compute", traits(Pure, CheckTileType, Distributed))]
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

verifier!(MoeComputeOp, |tilize_input_tensor, output_height_shard_dim, intermediate_size| {
    let [_, hidden_size] = tilize_input_tensor.last_dims()?;
    are_whole_tiles([hidden_size, intermediate_size])?;
    output_height_shard_dim.positive()
});

/// Packs the experts' gate (`w0`) and up (`w1`) weights for `moe_compute`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_moe_compute_w0_w1_weights", traits(Pure, CheckTileType), with = Place::Either)]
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

verifier!(PrepareMoEComputeW0W1WeightsOp, |bias_0, bias_1, hidden_size, intermediate_size| {
    ensure!(
        bias_0.is_some() == bias_1.is_some(),
        "only one of `bias_0` and `bias_1` is given, expected both or neither"
    );
    are_whole_tiles([hidden_size, intermediate_size])
});

/// Packs the experts' down weights for `moe_compute`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_moe_compute_w2_weights", traits(Pure, CheckTileType), with = Place::Either)]
pub struct PrepareMoEComputeW2Weights {
    pub w2: Operand<RankedTensorType>,
    pub bias_2: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    pub hidden_size: Ui32Attr,
    pub intermediate_size: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

verifier!(PrepareMoEComputeW2WeightsOp, |hidden_size, intermediate_size| {
    are_whole_tiles([hidden_size, intermediate_size])
});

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

pub(crate) fn spans_chips(num_devices: Number, cluster_axis: Number) -> Checked {
    num_devices.positive()?;
    mesh_axis(cluster_axis)
}

pub(crate) fn are_whole_tiles(sizes: [Number; 2]) -> Checked {
    each(&sizes, Number::positive)?;
    each(&sizes, |size| size.multiple_of(Tile::SIDE))
}
