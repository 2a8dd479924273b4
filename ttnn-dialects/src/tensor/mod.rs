//! Tensors as values: making them, and reading and replacing parts of them.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod creation;
mod elements;
mod gather;
mod metadata;
mod reshapes;
mod slices;

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::interfaces::Inliner;
use ttnn_ir::prelude::*;

pub use self::creation::*;
pub use self::elements::*;
pub use self::gather::*;
pub use self::metadata::*;
pub use self::reshapes::*;
pub use self::slices::*;
use crate::arith::{Arith, materialize_constant};

dialect! {
    /// Ops on tensors.
    pub Tensor {
        name: "tensor",
        depends: [Arith],
        ops: [
            BitcastOp, CastOp, CollapseShapeOp, ConcatOp, DimOp, EmptyOp, ExpandShapeOp, ExtractOp, ExtractSliceOp,
            FromElementsOp, GatherOp, GenerateOp, InsertOp, InsertSliceOp, PadOp, ParallelInsertSliceOp, RankOp,
            ReshapeOp, ScatterOp, SplatOp, YieldOp,
        ],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<Tensor, dyn Inliner>(Box::new(OneBlockBodies)),
    }
}

struct OneBlockBodies;

impl Inliner for OneBlockBodies {
    fn allows_region(&self, ctx: &Context, source: Region, _: Region) -> bool {
        source.only_block(ctx).is_some()
    }
}

/// `ty` with another shape.
fn with_shape(ctx: &Context, ty: RankedTensorType, shape: &[i64]) -> RankedTensorType {
    RankedTensorType::new(ctx, shape, ty.element_type(ctx), ty.encoding(ctx))
}
