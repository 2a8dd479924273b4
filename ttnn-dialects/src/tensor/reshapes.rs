//! The same elements, in the same order, under another shape.

use ttnn_ir::builtin::{DenseElementsAttr, DenseI64ArrayAttr, IndexType, RankedTensorType, ShapedType};
use ttnn_ir::constraints::{OfRank, RankedTensorOf, TensorType};
use ttnn_ir::nested::Replacer;
use ttnn_ir::prelude::*;
use ttnn_ir::text::directives::{parse_dynamic_index_list, print_dynamic_index_list};

use crate::indexing::{
    IntegerOrIndex, ReassociationAttr, result_names, verify_grouping, verify_list, verify_same_element,
};

/// Splits each dimension into a group of dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.expand_shape", traits(Pure))]
#[ttnn_op(
    format = "$source $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                    attr-dict `:` type($source) `into` type($result)"
)]
pub struct ExpandShape {
    pub source: Operand<RankedTensorType>,
    pub reassociation: ReassociationAttr,
    pub output_shape: Vec<Operand<IndexType>>,
    pub static_output_shape: DenseI64ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

result_names!(ExpandShapeOp => "expanded", CollapseShapeOp => "collapsed", ReshapeOp => "reshape");

impl Verify for ExpandShapeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = self.source(ctx).ty(ctx);
        let result = self.result(ctx).ty(ctx);
        verify_list("output sizes", result.rank(ctx), self.output_shape(ctx), self.static_output_shape(ctx))?;
        verify_grouping(ctx, self.reassociation_attr(ctx), result.shape(ctx), source.shape(ctx))?;
        verify_same_element(ctx, source.into(), result.into())
    }
}

/// What a reshape of `source` to a type of static shape comes to: a constant, or the start of a chain of reshapes.
fn fold_static(ctx: &Context, source: Value, constant: Option<Attribute>, result: ShapedType) -> Option<Folded> {
    result.element_count(ctx)?;
    if let Some(dense) = constant.and_then(|attr| attr.cast::<DenseElementsAttr>(ctx)) {
        let old = Type::from(dense.ty(ctx));
        let mut replacer = Replacer::new().types(|_, ty| (ty == old).then(|| result.into()));
        return replacer.replace_attr(ctx, dense).ok().map(Folded::Constant);
    }
    let is_reshape =
        |op: &Operation| op.is::<ExpandShapeOp>(ctx) || op.is::<CollapseShapeOp>(ctx) || op.is::<ReshapeOp>(ctx);
    let earlier = source.defining_op(ctx).filter(is_reshape).map(|op| op.operands(ctx)[0]);
    [Some(source), earlier].into_iter().flatten().find(|value| value.ty(ctx) == result.into()).map(Folded::Value)
}

impl Fold for ExpandShapeOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let result = self.result(ctx).ty(ctx);
        if source.ty(ctx) == result {
            return Some(Folded::Value(*source));
        }
        fold_static(ctx, *source, constants.source(), result.into())
    }
}

/// Joins each group of dimensions into one.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.collapse_shape", traits(Pure))]
#[ttnn_op(format = "$source $reassociation attr-dict `:` type($source) `into` type($result)")]
pub struct CollapseShape {
    pub source: Operand<RankedTensorType>,
    pub reassociation: ReassociationAttr,
    pub result: OpResult<RankedTensorType>,
}

impl Verify for CollapseShapeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = self.source(ctx).ty(ctx);
        let result = self.result(ctx).ty(ctx);
        verify_grouping(ctx, self.reassociation_attr(ctx), source.shape(ctx), result.shape(ctx))?;
        verify_same_element(ctx, source.into(), result.into())
    }
}

impl Fold for CollapseShapeOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let result = self.result(ctx).ty(ctx);
        if source.ty(ctx) == result {
            return Some(Folded::Value(*source));
        }
        if let Some(expand) = source.defined_by::<ExpandShapeOp>(ctx)
            && expand.reassociation_attr(ctx) == self.reassociation_attr(ctx)
            && expand.source(ctx).ty(ctx) == result
        {
            return Some(Folded::Value(*expand.source(ctx)));
        }
        fold_static(ctx, *source, constants.source(), result.into())
    }
}

/// The elements of `source` under the sizes that another tensor holds.
#[derive(OpDef)]
#[ttnn_op(
    name = "tensor.reshape",
    traits(Pure),
    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
)]
pub struct Reshape {
    pub source: Operand<TensorType>,
    pub shape: Operand<OfRank<RankedTensorOf<IntegerOrIndex>, 1>>,
    pub result: OpResult<TensorType>,
}

impl Verify for ReshapeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = self.source(ctx).ty(ctx);
        let result = self.result(ctx).ty(ctx);
        verify_same_element(ctx, source.into(), result.into())?;
        if let Some((before, after)) = source.element_count(ctx).zip(result.element_count(ctx)) {
            ensure!(before == after, "cannot turn {before} elements into {after}");
        }
        if let Some(sizes) = result.shape(ctx) {
            let rank = sizes.len();
            ensure!(
                self.shape(ctx).ty(ctx).shape(ctx) == [rank as i64],
                "needs a shape of exactly {rank} sizes for its result"
            );
        }
        Ok(())
    }
}

impl Fold for ReshapeOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        fold_static(ctx, *self.source(ctx), constants.source(), *self.result(ctx).ty(ctx))
    }
}
