//! Matmuls: dense, sparse, and the one that routes tokens to experts.

use ttnn_ir::Context;
use ttnn_ops::ttnn::{LinearOp, MatmulOp, MatmulProgramConfig, SparseMatmulOp, TopKRouterGptOp};
use ttnn_tensor::compute::matmul::{Matmul, sparse_matmul};
use ttnn_tensor::compute::router::route;
use ttnn_tensor::compute::unary::Unary;
use ttnn_tensor::{DType, Tensor};

use super::activation::{fused, named};
use super::attributes::count;
use crate::error::{Result, ensure};
use crate::model::{Kernels, Role};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<MatmulOp>()
        .decode(|op, types| {
            let activation = activation(types.ctx(), op.matmul_program_config(), op.activation())?;
            Ok(Dense { transpose_a: op.transpose_a(), transpose_b: op.transpose_b(), activation })
        })
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), None, run.dtype()));
    kernels
        .op::<LinearOp>()
        .decode(|op, types| {
            let activation = activation(types.ctx(), op.matmul_program_config(), op.activation())?;
            Ok(Dense { transpose_a: op.transpose_a(), transpose_b: op.transpose_b(), activation })
        })
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), op.bias(), run.dtype()));
    kernels
        .op::<SparseMatmulOp>()
        .decode(|op, _| {
            let activation = op.program_config().and_then(|config| config.fused_activation);
            ensure!(activation.is_none(), Unsupported: "has a fused activation, which is not supported in a sparse matmul");
            Ok(Sparse { a_is_sparse: op.is_input_a_sparse(), nonzero: op.nnz() })
        })
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), op.sparsity(), run.dtype()));
    kernels
        .op::<TopKRouterGptOp>()
        .decode(|op, _| count("k", op.k()))
        .per_shard(|&chosen, op, _| route(op.input(), op.weight(), op.bias(), chosen));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<SparseMatmulOp>(|op, ctx| Role::default().flag(op.sparsity(ctx)));
}

/// All of a matmul but its tensors.
#[derive(Clone, Copy, Default)]
pub(in crate::ops) struct Dense {
    pub transpose_a: bool,
    pub transpose_b: bool,
    pub activation: Option<Unary>,
}

impl Dense {
    pub(in crate::ops) fn run(self, a: &Tensor, b: &Tensor, bias: Option<&Tensor>, dtype: DType) -> Result<Tensor> {
        let Self { transpose_a, transpose_b, activation } = self;
        Matmul { transpose_a, transpose_b, bias, activation }.run(a, b, dtype)
    }
}

/// As in tt-mlir's runtime, an activation in the program config replaces the one that the op names.
fn activation(ctx: &Context, config: Option<MatmulProgramConfig<'_>>, name: Option<&str>) -> Result<Option<Unary>> {
    let configured = match config {
        Some(MatmulProgramConfig::MultiCast(config)) => config.fused_activation,
        Some(MatmulProgramConfig::MultiCast1d(config)) => config.fused_activation,
        Some(MatmulProgramConfig::DramSharded(config)) => config.fused_activation,
        _ => None,
    };
    match configured {
        Some(activation) => fused(ctx, activation).map(Some),
        None => name.map(named).transpose(),
    }
}

pub(in crate::ops) struct Sparse {
    pub a_is_sparse: bool,
    /// The count of nonzero entries in the sparsity tensor that the op promises.
    pub nonzero: Option<i64>,
}

impl Sparse {
    pub(in crate::ops) fn run(&self, a: &Tensor, b: &Tensor, sparsity: &Tensor, dtype: DType) -> Result<Tensor> {
        if let Some(promised) = self.nonzero {
            let found = sparsity.to_f32_vec()?.iter().filter(|&&entry| entry != 0.0).count();
            ensure!(
                promised == found as i64,
                "has an 'nnz' of {promised}, but the count of nonzero entries in 'sparsity' is {found}; a card would hang"
            );
        }
        sparse_matmul(a, b, sparsity, self.a_is_sparse, dtype)
    }
}
