//! Reductions and running totals. Floats accumulate in f32, in an order that depends on the shape alone.

use super::binary::{Binary, binary};
use super::lanes::{Combine, Lane, Number, accumulator, with_combine};
use super::movement::permute;
use crate::error::{Result, ensure};
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::simd::{fold_lanes, vectorized, zip_in_place};
use crate::tensor::{DType, Dims, Shape, Tensor};

/// The dimensions that a reduction removes, or leaves with extent 1.
pub struct Over {
    /// In ascending order, each less than the rank.
    axes: Shape,
    keep: bool,
}

impl Over {
    /// Reduces `dims` of a tensor of this rank, or all dimensions if there are none.
    pub fn new(dims: impl IntoIterator<Item = i64>, rank: usize, keep: bool) -> Result<Self> {
        // A scalar answers to 0 and -1, as if it had one dimension.
        let axes = dims.into_iter().map(|dim| crate::tensor::resolve_axis(dim, rank.max(1)));
        let mut axes = axes.collect::<Result<Shape>>()?;
        if axes.is_empty() || rank == 0 {
            axes = (0..rank).collect();
        }
        axes.sort_unstable();
        axes.dedup();
        Ok(Self { axes, keep })
    }

    fn result_shape(&self, shape: &[usize]) -> Shape {
        let reduced = |(axis, &extent)| if self.axes.contains(&axis) { self.keep.then_some(1) } else { Some(extent) };
        shape.iter().enumerate().filter_map(reduced).collect()
    }

    /// The number of elements that go into each result.
    pub fn count(&self, shape: &[usize]) -> usize {
        self.axes.iter().map(|&axis| shape[axis]).product()
    }

    /// `x` with the reduced dimensions last, so that each result comes from one row.
    fn as_rows(&self, x: &Tensor) -> Result<Tensor> {
        let kept = (0..x.rank()).filter(|axis| !self.axes.contains(axis));
        permute(&x.unpacked()?, &kept.chain(self.axes.iter().copied()).collect::<Shape>())
    }

    /// The length of the rows to add up, if the reduced dimensions are neighbours and followed by long rows.
    fn row_length(&self, shape: &[usize]) -> Option<usize> {
        let (&first, &last) = self.axes.first().zip(self.axes.last())?;
        let length = shape[last + 1..].iter().product();
        (last - first + 1 == self.axes.len() && length >= 32).then_some(length)
    }
}

pub fn reduce(x: &Tensor, combine: Combine, over: &Over, dtype: DType) -> Result<Tensor> {
    let has_identity = matches!(combine, Combine::Sum | Combine::Product);
    ensure!(has_identity || over.count(x.shape()) > 0, "there is no extreme of no elements: {}", Dims(x.shape()));
    let mut result = Tensor::for_overwrite(dtype.before_encoding(), &over.result_shape(x.shape()))?;
    if x.dtype().is_float() {
        reduce_into::<f32>(x, combine, over, &mut result)?;
    } else {
        reduce_into::<i64>(x, combine, over, &mut result)?;
    }
    result.cast_on_device(dtype)
}

pub fn mean(x: &Tensor, over: &Over, dtype: DType) -> Result<Tensor> {
    let count = Tensor::from_slice(&[], &[over.count(x.shape()) as f32])?;
    binary(Binary::Divide, &reduce(x, Combine::Sum, over, DType::F32)?, &count, dtype)
}

fn reduce_into<L: Lane + Number>(x: &Tensor, combine: Combine, over: &Over, result: &mut Tensor) -> Result<()> {
    let count = over.count(x.shape());
    let length = over.row_length(x.shape());
    let source = if length.is_some() { x.clone() } else { over.as_rows(x)? };
    let chunk = length.map_or(RUN / count.max(1), |length| length.min(RUN)).max(1);
    result.values_mut()?.for_each_chunk(chunk, count, &|start, mut out| {
        with_scratch(out.len(), |totals| {
            totals.fill(combine.identity());
            match length {
                Some(length) => fold_columns(&source, combine, (count, length), start, totals),
                None => fold_rows(&source, combine, count, start, totals),
            }
            L::store(&mut out, totals);
        });
    });
    Ok(())
}

fn fold<L: Number>(combine: Combine, values: &[L]) -> L {
    let identity = combine.identity();
    with_combine!(combine, |join| vectorized(
        #[inline(always)]
        move || fold_lanes(values, identity, join, join)
    ))
}

