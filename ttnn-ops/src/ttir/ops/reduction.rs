//! Ops that sum up, rank or scan along dimensions. A negative dimension counts from the last.

use ttnn_ir::builtin::{BoolAttr, I32ArrayAttr, I32Attr, I64Attr, RankedTensorType, Si32Attr, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use super::movement::are_distinct_axes;
use crate::check::{Checked, List, Tensor, each, verifier};
use crate::rules::{Output, ShapeRule, VerifyShapes, shape_rule};
use crate::ttnn::ops::reduction::{Reduction, ranked, scanned};

ops![
    SumOp,
    MeanOp,
    ProdOp,
    MaxOp,
    MinOp,
    ReduceAndOp,
    ReduceOrOp,
    ArgMaxOp,
    CumSumOp,
    CumProdOp,
    SoftmaxOp,
    SortOp,
    TopKOp,
    SamplingOp
];

op_family! {
    #[ttnn_op(traits(Pure, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        /// Whether a reduced dimension stays, with size 1.
        pub keep_dim: BoolAttr,
        /// The dimensions to reduce. Without it, all of them.
        pub dim_arg: Option<I32ArrayAttr>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Adds up the elements along some dimensions.
    Sum(name = "ttir.sum");
    /// Averages the elements along some dimensions.
    Mean(name = "ttir.mean");
    /// Multiplies the elements along some dimensions.
    Prod(name = "ttir.prod");
    /// The largest element along some dimensions.
    Max(name = "ttir.max");
    /// The smallest element along some dimensions.
    Min(name = "ttir.min");
    /// 1 if no element along some dimensions is zero, and else 0.
    ReduceAnd(name = "ttir.reduce_and");
    /// 0 if every element along some dimensions is zero, and else 1.
    ReduceOr(name = "ttir.reduce_or");
    /// The index of the first largest element along some dimensions, which are merged in row-major order.
    ArgMax(name = "ttir.argmax");
}

shape_rule!(SumOp | MeanOp | ProdOp | ReduceAndOp | ReduceOrOp, |input, dim_arg, keep_dim| {
    reduction(input, dim_arg)?.values(keep_dim)
});

shape_rule!(MaxOp | MinOp, |input, dim_arg, keep_dim| reduction(input, dim_arg)?.not_empty()?.values(keep_dim));

shape_rule!(ArgMaxOp, infers = false, |input, dim_arg, keep_dim| {
    reduction(input, dim_arg)?.not_empty()?.indices(keep_dim)?
});

fn reduction<'c>(input: Tensor<'c>, dims: Option<List<'_>>) -> Checked<Reduction<'c>> {
    let Some(dims) = dims else { return Reduction::along(input, None) };
    are_distinct_axes(input, dims.name, dims.iter())?;
    Reduction::only_along(input, dims)
}

op_family! {
    #[ttnn_op(traits(Pure, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub dim: I64Attr,
        pub result: OpResult<RankedTensorType>,
    }

    /// The running total along `dim`.
    CumSum(name = "ttir.cumsum");
    /// The running product along `dim`.
    CumProd(name = "ttir.cumprod");
}

shape_rule!(CumSumOp | CumProdOp, |input, dim| scanned(input, dim)?);

/// Turns each lane along `dimension` into probabilities, in proportion to the exponentials of its elements.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.softmax", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Softmax {
    pub input: Operand<RankedTensorType>,
    pub dimension: Si32Attr,
    /// Whether the device must subtract the lane's maximum first. It does not change what the op means.
    #[ttnn_op(name = "numericStable", default = false)]
    pub numeric_stable: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SoftmaxOp, |input, dimension| scanned(input, dimension)?);

/// Orders the elements along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.sort", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Sort {
    pub input: Operand<RankedTensorType>,
    #[ttnn_op(default = -1)]
    pub dim: Si32Attr,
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
verifier!(SortOp, |input, values| values.same_type(input));

/// The `k` largest or smallest elements along `dim`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.topk", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct TopK {
    pub input_tensor: Operand<RankedTensorType>,
    pub k: I32Attr,
    #[ttnn_op(default = -1)]
    pub dim: I32Attr,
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

/// Draws one token for each user from that user's best candidates.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.sampling", traits(Pure, Unrepeatable, VerifyShapes), rules(ShapeRule))]
pub struct Sampling {
    /// The candidates' logits: `[users, candidates]`.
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
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SamplingOp, infers = false, |input_values, input_indices, k, p, temp| {
    let [users, candidates] = input_values.dims()?;
    candidates.positive()?;
    input_indices.same_shape(input_values)?;
    each(&[k, p, temp], |setting| setting.has_dims(&[users]))?;
    Output::new(&[users.value])
});
