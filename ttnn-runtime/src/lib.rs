//! Runs TTNN programs on an emulated mesh of chips.

mod compute;
mod error;
mod files;
mod formats;
mod parallel;
mod simd;
mod tensor;

pub use error::{Error, Result};
pub use files::TensorFile;
pub use tensor::{DType, Element, Tensor};
