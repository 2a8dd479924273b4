//! One step of the AdamW optimizer.

use super::binary::{Binary, binary};
use super::elementwise::map;
use super::random::{Noise, round_stochastically};
use crate::error::{Result, ensure};
use crate::tensor::{DType, Dims, Tensor};

/// The settings of one step.
#[derive(Clone, Copy, Debug)]
pub struct AdamW {
    /// The size of the step.
    pub learning_rate: f32,
    /// How much of the first and of the second moment is kept.
    pub betas: [f32; 2],
    /// Each beta to the power of the step number.
    pub beta_powers: [f32; 2],
    /// Added to the root of the second moment.
    pub epsilon: f32,
    /// The share of the parameter that is taken off, before the learning rate applies.
    pub weight_decay: f32,
    /// With this, a bf16 parameter is rounded stochastically.
    pub rounding: Option<Noise>,
}

/// What a step updates.
#[derive(Debug)]
pub struct Trained<'a> {
    /// What is being learnt.
    pub parameter: &'a mut Tensor,
    /// The moving average of the gradient.
    pub mean: &'a mut Tensor,
    /// The moving average of its square.
    pub mean_square: &'a mut Tensor,
    /// The largest mean square so far. If there is one, it stands in for the current one (AMSGrad).
    pub peak_square: Option<&'a mut Tensor>,
}

impl AdamW {
    /// Updates `state` with a `gradient` of the same shape.
    pub fn step(&self, state: Trained<'_>, gradient: &Tensor) -> Result<()> {
        let Trained { parameter, mean, mean_square, peak_square } = state;
        for other in [gradient, mean, mean_square].into_iter().chain(peak_square.as_deref()) {
            let expected = Dims(parameter.shape());
            let found = Dims(other.shape());
            ensure!(other.shape() == parameter.shape(), "the parameter is {expected}, but another operand is {found}");
        }
        let first = moving_average(mean, gradient, self.betas[0], |gradient| gradient)?;
        let mut second = moving_average(mean_square, gradient, self.betas[1], |gradient| gradient * gradient)?;
        *mean = first.cast_on_device(mean.dtype())?;
        *mean_square = second.cast_on_device(mean_square.dtype())?;
        if let Some(peak) = peak_square {
            second = binary(Binary::Maximum, peak, &second, DType::F32)?;
            *peak = second.cast_on_device(peak.dtype())?;
        }
        let updated = map::<f32, 3>([parameter, &first, &second], DType::F32, 8, &|_, [old, first, second], out| {
            for ((out, old), (first, second)) in out.iter_mut().zip(old).zip(first.iter().zip(second)) {
                let spread = (second / (1.0 - self.beta_powers[1])).sqrt() + self.epsilon;
                let direction = first / (1.0 - self.beta_powers[0]) / spread;
                *out = old - self.learning_rate * (direction + self.weight_decay * old);
            }
        })?;
        *parameter = match self.rounding {
            Some(noise) if parameter.dtype() == DType::Bf16 => round_stochastically(&updated, noise)?,
            _ => updated.cast_on_device(parameter.dtype())?,
        };
        Ok(())
    }
}

fn moving_average(old: &Tensor, gradient: &Tensor, beta: f32, term: impl Fn(f32) -> f32 + Sync) -> Result<Tensor> {
    map::<f32, 2>([old, gradient], DType::F32, 2, &|_, [old, gradient], out| {
        for ((out, old), &gradient) in out.iter_mut().zip(old).zip(gradient) {
            *out = beta * old + (1.0 - beta) * term(gradient);
        }
    })
}
