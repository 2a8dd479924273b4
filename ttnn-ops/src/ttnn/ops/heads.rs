//! Ops that split and join the heads of attention, and that encode positions in them.
//!
//! Shapes use `B` for the batch, `H` for the heads, `S` for the positions and `D` for the size of a head.

use ttnn_ir::builtin::{BoolAttr, FloatKind, FloatType, RankedTensorType, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Checked, Number, Size, Tensor, each_given, fields, have_rank, verifier};
use crate::rules::{Fit, Output, ShapeRule, shape_rule, verify_shapes};
use crate::ttcore::Tile;
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{DeviceComputeKernelConfigAttr, TensorMemoryLayout};

ops![
    SplitQueryKeyValueAndSplitHeadsOp,
    NLPCreateQKVHeadsDecodeOp,
    ConcatenateHeadsOp,
    NLPConcatHeadsOp,
    NLPConcatHeadsDecodeOp,
    RotaryEmbeddingOp,
    RotaryEmbeddingLlamaOp
];

/// The widest head that the kernel of `rotary_embedding_llama` takes.
const MAX_ROTATED_HEAD_SIZE: i64 = 256;

/// Cuts a fused projection into queries, keys and values, each `[B, H, S, D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.split_query_key_value_and_split_heads", traits(Pure, CheckTileType), rules(ShapeRule))]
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

impl Verify for SplitQueryKeyValueAndSplitHeadsOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input_tensor, kv_input_tensor, num_heads, num_kv_heads, transpose_key, query, key, value);
        let shapes = Heads::new(num_heads, num_kv_heads).split(input_tensor, kv_input_tensor, transpose_key)?;
        have_shapes([query, key, value], shapes)
    }
}

/// Cuts the fused projection of one token for each user into queries, keys and values, each `[1, B, H, D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.nlp_create_qkv_heads_decode", traits(Pure, CheckTileType), rules(ShapeRule))]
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

shape_rule!(NLPCreateQKVHeadsDecodeOp, |input, num_heads, num_kv_heads, slice_size| {
    let heads = Heads::new(num_heads, num_kv_heads);
    let shapes = heads.split_decode(input, slice_size)?;
    input.dim(3).piece(heads.all().value)?;
    each_given(&[slice_size], |users| users.at_most(input.dim(2)))?;
    shapes.map(|shape| Output::like(input).with_shape(&shape))
});

verifier!(NLPCreateQKVHeadsDecodeOp, |input, batch_offset, num_heads, num_kv_heads, slice_size, query, key, value| {
    let are_paired = batch_offset.is_some() == slice_size.is_some();
    ensure!(are_paired, "only one of `batch_offset` and `slice_size` is given, expected both or neither");
    each_given(&[batch_offset], |offset| offset.element_count()?.equals(1))?;
    have_shapes([query, key, value], Heads::new(num_heads, num_kv_heads).split_decode(input, slice_size)?)
});

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Joins heads: `[B, H, S, D]` gives `[B, S, H * D]`.
    ConcatenateHeads(name = "ttnn.concatenate_heads");
    /// Joins heads: `[B, H, S, D]` gives `[B, 1, S, H * D]`.
    NLPConcatHeads(name = "ttnn.nlp_concat_heads");
}

shape_rule!(ConcatenateHeadsOp, |input| {
    let [batch, _, positions, width] = joined_heads(input)?;
    Output::like(input).with_shape(&[batch, positions, width])
});

verifier!(ConcatenateHeadsOp, |input, result| {
    let [batch, _, positions, width] = joined_heads(input)?;
    result.has_shape(&[batch, positions, width])?;
    result.same_data_type(input)
});

shape_rule!(NLPConcatHeadsOp, fit = Fit::IgnoringOnes, |input| Output::like(input).with_shape(&joined_heads(input)?));
verifier!(NLPConcatHeadsOp, verify_shapes);

/// `[B, 1, S, H * D]` for an input of `[B, H, S, D]`.
pub(crate) fn joined_heads(input: Tensor<'_>) -> Checked<[i64; 4]> {
    let [batch, heads, positions, head_size] = input.dims()?.map(|dim| dim.value);
    Ok([batch, 1, positions, Size::product(&[heads, head_size])?])
}

/// Joins the heads of one token for each user: `[1, B, H, D]` gives `[1, 1, B, num_heads * D]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.nlp_concat_heads_decode", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct NLPConcatHeadsDecode {
    pub input: Operand<RankedTensorType>,
    /// How many of the `H` heads are real. The rest are padding.
    pub num_heads: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(NLPConcatHeadsDecodeOp, fit = Fit::Padded, infers = false, |input, num_heads| {
    let [tokens, users, _, head_size] = input.dims()?.map(|dim| dim.value);
    Output::new(&[tokens, 1, users, Size::product(&[num_heads.value, head_size])?])
});

verifier!(NLPConcatHeadsDecodeOp, |input, num_heads, result| {
    let [tokens, _, padded_heads, head_size] = input.dims()?;
    num_heads.at_most(padded_heads)?;
    // The device may pad the users to a whole tile.
    let [_, _, users, _] = result.dims()?;
    result.has_dims(&[tokens, 1.into(), users, Number::product("num_heads * head size", &[num_heads, head_size])?])
});

/// Encodes positions by turning pairs of features, one from each half of a head.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rotary_embedding", traits(Pure, CheckTileType), rules(ShapeRule))]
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

shape_rule!(RotaryEmbeddingOp, fit = Fit::PaddedToTiles, infers = false, |input, cos_cache, token_index| {
    angles_fit(input, cos_cache, token_index)?;
    input.dim(3).multiple_of(2)?;
    Output::like(input)
});

