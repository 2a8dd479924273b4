//! From `affine` to `scf`, `memref` and `arith`.

mod accesses;
mod control_flow;
mod expressions;
mod reductions;

use ttnn_ir::pass::{Pass, PassInfo};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Conversion, ConversionTarget};

/// Turns affine maps into arithmetic, affine loops and conditionals into those of `scf`, and affine accesses into those
/// of `memref`.
///
/// It fails on `affine.vector_load` and `affine.vector_store`, which need the `vector` dialect.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LowerAffine;

impl LowerAffine {
    /// The pass.
    pub fn new() -> Self {
        Self
    }

    /// Makes the pass known by its name, and registers the dialects whose ops it builds.
    pub fn register(ctx: &mut Context) {
        ctx.register::<crate::scf::Scf>();
        ctx.register::<crate::memref::MemRef>();
        ctx.register_pass(PassInfo::of(Self, "Lower affine to scf, memref and arith"));
    }
}

impl Pass for LowerAffine {
    fn name(&self) -> &str {
        "lower-affine"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        affine_patterns(Conversion::new(ConversionTarget::new().illegal_dialect("affine"))).apply_partial(ctx, root)
    }
}

/// Adds the patterns of [`LowerAffine`] to a conversion of your own. They keep all types as they are.
pub fn affine_patterns(conversion: Conversion) -> Conversion {
    conversion
        .pattern(expressions::apply)
        .pattern(expressions::min)
        .pattern(expressions::max)
        .pattern(expressions::linearize)
        .pattern(expressions::delinearize)
        .pattern(accesses::load)
        .pattern(accesses::store)
        .pattern(accesses::prefetch)
        .pattern(accesses::dma_start)
        .pattern(accesses::dma_wait)
        .pattern(control_flow::for_loop)
        .pattern(control_flow::conditional)
        .pattern(control_flow::parallel)
        .pattern(control_flow::leave)
}
