//! Ops that pick elements by their indices. A negative dimension counts from the last.

use ttnn_ir::builtin::{DYNAMIC, I32ArrayAttr, IntegerType, RankedTensorType, Si32Attr, Signedness};
use ttnn_ir::prelude::*;

use super::movement::moved_with;
use crate::check::{Checked, Dims, List, Number, Tensor, each, fields, verifier};
use crate::rules::{BufferRule, Buffers, Fit, Output, ShapeRule, shape_rule, verify_shapes};
use crate::ttcore::{ReduceType, ReduceTypeAttr, Tile};
use crate::ttnn::traits::CheckTileType;

ops![SliceStaticOp, SliceDynamicOp, GatherOp, ScatterOp, EmbeddingOp, EmbeddingBackwardOp];

/// Takes every `step`th element from `begins` up to, but not including, `ends`. Each has one entry for every dimension.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.slice_static", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct SliceStatic {
    pub input: Operand<RankedTensorType>,
    pub begins: I32ArrayAttr,
    pub ends: I32ArrayAttr,
    pub step: I32ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SliceStaticOp, |input, begins, ends, step| sliced(input, [begins, ends, step])?);

impl BufferRule for SliceStaticOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input, begins, ends, step, result);
        // The library compares the bounds as they are written, so one that counts from the end makes a copy.
        let is_whole = begins.values.iter().all(|&begin| begin == 0)
            && ends.values.iter().map(|&end| i64::from(end)).eq(input.shape.iter().copied())
            && step.values.iter().all(|&step| step == 1);
        Buffers::view_if(is_whole && result.is_placed_like(input))
    }
}

impl Verify for SliceStaticOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input, result);
        verify_shapes(self, ctx)?;
        result.same_element(input)
    }
}

pub(crate) fn sliced(input: Tensor<'_>, bounds: [List<'_>; 3]) -> Checked<Output> {
    input.rank().positive()?;
    each(&bounds, |list| list.len().equals(input.rank()))?;
    let [begins, ends, step] = bounds;
    moved_with(input, &|axis| slice_length(input.dim(axis), begins.entry(axis), ends.entry(axis), step.entry(axis)))
}

pub(crate) fn slice_length(size: Number, begin: Number, end: Number, step: Number) -> Checked<i64> {
    step.non_zero()?;
    let from = begin.position_in(size.value);
    let to = end.position_in(size.value);
    // An empty slice may lie anywhere.
    if from == to {
        return Ok(0);
    }
    begin.require((0..size.value).contains(&from), format_args!("an index below {size}"))?;
    end.require((0..=size.value).contains(&to), format_args!("an index up to {size}"))?;
    step.require((step.value > 0) == (from < to), format_args!("a step that leads from {from} to {to}"))?;
    Ok(((to - from).abs() - 1) / step.value.abs() + 1)
}

/// A slice whose bounds are computed by the program.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.slice_dynamic", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct SliceDynamic {
    pub input: Operand<RankedTensorType>,
    /// The first index in each dimension.
    pub begins: Operand<RankedTensorType>,
    /// One past the last index in each dimension.
    pub ends: Operand<RankedTensorType>,
    /// The stride in each dimension. Without it, 1.
    pub step: Option<I32ArrayAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SliceDynamicOp, fit = Fit::Cropped, infers = false, |input| Output::moved(input));

verifier!(SliceDynamicOp, |input, begins, ends, step, result| {
    bounds_fit(input, [begins, ends], step)?;
    result.rank().equals(input.rank())?;
    result.same_element(input)
});

/// Each of `bounds`, and `step`, has an entry for each dimension of `input`.
pub(crate) fn bounds_fit(input: Tensor<'_>, bounds: [Tensor<'_>; 2], step: Option<List<'_>>) -> Checked {
    let rank = input.rank();
    rank.positive()?;
    each(&bounds, |bound| bound.has_dims(&[rank]))?;
    let Some(step) = step else { return Ok(()) };
    step.len().equals(rank)?;
    for entry in step.iter() {
        entry.non_zero()?;
    }
    Ok(())
}

/// Picks elements along `dim`: each result is the element of `input` whose place along `dim` is given by `index`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.gather", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Gather {
    pub input: Operand<RankedTensorType>,
    pub index: Operand<RankedTensorType>,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(GatherOp, |input, index, dim| {
    indices_fit(input, index, dim)?;
    Output::like(input).with_shape(index.shape)
});

