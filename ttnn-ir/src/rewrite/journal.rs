//! The layer between the plain rewriter and the buffer analysis: it notes edits, and then puts the releases right.

use foldhash::HashSet;

use super::Rewriter;
use crate::analysis::BufferAnalysis;
use crate::op::Flags;
use crate::{Context, Diagnostic, Effect, EffectOn, Listener, Operation, SymbolTables, Value};

/// The edits of one step.
#[derive(Default)]
struct Journal {
    replaced: Vec<(Value, Value)>,
    /// Ops that were changed or moved, and so may read a value later than before.
    changed: Vec<Operation>,
    /// The results of erased ops that still had a use.
    orphans: Vec<Value>,
    /// The operands of erased ops.
    dropped: Vec<Value>,
    /// Ops that may simplify further.
    affected: Vec<Operation>,
}

impl Listener for Journal {
    fn inserted(&mut self, _: &Context, op: Operation) {
        self.changed.push(op);
    }

    fn modified(&mut self, _: &Context, op: Operation) {
        self.changed.push(op);
    }

    fn replacing(&mut self, ctx: &Context, old: Value, new: Value) {
        self.replaced.push((old, new));
        self.affected.extend(old.users(ctx));
    }

    fn erasing(&mut self, ctx: &Context, op: Operation) {
        self.orphans.extend(op.results(ctx).iter().filter(|result| result.is_used(ctx)));
        self.dropped.extend(op.operands(ctx));
    }
}

/// What came of a step that changed the IR.
pub(super) struct Change {
    /// The ops that it made, oldest first.
    pub(super) new: Vec<Operation>,
    /// Other ops that may simplify further. Some may have been erased.
    pub(super) affected: Vec<Operation>,
}

/// Runs steps of rewriting, and keeps each buffer released once and behind its last use.
pub(super) struct Editor {
    pub(super) buffers: BufferAnalysis,
    symbols: SymbolTables,
}

impl Editor {
    pub(super) fn new(ctx: &Context, roots: &[Operation]) -> Self {
        Self { buffers: BufferAnalysis::new(ctx, roots), symbols: SymbolTables::new() }
    }

