//! Reductions, running totals and ordering.

use ttnn_ops::ttnn::{ArgMaxOp, CumProdOp, CumSumOp, MaxOp, MeanOp, MinOp, ProdOp, SortOp, SumOp, TopKOp};

use super::attributes::with_declared_ones;
use crate::error::{Result, bail, ensure};
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::lanes::Combine;
use ttnn_tensor::compute::reduce::{Over, argmax, mean, reduce, scan};
use ttnn_tensor::compute::sort::{Order, first_sorted};
use ttnn_tensor::tensor::{DType, Tensor, resolve_axis};

pub(super) fn register(kernels: &mut Kernels) {
    macro_rules! over_dims {
        ($class:ident, $reduce:expr) => {
            kernels.add_per_shard::<$class>(|op, run| {
                let dims = op.dim_arg().unwrap_or_default().iter().map(|&dim| dim.into());
                let over = Over::new(dims, op.input().rank(), op.keep_dim())?;
                with_declared_ones($reduce(op.input(), &over, run.dtype())?, run)
            })
        };
    }
    over_dims!(SumOp, |x, over, dtype| reduce(x, Combine::Sum, over, dtype));
    over_dims!(MaxOp, |x, over, dtype| reduce(x, Combine::Max, over, dtype));
    over_dims!(MinOp, |x, over, dtype| reduce(x, Combine::Min, over, dtype));
    over_dims!(MeanOp, mean);
    kernels.add_per_shard::<ProdOp>(|op, run| {
        let over = Over::new(op.dim_arg(), op.input().rank(), op.keep_dim())?;
        with_declared_ones(reduce(op.input(), Combine::Product, &over, run.dtype())?, run)
    });
    kernels.add_per_shard::<ArgMaxOp>(|op, run| {
        let over = Over::new(op.dim().map(i64::from), op.input().rank(), op.keep_dim())?;
        check_holds_positions(run.dtype(), over.count(op.input().shape()))?;
        with_declared_ones(argmax(op.input(), &over)?, run)
    });

    kernels.add_per_shard::<CumSumOp>(|op, run| running(op.input(), Combine::Sum, op.dim(), run));
    kernels.add_per_shard::<CumProdOp>(|op, run| running(op.input(), Combine::Product, op.dim(), run));

    // The order is always sorted and stable, which is also a right answer where the op does not ask for it.
    kernels.add_per_shard::<SortOp>(|op, run| ordered(op.input(), op.dim().into(), op.descending(), None, run));
    kernels.add_per_shard::<TopKOp>(|op, run| {
        let Ok(k) = usize::try_from(op.k()) else { bail!("has the negative k {}", op.k()) };
        ordered(op.input_tensor(), op.dim(), op.largest(), Some(k), run)
    });
}

fn running(x: &Tensor, combine: Combine, dim: i32, run: &ShardRun<'_>) -> Result<Tensor> {
    scan(x, combine, resolve_axis(dim, x.rank())?, run.dtype())
}

fn ordered(x: &Tensor, dim: i32, descending: bool, count: Option<usize>, run: &ShardRun<'_>) -> Result<[Tensor; 2]> {
    let axis = resolve_axis(dim, x.rank())?;
    check_holds_positions(run.results()[1].dtype(), x.shape()[axis])?;
    let order = if descending { Order::Descending } else { Order::Ascending };
    first_sorted(x, axis, order, count.unwrap_or(x.shape()[axis]))
}

/// Fails unless `dtype` can tell `count` positions apart.
fn check_holds_positions(dtype: DType, count: usize) -> Result<()> {
    let bits = match dtype {
        DType::Bool => 1,
        DType::Bfp4 => 3,
        DType::Bfp8 => 7,
        DType::U8 | DType::Bf16 => 8,
        DType::F16 => 11,
        DType::U16 => 16,
        DType::F32 => 24,
        DType::I32 => 31,
        DType::U32 => 32,
    };
    ensure!(
        count as u64 <= 1 << bits,
        "returns positions among {count} elements as {dtype}, which cannot hold them all"
    );
    Ok(())
}
