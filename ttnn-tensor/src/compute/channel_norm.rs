//! Batch and group normalisation, which give each channel a scale and a shift.

use super::gemm::{Values, pieces};
pub use super::moments::Moments;
use super::moments::Tally;
use super::norm::parameter;
use super::rows::whole_rows;
use crate::Result;
use crate::error::{bail, ensure};
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::simd::{self, vectorized};
use crate::tensor::{DType, Dims, Tensor};

/// `count` runs of `len` values, which lie `stride` apart.
#[derive(Clone, Copy)]
struct Runs {
    count: usize,
    len: usize,
    stride: usize,
}

impl Runs {
    /// The moments of the runs of `values` from `start` on.
    fn moments(self, values: Values<'_>, start: usize) -> Moments {
        let mut tally = Tally::default();
        with_scratch(RUN, |scratch: &mut [f32]| {
            for runs in pieces(0..self.count, (RUN / self.len.max(1)).max(1)) {
                for part in pieces(0..self.len, RUN) {
                    let batch = &mut scratch[..runs.len() * part.len()];
                    for (run, out) in runs.clone().zip(batch.chunks_mut(part.len())) {
                        values.read(start + run * self.stride + part.start, out);
                    }
                    tally.merge(Tally::of(batch));
                }
            }
        });
        tally.moments()
    }

    /// The moments of each of `sets` sets of such runs, which begin at `start(set)`.
    fn moments_of_sets(self, input: &Tensor, sets: usize, start: impl Fn(usize) -> usize + Sync) -> Vec<Moments> {
        let mut moments = vec![Moments::default(); sets];
        for_each_chunk(&mut moments, 1, input.len(), &|set, out| out[0] = self.moments(Values::of(input), start(set)));
        moments
    }
}

impl Moments {
    /// Of each channel of `input`, whose second dimension is the channels.
    pub fn of_channels(input: &Tensor) -> Result<Vec<Self>> {
        let [batch, channels, size] = channels_second(input)?;
        let runs = Runs { count: batch, len: size, stride: channels * size };
        Ok(runs.moments_of_sets(input, channels, |channel| channel * size))
    }

    /// The stored statistics of each channel of `input`.
    pub fn stored(input: &Tensor, mean: Option<&Tensor>, variance: Option<&Tensor>) -> Result<Vec<Self>> {
        let [_, channels, _] = channels_second(input)?;
        let means = parameter("running_mean", mean, channels)?;
        let variances = parameter("running_var", variance, channels)?;
        let Some((means, variances)) = means.zip(variances) else {
            bail!("inference needs the running mean and variance");
        };
        Ok(means.into_iter().zip(variances).map(|(mean, variance)| Self { mean, mean_error: 0.0, variance }).collect())
    }
}

/// The batch size, the number of channels, and the number of values in each channel of each entry.
fn channels_second(input: &Tensor) -> Result<[usize; 3]> {
    match input.shape() {
        [batch, channels, rest @ ..] if !input.is_empty() => Ok([*batch, *channels, rest.iter().product()]),
        shape => bail!("expected an input with a batch and channels, found {}", Dims(shape)),
    }
}

/// Moves each of the `running` values by `momentum` of the way to the one in `latest`.
pub fn update_running(running: &mut Tensor, latest: &[f32], momentum: f32) -> Result<()> {
    let channels = latest.len();
    ensure!(running.len() == channels, "a running statistic is {}, expected {channels} values", Dims(running.shape()));
    let mut values = running.to_f32_vec()?;
    simd::zip_in_place(&mut values, latest, |old, new| old + momentum * (new - old));
    running.write_f32(0, &values)
}

/// What both normalisations learn.
#[derive(Clone, Copy, Debug)]
pub struct ChannelNorm<'a> {
    /// Added to the variance.
    pub epsilon: f32,
    /// One value for each channel, in any shape.
    pub weight: Option<&'a Tensor>,
    /// One value for each channel, in any shape.
    pub bias: Option<&'a Tensor>,
}

/// The terms of `(x - mean) * scale + shift`, for one channel after another.
#[derive(Default)]
struct Affine {
    means: Vec<f32>,
    scales: Vec<f32>,
    shifts: Vec<f32>,
}

impl ChannelNorm<'_> {
    /// The terms that go with each of `moments`, which run through the `channels` once or several times.
    fn affine(self, channels: usize, moments: impl Iterator<Item = Moments>) -> Result<Affine> {
        let weights = parameter("weight", self.weight, channels)?.unwrap_or_else(|| vec![1.0; channels]);
        let biases = parameter("bias", self.bias, channels)?.unwrap_or_else(|| vec![0.0; channels]);
        let mut affine = Affine::default();
        for (moments, (weight, bias)) in moments.zip(weights.iter().zip(&biases).cycle()) {
            let scale = weight / (moments.variance + self.epsilon).sqrt();
            affine.means.push(moments.mean);
            affine.scales.push(scale);
            affine.shifts.push(bias - moments.mean_error * scale);
        }
        Ok(affine)
    }

    /// Normalises the channels, which are the second dimension, by the `moments` of each.
    pub fn batch(self, input: &Tensor, moments: &[Moments], dtype: DType) -> Result<Tensor> {
        let [_, channels, size] = channels_second(input)?;
        ensure!(moments.len() == channels, "there are moments of {} channels for {channels}", moments.len());
        let affine = self.affine(channels, moments.iter().copied())?;
        Tensor::compute(dtype, input.shape(), RUN, 2, |start, mut out| {
            input.read_f32(start, out);
            let mut channel = start / size % channels;
            let mut left = size - start % size;
            vectorized(
                #[inline(always)]
                || {
                    while let Some(run @ [_, ..]) = out.split_off_mut(..left.min(out.len())) {
                        let mean = affine.means[channel];
                        let scale = affine.scales[channel];
                        let shift = affine.shifts[channel];
                        for x in run {
                            *x = (*x - mean) * scale + shift;
                        }
                        channel = if channel + 1 == channels { 0 } else { channel + 1 };
                        left = size;
                    }
                },
            );
        })
    }

    /// Normalises each of `groups` groups of the channels, which are the last dimension, for each batch entry.
    pub fn group(self, input: &Tensor, groups: usize, dtype: DType) -> Result<Tensor> {
        let (batch, channels) = match *input.shape() {
            [batch, .., channels] if !input.is_empty() => (batch, channels),
            _ => bail!("expected an input with a batch and channels, found {}", Dims(input.shape())),
        };
        ensure!(channels.is_multiple_of(groups), "{channels} channels do not make {groups} equal groups");
        let pixels = input.len() / batch / channels;
        let width = channels / groups;
        let start = |set: usize| set / groups * pixels * channels + set % groups * width;
        let runs = Runs { count: pixels, len: width, stride: channels };
        let moments = runs.moments_of_sets(input, batch * groups, start);
        let affine = self.affine(channels, (0..batch * channels).map(|at| moments[at / width]))?;
        Tensor::compute(dtype, input.shape(), whole_rows(channels), 2, |start, out| {
            input.read_f32(start, out);
            vectorized(
                #[inline(always)]
                || {
                    for (pixel, row) in (start / channels..).zip(out.chunks_mut(channels)) {
                        let first = pixel / pixels * channels;
                        let means = &affine.means[first..];
                        let scales = &affine.scales[first..];
                        let shifts = &affine.shifts[first..];
                        for (((x, mean), scale), shift) in row.iter_mut().zip(means).zip(scales).zip(shifts) {
                            *x = (*x - mean) * scale + shift;
                        }
                    }
                },
            );
        })
    }
}
