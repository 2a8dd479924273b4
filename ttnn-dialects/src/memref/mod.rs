//! Buffers: allocating, reading, writing and viewing them.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod access;
mod allocation;
mod casts;
mod dma;
mod global;
mod layout;
mod metadata;
mod reshapes;
mod views;

use ttnn_ir::interfaces::Inliner;
use ttnn_ir::prelude::*;

pub use self::access::*;
pub use self::allocation::*;
pub use self::casts::*;
pub use self::dma::*;
pub use self::global::*;
pub use self::layout::{StridedMemRefType, Strides};
pub use self::metadata::*;
pub use self::reshapes::*;
pub use self::views::*;
use crate::arith::{Arith, materialize_constant};

dialect! {
    /// Ops on buffers.
    pub MemRef {
        name: "memref",
        depends: [Arith],
        ops: [
            AllocOp, AllocaOp, AllocaScopeOp, AllocaScopeReturnOp, AssumeAlignmentOp, AtomicRmwOp, AtomicYieldOp, CastOp,
            CollapseShapeOp, CopyOp, DeallocOp, DimOp, DistinctObjectsOp, DmaStartOp, DmaWaitOp, ExpandShapeOp,
            ExtractAlignedPointerAsIndexOp, ExtractStridedMetadataOp, GenericAtomicRmwOp, GetGlobalOp, GlobalOp, LoadOp,
            MemorySpaceCastOp, PrefetchOp, RankOp, ReallocOp, ReinterpretCastOp, ReshapeOp, StoreOp, SubViewOp,
            TransposeOp, ViewOp,
        ],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<MemRef, dyn Inliner>(Box::new(OneBlockBodies)),
    }
}

struct OneBlockBodies;

impl Inliner for OneBlockBodies {
    fn allows_region(&self, ctx: &Context, source: Region, _: Region) -> bool {
        source.only_block(ctx).is_some()
    }
}

attr_constraint! {
    /// A number of bytes that an address is a multiple of.
    pub struct AlignmentAttr(ttnn_ir::builtin::I64Attr): "an `i64` that is a power of two" =
        |_ctx, bytes| bytes > 0 && bytes.count_ones() == 1
}
