//! The registry of kernels, and the kernels of the `ttnn` dialect, by family.
//!
//! A kernel reads the op's attributes and calls into `compute` or the fabric, which know nothing of the IR.

mod attributes;
mod binary;
mod collective;
mod creation;
mod device;
mod indexing;
mod movement;
mod optimizer;
mod quantization;
mod random;
mod reduction;
mod registry;
mod run;
mod unary;
mod v2025;

pub(crate) use self::registry::{Body, Erased, Kernel, Results};
pub use self::registry::{KernelFn, KernelOutput, Kernels};
pub use self::run::{Run, ShardRun};
pub(crate) use self::run::{Site, wiring};

fn register_all(kernels: &mut Kernels) {
    binary::register(kernels);
    collective::register(kernels);
    creation::register(kernels);
    device::register(kernels);
    indexing::register(kernels);
    movement::register(kernels);
    optimizer::register(kernels);
    quantization::register(kernels);
    random::register(kernels);
    reduction::register(kernels);
    unary::register(kernels);
    v2025::register(kernels);
}
