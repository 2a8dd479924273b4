//! Removing ops whose results nothing reads.

use super::memory::Memory;
use super::{Pass, Rewriter};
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
        let mut memory = Memory::analyse(ctx, root);
        let mut pending: Vec<Operation> = root.walk(ctx).skip(1).collect();
        while let Some(op) = pending.pop() {
            if !op.is_erased(ctx) && op.ancestors(ctx).any(|outer| outer == root) {
                let mut rewriter = Rewriter::new(ctx, op, &mut memory, &mut pending);
                if rewriter.is_dead(op) {
                    rewriter.erase(op);
                }
            }
        }
        Ok(())
    }
}
