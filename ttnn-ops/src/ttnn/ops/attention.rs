//! Attention: `softmax(query * key^T * scale + attention_mask) * value`.
//!
//! Shapes use `B` for the batch, `Hq` and `Hkv` for the heads of the queries and of the keys, `Sq` and `Sk` for their
//! positions, and `D` for the size of a head. Without a `scale`, it is `1 / sqrt(D)`. A paged cache is
//! `[blocks, Hkv, block size, D]`, and row `b` of its `page_table` lists the blocks of user `b`.

use ttnn_ir::builtin::{BoolAttr, F32Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttnn::SdpaProgramConfigAttr;
use crate::ttnn::traits::CheckTileType;

/// Attention for a whole sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.scaled_dot_product_attention", traits(Pure, CheckTileType), verify, infer)]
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

/// Attention for one new token of each user.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.scaled_dot_product_attention_decode", traits(Pure, CheckTileType), verify, infer)]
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

/// A `scaled_dot_product_attention_decode` whose keys and values are in paged caches.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_scaled_dot_product_attention_decode", traits(Pure, CheckTileType), verify, infer)]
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

/// Causal attention for one piece of a long prompt, whose keys and values so far are in paged caches.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.chunked_scaled_dot_product_attention", traits(Pure, CheckTileType), verify, infer)]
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

/// Multi-head latent attention for a whole sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.flash_mla_prefill", traits(Pure, CheckTileType), verify, infer)]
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

/// Multi-head latent attention for one new token of each user, over a paged cache with one head.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_flash_multi_latent_attention_decode", traits(Pure, CheckTileType), verify, infer)]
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

/// Scores how much each key matters to each query, so that sparse attention can keep the best. A later key scores minus
/// infinity.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.indexer_score_dsa", traits(Pure, CheckTileType), verify)]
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
