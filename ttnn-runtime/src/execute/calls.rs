//! Steps whose buffers outlive them: cached calls, globals, dictionaries and traces.

use std::ops::Range;
use std::sync::Arc;

use ttnn_ir::Attribute;

use super::buffers::{BufferId, Contents, Trace};
use super::frames::{Frame, Name};
use super::{BufferIds, Execution, Machine, Mode};
use crate::error::{Result, bail, ensure};
use crate::lower::{Function, FunctionId, Slot, Step, Traced, Window};
use crate::mesh::MeshTensor;
use ttnn_tensor::tensor::Tensor;

/// A trace that reads another's id can nest replays deeper than any chain of calls.
const MAX_DEPTH: usize = 128;

/// What a step keeps between runs.
pub(super) enum Kept {
    /// Holding the inputs means that a write copies them first, so the same buffers imply the same values.
    Results {
        inputs: Vec<MeshTensor>,
        results: BufferIds,
    },
    Global(BufferId),
    TraceSlots(Arc<[TraceSlot]>),
}

#[derive(Clone, Copy)]
pub(super) enum TraceSlot {
    /// An input that is on the device already serves as its own slot.
    Input(usize),
    Own(BufferId),
}

impl Machine {
    /// Drops the cached results of lent tensors. No later run has those again, and holding them would cost a copy.
    pub(crate) fn forget_lent(&mut self) {
        for kept in &mut self.kept {
            if let Some(Kept::Results { inputs, results }) = kept
                && inputs.iter().flat_map(MeshTensor::distinct).any(Tensor::is_lent)
            {
                for &id in &*results {
                    self.buffers.stop_keeping(id);
                }
                *kept = None;
            }
        }
    }
}

