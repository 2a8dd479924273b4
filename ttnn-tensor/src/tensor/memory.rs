//! Host memory for tensors: aligned, fallible, and reused.

use super::pages::Pages;
use crate::error::{Result, ensure};

/// Data starts at a cache line, so that no vector load straddles two.
const ALIGNMENT: usize = 64;
/// Blocks from this size on are whole pages.
const PAGED_FROM: usize = 64 << 10;

pub(super) struct Memory {
    block: Block,
    len: usize,
}

enum Block {
    Heap { bytes: Vec<u8>, start: usize },
    Pages(Pages),
}

impl Memory {
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        Self::reused(len).map_or_else(
            || Self::fresh(len),
            |mut memory| {
                memory.bytes_mut().fill(0);
                Ok(memory)
            },
        )
    }

    pub(super) fn for_overwrite(len: usize) -> Result<Self> {
        Self::reused(len).map_or_else(|| Self::fresh(len), Ok)
    }

    fn reused(len: usize) -> Option<Self> {
        let pages = if len < PAGED_FROM { None } else { Pages::reused(len) };
        pages.map(|pages| Self { block: Block::Pages(pages), len })
    }

    fn fresh(len: usize) -> Result<Self> {
        if len >= PAGED_FROM {
            return Ok(Self { block: Block::Pages(Pages::fresh(len)?), len });
        }
        let mut bytes = Vec::<u8>::new();
        ensure!(bytes.try_reserve_exact(len + ALIGNMENT).is_ok(), "the host is out of memory for {len} more bytes");
        bytes.resize(len + ALIGNMENT, 0);
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Ok(Self { block: Block::Heap { bytes, start }, len })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.block {
            Block::Heap { bytes, start } => &bytes[*start..][..self.len],
            Block::Pages(pages) => &pages.bytes()[..self.len],
        }
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.block {
            Block::Heap { bytes, start } => &mut bytes[*start..][..self.len],
            Block::Pages(pages) => &mut pages.bytes_mut()[..self.len],
        }
    }
}
