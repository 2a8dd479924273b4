//! The verifier. It takes ops in MLIR's order, so that a file with several faults is refused for the same one.

mod dominance;
mod failures;
mod table;
mod thorough;
mod type_rules;

use failures::Failures;
pub(crate) use table::{invariants, structure, value_types};
pub(crate) use thorough::{Gaps, all_errors};
pub(crate) use type_rules::{Aspect, type_list};

use crate::op::Flags;
use crate::{AttrHandle, Block, Context, Diagnostic, Operation, SymbolTables, bail, ensure};

type Checked = Result<(), Diagnostic>;

enum Step {
    Enter(Operation),
    /// Takes the ops of a block from this one on.
    Continue(Operation),
    EnterBlock(Block),
    LeaveBlock(Block),
    /// Takes the isolated ops directly inside an op, which MLIR leaves until last. They wait from this index on.
    Isolated(usize),
    /// Checks the op's regions, unless there are more errors by now than this.
    Leave(Operation, usize),
    /// Where the steps of an isolated op end. After an error inside it, the verifier goes on from here.
    Resume(Operation),
}

/// Whether `op` is verified on its own, as a function is.
fn is_unit(ctx: &Context, op: Operation) -> bool {
    op.has_flag(ctx, Flags::ISOLATED) && !op.regions(ctx).is_empty()
}

impl Operation {
    /// Checks this op and all that is inside it: each op's invariants, terminators, symbols, isolation and dominance.
    ///
    /// # Errors
    /// The first thing that is wrong. Its [`later_errors`](Diagnostic::later_errors) are the first of each other
    /// function, or other op that is isolated from above.
    pub fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let mut verifier = Verifier {
            ctx,
            steps: vec![Step::Resume(self), Step::Enter(self)],
            waiting_units: Vec::new(),
            symbol_users: Vec::new(),
            known_names: Vec::new(),
            failures: Failures::new(self),
        };
        verifier.check_ops();
        // What a symbol names must be well formed before a use of it can be checked.
        if verifier.failures.is_empty() {
            verifier.check_symbol_uses();
        }
        dominance::verify_uses(ctx, self, &mut verifier.failures);
        verifier.failures.into_result()
    }
}

struct Verifier<'c> {
    ctx: &'c Context,
    steps: Vec<Step>,
    /// The isolated ops that were stepped over.
    waiting_units: Vec<Operation>,
    symbol_users: Vec<Operation>,
    /// By the id of an op's name, whether the context is known to allow it.
    known_names: Vec<bool>,
    failures: Failures,
}

impl Verifier<'_> {
    fn check_ops(&mut self) {
        while let Some(step) = self.steps.pop() {
            if let Err(error) = self.take(step) {
                self.abandon_unit(error);
            }
        }
    }

    /// Skips what is left of the isolated op that is being verified.
    fn abandon_unit(&mut self, error: Diagnostic) {
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Isolated(first) => self.waiting_units.truncate(first),
                Step::Resume(unit) => return self.failures.add_for_unit(unit, error),
                _ => {}
            }
        }
    }

    fn check_symbol_uses(&mut self) {
        let ctx = self.ctx;
        let mut symbols = SymbolTables::new();
        for &op in &self.symbol_users {
            if let Some(check) = op.info(ctx).and_then(|info| info.verify_symbol_uses)
                && let Err(error) = check(ctx, op, &mut symbols)
            {
                self.failures.add(ctx, op, error.for_op(ctx, op));
            }
        }
    }

    fn take(&mut self, step: Step) -> Checked {
        let ctx = self.ctx;
        match step {
            Step::Enter(op) => self.enter(op).map_err(|error| error.for_op(ctx, op))?,
            Step::Continue(op) => self.continue_block(op)?,
            Step::EnterBlock(block) => {
                self.steps.push(Step::LeaveBlock(block));
                self.steps.extend(block.first_op(ctx).map(Step::Continue));
            }
            Step::LeaveBlock(block) => terminated(ctx, block)?,
            Step::Isolated(first) => {
                for unit in self.waiting_units.drain(first..).rev() {
                    self.steps.extend([Step::Resume(unit), Step::Enter(unit)]);
                }
            }
            // The checks of regions may rely on every op inside being valid.
            Step::Leave(op, earlier_errors) if self.failures.len() == earlier_errors => {
                region_invariants(ctx, op).map_err(|error| error.for_op(ctx, op))?;
            }
            Step::Leave(..) | Step::Resume(_) => {}
        }
        Ok(())
    }

    /// Checks the ops from `first` on, until one has regions that must come before the rest of the block.
    fn continue_block(&mut self, first: Operation) -> Checked {
        let ctx = self.ctx;
        for op in std::iter::successors(Some(first), |op| op.next(ctx)) {
            if op.regions(ctx).is_empty() {
                self.enter(op).map_err(|error| error.for_op(ctx, op))?;
            } else if is_unit(ctx, op) {
                self.waiting_units.push(op);
            } else {
                self.steps.extend(op.next(ctx).map(Step::Continue));
                self.steps.push(Step::Enter(op));
                break;
            }
        }
        Ok(())
    }

    fn enter(&mut self, op: Operation) -> Checked {
        let ctx = self.ctx;
        discardable_attrs(ctx, op)?;
        let name = op.operation_name(ctx).id();
        if self.known_names.get(name) != Some(&true) {
            registered(ctx, op)?;
            self.known_names.resize(self.known_names.len().max(name + 1), false);
            self.known_names[name] = true;
        }
        if let Some(info) = op.info(ctx) {
            invariants(ctx, op, info)?;
            if info.verify_symbol_uses.is_some() {
                self.symbol_users.push(op);
            }
        }
        successors(ctx, op)?;
        if op.regions(ctx).is_empty() {
            return region_invariants(ctx, op);
        }
        self.steps.extend([Step::Leave(op, self.failures.len()), Step::Isolated(self.waiting_units.len())]);
        let blocks = op.regions(ctx).iter().flat_map(|region| region.blocks(ctx));
        self.steps.extend(blocks.rev().map(|&block| Step::EnterBlock(block)));
        Ok(())
    }
}

