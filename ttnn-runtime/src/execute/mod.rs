//! The executor: walks the steps of a [`Program`], and keeps names, buffers and figures right.
//!
//! A dry run takes the same path as a real one. It holds no chip, so its tensors have no shards.

mod buffers;
mod calls;
mod card;
mod frames;
mod hook;
mod interrupt;
mod invoke;
mod kernel;
mod profile;

use std::time::Instant;

use smallvec::SmallVec;
use ttnn_ir::Context;

use self::buffers::{BufferId, Buffers, Overflow};
use self::calls::Kept;
pub(crate) use self::card::CardRules;
use self::card::Said;
use self::frames::{Frame, Name};
pub use self::hook::{Event, Hook};
pub use self::interrupt::Interrupt;
pub use self::profile::{BufferRecord, Failure, Peak, Profile, Purpose, StepRecord};
use crate::error::Locate;
use crate::error::Result;
use crate::lower::{Action, Program, Slot, Step};
use crate::mesh::Fabric;
use crate::mesh::MeshTensor;
use crate::model::Draws;
use ttnn_tensor::tensor::{DType, Tensor};

/// Which kernels are called.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Real,
    /// Those that see the whole mesh.
    Dry,
    /// A dry run that nobody asked for, so only the built-in ones of those.
    Rehearsal,
}

/// The state of the mesh, which lasts from run to run.
pub(crate) struct Machine {
    fabric: Fabric,
    mode: Mode,
    rules: CardRules,
    /// By the id of each step's card call.
    said: Vec<Said>,
    draws: Draws,
    record: bool,
    buffers: Buffers,
    kept: Vec<Option<Kept>>,
    /// What a kernel sees of an operand that is no tensor.
    empty: Tensor,
    profile: Profile,
    has_run: bool,
    pub interrupt: Interrupt,
}

/// What a run that succeeded gives.
pub(crate) struct Finished {
    /// For each value that the entry returns.
    pub results: Vec<MeshTensor>,
    /// For each of those, whether it is one tensor for the whole mesh.
    pub aggregated: Vec<bool>,
    /// For each argument, whether it was written.
    pub updated: Vec<bool>,
    /// A lower bound on the host memory that the run needs beyond its arguments.
    pub host_peak: u64,
}

type BufferIds = SmallVec<[BufferId; 4]>;

/// One run.
struct Execution<'a, 'h> {
    ctx: &'a Context,
    program: &'a Program,
    machine: &'a mut Machine,
    hook: Option<&'a mut (dyn Hook + 'h)>,
    started: Instant,
    depth: usize,
}

impl Machine {
    pub(crate) fn new(
        program: &Program,
        fabric: Fabric,
        mode: Mode,
        rules: CardRules,
        seed: u64,
        record: bool,
    ) -> Result<Self> {
        Ok(Self {
            buffers: Buffers::new(fabric.mesh().chip(), rules),
            said: vec![Said::default(); program.card_calls],
            kept: (0..program.keepers).map(|_| None).collect(),
            empty: Tensor::zeros(DType::U8, &[0])?,
            profile: Profile::default(),
            has_run: false,
            interrupt: Interrupt::new(),
            fabric,
            mode,
            rules,
            draws: Draws::new(seed),
            record,
        })
    }

    pub(crate) fn fabric(&self) -> &Fabric {
        &self.fabric
    }

    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    #[cfg(feature = "report")]
    pub(crate) fn is_recording(&self) -> bool {
        self.record
    }

    pub(crate) fn into_profile(self) -> Profile {
        self.profile
    }

    pub(crate) fn has_run(&self) -> bool {
        self.has_run
    }

    /// Runs the entry function. `arguments` are its tensors, or nothing in a dry run, and are updated in place.
    pub(crate) fn run(
        &mut self,
        ctx: &Context,
        program: &Program,
        arguments: &mut [MeshTensor],
        hook: Option<&mut dyn Hook>,
    ) -> Result<Finished> {
        self.has_run = true;
        self.profile = Profile::default();
        self.said.fill(Said::default());
        self.fabric.traffic().clear();
        self.buffers.begin_run(self.record);
        let started = Instant::now();
        let mut borrowed = Vec::new();
        let mut execution = Execution { ctx, program, machine: self, hook, started, depth: 0 };
        let mut outcome = execution.entry(arguments, &mut borrowed);
        if let Some(Overflow { step, error }) = execution.machine.buffers.overflow.take() {
            execution.warn(step, error);
            self.profile.has_overflowed = true;
        }
        for (index, id) in borrowed.into_iter().enumerate() {
            let spec = self.buffers.spec(id).clone();
            let data = self.buffers.return_argument(id);
            if let Some(argument) = arguments.get_mut(index) {
                *argument = if data.shape() == spec.shape() { data } else { data.reshape(spec.shape())? };
            }
        }
        self.profile.duration = started.elapsed();
        self.profile.peaks = self.buffers.peaks;
        self.profile.links = self.fabric.traffic().links(self.fabric.mesh());
        self.profile.link_shares = self.fabric.traffic().shares();
        self.profile.buffers = self.buffers.records.take().unwrap_or_default();
        if let Err(error) = &mut outcome {
            let step = self.buffers.step;
            let request = self.buffers.refused.take();
            self.profile.failure = Some(Failure { error: error.clone(), step, request });
            // The frames that were left still hold buffers, so the next run starts from nothing.
            self.buffers = Buffers::new(self.fabric.mesh().chip(), self.rules);
            self.kept.fill_with(|| None);
        }
        outcome
    }
}

