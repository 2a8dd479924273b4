//! Lowers a function to the steps that the executor runs.

mod aliasing;
pub(crate) mod entry;
mod functions;
mod missing;
mod program;
mod residence;
pub(crate) mod target;
mod window;

pub(crate) use self::functions::{lower, needs_no_kernel};
pub(crate) use self::program::{Action, Function, FunctionId, Home, KernelCall, Program, Slot, Step, Traced, Window};
