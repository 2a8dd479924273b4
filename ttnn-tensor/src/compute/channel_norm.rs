//! Batch and group normalisation, which give each channel a scale and a shift.

use super::gemm::{Values, pieces};
use super::norm::{parameter, squares_about};
use super::rows::whole_rows;
use crate::Result;
use crate::error::{bail, ensure};
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::simd::{self, vectorized};
use crate::tensor::{DType, Dims, Tensor};

/// The mean and the biased variance of some values.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub mean: f32,
    pub variance: f32,
}

impl Moments {
    /// Of `count` runs of `len` values, which lie `stride` apart from `start` on.
    fn of_runs(values: Values<'_>, start: usize, [count, len, stride]: [usize; 3]) -> Self {
        let (mut seen, mut mean, mut squares) = (0f64, 0f64, 0f64);
        with_scratch(RUN, |scratch: &mut [f32]| {
            for (runs, part) in pieces(0..count, (RUN / len.max(1)).max(1))
                .flat_map(|runs| pieces(0..len, RUN).map(move |part| (runs.clone(), part)))
            {
                let batch = &mut scratch[..runs.len() * part.len()];
                for (run, out) in runs.zip(batch.chunks_mut(part.len())) {
                    values.read(start + run * stride + part.start, out);
                }
                // Merging centred sums avoids the cancellation of E[x^2] - E[x]^2.
                let centre = simd::sum(batch) / batch.len() as f32;
                let (added, gap) = (batch.len() as f64, f64::from(centre) - mean);
                squares += f64::from(squares_about(batch, centre)) + gap * gap * seen * added / (seen + added);
                seen += added;
                mean += gap * added / seen;
            }
        });
        Self { mean: mean as f32, variance: (squares / seen) as f32 }
    }

    /// Of each of `sets` sets of `runs`, as for [`Moments::of_runs`].
    fn of_sets(input: &Tensor, sets: usize, runs: [usize; 3], start: impl Fn(usize) -> usize + Sync) -> Vec<Self> {
        let mut moments = vec![Self::default(); sets];
        for_each_chunk(&mut moments, 1, input.len(), &|set, out| {
            out[0] = Self::of_runs(Values::of(input), start(set), runs);
        });
        moments
    }

    /// Of each channel of `input`, whose second dimension is the channels.
    pub fn of_channels(input: &Tensor) -> Result<Vec<Self>> {
        let [batch, channels, size] = channels_second(input)?;
        Ok(Self::of_sets(input, channels, [batch, size, channels * size], |channel| channel * size))
    }

    /// The stored statistics of each channel of `input`.
    pub fn stored(input: &Tensor, mean: Option<&Tensor>, variance: Option<&Tensor>) -> Result<Vec<Self>> {
        let [_, channels, _] = channels_second(input)?;
        let (Some(mean), Some(variance)) =
            (parameter("running_mean", mean, channels)?, parameter("running_var", variance, channels)?)
        else {
            bail!("inference needs the running mean and variance");
        };
        Ok(mean.into_iter().zip(variance).map(|(mean, variance)| Self { mean, variance }).collect())
    }
}

fn channels_second(input: &Tensor) -> Result<[usize; 3]> {
    match input.shape() {
        [batch, channels, rest @ ..] if !input.is_empty() => Ok([*batch, *channels, rest.iter().product()]),
        shape => bail!("expected an input with a batch and channels, found {}", Dims(shape)),
    }
}

/// Moves each of the `running` values by `momentum` of the way to the one in `latest`.
pub fn update_running(running: &mut Tensor, latest: &[f32], momentum: f32) -> Result<()> {
    let (shape, channels) = (running.shape(), latest.len());
    ensure!(running.len() == channels, "a running statistic is {}, expected {channels} values", Dims(shape));
    let mut values = running.to_f32_vec()?;
    simd::zip_in_place(&mut values, latest, |old, new| old + momentum * (new - old));
    running.write_f32(0, &values)
}

/// What both normalisations learn.
#[derive(Clone, Copy)]
pub struct ChannelNorm<'a> {
    pub epsilon: f32,
    pub weight: Option<&'a Tensor>,
    pub bias: Option<&'a Tensor>,
}

impl ChannelNorm<'_> {
    /// The scale and the shift of each channel.
    fn affine(self, channels: usize) -> Result<[Vec<f32>; 2]> {
        Ok([
            parameter("weight", self.weight, channels)?.unwrap_or_else(|| vec![1.0; channels]),
            parameter("bias", self.bias, channels)?.unwrap_or_else(|| vec![0.0; channels]),
        ])
    }

    /// Normalises the channels, which are the second dimension, by the `moments` of each.
    pub fn batch(self, input: &Tensor, moments: &[Moments], dtype: DType) -> Result<Tensor> {
        let [_, channels, size] = channels_second(input)?;
        let [mut scales, shifts] = self.affine(channels)?;
        scales.iter_mut().zip(moments).for_each(|(scale, moments)| *scale /= (moments.variance + self.epsilon).sqrt());
        Tensor::compute(dtype, input.shape(), RUN, 2, |start, mut out| {
            input.read_f32(start, out);
            let (mut channel, mut left) = (start / size % channels, size - start % size);
            vectorized(
                #[inline(always)]
                || {
                    while let Some(run @ [_, ..]) = out.split_off_mut(..left.min(out.len())) {
                        let (mean, scale, shift) = (moments[channel].mean, scales[channel], shifts[channel]);
                        run.iter_mut().for_each(|x| *x = (*x - mean) * scale + shift);
                        (channel, left) = (if channel + 1 == channels { 0 } else { channel + 1 }, size);
                    }
                },
            );
        })
    }

    /// Normalises each of `groups` groups of the channels, which are the last dimension, for each batch entry.
    pub fn group(self, input: &Tensor, groups: usize, dtype: DType) -> Result<Tensor> {
        let (&[batch, .., channels], false) = (input.shape(), input.is_empty()) else {
            bail!("expected an input with a batch and channels, found {}", Dims(input.shape()));
        };
        ensure!(channels.is_multiple_of(groups), "{channels} channels do not make {groups} equal groups");
        let (pixels, width) = (input.len() / batch / channels, channels / groups);
        let start = |set: usize| set / groups * pixels * channels + set % groups * width;
        let moments = Moments::of_sets(input, batch * groups, [pixels, width, channels], start);
        let [weights, shifts] = self.affine(channels)?;
        let (means, scales): (Vec<f32>, Vec<f32>) = (0..batch * channels)
            .map(|at| (moments[at / width], weights[at % channels]))
            .map(|(moments, weight)| (moments.mean, weight / (moments.variance + self.epsilon).sqrt()))
            .unzip();
        Tensor::compute(dtype, input.shape(), whole_rows(channels), 2, |start, out| {
            input.read_f32(start, out);
            vectorized(
                #[inline(always)]
                || {
                    for (pixel, row) in (start / channels..).zip(out.chunks_mut(channels)) {
                        let first = pixel / pixels * channels;
                        for (((x, mean), scale), shift) in
                            row.iter_mut().zip(&means[first..]).zip(&scales[first..]).zip(&shifts)
                        {
                            *x = (*x - mean) * scale + shift;
                        }
                    }
                },
            );
        })
    }
}
