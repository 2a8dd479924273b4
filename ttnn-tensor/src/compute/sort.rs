//! Sorting and top-k. Equal elements keep their order, and NaN is larger than every number.

use std::sync::OnceLock;

use super::indexing::gather;
use super::movement::transpose;
use crate::error::{Result, ensure};
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::tensor::{DType, Shape, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

/// The first `count` values in `order` along `axis`, which is less than the rank, and their `u32` positions.
pub fn first_sorted(x: &Tensor, axis: usize, order: Order, count: usize) -> Result<[Tensor; 2]> {
    let (extent, last) = (x.shape()[axis], x.rank() - 1);
    ensure!(count <= extent, "cannot take {count} of the {extent} elements of dimension {axis}");
    let rows = transpose(&x.unpacked()?, axis, last)?;
    let mut shape = Shape::from_slice(rows.shape());
    shape[last] = count;
    let mut positions = Tensor::for_overwrite(DType::U32, &shape)?;
    let failure = OnceLock::new();
    for_each_chunk(positions.words_mut()?, count, 16 * x.len(), &|start, out| {
        if let Err(error) = rank_row(&rows, start / count * extent, extent, order, out) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)?;
    let positions = transpose(&positions, axis, last)?;
    Ok([gather(x, axis, &positions)?, positions])
}

/// Fills `out`, which is not empty, with the positions of the first elements in `order` of a row.
fn rank_row(x: &Tensor, start: usize, extent: usize, order: Order, out: &mut [u32]) -> Result<()> {
    // An entry has a key in its upper half and the position in its lower, which breaks ties.
    let mut storage = Tensor::for_overwrite(DType::U32, &[extent, 2])?;
    let entries = storage.words_mut::<i64>()?;
    for (index, run) in entries.chunks_mut(RUN).enumerate() {
        read_keys(x, start + index * RUN, run);
    }
    let flip = if order == Order::Descending { -1 } else { 0 };
    for (entry, position) in entries.iter_mut().zip(0..) {
        *entry = (*entry ^ flip) << 32 | position;
    }
    entries.select_nth_unstable(out.len() - 1);
    entries[..out.len()].sort_unstable();
    out.iter_mut().zip(entries).for_each(|(out, entry)| *out = *entry as u32);
    Ok(())
}

/// Fills `keys` with numbers in the range of `i32` that are ordered as the elements are.
fn read_keys(x: &Tensor, start: usize, keys: &mut [i64]) {
    if !x.dtype().is_float() {
        x.read_i64(start, keys);
        let offset = if x.dtype() == DType::U32 { 1 << 31 } else { 0 };
        return keys.iter_mut().for_each(|key| *key -= offset);
    }
    with_scratch(keys.len(), |scratch| {
        for (key, value) in keys.iter_mut().zip(x.view_f32(start, scratch)) {
            let magnitude = i64::from(value.abs().to_bits());
            let signed = if *value < 0.0 { -magnitude } else { magnitude };
            *key = if value.is_nan() { i32::MAX.into() } else { signed };
        }
    });
}
