//! Rearrangements and look-ups.

use ttnn_ir::builtin::{IntegerType, Signedness};
use ttnn_ir::{Context, Verify};

use crate::check::{Checked, Number, fields, types_of, verifier};
use crate::ttnn::*;

verifier!(ReshapeOp, |input, shape, result| {
    shape.len().equals(result.rank())?;
    let free = shapes::free_dimension(shape)?;
    let mut fixed = (0..result.shape.len()).filter(|&axis| Some(axis) != free);
    fixed.try_for_each(|axis| result.dim(axis).equals(shape.entry(axis)))?;
    result.element_count()?.equals(input.element_count()?)
});

verifier!(TransposeOp, |input, dim0, dim1, result| {
    let [first, second] = shapes::transposed_axes(input, dim0, dim1)?;
    result.rank().equals(input.rank())?;
    result.dim(first).equals(input.dim(second))?;
    result.dim(second).equals(input.dim(first))
});

verifier!(PermuteOp, |input, permutation, result| result.has_shape(&shapes::permute(input, permutation)?));

impl Verify for ConcatOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => dim, result);
        let (shape, axis) = shapes::concat(ctx, &types_of(ctx, self.inputs(ctx)), dim)?;
        if result.shape.get(axis) == Some(&shape[axis]) { Ok(()) } else { result.has_shape(&shape) }
    }
}

verifier!(RepeatOp, |input, repeat_dims, result| result.has_shape(&shapes::repeat(input, repeat_dims)?));

verifier!(RepeatInterleaveOp, |input, repeats, dim, result| {
    result.has_shape(&shapes::repeat_interleave(input, repeats, dim)?)
});

verifier!(PadOp, |input, padding, result| result.has_shape(&shapes::pad(input, padding)?));

verifier!(SliceStaticOp, |input, begins, ends, step, result| {
    result.has_shape(&shapes::slice(input, begins, ends, step)?)?;
    result.same_element(input)
});

verifier!(SliceDynamicOp, |input, begins, ends, step, result| {
    let rank = input.rank();
    rank.positive()?;
    begins.has_dims(&[rank])?;
    ends.has_dims(&[rank])?;
    if let Some(step) = step {
        step.len().equals(rank)?;
        step.iter().try_for_each(Number::non_zero)?;
    }
    result.rank().equals(rank)?;
    result.same_element(input)
});

verifier!(GatherOp, |input, index, dim, result| {
    let ctx = index.ctx;
    let integer = index.element().cast::<IntegerType>(ctx).map(|ty| (ty.width(ctx), ty.signedness(ctx)));
    index.require_element(matches!(integer, Some((32, _) | (16, Signedness::Unsigned))), "ui16 or 32-bit integers")?;
    index.rank().equals(input.rank())?;
    dim.axis_of(input)?;
    result.same_shape(index)
});

verifier!(ScatterOp, |input, index, source| {
    index.rank().equals(input.rank())?;
    source.same_shape(index)
});

verifier!(EmbeddingOp, |input, weight, result| result.has_shape(&shapes::embedding(input, weight)?));

verifier!(EmbeddingBackwardOp, |input, weight, in_gradient, result| {
    result.has_shape(&shapes::embedding_backward(input, weight, in_gradient)?)?;
    result.same_element(in_gradient)
});
