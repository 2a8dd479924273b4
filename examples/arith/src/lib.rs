//! A slice of MLIR's `arith` and `cf` dialects, for scalars. It exchanges text and bytecode with `mlir-opt`.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

pub mod arith;
pub mod cf;
mod folds;
