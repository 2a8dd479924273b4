//! Types that are not in the IR: those of the tensors that an op makes for itself on a card.

use std::sync::Arc;

use ttnn_tensor::tensor::{DType, Shape};

use super::{Parts, Place, TensorSpec};
use crate::target::memory::{MemoryKind, Width};
use crate::target::{Sharding, TILE};

/// These check nothing, so that they can be chained. [`ensure_placeable`](Self::ensure_placeable) checks the outcome.
impl TensorSpec {
    /// The same, with another shape. A sharded tensor keeps the shape of its shards.
    #[must_use]
    pub fn with_shape(&self, shape: &[usize]) -> Self {
        self.changed(|parts| parts.shape = Shape::from_slice(shape))
    }

    /// The same, with other elements.
    #[must_use]
    pub fn with_dtype(&self, dtype: DType) -> Self {
        self.changed(|parts| {
            parts.dtype = Some(dtype);
            parts.paging.width = Width::of(dtype);
        })
    }

    /// The same, in 32x32 tiles or else row-major.
    #[must_use]
    pub fn with_tiles(&self, is_tiled: bool) -> Self {
        self.changed(|parts| parts.paging.tile = is_tiled.then_some([TILE; 2]))
    }

    /// The same, interleaved over the banks of `memory`.
    #[must_use]
    pub fn interleaved_in(&self, memory: MemoryKind) -> Self {
        self.placed(Place::Device(memory), None)
    }

    /// The same, sharded in `memory`.
    #[must_use]
    pub fn sharded_in(&self, memory: MemoryKind, sharding: Sharding) -> Self {
        self.placed(Place::Device(memory), Some(sharding))
    }

    /// The same, in the memory of `other` and with its sharding.
    #[must_use]
    pub fn placed_like(&self, other: &Self) -> Self {
        self.placed(other.0.place, other.sharding())
    }

    /// An interleaved buffer of bytes on the same chip.
    pub(crate) fn plain_buffer(&self, memory: MemoryKind, pages: u64, page_bytes: u64) -> Self {
        self.changed(|parts| {
            parts.shape = Shape::from_slice(&[pages as usize, page_bytes as usize]);
            parts.dtype = Some(DType::U8);
            parts.place = Place::Device(memory);
            parts.paging = super::Paging::interleaved(DType::U8, false);
        })
    }

    fn placed(&self, place: Place, sharding: Option<Sharding>) -> Self {
        self.changed(|parts| {
            parts.place = place;
            parts.paging.sharding = sharding;
        })
    }

    fn changed(&self, change: impl FnOnce(&mut Parts)) -> Self {
        let mut parts = Parts::clone(&self.0);
        change(&mut parts);
        parts.footprint = parts.paging.footprint(&parts.shape, parts.place.charged_to(), &parts.chip);
        Self(Arc::new(parts))
    }
}
