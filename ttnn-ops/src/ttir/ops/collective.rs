//! Ops that move data between chips.
//!
//! A type gives the shape on one chip. A group is the chips that differ only in the mesh coordinate `cluster_axis`, or
//! a row of `replica_groups`. A chip's number is its place in the mesh in row-major order.

use std::collections::HashSet;

use ttnn_ir::builtin::{DenseI64ArrayAttr, I64ElementsAttr, RankedTensorType, Si32Attr, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use super::memory::TensorOrMemRefType;
use crate::check::{Checked, Dims, Number, Size, adapted, each_given, verifier};
use crate::rules::{Mesh, Output, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttcore::{
    MeshShardDirection, MeshShardDirectionAttr, MeshShardType, MeshShardTypeAttr, ReduceType, ReduceTypeAttr,
};
use crate::ttnn::ops::collective::{gathered, mesh_axis, piece_shape, sums};
use crate::v2025::pairs_are_distinct;

ops![
    AllGatherOp,
    AllReduceOp,
    AllReduceAsyncOp,
    ReduceScatterOp,
    MeshPartitionOp,
    AllToAllOp,
    CollectiveBroadcastOp,
    CollectivePermuteOp,
    MeshShardOp
];

/// Gives every chip its group's tensors, joined in order along `all_gather_dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.all_gather", traits(Pure), rules(ShapeRule))]
pub struct AllGather {
    pub input: Operand<RankedTensorType>,
    pub all_gather_dim: Si32Attr,
    pub cluster_axis: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for AllGatherOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, all_gather_dim, cluster_axis);
        Ok(gathered(input, all_gather_dim, mesh.group_size(Some(cluster_axis))?)?.into())
    }
}

verifier!(AllGatherOp, |input, all_gather_dim| {
    all_gather_dim.axis_of(input)?;
    Ok(())
});

op_family! {
    #[ttnn_op(traits(Pure, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub reduce_type: ReduceTypeAttr,
        pub cluster_axis: Ui32Attr,
        pub result: OpResult<RankedTensorType>,
    }

    /// Gives every chip the sum of its group's tensors.
    AllReduce(name = "ttir.all_reduce");
    /// An `all_reduce` that the device may overlap with other work.
    AllReduceAsync(name = "ttir.all_reduce_async");
}

shape_rule!(AllReduceOp | AllReduceAsyncOp, |input, reduce_type, cluster_axis| {
    sums(reduce_type)?;
    mesh_axis(cluster_axis)?;
    Output::like(input)
});

/// Cuts the sum, the maximum or the minimum of a group's tensors evenly along `scatter_dim`, and gives each chip its
/// own piece.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.reduce_scatter", traits(Pure), rules(ShapeRule))]
pub struct ReduceScatter {
    pub input: Operand<RankedTensorType>,
    pub reduce_type: ReduceTypeAttr,
    pub scatter_dim: Si32Attr,
    pub cluster_axis: Ui32Attr,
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
    let is_supported = matches!(reduce_type, ReduceType::Sum | ReduceType::Max | ReduceType::Min);
    ensure!(is_supported, "`reduce_type` is {reduce_type}, expected sum, max or min");
    Ok(())
});

/// Cuts each chip's tensor evenly along `dim`, and keeps the piece that matches the chip's place in its group. Nothing
/// is sent.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.mesh_partition", traits(Pure), rules(ShapeRule))]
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

verifier!(MeshPartitionOp, |input, dim, cluster_axis| {
    dim.axis_of(input)?;
    each_given(&[cluster_axis], mesh_axis)
});

/// Cuts each chip's tensor along `split_dim`, sends piece `k` to member `k` of its group, and joins what arrives along
/// `concat_dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.all_to_all", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct AllToAll {
    pub input: Operand<RankedTensorType>,
    pub split_dim: Si32Attr,
    pub concat_dim: Si32Attr,
    /// The size of a group.
    pub split_count: Si32Attr,
    pub replica_groups: I64ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for AllToAllOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, split_dim, concat_dim, split_count);
        split_count.equals(replica_group_size(ctx, op.replica_groups_attr(), mesh)?)?;
        let mut shape = piece_shape(input, split_dim, split_count.value)?;
        let joined = concat_dim.axis_of(input)?;
        shape[joined] = Size::product(&[shape[joined], split_count.value])?;
        Ok(Output::moved(input).with_shape(&shape).into())
    }
}

