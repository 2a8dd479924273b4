//! Passes: their names and options, and running them in order.
//!
//! A pass that is registered in a [`Context`] is a flag of `opt`, and can be named in a pipeline.
//!
//! ```
//! use ttnn_ir::builtin::UnitAttr;
//! use ttnn_ir::pass::{PassInfo, Pipeline};
//! use ttnn_ir::prelude::*;
//! use ttnn_ir::text::{ParseOptions, parse};
//!
//! fn mark(ctx: &mut Context, function: Operation) -> Result<(), Diagnostic> {
//!     function.set_attr(ctx, "my.mark", UnitAttr::get(ctx, ()));
//!     Ok(())
//! }
//!
//! let mut ctx = Context::new();
//! ctx.register_pass(PassInfo::function("mark", "Mark the op that it runs on", mark));
//! let module = parse(&mut ctx, "func.func @f() { return }", &ParseOptions::new("f.mlir"))?.module;
//! Pipeline::parse(&ctx, "builtin.module(cse, func.func(mark))")?.run(&mut ctx, module)?;
//! assert!(module.display(&ctx).to_string().contains("@f() attributes {my.mark}"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod options;
mod pipeline;
mod registry;
mod syntax;

pub use options::PassOptions;
pub use pipeline::{Observer, Pipeline};
pub use registry::PassInfo;

use crate::{Context, Diagnostic, Operation};

/// A change to everything inside an op.
pub trait Pass {
    /// Its name in messages.
    fn name(&self) -> &str;

    /// Rewrites what is inside `root`, which must be valid.
    ///
    /// # Errors
    /// If it cannot do its job.
    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic>;

    /// Runs on each of `roots`, none of which is inside another. A pass that analyses the whole program overrides this
    /// to do so only once.
    ///
    /// # Errors
    /// The first of [`run`](Self::run).
    fn run_on_each(&self, ctx: &mut Context, roots: &[Operation]) -> Result<(), Diagnostic> {
        for &root in roots {
            self.run(ctx, root)?;
        }
        Ok(())
    }
}
