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
    const FLAGS: Flags = Flags::NONE;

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

/// The traits that the framework itself asks about, as bits.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Flags(u16);

impl Flags {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const KNOWN_EFFECTS: Self = Self(1);
    pub(crate) const RECURSIVE_EFFECTS: Self = Self(1 << 1);
    pub(crate) const TERMINATOR: Self = Self(1 << 2);
    pub(crate) const NO_TERMINATOR: Self = Self(1 << 3);
    pub(crate) const ISOLATED: Self = Self(1 << 4);
    pub(crate) const SYMBOL_TABLE: Self = Self(1 << 5);
    pub(crate) const GRAPH_REGIONS: Self = Self(1 << 6);
    pub(crate) const COMMUTATIVE: Self = Self(1 << 7);
    pub(crate) const CONSTANT: Self = Self(1 << 8);
    pub(crate) const FOREIGN_BODY: Self = Self(1 << 9);
    pub(crate) const VIEW: Self = Self(1 << 10);
    pub(crate) const UNREPEATABLE: Self = Self(1 << 11);

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn of(mut traits: &[TraitInfo]) -> Self {
        let mut all = Self::NONE;
        while let [first, rest @ ..] = traits {
            (all, traits) = (all.and(first.flags), rest);
        }
        all
    }

    #[inline]
    pub(crate) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

/// An [`OpTrait`] as data.
pub struct TraitInfo {
    name: &'static str,
    id: TypeId,
    flags: Flags,
    pub(crate) verify: fn(&Context, Operation) -> Result<(), Diagnostic>,
    pub(crate) verify_regions: fn(&Context, Operation) -> Result<(), Diagnostic>,
}

impl TraitInfo {
    #[doc(hidden)]
    pub const fn of<T: OpTrait>() -> Self {
        Self {
            name: T::NAME,
            id: TypeId::of::<T>(),
            flags: T::FLAGS,
            verify: T::verify,
            verify_regions: T::verify_regions,
        }
    }

    /// The trait's name.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl OpInfo {
    /// Whether the definition lists the trait `T`.
    pub fn has_trait<T: OpTrait>(&self) -> bool {
        self.traits.iter().any(|listed| listed.id == TypeId::of::<T>())
    }
}

impl Operation {
    /// Whether its definition lists the trait `T`.
    pub fn has_trait<T: OpTrait>(self, ctx: &Context) -> bool {
        self.info(ctx).is_some_and(OpInfo::has_trait::<T>)
    }

    #[inline]
    pub(crate) fn has_flag(self, ctx: &Context, flag: Flags) -> bool {
        self.info(ctx).is_some_and(|info| info.flags.has(flag))
    }
}
