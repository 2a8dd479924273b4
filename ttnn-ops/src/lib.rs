//! Tenstorrent's `ttnn`, `ttir` and `ttcore` MLIR dialects, defined in Rust.
//!
//! [`ttnn`], [`ttir`] and [`ttcore`] are the dialects as tt-mlir defines them, with their verifiers and [`rules`].
//! Each op is a struct such as [`ttnn::Matmul`], which shows its fields, and a handle such as [`ttnn::MatmulOp`], which builds and reads it.
//! [`v2025`] holds five ops in their form of early 2025.
//!
//! ```
//! use ttnn_ir::builtin::ModuleOp;
//! use ttnn_ir::func::{FuncOp, ReturnOp};
//! use ttnn_ir::prelude::*;
//! use ttnn_ops::ttcore::DataType;
//! use ttnn_ops::ttnn::{MatmulOp, ReluOp, Ttnn, tensor_type};
//!
//! let mut ctx = Context::new();
//! ctx.register::<Ttnn>();
//! let [x, w, y] = [[32, 64], [64, 10], [32, 10]].map(|shape| tensor_type(&ctx, &shape, DataType::Bf16).into());
//! let location = Location::unknown(&ctx);
//! let module = ModuleOp::new(&mut ctx, location);
//! let body = module.body(&ctx);
//!
//! let mut b = Builder::at_end(&mut ctx, body);
//! let (_, entry) = FuncOp::build_with_entry(&mut b, "layer", &[x, w], &[y]);
//! let arguments = entry.arguments(b.ctx()).to_vec();
//! let mut b = b.inside(entry);
//! let product = MatmulOp::builder().a(arguments[0]).b(arguments[1]).infer(&mut b)?;
//! let activated = ReluOp::builder().input(product).infer(&mut b)?;
//! ReturnOp::builder().operands([activated]).build(&mut b);
//!
//! module.operation().verify(&ctx)?;
//! # Ok::<(), Diagnostic>(())
//! ```

#![forbid(unsafe_code)]

/// Declares traits that have nothing to check.
macro_rules! marker_traits {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl ttnn_ir::OpTrait for $name {
            const NAME: &'static str = stringify!($name);
        }
    )*};
}

/// Declares `OPS`: the ops of one file, for their dialect.
macro_rules! ops {
    ($($op:ty),+ $(,)?) => {
        pub(crate) const OPS: &[&ttnn_ir::OpInfo] = &[$(<$op as ttnn_ir::Op>::INFO),+];
    };
}

mod check;
mod mesh;
pub mod rules;
mod syntax;
pub mod ttcore;
pub mod ttir;
pub mod ttnn;
pub mod upgrade;
pub mod v2025;

pub use mesh::{declared_device, mesh_shape};
