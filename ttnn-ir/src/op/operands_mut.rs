//! Editing groups of operands, with segment sizes and use lists kept right.

use std::ops::Range;

use super::{Access, Field, Layout};
use crate::builtin::DenseI32ArrayAttr;
use crate::{Context, IntoValue, Operation, Use, Value};

/// A variadic group of operands, to edit.
#[doc(alias = "MutableOperandRange")]
pub struct OperandsMut<'c> {
    pub(super) ctx: &'c mut Context,
    pub(super) op: Access,
    pub(super) group: usize,
    /// Which list it is, in a field that is a list of lists.
    pub(super) inner: Option<usize>,
}

impl OperandsMut<'_> {
    /// The values as they are now.
    pub fn values(&self) -> &[Value] {
        &self.op.0.operands(self.ctx)[self.span()]
    }

    /// Adds a value after the others.
    pub fn push(&mut self, value: impl IntoValue) {
        self.insert(self.values().len(), value);
    }

    /// Adds a value at `index`, which must not be past the end.
    pub fn insert(&mut self, index: usize, value: impl IntoValue) {
        self.splice(index..index, &[value.into_value(self.ctx)]);
    }

    /// Replaces the value at `index`, which must exist.
    pub fn set(&mut self, index: usize, value: impl IntoValue) {
        self.splice(index..index + 1, &[value.into_value(self.ctx)]);
    }

    /// Removes and returns the value at `index`, which must exist.
    pub fn remove(&mut self, index: usize) -> Value {
        let old = self.values()[index];
        self.splice(index..index + 1, &[]);
        old
    }

    /// Replaces all the values.
    pub fn assign(&mut self, values: impl IntoIterator<Item = impl IntoValue>) {
        let values: Vec<_> = values.into_iter().map(|value| value.into_value(self.ctx)).collect();
        self.splice(0..self.values().len(), &values);
    }

    /// Removes all the values.
    pub fn clear(&mut self) {
        self.splice(0..self.values().len(), &[]);
    }

    /// Where the values lie among all the op's operands.
    fn span(&self) -> Range<usize> {
        let whole = self.op.operand_span(self.ctx, self.group);
        let Some(index) = self.inner else { return whole };
        let info = self.op.info(self.ctx, Field::Operand(self.group));
        let field = &info.operands[self.group];
        let spans = field.inner_spans(self.ctx, self.op.0.slots(self.ctx), whole.len());
        assert!(index < spans.len(), "'{}' of this '{}' op has {} lists", field.name, info.name, spans.len());
        whole.start + spans[index].start..whole.start + spans[index].end
    }

    fn splice(&mut self, range: Range<usize>, values: &[Value]) {
        let info = self.op.info(self.ctx, Field::Operand(self.group));
        let field = &info.operands[self.group];
        let span = self.span();
        assert!(range.end <= span.len(), "'{}' of this '{}' op has {} values", field.name, info.name, span.len());
        let growth = values.len() as i32 - range.len() as i32;
        if let Layout::Segments(slot) = info.operand_layout {
            self.grow(slot, self.group, growth);
        }
        if let (Some(slot), Some(index)) = (field.sizes_slot, self.inner) {
            self.grow(slot, index, growth);
        }
        self.ctx.ir.splice_operands(self.op.0, span.start + range.start..span.start + range.end, values);
    }

    /// Adds to one of the sizes in `slot`.
    fn grow(&mut self, slot: usize, index: usize, growth: i32) {
        let mut sizes = self.op.plain::<DenseI32ArrayAttr>(self.ctx, slot).to_vec();
        sizes[index] += growth;
        self.op.set_plain::<DenseI32ArrayAttr>(self.ctx, slot, &sizes);
    }
}

/// An optional operand, to edit.
pub struct OptionalOperandMut<'c>(pub(super) OperandsMut<'c>);

impl OptionalOperandMut<'_> {
    /// The value, if there is one.
    pub fn get(&self) -> Option<Value> {
        self.0.values().first().copied()
    }

    /// Adds the value, or replaces it.
    pub fn set(&mut self, value: impl IntoValue) {
        self.0.assign([value]);
    }

    /// Removes the value, and returns it.
    pub fn take(&mut self) -> Option<Value> {
        let old = self.get();
        self.0.clear();
        old
    }
}

/// The operands into which an op writes its results, to edit. Their number is tied to the results, so it is fixed.
pub struct Destinations<'c> {
    ctx: &'c mut Context,
    uses: Vec<Use>,
}

impl Destinations<'_> {
    /// The values as they are now.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value> + '_ {
        self.uses.iter().map(|operand| operand.get(self.ctx))
    }

    /// Replaces the destination at `index`, which must exist.
    pub fn set(&mut self, index: usize, value: impl IntoValue) {
        self.uses[index].set(self.ctx, value);
    }
}

impl Operation {
    /// The operands that are marked `dps_init`: destinations, into which it writes its results.
    #[doc(alias = "getDpsInits")]
    pub fn dps_inits(self, ctx: &Context) -> Vec<Use> {
        let groups = self.info(ctx).map_or(&[][..], |info| info.operands).iter().enumerate();
        let spans = groups.filter(|(_, field)| field.is_destination).map(|(i, _)| Access(self).operand_span(ctx, i));
        spans.flatten().map(|index| self.operand_use(index)).collect()
    }

    /// Its destinations, to edit.
    #[doc(alias = "getDpsInitsMutable")]
    pub fn dps_inits_mut(self, ctx: &mut Context) -> Destinations<'_> {
        Destinations { uses: self.dps_inits(ctx), ctx }
    }
}
