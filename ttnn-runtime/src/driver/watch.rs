//! What a run does around each op: saves tensors, looks for NaN, and notes what an expectation will need.

use std::collections::HashSet;

use ttnn_ir::Operation;
use ttnn_tensor::compare::{coordinates, values};
use ttnn_tensor::files::Stack;

use super::Plan;
use super::expect::Ties;
use crate::error::{Error, ErrorKind, Result};
use crate::execute::{Event, Hook};
use crate::mesh::MeshTensor;

/// Which values stop a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Infinities pass, such as those of attention masks.
    AtNan,
    /// Every value that is not finite.
    AtNanOrInfinity,
}

/// A [`Hook`] that keeps the tensors of chosen ops, and can stop at the first NaN.
///
/// A result is named `step12.ttnn.softmax.result0`, and an operand that was updated `step13.ttnn.update_cache.operand0`.
#[derive(Default)]
pub struct Watch {
    ops: HashSet<Operation>,
    stop: Option<Stop>,
    saved: Vec<Saved>,
    /// The tensors that an expectation has values for, by name.
    pub(super) expected: HashSet<String>,
    pub(super) ties: Option<Ties>,
}

struct Saved {
    name: String,
    op: Operation,
    tensor: MeshTensor,
}

impl Watch {
    /// One that does nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps what these ops give.
    #[must_use]
    pub fn save(mut self, ops: impl IntoIterator<Item = Operation>) -> Self {
        self.ops.extend(ops);
        self
    }

    /// Fails at the first op that gives such a value.
    #[must_use]
    pub fn stop(mut self, stop: impl Into<Option<Stop>>) -> Self {
        self.stop = stop.into();
        self
    }

    /// Whether it has nothing to do, so that a run is quicker without it.
    pub fn is_idle(&self) -> bool {
        self.ops.is_empty() && self.stop.is_none() && self.expected.is_empty() && self.ties.is_none()
    }

    /// What the ops of [`Watch::save`] gave, by name, each with its op.
    pub fn saved(&self, plan: &Plan<'_>) -> Result<Vec<(String, Operation, Stack)>> {
        self.stacks(plan, |saved| self.ops.contains(&saved.op))
    }

    /// The tensors that an expectation asked for.
    pub(super) fn expected_stacks(&self, plan: &Plan<'_>) -> Result<Vec<(String, Stack)>> {
        let stacks = self.stacks(plan, |saved| self.expected.contains(&saved.name))?;
        Ok(stacks.into_iter().map(|(name, _, stack)| (name, stack)).collect())
    }

    fn stacks(&self, plan: &Plan<'_>, is_wanted: impl Fn(&Saved) -> bool) -> Result<Vec<(String, Operation, Stack)>> {
        let mut stacks = Vec::new();
        for saved in self.saved.iter().filter(|saved| is_wanted(saved)) {
            if let Some(stack) = plan.stack(&saved.tensor, plan.mesh().chips())? {
                stacks.push((saved.name.clone(), saved.op, stack));
            }
        }
        Ok(stacks)
    }
}

impl std::fmt::Debug for Watch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Watch").field("ops", &self.ops.len()).field("stop", &self.stop).finish_non_exhaustive()
    }
}

/// What an op gave: each result, and each operand that it updated.
pub(super) fn produced(event: &Event<'_>) -> Vec<(&'static str, usize, MeshTensor)> {
    let results = event.results().map(|(index, tensor)| ("result", index, tensor));
    results.chain(event.updated().map(|(index, tensor)| ("operand", index, tensor))).collect()
}

impl Hook for Watch {
    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        if let Some(ties) = &mut self.ties {
            ties.note(event);
        }
        let op = event.operation();
        if self.ops.contains(&op) || !self.expected.is_empty() {
            for (kind, index, tensor) in produced(event) {
                let name = format!("step{}.{}.{kind}{index}", event.step(), op.name(event.ctx()));
                if self.ops.contains(&op) || self.expected.contains(&name) {
                    self.saved.push(Saved { name, op, tensor });
                }
            }
        }
        self.stop.map_or(Ok(()), |stop| stop.check(event))
    }
}

impl Stop {
    fn check(self, event: &Event<'_>) -> Result<()> {
        for (kind, index, tensor) in produced(event) {
            let Some(found) = self.find(&tensor) else { continue };
            let mut message = format!("gives {found} of {kind} #{index}, in step {}", event.step());
            if kind == "result"
                && let Some((index, _)) = event.operands().find(|(_, operand)| self.find(operand).is_some())
            {
                message += &format!("; operand #{index} has such a value too");
            }
            return Err(Error::of(ErrorKind::NotFinite, message).with_figure("step", event.step() as f64));
        }
        Ok(())
    }

    /// The first such value and its place, in words.
    fn find(self, tensor: &MeshTensor) -> Option<String> {
        let stops = |value: f64| value.is_nan() || (self == Self::AtNanOrInfinity && value.is_infinite());
        tensor.distinct().iter().filter(|shard| shard.dtype().is_float()).find_map(|shard| {
            let (position, value) = values(shard).enumerate().find(|&(_, value)| stops(value))?;
            let holds = |&chip: &usize| tensor.shard(chip).is_some_and(|it| std::ptr::eq(it, shard));
            let chip = tensor.chips().and_then(|mut chips| chips.find(holds));
            let chip = chip.map_or(String::new(), |chip| format!(" on chip {chip}"));
            Some(format!("{value}{chip} at {:?}", coordinates(shard.shape(), position)))
        })
    }
}
