//! The figures of one run: where its memory, traffic and time went.

use std::time::Duration;

use ttnn_ir::{Operation, Value};

use crate::error::Error;
use crate::mesh::LinkTraffic;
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
    pub(super) steps: Vec<StepRecord>,
    pub(super) buffers: Vec<BufferRecord>,
    pub(super) step_count: usize,
    pub(super) duration: Duration,
    pub(super) failure: Option<Failure>,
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
    pub(super) usage: [Footprint; 3],
}

impl StepRecord {
    /// What was in use when it ended.
    pub fn usage(&self, memory: MemoryKind) -> Footprint {
        self.usage[memory as usize]
    }
}

/// One buffer on the device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BufferRecord {
    /// The value that it was allocated for: an op's result, or an argument of the entry function.
    pub value: Value,
    /// That value's type.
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
