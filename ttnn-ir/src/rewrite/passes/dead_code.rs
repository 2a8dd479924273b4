//! Removing ops whose results nothing reads.

use crate::pass::Pass;
use crate::rewrite::PatternSet;
use crate::{Context, Diagnostic, Operation};

/// Erases the ops that have no observable effect and whose results are unused, or only released.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RemoveDeadCode;

impl RemoveDeadCode {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for RemoveDeadCode {
    fn name(&self) -> &str {
        "remove-dead-code"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        self.run_on_each(ctx, &[root])
    }

    fn run_on_each(&self, ctx: &mut Context, roots: &[Operation]) -> Result<(), Diagnostic> {
        // Applying patterns erases dead ops, even if there are no patterns.
        PatternSet::new().run_on_each(ctx, roots)
    }
}
