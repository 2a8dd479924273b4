//! The verifiers of the `ttnn` ops, by family.
//!
//! They accept what tt-mlir accepts, so many leave a result's shape unchecked, in whole or in part. Whether a program
//! can run is for the runtime to say.

mod attention;
mod cache;
mod collective;
mod conv;
mod custom;
mod elementwise;
mod experts;
mod heads;
mod image;
mod matmul;
mod memory;
mod movement;
mod norm;
mod quantization;
mod reduction;
mod trace;

use crate::check::{Checked, Number};

/// A mesh has two axes.
fn mesh_axis(cluster_axis: Number) -> Checked {
    cluster_axis.either(0, 1)
}

/// A chip has two command queues.
fn command_queue(cq_id: Number) -> Checked {
    cq_id.either(0, 1)
}
