//! Dense tensors in the number formats of Tenstorrent's chips, the files that hold them, and arithmetic on them.
//!
//! Nothing here knows the IR. Large jobs use the threads of the current `rayon` pool, whose size changes no result.
//!
//! | To | Use |
//! |---|---|
//! | Make, read, reshape or convert a tensor | [`Tensor`], [`DType`] |
//! | Compute what an op computes | [`compute`], which has a module for each family of ops |
//! | Write a kernel of your own | [`Tensor::compute`], [`Tensor::read_f32`], [`Tensor::as_slice`] |
//! | Read or write `.npy`, `.npz` and `.safetensors` | [`TensorFile`] |
//! | Hold a result against an expected one | [`Comparison`] |

pub mod compare;
pub mod compute;
mod error;
pub mod files;
mod formats;
mod huge_pages;
pub mod parallel;
mod simd;
pub mod tensor;

pub use compare::Comparison;
pub use error::{Error, ErrorKind, Result};
pub use files::TensorFile;
pub use huge_pages::HugePages;
pub use simd::transpose;
pub use tensor::{DType, Element, Tensor};
