//! Boxes within a tensor.

use ttnn_ir::builtin::{DenseElementsAttr, DenseI64ArrayAttr, IndexType, RankedTensorType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::directives::{parse_dynamic_index_list, print_dynamic_index_list};

use super::metadata::cast_users_back;
use super::with_shape;
use crate::indexing::{Slice, numbers, result_names, verify_same_element};
use crate::scf::{InParallelOp, ParallelCombining};

/// A [`Slice`] of a tensor. The result may leave out dimensions of size 1.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.extract_slice", traits(Pure))]
#[ttnn_op(
    format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) \
                    custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)"
)]
pub struct ExtractSlice {
    pub source: Operand<RankedTensorType>,
    pub offsets: Vec<Operand<IndexType>>,
    pub sizes: Vec<Operand<IndexType>>,
    pub strides: Vec<Operand<IndexType>>,
    pub static_offsets: DenseI64ArrayAttr,
    pub static_sizes: DenseI64ArrayAttr,
    pub static_strides: DenseI64ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

result_names!(ExtractSliceOp => "extracted_slice", InsertSliceOp => "inserted_slice");

/// Checks that `part`, which is the op's `role`, is the op's slice of `whole`.
fn verify_slice<O: Op>(
    ctx: &Context,
    op: O,
    whole: RankedTensorType,
    role: &str,
    part: RankedTensorType,
) -> Result<(), Diagnostic> {
    let slice = Slice::verified(ctx, op, [whole.rank(ctx); 3])?;
    slice.verify_shape(role, part.shape(ctx))?;
    verify_same_element(ctx, whole.into(), part.into())?;
    slice.verify_within(whole.shape(ctx))
}

impl ExtractSliceOp {
    /// Its offsets, sizes and strides.
    pub fn slice(self, ctx: &Context) -> Slice {
        Slice::of(ctx, self)
    }
}

impl Verify for ExtractSliceOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_slice(ctx, self, self.source(ctx).ty(ctx), "result", self.result(ctx).ty(ctx))
    }
}

impl Fold for ExtractSliceOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let result = self.result(ctx).ty(ctx);
        let slice = self.slice(ctx);
        if source.ty(ctx) == result && slice.is_whole(result.shape(ctx)) {
            return Some(Folded::Value(*source));
        }
        if let Some(insert) = source.defined_by::<InsertSliceOp>(ctx) {
            let inserted = insert.source(ctx);
            return (inserted.ty(ctx) == result && insert.slice(ctx) == slice).then_some(Folded::Value(*inserted));
        }
        let everywhere = constants.source()?.cast::<DenseElementsAttr>(ctx)?.splat_value(ctx)?;
        Some(Folded::Constant(DenseElementsAttr::splat(ctx, result, everywhere)?.into()))
    }
}

impl Canonicalize for ExtractSliceOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let result = self.result(ctx).ty(ctx);
        let slice = self.slice(ctx);
        let Some(known) = slice.with_constants(ctx, self.source(ctx).ty(ctx).shape(ctx)) else { return false };
        let Some(kept) = slice.kept_dimensions(result.shape(ctx)) else { return false };
        let sizes = numbers(&known.sizes);
        let ty = with_shape(ctx, result, &kept.into_iter().map(|dimension| sizes[dimension]).collect::<Vec<_>>());
        cast_users_back(rewriter, self.into(), ty, |ctx| known.store(ctx, self))
    }
}

/// `dest` with `source` in the place of a [`Slice`] of it. `source` may lack dimensions of size 1.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.insert_slice", traits(Pure, AllTypesMatch(dest, result)))]
#[ttnn_op(format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets) \
                    custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides) \
                    attr-dict `:` type($source) `into` type($dest)")]
pub struct InsertSlice {
    pub source: Operand<RankedTensorType>,
    #[ttnn_op(dps_init)]
    pub dest: Operand<RankedTensorType>,
    pub offsets: Vec<Operand<IndexType>>,
    pub sizes: Vec<Operand<IndexType>>,
    pub strides: Vec<Operand<IndexType>>,
    pub static_offsets: DenseI64ArrayAttr,
    pub static_sizes: DenseI64ArrayAttr,
    pub static_strides: DenseI64ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

impl InsertSliceOp {
    /// Its offsets, sizes and strides.
    pub fn slice(self, ctx: &Context) -> Slice {
        Slice::of(ctx, self)
    }
}

impl Verify for InsertSliceOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_slice(ctx, self, self.dest(ctx).ty(ctx), "source", self.source(ctx).ty(ctx))
    }
}

impl Fold for InsertSliceOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let dest = self.dest(ctx);
        let slice = self.slice(ctx);
        if source.ty(ctx) == dest.ty(ctx) && slice.is_whole(dest.ty(ctx).shape(ctx)) {
            return Some(Folded::Value(*source));
        }
        let is_read_back = |extract: ExtractSliceOp| extract.source(ctx) == dest && extract.slice(ctx) == slice;
        let changes_nothing = numbers(&slice.sizes).contains(&0) || source.defined_by(ctx).is_some_and(is_read_back);
        changes_nothing.then_some(Folded::Value(*dest))
    }
}

/// Makes numbers of constant offsets and strides. The sizes are tied to the type of the source.
impl Canonicalize for InsertSliceOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let slice = self.slice(ctx);
        let Some(known) = slice.with_constants(ctx, self.dest(ctx).ty(ctx).shape(ctx)) else { return false };
        let known = Slice { sizes: slice.sizes.clone(), ..known };
        if known == slice {
            return false;
        }
        rewriter.modify(self, |ctx| known.store(ctx, self));
        true
    }
}

/// Writes one run's [`Slice`] of a shared output of an `scf.forall`.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.parallel_insert_slice", traits(HasParent<InParallelOp>), interfaces(ParallelCombining))]
#[ttnn_op(format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets) \
                    custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides) \
                    attr-dict `:` type($source) `into` type($dest)")]
pub struct ParallelInsertSlice {
    pub source: Operand<RankedTensorType>,
    pub dest: Operand<RankedTensorType>,
    pub offsets: Vec<Operand<IndexType>>,
    pub sizes: Vec<Operand<IndexType>>,
    pub strides: Vec<Operand<IndexType>>,
    pub static_offsets: DenseI64ArrayAttr,
    pub static_sizes: DenseI64ArrayAttr,
    pub static_strides: DenseI64ArrayAttr,
}

impl ParallelInsertSliceOp {
    /// Its offsets, sizes and strides.
    pub fn slice(self, ctx: &Context) -> Slice {
        Slice::of(ctx, self)
    }
}

impl Verify for ParallelInsertSliceOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_slice(ctx, self, self.dest(ctx).ty(ctx), "source", self.source(ctx).ty(ctx))
    }
}

impl ParallelCombining for ParallelInsertSliceOp {
    fn destinations(&self, ctx: &Context) -> Vec<Value> {
        vec![*self.dest(ctx)]
    }
}
