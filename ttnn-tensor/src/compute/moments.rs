//! Means and variances that keep their digits when the values lie far from zero.

use crate::simd::{self, fold_lanes, vectorized};

/// The mean and the biased variance of some values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    /// The mean.
    pub mean: f32,
    /// What `mean` lacks of the true mean. It matters where the spread is near the last digits of the values.
    pub mean_error: f32,
    /// The mean of the squared distances from the mean.
    pub variance: f32,
}

/// The moments of the values so far. Merging centred sums avoids the cancellation of E[x^2] - E[x]^2.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub count: f64,
    pub mean: f64,
    /// The sum of the squared distances from the mean.
    pub squares: f64,
}

impl Tally {
    pub(super) fn of(values: &[f32]) -> Self {
        // While the mean is within 16 standard deviations of zero, its rounding error is too small to show.
        const FAR: f32 = 16.0 * 16.0;
        let count = values.len() as f32;
        let centre = simd::sum(values) / count;
        let mut squares = squares_about(values, centre);
        let mut error = 0.0;
        if centre * centre * count > FAR * squares {
            error = sum_of(values, |x| x - centre) / count;
            squares = sum_of(values, |x| square(x - centre - error));
        }
        Self { count: values.len() as f64, mean: f64::from(centre) + f64::from(error), squares: squares.into() }
    }

    pub(super) fn merge(&mut self, other: Self) {
        let count = self.count + other.count;
        let gap = other.mean - self.mean;
        self.squares += other.squares + gap * gap * self.count * other.count / count;
        self.mean += gap * other.count / count;
        self.count = count;
    }

    pub(super) fn moments(self) -> Moments {
        let mean = self.mean as f32;
        Moments { mean, mean_error: (self.mean - f64::from(mean)) as f32, variance: (self.squares / self.count) as f32 }
    }
}

/// The sum of the squared distances from `centre`.
pub(super) fn squares_about(values: &[f32], centre: f32) -> f32 {
    sum_of(values, |x| square(x - centre))
}

#[inline(always)]
fn square(x: f32) -> f32 {
    x * x
}

#[inline(always)]
fn sum_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    vectorized(
        #[inline(always)]
        || fold_lanes(values, 0.0, |sum, x| sum + term(x), |a, b| a + b),
    )
}
