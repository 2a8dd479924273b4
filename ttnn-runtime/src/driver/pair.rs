//! Two loaded programs that are held against each other.

use ttnn_ir::Diagnostic;

use super::{Inputs, Limits, LoadedProgram, Plan, Planner};
use crate::divergence::Divergence;
use crate::error::{Error, Result};
use crate::execute::Interrupt;

/// A program and its reference, each with its plan. Errors quote the file that they are about.
#[derive(Debug)]
pub struct Pair<'a> {
    reference: &'a LoadedProgram,
    program: &'a LoadedProgram,
    theirs: Plan<'a>,
    ours: Plan<'a>,
}

impl<'a> Pair<'a> {
    /// Plans both, each with its planner. The reference gets the program's mesh, since a source may leave that to the
    /// compiler's options.
    pub fn plan(
        (reference, theirs): (&'a LoadedProgram, Planner<'a, '_>),
        (program, ours): (&'a LoadedProgram, Planner<'a, '_>),
    ) -> Result<Self> {
        let ours = ours.plan().map_err(|error| program.locate(error))?;
        let mesh = [ours.mesh().rows(), ours.mesh().columns()];
        let theirs = if ours.is_dry_run() { theirs } else { theirs.mesh(mesh) };
        let theirs = theirs.plan().map_err(|error| reference.locate(error))?;
        Ok(Self { reference, program, theirs, ours })
    }

    /// The plan of the program, which tells what a card would make of it.
    pub fn plan_of_program(&self) -> &Plan<'a> {
        &self.ours
    }

    /// As [`Plan::set_interrupt`], for both.
    pub fn set_interrupt(&mut self, interrupt: Interrupt) {
        self.theirs.set_interrupt(interrupt.clone());
        self.ours.set_interrupt(interrupt);
    }

    /// As [`Plan::compare`], with each op's line quoted. `warn` is told of the inputs before the runs start.
    pub fn compare(self, inputs: &Inputs, limits: Limits, mut warn: impl FnMut(Diagnostic)) -> Result<Divergence> {
        let Self { reference, program, theirs, mut ours } = self;
        let arguments = inputs.read(&ours).map_err(|error| program.locate(error))?;
        for warning in arguments.warnings {
            warn(warning);
        }
        let outcome = ours.compare(theirs, arguments.tensors, limits);
        let mut divergence = outcome.map_err(|error| locate_in_either(reference, program, error))?;
        divergence.quote(reference, program);
        Ok(divergence)
    }

    /// The figures of the dry runs of the reference and of the program.
    #[cfg(feature = "cli")]
    pub(crate) fn censuses(mut self) -> Result<[super::Census; 2]> {
        let theirs = super::Census::take(&mut self.theirs).map_err(|error| self.reference.locate(error))?;
        let ours = super::Census::take(&mut self.ours).map_err(|error| self.program.locate(error))?;
        Ok([theirs, ours])
    }
}

fn locate_in_either(reference: &LoadedProgram, program: &LoadedProgram, error: Error) -> Error {
    match error.position() {
        Some(position) if position.file == reference.name() => reference.locate(error),
        _ => program.locate(error),
    }
}
