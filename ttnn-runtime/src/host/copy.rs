//! A nest that only transposes, run tile by tile so that each cache line is fetched once.

use super::batch::for_each_point;
use super::memory::Memory;
use super::plan::{Access, Plan, Point, Step};

/// CPU code is given and returns only elements of this size.
const SIZE: usize = 4;
const TILE: usize = 64;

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
    let (from, to) = memory.pair(source.allocation, destination.allocation)?;

    let mut tiles = plan.trips;
    for axis in [read_axis, write_axis] {
        tiles[axis] = tiles[axis].div_ceil(TILE as u64);
    }
    let mut tile = [[[0u8; SIZE]; TILE]; TILE];
    for_each_point(&tiles, |index| {
        let mut corner = *index;
        let [width, height] = [read_axis, write_axis].map(|axis| {
            corner[axis] *= TILE as u64;
            TILE.min((plan.trips[axis] - corner[axis]) as usize)
        });
        let mut offset = source.offset.at(&corner);
        for row in &mut tile[..height] {
            row[..width].as_flattened_mut().copy_from_slice(&from[offset as usize..][..width * SIZE]);
            offset = offset.wrapping_add(source.offset.strides[write_axis]);
        }
        let mut offset = destination.offset.at(&corner);
        for column in 0..width {
            let cells = to[offset as usize..][..height * SIZE].as_chunks_mut::<SIZE>().0;
            for (cell, row) in cells.iter_mut().zip(&tile) {
                *cell = row[column];
            }
            offset = offset.wrapping_add(destination.offset.strides[read_axis]);
        }
    });
    Some(())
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
