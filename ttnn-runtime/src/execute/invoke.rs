//! Calling a kernel on the mesh, or once for each class of chips, and fitting what it gives to the op's types.

use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;
use ttnn_tensor::tensor::{Dims, Tensor};

use crate::error::{Result, ensure};
use crate::lower::{DecodedKernel, KernelCall};
use crate::mesh::{Classes, MeshTensor, map_in_order};
use crate::model::{Body, Compute, Results, Run, Site};
use crate::target::TensorSpec;

/// The operands that a kernel updates in place, each with its index, while the kernel has them.
type Lent<T> = Vec<(usize, Mutex<T>)>;

pub(super) struct Invocation<'a> {
    pub site: Site<'a>,
    pub call: &'a KernelCall,
    pub kernel: &'a DecodedKernel,
    /// What a kernel sees of an operand that is no tensor.
    pub empty: &'a Tensor,
}

impl Invocation<'_> {
    /// `written` has the operands that are updated in place, each with its index. `inputs` has stand-ins for those.
    pub(super) fn invoke(
        &self,
        inputs: &[&MeshTensor],
        written: &mut [(usize, MeshTensor)],
    ) -> Result<Results<MeshTensor>> {
        match &self.kernel.kernel.body {
            Body::Mesh(compute) => self.on_mesh(&**compute, inputs, written),
            Body::PerShard(compute) => self.on_shards(&**compute, inputs, written),
        }
    }

    fn on_mesh(
        &self,
        compute: &Compute<MeshTensor>,
        inputs: &[&MeshTensor],
        written: &mut [(usize, MeshTensor)],
    ) -> Result<Results<MeshTensor>> {
        let lent: Lent<_> =
            written.iter_mut().map(|(index, data)| (*index, Mutex::new(std::mem::take(data)))).collect();
        let outcome = compute(&*self.kernel.decoded, &Run::new(&self.site, inputs, &lent));
        for ((_, data), (_, lent)) in written.iter_mut().zip(lent) {
            *data = unlock(lent);
        }
        let mut results = outcome?;
        self.check_count(results.len())?;
        for (index, (result, spec)) in results.iter_mut().zip(self.site.types.results).enumerate() {
            if result.shape() != spec.shape() {
                self.check_reshape(index, result.shape(), spec)?;
                *result = result.reshape(spec.shape())?;
            }
            ensure!(
                self.site.fabric.share().is_covered_by(result),
                "has a kernel whose result #{index} lacks shards for the {} mesh",
                self.site.fabric.mesh()
            );
            if result.dtype() != spec.dtype() {
                *result = result.cast(spec.dtype(), self.call.on_device)?;
            }
        }
        Ok(results)
    }

    fn on_shards(
        &self,
        compute: &Compute<Tensor>,
        inputs: &[&MeshTensor],
        written: &mut [(usize, MeshTensor)],
    ) -> Result<Results<MeshTensor>> {
        let classes = Classes::common(inputs.iter().copied().chain(written.iter().map(|(_, data)| data)));
        if classes.is_none() && written.is_empty() {
            let mut results = Results::new();
            for shard in self.on_chip(compute, inputs, 0, &[])? {
                results.push(MeshTensor::replicated(shard));
            }
            return Ok(results);
        }
        let chips = classes.as_ref().map_or(&[0][..], |classes| classes.representatives());
        let mut jobs: Vec<(usize, Lent<Tensor>)> = chips.iter().map(|&chip| (chip, Vec::new())).collect();
        for (index, data) in written.iter_mut() {
            let shards = std::mem::take(data).into_classes(classes.as_ref())?;
            for ((_, lent), shard) in jobs.iter_mut().zip(shards) {
                lent.push((*index, Mutex::new(shard)));
            }
        }
        let work = inputs.iter().map(|input| input.shape().iter().product::<usize>()).max().unwrap_or(0);
        let outcome = map_in_order(&jobs, work, |(chip, lent)| self.on_chip(compute, inputs, *chip, lent));

        let join = |mut shards: Vec<Tensor>| match &classes {
            Some(classes) => MeshTensor::from_classes(classes.clone(), shards),
            None => MeshTensor::replicated(shards.swap_remove(0)),
        };
        let updated = jobs.into_iter().map(|(_, lent)| lent.into_iter().map(|(_, shard)| unlock(shard)));
        for ((_, data), shards) in written.iter_mut().zip(transpose(updated)) {
            *data = join(shards);
        }
        Ok(transpose(outcome?.into_iter()).into_iter().map(join).collect())
    }

    fn on_chip(
        &self,
        compute: &Compute<Tensor>,
        inputs: &[&MeshTensor],
        chip: usize,
        lent: &[(usize, Mutex<Tensor>)],
    ) -> Result<Results<Tensor>> {
        // The run tells written operands apart by the addresses of their stand-ins.
        let stand_ins: Vec<_> = lent.iter().map(|_| self.empty.clone()).collect();
        let mut shards: SmallVec<[_; 8]> = inputs.iter().map(|input| input.shard(chip).unwrap_or(self.empty)).collect();
        for ((index, _), stand_in) in lent.iter().zip(&stand_ins) {
            shards[*index] = stand_in;
        }
        let mut results = compute(&*self.kernel.decoded, &Run::new(&self.site, &shards, lent))?;
        self.check_count(results.len())?;
        for (index, (result, spec)) in results.iter_mut().zip(self.site.types.results).enumerate() {
            if result.shape() != spec.shape() {
                self.check_reshape(index, result.shape(), spec)?;
                *result = result.reshape(spec.shape())?;
            }
            if result.dtype() != spec.dtype() {
                let cast = if self.call.on_device { Tensor::cast_on_device } else { Tensor::cast };
                *result = cast(result, spec.dtype())?;
            }
        }
        Ok(results)
    }

    fn check_count(&self, found: usize) -> Result<()> {
        let results = self.site.types.results;
        let expected = if results.iter().any(TensorSpec::is_tensor) { results.len() } else { 0 };
        ensure!(found == expected, "has {expected} for the number of results, but its kernel gave {found}");
        Ok(())
    }

    /// Checks that a result of the shape `found` may take the other shape that its type has.
    fn check_reshape(&self, index: usize, found: &[usize], spec: &TensorSpec) -> Result<()> {
        let matters = |extent: &&usize| **extent != 1;
        let differs_in_ones = found.iter().filter(matters).eq(spec.shape().iter().filter(matters));
        ensure!(
            self.call.ignores_ones && differs_in_ones,
            "computes result #{index} as {}, but its type says {}",
            Dims(found),
            Dims(spec.shape())
        );
        Ok(())
    }
}

fn unlock<T>(lent: Mutex<T>) -> T {
    lent.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Turns each chip's tensors into each tensor's shards.
fn transpose(per_chip: impl ExactSizeIterator<Item = impl IntoIterator<Item = Tensor>>) -> Results<Vec<Tensor>> {
    let chips = per_chip.len();
    let mut per_tensor = Results::new();
    for (index, shard) in per_chip.flat_map(|tensors| tensors.into_iter().enumerate()) {
        if index == per_tensor.len() {
            per_tensor.push(Vec::with_capacity(chips));
        }
        per_tensor[index].push(shard);
    }
    per_tensor
}
