//! Applying folds and patterns until nothing changes.

use foldhash::{HashMap, HashSet};

use super::constants::Constants;
use super::journal::{Change, Culprit, Editor};
use super::{PatternSet, regions};
use crate::{Context, Diagnostic, Operation};

/// By default, what one op becomes may be rewritten this often for each op of the program...
const REWRITES_PER_OP: usize = 32;
/// ...and this often however small the program is.
const LEAST_REWRITES: usize = 100_000;

pub(super) struct Greedy<'p> {
    pub(super) patterns: &'p PatternSet,
    /// Whether to fold ops, apply their own `canonicalize`, and gather constants.
    pub(super) canonicalizes: bool,
    pub(super) simplifies_regions: bool,
    pub(super) max_sweeps: usize,
    pub(super) rewrites_per_op: Option<usize>,
}

impl<'p> Greedy<'p> {
    pub(super) fn only(patterns: &'p PatternSet) -> Self {
        Self {
            patterns,
            canonicalizes: false,
            simplifies_regions: false,
            max_sweeps: usize::MAX,
            rewrites_per_op: None,
        }
    }

    /// Returns whether anything changed.
    pub(super) fn run(&self, ctx: &mut Context, roots: &[Operation]) -> Result<bool, Diagnostic> {
        let size: usize = roots.iter().map(|root| root.walk(ctx).count()).sum();
        let limit = match self.rewrites_per_op {
            Some(each) => size.saturating_mul(each),
            None => (size * REWRITES_PER_OP).max(LEAST_REWRITES),
        };
        let mut budget = Budget { limit, ancestors: HashMap::default(), spent: HashMap::default() };
        let mut unsettled = roots.to_vec();
        let mut has_changed = false;
        // A pattern may edit any op without saying so, so only a whole sweep without change shows that none is left.
        for _ in 0..self.max_sweeps {
            let mut editor = Editor::new(ctx, &unsettled);
            for root in std::mem::take(&mut unsettled) {
                if self.sweep(ctx, root, &mut editor, &mut budget)? {
                    unsettled.push(root);
                }
            }
            if unsettled.is_empty() {
                break;
            }
            has_changed = true;
        }
        Ok(has_changed)
    }

    fn sweep(
        &self,
        ctx: &mut Context,
        root: Operation,
        editor: &mut Editor,
        budget: &mut Budget,
    ) -> Result<bool, Diagnostic> {
        // Values may be defined in cycles where control never gets, which patterns do not expect.
        let mut has_changed = self.simplifies_regions && regions::erase_unreachable_blocks(ctx, root);
        let ops: Vec<Operation> = root.walk(ctx).skip(1).collect();
        if self.canonicalizes {
            let mut constants = Constants::default();
            for &op in &ops {
                has_changed |= constants.gather(ctx, editor, op, root)?;
            }
        }
        let mut worklist = Worklist::default();
        worklist.extend(ops.into_iter().rev());
        while let Some(op) = worklist.pop() {
            if op.is_erased(ctx) || op == root || !op.is_within(ctx, root) {
                continue;
            }
            let culprit = Culprit::of(ctx, op);
            let producers = producers(ctx, op);
            let Some(change) = self.simplify(ctx, op, editor)? else { continue };
            has_changed = true;
            budget.spend(op, &change.new).map_err(|error| culprit.blame(ctx, error))?;
            if !op.is_erased(ctx) {
                // An op that was edited in place may have been the last to use one of them.
                worklist.extend(producers.into_iter().filter(|&producer| is_dead(ctx, editor, producer)));
            }
            worklist.extend(change.affected);
            worklist.extend(change.new);
        }
        if self.simplifies_regions {
            has_changed |= regions::erase_unreachable_blocks(ctx, root);
            has_changed |= regions::erase_dead_arguments(ctx, root);
        }
        Ok(has_changed)
    }

    /// Tries one thing after another on `op`, until one changes the IR.
    fn simplify(&self, ctx: &mut Context, op: Operation, editor: &mut Editor) -> Result<Option<Change>, Diagnostic> {
        if let Some(change) = editor.erase_if_dead(ctx, op)? {
            return Ok(Some(change));
        }
        if self.canonicalizes
            && let Some(info) = op.info(ctx)
        {
            if let Some(change) = editor.attempt(ctx, op, |rewriter| rewriter.fold(op))? {
                return Ok(Some(change));
            }
            if let Some(hook) = info.canonicalize
                && let Some(change) = editor.attempt(ctx, op, |rewriter| Ok(hook(op, rewriter)))?
            {
                return Ok(Some(change));
            }
        }
        for pattern in self.patterns.patterns.matching(op.name(ctx)) {
            if let Some(change) = editor.attempt(ctx, op, |rewriter| pattern(op, rewriter))? {
                return Ok(Some(change));
            }
        }
        Ok(None)
    }
}

fn producers(ctx: &Context, op: Operation) -> Vec<Operation> {
    op.operands(ctx).iter().filter_map(|operand| operand.defining_op(ctx)).collect()
}

fn is_dead(ctx: &Context, editor: &Editor, op: Operation) -> bool {
    !op.is_erased(ctx) && editor.is_dead(ctx, op)
}

/// A stack in which no op is twice.
#[derive(Default)]
struct Worklist {
    stack: Vec<Operation>,
    queued: HashSet<Operation>,
}

impl Worklist {
    fn extend(&mut self, ops: impl IntoIterator<Item = Operation>) {
        for op in ops {
            if self.queued.insert(op) {
                self.stack.push(op);
            }
        }
    }

    fn pop(&mut self) -> Option<Operation> {
        let op = self.stack.pop()?;
        self.queued.remove(&op);
        Some(op)
    }
}

/// Tells patterns that undo each other from those that have much to do. It counts the rewrites of each original op,
/// with those of all that was made from it.
struct Budget {
    limit: usize,
    /// The original op from which each new one comes.
    ancestors: HashMap<Operation, Operation>,
    spent: HashMap<Operation, usize>,
}

impl Budget {
    fn spend(&mut self, op: Operation, new: &[Operation]) -> Result<(), Diagnostic> {
        let original = self.ancestors.get(&op).copied().unwrap_or(op);
        self.ancestors.extend(new.iter().map(|&new| (new, original)));
        let spent = self.spent.entry(original).or_default();
        *spent += 1;
        let limit = self.limit;
        crate::ensure!(*spent <= limit, "still changes after {limit} rewrites; patterns may be undoing each other");
        Ok(())
    }
}
