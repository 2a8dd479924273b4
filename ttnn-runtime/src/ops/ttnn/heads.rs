//! Ops that split and join the heads of attention, and that encode positions in them.

use ttnn_ops::ttnn::{
    ConcatenateHeadsOp, NLPConcatHeadsDecodeOp, NLPConcatHeadsOp, NLPCreateQKVHeadsDecodeOp,
    NLPCreateQKVHeadsDecodeOpAdaptor, RotaryEmbeddingLlamaOp, RotaryEmbeddingOp, SplitQueryKeyValueAndSplitHeadsOp,
};

use super::attributes::with_declared_ones;
use crate::error::{Result, ensure};
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::heads::{Heads, join, join_decoded};
use ttnn_tensor::compute::movement::narrow;
use ttnn_tensor::compute::rotary::Rotary;
use ttnn_tensor::compute::rows::{extents, in_range, integer};
use ttnn_tensor::tensor::Tensor;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<SplitQueryKeyValueAndSplitHeadsOp>(|op, _| {
        let heads = heads(op.num_heads(), op.num_kv_heads());
        heads.split_sequence(op.input_tensor(), op.kv_input_tensor(), op.transpose_key())
    });
    kernels.add_per_shard::<NLPCreateQKVHeadsDecodeOp>(split_decoded);
    kernels.add_per_shard::<ConcatenateHeadsOp>(|op, _| join(op.input()));
    kernels.add_per_shard::<NLPConcatHeadsOp>(|op, run| with_declared_ones(join(op.input())?, run));
    kernels.add_per_shard::<NLPConcatHeadsDecodeOp>(|op, run| {
        join_decoded(op.input(), op.num_heads() as usize, run.shape()[2])
    });

    kernels.add_per_shard::<RotaryEmbeddingOp>(|op, run| {
        let position = op.token_index().map(|index| index as usize);
        Rotary { cos: op.cos_cache(), sin: op.sin_cache(), position }.by_halves(op.input(), run.shape()[2], run.dtype())
    });
    // In decoding, the rows are the heads of one user, and they all take the first row of that user's tables.
    kernels.add_per_shard::<RotaryEmbeddingLlamaOp>(|op, run| {
        let rotary = Rotary { cos: op.cos_cache(), sin: op.sin_cache(), position: op.is_decode_mode().then_some(0) };
        rotary.by_matrix(op.input(), op.trans_mat(), run.dtype())
    });
}

fn heads(query: u32, key_value: Option<u32>) -> Heads {
    Heads { query: query as usize, key_value: key_value.unwrap_or(query) as usize }
}

fn split_decoded(op: NLPCreateQKVHeadsDecodeOpAdaptor<'_, &Tensor>, _: &ShardRun<'_>) -> Result<[Tensor; 3]> {
    let [_, _, users, hidden] = extents("input", op.input())?;
    let mut input = op.input().reshape(&[1, users, hidden])?;
    if let (Some(offset), Some(size)) = (op.batch_offset(), op.slice_size()) {
        let first = in_range("user", integer("batch_offset", offset)?, users)?;
        let end = first + size as usize;
        ensure!(end <= users, "takes {size} users from user {first} on, but there are {users}");
        input = narrow(&input, 1, first..end)?;
    }
    heads(op.num_heads(), op.num_kv_heads()).split(&input)
}
