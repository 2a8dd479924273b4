//! How close a result is to what was expected.

mod exact;
mod magnitudes;

use std::fmt;

pub use self::exact::{Mismatch, mismatches};
pub use self::magnitudes::Magnitudes;
use crate::error::{Result, ensure};
use crate::files::Stack;
use crate::parallel::RUN;
use crate::tensor::{Dims, Tensor};

/// The distance between two tensors of one shape, whatever their element types.
///
/// Expected values that are [huge](Magnitudes), such as those of a mask, are measured apart from the rest, which they
/// would otherwise hide.
///
/// ```
/// use ttnn_tensor::{Comparison, Tensor};
///
/// let actual = Tensor::from_slice(&[2], &[3.0f32, 4.5])?;
/// let expected = Tensor::from_slice(&[2], &[3, 4])?;
/// assert_eq!(Comparison::of(&actual, &expected)?.relative_error, 0.1);
/// # Ok::<(), ttnn_tensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The L2 norm of the difference over that of the expected values, or over 1 if those are all 0.
    ///
    /// It is infinite unless the two have their NaNs and infinities in the same places.
    pub relative_error: f64,
    /// Pearson's correlation of the finite values. If either side is constant, 1 when they are equal and 0 otherwise.
    pub correlation: f64,
    /// The largest relative error of a row, which runs along the last dimension.
    ///
    /// A row whose norm is below the median is measured against that median, since rounding swamps a row near zero.
    pub worst_row_error: f64,
    /// The number of that row, in row-major order.
    pub worst_row: usize,
    /// The pair of elements that differ most, unless all are equal.
    pub worst_element: Option<Difference>,
}

/// Two elements at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The place, in row-major order.
    pub position: usize,
    /// The value that was found.
    pub actual: f64,
    /// The value that was expected.
    pub expected: f64,
}

impl Comparison {
    /// Compares `actual` with `expected`.
    pub fn of(actual: &Tensor, expected: &Tensor) -> Result<Self> {
        Self::of_stacks(&actual.clone().into(), &expected.clone().into())
    }

    /// Compares two stacks whose entries are alike.
    pub fn of_stacks(actual: &Stack, expected: &Stack) -> Result<Self> {
        check_shapes(actual, expected)?;
        let mut magnitudes = Magnitudes::default();
        for entry in expected.entries() {
            magnitudes.extend(values(entry));
        }
        let columns = actual.entries()[0].shape().last().map_or(1, |&columns| columns);
        let mut tally = Tally::new(columns, magnitudes.huge_from());
        for (actual, expected) in actual.entries().iter().zip(expected.entries()) {
            for (actual, expected) in runs(actual).zip(runs(expected)) {
                for (actual, expected) in actual.into_iter().zip(expected) {
                    tally.add(actual, expected);
                }
            }
        }
        Ok(tally.finish())
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "relative error {:.2e}, correlation {:.6}", self.relative_error, self.correlation)
    }
}

fn check_shapes(actual: &Stack, expected: &Stack) -> Result<()> {
    let found = Dims(actual.shape());
    let wanted = Dims(expected.shape());
    ensure!(actual.shape() == expected.shape(), Mismatch: "the shape is {found}, but {wanted} is expected");
    ensure!(actual.entries().len() == expected.entries().len(), "the two are not stacked alike");
    Ok(())
}

/// Squared L2 norms.
#[derive(Clone, Copy, Default)]
struct Norms {
    error: f64,
    expected: f64,
}

impl Norms {
    fn add(&mut self, other: Self) {
        self.error += other.error;
        self.expected += other.expected;
    }

    fn relative_error(self, least_norm: f64) -> f64 {
        let norm = self.expected.max(least_norm);
        if self.error.is_infinite() {
            return f64::INFINITY;
        }
        self.error.sqrt() / if norm > 0.0 { norm.sqrt() } else { 1.0 }
    }
}

/// The sums for a correlation. They are taken around the first pair, so that an offset cancels no digits.
#[derive(Default)]
struct Moments {
    origin: Option<[f64; 2]>,
    count: f64,
    sums: [f64; 2],
    squares: [f64; 2],
    product: f64,
}

