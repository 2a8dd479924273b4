//! The figures of one run: where its memory, traffic and time went.

use std::time::Duration;

use ttnn_ir::{Operation, Value};

use crate::error::Error;
use crate::mesh::{LinkShare, LinkTraffic};
use crate::model::Cost;
use crate::target::TensorSpec;
use crate::target::memory::{Footprint, MemoryKind};

/// What a run did, up to its end or its failure. Memory figures are for one chip, and all chips have the same.
///
/// A *step* is one execution of an op, numbered in the order in which they start. Peaks, traffic and the total time
/// are always there. [`steps`](Self::steps) and [`buffers`](Self::buffers) are empty unless the plan
/// [records](crate::Planner::record).
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(super) peaks: [Peak; 3],
    pub(super) links: Vec<LinkTraffic>,
    pub(super) link_shares: Vec<LinkShare>,
    pub(super) steps: Vec<StepRecord>,
    pub(super) buffers: Vec<BufferRecord>,
    pub(super) step_count: usize,
    pub(super) duration: Duration,
    pub(super) failure: Option<Failure>,
    circular_buffer_bytes: u64,
    circular_buffer_step: Option<(usize, Operation)>,
    flops: u64,
    bytes_moved: u64,
    floor_seconds: f64,
    pub(super) unchecked_ops: Vec<Operation>,
    pub(super) warnings: Vec<Error>,
    pub(super) warning_steps: Vec<Option<usize>>,
    /// Whether one of the warnings is of a tensor that did not fit.
    pub(crate) has_overflowed: bool,
}

/// The moment at which one memory was fullest.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Peak {
    /// What was in use.
    pub usage: Footprint,
    /// The number of the step that reached it, and its op. `None` if the run began with that much.
    pub step: Option<(usize, Operation)>,
    pub(super) tick: u64,
}

/// One step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepRecord {
    /// The op, from which its name and location follow.
    pub op: Operation,
    /// How many calls and traces it is inside. The steps of a call follow the call's own, which includes their figures.
    pub depth: usize,
    /// The types of the operands that are tensors.
    pub operands: Vec<TensorSpec>,
    /// The types of the results that are tensors.
    pub results: Vec<TensorSpec>,
    /// When it started, counted from the start of the run.
    pub start: Duration,
    /// How long it took on the host, for all chips together.
    pub duration: Duration,
    /// The bytes that it put on links, summed over all links.
    pub link_bytes: u64,
    /// What it costs a card. A call costs nothing itself, since its steps have their own figures.
    pub cost: Cost,
    /// Whether it is not known what a card does with it, so that it was taken to run.
    pub is_unchecked: bool,
    pub(super) usage: [Footprint; 3],
    pub(super) peak_usage: [Footprint; 3],
}

impl StepRecord {
    /// What was in use when it ended.
    pub fn usage(&self, memory: MemoryKind) -> Footprint {
        self.usage[memory as usize]
    }

    /// The most that was in use after one of its allocations, or when it ended.
    pub fn peak_usage(&self, memory: MemoryKind) -> Footprint {
        self.peak_usage[memory as usize]
    }
}

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// A value of the program.
    Value,
    /// A tensor that an op makes for itself, and frees before it ends.
    Temporary,
    /// A table that an op's program reads, and that the program cache keeps for good.
    ProgramCache,
}

/// One buffer on the device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BufferRecord {
    /// The value that it was allocated for: an op's result, or an argument of the entry function. If it is no
    /// value's, the first result of the op that took it, or else that op's first operand.
    pub value: Value,
    /// Whether it holds that value.
    pub purpose: Purpose,
    /// Its type.
    pub spec: TensorSpec,
    /// The memory that it is in.
    pub memory: MemoryKind,
    /// Its offset in the usable part of each bank.
    pub address: u64,
    /// The step that allocated it. `None` for an argument, or for what was kept from an earlier run.
    pub allocated_by: Option<usize>,
    /// The step that freed it. `None` if it outlived the last step.
    pub freed_by: Option<usize>,
    /// The allocator's clock while it was alive.
    pub(super) ticks: std::ops::Range<u64>,
}

/// Why a run ended early.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The error that the run returned.
    pub error: Error,
    /// The number of the step that failed, and its op. `None` if no step had started.
    pub step: Option<(usize, Operation)>,
    /// The type of the tensor that did not fit, if the device ran out of memory.
    pub request: Option<TensorSpec>,
}

impl Profile {
    pub(super) fn add_cost(&mut self, step: Option<(usize, Operation)>, cost: &Cost, is_unchecked: bool) {
        if cost.circular_buffer_bytes > self.circular_buffer_bytes {
            self.circular_buffer_bytes = cost.circular_buffer_bytes;
            self.circular_buffer_step = step;
        }
        self.flops = self.flops.saturating_add(cost.flops);
        self.bytes_moved = self.bytes_moved.saturating_add(cost.dram_bytes).saturating_add(cost.l1_bytes);
        self.floor_seconds += cost.floor_seconds;
        if let Some(record) = step.and_then(|(number, _)| self.steps.get_mut(number)) {
            record.cost = *cost;
            record.is_unchecked = is_unchecked;
        }
    }

    /// The most that the circular buffers of any op take of one core's L1.
    pub fn circular_buffer_bytes(&self) -> u64 {
        self.circular_buffer_bytes
    }

    /// The number of the first step that takes that much, and its op.
    pub fn circular_buffer_step(&self) -> Option<(usize, Operation)> {
        self.circular_buffer_step
    }

    /// The arithmetic of all steps on one chip. A multiply-add counts as two.
    pub fn flops(&self) -> u64 {
        self.flops
    }

    /// The bytes that all steps read and write, in the DRAM and L1 of one chip.
    pub fn bytes_moved(&self) -> u64 {
        self.bytes_moved
    }

    /// The sum of each step's [floor](Cost::floor_seconds). It is no forecast: a card takes several times as long.
    pub fn floor_seconds(&self) -> f64 {
        self.floor_seconds
    }

    /// The ops for which it is not known what a card does, each once. They were taken to run.
    pub fn unchecked_ops(&self) -> &[Operation] {
        &self.unchecked_ops
    }

    /// What a card would refuse or have no room for, once for each op. In a dry run the first of these is the failure.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// The step of each of the [`warnings`](Self::warnings). `None` for one about an argument.
    pub fn warning_steps(&self) -> &[Option<usize>] {
        &self.warning_steps
    }

    /// When `memory` was fullest.
    pub fn peak(&self, memory: MemoryKind) -> &Peak {
        &self.peaks[memory as usize]
    }

    /// The [`buffers`](Self::buffers) that were in `memory` at its peak.
    pub fn alive_at_peak(&self, memory: MemoryKind) -> impl Iterator<Item = &BufferRecord> {
        let tick = self.peak(memory).tick;
        self.buffers.iter().filter(move |buffer| buffer.memory == memory && buffer.ticks.contains(&tick))
    }

    /// The links that carried data, one entry for each direction.
    pub fn links(&self) -> &[LinkTraffic] {
        &self.links
    }

    /// What each op sent over each link, ordered by link and then by step. It is empty unless the plan records.
    pub fn link_shares(&self) -> &[LinkShare] {
        &self.link_shares
    }

    /// Every step, by its number.
    pub fn steps(&self) -> &[StepRecord] {
        &self.steps
    }

    /// Every buffer that was on the device, in the order of allocation.
    pub fn buffers(&self) -> &[BufferRecord] {
        &self.buffers
    }

    /// How many steps started.
    pub fn step_count(&self) -> usize {
        self.step_count
    }

    /// How long the run took on the host.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// What stopped the run, if something did.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }
}
