//! The bodies of generated accessors.

use std::ops::Range;

use super::{Field, OperandsMut, OptionalOperandMut};
use crate::{
    AttrHandle, Attribute, Block, Context, IntoValue, OpInfo, Operation, Plain, Region, TypeHandle, TypedValue, Use,
    Value,
};

/// An op that is known to be registered, whose fields are reached by their index in its table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Access(pub Operation);

impl Operation {
    /// Which operands belong to operand field number `group` of its [`OpInfo`]. Panics if it is not registered.
    pub fn operand_span(self, ctx: &Context, group: usize) -> Range<usize> {
        Access(self).operand_span(ctx, group)
    }
}

impl std::fmt::Debug for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.id().fmt(f)
    }
}

#[cold]
#[track_caller]
pub(super) fn ill_typed(info: &OpInfo, field: Field, expected: &str, found: Option<String>) -> ! {
    let found = found.unwrap_or_else(|| "missing".into());
    panic!("'{}' of this '{}' op must be {expected}, but is {found}", info.field_name(field), info.name)
}

/// The attribute in a slot, which must be an `A` if it is there.
#[inline]
#[track_caller]
pub(super) fn optional_attr<A: AttrHandle>(
    ctx: &Context,
    info: &OpInfo,
    slots: &[Option<Attribute>],
    slot: usize,
) -> Option<A> {
    let attr = slots[slot]?;
    if !A::matches(ctx, attr) {
        ill_typed(info, Field::Attribute(slot), A::SUMMARY, Some(attr.display(ctx).to_string()));
    }
    Some(A::wrap(attr))
}

/// The attribute in a slot, or else its default.
#[inline]
#[track_caller]
pub(super) fn attr<A: AttrHandle>(ctx: &Context, info: &OpInfo, slots: &[Option<Attribute>], slot: usize) -> A {
    match optional_attr(ctx, info, slots, slot).or_else(|| info.attributes[slot].default(ctx).map(A::wrap)) {
        Some(attr) => attr,
        None => ill_typed(info, Field::Attribute(slot), A::SUMMARY, None),
    }
}

