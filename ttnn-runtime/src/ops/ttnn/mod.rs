//! The kernels of the `ttnn` dialect, by family.
//!
//! A kernel reads the op's attributes and calls into `compute` or the fabric, which know nothing of the IR.

mod attention;
mod attributes;
mod binary;
mod cache;
mod collective;
mod conv;
mod creation;
mod device;
mod heads;
mod indexing;
mod matmul;
mod movement;
mod norm;
mod optimizer;
mod pool;
mod quantization;
mod random;
mod reduction;
mod unary;
mod v2025;
mod window;

use crate::model::Kernels;

pub(super) fn register(kernels: &mut Kernels) {
    attention::register(kernels);
    binary::register(kernels);
    cache::register(kernels);
    collective::register(kernels);
    conv::register(kernels);
    creation::register(kernels);
    device::register(kernels);
    heads::register(kernels);
    indexing::register(kernels);
    matmul::register(kernels);
    movement::register(kernels);
    norm::register(kernels);
    optimizer::register(kernels);
    pool::register(kernels);
    quantization::register(kernels);
    random::register(kernels);
    reduction::register(kernels);
    unary::register(kernels);
    v2025::register(kernels);
}
