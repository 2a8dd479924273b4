//! The collectives that run over the links between chips.

use super::fabric::{ShardType, piece_extent};
use super::reduce::{Reduction, reduce};
use super::traffic::Phase;
use super::{Fabric, MeshTensor};
use crate::error::{Result, ensure};
use crate::target::memory::Paging;
use crate::target::{MeshAxis, Wiring};
use ttnn_tensor::compute::movement::{concat, narrow};
use ttnn_tensor::tensor::{DType, Shape, Tensor, resolve_axis};

/// What decides the traffic of a collective, and not its values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Route {
    /// Whether whole tiles are sent.
    pub tiled: bool,
    /// The topology that the op asks for.
    pub asked: Option<Wiring>,
}

impl Route {
    fn bytes(self, shape: &[usize], dtype: DType) -> u64 {
        Paging::interleaved(dtype, self.tiled).payload(shape)
    }
}

impl Fabric {
    pub(crate) fn all_gather(&self, input: &MeshTensor, dim: i64, axis: MeshAxis, route: Route) -> Result<MeshTensor> {
        let members = self.mesh.extent(axis)?;
        let dim = resolve_axis(dim, input.shape().len())?;
        let mut shape = Shape::from_slice(input.shape());
        shape[dim] = shape[dim].saturating_mul(members);
        let piece = route.bytes(input.shape(), input.dtype());
        self.count(axis, route, Phase::Gather, piece.saturating_mul(members as u64));
        self.combine_groups(input, (&shape, input.dtype()), axis, |shards| concat(shards, dim))
    }

    pub(crate) fn all_reduce(
        &self,
        input: &MeshTensor,
        reduction: Reduction,
        axis: MeshAxis,
        route: Route,
    ) -> Result<MeshTensor> {
        self.mesh.extent(axis)?;
        // Partial sums of block floats travel as bf16.
        let sent = if input.dtype().is_block_float() { DType::Bf16 } else { input.dtype() };
        for phase in [Phase::Scatter, Phase::Gather] {
            self.count(axis, route, phase, route.bytes(input.shape(), sent));
        }
        self.reduce_groups(input, reduction, axis)
    }

    pub(crate) fn reduce_scatter(
        &self,
        input: &MeshTensor,
        reduction: Reduction,
        dim: i64,
        axis: MeshAxis,
        route: Route,
    ) -> Result<MeshTensor> {
        let members = self.mesh.extent(axis)?;
        piece_extent(input.shape(), resolve_axis(dim, input.shape().len())?, members)?;
        let result = self.partition(&self.reduce_groups(input, reduction, axis)?, dim, Some(axis))?;
        let piece = route.bytes(result.shape(), result.dtype());
        self.count(axis, route, Phase::Scatter, piece.saturating_mul(members as u64));
        Ok(result)
    }

    /// Member k of each group keeps piece k of its own tensor. Without an axis, the whole mesh is the group.
    pub(crate) fn partition(&self, input: &MeshTensor, dim: i64, axis: Option<MeshAxis>) -> Result<MeshTensor> {
        let members = axis.map_or(Ok(self.mesh.chips()), |axis| self.mesh.extent(axis))?;
        let dim = resolve_axis(dim, input.shape().len())?;
        let mut shape = Shape::from_slice(input.shape());
        shape[dim] = piece_extent(&shape, dim, members)?;
        let position = |chip| axis.map_or(chip, |axis| self.mesh.position(chip, axis));
        self.tabulate(
            (&shape, input.dtype()),
            |chip| (input.shard(chip).map(std::ptr::from_ref), position(chip)),
            |chip| narrow(input.held(chip)?, dim, position(chip) * shape[dim]..(position(chip) + 1) * shape[dim]),
        )
    }

    /// For each pair, the second chip gets the shard of the first. Other chips get `rest`, or else zeros.
    pub(crate) fn send(
        &self,
        input: &MeshTensor,
        pairs: &[(usize, usize)],
        rest: Option<&MeshTensor>,
        route: Route,
    ) -> Result<MeshTensor> {
        let shape = input.shape();
        let dtype = input.dtype();
        let rings = [0, 1].map(|axis| self.mesh.is_ring(MeshAxis(axis), route.asked));
        let mut senders = vec![None; self.mesh.chips()];
        for &(from, to) in pairs {
            ensure!(senders[to].replace(from).is_none(), "chip {to} is the target of two pairs");
            self.traffic().message(&self.mesh, from, to, rings, route.bytes(shape, dtype));
        }
        let fetched = self.share.fetch(input, &|chip| senders[chip].into_iter().collect())?;
        let source = |chip: usize| match senders[chip] {
            Some(from) => Some(fetched.shard(from)),
            None => rest.map(|rest| rest.held(chip)),
        };
        self.tabulate(
            (shape, dtype),
            |chip| source(chip).and_then(Result::ok).map(std::ptr::from_ref),
            |chip| source(chip).map_or_else(|| Tensor::zeros(dtype, shape), Result::<&Tensor>::cloned),
        )
    }

    fn reduce_groups(&self, input: &MeshTensor, reduction: Reduction, axis: MeshAxis) -> Result<MeshTensor> {
        self.combine_groups(input, (input.shape(), input.dtype()), axis, |shards| reduce(shards, reduction))
    }

    fn combine_groups(
        &self,
        input: &MeshTensor,
        result: ShardType<'_>,
        axis: MeshAxis,
        combine: impl Fn(&[&Tensor]) -> Result<Tensor> + Sync,
    ) -> Result<MeshTensor> {
        self.combine(input, result, &self.mesh.groups(axis), |chip| self.mesh.group_of(chip, axis), combine)
    }

    fn count(&self, axis: MeshAxis, route: Route, phase: Phase, whole: u64) {
        self.traffic().phase(&self.mesh, axis, self.mesh.is_ring(axis, route.asked), phase, whole);
    }
}
