//! Ops that move data between chips, and the semaphores that they wait on.
//!
//! A type gives the shape on one chip. A group is the chips that differ only in the mesh coordinate `cluster_axis`: a
//! column for 0 and a row for 1. `sub_device_id`, `num_links` and `topology` choose the route and never change a value.

use ttnn_ir::builtin::{DenseI64ArrayAttr, IntegerAttr, RankedTensorType, Si32Attr, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;
use ttnn_ir::{Effect, EffectOn, MemoryEffects};

use super::memory::view_if_unchanged;
use crate::check::{Checked, Dims, Number, Size, Tensor, adapted, each_given, fields, verifier};
use crate::rules::{BufferRule, Buffers, Home, Mesh, Output, Place, ShapeRule, Shapes, shape_rule};
use crate::ttcore::traits::{Creation, NonCacheable};
use crate::ttcore::{ReduceType, ReduceTypeAttr, TopologyAttr};
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    CoreRangeSetAttr, DeviceComputeKernelConfigAttr, DeviceType, GlobalSemaphoreType, MeshComposerConfigAttr,
    MeshMapperConfigAttr, Placement, PlacementType,
};

ops![
    AllGatherOp,
    AllReduceOp,
    AllReduceAsyncOp,
    ReduceScatterOp,
    MeshPartitionOp,
    PointToPointOp,
    DistributeTensorOp,
    AggregateTensorOp,
    CreateGlobalSemaphoreOp,
    ResetGlobalSemaphoreOp
];

/// Gives every chip its group's tensors, joined in order along `all_gather_dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_gather", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct AllGather {
    pub input: Operand<RankedTensorType>,
    pub all_gather_dim: Si32Attr,
    pub cluster_axis: Ui32Attr,
    pub sub_device_id: Option<Ui32Attr>,
    pub num_links: Option<Ui32Attr>,
    pub topology: Option<TopologyAttr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for AllGatherOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, all_gather_dim, cluster_axis);
        Ok(gathered(input, all_gather_dim, mesh.group_size(Some(cluster_axis))?)?.into())
    }
}

verifier!(AllGatherOp, |input, all_gather_dim, result| {
    all_gather_dim.axis_of(input)?;
    if let (Some(from), Some(to)) = (input.try_flat_layout(), result.try_flat_layout()) {
        ensure!(
            to.layout() == from.layout(),
            "`result` has the layout {}, expected {}, like `input`",
            to.layout(),
            from.layout()
        );
    }
    Ok(())
});

/// `pieces` tensors like `input`, joined along `dim`.
pub(crate) fn gathered(input: Tensor<'_>, dim: Number, pieces: i64) -> Checked<Output> {
    let axis = dim.axis_of(input)?;
    Ok(Output::moved(input).with_shape(&input.resized(axis, Size::product(&[input.shape[axis], pieces])?)))
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub reduce_type: ReduceTypeAttr,
        pub cluster_axis: Ui32Attr,
        pub sub_device_id: Option<Ui32Attr>,
        pub num_links: Option<Ui32Attr>,
        pub topology: Option<TopologyAttr>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Gives every chip the sum of its group's tensors.
    AllReduce(name = "ttnn.all_reduce");
    /// An `all_reduce` that the device may overlap with other work.
    AllReduceAsync(name = "ttnn.all_reduce_async");
}

shape_rule!(AllReduceOp | AllReduceAsyncOp, |input, cluster_axis| {
    mesh_axis(cluster_axis)?;
    Output::like(input)
});

verifier!(AllReduceOp | AllReduceAsyncOp, |reduce_type| sums(reduce_type));

/// Cuts the sum of a group's tensors evenly along `scatter_dim`, and gives each chip its own piece.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.reduce_scatter", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ReduceScatter {
    pub input: Operand<RankedTensorType>,
    pub reduce_type: ReduceTypeAttr,
    pub scatter_dim: Si32Attr,
    pub cluster_axis: Ui32Attr,
    pub sub_device_id: Option<Ui32Attr>,
    pub num_links: Option<Ui32Attr>,
    pub topology: Option<TopologyAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ReduceScatterOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, scatter_dim, cluster_axis);
        let shape = piece_shape(input, scatter_dim, mesh.group_size(Some(cluster_axis))?)?;
        Ok(Output::like(input).with_shape(&shape).into())
    }
}

