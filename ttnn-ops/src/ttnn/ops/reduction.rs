//! Ops that sum up, rank or scan along dimensions. A negative dimension counts from the last.

use smallvec::SmallVec;
use ttnn_ir::builtin::{BoolAttr, I32ArrayAttr, I32Attr, RankedTensorType, Si8Attr, Si32Attr, Si64Attr, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Checked, Dims, List, Number, Size, Tensor, each, each_given, verifier};
use crate::rules::{Fit, Output, ShapeRule, shape_rule};
use crate::ttnn::DeviceComputeKernelConfigAttr;
use crate::ttnn::traits::CheckTileType;

ops![SumOp, MeanOp, MaxOp, MinOp, ProdOp, ArgMaxOp, CumSumOp, CumProdOp, SoftmaxOp, SortOp, TopKOp, SamplingOp];

/// One core samples for each user, and the kernel uses this many.
const MAX_SAMPLED_USERS: i64 = 32;

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        /// Whether a reduced dimension stays, with size 1.
        pub keep_dim: BoolAttr,
        /// The dimensions to reduce. Without it, all of them.
        pub dim_arg: Option<I32ArrayAttr>,
        pub compute_config: Option<DeviceComputeKernelConfigAttr>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Adds up the elements along some dimensions.
    Sum(name = "ttnn.sum");
    /// Averages the elements along some dimensions.
    Mean(name = "ttnn.mean");
    /// The largest element along some dimensions.
    Max(name = "ttnn.max");
    /// The smallest element along some dimensions.
    Min(name = "ttnn.min");
}

shape_rule!(SumOp | MeanOp, fit = Fit::IgnoringOnes, |input, dim_arg, keep_dim| {
    Reduction::along(input, dim_arg)?.values(keep_dim)
});

shape_rule!(MaxOp | MinOp, fit = Fit::IgnoringOnes, |input, dim_arg, keep_dim| {
    Reduction::along(input, dim_arg)?.not_empty()?.values(keep_dim)
});

verifier!(SumOp | MeanOp | MaxOp | MinOp, |input, dim_arg, keep_dim, result| {
    // For tt-mlir's verifier an empty list reduces nothing, though for the library it reduces everything.
    let reduction = match dim_arg {
        Some(dims) => Reduction::only_along(input, dims)?,
        None => Reduction::along(input, None)?,
    };
    result.has_shape(&reduction.shape(keep_dim))
});

/// Multiplies the elements along a dimension.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prod", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Prod {
    pub input: Operand<RankedTensorType>,
    /// The dimension to reduce. Without it, all of them.
    pub dim_arg: Option<Si64Attr>,
    /// Whether a reduced dimension stays, with size 1.
    pub keep_dim: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ProdOp, fit = Fit::IgnoringOnes, |input, dim_arg, keep_dim| Reduction::new(input, dim_arg)?
    .values(keep_dim));

verifier!(ProdOp, |input| input.rank().at_most(4));

/// The index of the largest element along a dimension.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.argmax", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ArgMax {
    pub input: Operand<RankedTensorType>,
    /// Without it, the index is into the flattened tensor.
    pub dim: Option<Si32Attr>,
    /// Whether a reduced dimension stays, with size 1.
    #[ttnn_op(default = false)]
    pub keep_dim: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ArgMaxOp, fit = Fit::IgnoringOnes, infers = false, |input, dim, keep_dim| {
    Reduction::new(input, dim)?.not_empty()?.indices(keep_dim)?
});

verifier!(ArgMaxOp, |input, dim, keep_dim, result| result.has_shape(&Reduction::new(input, dim)?.shape(keep_dim)));

/// A tensor, and the dimensions that are reduced.
pub(crate) struct Reduction<'c> {
    input: Tensor<'c>,
    is_reduced: SmallVec<[bool; 8]>,
}

impl<'c> Reduction<'c> {
    /// Along `dims`, or along all dimensions if there are none.
    pub(crate) fn new(input: Tensor<'c>, dims: impl IntoIterator<Item = Number>) -> Checked<Self> {
        let mut dims = dims.into_iter().peekable();
        let mut is_reduced = SmallVec::from_elem(dims.peek().is_none(), input.shape.len());
        for dim in dims {
            is_reduced[dim.axis_of(input)?] = true;
        }
        Ok(Self { input, is_reduced })
    }

    pub(crate) fn along(input: Tensor<'c>, dims: Option<List<'_>>) -> Checked<Self> {
        Self::new(input, dims.into_iter().flat_map(List::iter))
    }

    /// Along `dims`, even if that is along none.
    pub(crate) fn only_along(input: Tensor<'c>, dims: List<'_>) -> Checked<Self> {
        let mut reduction = Self::new(input, dims.iter())?;
        if dims.values.is_empty() {
            reduction.is_reduced.fill(false);
        }
        Ok(reduction)
    }

    /// Itself, if each result has an element to come from, as an extreme must.
    pub(crate) fn not_empty(self) -> Checked<Self> {
        for axis in (0..self.is_reduced.len()).filter(|&axis| self.is_reduced[axis]) {
            self.input.dim(axis).non_zero()?;
        }
        Ok(self)
    }

    fn shape(&self, keep_dim: bool) -> Dims {
        let mut shape = Dims::new();
        for (&size, &is_reduced) in self.input.shape.iter().zip(&self.is_reduced) {
            if !is_reduced {
                shape.push(size);
            } else if keep_dim {
                shape.push(1);
            }
        }
        shape
    }

