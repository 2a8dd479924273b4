//! Comparing integers, which are right or wrong.

use super::check_shapes;
use crate::error::Result;
use crate::files::Stack;
use crate::parallel::RUN;

/// Two elements at one place that are not the same whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The entry of the stack.
    pub entry: usize,
    /// The place in that entry, in row-major order.
    pub position: usize,
    /// The value that was found, if it is a whole number.
    pub actual: Option<i128>,
    /// The value that was expected, if it is a whole number.
    pub expected: Option<i128>,
}

/// Calls `found` on each mismatch between two stacks whose entries are alike, in order.
pub fn mismatches(actual: &Stack, expected: &Stack, mut found: impl FnMut(Mismatch)) -> Result<()> {
    check_shapes(actual, expected)?;
    for (entry, (actual, expected)) in actual.entries().iter().zip(expected.entries()).enumerate() {
        for start in (0..actual.len()).step_by(RUN) {
            let count = RUN.min(actual.len() - start);
            let pairs = actual.whole_numbers(start, count).into_iter().zip(expected.whole_numbers(start, count));
            for (position, (actual, expected)) in (start..).zip(pairs) {
                if actual.is_none() || actual != expected {
                    found(Mismatch { entry, position, actual, expected });
                }
            }
        }
    }
    Ok(())
}
