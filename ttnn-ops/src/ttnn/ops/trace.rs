//! Ops that record the commands sent to the device, so that they can be replayed without the host.

use ttnn_ir::builtin::{BoolAttr, FlatSymbolRefAttr, RankedTensorType, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttnn::{DeviceType, GlobalSemaphoreType};

/// Starts recording.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.begin_trace_capture", effects(Read, Write), verify)]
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
#[ttnn_op(name = "ttnn.end_trace_capture", effects(Read, Write), verify)]
pub struct EndTraceCapture {
    pub device: Operand<DeviceType>,
    pub trace_id: Operand<RankedTensorType>,
    /// The command queue: 0 or 1.
    #[ttnn_op(default = 0)]
    pub cq_id: Ui32Attr,
}

/// Replays a recording on the buffers that it was made with.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.execute_trace", effects(Read, Write), verify)]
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

/// Records a function the first time, and replays it after that.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.capture_or_execute_trace", effects(Read, Write), verify_symbol_uses)]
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
