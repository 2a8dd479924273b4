//! Dialect conversion: rewriting until only legal ops are left, with types that change on the way.

mod driver;
mod rewriter;
mod structural;
mod target;
mod types;

use std::sync::Arc;

pub use rewriter::ConversionRewriter;
pub use target::ConversionTarget;
pub use types::TypeConverter;

use super::PatternResult;
use super::patterns::ByOp;
use crate::{Context, Diagnostic, Op, Operation, Value};

type Pattern = dyn Fn(Operation, &[Value], &mut ConversionRewriter<'_>) -> Result<bool, Diagnostic> + Send + Sync;

/// Applies patterns to each op that its [`ConversionTarget`] does not call legal, and again to the ops that they build.
///
/// Ops are taken in the order in which they are printed, and patterns in the order in which they were added. Nothing
/// is ever undone: a pattern that returns `false` must not have changed any op that was there, and after an error the
/// IR is left half converted.
#[derive(Clone)]
#[doc(alias = "DialectConversion")]
pub struct Conversion {
    target: ConversionTarget,
    types: TypeConverter,
    patterns: ByOp<Pattern>,
    retyped: Vec<&'static str>,
    converts_signatures: bool,
    goes_backwards: bool,
}

impl Conversion {
    /// A conversion with no patterns, in which no type changes.
    pub fn new(target: ConversionTarget) -> Self {
        Self {
            target,
            types: TypeConverter::new(),
            patterns: ByOp::default(),
            retyped: Vec::new(),
            converts_signatures: false,
            goes_backwards: false,
        }
    }

    /// Says what each type becomes.
    #[must_use]
    pub fn types(self, types: TypeConverter) -> Self {
        Self { types, ..self }
    }

    /// Adds a pattern for each `O`. It reads the converted operands from `operands`, and all else from `op`.
    ///
    /// Use [`O::adaptor_over`](Op::adaptor_over) to name them. An operand that does not become exactly one value is
    /// there unchanged, for [`ConversionRewriter::converted`].
    #[must_use]
    pub fn pattern<O: Op, R: PatternResult>(
        mut self,
        pattern: impl Fn(O, &[Value], &mut ConversionRewriter<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        let untyped = move |op: Operation, operands: &[Value], rewriter: &mut ConversionRewriter<'_>| {
            let Some(op) = op.cast(rewriter.ctx()) else { return Ok(false) };
            pattern(op, operands, rewriter).into_result()
        };
        self.patterns.add(Some(O::NAME), Arc::new(untyped));
        self
    }

    /// Adds a pattern for every op that is not legal.
    #[must_use]
    pub fn any<R: PatternResult>(
        mut self,
        pattern: impl Fn(Operation, &[Value], &mut ConversionRewriter<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        let fallible = move |op: Operation, operands: &[Value], rewriter: &mut ConversionRewriter<'_>| {
            pattern(op, operands, rewriter).into_result()
        };
        self.patterns.add(None, Arc::new(fallible));
        self
    }

    /// Keeps each `O`, but with converted types: see [`ConversionRewriter::retype`].
    #[must_use]
    pub fn retype<O: Op>(mut self) -> Self {
        self.retyped.push(O::NAME);
        self
    }

    /// Does as [`retype`](Self::retype) for the functions of any dialect, and for their calls, returns and branches.
    #[must_use]
    pub fn signatures(self) -> Self {
        Self { converts_signatures: true, ..self }
    }

    /// Takes the ops of each block from the last to the first, each still before those inside it. Patterns that split
    /// the block at their op then move every op once, not once for each split before it.
    #[must_use]
    pub fn backwards(self) -> Self {
        Self { goes_backwards: true, ..self }
    }

    /// Converts what is inside `root`. Ops of which the target says nothing may stay, and so may casts.
    ///
    /// # Errors
    /// If a pattern fails, or an illegal op is left.
    #[doc(alias = "applyPartialConversion")]
    pub fn apply_partial(&self, ctx: &mut Context, root: impl Into<Operation>) -> Result<(), Diagnostic> {
        driver::convert(self, ctx, root.into(), driver::Extent::Partial)
    }

    /// Converts all that is inside `root`.
    ///
    /// # Errors
    /// If a pattern fails, or an op is left that the target does not call legal.
    #[doc(alias = "applyFullConversion")]
    pub fn apply_full(&self, ctx: &mut Context, root: impl Into<Operation>) -> Result<(), Diagnostic> {
        driver::convert(self, ctx, root.into(), driver::Extent::Full)
    }
}