verifier!(RotaryEmbeddingOp, |input, cos_cache, sin_cache, result| {
    have_rank(4, &[input, cos_cache, result])?;
    sin_cache.same_shape(cos_cache)?;
    sin_cache.same_element(cos_cache)
});

/// Encodes positions by turning pairs of features: `input * cos_cache + (input x trans_mat) * sin_cache`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rotary_embedding_llama", traits(Pure, CheckTileType), rules(ShapeRule))]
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

shape_rule!(RotaryEmbeddingLlamaOp, |input, cos_cache, is_decode_mode| {
    // In decoding, the rows are the heads of one user, and all take the first row of that user's table.
    angles_fit(input, cos_cache, is_decode_mode.then_some(0.into()))?;
    input.dim(3).multiple_of(Tile::SIDE)?;
    Output::like(input)
});

verifier!(RotaryEmbeddingLlamaOp, |input, cos_cache, sin_cache, trans_mat, is_decode_mode, result| {
    for tensor in [input, cos_cache, sin_cache, trans_mat] {
        let Tensor { ctx, name, .. } = tensor;
        let kind = tensor.element().cast::<FloatType>(ctx).map(|float| float.kind(ctx));
        tensor.require_element(kind == Some(FloatKind::BF16), "bf16")?;
        tensor.on_device()?;
        let layout = tensor.layout()?;
        ensure!(layout.is_tiled(), "`{name}` is stored in rows, expected tiles");
        let is_height_sharded = layout.memory_layout == Some(TensorMemoryLayout::HeightSharded);
        ensure!(is_height_sharded || !is_decode_mode, "`{name}` is not height_sharded, as `is_decode_mode` expects");
    }
    sin_cache.same_shape(cos_cache)?;
    trans_mat.has_shape(&[1, 1, Tile::SIDE, Tile::SIDE])?;
    let [head_size] = input.last_dims()?;
    head_size.at_most(MAX_ROTATED_HEAD_SIZE)?;
    result.same_shape(input)
});

/// `table` has a row for each row of `input`, or else for the one `position` that all are at.
fn angles_fit(input: Tensor<'_>, table: Tensor<'_>, position: Option<Number>) -> Checked {
    let [batch, heads, rows, head_size] = input.dims()?;
    let [table_batch, table_heads, positions, width] = table.dims()?;
    table_batch.either(1, batch)?;
    table_heads.either(1, heads)?;
    width.equals(head_size)?;
    positions.at_least(position.map_or(rows, |position| Number::named("token_index + 1", position.value + 1)))
}

fn have_shapes(results: [Tensor<'_>; 3], shapes: [[i64; 4]; 3]) -> Checked {
    for (result, shape) in results.iter().zip(&shapes) {
        result.has_shape(shape)?;
    }
    Ok(())
}

/// The numbers of heads in a fused projection.
#[derive(Clone, Copy)]
pub(crate) struct Heads {
    query: Number,
    key: Number,
}

impl Heads {
    pub(crate) fn new(num_heads: Number, num_kv_heads: Option<Number>) -> Self {
        Self { query: num_heads, key: num_kv_heads.unwrap_or(num_heads) }
    }

    fn all(self) -> Number {
        Number::named("num_heads + 2 * num_kv_heads", self.query.value + 2 * self.key.value)
    }

    /// The shapes of the query, the key and the value of a whole sequence. Like tt-mlir, it ignores any remainder.
    fn split(self, input: Tensor<'_>, kv: Option<Tensor<'_>>, transpose_key: bool) -> Checked<[[i64; 4]; 3]> {
        let [batch, positions, width] = input.dims()?;
        let [kv_batch, kv_positions, kv_width] = kv.unwrap_or(input).dims()?;
        let [query_heads, kv_heads] = match kv {
            Some(_) => [self.query, Number::named("2 * num_kv_heads", 2 * self.key.value)],
            None => [self.all(); 2],
        };
        let query = [batch.value, self.query.value, positions.value, width.divided("head size", query_heads)?.value];
        let value =
            [kv_batch.value, self.key.value, kv_positions.value, kv_width.divided("head size", kv_heads)?.value];
        let mut key = value;
        if transpose_key {
            key.swap(2, 3);
        }
        Ok([query, key, value])
    }

    /// Like [`split`](Self::split), but all heads have one size and no feature is left over.
    pub(crate) fn split_evenly(
        self,
        input: Tensor<'_>,
        kv: Option<Tensor<'_>>,
        transpose_key: bool,
    ) -> Checked<[Output; 3]> {
        let shapes = self.split(input, kv, transpose_key)?;
        if let Some(kv) = kv {
            let head_size = input.dim(2).piece(self.query.value)?;
            let width = Number::product("2 * num_kv_heads * head size", &[2.into(), self.key, head_size.into()])?;
            kv.has_dims(&[input.dim(0), input.dim(1), width])?;
        } else {
            input.dim(2).piece(self.all().value)?;
        }
        Ok(shapes.map(|shape| Output::like(input).with_shape(&shape)))
    }

    /// The shapes of the query, the key and the value of one token for each user.
    fn split_decode(self, input: Tensor<'_>, slice_size: Option<Number>) -> Checked<[[i64; 4]; 3]> {
        let [_, _, users, width] = input.dims()?;
        input.has_dims(&[1.into(), 1.into(), users, width])?;
        let users = slice_size.unwrap_or(users).value;
        let head_size = width.divided("head size", self.all())?.value;
        Ok([self.query, self.key, self.key].map(|heads| [1, users, heads.value, head_size]))
    }
}
