//! Ops that move data between chips, and that cut a tensor over the mesh or join it again.

use ttnn_ir::Op;
use ttnn_ir::builtin::I64ElementsAttr;
use ttnn_ops::ttcore::{MeshShardDirection, MeshShardType};
use ttnn_ops::ttir::{
    AllGatherOp, AllReduceAsyncOp, AllReduceOp, AllToAllOp, AllToAllOpAdaptor, CollectiveBroadcastOp,
    CollectivePermuteOp, MeshPartitionOp, MeshShardOp, MeshShardOpAdaptor, ReduceScatterOp,
};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::movement::{concat, narrow};

use crate::error::{Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Flow, HostResult, Kernels, OpTypes, Run};
use crate::ops::ttnn::attributes::{axis, count};
use crate::ops::ttnn::collective::{Gather, Partition, Reduce};
use crate::target::{Groups, MeshAxis, TensorSpec};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<AllGatherOp>()
        .decode(|op, _| Ok(Gather { dim: op.all_gather_dim(), axis: MeshAxis(op.cluster_axis()) }))
        .collective(|gather, op, run| gather.run(op.input(), run));
    kernels
        .op::<AllReduceOp>()
        .decode(|op, _| Reduce::new(op.reduce_type(), op.cluster_axis(), None))
        .collective(|reduce, op, run| reduce.run(op.input(), run));
    kernels
        .op::<AllReduceAsyncOp>()
        .decode(|op, _| Reduce::new(op.reduce_type(), op.cluster_axis(), None))
        .collective(|reduce, op, run| reduce.run(op.input(), run));
    kernels
        .op::<ReduceScatterOp>()
        .decode(|op, _| Reduce::new(op.reduce_type(), op.cluster_axis(), Some(op.scatter_dim())))
        .collective(|reduce, op, run| reduce.run(op.input(), run));
    kernels
        .op::<MeshPartitionOp>()
        .decode(|op, _| Ok(Partition { dim: op.dim(), axis: op.cluster_axis().map(MeshAxis) }))
        .collective(|partition, op, run| partition.run(op.input(), run));
    kernels.op::<AllToAllOp>().decode(AllToAll::new).collective(|exchange, op, run| exchange.run(op.input(), run));
    kernels
        .op::<CollectiveBroadcastOp>()
        .decode(|op, types| Ok(from_first_members(&replica_groups(op.replica_groups(), types)?)))
        .collective(|pairs, op, run| run.fabric().send(op.input(), pairs, None, run.route()));
    kernels
        .op::<CollectivePermuteOp>()
        .decode(|op, types| {
            let ids: Vec<_> = op.source_target_pairs().values(types.ctx()).collect();
            types.mesh().chip_pairs(ids.as_chunks().0.iter().map(|&[source, target]| (source, target)))
        })
        .collective(|pairs, op, run| run.fabric().send(op.input(), pairs, None, run.route()));
    kernels
        .op::<MeshShardOp>()
        .host_result(|op, ctx| match op.shard_direction(ctx) {
            MeshShardDirection::FullToShard => HostResult::PerChip,
            MeshShardDirection::ShardToFull => HostResult::WholeMesh,
        })
        .decode(Sharding::new)
        .collective(|sharding, op, run| sharding.run(op.input(), run));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(
        Flow::Moves,
        &[
            AllGatherOp::INFO,
            AllToAllOp::INFO,
            CollectiveBroadcastOp::INFO,
            CollectivePermuteOp::INFO,
            MeshPartitionOp::INFO,
            MeshShardOp::INFO,
        ],
    );
}

/// Each row of `rows` lists the chips of a group.
fn replica_groups(rows: I64ElementsAttr, types: &OpTypes<'_>) -> Result<Groups> {
    let ctx = types.ctx();
    let chips = types.mesh().chips() as i64;
    match *rows.shape(ctx) {
        [groups, members] if groups.saturating_mul(members) == chips => {
            let ids: Vec<_> = rows.values(ctx).collect();
            Groups::listed(types.mesh(), ids.chunks(members as usize))
        }
        _ => bail!("has 'replica_groups' that do not list each of the {chips} chips of the mesh once"),
    }
}

/// The pairs in which the first member of each group sends to all its members.
fn from_first_members(groups: &Groups) -> Vec<(usize, usize)> {
    groups.all().iter().flat_map(|members| members.iter().map(|&member| (members[0], member))).collect()
}

/// Each member cuts its tensor into one piece for each member, and joins the pieces that it gets.
struct AllToAll {
    groups: Groups,
    split_axis: usize,
    concat_axis: usize,
}

impl AllToAll {
    fn new(op: AllToAllOpAdaptor<'_, &TensorSpec>, types: &OpTypes<'_>) -> Result<Self> {
        let groups = replica_groups(op.replica_groups(), types)?;
        let pieces = count("split_count", op.split_count())?;
        ensure!(pieces == groups.size(), "has a 'split_count' of {pieces} for groups of {} chips", groups.size());
        Ok(Self {
            groups,
            split_axis: axis(op.split_dim(), op.input())?,
            concat_axis: axis(op.concat_dim(), op.input())?,
        })
    }

    fn run(&self, input: &MeshTensor, run: &Run<'_>) -> Result<MeshTensor> {
        let members = self.groups.size();
        let extent = input.shape()[self.split_axis];
        let piece = extent / members;
        let joined = run.fabric().join(input, &self.groups, self.split_axis)?;
        run.map_chips(&[&joined], run.shape(), input.dtype(), |chip, shards| {
            let from_member = |member: usize| {
                let start = member * extent + self.groups.position(chip) * piece;
                narrow(shards[0], self.split_axis, start..start + piece)
            };
            let received = (0..members).map(from_member).collect::<Result<Vec<Tensor>>>()?;
            concat(&received.iter().collect::<Vec<_>>(), self.concat_axis)
        })
    }
}

struct Sharding {
    direction: MeshShardDirection,
    /// For each mesh axis, the dimension that it cuts. Where there is none, the tensor is copied.
    dims: [Option<usize>; 2],
}

impl Sharding {
    fn new(op: MeshShardOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Self> {
        ensure!(op.input().is_tensor(), Unsupported: "shards a memref, but only tensors are supported");
        let mut dims = [None; 2];
        if op.shard_type() == MeshShardType::Devices {
            for (dim, &listed) in dims.iter_mut().zip(op.shard_dims()) {
                *dim = usize::try_from(listed).ok();
            }
        }
        Ok(Self { direction: op.shard_direction(), dims })
    }

    fn run(&self, input: &MeshTensor, run: &Run<'_>) -> Result<MeshTensor> {
        let fabric = run.fabric();
        let axes = [MeshAxis(0), MeshAxis(1)].into_iter().zip(self.dims);
        let mut tensor = input.clone();
        match self.direction {
            MeshShardDirection::FullToShard => {
                for (axis, dim) in axes {
                    if let Some(dim) = dim {
                        tensor = fabric.partition(&tensor, dim as i64, Some(axis))?;
                    }
                }
            }
            MeshShardDirection::ShardToFull => {
                for (axis, dim) in axes.rev() {
                    let groups = Groups::along(run.mesh(), axis);
                    tensor = match dim {
                        Some(dim) => fabric.join(&tensor, &groups, dim)?,
                        None => fabric.first_of_groups(&tensor, &groups)?,
                    };
                }
            }
        }
        Ok(tensor)
    }
}
