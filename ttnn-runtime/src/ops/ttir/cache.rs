//! Ops that carry state from step to step: the caches of keys and values, and the optimizer.

use ttnn_ops::ttir::{
    AdamWOp, AdamWOpAdaptor, FillCacheOp, PagedFillCacheOp, PagedUpdateCacheOp, PagedUpdateCacheOpAdaptor,
    UpdateCacheOp,
};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::adamw::{AdamW, Trained};
use ttnn_tensor::compute::kv_cache::{fill, update, update_each};
use ttnn_tensor::compute::movement::narrow;
use ttnn_tensor::compute::rows::integers;

use crate::error::{Result, ensure};
use crate::model::{Kernels, OpTypes, Role, ShardRun, extent};
use crate::ops::ttnn::attributes::{count, extents};
use crate::ops::ttnn::cache::paged;
use crate::ops::ttnn::optimizer::Optimizer;
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<FillCacheOp>()
        .decode(|op, _| count("batch_offset", op.batch_offset()))
        .per_shard(|&first_user, op, run| fill(&mut *run.update(op.cache())?, op.input(), None, first_user as i64..));
    kernels.add_per_shard::<PagedFillCacheOp>(|op, run| {
        let mut cache = run.update(op.cache())?;
        match op.batch_idx_tensor() {
            Some(users) => fill(&mut cache, op.input(), Some(op.page_table()), integers(users)),
            None => fill(&mut cache, op.input(), Some(op.page_table()), 0..),
        }
    });
    kernels.op::<UpdateCacheOp>().decode(|op, _| count("batch_offset", op.batch_offset())).per_shard(
        |&first_user, op, run| update_users(&mut *run.update(op.cache())?, op.input(), op.update_index(), first_user),
    );
    kernels.op::<PagedUpdateCacheOp>().decode(shares_cache).per_shard(|&is_shared, op, run| {
        update_each(&mut *run.update(op.cache())?, op.input(), op.update_index(), op.page_table(), is_shared)
    });
    kernels.op::<AdamWOp>().decode(optimizer).per_shard(adamw);
    register_roles(kernels);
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
        paged(ctx, op.cache(ctx), table, None)
            .empty(op.cache(ctx))
            .index(op.batch_idx_tensor(ctx), extent(ctx, table, 0))
    });
}

/// Writes one new row for each user and head. `input` is `[1, heads, users, width]`.
fn update_users(cache: &mut Tensor, input: &Tensor, positions: &Tensor, first_user: usize) -> Result<()> {
    if positions.len() == 1 {
        return update(cache, input, positions, first_user);
    }
    for (user, position) in integers(positions).into_iter().enumerate() {
        let rows = narrow(input, 2, user..user + 1)?;
        update(cache, &rows, &Tensor::from_slice(&[1], &[position])?, first_user + user)?;
    }
    Ok(())
}

/// The shape rule of a TTIR op is its verifier too, so it has to accept all that tt-mlir's does. This refuses the rest.
fn shares_cache(op: PagedUpdateCacheOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<bool> {
    let [_, heads, _, _] = extents("cache", op.cache())?;
    let [_, _, padded_heads, _] = extents("input", op.input())?;
    ensure!(op.cache().element_count() > 0, "has an empty cache");
    ensure!(padded_heads >= heads, "has an input of {padded_heads} heads for a cache of {heads}");
    ensure!(!op.share_cache() || op.page_table().is_none(), "shares a cache that has a page table");
    Ok(op.share_cache())
}

fn optimizer(op: AdamWOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Optimizer> {
    let adamw = AdamW {
        learning_rate: op.lr(),
        betas: [op.beta1(), op.beta2()],
        beta_powers: [op.beta1_pow(), op.beta2_pow()],
        epsilon: op.epsilon(),
        weight_decay: op.weight_decay(),
        rounding: None,
    };
    Ok(Optimizer { adamw, rounds_stochastically: op.stochastic_rounding() })
}

/// Unlike its twin, this returns the new state and leaves its operands alone.
fn adamw(optimizer: &Optimizer, op: AdamWOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Vec<Tensor>> {
    let mut parameter = op.param().clone();
    let mut mean = op.exp_avg().clone();
    let mut mean_square = op.exp_avg_sq().clone();
    let mut peak_square = op.max_exp_avg_sq().cloned();
    let state = Trained {
        parameter: &mut parameter,
        mean: &mut mean,
        mean_square: &mut mean_square,
        peak_square: peak_square.as_mut(),
    };
    optimizer.step(state, op.grad(), run)?;
    Ok([parameter, mean, mean_square].into_iter().chain(peak_square).collect())
}