#[doc(hidden)]
impl Access {
    #[inline]
    #[track_caller]
    pub(super) fn info(self, ctx: &Context, field: Field) -> &'static OpInfo {
        if self.0.is_erased(ctx) {
            self.0.used_after_erase(ctx, Some(field));
        }
        self.0.info(ctx).expect("a typed handle refers to a registered op")
    }

    #[track_caller]
    pub fn operand_span(self, ctx: &Context, group: usize) -> Range<usize> {
        let groups = self.info(ctx, Field::Operand(group)).operand_groups();
        groups.span(ctx, self.0.slots(ctx), group, self.0.operands(ctx).len())
    }

    #[track_caller]
    pub fn result_span(self, ctx: &Context, group: usize) -> Range<usize> {
        let groups = self.info(ctx, Field::Result(group)).result_groups();
        groups.span(ctx, self.0.slots(ctx), group, self.0.results(ctx).len())
    }

    /// The values of an operand or result field.
    #[track_caller]
    pub fn values(self, ctx: &Context, field: Field) -> &[Value] {
        match field {
            Field::Operand(group) => {
                let span = self.operand_span(ctx, group);
                &self.0.operands(ctx)[span]
            }
            Field::Result(group) => {
                let span = self.result_span(ctx, group);
                &self.0.results(ctx)[span]
            }
            _ => &[],
        }
    }

    #[track_caller]
    pub fn value<T: TypeHandle>(self, ctx: &Context, field: Field) -> TypedValue<T> {
        self.typed(ctx, field, self.values(ctx, field)[0])
    }

    #[track_caller]
    pub fn optional_value<T: TypeHandle>(self, ctx: &Context, field: Field) -> Option<TypedValue<T>> {
        Some(self.typed(ctx, field, *self.values(ctx, field).first()?))
    }

    pub fn typed_values<T: TypeHandle>(self, ctx: &Context, field: Field) -> Vec<TypedValue<T>> {
        self.values(ctx, field).iter().map(|&value| self.typed(ctx, field, value)).collect()
    }

    pub fn types<T: TypeHandle>(self, ctx: &Context, field: Field) -> Vec<T> {
        self.values(ctx, field).iter().map(|&value| self.typed::<T>(ctx, field, value).ty(ctx)).collect()
    }

    #[track_caller]
    fn typed<T: TypeHandle>(self, ctx: &Context, field: Field, value: Value) -> TypedValue<T> {
        match value.cast(ctx) {
            Some(typed) => typed,
            None => ill_typed(self.info(ctx, field), field, T::SUMMARY, Some(value.ty(ctx).display(ctx).to_string())),
        }
    }

    #[track_caller]
    pub fn operand_use(self, ctx: &Context, group: usize) -> Use {
        self.0.operand_use(self.operand_span(ctx, group).start)
    }

    #[track_caller]
    pub fn set_operand(self, ctx: &mut Context, group: usize, value: impl IntoValue) {
        self.operand_use(ctx, group).set(ctx, value);
    }

    pub fn operands_mut(self, ctx: &mut Context, group: usize) -> OperandsMut<'_> {
        OperandsMut { ctx, op: self, group }
    }

    pub fn optional_operand_mut(self, ctx: &mut Context, group: usize) -> OptionalOperandMut<'_> {
        OptionalOperandMut(self.operands_mut(ctx, group))
    }

    #[track_caller]
    pub fn attr<A: AttrHandle>(self, ctx: &Context, slot: usize) -> A {
        attr(ctx, self.info(ctx, Field::Attribute(slot)), self.0.slots(ctx), slot)
    }

    #[track_caller]
    pub fn optional_attr<A: AttrHandle>(self, ctx: &Context, slot: usize) -> Option<A> {
        optional_attr(ctx, self.info(ctx, Field::Attribute(slot)), self.0.slots(ctx), slot)
    }

    #[track_caller]
    pub fn plain<A: AttrHandle>(self, ctx: &Context, slot: usize) -> Plain<'_, A> {
        self.attr::<A>(ctx, slot).value(ctx)
    }

    #[track_caller]
    pub fn optional_plain<A: AttrHandle>(self, ctx: &Context, slot: usize) -> Option<Plain<'_, A>> {
        Some(self.optional_attr::<A>(ctx, slot)?.value(ctx))
    }

    /// Returns what the slot held.
    #[track_caller]
    pub fn replace_attr<A: AttrHandle>(self, ctx: &mut Context, slot: usize, attr: Option<A>) -> Option<A> {
        self.info(ctx, Field::Attribute(slot));
        std::mem::replace(&mut self.0.slots_mut(ctx)[slot], attr.map(Into::into))?.cast(ctx)
    }

    #[track_caller]
    pub fn set_plain<A: AttrHandle>(self, ctx: &mut Context, slot: usize, value: Option<Plain<'_, A>>) {
        let attr = value.map(|value| A::get(ctx, value));
        self.replace_attr(ctx, slot, attr);
    }

    /// The regions from `index` on.
    #[track_caller]
    pub fn regions(self, ctx: &Context, index: usize) -> &[Region] {
        self.info(ctx, Field::Region(index));
        self.0.regions(ctx).get(index..).unwrap_or_default()
    }

    #[track_caller]
    pub fn region(self, ctx: &Context, index: usize) -> Region {
        self.first(ctx, Field::Region(index), "a region", self.regions(ctx, index))
    }

    /// The successors from `index` on.
    #[track_caller]
    pub fn successors(self, ctx: &Context, index: usize) -> &[Block] {
        self.info(ctx, Field::Successor(index));
        self.0.successors(ctx).get(index..).unwrap_or_default()
    }

    #[track_caller]
    pub fn successor(self, ctx: &Context, index: usize) -> Block {
        self.first(ctx, Field::Successor(index), "a block", self.successors(ctx, index))
    }

    #[track_caller]
    fn first<T: Copy>(self, ctx: &Context, field: Field, expected: &str, items: &[T]) -> T {
        match items.first() {
            Some(&item) => item,
            None => ill_typed(self.info(ctx, field), field, expected, None),
        }
    }
}
