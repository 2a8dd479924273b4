//! The registry of kernels, and the kernels of the `ttnn` dialect, by family.
//!
//! A kernel reads the op's attributes and calls into `compute` or the fabric, which know nothing of the IR.

mod collective;
mod device;
mod registry;
mod run;
mod v2025;

pub(crate) use self::registry::{Body, Erased, Kernel, Results};
pub use self::registry::{KernelFn, KernelOutput, Kernels};
pub use self::run::{Run, ShardRun};
pub(crate) use self::run::{Site, wiring};

fn register_all(kernels: &mut Kernels) {
    collective::register(kernels);
    device::register(kernels);
    v2025::register(kernels);
}
