//! Ops that write keys and values into a cache.

use ttnn_ir::{Context, Value};
use ttnn_ops::ttnn::{FillCacheOp, PagedFillCacheOp, PagedUpdateCacheOp, UpdateCacheOp};
use ttnn_tensor::compute::kv_cache::{fill, update_each, update_from_row};
use ttnn_tensor::compute::rows::integers;
use ttnn_tensor::tensor::DType;

use super::attributes::count;
use crate::error::{Result, ensure};
use crate::model::{Card, Kernels, Role, extent};
use crate::target::{ShardKind, TensorSpec};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<FillCacheOp>()
        .decode(|op, _| count("batch_offset", op.batch_offset()))
        .per_shard(|&first_user, op, run| fill(&mut *run.update(op.cache())?, op.input(), None, first_user as i64..))
        .card(|_, op, card| fill_rule(card, op.cache(), op.input()));
    kernels
        .op::<PagedFillCacheOp>()
        .per_shard(|(), op, run| {
            let users = op.batch_idx_tensor().map_or_else(|| vec![0], integers);
            fill(&mut *run.update(op.cache())?, op.input(), Some(op.page_table()), users)
        })
        .card(|(), op, card| {
            update_in_place(card, op.cache(), op.input());
            Ok(())
        });
    kernels
        .op::<UpdateCacheOp>()
        .decode(|op, _| count("batch_offset", op.batch_offset()))
        .per_shard(|&first_row, op, run| {
            update_from_row(&mut *run.update(op.cache())?, op.input(), op.update_index(), first_row)
        })
        .card(|_, op, card| {
            update_in_place(card, op.cache(), op.input());
            ensure_cacheable(op.cache(), op.input())
        });
    kernels
        .op::<PagedUpdateCacheOp>()
        .decode(|op, _| Ok(op.share_cache()))
        .per_shard(|&is_shared, op, run| {
            update_each(&mut *run.update(op.cache())?, op.input(), op.update_index(), op.page_table(), is_shared)
        })
        .card(|_, op, card| {
            update_in_place(card, op.cache(), op.input());
            Ok(())
        });
    register_roles(kernels);
}

fn fill_rule(card: &mut Card<'_>, cache: &TensorSpec, input: &TensorSpec) -> Result<()> {
    card.touches(cache, input.footprint().padded_bytes);
    ensure_cacheable(cache, input)?;
    ensure!(
        input.dtype() == cache.dtype(),
        Refused: "it writes {} into a cache of {}, but the two have to be the same",
        input.dtype(),
        cache.dtype()
    );
    let Some(sharding) = input.sharding() else {
        card.run(2 * input.tile_bytes());
        return Ok(());
    };
    let [height, width] = sharding.shard;
    ensure!(
        sharding.kind != ShardKind::Width && width == input.padded_dim(-1) && input.padded_dim(-2).is_multiple_of(height),
        Refused: "its input has shards of {height}x{width}, but these have to hold whole rows and divide each head evenly"
    );
    card.run(0);
    Ok(())
}

/// For the ops of which little more is known than that they leave most of the cache alone.
fn update_in_place(card: &mut Card<'_>, cache: &TensorSpec, input: &TensorSpec) {
    card.touches(cache, input.footprint().data_bytes);
    card.unchecked();
}

/// What filling and updating a cache without pages both ask.
fn ensure_cacheable(cache: &TensorSpec, input: &TensorSpec) -> Result<()> {
    for (name, tensor) in [("cache", cache), ("input", input)] {
        ensure!(tensor.is_tiled(), Refused: "its {name} is row-major, but it has to be tiled");
        ensure!(
            matches!(tensor.dtype(), DType::F32 | DType::Bf16 | DType::Bfp8),
            Refused: "its {name} has {} elements, but they have to be f32, bf16 or bfp8",
            tensor.dtype()
        );
    }
    ensure!(
        cache.sharding().is_none_or(|sharding| sharding.kind == ShardKind::Nd),
        Refused: "its cache is sharded, but it has to be interleaved"
    );
    Ok(())
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<UpdateCacheOp>(|op, ctx| {
        Role::default().position(Some(op.update_index(ctx)), extent(ctx, op.cache(ctx), 2))
    });
    kernels.role::<PagedUpdateCacheOp>(|op, ctx| match op.page_table(ctx) {
        Some(table) => paged(ctx, op.cache(ctx), table, Some(op.update_index(ctx))),
        None => Role::default().position(Some(op.update_index(ctx)), extent(ctx, op.cache(ctx), 2)),
    });
    kernels.role::<FillCacheOp>(|op, ctx| Role::default().empty(op.cache(ctx)));
    kernels.role::<PagedFillCacheOp>(|op, ctx| {
        let table = op.page_table(ctx);
        Role::default()
            .empty(op.cache(ctx))
            .index(Some(table), extent(ctx, op.cache(ctx), 0))
            .index(op.batch_idx_tensor(ctx), extent(ctx, table, 0))
    });
}

/// The role of an op that finds each user's `positions` in a `cache` through a page `table`.
pub(in crate::ops) fn paged<V: Into<Value> + Copy>(ctx: &Context, cache: V, table: V, positions: Option<V>) -> Role {
    let length = extent(ctx, table, -1).saturating_mul(extent(ctx, cache, 2));
    Role::default().index(Some(table), extent(ctx, cache, 0)).position(positions, length)
}
