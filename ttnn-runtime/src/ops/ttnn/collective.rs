//! Ops that move data between chips, or between the host and all of them.

use ttnn_ir::builtin::IntegerAttr;
use ttnn_ir::{AttrHandle, Context, Op};
use ttnn_ops::ttcore::ReduceType;
use ttnn_ops::ttnn::{
    AggregateTensorOp, AllGatherOp, AllReduceAsyncOp, AllReduceOp, DistributeTensorOp, MeshMapperConfig,
    MeshPartitionOp, PlacementType, PointToPointOp, PointToPointOpAdaptor, ReduceScatterOp,
};
use ttnn_tensor::tensor::Dims;

use crate::error::{Result, bail, ensure};
use crate::mesh::{MeshTensor, Reduction, Route};
use crate::model::{Card, Flow, HostResult, Kernels, OpTypes, Run};
use crate::target::memory::MemoryKind;
use crate::target::{MeshAxis, TensorSpec, Wiring};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<AllGatherOp>()
        .decode(|op, _| Ok(Gather { dim: op.all_gather_dim(), axis: MeshAxis(op.cluster_axis()) }))
        .collective(|gather, op, run| gather.run(op.input(), run));
    kernels
        .op::<AllReduceOp>()
        .decode(|op, _| Reduce::new(op.reduce_type(), op.cluster_axis(), None))
        .collective(|reduce, op, run| reduce.run(op.input(), run))
        .card(|reduce, op, card| reduce.on_card(op.input(), card));
    kernels
        .op::<AllReduceAsyncOp>()
        .decode(|op, _| Reduce::new(op.reduce_type(), op.cluster_axis(), None))
        .collective(|reduce, op, run| reduce.run(op.input(), run))
        .card(|reduce, op, card| reduce.on_card(op.input(), card));
    kernels
        .op::<ReduceScatterOp>()
        .decode(|op, _| Reduce::new(op.reduce_type(), op.cluster_axis(), Some(op.scatter_dim())))
        .collective(|reduce, op, run| reduce.run(op.input(), run))
        .card(|reduce, op, card| reduce.on_card(op.input(), card));
    kernels
        .op::<MeshPartitionOp>()
        .decode(|op, _| Ok(Partition { dim: op.dim(), axis: op.cluster_axis().map(MeshAxis) }))
        .collective(|partition, op, run| partition.run(op.input(), run));
    kernels
        .op::<PointToPointOp>()
        .decode(Message::new)
        .collective(|message, op, run| message.send(op.input(), op.optional_output_tensor(), run));

    kernels
        .op::<DistributeTensorOp>()
        .host_result(|_, _| HostResult::PerChip)
        .decode(|op, types| Distribution::of(types.ctx(), op.mapper_config()))
        .collective(|cuts, op, run| run.fabric().distribute(op.input(), &cuts.dims, &cuts.grid));
    kernels
        .op::<AggregateTensorOp>()
        .host_result(|_, _| HostResult::WholeMesh)
        .decode(|op, types| {
            let config = op.composer_config();
            let dims = integers(types.ctx(), &config.dims);
            Ok(Aggregation { dims, grid: integers(types.ctx(), &config.mesh_shape_override) })
        })
        .collective(|joins, op, run| run.fabric().aggregate(op.input(), &joins.dims, &joins.grid));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(
        Flow::Moves,
        &[
            AggregateTensorOp::INFO,
            AllGatherOp::INFO,
            DistributeTensorOp::INFO,
            MeshPartitionOp::INFO,
            PointToPointOp::INFO,
        ],
    );
}

pub(in crate::ops) struct Gather {
    pub dim: i32,
    pub axis: MeshAxis,
}

impl Gather {
    pub(in crate::ops) fn run(&self, input: &MeshTensor, run: &Run<'_>) -> Result<MeshTensor> {
        run.all_gather(input, self.dim, self.axis)
    }
}

pub(in crate::ops) struct Reduce {
    reduction: Reduction,
    axis: MeshAxis,
    /// The dimension along which each chip keeps its own piece of the result, unless it keeps all.
    scatter_dim: Option<i32>,
}

