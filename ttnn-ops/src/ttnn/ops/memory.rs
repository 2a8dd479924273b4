//! Ops that open the device, and that place, convert, copy and free tensors.

use ttnn_ir::builtin::{BoolAttr, I64Attr, RankedTensorType, StringAttr, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;
use ttnn_ir::{Effect, EffectOn, MemoryEffects};

use super::trace::command_queue;
use crate::check::{Checked, IntoField, Number, Tensor, Text, fields, verifier};
use crate::rules::{BufferRule, Buffers, Mesh, Output, Place, ShapeRule, Shapes, shape_rule};
use crate::ttcore::traits::{Creation, DuplicateConstEval};
use crate::ttnn::traits::{CheckTileType, ResultHasLayout};
use crate::ttnn::{
    BufferType, BufferTypeAttr, DeviceType, MeshOffsetAttr, MeshShapeAttr, TensorLayout, TensorMemoryLayout,
};

ops![
    GetDeviceOp,
    ToDeviceOp,
    FromDeviceOp,
    ToMemoryConfigOp,
    TypecastOp,
    BitcastConvertOp,
    AssignOp,
    ToLayoutOp,
    ToTensorSpecOp,
    CopyOp,
    WriteTensorOp,
    AllocOp,
    DeallocateOp,
    DumpTensorOp,
    LoadTensorOp
];

/// Opens the mesh, or a rectangle of it.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.get_device", traits(Pure, CheckTileType, DuplicateConstEval), rules(ShapeRule))]
pub struct GetDevice {
    /// The rows and columns of chips to open.
    pub mesh_shape: Option<MeshShapeAttr>,
    /// The row and column of the first of them.
    pub mesh_offset: Option<MeshOffsetAttr>,
    pub device: OpResult<DeviceType>,
}

impl ShapeRule for GetDeviceOp {
    const INFERS: bool = false;

    fn shapes(_: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        if let (Some(asked), Some([rows, columns])) = (op.mesh_shape(), mesh.shape()) {
            ensure!(
                asked.y.saturating_mul(asked.x) <= mesh.chips(),
                "asks for {}x{} chips, but the program's mesh is {rows}x{columns}",
                asked.y,
                asked.x
            );
        }
        Ok(Shapes::default())
    }
}

/// Copies a host tensor into the memory that the result's type names.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.to_device", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ToDevice {
    #[ttnn_op(with = Place::Either)]
    pub input: Operand<RankedTensorType>,
    pub device: Operand<DeviceType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ToDeviceOp, infers = false, |input| Output::moved(input));

/// Copies a device tensor to the host.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.from_device", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct FromDevice {
    pub input: Operand<RankedTensorType>,
    #[ttnn_op(with = Place::Host)]
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(FromDeviceOp, infers = false, |input| Output::moved(input));

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Moves a device tensor into the memory, and the sharding, that the result's type names.
    ToMemoryConfig(name = "ttnn.to_memory_config", rules(ShapeRule, BufferRule));
    /// Converts each element to the result's number format.
    Typecast(name = "ttnn.typecast", rules(ShapeRule), with = Place::Either);
    /// Reads the bits of each element as the result's number format.
    BitcastConvert(name = "ttnn.bitcast_convert", rules(ShapeRule));
    /// A copy of a tensor in a buffer of its own.
    Assign(name = "ttnn.assign", rules(ShapeRule));
}

shape_rule!(ToMemoryConfigOp, infers = false, |input| Output::moved(input));

impl BufferRule for ToMemoryConfigOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        view_if_unchanged(ctx, self.into())
    }
}

verifier!(ToMemoryConfigOp, |input, result| {
    input.flat_layout()?;
    let layout = result.flat_layout()?;
    let is_spread = layout.is_sharded() || layout.memory_layout == Some(TensorMemoryLayout::Interleaved);
    ensure!(
        is_spread || !layout.buffer_type.is_device(),
        "`result` is in {}, expected it to be interleaved, or sharded by height, width or block",
        Whereabouts::of(layout)
    );
    if layout.is_sharded() {
        Number::measure("rank of a shard", result.name, layout.shard_shape.len()).equals(2)?;
    }
    Ok(())
});

shape_rule!(TypecastOp, infers = false, |input| Output::converted(input));
shape_rule!(BitcastConvertOp, infers = false, |input| Output::reinterpreted(input));

shape_rule!(AssignOp, |input| Output::moved(input));

verifier!(AssignOp, |input, result| {
    result.same_shape(input)?;
    result.same_data_type(input)
});

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType, ResultHasLayout), rules(ShapeRule, BufferRule), with = Place::Either)]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Changes between tiles and rows, and perhaps the number format, to match the result's type.
    ToLayout(name = "ttnn.to_layout");
    /// Changes whatever differs from the result's type: number format, tiling, memory, host or device.
    ToTensorSpec(name = "ttnn.to_tensor_spec");
}

shape_rule!(ToLayoutOp | ToTensorSpecOp, infers = false, |input| Output::like(input));

impl BufferRule for ToLayoutOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        view_if_unchanged(ctx, self.into())
    }
}

impl BufferRule for ToTensorSpecOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        view_if_unchanged(ctx, self.into())
    }
}

verifier!(ToLayoutOp, |input, result| {
    let from = Whereabouts::of(input.flat_layout()?);
    let to = Whereabouts::of(result.flat_layout()?);
    ensure!(from == to, "`result` is in {to}, expected {from}, like `input`; 'ttnn.to_tensor_spec' can move a tensor");
    Ok(())
});

