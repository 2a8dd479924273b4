//! The untyped attribute, and the trait of every typed view of one.

use std::fmt::Debug;
use std::hash::Hash;

use crate::Context;
use crate::builtin::storage::AttrData;
use crate::def::AttrSyntax;
use crate::id::id;

id! {
    /// A constant, interned in a [`Context`]: two are equal exactly when their ids are.
    Attribute
}

impl Attribute {
    /// Whether this is an `A`.
    pub fn is<A: AttrHandle>(self, ctx: &Context) -> bool {
        A::matches(ctx, self)
    }

    /// This attribute as an `A`, if it is one.
    pub fn cast<A: AttrHandle>(self, ctx: &Context) -> Option<A> {
        if A::matches(ctx, self) { Some(A::wrap(self)) } else { None }
    }

    pub(crate) fn intern(ctx: &Context, data: AttrData) -> Self {
        Self::from_index(ctx.attributes.intern(data))
    }

    #[inline]
    pub(crate) fn data(self, ctx: &Context) -> &AttrData {
        ctx.attributes.get(self)
    }
}

/// A typed view of an [`Attribute`]. It says how a value is stored, and names the plain Rust value that it holds.
///
/// `#[derive(AttrDef)]`, `attr_constraint!` and `attr_one_of!` implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an attribute",
    label = "not an attribute",
    note = "a field of an op is an `Operand<T>`, an `OpResult<T>`, a `Region`, a `Successor`, or an attribute such as `I32Attr`"
)]
pub trait AttrHandle: Copy + Eq + Hash + Debug + Into<Attribute> + Send + Sync + 'static {
    /// The plain value, such as `i32`, `&str` or an enum. It is the handle itself where there is no simpler one.
    type Value<'a>: Copy;

    /// What the attribute must be, as it reads after "expected": `a 32-bit signed integer`.
    const SUMMARY: &'static str;

    /// The record of MLIR's TableGen library that means the same, such as `SI32Attr`. Empty where there is none.
    #[doc(hidden)]
    const ODS_NAME: &'static str = "";

    /// What a format can leave out of its text.
    #[doc(hidden)]
    const SYNTAX: AttrSyntax = AttrSyntax::Builtin(Self::ODS_NAME);

    /// The attribute that holds `value`.
    fn get(ctx: &Context, value: Self::Value<'_>) -> Self;

    /// The plain value that this holds.
    fn value(self, ctx: &Context) -> Self::Value<'_>;

    #[doc(hidden)]
    fn matches(ctx: &Context, attr: Attribute) -> bool;

    /// Wraps without checking.
    #[doc(hidden)]
    fn wrap(attr: Attribute) -> Self;

    /// Copies `value`, so that a builder can hold it before it has a context.
    #[doc(hidden)]
    fn defer(value: Self::Value<'_>) -> Deferred;
}

/// The plain value that the attribute `A` holds.
pub type Plain<'a, A> = <A as AttrHandle>::Value<'a>;

/// An attribute that waits for a context.
#[doc(hidden)]
pub enum Deferred {
    Ready(Attribute),
    Later(Box<dyn FnOnce(&Context) -> Attribute + Send + Sync>),
}

impl Deferred {
    pub fn later<A: AttrHandle>(make: impl FnOnce(&Context) -> A + Send + Sync + 'static) -> Self {
        Self::Later(Box::new(|ctx| make(ctx).into()))
    }

    pub(crate) fn resolve(self, ctx: &Context) -> Attribute {
        match self {
            Self::Ready(attr) => attr,
            Self::Later(make) => make(ctx),
        }
    }
}

impl AttrHandle for Attribute {
    type Value<'a> = Self;
    const SUMMARY: &'static str = "any attribute";
    const ODS_NAME: &'static str = "AnyAttr";

    fn get(_: &Context, value: Self) -> Self {
        value
    }

    fn value(self, _: &Context) -> Self {
        self
    }

    fn matches(_: &Context, _: Attribute) -> bool {
        true
    }

    fn wrap(attr: Attribute) -> Self {
        attr
    }

    fn defer(value: Self) -> Deferred {
        Deferred::Ready(value)
    }
}
