//! The step that calls a kernel.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::buffers::BufferId;
use super::{BufferIds, Execution, Frame, Mode};
use crate::error::{Result, ensure};
use crate::lower::{Home, KernelCall, Step};
use crate::mesh::map_in_order;
use crate::mesh::{Classes, MeshTensor};
use crate::model::{Body, Erased, Results, Run, Site};
use crate::target::TensorSpec;
use ttnn_tensor::tensor::{Dims, Tensor};

/// The operands with a write effect, each with its index, while the kernel has them.
type Written<T> = Vec<(usize, Mutex<T>)>;

impl Execution<'_, '_> {
    pub(super) fn kernel(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        call: &KernelCall,
        operands: &[BufferId],
    ) -> Result<BufferIds> {
        let specs = &frame.function.specs[step.results.clone()];
        let buffers = &mut self.machine.buffers;
        let mut results = BufferIds::new();
        for (index, (spec, &value)) in specs.iter().zip(&frame.function.values[step.results.clone()]).enumerate() {
            let id = match call.homes.get(index).copied().unwrap_or(Home::OwnBuffer) {
                Home::OwnBuffer => buffers.allocate(self.ctx, value, spec)?,
                Home::Within(operand) => buffers.within(operands[operand], value, spec),
                Home::Operand(operand) => buffers.hold(operands[operand]),
            };
            buffers[id].aggregated = !spec.on_device()
                && call.aggregates.unwrap_or_else(|| operands.first().is_some_and(|&it| buffers[it].aggregated));
            results.push(id);
        }
        if let Some(&first) = results.first() {
            buffers.charge_host(first, call.host_bytes);
        }
        call.writes.iter().for_each(|&index| buffers[operands[index]].written = true);

        let mode = self.machine.mode;
        let body = call.kernel.as_ref().filter(|kernel| match kernel.body {
            Body::Mesh(_) => mode != Mode::Rehearsal || kernel.is_builtin,
            Body::PerShard(_) => mode == Mode::Real,
        });
        if let Some(kernel) = body {
            let data = self.compute(step, call, &kernel.body, operands, specs)?;
            if mode == Mode::Real {
                results.iter().zip(data).for_each(|(&id, data)| self.machine.buffers[id].data = data);
            }
        }
        if let Some(operand) = call.consumes {
            self.machine.buffers.force_free(operands[operand], step.op);
        }
        Ok(results)
    }

    /// Takes the written operands out of their buffers, so that they have no other owner, and puts them back.
    fn compute(
        &mut self,
        step: &Step,
        call: &KernelCall,
        body: &Body,
        operands: &[BufferId],
        results: &[TensorSpec],
    ) -> Result<Results<MeshTensor>> {
        let machine = &mut *self.machine;
        let site = Site {
            ctx: self.ctx,
            op: step.op,
            operands: &call.operand_specs,
            results,
            fabric: &machine.fabric,
            seed: machine.seed,
        };
        let invocation = Invocation { site, call, empty: &machine.empty };
        let buffers = &mut machine.buffers;
        let mut inputs = SmallVec::<[Cow<'_, MeshTensor>; 4]>::new();
        for (&id, spec) in operands.iter().zip(&call.operand_specs) {
            inputs.push(buffers.read(id, spec)?);
        }
        if call.writes.is_empty() {
            return invocation.invoke(
                body,
                &inputs.iter().map(|input| &**input).collect::<SmallVec<[_; 8]>>(),
                &mut [],
            );
        }
        let mut inputs: Vec<_> = inputs.into_iter().map(Cow::into_owned).collect();
        let mut written = Vec::new();
        for (position, &index) in call.writes.iter().enumerate() {
            let earlier = call.writes[..position].iter().find(|&&earlier| operands[earlier] == operands[index]);
            ensure!(earlier.is_none(), "writes operand #{index} and an earlier one, but they are the same buffer");
        }
        for &index in &call.writes {
            buffers[operands[index]].data = MeshTensor::default();
            written.push((index, std::mem::take(&mut inputs[index])));
        }
        let outcome = invocation.invoke(body, &inputs.iter().collect::<Vec<_>>(), &mut written);
        let mut checked = Ok(());
        for (index, data) in written {
            let spec = &call.operand_specs[index];
            checked =
                checked.and(check_written(index, data.shape() == spec.shape() && data.dtype() == spec.dtype(), spec));
            buffers[operands[index]].data = data;
        }
        outcome.and_then(|results| checked.map(|()| results))
    }
}

struct Invocation<'a> {
    site: Site<'a>,
    call: &'a KernelCall,
    empty: &'a Tensor,
}

