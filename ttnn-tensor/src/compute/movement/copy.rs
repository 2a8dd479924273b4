//! Making a strided walk over a tensor dense.

use bytemuck::Pod;

use crate::compute::strided::{Step, Strided};
use crate::error::Result;
use crate::parallel::for_each_chunk;
use crate::simd;
use crate::tensor::{Tensor, element_count, with_word};

/// The bytes that one task writes.
pub(super) const TASK_BYTES: usize = 64 << 10;

/// The elements of `x` that the walk from `first` over `steps` visits, as a tensor of `shape`.
pub(super) fn collect(
    x: &Tensor,
    first: usize,
    steps: impl IntoIterator<Item = Step>,
    shape: &[usize],
) -> Result<Tensor> {
    let count = element_count(shape)?;
    if count == 0 {
        return Tensor::zeros(x.dtype(), shape);
    }
    let walk = Strided::new(first, steps);
    if walk.is_contiguous() && count == x.len() {
        return x.reshape(shape);
    }
    let source = x.unpacked()?;
    let mut result = Tensor::for_overwrite(source.dtype(), shape)?;
    with_word!(source.dtype(), |W| copy::<W>(source.words(), &walk, result.words_mut()?));
    result.cast_on_device(x.dtype())
}

fn copy<W: Pod + Send + Sync>(from: &[W], walk: &Strided, to: &mut [W]) {
    let inner = walk.inner;
    if inner.stride > 1
        && let Some(axis) = walk.outer.iter().position(|step| step.stride == 1)
    {
        return transpose(from, walk, axis, to);
    }
    for_each_chunk(to, TASK_BYTES / size_of::<W>(), to.len(), &|start, to| {
        walk.for_each_run(start, to.len(), |position, range| {
            let run = &mut to[range];
            match inner.stride {
                1 => run.copy_from_slice(&from[position..][..run.len()]),
                0 => simd::fill(run, from[position]),
                _ => {
                    for (index, out) in run.iter_mut().enumerate() {
                        *out = from[inner.advance(position, index)];
                    }
                }
            }
        });
    });
}

/// For a walk whose dimension `axis` is contiguous in the source, while its inner one is contiguous in the result.
fn transpose<W: Pod + Send + Sync>(from: &[W], walk: &Strided, axis: usize, to: &mut [W]) {
    let before = &walk.outer[..axis];
    let between = &walk.outer[axis + 1..];
    let inner = walk.inner;
    let matrices: usize = between.iter().map(|step| step.extent).product();
    let row = matrices * inner.extent;
    let slab = walk.outer[axis].extent * row;
    // A task reads at least a few cache lines of each row of the source.
    let task_rows = (TASK_BYTES / size_of::<W>() / row).max(1).next_multiple_of(256 / size_of::<W>());
    for_each_chunk(to, slab, to.len(), &|start, to| {
        let origin = Strided::locate(before, walk.first, start / slab);
        for_each_chunk(to, task_rows * row, slab, &|start, to| {
            let size = (inner.extent, to.len() / row);
            for matrix in 0..matrices {
                let source = &from[Strided::locate(between, origin + start / row, matrix)..];
                simd::transpose((source, inner.stride as usize), (&mut to[matrix * inner.extent..], row), size);
            }
        });
    });
}
