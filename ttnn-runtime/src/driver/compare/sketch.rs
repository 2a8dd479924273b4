//! A fixed sample of a tensor, which stands for it once it is freed.

use ttnn_tensor::compare::Magnitudes;
use ttnn_tensor::tensor::Shape;

use crate::mesh::MeshTensor;

const SAMPLES: usize = 1024;
/// So many samples tell an unrelated tensor from one that is worth a closer look.
const PROBES: usize = 24;
const UNRELATED: f64 = 0.7;
/// The orders of more dimensions are too many to try.
const MOST_PERMUTED: usize = 5;

/// Tensors with as many elements are sampled at the same row-major positions.
pub(super) struct Sketch {
    /// Without dimensions of 1.
    extents: Shape,
    chips: usize,
    samples: Box<[f32]>,
    huge_from: f32,
}

impl Sketch {
    pub(super) fn of(tensor: &MeshTensor, chips: usize) -> Self {
        let extents: Shape = tensor.shape().iter().copied().filter(|&extent| extent != 1).collect();
        let mut sketch = Self { extents, chips, samples: Box::default(), huge_from: f32::INFINITY };
        let count = SAMPLES.min(sketch.len() * chips);
        sketch.samples = (0..count).map(|sample| read(tensor, sketch.place(sample))).collect();
        let mut magnitudes = Magnitudes::default();
        magnitudes.extend(sketch.samples.iter().map(|&sample| f64::from(sample)));
        sketch.huge_from = magnitudes.huge_from() as f32;
        sketch
    }

    /// The number of elements on one chip.
    pub(super) fn len(&self) -> usize {
        self.extents.iter().product()
    }

    /// The chip and the position of a sample.
    fn place(&self, sample: usize) -> (usize, usize) {
        let all = self.len() * self.chips;
        // Multiples of the golden ratio spread evenly, and fall in step with no row length.
        let fraction = (sample as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let index = if all <= SAMPLES { sample } else { ((u128::from(fraction) * all as u128) >> 64) as usize };
        (index / self.len(), index % self.len())
    }

    /// The relative error of `other` against this, with the elements in the same order.
    pub(super) fn distance(&self, other: &Self) -> f64 {
        if self.len() != other.len() {
            return f64::INFINITY;
        }
        self.error(self.samples.len(), |sample| other.samples[sample])
    }

    /// As [`Sketch::distance`], but gives up early on a tensor that is unrelated.
    pub(super) fn distance_if_near(&self, other: &Self) -> Option<f64> {
        if self.len() != other.len() {
            return None;
        }
        self.error_if_near(|sample| other.samples[sample])
    }

    /// The least error of `tensor`, if it is this with the dimensions in another order and is near.
    pub(super) fn distance_if_permuted(&self, tensor: &MeshTensor) -> Option<f64> {
        let rank = self.extents.len();
        if !(2..=MOST_PERMUTED).contains(&rank) {
            return None;
        }
        let errors = (1..(1..=rank).product::<usize>()).filter_map(|number| {
            let strides = self.strides_in_order(number);
            self.error_if_near(|sample| {
                let (chip, mut position) = self.place(sample);
                let mut moved = 0;
                for (extent, stride) in self.extents.iter().zip(&strides).rev() {
                    moved += position % extent * stride;
                    position /= extent;
                }
                read(tensor, (chip, moved))
            })
        });
        errors.min_by(f64::total_cmp)
    }

    /// The stride of each dimension once they are in the order with this number. Order 0 is the one that they have.
    fn strides_in_order(&self, mut number: usize) -> Shape {
        let mut left: Shape = (0..self.extents.len()).rev().collect();
        let mut strides = self.extents.clone();
        let mut stride = 1;
        while !left.is_empty() {
            let choices = left.len();
            let dim = left.remove(number % choices);
            number /= choices;
            strides[dim] = stride;
            stride *= self.extents[dim];
        }
        strides
    }

    fn error_if_near(&self, value: impl Fn(usize) -> f32) -> Option<f64> {
        if self.error(PROBES.min(self.samples.len()), &value) > UNRELATED {
            return None;
        }
        Some(self.error(self.samples.len(), &value))
    }

    /// Over the first `count` samples. A mask's value only has to be met by another such value.
    fn error(&self, count: usize, value: impl Fn(usize) -> f32) -> f64 {
        let mut error = 0.0;
        let mut norm = 0.0;
        let mut misses = 0;
        for (sample, &expected) in self.samples[..count].iter().enumerate() {
            let actual = value(sample);
            if expected.abs() >= self.huge_from {
                let is_met = actual.abs() >= self.huge_from.min(f32::MAX) / 2.0 && actual.signum() == expected.signum();
                misses += usize::from(!is_met);
            } else if expected.is_nan() || !actual.is_finite() {
                misses += usize::from(!(expected.is_nan() && actual.is_nan()));
            } else {
                error += (f64::from(actual) - f64::from(expected)).powi(2);
                norm += f64::from(expected).powi(2);
            }
        }
        let relative = if error == 0.0 { 0.0 } else { error / norm };
        relative.max(misses as f64 / count as f64).sqrt()
    }
}

fn read(tensor: &MeshTensor, (chip, position): (usize, usize)) -> f32 {
    let mut value = [f32::NAN];
    if let Some(shard) = tensor.shard(chip) {
        shard.read_f32(position, &mut value);
    }
    value[0]
}
