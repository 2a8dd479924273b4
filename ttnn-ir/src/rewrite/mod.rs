//! Changing IR: folding, patterns, common subexpressions, dead code, and pipelines of passes.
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
//! # Values that are memory
//!
//! In a dialect where ops free their operands or write into them, equal values are not always interchangeable. All
//! rewriting here goes by the effects that ops declare:
//!
//! - A value that is written in place, or that shares memory with one, is never merged with another. Nor is one that
//!   goes to an op with unknown effects.
//! - An op that does nothing but free a value is a *release*. It does not keep that value alive. When two values
//!   merge, the later release stays, and a release moves behind any new use of its value.

mod cse;
mod dead_code;
mod greedy;
mod memory;
mod pass;
mod rewriter;
mod surgery;

pub use cse::Cse;
pub use dead_code::RemoveDeadCode;
pub use greedy::Canonicalizer;
pub use pass::{Pass, Pipeline};
pub use rewriter::{Canonicalize, Rewriter};
