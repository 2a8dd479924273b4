//! What a trait is.

use std::any::TypeId;

use crate::{Context, Diagnostic, OpInfo, Operation};

/// A property that ops share, with the checks that go with it. Implement it for a unit struct, and name that in an
/// op's `traits(..)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a trait of ops",
    note = "use one from `ttnn_ir::traits`, or write `impl OpTrait for {Self}`"
)]
pub trait OpTrait: 'static {
    /// Its name in listings and exports.
    const NAME: &'static str;

    #[doc(hidden)]
    const FLAGS: Flags = Flags::empty();

    /// The traits that an op has by having this one. Their checks are not run for it.
    #[doc(hidden)]
    const IMPLIES: &'static [TypeId] = &[];

    /// The ops that are its arguments, such as the `P` of `HasParent<P>`.
    #[doc(hidden)]
    fn ops() -> Vec<&'static OpInfo> {
        Vec::new()
    }

    /// Runs once the op fits its table, before its author's verifier.
    ///
    /// # Errors
    /// What is wrong. The place and the op's name are added to an error that has none.
    fn verify(_ctx: &Context, _op: Operation) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Runs once every op inside has been verified.
    ///
    /// # Errors
    /// What is wrong.
    fn verify_regions(_ctx: &Context, _op: Operation) -> Result<(), Diagnostic> {
        Ok(())
    }
}

bitflags::bitflags! {
    /// The traits that the framework itself asks about, as bits.
    #[doc(hidden)]
    #[derive(Clone, Copy)]
    pub struct Flags: u32 {
        const KNOWN_EFFECTS = 1;
        const RECURSIVE_EFFECTS = 1 << 1;
        const SPECULATABLE = 1 << 2;
        const RECURSIVELY_SPECULATABLE = 1 << 3;
        const TERMINATOR = 1 << 4;
        const NO_TERMINATOR = 1 << 5;
        const ISOLATED = 1 << 6;
        const SYMBOL_TABLE = 1 << 7;
        const GRAPH_REGIONS = 1 << 8;
        const COMMUTATIVE = 1 << 9;
        const CONSTANT = 1 << 10;
        const IDEMPOTENT = 1 << 11;
        const INVOLUTION = 1 << 12;
        const FOREIGN_BODY = 1 << 13;
        const VIEW = 1 << 14;
        const UNREPEATABLE = 1 << 15;
        const IMPLICIT_TERMINATOR = 1 << 16;
    }
}

impl Flags {
    pub(crate) const fn of(mut traits: &[TraitInfo]) -> Self {
        let mut all = Self::empty();
        while let [first, rest @ ..] = traits {
            all = all.union(first.flags);
            traits = rest;
        }
        all
    }

    #[inline]
    pub(crate) fn has(self, flag: Self) -> bool {
        self.intersects(flag)
    }
}

/// An [`OpTrait`] as data.
pub struct TraitInfo {
    name: &'static str,
    id: TypeId,
    implies: &'static [TypeId],
    flags: Flags,
    ops: fn() -> Vec<&'static OpInfo>,
    pub(crate) verify: fn(&Context, Operation) -> Result<(), Diagnostic>,
    pub(crate) verify_regions: fn(&Context, Operation) -> Result<(), Diagnostic>,
}

impl TraitInfo {
    #[doc(hidden)]
    pub const fn of<T: OpTrait>() -> Self {
        Self {
            name: T::NAME,
            id: TypeId::of::<T>(),
            implies: T::IMPLIES,
            flags: T::FLAGS,
            ops: T::ops,
            verify: T::verify,
            verify_regions: T::verify_regions,
        }
    }

    /// The trait's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The ops that are its arguments: the parents of `HasParent`, or the terminator of `SingleBlockImplicitTerminator`.
    pub fn ops(&self) -> Vec<&'static OpInfo> {
        (self.ops)()
    }
}

impl OpInfo {
    /// The `T` of its trait `SingleBlockImplicitTerminator<T>`, if it has that.
    #[inline]
    pub fn implicit_terminator(&self) -> Option<&'static OpInfo> {
        if !self.flags.has(Flags::IMPLICIT_TERMINATOR) {
            return None;
        }
        self.traits.iter().find(|listed| listed.flags.has(Flags::IMPLICIT_TERMINATOR))?.ops().pop()
    }

    /// Whether the definition lists the trait `T`, or one that includes it as `Pure` does `NoMemoryEffect`.
    pub fn has_trait<T: OpTrait>(&self) -> bool {
        self.traits.iter().any(|listed| listed.id == TypeId::of::<T>() || listed.implies.contains(&TypeId::of::<T>()))
    }
}

impl Operation {
    /// Whether its definition [has](OpInfo::has_trait) the trait `T`.
    pub fn has_trait<T: OpTrait>(self, ctx: &Context) -> bool {
        self.info(ctx).is_some_and(OpInfo::has_trait::<T>)
    }

    #[inline]
    pub(crate) fn has_flag(self, ctx: &Context, flag: Flags) -> bool {
        self.info(ctx).is_some_and(|info| info.flags.has(flag))
    }
}
