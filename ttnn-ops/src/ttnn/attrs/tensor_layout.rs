//! One view of both layout attributes.

use ttnn_ir::builtin::{MemRefType, RankedTensorType};
use ttnn_ir::{AttrHandle, Attribute, Context, Type};

use super::layout::buffer_type;
use crate::ttcore::{DataType, TileType};
use crate::ttnn::{BufferType, CoreRangeSetAttr, Layout, TensorMemoryLayout, TtnnLayoutAttr, TtnnNdLayoutAttr};

/// What a [`TtnnLayoutAttr`] or a [`TtnnNdLayoutAttr`] says about a tensor, as plain values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct TensorLayout<'a> {
    /// The type of a shard's elements: a number or a tile.
    pub element_type: Type,
    /// Their number format, if a chip has one for them.
    pub data_type: Option<DataType>,
    /// The height and width of a tile, if the elements are tiles.
    pub tile: Option<[i64; 2]>,
    /// The memory that holds the tensor.
    pub buffer_type: BufferType,
    /// How it is spread over the banks. Absent on the host.
    pub memory_layout: Option<TensorMemoryLayout>,
    /// The shape of a shard, counted in tiles if the elements are tiles.
    pub shard_shape: &'a [i64],
    /// The cores along each axis.
    pub grid_shape: &'a [i64],
    /// The cores that hold two-dimensional shards.
    pub core_ranges: Option<CoreRangeSetAttr>,
}

impl<'a> TensorLayout<'a> {
    /// The layout in the encoding of `tensor`, if it has one.
    pub fn of(ctx: &'a Context, tensor: RankedTensorType) -> Option<Self> {
        Self::from_attr(ctx, tensor.encoding(ctx)?)
    }

    /// What `attr` says, if it is a layout whose memref names a buffer type.
    pub fn from_attr(ctx: &'a Context, attr: impl Into<Attribute>) -> Option<Self> {
        let attr = attr.into();
        if let Some(layout) = attr.cast::<TtnnLayoutAttr>(ctx).map(|layout| layout.value(ctx)) {
            let memory_layout = layout.mem_layout.map(|layout| layout.value(ctx));
            let shard = Self::from_shard(ctx, layout.memref, &layout.grid_shape)?;
            return Some(Self { memory_layout, core_ranges: layout.core_range_set, ..shard });
        }
        let layout = attr.cast::<TtnnNdLayoutAttr>(ctx)?.value(ctx);
        let shard = Self::from_shard(ctx, layout.memref, &layout.grid.value(ctx).shape)?;
        Some(Self { memory_layout: Some(layout.mem_layout.value(ctx)), ..shard })
    }

    fn from_shard(ctx: &'a Context, shard: MemRefType, grid_shape: &'a [i64]) -> Option<Self> {
        let element_type = shard.element_type(ctx);
        Some(Self {
            element_type,
            data_type: DataType::of(ctx, element_type),
            tile: element_type.cast::<TileType>(ctx).and_then(|tile| tile.value(ctx).shape.as_slice().try_into().ok()),
            buffer_type: buffer_type(ctx, shard)?,
            memory_layout: None,
            shard_shape: shard.shape(ctx),
            grid_shape,
            core_ranges: None,
        })
    }

    /// Whether the elements are grouped in tiles.
    pub fn is_tiled(&self) -> bool {
        self.tile.is_some()
    }

    /// The order of the elements.
    pub fn layout(&self) -> Layout {
        if self.is_tiled() { Layout::Tile } else { Layout::RowMajor }
    }

    /// Whether it is cut into two-dimensional shards.
    pub fn is_sharded(&self) -> bool {
        self.memory_layout.is_some_and(TensorMemoryLayout::is_sharded)
    }

    /// The shape of a shard, counted in numbers.
    pub fn scalar_shard_shape(&self) -> Vec<i64> {
        let mut shape = self.shard_shape.to_vec();
        for (size, side) in shape.iter_mut().rev().zip(self.tile.iter().flatten().rev()) {
            *size = size.saturating_mul(*side);
        }
        shape
    }
}
