//! Types and attributes inside other types and attributes: finding them, and replacing them.

mod parts;
mod replacer;

use foldhash::HashSet;
pub use parts::Parts;
pub use replacer::Replacer;

use crate::{Attribute, Context, Type};

/// A type or an attribute. Either may hold both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nested {
    /// A type.
    Type(Type),
    /// An attribute.
    Attribute(Attribute),
}

impl Nested {
    /// The type, if it is one.
    pub fn ty(self) -> Option<Type> {
        match self {
            Self::Type(ty) => Some(ty),
            Self::Attribute(_) => None,
        }
    }

    /// The attribute, if it is one.
    pub fn attribute(self) -> Option<Attribute> {
        match self {
            Self::Type(_) => None,
            Self::Attribute(attr) => Some(attr),
        }
    }

    /// This and all that is inside it, each once, outer before inner.
    ///
    /// Names are not attributes of their own: the keys of a dictionary and the names of a symbol reference are left out.
    #[doc(alias = "AttrTypeWalker")]
    pub fn walk(self, ctx: &Context) -> impl Iterator<Item = Self> + '_ {
        self.walk_except(ctx, |_| false)
    }

    /// The same, without the parts that are `skipped` and what only those hold.
    pub(crate) fn walk_except(self, ctx: &Context, skipped: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut seen = HashSet::default();
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = std::iter::from_fn(|| pending.pop()).find(|&part| !skipped(part) && seen.insert(part))?;
            pending.extend(parts::of(ctx, next).into_iter().rev());
            Some(next)
        })
    }

    fn describe(self, ctx: &Context) -> String {
        match self {
            Self::Type(ty) => crate::diagnostic::abridged(ty.display(ctx)),
            Self::Attribute(attr) => crate::diagnostic::abridged(attr.display(ctx)),
        }
    }
}

impl From<Type> for Nested {
    fn from(ty: Type) -> Self {
        Self::Type(ty)
    }
}

impl From<Attribute> for Nested {
    fn from(attr: Attribute) -> Self {
        Self::Attribute(attr)
    }
}