/// Gives every chip the tensor of the first member of its group.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.collective_broadcast", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct CollectiveBroadcast {
    pub input: Operand<RankedTensorType>,
    pub replica_groups: I64ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for CollectiveBroadcastOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        replica_group_size(ctx, op.replica_groups_attr(), mesh)?;
        Ok(Output::moved(op.input()).into())
    }
}

/// The length of a row of `groups`, which must name every chip once.
fn replica_group_size(ctx: &Context, groups: I64ElementsAttr, mesh: Mesh) -> Checked<Number> {
    const NAME: &str = "replica_groups";
    let &[count, size] = groups.shape(ctx) else {
        bail!("`{NAME}` has shape {:?}, expected a row for each group", groups.shape(ctx));
    };
    let chips = Number::named("groups * chips of a group", Size::product(&[count, size])?);
    chips.positive()?;
    if mesh.shape().is_some() {
        chips.equals(Number::named("the chips of the mesh", mesh.chips()))?;
    }
    let mut seen = HashSet::new();
    for chip in groups.values(ctx) {
        Number::named(NAME, chip).require((0..chips.value).contains(&chip), format_args!("chips below {chips}"))?;
        ensure!(seen.insert(chip), "`{NAME}` has the chip {chip} twice, expected it once");
    }
    Ok(Number::measure("width", NAME, size as usize))
}

/// Gives each target chip the tensor of its source chip. A chip that is nobody's target gets zeros.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.collective_permute", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct CollectivePermute {
    pub input: Operand<RankedTensorType>,
    /// `[N, 2]`: in each row a source and a target.
    pub source_target_pairs: I64ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for CollectivePermuteOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        let pairs = op.source_target_pairs_attr();
        pairs_are_distinct(ctx, pairs)?;
        for chip in pairs.values(ctx) {
            mesh.has_chip("source_target_pairs", chip)?;
        }
        Ok(Output::moved(op.input()).into())
    }
}

/// Cuts or copies a whole tensor into one shard for each chip, or puts the shards together again.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.mesh_shard", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct MeshShard {
    pub input: Operand<TensorOrMemRefType>,
    pub shard_type: MeshShardTypeAttr,
    pub shard_direction: MeshShardDirectionAttr,
    /// Into how many pieces each dimension is cut. The mesh and `shard_dims` say the same.
    pub shard_shape: DenseI64ArrayAttr,
    /// For each axis of the mesh, the dimension that it divides, or -1 if its chips have copies.
    pub shard_dims: DenseI64ArrayAttr,
    pub result: OpResult<TensorOrMemRefType>,
}

impl ShapeRule for MeshShardOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        let kind = op.shard_type();
        ensure!(kind != MeshShardType::Maximal, "`shard_type` is {kind}, expected devices or replicate");
        if !op.input().is::<RankedTensorType>(ctx) {
            return Ok(Shapes::default());
        }
        adapted!(op, ctx => input, shard_dims);
        let mut shape = Dims::from_slice(input.shape);
        let cuts = if kind == MeshShardType::Devices { shard_dims.entries::<2>()?.to_vec() } else { Vec::new() };
        for (mesh_axis, dim) in (0..).zip(cuts).filter(|(_, dim)| dim.value >= 0) {
            let axis = dim.axis_of(input)?;
            let pieces = mesh.group_size(Some(Number::from(mesh_axis)))?;
            shape[axis] = match op.shard_direction() {
                MeshShardDirection::FullToShard => Number::named("the divided size", shape[axis]).piece(pieces)?,
                MeshShardDirection::ShardToFull => Size::product(&[shape[axis], pieces])?,
            };
        }
        Ok(Output::like(input).with_shape(&shape).into())
    }
}
