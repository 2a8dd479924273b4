//! Ops that compute nothing, but steer the planner or the executor.

use ttnn_ir::Attribute;
use ttnn_ir::builtin::StringAttr;

/// What such an op asks for. A function is named by a reference to its symbol.
pub(crate) enum Control {
    /// A module, a function, a device or a global: it is there to be referred to.
    Declaration,
    Return,
    Tuple,
    TupleElement(usize),
    /// Each result is the operand with the same index.
    Identity,
    Deallocate {
        force: bool,
    },
    Call {
        callee: Attribute,
        kind: CallKind,
    },
    /// A call of `decomposition`, unless there is a kernel for `name`.
    Composite {
        name: StringAttr,
        decomposition: Attribute,
    },
    Global {
        name: StringAttr,
    },
    SetEntry {
        key: Attribute,
    },
    GetEntry {
        key: Attribute,
    },
    BeginCapture,
    EndCapture,
    Replay,
    /// The operands are the device, then `inputs` tensors, then semaphores.
    Traced {
        allocate: Attribute,
        capture: Attribute,
        inputs: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CallKind {
    Plain,
    /// The results are kept for as long as the operands stay the same.
    Cached,
}
