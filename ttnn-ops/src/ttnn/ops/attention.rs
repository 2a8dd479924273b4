//! Attention: `softmax(query * key^T * scale + attention_mask) * value`.
//!
//! Shapes use `B` for the batch, `Hq` and `Hkv` for the heads of the queries and of the keys, `Sq` and `Sk` for their
//! positions, and `D` for the size of a head. Without a `scale`, it is `1 / sqrt(D)`. A paged cache is
//! `[blocks, Hkv, block size, D]`, and row `b` of its `page_table` lists the blocks of user `b`.

use ttnn_ir::builtin::{BoolAttr, F32Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use super::cache::{capacity, page_table_rows};
use crate::check::{Checked, Number, Tensor, adapted, each_given, fields, verifier};
use crate::rules::{Mesh, Output, ShapeRule, Shapes, shape_rule};
use crate::ttcore::Tile;
use crate::ttnn::SdpaProgramConfigAttr;
use crate::ttnn::traits::CheckTileType;

ops![
    ScaledDotProductAttentionOp,
    ScaledDotProductAttentionDecodeOp,
    PagedScaledDotProductAttentionDecodeOp,
    ChunkedScaledDotProductAttentionOp,
    FlashMlaPrefillOp,
    PagedFlashMultiLatentAttentionDecodeOp,
    IndexerScoreDsaOp
];

/// Attention for a whole sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.scaled_dot_product_attention", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ScaledDotProductAttention {
    /// `[B, Hq, Sq, D]`.
    pub query: Operand<RankedTensorType>,
    /// `[B, Hkv, Sk, D]`, like `value`.
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    /// `[B or 1, Hq or 1, Sq, Sk]`.
    pub attention_mask: Option<Operand<RankedTensorType>>,
    /// Whether a query sees no later position. It excludes a mask.
    #[ttnn_op(default = true)]
    pub is_causal: BoolAttr,
    pub scale: Option<F32Attr>,
    /// How many positions a query sees: those up to it if causal, and otherwise those around it.
    pub sliding_window_size: Option<Ui32Attr>,
    /// For each head, one more score that takes part in the softmax and has no value.
    pub attention_sink: Option<Operand<RankedTensorType>>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ScaledDotProductAttentionOp, |query, key, value, attention_mask, attention_sink| {
    Attention { mask: attention_mask, sinks: attention_sink, ..Attention::new(query, key, value) }.of_sequences()?
});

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

/// Attention for one new token of each user.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.scaled_dot_product_attention_decode", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ScaledDotProductAttentionDecode {
    /// `[1, B, Hq, D]`.
    pub query: Operand<RankedTensorType>,
    /// `[B, Hkv, Sk, D]`, like `value`.
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    /// Whether a query sees nothing past its user's position. It excludes a mask.
    #[ttnn_op(default = true)]
    pub is_causal: BoolAttr,
    /// `[B or 1, 1, Hq or 1, Sk]`.
    pub attention_mask: Option<Operand<RankedTensorType>>,
    /// The position of each user.
    pub cur_pos_tensor: Option<Operand<RankedTensorType>>,
    /// For each head, one more score that takes part in the softmax and has no value.
    pub attention_sink: Option<Operand<RankedTensorType>>,
    pub scale: Option<F32Attr>,
    /// How many of the latest positions a query sees.
    pub sliding_window_size: Option<Ui32Attr>,
    pub program_config: Option<SdpaProgramConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ScaledDotProductAttentionDecodeOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => query, key, value, is_causal, attention_mask, cur_pos_tensor, attention_sink);
        knows_positions(is_causal, cur_pos_tensor)?;
        let attention = Attention { mask: attention_mask, sinks: attention_sink, ..Attention::new(query, key, value) };
        Ok(attention.of_tokens(cur_pos_tensor)?.into())
    }
}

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

/// A `scaled_dot_product_attention_decode` whose keys and values are in paged caches.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_scaled_dot_product_attention_decode", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct PagedScaledDotProductAttentionDecode {
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    pub page_table: Operand<RankedTensorType>,
    #[ttnn_op(default = true)]
    pub is_causal: BoolAttr,
    pub attention_mask: Option<Operand<RankedTensorType>>,
    pub cur_pos_tensor: Option<Operand<RankedTensorType>>,
    pub attention_sink: Option<Operand<RankedTensorType>>,
    pub scale: Option<F32Attr>,
    pub sliding_window_size: Option<Ui32Attr>,
    pub program_config: Option<SdpaProgramConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for PagedScaledDotProductAttentionDecodeOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => query, key, value, page_table, is_causal, attention_mask, cur_pos_tensor, attention_sink);
        knows_positions(is_causal, cur_pos_tensor)?;
        let paged = Attention { page_table: Some(page_table), ..Attention::new(query, key, value) };
        Ok(Attention { mask: attention_mask, sinks: attention_sink, ..paged }.of_tokens(cur_pos_tensor)?.into())
    }
}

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

