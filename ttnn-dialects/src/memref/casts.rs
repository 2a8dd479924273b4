//! The same buffer under another type, or with a promise about it.

use ttnn_ir::InferTypes;
use ttnn_ir::builtin::{I32Attr, MemRefType};
use ttnn_ir::constraints::{BaseMemRefType, element_type};
use ttnn_ir::interfaces::CastLike;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::Rewriter;

use super::Strides;
use super::layout::memory_space;
use crate::indexing::{may_be_equal, may_have_same_shape, result_names};

/// The same buffer under a type that knows more or less of its rank, sizes and strides.
#[derive(OpDef)]
#[ttnn_op(
    name = "memref.cast",
    traits(Pure, ViewLike, SameOperandsAndResultShape, MemRefsNormalizable),
    interfaces(CastLike)
)]
#[ttnn_op(format = "$source attr-dict `:` type($source) `to` type($dest)")]
pub struct Cast {
    pub source: Operand<BaseMemRefType>,
    pub dest: OpResult<BaseMemRefType>,
}

result_names!(CastOp => "cast", MemorySpaceCastOp => "memspacecast", AssumeAlignmentOp => "assume_align");

/// Whether a `memref.cast` can turn `from` into `to`.
fn is_castable(ctx: &Context, from: Type, to: Type) -> bool {
    if element_type(ctx, from) != element_type(ctx, to) || memory_space(ctx, from) != memory_space(ctx, to) {
        return false;
    }
    let (from, to) = match (from.cast::<MemRefType>(ctx), to.cast::<MemRefType>(ctx)) {
        (Some(from), Some(to)) => (from, to),
        (None, None) => return false,
        _ => return true,
    };
    if !may_have_same_shape(ctx, from.into(), to.into()) {
        return false;
    }
    if from.layout(ctx) == to.layout(ctx) {
        return true;
    }
    let Some((a, b)) = Strides::of(ctx, from).zip(Strides::of(ctx, to)) else { return false };
    may_be_equal(a.offset, b.offset) && a.strides.iter().zip(&b.strides).all(|(&a, &b)| may_be_equal(a, b))
}

impl CastLike for CastOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        is_castable(ctx, inputs[0], outputs[0])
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

/// Makes the `operands` of `op` that come from a cast of a ranked memref use that memref.
pub(crate) fn see_through_casts(rewriter: &mut Rewriter<'_>, op: Operation, operands: &[usize]) -> bool {
    let mut changed = false;
    for &index in operands {
        let ctx = rewriter.ctx();
        let Some(cast) = op.operands(ctx)[index].defined_by::<CastOp>(ctx) else { continue };
        if let Some(source) = cast.source(ctx).cast::<MemRefType>(ctx) {
            rewriter.modify(op, |ctx| op.operand_use(index).set(ctx, source));
            changed = true;
        }
    }
    changed
}

/// Gives the one result of `op` the type `ty`, after `edit` has made the op fit that. Its users get a cast to the old
/// type. It does nothing if there is no such cast.
pub(super) fn cast_users_back(
    rewriter: &mut Rewriter<'_>,
    op: Operation,
    ty: MemRefType,
    edit: impl FnOnce(&mut Context),
) -> bool {
    let result = op.results(rewriter.ctx())[0];
    let old = result.ty(rewriter.ctx());
    if !is_castable(rewriter.ctx(), ty.into(), old) {
        return false;
    }
    let Some(old) = old.cast::<BaseMemRefType>(rewriter.ctx()) else { return false };
    crate::indexing::retype(rewriter, op, ty.into(), edit, |b, source| CastOp::build(b, old, source).into());
    true
}

/// The same buffer, addressed through another memory space.
#[derive(OpDef)]
#[ttnn_op(name = "memref.memory_space_cast", interfaces(CastLike))]
#[ttnn_op(traits(Pure, ViewLike, SameOperandsAndResultElementType, SameOperandsAndResultShape, MemRefsNormalizable))]
#[ttnn_op(format = "$source attr-dict `:` type($source) `to` type($dest)")]
pub struct MemorySpaceCast {
    pub source: Operand<BaseMemRefType>,
    pub dest: OpResult<BaseMemRefType>,
}

impl CastLike for MemorySpaceCastOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        let form = |ty: Type| ty.cast::<MemRefType>(ctx).map(|ranked| (ranked.shape(ctx), ranked.layout(ctx)));
        form(inputs[0]) == form(outputs[0])
    }
}

impl Fold for MemorySpaceCastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        self.fold_identity(ctx)
    }
}

/// The same buffer, with the promise that its address is a multiple of `alignment` bytes.
#[derive(OpDef)]
#[ttnn_op(name = "memref.assume_alignment", traits(Pure, ViewLike, SameOperandsAndResultType))]
#[ttnn_op(format = "$memref `,` $alignment attr-dict `:` type($memref)")]
pub struct AssumeAlignment {
    pub memref: Operand<MemRefType>,
    pub alignment: I32Attr,
    pub result: OpResult<MemRefType>,
}

impl Verify for AssumeAlignmentOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let alignment = self.alignment(ctx);
        ensure!(
            alignment > 0 && alignment.count_ones() == 1,
            "needs an alignment that is a power of two, but has {alignment}"
        );
        Ok(())
    }
}

impl Fold for AssumeAlignmentOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let earlier = self.memref(ctx).defined_by::<Self>(ctx)?;
        (earlier.alignment(ctx) >= self.alignment(ctx)).then(|| Folded::Value(*self.memref(ctx)))
    }
}

/// The same buffers, with the promise that no two overlap.
#[derive(OpDef)]
#[ttnn_op(name = "memref.distinct_objects", traits(Pure, ViewLike, InferredTypesMatch), infer)]
#[ttnn_op(format = "$memrefs attr-dict `:` type($memrefs)")]
pub struct DistinctObjects {
    pub memrefs: Vec<Operand<MemRefType>>,
    pub results: Vec<OpResult<MemRefType>>,
}

impl InferTypes for DistinctObjectsOp {
    fn infer_types(_: &Context, op: DistinctObjectsOpAdaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic> {
        ensure!(!op.memrefs().is_empty(), "needs at least one operand");
        Ok(op.memrefs().to_vec())
    }
}
