//! Attention over whole sequences, for one new token, and in training.

mod card;

use ttnn_ops::ttcore::AttentionMaskType;
use ttnn_ops::ttnn::{
    ChunkedScaledDotProductAttentionOp, FlashMlaPrefillOp, IndexerScoreDsaOp, PagedFlashMultiLatentAttentionDecodeOp,
    PagedScaledDotProductAttentionDecodeOp, SDPABackwardOp, SDPAForwardOp, ScaledDotProductAttentionDecodeOp,
    ScaledDotProductAttentionOp,
};
use ttnn_tensor::compute::attention::{Attention, Masking, Reach, indexer_scores};
use ttnn_tensor::compute::rows::{integer, integers};
use ttnn_tensor::tensor::{DType, Dims, Tensor};

use self::card::Operands;
use super::attributes::extents;
use super::cache::paged;
use crate::error::{Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Kernels, OpTypes, Role, Run, ShardRun, extent};
use crate::target::{MeshAxis, TensorSpec};

pub(super) fn register(kernels: &mut Kernels) {
    register_prefill(kernels);
    register_decode(kernels);
    register_training(kernels);
    kernels
        .op::<IndexerScoreDsaOp>()
        .decode(|op, types| Indexer::new(op.query(), op.chunk_start_idx(), op.cluster_axis(), types))
        .on_mesh(|indexer, op, run| indexer.run([op.query(), op.key(), op.weights()], run))
        .card(|_, op, card| card::indexer(op.query(), op.key(), card));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<ScaledDotProductAttentionDecodeOp>(|op, ctx| {
        Role::default().index(op.cur_pos_tensor(ctx), extent(ctx, op.key(ctx), 2))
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
        Role::default()
            .index(Some(op.page_table(ctx)), extent(ctx, op.key(ctx), 0))
            .index(Some(op.chunk_start_idx(ctx)), starts)
    });
}

fn register_prefill(kernels: &mut Kernels) {
    kernels
        .op::<ScaledDotProductAttentionOp>()
        .decode(|op, _| Ok(Scoring::new(op.scale(), op.is_causal(), op.sliding_window_size())))
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value(), op.attention_mask());
            Attention { sinks: op.attention_sink(), ..attention }.run(run.dtype())
        })
        .card(card::whole_sequences);
    kernels
        .op::<FlashMlaPrefillOp>()
        .decode(|op, _| {
            let scoring = Scoring::new(op.scale(), op.is_causal(), None).latent(op.head_dim_v());
            Ok(Scoring { masking: Masking::Scaled, ..scoring })
        })
        .per_shard(|scoring, op, run| {
            scoring.of(op.query(), op.key(), op.value().unwrap_or(op.key()), op.attention_mask()).run(run.dtype())
        })
        .card(|scoring, op, card| {
            card::latent(scoring, Operands::new(op.query(), op.key(), op.value().unwrap_or(op.key())), card)
        });
    kernels
        .op::<ChunkedScaledDotProductAttentionOp>()
        .decode(|op, _| Scoring::chunked(op.scale(), op.query()))
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value(), None);
            run_chunk(attention, op.page_table(), op.chunk_start_idx(), run.dtype())
        })
        .card(|scoring, op, card| card::chunk(scoring, Operands::new(op.query(), op.key(), op.value()), card));
}

fn register_decode(kernels: &mut Kernels) {
    kernels
        .op::<ScaledDotProductAttentionDecodeOp>()
        .decode(|op, _| {
            let scoring = Scoring::new(op.scale(), op.is_causal(), op.sliding_window_size());
            scoring.for_one_token(op.query(), op.attention_mask(), op.cur_pos_tensor())
        })
        .per_shard(|scoring, op, run| {
            let attention = scoring.of(op.query(), op.key(), op.value(), op.attention_mask());
            run_one_token(Attention { sinks: op.attention_sink(), ..attention }, op.cur_pos_tensor(), run.dtype())
        })
        .card(|scoring, op, card| {
            card::one_token(scoring, Operands::new(op.query(), op.key(), op.value()), None, card)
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
        })
        .card(|scoring, op, card| {
            card::one_token(scoring, Operands::new(op.query(), op.key(), op.value()), Some(op.page_table()), card)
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
        })
        .card(|scoring, op, card| {
            card::one_token(
                scoring,
                Operands::new(op.query(), op.key(), op.value().unwrap_or(op.key())),
                Some(op.page_table()),
                card,
            )
        });
}

