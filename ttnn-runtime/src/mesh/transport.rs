//! Moving shards between the processes that share a mesh.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::MeshTensor;
use crate::error::{Result, ensure};
use ttnn_tensor::tensor::Tensor;

/// The processes of a job, each of which runs the same program on its own block of chips.
pub(crate) trait Transport: Send + Sync {
    /// This process.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn ranks(&self) -> usize;

    /// Sends and receives at once, and returns when all is done. Messages between two ranks keep their order.
    fn exchange(&self, sends: &[(usize, &[u8])], receives: &mut [(usize, &mut [u8])]) -> Result<()>;
}

/// The chips that this process holds, and the way to the others.
#[derive(Clone)]
pub(crate) struct Share {
    chips: usize,
    local: Range<usize>,
    transport: Option<Arc<dyn Transport>>,
}

impl Share {
    pub(crate) fn new(chips: usize, transport: Option<Arc<dyn Transport>>) -> Result<Self> {
        let Some(transport) = transport.filter(|transport| transport.ranks() > 1) else {
            return Ok(Self { chips, local: 0..chips, transport: None });
        };
        let ranks = transport.ranks();
        ensure!(ranks <= chips, "there are {ranks} ranks, but the mesh has only {chips} chips to share among them");
        Ok(Self { chips, local: block(chips, transport.rank(), ranks), transport: Some(transport) })
    }

    /// A dry run holds no chip.
    pub(crate) fn none(chips: usize) -> Self {
        Self { chips, local: 0..0, transport: None }
    }

    pub(crate) fn local(&self) -> Range<usize> {
        self.local.clone()
    }

    /// Whether `tensor` has a shard for each local chip, and for no other.
    pub(crate) fn is_covered_by(&self, tensor: &MeshTensor) -> bool {
        self.local.is_empty() || tensor.chips().map_or(!tensor.distinct().is_empty(), |chips| chips == self.local)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.local.len() == self.chips
    }

    /// Brings here the shards of `tensor` that local chips read. Chip `c` reads those of `sources(c)`.
    ///
    /// Every rank has to call this with the same `sources`, from which each works out what to send.
    pub(crate) fn fetch<'a>(
        &self,
        tensor: &'a MeshTensor,
        sources: &dyn Fn(usize) -> Vec<usize>,
    ) -> Result<Fetched<'a>> {
        self.fetch_for_blocks(tensor, &|block| block.flat_map(sources).collect())
    }

    /// As [`Share::fetch`], where a block of chips together reads the shards of `sources(block)`.
    pub(super) fn fetch_for_blocks<'a>(
        &self,
        tensor: &'a MeshTensor,
        sources: &dyn Fn(Range<usize>) -> Vec<usize>,
    ) -> Result<Fetched<'a>> {
        let mut remote = BTreeMap::new();
        let Some(transport) = &self.transport else { return Ok(Fetched { tensor, remote }) };
        let blocks: Vec<_> = (0..transport.ranks()).map(|rank| block(self.chips, rank, transport.ranks())).collect();
        let mut sends = Vec::new();
        for (rank, block) in blocks.iter().enumerate() {
            let mut wanted = sources(block.clone());
            wanted.retain(|chip| !block.contains(chip));
            wanted.sort_unstable();
            wanted.dedup();
            for chip in wanted {
                if rank == transport.rank() {
                    remote.insert(chip, Tensor::for_overwrite(tensor.dtype(), tensor.shape())?);
                } else if self.local.contains(&chip) {
                    sends.push((rank, tensor.held(chip)?.bytes()));
                }
            }
        }
        let owner = |chip: usize| blocks.partition_point(|block| block.end <= chip);
        let receives = remote.iter_mut().map(|(&chip, shard)| Ok((owner(chip), shard.bytes_mut()?)));
        transport.exchange(&sends, &mut receives.collect::<Result<Vec<_>>>()?)?;
        Ok(Fetched { tensor, remote })
    }
}

/// Consecutive chips, in blocks that differ in size by at most one.
fn block(chips: usize, rank: usize, ranks: usize) -> Range<usize> {
    chips * rank / ranks..chips * (rank + 1) / ranks
}

/// A tensor's local shards, and those that came from other ranks.
pub(crate) struct Fetched<'a> {
    tensor: &'a MeshTensor,
    remote: BTreeMap<usize, Tensor>,
}

impl Fetched<'_> {
    pub(crate) fn shard(&self, chip: usize) -> Result<&Tensor> {
        self.remote.get(&chip).map_or_else(|| self.tensor.held(chip), Ok)
    }
}
