//! Traces, and the functions that record and replay them.

use ttnn_ir::builtin::{IntegerType, RankedTensorType, Signedness};
use ttnn_ir::func::CallOp;
use ttnn_ir::{Context, Diagnostic, Operation, SymbolTables, Type, Value, VerifySymbolUses, bail, ensure};

use super::command_queue;
use crate::check::{Callee, Checked, types_of, verifier};
use crate::ttcore::LoadCachedOp;
use crate::ttnn::*;

fn is_trace_id(ctx: &Context, ty: Type) -> bool {
    let scalar = ty.cast::<RankedTensorType>(ctx).filter(|tensor| tensor.rank(ctx) == 0);
    scalar.and_then(|scalar| scalar.encoding(ctx)).is_some_and(|encoding| encoding.is::<TraceIdAttr>(ctx))
}

/// Whether `ty` is a tensor whose layout puts it on the device. `None` for what is no tensor.
fn is_on_device(ctx: &Context, ty: Type) -> Option<bool> {
    let layout = TensorLayout::of(ctx, ty.cast(ctx)?);
    Some(layout.is_some_and(|layout| layout.buffer_type != BufferType::SystemMemory))
}

verifier!(BeginTraceCaptureOp | EndTraceCaptureOp | ExecuteTraceOp, |trace_id, cq_id| {
    command_queue(cq_id)?;
    let (ctx, ty) = (trace_id.ctx, Type::from(trace_id.ty));
    let is_ui32 = trace_id.element() == IntegerType::new(ctx, 32, Signedness::Unsigned).into();
    ensure!(
        is_ui32 && is_trace_id(ctx, ty),
        "`trace_id` has type {}, expected tensor<ui32, #ttnn.trace_id>",
        ty.display(ctx)
    );
    Ok(())
});

impl VerifySymbolUses for CaptureOrExecuteTraceOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Checked {
        let mut find = |field, name| Callee::find(ctx, symbols, self.operation(), field, name);
        let inputs = |on_device| {
            let mut types = types_of(ctx, self.inputs(ctx));
            types.retain(|ty| is_on_device(ctx, *ty) == Some(on_device));
            types
        };

        // There is a slot for each input, in whatever type suits the device, and then one for each result.
        let allocate = find("allocate_slots_callee", self.allocate_slots_callee_attr(ctx).name(ctx))?;
        allocate.takes(&inputs(true))?;
        let slots = allocate.ty().results(ctx);
        let (input_count, results) = (self.inputs(ctx).len(), self.results(ctx));
        let count = input_count + results.len();
        ensure!(
            slots.len() == count,
            "{allocate} returns {} slots, expected {count}: one for each input and result",
            slots.len()
        );
        allocate.returns(&[&slots[..input_count], &types_of(ctx, results)].concat())?;

        let capture = find("capture_callee", self.capture_callee_attr(ctx).name(ctx))?;
        capture.takes(&[&inputs(false), slots, &types_of(ctx, self.semaphore_inputs(ctx))].concat())?;
        only_a_trace_id(ctx, capture, "returns", capture.ty().results(ctx))?;

        let Some(call) = capture.func.operation().walk_ops::<CallOp>(ctx).next() else {
            bail!("{capture} calls nothing, expected a call of the function to trace");
        };
        let traced = find("the traced function", call.callee_attr(ctx).name(ctx))?;
        self.can_record(ctx, traced)?;

        let execute = find("execute_callee", self.execute_callee_attr(ctx).name(ctx))?;
        only_a_trace_id(ctx, execute, "takes", execute.ty().inputs(ctx))
    }
}

fn only_a_trace_id(ctx: &Context, callee: Callee<'_>, verb: &str, types: &[Type]) -> Checked {
    ensure!(
        matches!(*types, [only] if is_trace_id(ctx, only)),
        "{callee} {verb} ({}), expected one tensor<ui32, #ttnn.trace_id>",
        types.iter().map(|ty| ty.display(ctx).to_string()).collect::<Vec<_>>().join(", ")
    );
    Ok(())
}

impl CaptureOrExecuteTraceOp {
    /// A replay involves the host in nothing, and hands its results over in the slots.
    fn can_record(self, ctx: &Context, traced: Callee<'_>) -> Checked {
        let name = traced.name;
        let results = traced.ty().results(ctx).len();
        ensure!(results == 0, "the traced function @{name} has {results} results, expected none");
        for (index, &ty) in traced.ty().inputs(ctx).iter().enumerate() {
            ensure!(
                is_on_device(ctx, ty).unwrap_or_else(|| ty.is::<GlobalSemaphoreType>(ctx)),
                "argument {index} of the traced function @{name} is {}, expected a semaphore or a tensor on the device",
                ty.display(ctx)
            );
        }
        for op in traced.func.operation().walk(ctx) {
            if let Some(expected) = self.fault_in_trace(ctx, op) {
                let error = format!("the traced function @{name} holds '{}', expected {expected}", op.name(ctx));
                return Err(Diagnostic::error(error).with_note(Diagnostic::note("it is here").at(ctx, op.origin(ctx))));
            }
        }
        Ok(())
    }

    /// What was expected of `op`, if it cannot be recorded.
    fn fault_in_trace(self, ctx: &Context, op: Operation) -> Option<&'static str> {
        if op.is::<Self>(ctx) || op.is::<LoadCachedOp>(ctx) {
            return Some("only ops that the device can replay");
        }
        if let Some(inner) = op.cast::<GetDeviceOp>(ctx) {
            let outer = self.device(ctx).defining_op(ctx)?.cast::<GetDeviceOp>(ctx)?;
            let mesh = |op: GetDeviceOp| (op.mesh_shape_attr(ctx), op.mesh_offset_attr(ctx));
            return (mesh(inner) != mesh(outer)).then_some("it to have the `mesh_shape` and `mesh_offset` of `device`");
        }
        let on_host = |values: &[Value]| values.iter().any(|value| is_on_device(ctx, value.ty(ctx)) == Some(false));
        (on_host(op.operands(ctx)) || on_host(op.results(ctx))).then_some("all its tensors to be on the device")
    }
}
