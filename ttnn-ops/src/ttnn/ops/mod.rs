//! The ops of the `ttnn` dialect, by family. Each has its struct, its [rules](crate::rules) and its verifier together.
//!
//! A verifier accepts all that tt-mlir's does, so many leave a result's shape unchecked. The shape rule is strict.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

pub(crate) mod attention;
pub(crate) mod binary;
pub(crate) mod cache;
pub(crate) mod collective;
pub(crate) mod conv;
pub(crate) mod conv_weights;
pub(crate) mod creation;
pub(crate) mod custom;
pub(crate) mod experts;
pub(crate) mod heads;
pub(crate) mod indexing;
pub(crate) mod matmul;
pub(crate) mod memory;
pub(crate) mod movement;
pub(crate) mod norm;
pub(crate) mod pool;
pub(crate) mod quantization;
pub(crate) mod reduction;
pub(crate) mod trace;
pub(crate) mod training;
pub(crate) mod unary;

pub use attention::*;
pub use binary::*;
pub use cache::*;
pub use collective::*;
pub use conv::*;
pub use conv_weights::*;
pub use creation::*;
pub use custom::*;
pub use experts::*;
pub use heads::*;
pub use indexing::*;
pub use matmul::*;
pub use memory::*;
pub use movement::*;
pub use norm::*;
pub use pool::*;
pub use quantization::*;
pub use reduction::*;
pub use trace::*;
pub use training::*;
pub use unary::*;
