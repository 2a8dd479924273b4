//! Ops that make a tensor from their attributes, and those that only say where a tensor is kept.

use ttnn_ir::Op;
use ttnn_ops::ttir::{
    AllocOp, ArangeOp, ConstantOp, DeallocOp, EmptyOp, FullOp, GetDimensionSizeOp, OnesOp, RandOp, ToLayoutOp, ZerosOp,
};
use ttnn_tensor::compute::creation::full;
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::compute::movement::broadcast;
use ttnn_tensor::tensor::{Shape, Tensor};

use crate::error::ensure;
use crate::model::{Control, Flow, Kernels};
use crate::ops::ttnn::attributes::{axis, scalar};
use crate::ops::ttnn::creation::{Constant, Progression};
use crate::ops::ttnn::creation::{constant_flow, scalar_flow};
use crate::ops::ttnn::random::Uniform;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<EmptyOp>(|_, run| Tensor::zeros(run.dtype(), run.shape()));
    kernels.add_per_shard::<ZerosOp>(|_, run| Tensor::zeros(run.dtype(), run.shape()));
    kernels.add_per_shard::<OnesOp>(|_, run| full(run.dtype(), run.shape(), Scalar::Integer(1)));
    kernels
        .op::<FullOp>()
        .decode(|op, _| Ok(scalar(op.fill_value())))
        .per_shard(|&value, _, run| full(run.dtype(), run.shape(), value));
    kernels
        .op::<GetDimensionSizeOp>()
        .decode(|op, _| Ok(Scalar::Integer(op.operand().shape()[axis(op.dimension(), op.operand())?] as i64)))
        .per_shard(|&size, _, run| full(run.dtype(), run.shape(), size));
    kernels
        .op::<ConstantOp>()
        .decode(|op, types| Constant::new(op.value_attr(), types))
        .per_shard(|constant, _, run| constant.values(run.ctx(), run.dtype()));
    kernels
        .op::<ArangeOp>()
        .decode(|op, types| {
            let axis = axis(op.arange_dimension(), types.result())?;
            let mut shape = Shape::from_elem(1, types.result().rank());
            shape[axis] = types.shape()[axis];
            Ok(Ramp { progression: Progression { start: op.start(), step: op.step() }, shape })
        })
        .per_shard(|ramp, _, run| broadcast(&ramp.progression.values(run.dtype(), &ramp.shape)?, run.shape()));
    kernels
        .op::<RandOp>()
        .decode(|op, _| Uniform::new(op.low(), op.high(), op.seed()))
        .per_shard(|uniform, _, run| uniform.draw(run));

    kernels.add_per_shard::<AllocOp>(|_, run| Tensor::zeros(run.dtype(), run.shape()));
    kernels.control::<DeallocOp>(|_, _| Control::Deallocate { force: false });
    kernels
        .op::<ToLayoutOp>()
        .decode(|op, types| {
            ensure!(op.input().is_tensor(), Unsupported: "works on memrefs, but only tensors are supported");
            ensure!(op.input().element_count() == types.result().element_count(), Unsupported: "changes the number of elements");
            Ok(())
        })
        .on_mesh(|(), op, run| op.input().reshape(run.shape()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Constant(0), &[ZerosOp::INFO]);
    kernels.flow(Flow::Constant(1), &[OnesOp::INFO]);
    kernels.role::<ArangeOp>(|op, ctx| Flow::Constant(op.start(ctx).max(op.end(ctx).saturating_sub(1))).into());
    kernels.role::<FullOp>(|op, ctx| scalar_flow(scalar(op.fill_value(ctx))).into());
    kernels.role::<ConstantOp>(|op, ctx| constant_flow(ctx, op.value_attr(ctx)).into());
}

/// A progression along one dimension, which the others repeat.
struct Ramp {
    progression: Progression,
    /// That of the result, with 1 for the other dimensions.
    shape: Shape,
}
