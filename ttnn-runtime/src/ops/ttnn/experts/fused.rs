//! The ops that run all of a chip's experts at once.

use ttnn_ops::ttcore::MoeActivationFunction;
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::experts::{
    DenseLayout, Expert, Gating, Ledger, Mapping, Outputs, check_packed, run_experts, unpack_experts,
};
use ttnn_tensor::tensor::{Dims, element_count, rows_and_columns};

use super::Group;
use crate::error::{Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::model::{OpTypes, Run};
use crate::target::TensorSpec;

/// Fails unless `weights` has a matrix of `size` for each expert of each layer, and `biases` a row.
pub(in crate::ops) fn check_weights(weights: &TensorSpec, biases: Option<&TensorSpec>, size: [u32; 2]) -> Result<()> {
    let [inputs, outputs] = size.map(|extent| extent as usize);
    let count = match *weights.shape() {
        [layers, experts, rows, columns] if rows == inputs && columns == outputs => {
            element_count(&[layers, experts, outputs])?
        }
        _ => bail!("has weights of {}, expected LAYERSxEXPERTSx{inputs}x{outputs}", Dims(weights.shape())),
    };
    if let Some(biases) = biases {
        ensure!(
            element_count(biases.shape())? == count,
            "has biases of {} for weights of {}",
            Dims(biases.shape()),
            Dims(weights.shape())
        );
    }
    Ok(())
}

/// `moe_compute`: the experts, and then the combine.
pub(in crate::ops) struct Layer {
    group: Group,
    gating: Gating,
    /// The most experts that a chip can have.
    room: usize,
}

impl Layer {
    /// `routed` has the tokens, their expert indices and the mapping.
    pub(in crate::ops) fn new(
        routed: [&TensorSpec; 3],
        axis: u32,
        activation: MoeActivationFunction,
        types: &OpTypes<'_>,
    ) -> Result<Self> {
        let [input, indices, mapping] = routed;
        let group = Group::new(axis, Mapping::Owners, types.mesh())?;
        let experts = group.check_routed(input, indices, mapping)?;
        let (tokens, width) = rows_and_columns(input.shape());
        let (_, slots) = rows_and_columns(indices.shape());
        group.check_combined(slots, tokens, width, types)?;
        let gating = if activation == MoeActivationFunction::Silu { Gating::Silu } else { Gating::SwiGlu };
        Ok(Self { room: experts.div_ceil(group.size), group, gating })
    }

    /// `experts` reads a chip's shards of `weights`.
    pub(in crate::ops) fn run(
        &self,
        routed: [&MeshTensor; 3],
        weights: &[&MeshTensor],
        experts: impl Fn(&[&Tensor]) -> Result<Vec<Expert>> + Sync,
        run: &Run<'_>,
    ) -> Result<MeshTensor> {
        let [input, indices, mapping] = routed;
        let (tokens, width) = rows_and_columns(input.shape());
        let inputs = [&routed, weights].concat();
        let outputs = run.map_chips(&inputs, &[self.room, tokens, width], run.dtype(), |chip, shards| {
            let assignments = self.group.assignments(chip, shards[1], shards[2], self.room, run.mesh())?;
            run_experts(&experts(&shards[3..])?, self.gating, shards[0], &assignments, run.dtype())
        })?;
        self.group.combine(&outputs, indices, mapping, run)
    }
}

/// `moe_gpt`: the experts of GPT-OSS, with packed weights and dense outputs.
pub(in crate::ops) struct PackedLayer {
    group: Group,
    layout: DenseLayout,
    experts: usize,
    width: usize,
}

impl PackedLayer {
    /// `routed` has the tokens, their expert indices and scores, and the mapping.
    pub(in crate::ops) fn new(
        routed: [&TensorSpec; 4],
        weights: [&TensorSpec; 2],
        axis: Option<u32>,
        layout: DenseLayout,
        hidden_size: u32,
        types: &OpTypes<'_>,
    ) -> Result<Self> {
        let [input, indices, scores, mapping] = routed;
        let group = Group::new(axis.unwrap_or(0), Mapping::Owners, types.mesh())?;
        group.check_routed(input, indices, mapping)?;
        ensure!(
            rows_and_columns(scores.shape()) == rows_and_columns(indices.shape()),
            "has scores of {} for expert indices of {}",
            Dims(scores.shape()),
            Dims(indices.shape())
        );
        let (tokens, width) = rows_and_columns(input.shape());
        group.own_tokens(tokens)?;
        ensure!(width == hidden_size as usize, "has a 'hidden_size' of {hidden_size}, but tokens of width {width}");
        let [gate_up, down] = weights.map(TensorSpec::shape);
        check_packed(gate_up, down, width)?;
        let experts = gate_up[2];

        let [counts, _, lists, tiled, row_major] = types.results() else { bail!("does not have five results") };
        Ledger::entry_words(counts.shape(), lists.shape(), experts, tokens)?;
        layout.check(tiled.shape(), experts, tokens, width)?;
        ensure!(
            tiled.shape() == row_major.shape(),
            "has outputs of {} and {}, which are one buffer",
            Dims(tiled.shape()),
            Dims(row_major.shape())
        );
        Ok(Self { group, layout, experts, width })
    }

    pub(in crate::ops) fn run(
        &self,
        routed: [&MeshTensor; 4],
        weights: [&MeshTensor; 2],
        run: &Run<'_>,
    ) -> Result<Vec<MeshTensor>> {
        let specs = run.results();
        let assignments = |chip: usize, shards: &[&Tensor]| {
            self.group.assignments(chip, shards[1], shards[3], self.experts, run.mesh())
        };
        let mut results = Vec::new();
        for (index, spec) in specs[..3].iter().enumerate() {
            results.push(run.map_chips(&routed, spec.shape(), spec.dtype(), |chip, shards| {
                let ledger =
                    Ledger::new(&assignments(chip, shards)?, shards[2], [0, 1, 2].map(|index| specs[index].shape()))?;
                Ok([ledger.counts, ledger.records, ledger.tokens][index].clone())
            })?);
        }
        let inputs = [&routed[..], &weights].concat();
        let dense = run.map_chips(&inputs, specs[3].shape(), specs[3].dtype(), |chip, shards| {
            let assignments = assignments(chip, shards)?;
            let experts = unpack_experts(shards[4], shards[5], self.width)?;
            let outputs = run_experts(&experts, Gating::SwiGlu, shards[0], &assignments, specs[3].dtype())?;
            self.layout.pack(&outputs, &assignments, specs[3].shape())
        })?;
        results.extend([dense.clone(), dense]);
        Ok(results)
    }
}

/// `selective_reduce_combine`: the combine that follows `moe_gpt`.
pub(in crate::ops) struct DenseCombine {
    group: Group,
    tokens: usize,
    slots: usize,
    width: usize,
}

impl DenseCombine {
    /// The op does not say these. They are what tt-mlir's runtime passes.
    const AXIS: u32 = 0;
    const LAYOUT: DenseLayout = DenseLayout { rows: 4, columns: 3 };

    /// `ledger` has the counts, the records and the lists of tokens. `sizes` are the slots of a token, the batch, the
    /// length of a sequence and the width of a token.
    pub(in crate::ops) fn new(
        dense: &TensorSpec,
        ledger: [&TensorSpec; 3],
        sizes: [u32; 4],
        types: &OpTypes<'_>,
    ) -> Result<Self> {
        let [counts, _, lists] = ledger;
        let [slots, batch, sequence, width] = sizes.map(|size| size as usize);
        let group = Group::new(Self::AXIS, Mapping::Owners, types.mesh())?;
        let tokens = element_count(&[batch, sequence])?;
        group.check_combined(slots, tokens, width, types)?;
        let (experts, _) = rows_and_columns(lists.shape());
        Ledger::entry_words(counts.shape(), lists.shape(), experts, tokens)?;
        Self::LAYOUT.check(dense.shape(), experts, tokens, width)?;
        Ok(Self { group, tokens, slots, width })
    }

    pub(in crate::ops) fn run(
        &self,
        dense: &MeshTensor,
        ledger: [&MeshTensor; 3],
        run: &Run<'_>,
    ) -> Result<MeshTensor> {
        let [counts, records, tokens] = ledger;
        self.group.collect([dense, counts, records, tokens], self.slots, run, |_, [dense, counts, records, tokens]| {
            let ledger = Ledger { counts: counts.clone(), records: records.clone(), tokens: tokens.clone() };
            let assignments = ledger.assignments(self.tokens)?;
            Ok(Outputs { rows: Self::LAYOUT.unpack(dense, &assignments, self.width)?, assignments })
        })
    }
}
