//! What the ops compute, as pure functions on one chip's tensors. Nothing here knows the IR.

pub mod adamw;
pub mod attention;
pub mod binary;
pub mod channel_norm;
pub mod conv;
pub mod creation;
mod double;
mod elementwise;
mod gemm;
pub mod heads;
pub mod indexing;
pub mod kv_cache;
pub mod lanes;
pub mod matmul;
mod moments;
pub mod movement;
pub mod norm;
mod numbers;
pub mod pool;
pub mod quantize;
pub mod random;
pub mod reduce;
pub mod rotary;
pub mod router;
pub mod rows;
#[cfg(test)]
mod samples;
pub mod sampling;
pub mod softmax;
pub mod sort;
mod strided;
pub mod ternary;
pub mod typecast;
pub mod unary;
pub mod window;

#[cfg(test)]
mod against_loops;
#[cfg(test)]
mod exactness;
