//! Dense tensors in the number formats of Tenstorrent's chips, the files that hold them, and arithmetic on them.
//!
//! Nothing here knows the IR. Large jobs use the threads of the current `rayon` pool, whose size changes no result.

#![allow(
    missing_docs,
    unreachable_pub,
    private_interfaces,
    clippy::len_without_is_empty,
    clippy::should_implement_trait
)]

pub mod compare;
pub mod compute;
mod error;
pub mod files;
pub mod formats;
pub mod parallel;
pub mod simd;
pub mod tensor;

pub use compare::Comparison;
pub use error::{Error, ErrorKind, Result};
pub use files::TensorFile;
pub use tensor::{DType, Element, Tensor};
