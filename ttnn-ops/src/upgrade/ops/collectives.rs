//! Ops that move data between chips, or between them and the host.

use ttnn_ir::builtin::{
    DenseI64ArrayAttr, I32Attr, I64ElementsAttr, IntegerAttr, RankedTensorType, Si32Attr, Ui32Attr,
};
use ttnn_ir::{AttrHandle, Builder, Context, Diagnostic, IntoValue, Op, Value};

use super::Site;
use super::shapes::convert_operand;
use super::tensors::{deallocate, reshape};
use crate::ttcore::{
    MeshShardDirection, MeshShardDirectionAttr, MeshShardType, MeshShardTypeAttr, ReduceType, ReduceTypeAttr,
};
use crate::ttnn::{
    AggregateTensorOp, AllGatherOp, AssignOp, CopyOp, DeviceType, DistributeTensorOp, MaxOp, MeshComposerConfig,
    MeshMapperConfig, MeshPartitionOp, MinOp, Placement, PlacementAttr, PlacementType, PointToPointOp, Shape, ZerosOp,
    with_shape,
};

fn has_device_operand(site: &Site<'_>) -> bool {
    matches!(site.name(), "all_gather" | "all_reduce" | "reduce_scatter")
        && matches!(site.operands(), [_, device] if device.ty(site.ctx).is::<DeviceType>(site.ctx))
}

pub(super) fn device_operand(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let found = has_device_operand(site);
    if found {
        site.edit_operands(|operands| operands.truncate(1));
    }
    Ok(found)
}

/// The op of early 2025 always reduced along the mesh's rows. Its `scatter_` fields only sized an intermediate.
pub(super) fn early_all_reduce(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if site.name() != "all_reduce" || !has_device_operand(site) {
        return Ok(false);
    }
    let Some(reduction) = site.take("math_op") else { return Ok(false) };
    site.take("scatter_dim");
    site.take("scatter_num");
    site.set("reduce_type", |_| reduction);
    site.set("cluster_axis", |ctx| Ui32Attr::get(ctx, 1));
    if let Some(links) = site.get::<Si32Attr>("num_links").and_then(|links| links.value(site.ctx).try_into().ok()) {
        site.set("num_links", |ctx| Ui32Attr::get(ctx, links));
    }
    Ok(true)
}

/// Today's collectives only sum. Each chip gathers its group's tensors along a new axis, and reduces that by itself.
pub(super) fn max_or_min(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if !has_device_operand(site) {
        return Ok(false);
    }
    let is_max = match site.get::<ReduceTypeAttr>("reduce_type").map(|reduction| reduction.value(site.ctx)) {
        None | Some(ReduceType::Sum) => return Ok(false),
        Some(ReduceType::Max) => true,
        Some(ReduceType::Min) => false,
        Some(other) => return Err(site.refuse(format_args!("no release could reduce over chips by {other}"))),
    };
    let (input, device, ty) = site.transfer()?;
    let axis = site.require::<Ui32Attr>("cluster_axis")?.value(site.ctx);
    let Some(&group) = site.mesh(device)?.get(axis as usize) else {
        return Err(site.refuse(format_args!("'cluster_axis' is {axis}, expected 0 or 1")));
    };
    let scatters = site.name() == "reduce_scatter";
    let scatter_dim = if scatters { Some(site.require::<Si32Attr>("scatter_dim")?) } else { None };
    let links = site.get::<Ui32Attr>("num_links").map(|links| links.value(site.ctx));
    let whole = site.operand(0).map_or(ty, |(_, whole)| whole);
    let stack = |count| with_shape(site.ctx, whole, &[&[count], whole.shape(site.ctx)].concat());
    let one = stack(1);
    let all = stack(group);
    let reduced_ty = if scatters { whole } else { ty };
    let result = site.before(|b| {
        let own = reshape(b, input, one);
        let gather = AllGatherOp::builder().input(own).all_gather_dim(0).cluster_axis(axis).maybe_num_links(links);
        let gathered = gather.result(all).build(b).into_value(b.ctx());
        deallocate(b, own);
        let reduced = if is_max {
            MaxOp::builder()
                .input(gathered)
                .keep_dim(false)
                .dim_arg(&[0])
                .result(reduced_ty)
                .build(b)
                .into_value(b.ctx())
        } else {
            MinOp::builder()
                .input(gathered)
                .keep_dim(false)
                .dim_arg(&[0])
                .result(reduced_ty)
                .build(b)
                .into_value(b.ctx())
        };
        deallocate(b, gathered);
        let Some(dim) = scatter_dim.map(|dim| dim.value(b.ctx())) else { return reduced };
        let piece = MeshPartitionOp::builder().input(reduced).dim(dim).cluster_axis(axis).result(ty).build(b);
        deallocate(b, reduced);
        piece.into_value(b.ctx())
    });
    site.replace_with(result);
    Ok(true)
}

