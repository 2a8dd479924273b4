//! The kernels of the `ttir` dialect, by family.
//!
//! A TTIR op decodes to the struct of its TTNN twin where it has one. It is never converted to that twin, which would
//! repeat the lowering that it is there to check. Where tt-mlir documents one thing and the library's kernel does
//! another, a TTIR op follows the documents.

mod attention;
mod cache;
mod collective;
mod composite;
mod conv;
mod creation;
mod elementwise;
mod experts;
mod indexing;
mod layout;
mod matmul;
mod movement;
mod norm;
mod pool;
mod quantization;
mod reduction;

use crate::model::Kernels;

pub(super) fn register(kernels: &mut Kernels) {
    attention::register(kernels);
    cache::register(kernels);
    collective::register(kernels);
    composite::register(kernels);
    conv::register(kernels);
    creation::register(kernels);
    elementwise::register(kernels);
    experts::register(kernels);
    indexing::register(kernels);
    matmul::register(kernels);
    movement::register(kernels);
    norm::register(kernels);
    pool::register(kernels);
    quantization::register(kernels);
    reduction::register(kernels);
}
