//! Writes to caches of keys and values.

use ttnn_ir::builtin::DYNAMIC;

use crate::check::{Checked, Number, Tensor, verifier};
use crate::ttcore::Tile;
use crate::ttnn::*;

/// The number of users in a well-formed page table.
pub(super) fn page_table_rows(page_table: Tensor<'_>) -> Checked<Number> {
    page_table.holds_integers()?;
    let [users, _] = page_table.dims()?;
    Ok(users)
}

/// `input` has the heads of `cache`. Both have rank 4 then.
fn same_heads(cache: Tensor<'_>, input: Tensor<'_>) -> Checked {
    let [_, heads, _, head_size] = cache.dims()?;
    let [batch, _, positions, _] = input.dims()?;
    input.has_dims(&[batch, heads, positions, head_size])
}

verifier!(FillCacheOp, |cache, input| {
    same_heads(cache, input)?;
    input.dim(2).at_most(cache.dim(2))?;
    input.same_data_type(cache)
});

verifier!(UpdateCacheOp, |cache, input| {
    same_heads(cache, input)?;
    input.dim(0).equals(1)?;
    input.same_data_type(cache)
});

verifier!(PagedFillCacheOp, |cache, input, page_table, batch_idx_tensor| {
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
});

verifier!(PagedUpdateCacheOp, |cache, input, update_index, page_table| {
    let [_, _, block_size, head_size] = cache.dims()?;
    let [_, _, padded_heads, _] = input.dims()?;
    let [users] = update_index.dims()?;
    update_index.holds_integers()?;
    input.has_dims(&[1.into(), users, padded_heads, head_size])?;
    input.holds_floats()?;
    let Some(page_table) = page_table else { return Ok(()) };
    block_size.multiple_of(Tile::SIDE)?;
    page_table_rows(page_table)?.equals(users)
});
