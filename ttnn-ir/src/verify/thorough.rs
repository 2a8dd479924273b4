//! Finding every independent error in a module that is known to be wrong, and that may have gaps.
//!
//! A check may rely on others having passed, so it is left out where one of those failed or could not be made.

use foldhash::HashSet;

use super::dominance::verify_operands;
use super::{Checked, discardable_attrs, invariants, region_invariants, registered, structure, successors, terminated};
use crate::analysis::Dominance;
use crate::builtin::IndexType;
use crate::op::Flags;
use crate::traits::SymbolTable;
use crate::{Block, Context, Diagnostic, ErrorKind, OpTrait, Operation, Order, SymbolTables, Value, Walk};

/// Where IR is not what its author meant, because some text could not be read.
#[derive(Default)]
pub(crate) struct Gaps {
    /// Blocks that lack an op.
    pub(crate) blocks: HashSet<Block>,
    /// Blocks whose arguments are not known.
    pub(crate) labels: HashSet<Block>,
    /// Ops that may lack a part, or be in the wrong place.
    pub(crate) ops: HashSet<Operation>,
}

/// The errors in `root`, whose regions nest no deeper than those of a file. Malformed ops are taken out of it.
pub(crate) fn all_errors(ctx: &mut Context, root: Operation, mut gaps: Gaps) -> Vec<Diagnostic> {
    let errors = take_out_malformed(ctx, root, &mut gaps);
    let mut verifier = Thorough {
        ctx,
        gaps,
        errors,
        unsound: HashSet::default(),
        doubted: HashSet::default(),
        passed: Vec::new(),
        tangled: HashSet::default(),
    };
    verifier.check(root);
    verifier.check_uses();
    verifier.errors.into_iter().map(|error| error.with_kind(ErrorKind::Invalid)).collect()
}

/// The accessors of an op that does not fit its table may panic, so no other op's verifier must come upon it.
fn take_out_malformed(ctx: &mut Context, root: Operation, gaps: &mut Gaps) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut malformed = Vec::new();
    root.walk_with(ctx, Order::Pre, |op| {
        let Some(Err(error)) = op.info(ctx).map(|info| structure(ctx, op, info)) else { return Walk::<()>::Continue };
        if !gaps.ops.contains(&op) && !gaps.is_directly_in(ctx, op) && !gaps.may_be_implied(ctx, op) {
            errors.push(error.for_op(ctx, op));
        }
        malformed.push(op);
        Walk::Skip
    });
    for op in malformed {
        gaps.blocks.extend(op.block(ctx));
        gaps.ops.insert(op);
        for result in op.results(ctx).to_vec() {
            let ty = result.ty(ctx);
            let stand_in = Value::placeholder(ctx, ty);
            result.replace_all_uses_with(ctx, stand_in);
        }
        op.detach(ctx);
    }
    errors
}

fn blocks_of(ctx: &Context, op: Operation) -> impl Iterator<Item = Block> {
    op.regions(ctx).iter().flat_map(|region| region.blocks(ctx)).copied()
}

impl Gaps {
    fn is_directly_in(&self, ctx: &Context, op: Operation) -> bool {
        blocks_of(ctx, op).any(|block| self.blocks.contains(&block))
    }

    /// Whether the reader may have added `op` in the place of a terminator that it could not read.
    fn may_be_implied(&self, ctx: &Context, op: Operation) -> bool {
        op.has_flag(ctx, Flags::TERMINATOR)
            && op.block(ctx).is_some_and(|block| self.blocks.contains(&block))
            && op.parent_op(ctx).is_some_and(|parent| parent.has_flag(ctx, Flags::IMPLICIT_TERMINATOR))
    }
}

struct Thorough<'c> {
    ctx: &'c Context,
    gaps: Gaps,
    errors: Vec<Diagnostic>,
    /// The ops that have an error or a gap, in them or inside them.
    unsound: HashSet<Operation>,
    /// Indices that were computed from unknown values. Whether an index is allowed may depend on its whole history.
    doubted: HashSet<Value>,
    /// The ops that passed their own checks.
    passed: Vec<Operation>,
    /// The ops with a region whose branches are not all sound.
    tangled: HashSet<Operation>,
}

