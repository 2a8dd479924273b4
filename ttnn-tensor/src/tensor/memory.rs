//! Host memory for tensors: aligned, fallible, and reused.

use super::pages::Pages;
use crate::error::{Error, Result};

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
        let Some(mut memory) = Self::reused(len) else { return Self::fresh(len) };
        memory.bytes_mut().fill(0);
        Ok(memory)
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
        bytes.try_reserve_exact(len + ALIGNMENT).map_err(|_| Error::out_of_host_memory(len))?;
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
