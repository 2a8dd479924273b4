//! The kernels of the `ttnn` dialect, by family.
//!
//! Each op is decoded once, while planning, into a struct that knows nothing of the IR. Its kernel hands that struct
//! and the tensors to `ttnn_tensor::compute` or to the fabric.

mod activation;
pub(super) mod attention;
pub(super) mod attributes;
pub(super) mod binary;
pub(super) mod cache;
pub(super) mod collective;
pub(super) mod conv;
pub(super) mod creation;
mod device;
mod element_types;
pub(super) mod experts;
mod files;
pub(super) mod heads;
pub(super) mod indexing;
pub(super) mod matmul;
pub(super) mod movement;
pub(super) mod norm;
pub(super) mod optimizer;
pub(super) mod pool;
pub(super) mod quantization;
pub(super) mod random;
pub(super) mod reduction;
pub(super) mod unary;
mod v2025;
pub(super) mod window;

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
