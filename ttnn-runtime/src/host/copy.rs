//! A nest that only transposes, run tile by tile so that each cache line is fetched once.

use ttnn_tensor::transpose;

use super::batch::for_each_point;
use super::memory::Memory;
use super::plan::{Access, Plan, Point, Step};

/// CPU code is given and returns only elements of this size.
const SIZE: usize = 4;
const TILE: usize = 256;

/// Runs `plan` if it copies between two allocations, along one axis of the source and another of the destination.
pub(super) fn copy_in_tiles(plan: &Plan, memory: &mut Memory) -> Option<()> {
    let [Step::Load { to, access: source }, Step::Store { from, access: destination }] = plan.steps.as_slice() else {
        return None;
    };
    let dense_axis = |access: &Access| access.offset.strides.iter().position(|&stride| stride == SIZE as u64);
    let read_axis = dense_axis(source)?;
    let write_axis = dense_axis(destination)?;
    let is_copy = to == from && source.size == SIZE && destination.size == SIZE;
    if !is_copy || read_axis == write_axis || !writes_each_place_once(destination, &plan.trips) {
        return None;
    }
    let read_stride = in_words(source.offset.strides[write_axis])?;
    let write_stride = in_words(destination.offset.strides[read_axis])?;
    let (from, to) = memory.pair(source.allocation, destination.allocation)?;

    let mut tiles = plan.trips;
    for axis in [read_axis, write_axis] {
        tiles[axis] = tiles[axis].div_ceil(TILE as u64);
    }
    for_each_point(&tiles, |index| {
        let mut corner = *index;
        let [width, height] = [read_axis, write_axis].map(|axis| {
            corner[axis] *= TILE as u64;
            TILE.min((plan.trips[axis] - corner[axis]) as usize)
        });
        let from = from[source.offset.at(&corner) as usize..].as_chunks::<SIZE>().0;
        let to = to[destination.offset.at(&corner) as usize..].as_chunks_mut::<SIZE>().0;
        transpose((from, read_stride), (to, write_stride), (height, width));
    });
    Some(())
}

/// A stride in bytes as a number of elements, if it goes forwards by whole ones.
fn in_words(stride: u64) -> Option<usize> {
    let bytes = usize::try_from(stride as i64).ok()?;
    bytes.is_multiple_of(SIZE).then_some(bytes / SIZE)
}

/// Only then may the iterations run in any order.
fn writes_each_place_once(access: &Access, trips: &Point) -> bool {
    let strides = access.offset.strides.map(|stride| (stride as i64).unsigned_abs());
    let mut axes: Vec<(u64, u64)> = strides.into_iter().zip(*trips).filter(|&(_, trips)| trips > 1).collect();
    axes.sort_unstable();
    let mut covered = access.size as u64;
    for (stride, trips) in axes {
        if stride < covered {
            return false;
        }
        covered += stride * (trips - 1);
    }
    true
}
