//! Ops that rearrange elements without changing them. A negative dimension counts from the last.

use ttnn_ir::builtin::{
    BoolAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, F32Attr, I32ArrayAttr, RankedTensorType, Si32Attr, Ui32Attr,
};
use ttnn_ir::prelude::*;

use crate::ttcore::ReduceTypeAttr;
use crate::ttnn::ShapeAttr;
use crate::ttnn::traits::CheckTileType;

/// The same elements, in row-major order, under another shape.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.reshape", traits(Pure, CheckTileType, ViewLike), fold, canonicalize, verify, infer)]
pub struct Reshape {
    pub input: Operand<RankedTensorType>,
    /// The new sizes. One may be -1, which stands for what the others leave.
    pub shape: I32ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

/// Swaps two dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.transpose", traits(Pure, CheckTileType), verify, infer)]
pub struct Transpose {
    pub input: Operand<RankedTensorType>,
    pub dim0: Si32Attr,
    pub dim1: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Reorders the dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.permute", traits(Pure, CheckTileType, ViewLike), fold, canonicalize, verify, infer)]
pub struct Permute {
    pub input: Operand<RankedTensorType>,
    /// For each dimension of the result, the one of `input` that it comes from.
    pub permutation: DenseI64ArrayAttr,
    /// What the unused part of a tile is filled with.
    #[ttnn_op(default = 0.0)]
    pub pad_value: Option<F32Attr>,
    pub result: OpResult<RankedTensorType>,
}

/// Joins tensors along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.concat", traits(Pure, CheckTileType), canonicalize, verify, infer)]
pub struct Concat {
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Lays copies of the whole tensor side by side.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.repeat", traits(Pure, CheckTileType, ViewLike), verify, infer)]
pub struct Repeat {
    pub input: Operand<RankedTensorType>,
    /// The number of copies along each dimension.
    pub repeat_dims: ShapeAttr,
    pub result: OpResult<RankedTensorType>,
}

/// Repeats each entry along `dim`, keeping its copies together.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.repeat_interleave", traits(Pure, CheckTileType), verify, infer)]
pub struct RepeatInterleave {
    pub input: Operand<RankedTensorType>,
    pub repeats: Ui32Attr,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Surrounds a tensor with `value`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.pad", traits(Pure, CheckTileType, ViewLike), verify, infer)]
pub struct Pad {
    pub input: Operand<RankedTensorType>,
    /// Two numbers for each dimension: how much goes before, and how much after.
    pub padding: DenseI32ArrayAttr,
    pub value: F32Attr,
    pub use_multicore: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

/// Takes every `step`th element from `begins` up to, but not including, `ends`. Each has one entry for every dimension.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.slice_static", traits(Pure, CheckTileType), verify, infer)]
pub struct SliceStatic {
    pub input: Operand<RankedTensorType>,
    pub begins: I32ArrayAttr,
    pub ends: I32ArrayAttr,
    pub step: I32ArrayAttr,
    pub result: OpResult<RankedTensorType>,
}

/// A slice whose bounds are computed by the program.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.slice_dynamic", traits(Pure, CheckTileType), verify)]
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

/// Picks elements along `dim`: each result is the element of `input` whose place along `dim` is given by `index`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.gather", traits(Pure, CheckTileType), verify, infer)]
pub struct Gather {
    pub input: Operand<RankedTensorType>,
    pub index: Operand<RankedTensorType>,
    pub dim: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// A copy of `input` in which each element of `source` goes to the place along `dim` that `index` gives.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.scatter", traits(Pure, CheckTileType), verify, infer)]
pub struct Scatter {
    pub input: Operand<RankedTensorType>,
    pub index: Operand<RankedTensorType>,
    pub source: Operand<RankedTensorType>,
    pub dim: Si32Attr,
    /// How a new element is combined with the old one. `invalid` replaces it.
    pub scatter_reduce_type: ReduceTypeAttr,
    pub result: OpResult<RankedTensorType>,
}

/// Looks up rows of a table.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.embedding", traits(Pure, CheckTileType), verify, infer)]
pub struct Embedding {
    /// The numbers of the rows.
    pub input: Operand<RankedTensorType>,
    /// The table: `[rows, width]`, perhaps after dimensions of size 1.
    pub weight: Operand<RankedTensorType>,
    /// The shape of `input`, followed by `width`.
    pub result: OpResult<RankedTensorType>,
}

/// The gradient of `embedding` with respect to its table: each gradient row is added to the row it was read from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.embedding_bw", traits(Pure, CheckTileType), verify, infer)]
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
