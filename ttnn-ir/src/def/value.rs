//! An author's plain data, stored without its Rust type.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::{DefInfo, ParameterInfo};
use crate::attribute::Deferred;
use crate::builtin::storage::{AttrData, TypeData};
use crate::{Attribute, Context, Type};

/// The data of an attribute or a type, or one of its parameters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be interned",
    note = "derive `Clone`, `PartialEq`, `Eq`, `Hash` and `Debug` for it"
)]
#[doc(hidden)]
pub trait Erased: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, state: &mut dyn Hasher);
    fn boxed(&self) -> Box<dyn Erased>;
}

impl<T: Any + Clone + Debug + Eq + Hash + Send + Sync> Erased for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        self.type_id().hash(&mut state);
        self.hash(&mut state);
    }

    fn boxed(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }
}

const WRONG_KIND: &str = "a typed handle refers to a value of another kind";

#[doc(hidden)]
impl dyn Erased {
    pub fn get<T: Any>(&self) -> &T {
        (self as &dyn Any).downcast_ref().expect(WRONG_KIND)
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
        self.hash_into(state);
    }
}

#[derive(Debug)]
pub(crate) struct DialectValue {
    pub(crate) info: &'static DefInfo,
    pub(super) data: Box<dyn Erased>,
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
    &*attr.dialect_value(ctx).expect(WRONG_KIND).data
}

#[doc(hidden)]
#[inline]
pub fn type_data(ctx: &Context, ty: Type) -> &dyn Erased {
    &*ty.dialect_value(ctx).expect(WRONG_KIND).data
}

#[doc(hidden)]
impl DefInfo {
    pub fn intern_attr(&'static self, ctx: &Context, data: &dyn Erased) -> Attribute {
        Attribute::from_index(ctx.attributes.intern_by(
            data,
            |_, stored| matches!(stored, AttrData::Dialect(stored) if *stored.data == *data),
            |_| AttrData::Dialect(DialectValue { info: self, data: data.boxed() }),
        ))
    }

    pub fn intern_type(&'static self, ctx: &Context, data: &dyn Erased) -> Type {
        Type::from_index(ctx.types.intern_by(
            data,
            |_, stored| matches!(stored, TypeData::Dialect(stored) if *stored.data == *data),
            |_| TypeData::Dialect(DialectValue { info: self, data: data.boxed() }),
        ))
    }

    pub fn defer(&'static self, data: &dyn Erased) -> Deferred {
        let data = data.boxed();
        Deferred::later(move |ctx| self.intern_attr(ctx, &*data))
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

/// The parameters that a parser has so far.
#[doc(hidden)]
pub struct Values(SmallVec<[Option<Box<dyn Erased>>; 8]>);

const UNREAD: &str = "a checked format reads each parameter that has no default before it is used";

#[doc(hidden)]
impl Values {
    pub(crate) fn defaults(ctx: &Context, parameters: &[ParameterInfo]) -> Self {
        Self(parameters.iter().map(|parameter| parameter.default.map(|make| make(ctx))).collect())
    }

    pub(crate) fn put(&mut self, index: usize, value: Box<dyn Erased>) {
        self.0[index] = Some(value);
    }

    pub fn set<T: Erased>(&mut self, index: usize, value: T) {
        self.put(index, Box::new(value));
    }

    pub fn get<T: Any>(&self, index: usize) -> &T {
        self.0[index].as_deref().expect(UNREAD).get()
    }

    pub fn take<T: Any>(&mut self, index: usize) -> T {
        let value: Box<dyn Any> = self.0[index].take().expect(UNREAD);
        *value.downcast().expect(WRONG_KIND)
    }
}
