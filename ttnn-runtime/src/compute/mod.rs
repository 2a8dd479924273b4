//! What the ops compute, as pure functions on one chip's tensors. Nothing here knows the IR.

pub(crate) mod adamw;
pub(crate) mod attention;
pub(crate) mod binary;
pub(crate) mod channel_norm;
pub(crate) mod conv;
pub(crate) mod creation;
mod elementwise;
mod gemm;
pub(crate) mod heads;
pub(crate) mod indexing;
pub(crate) mod kv_cache;
pub(crate) mod lanes;
pub(crate) mod matmul;
pub(crate) mod movement;
pub(crate) mod norm;
pub(crate) mod pool;
pub(crate) mod quantize;
pub(crate) mod random;
pub(crate) mod reduce;
pub(crate) mod rotary;
pub(crate) mod router;
pub(crate) mod rows;
#[cfg(test)]
mod samples;
pub(crate) mod sampling;
pub(crate) mod softmax;
pub(crate) mod sort;
mod strided;
pub(crate) mod ternary;
pub(crate) mod unary;
pub(crate) mod window;

#[cfg(test)]
mod against_loops;
