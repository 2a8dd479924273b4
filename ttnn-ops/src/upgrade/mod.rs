//! Reads the text that older releases of tt-mlir wrote, back to October 2025, as today's dialect.
//!
//! ```
//! use ttnn_ir::{Context, text::ParseOptions};
//!
//! let old = r#"
//!     func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
//!       %0 = "ttnn.pow"(%x, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
//!       return %0 : tensor<4xf32>
//!     }"#;
//! let mut ctx = Context::new();
//! let upgraded = ttnn_ops::upgrade::parse(&mut ctx, old, &ParseOptions::new("old.mlir"))?;
//! assert!(upgraded.parsed.module.walk(&ctx).any(|op| op.name(&ctx) == "ttnn.pow_tensor"));
//! assert_eq!(upgraded.changes.iter().collect::<Vec<_>>(), [("ops renamed", 1)]);
//! # Ok::<(), ttnn_ir::Diagnostic>(())
//! ```
//!
//! Every rule looks for a form that today's dialect refuses or ignores, never at a date, so current text passes
//! through unchanged.

// `syntax` respells the attributes that today's parser cannot read. The parser then keeps the ops and properties that
// it does not know, and `ops` rewrites those.
mod advice;
mod ops;
mod report;
mod syntax;

use std::error::Error;
use std::fmt::{self, Display};

use ttnn_ir::text::{self, ParseOptions, Parsed};
use ttnn_ir::{Context, Diagnostic, Op, ensure};

pub use advice::{advise, is_old};
pub use report::Changes;
use report::Report;

use crate::ttir::Ttir;
use crate::ttnn::{AllReduceOp, Ttnn};

/// The [`cause`](Diagnostic::cause) of the error for an old form that today's dialect cannot say.
#[derive(Clone, Copy, Debug)]
pub struct NoCounterpart;

impl Display for NoCounterpart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an older form has no counterpart today")
    }
}

impl Error for NoCounterpart {}

fn refusal(why: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot be upgraded: {why}")).caused_by(NoCounterpart)
}

/// What [`parse`] read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Upgraded {
    /// The module, in today's dialect. Its warnings name each field that was dropped although it disagreed with a type
    /// or has no counterpart, at the first place where it was found.
    pub parsed: Parsed,
    /// What the rules changed.
    pub changes: Changes,
}

/// Reads a whole file, old or current, and verifies the result. It registers [`Ttnn`] and [`Ttir`].
///
/// # Errors
/// The first fault in the text, or the first thing that today's dialect cannot say. It is also an error if `ctx` has
/// an older revision registered.
pub fn parse(ctx: &mut Context, source: &str, options: &ParseOptions) -> Result<Upgraded, Diagnostic> {
    let mut report = Report::default();
    let mut parsed = read(ctx, source, options, &mut report)?;
    parsed.warnings.extend(report.warnings);
    Ok(Upgraded { parsed, changes: report.changes })
}

fn read(ctx: &mut Context, source: &str, options: &ParseOptions, report: &mut Report) -> Result<Parsed, Diagnostic> {
    ctx.register::<Ttnn>();
    ctx.register::<Ttir>();
    ensure!(
        ctx.op_info(AllReduceOp::NAME) == Some(AllReduceOp::INFO),
        "cannot upgrade to today's dialect in a context that has an older revision registered"
    );
    let respelled = syntax::respell(ctx, source, options, report)?;
    let parsed = text::parse(ctx, &respelled, &options.clone().keep_unknown(true).verify(false))?;
    ops::rewrite(ctx, parsed.module, report)?;
    options.verify_module(ctx, parsed.module)?;
    Ok(parsed)
}