#[inline]
fn discardable_attrs(ctx: &Context, op: Operation) -> Checked {
    for &attribute in op.discardable_attrs(ctx) {
        let Some((prefix, _)) = attribute.name.value(ctx).split_once('.') else { continue };
        for check in ctx.registry.named(prefix).filter_map(|dialect| dialect.verify_attribute) {
            check(ctx, op, attribute)?;
        }
    }
    Ok(())
}

fn registered(ctx: &Context, op: Operation) -> Checked {
    let dialect = op.info(ctx).map_or_else(|| op.operation_name(ctx).dialect(ctx), |info| info.dialect());
    match (op.info(ctx).is_some(), ctx.has_dialect(dialect)) {
        (true, true) => Ok(()),
        (false, false) if ctx.allows_unregistered_dialects() => Ok(()),
        (false, true) if ctx.allows_unknown_ops(dialect) => Ok(()),
        (false, true) => bail!("{}", ctx.no_such_op(op.name(ctx))),
        (_, false) => bail!("belongs to the dialect '{dialect}', which is not registered in this context"),
    }
}

fn region_invariants(ctx: &Context, op: Operation) -> Checked {
    let Some(info) = op.info(ctx) else { return Ok(()) };
    for listed in info.traits {
        (listed.verify_regions)(ctx, op)?;
    }
    crate::interfaces::verify_regions(ctx, op)?;
    info.verify_regions.map_or(Ok(()), |check| check(ctx, op))
}

#[inline]
fn successors(ctx: &Context, op: Operation) -> Checked {
    if op.successors(ctx).is_empty() { Ok(()) } else { branch(ctx, op) }
}

fn branch(ctx: &Context, op: Operation) -> Checked {
    ensure!(op.next(ctx).is_none(), "has successors, so it must be the last op of its block");
    let region = op.block(ctx).and_then(|block| block.region(ctx));
    for (index, &target) in op.successors(ctx).iter().enumerate() {
        ensure!(region.is_some() && target.region(ctx) == region, "has successor #{index} outside its own region");
        let entry = region.and_then(|region| region.entry_block(ctx));
        ensure!(Some(target) != entry, "cannot branch to the entry block of a region");
    }
    crate::interfaces::verify_branch(ctx, op)
}

fn terminated(ctx: &Context, block: Block) -> Checked {
    let Some((region, parent)) = block.region(ctx).zip(block.parent_op(ctx)) else { return Ok(()) };
    // Nothing is known of an unregistered op, so it gets the benefit of the doubt.
    let may_have = |op: Operation, flag| op.info(ctx).is_none_or(|info| info.flags.has(flag));
    match block.last_op(ctx) {
        _ if region.blocks(ctx).len() == 1 && may_have(parent, Flags::NO_TERMINATOR) => Ok(()),
        Some(last) if may_have(last, Flags::TERMINATOR) => Ok(()),
        Some(last) => Err(last.error(ctx, "ends its block, but is not a terminator")),
        None => Err(parent.error(ctx, "has an empty block, which needs at least a terminator")),
    }
}
