//! Ops that only move elements. Block floats are decoded, moved, and encoded again as a chip would.

mod copy;

use std::ops::Range;

use smallvec::SmallVec;

use self::copy::{TASK_BYTES, collect};
use super::creation::full;
use super::lanes::Scalar;
use super::strided::{Step, Strided, broadcast_shape, dense_steps};
use crate::error::{Result, bail, ensure};
use crate::parallel::for_each_chunk;
use crate::tensor::{DType, Dims, Shape, Tensor, element_count, resolve_axis, with_word};

/// Dimension `i` of the result is dimension `order[i]` of `x`.
pub fn permute(x: &Tensor, order: &[usize]) -> Result<Tensor> {
    let mut sorted = Shape::from_slice(order);
    sorted.sort_unstable();
    ensure!(sorted.into_iter().eq(0..x.rank()), "{order:?} is no permutation of {} dimensions", x.rank());
    let steps = dense_steps(x.shape());
    let shape: Shape = order.iter().map(|&axis| x.shape()[axis]).collect();
    collect(x, 0, order.iter().map(|&axis| steps[axis]), &shape)
}

/// Swaps two dimensions.
pub fn transpose(x: &Tensor, a: usize, b: usize) -> Result<Tensor> {
    let mut order: Shape = (0..x.rank()).collect();
    order.swap(checked_axis(x, a)?, checked_axis(x, b)?);
    permute(x, &order)
}

pub(super) fn checked_axis(x: &Tensor, axis: usize) -> Result<usize> {
    resolve_axis(axis as i64, x.rank())
}

/// The entries `begin`, `begin + step` and so on of one dimension, up to but without `end`.
///
/// Negative bounds count from the dimension's end.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The first entry.
    pub begin: i64,
    /// The entry at which it stops.
    pub end: i64,
    /// The distance between entries. It is negative if `end` comes before `begin`.
    pub step: i64,
}

impl Span {
    /// The first entry and the number of entries.
    fn resolve(self, axis: usize, extent: usize) -> Result<(usize, usize)> {
        let Self { begin, end, step } = self;
        let size = extent as i64;
        let absolute = |bound: i64| if bound < 0 { bound + size } else { bound };
        let first = absolute(begin);
        let limit = absolute(end);
        ensure!(step != 0, "the step in dimension {axis} is 0");
        if first == limit {
            return Ok((0, 0));
        }
        ensure!(
            (0..size).contains(&first) && (0..=size).contains(&limit) && (first < limit) == (step > 0),
            "the range from {begin} to {end} in steps of {step} does not fit dimension {axis}, of size {extent}"
        );
        Ok((first as usize, first.abs_diff(limit).div_ceil(step.unsigned_abs()) as usize))
    }
}

/// Takes a span of each dimension.
pub fn slice(x: &Tensor, spans: &[Span]) -> Result<Tensor> {
    ensure!(spans.len() == x.rank(), "there are {} ranges for {} dimensions", spans.len(), x.rank());
    let mut steps = dense_steps(x.shape());
    let mut first = 0;
    for (axis, (step, span)) in steps.iter_mut().zip(spans).enumerate() {
        let (begin, extent) = span.resolve(axis, step.extent)?;
        first = step.advance(first, begin);
        *step = Step { extent, stride: if extent > 1 { step.stride * span.step as isize } else { 0 } };
    }
    let shape: Shape = steps.iter().map(|step| step.extent).collect();
    collect(x, first, steps, &shape)
}

/// Takes `range` of one dimension.
pub fn narrow(x: &Tensor, axis: usize, range: Range<usize>) -> Result<Tensor> {
    let mut spans = leading_spans(x.shape());
    spans[checked_axis(x, axis)?] = Span { begin: range.start as i64, end: range.end as i64, step: 1 };
    slice(x, &spans)
}

/// The spans that take the first `extents` of each dimension.
pub(super) fn leading_spans(extents: &[usize]) -> SmallVec<[Span; 6]> {
    extents.iter().map(|&extent| Span { begin: 0, end: extent as i64, step: 1 }).collect()
}

/// Turns the order of the entries round in each of `axes`.
pub fn reverse(x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let mut steps = dense_steps(x.shape());
    let mut first = 0;
    for &axis in axes {
        let step = &mut steps[checked_axis(x, axis)?];
        first = step.advance(first, step.extent.saturating_sub(1));
        step.stride = -step.stride;
    }
    collect(x, first, steps, x.shape())
}

/// Broadcasts the dimensions of 1 to those of `shape`, which may have more of them in front.
pub fn broadcast(x: &Tensor, shape: &[usize]) -> Result<Tensor> {
    ensure!(
        *broadcast_shape(&[x.shape(), shape])? == *shape,
        "cannot broadcast {} to {}",
        Dims(x.shape()),
        Dims(shape)
    );
    element_count(shape)?;
    let walk = Strided::broadcast(x.shape(), shape);
    collect(x, 0, walk.outer.into_iter().chain([walk.inner]), shape)
}