/// Where a layout puts a tensor.
#[derive(PartialEq)]
struct Whereabouts<'c> {
    buffer_type: BufferType,
    memory_layout: Option<TensorMemoryLayout>,
    grid_shape: &'c [i64],
}

impl<'c> Whereabouts<'c> {
    fn of(TensorLayout { buffer_type, memory_layout, grid_shape, .. }: TensorLayout<'c>) -> Self {
        Self { buffer_type, memory_layout, grid_shape }
    }
}

impl std::fmt::Display for Whereabouts<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { buffer_type, memory_layout, grid_shape } = self;
        match memory_layout {
            Some(memory_layout) => write!(f, "{buffer_type} ({memory_layout}, grid {grid_shape:?})"),
            None => write!(f, "{buffer_type}"),
        }
    }
}

/// For an op that the library skips when its one operand is already as its one result should be.
pub(super) fn view_if_unchanged(ctx: &Context, op: Operation) -> Buffers {
    let (&[input], &[result]) = (op.operands(ctx), op.results(ctx)) else { return Buffers::default() };
    let input = input.ty(ctx).into_field(ctx, "input");
    Buffers::view_if(result.ty(ctx).into_field(ctx, "result").is_placed_like(input))
}

/// Overwrites one device tensor with another of the same type.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.copy", class = CopyOp, effects(Write))]
pub struct CopyInto {
    pub src: Operand<RankedTensorType>,
    #[ttnn_op(effect = Write)]
    pub dst: Operand<RankedTensorType>,
}

verifier!(CopyOp, |src, dst| {
    src.on_device()?;
    dst.on_device()?;
    dst.same_type(src)
});

/// Overwrites a device tensor with a host tensor.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.write_tensor", effects(Write), rules(ShapeRule))]
pub struct WriteTensor {
    #[ttnn_op(with = Place::Host)]
    pub host_tensor: Operand<RankedTensorType>,
    #[ttnn_op(effect = Write)]
    pub device_tensor: Operand<RankedTensorType>,
    /// Whether the host waits for the copy to end.
    #[ttnn_op(default = false)]
    pub blocking: BoolAttr,
    /// The command queue: 0 or 1.
    #[ttnn_op(default = 0)]
    pub cq_id: Ui32Attr,
}

shape_rule!(WriteTensorOp, |host_tensor, device_tensor| host_tensor.same_shape(device_tensor)?);

verifier!(WriteTensorOp, |host_tensor, device_tensor, cq_id| {
    let buffer = host_tensor.layout()?.buffer_type;
    ensure!(buffer == BufferType::SystemMemory, "`host_tensor` is in {buffer}, expected a tensor on the host");
    device_tensor.on_device()?;
    command_queue(cq_id)
});

/// A tensor at a fixed place in memory, whose contents are undefined.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.alloc", traits(Pure, CheckTileType, Creation, Unrepeatable), with = Place::Either)]
pub struct Alloc {
    pub address: I64Attr,
    /// In bytes.
    pub size: I64Attr,
    pub buffer_type: BufferTypeAttr,
    pub result: OpResult<RankedTensorType>,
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

/// Frees a tensor's memory.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.deallocate", interfaces(MemoryEffects), effects(Free), with = Place::Either)]
pub struct Deallocate {
    pub input: Operand<RankedTensorType>,
    /// Whether to free it even while other tensors share it.
    #[ttnn_op(default = false)]
    pub force: BoolAttr,
}

/// With `force` the buffer goes even while views share it, which to them is as good as a write.
impl MemoryEffects for DeallocateOp {
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
        if self.force(ctx) { vec![Effect::Write.on(self.input(ctx))] } else { Vec::new() }
    }
}

/// Saves a tensor to a file.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.dump_tensor", effects(Write), with = Place::Either)]
pub struct DumpTensor {
    /// It ends in `.tensorbin`.
    pub file_path: StringAttr,
    pub input: Operand<RankedTensorType>,
}

verifier!(DumpTensorOp, |file_path| tensor_file(file_path));

/// Reads a tensor that `dump_tensor` saved.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.load_tensor", traits(Pure, CheckTileType), with = Place::Either)]
pub struct LoadTensor {
    /// It ends in `.tensorbin`.
    pub file_path: StringAttr,
    /// Given exactly when the result is on the device.
    pub device: Option<Operand<DeviceType>>,
    pub result: OpResult<RankedTensorType>,
}

impl Verify for LoadTensorOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => file_path, result);
        tensor_file(file_path)?;
        device_matches(self.device(ctx).is_some(), result, BufferType::is_device)
    }
}

fn tensor_file(path: Text<'_>) -> Checked {
    path.require(path.value.ends_with(".tensorbin"), "a name that ends in \".tensorbin\"")
}

/// An op that may make its `result` on either side is given a device exactly when it needs one.
pub(super) fn device_matches(has_device: bool, result: Tensor<'_>, needs_device: fn(BufferType) -> bool) -> Checked {
    let buffer = result.layout()?.buffer_type;
    match (has_device, needs_device(buffer)) {
        (true, false) => bail!("`device` is given, expected none for a result in {buffer}"),
        (false, true) => bail!("`device` is missing, expected one for a result in {buffer}"),
        _ => Ok(()),
    }
}
