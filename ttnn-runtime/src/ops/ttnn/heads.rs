//! Ops that split and join the heads of attention, and that encode positions in them.

use ttnn_ops::ttnn::{
    ConcatenateHeadsOp, NLPConcatHeadsDecodeOp, NLPConcatHeadsOp, NLPCreateQKVHeadsDecodeOp, RotaryEmbeddingLlamaOp,
    RotaryEmbeddingOp, SplitQueryKeyValueAndSplitHeadsOp,
};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::heads::{Heads, join, join_decoded};
use ttnn_tensor::compute::movement::narrow;
use ttnn_tensor::compute::rotary::Rotary;
use ttnn_tensor::compute::rows::{in_range, integer};

use super::attributes::extents;
use crate::error::{Result, ensure};
use crate::model::Kernels;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<SplitQueryKeyValueAndSplitHeadsOp>()
        .decode(|op, _| Ok(SequenceSplit::new(op.num_heads(), op.num_kv_heads(), op.transpose_key())))
        .per_shard(|split, op, _| split.run(op.input_tensor(), op.kv_input_tensor()));
    kernels
        .op::<NLPCreateQKVHeadsDecodeOp>()
        .decode(|op, _| {
            let [_, _, users, hidden] = extents("input", op.input())?;
            let slice = op.slice_size().map(|size| size as usize);
            Ok(TokenSplit { heads: heads(op.num_heads(), op.num_kv_heads()), users, hidden, slice })
        })
        .per_shard(|split, op, _| split.run(op.input(), op.batch_offset()));
    kernels.add_per_shard::<ConcatenateHeadsOp>(|op, _| join(op.input()));
    kernels.add_per_shard::<NLPConcatHeadsOp>(|op, _| join(op.input()));
    kernels
        .op::<NLPConcatHeadsDecodeOp>()
        .decode(|op, _| Ok(op.num_heads() as usize))
        .per_shard(|&heads, op, run| join_decoded(op.input(), heads, run.shape()[2]));

    kernels.op::<RotaryEmbeddingOp>().decode(|op, _| Ok(op.token_index().map(|index| index as usize))).per_shard(
        |&position, op, run| {
            let rotary = Rotary { cos: op.cos_cache(), sin: op.sin_cache(), position };
            rotary.by_halves(op.input(), run.shape()[2], run.dtype())
        },
    );
    // In decoding, the rows are the heads of one user, and they all take the first row of that user's tables.
    kernels.op::<RotaryEmbeddingLlamaOp>().decode(|op, _| Ok(op.is_decode_mode().then_some(0))).per_shard(
        |&position, op, run| {
            let rotary = Rotary { cos: op.cos_cache(), sin: op.sin_cache(), position };
            rotary.by_matrix(op.input(), op.trans_mat(), run.dtype())
        },
    );
}

fn heads(query: u32, key_value: Option<u32>) -> Heads {
    Heads { query: query as usize, key_value: key_value.unwrap_or(query) as usize }
}

/// Splits whole sequences into query, key and value heads.
pub(in crate::ops) struct SequenceSplit {
    heads: Heads,
    transpose_key: bool,
}

impl SequenceSplit {
    pub(in crate::ops) fn new(query_heads: u32, key_value_heads: Option<u32>, transpose_key: bool) -> Self {
        Self { heads: heads(query_heads, key_value_heads), transpose_key }
    }

    pub(in crate::ops) fn run(&self, input: &Tensor, keys_and_values: Option<&Tensor>) -> Result<[Tensor; 3]> {
        self.heads.split_sequence(input, keys_and_values, self.transpose_key)
    }
}

/// Splits one token of each user into query, key and value heads.
struct TokenSplit {
    heads: Heads,
    users: usize,
    hidden: usize,
    /// How many users to take, if the op is told the first.
    slice: Option<usize>,
}

impl TokenSplit {
    fn run(&self, input: &Tensor, first_user: Option<&Tensor>) -> Result<[Tensor; 3]> {
        let users = self.users;
        let mut input = input.reshape(&[1, users, self.hidden])?;
        if let (Some(first), Some(size)) = (first_user, self.slice) {
            let first = in_range("user", integer("batch_offset", first)?, users)?;
            ensure!(first + size <= users, "takes {size} users from user {first} on, but there are {users}");
            input = narrow(&input, 1, first..first + size)?;
        }
        self.heads.split(&input)
    }
}
