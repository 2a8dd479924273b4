//! Accounting of a chip's DRAM and L1. No data lives here, and all chips of a mesh allocate alike.

mod allocator;
mod footprint;
mod free_l1;
mod holes;

use std::fmt;

use self::allocator::Allocator;
pub use self::footprint::Footprint;
pub(crate) use self::footprint::{Paging, Width};
pub(crate) use self::free_l1::FreeL1;
use self::holes::Search;
use crate::error::{Error, ErrorKind, Result};
use crate::target::Chip;
use ttnn_tensor::tensor::host_capacity;

/// A memory of a chip that has its own allocator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// The DRAM banks.
    Dram,
    /// The SRAM of the worker cores.
    L1,
    /// The part of L1 that is set aside for small, long-lived buffers.
    L1Small,
}

impl MemoryKind {
    pub(crate) const ALL: [Self; 3] = [Self::Dram, Self::L1, Self::L1Small];

    /// How many banks of this memory `chip` has.
    pub fn banks(self, chip: &Chip) -> u64 {
        if self == Self::Dram { chip.dram_banks } else { chip.cores }
    }

    /// The bytes of each bank that buffers can take.
    pub fn bank_size(self, chip: &Chip) -> u64 {
        match self {
            Self::Dram => chip.dram_bank_size.saturating_sub(chip.dram_reserved),
            Self::L1 => chip.l1_size.saturating_sub(chip.l1_reserved + chip.l1_small_size),
            Self::L1Small => chip.l1_small_size,
        }
    }

    pub(crate) fn alignment(self, chip: &Chip) -> u64 {
        if self == Self::Dram { chip.dram_alignment } else { chip.l1_alignment }
    }
}

impl fmt::Display for MemoryKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dram => "DRAM",
            Self::L1 => "L1",
            Self::L1Small => "L1_SMALL",
        })
    }
}

/// An allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub memory: MemoryKind,
    pub address: u64,
    pub footprint: Footprint,
}

/// The room in each bank when a request did not fit.
pub(crate) struct Shortage {
    pub bank_size: u64,
    pub allocated: u64,
    pub largest_block: u64,
}

/// The allocators of a chip.
pub(crate) struct DeviceMemory {
    allocators: [Allocator; 3],
    usage: [Footprint; 3],
}

impl DeviceMemory {
    pub(crate) fn new(chip: &Chip) -> Self {
        let allocators = MemoryKind::ALL.map(|memory| {
            let search = if memory == MemoryKind::Dram { Search::BottomUp } else { Search::TopDown };
            Allocator::new(memory.bank_size(chip), search)
        });
        Self { allocators, usage: Default::default() }
    }

    pub(crate) fn allocate(&mut self, memory: MemoryKind, footprint: Footprint) -> Result<Block, Shortage> {
        let allocator = &mut self.allocators[memory as usize];
        let address = allocator.allocate(footprint.bytes_per_bank).ok_or_else(|| Shortage {
            bank_size: allocator.capacity(),
            allocated: allocator.used(),
            largest_block: allocator.largest_hole(),
        })?;
        let usage = &mut self.usage[memory as usize];
        usage.bytes_per_bank = allocator.used();
        usage.padded_bytes += footprint.padded_bytes;
        usage.data_bytes += footprint.data_bytes;
        Ok(Block { memory, address, footprint })
    }

    pub(crate) fn free(&mut self, block: Block) {
        let allocator = &mut self.allocators[block.memory as usize];
        allocator.free(block.address, block.footprint.bytes_per_bank);
        let usage = &mut self.usage[block.memory as usize];
        usage.bytes_per_bank = allocator.used();
        usage.padded_bytes -= block.footprint.padded_bytes;
        usage.data_bytes -= block.footprint.data_bytes;
    }

    pub(crate) fn free_l1(&self) -> FreeL1 {
        FreeL1::of(&self.allocators[MemoryKind::L1 as usize])
    }

    pub(crate) fn circular_buffer_room(&self, chip: &Chip) -> u64 {
        free_l1::circular_buffer_room(&self.allocators[MemoryKind::L1 as usize], chip)
    }

    /// Indexed by [`MemoryKind`].
    pub(crate) fn usage(&self) -> &[Footprint; 3] {
        &self.usage
    }
}

/// Refuses at once what would otherwise fail only when the host is full. `what` is the subject of the message.
pub(crate) fn ensure_host_holds(bytes: u64, what: &str) -> Result<()> {
    const SURELY_FITS: u64 = 64 << 20;
    if bytes <= SURELY_FITS || bytes <= host_capacity() as u64 {
        return Ok(());
    }
    let message = format!(
        "cannot run, because the host is out of memory: {what} at least {}, and the host has {}. A dry run needs none",
        Bytes(bytes),
        Bytes(host_capacity() as u64)
    );
    Err(Error::of(ErrorKind::OutOfHostMemory, message).with_figure("requested_bytes", bytes as f64))
}

/// Displays a size in the binary unit that suits it.
pub(crate) struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        bytesize::ByteSize(self.0).fmt(f)
    }
}
