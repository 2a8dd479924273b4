//! Rearrangements and look-ups.

use smallvec::smallvec;
use ttnn_ir::builtin::DYNAMIC;
use ttnn_ir::{Context, Type, bail, ensure};

use super::{Flags, dims_from};
use crate::check::{Checked, Dims, IntoField, List, Number, Size, Tensor, each};
use crate::ttcore::Tile;

/// `shape`, with its -1 replaced by the size that keeps the number of elements.
pub(crate) fn reshape(input: Tensor<'_>, shape: List<'_>) -> Checked<Dims> {
    let free = free_dimension(shape)?;
    let mut dims: Dims = shape.values.iter().map(|&size| i64::from(size).abs()).collect();
    let (count, given) = (input.element_count()?, Size::product(&dims)?);
    let given = Number::measure("product", shape.name, usize::try_from(given).unwrap_or(usize::MAX));
    match free {
        Some(axis) if count.value == DYNAMIC => dims[axis] = DYNAMIC,
        Some(axis) => {
            count.multiple_of(given)?;
            dims[axis] = count.value / given.value;
        }
        None => given.equals(count)?,
    }
    Ok(dims)
}

/// Where `shape` has its one -1, if it has one.
pub(crate) fn free_dimension(shape: List<'_>) -> Checked<Option<usize>> {
    shape.all_at_least(-1)?;
    let mut free = (0..shape.values.len()).filter(|&axis| shape.values[axis] == -1);
    let first = free.next();
    ensure!(free.next().is_none(), "`shape` is {:?}, expected at most one -1", shape.values);
    Ok(first)
}

/// The two dimensions that are swapped.
pub(crate) fn transposed_axes(input: Tensor<'_>, dim0: Number, dim1: Number) -> Checked<[usize; 2]> {
    input.rank().at_least(2)?;
    Ok([dim0.axis_of(input)?, dim1.axis_of(input)?])
}

pub(crate) fn permute(input: Tensor<'_>, permutation: List<'_, i64>) -> Checked<Dims> {
    permutation.len().equals(input.rank())?;
    let (mut unused, mut shape) = (Flags::from_elem(true, input.shape.len()), Dims::new());
    for &axis in permutation.values {
        let is_new = unused.get_mut(usize::try_from(axis).unwrap_or(usize::MAX)).is_some_and(std::mem::take);
        ensure!(is_new, "`permutation` is {:?}, expected each dimension of `input` once", permutation.values);
        shape.push(input.shape[axis as usize]);
    }
    Ok(shape)
}

/// The joined shape, and the dimension along which it grew.
pub(crate) fn concat(ctx: &Context, inputs: &[Type], dim: Number) -> Checked<(Dims, usize)> {
    let [first, others @ ..] = inputs else { bail!("`inputs` is empty, expected at least one tensor") };
    let first = first.into_field(ctx, "inputs");
    let axis = dim.axis_of(first)?;
    let mut shape = Dims::from_slice(first.shape);
    for (index, input) in (1..).zip(others) {
        let (found, expected) = (input.into_field(ctx, "inputs").shape, first.shape);
        ensure!(
            found.len() == expected.len() && (0..found.len()).all(|i| i == axis || found[i] == expected[i]),
            "tensor {index} of `inputs` has shape {}, expected {}, like the first, apart from dimension {axis}",
            Size::list(found),
            Size::list(expected)
        );
        shape[axis] = Size::sum(&[shape[axis], found[axis]])?;
    }
    Ok((shape, axis))
}

pub(crate) fn repeat(input: Tensor<'_>, repeat_dims: List<'_, i64>) -> Checked<Dims> {
    repeat_dims.all_at_least(1)?.len().equals(input.rank())?;
    dims_from(input, &|axis| Size::product(&[input.shape[axis], repeat_dims.values[axis]]))
}

pub(crate) fn repeat_interleave(input: Tensor<'_>, repeats: Number, dim: Number) -> Checked<Dims> {
    repeats.positive()?;
    let axis = dim.axis_of(input)?;
    let mut shape = Dims::from_slice(input.shape);
    shape[axis] = Size::product(&[shape[axis], repeats.value])?;
    Ok(shape)
}

pub(crate) fn pad(input: Tensor<'_>, padding: List<'_>) -> Checked<Dims> {
    padding.all_at_least(0)?.len().equals(Number::measure("number of edges", input.name, 2 * input.shape.len()))?;
    let edge = |index: usize| i64::from(padding.values[index]);
    dims_from(input, &|axis| Size::sum(&[input.shape[axis], edge(2 * axis), edge(2 * axis + 1)]))
}

pub(crate) fn slice(input: Tensor<'_>, begins: List<'_>, ends: List<'_>, step: List<'_>) -> Checked<Dims> {
    input.rank().positive()?;
    each(&[begins, ends, step], |list| list.len().equals(input.rank()))?;
    dims_from(input, &|axis| slice_length(input.dim(axis), begins.entry(axis), ends.entry(axis), step.entry(axis)))
}

fn slice_length(size: Number, begin: Number, end: Number, step: Number) -> Checked<i64> {
    step.non_zero()?;
    let (from, to) = (begin.position_in(size.value), end.position_in(size.value));
    // An empty slice may lie anywhere.
    if from == to {
        return Ok(0);
    }
    begin.require((0..size.value).contains(&from), format_args!("an index below {size}"))?;
    end.require((0..=size.value).contains(&to), format_args!("an index up to {size}"))?;
    step.require((step.value > 0) == (from < to), format_args!("a step that leads from {from} to {to}"))?;
    Ok(((to - from).abs() - 1) / step.value.abs() + 1)
}

pub(crate) fn embedding(input: Tensor<'_>, weight: Tensor<'_>) -> Checked<Dims> {
    input.rank().at_most(2)?;
    let [_, width] = weight.last_dims()?;
    for axis in 0..weight.shape.len() - 2 {
        weight.dim(axis).equals(1)?;
    }
    let mut shape = Dims::from_slice(input.shape);
    shape.push(width.value);
    Ok(shape)
}

pub(crate) fn embedding_backward(input: Tensor<'_>, weight: Tensor<'_>, gradient: Tensor<'_>) -> Checked<Dims> {
    let [batch, _, _, count] = input.dims()?;
    input.has_dims(&[batch, 1.into(), 1.into(), count])?;
    count.multiple_of(Tile::SIDE)?;
    let [rows, width] = weight.dims()?;
    gradient.has_dims(&[1.into(), 1.into(), input.element_count()?, width])?;
    Ok(smallvec![1, 1, rows.value, width.value])
}
