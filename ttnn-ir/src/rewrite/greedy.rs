//! Applying folds and patterns until nothing changes.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::memory::Memory;
use super::{Pass, Rewriter};
use crate::op::Flags;
use crate::{Context, Diagnostic, Folded, Op, Operation, Type, Value};

type Pattern = Box<dyn Fn(Operation, &mut Rewriter<'_>) -> bool + Send + Sync>;

/// Removes dead code, folds ops, and applies their `canonicalize` hooks and any further patterns, until none of that
/// changes anything.
pub struct Canonicalizer {
    patterns: HashMap<&'static str, Vec<Pattern>>,
    rewrites_per_op: usize,
}

impl Canonicalizer {
    /// The pass with what the ops themselves bring.
    pub fn new() -> Self {
        Self { patterns: HashMap::default(), rewrites_per_op: 32 }
    }

    /// Adds a pattern for each `O`; earlier ones are tried first. It returns whether it changed the IR. One that
    /// returns `false` must not have changed any op that was there, but may have built some, which are dropped.
    #[must_use]
    pub fn pattern<O: Op>(mut self, pattern: impl Fn(O, &mut Rewriter<'_>) -> bool + Send + Sync + 'static) -> Self {
        let untyped = move |op: Operation, rewriter: &mut Rewriter<'_>| {
            op.cast(rewriter.ctx()).is_some_and(|op| pattern(op, rewriter))
        };
        self.patterns.entry(O::NAME).or_default().push(Box::new(untyped));
        self
    }

    /// Bounds the work: the pass fails after this many rewrites for each op that it started with. The default is 32.
    #[must_use]
    pub fn rewrites_per_op(mut self, limit: usize) -> Self {
        self.rewrites_per_op = limit;
        self
    }

    /// Tries one thing after another on `op`, and says whether any changed the IR.
    fn simplify(&self, ctx: &mut Context, op: Operation, memory: &mut Memory, touched: &mut Vec<Operation>) -> bool {
        let Some(info) = op.info(ctx) else { return false };
        let mut attempt = |step: &dyn Fn(Operation, &mut Rewriter<'_>) -> bool| {
            let (first_new, origin) = (ctx.ir.op_count(), op.origin(ctx));
            let changed = step(op, &mut Rewriter::new(ctx, op, memory, touched));
            for new in ctx.ir.ops_since(first_new) {
                if new.is_erased(ctx) {
                } else if changed {
                    new.set_origin(ctx, origin);
                    memory.keep_operands_alive(ctx, new);
                    touched.push(new);
                } else {
                    new.erase(ctx);
                }
            }
            if changed && !op.is_erased(ctx) {
                memory.keep_operands_alive(ctx, op);
                touched.push(op);
                touched.extend(op.results(ctx).iter().flat_map(|result| result.uses(ctx)).map(|user| user.owner()));
            }
            changed
        };
        attempt(&erase_if_dead)
            || attempt(&put_constant_last)
            || attempt(&fold)
            || info.canonicalize.is_some_and(|hook| attempt(&hook))
            || self.patterns.get(info.name).into_iter().flatten().any(|pattern| attempt(pattern))
    }
}

impl Default for Canonicalizer {
    fn default() -> Self {
        Self::new()
    }
}

impl Pass for Canonicalizer {
    fn name(&self) -> &str {
        "canonicalize"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        let limit = root.walk(ctx).count().saturating_mul(self.rewrites_per_op);
        let (mut rewrites, mut touched) = (0, Vec::new());
        // A pattern may edit any op without saying so, so only a whole sweep without change shows that none is left.
        loop {
            let (before, mut memory) = (rewrites, Memory::analyse(ctx, root));
            let mut queue: VecDeque<Operation> = root.walk(ctx).skip(1).collect();
            let mut queued: HashSet<Operation> = queue.iter().copied().collect();
            while let Some(op) = queue.pop_front() {
                queued.remove(&op);
                if op.is_erased(ctx) || op.ancestors(ctx).all(|outer| outer != root) {
                    continue;
                }
                let (name, origin) = (op.operation_name(ctx), op.origin(ctx));
                rewrites += usize::from(self.simplify(ctx, op, &mut memory, &mut touched));
                if rewrites > limit {
                    let message = format!("still changes after {limit} rewrites; patterns may be undoing each other");
                    return Err(Diagnostic::error(message).for_op_named(name.as_str(ctx)).at(ctx, origin));
                }
                queue.extend(touched.drain(..).filter(|&op| queued.insert(op)));
            }
            if rewrites == before {
                return Ok(());
            }
        }
    }
}

fn erase_if_dead(op: Operation, rewriter: &mut Rewriter<'_>) -> bool {
    let is_dead = rewriter.is_dead(op);
    if is_dead {
        rewriter.erase(op);
    }
    is_dead
}

/// So that the folds of a commutative op need only look to the right.
fn put_constant_last(op: Operation, rewriter: &mut Rewriter<'_>) -> bool {
    let ctx = rewriter.ctx_mut();
    let &[left, right] = op.operands(ctx) else { return false };
    let swap = op.has_flag(ctx, Flags::COMMUTATIVE) && left.constant(ctx).is_some() && right.constant(ctx).is_none();
    if swap {
        op.set_operands(ctx, &[right, left]);
    }
    swap
}

fn fold(op: Operation, rewriter: &mut Rewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let Some(hook) = op.info(ctx).and_then(|info| info.fold).filter(|_| !op.has_flag(ctx, Flags::CONSTANT)) else {
        return false;
    };
    let known = |&operand: &Value| operand.constant(ctx).filter(|_| !rewriter.is_mutable(operand));
    let outcomes = match hook(ctx, op, &op.operands(ctx).iter().map(known).collect::<Vec<_>>()) {
        Some(Folded::Each(outcomes)) => outcomes,
        Some(only) => vec![only],
        None => return false,
    };
    let types: Vec<Type> = op.results(ctx).iter().map(|result| result.ty(ctx)).collect();
    if outcomes.len() != types.len() {
        return false;
    }
    let values = outcomes.into_iter().zip(types).map(|(outcome, ty)| materialize(rewriter, op, outcome, ty));
    values.collect::<Option<Vec<Value>>>().is_some_and(|values| rewriter.replace(op, values))
}

/// The value for what one result of `op` folded to, if there is one of its type.
fn materialize(rewriter: &mut Rewriter<'_>, op: Operation, outcome: Folded, ty: Type) -> Option<Value> {
    let ctx = rewriter.ctx();
    let value = match outcome {
        Folded::Value(value) => value,
        Folded::Constant(attr) => {
            let make = ctx.registry.named(op.info(ctx)?.dialect()).find_map(|dialect| dialect.materialize_constant)?;
            *make(rewriter, attr, ty)?.results(rewriter.ctx()).first()?
        }
        Folded::Each(_) => return None,
    };
    (value.ty(rewriter.ctx()) == ty).then_some(value)
}