verifier!(ReduceScatterOp, |input, reduce_type, scatter_dim| {
    scatter_dim.axis_of(input)?;
    sums(reduce_type)
});

/// The shape of each of `pieces` equal pieces of `input` along `dim`.
pub(crate) fn piece_shape(input: Tensor<'_>, dim: Number, pieces: i64) -> Checked<Dims> {
    let axis = dim.axis_of(input)?;
    Ok(input.resized(axis, input.dim(axis).piece(pieces)?))
}

/// Cuts each chip's tensor evenly along `dim`, and keeps the piece that matches the chip's place in its group. Nothing
/// is sent.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.mesh_partition", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct MeshPartition {
    pub input: Operand<RankedTensorType>,
    pub dim: Si32Attr,
    /// Without it, the whole mesh is one group.
    pub cluster_axis: Option<Ui32Attr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for MeshPartitionOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, dim, cluster_axis);
        Ok(Output::moved(input).with_shape(&piece_shape(input, dim, mesh.group_size(cluster_axis)?)?).into())
    }
}

// The shape stays only in a group of one chip.
impl BufferRule for MeshPartitionOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        view_if_unchanged(ctx, self.into())
    }
}

verifier!(MeshPartitionOp, |input, dim, cluster_axis| {
    dim.axis_of(input)?;
    each_given(&[cluster_axis], mesh_axis)
});

/// Sends one chip's shard to another chip in the same row or column.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.point_to_point", traits(CheckTileType), rules(ShapeRule, BufferRule))]
pub struct PointToPoint {
    pub input: Operand<RankedTensorType>,
    pub sender_coord: DenseI64ArrayAttr,
    pub receiver_coord: DenseI64ArrayAttr,
    /// The tensor that receives it. Without one, the result is undefined on all other chips.
    #[ttnn_op(effect = Write)]
    pub optional_output_tensor: Option<Operand<RankedTensorType>>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for PointToPointOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, sender_coord, receiver_coord);
        let from = mesh.chip_at(sender_coord)?;
        let to = mesh.chip_at(receiver_coord)?;
        ensure!(
            from[0] == to[0] || from[1] == to[1],
            "sends from {from:?} to {to:?}, which share neither a row nor a column"
        );
        Ok(Output::moved(input).into())
    }
}

impl BufferRule for PointToPointOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => optional_output_tensor, result);
        let is_output = optional_output_tensor.is_some_and(|output| result.is_placed_like(output));
        Buffers::with_home(if is_output { Home::Updated(1) } else { Home::Own })
    }
}

verifier!(PointToPointOp, |input, sender_coord, receiver_coord, optional_output_tensor| {
    let Some(output) = optional_output_tensor else { return Ok(()) };
    output.same_shape(input)?;
    output.same_element(input)?;
    let receiver = receiver_coord.values;
    ensure!(receiver != sender_coord.values, "`receiver_coord` is {receiver:?}, expected a chip other than the sender");
    Ok(())
});

/// Cuts or copies a host tensor into one shard for each chip, still on the host.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.distribute_tensor", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct DistributeTensor {
    #[ttnn_op(with = Place::Host)]
    pub input: Operand<RankedTensorType>,
    pub mapper_config: MeshMapperConfigAttr,
    pub mesh_device: Operand<DeviceType>,
    /// The command queue.
    pub cq_id: Option<Ui32Attr>,
    #[ttnn_op(with = Place::Host)]
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for DistributeTensorOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input);
        let config = op.mapper_config();
        let mut dims = Vec::new();
        for placement in &config.placements {
            dims.push(match *placement.value(ctx) {
                Placement { r#type: PlacementType::Replicate, .. } => None,
                Placement { dim: Some(dim), .. } => Some(dim.to_i64(ctx)),
                _ => bail!("`mapper_config` has a shard with no dimension"),
            });
        }
        let mut shape = Dims::from_slice(input.shape);
        for (axis, pieces) in divided_axes(input, &dims, &config.mesh_shape_override, mesh)? {
            shape[axis] = input.dim(axis).piece(pieces)?;
        }
        Ok(Output::like(input).with_shape(&shape).into())
    }
}

