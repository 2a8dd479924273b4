//! Changing IR: the rewriter, patterns, dialect conversion, and the passes that come built in.
//!
//! ```
//! use ttnn_ir::rewrite::{Canonicalizer, Cse, Pipeline};
//! use ttnn_ir::text::{ParseOptions, parse};
//!
//! let mut ctx = ttnn_ir::Context::new();
//! let source = "func.func @f(%x: i32) {
//!     %unused = builtin.unrealized_conversion_cast %x : i32 to f32
//!     return
//! }";
//! let module = parse(&mut ctx, source, &ParseOptions::new("f.mlir"))?.module;
//! Pipeline::new().then(Canonicalizer::new()).then(Cse::new()).run(&mut ctx, module)?;
//! assert!(!module.display(&ctx).to_string().contains("cast"));
//! # Ok::<(), ttnn_ir::Diagnostic>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Edit ops, blocks and regions | [`Rewriter`] |
//! | Apply patterns until nothing changes | [`PatternSet`], or [`Canonicalizer`] for folds too |
//! | Lower one dialect to another | [`Conversion`] |
//! | Give a pass a name and options | [`pass`](crate::pass) |
//!
//! Patterns and passes respect values that are written in place or freed: see
//! [`BufferAnalysis`](crate::analysis::BufferAnalysis).

mod constants;
mod conversion;
mod fold;
mod greedy;
mod journal;
mod passes;
mod patterns;
mod regions;
mod rewriter;
mod surgery;

pub use conversion::{Conversion, ConversionRewriter, ConversionTarget, TypeConverter};
pub(crate) use passes::register_passes;
pub use passes::{
    Canonicalizer, Cse, Inline, LoopInvariantCodeMotion, ReconcileUnrealizedCasts, RemoveDeadCode, SymbolDce,
};
pub use patterns::{Canonicalize, PatternResult, PatternSet};
pub use rewriter::Rewriter;

pub use crate::pass::{Pass, Pipeline};
