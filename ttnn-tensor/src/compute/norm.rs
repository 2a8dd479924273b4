//! Layer and RMS normalisation, along the last dimension. That dimension may be split over chips.

use super::moments::{Moments, Tally, squares_about};
use super::rows::whole_rows;
use super::unary::Unary;
use crate::Result;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::{self, map_in_place, zip_in_place};
use crate::tensor::{DType, Dims, Shape, Tensor, rows_and_columns};

/// Each of a chip's statistics is the first column of a tile.
const TILE: usize = 32;

/// What a row is normalised by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Takes off the mean and divides by the standard deviation.
    Layer,
    /// Divides by the root of the mean square.
    Rms,
}

impl Kind {
    /// The shape of one chip's statistics for an input of `shape`.
    pub fn statistics_shape(self, shape: &[usize]) -> Shape {
        let mut statistics = Shape::from_slice(shape);
        statistics.pop();
        statistics.push(self.statistics_width());
        statistics
    }

    fn statistics_width(self) -> usize {
        if self == Self::Layer { 2 * TILE } else { TILE }
    }
}

/// The statistics of every chip that has a part of the rows, side by side.
#[derive(Clone, Copy, Debug)]
pub enum Gathered<'a> {
    /// From [`statistics`].
    Sums(&'a Tensor),
    /// From [`centred_statistics`].
    Centred(&'a Tensor),
}

impl<'a> Gathered<'a> {
    fn tensor(self) -> &'a Tensor {
        let (Self::Sums(tensor) | Self::Centred(tensor)) = self;
        tensor
    }

    /// The moments of the whole of row `index`, of which each chip has `width` values.
    fn moments(self, kind: Kind, index: usize, width: usize) -> Moments {
        let (_, columns) = rows_and_columns(self.tensor().shape());
        let count = width as f64;
        let mut whole = Tally::default();
        with_scratch(columns, |scratch| {
            for chip in self.tensor().view_f32(index * columns, scratch).chunks(kind.statistics_width()) {
                let squares = f64::from(chip[0]);
                whole.merge(match (kind, self) {
                    (Kind::Rms, _) => Tally { count, mean: 0.0, squares },
                    (Kind::Layer, Self::Centred(_)) => {
                        Tally { count, mean: f64::from(chip[TILE]) + f64::from(chip[TILE + 1]), squares }
                    }
                    (Kind::Layer, Self::Sums(_)) => {
                        let mean = f64::from(chip[TILE]) / count;
                        Tally { count, mean, squares: squares - count * mean * mean }
                    }
                });
            }
        });
        let moments = whole.moments();
        // Rounded sums can leave less than nothing.
        Moments { variance: simd::math::max(moments.variance, 0.0), ..moments }
    }
}

/// `activation(normalise(input + residual) * weight + bias)`.
#[derive(Clone, Copy, Debug)]
pub struct Norm<'a> {
    /// What a row is normalised by.
    pub kind: Kind,
    /// Added to the variance.
    pub epsilon: f32,
    /// In the shape of the input.
    pub residual: Option<&'a Tensor>,
    /// One value for each column, in any shape.
    pub weight: Option<&'a Tensor>,
    /// One value for each column, in any shape.
    pub bias: Option<&'a Tensor>,
    /// Applied last.
    pub activation: Option<Unary>,
    /// What is known of the whole rows, if the input has only a part of each.
    pub gathered: Option<Gathered<'a>>,
}

impl Norm<'_> {
    /// A normalisation with none of the optional parts.
    pub fn new(kind: Kind, epsilon: f32) -> Self {
        Self { kind, epsilon, residual: None, weight: None, bias: None, activation: None, gathered: None }
    }

    /// Normalises each row of `input`, and rounds to `dtype`.
    pub fn run(self, input: &Tensor, dtype: DType) -> Result<Tensor> {
        let (rows, width) = rows_and_columns(input.shape());
        let read = reader(input, self.residual)?;
        let weight = parameter("weight", self.weight, width)?;
        let bias = parameter("bias", self.bias, width)?;
        if let Some(gathered) = self.gathered {
            let shape = gathered.tensor().shape();
            let (found, columns) = rows_and_columns(shape);
            let each = self.kind.statistics_width();
            ensure!(
                found == rows && columns > 0 && columns.is_multiple_of(each),
                "the statistics are {}, expected {rows} rows with {each} columns from each chip",
                Dims(shape)
            );
        }
        Tensor::compute(dtype, input.shape(), whole_rows(width), 6, |start, out| {
            read(start, out);
            for (index, row) in (start / width..).zip(out.chunks_mut(width)) {
                let moments = self.moments(index, row);
                let mut mean = moments.mean;
                if moments.mean_error != 0.0 {
                    map_in_place(row, |x| x - moments.mean);
                    mean = moments.mean_error;
                }
                let scale = (moments.variance + self.epsilon).sqrt().recip();
                match &weight {
                    Some(weight) => zip_in_place(row, weight, |x, weight| (x - mean) * scale * weight),
                    None => map_in_place(row, |x| (x - mean) * scale),
                }
                if let Some(bias) = &bias {
                    zip_in_place(row, bias, |x, bias| x + bias);
                }
            }
            if let Some(activation) = self.activation {
                activation.apply(out);
            }
        })
    }

    /// What to take off row `index`, and the mean square of what is left.
    fn moments(self, index: usize, row: &[f32]) -> Moments {
        match (self.gathered, self.kind) {
            (Some(gathered), kind) => gathered.moments(kind, index, row.len()),
            (None, Kind::Layer) => Tally::of(row).moments(),
            (None, Kind::Rms) => Moments { variance: squares_about(row, 0.0) / row.len() as f32, ..Moments::default() },
        }
    }
}

