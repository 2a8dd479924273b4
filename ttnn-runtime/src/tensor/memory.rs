//! Host memory for tensors: aligned, fallible, and reused.
//!
//! Fresh pages cost a fault each, which is more than an elementwise op spends on them. So large blocks go to a pool
//! when they are freed, and the next result of about that size takes one.

use std::sync::{Mutex, MutexGuard, PoisonError};

use memmap2::MmapMut;

use crate::error::{Result, bail};

/// Data starts at a cache line, so that no vector load straddles two.
const ALIGNMENT: usize = 64;
/// Blocks from this size on are whole pages, and are pooled.
const PAGED_FROM: usize = 64 << 10;
/// The pool holds at most this many bytes.
const POOL_BYTES: usize = 256 << 20;
/// The pool holds at most this many blocks, which keeps the search short.
const POOL_BLOCKS: usize = 64;

/// Free blocks, oldest first.
static POOL: Mutex<Vec<MmapMut>> = Mutex::new(Vec::new());

pub(super) struct Memory {
    block: Block,
    len: usize,
}

enum Block {
    Heap { bytes: Vec<u8>, start: usize },
    Pages(MmapMut),
}

impl Memory {
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        match Self::reused(len) {
            Some(mut memory) => {
                memory.bytes_mut().fill(0);
                Ok(memory)
            }
            None => Self::fresh(len),
        }
    }

    pub(super) fn for_overwrite(len: usize) -> Result<Self> {
        Self::reused(len).map_or_else(|| Self::fresh(len), Ok)
    }

    /// The most recently freed block that wastes at most a quarter, since it is the likeliest to be in cache.
    fn reused(len: usize) -> Option<Self> {
        if len < PAGED_FROM {
            return None;
        }
        let mut pool = lock_pool();
        let index = pool.iter().rposition(|pages| pages.len() >= len && pages.len() - len <= len / 4)?;
        Some(Self { block: Block::Pages(pool.remove(index)), len })
    }

    fn fresh(len: usize) -> Result<Self> {
        let allocate = || if len < PAGED_FROM { Block::heap(len) } else { Block::pages(len) };
        let after_emptying_pool = || {
            lock_pool().clear();
            allocate()
        };
        match allocate().or_else(after_emptying_pool) {
            Some(block) => Ok(Self { block, len }),
            None => bail!("the host is out of memory: cannot allocate {len} bytes"),
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.block {
            Block::Heap { bytes, start } => &bytes[*start..][..self.len],
            Block::Pages(pages) => &pages[..self.len],
        }
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.block {
            Block::Heap { bytes, start } => &mut bytes[*start..][..self.len],
            Block::Pages(pages) => &mut pages[..self.len],
        }
    }
}

impl Block {
    fn heap(len: usize) -> Option<Self> {
        let mut bytes = Vec::<u8>::new();
        bytes.try_reserve_exact(len + ALIGNMENT).ok()?;
        bytes.resize(len + ALIGNMENT, 0);
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Some(Self::Heap { bytes, start })
    }

    fn pages(len: usize) -> Option<Self> {
        let pages = MmapMut::map_anon(len).ok()?;
        // Only a hint: the memory works as well without huge pages.
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        Some(Self::Pages(pages))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Block::Pages(pages) = std::mem::replace(&mut self.block, Block::Heap { bytes: Vec::new(), start: 0 })
        else {
            return;
        };
        if pages.len() > POOL_BYTES {
            return;
        }
        let mut pool = lock_pool();
        pool.push(pages);
        while pool.len() > POOL_BLOCKS || pool.iter().map(|pages| pages.len()).sum::<usize>() > POOL_BYTES {
            pool.remove(0);
        }
    }
}

fn lock_pool() -> MutexGuard<'static, Vec<MmapMut>> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}
