//! Ops that rearrange elements without changing them. A negative dimension counts from the last.

use ttnn_ir::builtin::{
    BoolAttr, DYNAMIC, DenseI32ArrayAttr, DenseI64ArrayAttr, F32Attr, I32ArrayAttr, RankedTensorType, Si32Attr,
    Ui32Attr,
};
use ttnn_ir::prelude::*;

use super::collective::gathered;
use super::memory::view_if_unchanged;
use crate::check::{Checked, Dims, IntoField, List, Number, Size, Tensor, adapted, fields, types_of, verifier};
use crate::rules::{BufferRule, Buffers, Home, Mesh, Output, ShapeRule, Shapes, shape_of, shape_rule, verify_shapes};
use crate::ttcore::DataType;
use crate::ttnn::ShapeAttr;
use crate::ttnn::traits::CheckTileType;

ops![ReshapeOp, TransposeOp, PermuteOp, ConcatOp, RepeatOp, RepeatInterleaveOp, PadOp];

/// The same elements, in row-major order, under another shape.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.reshape", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Reshape {
    pub input: Operand<RankedTensorType>,
    /// The new sizes. One may be -1, which stands for what the others leave.
    pub shape: I32ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ReshapeOp, |input, shape| reshaped(input, shape)?);

impl BufferRule for ReshapeOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input, result);
        let [height, width] = matrix_size(input);
        let [new_height, new_width] = matrix_size(result);
        let tile_height = input.tile().map_or(1, |[height, _]| height);
        let keeps_padding = height == new_height || (height % tile_height == 0 && new_height % tile_height == 0);
        Buffers::view_if(result.is_stored_like(input) && width == new_width && keeps_padding)
    }
}

verifier!(ReshapeOp, |input, shape, result| {
    shape.len().equals(result.rank())?;
    let free = free_dimension(shape)?;
    for axis in (0..result.shape.len()).filter(|&axis| Some(axis) != free) {
        result.dim(axis).equals(shape.entry(axis))?;
    }
    result.element_count()?.equals(input.element_count()?)
});

/// The last two dimensions. One that is missing has size 1.
fn matrix_size(tensor: Tensor<'_>) -> [i64; 2] {
    match *tensor.shape {
        [] => [1, 1],
        [width] => [1, width],
        [.., height, width] => [height, width],
    }
}

/// `input` in `shape`, whose -1 is replaced by the size that keeps the number of elements.
pub(crate) fn reshaped(input: Tensor<'_>, shape: List<'_>) -> Checked<Output> {
    let free = free_dimension(shape)?;
    let mut dims: Dims = shape.values.iter().map(|&size| i64::from(size).abs()).collect();
    let count = input.element_count()?;
    let given = Number::measure("product", shape.name, usize::try_from(Size::product(&dims)?).unwrap_or(usize::MAX));
    match free {
        Some(axis) if count.value == DYNAMIC => dims[axis] = DYNAMIC,
        Some(axis) => {
            count.multiple_of(given)?;
            dims[axis] = count.value / given.value;
        }
        None => given.equals(count)?,
    }
    Ok(Output::moved(input).with_shape(&dims))
}

/// Where `shape` has its one -1, if it has one.
fn free_dimension(shape: List<'_>) -> Checked<Option<usize>> {
    shape.all_at_least(-1)?;
    let mut free = (0..shape.values.len()).filter(|&axis| shape.values[axis] == -1);
    let first = free.next();
    ensure!(free.next().is_none(), "`shape` is {:?}, expected at most one -1", shape.values);
    Ok(first)
}

/// Swaps two dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.transpose", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Transpose {
    pub input: Operand<RankedTensorType>,
    pub dim0: Si32Attr,
    pub dim1: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(TransposeOp, |input, dim0, dim1| transposed(input, dim0, dim1)?);

impl BufferRule for TransposeOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input, dim0, dim1, result);
        let Ok([first, second]) = transposed_axes(input, dim0, dim1) else { return Buffers::default() };
        let moves_nothing = first == second || (input.padded_size(first) == 1 && input.padded_size(second) == 1);
        // Up to rank 4, the library takes bfp8 through bf16 unless it swaps the first or the last two of four axes.
        let rank = input.shape.len();
        let is_first_pair = rank == 4 && first + second == 1;
        let converts = input.data_type() == Some(DataType::BfpBf8) && rank <= 4 && !is_first_pair;
        Buffers::view_if(moves_nothing && !converts && result.is_placed_like(input))
    }
}