    /// Runs `step` with a rewriter just before `op`. If it returns `false`, what it built is dropped.
    pub(super) fn attempt(
        &mut self,
        ctx: &mut Context,
        op: Operation,
        step: impl FnOnce(&mut Rewriter<'_>) -> Result<bool, Diagnostic>,
    ) -> Result<Option<Change>, Diagnostic> {
        let first_op = ctx.ir.op_count();
        let first_value = ctx.ir.value_count();
        let culprit = Culprit::of(ctx, op);

        let mut journal = Journal::default();
        let mut rewriter = Rewriter::before(ctx, op).with_listener(&mut journal).with_buffers(&self.buffers);
        std::mem::swap(&mut rewriter.symbols, &mut self.symbols);
        let outcome = step(&mut rewriter);
        self.symbols = rewriter.symbols;

        let Some(new) = culprit.keep_new_ops(ctx, first_op, outcome)? else { return Ok(None) };
        for &op in &new {
            self.symbols.note_new(ctx, op);
        }
        self.follow_replacements(ctx, &journal.replaced, first_value).map_err(|error| culprit.blame(ctx, error))?;
        for value in journal.orphans {
            if let Some(release) = self.buffers.release_of(ctx, value) {
                release.erase(ctx);
            }
        }
        // The matched op may have been edited without a word to the rewriter.
        journal.changed.push(op);
        for &op in &new {
            if !op.is_erased(ctx) {
                self.buffers.add_op(ctx, op);
            }
        }
        for &op in journal.changed.iter().chain(&new) {
            if !op.is_erased(ctx) {
                self.keep_operands_alive(ctx, op);
            }
        }
        if !op.is_erased(ctx) {
            journal.affected.extend(op.results(ctx).iter().flat_map(|result| result.users(ctx)));
        }
        for value in journal.dropped {
            // With at most a reader and a release left, the producer may now be dead, or be fused.
            if value.uses(ctx).nth(2).is_none() {
                journal.affected.extend(value.defining_op(ctx));
            }
        }
        journal.affected.extend(journal.changed);
        Ok(Some(Change { new, affected: journal.affected }))
    }

    fn follow_replacements(
        &mut self,
        ctx: &mut Context,
        replaced: &[(Value, Value)],
        first_new_value: usize,
    ) -> Result<(), Diagnostic> {
        let mut taken = HashSet::default();
        for &(old, new) in replaced {
            if !self.buffers.is_buffer(ctx, old) {
                continue;
            }
            if new.id() >= first_new_value && taken.insert(new) {
                self.buffers.record_successor(old, new);
                continue;
            }
            let is_written = self.buffers.is_mutable(old) || self.buffers.is_mutable(new);
            if is_written && !self.buffers.may_alias(old, new) {
                let advice =
                    Diagnostic::note("a pattern must ask `Rewriter::can_replace` before it merges two buffers");
                let message = "was replaced with a buffer that exists already, but one of the two is written in place";
                return Err(Diagnostic::error(message).with_note(advice));
            }
            if let Some(release) = self.buffers.record_merge(ctx, old, new) {
                release.erase(ctx);
            }
        }
        Ok(())
    }

    /// Moves the releases of the operands of `user` behind it.
    fn keep_operands_alive(&self, ctx: &mut Context, user: Operation) {
        for operand in user.operands(ctx).to_vec() {
            let Some(release) = self.buffers.release_of(ctx, operand) else { continue };
            let later = std::iter::once(user).chain(user.ancestors(ctx)).find(|&op| release.is_before(ctx, op));
            match later {
                Some(last) if last.has_flag(ctx, Flags::TERMINATOR) => release.erase(ctx),
                Some(later) => release.move_after(ctx, later),
                // A use in a later block outlives any release in this one.
                None if !is_inside_block_of(ctx, user, release) && !self.buffers.is_mutable(operand) => {
                    release.erase(ctx);
                }
                None => {}
            }
        }
    }

    /// Whether erasing `op` with the releases of its results would change nothing that can be observed.
    pub(super) fn is_dead(&self, ctx: &Context, op: Operation) -> bool {
        op.results(ctx).iter().all(|&result| self.buffers.is_unread(ctx, result)) && is_harmless(ctx, op)
    }

    /// Erases `op` if it is dead.
    pub(super) fn erase_if_dead(&mut self, ctx: &mut Context, op: Operation) -> Result<Option<Change>, Diagnostic> {
        if !self.is_dead(ctx, op) {
            return Ok(None);
        }
        self.attempt(ctx, op, |rewriter| {
            rewriter.erase(op);
            Ok(true)
        })
    }
}

fn is_inside_block_of(ctx: &Context, op: Operation, other: Operation) -> bool {
    std::iter::once(op).chain(op.ancestors(ctx)).any(|op| op.block(ctx) == other.block(ctx))
}

/// Whether `op` would be dead if nothing used its results.
pub(super) fn is_harmless(ctx: &Context, op: Operation) -> bool {
    let is_private = |on: &EffectOn| match on.effect {
        Effect::Read => true,
        Effect::Allocate => {
            let producer = on.value.and_then(|value| value.defining_op(ctx));
            producer.is_some_and(|producer| producer.is_within(ctx, op))
        }
        Effect::Write | Effect::Free => false,
    };
    !op.has_flag(ctx, Flags::TERMINATOR) && has_only(ctx, op, &is_private) && !op.is_symbol(ctx)
}

/// Whether the effects of `op` are known and all `allowed`. It stops at the first that is not.
fn has_only(ctx: &Context, op: Operation, allowed: &dyn Fn(&EffectOn) -> bool) -> bool {
    if !op.own_effects(ctx).is_some_and(|effects| effects.iter().all(allowed)) {
        return false;
    }
    let mut inside = op.regions(ctx).iter().flat_map(|region| region.ops(ctx));
    !op.has_flag(ctx, Flags::RECURSIVE_EFFECTS) || inside.all(|nested| has_only(ctx, nested, allowed))
}

/// The op that a pattern matched, as messages need it even once it is erased.
#[derive(Clone, Copy)]
pub(super) struct Culprit {
    name: crate::OperationName,
    origin: crate::Location,
}

impl Culprit {
    pub(super) fn of(ctx: &Context, op: Operation) -> Self {
        Self { name: op.operation_name(ctx), origin: op.origin(ctx) }
    }

    /// Places `error` at the op, unless it has a place.
    pub(super) fn blame(self, ctx: &Context, error: Diagnostic) -> Diagnostic {
        if error.position().is_some() {
            return error;
        }
        error.for_op_named(self.name.as_str(ctx)).at(ctx, self.origin)
    }

    /// The ops made since `first_op`, if the pattern changed the IR; errors about them then point at the matched op.
    /// If it did not, they are erased.
    pub(super) fn keep_new_ops(
        self,
        ctx: &mut Context,
        first_op: usize,
        outcome: Result<bool, Diagnostic>,
    ) -> Result<Option<Vec<Operation>>, Diagnostic> {
        let changed = outcome.map_err(|error| self.blame(ctx, error))?;
        let mut new = ctx.ir.ops_since(first_op);
        new.retain(|op| !op.is_erased(ctx));
        for &op in &new {
            if changed {
                op.set_origin(ctx, self.origin);
            } else if !op.is_erased(ctx) {
                op.erase(ctx);
            }
        }
        Ok(changed.then_some(new))
    }
}
