//! Ops that move data between chips, and the semaphores that they wait on.
//!
//! A type gives the shape on one chip. A group is the chips that differ only in the mesh coordinate `cluster_axis`: a
//! column for 0 and a row for 1. `sub_device_id`, `num_links` and `topology` choose the route and never change a value.

use ttnn_ir::MemoryEffects;
use ttnn_ir::builtin::{DenseI64ArrayAttr, RankedTensorType, Si32Attr, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttcore::traits::{Creation, NonCacheable};
use crate::ttcore::{ReduceTypeAttr, TopologyAttr};
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    CoreRangeSetAttr, DeviceComputeKernelConfigAttr, DeviceType, GlobalSemaphoreType, MeshComposerConfigAttr,
    MeshMapperConfigAttr,
};

/// Gives every chip its group's tensors, joined in order along `all_gather_dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_gather", traits(Pure, CheckTileType), canonicalize, verify)]
pub struct AllGather {
    pub input: Operand<RankedTensorType>,
    pub all_gather_dim: Si32Attr,
    pub cluster_axis: Ui32Attr,
    pub sub_device_id: Option<Ui32Attr>,
    pub num_links: Option<Ui32Attr>,
    pub topology: Option<TopologyAttr>,
    pub result: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), verify, infer)]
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
    AllReduce(name = "ttnn.all_reduce", canonicalize);
    /// An `all_reduce` that the device may overlap with other work.
    AllReduceAsync(name = "ttnn.all_reduce_async");
}

/// Cuts the sum of a group's tensors evenly along `scatter_dim`, and gives each chip its own piece.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.reduce_scatter", traits(Pure, CheckTileType), canonicalize, verify)]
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

/// Cuts each chip's tensor evenly along `dim`, and keeps the piece that matches the chip's place in its group. Nothing
/// is sent.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.mesh_partition", traits(Pure, CheckTileType), verify)]
pub struct MeshPartition {
    pub input: Operand<RankedTensorType>,
    pub dim: Si32Attr,
    /// Without it, the whole mesh is one group.
    pub cluster_axis: Option<Ui32Attr>,
    pub result: OpResult<RankedTensorType>,
}

/// Sends one chip's shard to another chip in the same row or column.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.point_to_point", traits(Pure, CheckTileType, ViewLike), verify, infer)]
pub struct PointToPoint {
    pub input: Operand<RankedTensorType>,
    pub sender_coord: DenseI64ArrayAttr,
    pub receiver_coord: DenseI64ArrayAttr,
    /// The tensor that receives it. Without one, the result is undefined on all other chips.
    #[ttnn_op(effect = Write)]
    pub optional_output_tensor: Option<Operand<RankedTensorType>>,
    pub result: OpResult<RankedTensorType>,
}

/// Cuts or copies a host tensor into one shard for each chip, still on the host.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.distribute_tensor", traits(Pure, CheckTileType))]
pub struct DistributeTensor {
    pub input: Operand<RankedTensorType>,
    pub mapper_config: MeshMapperConfigAttr,
    pub mesh_device: Operand<DeviceType>,
    /// The command queue.
    pub cq_id: Option<Ui32Attr>,
    pub result: OpResult<RankedTensorType>,
}

/// Joins the shards of all chips into one host tensor.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.aggregate_tensor", traits(Pure, CheckTileType))]
pub struct AggregateTensor {
    pub input: Operand<RankedTensorType>,
    pub composer_config: MeshComposerConfigAttr,
    pub mesh_device: Operand<DeviceType>,
    pub result: OpResult<RankedTensorType>,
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
#[ttnn_op(name = "ttnn.reset_global_semaphore", traits(Pure, CheckTileType), interfaces(MemoryEffects))]
pub struct ResetGlobalSemaphore {
    pub semaphore: Operand<GlobalSemaphoreType>,
    pub value: Ui32Attr,
}
