//! Ops that rearrange elements without changing them. A negative dimension counts from the last.

use std::collections::HashMap;

use ttnn_ir::builtin::{
    DYNAMIC, DenseI32ArrayAttr, DenseI64ArrayAttr, F32Attr, I32ArrayAttr, RankedTensorType, Si32Attr, StringAttr,
    Ui32Attr,
};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Checked, Dims, Number, Size, Tensor, adapted};
use crate::rules::{Mesh, Output, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttnn::ops::movement::{concat_shape, interleaved, moved_with, permuted, repeated, reshaped, transposed};

ops![
    ReshapeOp,
    SqueezeOp,
    UnsqueezeOp,
    TransposeOp,
    PermuteOp,
    RearrangeOp,
    ReverseOp,
    ConcatOp,
    BroadcastOp,
    RepeatOp,
    RepeatInterleaveOp,
    PadOp
];

/// The same elements, in row-major order, under another shape.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.reshape", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Reshape {
    pub input: Operand<RankedTensorType>,
    /// The new sizes. One may be -1, which stands for what the others leave.
    pub shape: I32ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ReshapeOp, |input, shape| reshaped(input, shape)?);

op_family! {
    #[ttnn_op(traits(Pure, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub dim: Si32Attr,
        pub result: OpResult<RankedTensorType>,
    }

    /// Removes the dimension `dim`, whose size is 1.
    Squeeze(name = "ttir.squeeze");
    /// Adds a dimension of size 1, which becomes dimension `dim` of the result.
    Unsqueeze(name = "ttir.unsqueeze");
}

shape_rule!(SqueezeOp, |input, dim| {
    let axis = dim.axis_of(input)?;
    input.dim(axis).equals(1)?;
    let mut shape = Dims::from_slice(input.shape);
    shape.remove(axis);
    Output::moved(input).with_shape(&shape)
});

shape_rule!(UnsqueezeOp, |input, dim| {
    let rank = input.rank().value;
    dim.between(-rank - 1, rank)?;
    let mut shape = Dims::from_slice(input.shape);
    shape.insert(dim.position_in(rank + 1) as usize, 1);
    Output::moved(input).with_shape(&shape)
});

/// Swaps two dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.transpose", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Transpose {
    pub input: Operand<RankedTensorType>,
    pub dim0: Si32Attr,
    pub dim1: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(TransposeOp, |input, dim0, dim1| transposed(input, dim0, dim1)?);

/// Reorders the dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.permute", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Permute {
    pub input: Operand<RankedTensorType>,
    /// For each dimension of the result, the one of `input` that it comes from.
    pub permutation: DenseI64ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(PermuteOp, |input, permutation| permuted(input, permutation)?);

/// Reorders the dimensions, and merges some of them.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.rearrange", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Rearrange {
    pub input: Operand<RankedTensorType>,
    /// Such as `"b h w c -> b (h w) c"`: a name for each dimension of `input`, then the dimensions of the result.
    pub pattern: StringAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for RearrangeOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input);
        let groups = rearranged_axes(op.pattern())?;
        input.rank().equals(Number::measure("number of names", "pattern", groups.iter().map(Vec::len).sum()))?;
        let mut shape = Dims::new();
        for group in groups {
            let sizes: Dims = group.iter().map(|&axis| input.shape[axis]).collect();
            shape.push(Size::product(&sizes)?);
        }
        Ok(Output::moved(input).with_shape(&shape).into())
    }
}

