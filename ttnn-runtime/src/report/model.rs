//! The JSON schema, from which the page and the trace are made too. `docs/reports.md` explains each field.
//!
//! Fields may be added. Renaming or removing one, or changing its meaning, needs a new [`VERSION`].

use serde::Serialize;

use super::records::{Buffers, Steps};
use crate::execute::Purpose;
use crate::target::memory::{Footprint, MemoryKind};
use crate::verdict::Verdict;

pub(super) const FORMAT: &str = "ttnn-report";
pub(super) const VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Model<'a> {
    pub format: &'static str,
    pub version: u32,
    pub function: &'a str,
    pub file: Option<&'a str>,
    /// `None` if no data was computed, and then no step has a time.
    pub duration_ns: Option<u64>,
    pub error: Option<String>,
    pub failed_step: Option<usize>,
    pub out_of_memory: Option<OutOfMemory>,
    pub expect: Option<Verdict>,
    pub mesh: Mesh,
    pub memories: PerMemory<Memory>,
    pub circular_buffer_bytes: u64,
    pub circular_buffer_step: Option<usize>,
    pub circular_buffer_limit: u64,
    pub flops: u64,
    pub bytes_moved: u64,
    pub floor_seconds: f64,
    pub refusals: Vec<Refusal>,
    /// The first step of each op that no rule checked.
    pub unchecked: Vec<usize>,
    pub links: Vec<Link<'a>>,
    pub types: Vec<TensorType>,
    pub steps: Steps<'a>,
    pub buffers: Buffers<'a>,
}

#[derive(Serialize)]
pub(super) struct Mesh {
    pub rows: usize,
    pub columns: usize,
    pub arch: &'static str,
    pub system: Option<&'static str>,
    pub links_per_neighbour: u32,
    pub link_bytes_per_second: f64,
}

#[derive(Serialize)]
pub(super) struct PerMemory<T> {
    dram: T,
    l1: T,
    l1_small: T,
}

impl<T> PerMemory<T> {
    pub(super) fn new(of: impl Fn(MemoryKind) -> T) -> Self {
        Self { dram: of(MemoryKind::Dram), l1: of(MemoryKind::L1), l1_small: of(MemoryKind::L1Small) }
    }
}

impl<T> std::ops::Index<MemoryKind> for PerMemory<T> {
    type Output = T;

    fn index(&self, memory: MemoryKind) -> &T {
        match memory {
            MemoryKind::Dram => &self.dram,
            MemoryKind::L1 => &self.l1,
            MemoryKind::L1Small => &self.l1_small,
        }
    }
}

#[derive(Serialize)]
#[serde(remote = "MemoryKind", rename_all = "snake_case")]
enum MemoryName {
    Dram,
    L1,
    L1Small,
}

#[derive(Serialize)]
#[serde(remote = "Footprint")]
struct Sizes {
    data_bytes: u64,
    padded_bytes: u64,
    bytes_per_bank: u64,
}

/// A [`Footprint`] as the schema spells it.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Size(#[serde(with = "Sizes")] pub Footprint);

/// A [`MemoryKind`] as the schema spells it.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct Place(#[serde(with = "MemoryName")] pub MemoryKind);

#[derive(Serialize)]
pub(super) struct Memory {
    pub banks: u64,
    pub bank_size: u64,
    pub peak: Size,
    pub peak_step: Option<usize>,
    pub steady_peak: Option<Size>,
    pub alive_at_peak: Vec<usize>,
}

#[derive(Serialize)]
pub(super) struct OutOfMemory {
    pub memory: Place,
    pub request: usize,
    pub largest_free_block: u64,
    pub alive: Vec<usize>,
}

/// Something that a card would refuse, or have no room for.
#[derive(Serialize)]
pub(super) struct Refusal {
    pub step: Option<usize>,
    pub message: String,
    pub is_out_of_memory: bool,
    pub ended_the_run: bool,
}

#[derive(Serialize)]
pub(super) struct Link<'a> {
    pub from: usize,
    pub to: usize,
    pub bytes: u64,
    pub lower_bound_seconds: f64,
    pub is_busiest: bool,
    /// The one that sent most comes first.
    pub ops: Vec<LinkOp<'a>>,
}

/// What one op, in all its executions, sent over a link.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(super) struct LinkOp<'a> {
    pub op: &'a str,
    pub first_step: usize,
    pub count: usize,
    pub bytes: u64,
}

#[derive(Serialize)]
pub(super) struct TensorType {
    pub text: String,
    pub shape: Vec<usize>,
    pub dtype: Option<String>,
    pub tiled: bool,
    pub memory: Option<Place>,
    pub size: Size,
}

/// Where an op or an argument comes from.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Origin<'a> {
    pub name: Option<&'a str>,
    pub position: Option<Position<'a>>,
    pub source: Option<Position<'a>>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct Position<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Serialize)]
pub(super) struct Step<'a> {
    pub op: &'a str,
    #[serde(flatten)]
    pub origin: Origin<'a>,
    pub depth: usize,
    pub operands: &'a [usize],
    pub results: &'a [usize],
    pub start_ns: Option<u64>,
    pub duration_ns: Option<u64>,
    pub own_duration_ns: Option<u64>,
    pub link_bytes: u64,
    pub usage: PerMemory<Size>,
    pub peak_usage: PerMemory<Size>,
    pub cost: StepCost,
    pub is_unchecked: bool,
}

/// What a step costs one chip.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(super) struct StepCost {
    pub circular_buffer_bytes: u64,
    pub temporary_bytes: u64,
    pub flops: u64,
    pub fidelity: Option<&'static str>,
    pub dram_bytes: u64,
    pub l1_bytes: u64,
    pub floor_seconds: f64,
}

#[derive(Serialize)]
#[serde(remote = "Purpose", rename_all = "snake_case")]
enum PurposeName {
    Value,
    Temporary,
    ProgramCache,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Buffer<'a> {
    pub op: Option<&'a str>,
    pub index: usize,
    #[serde(with = "PurposeName")]
    pub purpose: Purpose,
    #[serde(flatten)]
    pub origin: Origin<'a>,
    #[serde(rename = "type")]
    pub ty: usize,
    pub address: u64,
    pub allocated_by: Option<usize>,
    pub freed_by: Option<usize>,
}

impl Model<'_> {
    pub(super) fn size_of(&self, buffer: usize) -> Footprint {
        self.types[self.buffers.at(buffer).ty].size.0
    }
}

impl Memory {
    /// What `size` takes from the chip: its share of every bank.
    pub(super) fn taken_by(&self, size: Footprint) -> u64 {
        size.bytes_per_bank.saturating_mul(self.banks)
    }

    pub(super) fn capacity(&self) -> u64 {
        self.bank_size.saturating_mul(self.banks)
    }
}

impl std::fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
