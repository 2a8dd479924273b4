//! Mixture-of-experts layers.

use ttnn_ir::{Context, Verify, ensure};

use super::mesh_axis;
use crate::check::{Checked, Number, each, fields, have_rank, verifier};
use crate::ttcore::Tile;
use crate::ttnn::*;

/// The kernel of `topk_router_gpt` is written for exactly this many tokens and experts.
const ROUTER_SIZE: [i64; 2] = [32, 128];

/// The weights of `moe_gpt` are packed in strips of four tiles.
const PACKED_WIDTH: i64 = 4 * Tile::SIDE;

fn spans_chips(num_devices: Number, cluster_axis: Number) -> Checked {
    num_devices.positive()?;
    mesh_axis(cluster_axis)
}

fn are_whole_tiles(sizes: [Number; 2]) -> Checked {
    each(&sizes, |size| size.positive().and_then(|()| size.multiple_of(Tile::SIDE)))
}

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

impl Verify for AllToAllDispatchOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input_tensor, expert_indices, expert_mapping, num_devices, cluster_axis);
        fields!(self, ctx => dispatched, metadata);
        have_rank(4, &[input_tensor, expert_indices, expert_mapping, dispatched, metadata])?;
        spans_chips(num_devices, cluster_axis)
    }
}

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

verifier!(SelectiveReduceCombineOp, |hidden_size, select_experts_k, experts| {
    each(&[hidden_size, select_experts_k, experts], Number::positive)
});

verifier!(MoeExpertTokenRemapOp, |topk_tensor, expert_mapping, expert_metadata, reduction_size, mapping, reduced| {
    have_rank(4, &[topk_tensor, expert_mapping, expert_metadata, mapping, reduced])?;
    reduction_size.positive()
});

verifier!(MoeGptOp, |expert_indices, expert_scores, w0_w1_tensor, w2_tensor| {
    let [cores, _, experts, _, _, width] = w0_w1_tensor.dims()?;
    let [down_cores, _, down_experts, _, _, down_width] = w2_tensor.dims()?;
    width.equals(PACKED_WIDTH)?;
    down_width.equals(PACKED_WIDTH)?;
    down_cores.equals(cores)?;
    down_experts.equals(experts)?;
    expert_indices.rank().at_least(2)?;
    expert_scores.rank().at_least(2)
});

verifier!(MoeComputeOp, |tilize_input_tensor, output_height_shard_dim, intermediate_size| {
    let [_, hidden_size] = tilize_input_tensor.last_dims()?;
    are_whole_tiles([hidden_size, intermediate_size])?;
    output_height_shard_dim.positive()
});

verifier!(PrepareMoEComputeW0W1WeightsOp, |bias_0, bias_1, hidden_size, intermediate_size| {
    ensure!(
        bias_0.is_some() == bias_1.is_some(),
        "only one of `bias_0` and `bias_1` is given, expected both or neither"
    );
    are_whole_tiles([hidden_size, intermediate_size])
});

verifier!(PrepareMoEComputeW2WeightsOp, |hidden_size, intermediate_size| {
    are_whole_tiles([hidden_size, intermediate_size])
});
