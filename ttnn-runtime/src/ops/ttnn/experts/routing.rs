//! Moving tokens and outputs between the chips of a group.

use ttnn_tensor::compute::experts::{
    Assignments, Choices, Mapping, Outputs, Placement, Sender, combine, dispatch, local_scores, sparsity,
};
use ttnn_tensor::tensor::{Dims, element_count, rows_and_columns};
use ttnn_tensor::{DType, Tensor};

use crate::error::{Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::model::{OpTypes, Run};
use crate::target::{Mesh, MeshAxis, TensorSpec};

/// The chips along one axis, which exchange their tokens.
pub(in crate::ops) struct Group {
    axis: MeshAxis,
    pub(super) size: usize,
    mapping: Mapping,
    /// The chips of the whole mesh.
    chips: usize,
}

impl Group {
    pub(super) fn new(axis: u32, mapping: Mapping, mesh: &Mesh) -> Result<Self> {
        let axis = MeshAxis(axis);
        Ok(Self { axis, size: mesh.extent(axis)?, mapping, chips: mesh.chips() })
    }

    pub(in crate::ops) fn of_size(axis: i64, size: i64, mapping: Mapping, types: &OpTypes<'_>) -> Result<Self> {
        let Ok(axis) = u32::try_from(axis) else { bail!("has the 'cluster_axis' {axis}, which no mesh has") };
        let group = Self::new(axis, mapping, types.mesh())?;
        ensure!(
            size == group.size as i64,
            "has a 'num_devices' of {size}, but axis {axis} of the {} mesh has {} chips",
            types.mesh(),
            group.size
        );
        Ok(group)
    }

    /// Sends `tokens` to their experts, and gathers each of `metadata`, the first of which has the expert indices.
    pub(in crate::ops) fn dispatch(
        &self,
        tokens: &MeshTensor,
        metadata: &[&MeshTensor],
        mapping: &MeshTensor,
        run: &Run<'_>,
    ) -> Result<Vec<MeshTensor>> {
        let indices = metadata[0];
        let (_, slots) = rows_and_columns(indices.shape());
        // A token goes to as many chips as it has experts, and to each at most once.
        let bytes = self.share_of(tokens.shape(), tokens.dtype()).saturating_mul(slots.min(self.size) as u64);
        let result = (run.shape(), run.dtype());
        let inputs = [tokens, indices, mapping];
        let dispatched = run.fabric().exchange(inputs, result, self.axis, run.route(), bytes, |chip, members| {
            let mut senders = Vec::new();
            for &(chip, [tokens, indices, mapping]) in members {
                let placement = Placement::new(self.mapping, mapping, self.chips)?;
                senders.push(Sender { chip, tokens, choices: Choices::new(indices)?, placement });
            }
            dispatch(chip, &senders)?.reshape(run.shape())
        })?;
        let mut results = vec![dispatched];
        for (own, spec) in metadata.iter().zip(&run.results()[1..]) {
            results.push(run.all_gather(own, 0, self.axis)?.reshape(spec.shape())?);
        }
        Ok(results)
    }

    /// Returns `outputs`, which has a row for each local expert and each token of the group, to the tokens' chips.
    pub(in crate::ops) fn combine(
        &self,
        outputs: &MeshTensor,
        indices: &MeshTensor,
        mapping: &MeshTensor,
        run: &Run<'_>,
    ) -> Result<MeshTensor> {
        let (_, slots) = rows_and_columns(indices.shape());
        let experts = outputs.shape().first().copied().unwrap_or(1);
        self.collect([outputs, indices, mapping], slots, run, |chip, [rows, indices, mapping]| {
            Ok(Outputs {
                rows: rows.clone(),
                assignments: self.assignments(chip, indices, mapping, experts, run.mesh())?,
            })
        })
    }

    /// Gives each chip the outputs for its own tokens. `outputs(chip, shards)` says what a chip has to give.
    pub(super) fn collect<const N: usize>(
        &self,
        inputs: [&MeshTensor; N],
        slots: usize,
        run: &Run<'_>,
        outputs: impl Fn(usize, [&Tensor; N]) -> Result<Outputs> + Sync,
    ) -> Result<MeshTensor> {
        let bytes = self.share_of(run.shape(), run.dtype());
        run.fabric().exchange(inputs, (run.shape(), run.dtype()), self.axis, run.route(), bytes, |chip, members| {
            let outputs = members.iter().map(|&(chip, shards)| outputs(chip, shards)).collect::<Result<Vec<_>>>()?;
            combine(run.mesh().position(chip, self.axis), &outputs, slots)?.reshape(run.shape())
        })
    }

    pub(super) fn assignments(
        &self,
        chip: usize,
        indices: &Tensor,
        mapping: &Tensor,
        experts: usize,
        mesh: &Mesh,
    ) -> Result<Assignments> {
        let members: Vec<usize> = (0..self.size).map(|position| mesh.peer(chip, self.axis, position)).collect();
        Assignments::new(
            chip,
            &members,
            &Choices::new(indices)?,
            &Placement::new(self.mapping, mapping, self.chips)?,
            experts,
        )
    }

    /// The bytes of a tensor's rows that fall to each member, if they are spread evenly.
    fn share_of(&self, shape: &[usize], dtype: DType) -> u64 {
        let bytes = shape.iter().fold(dtype.width() as u64, |bytes, &extent| bytes.saturating_mul(extent as u64));
        bytes / self.size as u64
    }

    /// The number of experts. Fails unless each token has a row of `indices`, and `mapping` covers the mesh.
    pub(in crate::ops) fn check_routed(
        &self,
        tokens: &TensorSpec,
        indices: &TensorSpec,
        mapping: &TensorSpec,
    ) -> Result<usize> {
        check_same_tokens(tokens, indices)?;
        self.mapping.experts(mapping.shape(), self.chips)
    }

    /// Fails unless [`Group::combine`] can take such operands.
    pub(in crate::ops) fn check_combine(
        &self,
        outputs: &TensorSpec,
        indices: &TensorSpec,
        mapping: &TensorSpec,
        types: &OpTypes<'_>,
    ) -> Result<()> {
        self.mapping.experts(mapping.shape(), self.chips)?;
        let (tokens, slots) = rows_and_columns(indices.shape());
        let (rows, width) = rows_and_columns(outputs.shape().get(1..).unwrap_or_default());
        ensure!(rows == tokens, "has outputs for {rows} tokens, but expert indices for {tokens}");
        self.check_combined(slots, tokens, width, types)
    }

    /// Fails unless the result has a row of `width` for each slot of each of a chip's share of `tokens`.
    pub(super) fn check_combined(&self, slots: usize, tokens: usize, width: usize, types: &OpTypes<'_>) -> Result<()> {
        check_result(types.result(), &[slots, self.own_tokens(tokens)?, width])
    }

    /// Each chip's share of the group's `tokens`.
    pub(super) fn own_tokens(&self, tokens: usize) -> Result<usize> {
        ensure!(
            tokens.is_multiple_of(self.size),
            "has {tokens} tokens, which {} chips cannot share equally",
            self.size
        );
        Ok(tokens / self.size)
    }
}

fn check_same_tokens(tokens: &TensorSpec, indices: &TensorSpec) -> Result<()> {
    let (expected, _) = rows_and_columns(tokens.shape());
    let (found, _) = rows_and_columns(indices.shape());
    ensure!(found == expected, "has {expected} tokens, but expert indices for {found}");
    Ok(())
}

/// Fails unless `result` has the rows of `shape`, in any arrangement.
fn check_result(result: &TensorSpec, shape: &[usize]) -> Result<()> {
    ensure!(
        element_count(result.shape())? == element_count(shape)? && result.shape().last() == shape.last(),
        "gives {}, but its result's type says {}",
        Dims(shape),
        Dims(result.shape())
    );
    Ok(())
}

/// Each chip's scores for its own experts, and which of those each run of tokens needs.
pub(in crate::ops) struct Remap {
    run_length: usize,
    local_experts: usize,
}

impl Remap {
    pub(in crate::ops) fn new(
        scores: &TensorSpec,
        indices: &TensorSpec,
        mapping: &TensorSpec,
        run_length: i64,
        types: &OpTypes<'_>,
    ) -> Result<Self> {
        let Ok(run_length @ 1..) = usize::try_from(run_length) else { bail!("has the 'reduction_size' {run_length}") };
        check_same_tokens(scores, indices)?;
        let experts = Mapping::OneHot.experts(mapping.shape(), types.mesh().chips())?;
        let (tokens, scored) = rows_and_columns(scores.shape());
        ensure!(scored >= experts, "has scores for {scored} experts, but a mapping of {experts}");
        let (_, local_experts) = rows_and_columns(types.shape());
        check_result(types.result(), &[tokens, local_experts])?;
        check_result(&types.results()[1], &[tokens.div_ceil(run_length), local_experts])?;
        Ok(Self { run_length, local_experts })
    }

    pub(in crate::ops) fn run(
        &self,
        scores: &MeshTensor,
        indices: &MeshTensor,
        mapping: &MeshTensor,
        run: &Run<'_>,
    ) -> Result<[MeshTensor; 2]> {
        let assignments = |chip: usize, shards: &[&Tensor]| {
            let placement = Placement::new(Mapping::OneHot, shards[1], run.mesh().chips())?;
            Assignments::new(chip, &[chip], &Choices::new(shards[0])?, &placement, self.local_experts)
        };
        let local = run.map_chips(&[indices, mapping, scores], run.shape(), run.dtype(), |chip, shards| {
            local_scores(shards[2], &assignments(chip, shards)?)?.reshape(run.shape())
        })?;
        let spec = &run.results()[1];
        let needed = run.map_chips(&[indices, mapping], spec.shape(), spec.dtype(), |chip, shards| {
            sparsity(&assignments(chip, shards)?, self.run_length)?.reshape(spec.shape())
        })?;
        Ok([local, needed])
    }
}
