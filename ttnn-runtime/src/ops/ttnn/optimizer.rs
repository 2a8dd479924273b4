//! Training steps that update their operands in place.

use ttnn_ops::ttnn::{AdamWOp, AdamWOpAdaptor};

use super::random::noise;
use crate::error::Result;
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::adamw::{AdamW, Trained};
use ttnn_tensor::compute::random::Noise;
use ttnn_tensor::tensor::Tensor;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<AdamWOp>(adamw);
}

fn adamw(op: AdamWOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<()> {
    // The power of beta differs from step to step, so steps do not all round an element the same way.
    let noise = noise(0, run);
    let noise = Noise { stream: noise.stream + u64::from(op.beta2_pow().to_bits()), ..noise };
    let optimizer = AdamW {
        learning_rate: op.lr(),
        betas: [op.beta1(), op.beta2()],
        beta_powers: [op.beta1_pow(), op.beta2_pow()],
        epsilon: op.epsilon(),
        weight_decay: op.weight_decay(),
        rounding: op.stochastic_rounding().then_some(noise),
    };
    let mut peak_square = op.max_exp_avg_sq().map(|peak| run.update(peak)).transpose()?;
    let state = Trained {
        parameter: &mut *run.update(op.param())?,
        mean: &mut *run.update(op.exp_avg())?,
        mean_square: &mut *run.update(op.exp_avg_sq())?,
        peak_square: peak_square.as_deref_mut(),
    };
    optimizer.step(state, op.grad())
}