fn register_training(kernels: &mut Kernels) {
    kernels
        .op::<SDPAForwardOp>()
        .decode(|op, _| Scoring::training(op.mask_type(), op.dropout_probability()))
        .per_shard(|scoring, op, run| {
            run_forward(scoring.of(op.query(), op.key(), op.value(), op.attention_mask()), run)
        })
        .card(|scoring, op, card| card::training(scoring, Operands::new(op.query(), op.key(), op.value()), 2, card));
    kernels
        .op::<SDPABackwardOp>()
        .decode(|op, _| Scoring::training(op.mask_type(), op.dropout_probability()))
        .per_shard(|scoring, op, _| {
            let attention = scoring.of(op.query(), op.key(), op.value(), op.attention_mask());
            attention.backward(op.grad_output(), op.attn_output(), op.intermediates())
        })
        // The scores again, and the gradients of the weights, the query, the key and the value.
        .card(|scoring, op, card| card::training(scoring, Operands::new(op.query(), op.key(), op.value()), 5, card));
}

/// All of an attention but its tensors.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Scoring {
    pub scale: Option<f32>,
    pub reach: Reach,
    pub masking: Masking,
    /// How many leading columns of the values count, if not all.
    pub value_width: Option<usize>,
}

impl Scoring {
    /// A window of 0 is no window.
    pub(in crate::ops) fn new(scale: Option<f32>, is_causal: bool, window: Option<u32>) -> Self {
        let reach = match (is_causal, window) {
            (true, Some(size @ 1..)) => Reach::Trailing(size as usize),
            (true, _) => Reach::Causal,
            (false, Some(size @ 1..)) => Reach::Around(size as usize / 2),
            (false, _) => Reach::All,
        };
        Self { scale, reach, masking: Masking::Added, value_width: None }
    }

    /// For latent attention, whose values may be the leading columns of the keys.
    pub(in crate::ops) fn latent(self, value_width: u32) -> Self {
        Self { value_width: Some(value_width as usize), ..self }
    }

    /// For [`run_chunk`].
    pub(in crate::ops) fn chunked(scale: Option<f32>, query: &TensorSpec) -> Result<Self> {
        extents::<4>("query", query)?;
        Ok(Self::new(scale, true, None))
    }

    pub(in crate::ops) fn training(mask_type: AttentionMaskType, dropout: f32) -> Result<Self> {
        ensure!(dropout == 0.0, Unsupported: "has a 'dropout_probability' of {dropout}, but only 0 is supported");
        Ok(Self { masking: Masking::Keeps, ..Self::new(None, mask_type == AttentionMaskType::Causal, None) })
    }

    /// For [`run_one_token`], whose operands this checks.
    pub(in crate::ops) fn for_one_token(
        self,
        query: &TensorSpec,
        mask: Option<&TensorSpec>,
        positions: Option<&TensorSpec>,
    ) -> Result<Self> {
        match self.reach {
            Reach::All => {}
            Reach::Around(_) => bail!(Unsupported: "has a sliding window, which is supported only in causal decoding"),
            Reach::Causal | Reach::Trailing(_) => {
                ensure!(positions.is_some(), "is causal, but has no 'cur_pos_tensor' to say where each user is");
            }
        }
        let query = query.shape();
        ensure!(matches!(query, [1, _, _, _]), "has a query of {}, expected 1xUSERSxHEADSxWIDTH", Dims(query));
        if let Some(mask) = mask.map(TensorSpec::shape) {
            ensure!(matches!(mask, [_, 1, _, _]), "has a mask of {}, expected USERSx1xHEADSxKEYS", Dims(mask));
        }
        Ok(Self { masking: Masking::Scaled, ..self })
    }

