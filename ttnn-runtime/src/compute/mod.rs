//! What the ops compute, as pure functions on one chip's tensors. Nothing here knows the IR.

pub(crate) mod adamw;
pub(crate) mod binary;
pub(crate) mod creation;
mod elementwise;
pub(crate) mod indexing;
pub(crate) mod lanes;
pub(crate) mod movement;
pub(crate) mod quantize;
pub(crate) mod random;
pub(crate) mod reduce;
pub(crate) mod sampling;
pub(crate) mod sort;
mod strided;
pub(crate) mod ternary;
pub(crate) mod unary;
