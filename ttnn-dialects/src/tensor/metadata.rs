//! The type and the sizes of a tensor.

use ttnn_ir::builtin::{DYNAMIC, FloatType, IndexType, IntegerType, RankedTensorType, ShapedType};
use ttnn_ir::constraints::{AnyTypeOf, TensorOf, TensorType};
use ttnn_ir::interfaces::CastLike;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::{ConditionallySpeculatable, Speculatability};

use super::{EmptyOp, ExpandShapeOp, ExtractSliceOp, GenerateOp, InsertOp, InsertSliceOp, SplatOp};
use crate::indexing::{
    Bound, dim_speculatability, folded, index_constant, may_have_same_shape, merge, named_dimension, result_names,
    retype, verify_has_dimensions,
};

/// The same tensor under a type that knows more or less of its rank and sizes.
#[derive(OpDef)]
#[ttnn_op(
    name = "tensor.cast",
    traits(Pure),
    interfaces(CastLike),
    format = "$source attr-dict `:` type($source) `to` type($dest)"
)]
pub struct Cast {
    pub source: Operand<TensorType>,
    pub dest: OpResult<TensorType>,
}

result_names!(CastOp => "cast", DimOp => "dim", RankOp => "rank");

/// Whether the shapes may be the same, and the element types are `alike`.
fn are_castable(ctx: &Context, from: Type, to: Type, alike: impl Fn(Type, Type) -> bool) -> bool {
    let Some((from, to)) = from.cast::<ShapedType>(ctx).zip(to.cast(ctx)) else { return false };
    may_have_same_shape(ctx, from, to) && alike(from.element_type(ctx), to.element_type(ctx))
}

impl CastLike for CastOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        are_castable(ctx, inputs[0], outputs[0], |from, to| from == to)
    }
}

impl Fold for CastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        match self.source(ctx).defined_by::<Self>(ctx) {
            Some(earlier) if earlier.source(ctx).ty(ctx) == self.dest(ctx).ty(ctx) => {
                Some(Folded::Value(*earlier.source(ctx)))
            }
            _ => self.fold_identity(ctx),
        }
    }
}

/// The tensor that `tensor` is a cast of, if both have a rank and that one's type knows at least as much.
fn before_cast(ctx: &Context, tensor: Value) -> Option<Value> {
    let source = *tensor.defined_by::<CastOp>(ctx)?.source(ctx);
    let [known, given] = [source, tensor].map(|value| value.ty(ctx).cast::<RankedTensorType>(ctx));
    let knows_it = |(&known, &given): (&i64, &i64)| given == DYNAMIC || known == given;
    known?.shape(ctx).iter().zip(given?.shape(ctx)).all(knows_it).then_some(source)
}

/// Makes `op` read the tensor that its first operand is a cast of.
pub(super) fn see_through_cast(rewriter: &mut Rewriter<'_>, op: Operation) -> bool {
    let ctx = rewriter.ctx();
    let Some(source) = before_cast(ctx, op.operands(ctx)[0]) else { return false };
    rewriter.modify(op, |ctx| op.operand_use(0).set(ctx, source));
    true
}

/// Gives the one result of `op` a type that knows more, after `edit` has made the op fit that. Its users get a cast to
/// the old type.
pub(super) fn cast_users_back(
    rewriter: &mut Rewriter<'_>,
    op: Operation,
    ty: RankedTensorType,
    edit: impl FnOnce(&mut Context),
) -> bool {
    let ctx = rewriter.ctx();
    let Some(old) = op.results(ctx)[0].ty(ctx).cast::<TensorType>(ctx) else { return false };
    retype(rewriter, op, ty.into(), edit, |b, source| CastOp::build(b, old, source).into());
    true
}

/// The same bits as elements of another type of the same width.
#[derive(OpDef)]
#[ttnn_op(
    name = "tensor.bitcast",
    traits(Pure),
    interfaces(CastLike),
    format = "$source attr-dict `:` type($source) `to` type($dest)"
)]
pub struct Bitcast {
    pub source: Operand<TensorOf<AnyTypeOf<(IntegerType, FloatType)>>>,
    pub dest: OpResult<TensorOf<AnyTypeOf<(IntegerType, FloatType)>>>,
}

impl CastLike for BitcastOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        are_castable(ctx, inputs[0], outputs[0], |from, to| from.bit_width(ctx) == to.bit_width(ctx))
    }
}

impl Fold for BitcastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        match self.source(ctx).defined_by::<Self>(ctx) {
            Some(earlier) if earlier.source(ctx).ty(ctx) == self.dest(ctx).ty(ctx) => {
                Some(Folded::Value(*earlier.source(ctx)))
            }
            _ => self.fold_identity(ctx),
        }
    }
}

/// The size of the dimension `index`, which must exist.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.dim", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable))]
#[ttnn_op(format = "attr-dict $source `,` $index `:` type($source)")]
pub struct Dim {
    pub source: Operand<TensorType>,
    pub index: Operand<IndexType>,
    pub result: OpResult<IndexType>,
}

impl Verify for DimOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_has_dimensions(ctx, *self.source(ctx).ty(ctx))
    }
}

impl ConditionallySpeculatable for DimOp {
    fn speculatability(&self, ctx: &Context) -> Speculatability {
        dim_speculatability(ctx, *Self::source(*self, ctx), *self.index(ctx))
    }
}

/// The sizes of `tensor`, if the op that makes it states them.
fn stated_sizes(ctx: &Context, tensor: Value) -> Option<Vec<Bound>> {
    let op = tensor.defining_op(ctx)?;
    let shape = tensor.ty(ctx).cast::<RankedTensorType>(ctx)?.shape(ctx);
    if op.is::<EmptyOp>(ctx) || op.is::<GenerateOp>(ctx) {
        Some(merge(op.operands(ctx), shape))
    } else if let Some(splat) = op.cast::<SplatOp>(ctx) {
        Some(merge(splat.dynamic_sizes(ctx), shape))
    } else if let Some(expand) = op.cast::<ExpandShapeOp>(ctx) {
        Some(merge(expand.output_shape(ctx), expand.static_output_shape(ctx)))
    } else {
        let slice = op.cast::<ExtractSliceOp>(ctx)?.slice(ctx);
        Some(slice.kept_dimensions(shape)?.into_iter().map(|dimension| slice.sizes[dimension]).collect())
    }
}

impl Fold for DimOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = *self.source(ctx);
        match named_dimension(ctx, source, *self.index(ctx))? {
            (dimension, DYNAMIC) => Some(folded(ctx, *stated_sizes(ctx, source)?.get(dimension)?)),
            (_, size) => Some(index_constant(ctx, size)),
        }
    }
}

/// An insertion keeps the sizes of its destination, so that is asked instead.
impl Canonicalize for DimOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let is_insertion = |op: &Operation| op.is::<InsertOp>(ctx) || op.is::<InsertSliceOp>(ctx);
        let Some(insertion) = self.source(ctx).defining_op(ctx).filter(is_insertion) else {
            return see_through_cast(rewriter, self.into());
        };
        let destination = insertion.operands(ctx)[1];
        rewriter.modify(self, |ctx| self.set_source(ctx, destination));
        true
    }
}

/// The number of dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.rank", traits(Pure), format = "$tensor attr-dict `:` type($tensor)")]
pub struct Rank {
    pub tensor: Operand<TensorType>,
    pub result: OpResult<IndexType>,
}

impl Fold for RankOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(index_constant(ctx, self.tensor(ctx).ty(ctx).shape(ctx)?.len() as i64))
    }
}