/// For each dimension of the result of a [`Rearrange`] with this pattern, the dimensions of the input that it merges.
///
/// # Errors
/// Unless each name occurs once on each side, and only the right side has groups.
pub fn rearranged_axes(pattern: &str) -> Result<Vec<Vec<usize>>, Diagnostic> {
    let fault = |expected: &str| Diagnostic::error(format!("`pattern` is {pattern:?}, expected {expected}"));
    let (source, target) = pattern.split_once("->").ok_or_else(|| fault("names on both sides of a \"->\""))?;
    if source.contains(['(', ')']) {
        return Err(fault("no group before the \"->\""));
    }
    let mut unused: HashMap<&str, usize> = source.split_whitespace().zip(0..).collect();
    if unused.len() != source.split_whitespace().count() {
        return Err(fault("each name once on each side"));
    }

    let mut groups = Vec::new();
    let mut open_group: Option<Vec<usize>> = None;
    for token in target.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
        match (token, &mut open_group) {
            ("(", None) => open_group = Some(Vec::new()),
            (")", Some(_)) => groups.extend(open_group.take()),
            ("(" | ")", _) => return Err(fault("groups that are closed and not nested")),
            (name, open_group) => {
                let axis = unused.remove(name).ok_or_else(|| fault("each name once on each side"))?;
                match open_group {
                    Some(group) => group.push(axis),
                    None => groups.push(vec![axis]),
                }
            }
        }
    }
    if open_group.is_some() {
        return Err(fault("groups that are closed and not nested"));
    }
    if unused.is_empty() { Ok(groups) } else { Err(fault("each name once on each side")) }
}

/// Reverses the order of the elements along each of `dimensions`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.reverse", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Reverse {
    pub input: Operand<RankedTensorType>,
    pub dimensions: DenseI64ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ReverseOp, |input, dimensions| {
    dimensions.all_at_least(0)?;
    are_distinct_axes(input, dimensions.name, dimensions.iter())?;
    Output::moved(input)
});

/// `dims`, which messages call `name`, are different dimensions of `tensor`.
pub(crate) fn are_distinct_axes(tensor: Tensor<'_>, name: &str, dims: impl IntoIterator<Item = Number>) -> Checked {
    let mut is_named = vec![false; tensor.shape.len()];
    for dim in dims {
        let axis = dim.axis_of(tensor)?;
        ensure!(!is_named[axis], "dimension {axis} of `{}` occurs twice in `{name}`, expected it once", tensor.name);
        is_named[axis] = true;
    }
    Ok(())
}

/// Joins tensors along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.concat", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Concat {
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ConcatOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => dim);
        let (shape, _) = concat_shape(ctx, op.inputs(), dim)?;
        Ok(Output::like(op.inputs()[0]).with_shape(&shape).into())
    }
}

/// Repeats the dimensions of size 1.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.broadcast", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Broadcast {
    pub input: Operand<RankedTensorType>,
    /// The number of copies along each dimension.
    pub broadcast_dimensions: DenseI64ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(BroadcastOp, |input, broadcast_dimensions| {
    broadcast_dimensions.all_at_least(0)?.len().equals(input.rank())?;
    moved_with(input, &|axis| {
        let copies = broadcast_dimensions.entry(axis);
        if copies.value == 1 {
            return Ok(input.shape[axis]);
        }
        input.dim(axis).require(input.shape[axis] == 1, format_args!("1, since it gets {copies} copies"))?;
        Ok(copies.value)
    })?
});

/// Lays copies of the whole tensor side by side.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.repeat", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Repeat {
    pub input: Operand<RankedTensorType>,
    /// The number of copies along each dimension.
    pub repeat_dimensions: DenseI64ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RepeatOp, |input, repeat_dimensions| repeated(input, repeat_dimensions)?);

/// Repeats each entry along `dim`, keeping its copies together.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.repeat_interleave", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct RepeatInterleave {
    pub input: Operand<RankedTensorType>,
    pub repeats: Ui32Attr,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RepeatInterleaveOp, |input, repeats, dim| interleaved(input, repeats, dim)?);

/// Surrounds a tensor with `value`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.pad", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Pad {
    pub input: Operand<RankedTensorType>,
    /// Two numbers for each dimension: how much goes before, and how much after. A negative one cuts elements off.
    pub padding: DenseI32ArrayAttr,
    pub value: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(PadOp, |input, padding| {
    padding.len().equals(Number::measure("number of edges", input.name, 2 * input.shape.len()))?;
    moved_with(input, &|axis| {
        let size = Size::sum(&[input.shape[axis], padding.entry(2 * axis).value, padding.entry(2 * axis + 1).value])?;
        ensure!(
            size >= 0 || size == DYNAMIC,
            "`padding` leaves dimension {axis} with the size {size}, expected at least 0"
        );
        Ok(size)
    })?
});
