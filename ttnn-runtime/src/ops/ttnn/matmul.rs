//! Matrix products.

use ttnn_ir::Context;
use ttnn_ops::ttnn::{LinearOp, MatmulOp, MatmulProgramConfig, SparseMatmulOp, SparseMatmulOpAdaptor, TopKRouterGptOp};

use super::attributes::{count, with_declared_ones};
use super::unary::{fused, named};
use crate::error::{Result, ensure};
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::matmul::{Matmul, sparse_matmul};
use ttnn_tensor::compute::router::route;
use ttnn_tensor::compute::unary::Unary;
use ttnn_tensor::tensor::Tensor;

pub(super) fn register(kernels: &mut Kernels) {
    macro_rules! product {
        ($op:ident, $run:ident, $bias:expr) => {{
            let activation = activation($run.ctx(), $op.matmul_program_config(), $op.activation())?;
            let (transpose_a, transpose_b) = ($op.transpose_a(), $op.transpose_b());
            let matmul = Matmul { transpose_a, transpose_b, bias: $bias, activation };
            with_declared_ones(matmul.run($op.a(), $op.b(), $run.dtype())?, $run)
        }};
    }
    kernels.add_per_shard::<MatmulOp>(|op, run| product!(op, run, None));
    kernels.add_per_shard::<LinearOp>(|op, run| product!(op, run, op.bias()));
    kernels.add_per_shard::<SparseMatmulOp>(sparse);
    kernels.add_per_shard::<TopKRouterGptOp>(|op, _| {
        let experts = count("num_experts", op.num_experts())?;
        ensure!(op.weight().shape().last() == Some(&experts), "has a weight that is not for {experts} experts");
        route(op.input(), op.weight(), op.bias(), count("k", op.k())?)
    });
}

/// As in tt-mlir's runtime, an activation in the program config replaces the one that the op names.
fn activation(ctx: &Context, config: Option<MatmulProgramConfig<'_>>, name: Option<&str>) -> Result<Option<Unary>> {
    let configured = match config {
        Some(MatmulProgramConfig::MultiCast(config)) => config.fused_activation,
        Some(MatmulProgramConfig::MultiCast1d(config)) => config.fused_activation,
        Some(MatmulProgramConfig::DramSharded(config)) => config.fused_activation,
        _ => None,
    };
    configured.map(|activation| fused(ctx, activation)).or_else(|| name.map(named)).transpose()
}

fn sparse(op: SparseMatmulOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Tensor> {
    let activation = op.program_config().and_then(|config| config.fused_activation);
    ensure!(activation.is_none(), "has a fused activation, which is not supported in a sparse product");
    if let Some(promised) = op.nnz() {
        let found = op.sparsity().to_f32_vec()?.iter().filter(|&&entry| entry != 0.0).count();
        ensure!(
            promised == found as i64,
            "has an 'nnz' of {promised}, but the count of nonzero entries in 'sparsity' is {found}; a card would hang"
        );
    }
    sparse_matmul(op.a(), op.b(), op.sparsity(), op.is_input_a_sparse(), run.dtype())
}
