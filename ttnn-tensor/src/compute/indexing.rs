//! Ops whose indices come from a tensor. An index out of range is an error.

use super::lanes::{Arithmetic, Lane};
use super::movement::{checked_axis, leading_spans, slice};
use super::numbers::{Combine, Number, with_combine};
use super::strided::{Step, Strided, dense_steps};
use crate::error::{Result, bail, ensure};
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::simd::zip_in_place;
use crate::tensor::{DType, Dims, Shape, Tensor, with_word};

/// `indices` as `u32`s, once each is known to be a whole number below `limit`.
pub(crate) fn checked_indices(indices: &Tensor, limit: usize) -> Result<Tensor> {
    let limit = limit.min(u32::MAX as usize);
    let count = indices.len();
    // An f64 holds every index in range, and shows a fraction.
    with_scratch(count.min(RUN), |scratch: &mut [f64]| {
        for start in (0..count).step_by(RUN) {
            let values = f64::view(indices, start, &mut scratch[..RUN.min(count - start)]);
            for (position, &index) in (start..).zip(values) {
                ensure!(
                    !indices.dtype().is_float() || index.fract() == 0.0,
                    "index {index} at position {position} is not a whole number"
                );
                ensure!(
                    (0.0..limit as f64).contains(&index),
                    OutOfRange: "index {index} at position {position} is out of range: it must lie in [0, {limit})"
                );
            }
        }
        indices.cast(DType::U32)
    })
}

/// The rows and columns of an embedding table, which may have leading dimensions of 1.
fn table_size(shape: &[usize]) -> Result<(usize, usize)> {
    match *shape {
        [ref leading @ .., rows, columns] if leading.iter().all(|&extent| extent == 1) => Ok((rows, columns)),
        _ => bail!("the table must be a matrix, but its shape is {}", Dims(shape)),
    }
}

/// The row of `table` for each index. The result has the shape of `indices` and one more dimension.
pub fn embedding(indices: &Tensor, table: &Tensor) -> Result<Tensor> {
    let (rows, columns) = table_size(table.shape())?;
    let shape: Shape = indices.shape().iter().copied().chain([columns]).collect();
    let indices = checked_indices(indices, rows)?;
    let indices = indices.words::<u32>();
    if table.dtype().is_block_float() {
        let read = |start: usize, out: &mut [f32]| table.read_f32(indices[start / columns] as usize * columns, out);
        return Tensor::compute(DType::Bf16, &shape, columns, 1, read);
    }
    let mut result = Tensor::for_overwrite(table.dtype(), &shape)?;
    let from = table.bytes();
    let size = columns * table.dtype().width();
    let work = result.len();
    for_each_chunk(result.bytes_mut()?, size, work, &|start, row| {
        row.copy_from_slice(&from[indices[start / size] as usize * size..][..size]);
    });
    Ok(result)
}

/// The gradient of a table of `table_shape`, as a matrix: each row of `gradient` is added to the row of its index.
pub fn embedding_backward(indices: &Tensor, table_shape: &[usize], gradient: &Tensor, dtype: DType) -> Result<Tensor> {
    let (rows, columns) = table_size(table_shape)?;
    ensure!(
        gradient.shape().last() == Some(&columns) && indices.len().checked_mul(columns) == Some(gradient.len()),
        "the gradient must have {} rows of {columns}, but its shape is {}",
        indices.len(),
        Dims(gradient.shape())
    );
    let indices = checked_indices(indices, rows)?;
    let indices = indices.words::<u32>();
    let arithmetic = Arithmetic::of_products(&[gradient], dtype);
    let mut result = Tensor::zeros(arithmetic.dtype(), &[rows, columns])?;
    match arithmetic {
        Arithmetic::F32 => add_rows::<f32>(indices, gradient, columns, result.words_mut()?),
        Arithmetic::F64 => add_rows::<f64>(indices, gradient, columns, result.words_mut()?),
        Arithmetic::I64 | Arithmetic::I128 => add_rows::<i64>(indices, gradient, columns, result.words_mut()?),
    }
    result.cast_on_device(dtype)
}

