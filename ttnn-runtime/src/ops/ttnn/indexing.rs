//! Ops whose indices come from a tensor.

use ttnn_ops::ttcore::ReduceType;
use ttnn_ops::ttnn::{EmbeddingBackwardOp, EmbeddingOp, GatherOp, ScatterOp};

use super::attributes::with_declared_ones;
use crate::error::bail;
use crate::model::Kernels;
use ttnn_tensor::compute::indexing::{embedding, embedding_backward, gather, scatter};
use ttnn_tensor::compute::lanes::Combine;
use ttnn_tensor::tensor::resolve_axis;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<EmbeddingOp>(|op, run| with_declared_ones(embedding(op.input(), op.weight())?, run));
    kernels.add_per_shard::<EmbeddingBackwardOp>(|op, run| {
        with_declared_ones(embedding_backward(op.input(), op.weight().shape(), op.in_gradient(), run.dtype())?, run)
    });
    kernels
        .add_per_shard::<GatherOp>(|op, _| gather(op.input(), resolve_axis(op.dim(), op.input().rank())?, op.index()));
    kernels.add_per_shard::<ScatterOp>(|op, _| {
        let combine = match op.scatter_reduce_type() {
            ReduceType::Invalid => None,
            ReduceType::Sum => Some(Combine::Sum),
            ReduceType::Prod => Some(Combine::Product),
            ReduceType::Max => Some(Combine::Max),
            ReduceType::Min => Some(Combine::Min),
            other => bail!("cannot scatter with '{other}', only with sum, prod, max, min, or invalid to replace"),
        };
        scatter(op.input(), resolve_axis(op.dim(), op.input().rank())?, op.index(), op.source(), combine)
    });
}
