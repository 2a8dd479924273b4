//! Ops that write keys and values into a cache.

use ttnn_ops::ttnn::{FillCacheOp, PagedFillCacheOp, PagedUpdateCacheOp, UpdateCacheOp};

use super::attributes::count;
use crate::model::Kernels;
use ttnn_tensor::compute::kv_cache::{fill, update_each, update_from_row};
use ttnn_tensor::compute::rows::integers;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<FillCacheOp>(|op, run| {
        fill(&mut *run.update(op.cache())?, op.input(), None, i64::from(op.batch_offset())..)
    });
    kernels.add_per_shard::<PagedFillCacheOp>(|op, run| {
        let users = op.batch_idx_tensor().map_or_else(|| vec![0], integers);
        fill(&mut *run.update(op.cache())?, op.input(), Some(op.page_table()), users)
    });
    kernels.add_per_shard::<UpdateCacheOp>(|op, run| {
        let first_row = count("batch_offset", op.batch_offset())?;
        update_from_row(&mut *run.update(op.cache())?, op.input(), op.update_index(), first_row)
    });
    kernels.add_per_shard::<PagedUpdateCacheOp>(|op, run| {
        update_each(&mut *run.update(op.cache())?, op.input(), op.update_index(), op.page_table(), op.share_cache())
    });
}
