//! The shapes of results, worked out from operands and attributes. Verifiers compare with them, and inference builds
//! types from them. Each function refuses the operands that determine no shape.

mod arithmetic;
mod heads;
mod image;
mod movement;

pub(crate) use arithmetic::*;
pub(crate) use heads::*;
pub(crate) use image::*;
pub(crate) use movement::*;

use smallvec::SmallVec;

use crate::check::{Checked, Dims, Tensor};

/// One for each dimension.
type Flags = SmallVec<[bool; 8]>;

/// A shape of the rank of `input`, with the size that `size_of` gives for each axis.
fn dims_from(input: Tensor<'_>, size_of: &dyn Fn(usize) -> Checked<i64>) -> Checked<Dims> {
    let mut shape = Dims::new();
    for axis in 0..input.shape.len() {
        shape.push(size_of(axis)?);
    }
    Ok(shape)
}
