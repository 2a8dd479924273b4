//! Where a plan's arguments come from: a file, a seed, or the caller.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Plan, Port};
use crate::error::{Error, Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::target::memory::ensure_host_holds;
use ttnn_tensor::files::TensorFile;
use ttnn_tensor::tensor::{Dims, Tensor};

impl Plan<'_> {
    /// Reads `arg0`, `arg1` and so on from `file`.
    ///
    /// Each has its argument's shape, and every chip gets a copy, or has one more leading axis with an entry for each
    /// chip in row-major order.
    pub fn read_arguments(&self, file: &TensorFile) -> Result<Vec<MeshTensor>> {
        self.check_rehearsal()?;
        self.arguments.iter().map(|port| self.read_argument(file, port).map_err(|error| self.at_entry(error))).collect()
    }

    fn read_argument(&self, file: &TensorFile, port: &Port) -> Result<MeshTensor> {
        let (name, shape, dtype, chips) = (port.name(), port.spec().shape(), port.spec().dtype(), self.mesh().chips());
        match file.shape(name) {
            Some([leading, rest @ ..]) if *leading == chips && rest == shape => {
                // Floats are converted chip by chip, so that a rank touches only its own part of a mapped file.
                let all = file.tensor(name, file.dtype(name).filter(|_| dtype.is_float()).unwrap_or(dtype))?;
                let local = self.machine.fabric().share().local();
                let shards =
                    local.clone().map(|chip| all.outer_entry(chip)?.cast(dtype)).collect::<Result<Vec<_>>>()?;
                if local.is_empty() {
                    Ok(MeshTensor::absent(shape, dtype))
                } else {
                    MeshTensor::from_shards_at(local.start, &shards)
                }
            }
            Some(found) if found != shape => bail!(
                "needs `{name}` as {}, or as {} with an entry for each chip, but the file has it as {}",
                Dims(shape),
                Dims(&[&[chips], shape].concat()),
                Dims(found)
            ),
            Some(_) => Ok(file.tensor(name, dtype)?.into()),
            None => file
                .tensor(name, dtype)
                .map(MeshTensor::from)
                .map_err(|error| Error::new(format!("needs `{name}`, but {error}"))),
        }
    }

    /// Random arguments, the same on every chip, that keep a network's activations in range.
    ///
    /// Integers are 0 or 1, and floats have variance 1. Weights are scaled by their fan-in, gains are near 1, and an
    /// argument named `*running_var*` is positive.
    pub fn seeded_arguments(&self) -> Result<Vec<MeshTensor>> {
        self.check_rehearsal()?;
        let bytes =
            self.arguments.iter().fold(0, |sum: u64, port| sum.saturating_add(port.spec().footprint().data_bytes));
        let draw = |(index, port)| seeded(port, self.seed, index).map(MeshTensor::from);
        ensure_host_holds(bytes, "its arguments take")
            .and_then(|()| self.arguments.iter().enumerate().map(draw).collect())
            .map_err(|error| self.at_entry(error))
    }

    /// Checks the caller's arguments, and converts them to their declared element types.
    pub(crate) fn prepare(&self, arguments: &mut [MeshTensor]) -> Result<()> {
        let (found, expected) = (arguments.len(), self.arguments.len());
        ensure!(found == expected, "has {expected} for the number of arguments, but was given {found}");
        for (argument, port) in arguments.iter_mut().zip(&self.arguments) {
            let (name, spec) = (port.name(), port.spec());
            ensure!(
                argument.shape() == spec.shape(),
                "needs `{name}` as {}, but was given {}",
                Dims(spec.shape()),
                Dims(argument.shape())
            );
            ensure!(
                self.machine.fabric().share().is_covered_by(argument),
                "runs on a {} mesh, but `{name}` has shards for {} chips",
                self.mesh(),
                argument.chips().map_or(0, |chips| chips.len())
            );
            if argument.dtype() != spec.dtype() {
                *argument = argument.cast(spec.dtype(), false)?;
            }
        }
        Ok(())
    }
}

fn seeded(port: &Port, seed: u64, index: usize) -> Result<Tensor> {
    /// Each run of this many values has its own place in the stream, so threads do not change them.
    const CHUNK: usize = 1 << 14;
    let spec = port.spec();
    let (centre, radius) = range(port);
    let is_float = spec.dtype().is_float();
    Tensor::compute(spec.dtype(), spec.shape(), CHUNK, 8, |start, out| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(index as u64);
        random.set_word_pos(start as u128);
        for value in out {
            let unit: f32 = random.random();
            *value = if is_float { centre + radius * (2.0 * unit - 1.0) } else { unit.round() };
        }
    })
}

/// The centre and the radius of the uniform distribution of a float argument.
fn range(port: &Port) -> (f32, f32) {
    /// The radius that gives variance 1.
    const UNIT: f32 = 1.732_050_8;
    let is_named = |part| port.label().is_some_and(|label| label.contains(part));
    match port.spec().shape() {
        _ if is_named("running_var") => (1.0, 0.5),
        _ if !port.is_weight() => (0.0, UNIT),
        // PyTorch keeps outputs first, and all the rest is what one output reads.
        [_, fan_in @ ..] if !fan_in.is_empty() => (0.0, UNIT / (fan_in.iter().product::<usize>().max(1) as f32).sqrt()),
        _ if is_named("bias") || is_named("running_mean") => (0.0, 0.1),
        // Gains, and scalars such as an epsilon or a scale.
        _ => (1.0, 0.1),
    }
}
