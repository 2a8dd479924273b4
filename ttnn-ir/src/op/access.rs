//! The bodies of generated accessors.

use std::ops::Range;

use super::{Field, OperandsMut, OptionalOperandMut};
use crate::builtin::UnitAttr;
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

    /// Which results belong to result field number `group` of its [`OpInfo`]. Panics if it is not registered.
    pub fn result_span(self, ctx: &Context, group: usize) -> Range<usize> {
        Access(self).result_span(ctx, group)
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

/// The attribute in a slot, which must be what the table says if it is there.
///
/// This and `attr` are not generic, so that a dialect does not compile them again for each kind of attribute.
#[inline]
#[track_caller]
pub(super) fn optional_attr(
    ctx: &Context,
    info: &OpInfo,
    slots: &[Option<Attribute>],
    slot: usize,
) -> Option<Attribute> {
    let attr = slots[slot]?;
    let constraint = info.attributes[slot].constraint;
    if !(constraint.matches)(ctx, attr) {
        ill_typed(info, Field::Attribute(slot), constraint.summary, Some(attr.display(ctx).to_string()));
    }
    Some(attr)
}

/// The attribute in a slot, or else its default.
#[inline]
#[track_caller]
pub(super) fn attr(ctx: &Context, info: &OpInfo, slots: &[Option<Attribute>], slot: usize) -> Attribute {
    match optional_attr(ctx, info, slots, slot).or_else(|| info.attributes[slot].default(ctx)) {
        Some(attr) => attr,
        None => ill_typed(info, Field::Attribute(slot), info.attributes[slot].type_summary(), None),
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
    pub(crate) fn values(self, ctx: &Context, field: Field) -> &[Value] {
        match field {
            Field::Operand(group) => self.operands(ctx, group),
            Field::Result(group) => self.results(ctx, group),
            _ => &[],
        }
    }

    #[track_caller]
    pub fn operands(self, ctx: &Context, group: usize) -> &[Value] {
        let span = self.operand_span(ctx, group);
        &self.0.operands(ctx)[span]
    }

    #[track_caller]
    pub fn results(self, ctx: &Context, group: usize) -> &[Value] {
        let span = self.result_span(ctx, group);
        &self.0.results(ctx)[span]
    }

    #[track_caller]
    pub fn operand<T: TypeHandle>(self, ctx: &Context, group: usize) -> TypedValue<T> {
        self.typed(ctx, Field::Operand(group), self.operands(ctx, group)[0])
    }

    #[track_caller]
    pub fn result<T: TypeHandle>(self, ctx: &Context, group: usize) -> TypedValue<T> {
        self.typed(ctx, Field::Result(group), self.results(ctx, group)[0])
    }

    #[track_caller]
    pub fn optional_operand<T: TypeHandle>(self, ctx: &Context, group: usize) -> Option<TypedValue<T>> {
        Some(self.typed(ctx, Field::Operand(group), *self.operands(ctx, group).first()?))
    }

    #[track_caller]
    pub fn optional_result<T: TypeHandle>(self, ctx: &Context, group: usize) -> Option<TypedValue<T>> {
        Some(self.typed(ctx, Field::Result(group), *self.results(ctx, group).first()?))
    }

    #[track_caller]
    pub fn result_type<T: TypeHandle>(self, ctx: &Context, group: usize) -> T {
        self.result::<T>(ctx, group).ty(ctx)
    }

    pub fn typed_operands<T: TypeHandle>(self, ctx: &Context, group: usize) -> Vec<TypedValue<T>> {
        self.operands(ctx, group).iter().map(|&value| self.typed(ctx, Field::Operand(group), value)).collect()
    }

    pub fn result_types<T: TypeHandle>(self, ctx: &Context, group: usize) -> Vec<T> {
        self.results(ctx, group)
            .iter()
            .map(|&value| self.typed::<T>(ctx, Field::Result(group), value).ty(ctx))
            .collect()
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
        OperandsMut { ctx, op: self, group, inner: None }
    }

    pub fn optional_operand_mut(self, ctx: &mut Context, group: usize) -> OptionalOperandMut<'_> {
        OptionalOperandMut(self.operands_mut(ctx, group))
    }

    #[track_caller]
    fn stored(self, ctx: &Context, slot: usize) -> Attribute {
        attr(ctx, self.info(ctx, Field::Attribute(slot)), self.0.slots(ctx), slot)
    }

    #[track_caller]
    fn optional_stored(self, ctx: &Context, slot: usize) -> Option<Attribute> {
        optional_attr(ctx, self.info(ctx, Field::Attribute(slot)), self.0.slots(ctx), slot)
    }

    #[track_caller]
    pub fn has_attr(self, ctx: &Context, slot: usize) -> bool {
        self.optional_stored(ctx, slot).is_some()
    }

    #[track_caller]
    pub fn attr<A: AttrHandle>(self, ctx: &Context, slot: usize) -> A {
        A::wrap(self.stored(ctx, slot))
    }

    #[track_caller]
    pub fn optional_attr<A: AttrHandle>(self, ctx: &Context, slot: usize) -> Option<A> {
        Some(A::wrap(self.optional_stored(ctx, slot)?))
    }

    #[track_caller]
    pub fn plain<A: AttrHandle>(self, ctx: &Context, slot: usize) -> Plain<'_, A> {
        A::wrap(self.stored(ctx, slot)).value(ctx)
    }

    #[track_caller]
    pub fn optional_plain<A: AttrHandle>(self, ctx: &Context, slot: usize) -> Option<Plain<'_, A>> {
        Some(A::wrap(self.optional_stored(ctx, slot)?).value(ctx))
    }

    /// Returns what the slot held.
    #[track_caller]
    fn replace(self, ctx: &mut Context, slot: usize, attr: Option<Attribute>) -> Option<Attribute> {
        self.info(ctx, Field::Attribute(slot));
        std::mem::replace(&mut self.0.slots_mut(ctx)[slot], attr)
    }

    #[track_caller]
    pub fn set_attr<A: AttrHandle>(self, ctx: &mut Context, slot: usize, attr: A) {
        self.replace(ctx, slot, Some(attr.into()));
    }

    #[track_caller]
    pub fn set_plain<A: AttrHandle>(self, ctx: &mut Context, slot: usize, value: Plain<'_, A>) {
        self.set_attr(ctx, slot, A::get(ctx, value));
    }

    #[track_caller]
    pub fn set_flag(self, ctx: &mut Context, slot: usize, is_set: bool) {
        self.replace(ctx, slot, is_set.then(|| UnitAttr::get(ctx, ()).into()));
    }

    #[track_caller]
    pub fn remove_attr<A: AttrHandle>(self, ctx: &mut Context, slot: usize) -> Option<A> {
        self.replace(ctx, slot, None)?.cast(ctx)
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
