//! Ops that write keys and values into a cache.

use ttnn_ir::{Context, Value};
use ttnn_ops::ttnn::{FillCacheOp, PagedFillCacheOp, PagedUpdateCacheOp, UpdateCacheOp};
use ttnn_tensor::compute::kv_cache::{fill, update_each, update_from_row};
use ttnn_tensor::compute::rows::integers;

use super::attributes::count;
use crate::model::{Kernels, Role, extent};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<FillCacheOp>()
        .decode(|op, _| count("batch_offset", op.batch_offset()))
        .per_shard(|&first_user, op, run| fill(&mut *run.update(op.cache())?, op.input(), None, first_user as i64..));
    kernels.add_per_shard::<PagedFillCacheOp>(|op, run| {
        let users = op.batch_idx_tensor().map_or_else(|| vec![0], integers);
        fill(&mut *run.update(op.cache())?, op.input(), Some(op.page_table()), users)
    });
    kernels.op::<UpdateCacheOp>().decode(|op, _| count("batch_offset", op.batch_offset())).per_shard(
        |&first_row, op, run| update_from_row(&mut *run.update(op.cache())?, op.input(), op.update_index(), first_row),
    );
    kernels.op::<PagedUpdateCacheOp>().decode(|op, _| Ok(op.share_cache())).per_shard(|&is_shared, op, run| {
        update_each(&mut *run.update(op.cache())?, op.input(), op.update_index(), op.page_table(), is_shared)
    });
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<UpdateCacheOp>(|op, ctx| {
        Role::default().index(Some(op.update_index(ctx)), extent(ctx, op.cache(ctx), 2))
    });
    kernels.role::<PagedUpdateCacheOp>(|op, ctx| match op.page_table(ctx) {
        Some(table) => paged(ctx, op.cache(ctx), table, Some(op.update_index(ctx))),
        None => Role::default().index(Some(op.update_index(ctx)), extent(ctx, op.cache(ctx), 2)),
    });
    kernels.role::<PagedFillCacheOp>(|op, ctx| {
        let table = op.page_table(ctx);
        Role::default()
            .index(Some(table), extent(ctx, op.cache(ctx), 0))
            .index(op.batch_idx_tensor(ctx), extent(ctx, table, 0))
    });
}

/// The role of an op that finds each user's `positions` in a `cache` through a page `table`.
pub(in crate::ops) fn paged<V: Into<Value> + Copy>(ctx: &Context, cache: V, table: V, positions: Option<V>) -> Role {
    let length = extent(ctx, table, -1).saturating_mul(extent(ctx, cache, 2));
    Role::default().index(Some(table), extent(ctx, cache, 0)).index(positions, length)
}
