//! Planning an op that computes: the dialect's rules check it and place its results, and its kernel decodes it.

use std::sync::Arc;

use ttnn_ir::builtin::TupleType;
use ttnn_ir::{AttrHandle, Operation};
use ttnn_ops::ttcore::TopologyAttr;

use super::draft::{Draft, Signature};
use super::functions::Lowering;
use super::program::{Action, DecodedKernel, KernelCall, Slots, Step};
use super::{aliasing, residence};
use crate::error::Result;
use crate::mesh::Route;
use crate::model::{Body, Kernel, OpTypes};
use crate::target::TensorSpec;

impl Lowering<'_> {
    pub(super) fn computation(
        &mut self,
        draft: &mut Draft,
        op: Operation,
        operands: Slots,
        kernel: Option<&Arc<Kernel>>,
    ) -> Result<()> {
        let ctx = self.ctx;
        let results = draft.define(op.results(ctx), &mut self.leaves)?;
        let types = draft.signature(&operands, results.clone());
        // Rules and adaptors count an op's own operands, and tuples are flattened here.
        let has_tuples = op.operands(ctx).iter().chain(op.results(ctx)).any(|value| value.ty(ctx).is::<TupleType>(ctx));
        if kernel.is_none() || has_tuples {
            self.missing.add(ctx, op);
        }
        let action = if has_tuples { opaque(types) } else { self.kernel_call(op, types, kernel)? };
        draft.push(Step { op, operands, results, action })
    }

    fn kernel_call(&self, op: Operation, types: Signature, kernel: Option<&Arc<Kernel>>) -> Result<Action> {
        let ctx = self.ctx;
        let Signature { operands, results } = types;
        if kernel.is_some_and(|kernel| kernel.is_collective) {
            self.mesh.ensure_declared()?;
        }
        residence::check(ctx, op, &operands, &results)?;
        let types = OpTypes { ctx, op, operands: &operands, results: &results, mesh: self.mesh };
        let decoded = kernel.map(|kernel| decode(kernel, &types)).transpose()?;

        // A user's kernel may compute anything, so it always runs, and its results get buffers of their own.
        let is_replaced = kernel.is_some_and(|kernel| !kernel.is_builtin);
        if !is_replaced && aliasing::is_view(ctx, op, &operands, &results) {
            return Ok(Action::Alias(Slots::from_slice(&[0])));
        }
        let mut call = KernelCall::allocating(operands, &results);
        call.kernel = decoded;
        call.ignores_ones = !is_replaced;
        call.writes = aliasing::written(ctx, op);
        call.frees = aliasing::consumed(ctx, op, &call.operand_specs);
        if !is_replaced {
            call.homes = aliasing::homes(ctx, op, &call.operand_specs, &results);
        }
        // Such a kernel may hand its operand's data on.
        if kernel.is_some_and(|kernel| matches!(kernel.body, Body::Mesh(_))) {
            call.host_bytes = 0;
        }
        Ok(Action::Kernel(call))
    }
}

/// What a dry run does for an op that nothing is known about: it allocates the results.
pub(super) fn opaque(types: Signature) -> Action {
    Action::Kernel(KernelCall::allocating(types.operands, &types.results))
}

fn decode(kernel: &Arc<Kernel>, types: &OpTypes<'_>) -> Result<DecodedKernel> {
    let route = match kernel.body {
        Body::Mesh(_) => route(types),
        Body::PerShard(_) => Route::default(),
    };
    Ok(DecodedKernel { kernel: kernel.clone(), decoded: (kernel.decode)(types)?, route })
}

/// The route of any collective that the op's kernel starts. Users' ops may have a `topology` too.
fn route(types: &OpTypes<'_>) -> Route {
    let ctx = types.ctx();
    let topology = types.operation().attr(ctx, "topology").and_then(|attr| attr.cast::<TopologyAttr>(ctx));
    Route {
        tiled: types.operands().iter().find(|spec| spec.is_tensor()).is_some_and(TensorSpec::is_tiled),
        asked: topology.map(|topology| topology.value(ctx).into()),
    }
}
