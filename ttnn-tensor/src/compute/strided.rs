//! A way through an array's elements by strides, which is what slices, permutations, repeats and broadcasts are.

use smallvec::SmallVec;

use crate::error::{Result, ensure};
use crate::tensor::{Dims, Shape};

/// One dimension of a [`Strided`] walk. The stride counts elements, and may be zero or negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub extent: usize,
    pub stride: isize,
}

impl Step {
    /// The position that is `count` steps from `position`.
    #[inline(always)]
    pub(super) fn advance(self, position: usize, count: usize) -> usize {
        position.wrapping_add_signed(self.stride * count as isize)
    }
}

/// The dimensions of a dense, row-major array.
pub(super) fn dense_steps(shape: &[usize]) -> SmallVec<[Step; 6]> {
    let mut steps: SmallVec<[Step; 6]> = shape.iter().map(|&extent| Step { extent, stride: 0 }).collect();
    let mut stride = 1;
    for step in steps.iter_mut().rev() {
        step.stride = stride;
        stride *= step.extent as isize;
    }
    steps
}

/// Positions in an array, in the row-major order of some other shape. Dimensions that continue each other are merged.
pub(super) struct Strided {
    pub first: usize,
    pub outer: SmallVec<[Step; 6]>,
    pub inner: Step,
}

impl Strided {
    pub(super) fn new(first: usize, steps: impl IntoIterator<Item = Step>) -> Self {
        let mut outer = SmallVec::<[Step; 6]>::new();
        for step in steps.into_iter().filter(|step| step.extent != 1) {
            match outer.last_mut() {
                Some(last) if last.stride == step.stride * step.extent as isize => {
                    *last = Step { extent: last.extent * step.extent, stride: step.stride };
                }
                _ => outer.push(step),
            }
        }
        let inner = outer.pop().unwrap_or(Step { extent: 1, stride: 1 });
        Self { first, outer, inner }
    }

    /// Reads an array of shape `from` as if it were repeated up to `to`, a shape that it broadcasts to.
    pub(super) fn broadcast(from: &[usize], to: &[usize]) -> Self {
        let own = dense_steps(from);
        let stride = |axis: usize| match (axis + from.len()).checked_sub(to.len()) {
            Some(axis) if from[axis] != 1 => own[axis].stride,
            _ => 0,
        };
        Self::new(0, to.iter().enumerate().map(|(axis, &extent)| Step { extent, stride: stride(axis) }))
    }

    /// Whether the positions simply count up.
    pub(super) fn is_contiguous(&self) -> bool {
        self.outer.is_empty() && self.inner.stride == 1
    }

    /// The position of entry `index` of the walk over `steps`, which starts at `position`.
    pub(super) fn locate(steps: &[Step], mut position: usize, mut index: usize) -> usize {
        for step in steps.iter().rev() {
            position = step.advance(position, index % step.extent);
            index /= step.extent;
        }
        position
    }

    /// Goes through `len` entries from `start` on, in runs along the inner dimension.
    ///
    /// `visit` gets a run's first position, and its range counted from `start`.
    #[inline]
    pub(super) fn for_each_run(&self, start: usize, len: usize, mut visit: impl FnMut(usize, std::ops::Range<usize>)) {
        if len == 0 {
            return;
        }
        let mut row = start / self.inner.extent;
        let mut column = start % self.inner.extent;
        let mut index = Shape::from_elem(0, self.outer.len());
        let mut position = self.first;
        for (index, step) in index.iter_mut().zip(&self.outer).rev() {
            *index = row % step.extent;
            row /= step.extent;
            position = step.advance(position, *index);
        }
        let index = &mut index[..];
        let outer = &self.outer[..];
        let mut done = 0;
        while done < len {
            let end = len.min(done + self.inner.extent - column);
            visit(self.inner.advance(position, column), done..end);
            done = end;
            column = 0;
            for (index, step) in index.iter_mut().zip(outer).rev() {
                *index += 1;
                if *index < step.extent {
                    position = step.advance(position, 1);
                    break;
                }
                *index = 0;
                position = position.wrapping_add_signed(step.stride * (1 - step.extent as isize));
            }
        }
    }
}

/// The shape that all of `shapes` broadcast to: aligned at their ends, an extent of 1 stretches to match the others.
pub(super) fn broadcast_shape(shapes: &[&[usize]]) -> Result<Shape> {
    let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let mut result = Shape::from_elem(1, rank);
    for (index, shape) in shapes.iter().enumerate() {
        for (joint, &extent) in result.iter_mut().rev().zip(shape.iter().rev()) {
            ensure!(
                extent == 1 || *joint == 1 || extent == *joint,
                "shape {} does not broadcast with {}",
                Dims(shape),
                shapes[..index].iter().map(|shape| Dims(shape).to_string()).collect::<Vec<_>>().join(" and ")
            );
            *joint = if extent == 1 { *joint } else { extent };
        }
    }
    Ok(result)
}
