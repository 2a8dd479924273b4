//! Ops whose indices come from a tensor.

mod card;

use ttnn_ops::ttcore::ReduceType;
use ttnn_ops::ttnn::{EmbeddingBackwardOp, EmbeddingOp, GatherOp, ScatterOp};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::indexing::{embedding, embedding_backward, gather, scatter};
use ttnn_tensor::compute::lanes::Combine;

use self::card::embedding_rule;
use super::attributes::axis;
use crate::error::{Result, bail};
use crate::model::{Flow, Kernels, Role, extent};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<EmbeddingOp>()
        .per_shard(|(), op, _| embedding(op.input(), op.weight()))
        .card(|(), op, card| embedding_rule(card, op.input(), op.weight()));
    kernels.add_per_shard::<EmbeddingBackwardOp>(|op, run| {
        embedding_backward(op.input(), op.weight().shape(), op.in_gradient(), run.dtype())
    });
    kernels
        .op::<GatherOp>()
        .decode(|op, _| axis(op.dim(), op.input()))
        .per_shard(|&axis, op, _| gather(op.input(), axis, op.index()));
    kernels
        .op::<ScatterOp>()
        .decode(|op, _| Scatter::new(axis(op.dim(), op.input())?, op.scatter_reduce_type()))
        .per_shard(|scatter, op, _| scatter.run(op.input(), op.index(), op.source()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<EmbeddingOp>(|op, ctx| {
        Role::from(Flow::Moves).index(Some(op.input(ctx)), extent(ctx, op.weight(ctx), -2))
    });
    kernels.role::<EmbeddingBackwardOp>(|op, ctx| {
        Role::default().index(Some(op.input(ctx)), extent(ctx, op.weight(ctx), -2))
    });
    kernels.role::<GatherOp>(|op, ctx| {
        Role::from(Flow::Moves).index(Some(op.index(ctx)), extent(ctx, op.input(ctx), op.dim(ctx)))
    });
    kernels.role::<ScatterOp>(|op, ctx| {
        Role::default().index(Some(op.index(ctx)), extent(ctx, op.input(ctx), op.dim(ctx)))
    });
}

pub(in crate::ops) struct Scatter {
    axis: usize,
    /// `None` replaces.
    combine: Option<Combine>,
}

impl Scatter {
    pub(in crate::ops) fn new(axis: usize, reduce: ReduceType) -> Result<Self> {
        let combine = match reduce {
            ReduceType::Invalid => None,
            ReduceType::Sum => Some(Combine::Sum),
            ReduceType::Prod => Some(Combine::Product),
            ReduceType::Max => Some(Combine::Max),
            ReduceType::Min => Some(Combine::Min),
            other => bail!("cannot scatter with '{other}', only with sum, prod, max, min, or invalid to replace"),
        };
        Ok(Self { axis, combine })
    }

    pub(in crate::ops) fn run(&self, input: &Tensor, indices: &Tensor, source: &Tensor) -> Result<Tensor> {
        scatter(input, self.axis, indices, source, self.combine)
    }
}
