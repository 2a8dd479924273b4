//! Which values are written in place or released, so that rewriting keeps their meaning.

use foldhash::{HashMap, HashSet};

use crate::builtin::{FloatType, IndexType, IntegerType};
use crate::op::Flags;
use crate::{Context, Effect, EffectOn, Operation, Value};

/// The value that `op` frees, if that is all it does.
fn released_by(ctx: &Context, op: Operation, effects: &[EffectOn]) -> Option<Value> {
    match (effects, op.operands(ctx), op.results(ctx)) {
        ([EffectOn { effect: Effect::Free, value }], &[operand], []) if value.is_none_or(|value| value == operand) => {
            Some(operand)
        }
        _ => None,
    }
}

fn is_scalar(ctx: &Context, value: Value) -> bool {
    let ty = value.ty(ctx);
    ty.is::<IntegerType>(ctx) || ty.is::<IndexType>(ctx) || ty.is::<FloatType>(ctx)
}

#[derive(Default)]
pub(super) struct Memory {
    releases: HashMap<Value, Operation>,
    /// Values whose contents may change, with all that share their memory.
    mutable: HashSet<Value>,
    /// Values that code elsewhere can reach too. Merging two would let a write to one show in the other.
    shared: HashSet<Value>,
}

impl Memory {
    pub(super) fn analyse(ctx: &Context, root: Operation) -> Self {
        let mut memory = Self::default();
        let (mut frees, mut writes) = (false, false);
        let mut views: HashMap<Value, Vec<Value>> = HashMap::default();
        for op in root.walk(ctx) {
            let operands = op.operands(ctx).iter().copied().filter(|&value| !is_scalar(ctx, value));
            let effects = op.own_effects(ctx);
            match effects.as_deref().map(|effects| (effects, released_by(ctx, op, effects))) {
                Some((_, Some(value))) => {
                    frees = true;
                    if memory.releases.insert(value, op).is_some() || value.block(ctx) != op.block(ctx) {
                        memory.mutable.insert(value);
                    }
                }
                Some((effects, None)) => {
                    for change in effects.iter().filter(|on| matches!(on.effect, Effect::Write | Effect::Free)) {
                        writes = true;
                        match change.value {
                            Some(value) => memory.mutable.extend([value]),
                            None => memory.mutable.extend(operands.clone()),
                        }
                    }
                }
                None => memory.mutable.extend(operands.clone()),
            }
            if op.has_flag(ctx, Flags::TERMINATOR) {
                memory.shared.extend(operands.clone());
            }
            let blocks = op.regions(ctx).iter().flat_map(|region| region.blocks(ctx));
            memory
                .shared
                .extend(blocks.flat_map(|block| block.arguments(ctx)).filter(|&&value| !is_scalar(ctx, value)));
            if op.has_flag(ctx, Flags::VIEW) {
                let members: Vec<Value> = operands.chain(op.results(ctx).iter().copied()).collect();
                for pair in members.windows(2) {
                    views.entry(pair[0]).or_default().push(pair[1]);
                    views.entry(pair[1]).or_default().push(pair[0]);
                }
            }
        }
        // Where no op declares that it changes memory, values are just values, whatever unknown ops they reach.
        if !frees && !writes {
            return Self::default();
        }
        if !writes {
            memory.shared.clear();
        }
        spread(&mut memory.mutable, &views);
        spread(&mut memory.shared, &views);
        memory
    }

    pub(super) fn is_mutable(&self, value: Value) -> bool {
        self.mutable.contains(&value)
    }

    pub(super) fn release_of(&self, ctx: &Context, value: Value) -> Option<Operation> {
        self.releases.get(&value).copied().filter(|release| !release.is_erased(ctx))
    }

    /// Whether the users of `old` may use `new`, which has its own users, instead.
    pub(super) fn can_merge(&self, ctx: &Context, old: Value, new: Value) -> bool {
        let releases = self.release_of(ctx, old).zip(self.release_of(ctx, new));
        let is_written = self.is_mutable(old) || self.is_mutable(new);
        let both_shared = self.shared.contains(&old) && self.shared.contains(&new);
        !is_written && !both_shared && releases.is_none_or(|(a, b)| a.block(ctx) == b.block(ctx))
    }

    /// Leaves at most one release for the two values, which comes after every use of both.
    pub(super) fn merge(&mut self, ctx: &mut Context, old: Value, new: Value) {
        let (of_old, of_new) = (self.release_of(ctx, old), self.release_of(ctx, new));
        let kept = of_old.zip(of_new).map(|(a, b)| if a.is_before(ctx, b) { b } else { a });
        [of_old, of_new].into_iter().flatten().filter(|&release| Some(release) != kept).for_each(|op| op.erase(ctx));
        self.releases.extend(kept.map(|release| (new, release)));
        self.shared.extend(self.shared.contains(&old).then_some(new));
    }

    /// Lets `new`, which has just been made, take the place of `old`.
    pub(super) fn inherit(&mut self, old: Value, new: Value) {
        self.releases.extend(self.releases.get(&old).map(|&release| (new, release)));
        self.mutable.extend(self.is_mutable(old).then_some(new));
        self.shared.extend(self.shared.contains(&old).then_some(new));
    }

    /// Moves the releases of the operands of `user` behind it.
    pub(super) fn keep_operands_alive(&self, ctx: &mut Context, user: Operation) {
        for index in 0..user.operands(ctx).len() {
            let Some(release) = self.release_of(ctx, user.operands(ctx)[index]) else { continue };
            let mut enclosing = std::iter::once(user).chain(user.ancestors(ctx));
            let later = enclosing.find(|&op| release.is_before(ctx, op));
            drop(enclosing);
            match later {
                Some(last) if last.has_flag(ctx, Flags::TERMINATOR) => release.erase(ctx),
                Some(later) => release.move_after(ctx, later),
                None => {}
            }
        }
    }
}

fn spread(marked: &mut HashSet<Value>, neighbours: &HashMap<Value, Vec<Value>>) {
    let mut pending: Vec<Value> = marked.iter().copied().collect();
    while let Some(value) = pending.pop() {
        pending.extend(neighbours.get(&value).into_iter().flatten().filter(|&&other| marked.insert(other)));
    }
}