impl Invocation<'_> {
    fn invoke(
        &self,
        body: &Body,
        inputs: &[&MeshTensor],
        written: &mut [(usize, MeshTensor)],
    ) -> Result<Results<MeshTensor>> {
        match body {
            Body::Mesh(kernel) => self.on_mesh(&**kernel, inputs, written),
            Body::PerShard(kernel) => self.on_shards(&**kernel, inputs, written),
        }
    }

    fn on_mesh(
        &self,
        kernel: &Erased<MeshTensor>,
        inputs: &[&MeshTensor],
        written: &mut [(usize, MeshTensor)],
    ) -> Result<Results<MeshTensor>> {
        let lent: Written<_> =
            written.iter_mut().map(|(index, data)| (*index, Mutex::new(std::mem::take(data)))).collect();
        let outcome = kernel(&Run::new(&self.site, inputs, &lent));
        written.iter_mut().zip(lent).for_each(|((_, data), (_, lent))| *data = unlock(lent));
        let mut results = outcome?;
        self.check_count(results.len())?;
        for (index, (result, spec)) in results.iter_mut().zip(self.site.results).enumerate() {
            check_shape(index, result.shape(), spec)?;
            let share = self.site.fabric.share();
            ensure!(
                share.is_covered_by(result),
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
        kernel: &Erased<Tensor>,
        inputs: &[&MeshTensor],
        written: &mut [(usize, MeshTensor)],
    ) -> Result<Results<MeshTensor>> {
        let classes = Classes::common(inputs.iter().copied().chain(written.iter().map(|(_, data)| data)));
        let chips = classes.as_ref().map_or(&[0][..], |classes| classes.representatives());
        if classes.is_none() && written.is_empty() {
            return Ok(self.on_chip(kernel, inputs, 0, &[])?.into_iter().map(MeshTensor::replicated).collect());
        }
        let mut jobs: Vec<(usize, Written<Tensor>)> = chips.iter().map(|&chip| (chip, Vec::new())).collect();
        for (index, data) in written.iter_mut() {
            let shards = std::mem::take(data).into_classes(classes.as_ref())?;
            jobs.iter_mut().zip(shards).for_each(|((_, lent), shard)| lent.push((*index, Mutex::new(shard))));
        }
        let work = inputs.iter().map(|input| input.shape().iter().product::<usize>()).max().unwrap_or(0);
        let outcome = map_in_order(&jobs, work, |(chip, lent)| self.on_chip(kernel, inputs, *chip, lent));

        let join = |mut shards: Vec<Tensor>| match &classes {
            Some(classes) => MeshTensor::from_classes(classes.clone(), shards),
            None => MeshTensor::replicated(shards.swap_remove(0)),
        };
        let lent = jobs.into_iter().map(|(_, lent)| lent.into_iter().map(|(_, shard)| unlock(shard)));
        written.iter_mut().zip(transpose(lent)).for_each(|((_, data), shards)| *data = join(shards));
        Ok(transpose(outcome?.into_iter()).into_iter().map(join).collect())
    }

    fn on_chip(
        &self,
        kernel: &Erased<Tensor>,
        inputs: &[&MeshTensor],
        chip: usize,
        written: &[(usize, Mutex<Tensor>)],
    ) -> Result<Results<Tensor>> {
        // The run tells written operands apart by the addresses of their stand-ins.
        let stand_ins: Vec<_> = written.iter().map(|_| self.empty.clone()).collect();
        let mut shards: SmallVec<[_; 8]> = inputs.iter().map(|input| input.shard(chip).unwrap_or(self.empty)).collect();
        written.iter().zip(&stand_ins).for_each(|((index, _), stand_in)| shards[*index] = stand_in);
        let mut results = kernel(&Run::new(&self.site, &shards, written))?;
        self.check_count(results.len())?;
        for (index, (result, spec)) in results.iter_mut().zip(self.site.results).enumerate() {
            check_shape(index, result.shape(), spec)?;
            if result.dtype() != spec.dtype() {
                *result =
                    if self.call.on_device { result.cast_on_device(spec.dtype()) } else { result.cast(spec.dtype()) }?;
            }
        }
        Ok(results)
    }

    fn check_count(&self, found: usize) -> Result<()> {
        let results = self.site.results;
        let expected = if results.iter().any(TensorSpec::is_tensor) { results.len() } else { 0 };
        ensure!(found == expected, "has {expected} for the number of results, but its kernel gave {found}");
        Ok(())
    }
}

fn check_shape(index: usize, found: &[usize], spec: &TensorSpec) -> Result<()> {
    ensure!(
        found == spec.shape(),
        "computes result #{index} as {}, but its type says {}",
        Dims(found),
        Dims(spec.shape())
    );
    Ok(())
}

fn check_written(index: usize, is_unchanged: bool, spec: &TensorSpec) -> Result<()> {
    ensure!(is_unchanged, "has a kernel that changed the shape or the element type of operand #{index} ({spec})");
    Ok(())
}

fn unlock<T>(lent: Mutex<T>) -> T {
    lent.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Turns each chip's tensors into each tensor's shards.
fn transpose(per_chip: impl ExactSizeIterator<Item = impl IntoIterator<Item = Tensor>>) -> Results<Vec<Tensor>> {
    let (chips, mut per_tensor) = (per_chip.len(), Results::new());
    for (index, shard) in per_chip.flat_map(|tensors| tensors.into_iter().enumerate()) {
        if index == per_tensor.len() {
            per_tensor.push(Vec::with_capacity(chips));
        }
        per_tensor[index].push(shard);
    }
    per_tensor
}
