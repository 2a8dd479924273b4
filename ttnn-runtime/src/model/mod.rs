//! What the author of a kernel sees.

mod registry;
mod run;

pub(crate) use self::registry::{Body, Erased, Kernel, Results};
pub use self::registry::{KernelFn, KernelOutput, Kernels};
pub use self::run::{Run, ShardRun};
pub(crate) use self::run::{Site, wiring};
