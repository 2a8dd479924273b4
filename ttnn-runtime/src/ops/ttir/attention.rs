//! Attention, and the ops that split and join its heads.

use ttnn_ops::ttcore::AttentionMaskType;
use ttnn_ops::ttir::{
    ChunkedScaledDotProductAttentionOp, ConcatenateHeadsOp, PagedFlashMultiLatentAttentionDecodeOp,
    PagedScaledDotProductAttentionDecodeOp, SDPABackwardOp, SDPAForwardOp, ScaledDotProductAttentionDecodeOp,
    ScaledDotProductAttentionOp, SplitQueryKeyValueAndSplitHeadsOp,
};
use ttnn_tensor::compute::attention::{Attention, Masking};
use ttnn_tensor::compute::binary::{Binary, binary};
use ttnn_tensor::compute::heads::join;
use ttnn_tensor::{DType, Tensor};

use crate::error::Result;
use crate::model::{Kernels, Role, extent};
use crate::ops::ttnn::attention::{Scoring, run_chunk, run_forward, run_one_token};
use crate::ops::ttnn::cache::paged;
use crate::ops::ttnn::heads::SequenceSplit;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<ScaledDotProductAttentionOp>()
        .decode(|op, _| Ok(Scoring::new(op.scale(), op.is_causal(), op.sliding_window_size())))
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value(), op.attention_mask());
            let sinks = op.attention_sink().map(|logits| before_scaling(logits, &attention)).transpose()?;
            Attention { sinks: sinks.as_ref(), ..attention }.run(run.dtype())
        });
    kernels
        .op::<ChunkedScaledDotProductAttentionOp>()
        .decode(|op, _| Scoring::chunked(op.scale(), op.query()))
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value(), None);
            run_chunk(attention, op.page_table(), op.chunk_start_idx(), run.dtype())
        });
    register_decode(kernels);
    register_training(kernels);

    kernels
        .op::<SplitQueryKeyValueAndSplitHeadsOp>()
        .decode(|op, _| Ok(SequenceSplit::new(op.num_heads(), op.num_kv_heads(), op.transpose_key())))
        .per_shard(|split, op, _| split.run(op.input_tensor(), op.kv_input_tensor()));
    kernels.add_per_shard::<ConcatenateHeadsOp>(|op, run| join(op.input())?.reshape(run.shape()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<ScaledDotProductAttentionDecodeOp>(|op, ctx| {
        Role::default().index(Some(op.cur_pos_tensor(ctx)), extent(ctx, op.key(ctx), 2))
    });
    kernels.role::<PagedScaledDotProductAttentionDecodeOp>(|op, ctx| {
        paged(ctx, op.key(ctx), op.page_table(ctx), op.cur_pos_tensor(ctx))
    });
    kernels.role::<PagedFlashMultiLatentAttentionDecodeOp>(|op, ctx| {
        paged(ctx, op.key(ctx), op.page_table(ctx), op.cur_pos_tensor(ctx))
    });
    kernels.role::<ChunkedScaledDotProductAttentionOp>(|op, ctx| {
        let positions = extent(ctx, op.page_table(ctx), -1).saturating_mul(extent(ctx, op.key(ctx), 2));
        let starts = positions - extent(ctx, op.query(ctx), 2) + 1;
        paged(ctx, op.key(ctx), op.page_table(ctx), None).index(Some(op.chunk_start_idx(ctx)), starts)
    });
}

fn register_decode(kernels: &mut Kernels) {
    kernels
        .op::<ScaledDotProductAttentionDecodeOp>()
        .decode(|op, _| {
            let scoring = Scoring::new(op.scale(), op.is_causal(), None);
            scoring.for_one_token(op.query(), op.attention_mask(), Some(op.cur_pos_tensor()))
        })
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value(), op.attention_mask());
            run_one_token(Attention { sinks: op.attention_sink(), ..attention }, Some(op.cur_pos_tensor()), run.dtype())
        });
    kernels
        .op::<PagedScaledDotProductAttentionDecodeOp>()
        .decode(|op, _| {
            let scoring = Scoring::new(op.scale(), op.is_causal(), op.sliding_window_size());
            scoring.for_one_token(op.query(), op.attention_mask(), op.cur_pos_tensor())
        })
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value(), op.attention_mask());
            let paged = Attention { page_table: Some(op.page_table()), sinks: op.attention_sink(), ..attention };
            run_one_token(paged, op.cur_pos_tensor(), run.dtype())
        });
    kernels
        .op::<PagedFlashMultiLatentAttentionDecodeOp>()
        .decode(|op, _| {
            let scoring = Scoring::new(op.scale(), op.is_causal(), None).latent(op.head_dim_v());
            scoring.for_one_token(op.query(), op.attention_mask(), op.cur_pos_tensor())
        })
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value().unwrap_or(op.key()), op.attention_mask());
            let paged = Attention { page_table: Some(op.page_table()), sinks: op.attention_sink(), ..attention };
            run_one_token(paged, op.cur_pos_tensor(), run.dtype())
        });
}

fn register_training(kernels: &mut Kernels) {
    kernels.op::<SDPAForwardOp>().decode(|op, _| training(op.mask_type(), op.dropout_probability())).per_shard(
        |scoring, op, run| run_forward(scoring.of(op.query(), op.key(), op.value(), op.attention_mask()), run),
    );
    kernels.op::<SDPABackwardOp>().decode(|op, _| training(op.mask_type(), op.dropout_probability())).per_shard(
        |scoring, op, _| {
            let attention = scoring.of(op.query(), op.key(), op.value(), op.attention_mask());
            attention.backward(op.grad_output(), op.attn_output(), op.intermediates())
        },
    );
}

/// tt-mlir documents the mask as added, where the library's kernel reads it as keep or drop.
fn training(mask_type: AttentionMaskType, dropout: f32) -> Result<Scoring> {
    Ok(Scoring { masking: Masking::Added, ..Scoring::training(mask_type, dropout)? })
}

/// The sinks that `attention` turns into `logits`: it scales them, as the library does, and in TTIR they are not scaled.
fn before_scaling(logits: &Tensor, attention: &Attention<'_>) -> Result<Tensor> {
    let width = attention.query.shape().last().map_or(1, |&width| width);
    let scale = attention.scale.unwrap_or((width as f32).sqrt().recip());
    binary(Binary::Divide, logits, &Tensor::from_slice(&[], &[scale])?, DType::F32)
}
