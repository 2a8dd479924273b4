//! Softmax and the normalisations.

use ttnn_ops::ttnn::{
    BatchNormInferenceOp, BatchNormTrainingOp, BatchNormTrainingOpAdaptor, DistributedLayerNormOp,
    DistributedRMSNormOp, DitRMSNormUnaryFusedOp, GroupNormOp, LayerNormOp, LayerNormPostAllGatherOp,
    LayerNormPreAllGatherOp, RMSNormOp, RMSNormPreAllGatherOp, SoftmaxOp,
};

use super::attributes::count;
use super::unary::named;
use crate::error::{Result, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Kernels, Run, ShardRun};
use crate::target::MeshAxis;
use ttnn_tensor::compute::binary::{Binary, binary};
use ttnn_tensor::compute::channel_norm::{ChannelNorm, Moments, update_running};
use ttnn_tensor::compute::norm::{Gathered, Kind, Norm, centred_statistics, statistics};
use ttnn_tensor::compute::softmax::{softmax, unstable_softmax};
use ttnn_tensor::tensor::{DType, Dims, Tensor, resolve_axis};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<SoftmaxOp>(|op, run| {
        let rank = op.input().rank().max(1);
        let axis = resolve_axis(op.dimension(), rank)?;
        // Only the library's kernel for the rows of up to four dimensions heeds `numericStable`.
        if !op.numeric_stable() && axis == rank - 1 && rank <= 4 {
            return unstable_softmax(op.input(), run.dtype());
        }
        softmax(op.input(), axis, run.dtype())
    });

    macro_rules! affine {
        ($kind:ident, $op:ident) => {
            Norm { weight: $op.weight(), bias: $op.bias(), ..Norm::new(Kind::$kind, $op.epsilon()) }
        };
    }
    kernels.add_per_shard::<LayerNormOp>(|op, run| affine!(Layer, op).run(op.input(), run.dtype()));
    kernels.add_per_shard::<RMSNormOp>(|op, run| affine!(Rms, op).run(op.input(), run.dtype()));
    kernels.add_per_shard::<DitRMSNormUnaryFusedOp>(|op, run| {
        let (residual, activation) = (op.residual_input(), op.activation().map(named).transpose()?);
        Norm { residual, activation, ..affine!(Rms, op) }.run(op.input(), run.dtype())
    });

    kernels.add_per_shard::<RMSNormPreAllGatherOp>(|op, run| {
        statistics(Kind::Rms, op.input(), op.residual(), run.dtype())
    });
    kernels.add_per_shard::<LayerNormPreAllGatherOp>(|op, run| {
        statistics(Kind::Layer, op.input(), op.residual_input(), run.dtype())
    });
    kernels.add_per_shard::<LayerNormPostAllGatherOp>(|op, run| {
        Norm { gathered: Some(Gathered::Sums(op.stats())), ..affine!(Layer, op) }.run(op.input(), run.dtype())
    });
    kernels.add::<DistributedRMSNormOp>(|op, run| {
        let norm = Norm::new(Kind::Rms, op.epsilon());
        let axis = MeshAxis(op.cluster_axis());
        let Some(residual) = op.residual() else {
            return across_chips(norm, op.input(), [None, op.weight(), None], axis, run);
        };
        // The library's kernel leaves the sum in the residual's buffer.
        let mut residual = run.update(residual)?;
        let shape = op.input().shape();
        ensure!(
            residual.shape() == shape,
            "the residual is {}, but the input is {}",
            Dims(residual.shape()),
            Dims(shape)
        );
        let dtype = residual.dtype();
        *residual =
            run.map(&[op.input(), &residual], shape, dtype, |shards| binary(Binary::Add, shards[0], shards[1], dtype))?;
        across_chips(norm, &residual, [None, op.weight(), None], axis, run)
    });
    kernels.add::<DistributedLayerNormOp>(|op, run| {
        let norm = Norm::new(Kind::Layer, op.epsilon());
        across_chips(norm, op.input(), [op.residual(), op.weight(), op.bias()], MeshAxis(op.cluster_axis()), run)
    });

    // `input_mask` only tells the device which columns of a tile belong to a group.
    kernels.add_per_shard::<GroupNormOp>(|op, run| {
        let norm = ChannelNorm { epsilon: op.epsilon(), weight: op.weight(), bias: op.bias() };
        norm.group(op.input(), count("num_groups", op.num_groups())?, run.dtype())
    });
    kernels.add_per_shard::<BatchNormInferenceOp>(|op, run| {
        let norm = ChannelNorm { epsilon: op.epsilon(), weight: op.weight(), bias: op.bias() };
        norm.batch(op.input(), &Moments::stored(op.input(), op.running_mean(), op.running_var())?, run.dtype())
    });
    kernels.add_per_shard::<BatchNormTrainingOp>(batch_norm_training);
}

/// Normalises rows that are split along `axis`. `optional` has the residual, the weight and the bias.
fn across_chips(
    norm: Norm<'_>,
    input: &MeshTensor,
    optional: [Option<&MeshTensor>; 3],
    axis: MeshAxis,
    run: &Run<'_>,
) -> Result<MeshTensor> {
    let summed: Vec<_> = [input].into_iter().chain(optional[0]).collect();
    let own = run.map(&summed, &norm.kind.statistics_shape(input.shape()), DType::F32, |shards| {
        centred_statistics(norm.kind, shards[0], shards.get(1).copied())
    })?;
    let gathered = run.all_gather(&own, -1, axis)?;
    let operands: Vec<_> = [input, &gathered].into_iter().chain(optional.into_iter().flatten()).collect();
    let dtype = run.dtype();
    run.map(&operands, input.shape(), dtype, |shards| {
        let mut given = shards[2..].iter().copied();
        let [residual, weight, bias] = optional.map(|operand| operand.and_then(|_| given.next()));
        Norm { residual, weight, bias, gathered: Some(Gathered::Centred(shards[1])), ..norm }.run(shards[0], dtype)
    })
}

fn batch_norm_training(op: BatchNormTrainingOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Tensor> {
    let moments = Moments::of_channels(op.input())?;
    let norm = ChannelNorm { epsilon: op.epsilon(), weight: op.weight(), bias: op.bias() };
    let result = norm.batch(op.input(), &moments, run.dtype())?;
    let (means, variances): (Vec<_>, Vec<_>) = moments.iter().map(|moments| (moments.mean, moments.variance)).unzip();
    for (running, latest) in [(op.running_mean(), means), (op.running_var(), variances)] {
        if let Some(running) = running {
            update_running(&mut *run.update(running)?, &latest, op.momentum())?;
        }
    }
    Ok(result)
}
