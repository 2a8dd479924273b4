//! Repeats what an op's card rule did, on the memory of the run.

use smallvec::SmallVec;
use ttnn_ir::{Diagnostic, Operation};

use super::buffers::BufferId;
use super::frames::Frame;
use super::profile::Purpose;
use super::{BufferIds, Execution};
use crate::error::{Error, Locate, Result};
use crate::lower::{Action, CardCall, Step, StepDemand};
use crate::model::{Demand, Request};
use crate::target::TensorSpec;

/// What becomes of the things that only a card would object to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CardRules {
    /// They end the run.
    Enforced,
    /// They are warnings. A tensor that does not fit is then left out of the figures.
    Advisory,
    /// Rules are not applied, and only the program's own tensors have to fit.
    Ignored,
}

/// What has been said of one op in this run.
#[derive(Clone, Copy, Default)]
pub(super) struct Said {
    is_listed_unchecked: bool,
    has_warned: bool,
}

impl Execution<'_, '_> {
    /// Does what the step does to a card. At the right moment of that, `results` gives the step's results.
    pub(super) fn on_card(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        operands: &[BufferId],
        results: impl Fn(&mut Self) -> Result<BufferIds>,
    ) -> Result<BufferIds> {
        let call = match &step.card {
            Some(call) if self.machine.rules != CardRules::Ignored => call,
            _ => return results(self),
        };
        let adapted;
        let demand = match &call.demand {
            StepDemand::Fixed(demand) => demand,
            StepDemand::ByFreeL1(adaptive) => {
                adapted = adaptive.demand(self.ctx, self.machine.fabric.mesh(), self.machine.buffers.free_l1());
                &*adapted
            }
        };
        self.count(step.op, call, demand);

        // Memory that is no value's is recorded under the op's first.
        let slot = step.results.clone().chain(step.operands.iter().copied()).next().expect("the op has a tensor");
        let value = frame.function.values[slot];
        let ctx = self.ctx;
        let mut given = BufferIds::new();
        let mut temporaries = SmallVec::<[Option<BufferId>; 8]>::new();
        for request in &demand.requests {
            let buffers = &mut self.machine.buffers;
            match request {
                Request::Results => given = results(self)?,
                Request::Allocate(spec) => {
                    temporaries.push(Some(buffers.allocate_for(Purpose::Temporary, ctx, value, spec)?));
                }
                &Request::Free(index) => {
                    if let Some(id) = temporaries[index].take() {
                        buffers.release(id);
                    }
                }
                Request::FreeInput => {
                    if let Action::Kernel(kernel) = &step.action
                        && let Some(operand) = kernel.frees
                    {
                        buffers.free_early(operands[operand]);
                    }
                }
                Request::Keep(key, spec) => {
                    if buffers.program_cache.insert(*key) {
                        buffers.allocate_for(Purpose::ProgramCache, ctx, value, spec)?;
                    }
                }
                &Request::Run(bytes) => {
                    if let Err(error) = buffers.ensure_circular_buffers_fit(ctx, bytes) {
                        self.object(call, error)?;
                    }
                }
                Request::Refuse(error) => self.object(call, error.clone())?,
            }
        }
        for id in temporaries.into_iter().flatten() {
            self.machine.buffers.release(id);
        }
        Ok(given)
    }

    fn count(&mut self, op: Operation, call: &CardCall, demand: &Demand) {
        let machine = &mut *self.machine;
        let step = machine.buffers.step;
        machine.profile.add_cost(step, &demand.cost, demand.is_unchecked);
        if demand.is_unchecked && !std::mem::replace(&mut machine.said[call.id].is_listed_unchecked, true) {
            machine.profile.unchecked_ops.push(op);
        }
    }

    /// Fails with `error`, or warns of it once for each op.
    #[cold]
    fn object(&mut self, call: &CardCall, error: Error) -> Result<()> {
        if self.machine.rules == CardRules::Enforced {
            return Err(error);
        }
        if !std::mem::replace(&mut self.machine.said[call.id].has_warned, true) {
            self.warn(self.machine.buffers.step, error);
        }
        Ok(())
    }

    /// Refuses a function whose arguments no card could hold in their layouts.
    pub(super) fn check_arguments(&mut self) -> Result<()> {
        let function = &self.program.functions[self.program.entry()];
        let check = |(index, spec): (usize, &TensorSpec)| {
            let error = spec.ensure_placeable().err()?;
            Some(error.context(format_args!("has its argument #{index} refused on a card")))
        };
        let Some(error) = function.parameter_specs().enumerate().find_map(check) else { return Ok(()) };
        match self.machine.rules {
            CardRules::Enforced => return Err(error.at(self.ctx, function.op)),
            CardRules::Advisory => self.warn(None, error),
            CardRules::Ignored => {}
        }
        Ok(())
    }

    /// Without a step, the warning is about the entry function.
    pub(super) fn warn(&mut self, step: Option<(usize, Operation)>, error: Error) {
        let op = step.map_or(self.program.functions[self.program.entry()].op, |(_, op)| op);
        self.machine.profile.warning_steps.push(step.map(|(number, _)| number));
        let warning = error.map_diagnostic(|diagnostic| Diagnostic::warning(diagnostic.message()));
        self.machine.profile.warnings.push(warning.at(self.ctx, op));
    }
}
