//! Ops that move data between chips, or between the host and all of them.

use ttnn_ir::builtin::IntegerAttr;
use ttnn_ir::{AttrHandle, Context};
use ttnn_ops::ttnn::{
    AggregateTensorOp, AllGatherOp, AllReduceAsyncOp, AllReduceOp, DistributeTensorOp, DistributeTensorOpAdaptor,
    MeshPartitionOp, Placement, PlacementType, PointToPointOp, PointToPointOpAdaptor, ReduceScatterOp,
};

use crate::error::{Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::mesh::Route;
use crate::model::{Kernels, Run};
use crate::target::{MeshAxis, Wiring};
use ttnn_tensor::tensor::Dims;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add::<AllGatherOp>(|op, run| run.all_gather(op.input(), op.all_gather_dim(), MeshAxis(op.cluster_axis())));
    kernels.add::<AllReduceOp>(|op, run| run.all_reduce(op.input(), op.reduce_type(), MeshAxis(op.cluster_axis())));
    kernels
        .add::<AllReduceAsyncOp>(|op, run| run.all_reduce(op.input(), op.reduce_type(), MeshAxis(op.cluster_axis())));
    kernels.add::<ReduceScatterOp>(|op, run| {
        run.reduce_scatter(op.input(), op.reduce_type(), op.scatter_dim(), MeshAxis(op.cluster_axis()))
    });
    kernels.add::<MeshPartitionOp>(|op, run| {
        run.fabric().partition(op.input(), op.dim().into(), op.cluster_axis().map(MeshAxis))
    });
    kernels.add::<PointToPointOp>(point_to_point);
    kernels.add::<DistributeTensorOp>(distribute);
    kernels.add::<AggregateTensorOp>(|op, run| {
        let (ctx, config) = (run.ctx(), op.composer_config());
        run.fabric().aggregate(op.input(), &integers(ctx, &config.dims), &integers(ctx, &config.mesh_shape_override))
    });
}

fn point_to_point(op: PointToPointOpAdaptor<'_, &MeshTensor>, run: &Run<'_>) -> Result<MeshTensor> {
    let (mesh, input) = (run.mesh(), op.input());
    let (from, to) = (mesh.chip_at(op.sender_coord())?, mesh.chip_at(op.receiver_coord())?);
    ensure!(
        [0, 1].into_iter().any(|axis| mesh.position(from, MeshAxis(axis)) == mesh.position(to, MeshAxis(axis))),
        "sends from {:?} to {:?}, which share neither a row nor a column",
        op.sender_coord(),
        op.receiver_coord()
    );
    // tt-mlir's runtime always asks for a line here.
    let route = Route { asked: Some(Wiring::Line), ..run.route() };
    let Some(output) = op.optional_output_tensor() else { return run.fabric().send(input, &[(from, to)], None, route) };
    let mut output = run.update(output)?;
    ensure!(
        output.shape() == input.shape() && output.dtype() == input.dtype(),
        "cannot send a {} {} tensor into a {} {} one",
        Dims(input.shape()),
        input.dtype(),
        Dims(output.shape()),
        output.dtype()
    );
    *output = run.fabric().send(input, &[(from, to)], Some(&output), route)?;
    Ok(output.clone())
}

fn distribute(op: DistributeTensorOpAdaptor<'_, &MeshTensor>, run: &Run<'_>) -> Result<MeshTensor> {
    let (ctx, config) = (run.ctx(), op.mapper_config());
    let cut = |placement: &Placement| match (placement.r#type, placement.dim) {
        (PlacementType::Replicate, _) => Ok(None),
        (_, Some(dim)) => Ok(Some(dim.to_i64(ctx))),
        (_, None) => bail!("has a 'shard' placement with no dimension"),
    };
    let placements = config.placements.iter().map(|placement| cut(placement.value(ctx))).collect::<Result<Vec<_>>>()?;
    run.fabric().distribute(op.input(), &placements, &integers(ctx, &config.mesh_shape_override))
}

fn integers(ctx: &Context, attrs: &[IntegerAttr]) -> Vec<i64> {
    attrs.iter().map(|attr| attr.to_i64(ctx)).collect()
}
