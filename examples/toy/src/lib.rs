//! A compiler for a small tensor language: a parser, a dialect, passes, and a way down to MLIR's `llvm` dialect.

pub mod dialect;
pub mod language;
pub mod lower;
pub mod shapes;
mod simplify;

/// The passes from the `toy` dialect to `llvm`.
pub const PIPELINE: &str = "builtin.module(inline, symbol-dce, infer-shapes, canonicalize, cse, lower-toy, lower-affine, \
                            convert-scf-to-cf, convert-to-llvm, reconcile-unrealized-casts)";

/// Registers the dialect, those that it is lowered to, and their passes.
pub fn register(ctx: &mut ttnn_ir::Context) {
    ctx.register::<dialect::Toy>();
    ttnn_dialects::register_all(ctx);
}
