//! Matmuls.

use smallvec::smallvec;
use ttnn_ir::builtin::{BoolAttr, I64Attr, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::check::{Checked, Dims, Number, Size, Tensor, broadcast, each_given, verifier};
use crate::rules::{Fit, Output, ShapeRule, shape_rule, verify_shapes};
use crate::ttcore::Tile;
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    DeviceComputeKernelConfigAttr, MatmulMultiCoreReuseMultiCast1dProgramConfigAttr,
    MatmulMultiCoreReuseMultiCastDramShardedProgramConfigAttr, MatmulMultiCoreReuseMultiCastProgramConfigAttr,
    MatmulMultiCoreReuseProgramConfigAttr,
};

ops![MatmulOp, LinearOp, SparseMatmulOp];

/// The product of `a` and `b`. Dimensions before the last two are batches, and are broadcast.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.matmul", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Matmul {
    pub a: Operand<RankedTensorType>,
    pub b: Operand<RankedTensorType>,
    /// Whether the last two dimensions of `a` are swapped first.
    #[ttnn_op(default = false)]
    pub transpose_a: BoolAttr,
    /// Whether the last two dimensions of `b` are swapped first.
    #[ttnn_op(default = false)]
    pub transpose_b: BoolAttr,
    pub matmul_program_config: Option<MatmulProgramConfigAttr>,
    /// The name of a function that is applied to the result, such as `"relu"`.
    pub activation: Option<StringAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(MatmulOp, fit = Fit::IgnoringOnes, |a, b, transpose_a, transpose_b| {
    Output::like(a).with_shape(&matmul_shape(a, b, transpose_a, transpose_b)?)
});
verifier!(MatmulOp, verify_shapes);

/// A `matmul` to which `bias` is added, before any activation.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.linear", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Linear {
    pub a: Operand<RankedTensorType>,
    pub b: Operand<RankedTensorType>,
    pub bias: Option<Operand<RankedTensorType>>,
    /// Whether the last two dimensions of `a` are swapped first.
    #[ttnn_op(default = false)]
    pub transpose_a: BoolAttr,
    /// Whether the last two dimensions of `b` are swapped first.
    #[ttnn_op(default = false)]
    pub transpose_b: BoolAttr,
    pub matmul_program_config: Option<MatmulProgramConfigAttr>,
    /// The name of a function that is applied to the result, such as `"relu"`.
    pub activation: Option<StringAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(LinearOp, fit = Fit::IgnoringOnes, |a, b, bias, transpose_a, transpose_b| {
    Output::like(a).with_shape(&biased(&matmul_shape(a, b, transpose_a, transpose_b)?, bias)?)
});

verifier!(LinearOp, |a, b, bias, transpose_a, transpose_b, result| {
    let product = matmul_shape(a, b, transpose_a, transpose_b)?;
    let biased = biased(&product, bias)?;
    // The device adds a bias of one row of tiles inside the product, whose shape it then keeps.
    let may_be_fused = bias.is_some_and(|bias| matches!(bias.shape, [.., 1..=Tile::SIDE, _]));
    if may_be_fused && result.shape == &product[..] { Ok(()) } else { result.has_shape(&biased) }
});

/// Multiplies by the matrix of each of `E` experts, skipping the products that `sparsity` marks with zero.
///
/// | Sparse | `a` | `sparsity` | Result |
/// |---|---|---|---|
/// | `b` | `[A, B, M, K]` | `[A, B, 1, E]` | `[A, B, 1, E, M, N]` |
/// | `a` | `[A, E, M, K]` | `[1, 1, A, E]` | `[A, E, M, N]` |
/// | both | `[1, E, M, K]` | `[1, 1, 1, E]` | `[1, E, M, N]` |
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sparse_matmul", traits(Pure, CheckTileType), rules(ShapeRule))]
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
    pub program_config: Option<MatmulMultiCoreReuseMultiCast1dProgramConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(SparseMatmulOp, |a, b, sparsity, is_input_a_sparse, is_input_b_sparse| {
    sparse_product([a, b, sparsity], is_input_a_sparse, is_input_b_sparse)?
});

verifier!(SparseMatmulOp, |a, b, sparsity, is_input_a_sparse, is_input_b_sparse, nnz, result| {
    each_given(&[nnz], Number::positive)?;
    let shape = sparse_matmul_shape(a, b, is_input_a_sparse, is_input_b_sparse)?;
    let [_, _, _, experts] = sparsity.dims()?;
    experts.equals(b.dim(1))?;
    result.has_shape(&shape)
});