/// Causal attention for one piece of a long prompt, whose keys and values so far are in paged caches.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.chunked_scaled_dot_product_attention", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ChunkedScaledDotProductAttention {
    /// `[B, Hq, Sq, D]`.
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    pub page_table: Operand<RankedTensorType>,
    /// One integer: the position of the first query.
    pub chunk_start_idx: Operand<RankedTensorType>,
    pub scale: Option<F32Attr>,
    pub program_config: Option<SdpaProgramConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ChunkedScaledDotProductAttentionOp, |query, key, value, page_table| {
    let output = Attention { page_table: Some(page_table), ..Attention::new(query, key, value) }.of_sequences()?;
    query.dim(2).at_most(capacity(key, Some(page_table))?)?;
    output
});

verifier!(ChunkedScaledDotProductAttentionOp, |query, key, value, page_table, chunk_start_idx, result| {
    let [users, heads, _, head_size] = query.dims()?;
    keys_serve(key, heads, head_size)?;
    paged_caches_fit([query, key, value], page_table, users)?;
    positions_fit(Some(chunk_start_idx), 1.into())?;
    result.same_shape(query)
});

/// Multi-head latent attention for a whole sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.flash_mla_prefill", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct FlashMlaPrefill {
    /// `[B, Hq, Sq, D]`.
    pub query: Operand<RankedTensorType>,
    /// `[B, Hkv, Sq, D]`.
    pub key: Operand<RankedTensorType>,
    /// Without it, the values are the first `head_dim_v` features of the keys.
    pub value: Option<Operand<RankedTensorType>>,
    /// `[B or 1, 1, Sq, Sq]`.
    pub attention_mask: Option<Operand<RankedTensorType>>,
    /// The size of a head of the values and of the result.
    pub head_dim_v: Ui32Attr,
    #[ttnn_op(default = true)]
    pub is_causal: BoolAttr,
    pub scale: Option<F32Attr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(FlashMlaPrefillOp, |query, key, value, attention_mask, head_dim_v| {
    Attention { mask: attention_mask, ..Attention::latent(query, key, value, head_dim_v) }.of_sequences()?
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

/// Multi-head latent attention for one new token of each user, over a paged cache with one head.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_flash_multi_latent_attention_decode", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct PagedFlashMultiLatentAttentionDecode {
    /// `[1, B, Hq, D]`.
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    /// Without it, the values are the first `head_dim_v` features of the keys.
    pub value: Option<Operand<RankedTensorType>>,
    /// The size of a head of the values and of the result.
    pub head_dim_v: Ui32Attr,
    pub page_table: Operand<RankedTensorType>,
    #[ttnn_op(default = true)]
    pub is_causal: BoolAttr,
    pub attention_mask: Option<Operand<RankedTensorType>>,
    /// The position of each user.
    pub cur_pos_tensor: Option<Operand<RankedTensorType>>,
    pub attention_sink: Option<Operand<RankedTensorType>>,
    pub scale: Option<F32Attr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for PagedFlashMultiLatentAttentionDecodeOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => query, key, value, head_dim_v, page_table, attention_mask, cur_pos_tensor, attention_sink);
        knows_positions(op.is_causal(), cur_pos_tensor)?;
        let paged = Attention { page_table: Some(page_table), ..Attention::latent(query, key, value, head_dim_v) };
        Ok(Attention { mask: attention_mask, sinks: attention_sink, ..paged }.of_tokens(cur_pos_tensor)?.into())
    }
}

verifier!(PagedFlashMultiLatentAttentionDecodeOp, |query, key, value, head_dim_v, page_table| {
    query.rank().equals(4)?;
    query.holds_floats()?;
    for cache in [key].into_iter().chain(value) {
        let [_, heads, _, _] = cache.dims()?;
        heads.equals(1)?;
        cache.same_element(query)?;
    }
    page_table_rows(page_table)?;
    head_dim_v.positive()
});

/// Scores how much each key matters to each query, so that sparse attention can keep the best. A later key scores minus
/// infinity.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.indexer_score_dsa", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct IndexerScoreDsa {
    /// `[B, Hq, Sq, D]`.
    pub query: Operand<RankedTensorType>,
    /// `[B, 1, Sk, D]`.
    pub key: Operand<RankedTensorType>,
    /// `[B, Hq, Sq, 1]`: the share of each head.
    pub weights: Operand<RankedTensorType>,
    /// The position of the first query.
    #[ttnn_op(default = 0)]
    pub chunk_start_idx: Ui32Attr,
    /// The mesh axis along which the queries are split.
    pub cluster_axis: Option<Ui32Attr>,
    /// `[B, 1, Sq, Sk]`.
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for IndexerScoreDsaOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => query, key, cluster_axis);
        mesh.group_size(cluster_axis)?;
        let [batch, _, queries, _] = query.dims()?;
        let [_, _, keys, _] = key.dims()?;
        Ok(Output::like(query).with_shape(&[batch.value, 1, queries.value, keys.value]).into())
    }
}

