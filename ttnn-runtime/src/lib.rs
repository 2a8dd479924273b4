//! Runs TTNN programs on an emulated mesh of chips.

mod compute;
mod error;
mod formats;
mod parallel;
mod simd;
mod tensor;

pub use error::{Error, Result};
pub use tensor::{DType, Element, Tensor};
