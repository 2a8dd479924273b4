//! Ops that write keys or values into a cache, in place.
//!
//! A plain cache is `[users, heads, positions, head size]`. A paged one is `[blocks, heads, block size, head size]`,
//! and each row of its `page_table` lists the blocks of one user.

use ttnn_ir::builtin::{BoolAttr, DYNAMIC, I32Attr, RankedTensorType};
use ttnn_ir::prelude::*;

use crate::check::{Checked, Number, Size, Tensor, each, verifier};
use crate::rules::{ShapeRule, shape_rule};
use crate::ttcore::Tile;

ops![FillCacheOp, UpdateCacheOp, PagedFillCacheOp, PagedUpdateCacheOp];

/// Writes a prompt at the start of one user's cache.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.fill_cache", effects(Write), rules(ShapeRule))]
pub struct FillCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    /// `[1, heads, length, head size]`.
    pub input: Operand<RankedTensorType>,
    /// The user.
    pub batch_offset: I32Attr,
}

shape_rule!(FillCacheOp, |cache, input, batch_offset| fills_cache(cache, input, batch_offset)?);

verifier!(FillCacheOp, |cache, input| {
    same_heads(cache, input)?;
    input.dim(2).at_most(cache.dim(2))?;
    input.same_data_type(cache)
});

/// The users of `input`, from `batch_offset` on, have room in `cache`.
pub(crate) fn fills_cache(cache: Tensor<'_>, input: Tensor<'_>, batch_offset: Number) -> Checked {
    same_heads(cache, input)?;
    cache.not_empty()?;
    input.dim(2).at_most(cache.dim(2))?;
    batch_offset.at_least(0)?;
    let end = Size::sum(&[batch_offset.value, input.shape[0]])?;
    Number::named("batch_offset + the users of input", end).at_most(cache.dim(0))
}

/// Writes one position of a cache.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.update_cache", effects(Write), rules(ShapeRule))]
pub struct UpdateCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    pub input: Operand<RankedTensorType>,
    /// The position.
    pub update_index: Operand<RankedTensorType>,
    /// The row of `input` that belongs to the first user.
    pub batch_offset: I32Attr,
}

shape_rule!(UpdateCacheOp, |cache, input, update_index, batch_offset| {
    same_heads(cache, input)?;
    each(&[cache, update_index], Tensor::not_empty)?;
    batch_offset.at_least(0)?;
    let end = Size::sum(&[batch_offset.value, cache.shape[0]])?;
    Number::named("batch_offset + the users of cache", end).at_most(input.dim(2))?;
});

verifier!(UpdateCacheOp, |cache, input| {
    same_heads(cache, input)?;
    input.dim(0).equals(1)?;
    input.same_data_type(cache)
});

/// Writes a prompt at the start of a user's blocks.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_fill_cache", effects(Write), rules(ShapeRule))]
pub struct PagedFillCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    pub input: Operand<RankedTensorType>,
    pub page_table: Operand<RankedTensorType>,
    /// The user. Without it, the first.
    pub batch_idx_tensor: Option<Operand<RankedTensorType>>,
}

shape_rule!(PagedFillCacheOp, |cache, input, page_table| {
    let [_, _, positions, _] = input.dims()?;
    positions.at_most(capacity(cache, Some(page_table))?)?;
});

verifier!(PagedFillCacheOp, |cache, input, page_table, batch_idx_tensor| {
    fills_pages(cache, input, page_table, batch_idx_tensor)
});

pub(crate) fn fills_pages(
    cache: Tensor<'_>,
    input: Tensor<'_>,
    page_table: Tensor<'_>,
    batch_idx_tensor: Option<Tensor<'_>>,
) -> Checked {
    same_heads(cache, input)?;
    cache.dim(2).multiple_of(Tile::SIDE)?;
    cache.holds_floats()?;
    input.same_element(cache)?;
    page_table_rows(page_table)?;
    let prompts = input.dim(0);
    let Some(users) = batch_idx_tensor else {
        return prompts.require(prompts.value == 1, format_args!("1 when there is no `batch_idx_tensor`"));
    };
    users.holds_integers()?;
    let [users] = users.dims()?;
    if [users.value, prompts.value].contains(&DYNAMIC) { Ok(()) } else { users.equals(prompts) }
}

/// Writes one position for each user.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_update_cache", effects(Write), rules(ShapeRule))]
pub struct PagedUpdateCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    /// `[1, users, heads, head size]`.
    pub input: Operand<RankedTensorType>,
    /// The position of each user.
    pub update_index: Operand<RankedTensorType>,
    /// Whether all users write to one cache.
    #[ttnn_op(default = false)]
    pub share_cache: BoolAttr,
    /// Without it, the cache is a plain one.
    pub page_table: Option<Operand<RankedTensorType>>,
}

shape_rule!(PagedUpdateCacheOp, |cache, input, share_cache, page_table| {
    capacity(cache, page_table)?;
    let [_, _, padded_heads, _] = input.dims()?;
    padded_heads.at_least(cache.dim(1))?;
    ensure!(!share_cache || page_table.is_none(), "`share_cache` is true, expected false when `page_table` is given");
});

verifier!(PagedUpdateCacheOp, |cache, input, update_index, page_table| {
    updates_pages(cache, input, update_index, page_table)
});

pub(crate) fn updates_pages(
    cache: Tensor<'_>,
    input: Tensor<'_>,
    update_index: Tensor<'_>,
    page_table: Option<Tensor<'_>>,
) -> Checked {
    let [_, _, block_size, head_size] = cache.dims()?;
    let [_, _, padded_heads, _] = input.dims()?;
    let [users] = update_index.dims()?;
    update_index.holds_integers()?;
    input.has_dims(&[1.into(), users, padded_heads, head_size])?;
    input.holds_floats()?;
    let Some(page_table) = page_table else { return Ok(()) };
    block_size.multiple_of(Tile::SIDE)?;
    page_table_rows(page_table)?.equals(users)
}

/// The longest sequence that each user of `cache` has room for.
pub(crate) fn capacity(cache: Tensor<'_>, page_table: Option<Tensor<'_>>) -> Checked<Number> {
    let [_, _, positions, _] = cache.dims()?;
    cache.not_empty()?;
    let Some(page_table) = page_table else { return Ok(positions) };
    let [_, blocks] = page_table.dims()?;
    Number::product("blocks of a user * block size", &[blocks, positions])
}

/// The number of users in a well-formed page table.
pub(crate) fn page_table_rows(page_table: Tensor<'_>) -> Checked<Number> {
    page_table.holds_integers()?;
    let [users, _] = page_table.dims()?;
    Ok(users)
}

/// `input` has the heads of `cache`. Both have rank 4 then.
pub(crate) fn same_heads(cache: Tensor<'_>, input: Tensor<'_>) -> Checked {
    let [_, heads, _, head_size] = cache.dims()?;
    let [batch, _, positions, _] = input.dims()?;
    input.has_dims(&[batch, heads, positions, head_size])
}
