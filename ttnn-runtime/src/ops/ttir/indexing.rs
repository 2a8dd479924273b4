//! Ops that pick elements by their positions.

use ttnn_ir::Op;
use ttnn_ops::ttir::{
    EmbeddingBackwardOp, EmbeddingOp, GatherOp, IndexOp, IndexSelectOp, IndexSelectOpAdaptor, ScatterOp,
    SliceDynamicOp, SliceStaticOp,
};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::indexing::{embedding, embedding_backward, gather};
use ttnn_tensor::compute::movement::{Span, concat, narrow, slice};

use crate::error::Result;
use crate::model::{Flow, Kernels, OpTypes, Role, extent};
use crate::ops::ttnn::attributes::{axis, count};
use crate::ops::ttnn::indexing::Scatter;
use crate::ops::ttnn::movement::{DynamicSlice, spans};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<SliceStaticOp>()
        .decode(|op, _| Ok(spans(op.begins(), op.ends(), op.step())))
        .per_shard(|spans, op, _| slice(op.input(), spans));
    kernels
        .op::<SliceDynamicOp>()
        .decode(|op, _| DynamicSlice::new(op.input(), op.begins(), op.ends(), op.step()))
        .per_shard(|slice, op, run| slice.run(op.input(), op.begins(), op.ends(), run.shape()));
    kernels
        .op::<IndexOp>()
        .decode(|op, _| {
            let whole = |&extent: &usize| Span { begin: 0, end: extent as i64, step: 1 };
            let mut spans: Vec<_> = op.input().shape().iter().map(whole).collect();
            spans[axis(op.dim(), op.input())?] =
                Span { begin: op.begin().into(), end: op.end().into(), step: op.step().into() };
            Ok(spans)
        })
        .per_shard(|spans, op, _| slice(op.input(), spans));
    kernels.op::<IndexSelectOp>().decode(Runs::new).per_shard(|runs, op, _| runs.take(op.input()));

    kernels
        .op::<GatherOp>()
        .decode(|op, _| axis(op.dim(), op.input()))
        .per_shard(|&axis, op, _| gather(op.input(), axis, op.index()));
    kernels
        .op::<ScatterOp>()
        .decode(|op, _| Scatter::new(axis(op.dim(), op.input())?, op.scatter_reduce_type()))
        .per_shard(|scatter, op, _| scatter.run(op.input(), op.index(), op.source()));
    kernels.add_per_shard::<EmbeddingOp>(|op, run| embedding(op.input(), op.weight())?.reshape(run.shape()));
    kernels.add_per_shard::<EmbeddingBackwardOp>(|op, run| {
        embedding_backward(op.input(), op.weight().shape(), op.in_gradient(), run.dtype())?.reshape(run.shape())
    });
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Moves, &[IndexOp::INFO, IndexSelectOp::INFO, SliceStaticOp::INFO]);
    kernels.role::<SliceDynamicOp>(|op, ctx| {
        DynamicSlice::role(ctx, [op.begins(ctx).into(), op.ends(ctx).into(), op.result(ctx).into()], op.step(ctx))
    });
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

/// Runs of `length` entries along an axis, which start every `stride` entries from `begin` on.
struct Runs {
    axis: usize,
    begin: usize,
    length: usize,
    stride: usize,
}

impl Runs {
    fn new(op: IndexSelectOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Self> {
        let axis = axis(op.dim(), op.input())?;
        let stride = match op.stride() {
            0 => op.input().shape()[axis],
            stride => count("stride", stride)?,
        };
        Ok(Self { axis, begin: count("begin", op.begin())?, length: count("length", op.length())?, stride })
    }

    fn take(&self, input: &Tensor) -> Result<Tensor> {
        let extent = input.shape()[self.axis];
        let run = |start: usize| narrow(input, self.axis, start..extent.min(start + self.length));
        let runs = (self.begin..extent).step_by(self.stride).map(run).collect::<Result<Vec<_>>>()?;
        concat(&runs.iter().collect::<Vec<_>>(), self.axis)
    }
}
