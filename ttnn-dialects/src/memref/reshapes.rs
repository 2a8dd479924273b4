//! The same elements, in the same order, under another shape.

use std::ops::Range;

use ttnn_ir::builtin::{DYNAMIC, DenseI64ArrayAttr, IndexType, MemRefType};
use ttnn_ir::constraints::{BaseMemRefType, MemRefOf, OfRank};
use ttnn_ir::prelude::*;
use ttnn_ir::text::directives::{parse_dynamic_index_list, print_dynamic_index_list};

use super::layout::{effective_layout, strides_of, verify_result, verify_row_major};
use super::{StridedMemRefType, Strides};
use crate::indexing::{
    IntegerOrIndex, ReassociationAttr, may_be_equal, result_names, spelled, times, verify_grouping, verify_list,
    verify_same_element,
};

/// Splits each dimension into a group of dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "memref.expand_shape", traits(Pure, ViewLike))]
#[ttnn_op(
    format = "$source $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                    attr-dict `:` type($source) `into` type($result)"
)]
pub struct ExpandShape {
    pub source: Operand<StridedMemRefType>,
    pub reassociation: ReassociationAttr,
    pub output_shape: Vec<Operand<IndexType>>,
    pub static_output_shape: DenseI64ArrayAttr,
    pub result: OpResult<StridedMemRefType>,
}

result_names!(ExpandShapeOp => "expand_shape", CollapseShapeOp => "collapse_shape", ReshapeOp => "reshape");

/// The type of a reshape of `source` to `shape`. One without a layout gives one without.
fn reshaped(
    ctx: &Context,
    source: MemRefType,
    shape: &[i64],
    new_strides: impl FnOnce(&[i64]) -> Result<Vec<i64>, Diagnostic>,
) -> Result<MemRefType, Diagnostic> {
    if effective_layout(ctx, source).is_none() {
        return Ok(MemRefType::new(ctx, shape, source.element_type(ctx), None, source.memory_space(ctx)));
    }
    let layout = strides_of(ctx, "source", source)?;
    Ok(Strides { offset: layout.offset, strides: new_strides(&layout.strides)? }.memref_type(ctx, shape, source))
}

/// As `verify_grouping`. With no groups, the expanded shape must also have just the one element of a rank of 0.
fn verify_groups(
    ctx: &Context,
    reassociation: ReassociationAttr,
    expanded: &[i64],
    collapsed: &[i64],
) -> Result<Vec<Range<usize>>, Diagnostic> {
    let has_one_element = expanded.iter().all(|&size| size == 1);
    ensure!(
        has_one_element || !collapsed.is_empty(),
        "can pair rank 0 only with sizes of 1, not {}",
        spelled(expanded)
    );
    verify_grouping(ctx, reassociation, expanded, collapsed)
}

fn expanded_strides(strides: &[i64], groups: &[Range<usize>], shape: &[i64]) -> Vec<i64> {
    let mut expanded = vec![1; shape.len()];
    for (group, &innermost) in groups.iter().zip(strides) {
        let mut stride = innermost;
        for dimension in group.clone().rev() {
            expanded[dimension] = stride;
            stride = times(stride, shape[dimension]);
        }
    }
    expanded
}

impl Verify for ExpandShapeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = *self.source(ctx).ty(ctx);
        let result = *self.result(ctx).ty(ctx);
        let shape = result.shape(ctx);
        let groups = verify_groups(ctx, self.reassociation_attr(ctx), shape, source.shape(ctx))?;
        verify_result(
            ctx,
            result,
            reshaped(ctx, source, shape, |strides| Ok(expanded_strides(strides, &groups, shape)))?,
        )?;
        let stated = self.static_output_shape(ctx);
        verify_list("output sizes", shape.len(), self.output_shape(ctx), stated)?;
        let agrees = stated.iter().zip(shape).all(|(&stated, &size)| size == DYNAMIC || stated == size);
        ensure!(agrees, "has the output shape {}, but its result has {}", spelled(stated), spelled(shape));
        Ok(())
    }
}

impl Fold for ExpandShapeOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let result = self.result(ctx).ty(ctx);
        if source.ty(ctx) == result {
            return Some(Folded::Value(*source));
        }
        // With dynamic sizes, equal types may still be different shapes.
        let original = source.defined_by::<CollapseShapeOp>(ctx)?.source(ctx);
        let is_certain = result.layout(ctx).is_none() && result.element_count(ctx).is_some();
        (is_certain && original.ty(ctx) == result).then_some(Folded::Value(*original))
    }
}

/// Joins each group of dimensions into one. Within a group the elements must be evenly spaced.
#[derive(OpDef)]
#[ttnn_op(name = "memref.collapse_shape", traits(Pure, ViewLike))]
#[ttnn_op(format = "$source $reassociation attr-dict `:` type($source) `into` type($result)")]
pub struct CollapseShape {
    pub source: Operand<StridedMemRefType>,
    pub reassociation: ReassociationAttr,
    pub result: OpResult<StridedMemRefType>,
}

/// The stride of the dimensions that have these sizes and strides, taken as one.
fn collapsed_stride(sizes: &[i64], strides: &[i64]) -> Result<i64, Diagnostic> {
    // The stride of a dimension of size 1 says nothing, and a dynamic size may be 1.
    let innermost = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    let stride = if innermost > 0 && sizes[innermost] == DYNAMIC { DYNAMIC } else { strides[innermost] };
    let mut expected = stride;
    for inner in (1..sizes.len()).rev() {
        expected = times(expected, sizes[inner]);
        let is_even = sizes[inner - 1] == 1 || may_be_equal(expected, strides[inner - 1]);
        ensure!(is_even, "cannot join dimensions whose elements are not evenly spaced");
    }
    Ok(stride)
}

impl Verify for CollapseShapeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = *self.source(ctx).ty(ctx);
        let result = *self.result(ctx).ty(ctx);
        let sizes = source.shape(ctx);
        let groups = verify_groups(ctx, self.reassociation_attr(ctx), sizes, result.shape(ctx))?;
        let strides = |all: &[i64]| {
            groups.into_iter().map(|group| collapsed_stride(&sizes[group.clone()], &all[group])).collect()
        };
        verify_result(ctx, result, reshaped(ctx, source, result.shape(ctx), strides)?)
    }
}

impl Fold for CollapseShapeOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let result = self.result(ctx).ty(ctx);
        if source.ty(ctx) == result {
            return Some(Folded::Value(*source));
        }
        let expand = source.defined_by::<ExpandShapeOp>(ctx)?;
        let undoes_it =
            expand.reassociation_attr(ctx) == self.reassociation_attr(ctx) && expand.source(ctx).ty(ctx) == result;
        undoes_it.then(|| Folded::Value(*expand.source(ctx)))
    }
}

/// The elements of a buffer without a layout, under the sizes that another buffer holds.
#[derive(OpDef)]
#[ttnn_op(name = "memref.reshape", traits(ViewLike))]
#[ttnn_op(format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")]
pub struct Reshape {
    pub source: Operand<BaseMemRefType>,
    #[ttnn_op(effect = Read)]
    pub shape: Operand<OfRank<MemRefOf<IntegerOrIndex>, 1>>,
    pub result: OpResult<BaseMemRefType>,
}

impl Verify for ReshapeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = Type::from(self.source(ctx).ty(ctx));
        let result = self.result(ctx).ty(ctx);
        verify_same_element(ctx, source, result.into())?;
        verify_row_major(ctx, "source", source)?;
        verify_row_major(ctx, "result", result.into())?;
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
