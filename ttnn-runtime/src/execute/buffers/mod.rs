//! The buffers that values name: their data, their device memory, and who still holds them.

mod shortage;

use std::borrow::Cow;
use std::cmp::max_by_key;
use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::HashSet;
use ttnn_ir::{Attribute, Context, Operation, Value};

use super::CardRules;
use super::profile::{BufferRecord, Peak, Purpose};
use crate::error::{Error, Result};
use crate::lower::{FunctionId, Window};
use crate::mesh::MeshTensor;
use crate::target::Chip;
use crate::target::TensorSpec;
use crate::target::memory::{Block, DeviceMemory, Footprint, FreeL1};

pub(super) type BufferId = usize;

pub(super) struct Buffer {
    /// Views share it, so it may be in the shape of any of them.
    pub data: MeshTensor,
    pub contents: Contents,
    /// Whether an op has written to it in this run.
    pub written: bool,
    /// Whether it is one tensor for the whole mesh.
    pub aggregated: bool,
    /// The value that it was made for.
    value: Value,
    purpose: Purpose,
    /// The op that took it for itself, unless it is a value's.
    made_by: Option<Operation>,
    spec: TensorSpec,
    /// Names in frames, caches, traces and buffers that lie within it.
    holders: u32,
    /// While this is above 0, `force` does not free it.
    keepers: u32,
    /// Whether the caller takes the data back, so that it must outlive the last holder.
    is_argument: bool,
    /// The buffer that owns the device memory: itself, unless it lies within another.
    root: BufferId,
    block: Option<Block>,
    /// Whether it counts as being on the device although it has no block: it did not fit, or its op is freeing it.
    is_unplaced: bool,
    /// The op that freed the device memory while there were holders.
    freed_by: Option<Operation>,
    host_bytes: u64,
    record: usize,
}

/// What a value that is no tensor holds.
#[derive(Default)]
pub(super) enum Contents {
    #[default]
    Nothing,
    Trace(Arc<Trace>),
    Entries(HashMap<Attribute, Vec<BufferId>>),
}

/// A captured window, and the buffers that it reads and writes, in the order of the window's slots.
pub(super) struct Trace {
    pub function: FunctionId,
    pub window: Arc<Window>,
    pub inputs: Vec<BufferId>,
    pub outputs: Vec<BufferId>,
}

/// The first request of a run that did not fit, when the run goes on past those.
pub(super) struct Overflow {
    /// `None` for an argument.
    pub step: Option<(usize, Operation)>,
    pub error: Error,
}

pub(super) struct Buffers {
    all: Vec<Buffer>,
    unused: Vec<BufferId>,
    chip: Chip,
    rules: CardRules,
    memory: DeviceMemory,
    /// The keys under which ops have left memory for good.
    pub program_cache: HashSet<u64>,
    pub overflow: Option<Overflow>,
    /// The step that is running.
    pub step: Option<(usize, Operation)>,
    pub peaks: [Peak; 3],
    /// The most that each memory has held since a recorded step took this.
    pub fullest: [Footprint; 3],
    /// `None` unless the run is recorded.
    pub records: Option<Vec<BufferRecord>>,
    /// The request that did not fit.
    pub refused: Option<TensorSpec>,
    /// Counts allocations and frees.
    tick: u64,
    host_bytes: u64,
    /// A lower bound on the host memory that results have taken at once.
    pub host_peak: u64,
}

impl Buffers {
    pub(super) fn new(chip: &Chip, rules: CardRules) -> Self {
        Self {
            all: Vec::new(),
            unused: Vec::new(),
            chip: *chip,
            rules,
            program_cache: HashSet::default(),
            overflow: None,
            memory: DeviceMemory::new(chip),
            step: None,
            peaks: Default::default(),
            fullest: Default::default(),
            records: None,
            refused: None,
            tick: 0,
            host_bytes: 0,
            host_peak: 0,
        }
    }

    /// Starts the figures of a run from the buffers that earlier runs have left.
    pub(super) fn begin_run(&mut self, record: bool) {
        self.step = None;
        self.peaks = self.memory.usage().map(|usage| Peak { usage, step: None, tick: self.tick });
        self.records = record.then(Vec::new);
        if record {
            for id in 0..self.all.len() {
                self.record(id);
            }
        }
    }

    pub(super) fn usage(&self) -> &[Footprint; 3] {
        self.memory.usage()
    }

    pub(super) fn free_l1(&self) -> FreeL1 {
        self.memory.free_l1()
    }