fn add_rows<L: Lane + Number>(indices: &[u32], rows: &Tensor, columns: usize, sums: &mut [L]) {
    with_scratch(columns.min(rows.len()), |scratch| {
        for (row, &index) in indices.iter().enumerate() {
            zip_in_place(
                &mut sums[index as usize * columns..][..columns],
                L::view(rows, row * columns, scratch),
                L::sum,
            );
        }
    });
}

/// Where a tensor of indices points: its own position, but with the coordinate `axis` replaced by its value.
struct Targets {
    indices: Tensor,
    others: Strided,
    along: Step,
}

impl Targets {
    fn new(shape: &[usize], axis: usize, indices: &Tensor) -> Result<Self> {
        let fits = |other: usize| other == axis || indices.shape()[other] <= shape[other];
        ensure!(
            indices.rank() == shape.len() && (0..shape.len()).all(fits),
            "indices of shape {} do not fit a tensor of shape {} outside dimension {axis}",
            Dims(indices.shape()),
            Dims(shape)
        );
        let mut steps = dense_steps(shape);
        let along = steps[axis];
        steps[axis].stride = 0;
        let others = Strided::new(0, steps.iter().zip(indices.shape()).map(|(&step, &extent)| Step { extent, ..step }));
        Ok(Self { indices: checked_indices(indices, along.extent)?, others, along })
    }

    /// Calls `visit(i, target)` for `len` indices from `start` on, where `i` counts from 0.
    fn visit(&self, start: usize, len: usize, mut visit: impl FnMut(usize, usize)) {
        let indices = &self.indices.words::<u32>()[start..];
        self.others.for_each_run(start, len, |position, range| {
            for (offset, i) in range.enumerate() {
                visit(i, self.along.advance(self.others.inner.advance(position, offset), indices[i] as usize));
            }
        });
    }
}

/// The element that each index points to along `axis`.
pub fn gather(x: &Tensor, axis: usize, indices: &Tensor) -> Result<Tensor> {
    let targets = Targets::new(x.shape(), checked_axis(x, axis)?, indices)?;
    let source = x.unpacked()?;
    let mut result = Tensor::for_overwrite(source.dtype(), indices.shape())?;
    with_word!(source.dtype(), |W| {
        let from = source.words::<W>();
        for_each_chunk(result.words_mut::<W>()?, RUN, 4 * indices.len(), &|start, out| {
            targets.visit(start, out.len(), |i, target| out[i] = from[target]);
        });
    });
    result.cast_on_device(x.dtype())
}

/// `x` with each element of `source` put where its index points along `axis`.
///
/// It is combined with what is there. Without `combine` it replaces that, and the last of several wins.
pub fn scatter(x: &Tensor, axis: usize, indices: &Tensor, source: &Tensor, combine: Option<Combine>) -> Result<Tensor> {
    let targets = Targets::new(x.shape(), checked_axis(x, axis)?, indices)?;
    ensure!(
        source.rank() == indices.rank() && source.shape().iter().zip(indices.shape()).all(|(have, need)| have >= need),
        "a source of shape {} is too small for indices of shape {}",
        Dims(source.shape()),
        Dims(indices.shape())
    );
    let dtype = if combine.is_some() { Arithmetic::of(&[x], x.dtype()).dtype() } else { x.dtype().before_encoding() };
    let source = slice(&source.cast(dtype)?, &leading_spans(indices.shape()))?;
    let mut result = x.cast(dtype)?;
    match (combine, dtype) {
        (None, _) => with_word!(dtype, |W| {
            let from = source.words::<W>();
            let to = result.words_mut::<W>()?;
            targets.visit(0, from.len(), |i, target| to[target] = from[i]);
        }),
        (Some(combine), DType::F32) => combine_at::<f32>(&targets, combine, source.words(), result.words_mut()?),
        (Some(combine), DType::F64) => combine_at::<f64>(&targets, combine, source.words(), result.words_mut()?),
        (Some(combine), DType::I64) => combine_at::<i64>(&targets, combine, source.words(), result.words_mut()?),
        (Some(combine), _) => combine_at::<u64>(&targets, combine, source.words(), result.words_mut()?),
    }
    result.cast_on_device(x.dtype())
}

fn combine_at<T: Number>(targets: &Targets, combine: Combine, from: &[T], to: &mut [T]) {
    with_combine!(combine, |join| targets.visit(0, from.len(), |i, target| to[target] = join(to[target], from[i])));
}
