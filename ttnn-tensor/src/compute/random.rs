//! Ops that draw random numbers. What an element gets depends only on the seed and on its position.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::elementwise::map;
use crate::error::{Result, ensure};
use crate::parallel::RUN;
use crate::tensor::{DType, Tensor};

/// An endless sequence of numbers that are uniform in [0, 1). Sequences that differ in either field are independent.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// The key of the generator.
    pub seed: u64,
    /// Which of its sequences this is.
    pub stream: u64,
}

impl Noise {
    /// The rough number of operations per number.
    pub(super) const COST: usize = 16;

    /// The numbers from position `start` on.
    pub(super) fn starting_at(self, start: usize) -> impl Iterator<Item = f32> {
        let mut generator = ChaCha8Rng::seed_from_u64(self.seed);
        generator.set_stream(self.stream);
        generator.set_word_pos(start as u128);
        generator.random_iter()
    }
}

/// Values that are uniform in [`low`, `high`).
pub fn uniform(dtype: DType, shape: &[usize], low: f32, high: f32, noise: Noise) -> Result<Tensor> {
    ensure!(low < high && (high - low).is_finite(), "cannot draw from the range [{low}, {high})");
    let top = highest_below(high, low, dtype)?;
    Tensor::compute(dtype, shape, RUN, Noise::COST, |start, out| {
        for (out, fraction) in out.iter_mut().zip(noise.starting_at(start)) {
            let value = (low + fraction * (high - low)).min(top);
            *out = if dtype.is_float() { value } else { value.floor() };
        }
    })
}

/// A value close to `high` that stays below it when rounded to `dtype`, or `low` if there is none.
fn highest_below(high: f32, low: f32, dtype: DType) -> Result<f32> {
    let mut gap = high - high.next_down();
    while high - gap > low {
        let rounded = Tensor::from_slice(&[], &[high - gap])?.cast_on_device(dtype)?.to_f32_vec()?[0];
        if rounded < high || !dtype.is_float() {
            return Ok(high - gap);
        }
        gap *= 2.0;
    }
    Ok(low)
}

/// Zeroes each element with the given probability, and scales the others.
pub fn dropout(x: &Tensor, probability: f32, scale: f32, noise: Noise) -> Result<Tensor> {
    ensure!((0.0..=1.0).contains(&probability), "the probability must lie between 0 and 1, but is {probability}");
    map::<f32, 1>([x], x.dtype(), Noise::COST, &|start, [x], out| {
        for ((out, x), draw) in out.iter_mut().zip(x).zip(noise.starting_at(start)) {
            *out = if draw < probability { 0.0 } else { x * scale };
        }
    })
}

/// Rounds to bf16, up with a probability that grows with the distance from the value below.
pub(super) fn round_stochastically(x: &Tensor, noise: Noise) -> Result<Tensor> {
    map::<f32, 1>([x], DType::Bf16, Noise::COST, &|start, [x], out| {
        for ((out, &x), draw) in out.iter_mut().zip(x).zip(noise.starting_at(start)) {
            let nudge = (draw * 65536.0) as u32;
            *out = if x.is_finite() { f32::from_bits((x.to_bits() + nudge) & 0xFFFF_0000) } else { x };
        }
    })
}