    pub(super) fn raise_fullest(&mut self, usage: [Footprint; 3]) {
        for (fullest, usage) in self.fullest.iter_mut().zip(usage) {
            *fullest = max_by_key(usage, *fullest, |it| it.bytes_per_bank);
        }
    }

    /// A buffer with one holder and no data yet.
    pub(super) fn allocate(&mut self, ctx: &Context, value: Value, spec: &TensorSpec) -> Result<BufferId> {
        self.allocate_for(Purpose::Value, ctx, value, spec)
    }

    pub(super) fn allocate_for(
        &mut self,
        purpose: Purpose,
        ctx: &Context,
        value: Value,
        spec: &TensorSpec,
    ) -> Result<BufferId> {
        let Some(memory) = spec.memory() else { return Ok(self.insert(value, spec, None, None)) };
        let op = self.step.map(|(_, op)| op);
        let block = match self.memory.allocate(memory, spec.footprint()) {
            Ok(block) => block,
            Err(shortage) if self.rules == CardRules::Advisory => {
                if self.overflow.is_none() {
                    self.overflow = Some(Overflow {
                        step: self.step,
                        error: self.out_of_memory(ctx, purpose, memory, spec, &shortage),
                    });
                }
                let id = self.insert(value, spec, None, None);
                self[id].is_unplaced = true;
                return Ok(id);
            }
            Err(shortage) => {
                self.refused = Some(spec.clone());
                return Err(self.out_of_memory(ctx, purpose, memory, spec, &shortage));
            }
        };
        let id = self.insert(value, spec, Some(block), None);
        if purpose != Purpose::Value {
            self[id].purpose = purpose;
            self[id].made_by = op;
        }
        self.tick += 1;
        let usage = self.usage()[memory as usize];
        if usage.bytes_per_bank > self.peaks[memory as usize].usage.bytes_per_bank {
            self.peaks[memory as usize] = Peak { usage, step: self.step, tick: self.tick };
        }
        self.fullest[memory as usize] = max_by_key(usage, self.fullest[memory as usize], |it| it.bytes_per_bank);
        self.record(id);
        Ok(id)
    }

    /// A buffer with data of its own, in the device memory of `outer`.
    pub(super) fn within(&mut self, outer: BufferId, value: Value, spec: &TensorSpec) -> BufferId {
        let root = self.hold(self[outer].root);
        self.insert(value, spec, None, Some(root))
    }

    fn insert(&mut self, value: Value, spec: &TensorSpec, block: Option<Block>, root: Option<BufferId>) -> BufferId {
        let id = self.unused.pop().unwrap_or(self.all.len());
        let buffer = Buffer {
            data: MeshTensor::absent(spec.shape(), spec.dtype()),
            contents: Contents::Nothing,
            written: false,
            aggregated: false,
            value,
            purpose: Purpose::Value,
            made_by: None,
            spec: spec.clone(),
            holders: 1,
            keepers: 0,
            is_argument: false,
            root: root.unwrap_or(id),
            block,
            is_unplaced: false,
            freed_by: None,
            host_bytes: 0,
            record: 0,
        };
        match self.all.get_mut(id) {
            Some(unused) => *unused = buffer,
            None => self.all.push(buffer),
        }
        id
    }

    fn record(&mut self, id: BufferId) {
        let buffer = &mut self.all[id];
        if let (Some(records), Some(block)) = (&mut self.records, buffer.block) {
            buffer.record = records.len();
            records.push(BufferRecord {
                value: buffer.value,
                purpose: buffer.purpose,
                spec: buffer.spec.clone(),
                memory: block.memory,
                address: block.address,
                allocated_by: self.step.map(|(number, _)| number),
                freed_by: None,
                ticks: self.tick..u64::MAX,
            });
        }
    }

    /// Notes that the data of `id` takes at least `bytes` of host memory.
    pub(super) fn charge_host(&mut self, id: BufferId, bytes: u64) {
        let bytes = bytes.min(u64::MAX - self.host_bytes);
        self[id].host_bytes += bytes;
        self.host_bytes += bytes;
        self.host_peak = self.host_peak.max(self.host_bytes);
    }