verifier!(TransposeOp, |input, dim0, dim1, result| {
    let [first, second] = transposed_axes(input, dim0, dim1)?;
    result.rank().equals(input.rank())?;
    result.dim(first).equals(input.dim(second))?;
    result.dim(second).equals(input.dim(first))
});

pub(crate) fn transposed(input: Tensor<'_>, dim0: Number, dim1: Number) -> Checked<Output> {
    let [first, second] = transposed_axes(input, dim0, dim1)?;
    let mut shape = Dims::from_slice(input.shape);
    shape.swap(first, second);
    Ok(Output::moved(input).with_shape(&shape))
}

/// The two dimensions that are swapped.
fn transposed_axes(input: Tensor<'_>, dim0: Number, dim1: Number) -> Checked<[usize; 2]> {
    input.rank().at_least(2)?;
    Ok([dim0.axis_of(input)?, dim1.axis_of(input)?])
}

/// Reorders the dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.permute", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Permute {
    pub input: Operand<RankedTensorType>,
    /// For each dimension of the result, the one of `input` that it comes from.
    pub permutation: DenseI64ArrayAttr,
    /// What the unused part of a tile is filled with.
    #[ttnn_op(default = 0.0)]
    pub pad_value: Option<F32Attr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(PermuteOp, |input, permutation| permuted(input, permutation)?);
verifier!(PermuteOp, verify_shapes);

impl BufferRule for PermuteOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input, permutation, result);
        let rank = input.shape.len();
        // The dimensions that make up pages must stay. Of the others, those of size 1 may change places.
        let outer = rank.saturating_sub(if input.tile().is_some() { 2 } else { 1 });
        let stays = |axis: usize| permutation.values[axis] == axis as i64 || (axis < outer && input.shape[axis] == 1);
        Buffers::view_if(result.is_placed_like(input) && (0..rank).all(stays))
    }
}

pub(crate) fn permuted(input: Tensor<'_>, permutation: List<'_, i64>) -> Checked<Output> {
    permutation.len().equals(input.rank())?;
    let mut sorted = Dims::from_slice(permutation.values);
    sorted.sort_unstable();
    let is_permutation = sorted.into_iter().eq(0..input.rank().value);
    ensure!(is_permutation, "`permutation` is {:?}, expected each dimension of `input` once", permutation.values);
    let shape: Dims = permutation.values.iter().map(|&axis| input.shape[axis as usize]).collect();
    Ok(Output::moved(input).with_shape(&shape))
}

/// Joins tensors along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.concat", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Concat {
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ConcatOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => dim);
        let (shape, _) = concat_shape(ctx, op.inputs(), dim)?;
        let first = op.inputs()[0].into_field(ctx, "inputs");
        // An input that the library has to untilize turns from bfp8 into bf16.
        let untilized = |ty| if ty == DataType::BfpBf8 { DataType::Bf16 } else { ty };
        for (index, input) in op.inputs().iter().enumerate() {
            if let (Some(found), Some(expected)) = (input.into_field(ctx, "inputs").data_type(), first.data_type()) {
                ensure!(
                    untilized(found) == untilized(expected),
                    "tensor {index} of `inputs` holds {found}, expected {expected}, like the first"
                );
            }
        }
        // Block floats may come back as bf16, since the library cannot join every shape in their format.
        let may_unpack = first.data_type().is_some_and(DataType::is_block_float);
        let output = if may_unpack { Output::converted(first) } else { Output::moved(first) };
        Ok(output.with_shape(&shape).into())
    }
}

impl BufferRule for ConcatOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        view_if_unchanged(ctx, self.into())
    }
}

impl Verify for ConcatOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => dim, result);
        let (shape, axis) = concat_shape(ctx, &types_of(ctx, self.inputs(ctx)), dim)?;
        if result.shape.get(axis) == Some(&shape[axis]) { Ok(()) } else { result.has_shape(&shape) }
    }
}

