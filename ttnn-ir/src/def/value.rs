//! An author's plain data, stored without its Rust type.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::DefInfo;
use crate::attribute::Deferred;
use crate::builtin::storage::{AttrData, TypeData};
use crate::{Attribute, Context, Type};

/// The data of an attribute or a type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be interned",
    note = "derive `Clone`, `PartialEq`, `Eq` and `Hash` for it"
)]
#[doc(hidden)]
pub trait Erased: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, state: &mut dyn Hasher);

    /// Kept out of the vtable, so that a type's `Clone` is compiled only where a program makes such values.
    fn boxed(&self) -> Box<dyn Erased>
    where
        Self: Sized;
}

impl<T: Any + Clone + Eq + Hash + Send + Sync> Erased for T {
    fn equals(&self, other: &dyn Any) -> bool {
        matches!(other.downcast_ref::<T>(), Some(other) if *other == *self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        self.hash(&mut state);
    }

    fn boxed(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }
}

#[cold]
pub(super) fn wrong_kind() -> ! {
    panic!("a typed handle refers to a value of another kind")
}

#[doc(hidden)]
impl dyn Erased {
    pub fn get<T: Any>(&self) -> &T {
        let Some(data) = (self as &dyn Any).downcast_ref() else { wrong_kind() };
        data
    }
}

impl PartialEq for dyn Erased {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Eq for dyn Erased {}

impl Hash for dyn Erased {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self as &dyn Any).type_id().hash(state);
        self.hash_into(state);
    }
}

pub(crate) struct DialectValue {
    pub(crate) info: &'static DefInfo,
    pub(super) data: Box<dyn Erased>,
}

impl fmt::Debug for DialectValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info.fmt(f)
    }
}

/// Each definition has a Rust type of its own, so the data alone tells two values apart.
impl PartialEq for DialectValue {
    fn eq(&self, other: &Self) -> bool {
        *self.data == *other.data
    }
}

impl Eq for DialectValue {}

impl Hash for DialectValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.data.hash(state);
    }
}

impl Attribute {
    #[inline]
    pub(super) fn dialect_value(self, ctx: &Context) -> Option<&DialectValue> {
        if let AttrData::Dialect(value) = self.data(ctx) { Some(value) } else { None }
    }
}

impl Type {
    #[inline]
    pub(super) fn dialect_value(self, ctx: &Context) -> Option<&DialectValue> {
        if let TypeData::Dialect(value) = self.data(ctx) { Some(value) } else { None }
    }
}

#[doc(hidden)]
#[inline]
pub fn attr_data(ctx: &Context, attr: Attribute) -> &dyn Erased {
    &*attr.dialect_value(ctx).unwrap_or_else(|| wrong_kind()).data
}

#[doc(hidden)]
#[inline]
pub fn type_data(ctx: &Context, ty: Type) -> &dyn Erased {
    &*ty.dialect_value(ctx).unwrap_or_else(|| wrong_kind()).data
}

/// Data on its way to being interned.
pub(super) enum Candidate<'a> {
    Owned(Box<dyn Erased>),
    /// With the means to copy it, should it be new.
    Borrowed(&'a dyn Erased, fn(&dyn Erased) -> Box<dyn Erased>),
}

impl<'a> Candidate<'a> {
    fn borrowed<T: Erased>(data: &'a T) -> Self {
        Self::Borrowed(data, |data| data.get::<T>().boxed())
    }

    fn data(&self) -> &dyn Erased {
        match self {
            Self::Owned(data) => &**data,
            Self::Borrowed(data, _) => *data,
        }
    }

    fn into_value(self, info: &'static DefInfo) -> DialectValue {
        let data = match self {
            Self::Owned(data) => data,
            Self::Borrowed(data, copy) => copy(data),
        };
        DialectValue { info, data }
    }
}

impl Hash for Candidate<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.data().hash(state);
    }
}

#[doc(hidden)]
impl DefInfo {
    pub fn intern_attr<T: Erased>(&'static self, ctx: &Context, data: &T) -> Attribute {
        self.store_attr(ctx, Candidate::borrowed(data))
    }

    pub fn intern_type<T: Erased>(&'static self, ctx: &Context, data: &T) -> Type {
        self.store_type(ctx, Candidate::borrowed(data))
    }

    pub fn defer<T: Erased>(&'static self, data: &T) -> Deferred {
        self.store_later(data.boxed())
    }

    fn store_later(&'static self, data: Box<dyn Erased>) -> Deferred {
        Deferred::later(move |ctx| self.store_attr(ctx, Candidate::Owned(data)))
    }

    pub(super) fn store_attr(&'static self, ctx: &Context, candidate: Candidate<'_>) -> Attribute {
        Attribute::from_index(ctx.attributes.intern_by(
            candidate,
            |candidate, stored| matches!(stored, AttrData::Dialect(stored) if *stored.data == *candidate.data()),
            |candidate| AttrData::Dialect(candidate.into_value(self)),
        ))
    }

    pub(super) fn store_type(&'static self, ctx: &Context, candidate: Candidate<'_>) -> Type {
        Type::from_index(ctx.types.intern_by(
            candidate,
            |candidate, stored| matches!(stored, TypeData::Dialect(stored) if *stored.data == *candidate.data()),
            |candidate| TypeData::Dialect(candidate.into_value(self)),
        ))
    }

    #[inline]
    pub fn describes_attr(&self, ctx: &Context, attr: Attribute) -> bool {
        attr.dialect_value(ctx).is_some_and(|value| std::ptr::eq(value.info, self))
    }

    #[inline]
    pub fn describes_type(&self, ctx: &Context, ty: Type) -> bool {
        ty.dialect_value(ctx).is_some_and(|value| std::ptr::eq(value.info, self))
    }
}
