//! Layer and RMS normalisation, along the last dimension. That dimension may be split over chips.

use super::rows::whole_rows;
use super::unary::Unary;
use crate::Result;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::{self, fold_lanes, map_in_place, vectorized, zip_in_place};
use crate::tensor::{DType, Dims, Shape, Tensor, rows_and_columns};

/// Each of a chip's statistics is the first column of a tile.
const TILE: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Takes off the mean and divides by the standard deviation.
    Layer,
    /// Divides by the root of the mean square.
    Rms,
}

impl Kind {
    /// The shape of one chip's statistics for an input of `shape`.
    pub fn statistics_shape(self, shape: &[usize]) -> Shape {
        shape.iter().take(shape.len().saturating_sub(1)).copied().chain([self.statistics_width()]).collect()
    }

    fn statistics_width(self) -> usize {
        if self == Self::Layer { 2 * TILE } else { TILE }
    }
}

/// `activation(normalise(input + residual) * weight + bias)`.
#[derive(Clone, Copy)]
pub struct Norm<'a> {
    pub kind: Kind,
    pub epsilon: f32,
    pub residual: Option<&'a Tensor>,
    pub weight: Option<&'a Tensor>,
    pub bias: Option<&'a Tensor>,
    pub activation: Option<Unary>,
    /// The [`statistics`] of every chip that has a part of the rows, side by side.
    pub gathered: Option<&'a Tensor>,
}

impl Norm<'_> {
    pub fn new(kind: Kind, epsilon: f32) -> Self {
        Self { kind, epsilon, residual: None, weight: None, bias: None, activation: None, gathered: None }
    }

    pub fn run(self, input: &Tensor, dtype: DType) -> Result<Tensor> {
        let (rows, width) = rows_and_columns(input.shape());
        let read = reader(input, self.residual)?;
        let (weight, bias) = (parameter("weight", self.weight, width)?, parameter("bias", self.bias, width)?);
        if let Some(gathered) = self.gathered {
            let ((found, columns), each) = (rows_and_columns(gathered.shape()), self.kind.statistics_width());
            ensure!(
                found == rows && columns > 0 && columns.is_multiple_of(each),
                "the statistics are {}, expected {rows} rows with {each} columns from each chip",
                Dims(gathered.shape())
            );
        }
        Tensor::compute(dtype, input.shape(), whole_rows(width), 6, |start, out| {
            read(start, out);
            for (index, row) in (start / width..).zip(out.chunks_mut(width)) {
                let (mean, variance) = self.moments(index, row);
                let scale = (variance + self.epsilon).sqrt().recip();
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
    fn moments(self, index: usize, row: &[f32]) -> (f32, f32) {
        let width = row.len() as f32;
        let Some(gathered) = self.gathered else {
            let mean = if self.kind == Kind::Layer { simd::sum(row) / width } else { 0.0 };
            return (mean, squares_about(row, mean) / width);
        };
        let (columns, each) = (rows_and_columns(gathered.shape()).1, self.kind.statistics_width());
        with_scratch(columns, |scratch| {
            let chips = gathered.view_f32(index * columns, scratch).chunks(each);
            let average = |column: usize| chips.clone().map(|chip| chip[column]).sum::<f32>() / chips.len() as f32;
            match self.kind {
                Kind::Rms => (0.0, average(0)),
                Kind::Layer => {
                    let mean = average(TILE) / width;
                    (mean, simd::math::max(average(0) / width - mean * mean, 0.0))
                }
            }
        })
    }
}

/// One chip's share of the statistics of each row of `input + residual`.
///
/// For RMS that is one tile with the mean square. For layer normalisation it is one with the sum of the squares and
/// one with the sum.
pub fn statistics(kind: Kind, input: &Tensor, residual: Option<&Tensor>, dtype: DType) -> Result<Tensor> {
    let (width, each) = (rows_and_columns(input.shape()).1, kind.statistics_width());
    let read = reader(input, residual)?;
    Tensor::compute(dtype, &kind.statistics_shape(input.shape()), each, width.div_ceil(each), |start, out| {
        out.fill(0.0);
        with_scratch(width, |row| {
            read(start / each * width, row);
            match kind {
                Kind::Rms => out[0] = squares_about(row, 0.0) / width as f32,
                Kind::Layer => (out[0], out[TILE]) = (squares_about(row, 0.0), simd::sum(row)),
            }
        });
    })
}

/// A function that reads runs of `input + residual`.
fn reader<'a>(input: &'a Tensor, residual: Option<&'a Tensor>) -> Result<impl Fn(usize, &mut [f32]) + Sync + 'a> {
    if let Some(residual) = residual {
        let (found, expected) = (residual.shape(), input.shape());
        ensure!(found == expected, "the residual is {}, but the input is {}", Dims(found), Dims(expected));
    }
    Ok(move |start: usize, out: &mut [f32]| {
        input.read_f32(start, out);
        if let Some(residual) = residual {
            with_scratch(out.len(), |scratch| zip_in_place(out, residual.view_f32(start, scratch), |x, y| x + y));
        }
    })
}

/// The sum of the squared distances from `centre`.
pub(super) fn squares_about(values: &[f32], centre: f32) -> f32 {
    vectorized(
        #[inline(always)]
        || fold_lanes(values, 0.0, |sum, x| sum + (x - centre) * (x - centre), |a, b| a + b),
    )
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
            let (residual, weight, bias) = (Some(&residual), Some(&weight), Some(&bias));
            let norm = Norm { residual, weight, bias, activation: Some(Unary::Relu), ..Norm::new(kind, 0.25) };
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
            let part = Norm { gathered: Some(&gathered), ..norm }.run(&parts[1], DType::F32).unwrap();
            let expected = narrow(&norm.run(&whole, DType::F32).unwrap(), 1, 32..64).unwrap();
            assert_close(&values(&part), &values(&expected), 1e-5);
        }
    }
}
