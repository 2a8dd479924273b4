//! Softmax and the normalisations.

mod rows;
mod softmax;

use ttnn_ops::ttnn::{
    BatchNormInferenceOp, BatchNormTrainingOp, DistributedLayerNormOp, DistributedRMSNormOp, DitRMSNormUnaryFusedOp,
    GroupNormOp, LayerNormOp, LayerNormPostAllGatherOp, LayerNormPreAllGatherOp, RMSNormOp, RMSNormPreAllGatherOp,
    SoftmaxOp,
};
use ttnn_tensor::compute::binary::{Binary, binary};
use ttnn_tensor::compute::channel_norm::{ChannelNorm, Moments, update_running};
use ttnn_tensor::compute::norm::{Gathered, Kind, Norm, centred_statistics, statistics};
use ttnn_tensor::compute::softmax::{softmax, unstable_softmax};
use ttnn_tensor::tensor::{DType, Tensor, resolve_axis};

use self::rows::norm_rule;
use self::softmax::softmax_rule;
use super::activation::named;
use super::attributes::count;
use crate::error::Result;
use crate::mesh::MeshTensor;
use crate::model::{Kernels, Run, ShardRun};
use crate::target::MeshAxis;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<SoftmaxOp>()
        .decode(|op, _| {
            let rank = op.input().rank().max(1);
            let axis = resolve_axis(op.dimension(), rank)?;
            // Only the library's kernel for the rows of up to four dimensions heeds `numericStable`.
            let is_unstable = !op.numeric_stable() && axis == rank - 1 && rank <= 4;
            Ok(if is_unstable { Softmax::UnstableRows } else { Softmax::Stable { axis } })
        })
        .per_shard(|softmax, op, run| softmax.run(op.input(), run.dtype()))
        .card(|softmax, op, card| match *softmax {
            Softmax::Stable { axis } => softmax_rule(card, axis, true),
            Softmax::UnstableRows => softmax_rule(card, op.input().rank().saturating_sub(1), false),
        });
    register_row_norms(kernels);
    register_split_row_norms(kernels);
    register_channel_norms(kernels);
}

fn register_row_norms(kernels: &mut Kernels) {
    kernels
        .op::<LayerNormOp>()
        .decode(|op, _| Ok(Norm::new(Kind::Layer, op.epsilon())))
        .per_shard(|&norm, op, run| Norm { weight: op.weight(), bias: op.bias(), ..norm }.run(op.input(), run.dtype()))
        .card(|norm, op, card| norm_rule(card, norm.kind, op.weight(), op.bias()));
    kernels
        .op::<RMSNormOp>()
        .decode(|op, _| Ok(Norm::new(Kind::Rms, op.epsilon())))
        .per_shard(|&norm, op, run| Norm { weight: op.weight(), bias: op.bias(), ..norm }.run(op.input(), run.dtype()))
        .card(|norm, op, card| norm_rule(card, norm.kind, op.weight(), op.bias()));
    kernels
        .op::<DitRMSNormUnaryFusedOp>()
        .decode(|op, _| {
            let activation = op.activation().map(named).transpose()?;
            Ok(Norm { activation, ..Norm::new(Kind::Rms, op.epsilon()) })
        })
        .per_shard(|&norm, op, run| {
            let norm = Norm { weight: op.weight(), bias: op.bias(), residual: op.residual_input(), ..norm };
            norm.run(op.input(), run.dtype())
        });
}

/// Norms of rows that are split among chips.
fn register_split_row_norms(kernels: &mut Kernels) {
    kernels.add_per_shard::<RMSNormPreAllGatherOp>(|op, run| {
        statistics(Kind::Rms, op.input(), op.residual(), run.dtype())
    });
    kernels.add_per_shard::<LayerNormPreAllGatherOp>(|op, run| {
        statistics(Kind::Layer, op.input(), op.residual_input(), run.dtype())
    });
    kernels.op::<LayerNormPostAllGatherOp>().decode(|op, _| Ok(Norm::new(Kind::Layer, op.epsilon()))).per_shard(
        |&norm, op, run| {
            let gathered = Some(Gathered::Sums(op.stats()));
            Norm { weight: op.weight(), bias: op.bias(), gathered, ..norm }.run(op.input(), run.dtype())
        },
    );
    kernels
        .op::<DistributedRMSNormOp>()
        .decode(|op, _| Ok(SplitNorm::new(Kind::Rms, op.epsilon(), op.cluster_axis())))
        .collective(|norm, op, run| {
            let Some(residual) = op.residual() else { return norm.run(op.input(), [None, op.weight(), None], run) };
            // The library's kernel leaves the sum in the residual's buffer.
            let mut residual = run.update(residual)?;
            let dtype = residual.dtype();
            let add = |shards: &[&Tensor]| binary(Binary::Add, shards[0], shards[1], dtype);
            *residual = run.map(&[op.input(), &residual], op.input().shape(), dtype, add)?;
            norm.run(&residual, [None, op.weight(), None], run)
        });
    kernels
        .op::<DistributedLayerNormOp>()
        .decode(|op, _| Ok(SplitNorm::new(Kind::Layer, op.epsilon(), op.cluster_axis())))
        .collective(|norm, op, run| norm.run(op.input(), [op.residual(), op.weight(), op.bias()], run));
}