    /// The data in the shape of `spec`.
    pub(super) fn read(&self, id: BufferId, spec: &TensorSpec) -> Result<Cow<'_, MeshTensor>> {
        let data = &self[id].data;
        Ok(if data.shape() == spec.shape() { Cow::Borrowed(data) } else { Cow::Owned(data.reshape(spec.shape())?) })
    }

    pub(super) fn spec(&self, id: BufferId) -> &TensorSpec {
        &self[id].spec
    }

    /// The op that freed the memory of `id` under its holders, if one did.
    pub(super) fn freed_by(&self, id: BufferId) -> Option<Operation> {
        self[self[id].root].freed_by
    }

    pub(super) fn hold(&mut self, id: BufferId) -> BufferId {
        self[id].holders += 1;
        id
    }

    pub(super) fn hold_all(&mut self, ids: &[BufferId]) {
        for &id in ids {
            self.hold(id);
        }
    }

    pub(super) fn release_all(&mut self, ids: &[BufferId]) {
        for &id in ids {
            self.release(id);
        }
    }

    pub(super) fn release(&mut self, id: BufferId) {
        self[id].holders -= 1;
        if self[id].holders > 0 {
            return;
        }
        self.free_block(id);
        if !self[id].is_argument {
            self.retire(id);
        }
    }

    /// Holds `id` and shields it from `force`.
    pub(super) fn keep(&mut self, id: BufferId) -> BufferId {
        let root = self[id].root;
        self[root].keepers += 1;
        self.hold(id)
    }

    pub(super) fn stop_keeping(&mut self, id: BufferId) {
        let root = self[id].root;
        self[root].keepers -= 1;
        self.release(id);
    }

    /// Whether `deallocate` can do more to it than forget a name: it has device memory, and is not kept.
    pub(super) fn can_be_freed(&self, id: BufferId) -> bool {
        let root = &self[self[id].root];
        root.keepers == 0 && (root.block.is_some() || root.is_unplaced)
    }

    /// Frees the device memory of `id` whoever holds it, unless it is kept.
    pub(super) fn force_free(&mut self, id: BufferId, op: Operation) {
        let root = self[id].root;
        if self.can_be_freed(id) {
            self.free_block(root);
            self[root].freed_by = Some(op);
            for id in [id, root] {
                if !self[id].is_argument {
                    self.drop_data(id);
                }
            }
        }
    }

    /// Gives back the device memory of `id` ahead of [`force_free`](Self::force_free), and leaves its data.
    pub(super) fn free_early(&mut self, id: BufferId) {
        let root = self[id].root;
        if self.can_be_freed(id) {
            self.free_block(root);
            self[root].is_unplaced = true;
        }
    }

    /// Makes `id` an argument with the caller's data.
    pub(super) fn borrow_argument(&mut self, id: BufferId, data: MeshTensor) {
        self[id].is_argument = true;
        self[id].data = data;
    }

    /// The data of an argument as the run has left it. Its shape may be that of a view.
    pub(super) fn return_argument(&mut self, id: BufferId) -> MeshTensor {
        self[id].is_argument = false;
        if self[id].holders > 0 {
            return self[id].data.clone();
        }
        let data = std::mem::take(&mut self[id].data);
        self.retire(id);
        data
    }

    fn free_block(&mut self, id: BufferId) {
        self[id].is_unplaced = false;
        let Some(block) = self[id].block.take() else { return };
        self.memory.free(block);
        self.tick += 1;
        if let Some(records) = &mut self.records {
            let record = &mut records[self.all[id].record];
            record.ticks.end = self.tick;
            record.freed_by = self.step.map(|(number, _)| number);
        }
    }

    fn drop_data(&mut self, id: BufferId) {
        self[id].data = MeshTensor::default();
        self.host_bytes -= std::mem::take(&mut self[id].host_bytes);
    }

    /// Makes the id of a buffer without holders available again, and lets go of what the buffer held.
    fn retire(&mut self, id: BufferId) {
        self.drop_data(id);
        self.unused.push(id);
        if self[id].root != id {
            self.release(self[id].root);
        }
        match std::mem::take(&mut self[id].contents) {
            Contents::Nothing => {}
            Contents::Trace(trace) => {
                self.release_all(&trace.inputs);
                self.release_all(&trace.outputs);
            }
            Contents::Entries(entries) => {
                for held in entries.values() {
                    self.release_all(held);
                }
            }
        }
    }
}

impl Index<BufferId> for Buffers {
    type Output = Buffer;

    fn index(&self, id: BufferId) -> &Buffer {
        &self.all[id]
    }
}

impl IndexMut<BufferId> for Buffers {
    fn index_mut(&mut self, id: BufferId) -> &mut Buffer {
        &mut self.all[id]
    }
}
