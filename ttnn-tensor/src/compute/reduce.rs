//! Reductions and running totals, in an order that depends on the shape alone.

use super::lanes::{Arithmetic, Lane, compute, with_lane};
use super::movement::{checked_axis, permute};
use super::numbers::{Combine, Number, with_combine};
use super::rows::whole_rows;
use crate::error::{Result, bail, ensure};
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::simd::{fold_lanes, map_in_place, vectorized, zip_in_place};
use crate::tensor::{DType, Dims, Shape, Tensor, resolve_axis};

/// The dimensions that a reduction removes, or leaves with extent 1.
#[derive(Clone, Debug)]
pub struct Over {
    /// In ascending order, each less than the rank.
    axes: Shape,
    keep: bool,
}

impl Over {
    /// Reduces `dims` of a tensor of this rank, or all dimensions if there are none.
    pub fn new(dims: impl IntoIterator<Item = i64>, rank: usize, keep: bool) -> Result<Self> {
        // A scalar answers to 0 and -1, as if it had one dimension.
        let axes = dims.into_iter().map(|dim| resolve_axis(dim, rank.max(1)));
        let mut axes = axes.collect::<Result<Shape>>()?;
        if axes.is_empty() || rank == 0 {
            axes = (0..rank).collect();
        }
        axes.sort_unstable();
        axes.dedup();
        Ok(Self { axes, keep })
    }

