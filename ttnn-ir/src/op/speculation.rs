//! Whether an op may run where the program would not have run it.

use super::Flags;
use crate::{Context, Operation};

/// Whether an op is free of undefined behaviour and always ends, whatever its operands hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speculatability {
    /// It may not be.
    NotSpeculatable,
    /// It is.
    Speculatable,
    /// It is if all the ops inside it are.
    RecursivelySpeculatable,
}

/// The interface of ops that are safe only in some cases, such as a division by a constant that is not zero:
/// `interfaces(ConditionallySpeculatable)`.
pub trait ConditionallySpeculatable {
    /// The answer for this op.
    #[doc(alias = "getSpeculatability")]
    fn speculatability(&self, ctx: &Context) -> Speculatability;
}

impl Operation {
    /// Whether it is safe to run where the program would not have run it, as before a loop. This says nothing of its
    /// effects on memory.
    #[doc(alias = "isSpeculatable")]
    pub fn is_speculatable(self, ctx: &Context) -> bool {
        let mut pending = vec![self];
        while let Some(op) = pending.pop() {
            match op.speculatability(ctx) {
                Speculatability::NotSpeculatable => return false,
                Speculatability::Speculatable => {}
                Speculatability::RecursivelySpeculatable => {
                    pending.extend(op.regions(ctx).iter().flat_map(|region| region.ops(ctx)));
                }
            }
        }
        true
    }

    /// Whether it is speculatable and has no effects on memory, so that it may be moved wherever its operands reach.
    #[doc(alias = "isPure")]
    pub fn is_pure(self, ctx: &Context) -> bool {
        self.is_speculatable(ctx) && self.is_memory_effect_free(ctx)
    }

    fn speculatability(self, ctx: &Context) -> Speculatability {
        if let Some(op) = self.interface::<dyn ConditionallySpeculatable>(ctx) {
            op.speculatability(ctx)
        } else if self.has_flag(ctx, Flags::RECURSIVELY_SPECULATABLE) {
            Speculatability::RecursivelySpeculatable
        } else if self.has_flag(ctx, Flags::SPECULATABLE) {
            Speculatability::Speculatable
        } else {
            Speculatability::NotSpeculatable
        }
    }
}
