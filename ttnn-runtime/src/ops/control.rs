//! Ops that need no kernel: calls, tuples, globals, traces and `deallocate`.

use ttnn_ir::builtin::ModuleOp;
use ttnn_ir::func::{CallOp, FuncOp, ReturnOp};
use ttnn_ops::ttcore::{
    CompositeOp, DeviceModuleOp, DeviceOp, GetGlobalOp, GetKeyValueOp, GetTupleElementOp, GlobalOp, LoadCachedOp,
    OptimizationBarrierOp, SetKeyValueOp, TupleOp,
};
use ttnn_ops::ttnn::{BeginTraceCaptureOp, CaptureOrExecuteTraceOp, DeallocateOp, EndTraceCaptureOp, ExecuteTraceOp};

use crate::model::{CallKind, Control, Kernels};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.control::<ModuleOp>(|_, _| Control::Declaration);
    kernels.control::<DeviceModuleOp>(|_, _| Control::Declaration);
    kernels.control::<DeviceOp>(|_, _| Control::Declaration);
    kernels.control::<FuncOp>(|_, _| Control::Declaration);
    kernels.control::<GlobalOp>(|_, _| Control::Declaration);

    kernels.control::<ReturnOp>(|_, _| Control::Return);
    kernels.control::<CallOp>(|op, ctx| Control::Call { callee: op.callee_attr(ctx).into(), kind: CallKind::Plain });
    kernels.control::<LoadCachedOp>(|op, ctx| Control::Call {
        callee: op.callee_attr(ctx).into(),
        kind: CallKind::Cached,
    });
    kernels.control::<CompositeOp>(|op, ctx| Control::Composite {
        name: op.composite_name_attr(ctx),
        decomposition: op.decomposition_attr(ctx).into(),
    });

    kernels.control::<TupleOp>(|_, _| Control::Tuple);
    kernels.control::<GetTupleElementOp>(|op, ctx| Control::TupleElement(op.index(ctx) as usize));
    kernels.control::<OptimizationBarrierOp>(|_, _| Control::Identity);
    kernels.control::<DeallocateOp>(|op, ctx| Control::Deallocate { force: op.force(ctx) });

    kernels.control::<GetGlobalOp>(|op, ctx| Control::Global { name: op.sym_name_attr(ctx).into() });
    kernels.control::<SetKeyValueOp>(|op, ctx| Control::SetEntry { key: op.key_attr(ctx).into() });
    kernels.control::<GetKeyValueOp>(|op, ctx| Control::GetEntry { key: op.key_attr(ctx).into() });

    kernels.control::<BeginTraceCaptureOp>(|_, _| Control::BeginCapture);
    kernels.control::<EndTraceCaptureOp>(|_, _| Control::EndCapture);
    kernels.control::<ExecuteTraceOp>(|_, _| Control::Replay);
    kernels.control::<CaptureOrExecuteTraceOp>(|op, ctx| Control::Traced {
        allocate: op.allocate_slots_callee_attr(ctx).into(),
        capture: op.capture_callee_attr(ctx).into(),
        inputs: op.inputs(ctx).len(),
    });
}