impl<'a> Execution<'a, '_> {
    pub(super) fn cached(
        &mut self,
        frame: &mut Frame<'a>,
        step: &Step,
        callee: FunctionId,
        keeper: usize,
        operands: &[BufferId],
    ) -> Result<BufferIds> {
        let buffers = &mut self.machine.buffers;
        let kept = &mut self.machine.kept[keeper];
        if let Some(Kept::Results { inputs, results }) = kept {
            if inputs.iter().zip(operands).all(|(input, &id)| input.is_same(&buffers[id].data)) {
                buffers.hold_all(results);
                return Ok(results.clone());
            }
            for &id in &*results {
                buffers.stop_keeping(id);
            }
        }
        *kept = None;
        let inputs = operands.iter().map(|&id| buffers[id].data.clone()).collect();
        let results = self.call_lending(frame, &step.operands, callee, operands)?;
        let kept = results.iter().map(|&id| self.machine.buffers.keep(id)).collect();
        self.machine.kept[keeper] = Some(Kept::Results { inputs, results: kept });
        Ok(results)
    }

    /// Calls a function of the CPU module. Its tensors are other ones, which may differ in whether they have a sign.
    pub(super) fn host_call(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        callee: FunctionId,
        operands: &[BufferId],
    ) -> Result<BufferIds> {
        let function = &self.program.functions[callee];
        let arguments = self.passed_as(operands, function, 0..function.parameters)?;
        let returned = self.call(callee, &arguments)?;
        let results = self.passed_as(&returned, frame.function, step.results.clone())?;
        self.machine.buffers.release_all(&returned);
        Ok(results)
    }

    /// New buffers for `slots` of `function`, with the bits of `sources`.
    fn passed_as(&mut self, sources: &[BufferId], function: &Function, slots: Range<Slot>) -> Result<BufferIds> {
        let buffers = &mut self.machine.buffers;
        let mut ids = BufferIds::new();
        for (&source, slot) in sources.iter().zip(slots) {
            let spec = &function.specs[slot];
            let id = buffers.allocate(self.ctx, function.values[slot], spec)?;
            let data = buffers.read(source, spec)?.bitcast(spec.dtype())?;
            buffers[id].data = data;
            ids.push(id);
        }
        Ok(ids)
    }

    pub(super) fn global(&mut self, frame: &Frame<'_>, step: &Step, keeper: usize) -> Result<BufferIds> {
        ensure!(step.results.len() == 1, "cannot give a tuple");
        let id = match self.machine.kept[keeper] {
            Some(Kept::Global(id)) => self.machine.buffers.hold(id),
            _ => {
                let id = self.zeros(frame, step.results.start)?;
                self.machine.kept[keeper] = Some(Kept::Global(self.machine.buffers.keep(id)));
                id
            }
        };
        self.check_stored(frame, step, &[id])?;
        Ok([id].into_iter().collect())
    }

    /// The operands are the dictionary and then the values.
    pub(super) fn set_entry(&mut self, key: Attribute, operands: &[BufferId]) -> BufferIds {
        self.machine.buffers.hold_all(&operands[1..]);
        let buffers = &mut self.machine.buffers;
        let mut entries = match std::mem::take(&mut buffers[operands[0]].contents) {
            Contents::Entries(entries) => entries,
            _ => Default::default(),
        };
        let replaced = entries.insert(key, operands[1..].to_vec());
        buffers[operands[0]].contents = Contents::Entries(entries);
        buffers.release_all(&replaced.unwrap_or_default());
        BufferIds::new()
    }

    pub(super) fn get_entry(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        key: Attribute,
        dict: BufferId,
    ) -> Result<BufferIds> {
        let found = match &self.machine.buffers[dict].contents {
            Contents::Entries(entries) => entries.get(&key),
            _ => None,
        };
        let Some(ids) = found.map(|ids| BufferIds::from_slice(ids)) else {
            bail!("reads the key {}, which has not been set", key.display(self.ctx))
        };
        self.check_stored(frame, step, &ids)?;
        self.machine.buffers.hold_all(&ids);
        Ok(ids)
    }

    fn check_stored(&self, frame: &Frame<'_>, step: &Step, ids: &[BufferId]) -> Result<()> {
        let expected = &frame.function.specs[step.results.clone()];
        ensure!(ids.len() == expected.len(), "has {} results, but {} values are stored", expected.len(), ids.len());
        for (&id, expected) in ids.iter().zip(expected) {
            let stored = self.machine.buffers.spec(id);
            let count = |shape: &[usize]| shape.iter().product::<usize>();
            let fits = count(stored.shape()) == count(expected.shape()) && stored.dtype() == expected.dtype();
            ensure!(fits, "has a result of type ({expected}), but the stored value is ({stored})");
        }
        Ok(())
    }

    fn zeros(&mut self, frame: &Frame<'_>, slot: Slot) -> Result<BufferId> {
        let spec = &frame.function.specs[slot];
        let id = self.machine.buffers.allocate(self.ctx, frame.function.values[slot], spec)?;
        if self.machine.mode == Mode::Real && spec.is_tensor() {
            self.machine.buffers[id].data = Tensor::zeros(spec.dtype(), spec.shape())?.into();
        }
        Ok(id)
    }

    /// As on a card, the captured ops do not run now, but what they leave behind is allocated.
    pub(super) fn capture(&mut self, frame: &mut Frame<'_>, step: &Step, window: &Arc<Window>) -> Result<BufferIds> {
        let id = self.zeros(frame, step.results.start)?;
        let inputs = self.resolve(frame, &window.inputs)?.to_vec();
        self.machine.buffers.hold_all(&inputs);
        let mut outputs = Vec::new();
        for &slot in &window.outputs {
            let output = self.zeros(frame, slot)?;
            frame.names[slot] = Name::Live(output);
            outputs.push(self.machine.buffers.hold(output));
        }
        for &(slot, op) in &window.deallocated {
            self.deallocate(frame, slot, op, false)?;
        }
        let trace = Trace { function: frame.id, window: window.clone(), inputs, outputs };
        self.machine.buffers[id].contents = Contents::Trace(Arc::new(trace));
        Ok([id].into_iter().collect())
    }

    pub(super) fn replay(&mut self, id: BufferId) -> Result<BufferIds> {
        let Contents::Trace(trace) = &self.machine.buffers[id].contents else {
            bail!("runs a trace that was never captured")
        };
        ensure!(self.depth < MAX_DEPTH, "is nested in more than the limit of {MAX_DEPTH} calls and traces");
        let trace = trace.clone();
        self.machine.buffers.hold_all(&trace.inputs);
        let mut frame =
            self.frame(trace.function, trace.window.inputs.iter().copied().zip(trace.inputs.iter().copied()));
        self.steps(&mut frame, &trace.window.steps)?;
        for (&slot, &output) in trace.window.outputs.iter().zip(&trace.outputs) {
            if let Name::Live(computed) = frame.names[slot] {
                self.copy(computed, output)?;
            }
        }
        self.leave(frame);
        Ok(BufferIds::new())
    }

    /// Allocates the slots once. Then it runs the capture function each time, which fills the slots and replays the
    /// trace just as the execute function would, since capturing costs nothing here.
    pub(super) fn traced(&mut self, traced: &Traced, operands: &[BufferId]) -> Result<BufferIds> {
        let &Traced { allocate, capture, ref on_device, keeper } = traced;
        let (inputs, semaphores) = operands[1..].split_at(on_device.len());
        let inputs_on =
            |device: bool| inputs.iter().zip(on_device).filter(move |(_, on)| **on == device).map(|(&id, _)| id);
        let slots = match &self.machine.kept[keeper] {
            Some(Kept::TraceSlots(slots)) => slots.clone(),
            _ => {
                let slots = self.allocate_slots(allocate, &inputs_on(true).collect::<Vec<_>>(), inputs)?;
                self.machine.kept[keeper] = Some(Kept::TraceSlots(slots.clone()));
                slots
            }
        };
        let slot_id = |slot: &TraceSlot| match *slot {
            TraceSlot::Input(index) => inputs[index],
            TraceSlot::Own(id) => id,
        };
        let slots: Vec<_> = slots.iter().map(|slot| self.machine.buffers.keep(slot_id(slot))).collect();
        for ((&input, &slot), &on_device) in inputs.iter().zip(&slots).zip(on_device) {
            if on_device && input != slot {
                self.copy(input, slot)?;
            }
        }
        let arguments: Vec<_> =
            inputs_on(false).chain(slots.iter().copied()).chain(semaphores.iter().copied()).collect();
        self.machine.buffers.hold_all(&arguments);
        let trace_ids = self.call(capture, &arguments)?;
        let results = BufferIds::from_slice(&slots[inputs.len()..]);
        self.machine.buffers.hold_all(&results);
        self.machine.buffers.release_all(&trace_ids);
        for id in slots {
            self.machine.buffers.stop_keeping(id);
        }
        Ok(results)
    }

    fn allocate_slots(
        &mut self,
        allocate: FunctionId,
        arguments: &[BufferId],
        inputs: &[BufferId],
    ) -> Result<Arc<[TraceSlot]>> {
        self.machine.buffers.hold_all(arguments);
        let returned = self.call(allocate, arguments)?;
        let buffers = &mut self.machine.buffers;
        let mut slots = Vec::with_capacity(returned.len());
        for (index, id) in returned.into_iter().enumerate() {
            let input =
                if inputs.get(index) == Some(&id) { Some(index) } else { inputs.iter().position(|&input| input == id) };
            slots.push(match input {
                Some(input) => TraceSlot::Input(input),
                None => TraceSlot::Own(buffers.keep(id)),
            });
            buffers.release(id);
        }
        Ok(slots.into())
    }

    fn copy(&mut self, from: BufferId, to: BufferId) -> Result<()> {
        let buffers = &mut self.machine.buffers;
        buffers[to].data = buffers.read(from, buffers.spec(to))?.into_owned();
        Ok(())
    }
}
