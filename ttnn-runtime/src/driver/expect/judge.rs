//! The rules by which a tensor passes.

use ttnn_tensor::compare::{coordinates, mismatches};
use ttnn_tensor::files::Stack;
use ttnn_tensor::tensor::Dims;
use ttnn_tensor::{Comparison, Tensor};

use super::Ties;
use crate::driver::{abridged, outputs};
use crate::error::{Result, ensure};
use crate::verdict::{TensorVerdict, Verdict};

const DEFAULT_TOLERANCE: f64 = 0.05;
/// Among thousands of rows, rounding leaves a few well above the average. A wrong row has an error of about 1.
const ROW_ALLOWANCE: f64 = 4.0;

/// How far floats may be from their expected values. By default the tolerance is 0.05.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    tolerance: Option<f64>,
    pcc: Option<f64>,
    is_default: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Limits {
    /// `tolerance` is the largest relative L2 error of a tensor, and a quarter of that of a row. `pcc` is the least
    /// correlation. Those that are given apply, or else the default tolerance.
    pub fn new(tolerance: Option<f64>, pcc: Option<f64>) -> Self {
        let is_default = tolerance.is_none() && pcc.is_none();
        let tolerance = if is_default { Some(DEFAULT_TOLERANCE) } else { tolerance };
        Self { tolerance, pcc, is_default }
    }

    /// Whether neither was given.
    pub(in crate::driver) fn is_default(&self) -> bool {
        self.is_default
    }

    /// As [`Limits::new`], but refuses a limit that makes no sense, such as a NaN, which everything would pass.
    pub fn checked(tolerance: Option<f64>, pcc: Option<f64>) -> Result<Self> {
        ensure!(tolerance.is_none_or(|tolerance| tolerance >= 0.0), "the tolerance must be a number, 0 or more");
        ensure!(pcc.is_none_or(|pcc| (0.0..=1.0).contains(&pcc)), "the correlation must be a number from 0 to 1");
        Ok(Self::new(tolerance, pcc))
    }

    /// Holds one tensor, which the verdict calls `name`, against its expected values. Integers have to be equal.
    pub fn judge(self, name: &str, actual: &Tensor, expected: &Tensor) -> Result<Verdict> {
        let mut judge = Judge::new(self, None);
        if actual.shape() == expected.shape() {
            judge.compare(name, &actual.clone().into(), &expected.clone().into())?;
        } else {
            judge.fail_for_shape(name, actual.shape(), expected.shape());
        }
        Ok(judge.finish())
    }

    pub(in crate::driver) fn tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(DEFAULT_TOLERANCE)
    }

    /// The limit that `comparison` breaks, in words.
    fn broken_by(&self, comparison: &Comparison) -> Option<String> {
        if comparison.relative_error.is_infinite() || comparison.relative_error.is_nan() {
            return Some("NaNs or infinities are out of place".to_owned());
        }
        if let Some(tolerance) = self.tolerance {
            if comparison.relative_error > tolerance {
                return Some(format!("the relative error is above {tolerance} (--tolerance)"));
            }
            if comparison.worst_row_error > ROW_ALLOWANCE * tolerance {
                return Some(format!("a row's error is above {ROW_ALLOWANCE} times {tolerance} (--tolerance)"));
            }
        }
        let pcc = self.pcc?;
        // Equal values pass even `--pcc 1`, whatever rounding does to the sums.
        (comparison.correlation < pcc && comparison.relative_error > 0.0)
            .then(|| format!("the correlation is below {pcc} (--pcc)"))
    }
}

/// A verdict in the making.
pub(in crate::driver) struct Judge<'a> {
    limits: Limits,
    ties: Option<&'a Ties>,
    tensors: Vec<TensorVerdict>,
    /// Each reason to fail, with the tensors that it applies to.
    reasons: Vec<(String, Vec<String>)>,
}

impl<'a> Judge<'a> {
    pub(in crate::driver) fn new(limits: Limits, ties: Option<&'a Ties>) -> Self {
        Self { limits, ties, tensors: Vec::new(), reasons: Vec::new() }
    }

    pub(super) fn skip(&mut self, name: &str) {
        let text = "not compared, since no value is expected for it".to_owned();
        self.tensors.push(TensorVerdict { name: name.to_owned(), text, ..TensorVerdict::default() });
    }

    /// Fails a tensor that cannot be compared.
    pub(in crate::driver) fn fail(&mut self, name: &str, reason: String) {
        self.record(name, TensorVerdict { text: reason.clone(), ..TensorVerdict::default() }, Some(reason));
    }

