//! Asking a memref for its sizes, strides and address.

use std::borrow::Cow;

use ttnn_ir::builtin::{DYNAMIC, IndexType, MemRefType};
use ttnn_ir::constraints::BaseMemRefType;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::{ConditionallySpeculatable, InferTypes, ResultNames, Speculatability};

use super::casts::see_through_casts;
use super::{AllocOp, AllocaOp, ReinterpretCastOp, StridedMemRefType, Strides, SubViewOp, ViewOp};
use crate::arith::ConstantOp;
use crate::indexing::{
    Bound, dim_speculatability, folded, index_constant, merge, named_dimension, result_names, verify_has_dimensions,
};

/// The size of the dimension `index`, which must exist.
#[derive(OpDef)]
#[ttnn_op(name = "memref.dim", traits(NoMemoryEffect, MemRefsNormalizable), interfaces(ConditionallySpeculatable))]
#[ttnn_op(format = "attr-dict $source `,` $index `:` type($source)")]
pub struct Dim {
    pub source: Operand<BaseMemRefType>,
    pub index: Operand<IndexType>,
    pub result: OpResult<IndexType>,
}

result_names!(DimOp => "dim", ExtractAlignedPointerAsIndexOp => "intptr");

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

/// The sizes of `memref`, if the op that makes it states them.
pub(crate) fn stated_sizes(ctx: &Context, memref: Value) -> Option<Vec<Bound>> {
    let op = memref.defining_op(ctx)?;
    let shape = memref.ty(ctx).cast::<MemRefType>(ctx)?.shape(ctx);
    if let Some(alloc) = op.cast::<AllocOp>(ctx) {
        Some(merge(alloc.dynamic_sizes(ctx), shape))
    } else if let Some(alloca) = op.cast::<AllocaOp>(ctx) {
        Some(merge(alloca.dynamic_sizes(ctx), shape))
    } else if let Some(view) = op.cast::<ViewOp>(ctx) {
        Some(merge(view.sizes(ctx), shape))
    } else if let Some(cast) = op.cast::<ReinterpretCastOp>(ctx) {
        Some(cast.slice(ctx).sizes)
    } else {
        let slice = op.cast::<SubViewOp>(ctx)?.slice(ctx);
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

impl Canonicalize for DimOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        // A cast may hide a rank of 0, which this op does not take.
        self.source(ctx).ty(ctx).shape(ctx).is_some() && see_through_casts(rewriter, self.into(), &[0])
    }
}

/// The number of dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "memref.rank", traits(Pure), format = "$memref attr-dict `:` type($memref)")]
pub struct Rank {
    pub memref: Operand<BaseMemRefType>,
    pub result: OpResult<IndexType>,
}

impl Fold for RankOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(index_constant(ctx, self.memref(ctx).ty(ctx).shape(ctx)?.len() as i64))
    }
}

/// The address that the offset of a memref counts from.
#[derive(OpDef)]
#[ttnn_op(name = "memref.extract_aligned_pointer_as_index", traits(Pure))]
#[ttnn_op(format = "$source `:` type($source) `->` type($pointer) attr-dict")]
pub struct ExtractAlignedPointerAsIndex {
    pub source: Operand<BaseMemRefType>,
    pub pointer: OpResult<IndexType>,
}

/// Takes a memref apart into what `memref.reinterpret_cast` puts together.
#[derive(OpDef)]
#[ttnn_op(
    name = "memref.extract_strided_metadata",
    traits(Pure, ViewLike, SameVariadicResultSize, InferredTypesMatch),
    infer
)]
#[ttnn_op(format = "$source `:` type($source) `->` type(results) attr-dict")]
pub struct ExtractStridedMetadata {
    pub source: Operand<StridedMemRefType>,
    /// The whole allocation, with rank 0.
    pub base_buffer: OpResult<MemRefType>,
    pub offset: OpResult<IndexType>,
    pub sizes: Vec<OpResult<IndexType>>,
    pub strides: Vec<OpResult<IndexType>>,
}

impl InferTypes for ExtractStridedMetadataOp {
    fn infer_types(ctx: &Context, op: ExtractStridedMetadataOpAdaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic> {
        let Some(source) = op.source().cast::<MemRefType>(ctx) else { bail!("needs a ranked memref") };
        let base = MemRefType::new(ctx, &[], source.element_type(ctx), None, source.memory_space(ctx));
        let mut types = vec![IndexType::new(ctx).into(); 2 + 2 * source.rank(ctx)];
        types[0] = base.into();
        Ok(types)
    }
}

impl ResultNames for ExtractStridedMetadataOp {
    fn result_name(self, ctx: &Context, index: usize) -> Option<Cow<'static, str>> {
        let name = match index {
            0 => "base_buffer",
            1 => "offset",
            2 => "sizes",
            _ if index == 2 + self.sizes(ctx).len() => "strides",
            _ => return None,
        };
        Some(name.into())
    }
}

/// Replaces the results that the source's type gives away with constants.
impl Canonicalize for ExtractStridedMetadataOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let source = *self.source(ctx).ty(ctx);
        let Some(layout) = Strides::of(ctx, source) else { return false };
        let numbers = [&[layout.offset][..], source.shape(ctx), &layout.strides[..]].concat();
        let results = self.operation().results(ctx)[1..].iter().copied().zip(numbers);
        let known: Vec<_> = results.filter(|&(result, number)| number != DYNAMIC && result.is_used(ctx)).collect();
        for &(result, number) in &known {
            let constant = ConstantOp::build_index(rewriter, number);
            rewriter.replace_all_uses(result, constant);
        }
        !known.is_empty()
    }
}
