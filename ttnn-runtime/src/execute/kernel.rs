//! The step that calls a kernel: it allocates the results, and lends the operands out.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::buffers::BufferId;
use super::frames::Frame;
use super::invoke::Invocation;
use super::{BufferIds, Execution, Mode};
use crate::error::{Result, ensure};
use crate::lower::{DecodedKernel, Home, KernelCall, Step};
use crate::mesh::MeshTensor;
use crate::model::{Body, HostResult, Kernel, OpTypes, Results, Site};
use crate::target::TensorSpec;

impl Mode {
    fn calls(self, kernel: &Kernel) -> bool {
        let sees_mesh = matches!(kernel.body, Body::Mesh(_));
        match self {
            Self::Real => true,
            Self::Dry => sees_mesh,
            Self::Rehearsal => sees_mesh && kernel.is_builtin,
        }
    }
}

impl Execution<'_, '_> {
    pub(super) fn kernel(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        call: &KernelCall,
        operands: &[BufferId],
    ) -> Result<BufferIds> {
        let results = self.on_card(frame, step, operands, |this| this.allocate_results(frame, step, call, operands))?;
        for &index in &call.writes {
            self.machine.buffers[operands[index]].written = true;
        }
        if let Some(kernel) = &call.kernel
            && self.machine.mode.calls(&kernel.kernel)
        {
            let specs = &frame.function.specs[step.results.clone()];
            let computed = self.compute(step, call, kernel, operands, specs);
            self.machine.draws.end_step();
            let computed = computed?;
            if self.machine.mode == Mode::Real {
                for (&id, data) in results.iter().zip(computed) {
                    self.machine.buffers[id].data = data;
                }
            }
        }
        if let Some(operand) = call.frees {
            self.machine.buffers.force_free(operands[operand], step.op);
        }
        Ok(results)
    }

    fn allocate_results(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        call: &KernelCall,
        operands: &[BufferId],
    ) -> Result<BufferIds> {
        let buffers = &mut self.machine.buffers;
        let host_result = call.kernel.as_ref().map_or(HostResult::LikeFirstOperand, |kernel| kernel.host_result);
        let is_whole = match host_result {
            HostResult::WholeMesh => true,
            HostResult::PerChip => false,
            HostResult::LikeFirstOperand => operands.first().is_some_and(|&first| buffers[first].aggregated),
        };
        let mut results = BufferIds::new();
        for (index, slot) in step.results.clone().enumerate() {
            let spec = &frame.function.specs[slot];
            let value = frame.function.values[slot];
            let id = match call.homes.get(index).copied().unwrap_or(Home::OwnBuffer) {
                Home::OwnBuffer => buffers.allocate(self.ctx, value, spec)?,
                Home::Within(operand) => buffers.within(operands[operand], value, spec),
                Home::Operand(operand) => buffers.hold(operands[operand]),
            };
            buffers[id].aggregated = is_whole && !spec.on_device();
            results.push(id);
        }
        if let Some(&first) = results.first() {
            buffers.charge_host(first, call.host_bytes);
        }
        Ok(results)
    }

    /// Takes the written operands out of their buffers, so that they have no other owner, and puts them back.
    fn compute(
        &mut self,
        step: &Step,
        call: &KernelCall,
        kernel: &DecodedKernel,
        operands: &[BufferId],
        results: &[TensorSpec],
    ) -> Result<Results<MeshTensor>> {
        let machine = &mut *self.machine;
        let fabric = &machine.fabric;
        let types = OpTypes {
            ctx: self.ctx,
            op: step.op,
            operands: &call.operand_specs,
            results,
            mesh: fabric.mesh(),
            arithmetic: kernel.arithmetic,
        };
        let site = Site { types, fabric, route: kernel.route, draws: &machine.draws };
        let invocation = Invocation { site, call, kernel, empty: &machine.empty };
        let buffers = &mut machine.buffers;
        let mut inputs = SmallVec::<[Cow<'_, MeshTensor>; 4]>::new();
        for (&id, spec) in operands.iter().zip(&call.operand_specs) {
            inputs.push(buffers.read(id, spec)?);
        }
        if call.writes.is_empty() {
            let inputs: SmallVec<[&MeshTensor; 8]> = inputs.iter().map(Cow::as_ref).collect();
            return invocation.invoke(&inputs, &mut []);
        }

        for (position, &index) in call.writes.iter().enumerate() {
            let is_repeated = call.writes[..position].iter().any(|&earlier| operands[earlier] == operands[index]);
            ensure!(!is_repeated, "writes operand #{index} and an earlier one, but they are the same buffer");
        }
        let mut inputs: Vec<_> = inputs.into_iter().map(Cow::into_owned).collect();
        let mut written = Vec::new();
        for &index in &call.writes {
            buffers[operands[index]].data = MeshTensor::default();
            written.push((index, std::mem::take(&mut inputs[index])));
        }
        let outcome = invocation.invoke(&inputs.iter().collect::<Vec<_>>(), &mut written);
        for (index, data) in written {
            buffers[operands[index]].data = data;
        }
        let results = outcome?;
        for &index in &call.writes {
            let data = &buffers[operands[index]].data;
            let spec = &call.operand_specs[index];
            ensure!(
                data.shape() == spec.shape() && data.dtype() == spec.dtype(),
                "has a kernel that changed the shape or the element type of operand #{index} ({spec})"
            );
        }
        Ok(results)
    }
}