/// The row and column of a chip.
type Chip = [i64; 2];

fn checked_pairs(site: &Site<'_>, [rows, columns]: [i64; 2]) -> Result<Vec<[Chip; 2]>, Diagnostic> {
    let pairs = site.require::<I64ElementsAttr>("source_target_pairs")?;
    let chips = rows * columns;
    let shape = pairs.shape(site.ctx);
    if !matches!(*shape, [count, 2] if count <= chips) {
        return Err(site.refuse(format_args!("'source_target_pairs' is {shape:?}, expected Nx2 for {chips} chips")));
    }
    let mut seen = vec![[false; 2]; chips as usize];
    let mut places = Vec::new();
    for (index, id) in pairs.values(site.ctx).enumerate() {
        if !(0..chips).contains(&id) {
            return Err(site.refuse(format_args!("the {rows}x{columns} mesh has no chip {id}")));
        }
        if std::mem::replace(&mut seen[id as usize][index % 2], true) {
            return Err(site.refuse(format_args!("chip {id} is a {} twice", ["source", "target"][index % 2])));
        }
        places.push([id / columns, id % columns]);
    }
    Ok(places.as_chunks().0.to_vec())
}

/// Writes the shard of `input` that `from` has into the shard of `output` that `to` has, or else into a new tensor.
fn send(
    b: &mut Builder<'_>,
    ty: RankedTensorType,
    input: Value,
    [from, to]: [Chip; 2],
    output: Option<Value>,
) -> Value {
    // A chip reaches only its own row and column.
    if from[0] != to[0] && from[1] != to[1] {
        let corner = [from[0], to[1]];
        let halfway = send(b, ty, input, [from, corner], None);
        let arrived = send(b, ty, halfway, [corner, to], output);
        deallocate(b, halfway);
        return arrived;
    }
    let op = PointToPointOp::builder().input(input).sender_coord(&from).receiver_coord(&to);
    op.maybe_optional_output_tensor(output).result(ty).build(b).into_value(b.ctx())
}

/// Until November 2025 a chip could write its own shard into the output. Now the shard goes to a neighbour and back.
pub(super) fn send_to_self(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let Some(op) = site.op.cast::<PointToPointOp>(site.ctx) else { return Ok(false) };
    if op.verify_structure(site.ctx).is_err() {
        return Ok(false);
    }
    let Some(output) = op.optional_output_tensor(site.ctx) else { return Ok(false) };
    let &[row, column] = op.sender_coord(site.ctx) else { return Ok(false) };
    if op.receiver_coord(site.ctx) != [row, column] {
        return Ok(false);
    }
    let input = op.input(site.ctx);
    let device = site.device();
    let Some(neighbour) = neighbour_of([row, column], site.mesh(device)?) else {
        site.before(|b| CopyOp::build(b, input, output));
        site.replace_with(*output);
        return Ok(true);
    };
    let ty = input.ty(site.ctx);
    convert_operand(site, 0, |b| send(b, ty, *input, [[row, column], neighbour], None));
    op.set_sender_coord(site.ctx, &neighbour);
    Ok(true)
}

/// A chip next to this one, unless the mesh has no other.
fn neighbour_of([row, column]: Chip, [rows, columns]: [i64; 2]) -> Option<Chip> {
    if column > 0 {
        Some([row, column - 1])
    } else if columns > 1 {
        Some([row, 1])
    } else if row > 0 {
        Some([row - 1, column])
    } else {
        (rows > 1).then_some([1, column])
    }
}