/// Lays `counts[i]` copies of the whole tensor along dimension `i`.
pub fn repeat(x: &Tensor, counts: &[usize]) -> Result<Tensor> {
    ensure!(counts.len() == x.rank(), "there are {} repeat counts for {} dimensions", counts.len(), x.rank());
    let shape: Shape = x.shape().iter().zip(counts).map(|(extent, &count)| extent.saturating_mul(count)).collect();
    let steps = dense_steps(x.shape()).into_iter().zip(counts);
    collect(x, 0, steps.flat_map(|(step, &extent)| [Step { extent, stride: 0 }, step]), &shape)
}

/// Repeats each entry of a dimension `count` times before the next follows.
pub fn repeat_interleave(x: &Tensor, axis: usize, count: usize) -> Result<Tensor> {
    let mut shape = Shape::from_slice(x.shape());
    shape[axis] = shape[checked_axis(x, axis)?].saturating_mul(count);
    let mut steps = dense_steps(x.shape());
    steps.insert(axis + 1, Step { extent: count, stride: 0 });
    collect(x, 0, steps, &shape)
}

/// Joins tensors of one type along a dimension.
pub fn concat(parts: &[&Tensor], axis: usize) -> Result<Tensor> {
    let Some(&first) = parts.first() else { bail!("there is nothing to concatenate") };
    let mut shape = Shape::from_slice(first.shape());
    shape[checked_axis(first, axis)?] = 0;
    for part in parts {
        let agrees = |other: usize| other == axis || part.shape()[other] == first.shape()[other];
        ensure!(
            part.rank() == first.rank() && (0..first.rank()).all(agrees),
            "cannot join {} and {} along dimension {axis}",
            Dims(first.shape()),
            Dims(part.shape())
        );
        ensure!(part.dtype() == first.dtype(), "cannot join {} and {}", first.dtype(), part.dtype());
        shape[axis] = shape[axis].saturating_add(part.shape()[axis]);
    }
    let sources = parts.iter().filter(|part| !part.is_empty()).map(|part| part.unpacked());
    let sources = sources.collect::<Result<SmallVec<[Tensor; 4]>>>()?;
    let Some(source) = sources.first() else { return Tensor::zeros(first.dtype(), &shape) };
    let mut result = Tensor::for_overwrite(source.dtype(), &shape)?;
    interleave_rows(&sources, shape[..axis].iter().product(), result.bytes_mut()?);
    result.cast_on_device(first.dtype())
}

/// Cuts each source into `rows` equal pieces, and makes row `i` of `to` from piece `i` of each.
fn interleave_rows(sources: &[Tensor], rows: usize, to: &mut [u8]) {
    let pieces: SmallVec<[_; 4]> = sources.iter().map(|part| (part.bytes(), part.bytes().len() / rows)).collect();
    let row_bytes = to.len() / rows;
    for_each_chunk(to, TASK_BYTES, to.len() / 2, &|start, mut to| {
        let mut row = start / row_bytes;
        let mut skip = start % row_bytes;
        while !to.is_empty() {
            for &(bytes, size) in &pieces {
                let piece = &bytes[row * size..][skip.min(size)..size];
                skip = skip.saturating_sub(size);
                let (run, rest) = to.split_at_mut(piece.len().min(to.len()));
                run.copy_from_slice(&piece[..run.len()]);
                to = rest;
            }
            row += 1;
        }
    });
}

/// Puts `padding[i].0` entries of `value` before dimension `i`, and `padding[i].1` after it.
pub fn pad(x: &Tensor, padding: &[(usize, usize)], value: f32) -> Result<Tensor> {
    ensure!(padding.len() == x.rank(), "there is padding for {} dimensions, not {}", padding.len(), x.rank());
    let grow = |(&extent, &(low, high)): (&usize, &(usize, usize))| extent.saturating_add(low).saturating_add(high);
    let shape: Shape = x.shape().iter().zip(padding).map(grow).collect();
    let source = x.unpacked()?;
    let mut result = full(source.dtype(), &shape, Scalar::Float(value))?;
    let steps = dense_steps(&shape);
    let first = steps.iter().zip(padding).fold(0, |first, (step, &(low, _))| step.advance(first, low));
    let interior = Strided::new(first, steps.iter().zip(x.shape()).map(|(&step, &extent)| Step { extent, ..step }));
    with_word!(source.dtype(), |W| {
        let from = source.words::<W>();
        let to = result.words_mut::<W>()?;
        interior.for_each_run(0, from.len(), |position, range| match interior.inner.stride {
            1 => to[position..][..range.len()].copy_from_slice(&from[range]),
            _ => {
                for (index, &word) in from[range].iter().enumerate() {
                    to[interior.inner.advance(position, index)] = word;
                }
            }
        });
    });
    result.cast_on_device(x.dtype())
}

/// The bits of `x`, read as another type of the same width.
pub fn bitcast(x: &Tensor, dtype: DType) -> Result<Tensor> {
    let has_plain_bits = |dtype: DType| !dtype.is_block_float() && dtype != DType::Bool;
    ensure!(
        has_plain_bits(x.dtype()) && has_plain_bits(dtype) && x.dtype().width() == dtype.width(),
        "cannot read the bits of {} as {dtype}",
        x.dtype()
    );
    Tensor::from_bytes(dtype, x.shape(), x.bytes())
}
