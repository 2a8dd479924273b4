//! Ops that draw random numbers. The numbers are not those of a card, but the same seeds give the same ones.

use ttnn_ops::ttnn::{DropoutOp, RandOp, SamplingOp};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::random::{Noise, dropout, uniform};
use ttnn_tensor::compute::sampling::{Sampling, sample};

use crate::error::{Result, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Kernels, Role, Run, ShardRun, extent};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<RandOp>()
        .decode(|op, _| Uniform::new(op.low(), op.high(), op.seed()))
        .per_shard(|uniform, _, run| uniform.draw(run));
    kernels
        .op::<DropoutOp>()
        .decode(|op, _| Ok(Dropout::new(op.prob(), op.scale(), op.seed(), op.use_per_device_seed())))
        .on_mesh(|dropout, op, run| dropout.run(op.input(), run));
    kernels.op::<SamplingOp>().decode(|op, _| Ok(Seed::from(op.seed().unwrap_or(0)))).per_shard(|seed, op, run| {
        let how = Sampling { top_k: op.k(), top_p: op.p(), scale: op.temp() };
        sample(op.input_values(), op.input_indices(), &how, seed.noise(run))
    });
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<SamplingOp>(|op, ctx| {
        let top_k = Role::default().integer(op.k(ctx), 1..=extent(ctx, op.input_values(ctx), -1));
        top_k.exactly(op.p(ctx), vec![1]).exactly(op.temp(ctx), vec![1])
    });
}

/// Where the random numbers of an op come from.
#[derive(Clone, Copy)]
pub(in crate::ops) enum Seed {
    /// Every execution draws the same numbers.
    Own(u32),
    /// Every execution draws new numbers, which follow from the seed of the plan.
    OfRun,
}

/// A `seed` attribute of 0 is no seed.
impl From<u32> for Seed {
    fn from(seed: u32) -> Self {
        if seed == 0 { Self::OfRun } else { Self::Own(seed) }
    }
}

impl Seed {
    pub(in crate::ops) fn noise<T>(self, run: &Run<'_, T>) -> Noise {
        match self {
            Self::Own(seed) => Noise { seed: seed.into(), stream: 0 },
            // The lower bits tell chips apart, and the streams below the first here are those of seeded arguments.
            Self::OfRun => Noise { seed: run.seed(), stream: (run.draw_number() + 1) << 24 },
        }
    }
}

pub(in crate::ops) struct Uniform {
    low: f32,
    high: f32,
    seed: Seed,
}

impl Uniform {
    pub(in crate::ops) fn new(low: f32, high: f32, seed: u32) -> Result<Self> {
        ensure!(low < high && (high - low).is_finite(), "cannot draw from the range [{low}, {high})");
        Ok(Self { low, high, seed: seed.into() })
    }

    pub(in crate::ops) fn draw(&self, run: &ShardRun<'_>) -> Result<Tensor> {
        uniform(run.dtype(), run.shape(), self.low, self.high, self.seed.noise(run))
    }
}

pub(in crate::ops) struct Dropout {
    probability: f32,
    scale: f32,
    seed: Seed,
    differs_by_chip: bool,
}

impl Dropout {
    pub(in crate::ops) fn new(probability: f32, scale: f32, seed: u32, differs_by_chip: bool) -> Self {
        Self { probability, scale, seed: seed.into(), differs_by_chip }
    }

    pub(in crate::ops) fn run(&self, input: &MeshTensor, run: &Run<'_>) -> Result<MeshTensor> {
        let noise = self.seed.noise(run);
        let on_chip = |chip: usize, shards: &[&Tensor]| {
            dropout(shards[0], self.probability, self.scale, Noise { stream: noise.stream + chip as u64, ..noise })
        };
        if self.differs_by_chip {
            run.map_chips(&[input], input.shape(), input.dtype(), on_chip)
        } else {
            run.map(&[input], input.shape(), input.dtype(), |shards| on_chip(0, shards))
        }
    }
}