/// Joins the shards of all chips into one host tensor.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.aggregate_tensor", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct AggregateTensor {
    #[ttnn_op(with = Place::Either)]
    pub input: Operand<RankedTensorType>,
    pub composer_config: MeshComposerConfigAttr,
    pub mesh_device: Operand<DeviceType>,
    #[ttnn_op(with = Place::Host)]
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for AggregateTensorOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input);
        let config = op.composer_config();
        let dims: Vec<_> = config.dims.iter().map(|dim| Some(dim.to_i64(ctx))).collect();
        let mut shape = Dims::from_slice(input.shape);
        for (axis, pieces) in divided_axes(input, &dims, &config.mesh_shape_override, mesh)? {
            shape[axis] = Size::product(&[shape[axis], pieces])?;
        }
        Ok(Output::like(input).with_shape(&shape).into())
    }
}

/// The dimensions of `tensor` that are spread over several chips, each with their number.
///
/// `dims` has an entry for each axis of the mesh, seen as having the shape `grid` unless that is empty.
fn divided_axes(
    tensor: Tensor<'_>,
    dims: &[Option<i64>],
    grid: &[IntegerAttr],
    mesh: Mesh,
) -> Checked<Vec<(usize, i64)>> {
    let Some(mesh_shape @ [rows, columns]) = mesh.shape() else { bail!("has a result that depends on the mesh") };
    let mut grid: Dims = grid.iter().map(|size| size.to_i64(tensor.ctx)).collect();
    if grid.is_empty() {
        grid.extend(mesh_shape);
    }
    let fits = grid.iter().all(|&size| size > 0) && Size::product(&grid)? <= mesh.chips();
    ensure!(fits, "`mesh_shape_override` is {grid:?}, which does not fit the {rows}x{columns} mesh");
    ensure!(dims.len() == grid.len(), "has {} entries for a mesh of {grid:?}, expected one for each axis", dims.len());

    let mut divided: Vec<(usize, i64)> = Vec::new();
    for (&dim, &pieces) in dims.iter().zip(&grid) {
        // An axis of one chip divides nothing, whatever it names.
        let (Some(dim), 2..) = (dim, pieces) else { continue };
        let axis = Number::named("dim", dim).axis_of(tensor)?;
        ensure!(divided.iter().all(|&(other, _)| other != axis), "dimension {axis} is named for two mesh axes");
        divided.push((axis, pieces));
    }
    Ok(divided)
}

/// Makes a semaphore on the given cores of every chip.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.create_global_semaphore", traits(Pure, CheckTileType, Creation, NonCacheable, Unrepeatable))]
pub struct CreateGlobalSemaphore {
    pub device: Operand<DeviceType>,
    pub initial_value: Option<Ui32Attr>,
    pub core_range_set: CoreRangeSetAttr,
    pub result: OpResult<GlobalSemaphoreType>,
}

/// Sets a semaphore to `value`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.reset_global_semaphore", traits(CheckTileType), interfaces(MemoryEffects))]
pub struct ResetGlobalSemaphore {
    pub semaphore: Operand<GlobalSemaphoreType>,
    pub value: Ui32Attr,
}

impl MemoryEffects for ResetGlobalSemaphoreOp {
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
        vec![Effect::Write.on(self.semaphore(ctx))]
    }
}

/// A mesh has two axes.
pub(crate) fn mesh_axis(cluster_axis: Number) -> Checked {
    cluster_axis.either(0, 1)
}

pub(crate) fn sums(reduce_type: ReduceType) -> Checked {
    ensure!(reduce_type == ReduceType::Sum, "`reduce_type` is {reduce_type}, expected sum");
    Ok(())
}
