//! Ops that draw random numbers. The numbers are not those of a card, but every run gives the same ones.

use ttnn_ops::ttnn::{DropoutOp, RandOp, SamplingOp};

use super::attributes::{counts, with_declared_ones};
use crate::model::{Kernels, Run};
use ttnn_tensor::compute::random::{Noise, dropout, uniform};
use ttnn_tensor::compute::sampling::{Sampling, sample};
use ttnn_tensor::tensor::Tensor;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<RandOp>(|op, run| {
        uniform(run.dtype(), &counts("size", &op.size().shape)?, op.low(), op.high(), noise(op.seed(), run))
    });
    kernels.add::<DropoutOp>(|op, run| {
        let (noise, probability, scale) = (noise(op.seed(), run), op.prob(), op.scale());
        let on_chip = |chip: usize, shards: &[&Tensor]| {
            dropout(shards[0], probability, scale, Noise { stream: noise.stream + chip as u64, ..noise })
        };
        let (inputs, shape, dtype) = ([op.input()], op.input().shape(), op.input().dtype());
        if op.use_per_device_seed() {
            run.map_chips(&inputs, shape, dtype, on_chip)
        } else {
            run.map(&inputs, shape, dtype, |shards| on_chip(0, shards))
        }
    });
    kernels.add_per_shard::<SamplingOp>(|op, run| {
        let how = Sampling { top_k: op.k(), top_p: op.p(), scale: op.temp() };
        let tokens = sample(op.input_values(), op.input_indices(), &how, noise(op.seed().unwrap_or(0), run))?;
        with_declared_ones(tokens, run)
    });
}

/// The numbers for an op's `seed`. With 0, which is no seed, each op gets its own from the seed of the run.
pub(super) fn noise<T>(seed: u32, run: &Run<'_, T>) -> Noise {
    match seed {
        // The lower half of the stream is left for chips to tell themselves apart.
        0 => Noise { seed: run.seed(), stream: (run.operation().id() as u64 + 1) << 32 },
        seed => Noise { seed: seed.into(), stream: 0 },
    }
}
