//! A program as the executor reads it: straight lists of steps over numbered slots, with no IR left to look up.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use ttnn_ir::{Attribute, Operation, Value};

use super::CardCall;
use crate::mesh::Route;
use crate::model::{Arithmetic, Decoded, HostResult, Kernel};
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
    /// The number of steps that have a [`CardCall`].
    pub card_calls: usize,
}

impl Program {
    pub(crate) fn entry(&self) -> FunctionId {
        self.functions.len() - 1
    }

    pub(super) fn new_keeper(&mut self) -> usize {
        self.keepers += 1;
        self.keepers - 1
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
    /// `None` unless it computes, and has a tensor on the device.
    pub card: Option<Box<CardCall>>,
    /// The slots to let go of afterwards, in a function that has no `deallocate` to say so.
    pub last_uses: Box<[Slot]>,
}

impl Step {
    pub(super) fn new(op: Operation, operands: Slots, results: Range<Slot>, action: Action) -> Self {
        Self { op, operands, results, action, card: None, last_uses: Box::default() }
    }
}

pub(crate) enum Action {
    Kernel(KernelCall),
    /// Each result is another name for the buffer of the operand with this index, perhaps in another shape.
    Alias(Slots),
    Deallocate {
        force: bool,
    },
    Call(FunctionId),
    /// A call into the CPU module, which has its own tensors.
    HostCall(FunctionId),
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
    pub kernel: Option<DecodedKernel>,
    pub operand_specs: Box<[TensorSpec]>,
    /// The indices of the operands that it updates in place.
    pub writes: Slots,
    /// Where each result lives. Those past the end get buffers of their own.
    pub homes: SmallVec<[Home; 1]>,
    /// An operand whose buffer the op frees when it is done.
    pub frees: Option<usize>,
    /// Whether block floats are encoded as the device does it.
    pub on_device: bool,
    /// Whether the shape of a result may differ from that of its type in dimensions of 1.
    pub ignores_ones: bool,
    /// Host memory that one shard of the results certainly takes.
    pub host_bytes: u64,
}

impl KernelCall {
    /// A call without a kernel, which gives each result a buffer and leaves the operands alone.
    pub(super) fn allocating(operand_specs: Box<[TensorSpec]>, results: &[TensorSpec]) -> Self {
        Self {
            kernel: None,
            writes: Slots::new(),
            homes: SmallVec::new(),
            frees: None,
            on_device: operand_specs.iter().find(|spec| spec.is_tensor()).is_some_and(TensorSpec::on_device),
            ignores_ones: false,
            host_bytes: results.iter().map(|spec| spec.footprint().data_bytes).fold(0, u64::saturating_add),
            operand_specs,
        }
    }
}

/// A kernel, and what was read from one op for it.
pub(crate) struct DecodedKernel {
    pub kernel: Arc<Kernel>,
    pub decoded: Arc<Decoded>,
    pub arithmetic: Arithmetic,
    pub route: Route,
    pub host_result: HostResult,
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
#[derive(Default)]
pub(crate) struct Window {
    pub steps: Vec<Step>,
    /// Slots from before the window that it reads.
    pub inputs: Vec<Slot>,
    /// Slots that it defines and does not deallocate.
    pub outputs: Vec<Slot>,
    /// Inputs that it deallocates, and the op that does.
    pub deallocated: Vec<(Slot, Operation)>,
}
