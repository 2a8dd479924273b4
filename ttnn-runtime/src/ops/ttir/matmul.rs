//! Matmuls, and the contraction of any dimensions.

use ttnn_ops::ttir::{DotGeneralOp, LinearOp, MatmulOp, SparseMatmulOp, TopKRouterGptOp};
use ttnn_tensor::compute::movement::permute;
use ttnn_tensor::compute::router::route;
use ttnn_tensor::tensor::{Shape, Tensor};

use crate::error::Result;
use crate::model::{Kernels, Role};
use crate::ops::ttnn::attributes::{axis, count};
use crate::ops::ttnn::matmul::{Dense, Sparse};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.role::<MatmulOp>(|op, ctx| Role::product(ctx, [*op.a(ctx), *op.b(ctx)], op.transpose_b(ctx)));
    kernels.role::<LinearOp>(|op, ctx| Role::product(ctx, [*op.a(ctx), *op.b(ctx)], op.transpose_b(ctx)));
    kernels
        .op::<MatmulOp>()
        .decode(|op, _| Ok(Dense { transpose_a: op.transpose_a(), transpose_b: op.transpose_b(), activation: None }))
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), None, run.dtype()));
    kernels
        .op::<LinearOp>()
        .decode(|op, _| Ok(Dense { transpose_a: op.transpose_a(), transpose_b: op.transpose_b(), activation: None }))
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), op.bias(), run.dtype()));
    kernels
        .op::<DotGeneralOp>()
        .decode(|op, _| {
            let lhs = Matrices::new(op.lhs(), op.batch_dims_lhs(), op.contract_dims_lhs())?;
            let rhs = Matrices::new(op.rhs(), op.batch_dims_rhs(), op.contract_dims_rhs())?;
            let matmul = Dense { transpose_a: lhs.contracts_rows, transpose_b: !rhs.contracts_rows, activation: None };
            Ok(Contraction { lhs, rhs, matmul })
        })
        .per_shard(|dot, op, run| {
            dot.matmul.run(&dot.lhs.of(op.lhs())?, &dot.rhs.of(op.rhs())?, None, run.dtype())?.reshape(run.shape())
        });
    kernels
        .op::<SparseMatmulOp>()
        .decode(|op, _| Ok(Sparse { a_is_sparse: op.is_input_a_sparse(), nonzero: None }))
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), op.sparsity(), run.dtype()));
    kernels
        .op::<TopKRouterGptOp>()
        .decode(|op, _| count("k", op.k()))
        .per_shard(|&chosen, op, _| route(op.input(), op.weight(), op.bias(), chosen));
}

struct Contraction {
    lhs: Matrices,
    rhs: Matrices,
    matmul: Dense,
}

/// One operand of a contraction, seen as a batch of matrices.
struct Matrices {
    order: Shape,
    shape: Shape,
    /// Whether the contracted dimensions make the rows of each matrix, and not its columns.
    contracts_rows: bool,
}

impl Matrices {
    fn new(tensor: &TensorSpec, batch: &[i64], contracted: &[i64]) -> Result<Self> {
        let axes = |dims: &[i64]| dims.iter().map(|&dim| axis(dim, tensor)).collect::<Result<Shape>>();
        let batch = axes(batch)?;
        let contracted = axes(contracted)?;
        let free: Shape =
            (0..tensor.rank()).filter(|axis| !batch.contains(axis) && !contracted.contains(axis)).collect();

        // A matmul takes either side transposed, so a tensor that is in one of the two orders needs no copy.
        let contracts_rows = batch.iter().chain(&contracted).chain(&free).is_sorted();
        let groups = if contracts_rows { [batch, contracted, free] } else { [batch, free, contracted] };
        let size = |axes: &Shape| axes.iter().map(|&axis| tensor.shape()[axis]).product();
        let skipped = usize::from(groups[0].is_empty());
        let shape = groups[skipped..].iter().map(size).collect();
        Ok(Self { order: groups.into_iter().flatten().collect(), shape, contracts_rows })
    }

    fn of(&self, tensor: &Tensor) -> Result<Tensor> {
        if self.order.is_sorted() {
            return tensor.reshape(&self.shape);
        }
        permute(tensor, &self.order)?.reshape(&self.shape)
    }
}
