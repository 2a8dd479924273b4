//! Planning an op that computes: the dialect's rules check it and place its results, and its kernel decodes it.

use std::sync::Arc;

use smallvec::SmallVec;
use ttnn_ir::builtin::TupleType;
use ttnn_ir::{AttrHandle, Operation};
use ttnn_ops::rules::{self, Fit};
use ttnn_ops::ttcore::TopologyAttr;

use super::CardCall;
use super::draft::{Draft, Signature};
use super::functions::Lowering;
use super::program::{Action, DecodedKernel, Home, KernelCall, Slots, Step};
use crate::error::Result;
use crate::mesh::Route;
use crate::model::{Arithmetic, Body, HostResult, Kernel, OpTypes};
use crate::target::{TensorSpec, Tensors};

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
        let (action, card) =
            if has_tuples { (opaque(types), None) } else { self.kernel_call(op, types, kernel, draft.tensors)? };
        draft.push(Step { card, ..Step::new(op, operands, results, action) })
    }

    fn kernel_call(
        &mut self,
        op: Operation,
        types: Signature,
        kernel: Option<&Arc<Kernel>>,
        tensors: Tensors,
    ) -> Result<(Action, Option<Box<CardCall>>)> {
        let ctx = self.ctx;
        let Signature { operands, results } = types;
        if kernel.is_some_and(|kernel| kernel.is_collective) {
            self.mesh.ensure_declared()?;
        }
        rules::check(ctx, op, [self.mesh.rows(), self.mesh.columns()])?;
        let arithmetic = if tensors == Tensors::Exact { Arithmetic::Ideal } else { self.arithmetic };
        let types = OpTypes { ctx, op, operands: &operands, results: &results, mesh: self.mesh, arithmetic };
        let decoded = kernel.map(|kernel| decode(kernel, &types, tensors)).transpose()?;

        let buffers = rules::buffers(ctx, op);
        // A user's kernel may compute anything, so it always runs, and its results get buffers of their own.
        let is_users = kernel.is_some_and(|kernel| !kernel.is_builtin);
        if !is_users && let Some(sources) = viewed_operands(&buffers, results.len()) {
            let card = self.card_call(types, decoded.as_ref(), true, SmallVec::new());
            return Ok((Action::Alias(sources), card));
        }
        let home =
            |(index, result)| if is_users { Home::OwnBuffer } else { home(buffers.home(index), &operands, result) };
        let homes: SmallVec<_> = results.iter().enumerate().map(home).collect();
        let is_fresh = homes.iter().map(|&home| home == Home::OwnBuffer).collect();
        let card = self.card_call(types, decoded.as_ref(), false, is_fresh);

        let mut call = KernelCall::allocating(operands, &results);
        call.homes = homes;
        call.kernel = decoded;
        call.writes = buffers.written().into();
        call.frees = buffers.freed();
        call.ignores_ones = rules::fit(ctx, op) != Fit::Exact;
        // Such a kernel may hand its operand's data on.
        if kernel.is_some_and(|kernel| matches!(kernel.body, Body::Mesh(_))) {
            call.host_bytes = 0;
        }
        Ok((Action::Kernel(call), card))
    }
}

/// The operand that each result is a view of, if that leaves the op nothing to do.
fn viewed_operands(buffers: &rules::Buffers, results: usize) -> Option<Slots> {
    if results == 0 || !buffers.written().is_empty() || buffers.freed().is_some() {
        return None;
    }
    let viewed = |result| match buffers.home(result) {
        rules::Home::View(operand) => Some(operand),
        _ => None,
    };
    (0..results).map(viewed).collect()
}

/// Where a result lives that the kernel computes. The rule cannot know how much of each bank a tensor takes.
fn home(by_rule: rules::Home, operands: &[TensorSpec], result: &TensorSpec) -> Home {
    let fits = |operand: usize| operands[operand].footprint().bytes_per_bank == result.footprint().bytes_per_bank;
    match by_rule {
        rules::Home::View(operand) | rules::Home::Updated(operand) => Home::Operand(operand),
        rules::Home::Within(operand) if fits(operand) => Home::Within(operand),
        rules::Home::Within(_) | rules::Home::Own => Home::OwnBuffer,
    }
}

/// What a dry run does for an op that nothing is known about: it allocates the results.
pub(super) fn opaque(types: Signature) -> Action {
    Action::Kernel(KernelCall::allocating(types.operands, &types.results))
}

fn decode(kernel: &Arc<Kernel>, types: &OpTypes<'_>, tensors: Tensors) -> Result<DecodedKernel> {
    let route = match kernel.body {
        Body::Mesh(_) => route(types),
        Body::PerShard(_) => Route::default(),
    };
    let host_result = match ((kernel.host_result)(types), tensors) {
        // Every such tensor is on the host, and another operand may differ from chip to chip.
        (HostResult::LikeFirstOperand, Tensors::Exact) => HostResult::PerChip,
        (stated, _) => stated,
    };
    let decoded = (kernel.decode)(types)?.into();
    Ok(DecodedKernel { kernel: kernel.clone(), decoded, arithmetic: types.arithmetic(), route, host_result })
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
