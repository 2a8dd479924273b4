//! Other ways to index the elements of a buffer.

use ttnn_ir::builtin::{AffineExpr, AffineMapAttr, DYNAMIC, DenseI64ArrayAttr, IndexType, MemRefType};
use ttnn_ir::constraints::{BaseMemRefType, I8Type, MemRefOf, OfRank};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::directives::{parse_dynamic_index_list, print_dynamic_index_list};
use ttnn_ir::text::{OpParser, OpPrinter};

use super::casts::cast_users_back;
use super::layout::{strides_of, verify_row_major, verify_same_space};
use super::{StridedMemRefType, Strides};
use crate::indexing::{Slice, numbers, plus, result_names, spelled, times, verify_dynamic, verify_same_element};

/// A [`Slice`] of a buffer, whose elements it shares. The result may leave out dimensions of size 1.
#[derive(OpDef)]
#[ttnn_op(name = "memref.subview", traits(Pure, ViewLike))]
#[ttnn_op(
    format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) \
                    custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)"
)]
pub struct SubView {
    pub source: Operand<MemRefType>,
    pub offsets: Vec<Operand<IndexType>>,
    pub sizes: Vec<Operand<IndexType>>,
    pub strides: Vec<Operand<IndexType>>,
    pub static_offsets: DenseI64ArrayAttr,
    pub static_sizes: DenseI64ArrayAttr,
    pub static_strides: DenseI64ArrayAttr,
    pub result: OpResult<MemRefType>,
}

result_names!(SubViewOp => "subview", ViewOp => "view", ReinterpretCastOp => "reinterpret_cast", TransposeOp => "transpose");

/// The layout of `slice` of a memref that has `source`, with all its dimensions.
fn sliced(source: &Strides, slice: &Slice) -> Strides {
    let scaled = |list| numbers(list).into_iter().zip(&source.strides).map(|(number, &stride)| times(number, stride));
    Strides { offset: scaled(&slice.offsets).fold(source.offset, plus), strides: scaled(&slice.strides).collect() }
}

impl SubViewOp {
    /// Its offsets, sizes and strides.
    pub fn slice(self, ctx: &Context) -> Slice {
        Slice::of(ctx, self)
    }

    /// For each dimension of the result, the one of the source that it is. `None` only if the op does not verify.
    pub fn kept_dimensions(self, ctx: &Context) -> Option<Vec<usize>> {
        let slice = self.slice(ctx);
        let result = self.result(ctx).ty(ctx);
        let expected = sliced(&Strides::of(ctx, self.source(ctx).ty(ctx))?, &slice);
        let found = Strides::of(ctx, result)?;
        slice.kept_dimensions_where(result.shape(ctx), |own, kept| expected.strides[own] == found.strides[kept])
    }
}

impl Verify for SubViewOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = self.source(ctx).ty(ctx);
        let result = self.result(ctx).ty(ctx);
        let slice = Slice::verified(ctx, self, [source.rank(ctx); 3])?;
        verify_same_space(ctx, source.into(), result.into())?;
        verify_same_element(ctx, source.into(), result.into())?;
        slice.verify_shape("result", result.shape(ctx))?;
        let expected = sliced(&strides_of(ctx, "source", source)?, &slice);
        let fits = strides_of(ctx, "result", result)?.offset == expected.offset && self.kept_dimensions(ctx).is_some();
        if !fits {
            let expected = Type::from(expected.memref_type(ctx, &numbers(&slice.sizes), source));
            bail!(
                "must give {}, from which ones may be left out, but gives {}",
                expected.display(ctx),
                Type::from(result).display(ctx)
            );
        }
        slice.verify_within(source.shape(ctx))
    }
}

impl Fold for SubViewOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let is_whole =
            source.ty(ctx) == self.result(ctx).ty(ctx) && self.slice(ctx).is_whole(source.ty(ctx).shape(ctx));
        is_whole.then_some(Folded::Value(*source))
    }
}

impl SubViewOp {
    /// The slice with numbers for its constant values, and the type that the result has then.
    fn with_constants(self, ctx: &Context) -> Option<(Slice, MemRefType)> {
        let source = self.source(ctx).ty(ctx);
        let slice = self.slice(ctx).with_constants(ctx, source.shape(ctx))?;
        let kept = self.kept_dimensions(ctx)?;
        let only_kept = |all: &[i64]| -> Vec<i64> { kept.iter().map(|&dimension| all[dimension]).collect() };
        let whole = sliced(&Strides::of(ctx, source)?, &slice);
        let layout = Strides { offset: whole.offset, strides: only_kept(&whole.strides) };
        let ty = layout.memref_type(ctx, &only_kept(&numbers(&slice.sizes)), source);
        Some((slice, ty))
    }
}

impl Canonicalize for SubViewOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let Some((slice, ty)) = self.with_constants(rewriter.ctx()) else { return false };
        cast_users_back(rewriter, self.into(), ty, |ctx| slice.store(ctx, self))
    }
}

/// The allocation behind `source`, with a new offset, sizes and strides. Those of `source` are ignored.
#[derive(OpDef)]
#[ttnn_op(name = "memref.reinterpret_cast", traits(Pure, ViewLike, MemRefsNormalizable))]
#[ttnn_op(format = "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) `` `,` \
                    `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) `` `,` \
                    `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
                    attr-dict `:` type($source) `to` type($result)")]