verifier!(IndexerScoreDsaOp, |query, key, weights, result| {
    let [batch, heads, queries, head_size] = query.dims()?;
    let [_, _, keys, _] = key.dims()?;
    batch.equals(1)?;
    key.has_dims(&[batch, 1.into(), keys, head_size])?;
    key.same_element(query)?;
    weights.has_dims(&[batch, heads, queries, 1.into()])?;
    result.has_dims(&[batch, 1.into(), queries, keys])
});

/// The operands of any form of attention.
#[derive(Clone, Copy)]
pub(crate) struct Attention<'c> {
    pub(crate) query: Tensor<'c>,
    pub(crate) key: Tensor<'c>,
    pub(crate) value: Tensor<'c>,
    /// How many leading features of `value` count, if not all.
    pub(crate) value_size: Option<Number>,
    pub(crate) page_table: Option<Tensor<'c>>,
    pub(crate) mask: Option<Tensor<'c>>,
    pub(crate) sinks: Option<Tensor<'c>>,
}

impl<'c> Attention<'c> {
    pub(crate) fn new(query: Tensor<'c>, key: Tensor<'c>, value: Tensor<'c>) -> Self {
        Self { query, key, value, value_size: None, page_table: None, mask: None, sinks: None }
    }

    pub(crate) fn latent(query: Tensor<'c>, key: Tensor<'c>, value: Option<Tensor<'c>>, value_size: Number) -> Self {
        Self { value_size: Some(value_size), ..Self::new(query, key, value.unwrap_or(key)) }
    }

    /// The result for a query of `[B, Hq, Sq, D]`.
    pub(crate) fn of_sequences(self) -> Checked<Output> {
        let [users, heads, _, _] = self.query.dims()?;
        self.output(users, heads)
    }

    /// The result for a query of `[1, B, Hq, D]`.
    pub(crate) fn of_tokens(self, positions: Option<Tensor<'_>>) -> Checked<Output> {
        let [tokens, users, heads, _] = self.query.dims()?;
        tokens.equals(1)?;
        each_given(&[positions], |positions| positions.element_count()?.equals(users))?;
        if let Some(mask) = self.mask {
            let [mask_users, mask_tokens, mask_heads, mask_keys] = mask.dims()?;
            mask_users.either(1, users)?;
            mask_tokens.equals(1)?;
            mask_heads.either(1, heads)?;
            mask_keys.equals(capacity(self.key, self.page_table)?)?;
        }
        Self { mask: None, ..self }.output(users, heads)
    }

    fn output(self, users: Number, heads: Number) -> Checked<Output> {
        let Self { query, key, value, .. } = self;
        keys_serve(key, heads, query.dim(3))?;
        let keys = capacity(key, self.page_table)?;
        let cached_users = self.page_table.unwrap_or(key).dim(0);
        if cached_users.value != 1 {
            cached_users.at_least(users)?;
        }
        let [_, _, _, stored_size] = value.dims()?;
        value.has_dims(&[key.dim(0), key.dim(1), key.dim(2), stored_size])?;
        let value_size = self.value_size.unwrap_or(stored_size);
        value_size.at_most(stored_size)?;
        if let Some(mask) = self.mask {
            let [mask_users, mask_heads, mask_queries, mask_keys] = mask.dims()?;
            mask_users.either(1, users)?;
            mask_heads.either(1, heads)?;
            mask_queries.either(1, query.dim(2))?;
            mask_keys.equals(keys)?;
        }
        each_given(&[self.sinks], |sinks| sinks_fit(sinks, heads))?;
        Ok(Output::like(query).with_shape(&query.resized(3, value_size.value)))
    }
}

/// There is a sink for each head, or a matrix with one at the start of each row.
fn sinks_fit(sinks: Tensor<'_>, heads: Number) -> Checked {
    match *sinks.shape {
        [rows, columns] if rows >= heads.value && columns > 0 => Ok(()),
        _ => sinks.element_count()?.equals(heads),
    }
}

/// Causal decoding must know where each user is.
pub(crate) fn knows_positions(is_causal: bool, positions: Option<Tensor<'_>>) -> Checked {
    ensure!(!is_causal || positions.is_some(), "`cur_pos_tensor` is missing, expected one when `is_causal` is true");
    Ok(())
}

/// Keys have heads of the queries' size, and each serves the same number of query heads.
fn keys_serve(key: Tensor<'_>, query_heads: Number, head_size: Number) -> Checked {
    let [_, heads, _, size] = key.dims()?;
    size.equals(head_size)?;
    query_heads.multiple_of(heads)
}

/// The dimensions of `mask`, if there is one. It takes the place of causality.
pub(crate) fn mask_dims(mask: Option<Tensor<'_>>, is_causal: bool) -> Checked<Option<[Number; 4]>> {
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
    page_table_rows(page_table)?.equals(users)
}

pub(crate) fn mask_given_when(is_needed: bool, condition: &str, mask: Option<Tensor<'_>>) -> Checked {
    match (mask.is_some(), is_needed) {
        (true, false) => bail!("`attention_mask` is given, expected none unless {condition}"),
        (false, true) => bail!("`attention_mask` is missing, expected one when {condition}"),
        _ => Ok(()),
    }
}
