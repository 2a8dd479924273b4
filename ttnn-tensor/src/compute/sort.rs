//! Sorting and top-k. Equal elements keep their order, and NaN is larger than every number.

use std::sync::OnceLock;

use super::indexing::gather;
use super::lanes::Lane;
use super::movement::{checked_axis, transpose};
use super::numbers::Integer;
use crate::error::{Result, ensure};
use crate::parallel::{RUN, for_each_chunk, with_scratch};
use crate::simd::map_into;
use crate::tensor::{DType, Shape, Tensor};

/// Which elements come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The smallest.
    Ascending,
    /// The largest.
    Descending,
}

/// The first `count` values in `order` along `axis`, and their `u32` positions.
pub fn first_sorted(x: &Tensor, axis: usize, order: Order, count: usize) -> Result<[Tensor; 2]> {
    let extent = x.shape()[checked_axis(x, axis)?];
    ensure!(count <= extent, "cannot take {count} of the {extent} elements of dimension {axis}");
    ensure!(u32::try_from(extent).is_ok(), Unsupported: "cannot sort {extent} elements: their positions have 32 bits");
    let last = x.rank() - 1;
    let rows = transpose(&x.unpacked()?, axis, last)?;
    let mut shape = Shape::from_slice(rows.shape());
    shape[last] = count;
    let mut positions = Tensor::for_overwrite(DType::U32, &shape)?;
    let rank = if x.dtype().width() == 8 { rank_row::<i128> } else { rank_row::<i64> };
    let failure = OnceLock::new();
    for_each_chunk(positions.words_mut()?, count, 16 * x.len(), &|start, out| {
        if let Err(error) = rank(&rows, start / count * extent, extent, order, out) {
            failure.get_or_init(|| error);
        }
    });
    if let Some(error) = failure.into_inner() {
        return Err(error);
    }
    let positions = transpose(&positions, axis, last)?;
    Ok([gather(x, axis, &positions)?, positions])
}

/// Fills `out`, which is not empty, with the positions of the first elements in `order` of a row.
///
/// An entry of type `E` has the position in its lowest 32 bits, which breaks ties, and the key above them.
fn rank_row<E: Integer>(x: &Tensor, start: usize, extent: usize, order: Order, out: &mut [u32]) -> Result<()> {
    let mut storage = Tensor::for_overwrite(DType::U8, &[extent, size_of::<E>()])?;
    let entries = storage.words_mut::<E>()?;
    let flip = if order == Order::Descending { -1 } else { 0 };
    with_scratch(extent.min(RUN), |keys: &mut [i64]| {
        for (first, run) in (0..).step_by(RUN).zip(entries.chunks_mut(RUN)) {
            let keys = &mut keys[..run.len()];
            read_keys(x, start + first, keys);
            for (offset, (entry, key)) in run.iter_mut().zip(keys).enumerate() {
                let key: E = (*key ^ flip).into();
                *entry = key << 32 | ((first + offset) as i64).into();
            }
        }
    });
    entries.select_nth_unstable(out.len() - 1);
    entries[..out.len()].sort_unstable();
    for (out, entry) in out.iter_mut().zip(entries) {
        *out = entry.as_() as u32;
    }
    Ok(())
}

/// Fills `keys` with numbers that are ordered as the elements are. They fit `i32` unless the elements have 64 bits.
fn read_keys(x: &Tensor, start: usize, keys: &mut [i64]) {
    let signed = |is_negative: bool, magnitude: i64| if is_negative { -magnitude } else { magnitude };
    match x.dtype() {
        DType::U32 => map_into(&x.words()[start..][..keys.len()], keys, |x: u32| i64::from(x) + i64::from(i32::MIN)),
        DType::U64 => map_into(&x.words()[start..][..keys.len()], keys, |x: u64| x.cast_signed() ^ i64::MIN),
        DType::F64 => map_into(&x.words()[start..][..keys.len()], keys, |x: f64| {
            if x.is_nan() { i64::MAX } else { signed(x < 0.0, x.abs().to_bits().cast_signed()) }
        }),
        dtype if dtype.is_float() => with_scratch(keys.len(), |scratch| {
            map_into(f32::view(x, start, scratch), keys, |x| {
                if x.is_nan() { i32::MAX.into() } else { signed(x < 0.0, x.abs().to_bits().into()) }
            });
        }),
        _ => x.read_i64(start, keys),
    }
}
