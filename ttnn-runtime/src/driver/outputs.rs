//! What a run gives, laid out as tensor files have it.

use super::{Plan, Port};
use crate::error::{Result, ensure};
use crate::mesh::MeshTensor;
use ttnn_tensor::compute::movement::concat;
use ttnn_tensor::tensor::Tensor;

impl Plan<'_> {
    /// The results of a run and the arguments that it updated, by name, to write to a file or to compare with one.
    ///
    /// On a mesh of several chips each has a leading axis with an entry for each chip, unless it is
    /// [aggregated](Port::is_aggregated).
    pub fn outputs(&self, arguments: &[MeshTensor], results: &[MeshTensor]) -> Result<Vec<(String, Tensor)>> {
        ensure!(!self.is_dry_run(), "a dry run has no outputs");
        ensure!(
            arguments.len() == self.arguments.len() && results.len() == self.results.len(),
            "these are not the arguments and the results of '{}'",
            self.name()
        );
        let mut outputs = Vec::new();
        for (port, tensor) in self.output_ports(arguments, results) {
            if let Some(tensor) = self.gather(tensor)? {
                let chips = if port.is_aggregated() { 1 } else { self.mesh().chips() };
                outputs.push((port.name().to_owned(), stack(&tensor, chips)?));
            }
        }
        Ok(outputs)
    }

    pub(crate) fn output_ports<'t>(
        &'t self,
        arguments: &'t [MeshTensor],
        results: &'t [MeshTensor],
    ) -> impl Iterator<Item = (&'t Port, &'t MeshTensor)> {
        let updated = self.arguments.iter().zip(arguments).filter(|(port, _)| port.is_updated());
        self.results.iter().zip(results).chain(updated)
    }

    /// Whether this process holds every chip.
    pub(crate) fn is_whole(&self) -> bool {
        self.machine.fabric().share().is_whole()
    }

    /// `tensor` with the shards of all chips. In a job of several processes, all call this and only the first gets it.
    pub(crate) fn gather(&self, tensor: &MeshTensor) -> Result<Option<MeshTensor>> {
        let (chips, share) = (self.mesh().chips(), self.machine.fabric().share());
        if self.is_whole() {
            return Ok(Some(tensor.clone()));
        }
        let fetched = share.fetch(tensor, &|chip| if chip == 0 { (0..chips).collect() } else { Vec::new() })?;
        if !share.local().contains(&0) {
            return Ok(None);
        }
        let shards = (0..chips).map(|chip| fetched.shard(chip).cloned()).collect::<Result<Vec<_>>>()?;
        MeshTensor::from_shards(shards).map(Some)
    }
}

/// The shards of the first `chips` chips along a new leading axis, or the one shard if there is one chip.
pub(crate) fn stack(tensor: &MeshTensor, chips: usize) -> Result<Tensor> {
    if chips == 1 {
        return tensor.held(0).cloned();
    }
    let entries = tensor.cast(tensor.dtype().before_encoding(), false)?.reshape(&[&[1], tensor.shape()].concat())?;
    concat(&(0..chips).map(|chip| entries.held(chip)).collect::<Result<Vec<_>>>()?, 0)
}
