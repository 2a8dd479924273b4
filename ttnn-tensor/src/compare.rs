//! How close a result is to what was expected.

use std::fmt;

use crate::error::{Result, ensure};
use crate::parallel::RUN;
use crate::tensor::{Dims, Tensor};

/// The distance between two tensors of one shape, whatever their element types.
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
}

impl Comparison {
    /// Compares `actual` with `expected`.
    pub fn of(actual: &Tensor, expected: &Tensor) -> Result<Self> {
        let (found, wanted) = (actual.shape(), expected.shape());
        ensure!(found == wanted, "the shape is {}, but {} is expected", Dims(found), Dims(wanted));
        let pairs = || values(actual).zip(values(expected));
        let finite = || pairs().filter(|(a, e)| a.is_finite() && e.is_finite());
        let agree = pairs().all(|(a, e)| (a.is_finite() && e.is_finite()) || a == e || (a.is_nan() && e.is_nan()));
        let [count, sum_a, sum_e, error, norm] = sums(finite().map(|(a, e)| [1.0, a, e, (a - e).powi(2), e * e]));
        let centred = finite().map(|(a, e)| (a - sum_a / count, e - sum_e / count));
        let [covariance, spread_a, spread_e] = sums(centred.map(|(a, e)| [a * e, a * a, e * e]));
        let spread = spread_a.sqrt() * spread_e.sqrt();
        Ok(Self {
            relative_error: if agree {
                error.sqrt() / if norm > 0.0 { norm.sqrt() } else { 1.0 }
            } else {
                f64::INFINITY
            },
            correlation: if spread > 0.0 { (covariance / spread).clamp(-1.0, 1.0) } else { f64::from(error == 0.0) },
        })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "relative error {:.2e}, correlation {:.6}", self.relative_error, self.correlation)
    }
}

fn sums<const N: usize>(terms: impl Iterator<Item = [f64; N]>) -> [f64; N] {
    terms.fold([0.0; N], |sums, terms| std::array::from_fn(|index| sums[index] + terms[index]))
}

/// Every element exactly, in row-major order.
pub fn values(tensor: &Tensor) -> impl Iterator<Item = f64> {
    (0..tensor.len()).step_by(RUN).flat_map(|start| -> Vec<f64> {
        let len = RUN.min(tensor.len() - start);
        if tensor.dtype().is_float() {
            let mut run = vec![0.0; len];
            tensor.read_f32(start, &mut run);
            run.into_iter().map(f64::from).collect()
        } else {
            let mut run = vec![0; len];
            tensor.read_i64(start, &mut run);
            run.into_iter().map(|value| value as f64).collect()
        }
    })
}
