//! Mixtures of experts. `moe_compute` takes its weights as they are, and does not round them.

use ttnn_ops::ttir::{
    AllToAllCombineOp, AllToAllDispatchMetadataOp, AllToAllDispatchOp, MoeComputeOp, MoeComputeOpAdaptor,
    MoeExpertTokenRemapOp, MoeGptOp, SelectiveReduceCombineOp,
};
use ttnn_tensor::compute::experts::{DenseLayout, Expert, Mapping, Projection};
use ttnn_tensor::tensor::{Dims, rows_and_columns};
use ttnn_tensor::{DType, Tensor};

use crate::error::{Result, ensure};
use crate::model::{Kernels, OpTypes, Role};
use crate::ops::ttnn::experts::{DenseCombine, Group, Layer, PackedLayer, Remap, check_weights};
use crate::target::TensorSpec;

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

    kernels.op::<MoeComputeOp>().decode(decode_layer).collective(|layer, op, run| {
        let routed = [op.tilize_input_tensor(), op.tilize_expert_indices_tensor(), op.tilize_expert_mapping_tensor()];
        let mut weights = vec![op.w0(), op.w1(), op.w2()];
        weights.extend([op.bias_0(), op.bias_1(), op.bias_2()].into_iter().flatten());
        let layer_id = op.layer_id() as usize;
        layer.run(routed, &weights, |weights| experts(weights, layer_id), run)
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

fn decode_layer(op: MoeComputeOpAdaptor<'_, &TensorSpec>, types: &OpTypes<'_>) -> Result<Layer> {
    let (_, hidden) = rows_and_columns(op.tilize_input_tensor().shape());
    let hidden = hidden as u32;
    let inner = op.intermediate_size();
    check_weights(op.w0(), op.bias_0(), [hidden, inner])?;
    check_weights(op.w1(), op.bias_1(), [hidden, inner])?;
    check_weights(op.w2(), op.bias_2(), [inner, hidden])?;
    for other in [op.w1(), op.w2()] {
        ensure!(
            other.shape()[..2] == op.w0().shape()[..2],
            "has weights of {} and {}, which differ in their layers or experts",
            Dims(op.w0().shape()),
            Dims(other.shape())
        );
    }
    let routed = [op.tilize_input_tensor(), op.tilize_expert_indices_tensor(), op.tilize_expert_mapping_tensor()];
    Layer::new(routed, op.cluster_axis(), op.activation_function(), types)
}

/// `weights` has those of the gate, up and down projections, and then either all their biases or none.
fn experts(weights: &[&Tensor], layer: usize) -> Result<Vec<Expert>> {
    let split = |kind: usize| Projection::split(weights[kind], weights.get(3 + kind).copied(), DType::F32);
    let gates = split(0)?;
    let ups = split(1)?;
    let downs = split(2)?;
    Expert::of_layer([&gates[..], &ups[..], &downs[..]], layer)
}
