//! Adaptors: an op's attributes by name, with anything at all in the place of its operands.

use std::marker::PhantomData;
use std::ops::Range;

use super::access::{attr, ill_typed, optional_attr};
use super::{Field, Op, OpInfo, Properties};
use crate::builtin::NamedAttribute;
use crate::{AttrHandle, Attribute, Context, Operation, Plain, Region};

/// The adaptor that a folder gets: each operand is its constant, if it is one.
pub type FoldAdaptor<'a, O> = <O as Op>::Adaptor<'a, Option<Attribute>>;

/// What every adaptor base holds.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct RawAdaptor<'a> {
    pub(crate) ctx: &'a Context,
    pub(crate) info: &'static OpInfo,
    pub(crate) slots: &'a [Option<Attribute>],
    pub(crate) attributes: &'a [NamedAttribute],
    pub(crate) regions: &'a [Region],
}

impl<'a> RawAdaptor<'a> {
    #[inline]
    pub(crate) fn of(ctx: &'a Context, op: Operation, info: &'static OpInfo) -> Self {
        Self { ctx, info, slots: op.slots(ctx), attributes: op.discardable_attrs(ctx), regions: op.regions(ctx) }
    }

    #[track_caller]
    fn span(&self, group: usize, total: usize) -> Range<usize> {
        self.info.operand_groups().span(self.ctx, self.slots, group, total)
    }

    #[track_caller]
    pub fn operands<'v, V>(&self, operands: &'v [V], group: usize) -> &'v [V] {
        &operands[self.span(group, operands.len())]
    }

    #[track_caller]
    pub fn operand<V: Copy>(&self, operands: &[V], group: usize) -> V {
        self.operands(operands, group)[0]
    }

    #[track_caller]
    pub fn optional_operand<V: Copy>(&self, operands: &[V], group: usize) -> Option<V> {
        self.operands(operands, group).first().copied()
    }

    #[track_caller]
    pub fn has_attr(&self, slot: usize) -> bool {
        optional_attr(self.ctx, self.info, self.slots, slot).is_some()
    }

    #[track_caller]
    pub fn attr<A: AttrHandle>(&self, slot: usize) -> A {
        A::wrap(attr(self.ctx, self.info, self.slots, slot))
    }

    #[track_caller]
    pub fn optional_attr<A: AttrHandle>(&self, slot: usize) -> Option<A> {
        Some(A::wrap(optional_attr(self.ctx, self.info, self.slots, slot)?))
    }

    #[track_caller]
    pub fn plain<A: AttrHandle>(&self, slot: usize) -> Plain<'a, A> {
        A::wrap(attr(self.ctx, self.info, self.slots, slot)).value(self.ctx)
    }

    #[track_caller]
    pub fn optional_plain<A: AttrHandle>(&self, slot: usize) -> Option<Plain<'a, A>> {
        Some(A::wrap(optional_attr(self.ctx, self.info, self.slots, slot)?).value(self.ctx))
    }

    /// The regions from `index` on.
    pub fn regions(&self, index: usize) -> &'a [Region] {
        self.regions.get(index..).unwrap_or_default()
    }

    #[track_caller]
    pub fn region(&self, index: usize) -> Region {
        match self.regions.get(index) {
            Some(&region) => region,
            None => ill_typed(self.info, Field::Region(index), "a region", None),
        }
    }
}

/// The part of an op's adaptor that needs no operands. Each op has one, such as `AllReduceOpAdaptorBase`, with getters
/// for its attributes and regions.
#[doc(alias = "GenericAdaptorBase")]
pub trait AdaptorBase<'a>: Copy {
    /// The op that it adapts.
    type Op: Op;

    #[doc(hidden)]
    fn from_raw(raw: RawAdaptor<'a>) -> Self;

    #[doc(hidden)]
    fn raw(&self) -> RawAdaptor<'a>;

    /// A view of an op that exists.
    fn from_op(ctx: &'a Context, op: Self::Op) -> Self {
        Self::from_raw(RawAdaptor::of(ctx, op.into(), Self::Op::INFO))
    }

    /// A view of the parts of an op that need not exist.
    fn new(
        ctx: &'a Context,
        attributes: &'a [NamedAttribute],
        properties: &'a <Self::Op as Op>::Properties,
        regions: &'a [Region],
    ) -> Self {
        Self::from_raw(RawAdaptor { ctx, info: Self::Op::INFO, slots: properties.slots(), attributes, regions })
    }

    /// The whole adaptor, with `operands` in the place of the op's.
    fn with_operands<V: Copy>(self, operands: &'a [V]) -> <Self::Op as Op>::Adaptor<'a, V> {
        Self::Op::adapt(self.raw(), operands)
    }

    /// The context.
    fn ctx(&self) -> &'a Context {
        self.raw().ctx
    }

    /// A snapshot of the properties.
    #[doc(alias = "getProperties")]
    fn properties(&self) -> <Self::Op as Op>::Properties {
        super::properties::snapshot(self.raw().slots)
    }

    /// The discardable attributes.
    #[doc(alias = "getAttributes")]
    fn attributes(&self) -> &'a [NamedAttribute] {
        self.raw().attributes
    }

    /// All the regions.
    #[doc(alias = "getRegions")]
    fn regions(&self) -> &'a [Region] {
        self.raw().regions
    }

    /// Where the operand field number `group` lies in a list of `count` operands.
    #[doc(alias = "getODSOperandIndexAndLength")]
    fn operand_span(&self, group: usize, count: usize) -> Range<usize> {
        self.raw().span(group, count)
    }
}

/// The [`AdaptorBase`] of every op `O` that has neither attributes nor regions.
#[derive(Clone, Copy)]
pub struct BareAdaptorBase<'a, O>(#[doc(hidden)] pub RawAdaptor<'a>, #[doc(hidden)] pub PhantomData<O>);

impl<'a, O: Op> AdaptorBase<'a> for BareAdaptorBase<'a, O> {
    type Op = O;

    fn from_raw(raw: RawAdaptor<'a>) -> Self {
        Self(raw, PhantomData)
    }

    fn raw(&self) -> RawAdaptor<'a> {
        self.0
    }
}

/// Implements the traits of an op's own adaptor base.
#[doc(hidden)]
#[macro_export]
macro_rules! __adaptor_base {
    ($base:ident of $op:ident) => {
        impl ::core::marker::Copy for $base<'_> {}

        #[automatically_derived]
        impl ::core::clone::Clone for $base<'_> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        #[allow(deprecated)]
        impl<'a> $crate::AdaptorBase<'a> for $base<'a> {
            type Op = $op;

            #[inline]
            fn from_raw(raw: $crate::__private::RawAdaptor<'a>) -> Self {
                Self(raw)
            }

            #[inline]
            fn raw(&self) -> $crate::__private::RawAdaptor<'a> {
                self.0
            }
        }
    };
}

/// Implements the traits of an op's adaptor.
#[doc(hidden)]
#[macro_export]
macro_rules! __adaptor {
    ($adaptor:ident on $base:ident) => {
        impl<V> ::core::marker::Copy for $adaptor<'_, V> {}

        #[automatically_derived]
        impl<V> ::core::clone::Clone for $adaptor<'_, V> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<'a, V> ::core::ops::Deref for $adaptor<'a, V> {
            type Target = $base<'a>;

            #[inline]
            fn deref(&self) -> &$base<'a> {
                &self.0
            }
        }
    };
}
