//! Training steps that update their operands in place.

use ttnn_ops::ttnn::{AdamWOp, AdamWOpAdaptor};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::adamw::{AdamW, Trained};

use super::random::Seed;
use crate::error::Result;
use crate::model::{Kernels, OpTypes, ShardRun};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.op::<AdamWOp>().decode(decode).per_shard(adamw);
}

pub(in crate::ops) struct Optimizer {
    pub adamw: AdamW,
    pub rounds_stochastically: bool,
}

impl Optimizer {
    pub(in crate::ops) fn step(&self, state: Trained<'_>, gradient: &Tensor, run: &ShardRun<'_>) -> Result<()> {
        let rounding = self.rounds_stochastically.then(|| Seed::OfRun.noise(run));
        AdamW { rounding, ..self.adamw }.step(state, gradient)
    }
}

fn decode(op: AdamWOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Optimizer> {
    let adamw = AdamW {
        learning_rate: op.lr(),
        betas: [op.beta1(), op.beta2()],
        beta_powers: [op.beta1_pow(), op.beta2_pow()],
        epsilon: op.epsilon(),
        weight_decay: op.weight_decay(),
        rounding: None,
    };
    Ok(Optimizer { adamw, rounds_stochastically: op.stochastic_rounding() })
}

fn adamw(optimizer: &Optimizer, op: AdamWOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<()> {
    let mut peak_square = op.max_exp_avg_sq().map(|peak| run.update(peak)).transpose()?;
    let state = Trained {
        parameter: &mut *run.update(op.param())?,
        mean: &mut *run.update(op.exp_avg())?,
        mean_square: &mut *run.update(op.exp_avg_sq())?,
        peak_square: peak_square.as_deref_mut(),
    };
    optimizer.step(state, op.grad(), run)
}
