//! How the outputs of a run held up against expected values. The JSON report has these fields as they are.

use std::fmt;

use serde::Serialize;

use crate::error::{Error, ErrorKind, Result};

/// What an [`Expectation`](crate::Expectation) made of a run. It displays as one line for each tensor.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether all that was expected was found.
    pub passed: bool,
    /// Why not, in one sentence.
    pub failure: Option<String>,
    /// Each output, and each step's tensor that a value was expected for.
    pub tensors: Vec<TensorVerdict>,
}

/// How one tensor held up.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TensorVerdict {
    /// Such as `result0`.
    pub name: String,
    /// `None` if no value is expected for it.
    pub passed: Option<bool>,
    /// The figures in words.
    pub text: String,
    /// For floats, as in [`Comparison`](crate::Comparison).
    pub relative_error: Option<f64>,
    /// For floats, as in [`Comparison`](crate::Comparison).
    pub correlation: Option<f64>,
    /// For floats, as in [`Comparison`](crate::Comparison).
    pub worst_row_error: Option<f64>,
    /// For integers, how many are wrong.
    pub mismatches: Option<usize>,
    /// For integers, how many more differ, but only through a near tie.
    pub near_ties: Option<usize>,
    /// The coordinates of the largest difference of floats, or of the first wrong integer.
    pub worst_at: Option<Vec<usize>>,
}

impl Verdict {
    /// An error of the kind [`ErrorKind::Mismatch`], unless it passed.
    pub fn to_result(&self) -> Result<()> {
        let Some(failure) = &self.failure else { return Ok(()) };
        let differing = self.tensors.iter().filter(|tensor| tensor.passed == Some(false)).count();
        Err(Error::of(ErrorKind::Mismatch, failure).with_figure("differing", differing as f64))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for TensorVerdict { name, text, passed, .. } in &self.tensors {
            writeln!(f, "{name}: {text}{}", if *passed == Some(false) { " (differs)" } else { "" })?;
        }
        Ok(())
    }
}
