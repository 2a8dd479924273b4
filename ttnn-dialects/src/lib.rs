//! MLIR's standard dialects, defined with `ttnn-ir`'s public API. They read and write what `mlir-opt` 22 does.
//!
//! Each dialect is a module and a Cargo feature of its name. All are on by default.
//!
//! ```
//! use ttnn_ir::Context;
//! use ttnn_ir::rewrite::{Canonicalizer, Pipeline};
//! use ttnn_ir::text::{ParseOptions, parse};
//!
//! let mut ctx = Context::new();
//! ttnn_dialects::register_all(&mut ctx);
//! let source = "
//!     func.func @six() -> i32 {
//!       %three = arith.constant 3 : i32
//!       %sum = arith.addi %three, %three : i32
//!       return %sum : i32
//!     }";
//! let module = parse(&mut ctx, source, &ParseOptions::new("six.mlir"))?.module;
//! Pipeline::new().then(Canonicalizer::new()).run(&mut ctx, module)?;
//! assert!(module.display(&ctx).to_string().contains("%c6_i32 = arith.constant 6 : i32"));
//! # Ok::<(), ttnn_ir::Diagnostic>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "affine")]
pub mod affine;

#[cfg(feature = "arith")]
pub mod arith;

#[cfg(feature = "cf")]
pub mod cf;

pub mod conversion;

#[cfg(feature = "index")]
pub mod index;

#[cfg(any(feature = "memref", feature = "tensor"))]
pub mod indexing;

#[cfg(feature = "llvm")]
pub mod llvm;

#[cfg(feature = "math")]
pub mod math;

#[cfg(feature = "memref")]
pub mod memref;

#[cfg(feature = "arith")]
mod scalar;

#[cfg(feature = "scf")]
pub mod scf;

#[cfg(feature = "tensor")]
pub mod tensor;

#[cfg(feature = "ub")]
pub mod ub;

use ttnn_ir::Context;

/// Registers every dialect and pass whose feature is on.
pub fn register_all(ctx: &mut Context) {
    for register in REGISTER {
        register(ctx);
    }
}

const REGISTER: &[fn(&mut Context)] = &[
    #[cfg(feature = "affine")]
    Context::register::<affine::Affine>,
    #[cfg(feature = "arith")]
    Context::register::<arith::Arith>,
    #[cfg(feature = "cf")]
    Context::register::<cf::Cf>,
    #[cfg(feature = "index")]
    Context::register::<index::Index>,
    #[cfg(feature = "llvm")]
    Context::register::<llvm::Llvm>,
    #[cfg(feature = "math")]
    Context::register::<math::Math>,
    #[cfg(feature = "memref")]
    Context::register::<memref::MemRef>,
    #[cfg(feature = "scf")]
    Context::register::<scf::Scf>,
    #[cfg(feature = "tensor")]
    Context::register::<tensor::Tensor>,
    #[cfg(feature = "ub")]
    Context::register::<ub::Ub>,
    #[cfg(feature = "lower-affine")]
    conversion::LowerAffine::register,
    #[cfg(feature = "convert-scf-to-cf")]
    conversion::ConvertScfToCf::register,
    #[cfg(feature = "convert-to-llvm")]
    conversion::ConvertToLlvm::register,
];
