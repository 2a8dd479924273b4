//! Shapes.

use std::fmt;

use smallvec::SmallVec;

use crate::error::{Result, bail};

/// The extents of a tensor, outermost first.
pub type Shape = SmallVec<[usize; 6]>;

/// The number of elements in `shape`.
///
/// Fails if the extents other than 0 overflow, so that any partial product of a tensor's shape is safe to compute.
pub fn element_count(shape: &[usize]) -> Result<usize> {
    const LIMIT: usize = usize::MAX / 64;
    match shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent.max(1))) {
        Some(count) if count <= LIMIT => Ok(if shape.contains(&0) { 0 } else { count }),
        _ => bail!("shape {} has too many elements", Dims(shape)),
    }
}

/// `shape` as a matrix: everything before the last dimension counts as rows.
pub fn rows_and_columns(shape: &[usize]) -> (usize, usize) {
    shape.split_last().map_or((1, 1), |(&columns, outer)| (outer.iter().product(), columns))
}

/// The axis that `dim` names in a tensor of this rank. Negative ones count from the end.
pub fn resolve_axis(dim: impl Into<i64>, rank: usize) -> Result<usize> {
    let dim = dim.into();
    match usize::try_from(if dim < 0 { dim + rank as i64 } else { dim }) {
        Ok(axis) if axis < rank => Ok(axis),
        _ => bail!("a tensor of rank {rank} has no dimension {dim}"),
    }
}

/// Displays a shape as `2x3x4`.
#[derive(Clone, Copy, Debug)]
pub struct Dims<'a>(pub &'a [usize]);

impl fmt::Display for Dims<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.0.split_first() else { return f.write_str("scalar") };
        write!(f, "{first}")?;
        for extent in rest {
            write!(f, "x{extent}")?;
        }
        Ok(())
    }
}
