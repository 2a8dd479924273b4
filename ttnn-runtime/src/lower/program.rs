//! A program as the executor reads it: straight lists of steps over numbered slots, with no IR left to look up.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use ttnn_ir::{Attribute, Operation, Value};

use crate::model::Kernel;
use crate::target::TensorSpec;

/// The place of one value in its function's frame. A tuple has one for each of its leaves.
pub(crate) type Slot = usize;
pub(crate) type Slots = SmallVec<[Slot; 3]>;
/// An index into [`Program::functions`].
pub(crate) type FunctionId = usize;

pub(crate) struct Program {
    /// Callees come before their callers, so the entry is the last.
    pub functions: Vec<Function>,
    /// The number of steps that keep something between runs.
    pub keepers: usize,
}

impl Program {
    pub(crate) fn entry(&self) -> FunctionId {
        self.functions.len() - 1
    }
}

pub(crate) struct Function {
    pub op: Operation,
    /// The parameters take the first slots.
    pub parameters: usize,
    /// By slot.
    pub specs: Vec<TensorSpec>,
    /// By slot.
    pub values: Vec<Value>,
    pub steps: Vec<Step>,
    pub returns: Slots,
    pub return_op: Operation,
    /// The most steps that one call can take, those of its callees included.
    pub cost: u64,
    /// The longest chain of calls below it.
    pub height: usize,
}

impl Function {
    pub(crate) fn parameter_specs(&self) -> impl Iterator<Item = &TensorSpec> + Clone {
        self.specs[..self.parameters].iter()
    }

    pub(crate) fn return_specs(&self) -> impl Iterator<Item = &TensorSpec> + Clone {
        self.returns.iter().map(|&slot| &self.specs[slot])
    }
}

pub(crate) struct Step {
    pub op: Operation,
    pub operands: Slots,
    pub results: Range<Slot>,
    pub action: Action,
}

pub(crate) enum Action {
    Kernel(KernelCall),
    /// Each result is another name for the buffer of the operand with the same index, perhaps in another shape.
    Alias,
    Deallocate {
        force: bool,
    },
    Call(FunctionId),
    /// A call whose results are kept for as long as its operands stay the same.
    Cached {
        callee: FunctionId,
        keeper: usize,
    },
    /// A zeroed tensor or an empty dictionary, made once and kept.
    Global {
        keeper: usize,
    },
    SetEntry {
        key: Attribute,
    },
    GetEntry {
        key: Attribute,
    },
    /// Records steps without running them. The first result is the trace's id.
    Capture(Arc<Window>),
    Replay,
    Traced(Traced),
}

/// Runs a trace on slots that are allocated once and kept. The operands are the device, the inputs, and semaphores.
pub(crate) struct Traced {
    pub allocate: FunctionId,
    pub capture: FunctionId,
    /// For each input, whether it is on the device.
    pub on_device: Box<[bool]>,
    pub keeper: usize,
}

pub(crate) struct KernelCall {
    /// `None` only in a dry run.
    pub kernel: Option<Kernel>,
    pub operand_specs: Box<[TensorSpec]>,
    /// The indices of the operands with a write effect.
    pub writes: Slots,
    /// Where each result lives, if some result does not get a buffer of its own.
    pub homes: Box<[Home]>,
    /// An operand whose buffer the op frees when it is done.
    pub consumes: Option<usize>,
    /// Whether block floats are encoded as the device does it.
    pub on_device: bool,
    /// Whether a host result is one tensor for the whole mesh. `None` if it is as the first operand is.
    pub aggregates: Option<bool>,
    /// Host memory that one shard of the results certainly takes.
    pub host_bytes: u64,
}

/// Where a result lives on the device.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    OwnBuffer,
    /// It takes no memory beyond that of this operand, which keeps its own values.
    Within(usize),
    /// It is this operand, which the kernel has written.
    Operand(usize),
}

/// The steps between `begin_trace_capture` and `end_trace_capture`.
pub(crate) struct Window {
    pub steps: Vec<Step>,
    /// Slots from before the window that it reads.
    pub inputs: Vec<Slot>,
    /// Slots that it defines and does not deallocate.
    pub outputs: Vec<Slot>,
    /// Inputs that it deallocates, and the op that does.
    pub deallocated: Vec<(Slot, Operation)>,
}