/// One chip's share of the statistics of each row of `input + residual`, as the library's kernels write it.
///
/// That is a tile with the sum of the squares, and for layer normalisation a second with the sum. Once they are
/// rounded, such sums no longer hold the variance of values that lie far from zero.
pub fn statistics(kind: Kind, input: &Tensor, residual: Option<&Tensor>, dtype: DType) -> Result<Tensor> {
    summarise(kind, input, residual, dtype, |row, out| {
        out[0] = squares_about(row, 0.0);
        if kind == Kind::Layer {
            out[TILE] = simd::sum(row);
        }
    })
}

/// As [`statistics`], in f32 and taken about each row's mean, so that an offset costs no digits.
pub fn centred_statistics(kind: Kind, input: &Tensor, residual: Option<&Tensor>) -> Result<Tensor> {
    if kind == Kind::Rms {
        return statistics(kind, input, residual, DType::F32);
    }
    summarise(kind, input, residual, DType::F32, |row, out| {
        let tally = Tally::of(row);
        let moments = tally.moments();
        out[0] = tally.squares as f32;
        out[TILE] = moments.mean;
        out[TILE + 1] = moments.mean_error;
    })
}

/// Has `write(row, statistics)` fill in the statistics of each row, which start as zeros.
fn summarise(
    kind: Kind,
    input: &Tensor,
    residual: Option<&Tensor>,
    dtype: DType,
    write: impl Fn(&[f32], &mut [f32]) + Sync,
) -> Result<Tensor> {
    let (_, width) = rows_and_columns(input.shape());
    let each = kind.statistics_width();
    let read = reader(input, residual)?;
    Tensor::compute(dtype, &kind.statistics_shape(input.shape()), each, width.div_ceil(each), |start, out| {
        out.fill(0.0);
        with_scratch(width, |row| {
            read(start / each * width, row);
            write(row, out);
        });
    })
}

/// A function that reads runs of `input + residual`.
fn reader<'a>(input: &'a Tensor, residual: Option<&'a Tensor>) -> Result<impl Fn(usize, &mut [f32]) + Sync + 'a> {
    if let Some(residual) = residual {
        ensure!(
            residual.shape() == input.shape(),
            "the residual is {}, but the input is {}",
            Dims(residual.shape()),
            Dims(input.shape())
        );
    }
    Ok(move |start: usize, out: &mut [f32]| {
        input.read_f32(start, out);
        if let Some(residual) = residual {
            with_scratch(out.len(), |scratch| zip_in_place(out, residual.view_f32(start, scratch), |x, y| x + y));
        }
    })
}

/// The values of an operand that has one for each of `count` channels, in any shape.
pub(super) fn parameter(name: &str, tensor: Option<&Tensor>, count: usize) -> Result<Option<Vec<f32>>> {
    let Some(tensor) = tensor else { return Ok(None) };
    ensure!(tensor.len() == count, "'{name}' is {}, expected {count} values", Dims(tensor.shape()));
    tensor.to_f32_vec().map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::movement::{concat, narrow};
    use crate::compute::samples::{assert_close, random, values};

    #[test]
    fn the_residual_comes_first_and_the_activation_last() {
        let [input, residual] = [1, 2].map(|seed| random(DType::Bf16, &[3, 50], seed));
        let [weight, bias] = [3, 4].map(|seed| random(DType::F32, &[50], seed));
        let sums: Vec<f32> = values(&input).iter().zip(values(&residual)).map(|(x, y)| x + y).collect();
        for kind in [Kind::Layer, Kind::Rms] {
            let mut expected = Vec::new();
            for row in sums.chunks(50) {
                let mean = if kind == Kind::Layer { row.iter().sum::<f32>() / 50.0 } else { 0.0 };
                let spread = (row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / 50.0 + 0.25).sqrt();
                let affine = values(&weight).into_iter().zip(values(&bias));
                expected.extend(row.iter().zip(affine).map(|(x, (w, b))| ((x - mean) / spread * w + b).max(0.0)));
            }
            let norm = Norm {
                residual: Some(&residual),
                weight: Some(&weight),
                bias: Some(&bias),
                activation: Some(Unary::Relu),
                ..Norm::new(kind, 0.25)
            };
            assert_close(&values(&norm.run(&input, DType::F32).unwrap()), &expected, 1e-5);
        }
    }

    #[test]
    fn gathered_statistics_normalise_a_part_as_the_whole_row_would() {
        let whole = random(DType::F32, &[2, 96], 1);
        let parts = [0..32, 32..64, 64..96].map(|columns| narrow(&whole, 1, columns).unwrap());
        for kind in [Kind::Layer, Kind::Rms] {
            let shares = parts.each_ref().map(|part| statistics(kind, part, None, DType::F32).unwrap());
            let gathered = concat(&shares.each_ref(), 1).unwrap();
            let norm = Norm::new(kind, 1e-5);
            let part = Norm { gathered: Some(Gathered::Sums(&gathered)), ..norm }.run(&parts[1], DType::F32).unwrap();
            let expected = narrow(&norm.run(&whole, DType::F32).unwrap(), 1, 32..64).unwrap();
            assert_close(&values(&part), &values(&expected), 1e-5);
        }
    }
}
