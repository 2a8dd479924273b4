//! Seeded tensors and comparisons for the unit tests.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::tensor::{DType, Tensor};

pub(crate) fn tensor(shape: &[usize], values: &[f32]) -> Tensor {
    Tensor::from_slice(shape, values).unwrap()
}

/// The elements 0, 1, 2 and so on.
pub(crate) fn counting(shape: &[usize]) -> Tensor {
    tensor(shape, &(0..shape.iter().product()).map(|at: usize| at as f32).collect::<Vec<_>>())
}

pub(crate) fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.to_f32_vec().unwrap()
}

/// Values between -1 and 1.
pub(crate) fn random(dtype: DType, shape: &[usize], seed: u64) -> Tensor {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    let values: Vec<f32> = (0..shape.iter().product()).map(|_| generator.random_range(-1.0..1.0)).collect();
    Tensor::from_f32(dtype, shape, &values).unwrap()
}

#[track_caller]
pub(crate) fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let close = found == expected || (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(close, "element {at} is {found}, expected {expected}");
    }
}