attr_one_of! {
    /// How the device spreads a matmul over its cores.
    pub struct MatmulProgramConfigAttr;
    /// What a [`MatmulProgramConfigAttr`] holds.
    pub enum MatmulProgramConfig {
        /// Each core reads its own blocks.
        Reuse(MatmulMultiCoreReuseProgramConfigAttr),
        /// Blocks are shared along the rows and the columns of the grid.
        MultiCast(MatmulMultiCoreReuseMultiCastProgramConfigAttr),
        /// The blocks of one operand are shared by all cores.
        MultiCast1d(MatmulMultiCoreReuseMultiCast1dProgramConfigAttr),
        /// The weights are sharded over the banks of DRAM.
        DramSharded(MatmulMultiCoreReuseMultiCastDramShardedProgramConfigAttr),
    }
}

/// One side of a matmul.
struct Factor<'c> {
    batch: &'c [i64],
    /// The dimension that is summed over.
    inner: Number,
    /// The dimension that reaches the result. A vector has none.
    outer: Option<i64>,
}

impl<'c> Factor<'c> {
    fn new(tensor: Tensor<'c>, inner_is_last: bool) -> Checked<Self> {
        let [last] = tensor.last_dims()?;
        let Some(batch_rank) = tensor.shape.len().checked_sub(2) else {
            return Ok(Self { batch: &[], inner: last, outer: None });
        };
        let second_last = tensor.dim(batch_rank);
        let [inner, outer] = if inner_is_last { [last, second_last] } else { [second_last, last] };
        Ok(Self { batch: &tensor.shape[..batch_rank], inner, outer: Some(outer.value) })
    }
}

/// The product of two vectors has the shape `[1]`.
pub(crate) fn matmul_shape(a: Tensor<'_>, b: Tensor<'_>, transpose_a: bool, transpose_b: bool) -> Checked<Dims> {
    let a = Factor::new(a, !transpose_a)?;
    let b = Factor::new(b, transpose_b)?;
    b.inner.equals(a.inner)?;
    let mut shape = broadcast("the batch dimensions of `a` and `b`", a.batch, b.batch)?;
    shape.extend(a.outer);
    shape.extend(b.outer);
    if shape.is_empty() {
        shape.push(1);
    }
    Ok(shape)
}

/// The shape of a matmul once `bias` is added to it.
pub(crate) fn biased(product: &[i64], bias: Option<Tensor<'_>>) -> Checked<Dims> {
    let Some(bias) = bias else { return Ok(product.into()) };
    bias.rank().positive()?;
    broadcast("the shapes of the product and of `bias`", product, bias.shape)
}

fn sparse_matmul_shape(a: Tensor<'_>, b: Tensor<'_>, a_is_sparse: bool, b_is_sparse: bool) -> Checked<Dims> {
    let [_, _, rows, inner] = a.last_dims()?;
    let [stacks, experts, b_inner, columns] = b.dims()?;
    stacks.equals(1)?;
    b_inner.equals(inner)?;
    let mut shape: Dims = match (a_is_sparse, b_is_sparse) {
        (true, true) => smallvec![1],
        (true, false) => smallvec![a.shape[0]],
        (false, true) => smallvec![a.shape[0], a.shape[1], 1],
        (false, false) => bail!("neither `is_input_a_sparse` nor `is_input_b_sparse` is set, expected at least one"),
    };
    shape.extend_from_slice(&[experts.value, rows.value, columns.value]);
    Ok(shape)
}

/// The result of a sparse matmul, whose `sparsity` has an entry for each of its products.
pub(crate) fn sparse_product(
    [a, b, sparsity]: [Tensor<'_>; 3],
    a_is_sparse: bool,
    b_is_sparse: bool,
) -> Checked<Output> {
    let shape = sparse_matmul_shape(a, b, a_is_sparse, b_is_sparse)?;
    let [outer, inner, _, _] = a.dims()?;
    if a_is_sparse {
        inner.equals(b.dim(1))?;
        outer.equals(shape[0])?;
    }
    let products = Size::product(&shape[..shape.len() - 2])?;
    sparsity.element_count()?.equals(Number::named("the number of products", products))?;
    Ok(Output::like(a).with_shape(&shape))
}
