//! Collectives in which the data decides what goes where.

use ttnn_tensor::Tensor;

use super::fabric::ShardType;
use super::{Fabric, MeshTensor, Route};
use crate::error::Result;
use crate::target::MeshAxis;

impl Fabric {
    /// Gives each chip `compute(chip, members)`, where each member of its group comes with its shards of `inputs`.
    ///
    /// A dry run has no data, so each chip counts as sending `bytes_per_pair` to each of the others.
    pub(crate) fn exchange<const N: usize>(
        &self,
        inputs: [&MeshTensor; N],
        result: ShardType<'_>,
        axis: MeshAxis,
        route: Route,
        bytes_per_pair: u64,
        compute: impl Fn(usize, &[(usize, [&Tensor; N])]) -> Result<Tensor> + Sync,
    ) -> Result<MeshTensor> {
        self.mesh.extent(axis)?;
        let groups = self.mesh.groups(axis);
        let group = |chip: usize| &groups[self.mesh.group_of(chip, axis)];
        let rings = [0, 1].map(|axis| self.mesh.is_ring(MeshAxis(axis), route.asked));
        for from in 0..self.mesh.chips() {
            for &to in group(from) {
                self.traffic().message(&self.mesh, from, to, rings, bytes_per_pair);
            }
        }
        let mut fetched = Vec::new();
        for input in inputs {
            fetched.push(self.share.fetch(input, &|chip| group(chip).clone())?);
        }
        self.tabulate(
            result,
            |chip| chip,
            |chip| {
                let mut members = Vec::new();
                for &member in group(chip) {
                    let shards = fetched.iter().map(|input| input.shard(member)).collect::<Result<Vec<_>>>()?;
                    members.push((member, std::array::from_fn(|index| shards[index])));
                }
                compute(chip, &members)
            },
        )
    }
}
