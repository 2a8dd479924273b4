//! Patterns, and sets of them.

use std::sync::Arc;

use foldhash::HashMap;

use super::Rewriter;
use super::greedy::Greedy;
use crate::pass::Pass;
use crate::{Context, Diagnostic, Op, Operation};

/// The simplification of an op that is declared with `canonicalize`: for what a fold cannot do, since it edits the IR.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `canonicalize`, but does not implement `Canonicalize`"
)]
pub trait Canonicalize: Op {
    /// A pattern, as for [`PatternSet::op`].
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool;
}

/// What a pattern returns: whether it changed the IR, or else an error that ends the pass.
#[diagnostic::on_unimplemented(
    message = "a pattern cannot return `{Self}`",
    note = "return a `bool` that says whether it changed the IR, or a `Result<bool, Diagnostic>`"
)]
pub trait PatternResult {
    /// The same as a `Result`.
    ///
    /// # Errors
    /// If the pattern failed.
    fn into_result(self) -> Result<bool, Diagnostic>;
}

impl PatternResult for bool {
    fn into_result(self) -> Result<bool, Diagnostic> {
        Ok(self)
    }
}

impl PatternResult for Result<bool, Diagnostic> {
    fn into_result(self) -> Self {
        self
    }
}

/// Patterns of the type `P` by the op that they match, in the order in which they were added.
pub(super) struct ByOp<P: ?Sized> {
    all: Vec<(Option<&'static str>, Arc<P>)>,
    /// For each name, its own patterns with those for any op among them.
    named: HashMap<&'static str, Vec<Arc<P>>>,
    for_any: Vec<Arc<P>>,
}

impl<P: ?Sized> Default for ByOp<P> {
    fn default() -> Self {
        Self { all: Vec::new(), named: HashMap::default(), for_any: Vec::new() }
    }
}

impl<P: ?Sized> Clone for ByOp<P> {
    fn clone(&self) -> Self {
        Self { all: self.all.clone(), named: self.named.clone(), for_any: self.for_any.clone() }
    }
}

impl<P: ?Sized> ByOp<P> {
    pub(super) fn add(&mut self, name: Option<&'static str>, pattern: Arc<P>) {
        self.all.push((name, pattern.clone()));
        match name {
            Some(name) => self.named.entry(name).or_insert_with(|| self.for_any.clone()).push(pattern),
            None => {
                for patterns in self.named.values_mut() {
                    patterns.push(pattern.clone());
                }
                self.for_any.push(pattern);
            }
        }
    }

    pub(super) fn matching(&self, name: &str) -> &[Arc<P>] {
        self.named.get(name).unwrap_or(&self.for_any)
    }
}

pub(super) type Pattern<'a> = dyn Fn(Operation, &mut Rewriter<'_>) -> Result<bool, Diagnostic> + Send + Sync + 'a;

/// Patterns that are applied together, until none of them changes anything. Earlier ones are tried first.
///
/// A pattern is a function of an op and a [`Rewriter`] just before it, and returns a [`PatternResult`]. One that returns
/// `false` must not have changed any op that was there, but may have built some, which are dropped.
#[derive(Clone, Default)]
#[doc(alias = "RewritePatternSet")]
pub struct PatternSet {
    pub(super) patterns: ByOp<Pattern<'static>>,
}

impl PatternSet {
    /// A set with no patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern for each `O`.
    #[must_use]
    pub fn op<O: Op, R: PatternResult>(
        mut self,
        pattern: impl Fn(O, &mut Rewriter<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        let untyped = move |op: Operation, rewriter: &mut Rewriter<'_>| match op.cast(rewriter.ctx()) {
            Some(op) => pattern(op, rewriter).into_result(),
            None => Ok(false),
        };
        self.patterns.add(Some(O::NAME), Arc::new(untyped));
        self
    }

    /// Adds a pattern for every op, registered or not.
    #[must_use]
    pub fn any<R: PatternResult>(
        mut self,
        pattern: impl Fn(Operation, &mut Rewriter<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        let fallible = move |op: Operation, rewriter: &mut Rewriter<'_>| pattern(op, rewriter).into_result();
        self.patterns.add(None, Arc::new(fallible));
        self
    }

    /// Adds a pattern for each op that has the interface `I`: `.interface(|op, cost: Box<dyn Cost>, rewriter| ..)`.
    #[must_use]
    pub fn interface<I: ?Sized + 'static, R: PatternResult>(
        self,
        pattern: impl Fn(Operation, Box<I>, &mut Rewriter<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.any(move |op, rewriter| match op.interface::<I>(rewriter.ctx()) {
            Some(interface) => pattern(op, interface, rewriter).into_result(),
            None => Ok(false),
        })
    }

    /// Adds the patterns of `other`.
    #[must_use]
    pub fn with(mut self, other: Self) -> Self {
        for (name, pattern) in other.patterns.all {
            self.patterns.add(name, pattern);
        }
        self
    }

    /// Applies the patterns inside `root` and erases dead ops, but folds nothing. Returns whether anything changed.
    ///
    /// # Errors
    /// If a pattern fails, or the patterns never stop.
    #[doc(alias = "applyPatternsGreedily")]
    pub fn apply(&self, ctx: &mut Context, root: impl Into<Operation>) -> Result<bool, Diagnostic> {
        Greedy::only(self).run(ctx, &[root.into()])
    }
}

impl Pass for PatternSet {
    fn name(&self) -> &str {
        "patterns"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        self.run_on_each(ctx, &[root])
    }

    fn run_on_each(&self, ctx: &mut Context, roots: &[Operation]) -> Result<(), Diagnostic> {
        Greedy::only(self).run(ctx, roots)?;
        Ok(())
    }
}