impl Thorough<'_> {
    /// Checks `op` and all inside it, and says whether that is sound.
    fn check(&mut self, op: Operation) -> bool {
        let is_sound = self.check_own(op) && self.check_inside(op);
        if !is_sound {
            self.unsound.insert(op);
            if !op.successors(self.ctx).is_empty() {
                self.tangled.extend(op.parent_op(self.ctx));
            }
        }
        is_sound
    }

    fn report(&mut self, op: Operation, outcome: Checked) -> bool {
        let Err(error) = outcome else { return true };
        self.errors.push(error.for_op(self.ctx, op));
        false
    }

    fn check_own(&mut self, op: Operation) -> bool {
        let ctx = self.ctx;
        if op.operands(ctx).iter().any(|value| value.block(ctx).is_none() || self.doubted.contains(value)) {
            self.doubted.extend(op.results(ctx).iter().filter(|result| result.ty(ctx).is::<IndexType>(ctx)));
            return false;
        }
        let has_unknown_successor = op.successors(ctx).iter().any(|block| self.gaps.labels.contains(block));
        if has_unknown_successor || self.gaps.ops.contains(&op) || self.gaps.may_be_implied(ctx, op) {
            return false;
        }
        let outcome = own_invariants(ctx, op);
        if (outcome.is_err() && self.gaps.is_directly_in(ctx, op)) || !self.report(op, outcome) {
            return false;
        }
        self.passed.push(op);
        true
    }

    fn check_inside(&mut self, op: Operation) -> bool {
        let ctx = self.ctx;
        let mut is_sound = true;
        for block in blocks_of(ctx, op) {
            let has_gap = self.gaps.blocks.contains(&block);
            let mut has_doubtful_end = has_gap;
            for inner in block.ops(ctx) {
                if !self.check(inner) {
                    is_sound = false;
                    has_doubtful_end |= inner.next(ctx).is_none() || inner.has_flag(ctx, Flags::TERMINATOR);
                }
            }
            is_sound &= !has_doubtful_end && self.report(op, terminated(ctx, block));
            // A lost branch changes which blocks come before which.
            if has_gap && !(block.is_entry(ctx) && block.next(ctx).is_none()) {
                self.tangled.insert(op);
            }
        }
        if is_sound {
            return self.report(op, region_invariants(ctx, op));
        }
        if op.has_flag(ctx, Flags::SYMBOL_TABLE) && !self.tangled.contains(&op) {
            self.report(op, SymbolTable::verify_regions(ctx, op));
        }
        false
    }

    /// Checks that the values and symbols which sound ops use are there to be used.
    fn check_uses(&mut self) {
        let ctx = self.ctx;
        let mut dominance = Dominance::new();
        let mut symbols = SymbolTables::new();
        for op in std::mem::take(&mut self.passed) {
            if !op.ancestors(ctx).any(|around| self.tangled.contains(&around))
                && !self.report(op, verify_operands(ctx, op, &mut dominance))
            {
                continue;
            }
            if let Some(check) = op.info(ctx).and_then(|info| info.verify_symbol_uses)
                && !self.unsound.contains(&op)
                && self.has_sound_symbols(op, &mut symbols)
            {
                self.report(op, check(ctx, op, &mut symbols));
            }
        }
    }

    /// Whether each symbol that `op` names is sound, or surely does not exist.
    fn has_sound_symbols(&self, op: Operation, symbols: &mut SymbolTables) -> bool {
        let ctx = self.ctx;
        let is_table_whole = op.nearest_symbol_table(ctx).is_none_or(|table| !self.gaps.is_directly_in(ctx, table));
        op.symbol_references(ctx).into_iter().all(|reference| match symbols.lookup(ctx, op, reference) {
            Some(symbol) => !self.unsound.contains(&symbol),
            None => is_table_whole && reference.nested(ctx).is_empty(),
        })
    }
}

fn own_invariants(ctx: &Context, op: Operation) -> Checked {
    discardable_attrs(ctx, op)?;
    registered(ctx, op)?;
    if let Some(info) = op.info(ctx) {
        invariants(ctx, op, info)?;
    }
    successors(ctx, op)
}
