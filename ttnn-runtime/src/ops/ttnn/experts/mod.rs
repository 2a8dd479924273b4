//! Mixtures of experts: sending tokens to the chips of their experts, running those, and bringing the outputs back.

mod fused;
mod routing;

use ttnn_ops::ttnn::{
    AllToAllCombineOp, AllToAllDispatchMetadataOp, AllToAllDispatchOp, MoeComputeOp, MoeExpertTokenRemapOp, MoeGptOp,
    PrepareMoEComputeW0W1WeightsOp, PrepareMoEComputeW2WeightsOp, SelectiveReduceCombineOp,
};
use ttnn_tensor::compute::experts::{DenseLayout, Mapping, Prepared};

pub(in crate::ops) use self::fused::{DenseCombine, Layer, PackedLayer, check_weights};
pub(in crate::ops) use self::routing::{Group, Remap};
use crate::model::{Kernels, Role};

pub(super) fn register(kernels: &mut Kernels) {
    register_roles(kernels);
    kernels
        .op::<AllToAllDispatchOp>()
        .decode(|op, types| {
            let group = Group::of_size(op.cluster_axis(), op.num_devices(), Mapping::OneHot, types)?;
            group.check_routed(op.input_tensor(), op.expert_indices(), op.expert_mapping())?;
            Ok(group)
        })
        .collective(|group, op, run| {
            group.dispatch(op.input_tensor(), &[op.expert_indices()], op.expert_mapping(), run)
        });
    kernels
        .op::<AllToAllDispatchMetadataOp>()
        .decode(|op, types| {
            let group = Group::of_size(op.cluster_axis(), op.num_devices(), Mapping::Owners, types)?;
            group.check_routed(op.input_tensor(), op.expert_indices(), op.expert_mapping())?;
            Ok(group)
        })
        .collective(|group, op, run| {
            group.dispatch(op.input_tensor(), &[op.expert_indices(), op.expert_scores()], op.expert_mapping(), run)
        });
    kernels
        .op::<AllToAllCombineOp>()
        .decode(|op, types| {
            let group = Group::of_size(op.cluster_axis(), op.num_devices(), Mapping::OneHot, types)?;
            group.check_combine(op.input_tensor(), op.expert_metadata(), op.expert_mapping(), types)?;
            Ok(group)
        })
        .collective(|group, op, run| group.combine(op.input_tensor(), op.expert_metadata(), op.expert_mapping(), run));
    kernels
        .op::<MoeExpertTokenRemapOp>()
        .decode(|op, types| {
            Remap::new(op.topk_tensor(), op.expert_metadata(), op.expert_mapping(), op.reduction_size(), types)
        })
        .collective(|remap, op, run| remap.run(op.topk_tensor(), op.expert_metadata(), op.expert_mapping(), run));

    kernels
        .op::<PrepareMoEComputeW0W1WeightsOp>()
        .decode(|op, _| {
            check_weights(op.w0(), op.bias_0(), [op.hidden_size(), op.intermediate_size()])?;
            check_weights(op.w1(), op.bias_1(), [op.hidden_size(), op.intermediate_size()])
        })
        .per_shard(|(), op, run| {
            Prepared::stand_in(&[(op.w0(), op.bias_0()), (op.w1(), op.bias_1())], run.dtype(), run.shape())
        });
    kernels
        .op::<PrepareMoEComputeW2WeightsOp>()
        .decode(|op, _| check_weights(op.w2(), op.bias_2(), [op.intermediate_size(), op.hidden_size()]))
        .per_shard(|(), op, run| Prepared::stand_in(&[(op.w2(), op.bias_2())], run.dtype(), run.shape()));
    kernels
        .op::<MoeComputeOp>()
        .decode(|op, types| {
            let routed =
                [op.tilize_input_tensor(), op.tilize_expert_indices_tensor(), op.tilize_expert_mapping_tensor()];
            Layer::new(routed, op.cluster_axis(), op.activation_function(), types)
        })
        .collective(|layer, op, run| {
            let routed =
                [op.tilize_input_tensor(), op.tilize_expert_indices_tensor(), op.tilize_expert_mapping_tensor()];
            let layer_id = op.layer_id() as usize;
            let weights = [op.matmul_w0_w1_tensor(), op.matmul_w2_tensor()];
            layer.run(routed, &weights, |weights| Prepared::experts(weights[0], weights[1], layer_id), run)
        });

    kernels
        .op::<MoeGptOp>()
        .decode(|op, types| {
            let routed = [op.input_tensor(), op.expert_indices(), op.expert_scores(), op.expert_mapping()];
            let layout = DenseLayout {
                rows: op.output_height_shard_dim() as usize,
                columns: op.output_width_shard_dim() as usize,
            };
            PackedLayer::new(
                routed,
                [op.w0_w1_tensor(), op.w2_tensor()],
                op.cluster_axis(),
                layout,
                op.hidden_size(),
                types,
            )
        })
        .collective(|layer, op, run| {
            let routed = [op.input_tensor(), op.expert_indices(), op.expert_scores(), op.expert_mapping()];
            layer.run(routed, [op.w0_w1_tensor(), op.w2_tensor()], run)
        });
    kernels
        .op::<SelectiveReduceCombineOp>()
        .decode(|op, types| {
            let ledger = [op.dense_token_counts_tensor(), op.dense_activations_tensor(), op.dense_token_maps_tensor()];
            let sizes = [op.select_experts_k(), op.batch_size(), op.seq_size(), op.hidden_size()];
            DenseCombine::new(op.dense_input_tensor(), ledger, sizes, types)
        })
        .collective(|dense, op, run| {
            let ledger = [op.dense_token_counts_tensor(), op.dense_activations_tensor(), op.dense_token_maps_tensor()];
            dense.run(op.dense_input_tensor(), ledger, run)
        });
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<AllToAllDispatchOp>(|op, ctx| {
        Role::experts(ctx, op.expert_indices(ctx), op.expert_mapping(ctx), Mapping::OneHot)
    });
    kernels.role::<AllToAllCombineOp>(|op, ctx| {
        Role::experts(ctx, op.expert_metadata(ctx), op.expert_mapping(ctx), Mapping::OneHot)
    });
    kernels.role::<MoeExpertTokenRemapOp>(|op, ctx| {
        Role::experts(ctx, op.expert_metadata(ctx), op.expert_mapping(ctx), Mapping::OneHot)
    });
    kernels.role::<AllToAllDispatchMetadataOp>(|op, ctx| {
        Role::experts(ctx, op.expert_indices(ctx), op.expert_mapping(ctx), Mapping::Owners)
    });
    kernels.role::<MoeComputeOp>(|op, ctx| {
        Role::experts(ctx, op.tilize_expert_indices_tensor(ctx), op.tilize_expert_mapping_tensor(ctx), Mapping::Owners)
    });
    kernels.role::<MoeGptOp>(|op, ctx| {
        Role::experts(ctx, op.expert_indices(ctx), op.expert_mapping(ctx), Mapping::Owners)
    });
}
