//! SSA values.

use std::marker::PhantomData;
use std::ops::Deref;

use super::storage::{Owner, ValueData};
use super::{Block, Operation};
use crate::id::id;
use crate::{Context, Location, Op, Type, TypeHandle};

id! {
    /// A result of an op or an argument of a block.
    Value
}

impl Value {
    /// Stands in for a value that a reader has not met yet. Replace its uses once it has.
    pub(crate) fn placeholder(ctx: &mut Context, ty: Type) -> Self {
        ctx.ir.new_value(ty, Owner::Nobody, 0)
    }

    #[inline]
    pub(super) fn data(self, ctx: &Context) -> &ValueData {
        &ctx.ir.values[self]
    }

    /// Its type.
    #[inline]
    pub fn ty(self, ctx: &Context) -> Type {
        self.data(ctx).ty
    }

    /// Changes its type, without a look at its users.
    pub fn set_type(self, ctx: &mut Context, ty: impl Into<Type>) {
        ctx.ir.values[self].ty = ty.into();
    }

    /// This value as one of type `T`, if it is.
    pub fn cast<T: TypeHandle>(self, ctx: &Context) -> Option<TypedValue<T>> {
        self.ty(ctx).is::<T>(ctx).then_some(TypedValue(self, PhantomData))
    }

    /// The op whose result this is.
    #[inline]
    pub fn defining_op(self, ctx: &Context) -> Option<Operation> {
        match self.data(ctx).owner {
            Owner::Op(op) => Some(op),
            Owner::Block(_) | Owner::Nobody => None,
        }
    }

    /// The op whose result this is, if that is an `O`.
    pub fn defined_by<O: Op>(self, ctx: &Context) -> Option<O> {
        self.defining_op(ctx)?.cast(ctx)
    }

    /// The block that has this argument, or that holds the op with this result.
    pub fn block(self, ctx: &Context) -> Option<Block> {
        match self.data(ctx).owner {
            Owner::Op(op) => ctx.ir.ops[op].block,
            Owner::Block(block) => Some(block),
            Owner::Nobody => None,
        }
    }

    /// Its position among its op's results or its block's arguments.
    pub fn index(self, ctx: &Context) -> usize {
        self.data(ctx).index as usize
    }

    /// The location of its op, or its own if it is an argument.
    pub fn location(self, ctx: &Context) -> Location {
        match self.data(ctx).owner {
            Owner::Op(op) => ctx.ir.ops[op].location,
            Owner::Block(block) => ctx.ir.blocks[block].argument_locations[self.index(ctx)],
            Owner::Nobody => Location::unknown(ctx),
        }
    }
}

/// A [`Value`] whose type is a `T`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct TypedValue<T = Type>(Value, PhantomData<T>);

impl<T: TypeHandle> TypedValue<T> {
    /// Its type.
    ///
    /// # Panics
    /// If the value has since been given a type that is no `T`.
    pub fn ty(self, ctx: &Context) -> T {
        let ty = self.0.ty(ctx);
        ty.cast(ctx).unwrap_or_else(|| panic!("a value that was {} now has the type {}", T::SUMMARY, ty.display(ctx)))
    }
}

impl<T> Deref for TypedValue<T> {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl<T> From<TypedValue<T>> for Value {
    fn from(value: TypedValue<T>) -> Self {
        value.0
    }
}

impl From<Value> for TypedValue {
    fn from(value: Value) -> Self {
        Self(value, PhantomData)
    }
}

impl<T> PartialEq<Value> for TypedValue<T> {
    fn eq(&self, other: &Value) -> bool {
        self.0 == *other
    }
}

impl<T> PartialEq<TypedValue<T>> for Value {
    fn eq(&self, other: &TypedValue<T>) -> bool {
        *self == other.0
    }
}

/// What can be given as an operand: a value, or a typed op that has exactly one result.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an operand",
    note = "give a `Value`, a `TypedValue`, or an op that has exactly one result"
)]
pub trait IntoValue: Copy {
    #[doc(hidden)]
    fn source(self) -> ValueSource;

    /// The value that this stands for.
    fn into_value(self, ctx: &Context) -> Value {
        match self.source() {
            ValueSource::Value(value) => value,
            ValueSource::ResultOf(op) => op.results(ctx)[0],
        }
    }
}

/// A value that can be named without a context.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum ValueSource {
    Value(Value),
    ResultOf(Operation),
}

impl IntoValue for ValueSource {
    fn source(self) -> Self {
        self
    }
}

impl IntoValue for Value {
    fn source(self) -> ValueSource {
        ValueSource::Value(self)
    }
}

impl<T: TypeHandle> IntoValue for TypedValue<T> {
    fn source(self) -> ValueSource {
        ValueSource::Value(self.0)
    }
}

impl<V: IntoValue> IntoValue for &V {
    fn source(self) -> ValueSource {
        (*self).source()
    }
}

/// The type of each of `values`.
pub fn types_of(ctx: &Context, values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty(ctx)).collect()
}
