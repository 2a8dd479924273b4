//! Matmuls.

use ttnn_ir::builtin::{BoolAttr, DenseI64ArrayAttr, I64Attr, RankedTensorType};
use ttnn_ir::prelude::*;

use super::movement::are_distinct_axes;
use crate::check::{Checked, Dims, List, Tensor, adapted};
use crate::rules::{Fit, Mesh, Output, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttnn::ops::matmul::{biased, matmul_shape, sparse_product};

ops![MatmulOp, LinearOp, DotGeneralOp, SparseMatmulOp];

/// The product of `a` and `b`. Dimensions before the last two are batches, and are broadcast.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.matmul", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Matmul {
    pub a: Operand<RankedTensorType>,
    pub b: Operand<RankedTensorType>,
    /// Whether the last two dimensions of `a` are swapped first.
    #[ttnn_op(default = false)]
    pub transpose_a: BoolAttr,
    /// Whether the last two dimensions of `b` are swapped first.
    #[ttnn_op(default = false)]
    pub transpose_b: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(MatmulOp, |a, b, transpose_a, transpose_b| {
    Output::like(a).with_shape(&matmul_shape(a, b, transpose_a, transpose_b)?)
});

/// A `matmul` to which `bias` is added.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.linear", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Linear {
    pub a: Operand<RankedTensorType>,
    pub b: Operand<RankedTensorType>,
    pub bias: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = false)]
    pub transpose_a: BoolAttr,
    #[ttnn_op(default = false)]
    pub transpose_b: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(LinearOp, |a, b, bias, transpose_a, transpose_b| {
    Output::like(a).with_shape(&biased(&matmul_shape(a, b, transpose_a, transpose_b)?, bias)?)
});

/// Sums the products of `lhs` and `rhs` over their contracted dimensions, for each entry of their batch dimensions.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.dot_general", traits(NoMemoryEffect, VerifyShapes), rules(ShapeRule))]
pub struct DotGeneral {
    pub lhs: Operand<RankedTensorType>,
    pub rhs: Operand<RankedTensorType>,
    pub batch_dims_lhs: DenseI64ArrayAttr,
    pub contract_dims_lhs: DenseI64ArrayAttr,
    pub batch_dims_rhs: DenseI64ArrayAttr,
    pub contract_dims_rhs: DenseI64ArrayAttr,
    /// The batch dimensions, then the other dimensions of `lhs`, then those of `rhs`.
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for DotGeneralOp {
    const FIT: Fit = Fit::IgnoringOnes;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => lhs, rhs, batch_dims_lhs, contract_dims_lhs, batch_dims_rhs, contract_dims_rhs);
        let left_free = free_sizes(lhs, batch_dims_lhs, contract_dims_lhs)?;
        let right_free = free_sizes(rhs, batch_dims_rhs, contract_dims_rhs)?;
        for [left, right] in [[batch_dims_lhs, batch_dims_rhs], [contract_dims_lhs, contract_dims_rhs]] {
            right.len().equals(left.len())?;
            for (&left, &right) in left.values.iter().zip(right.values) {
                rhs.dim(right as usize).equals(lhs.dim(left as usize))?;
            }
        }
        let batch = batch_dims_lhs.values.iter().map(|&axis| lhs.shape[axis as usize]);
        let shape: Dims = batch.chain(left_free).chain(right_free).collect();
        Ok(Output::like(lhs).with_shape(&shape).into())
    }
}

/// The sizes of the dimensions of `tensor` that neither list names.
fn free_sizes(tensor: Tensor<'_>, batch: List<'_, i64>, contracted: List<'_, i64>) -> Checked<Dims> {
    let named = || batch.iter().chain(contracted.iter());
    for dim in named() {
        dim.at_least(0)?;
    }
    are_distinct_axes(tensor, "batch_dims and contract_dims", named())?;
    let is_free = |axis: &usize| named().all(|dim| dim.value != *axis as i64);
    Ok((0..tensor.shape.len()).filter(is_free).map(|axis| tensor.shape[axis]).collect())
}

/// Multiplies by the matrix of each of `E` experts, skipping the products that `sparsity` marks with zero. Its shapes
/// are those of [`ttnn::SparseMatmul`](crate::ttnn::SparseMatmul).
#[derive(OpDef)]
#[ttnn_op(name = "ttir.sparse_matmul", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct SparseMatmul {
    pub a: Operand<RankedTensorType>,
    /// `[1, E, K, N]`.
    pub b: Operand<RankedTensorType>,
    pub sparsity: Operand<RankedTensorType>,
    #[ttnn_op(default = false)]
    pub is_input_a_sparse: BoolAttr,
    #[ttnn_op(default = true)]
    pub is_input_b_sparse: BoolAttr,
    /// How many entries of `sparsity` are not zero, if that is known.
    pub nnz: Option<I64Attr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SparseMatmulOp, |a, b, sparsity, is_input_a_sparse, is_input_b_sparse| {
    sparse_product([a, b, sparsity], is_input_a_sparse, is_input_b_sparse)?
});