verifier!(GatherOp, |input, index, dim, result| {
    let ctx = index.ctx;
    let integer = index.element().cast::<IntegerType>(ctx).map(|ty| (ty.width(ctx), ty.signedness(ctx)));
    index.require_element(matches!(integer, Some((32, _) | (16, Signedness::Unsigned))), "ui16 or 32-bit integers")?;
    index.rank().equals(input.rank())?;
    dim.axis_of(input)?;
    result.same_shape(index)
});

/// A copy of `input` in which each element of `source` goes to the place along `dim` that `index` gives.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.scatter", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Scatter {
    pub input: Operand<RankedTensorType>,
    pub index: Operand<RankedTensorType>,
    pub source: Operand<RankedTensorType>,
    pub dim: Si32Attr,
    /// How a new element is combined with the old one. `invalid` replaces it.
    pub scatter_reduce_type: ReduceTypeAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ScatterOp, |input, index, dim, scatter_reduce_type| scattered(input, index, dim, scatter_reduce_type)?);

verifier!(ScatterOp, |input, index, source| {
    index.rank().equals(input.rank())?;
    source.same_shape(index)
});

pub(crate) fn scattered(input: Tensor<'_>, index: Tensor<'_>, dim: Number, reduction: ReduceType) -> Checked<Output> {
    use ReduceType::{Invalid, Max, Min, Prod, Sum};
    indices_fit(input, index, dim)?;
    ensure!(
        matches!(reduction, Sum | Prod | Max | Min | Invalid),
        "`scatter_reduce_type` is {reduction}, expected sum, prod, max, min, or invalid to replace"
    );
    Ok(Output::like(input))
}

/// Apart from `dim`, each element of `index` has one of `input` at its own place.
pub(crate) fn indices_fit(input: Tensor<'_>, index: Tensor<'_>, dim: Number) -> Checked {
    index.rank().equals(input.rank())?;
    let indexed = dim.axis_of(input)?;
    for axis in (0..input.shape.len()).filter(|&axis| axis != indexed && input.shape[axis] != DYNAMIC) {
        index.dim(axis).at_most(input.dim(axis))?;
    }
    Ok(())
}

/// Looks up rows of a table.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.embedding", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Embedding {
    /// The numbers of the rows.
    pub input: Operand<RankedTensorType>,
    /// The table: `[rows, width]`, perhaps after dimensions of size 1.
    pub weight: Operand<RankedTensorType>,
    /// The shape of `input`, followed by `width`.
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(EmbeddingOp, fit = Fit::IgnoringOnes, |input, weight| {
    input.rank().at_most(2)?;
    looked_up(input, weight)?
});
verifier!(EmbeddingOp, verify_shapes);

/// A row of `table` for each element of `indices`.
pub(crate) fn looked_up(indices: Tensor<'_>, table: Tensor<'_>) -> Checked<Output> {
    let [_, width] = table.last_dims()?;
    for axis in 0..table.shape.len() - 2 {
        table.dim(axis).equals(1)?;
    }
    let mut shape = Dims::from_slice(indices.shape);
    shape.push(width.value);
    Ok(Output::like(table).with_shape(&shape))
}

/// The gradient of `embedding` with respect to its table: each gradient row is added to the row it was read from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.embedding_bw", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct EmbeddingBackward {
    /// The numbers of the rows: `[batch, 1, 1, count]`.
    pub input: Operand<RankedTensorType>,
    /// The table, `[rows, width]`. Only its shape is used.
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, batch * count, width]`.
    pub in_gradient: Operand<RankedTensorType>,
    /// `[1, 1, rows, width]`.
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(EmbeddingBackwardOp, fit = Fit::IgnoringOnes, |input, weight, in_gradient| {
    let [batch, _, _, count] = input.dims()?;
    input.has_dims(&[batch, 1.into(), 1.into(), count])?;
    count.multiple_of(Tile::SIDE)?;
    let [rows, width] = weight.dims()?;
    in_gradient.has_dims(&[1.into(), 1.into(), input.element_count()?, width])?;
    Output::like(in_gradient).with_shape(&[1, 1, rows.value, width.value])
});

impl Verify for EmbeddingBackwardOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => in_gradient, result);
        verify_shapes(self, ctx)?;
        result.same_element(in_gradient)
    }
}
