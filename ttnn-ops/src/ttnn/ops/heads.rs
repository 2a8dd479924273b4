//! Ops that split and join the heads of attention, and that encode positions in them.
//!
//! Shapes use `B` for the batch, `H` for the heads, `S` for the positions and `D` for the size of a head.

use ttnn_ir::builtin::{BoolAttr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttnn::DeviceComputeKernelConfigAttr;
use crate::ttnn::traits::CheckTileType;

/// Cuts a fused projection into queries, keys and values, each `[B, H, S, D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.split_query_key_value_and_split_heads", traits(Pure, CheckTileType), verify, infer)]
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

/// Cuts the fused projection of one token for each user into queries, keys and values, each `[1, B, H, D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.nlp_create_qkv_heads_decode", traits(Pure, CheckTileType), verify, infer)]
pub struct NLPCreateQKVHeadsDecode {
    /// `[1, 1, B, (num_heads + 2 * num_kv_heads) * D]`.
    pub input: Operand<RankedTensorType>,
    /// The first user to take. It goes with `slice_size`.
    pub batch_offset: Option<Operand<RankedTensorType>>,
    pub num_heads: Ui32Attr,
    /// The heads of the keys and values. Without it, `num_heads`.
    pub num_kv_heads: Option<Ui32Attr>,
    /// Whether `query` and `key` are put on the same cores.
    pub overlap_qk_coregrid: Option<BoolAttr>,
    /// How many users to take.
    pub slice_size: Option<Ui32Attr>,
    pub query: OpResult<RankedTensorType>,
    pub key: OpResult<RankedTensorType>,
    pub value: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), verify, infer)]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Joins heads: `[B, H, S, D]` gives `[B, S, H * D]`.
    ConcatenateHeads(name = "ttnn.concatenate_heads");
    /// Joins heads: `[B, H, S, D]` gives `[B, 1, S, H * D]`.
    NLPConcatHeads(name = "ttnn.nlp_concat_heads");
}

/// Joins the heads of one token for each user: `[1, B, H, D]` gives `[1, 1, B, num_heads * D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.nlp_concat_heads_decode", traits(Pure, CheckTileType), verify)]
pub struct NLPConcatHeadsDecode {
    pub input: Operand<RankedTensorType>,
    /// How many of the `H` heads are real. The rest are padding.
    pub num_heads: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Encodes positions by turning pairs of features, one from each half of a head.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rotary_embedding", traits(Pure, CheckTileType), verify)]
pub struct RotaryEmbedding {
    pub input: Operand<RankedTensorType>,
    /// The cosines of the angles, one row for each position.
    pub cos_cache: Operand<RankedTensorType>,
    /// The sines of the angles, one row for each position.
    pub sin_cache: Operand<RankedTensorType>,
    /// The one position that every row of `input` is at, when decoding.
    pub token_index: Option<Ui32Attr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// Encodes positions by turning pairs of features: `input * cos_cache + (input x trans_mat) * sin_cache`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rotary_embedding_llama", traits(Pure, CheckTileType), verify, infer)]
pub struct RotaryEmbeddingLlama {
    pub input: Operand<RankedTensorType>,
    pub cos_cache: Operand<RankedTensorType>,
    pub sin_cache: Operand<RankedTensorType>,
    /// A tile that takes each feature to its partner, with the sign of a quarter turn.
    pub trans_mat: Operand<RankedTensorType>,
    #[ttnn_op(default = false)]
    pub is_decode_mode: BoolAttr,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}
