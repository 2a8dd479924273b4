//! What `--canonicalize` does to the dialect.

use ttnn_ir::builtin::DenseElementsAttr;
use ttnn_ir::interfaces::CastLike;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};

use crate::dialect::{CastOp, ConstantOp, ReshapeOp, TransposeOp};

impl Fold for ConstantOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value(ctx).into()))
    }
}

impl Fold for CastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        self.fold_identity(ctx)
    }
}

/// Two transposes undo each other.
impl Fold for TransposeOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.input(ctx).defined_by::<Self>(ctx)?.input(ctx);
        (source.ty(ctx) == self.result(ctx).ty(ctx)).then(|| Folded::Value(source.into()))
    }
}

/// A reshaped constant is a constant.
impl Fold for ReshapeOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let ty = self.result(ctx).ty(ctx);
        if Type::from(ty) == self.input(ctx).ty(ctx).into() {
            return Some(Folded::Value(self.input(ctx).into()));
        }
        let numbers: Vec<f64> = constants.input()?.cast::<DenseElementsAttr>(ctx)?.floats(ctx)?.collect();
        // One number alone would be taken for all elements.
        if ty.element_count(ctx) != Some(numbers.len() as u64) {
            return None;
        }
        Some(Folded::Constant(DenseElementsAttr::from_values(ctx, ty.shape(ctx), &numbers)?.into()))
    }
}

/// Of two reshapes in a row, only the second matters.
impl Canonicalize for ReshapeOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let Some(first) = self.input(ctx).defined_by::<Self>(ctx) else { return false };
        let source = first.input(ctx);
        rewriter.modify(self, |ctx| self.set_input(ctx, source));
        true
    }
}
