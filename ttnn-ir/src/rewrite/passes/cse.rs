//! Common subexpression elimination.

use foldhash::HashMap;

use super::expression::Expression;
use crate::analysis::Dominance;
use crate::op::Flags;
use crate::pass::Pass;
use crate::rewrite::constants::may_be_isolated;
use crate::rewrite::journal::Editor;
use crate::{Block, Context, Diagnostic, Effect, Operation, Region, Use};

/// Replaces each op that has no effects with an equal one that dominates it, and each op that only reads with an equal
/// one in its block, if nothing between the two may write. It erases the unused ops that it meets.
///
/// Ops are equal when their operands, properties, attributes, result types and regions are. Floats go by their bits.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cse;

impl Cse {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for Cse {
    fn name(&self) -> &str {
        "cse"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        self.run_on_each(ctx, &[root])
    }

    fn run_on_each(&self, ctx: &mut Context, roots: &[Operation]) -> Result<(), Diagnostic> {
        let mut merger = Merger {
            editor: Editor::new(ctx, roots),
            dominance: Dominance::new(),
            available: HashMap::default(),
            history: Vec::new(),
            writes: 0,
        };
        for &root in roots {
            for region in root.regions(ctx).to_vec() {
                merger.visit_region(ctx, region, root)?;
            }
        }
        Ok(())
    }
}

/// Where an op may stand for an equal one that it dominates.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Reach {
    /// Anywhere inside this op, which is the closest that may be isolated from above.
    Inside(Operation),
    /// In this block, for as long as no further op that may write has been met.
    UntilWrite { block: Block, writes: usize },
}

type Key = (Expression, Reach);

struct Merger {
    editor: Editor,
    dominance: Dominance,
    /// The ops that dominate the one being visited.
    available: HashMap<Key, Operation>,
    /// The keys of `available`, oldest first, so that leaving a block can forget its own.
    history: Vec<Key>,
    /// How many ops that may write have been met.
    writes: usize,
}

impl Merger {
    fn visit_region(&mut self, ctx: &mut Context, region: Region, scope: Operation) -> Result<(), Diagnostic> {
        let outside = self.history.len();
        if let Some(block) = region.only_block(ctx) {
            self.visit_block(ctx, block, scope)?;
        } else {
            // The blocks that dominate the next, each with the history before it.
            let mut dominators: Vec<(Block, usize)> = Vec::new();
            for block in self.dominance.preorder(ctx, region).to_vec() {
                let parent = self.dominance.immediate_dominator(ctx, block);
                while let Some((_, mark)) = dominators.pop_if(|(open, _)| Some(*open) != parent) {
                    self.forget_since(mark);
                }
                dominators.push((block, self.history.len()));
                self.visit_block(ctx, block, scope)?;
            }
        }
        self.forget_since(outside);
        Ok(())
    }

    fn forget_since(&mut self, mark: usize) {
        for key in self.history.drain(mark..) {
            self.available.remove(&key);
        }
    }

    fn visit_block(&mut self, ctx: &mut Context, block: Block, scope: Operation) -> Result<(), Diagnostic> {
        for op in block.ops(ctx).collect::<Vec<_>>() {
            if op.is_erased(ctx) {
                continue;
            }
            let inner_scope = if may_be_isolated(ctx, op) { op } else { scope };
            for region in op.regions(ctx).to_vec() {
                self.visit_region(ctx, region, inner_scope)?;
            }
            if self.may_write(ctx, op) {
                self.writes += 1;
            } else if self.editor.erase_if_dead(ctx, op)?.is_none()
                && let Some(key) = self.key(ctx, op, block, scope)
            {
                self.merge(ctx, op, key)?;
            }
        }
        Ok(())
    }

    /// The ops inside `op` are counted on their own.
    fn may_write(&self, ctx: &Context, op: Operation) -> bool {
        let Some(effects) = op.own_effects(ctx) else { return true };
        let is_overwritten = |destination: &Use| self.editor.buffers.is_mutable(destination.get(ctx));
        effects.iter().any(|on| on.effect == Effect::Write) || op.dps_inits(ctx).iter().any(is_overwritten)
    }

    fn merge(&mut self, ctx: &mut Context, op: Operation, key: Key) -> Result<(), Diagnostic> {
        let Some(&earlier) = self.available.get(&key) else {
            self.history.push(key.clone());
            self.available.insert(key, op);
            return Ok(());
        };
        let values = earlier.results(ctx).to_vec();
        self.editor
            .attempt(ctx, op, |rewriter| Ok(rewriter.can_replace(op, &values) && rewriter.replace(op, &values)))?;
        Ok(())
    }

    fn key(&self, ctx: &Context, op: Operation, block: Block, scope: Operation) -> Option<Key> {
        let is_mutable = |value| self.editor.buffers.is_mutable(value);
        let results = op.results(ctx);
        if results.is_empty() || op.has_flag(ctx, Flags::TERMINATOR) || results.iter().copied().any(is_mutable) {
            return None;
        }
        let effects = op.effects(ctx)?;
        if effects.iter().any(|on| on.effect != Effect::Read) {
            return None;
        }
        let expression = Expression::of(ctx, op)?;
        let reads = !effects.is_empty() || expression.inputs().any(is_mutable);
        let reach = if reads { Reach::UntilWrite { block, writes: self.writes } } else { Reach::Inside(scope) };
        Some((expression, reach))
    }
}
