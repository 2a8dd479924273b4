//! Removing symbols that nothing needs.

use foldhash::{HashMap, HashSet};

use crate::builtin::VerbatimOp;
use crate::op::Flags;
use crate::pass::Pass;
use crate::{Context, Diagnostic, Operation, SymbolUsers};

/// Erases the symbols that are not public and that no chain of references leads to from an op that stays.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SymbolDce;

impl SymbolDce {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for SymbolDce {
    fn name(&self) -> &str {
        "symbol-dce"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        expect_symbol_table(ctx, root)?;
        erase_unneeded(ctx, root, |_, _| true);
        Ok(())
    }
}

pub(super) fn expect_symbol_table(ctx: &Context, root: Operation) -> Result<(), Diagnostic> {
    if root.has_flag(ctx, Flags::SYMBOL_TABLE) {
        return Ok(());
    }
    Err(root.error(ctx, "is no symbol table, which this pass needs to run on"))
}

/// Whether `op`, which is inside `root`, is a symbol whose users are all in sight.
pub(super) fn is_discardable(ctx: &Context, op: Operation, root: Operation) -> bool {
    let is_in_table = op.parent_op(ctx).is_some_and(|parent| parent.has_flag(ctx, Flags::SYMBOL_TABLE));
    is_in_table
        && op.is_discardable_symbol(ctx)
        && (root.parent_op(ctx).is_none() || op.symbol_visibility(ctx) == "private")
        && !op.results(ctx).iter().any(|result| result.is_used(ctx))
}

/// Erases the unneeded symbols inside `root` that `is_candidate` picks.
pub(super) fn erase_unneeded(ctx: &mut Context, root: Operation, is_candidate: impl Fn(&Context, Operation) -> bool) {
    let users = SymbolUsers::new(ctx, root);
    let mut unneeded = HashSet::default();
    let mut needs: HashMap<Operation, Vec<Operation>> = HashMap::default();
    for op in root.walk(ctx).skip(1) {
        if is_discardable(ctx, op, root) && is_candidate(ctx, op) {
            unneeded.insert(op);
            for &user in users.of(op) {
                needs.entry(user).or_default().push(op);
            }
        }
    }
    let candidates = unneeded.clone();
    let mut pending = vec![root];
    while let Some(op) = pending.pop() {
        let mut needed = needs.remove(&op).unwrap_or_default();
        // Text that was not parsed may name any symbol beside it.
        if op.is::<VerbatimOp>(ctx) {
            needed.extend(op.enclosing_block(ctx).ops(ctx));
        }
        pending.extend(needed.into_iter().filter(|symbol| unneeded.remove(symbol)));
        let inside = op.regions(ctx).iter().flat_map(|region| region.ops(ctx));
        pending.extend(inside.filter(|nested| !candidates.contains(nested)));
    }
    for op in unneeded {
        if !op.is_erased(ctx) {
            op.erase(ctx);
        }
    }
}
