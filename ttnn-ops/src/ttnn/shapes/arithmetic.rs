//! Broadcasts, reductions, matrix products and ranges.

use std::iter;

use smallvec::smallvec;
use ttnn_ir::builtin::DYNAMIC;
use ttnn_ir::{bail, ensure};

use super::Flags;
use crate::check::{Checked, Dims, List, Number, Size, Tensor};

/// The shape that both `left` and `right` stretch to, when they are aligned at their last dimensions.
pub(crate) fn broadcast(subject: &str, left: &[i64], right: &[i64]) -> Checked<Dims> {
    let (long, short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let mut shape = Dims::from_slice(long);
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        *size = match (*size, other) {
            (1, size) | (size, 1) | (DYNAMIC, size @ 2..) | (size @ 2.., DYNAMIC) => size,
            (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
            (size, other) if size == other => size,
            _ => {
                let (left, right) = (Size::list(left), Size::list(right));
                bail!("{subject} are {left} and {right}, expected sizes that are equal or 1")
            }
        };
    }
    Ok(shape)
}

/// What is left of `input` when `dim` is reduced, or all of its dimensions if none is given.
pub(crate) fn reduced(input: Tensor<'_>, dim: Option<Number>, keep: bool) -> Checked<Dims> {
    remaining(input, dim.map(iter::once).as_mut().map(|dims| dims as _), keep)
}

/// [`reduced`] along a list of dimensions.
pub(crate) fn reduced_along(input: Tensor<'_>, dims: Option<List<'_>>, keep: bool) -> Checked<Dims> {
    remaining(input, dims.map(List::iter).as_mut().map(|dims| dims as _), keep)
}

fn remaining(input: Tensor<'_>, dims: Option<&mut dyn Iterator<Item = Number>>, keep: bool) -> Checked<Dims> {
    let mut is_reduced = Flags::from_elem(dims.is_none(), input.shape.len());
    for dim in dims.unwrap_or(&mut iter::empty()) {
        is_reduced[dim.axis_of(input)?] = true;
    }
    let mut shape = Dims::new();
    for (axis, &size) in input.shape.iter().enumerate() {
        match (is_reduced[axis], keep) {
            (false, _) => shape.push(size),
            (true, true) => shape.push(1),
            (true, false) => {}
        }
    }
    Ok(shape)
}

/// One side of a matrix product.
struct Factor<'c> {
    batch: &'c [i64],
    /// The dimension that is summed over.
    inner: Number,
    /// The dimension that reaches the result. A vector has none.
    outer: Option<i64>,
}

impl<'c> Factor<'c> {
    fn new(tensor: Tensor<'c>, inner_is_last: bool) -> Checked<Self> {
        let [last] = tensor.last_dims()?;
        let Some(batch_rank) = tensor.shape.len().checked_sub(2) else {
            return Ok(Self { batch: &[], inner: last, outer: None });
        };
        let (inner, outer) =
            if inner_is_last { (last, tensor.dim(batch_rank)) } else { (tensor.dim(batch_rank), last) };
        Ok(Self { batch: &tensor.shape[..batch_rank], inner, outer: Some(outer.value) })
    }
}

/// The product of two vectors has the shape `[1]`.
pub(crate) fn matmul(a: Tensor<'_>, b: Tensor<'_>, transpose_a: bool, transpose_b: bool) -> Checked<Dims> {
    let (a, b) = (Factor::new(a, !transpose_a)?, Factor::new(b, transpose_b)?);
    b.inner.equals(a.inner)?;
    let mut shape = broadcast("the batch dimensions of `a` and `b`", a.batch, b.batch)?;
    shape.extend_from_slice(a.outer.as_slice());
    shape.extend_from_slice(b.outer.as_slice());
    if shape.is_empty() {
        shape.push(1);
    }
    Ok(shape)
}

/// The shape of a matrix product once `bias` is added to it.
pub(crate) fn biased(product: &[i64], bias: Option<Tensor<'_>>) -> Checked<Dims> {
    let Some(bias) = bias else { return Ok(product.into()) };
    bias.rank().positive()?;
    broadcast("the shapes of the product and of `bias`", product, bias.shape)
}

pub(crate) fn sparse_matmul(a: Tensor<'_>, b: Tensor<'_>, a_is_sparse: bool, b_is_sparse: bool) -> Checked<Dims> {
    let [_, _, rows, inner] = a.last_dims()?;
    let [stacks, experts, b_inner, columns] = b.dims()?;
    stacks.equals(1)?;
    b_inner.equals(inner)?;
    let mut shape: Dims = match (a_is_sparse, b_is_sparse) {
        (true, true) => smallvec![1],
        (true, false) => smallvec![a.shape[0]],
        (false, true) => smallvec![a.shape[0], a.shape[1], 1],
        (false, false) => bail!("neither `is_input_a_sparse` nor `is_input_b_sparse` is set, expected at least one"),
    };
    shape.extend_from_slice(&[experts.value, rows.value, columns.value]);
    Ok(shape)
}

/// The number of whole steps from `start` to `end`.
pub(crate) fn arange_length(start: Number, end: Number, step: Number) -> Checked<i64> {
    step.non_zero()?;
    let (start, end, step) = (start.value, end.value, step.value);
    let count = (i128::from(end) - i128::from(start)) / i128::from(step);
    ensure!(count > 0, "`start` is {start}, `end` is {end} and `step` is {step}, expected at least one whole step");
    match i64::try_from(count) {
        Ok(count) => Ok(count),
        Err(_) => bail!("there are {count} steps from `start` to `end`, expected a number that fits in 64 bits"),
    }
}
