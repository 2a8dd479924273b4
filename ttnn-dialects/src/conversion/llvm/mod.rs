//! From `func`, `arith`, `math`, `index`, `cf`, `ub` and `memref` to `llvm`.

mod arith;
mod branches;
mod c_interface;
mod descriptor;
mod division;
mod emit;
mod functions;
mod index;
mod math;
mod memref;
mod patterns;
mod symbols;
mod types;

use ttnn_ir::pass::{Pass, PassInfo};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Conversion, ConversionTarget};

use self::patterns::Patterns;
pub use self::types::llvm_types;
use crate::{llvm, ub};

/// Lowers `func`, `arith`, `math`, `index`, `cf`, `ub` and `memref` to `llvm`, for a machine with 64-bit addresses.
///
/// As in MLIR, an op that it cannot lower stays, with casts around it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ConvertToLlvm;

impl ConvertToLlvm {
    /// The pass.
    pub fn new() -> Self {
        Self
    }

    /// Makes the pass known by its name, and registers the dialects whose ops it builds.
    pub fn register(ctx: &mut Context) {
        ctx.register::<llvm::Llvm>();
        ctx.register_pass(PassInfo::of(Self, "Lower func, arith, math, index, cf, ub and memref to llvm"));
    }
}

impl Pass for ConvertToLlvm {
    fn name(&self) -> &str {
        "convert-to-llvm"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        let conversion = Conversion::new(ConversionTarget::new().legal_dialect("llvm")).types(llvm_types());
        llvm_patterns(conversion).apply_partial(ctx, root)
    }
}

/// Adds the patterns of [`ConvertToLlvm`] to a conversion of your own, whose types must extend [`llvm_types`].
pub fn llvm_patterns(conversion: Conversion) -> Conversion {
    let mut patterns = Patterns::new(conversion);
    functions::add(&mut patterns);
    arith::add(&mut patterns);
    branches::add(&mut patterns);
    index::add(&mut patterns);
    math::add(&mut patterns);
    memref::add(&mut patterns);
    patterns.rename::<ub::PoisonOp, llvm::PoisonOp>();
    patterns.rename::<ub::UnreachableOp, llvm::UnreachableOp>();
    patterns.finish()
}