    pub(in crate::driver) fn fail_for_shape(&mut self, name: &str, actual: &[usize], expected: &[usize]) {
        self.fail(name, format!("the shape is {}, but {} is expected", Dims(actual), Dims(expected)));
    }

    /// Fails the run for a reason that is no tensor's.
    pub(in crate::driver) fn object(&mut self, reason: String) {
        self.reasons.push((reason, Vec::new()));
    }

    pub(in crate::driver) fn compare(&mut self, name: &str, actual: &Stack, expected: &Stack) -> Result<()> {
        if actual.dtype().is_float() && expected.dtype().is_float() {
            return self.compare_floats(name, actual, expected);
        }
        // An output of a float type can only be as exact as that type.
        if actual.dtype().is_float() {
            let rounded = expected.entries().iter().map(|entry| entry.cast(actual.dtype())).collect::<Result<_>>()?;
            return self.compare_integers(name, actual, &outputs::stack(rounded)?);
        }
        self.compare_integers(name, actual, expected)
    }

    fn compare_floats(&mut self, name: &str, actual: &Stack, expected: &Stack) -> Result<()> {
        let comparison = Comparison::of_stacks(actual, expected)?;
        let mut text = comparison.to_string();
        let shape = actual.shape();
        let worst_at = comparison.worst_element.map(|worst| coordinates(shape, worst.position));
        if let (Some(worst), Some(at)) = (comparison.worst_element, &worst_at) {
            if shape.len() > 1 {
                let row = coordinates(&shape[..shape.len() - 1], comparison.worst_row);
                text += &format!("; worst row {:.2e} at {row:?}", comparison.worst_row_error);
            }
            text += &format!(
                "; largest difference at {at:?}: {:?}, expected {:?}",
                worst.actual as f32, worst.expected as f32
            );
        }
        let verdict = TensorVerdict {
            text,
            relative_error: Some(comparison.relative_error),
            correlation: Some(comparison.correlation),
            worst_row_error: Some(comparison.worst_row_error),
            worst_at,
            ..TensorVerdict::default()
        };
        self.record(name, verdict, self.limits.broken_by(&comparison));
        Ok(())
    }

    fn compare_integers(&mut self, name: &str, actual: &Stack, expected: &Stack) -> Result<()> {
        let mut ranking = self.ties.and_then(|ties| ties.behind(actual, self.limits.tolerance()));
        let mut near_ties = 0;
        let mut wrong = 0;
        let mut first = None;
        mismatches(actual, expected, |mismatch| {
            if ranking.as_mut().is_some_and(|ranking| ranking.is_near_tie(mismatch)) {
                near_ties += 1;
            } else {
                wrong += 1;
                first.get_or_insert(mismatch);
            }
        })?;

        let count: usize = actual.shape().iter().product();
        let mut text = format!("{wrong} of {count} integers are wrong");
        let mut worst_at = None;
        if let Some(first) = first {
            let at = coordinates(actual.shape(), first.entry * actual.entries()[0].len() + first.position);
            let [found, wanted] = [first.actual, first.expected]
                .map(|value| value.map_or("no whole number".to_owned(), |value| value.to_string()));
            text += &format!("; the first at {at:?}: {found}, expected {wanted}");
            worst_at = Some(at);
        }
        if near_ties > 0 {
            text += &format!("; {near_ties} differ only through a near tie");
        }
        let verdict =
            TensorVerdict { text, mismatches: Some(wrong), near_ties: Some(near_ties), worst_at, ..Default::default() };
        self.record(name, verdict, (wrong > 0).then(|| "integers are wrong".to_owned()));
        Ok(())
    }

    fn record(&mut self, name: &str, verdict: TensorVerdict, failure: Option<String>) {
        const MOST_REASONS: usize = 8;
        self.tensors.push(TensorVerdict { name: name.to_owned(), passed: Some(failure.is_none()), ..verdict });
        let Some(reason) = failure else { return };
        if let Some((_, names)) = self.reasons.iter_mut().find(|(known, _)| *known == reason) {
            names.push(name.to_owned());
        } else if self.reasons.len() < MOST_REASONS {
            self.reasons.push((reason, vec![name.to_owned()]));
        }
    }

    pub(in crate::driver) fn finish(self) -> Verdict {
        let sentence = |(reason, names): (String, Vec<String>)| match names[..] {
            [] => reason,
            _ => format!("{reason} in {}", abridged(&names)),
        };
        let reasons: Vec<_> = self.reasons.into_iter().map(sentence).collect();
        let failure = (!reasons.is_empty()).then(|| reasons.join("; "));
        Verdict { passed: failure.is_none(), failure, tensors: self.tensors }
    }
}