pub struct ReinterpretCast {
    pub source: Operand<BaseMemRefType>,
    pub offsets: Vec<Operand<IndexType>>,
    pub sizes: Vec<Operand<IndexType>>,
    pub strides: Vec<Operand<IndexType>>,
    pub static_offsets: DenseI64ArrayAttr,
    pub static_sizes: DenseI64ArrayAttr,
    pub static_strides: DenseI64ArrayAttr,
    pub result: OpResult<StridedMemRefType>,
}

impl ReinterpretCastOp {
    /// Its one offset, and its sizes and strides.
    pub fn slice(self, ctx: &Context) -> Slice {
        Slice::of(ctx, self)
    }
}

impl Verify for ReinterpretCastOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = Type::from(self.source(ctx).ty(ctx));
        let result = *self.result(ctx).ty(ctx);
        Slice::verified(ctx, self, [1, result.rank(ctx), result.rank(ctx)])?;
        verify_same_space(ctx, source, result.into())?;
        verify_same_element(ctx, source, result.into())?;
        let layout = strides_of(ctx, "result", result)?;
        let lists = [
            ("offset", self.static_offsets(ctx), &[layout.offset][..]),
            ("sizes", self.static_sizes(ctx), result.shape(ctx)),
            ("strides", self.static_strides(ctx), &layout.strides[..]),
        ];
        for (noun, stated, typed) in lists {
            let agrees = stated.iter().zip(typed).all(|(stated, typed)| *typed == DYNAMIC || stated == typed);
            ensure!(agrees, "has the {noun} {}, but its result has {}", spelled(stated), spelled(typed));
        }
        Ok(())
    }
}

/// Only the allocation behind the source counts, so the op that made a view of that is passed over.
impl Canonicalize for ReinterpretCastOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let Some(view) = self.source(ctx).defining_op(ctx) else { return false };
        if !view.is::<Self>(ctx) && !view.is::<super::CastOp>(ctx) {
            return false;
        }
        let underlying = view.operands(ctx)[0];
        rewriter.modify(self, |ctx| self.set_source(ctx, underlying));
        true
    }
}

/// A buffer of bytes, from `byte_shift` on, as one of any shape and element type.
#[derive(OpDef)]
#[ttnn_op(name = "memref.view", traits(Pure, ViewLike))]
#[ttnn_op(format = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)")]
pub struct View {
    pub source: Operand<OfRank<MemRefOf<I8Type>, 1>>,
    pub byte_shift: Operand<IndexType>,
    /// One for each size of the result that is `?`.
    pub sizes: Vec<Operand<IndexType>>,
    pub result: OpResult<MemRefType>,
}

impl Verify for ViewOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = Type::from(self.source(ctx).ty(ctx));
        let result = self.result(ctx).ty(ctx);
        verify_row_major(ctx, "source", source)?;
        verify_row_major(ctx, "result", result.into())?;
        verify_same_space(ctx, source, result.into())?;
        verify_dynamic("sizes", self.sizes(ctx), result.shape(ctx))
    }
}

/// The same elements with the dimensions in another order. Only sizes and strides change.
#[derive(OpDef)]
#[ttnn_op(name = "memref.transpose", traits(Pure, ViewLike))]
#[ttnn_op(format = "$source custom<BareMap>($permutation) attr-dict `:` type($source) `to` type($result)")]
pub struct Transpose {
    pub source: Operand<StridedMemRefType>,
    /// For each dimension of the result, the one of the source that it is.
    pub permutation: AffineMapAttr,
    pub result: OpResult<StridedMemRefType>,
}

fn parse_bare_map(parser: &mut OpParser<'_>) -> Result<AffineMapAttr, Diagnostic> {
    let map = parser.affine_map()?;
    Ok(AffineMapAttr::get(parser.ctx(), &map))
}

fn print_bare_map(printer: &mut OpPrinter<'_>, map: AffineMapAttr) {
    let map = map.value(printer.ctx());
    printer.affine_map(map);
}

impl TransposeOp {
    /// Its permutation as numbers. `None` only if the op does not verify.
    pub fn order(self, ctx: &Context) -> Option<Vec<usize>> {
        let map = self.permutation(ctx);
        let dimension =
            |expr: &AffineExpr| if let AffineExpr::Dim(dimension) = expr { Some(*dimension as usize) } else { None };
        let order: Vec<_> = map.results().iter().map(dimension).collect::<Option<_>>()?;
        let mut sorted = order.clone();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..map.num_dims() as usize).then_some(order)
    }
}

impl Verify for TransposeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = *self.source(ctx).ty(ctx);
        let result = *self.result(ctx).ty(ctx);
        let Some(order) = self.order(ctx).filter(|order| order.len() == source.rank(ctx)) else {
            bail!("needs a permutation of the {} dimensions of its source", source.rank(ctx));
        };
        verify_same_space(ctx, source.into(), result.into())?;
        verify_same_element(ctx, source.into(), result.into())?;
        let permuted = |all: &[i64]| -> Vec<i64> { order.iter().map(|&dimension| all[dimension]).collect() };
        let layout = strides_of(ctx, "source", source)?;
        let expected = Strides { offset: layout.offset, strides: permuted(&layout.strides) };
        let shape = permuted(source.shape(ctx));
        ensure!(
            result.shape(ctx) == shape && strides_of(ctx, "result", result)? == expected,
            "must give {}, but gives {}",
            Type::from(expected.memref_type(ctx, &shape, source)).display(ctx),
            Type::from(result).display(ctx)
        );
        Ok(())
    }
}

impl Fold for TransposeOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        (self.permutation(ctx).is_identity() && source.ty(ctx) == self.result(ctx).ty(ctx))
            .then_some(Folded::Value(*source))
    }
}
