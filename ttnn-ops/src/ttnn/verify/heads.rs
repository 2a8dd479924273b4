//! Splitting, joining and rotating heads.

use ttnn_ir::builtin::{FloatKind, FloatType};
use ttnn_ir::{Context, Verify, ensure};

use crate::check::{Checked, Number, Tensor, fields, have_rank, verifier};
use crate::ttcore::Tile;
use crate::ttnn::shapes::Heads;
use crate::ttnn::*;

/// The widest head that the kernel of `rotary_embedding_llama` takes.
const MAX_ROTATED_HEAD_SIZE: i64 = 256;

fn have_shapes(results: [Tensor<'_>; 3], shapes: [[i64; 4]; 3]) -> Checked {
    results.into_iter().zip(shapes).try_for_each(|(result, shape)| result.has_shape(&shape))
}

impl Verify for SplitQueryKeyValueAndSplitHeadsOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input_tensor, kv_input_tensor, num_heads, num_kv_heads, transpose_key, query, key, value);
        let shapes = Heads::new(num_heads, num_kv_heads).split(input_tensor, kv_input_tensor, transpose_key)?;
        have_shapes([query, key, value], shapes)
    }
}

verifier!(NLPCreateQKVHeadsDecodeOp, |input, batch_offset, num_heads, num_kv_heads, slice_size, query, key, value| {
    let are_paired = batch_offset.is_some() == slice_size.is_some();
    ensure!(are_paired, "only one of `batch_offset` and `slice_size` is given, expected both or neither");
    batch_offset.map_or(Ok(()), |offset| offset.element_count()?.equals(1))?;
    have_shapes([query, key, value], Heads::new(num_heads, num_kv_heads).split_decode(input, slice_size)?)
});

verifier!(ConcatenateHeadsOp, |input, result| {
    let [batch, _, positions, width] = shapes::joined_heads(input)?;
    result.has_shape(&[batch, positions, width])?;
    result.same_data_type(input)
});

verifier!(NLPConcatHeadsOp, |input, result| result.has_shape(&shapes::joined_heads(input)?));

verifier!(NLPConcatHeadsDecodeOp, |input, num_heads, result| {
    let [tokens, _, padded_heads, head_size] = input.dims()?;
    num_heads.at_most(padded_heads)?;
    // The device may pad the users to a whole tile.
    let [_, _, users, _] = result.dims()?;
    result.has_dims(&[tokens, 1.into(), users, Number::product("num_heads * head size", &[num_heads, head_size])?])
});

verifier!(RotaryEmbeddingOp, |input, cos_cache, sin_cache, result| {
    have_rank(4, &[input, cos_cache, result])?;
    sin_cache.same_shape(cos_cache)?;
    sin_cache.same_element(cos_cache)
});

verifier!(RotaryEmbeddingLlamaOp, |input, cos_cache, sin_cache, trans_mat, is_decode_mode, result| {
    for tensor in [input, cos_cache, sin_cache, trans_mat] {
        let (ctx, name) = (tensor.ctx, tensor.name);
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
