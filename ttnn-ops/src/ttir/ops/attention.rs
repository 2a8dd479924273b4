//! Attention: `softmax(query * key^T * scale + attention_mask) * value`, and the ops that split and join its heads.
//!
//! Each op has the shapes of the `ttnn` op of the same name, such as
//! [`ttnn::ScaledDotProductAttention`](crate::ttnn::ScaledDotProductAttention).

use ttnn_ir::builtin::{BoolAttr, F32Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::check::{Checked, adapted};
use crate::rules::{Mesh, Output, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttnn::ops::attention::{Attention, mask_dims, mask_given_when};
use crate::ttnn::ops::cache::page_table_rows;
use crate::ttnn::ops::heads::{Heads, joined_heads};

ops![
    ScaledDotProductAttentionOp,
    ScaledDotProductAttentionDecodeOp,
    PagedScaledDotProductAttentionDecodeOp,
    ChunkedScaledDotProductAttentionOp,
    PagedFlashMultiLatentAttentionDecodeOp,
    SplitQueryKeyValueAndSplitHeadsOp,
    ConcatenateHeadsOp
];

/// Attention for a whole sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.scaled_dot_product_attention", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct ScaledDotProductAttention {
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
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

shape_rule!(ScaledDotProductAttentionOp, |query, key, value, attention_mask, is_causal, attention_sink| {
    mask_dims(attention_mask, is_causal)?;
    Attention { mask: attention_mask, sinks: attention_sink, ..Attention::new(query, key, value) }.of_sequences()?
});

/// Attention for one new token of each user.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.scaled_dot_product_attention_decode", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct ScaledDotProductAttentionDecode {
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    /// Whether a query sees nothing past its user's position. It excludes a mask.
    #[ttnn_op(default = true)]
    pub is_causal: BoolAttr,
    pub attention_mask: Option<Operand<RankedTensorType>>,
    /// The position of each user.
    pub cur_pos_tensor: Operand<RankedTensorType>,
    pub attention_sink: Option<Operand<RankedTensorType>>,
    pub scale: Option<F32Attr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ScaledDotProductAttentionDecodeOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => query, key, value, is_causal, attention_mask, cur_pos_tensor, attention_sink);
        mask_dims(attention_mask, is_causal)?;
        cur_pos_tensor.holds_integers()?;
        let attention = Attention { mask: attention_mask, sinks: attention_sink, ..Attention::new(query, key, value) };
        Ok(attention.of_tokens(Some(cur_pos_tensor))?.into())
    }
}

/// A `scaled_dot_product_attention_decode` whose keys and values are in paged caches.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.paged_scaled_dot_product_attention_decode", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct PagedScaledDotProductAttentionDecode {
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    pub page_table: Operand<RankedTensorType>,
    /// A destination, whose contents are not read.
    pub output: Operand<RankedTensorType>,
    #[ttnn_op(default = true)]
    pub is_causal: BoolAttr,
    pub attention_mask: Option<Operand<RankedTensorType>>,
    pub cur_pos_tensor: Option<Operand<RankedTensorType>>,
    pub attention_sink: Option<Operand<RankedTensorType>>,
    pub scale: Option<F32Attr>,
    pub sliding_window_size: Option<Ui32Attr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for PagedScaledDotProductAttentionDecodeOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => query, key, value, page_table, is_causal, attention_mask, cur_pos_tensor, attention_sink);
        page_table_rows(page_table)?;
        mask_given_when(!is_causal, "`is_causal` is false", attention_mask)?;
        let paged = Attention { page_table: Some(page_table), ..Attention::new(query, key, value) };
        Ok(Attention { mask: attention_mask, sinks: attention_sink, ..paged }.of_tokens(cur_pos_tensor)?.into())
    }
}

/// Causal attention for one piece of a long prompt, whose keys and values so far are in paged caches.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.chunked_scaled_dot_product_attention", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct ChunkedScaledDotProductAttention {
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    pub page_table: Operand<RankedTensorType>,
    /// One integer: the position of the first query.
    pub chunk_start_idx: Operand<RankedTensorType>,
    /// A destination, whose contents are not read.
    pub output: Operand<RankedTensorType>,
    pub scale: Option<F32Attr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ChunkedScaledDotProductAttentionOp, |query, key, value, page_table, chunk_start_idx| {
    page_table_rows(page_table)?;
    chunk_start_idx.holds_integers()?;
    chunk_start_idx.has_shape(&[1])?;
    Attention { page_table: Some(page_table), ..Attention::new(query, key, value) }.of_sequences()?
});

/// Multi-head latent attention for one new token of each user, over a paged cache with one head.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.paged_flash_multi_latent_attention_decode", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct PagedFlashMultiLatentAttentionDecode {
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
    pub cur_pos_tensor: Option<Operand<RankedTensorType>>,
    pub attention_sink: Option<Operand<RankedTensorType>>,
    pub scale: Option<F32Attr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for PagedFlashMultiLatentAttentionDecodeOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => query, key, value, head_dim_v, page_table, attention_mask, cur_pos_tensor, attention_sink);
        page_table_rows(page_table)?;
        head_dim_v.positive()?;
        let paged = Attention { page_table: Some(page_table), ..Attention::latent(query, key, value, head_dim_v) };
        Ok(Attention { mask: attention_mask, sinks: attention_sink, ..paged }.of_tokens(cur_pos_tensor)?.into())
    }
}

/// Cuts a fused projection into queries, keys and values, each `[B, H, S, D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.split_query_key_value_and_split_heads", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct SplitQueryKeyValueAndSplitHeads {
    /// `[B, S, width]`: the queries, followed by the keys and values unless `kv_input_tensor` has those.
    pub input_tensor: Operand<RankedTensorType>,
    pub kv_input_tensor: Option<Operand<RankedTensorType>>,
    pub num_heads: Ui32Attr,
    /// The heads of the keys and values. Without it, `num_heads`.
    pub num_kv_heads: Option<Ui32Attr>,
    /// Whether `key` is `[B, H, D, S]` instead.
    pub transpose_key: BoolAttr,
    pub query: OpResult<RankedTensorType>,
    pub key: OpResult<RankedTensorType>,
    pub value: OpResult<RankedTensorType>,
}

shape_rule!(SplitQueryKeyValueAndSplitHeadsOp, |input_tensor,
                                                kv_input_tensor,
                                                num_heads,
                                                num_kv_heads,
                                                transpose_key| {
    Heads::new(num_heads, num_kv_heads).split_evenly(input_tensor, kv_input_tensor, transpose_key)?
});

/// Joins heads: `[B, H, S, D]` gives `[B, S, H * D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.concatenate_heads", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct ConcatenateHeads {
    pub input: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ConcatenateHeadsOp, |input| {
    let [batch, _, positions, width] = joined_heads(input)?;
    Output::like(input).with_shape(&[batch, positions, width])
});
