//! The kernels of the `ttnn` dialect, by family.
//!
//! Each op is decoded once, while planning, into a struct that knows nothing of the IR. Its kernel hands that struct
//! and the tensors to `ttnn_tensor::compute` or to the fabric.

mod activation;
mod attention;
mod attributes;
mod binary;
mod cache;
mod collective;
mod conv;
mod creation;
mod device;
mod experts;
mod files;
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
    experts::register(kernels);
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