/// The joined shape, and the dimension along which it grew.
pub(crate) fn concat_shape(ctx: &Context, inputs: &[Type], dim: Number) -> Checked<(Dims, usize)> {
    let [first, others @ ..] = inputs else { bail!("`inputs` is empty, expected at least one tensor") };
    let first = first.into_field(ctx, "inputs");
    let axis = dim.axis_of(first)?;
    let mut shape = Dims::from_slice(first.shape);
    for (index, input) in (1..).zip(others) {
        let found = shape_of(ctx, *input);
        let expected = first.shape;
        ensure!(
            found.len() == expected.len() && (0..found.len()).all(|i| i == axis || found[i] == expected[i]),
            "tensor {index} of `inputs` has shape {}, expected {}, like the first, apart from dimension {axis}",
            Size::list(found),
            Size::list(expected)
        );
        shape[axis] = Size::sum(&[shape[axis], found[axis]])?;
    }
    Ok((shape, axis))
}

/// Lays copies of the whole tensor side by side.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.repeat", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Repeat {
    pub input: Operand<RankedTensorType>,
    /// The number of copies along each dimension.
    pub repeat_dims: ShapeAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RepeatOp, |input, repeat_dims| repeated(input, repeat_dims)?);
verifier!(RepeatOp, verify_shapes);

impl BufferRule for RepeatOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        view_if_unchanged(ctx, self.into())
    }
}

pub(crate) fn repeated(input: Tensor<'_>, counts: List<'_, i64>) -> Checked<Output> {
    counts.all_at_least(1)?.len().equals(input.rank())?;
    moved_with(input, &|axis| Size::product(&[input.shape[axis], counts.values[axis]]))
}

/// Repeats each entry along `dim`, keeping its copies together.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.repeat_interleave", traits(Pure, CheckTileType), rules(ShapeRule, BufferRule))]
pub struct RepeatInterleave {
    pub input: Operand<RankedTensorType>,
    pub repeats: Ui32Attr,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RepeatInterleaveOp, |input, repeats, dim| interleaved(input, repeats, dim)?);
verifier!(RepeatInterleaveOp, verify_shapes);

impl BufferRule for RepeatInterleaveOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        view_if_unchanged(ctx, self.into())
    }
}

pub(crate) fn interleaved(input: Tensor<'_>, repeats: Number, dim: Number) -> Checked<Output> {
    repeats.positive()?;
    gathered(input, dim, repeats.value)
}

/// Surrounds a tensor with `value`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.pad", traits(CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Pad {
    pub input: Operand<RankedTensorType>,
    /// Two numbers for each dimension: how much goes before, and how much after.
    pub padding: DenseI32ArrayAttr,
    pub value: F32Attr,
    pub use_multicore: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(PadOp, |input, padding| padded(input, padding)?);
verifier!(PadOp, verify_shapes);

impl BufferRule for PadOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input, padding, result);
        let only_appends = padding.values.iter().step_by(2).all(|&before| before == 0);
        let stays_in_tiles = (0..input.shape.len()).all(|axis| input.padded_size(axis) == result.padded_size(axis));
        Buffers::with_home(if result.is_placed_like(input) {
            Home::View(0)
        } else if only_appends && stays_in_tiles && result.is_stored_like(input) {
            Home::Within(0)
        } else {
            Home::Own
        })
    }
}

pub(crate) fn padded(input: Tensor<'_>, padding: List<'_>) -> Checked<Output> {
    padding.all_at_least(0)?.len().equals(Number::measure("number of edges", input.name, 2 * input.shape.len()))?;
    let edge = |index: usize| i64::from(padding.values[index]);
    moved_with(input, &|axis| Size::sum(&[input.shape[axis], edge(2 * axis), edge(2 * axis + 1)]))
}

/// Elements of `input` in a shape of its rank, with the size that `size_of` gives for each axis.
pub(crate) fn moved_with(input: Tensor<'_>, size_of: &dyn Fn(usize) -> Checked<i64>) -> Checked<Output> {
    let shape = (0..input.shape.len()).map(size_of).collect::<Checked<Dims>>()?;
    Ok(Output::moved(input).with_shape(&shape))
}
