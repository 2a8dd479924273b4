//! Single elements of a tensor.

use ttnn_ir::builtin::{DenseElementsAttr, IndexType, RankedTensorType};
use ttnn_ir::constraints::element_type;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};

use super::metadata::see_through_cast;
use super::{FromElementsOp, SplatOp};
use crate::arith::constant_integer;
use crate::indexing::{result_names, verify_indices};

/// The element at `indices`, which must be in bounds.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.extract", traits(Pure, TypesMatchWith(tensor, result, element_type)))]
#[ttnn_op(format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)")]
pub struct Extract {
    pub tensor: Operand<RankedTensorType>,
    pub indices: Vec<Operand<IndexType>>,
    pub result: OpResult,
}

result_names!(ExtractOp => "extracted", InsertOp => "inserted");

impl Verify for ExtractOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_indices(self.indices(ctx), self.tensor(ctx).ty(ctx).rank(ctx))
    }
}

/// The row-major position of `indices`, if they are constants within a static `shape`.
fn position(ctx: &Context, shape: &[i64], indices: &[Value]) -> Option<usize> {
    let mut position = 0i64;
    for (&size, &index) in shape.iter().zip(indices) {
        let index = constant_integer(ctx, index).filter(|index| (0..size).contains(index))?;
        position = position.checked_mul(size)?.checked_add(index)?;
    }
    position.try_into().ok()
}

impl Fold for ExtractOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let tensor = self.tensor(ctx);
        let position = || position(ctx, tensor.ty(ctx).shape(ctx), self.indices(ctx));
        if let Some(dense) = constants.tensor().and_then(|attr| attr.cast::<DenseElementsAttr>(ctx)) {
            return dense.splat_value(ctx).or_else(|| dense.element(ctx, position()?)).map(Folded::Constant);
        }
        let source = tensor.defining_op(ctx)?;
        let element = if let Some(splat) = source.cast::<SplatOp>(ctx) {
            *splat.input(ctx)
        } else if let Some(insert) =
            source.cast::<InsertOp>(ctx).filter(|insert| insert.indices(ctx) == self.indices(ctx))
        {
            *insert.scalar(ctx)
        } else {
            *source.cast::<FromElementsOp>(ctx)?.elements(ctx).get(position()?)?
        };
        Some(Folded::Value(element))
    }
}

impl Canonicalize for ExtractOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        see_through_cast(rewriter, self.into())
    }
}

/// `dest` with `scalar` as its element at `indices`, which must be in bounds.
#[derive(OpDef)]
#[ttnn_op(
    name = "tensor.insert",
    traits(Pure, AllTypesMatch(dest, result), TypesMatchWith(dest, scalar, element_type))
)]
#[ttnn_op(format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")]
pub struct Insert {
    pub scalar: Operand,
    #[ttnn_op(dps_init)]
    pub dest: Operand<RankedTensorType>,
    pub indices: Vec<Operand<IndexType>>,
    pub result: OpResult<RankedTensorType>,
}

impl Verify for InsertOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_indices(self.indices(ctx), self.dest(ctx).ty(ctx).rank(ctx))
    }
}

/// Nothing changes if the element is there already.
impl Fold for InsertOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let dest = self.dest(ctx);
        let is_read_back =
            |extract: ExtractOp| extract.tensor(ctx) == dest && extract.indices(ctx) == self.indices(ctx);
        let everywhere = constants.dest().and_then(|attr| attr.cast::<DenseElementsAttr>(ctx)?.splat_value(ctx));
        let is_there = self.scalar(ctx).defined_by(ctx).is_some_and(is_read_back)
            || (everywhere.is_some() && everywhere == constants.scalar());
        is_there.then_some(Folded::Value(*dest))
    }
}
