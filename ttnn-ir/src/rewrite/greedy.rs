//! Applying folds and patterns until nothing changes.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::constants::Constants;
use super::fold::may_fold;
use super::journal::{Change, Culprit, Editor};
use super::{PatternSet, regions};
use crate::op::Flags;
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
        for round in 0..self.max_sweeps {
            let mut editor = Editor::new(ctx, &unsettled);
            for root in std::mem::take(&mut unsettled) {
                let edited = self.sweep(ctx, root, &mut editor, &mut budget)?;
                if !edited.is_empty() {
                    unsettled.push(root);
                }
                // What still changes after the first sweep is mostly a few functions, which need not hold up the rest.
                if round > 0 {
                    for scope in scopes_around(ctx, root, edited) {
                        self.settle(ctx, scope, &mut editor, &mut budget)?;
                    }
                }
            }
            if unsettled.is_empty() {
                break;
            }
            has_changed = true;
        }
        Ok(has_changed)
    }

    fn settle(
        &self,
        ctx: &mut Context,
        scope: Operation,
        editor: &mut Editor,
        budget: &mut Budget,
    ) -> Result<(), Diagnostic> {
        for _ in 0..self.max_sweeps {
            if scope.is_erased(ctx) || self.sweep(ctx, scope, editor, budget)?.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Returns the ops in whose regions something changed.
    fn sweep(
        &self,
        ctx: &mut Context,
        root: Operation,
        editor: &mut Editor,
        budget: &mut Budget,
    ) -> Result<Vec<Operation>, Diagnostic> {
        let mut edited = Vec::new();
        // Values may be defined in cycles where control never gets, which patterns do not expect.
        if self.simplifies_regions {
            edited.extend(regions::erase_unreachable_blocks(ctx, root));
        }
        let ops: Vec<Operation> = root.walk(ctx).skip(1).collect();
        if self.canonicalizes {
            let mut constants = Constants::default();
            for &op in &ops {
                let parent = op.parent_op(ctx).unwrap_or(root);
                if constants.gather(ctx, editor, op, root)? {
                    edited.push(parent);
                }
            }
        }
        let mut worklist = Worklist::of(ops);
        while let Some(op) = worklist.pop() {
            if op.is_erased(ctx) || op == root || !op.is_within(ctx, root) {
                continue;
            }
            let culprit = Culprit::of(ctx, op);
            let parent = op.parent_op(ctx).unwrap_or(root);
            let producers = producers(ctx, op);
            let Some(change) = self.simplify(ctx, op, editor)? else { continue };
            edited.push(parent);
            budget.spend(op, &change.new).map_err(|error| culprit.blame(ctx, error))?;
            if !op.is_erased(ctx) {
                // An op that was edited in place may have been the last to use one of them.
                worklist.extend(producers.into_iter().filter(|&producer| is_dead(ctx, editor, producer)));
            }
            worklist.extend(change.affected);
            worklist.extend(change.new);
        }
        if self.simplifies_regions {
            edited.extend(regions::erase_unreachable_blocks(ctx, root));
            edited.extend(regions::erase_dead_arguments(ctx, root));
        }
        Ok(edited)
    }

    /// Tries one thing after another on `op`, until one changes the IR.
    fn simplify(&self, ctx: &mut Context, op: Operation, editor: &mut Editor) -> Result<Option<Change>, Diagnostic> {
        if let Some(change) = editor.erase_if_dead(ctx, op)? {
            return Ok(Some(change));
        }
        if self.canonicalizes
            && let Some(info) = op.info(ctx)
        {
            if may_fold(ctx, op)
                && let Some(change) = editor.attempt(ctx, op, |rewriter| rewriter.fold(op))?
            {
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

/// The nearest op around each of `edited` that is isolated from above, if that lies inside `root`.
fn scopes_around(ctx: &Context, root: Operation, edited: Vec<Operation>) -> Vec<Operation> {
    let mut seen = HashSet::default();
    let mut scopes = Vec::new();
    for op in edited {
        if op.is_erased(ctx) {
            continue;
        }
        let mut inside_root = std::iter::once(op).chain(op.ancestors(ctx)).take_while(|&around| around != root);
        if let Some(scope) = inside_root.find(|around| around.has_flag(ctx, Flags::ISOLATED))
            && scope.is_within(ctx, root)
            && seen.insert(scope)
        {
            scopes.push(scope);
        }
    }
    scopes
}

fn producers(ctx: &Context, op: Operation) -> SmallVec<[Operation; 4]> {
    op.operands(ctx).iter().filter_map(|operand| operand.defining_op(ctx)).collect()
}

fn is_dead(ctx: &Context, editor: &Editor, op: Operation) -> bool {
    !op.is_erased(ctx) && editor.is_dead(ctx, op)
}

/// A stack in which no op is twice.
struct Worklist {
    stack: Vec<Operation>,
    queued: HashSet<Operation>,
}

impl Worklist {
    /// One that gives `ops`, which are distinct, in their order.
    fn of(mut ops: Vec<Operation>) -> Self {
        ops.reverse();
        Self { queued: ops.iter().copied().collect(), stack: ops }
    }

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