    pub(crate) fn values(&self, keep_dim: bool) -> Output {
        Output::like(self.input).with_shape(&self.shape(keep_dim))
    }

    pub(crate) fn indices(&self, keep_dim: bool) -> Checked<Output> {
        let sizes = self.input.shape.iter().zip(&self.is_reduced);
        let reduced: Dims = sizes.filter(|(_, is_reduced)| **is_reduced).map(|(&size, _)| size).collect();
        Ok(Output::indices(&self.shape(keep_dim), Size::product(&reduced)?))
    }
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub dim: Si32Attr,
        pub result: OpResult<RankedTensorType>,
    }

    /// The running total along `dim`.
    CumSum(name = "ttnn.cumsum");
    /// The running product along `dim`.
    CumProd(name = "ttnn.cumprod");
}

shape_rule!(CumSumOp | CumProdOp, |input, dim| scanned(input, dim)?);

/// A result like `input`, from each of its lanes along `dim`.
pub(crate) fn scanned(input: Tensor<'_>, dim: Number) -> Checked<Output> {
    dim.axis_of(input)?;
    Ok(Output::like(input))
}

/// Turns each lane along `dimension` into probabilities, in proportion to the exponentials of its elements.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.softmax", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Softmax {
    pub input: Operand<RankedTensorType>,
    pub dimension: Si32Attr,
    /// Whether the lane's maximum is subtracted first, so that nothing overflows.
    #[ttnn_op(name = "numericStable", default = false)]
    pub numeric_stable: BoolAttr,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SoftmaxOp, |input, dimension| scanned(input, dimension)?);

verifier!(SoftmaxOp, |input, dimension, result| {
    dimension.axis_of(input)?;
    result.same_shape(input)
});

/// Orders the elements along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sort", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Sort {
    pub input: Operand<RankedTensorType>,
    #[ttnn_op(default = -1)]
    pub dim: Si8Attr,
    #[ttnn_op(default = false)]
    pub descending: BoolAttr,
    /// Whether equal elements keep their order.
    #[ttnn_op(default = false)]
    pub stable: BoolAttr,
    pub values: OpResult<RankedTensorType>,
    /// Where along `dim` each value came from.
    pub indices: OpResult<RankedTensorType>,
}

shape_rule!(SortOp, infers = false, |input, dim| ranked(input, dim, None)?);

verifier!(SortOp, |input, dim, values, indices| {
    dim.axis_of(input)?;
    values.same_type(input)?;
    indices.holds_integers()?;
    indices.same_shape(input)
});

/// The `k` largest or smallest elements along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.topk", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct TopK {
    pub input_tensor: Operand<RankedTensorType>,
    pub k: I32Attr,
    #[ttnn_op(default = -1)]
    pub dim: Si32Attr,
    #[ttnn_op(default = true)]
    pub largest: BoolAttr,
    /// Whether the values must come in order.
    #[ttnn_op(default = false)]
    pub sorted: BoolAttr,
    pub values: OpResult<RankedTensorType>,
    /// Where along `dim` each value came from.
    pub indices: OpResult<RankedTensorType>,
}

shape_rule!(TopKOp, infers = false, |input_tensor, k, dim| ranked(input_tensor, dim, Some(k))?);

verifier!(TopKOp, |input_tensor, k, dim| k.between(1, input_tensor.dim(dim.axis_of(input_tensor)?)));

/// The first `count` values of each lane along `dim`, or all of them, and their indices.
pub(crate) fn ranked(input: Tensor<'_>, dim: Number, count: Option<Number>) -> Checked<[Output; 2]> {
    let axis = dim.axis_of(input)?;
    let lane = input.dim(axis);
    each_given(&[count], |count| count.between(1, lane))?;
    let shape = input.resized(axis, count.unwrap_or(lane).value);
    Ok([Output::like(input).with_shape(&shape), Output::indices(&shape, lane.value)])
}

/// Draws one token for each user from that user's best candidates.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sampling", traits(Pure, CheckTileType, Unrepeatable), rules(ShapeRule))]
pub struct Sampling {
    /// The candidates' logits: `[users, candidates]`, or `[1, 1, users, candidates]`.
    pub input_values: Operand<RankedTensorType>,
    /// The candidates' tokens, in the same shape.
    pub input_indices: Operand<RankedTensorType>,
    /// For each user, how many of the best candidates to keep.
    pub k: Operand<RankedTensorType>,
    /// For each user, the total probability to keep of those.
    pub p: Operand<RankedTensorType>,
    /// For each user, the temperature term that scales the logits.
    pub temp: Operand<RankedTensorType>,
    pub seed: Option<Ui32Attr>,
    /// `[users]`, or `[1, 1, 1, users]`.
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SamplingOp, fit = Fit::IgnoringOnes, infers = false, |input_values| {
    let [users, candidates] = input_values.last_dims()?;
    candidates.positive()?;
    Output::new(&[users.value])
});

verifier!(SamplingOp, |input_values, input_indices, k, p, temp, result| {
    input_values.rank().either(2, 4)?;
    input_indices.same_shape(input_values)?;
    let [users, candidates] = input_values.last_dims()?;
    users.between(1, MAX_SAMPLED_USERS)?;
    each(&[k, p, temp], |setting| setting.has_dims(&[users]))?;
    if input_values.shape.len() == 2 {
        return result.has_dims(&[users]);
    }
    let one = 1.into();
    input_values.has_dims(&[one, one, users, candidates])?;
    result.has_dims(&[one, one, one, users])
});