fn register_channel_norms(kernels: &mut Kernels) {
    // `input_mask` only tells the device which columns of a tile belong to a group.
    kernels
        .op::<GroupNormOp>()
        .decode(|op, _| Ok(GroupNorm { epsilon: op.epsilon(), groups: count("num_groups", op.num_groups())? }))
        .per_shard(|norm, op, run| norm.run(op.input(), op.weight(), op.bias(), run.dtype()));
    kernels.op::<BatchNormInferenceOp>().decode(|op, _| Ok(op.epsilon())).per_shard(|&epsilon, op, run| {
        let moments = Moments::stored(op.input(), op.running_mean(), op.running_var())?;
        ChannelNorm { epsilon, weight: op.weight(), bias: op.bias() }.batch(op.input(), &moments, run.dtype())
    });
    kernels
        .op::<BatchNormTrainingOp>()
        .decode(|op, _| Ok(BatchTraining { epsilon: op.epsilon(), momentum: op.momentum() }))
        .per_shard(|training, op, run| {
            let moments = Moments::of_channels(op.input())?;
            let norm = ChannelNorm { epsilon: training.epsilon, weight: op.weight(), bias: op.bias() };
            let result = norm.batch(op.input(), &moments, run.dtype())?;
            training.update(&moments, op.running_mean(), op.running_var(), run)?;
            Ok(result)
        });
}

pub(in crate::ops) enum Softmax {
    Stable {
        axis: usize,
    },
    /// Over the last dimension, without subtracting the largest element first.
    UnstableRows,
}

impl Softmax {
    pub(in crate::ops) fn run(&self, input: &Tensor, dtype: DType) -> Result<Tensor> {
        match *self {
            Self::Stable { axis } => softmax(input, axis, dtype),
            Self::UnstableRows => unstable_softmax(input, dtype),
        }
    }
}

/// A norm of rows that are split along a mesh axis.
pub(in crate::ops) struct SplitNorm {
    norm: Norm<'static>,
    axis: MeshAxis,
}

impl SplitNorm {
    pub(in crate::ops) fn new(kind: Kind, epsilon: f32, axis: u32) -> Self {
        Self { norm: Norm::new(kind, epsilon), axis: MeshAxis(axis) }
    }

    /// `optional` has the residual, the weight and the bias.
    pub(in crate::ops) fn run(
        &self,
        input: &MeshTensor,
        optional: [Option<&MeshTensor>; 3],
        run: &Run<'_>,
    ) -> Result<MeshTensor> {
        let kind = self.norm.kind;
        let [residual, ..] = optional;
        let summed: Vec<_> = [input].into_iter().chain(residual).collect();
        let own = run.map(&summed, &kind.statistics_shape(input.shape()), DType::F32, |shards| {
            centred_statistics(kind, shards[0], shards.get(1).copied())
        })?;
        let gathered = run.all_gather(&own, -1, self.axis)?;

        let operands: Vec<_> = [input, &gathered].into_iter().chain(optional.into_iter().flatten()).collect();
        let dtype = run.dtype();
        run.map(&operands, input.shape(), dtype, |shards| {
            let mut given = shards[2..].iter().copied();
            let [residual, weight, bias] = optional.map(|operand| operand.and_then(|_| given.next()));
            let gathered = Some(Gathered::Centred(shards[1]));
            Norm { residual, weight, bias, gathered, ..self.norm }.run(shards[0], dtype)
        })
    }
}

pub(in crate::ops) struct GroupNorm {
    pub epsilon: f32,
    pub groups: usize,
}

impl GroupNorm {
    /// The channels of `input` come last.
    pub(in crate::ops) fn run(
        &self,
        input: &Tensor,
        weight: Option<&Tensor>,
        bias: Option<&Tensor>,
        dtype: DType,
    ) -> Result<Tensor> {
        ChannelNorm { epsilon: self.epsilon, weight, bias }.group(input, self.groups, dtype)
    }
}

struct BatchTraining {
    epsilon: f32,
    momentum: f32,
}

impl BatchTraining {
    /// Moves the running statistics towards those of this batch.
    fn update(
        &self,
        moments: &[Moments],
        mean: Option<&Tensor>,
        variance: Option<&Tensor>,
        run: &ShardRun<'_>,
    ) -> Result<()> {
        if let Some(mean) = mean {
            let latest: Vec<_> = moments.iter().map(|channel| channel.mean).collect();
            update_running(&mut *run.update(mean)?, &latest, self.momentum)?;
        }
        if let Some(variance) = variance {
            let latest: Vec<_> = moments.iter().map(|channel| channel.variance).collect();
            update_running(&mut *run.update(variance)?, &latest, self.momentum)?;
        }
        Ok(())
    }
}
