//! Reductions, running totals, ordering and sampling.

use ttnn_ops::ttir::{
    ArgMaxOp, CumProdOp, CumSumOp, MaxOp, MeanOp, MinOp, ProdOp, ReduceAndOp, ReduceOrOp, SamplingOp, SortOp, SumOp,
    TopKOp,
};
use ttnn_tensor::compute::lanes::Combine;
use ttnn_tensor::compute::reduce::{Over, argmax, mean, reduce, scan};
use ttnn_tensor::compute::sampling::{Sampling, sample};
use ttnn_tensor::tensor::{DType, Shape, Tensor};

use crate::error::Result;
use crate::model::{Flow, Kernels, Role, extent};
use crate::ops::ttnn::attributes::{axis, count};
use crate::ops::ttnn::random::Seed;
use crate::ops::ttnn::reduction::{Sorting, check_holds_positions, over};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<SumOp>()
        .decode(|op, _| Reduction::new(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|how, op, run| reduce(&how.input(op.input())?, Combine::Sum, &how.over, run.dtype()));
    kernels
        .op::<ProdOp>()
        .decode(|op, _| Reduction::new(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|how, op, run| reduce(&how.input(op.input())?, Combine::Product, &how.over, run.dtype()));
    kernels
        .op::<MaxOp>()
        .decode(|op, _| Reduction::new(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|how, op, run| reduce(&how.input(op.input())?, Combine::Max, &how.over, run.dtype()));
    kernels
        .op::<MinOp>()
        .decode(|op, _| Reduction::new(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|how, op, run| reduce(&how.input(op.input())?, Combine::Min, &how.over, run.dtype()));
    kernels
        .op::<MeanOp>()
        .decode(|op, _| Reduction::new(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|how, op, run| mean(&how.input(op.input())?, &how.over, run.dtype()));
    kernels.op::<ReduceAndOp>().decode(|op, _| Reduction::new(op.dim_arg(), op.keep_dim(), op.input())).per_shard(
        |how, op, run| reduce(&how.input(op.input())?.cast(DType::Bool)?, Combine::Product, &how.over, run.dtype()),
    );
    kernels.op::<ReduceOrOp>().decode(|op, _| Reduction::new(op.dim_arg(), op.keep_dim(), op.input())).per_shard(
        |how, op, run| reduce(&how.input(op.input())?.cast(DType::Bool)?, Combine::Max, &how.over, run.dtype()),
    );
    kernels
        .op::<ArgMaxOp>()
        .decode(|op, types| {
            let how = Reduction::new(op.dim_arg(), op.keep_dim(), op.input())?;
            check_holds_positions(types.dtype(), how.over.count(&how.shape))?;
            Ok(how)
        })
        .per_shard(|how, op, _| argmax(&how.input(op.input())?, &how.over));

    kernels
        .op::<CumSumOp>()
        .decode(|op, _| axis(op.dim(), op.input()))
        .per_shard(|&axis, op, run| scan(op.input(), Combine::Sum, axis, run.dtype()));
    kernels
        .op::<CumProdOp>()
        .decode(|op, _| axis(op.dim(), op.input()))
        .per_shard(|&axis, op, run| scan(op.input(), Combine::Product, axis, run.dtype()));

    kernels
        .op::<SortOp>()
        .decode(|op, types| Sorting::new(op.input(), op.dim(), op.descending(), None, types))
        .per_shard(|sorting, op, _| sorting.run(op.input()));
    kernels
        .op::<TopKOp>()
        .decode(|op, types| Sorting::new(op.input_tensor(), op.dim(), op.largest(), Some(count("k", op.k())?), types))
        .per_shard(|sorting, op, _| sorting.run(op.input_tensor()));
    kernels.op::<SamplingOp>().decode(|op, _| Ok(Seed::from(op.seed().unwrap_or(0)))).per_shard(|seed, op, run| {
        let how = Sampling { top_k: op.k(), top_p: op.p(), scale: op.temp() };
        sample(op.input_values(), op.input_indices(), &how, seed.noise(run))?.reshape(run.shape())
    });
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<ArgMaxOp>(|op, ctx| match op.dim_arg(ctx) {
        None => Flow::Ranks { dim: None }.into(),
        Some(&[dim]) => Flow::Ranks { dim: Some(dim.into()) }.into(),
        Some(_) => Role::default(),
    });
    kernels.role::<SortOp>(|op, ctx| Flow::Ranks { dim: Some(op.dim(ctx).into()) }.into());
    kernels.role::<TopKOp>(|op, ctx| Flow::Ranks { dim: Some(op.dim(ctx).into()) }.into());
    kernels.role::<SamplingOp>(|op, ctx| {
        let top_k = Role::default().integer(op.k(ctx), 1..=extent(ctx, op.input_values(ctx), -1));
        top_k.exactly(op.p(ctx), vec![1]).exactly(op.temp(ctx), vec![1])
    });
}

struct Reduction {
    over: Over,
    /// The shape in which the input is reduced.
    shape: Shape,
}

impl Reduction {
    /// Without a list it removes all dimensions. With an empty one, unlike in TTNN, it removes none.
    fn new(dims: Option<&[i32]>, keep: bool, input: &TensorSpec) -> Result<Self> {
        let mut shape = Shape::from_slice(input.shape());
        if let Some([]) = dims {
            shape.push(1);
            return Ok(Self { over: Over::new([-1], shape.len(), false)?, shape });
        }
        Ok(Self { over: over(dims, keep, input)?, shape })
    }

    fn input(&self, input: &Tensor) -> Result<Tensor> {
        input.reshape(&self.shape)
    }
}
