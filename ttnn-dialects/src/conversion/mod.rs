//! The way down: from `affine` to `scf`, from `scf` to `cf`, and from there to `llvm`.
//!
//! Each pass is a Cargo feature of its name. Its `register` makes it a flag of `opt`, as
//! [`register_all`](crate::register_all) does for all of them.

#[cfg(feature = "lower-affine")]
mod affine;
#[cfg(feature = "convert-to-llvm")]
mod llvm;
#[cfg(feature = "convert-scf-to-cf")]
mod loop_nest;
#[cfg(feature = "convert-scf-to-cf")]
mod scf_to_cf;

#[cfg(feature = "lower-affine")]
pub use affine::{LowerAffine, affine_patterns};
#[cfg(feature = "convert-to-llvm")]
pub use llvm::{ConvertToLlvm, llvm_patterns, llvm_types};
#[cfg(feature = "convert-scf-to-cf")]
pub use scf_to_cf::ConvertScfToCf;
