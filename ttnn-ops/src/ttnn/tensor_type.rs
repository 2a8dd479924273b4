//! Tensor types with the layouts that tt-mlir gives by default.

use ttnn_ir::builtin::{AffineExpr, AffineMap, DYNAMIC, FloatKind, FloatType, MemRefType, RankedTensorType};
use ttnn_ir::{AttrHandle, Context, Type};

use crate::check::{Dims, Size};
use crate::ttcore::{DataType, TensorMeshAttr, Tile, TileType};
use crate::ttnn::{
    BufferType, BufferTypeAttr, Layout, TensorLayout, TensorMemoryLayout, TensorMemoryLayoutAttr, TtnnLayout,
    TtnnLayoutAttr,
};

/// The type of a tensor as most ops want it: in tiles, interleaved over DRAM.
///
/// ```
/// use ttnn_ops::{ttcore::DataType, ttnn};
///
/// let mut ctx = ttnn_ir::Context::new();
/// ctx.register::<ttnn::Ttnn>();
/// let ty = ttnn::tensor_type(&ctx, &[2, 40, 64], DataType::Bf16);
/// assert_eq!(ttnn::TensorLayout::of(&ctx, ty).unwrap().shard_shape, [4, 2]);
/// ```
pub fn tensor_type(ctx: &Context, shape: &[i64], data_type: DataType) -> RankedTensorType {
    tensor_type_in(ctx, shape, data_type, Layout::Tile, BufferType::Dram)
}

/// Like [`tensor_type`], in the order and the memory of one's choice. A device tensor is interleaved. Block floats
/// exist only in tiles, so they get tiles whatever `layout` says.
pub fn tensor_type_in(
    ctx: &Context,
    shape: &[i64],
    data_type: DataType,
    layout: Layout,
    buffer: BufferType,
) -> RankedTensorType {
    let element = match data_type {
        DataType::F16 => FloatType::new(ctx, FloatKind::F16).into(),
        _ => data_type.element_type(ctx),
    };
    let stored = if layout == Layout::Tile { TileType::get(ctx, &Tile::new(data_type)).into() } else { element };
    Storage { stored, buffer, tensor_mesh: None }.tensor(ctx, shape, element)
}

/// The type that is like `tensor` but has `shape`.
///
/// It keeps the elements, the tiling and the side: host or device. Shards and the cores of L1 are chosen for one shape,
/// so a device tensor whose shape changes is interleaved over DRAM. An encoding that is no layout is kept as it is.
pub fn with_shape(ctx: &Context, tensor: RankedTensorType, shape: &[i64]) -> RankedTensorType {
    let element = tensor.element_type(ctx);
    let encoding = tensor.encoding(ctx);
    match TensorLayout::of(ctx, tensor) {
        Some(layout) if shape != tensor.shape(ctx) => {
            let buffer = if layout.buffer_type.is_l1() { BufferType::Dram } else { layout.buffer_type };
            let tensor_mesh = encoding.and_then(|attr| attr.cast::<TtnnLayoutAttr>(ctx)?.value(ctx).tensor_mesh);
            Storage { stored: layout.element_type, buffer, tensor_mesh }.tensor(ctx, shape, element)
        }
        _ => RankedTensorType::new(ctx, shape, element, encoding),
    }
}

/// All of an unsharded layout that does not depend on the shape.
struct Storage {
    /// A number or a tile.
    stored: Type,
    buffer: BufferType,
    tensor_mesh: Option<TensorMeshAttr>,
}

impl Storage {
    fn tensor(self, ctx: &Context, shape: &[i64], element: Type) -> RankedTensorType {
        let unit = match self.stored.cast::<TileType>(ctx).map(|tile| &tile.value(ctx).shape[..]) {
            Some(&[height, width]) if height > 0 && width > 0 => [height, width],
            _ => [1, 1],
        };
        let mut padded = Dims::from_slice(shape);
        for (size, &side) in padded.iter_mut().rev().zip(unit.iter().rev()) {
            *size = product(&[units(*size, side), side]);
        }
        let (linear, [rows, columns]) = flattened(&padded);
        let shard = [units(rows, unit[0]), units(columns, unit[1])];
        let space = BufferTypeAttr::get(ctx, self.buffer).into();
        let interleaved = TensorMemoryLayoutAttr::get(ctx, TensorMemoryLayout::Interleaved);
        let layout = TtnnLayout {
            linear,
            grid_shape: vec![1, 1],
            memref: MemRefType::new(ctx, &shard, self.stored, None, Some(space)),
            mem_layout: (self.buffer != BufferType::SystemMemory).then_some(interleaved),
            tensor_mesh: self.tensor_mesh,
            ignore_physical_layout: false,
            core_range_set: None,
        };
        RankedTensorType::new(ctx, shape, element, Some(TtnnLayoutAttr::get(ctx, &layout).into()))
    }
}

/// How a tensor becomes a matrix whose columns are its last dimension, and the size of that matrix.
fn flattened(shape: &[i64]) -> (AffineMap, [i64; 2]) {
    let zero = AffineExpr::Constant(0);
    let Some((&columns, outer)) = shape.split_last() else {
        return (AffineMap::new(0, 0, [zero.clone(), zero]), [1, 1]);
    };
    // Without a definite, non-zero number of elements there are no strides, and only the last matrix is described.
    let first = if product(shape) > 0 { 0 } else { outer.len().saturating_sub(1) };
    let term = |axis: usize| AffineExpr::Dim(axis as u32) * product(&outer[axis + 1..]);
    let row = (first..outer.len()).map(term).fold(zero, |sum, term| sum + term);
    let linear = AffineMap::new(shape.len() as u32, 0, [row, AffineExpr::Dim(outer.len() as u32)]);
    (linear, [product(&outer[first..]), columns])
}

/// A product that is too large counts as unknown.
fn product(sizes: &[i64]) -> i64 {
    Size::product(sizes).unwrap_or(DYNAMIC)
}

/// How many lengths of `side` cover `size`.
fn units(size: i64, side: i64) -> i64 {
    if size > 0 { (size - 1) / side + 1 } else { size }
}
