//! The errors of a chip whose memory is full.

use ttnn_ir::Context;

use super::{Buffer, Buffers};
use crate::error::{Error, ErrorKind, Locate, Result};
use crate::execute::{CardRules, Purpose};
use crate::target::TensorSpec;
use crate::target::memory::{Bytes, MemoryKind, Shortage};

impl Buffers {
    #[cold]
    pub(super) fn out_of_memory(
        &self,
        ctx: &Context,
        purpose: Purpose,
        memory: MemoryKind,
        spec: &TensorSpec,
        shortage: &Shortage,
    ) -> Error {
        let banks = memory.banks(&self.chip);
        let size = spec.footprint();
        let what = match purpose {
            Purpose::Value => "a tensor",
            Purpose::Temporary => "a temporary of the op",
            Purpose::ProgramCache => "a table that the program cache keeps for the op",
        };
        let mut message = format!(
            "is out of memory in {memory}: {what} ({spec}) takes {} B, which is {} B in each of {banks} banks, but on a \
             card the largest free block is {} B (of {} B in a bank, {} B are allocated and {} B are free)",
            size.padded_bytes,
            size.bytes_per_bank,
            shortage.largest_block,
            shortage.bank_size,
            shortage.allocated,
            shortage.bank_size - shortage.allocated,
        );
        let cached = self.live_in(memory).filter(|buffer| buffer.purpose == Purpose::ProgramCache);
        let cached: u64 = cached.map(|buffer| buffer.spec.footprint().bytes_per_bank).sum();
        if cached > 0 {
            message += &format!("; the program cache has {cached} B of each bank");
        }
        let error =
            self.with_figures(Error::of(ErrorKind::OutOfMemory, message), memory, size.bytes_per_bank, shortage);
        let mut live: Vec<_> = self.live_in(memory).collect();
        live.sort_by_key(|buffer| std::cmp::Reverse(buffer.spec.footprint().bytes_per_bank));
        with_notes(ctx, error.with_figure("requested_bytes", size.padded_bytes as f64), &live)
    }

    /// Fails unless a program with `bytes` of circular buffers on a core can run now.
    pub(in crate::execute) fn ensure_circular_buffers_fit(&self, ctx: &Context, bytes: u64) -> Result<()> {
        let room = self.memory.circular_buffer_room(&self.chip);
        if bytes <= room { Ok(()) } else { Err(self.no_room(ctx, bytes, room)) }
    }

    #[cold]
    fn no_room(&self, ctx: &Context, bytes: u64, room: u64) -> Error {
        let limit = self.chip.circular_buffer_limit();
        let reason = if bytes > limit {
            format!("grow beyond L1, which has {limit} B for them")
        } else {
            format!("clash with a tensor in L1, which leaves {room} B for them")
        };
        let message = format!("does not fit on a card: its circular buffers take {bytes} B of a core, and so {reason}");
        let allocated = self.usage()[MemoryKind::L1 as usize].bytes_per_bank;
        let shortage = Shortage { bank_size: limit, allocated, largest_block: room };
        let error = self.with_figures(Error::of(ErrorKind::OutOfMemory, message), MemoryKind::L1, bytes, &shortage);
        let error = error.with_figure("requested_bytes", bytes as f64 * self.chip.cores as f64);
        // A warning has no notes, and a search of all buffers for each one would take quadratic time.
        if bytes > limit || self.rules != CardRules::Enforced {
            return error;
        }
        let address = |buffer: &Buffer| buffer.block.map_or(0, |block| block.address);
        let mut in_the_way: Vec<_> = self.live_in(MemoryKind::L1).filter(|buffer| address(buffer) < bytes).collect();
        in_the_way.sort_by_key(|buffer| address(buffer));
        with_notes(ctx, error, &in_the_way)
    }

    fn with_figures(&self, error: Error, memory: MemoryKind, bytes_per_bank: u64, shortage: &Shortage) -> Error {
        error
            .with_figure("banks", memory.banks(&self.chip) as f64)
            .with_figure("bytes_per_bank", bytes_per_bank as f64)
            .with_figure("largest_free_block", shortage.largest_block as f64)
            .with_figure("allocated_bytes", shortage.allocated as f64)
            .with_figure("bank_size", shortage.bank_size as f64)
    }

    fn live_in(&self, memory: MemoryKind) -> impl Iterator<Item = &Buffer> {
        self.all.iter().filter(move |buffer| buffer.block.is_some_and(|block| block.memory == memory))
    }
}

/// Points at the first few of `buffers`.
fn with_notes(ctx: &Context, mut error: Error, buffers: &[&Buffer]) -> Error {
    const LISTED: usize = 5;
    for buffer in buffers.iter().take(LISTED) {
        let value = buffer.value;
        let Some(op) = buffer.made_by.or_else(|| value.defining_op(ctx)).or_else(|| value.block(ctx)?.parent_op(ctx))
        else {
            continue;
        };
        let name = match (buffer.purpose, value.defining_op(ctx)) {
            (Purpose::Value, Some(_)) => format!("a result of '{}'", op.name(ctx)),
            (Purpose::Value, None) => format!("argument #{}", value.index(ctx)),
            (Purpose::Temporary, _) => format!("a temporary of '{}'", op.name(ctx)),
            (Purpose::ProgramCache, _) => format!("a cached table of '{}'", op.name(ctx)),
        };
        let size = buffer.spec.footprint();
        let total = Bytes(size.padded_bytes);
        let per_bank = size.bytes_per_bank;
        error = error.with_note(ctx, op, format!("{name} is live ({}): {total}, or {per_bank} B a bank", buffer.spec));
    }
    error
}
