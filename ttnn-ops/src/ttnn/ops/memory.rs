//! Ops that open the device, and that place, convert, copy and free tensors.

use ttnn_ir::MemoryEffects;
use ttnn_ir::builtin::{BoolAttr, I64Attr, RankedTensorType, StringAttr, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttcore::traits::{Creation, DuplicateConstEval};
use crate::ttnn::traits::{CheckTileType, ResultHasLayout};
use crate::ttnn::{BufferTypeAttr, DeviceType, MeshOffsetAttr, MeshShapeAttr};

/// Opens the mesh, or a rectangle of it.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.get_device", traits(Pure, CheckTileType, DuplicateConstEval))]
pub struct GetDevice {
    /// The rows and columns of chips to open.
    pub mesh_shape: Option<MeshShapeAttr>,
    /// The row and column of the first of them.
    pub mesh_offset: Option<MeshOffsetAttr>,
    pub device: OpResult<DeviceType>,
}

/// Copies a host tensor into the memory that the result's type names.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.to_device", traits(Pure, CheckTileType))]
pub struct ToDevice {
    pub input: Operand<RankedTensorType>,
    pub device: Operand<DeviceType>,
    pub result: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Copies a device tensor to the host.
    FromDevice(name = "ttnn.from_device");
    /// Moves a device tensor into the memory, and the sharding, that the result's type names.
    ToMemoryConfig(name = "ttnn.to_memory_config", traits(ViewLike), verify);
    /// Converts each element to the result's number format.
    Typecast(name = "ttnn.typecast", traits(ViewLike), fold, canonicalize);
    /// Reads the bits of each element as the result's number format.
    BitcastConvert(name = "ttnn.bitcast_convert");
    /// A copy of a tensor in a buffer of its own.
    Assign(name = "ttnn.assign", verify, infer);
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType, ResultHasLayout))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Changes between tiles and rows, and perhaps the number format, to match the result's type.
    ToLayout(name = "ttnn.to_layout", traits(ViewLike), fold, canonicalize, verify);
    /// Changes whatever differs from the result's type: number format, tiling, memory, host or device.
    ToTensorSpec(name = "ttnn.to_tensor_spec", traits(ViewLike), fold, canonicalize);
}

/// Overwrites one device tensor with another of the same type.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.copy", class = CopyOp, effects(Write), verify)]
pub struct CopyInto {
    pub src: Operand<RankedTensorType>,
    #[ttnn_op(effect = Write)]
    pub dst: Operand<RankedTensorType>,
}

/// Overwrites a device tensor with a host tensor.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.write_tensor", effects(Write), verify)]
pub struct WriteTensor {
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

/// A tensor at a fixed place in memory, whose contents are undefined.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.alloc", traits(Pure, CheckTileType, Creation, Unrepeatable), verify)]
pub struct Alloc {
    pub address: I64Attr,
    /// In bytes.
    pub size: I64Attr,
    pub buffer_type: BufferTypeAttr,
    pub result: OpResult<RankedTensorType>,
}

/// Frees a tensor's memory.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.deallocate", interfaces(MemoryEffects), effects(Free))]
pub struct Deallocate {
    pub input: Operand<RankedTensorType>,
    /// Whether to free it even while other tensors share it.
    #[ttnn_op(default = false)]
    pub force: BoolAttr,
}

/// Saves a tensor to a file.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.dump_tensor", effects(Write), verify)]
pub struct DumpTensor {
    /// It ends in `.tensorbin`.
    pub file_path: StringAttr,
    pub input: Operand<RankedTensorType>,
}

/// Reads a tensor that `dump_tensor` saved.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.load_tensor", traits(Pure, CheckTileType), verify)]
pub struct LoadTensor {
    /// It ends in `.tensorbin`.
    pub file_path: StringAttr,
    /// Given exactly when the result is on the device.
    pub device: Option<Operand<DeviceType>>,
    pub result: OpResult<RankedTensorType>,
}
