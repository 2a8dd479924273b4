//! Making, placing and copying tensors.

use ttnn_ir::builtin::SparseElementsAttr;
use ttnn_ir::{Attribute, Context, Verify, bail, ensure};

use super::command_queue;
use crate::check::{Checked, Number, Tensor, Text, fields, verifier};
use crate::ttnn::*;

verifier!(EmptyOp | ZerosOp | OnesOp, |shape, result| result.has_shape(shape.values));

verifier!(ArangeOp, |start, end, step, result| result.has_shape(&[shapes::arange_length(start, end, step)?]));

verifier!(RandOp, |size, low, high, result| {
    let is_ordered = low.value < high.value || high.value.is_nan();
    low.require(is_ordered, format_args!("less than {} (`high`)", high.value))?;
    result.has_shape(size.values)
});

/// An op that may make its `result` on either side is given a device exactly when it needs one.
fn device_matches(has_device: bool, result: Tensor<'_>, needs_device: fn(BufferType) -> bool) -> Checked {
    let buffer = result.layout()?.buffer_type;
    match (has_device, needs_device(buffer)) {
        (true, false) => bail!("`device` is given, expected none for a result in {buffer}"),
        (false, true) => bail!("`device` is missing, expected one for a result in {buffer}"),
        _ => Ok(()),
    }
}

impl Verify for ConstantOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => result);
        let value = self.value_attr(ctx);
        result.has_shape(value.shape(ctx))?;
        let is_sparse = Attribute::from(value).is::<SparseElementsAttr>(ctx);
        ensure!(!is_sparse, "`value` is sparse, expected dense elements or a dense resource");
        device_matches(self.device(ctx).is_some(), result, |buffer| buffer != BufferType::SystemMemory)
    }
}

verifier!(AllocOp, |address, size, buffer_type, result| {
    let buffer = result.flat_layout()?.buffer_type;
    size.non_zero()?;
    ensure!(buffer_type == buffer, "`buffer_type` is {buffer_type}, expected {buffer}, like the layout of `result`");
    match buffer {
        BufferType::SystemMemory => address.equals(0),
        _ if buffer.is_device() => address.non_zero(),
        _ => Ok(()),
    }
});

verifier!(ToMemoryConfigOp, |input, result| {
    input.flat_layout()?;
    let layout = result.flat_layout()?;
    let is_spread = layout.is_sharded() || layout.memory_layout == Some(TensorMemoryLayout::Interleaved);
    ensure!(
        is_spread || !layout.buffer_type.is_device(),
        "`result` is in {}, expected it to be interleaved, or sharded by height, width or block",
        Whereabouts(layout)
    );
    if layout.is_sharded() {
        Number::measure("rank of a shard", result.name, layout.shard_shape.len()).equals(2)?;
    }
    Ok(())
});

verifier!(ToLayoutOp, |input, result| {
    let [from, to] = [input.flat_layout()?, result.flat_layout()?];
    ensure!(
        (from.buffer_type, from.memory_layout, from.grid_shape) == (to.buffer_type, to.memory_layout, to.grid_shape),
        "`result` is in {}, expected {}, like `input`; 'ttnn.to_tensor_spec' can move a tensor",
        Whereabouts(to),
        Whereabouts(from)
    );
    Ok(())
});

/// Where a layout puts a tensor, for messages.
struct Whereabouts<'c>(TensorLayout<'c>);

impl std::fmt::Display for Whereabouts<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let TensorLayout { buffer_type, memory_layout, grid_shape, .. } = self.0;
        match memory_layout {
            Some(memory_layout) => write!(f, "{buffer_type} ({memory_layout}, grid {grid_shape:?})"),
            None => write!(f, "{buffer_type}"),
        }
    }
}

verifier!(AssignOp, |input, result| {
    result.same_shape(input)?;
    result.same_data_type(input)
});

verifier!(CopyOp, |src, dst| {
    src.on_device()?;
    dst.on_device()?;
    dst.same_type(src)
});

verifier!(WriteTensorOp, |host_tensor, device_tensor, cq_id| {
    let buffer = host_tensor.layout()?.buffer_type;
    ensure!(buffer == BufferType::SystemMemory, "`host_tensor` is in {buffer}, expected a tensor on the host");
    device_tensor.on_device()?;
    command_queue(cq_id)
});

fn tensor_file(path: Text<'_>) -> Checked {
    path.require(path.value.ends_with(".tensorbin"), "a name that ends in \".tensorbin\"")
}

verifier!(DumpTensorOp, |file_path| tensor_file(file_path));

impl Verify for LoadTensorOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => file_path, result);
        tensor_file(file_path)?;
        device_matches(self.device(ctx).is_some(), result, BufferType::is_device)
    }
}
