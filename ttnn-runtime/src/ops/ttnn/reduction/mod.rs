//! Reductions, running totals and ordering.

mod argmax;
mod card;
mod programs;

use ttnn_ops::ttnn::{ArgMaxOp, CumProdOp, CumSumOp, MaxOp, MeanOp, MinOp, ProdOp, SortOp, SumOp, TopKOp};
use ttnn_tensor::compute::lanes::Combine;
use ttnn_tensor::compute::reduce::{Over, argmax, mean, reduce, scan};
use ttnn_tensor::compute::sort::{Order, first_sorted};
use ttnn_tensor::{DType, Tensor};

use self::argmax::argmax_rule;
use self::card::reduce_rule;
use self::programs::Statistic;
use super::attributes::{axis, count};
use crate::error::{Result, ensure};
use crate::model::{Flow, Kernels, OpTypes};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<SumOp>()
        .decode(|op, _| over(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|over, op, run| reduce(op.input(), Combine::Sum, over, run.dtype()))
        .card(|_, op, card| reduce_rule(card, Statistic::Sum, op.dim_arg()));
    kernels
        .op::<MaxOp>()
        .decode(|op, _| over(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|over, op, run| reduce(op.input(), Combine::Max, over, run.dtype()))
        .card(|_, op, card| reduce_rule(card, Statistic::Max, op.dim_arg()));
    kernels
        .op::<MinOp>()
        .decode(|op, _| over(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|over, op, run| reduce(op.input(), Combine::Min, over, run.dtype()))
        .card(|_, op, card| reduce_rule(card, Statistic::Min, op.dim_arg()));
    kernels
        .op::<MeanOp>()
        .decode(|op, _| over(op.dim_arg(), op.keep_dim(), op.input()))
        .per_shard(|over, op, run| mean(op.input(), over, run.dtype()))
        .card(|_, op, card| reduce_rule(card, Statistic::Mean, op.dim_arg()));
    kernels
        .op::<ProdOp>()
        .decode(|op, _| Over::new(op.dim_arg(), op.input().rank(), op.keep_dim()))
        .per_shard(|over, op, run| reduce(op.input(), Combine::Product, over, run.dtype()));
    kernels
        .op::<ArgMaxOp>()
        .decode(|op, types| {
            let over = Over::new(op.dim().map(i64::from), op.input().rank(), op.keep_dim())?;
            check_holds_positions(types.dtype(), over.count(op.input().shape()))?;
            Ok(over)
        })
        .per_shard(|over, op, _| argmax(op.input(), over))
        .card(|_, op, card| argmax_rule(card, op.dim(), op.keep_dim()));

    kernels
        .op::<CumSumOp>()
        .decode(|op, _| axis(op.dim(), op.input()))
        .per_shard(|&axis, op, run| scan(op.input(), Combine::Sum, axis, run.dtype()));
    kernels
        .op::<CumProdOp>()
        .decode(|op, _| axis(op.dim(), op.input()))
        .per_shard(|&axis, op, run| scan(op.input(), Combine::Product, axis, run.dtype()));

    // The order is always sorted and stable, which is also a right answer where the op does not ask for it.
    kernels
        .op::<SortOp>()
        .decode(|op, types| Sorting::new(op.input(), op.dim().into(), op.descending(), None, types))
        .per_shard(|sorting, op, _| sorting.run(op.input()));
    kernels
        .op::<TopKOp>()
        .decode(|op, types| Sorting::new(op.input_tensor(), op.dim(), op.largest(), Some(count("k", op.k())?), types))
        .per_shard(|sorting, op, _| sorting.run(op.input_tensor()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<ArgMaxOp>(|op, ctx| Flow::Ranks { dim: op.dim(ctx).map(i64::from) }.into());
    kernels.role::<SortOp>(|op, ctx| Flow::Ranks { dim: Some(op.dim(ctx).into()) }.into());
    kernels.role::<TopKOp>(|op, ctx| Flow::Ranks { dim: Some(op.dim(ctx).into()) }.into());
}

/// The dimensions of `input` that a reduction removes. Without a list, all.
pub(in crate::ops) fn over(dims: Option<&[i32]>, keep: bool, input: &TensorSpec) -> Result<Over> {
    Over::new(dims.unwrap_or_default().iter().map(|&dim| dim.into()), input.rank(), keep)
}

/// The first elements along an axis, once it is sorted, and their positions.
pub(in crate::ops) struct Sorting {
    axis: usize,
    order: Order,
    count: usize,
}

impl Sorting {
    pub(in crate::ops) fn new(
        input: &TensorSpec,
        dim: i32,
        descending: bool,
        count: Option<usize>,
        types: &OpTypes<'_>,
    ) -> Result<Self> {
        let axis = axis(dim, input)?;
        let extent = input.shape()[axis];
        check_holds_positions(types.results()[1].dtype(), extent)?;
        let order = if descending { Order::Descending } else { Order::Ascending };
        Ok(Self { axis, order, count: count.unwrap_or(extent) })
    }

    pub(in crate::ops) fn run(&self, input: &Tensor) -> Result<[Tensor; 2]> {
        first_sorted(input, self.axis, self.order, self.count)
    }
}

/// Fails unless `dtype` can tell `count` positions apart.
pub(in crate::ops) fn check_holds_positions(dtype: DType, count: usize) -> Result<()> {
    ensure!(
        count as i128 - 1 <= *dtype.whole_numbers().end(),
        "returns positions among {count} elements as {dtype}, which cannot hold them all"
    );
    Ok(())
}
