//! Random values for an argument.

use std::ops::RangeInclusive;

use rand::{Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_tensor::{DType, Tensor};

use super::ranges::largest_whole_number;
use crate::driver::Port;
use crate::error::Result;
use crate::model::Limit;

/// Each run of this many values has its own place in the stream, so threads do not change them.
const CHUNK: usize = 1 << 14;
/// Integers that nothing limits are small enough for any type, and for a few products.
const LARGEST_FREE: i64 = 99;
/// All positions in a cache are drawn from this, so that they agree.
const POSITIONS_STREAM: u64 = u64::MAX;

/// The values depend on the seed, on the argument's `index` and type, and on its `limit`.
pub(super) fn draw(port: &Port, limit: Option<&Limit>, seed: u64, index: usize) -> Result<Tensor> {
    let spec = port.spec();
    if let Some((form, per_chip)) = limit.and_then(|limit| limit.experts) {
        return form.in_order(spec.shape(), per_chip)?.cast(spec.dtype());
    }
    let is_position = limit.is_some_and(|limit| limit.is_position);
    let stream = |start: usize| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(if is_position { POSITIONS_STREAM } else { index as u64 });
        random.set_word_pos(start as u128);
        random
    };
    if spec.dtype().is_float() && !limit.is_some_and(|limit| limit.binds_floats) {
        let (centre, radius) = float_range(port, limit.and_then(|limit| limit.terms));
        return Tensor::compute(spec.dtype(), spec.shape(), CHUNK, 8, |start, out| {
            let mut random = stream(start);
            for value in out {
                *value = centre + radius * (2.0 * random.random::<f32>() - 1.0);
            }
        });
    }
    if let Some(exact) = limit.and_then(|limit| limit.exact.as_ref())
        && exact.len() == spec.shape().iter().product::<usize>()
    {
        return Tensor::from_slice(spec.shape(), exact)?.cast(spec.dtype());
    }
    let range = integer_range(spec.dtype(), limit);
    let count = (range.end() - range.start() + 1) as u64;
    let mut random = stream(0);
    let mut tensor = Tensor::for_overwrite(DType::I32, spec.shape())?;
    for value in tensor.as_mut_slice::<i32>()? {
        *value = (range.start() + ((u64::from(random.next_u32()) * count) >> 32) as i64) as i32;
    }
    tensor.cast(spec.dtype())
}

fn integer_range(dtype: DType, limit: Option<&Limit>) -> RangeInclusive<i64> {
    let (low, high) = limit.map_or((0, i64::MAX), |limit| limit.range.clone().into_inner());
    let high = if high == i64::MAX { LARGEST_FREE } else { high }.min(largest_whole_number(dtype));
    low.min(high)..=high
}

/// The centre and the radius of the uniform distribution of a float argument.
fn float_range(port: &Port, terms: Option<i64>) -> (f32, f32) {
    /// The radius that gives variance 1.
    const UNIT: f32 = 1.732_050_8;
    let is_named = |part| port.label().is_some_and(|label| label.contains(part));
    match port.spec().shape() {
        _ if is_named("running_var") => (1.0, 0.5),
        // Where the program does not say what its weights are, a factor of a product is taken for one.
        _ if !port.has_kind() && !port.is_weight() => (0.0, UNIT / (terms.unwrap_or(1).max(1) as f32).sqrt()),
        _ if !port.is_weight() => (0.0, UNIT),
        // PyTorch keeps outputs first, and all the rest is what one output reads.
        [_, fan_in @ ..] if !fan_in.is_empty() => (0.0, UNIT / (fan_in.iter().product::<usize>().max(1) as f32).sqrt()),
        _ if is_named("bias") || is_named("running_mean") => (0.0, 0.1),
        // Gains, and scalars such as an epsilon or a scale.
        _ => (1.0, 0.1),
    }
}