fn join_into<L: Number>(combine: Combine, totals: &mut [L], values: &[L]) {
    with_combine!(combine, |join| zip_in_place(totals, values, join));
}

/// Folds the rows of `count` elements from row `first` on. Several of them only come together if they fit one run.
fn fold_rows<L: Lane + Number>(x: &Tensor, combine: Combine, count: usize, first: usize, totals: &mut [L]) {
    let length = totals.len() * count;
    with_scratch(length.min(RUN), |scratch| {
        for offset in (0..length).step_by(RUN) {
            let values = L::view(x, first * count + offset, &mut scratch[..RUN.min(length - offset)]);
            for (total, row) in totals.iter_mut().zip(values.chunks(count)) {
                *total = fold(combine, &[*total, fold(combine, row)]);
            }
        }
    });
}

/// Folds the columns from `first` on of matrices that have `count` rows of `length` elements.
fn fold_columns<L: Lane + Number>(
    x: &Tensor,
    combine: Combine,
    (count, length): (usize, usize),
    mut first: usize,
    mut totals: &mut [L],
) {
    // Subtotals keep the rounding error of a long sum small.
    const GROUP: usize = 64;
    while !totals.is_empty() {
        let (matrix, column) = (first / length, first % length);
        let (piece, rest) = totals.split_at_mut(totals.len().min(length - column));
        with_scratch(2 * piece.len(), |scratch| {
            let (subtotals, scratch) = scratch.split_at_mut(piece.len());
            for group in (0..count).step_by(GROUP) {
                subtotals.fill(combine.identity());
                for row in group..count.min(group + GROUP) {
                    join_into(combine, subtotals, L::view(x, (matrix * count + row) * length + column, scratch));
                }
                join_into(combine, piece, subtotals);
            }
        });
        first += piece.len();
        totals = rest;
    }
}

/// The position of the first largest element, counted in row-major order over the reduced dimensions. NaN is largest.
pub fn argmax(x: &Tensor, over: &Over) -> Result<Tensor> {
    let count = over.count(x.shape());
    ensure!(count > 0, "there is no largest of no elements: {}", Dims(x.shape()));
    let rows = over.as_rows(x)?;
    let find = if x.dtype().is_float() { first_largest::<f32> } else { first_largest::<i64> };
    let mut result = Tensor::for_overwrite(DType::U32, &over.result_shape(x.shape()))?;
    for_each_chunk(result.words_mut::<u32>()?, RUN / count, x.len(), &|first, out| {
        for (row, out) in (first..).zip(out) {
            *out = find(&rows, row * count, count) as u32;
        }
    });
    Ok(result)
}

fn first_largest<L: Lane + Number>(x: &Tensor, start: usize, count: usize) -> usize {
    let is_nan = |value: L| value.partial_cmp(&value).is_none();
    with_scratch(count.min(RUN), |scratch| {
        let (mut largest, mut position) = (L::LOWEST, 0);
        for offset in (0..count).step_by(RUN) {
            let values = L::view(x, start + offset, &mut scratch[..RUN.min(count - offset)]);
            let top = fold(Combine::Max, values);
            if top > largest || (is_nan(top) && !is_nan(largest)) {
                largest = top;
                position = offset + values.iter().take_while(|&&value| value != top && !is_nan(value)).count();
            }
        }
        position
    })
}

/// Running totals along `axis`, which is less than the rank.
pub fn scan(x: &Tensor, combine: Combine, axis: usize, dtype: DType) -> Result<Tensor> {
    let mut totals = x.cast(accumulator(x.dtype()))?;
    let (count, length) = (x.shape()[axis], x.shape()[axis + 1..].iter().product());
    match totals.dtype() {
        DType::F32 => scan_in_place::<f32>(totals.words_mut()?, combine, count, length),
        DType::I32 => scan_in_place::<i32>(totals.words_mut()?, combine, count, length),
        _ => scan_in_place::<u32>(totals.words_mut()?, combine, count, length),
    }
    totals.cast_on_device(dtype)
}

fn scan_in_place<T: Number>(values: &mut [T], combine: Combine, count: usize, length: usize) {
    for_each_chunk(values, count * length, values.len() * 4, &|_, matrix| {
        with_combine!(combine, |join| {
            for index in length..matrix.len() {
                matrix[index] = join(matrix[index - length], matrix[index]);
            }
        });
    });
}
