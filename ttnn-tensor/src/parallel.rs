//! Splitting work over threads, and each thread's scratch space.
//!
//! Callers choose their chunks from shapes alone, so results never depend on the number of threads.

use std::cell::RefCell;

use bytemuck::Pod;
use rayon::prelude::*;

/// The number of values that a kernel converts and works on at a time. A few such runs fit the L1 cache together.
pub(crate) const RUN: usize = 2048;

/// Below this many simple operations, waking another thread costs more than it saves.
const WORTH_SHARING: usize = 1 << 17;

/// Whether a job of about `work` simple operations should be spread over threads.
pub fn worth_sharing(work: usize) -> bool {
    work >= WORTH_SHARING && rayon::current_num_threads() > 1
}

/// Calls `task(start, piece)` on each piece of `chunk` items. `work` is the rough number of operations in all.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    chunk: usize,
    work: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let chunk = chunk.max(1);
    if items.len() > chunk && worth_sharing(work) {
        items.par_chunks_mut(chunk).enumerate().for_each(|(index, piece)| task(index * chunk, piece));
    } else {
        for (index, piece) in items.chunks_mut(chunk).enumerate() {
            task(index * chunk, piece);
        }
    }
}

#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Scratch space larger than this many cache lines is freed after use.
const KEPT_LINES: usize = (16 << 20) / size_of::<CacheLine>();

thread_local! {
    static SCRATCH: RefCell<Vec<Vec<CacheLine>>> = const { RefCell::new(Vec::new()) };
}

/// Lends `len` values, aligned to a cache line and holding whatever was left there. Calls may nest.
///
/// This is for space of the order of a row. Space of the order of a tensor should be a tensor, whose allocation can
/// fail.
pub(crate) fn with_scratch<T: Pod, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    let mut lines = take_lines(len.saturating_mul(size_of::<T>()).div_ceil(size_of::<CacheLine>()));
    let result = work(&mut bytemuck::cast_slice_mut(&mut lines)[..len]);
    if lines.len() <= KEPT_LINES {
        SCRATCH.with_borrow_mut(|free| free.push(lines));
    }
    result
}

fn take_lines(count: usize) -> Vec<CacheLine> {
    let mut lines = SCRATCH.with_borrow_mut(Vec::pop).unwrap_or_default();
    if lines.len() < count {
        lines.resize(count, CacheLine([0; 64]));
    }
    lines
}
