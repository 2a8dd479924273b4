//! Traffic between chips. Whether an op fits the mesh is known only when it runs.

use ttnn_ir::ensure;

use super::mesh_axis;
use crate::check::{Checked, verifier};
use crate::ttcore::ReduceType;
use crate::ttnn::{AllGatherOp, AllReduceAsyncOp, AllReduceOp, MeshPartitionOp, PointToPointOp, ReduceScatterOp};

fn sums(reduce_type: ReduceType) -> Checked {
    ensure!(reduce_type == ReduceType::Sum, "`reduce_type` is {reduce_type}, expected sum");
    Ok(())
}

verifier!(AllGatherOp, |input, all_gather_dim, result| {
    all_gather_dim.axis_of(input)?;
    if let (Some(from), Some(to)) = (input.try_flat_layout(), result.try_flat_layout()) {
        let (from, to) = (from.layout(), to.layout());
        ensure!(to == from, "`result` has the layout {to}, expected {from}, like `input`");
    }
    Ok(())
});

verifier!(AllReduceOp | AllReduceAsyncOp, |reduce_type| sums(reduce_type));

verifier!(ReduceScatterOp, |input, reduce_type, scatter_dim| {
    scatter_dim.axis_of(input)?;
    sums(reduce_type)
});

verifier!(MeshPartitionOp, |input, dim, cluster_axis| {
    dim.axis_of(input)?;
    cluster_axis.map_or(Ok(()), mesh_axis)
});

verifier!(PointToPointOp, |input, sender_coord, receiver_coord, optional_output_tensor| {
    let Some(output) = optional_output_tensor else { return Ok(()) };
    output.same_shape(input)?;
    output.same_element(input)?;
    let receiver = receiver_coord.values;
    ensure!(receiver != sender_coord.values, "`receiver_coord` is {receiver:?}, expected a chip other than the sender");
    Ok(())
});
