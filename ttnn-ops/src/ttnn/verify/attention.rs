//! Attention.

use ttnn_ir::{Context, Verify, bail, ensure};

use crate::check::{Checked, Number, Tensor, each_given, fields, have_rank, verifier};
use crate::ttcore::{AttentionMaskType, Tile};
use crate::ttnn::*;

/// Keys have heads of the queries' size, and each serves the same number of query heads.
fn keys_serve(key: Tensor<'_>, query_heads: Number, head_size: Number) -> Checked {
    let [_, heads, _, size] = key.dims()?;
    size.equals(head_size)?;
    query_heads.multiple_of(heads)
}

/// The dimensions of `mask`, if there is one. It takes the place of causality.
fn mask_dims(mask: Option<Tensor<'_>>, is_causal: bool) -> Checked<Option<[Number; 4]>> {
    let Some(mask) = mask else { return Ok(None) };
    ensure!(!is_causal, "`is_causal` is true, expected false when `attention_mask` is given");
    mask.dims().map(Some)
}

/// A mask for whole sequences, which may be shared by the batch and by the heads.
fn sequence_mask_fits(mask: Option<Tensor<'_>>, is_causal: bool, query: Tensor<'_>, key: Tensor<'_>) -> Checked {
    let Some([batch, heads, queries, keys]) = mask_dims(mask, is_causal)? else { return Ok(()) };
    batch.either(1, query.dim(0))?;
    heads.either(1, query.dim(1))?;
    queries.equals(query.dim(2))?;
    keys.equals(key.dim(2))
}

fn positions_fit(positions: Option<Tensor<'_>>, users: Number) -> Checked {
    let Some(positions) = positions else { return Ok(()) };
    positions.holds_integers()?;
    positions.has_dims(&[users])
}

/// Keys and values are in paged caches of one type, whose blocks are whole tiles.
fn paged_caches_fit([query, key, value]: [Tensor<'_>; 3], page_table: Tensor<'_>, users: Number) -> Checked {
    query.holds_floats()?;
    key.holds_floats()?;
    value.same_type(key)?;
    let [_, _, block_size, _] = key.dims()?;
    block_size.multiple_of(Tile::SIDE)?;
    super::cache::page_table_rows(page_table)?.equals(users)
}

verifier!(ScaledDotProductAttentionOp, |query, key, value, attention_mask, is_causal, result| {
    let [batch, heads, queries, head_size] = query.dims()?;
    keys_serve(key, heads, head_size)?;
    key.dim(0).equals(batch)?;
    value.same_shape(key)?;
    value.same_element(key)?;
    sequence_mask_fits(attention_mask, is_causal, query, key)?;
    let keys = key.dim(2);
    keys.require(!is_causal || keys.value == queries.value, format_args!("{queries}, since `is_causal` is true"))?;
    result.same_shape(query)?;
    result.same_element(query)
});

verifier!(ScaledDotProductAttentionDecodeOp, |query, key, is_causal, attention_mask, cur_pos_tensor, result| {
    let [tokens, users, heads, head_size] = query.dims()?;
    tokens.equals(1)?;
    keys_serve(key, heads, head_size)?;
    key.dim(0).equals(users)?;
    positions_fit(cur_pos_tensor, users)?;
    if let Some([mask_users, mask_tokens, mask_heads, mask_keys]) = mask_dims(attention_mask, is_causal)? {
        mask_users.either(1, users)?;
        mask_tokens.equals(1)?;
        mask_heads.either(1, heads)?;
        mask_keys.equals(key.dim(2))?;
    }
    result.same_shape(query)?;
    result.same_element(query)
});

impl Verify for PagedScaledDotProductAttentionDecodeOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => query, key, value, page_table, is_causal, attention_mask, cur_pos_tensor);
        let [_, users, heads, head_size] = query.dims()?;
        keys_serve(key, heads, head_size)?;
        paged_caches_fit([query, key, value], page_table, users)?;
        mask_given_when(!is_causal, "`is_causal` is false", attention_mask)?;
        positions_fit(cur_pos_tensor, users)
    }
}

verifier!(ChunkedScaledDotProductAttentionOp, |query, key, value, page_table, chunk_start_idx, result| {
    let [users, heads, _, head_size] = query.dims()?;
    keys_serve(key, heads, head_size)?;
    paged_caches_fit([query, key, value], page_table, users)?;
    positions_fit(Some(chunk_start_idx), 1.into())?;
    result.same_shape(query)
});

verifier!(FlashMlaPrefillOp, |query, key, value, attention_mask, head_dim_v, is_causal, result| {
    let [batch, heads, positions, head_size] = query.dims()?;
    keys_serve(key, heads, head_size)?;
    key.has_dims(&[batch, key.dim(1), positions, head_size])?;
    head_dim_v.positive()?;
    match value {
        Some(value) => value.has_dims(&[batch, key.dim(1), positions, head_dim_v])?,
        None => head_dim_v.at_most(head_size)?,
    }
    sequence_mask_fits(attention_mask, is_causal, query, key)?;
    result.has_dims(&[batch, heads, positions, head_dim_v])?;
    each_given(&[Some(key), Some(result), value], |tensor| tensor.same_element(query))
});

verifier!(PagedFlashMultiLatentAttentionDecodeOp, |query, key, value, head_dim_v, page_table| {
    query.rank().equals(4)?;
    query.holds_floats()?;
    for cache in [key].into_iter().chain(value) {
        let [_, heads, _, _] = cache.dims()?;
        heads.equals(1)?;
        cache.same_element(query)?;
    }
    super::cache::page_table_rows(page_table)?;
    head_dim_v.positive()
});

verifier!(IndexerScoreDsaOp, |query, key, weights, result| {
    let [batch, heads, queries, head_size] = query.dims()?;
    let [_, _, keys, _] = key.dims()?;
    batch.equals(1)?;
    key.has_dims(&[batch, 1.into(), keys, head_size])?;
    key.same_element(query)?;
    weights.has_dims(&[batch, heads, queries, 1.into()])?;
    result.has_dims(&[batch, 1.into(), queries, keys])
});

fn mask_given_when(is_needed: bool, condition: &str, mask: Option<Tensor<'_>>) -> Checked {
    match (mask.is_some(), is_needed) {
        (true, false) => bail!("`attention_mask` is given, expected none unless {condition}"),
        (false, true) => bail!("`attention_mask` is missing, expected one when {condition}"),
        _ => Ok(()),
    }
}

fn training_pass(inputs: [Tensor<'_>; 3], mask: Option<Tensor<'_>>, mask_type: AttentionMaskType) -> Checked {
    have_rank(4, &inputs)?;
    mask_given_when(mask_type == AttentionMaskType::Arbitrary, "`mask_type` is arbitrary", mask)
}

verifier!(SDPAForwardOp, |query, key, value, attention_mask, mask_type, return_intermediates, intermediates| {
    training_pass([query, key, value], attention_mask, mask_type)?;
    let (is_there, state) = if intermediates.is_some() { (true, "there") } else { (false, "missing") };
    ensure!(
        return_intermediates == is_there,
        "`return_intermediates` is {return_intermediates}, expected {is_there} when `intermediates` is {state}"
    );
    Ok(())
});

verifier!(SDPABackwardOp, |query, key, value, attention_mask, mask_type| {
    training_pass([query, key, value], attention_mask, mask_type)
});
