//! Ops that pick elements by their indices. A negative dimension or bound counts from the last.

use ttnn_ir::builtin::{I32ArrayAttr, I32Attr, RankedTensorType, Si32Attr};
use ttnn_ir::prelude::*;

use crate::check::{Checked, Number, adapted, verifier};
use crate::rules::{Fit, Mesh, Output, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttcore::ReduceTypeAttr;
use crate::ttnn::ops::indexing::{bounds_fit, indices_fit, looked_up, scattered, slice_length, sliced};

ops![SliceStaticOp, SliceDynamicOp, IndexOp, IndexSelectOp, GatherOp, ScatterOp, EmbeddingOp, EmbeddingBackwardOp];

/// Takes every `step`th element from `begins` up to, but not including, `ends`. Each has one entry for every dimension.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.slice_static", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct SliceStatic {
    pub input: Operand<RankedTensorType>,
    pub begins: I32ArrayAttr,
    pub ends: I32ArrayAttr,
    pub step: I32ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SliceStaticOp, |input, begins, ends, step| sliced(input, [begins, ends, step])?);

/// A slice whose bounds are computed by the program.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.slice_dynamic", traits(Pure, VerifyShapes), rules(ShapeRule))]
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

shape_rule!(SliceDynamicOp, fit = Fit::Cropped, infers = false, |input, begins, ends, step| {
    bounds_fit(input, [begins, ends], step)?;
    Output::moved(input)
});

/// A slice of the one dimension `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.index", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Index {
    pub input: Operand<RankedTensorType>,
    pub dim: I32Attr,
    pub begin: I32Attr,
    pub end: I32Attr,
    pub step: I32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(IndexOp, |input, dim, begin, end, step| {
    let axis = dim.axis_of(input)?;
    Output::moved(input).with_shape(&input.resized(axis, slice_length(input.dim(axis), begin, end, step)?))
});

/// Takes runs of `length` entries along `dim`, which start `stride` apart from `begin` on. The last may be cut short.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.index_select", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct IndexSelect {
    pub input: Operand<RankedTensorType>,
    pub dim: Si32Attr,
    pub begin: Si32Attr,
    pub length: Si32Attr,
    /// With 0, there is one run.
    #[ttnn_op(default = 0)]
    pub stride: Option<Si32Attr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for IndexSelectOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, dim, begin, length, stride);
        let axis = dim.axis_of(input)?;
        let size = input.dim(axis);
        size.positive()?;
        let stride = Option::from(stride).filter(|stride: &Number| stride.value != 0).unwrap_or(size);
        stride.between(1, size)?;
        length.between(1, stride)?;
        begin.between(0, size.value - length.value)?;
        let left = size.value - begin.value;
        let count = left / stride.value * length.value + (left % stride.value).min(length.value);
        Ok(Output::moved(input).with_shape(&input.resized(axis, count)).into())
    }
}

verifier!(SliceStaticOp | SliceDynamicOp | IndexOp | IndexSelectOp, |input, result| result.same_element(input));

/// Picks elements along `dim`: each result is the element of `input` whose place along `dim` is given by `index`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.gather", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Gather {
    pub input: Operand<RankedTensorType>,
    pub index: Operand<RankedTensorType>,
    pub dim: I32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(GatherOp, |input, index, dim| {
    index.holds_integers()?;
    indices_fit(input, index, dim)?;
    Output::like(input).with_shape(index.shape)
});

/// A copy of `input` in which each element of `source` goes to the place along `dim` that `index` gives.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.scatter", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Scatter {
    pub input: Operand<RankedTensorType>,
    pub index: Operand<RankedTensorType>,
    pub source: Operand<RankedTensorType>,
    pub dim: I32Attr,
    /// How a new element is combined with the old one. `invalid` replaces it.
    pub scatter_reduce_type: ReduceTypeAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ScatterOp, |input, index, source, dim, scatter_reduce_type| {
    source.same_shape(index)?;
    scattered(input, index, dim, scatter_reduce_type)?
});

/// Looks up rows of a table.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.embedding", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Embedding {
    /// The numbers of the rows.
    pub input: Operand<RankedTensorType>,
    /// The table: `[rows, width]`, perhaps after dimensions of size 1.
    pub weight: Operand<RankedTensorType>,
    /// The shape of `input`, followed by `width`.
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(EmbeddingOp, |input, weight| {
    input.rank().at_most(2)?;
    looked_up(input, weight)?
});

/// The gradient of `embedding` with respect to its table: each gradient row is added to the row it was read from.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.embedding_backward", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct EmbeddingBackward {
    /// The numbers of the rows.
    pub input: Operand<RankedTensorType>,
    /// The table, `[rows, width]`. Only its shape is used.
    pub weight: Operand<RankedTensorType>,
    /// A row of `width` for each element of `input`.
    pub in_gradient: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(EmbeddingBackwardOp, |input, weight, in_gradient| {
    let [_, width] = weight.dims()?;
    let [gradient_width] = in_gradient.last_dims()?;
    gradient_width.equals(width)?;
    in_gradient.element_count()?.equals(Number::product("indices * width", &[input.element_count()?, width])?)?;
    Output::like(in_gradient).with_shape(weight.shape)
});
