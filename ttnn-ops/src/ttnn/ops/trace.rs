//! Ops that record the commands sent to the device, so that they can be replayed without the host.

use ttnn_ir::builtin::{BoolAttr, FlatSymbolRefAttr, IntegerType, RankedTensorType, Signedness, Ui32Attr};
use ttnn_ir::func::CallOp;
use ttnn_ir::prelude::*;
use ttnn_ir::{SymbolTables, VerifySymbolUses};

use crate::check::{Callee, Checked, Number, types_of, verifier};
use crate::rules::Place;
use crate::ttcore::LoadCachedOp;
use crate::ttnn::{BufferType, DeviceType, GetDeviceOp, GlobalSemaphoreType, TensorLayout, TraceIdAttr};

ops![BeginTraceCaptureOp, EndTraceCaptureOp, ExecuteTraceOp, CaptureOrExecuteTraceOp];

/// Starts recording.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.begin_trace_capture", effects(Read, Write))]
pub struct BeginTraceCapture {
    pub device: Operand<DeviceType>,
    /// The command queue: 0 or 1.
    #[ttnn_op(default = 0)]
    pub cq_id: Ui32Attr,
    /// A scalar that names the recording.
    pub trace_id: OpResult<RankedTensorType>,
}

/// Stops recording.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.end_trace_capture", effects(Read, Write))]
pub struct EndTraceCapture {
    pub device: Operand<DeviceType>,
    pub trace_id: Operand<RankedTensorType>,
    /// The command queue: 0 or 1.
    #[ttnn_op(default = 0)]
    pub cq_id: Ui32Attr,
}

/// Replays a recording on the buffers that it was made with.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.execute_trace", effects(Read, Write))]
pub struct ExecuteTrace {
    pub device: Operand<DeviceType>,
    pub trace_id: Operand<RankedTensorType>,
    /// The command queue: 0 or 1.
    #[ttnn_op(default = 0)]
    pub cq_id: Ui32Attr,
    /// Whether the host waits for it to end.
    #[ttnn_op(default = false)]
    pub blocking: BoolAttr,
}

verifier!(BeginTraceCaptureOp | EndTraceCaptureOp | ExecuteTraceOp, |trace_id, cq_id| {
    command_queue(cq_id)?;
    let ctx = trace_id.ctx;
    let ty = Type::from(trace_id);
    let is_ui32 = trace_id.element() == IntegerType::new(ctx, 32, Signedness::Unsigned).into();
    ensure!(
        is_ui32 && is_trace_id(ctx, ty),
        "`trace_id` has type {}, expected tensor<ui32, #ttnn.trace_id>",
        ty.display(ctx)
    );
    Ok(())
});

/// Records a function the first time, and replays it after that.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.capture_or_execute_trace", effects(Read, Write), verify_symbol_uses, with = Place::Either)]
pub struct CaptureOrExecuteTrace {
    pub device: Operand<DeviceType>,
    /// Runs once, and returns the buffers that hold the trace's inputs and outputs.
    pub allocate_slots_callee: FlatSymbolRefAttr,
    /// Records the trace on those buffers.
    pub capture_callee: FlatSymbolRefAttr,
    /// Replays it.
    pub execute_callee: FlatSymbolRefAttr,
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub semaphore_inputs: Vec<Operand<GlobalSemaphoreType>>,
    pub results: Vec<OpResult<RankedTensorType>>,
}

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
        let input_count = self.inputs(ctx).len();
        let results = self.results(ctx);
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

fn only_a_trace_id(ctx: &Context, callee: Callee<'_>, verb: &str, types: &[Type]) -> Checked {
    ensure!(
        matches!(*types, [only] if is_trace_id(ctx, only)),
        "{callee} {verb} ({}), expected one tensor<ui32, #ttnn.trace_id>",
        types.iter().map(|ty| ty.display(ctx).to_string()).collect::<Vec<_>>().join(", ")
    );
    Ok(())
}

fn is_trace_id(ctx: &Context, ty: Type) -> bool {
    let scalar = ty.cast::<RankedTensorType>(ctx).filter(|tensor| tensor.rank(ctx) == 0);
    scalar.and_then(|scalar| scalar.encoding(ctx)).is_some_and(|encoding| encoding.is::<TraceIdAttr>(ctx))
}

/// Whether `ty` is a tensor whose layout puts it on the device. `None` for what is no tensor.
fn is_on_device(ctx: &Context, ty: Type) -> Option<bool> {
    let layout = TensorLayout::of(ctx, ty.cast(ctx)?);
    Some(layout.is_some_and(|layout| layout.buffer_type != BufferType::SystemMemory))
}

/// A chip has two command queues.
pub(super) fn command_queue(cq_id: Number) -> Checked {
    cq_id.either(0, 1)
}
