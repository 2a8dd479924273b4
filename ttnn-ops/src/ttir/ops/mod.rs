//! The ops of the `ttir` dialect, by family. Where an op has a twin in `ttnn`, the two share their shape functions.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

pub(super) mod attention;
pub(super) mod binary;
pub(super) mod cache;
pub(super) mod collective;
pub(super) mod conv;
pub(super) mod creation;
pub(super) mod experts;
pub(super) mod indexing;
pub(super) mod matmul;
pub(super) mod memory;
pub(super) mod movement;
pub(super) mod norm;
pub(super) mod pool;
pub(super) mod quantization;
pub(super) mod reduction;
pub(super) mod training;
pub(super) mod unary;

pub use attention::*;
pub use binary::*;
pub use cache::*;
pub use collective::*;
pub use conv::*;
pub use creation::*;
pub use experts::*;
pub use indexing::*;
pub use matmul::*;
pub use memory::*;
pub use movement::*;
pub use norm::*;
pub use pool::*;
pub use quantization::*;
pub use reduction::*;
pub use training::*;
pub use unary::*;
