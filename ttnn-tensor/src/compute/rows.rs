//! Small helpers for computations that go row by row.

use crate::Result;
use crate::error::{bail, ensure};
use crate::parallel::RUN;
use crate::tensor::{Dims, Tensor};

/// The number of elements to work on at a time, in whole rows of `width`.
pub(super) fn whole_rows(width: usize) -> usize {
    (RUN / width.max(1)).max(1) * width
}

/// The extents of the operand called `name`, which must have `N` of them.
pub fn extents<const N: usize>(name: &str, tensor: &Tensor) -> Result<[usize; N]> {
    match tensor.shape().try_into() {
        Ok(extents) => Ok(extents),
        Err(_) => bail!("'{name}' is {}, expected {N} dimensions", Dims(tensor.shape())),
    }
}

/// Whether `own` can be repeated to fill `full`, which has the same rank.
pub(super) fn broadcasts(own: &[usize], full: &[usize]) -> bool {
    own.iter().zip(full).all(|(&own, &full)| own == 1 || own == full)
}

/// The row-major position in `own` that position `index` of the broadcast shape `full` reads.
pub(super) fn broadcast_index(mut index: usize, own: &[usize], full: &[usize]) -> usize {
    let mut position = 0;
    let mut stride = 1;
    for (&own, &full) in own.iter().rev().zip(full.iter().rev()) {
        if own > 1 {
            position += index % full * stride;
        }
        index /= full;
        stride *= own;
    }
    position
}

/// The values of a small tensor of indices.
pub fn integers(tensor: &Tensor) -> Vec<i64> {
    let mut values = vec![0; tensor.len()];
    tensor.read_i64(0, &mut values);
    values
}

/// The value of the operand called `name`, which must have just one.
pub fn integer(name: &str, tensor: &Tensor) -> Result<i64> {
    ensure!(tensor.len() == 1, "'{name}' is {}, expected one value", Dims(tensor.shape()));
    Ok(integers(tensor)[0])
}

/// Checks that `index`, which is a `what`, is below `limit`.
pub fn in_range(what: &str, index: i64, limit: usize) -> Result<usize> {
    match usize::try_from(index) {
        Ok(index) if index < limit => Ok(index),
        _ => bail!(OutOfRange: "{what} {index} is out of range: there are {limit}"),
    }
}
