//! The intrinsics, `llvm.intr.*`. [`CallIntrinsicOp`](super::CallIntrinsicOp) calls any that is not here.

mod float;
mod hints;
mod integer;
mod masked;
mod memory;
mod reductions;

pub use float::*;
pub use hints::*;
pub use integer::*;
pub use masked::*;
pub use memory::*;
pub use reductions::*;
