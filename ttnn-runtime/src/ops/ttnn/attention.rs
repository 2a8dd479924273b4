//! Attention over whole sequences, for one new token, and in training.

use ttnn_ops::ttcore::AttentionMaskType;
use ttnn_ops::ttnn::{
    ChunkedScaledDotProductAttentionOp, FlashMlaPrefillOp, IndexerScoreDsaOp, IndexerScoreDsaOpAdaptor,
    PagedFlashMultiLatentAttentionDecodeOp, PagedScaledDotProductAttentionDecodeOp, SDPABackwardOp, SDPAForwardOp,
    ScaledDotProductAttentionDecodeOp, ScaledDotProductAttentionOp,
};

use crate::error::{Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Kernels, Run, ShardRun};
use crate::target::MeshAxis;
use ttnn_tensor::compute::attention::{Attention, Masking, Reach, indexer_scores};
use ttnn_tensor::compute::rows::{extents, integer, integers};
use ttnn_tensor::tensor::{Dims, Tensor};

pub(super) fn register(kernels: &mut Kernels) {
    macro_rules! masked {
        ($op:ident, $value:expr, $window:expr) => {
            Attention {
                scale: $op.scale(),
                mask: $op.attention_mask(),
                ..Attention::new($op.query(), $op.key(), $value, reach($op.is_causal(), $window))
            }
        };
    }
    kernels.add_per_shard::<ScaledDotProductAttentionOp>(|op, run| {
        Attention { sinks: op.attention_sink(), ..masked!(op, op.value(), op.sliding_window_size()) }.run(run.dtype())
    });
    kernels.add_per_shard::<FlashMlaPrefillOp>(|op, run| {
        let value_width = Some(op.head_dim_v() as usize);
        Attention { value_width, masking: Masking::Scaled, ..masked!(op, op.value().unwrap_or(op.key()), None) }
            .run(run.dtype())
    });
    kernels.add_per_shard::<ChunkedScaledDotProductAttentionOp>(|op, run| {
        let start = integer("chunk_start_idx", op.chunk_start_idx())?;
        ensure!(start >= 0, "has the negative 'chunk_start_idx' {start}");
        let [users, ..] = extents::<4>("query", op.query())?;
        let (page_table, starts) = (Some(op.page_table()), vec![start; users]);
        let causal = Attention::new(op.query(), op.key(), op.value(), Reach::Causal);
        Attention { page_table, scale: op.scale(), positions: Some(&starts), ..causal }.run(run.dtype())
    });

    kernels.add_per_shard::<ScaledDotProductAttentionDecodeOp>(|op, run| {
        let attention = masked!(op, op.value(), op.sliding_window_size());
        decode(Attention { sinks: op.attention_sink(), ..attention }, op.cur_pos_tensor(), run)
    });
    kernels.add_per_shard::<PagedScaledDotProductAttentionDecodeOp>(|op, run| {
        let (page_table, sinks) = (Some(op.page_table()), op.attention_sink());
        let attention = masked!(op, op.value(), op.sliding_window_size());
        decode(Attention { page_table, sinks, ..attention }, op.cur_pos_tensor(), run)
    });
    kernels.add_per_shard::<PagedFlashMultiLatentAttentionDecodeOp>(|op, run| {
        let (page_table, sinks) = (Some(op.page_table()), op.attention_sink());
        let (attention, value_width) = (masked!(op, op.value().unwrap_or(op.key()), None), op.head_dim_v() as usize);
        decode(Attention { page_table, sinks, value_width: Some(value_width), ..attention }, op.cur_pos_tensor(), run)
    });

    macro_rules! training {
        ($op:ident) => {{
            let dropout = $op.dropout_probability();
            ensure!(dropout == 0.0, "has a 'dropout_probability' of {dropout}, but only 0 is supported");
            let reach = reach($op.mask_type() == AttentionMaskType::Causal, None);
            let plain = Attention::new($op.query(), $op.key(), $op.value(), reach);
            Attention { mask: $op.attention_mask(), masking: Masking::Keeps, ..plain }
        }};
    }
    kernels.add_per_shard::<SDPAForwardOp>(|op, run| {
        let attention = training!(op);
        let mut results = vec![attention.run(run.dtype())?];
        if let Some(spec) = run.results().get(1) {
            results.push(attention.log_sums(spec.shape().last().map_or(1, |&width| width), spec.dtype())?);
        }
        Ok(results)
    });
    kernels.add_per_shard::<SDPABackwardOp>(|op, _| {
        training!(op).backward(op.grad_output(), op.attn_output(), op.intermediates())
    });
    kernels.add::<IndexerScoreDsaOp>(indexer);
}

/// A window of 0 is no window.
fn reach(is_causal: bool, window: Option<u32>) -> Reach {
    match (is_causal, window) {
        (true, Some(size @ 1..)) => Reach::Trailing(size as usize),
        (true, _) => Reach::Causal,
        (false, Some(size @ 1..)) => Reach::Around(size as usize / 2),
        (false, _) => Reach::All,
    }
}

/// Runs an attention whose query is `[1, users, heads, width]` and whose mask is `[users, 1, heads, keys]`.
fn decode(attention: Attention<'_>, positions: Option<&Tensor>, run: &ShardRun<'_>) -> Result<Tensor> {
    let positions = match (attention.reach, positions) {
        (Reach::All, _) => None,
        (Reach::Around(_), _) => bail!("has a sliding window, which is supported only in causal decoding"),
        (_, Some(positions)) => Some(integers(positions)),
        (_, None) => bail!("is causal, but has no 'cur_pos_tensor' to say where each user is"),
    };
    let &[1, users, heads, width] = attention.query.shape() else {
        bail!("has a query of {}, expected 1xUSERSxHEADSxWIDTH", Dims(attention.query.shape()));
    };
    let by_head = |mask: &Tensor| match *mask.shape() {
        [users, 1, heads, keys] => mask.reshape(&[users, heads, 1, keys]),
        _ => bail!("has a mask of {}, expected USERSx1xHEADSxKEYS", Dims(mask.shape())),
    };
    let (query, mask) =
        (&attention.query.reshape(&[users, heads, 1, width])?, attention.mask.map(by_head).transpose()?);
    let (mask, positions) = (mask.as_ref(), positions.as_deref());
    let result = Attention { query, mask, positions, masking: Masking::Scaled, ..attention }.run(run.dtype())?;
    result.reshape(&[1, users, heads, result.shape()[3]])
}

/// The chips along `cluster_axis`, or else all of them, hold one piece of the queries after another.
fn indexer(op: IndexerScoreDsaOpAdaptor<'_, &MeshTensor>, run: &Run<'_>) -> Result<MeshTensor> {
    let (mesh, axis) = (run.mesh(), op.cluster_axis().map(MeshAxis));
    axis.map(|axis| mesh.extent(axis)).transpose()?;
    let (start, dtype) = (op.chunk_start_idx() as usize, run.dtype());
    run.map_chips(&[op.query(), op.key(), op.weights()], run.shape(), dtype, |chip, shards| {
        let [_, _, queries, _] = extents("query", shards[0])?;
        let piece = axis.map_or(chip, |axis| mesh.position(chip, axis));
        indexer_scores(shards[0], shards[1], shards[2], start + piece * queries, dtype)
    })
}