impl Moments {
    fn add(&mut self, pair: [f64; 2]) {
        let origin = *self.origin.get_or_insert(pair);
        let offsets = [pair[0] - origin[0], pair[1] - origin[1]];
        self.count += 1.0;
        self.product += offsets[0] * offsets[1];
        for (side, offset) in offsets.into_iter().enumerate() {
            self.sums[side] += offset;
            self.squares[side] += offset * offset;
        }
    }

    fn correlation(&self) -> Option<f64> {
        let spread = |side: usize| (self.squares[side] - self.sums[side].powi(2) / self.count).sqrt();
        let covariance = self.product - self.sums[0] * self.sums[1] / self.count;
        let spreads = spread(0) * spread(1);
        (spreads > 0.0).then(|| (covariance / spreads).clamp(-1.0, 1.0))
    }
}

/// A comparison that has seen the elements before `position`.
#[derive(Default)]
struct Tally {
    columns: usize,
    huge_from: f64,
    position: usize,
    row: Norms,
    rows: Vec<Norms>,
    /// Of the huge values, each scaled to 1.
    huge: Norms,
    /// The largest relative error of a huge value, and its row.
    worst_huge: (f64, usize),
    moments: Moments,
    worst_element: Option<Difference>,
    largest_distance: f64,
}

impl Tally {
    fn new(columns: usize, huge_from: f64) -> Self {
        Self { columns, huge_from, ..Self::default() }
    }

    fn add(&mut self, actual: f64, expected: f64) {
        let mut distance = (actual - expected).abs();
        if !actual.is_finite() || !expected.is_finite() {
            let agree = actual == expected || (actual.is_nan() && expected.is_nan());
            distance = if agree { 0.0 } else { f64::INFINITY };
            self.row.error += distance;
        } else if expected.abs() >= self.huge_from {
            distance /= expected.abs();
            self.huge.add(Norms { error: distance * distance, expected: 1.0 });
            if distance > self.worst_huge.0 {
                self.worst_huge = (distance, self.rows.len());
            }
        } else {
            self.row.add(Norms { error: distance * distance, expected: expected * expected });
            self.moments.add([actual, expected]);
        }
        if distance > self.largest_distance {
            self.largest_distance = distance;
            self.worst_element = Some(Difference { position: self.position, actual, expected });
        }
        self.position += 1;
        if self.position == (self.rows.len() + 1) * self.columns {
            self.rows.push(std::mem::take(&mut self.row));
        }
    }

    fn finish(self) -> Comparison {
        let mut norms: Vec<f64> = self.rows.iter().map(|row| row.expected).filter(|&norm| norm > 0.0).collect();
        let middle = norms.len() / 2;
        let median = if norms.is_empty() { 0.0 } else { *norms.select_nth_unstable_by(middle, f64::total_cmp).1 };

        let mut all = Norms::default();
        let (mut worst_row_error, mut worst_row) = self.worst_huge;
        for (number, &row) in self.rows.iter().enumerate() {
            all.add(row);
            let error = row.relative_error(median);
            if error > worst_row_error {
                worst_row_error = error;
                worst_row = number;
            }
        }
        Comparison {
            relative_error: all.relative_error(0.0).max(self.huge.relative_error(0.0)),
            correlation: self.moments.correlation().unwrap_or(f64::from(all.error == 0.0)),
            worst_row_error,
            worst_row,
            worst_element: self.worst_element,
        }
    }
}

fn runs(tensor: &Tensor) -> impl Iterator<Item = Vec<f64>> {
    (0..tensor.len()).step_by(RUN).map(|start| {
        let mut run = vec![0.0; RUN.min(tensor.len() - start)];
        tensor.read_f64(start, &mut run);
        run
    })
}

/// Every element, in row-major order.
pub fn values(tensor: &Tensor) -> impl Iterator<Item = f64> {
    runs(tensor).flatten()
}

/// The index along each dimension of the element at a row-major `position`.
pub fn coordinates(shape: &[usize], mut position: usize) -> Vec<usize> {
    let mut coordinates = vec![0; shape.len()];
    for (coordinate, &extent) in coordinates.iter_mut().zip(shape).rev() {
        *coordinate = position % extent.max(1);
        position /= extent.max(1);
    }
    coordinates
}
