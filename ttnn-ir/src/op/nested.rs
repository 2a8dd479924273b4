//! Operand fields that are lists of lists. An attribute holds the size of each inner list.

use std::ops::Range;

use super::groups::sizes;
use super::{Access, Field, OperandsMut, RawAdaptor, ValueInfo};
use crate::builtin::DenseI32ArrayAttr;
use crate::diagnostic::counted;
use crate::{
    AttrHandle, Attribute, Context, Diagnostic, IntoValue, OpInfo, TypeHandle, TypedValue, Value, bail, ensure,
};

pub(crate) fn sizes_attr(ctx: &Context, sizes: impl IntoIterator<Item = usize>) -> Attribute {
    let sizes: smallvec::SmallVec<[i32; 8]> =
        sizes.into_iter().map(|size| size.try_into().unwrap_or(i32::MAX)).collect();
    DenseI32ArrayAttr::get(ctx, &sizes).into()
}

/// The items of all the lists, and the size of each.
pub(crate) fn flatten<T>(lists: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> (Vec<T>, Vec<usize>) {
    let mut items = Vec::new();
    let mut sizes = Vec::new();
    for list in lists {
        let start = items.len();
        items.extend(list);
        sizes.push(items.len() - start);
    }
    (items, sizes)
}

impl ValueInfo {
    /// For a list of lists, the index in [`OpInfo::attributes`] of the attribute that holds their sizes.
    #[doc(alias = "VariadicOfVariadic")]
    pub fn nested_sizes(&self) -> Option<usize> {
        self.sizes_slot
    }

    /// Where each inner list lies among the field's `total` values. Sizes that do not fit are cut short.
    pub(crate) fn inner_spans(&self, ctx: &Context, slots: &[Option<Attribute>], total: usize) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut start = 0;
        for &size in self.sizes_slot.and_then(|slot| sizes(ctx, slots, slot)).unwrap_or_default() {
            let end = total.min(start + usize::try_from(size).unwrap_or(0));
            spans.push(start..end);
            start = end;
        }
        spans
    }

    pub(crate) fn split<'a, T>(&self, ctx: &Context, slots: &[Option<Attribute>], items: &'a [T]) -> Vec<&'a [T]> {
        self.inner_spans(ctx, slots, items.len()).into_iter().map(|span| &items[span]).collect()
    }

    /// Checks that the field's `total` values divide into inner lists, whose sizes are in `slot`.
    pub(crate) fn check_nested(
        &self,
        ctx: &Context,
        info: &OpInfo,
        slots: &[Option<Attribute>],
        slot: usize,
        total: usize,
    ) -> Result<(), Diagnostic> {
        let attr = info.attributes[slot].name;
        let Some(sizes) = sizes(ctx, slots, slot) else { bail!("requires attribute '{attr}', an array<i32> of sizes") };
        ensure!(sizes.iter().all(|&size| size >= 0), "has a negative size in '{attr}'");
        let sum: usize = sizes.iter().map(|&size| size as usize).sum();
        ensure!(sum == total, "has {} in '{}', but '{attr}' adds up to {sum}", counted(total, "operand"), self.name);
        Ok(())
    }
}

#[doc(hidden)]
impl Access {
    #[track_caller]
    pub fn nested_operands(self, ctx: &Context, group: usize) -> Vec<&[Value]> {
        let field = &self.info(ctx, Field::Operand(group)).operands[group];
        field.split(ctx, self.0.slots(ctx), self.operands(ctx, group))
    }

    pub fn typed_nested_operands<T: TypeHandle>(self, ctx: &Context, group: usize) -> Vec<Vec<TypedValue<T>>> {
        let field = &self.info(ctx, Field::Operand(group)).operands[group];
        let values = self.typed_operands(ctx, group);
        field.split(ctx, self.0.slots(ctx), &values).into_iter().map(<[_]>::to_vec).collect()
    }

    pub fn inner_operands_mut(self, ctx: &mut Context, group: usize, index: usize) -> OperandsMut<'_> {
        OperandsMut { ctx, op: self, group, inner: Some(index) }
    }

    #[track_caller]
    pub fn set_nested_operands(
        self,
        ctx: &mut Context,
        group: usize,
        lists: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoValue>>,
    ) {
        let (values, sizes) = flatten(lists);
        self.operands_mut(ctx, group).assign(values);
        if let Some(slot) = self.info(ctx, Field::Operand(group)).operands[group].sizes_slot {
            self.set_attr(ctx, slot, sizes_attr(ctx, sizes));
        }
    }
}

impl RawAdaptor<'_> {
    #[track_caller]
    pub fn nested_operands<'v, V>(&self, operands: &'v [V], group: usize) -> Vec<&'v [V]> {
        self.info.operands[group].split(self.ctx, self.slots, self.operands(operands, group))
    }
}