    pub(in crate::ops) fn of<'a>(
        self,
        query: &'a Tensor,
        key: &'a Tensor,
        value: &'a Tensor,
        mask: Option<&'a Tensor>,
    ) -> Attention<'a> {
        let Self { scale, reach, masking, value_width } = self;
        Attention { scale, mask, masking, value_width, ..Attention::new(query, key, value, reach) }
    }
}

/// Runs an attention whose queries begin at position `start` of each user's sequence.
pub(in crate::ops) fn run_chunk(
    attention: Attention<'_>,
    page_table: &Tensor,
    start: &Tensor,
    dtype: DType,
) -> Result<Tensor> {
    let start = integer("chunk_start_idx", start)?;
    ensure!(start >= 0, "has the negative 'chunk_start_idx' {start}");
    let starts = vec![start; attention.query.shape()[0]];
    Attention { page_table: Some(page_table), positions: Some(&starts), ..attention }.run(dtype)
}

/// Runs an attention whose query is `[1, users, heads, width]` and whose mask is `[users, 1, heads, keys]`.
pub(in crate::ops) fn run_one_token(
    attention: Attention<'_>,
    positions: Option<&Tensor>,
    dtype: DType,
) -> Result<Tensor> {
    let positions = match attention.reach {
        Reach::All => None,
        _ => positions.map(integers),
    };
    let [_, users, heads, width] = *attention.query.shape() else { unreachable!("decoding checks the rank") };
    let query = attention.query.reshape(&[users, heads, 1, width])?;
    let by_head = |mask: &Tensor| mask.reshape(&[mask.shape()[0], mask.shape()[2], 1, mask.shape()[3]]);
    let mask = attention.mask.map(by_head).transpose()?;
    let attention = Attention { query: &query, mask: mask.as_ref(), positions: positions.as_deref(), ..attention };
    let result = attention.run(dtype)?;
    result.reshape(&[1, users, heads, result.shape()[3]])
}

/// The result, and the logarithms of the softmax's sums if the op returns those too.
pub(in crate::ops) fn run_forward(attention: Attention<'_>, run: &ShardRun<'_>) -> Result<Vec<Tensor>> {
    let mut results = vec![attention.run(run.dtype())?];
    if let Some(spec) = run.results().get(1) {
        results.push(attention.log_sums(spec.shape().last().map_or(1, |&width| width), spec.dtype())?);
    }
    Ok(results)
}

/// The scores by which sparse attention chooses its keys.
pub(in crate::ops) struct Indexer {
    /// The position of the first chip's first query.
    start: usize,
    queries_per_chip: usize,
    /// The chips along it, or else all of them, hold one piece of the queries after another.
    axis: Option<MeshAxis>,
}

impl Indexer {
    pub(in crate::ops) fn new(query: &TensorSpec, start: u32, axis: Option<u32>, types: &OpTypes<'_>) -> Result<Self> {
        let axis = axis.map(MeshAxis);
        if let Some(axis) = axis {
            types.mesh().extent(axis)?;
        }
        let [_, _, queries_per_chip, _] = extents("query", query)?;
        Ok(Self { start: start as usize, queries_per_chip, axis })
    }

    /// `operands` are the query, the key and the weights.
    pub(in crate::ops) fn run(&self, operands: [&MeshTensor; 3], run: &Run<'_>) -> Result<MeshTensor> {
        let mesh = run.mesh();
        let dtype = run.dtype();
        run.map_chips(&operands, run.shape(), dtype, |chip, shards| {
            let piece = self.axis.map_or(chip, |axis| mesh.position(chip, axis));
            indexer_scores(shards[0], shards[1], shards[2], self.start + piece * self.queries_per_chip, dtype)
        })
    }
}
