//! Softmax and the normalisations.

use ttnn_ops::ttir::{
    BatchNormInferenceOp, BatchNormTrainingOp, BatchNormTrainingOpAdaptor, DistributedLayerNormOp,
    DistributedRMSNormOp, GroupNormOp, LayerNormOp, RMSNormOp, SoftmaxOp,
};
use ttnn_tensor::compute::channel_norm::{ChannelNorm, Moments, update_running};
use ttnn_tensor::compute::norm::{Kind, Norm};
use ttnn_tensor::tensor::{DType, Tensor, resolve_axis};

use super::layout::Reordering;
use crate::error::{Result, ensure};
use crate::model::{Kernels, ShardRun};
use crate::ops::ttnn::attributes::{axis, count};
use crate::ops::ttnn::norm::{GroupNorm, Softmax, SplitNorm};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<SoftmaxOp>()
        .decode(|op, _| Ok(Softmax::Stable { axis: resolve_axis(op.dimension(), op.input().rank().max(1))? }))
        .per_shard(|softmax, op, run| softmax.run(op.input(), run.dtype()));
    kernels
        .op::<LayerNormOp>()
        .decode(|op, _| Ok(TrailingNorm::new(Kind::Layer, op.epsilon(), op.input(), op.normalized_shape().len())))
        .per_shard(|norm, op, run| norm.run(op.input(), op.weight(), op.bias(), run.dtype()));
    kernels
        .op::<RMSNormOp>()
        .decode(|op, _| Ok(TrailingNorm::new(Kind::Rms, op.epsilon(), op.input(), op.normalized_shape().len())))
        .per_shard(|norm, op, run| norm.run(op.input(), op.weight(), op.bias(), run.dtype()));
    kernels
        .op::<DistributedRMSNormOp>()
        .decode(|op, _| Ok(SplitNorm::new(Kind::Rms, op.epsilon(), op.cluster_axis())))
        .collective(|norm, op, run| norm.run(op.input(), [op.residual(), op.weight(), None], run));
    kernels
        .op::<DistributedLayerNormOp>()
        .decode(|op, _| Ok(SplitNorm::new(Kind::Layer, op.epsilon(), op.cluster_axis())))
        .collective(|norm, op, run| norm.run(op.input(), [op.residual(), op.weight(), op.bias()], run));

    kernels
        .op::<GroupNormOp>()
        .decode(|op, _| {
            let rank = op.input().rank();
            let to_channels_last = Reordering::moving(axis(op.channel_dim(), op.input())?, rank - 1, rank);
            Ok((to_channels_last, GroupNorm { epsilon: op.epsilon(), groups: count("num_groups", op.num_groups())? }))
        })
        .per_shard(|(to_channels_last, norm), op, run| {
            to_channels_last.around(op.input(), |input| norm.run(input, op.weight(), op.bias(), run.dtype()))
        });
    kernels
        .op::<BatchNormInferenceOp>()
        .decode(|op, _| BatchNorm::new(op.operand(), op.dimension(), op.epsilon()))
        .per_shard(|batch, op, run| {
            batch.to_channels_second.around(op.operand(), |input| {
                let moments = Moments::stored(input, Some(op.mean()), Some(op.variance()))?;
                batch.norm(op.scale(), op.offset()).batch(input, &moments, run.dtype())
            })
        });
    kernels
        .op::<BatchNormTrainingOp>()
        .decode(|op, _| Ok((BatchNorm::new(op.operand(), op.dimension(), op.epsilon())?, op.momentum())))
        .per_shard(|(batch, momentum), op, run| train(batch, *momentum, op, run));
}

/// A norm over the last dimensions, taken together.
struct TrailingNorm {
    norm: Norm<'static>,
    /// The input as rows to normalise.
    matrix: [usize; 2],
}

impl TrailingNorm {
    fn new(kind: Kind, epsilon: f32, input: &TensorSpec, dims: usize) -> Self {
        let (outer, inner) = input.shape().split_at(input.rank().saturating_sub(dims));
        Self { norm: Norm::new(kind, epsilon), matrix: [outer.iter().product(), inner.iter().product()] }
    }

    fn run(&self, input: &Tensor, weight: Option<&Tensor>, bias: Option<&Tensor>, dtype: DType) -> Result<Tensor> {
        Norm { weight, bias, ..self.norm }.run(&input.reshape(&self.matrix)?, dtype)?.reshape(input.shape())
    }
}

struct BatchNorm {
    to_channels_second: Reordering,
    epsilon: f32,
}

impl BatchNorm {
    fn new(input: &TensorSpec, channel_dim: i32, epsilon: f32) -> Result<Self> {
        ensure!(input.rank() >= 2, "needs an operand with a batch and channels");
        Ok(Self { to_channels_second: Reordering::moving(axis(channel_dim, input)?, 1, input.rank()), epsilon })
    }

    fn norm<'a>(&self, scale: &'a Tensor, offset: &'a Tensor) -> ChannelNorm<'a> {
        ChannelNorm { epsilon: self.epsilon, weight: Some(scale), bias: Some(offset) }
    }
}

/// The result, and the running mean and variance after this batch.
fn train(
    batch: &BatchNorm,
    momentum: f32,
    op: BatchNormTrainingOpAdaptor<'_, &Tensor>,
    run: &ShardRun<'_>,
) -> Result<[Tensor; 3]> {
    let mut mean = op.running_mean().clone();
    let mut variance = op.running_variance().clone();
    let result = batch.to_channels_second.around(op.operand(), |input| {
        let moments = Moments::of_channels(input)?;
        let means: Vec<_> = moments.iter().map(|channel| channel.mean).collect();
        let variances: Vec<_> = moments.iter().map(|channel| channel.variance).collect();
        update_running(&mut mean, &means, momentum)?;
        update_running(&mut variance, &variances, momentum)?;
        batch.norm(op.scale(), op.offset()).batch(input, &moments, run.dtype())
    })?;
    Ok([result, mean, variance])
}