impl Reduce {
    pub(in crate::ops) fn new(reduce: ReduceType, axis: u32, scatter_dim: Option<i32>) -> Result<Self> {
        Ok(Self { reduction: reduce.try_into()?, axis: MeshAxis(axis), scatter_dim })
    }

    pub(in crate::ops) fn run(&self, input: &MeshTensor, run: &Run<'_>) -> Result<MeshTensor> {
        match self.scatter_dim {
            Some(dim) => run.fabric().reduce_scatter(input, self.reduction, dim.into(), self.axis, run.route()),
            None => run.fabric().all_reduce(input, self.reduction, self.axis, run.route()),
        }
    }

    /// Only a lower bound on its memory is known, since the library's mock device runs no collective.
    pub(super) fn on_card(&self, input: &TensorSpec, card: &mut Card<'_>) -> Result<()> {
        card.unchecked();
        let members = card.mesh().extent(self.axis).unwrap_or(1) as u64;
        if members > 1 {
            let elements = input.element_count() as u64;
            card.vector_flops(elements - elements / members);
            card.allocate_results();
            // The partial sums that arrive from other chips. On a line the library takes twice as much.
            card.allocate(&input.interleaved_in(MemoryKind::Dram));
        }
        Ok(())
    }
}

pub(in crate::ops) struct Partition {
    pub dim: i32,
    /// `None` for the whole mesh.
    pub axis: Option<MeshAxis>,
}

impl Partition {
    pub(in crate::ops) fn run(&self, input: &MeshTensor, run: &Run<'_>) -> Result<MeshTensor> {
        run.fabric().partition(input, self.dim.into(), self.axis)
    }
}

/// One chip's shard, sent to another.
struct Message {
    from: usize,
    to: usize,
}

impl Message {
    fn new(op: PointToPointOpAdaptor<'_, &TensorSpec>, types: &OpTypes<'_>) -> Result<Self> {
        let mesh = types.mesh();
        let from = mesh.chip_at(op.sender_coord())?;
        let to = mesh.chip_at(op.receiver_coord())?;
        if let Some(output) = op.optional_output_tensor() {
            let input = op.input();
            ensure!(
                input.holds_same_data(output),
                "cannot send a {} {} tensor into a {} {} one",
                Dims(input.shape()),
                input.dtype(),
                Dims(output.shape()),
                output.dtype()
            );
        }
        Ok(Self { from, to })
    }

    /// The other chips keep what they have in `output`, or get zeros.
    fn send(&self, input: &MeshTensor, output: Option<&MeshTensor>, run: &Run<'_>) -> Result<MeshTensor> {
        // tt-mlir's runtime always asks for a line here.
        let route = Route { asked: Some(Wiring::Line), ..run.route() };
        let pairs = [(self.from, self.to)];
        let Some(output) = output else { return run.fabric().send(input, &pairs, None, route) };
        let mut output = run.update(output)?;
        *output = run.fabric().send(input, &pairs, Some(&output), route)?;
        Ok(output.clone())
    }
}

/// How a host tensor is cut into shards.
pub(in crate::ops) struct Distribution {
    /// For each axis of the grid, the dimension that it cuts. Where there is none, the tensor is copied.
    pub dims: Vec<Option<i64>>,
    /// Empty for the shape of the mesh.
    pub grid: Vec<i64>,
}

impl Distribution {
    fn of(ctx: &Context, config: &MeshMapperConfig) -> Result<Self> {
        let mut dims = Vec::new();
        for placement in &config.placements {
            let placement = placement.value(ctx);
            dims.push(match (placement.r#type, placement.dim) {
                (PlacementType::Replicate, _) => None,
                (_, Some(dim)) => Some(dim.to_i64(ctx)),
                (_, None) => bail!("has a 'shard' placement with no dimension"),
            });
        }
        Ok(Self { dims, grid: integers(ctx, &config.mesh_shape_override) })
    }
}

/// How shards are joined into one host tensor.
struct Aggregation {
    /// For each axis of the grid, the dimension that it joins.
    dims: Vec<i64>,
    /// Empty for the shape of the mesh.
    grid: Vec<i64>,
}

fn integers(ctx: &Context, attrs: &[IntegerAttr]) -> Vec<i64> {
    attrs.iter().map(|attr| attr.to_i64(ctx)).collect()
}
