//! What a run gives, laid out as tensor files have it.

use ttnn_tensor::Tensor;
use ttnn_tensor::files::Stack;

use super::{Plan, Port};
use crate::error::{Result, ensure};
use crate::mesh::MeshTensor;

impl Plan<'_> {
    /// The results of a run and the arguments that it updated, by name, to write to a file or to compare with one.
    ///
    /// On a mesh of several chips each has a leading axis with an entry for each chip, unless it is
    /// [aggregated](Port::is_aggregated).
    pub fn outputs(&self, arguments: &[MeshTensor], results: &[MeshTensor]) -> Result<Vec<(String, Tensor)>> {
        let stacks = self.output_stacks(arguments, results)?;
        stacks.into_iter().map(|(name, stack)| Ok((name, stack.to_tensor()?))).collect()
    }

    /// As [`Plan::outputs`], without copying what the chips hold into one tensor.
    pub fn output_stacks(&self, arguments: &[MeshTensor], results: &[MeshTensor]) -> Result<Vec<(String, Stack)>> {
        ensure!(!self.is_dry_run(), "a dry run has no outputs");
        ensure!(
            arguments.len() == self.arguments.len() && results.len() == self.results.len(),
            "these are not the arguments and the results of '{}'",
            self.name()
        );
        let updated = self.arguments.iter().zip(arguments).filter(|(port, _)| port.is_updated());
        let mut outputs = Vec::new();
        for (port, tensor) in self.results.iter().zip(results).chain(updated) {
            if let Some(stack) = self.stack(tensor, self.chips_of(port))? {
                outputs.push((port.name().to_owned(), stack));
            }
        }
        Ok(outputs)
    }

    fn chips_of(&self, port: &Port) -> usize {
        if port.is_aggregated() { 1 } else { self.mesh().chips() }
    }

    /// Whether this process holds every chip.
    pub(crate) fn is_whole(&self) -> bool {
        self.machine.fabric().share().is_whole()
    }

    /// The shards of the first `chips` chips, along a new axis if there are several.
    ///
    /// In a job of several processes, all call this and only the first gets them.
    pub(super) fn stack(&self, tensor: &MeshTensor, chips: usize) -> Result<Option<Stack>> {
        let share = self.machine.fabric().share();
        let shards: Result<Vec<Tensor>> = if self.is_whole() {
            (0..chips).map(|chip| tensor.held(chip).cloned()).collect()
        } else {
            let fetched = share.fetch(tensor, &|chip| if chip == 0 { (0..chips).collect() } else { Vec::new() })?;
            if !share.local().contains(&0) {
                return Ok(None);
            }
            (0..chips).map(|chip| fetched.shard(chip).cloned()).collect()
        };
        stack(shards?).map(Some)
    }
}

impl MeshTensor {
    /// The shard of a lone chip, or those of the first `chips` along a new leading axis, as [`Plan::outputs`] has them.
    pub fn stacked(&self, chips: usize) -> Result<Tensor> {
        stack((0..chips).map(|chip| self.held(chip).cloned()).collect::<Result<_>>()?)?.to_tensor()
    }
}

/// One shard alone, or several along a new axis.
pub(super) fn stack(mut shards: Vec<Tensor>) -> Result<Stack> {
    if shards.len() == 1 { Ok(shards.remove(0).into()) } else { Stack::new(shards) }
}