    fn result_shape(&self, shape: &[usize]) -> Shape {
        let mut result = Shape::new();
        for (axis, &extent) in shape.iter().enumerate() {
            if !self.axes.contains(&axis) {
                result.push(extent);
            } else if self.keep {
                result.push(1);
            }
        }
        result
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

/// Joins the elements along the dimensions `over`, and rounds to `dtype`.
pub fn reduce(x: &Tensor, combine: Combine, over: &Over, dtype: DType) -> Result<Tensor> {
    let has_identity = matches!(combine, Combine::Sum | Combine::Product);
    ensure!(has_identity || over.count(x.shape()) > 0, "there is no extreme of no elements: {}", Dims(x.shape()));
    with_lane!(Arithmetic::of(&[x], dtype), |L| reduce_in::<L>(x, combine, over, dtype, &|_| {}))
}

/// The mean along the dimensions `over`. If both `x` and `dtype` are integers, it is the true mean, truncated.
pub fn mean(x: &Tensor, over: &Over, dtype: DType) -> Result<Tensor> {
    let count = over.count(x.shape());
    with_lane!(Arithmetic::of_mean(x, dtype), |L| {
        reduce_in::<L>(x, Combine::Sum, over, dtype, &|sums| map_in_place(sums, |sum| sum.divided_by(count)))
    })
}

/// Joins tensors of one shape and type element by element, in order, and rounds once.
pub fn combine_all(tensors: &[&Tensor], combine: Combine) -> Result<Tensor> {
    let Some((&first, rest)) = tensors.split_first() else { bail!("there is nothing to combine") };
    for other in rest {
        ensure!(
            other.shape() == first.shape() && other.dtype() == first.dtype(),
            "cannot combine a {} {} tensor with a {} {} one",
            Dims(first.shape()),
            first.dtype(),
            Dims(other.shape()),
            other.dtype()
        );
    }
    if rest.is_empty() {
        return Ok(first.clone());
    }
    with_lane!(Arithmetic::of(&[first], first.dtype()), |L| {
        compute::<L>(first.dtype(), first.shape(), RUN, tensors.len(), &|start, totals| {
            L::read(first, start, totals);
            with_scratch(totals.len(), |scratch| {
                for other in rest {
                    join_into(combine, totals, L::view(other, start, scratch));
                }
            });
        })
    })
}

/// `finish` sees each run of totals before it is rounded.
fn reduce_in<L: Lane + Number>(
    x: &Tensor,
    combine: Combine,
    over: &Over,
    dtype: DType,
    finish: &(dyn Fn(&mut [L]) + Sync),
) -> Result<Tensor> {
    let count = over.count(x.shape());
    let length = over.row_length(x.shape());
    let source = if length.is_some() { x.clone() } else { over.as_rows(x)? };
    let chunk = length.map_or(RUN / count.max(1), |length| length.min(RUN)).max(1);
    compute(dtype, &over.result_shape(x.shape()), chunk, count, &|start, totals: &mut [L]| {
        totals.fill(combine.identity());
        match length {
            Some(length) => fold_columns(&source, combine, (count, length), start, totals),
            None => fold_rows(&source, combine, count, start, totals),
        }
        finish(totals);
    })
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
        let matrix = first / length;
        let column = first % length;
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
    let find: fn(&Tensor, usize, usize) -> usize = with_lane!(Arithmetic::of(&[x], x.dtype()), |L| first_largest::<L>);
    let mut result = Tensor::for_overwrite(DType::U32, &over.result_shape(x.shape()))?;
    for_each_chunk(result.words_mut::<u32>()?, RUN / count, x.len(), &|first, out| {
        for (row, out) in (first..).zip(out) {
            *out = find(&rows, row * count, count) as u32;
        }
    });
    Ok(result)
}

fn first_largest<L: Lane + Number>(x: &Tensor, start: usize, count: usize) -> usize {
    with_scratch(count.min(RUN), |scratch| {
        let mut largest = L::LOWEST;
        let mut position = 0;
        for offset in (0..count).step_by(RUN) {
            let values = L::view(x, start + offset, &mut scratch[..RUN.min(count - offset)]);
            let top = fold(Combine::Max, values);
            if top.beats(largest) {
                largest = top;
                position = offset + values.iter().take_while(|&&value| value != top && !value.is_nan()).count();
            }
        }
        position
    })
}

/// Running totals along `axis`. Floats accumulate in f64, so that a long run does not drift.
pub fn scan(x: &Tensor, combine: Combine, axis: usize, dtype: DType) -> Result<Tensor> {
    let axis = checked_axis(x, axis)?;
    match Arithmetic::of(&[x], dtype) {
        Arithmetic::F32 | Arithmetic::F64 => scan_in::<f64>(x, combine, axis, dtype),
        Arithmetic::I64 => scan_in::<i64>(x, combine, axis, dtype),
        Arithmetic::I128 => scan_in::<i128>(x, combine, axis, dtype),
    }
}

/// Sees `x` as matrices whose rows are the entries of `axis`.
fn scan_in<L: Lane + Number>(x: &Tensor, combine: Combine, axis: usize, dtype: DType) -> Result<Tensor> {
    let row: usize = x.shape()[axis + 1..].iter().product();
    let matrix = x.shape()[axis] * row;
    let task = whole_rows(matrix);
    // A task is one run of small matrices, or one large matrix in several runs.
    let run = if matrix <= RUN { task } else { whole_rows(row) };
    let mut result = Tensor::for_overwrite(dtype.before_encoding(), x.shape())?;
    result.values_mut()?.for_each_chunk(task, 4, &|start, mut out| {
        let len = out.len();
        with_scratch(row + run, |scratch: &mut [L]| {
            let (last_row, scratch) = scratch.split_at_mut(row);
            for offset in (0..len).step_by(run) {
                let values = &mut scratch[..run.min(len - offset)];
                L::read(x, start + offset, values);
                if offset > 0 {
                    join_into(combine, &mut values[..row], last_row);
                }
                accumulate(combine, values, matrix, row);
                last_row.copy_from_slice(&values[values.len() - row..]);
                L::store(&mut out.split_off(values.len()), values);
            }
        });
    });
    result.cast_on_device(dtype)
}

/// Joins each row of each matrix with all the rows before it.
fn accumulate<L: Number>(combine: Combine, values: &mut [L], matrix: usize, row: usize) {
    with_combine!(combine, |join| {
        for values in values.chunks_mut(matrix) {
            if row == 1 {
                let mut total = values[0];
                for value in &mut values[1..] {
                    total = join(total, *value);
                    *value = total;
                }
            } else {
                for index in row..values.len() {
                    values[index] = join(values[index - row], values[index]);
                }
            }
        }
    });
}