pub(super) fn permute(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if site.name() != "collective_permute" {
        return Ok(false);
    }
    let (input, device, ty) = site.transfer()?;
    let mesh @ [rows, columns] = site.mesh(device)?;
    let pairs = checked_pairs(site, mesh)?;
    let shape = Shape { shape: ty.shape(site.ctx).to_vec() };
    let zeros =
        |b: &mut Builder<'_>| ZerosOp::builder().device(device).shape(&shape).result(ty).build(b).into_value(b.ctx());
    let result = site.before(|b| {
        // A chip cannot send to itself. One that keeps its data needs the result to start as a copy.
        let starts_as_copy = pairs.iter().any(|[from, to]| from == to);
        let mut output = if starts_as_copy { AssignOp::build(b, ty, input).into_value(b.ctx()) } else { zeros(b) };
        for &pair in pairs.iter().filter(|[from, to]| from != to) {
            output = send(b, ty, input, pair, Some(output));
        }
        if starts_as_copy && (pairs.len() as i64) < rows * columns {
            let blank = zeros(b);
            let mut is_target = vec![false; (rows * columns) as usize];
            for &[_, [row, column]] in &pairs {
                is_target[(row * columns + column) as usize] = true;
            }
            for id in (0..rows * columns).filter(|&id| !is_target[id as usize]) {
                let chip = [id / columns, id % columns];
                let neighbour = neighbour_of(chip, mesh).expect("another chip keeps its data");
                output = send(b, ty, blank, [neighbour, chip], Some(output));
            }
            deallocate(b, blank);
        }
        output
    });
    site.replace_with(result);
    Ok(true)
}

/// The kinds that move data. `shard_dims` has the tensor's axis for each axis of the mesh, or -1 for replicas.
pub(super) fn mesh_shard(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if site.name() != "mesh_shard" {
        return Ok(false);
    }
    let (input, device, ty) = site.transfer()?;
    let mesh = site.mesh(device)?;
    let dims = site.require::<DenseI64ArrayAttr>("shard_dims")?.value(site.ctx);
    let rank = ty.rank(site.ctx);
    let cuts = match (site.require::<MeshShardTypeAttr>("shard_type")?.value(site.ctx), dims) {
        (MeshShardType::Replicate, _) => [None, None],
        (MeshShardType::Devices, &[first, second]) if first.max(second) < rank as i64 => {
            [usize::try_from(first).ok(), usize::try_from(second).ok()]
        }
        (MeshShardType::Devices, _) => {
            return Err(site.refuse(format_args!("'shard_dims' is {dims:?}, expected two entries below {rank}")));
        }
        (other, _) => return Err(site.refuse(format_args!("the kind {other} has no counterpart today"))),
    };
    let direction = site.require::<MeshShardDirectionAttr>("shard_direction")?.value(site.ctx);
    let result = site.before(|b| match direction {
        MeshShardDirection::FullToShard => {
            let config = mapper(b.ctx(), mesh, cuts);
            DistributeTensorOp::build(b, ty, input, &config, device).into_value(b.ctx())
        }
        MeshShardDirection::ShardToFull => {
            let config = composer(b.ctx(), mesh, cuts, rank);
            AggregateTensorOp::build(b, ty, input, &config, device).into_value(b.ctx())
        }
    });
    site.replace_with(result);
    Ok(true)
}

fn axis_attr(ctx: &Context, dim: Option<usize>) -> IntegerAttr {
    I32Attr::get(ctx, dim.map_or(-1, |dim| dim as i32)).into()
}

fn extent_attr(ctx: &Context, extent: i64) -> IntegerAttr {
    Ui32Attr::get(ctx, extent as u32).into()
}

fn mapper(ctx: &Context, mesh: [i64; 2], cuts: [Option<usize>; 2]) -> MeshMapperConfig {
    let placement = |cut: Option<usize>| {
        let kind = if cut.is_some() { PlacementType::Shard } else { PlacementType::Replicate };
        PlacementAttr::get(ctx, &Placement { r#type: kind, dim: Some(axis_attr(ctx, cut)) })
    };
    MeshMapperConfig {
        placements: vec![placement(cuts[0]), placement(cuts[1])],
        mesh_shape_override: vec![extent_attr(ctx, mesh[0]), extent_attr(ctx, mesh[1])],
    }
}

fn composer(ctx: &Context, mesh: [i64; 2], cuts: [Option<usize>; 2], rank: usize) -> MeshComposerConfig {
    // Of replicas only the first is read, but their axis of the mesh must still name an axis that no other does.
    let spare = (0..rank).rev().find(|&dim| !cuts.contains(&Some(dim)));
    if cuts == [None, None] {
        return MeshComposerConfig {
            dims: vec![axis_attr(ctx, Some(0))],
            mesh_shape_override: vec![extent_attr(ctx, 1)],
        };
    }
    let dim = |axis: usize| axis_attr(ctx, cuts[axis].or(spare));
    let extent = |axis: usize| extent_attr(ctx, if cuts[axis].is_some() { mesh[axis] } else { 1 });
    MeshComposerConfig { dims: vec![dim(0), dim(1)], mesh_shape_override: vec![extent(0), extent(1)] }
}
