//! How tensors are stored, which decides whether one can be a view of another.

use super::Tensor;
use crate::ttcore::DataType;
use crate::ttnn::{BufferType, TensorLayout, TensorMemoryLayout};

impl Tensor<'_> {
    /// The number format that a chip holds it in. Where the layout and the element type differ, a card follows the layout.
    pub(crate) fn data_type(self) -> Option<DataType> {
        let stated = TensorLayout::of(self.ctx, self.ty).and_then(|layout| layout.data_type);
        stated.or_else(|| DataType::of(self.ctx, self.element()))
    }

    /// The height and width of its tiles, if it has any.
    pub(crate) fn tile(self) -> Option<[i64; 2]> {
        TensorLayout::of(self.ctx, self.ty)?.tile.map(|tile| tile.map(|side| side.max(1)))
    }

    /// Without a layout, it counts as interleaved over DRAM.
    pub(crate) fn memory(self) -> BufferType {
        TensorLayout::of(self.ctx, self.ty).map_or(BufferType::Dram, |layout| layout.buffer_type)
    }

    /// Its layout, if that cuts it into shards.
    fn sharded_layout(&self) -> Option<TensorLayout<'_>> {
        let layout = TensorLayout::of(self.ctx, self.ty)?;
        layout.memory_layout.is_some_and(|spread| spread != TensorMemoryLayout::Interleaved).then_some(layout)
    }

    /// The size of its dimension `axis`, with the padding of its tiles.
    pub(crate) fn padded_size(self, axis: usize) -> i64 {
        let size = self.shape[axis];
        let side = match (self.tile(), self.shape.len() - axis) {
            (Some([_, width]), 1) => width,
            (Some([height, _]), 2) => height,
            _ => 1,
        };
        if size > 0 { size.saturating_add((-size).rem_euclid(side)) } else { size }
    }

    /// Whether both are on the device, with one number format, memory and tiling, and both or neither are sharded.
    pub(crate) fn is_stored_like(self, other: Self) -> bool {
        self.memory() != BufferType::SystemMemory
            && self.data_type() == other.data_type()
            && self.memory() == other.memory()
            && self.tile() == other.tile()
            && self.sharded_layout().is_some() == other.sharded_layout().is_some()
    }

    /// Whether both have one shape, and each element lies at the same place in both.
    pub(crate) fn is_placed_like(self, other: Self) -> bool {
        self.shape == other.shape && self.is_stored_like(other) && self.sharded_layout() == other.sharded_layout()
    }
}
