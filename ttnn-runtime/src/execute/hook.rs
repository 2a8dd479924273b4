//! Watching a run from outside, op by op.

use std::fmt;

use ttnn_ir::{Context, Operation};

use super::buffers::Buffers;
use super::frames::{Frame, Name};
use crate::error::Result;
use crate::lower::{Action, Slot, Step};
use crate::mesh::MeshTensor;

/// Called around each op by [`Plan::run_with`](crate::Plan::run_with). An error stops the run, at that op.
///
/// The ops inside a call or a trace come between the `before` and the `after` of the op that runs them.
pub trait Hook: Send {
    /// Called before the op runs.
    fn before(&mut self, _event: &Event<'_>) -> Result<()> {
        Ok(())
    }

    /// Called when the op has succeeded.
    fn after(&mut self, _event: &Event<'_>) -> Result<()> {
        Ok(())
    }
}

/// An op and its tensors, as a [`Hook`] sees them. In a dry run the tensors have no shards.
pub struct Event<'a> {
    pub(super) ctx: &'a Context,
    pub(super) number: usize,
    pub(super) step: &'a Step,
    pub(super) frame: &'a Frame<'a>,
    pub(super) buffers: &'a Buffers,
}

impl<'a> Event<'a> {
    /// The context that holds the program.
    pub fn ctx(&self) -> &'a Context {
        self.ctx
    }

    /// The op.
    pub fn operation(&self) -> Operation {
        self.step.op
    }

    /// How many ops started before this one in this run.
    pub fn step(&self) -> usize {
        self.number
    }

    /// The operands that are tensors and are not deallocated, each with its index.
    pub fn operands(&self) -> impl Iterator<Item = (usize, MeshTensor)> + '_ {
        self.tensors(self.step.operands.iter().copied().enumerate())
    }

    /// Those of the [`operands`](Self::operands) that the op updates in place.
    pub fn updated(&self) -> impl Iterator<Item = (usize, MeshTensor)> + '_ {
        let writes = if let Action::Kernel(call) = &self.step.action { &call.writes[..] } else { &[] };
        self.tensors(writes.iter().map(|&index| (index, self.step.operands[index])))
    }

    /// The results that are tensors, each with its index. There are none before the op has run.
    pub fn results(&self) -> impl Iterator<Item = (usize, MeshTensor)> + '_ {
        self.tensors(self.step.results.clone().enumerate())
    }

    fn tensors(&self, slots: impl Iterator<Item = (usize, Slot)>) -> impl Iterator<Item = (usize, MeshTensor)> {
        slots.filter_map(|(index, slot)| {
            let spec = &self.frame.function.specs[slot];
            let Name::Live(id) = self.frame.names[slot] else { return None };
            if !spec.is_tensor() || self.buffers.freed_by(id).is_some() {
                return None;
            }
            Some((index, self.buffers.read(id, spec).ok()?.into_owned()))
        })
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event('{}' at step {})", self.step.op.name(self.ctx), self.number)
    }
}
