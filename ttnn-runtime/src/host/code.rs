//! Compiled functions: blocks of instructions on registers.

use ttnn_ir::Operation;
use ttnn_tensor::Tensor;

use super::library::Routine;
use super::loops::Nest;
use super::scalar::Scalar;

/// The place of one number in a function's frame. A struct or an array has one for each number in it.
pub(super) type Register = usize;

pub(super) struct Code {
    /// The entry is the first.
    pub functions: Vec<Function>,
    /// They are the first allocations, in this order.
    pub globals: Vec<Global>,
}

pub(super) struct Global {
    pub bytes: Tensor,
    pub is_constant: bool,
}

pub(super) struct Function {
    pub op: Operation,
    /// What each register starts as, which is the value of a constant.
    pub frame: Vec<u64>,
    pub parameters: Vec<Register>,
    /// The entry is the first.
    pub blocks: Vec<Block>,
    pub nests: Vec<Nest>,
}

pub(super) struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub terminator: Operation,
}

pub(super) struct Instruction {
    pub op: Operation,
    pub kind: Kind,
}

pub(super) enum Kind {
    /// An operation of fewer than three operands ignores the others.
    Compute {
        scalar: Scalar,
        to: Register,
        from: [Register; 3],
    },
    Load {
        to: Register,
        address: Register,
        size: usize,
    },
    Store {
        from: Register,
        address: Register,
        size: usize,
    },
    Call {
        callee: Callee,
        arguments: Box<[Register]>,
        results: Box<[Register]>,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Function(usize),
    Library(Routine),
}

pub(super) enum Exit {
    Jump(Edge),
    Branch { condition: Register, if_true: Edge, if_false: Edge },
    Switch { value: Register, cases: Vec<(u64, Edge)>, default: Edge },
    Return(Vec<Register>),
    Unreachable,
}

pub(super) struct Edge {
    pub target: usize,
    /// All sources are read before any argument is written.
    pub moves: Vec<Move>,
    /// The nest of loops that it enters from outside.
    pub nest: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Register,
    pub from: Register,
}