impl<'a> Execution<'a, '_> {
    fn entry(&mut self, arguments: &mut [MeshTensor], borrowed: &mut Vec<BufferId>) -> Result<Finished> {
        self.check_arguments()?;
        let ctx = self.ctx;
        let function = &self.program.functions[self.program.entry()];
        let buffers = &mut self.machine.buffers;
        let mut parameters = Vec::with_capacity(function.parameters);
        for (spec, &value) in function.parameter_specs().zip(&function.values) {
            let id = buffers.allocate(ctx, value, spec).map_err(|error| error.at(ctx, function.op))?;
            if spec.is_tensor() {
                let data = arguments.get_mut(borrowed.len()).unwrap_or(&mut buffers[id].data);
                let data = std::mem::take(data);
                buffers.borrow_argument(id, data);
                borrowed.push(id);
            }
            parameters.push(id);
        }
        let returned = self.call(self.program.entry(), &parameters)?;
        let buffers = &mut self.machine.buffers;
        buffers.step = None;
        let results = returned.iter().zip(function.return_specs());
        let finished = Finished {
            results: results.map(|(&id, spec)| Ok(buffers.read(id, spec)?.into_owned())).collect::<Result<_>>()?,
            aggregated: returned.iter().map(|&id| buffers[id].aggregated).collect(),
            updated: borrowed.iter().map(|&id| buffers[id].written).collect(),
            host_peak: buffers.host_peak,
        };
        buffers.release_all(&returned);
        Ok(finished)
    }

    fn steps(&mut self, frame: &mut Frame<'a>, steps: &[Step]) -> Result<()> {
        let caller = self.machine.buffers.step;
        self.depth += 1;
        for step in steps {
            self.machine.interrupt.check().map_err(|error| error.at(self.ctx, step.op))?;
            let number = self.machine.profile.step_count;
            self.machine.profile.step_count += 1;
            self.machine.buffers.step = Some((number, step.op));
            let is_watched = self.machine.record || self.hook.is_some();
            let outcome = if is_watched { self.watched_step(frame, step, number) } else { self.step(frame, step) };
            outcome.map_err(|error| error.at(self.ctx, step.op))?;
            self.forget(frame, &step.last_uses);
        }
        self.depth -= 1;
        self.machine.buffers.step = caller;
        Ok(())
    }

    fn watched_step(&mut self, frame: &mut Frame<'a>, step: &Step, number: usize) -> Result<()> {
        let ctx = self.ctx;
        if let Some(hook) = &mut self.hook {
            hook.before(&Event { ctx, number, step, frame, buffers: &self.machine.buffers })?;
        }
        if self.machine.record {
            self.recorded_step(frame, step, number)?;
        } else {
            self.step(frame, step)?;
        }
        match &mut self.hook {
            Some(hook) => hook.after(&Event { ctx, number, step, frame, buffers: &self.machine.buffers }),
            None => Ok(()),
        }
    }

    fn recorded_step(&mut self, frame: &mut Frame<'a>, step: &Step, number: usize) -> Result<()> {
        let tensor = |slot: Slot| Some(&frame.function.specs[slot]).filter(|spec| spec.is_tensor()).cloned();
        let sent_before = self.machine.fabric.traffic().total();
        self.machine.profile.steps.push(StepRecord {
            op: step.op,
            depth: self.depth - 1,
            operands: step.operands.iter().copied().filter_map(tensor).collect(),
            results: step.results.clone().filter_map(tensor).collect(),
            start: self.started.elapsed(),
            duration: Default::default(),
            link_bytes: 0,
            cost: Default::default(),
            is_unchecked: false,
            usage: Default::default(),
            peak_usage: Default::default(),
        });
        self.machine.fabric.traffic().charge_to(number, step.op);
        let fullest_before = std::mem::take(&mut self.machine.buffers.fullest);
        let outcome = self.step(frame, step);
        let record = &mut self.machine.profile.steps[number];
        record.duration = self.started.elapsed() - record.start;
        record.link_bytes = self.machine.fabric.traffic().total() - sent_before;
        record.usage = *self.machine.buffers.usage();
        self.machine.buffers.raise_fullest(record.usage);
        record.peak_usage = self.machine.buffers.fullest;
        // The call that this step is in goes on from the higher of the two.
        self.machine.buffers.raise_fullest(fullest_before);
        outcome
    }

    fn step(&mut self, frame: &mut Frame<'a>, step: &Step) -> Result<()> {
        if let Action::Deallocate { force } = step.action {
            return self.deallocate(frame, step.operands[0], step.op, force);
        }
        let operands = self.resolve(frame, &step.operands)?;
        let results = match &step.action {
            Action::Kernel(call) => self.kernel(frame, step, call, &operands)?,
            Action::Alias(sources) => self.on_card(frame, step, &operands, |this| {
                Ok(sources.iter().map(|&index| this.machine.buffers.hold(operands[index])).collect())
            })?,
            &Action::Call(callee) => self.call_lending(frame, &step.operands, callee, &operands)?,
            &Action::HostCall(callee) => self.host_call(frame, step, callee, &operands)?,
            &Action::Cached { callee, keeper } => self.cached(frame, step, callee, keeper, &operands)?,
            &Action::Global { keeper } => self.global(frame, step, keeper)?,
            &Action::SetEntry { key } => self.set_entry(key, &operands),
            &Action::GetEntry { key } => self.get_entry(frame, step, key, operands[0])?,
            Action::Capture(window) => self.capture(frame, step, window)?,
            Action::Replay => self.replay(operands[1])?,
            Action::Traced(traced) => self.traced(traced, &operands)?,
            Action::Deallocate { .. } => BufferIds::new(),
        };
        for (slot, id) in step.results.clone().zip(results) {
            frame.names[slot] = Name::Live(id);
        }
        Ok(())
    }
}
