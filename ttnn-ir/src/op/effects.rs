//! What an op does to memory.

use super::{Access, Field, Flags};
use crate::{Context, Operation, Value};

/// A kind of effect on memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// Looks at it.
    Read,
    /// Changes it.
    Write,
    /// Reserves it.
    Allocate,
    /// Releases it.
    Free,
}

/// An [`Effect`] and what it falls on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectOn {
    /// What is done.
    pub effect: Effect,
    /// The value whose memory it is done to. Without one, it may be any.
    pub value: Option<Value>,
}

impl Effect {
    /// This effect on the memory of `value`.
    pub fn on(self, value: impl Into<Value>) -> EffectOn {
        EffectOn { effect: self, value: Some(value.into()) }
    }

    /// This effect on no value in particular.
    pub fn anywhere(self) -> EffectOn {
        EffectOn { effect: self, value: None }
    }
}

/// The interface for effects that depend on more than the op's fields: `interfaces(MemoryEffects)`.
pub trait MemoryEffects {
    /// The effects beyond those that the op's definition declares.
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn>;
}

impl Operation {
    /// What it does to memory. `None` means that its definition does not say, so it may do anything; an empty list
    /// means that it does nothing.
    #[doc(alias = "getEffects")]
    pub fn effects(self, ctx: &Context) -> Option<Vec<EffectOn>> {
        let mut effects = self.own_effects(ctx)?;
        if self.has_flag(ctx, Flags::RECURSIVE_EFFECTS) {
            for op in self.regions(ctx).iter().flat_map(|region| region.ops(ctx)) {
                effects.extend(op.effects(ctx)?);
            }
        }
        Some(effects)
    }

    /// Whether its effects are known, and there are none.
    #[doc(alias = "isMemoryEffectFree")]
    pub fn is_memory_effect_free(self, ctx: &Context) -> bool {
        self.effects(ctx).is_some_and(|effects| effects.is_empty())
    }

    /// Its effects without those of the ops inside it.
    pub(crate) fn own_effects(self, ctx: &Context) -> Option<Vec<EffectOn>> {
        let info = self.info(ctx)?;
        let mut known = !info.effects.is_empty() || info.flags.has(Flags::KNOWN_EFFECTS);
        let mut effects = Vec::new();
        effects.extend(info.effects.iter().map(|effect| effect.anywhere()));
        let mut add_group = |field: Field, declared: &[Effect]| {
            for effect in declared {
                known = true;
                effects.extend(Access(self).values(ctx, field).iter().map(|&value| effect.on(value)));
            }
        };
        for (index, group) in info.operands.iter().enumerate() {
            add_group(Field::Operand(index), group.effects);
        }
        for (index, group) in info.results.iter().enumerate() {
            add_group(Field::Result(index), group.effects);
        }
        if let Some(op) = self.interface::<dyn MemoryEffects>(ctx) {
            known = true;
            effects.extend(op.memory_effects(ctx));
        }
        for supplied in info.rules.iter().filter_map(|(_, rule)| rule.effects_of(ctx, self)) {
            known = true;
            effects.extend(supplied);
        }
        known.then_some(effects)
    }
}
