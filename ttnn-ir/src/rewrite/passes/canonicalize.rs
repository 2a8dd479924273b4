//! The pass that simplifies with all that the ops themselves bring.

use crate::pass::{Pass, PassInfo, PassOptions};
use crate::rewrite::greedy::Greedy;
use crate::rewrite::{PatternSet, Rewriter};
use crate::{Context, Diagnostic, Op, Operation, bail};

/// Removes dead code, folds ops, and applies their `canonicalize` hooks and any further patterns, until none of that
/// changes anything. It also merges equal constants and hoists them to the start of their function, and erases the
/// blocks that cannot be reached and the block arguments that nothing needs.
#[derive(Clone)]
pub struct Canonicalizer {
    patterns: PatternSet,
    rewrites_per_op: Option<usize>,
    max_iterations: usize,
    simplifies_regions: bool,
}

impl Canonicalizer {
    /// The pass with what the ops themselves bring.
    pub fn new() -> Self {
        Self { patterns: PatternSet::new(), rewrites_per_op: None, max_iterations: 10, simplifies_regions: true }
    }

    /// Adds a pattern for each `O`, as [`PatternSet::op`] does.
    #[must_use]
    pub fn pattern<O: Op>(self, pattern: impl Fn(O, &mut Rewriter<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { patterns: self.patterns.op(pattern), ..self }
    }

    /// Adds a set of patterns.
    #[must_use]
    pub fn patterns(self, patterns: PatternSet) -> Self {
        Self { patterns: self.patterns.with(patterns), ..self }
    }

    /// Bounds the work. The pass fails once one op, with all that was made from it, has been rewritten `limit` times
    /// for each op that the pass started with. By default that is 32 times for each, but at least 100,000 times.
    #[must_use]
    pub fn rewrites_per_op(self, limit: usize) -> Self {
        Self { rewrites_per_op: Some(limit), ..self }
    }

    /// Stops after this many sweeps over the whole IR, by default 10. Each follows its own changes to their end.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Whether to erase unreachable blocks and dead block arguments, as by default.
    #[must_use]
    pub fn simplify_regions(self, simplifies_regions: bool) -> Self {
        Self { simplifies_regions, ..self }
    }

    /// What to register, so that the name `canonicalize` means this pass with its patterns.
    pub fn into_pass_info(self) -> PassInfo {
        let summary = "Fold ops, apply the dialects' patterns, and remove dead code";
        PassInfo::new("canonicalize", summary, move |options| self.clone().configured(options))
            .option("max-iterations", "The most sweeps over the whole IR, or -1 for no limit; 10 by default")
            .option("region-simplify", "`normal`, or `disabled` to keep unreachable blocks and dead block arguments")
    }

    fn configured(mut self, options: &PassOptions) -> Result<Self, Diagnostic> {
        match options.get::<i64>("max-iterations")? {
            Some(-1) => self.max_iterations = usize::MAX,
            Some(limit @ 1..) => self.max_iterations = usize::try_from(limit).unwrap_or(usize::MAX),
            Some(other) => bail!("'max-iterations' is {other}, expected a positive number or -1"),
            None => {}
        }
        match options.text("region-simplify") {
            Some("normal") => self.simplifies_regions = true,
            Some("disabled") => self.simplifies_regions = false,
            Some(other) => bail!("'region-simplify' is '{other}', expected 'normal' or 'disabled'"),
            None => {}
        }
        Ok(self)
    }
}

impl Default for Canonicalizer {
    fn default() -> Self {
        Self::new()
    }
}

impl Pass for Canonicalizer {
    fn name(&self) -> &str {
        "canonicalize"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        self.run_on_each(ctx, &[root])
    }

    fn run_on_each(&self, ctx: &mut Context, roots: &[Operation]) -> Result<(), Diagnostic> {
        let driver = Greedy {
            patterns: &self.patterns,
            canonicalizes: true,
            simplifies_regions: self.simplifies_regions,
            max_sweeps: self.max_iterations,
            rewrites_per_op: self.rewrites_per_op,
        };
        driver.run(ctx, roots)?;
        Ok(())
    }
}
