//! The steps and buffers of a report. There may be millions, so each is made from the profile when it is asked for.

use std::time::Duration;

use foldhash::HashMap;
use serde::{Serialize, Serializer};
use ttnn_ir::Operation;
use ttnn_ops::ttnn::MathFidelity;

use super::model::{Buffer, Origin, PerMemory, Size, Step, StepCost};
use crate::execute::{BufferRecord, StepRecord};

pub(super) struct Steps<'a> {
    pub records: &'a [StepRecord],
    pub sites: HashMap<Operation, StepSite<'a>>,
    /// What the temporaries of a step take from a chip, added up.
    pub temporary_bytes: HashMap<usize, u64>,
    pub is_measured: bool,
}

/// What all executions of one op have in common.
pub(super) struct StepSite<'a> {
    pub op: &'a str,
    pub origin: Origin<'a>,
    pub operands: Vec<usize>,
    pub results: Vec<usize>,
}

impl Steps<'_> {
    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    pub(super) fn at(&self, number: usize) -> Step<'_> {
        let record = &self.records[number];
        let site = &self.sites[&record.op];
        let time = |duration: Duration| self.is_measured.then_some(duration.as_nanos() as u64);
        Step {
            op: site.op,
            origin: site.origin,
            depth: record.depth,
            operands: &site.operands,
            results: &site.results,
            start_ns: time(record.start),
            duration_ns: time(record.duration),
            own_duration_ns: time(record.duration.saturating_sub(self.children(number).map(|it| it.duration).sum())),
            link_bytes: record.link_bytes,
            usage: PerMemory::new(|memory| Size(record.usage(memory))),
            peak_usage: PerMemory::new(|memory| Size(record.peak_usage(memory))),
            cost: self.cost(number),
            is_unchecked: record.is_unchecked,
        }
    }

    pub(super) fn cost(&self, number: usize) -> StepCost {
        let cost = &self.records[number].cost;
        StepCost {
            circular_buffer_bytes: cost.circular_buffer_bytes,
            temporary_bytes: self.temporary_bytes.get(&number).copied().unwrap_or(0),
            flops: cost.flops,
            fidelity: cost.fidelity.map(fidelity_name),
            dram_bytes: cost.dram_bytes,
            l1_bytes: cost.l1_bytes,
            floor_seconds: cost.floor_seconds,
        }
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = Step<'_>> + ExactSizeIterator {
        (0..self.len()).map(|number| self.at(number))
    }

    /// Whether a step has no others inside it. Only then is its usage in order with that of its neighbours.
    pub(super) fn is_leaf(&self, number: usize) -> bool {
        self.inside(number).next().is_none()
    }

    /// The records of the steps directly inside one.
    pub(super) fn children(&self, number: usize) -> impl Iterator<Item = &StepRecord> {
        self.inside(number).filter(move |child| child.depth == self.records[number].depth + 1)
    }

    /// The records of the steps inside one, at any depth.
    pub(super) fn inside(&self, number: usize) -> impl Iterator<Item = &StepRecord> {
        self.records[number + 1..].iter().take_while(move |next| next.depth > self.records[number].depth)
    }
}

fn fidelity_name(fidelity: MathFidelity) -> &'static str {
    match fidelity {
        MathFidelity::Lofi => "lofi",
        MathFidelity::Hifi2 => "hifi2",
        MathFidelity::Hifi3 => "hifi3",
        MathFidelity::Hifi4 => "hifi4",
    }
}

impl Serialize for Steps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

pub(super) struct Buffers<'a> {
    pub records: &'a [BufferRecord],
    pub sites: Vec<BufferSite<'a>>,
    /// For each record, the index of its site.
    pub site_indices: Vec<usize>,
}

/// What all buffers of one value, or all temporaries of one type and op, have in common.
pub(super) struct BufferSite<'a> {
    pub op: Option<&'a str>,
    pub index: usize,
    pub origin: Origin<'a>,
    pub ty: usize,
}

impl<'a> Buffers<'a> {
    pub(super) fn at(&self, number: usize) -> Buffer<'a> {
        let record = &self.records[number];
        let &BufferSite { op, index, origin, ty } = &self.sites[self.site_indices[number]];
        Buffer {
            op,
            index,
            purpose: record.purpose,
            origin,
            ty,
            address: record.address,
            allocated_by: record.allocated_by,
            freed_by: record.freed_by,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Buffer<'a>> {
        (0..self.records.len()).map(|number| self.at(number))
    }
}

impl Serialize for Buffers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
