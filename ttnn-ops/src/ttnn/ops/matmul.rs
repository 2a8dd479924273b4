//! Matrix products.

use ttnn_ir::builtin::{BoolAttr, I64Attr, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    DeviceComputeKernelConfigAttr, MatmulMultiCoreReuseMultiCast1dProgramConfigAttr,
    MatmulMultiCoreReuseMultiCastDramShardedProgramConfigAttr, MatmulMultiCoreReuseMultiCastProgramConfigAttr,
    MatmulMultiCoreReuseProgramConfigAttr,
};

/// The product of `a` and `b`. Dimensions before the last two are batches, and are broadcast.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.matmul", traits(Pure, CheckTileType), verify, infer)]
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

/// A `matmul` to which `bias` is added, before any activation.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.linear", traits(Pure, CheckTileType), verify, infer)]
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

/// Multiplies by the matrix of each of `E` experts, skipping the products that `sparsity` marks with zero.
///
/// | Sparse | `a` | `sparsity` | Result |
/// |---|---|---|---|
/// | `b` | `[A, B, M, K]` | `[A, B, 1, E]` | `[A, B, 1, E, M, N]` |
/// | `a` | `[A, E, M, K]` | `[1, 1, A, E]` | `[A, E, M, N]` |
/// | both | `[1, E, M, K]` | `[1, 1, 1, E]` | `[1, E, M, N]` |
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sparse_matmul", traits(Pure, CheckTileType), verify, infer)]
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

attr_one_of! {
    /// How the device spreads a matrix product over its cores.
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
