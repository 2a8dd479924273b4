//! Lowers a function to the steps that the executor runs.

mod card;
mod control;
mod draft;
pub(crate) mod entry;
mod functions;
mod hoisted;
mod kernel;
mod lifetimes;
mod missing;
mod program;
mod target;
mod window;

pub(crate) use self::card::{CardCall, StepDemand};
pub(crate) use self::functions::lower;
pub(crate) use self::program::{
    Action, DecodedKernel, Function, FunctionId, Home, KernelCall, Program, Slot, Step, Traced, Window,
};
#[cfg(feature = "cli")]
pub(crate) use self::target::chip;
pub(crate) use self::target::mesh_for;
