//! What `--canonicalize` does to `ttnn` ops. Every rule keeps the values bit for bit.

use std::collections::HashMap;

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};

use super::{
    AllGatherOp, AllReduceOp, ConcatOp, PermuteOp, ReduceScatterOp, ReshapeOp, SliceStaticOp, TensorLayout, ToLayoutOp,
    ToTensorSpecOp, TypecastOp,
};
use crate::mesh_shape;
use crate::ttcore::{DataType, DeviceOp};

type Tensor = TypedValue<RankedTensorType>;

/// `input`, if the op that makes `result` of it leaves the type as it is.
fn unless_converted(ctx: &Context, input: Tensor, result: Tensor) -> Option<Folded> {
    (input.ty(ctx) == result.ty(ctx)).then_some(Folded::Value(*input))
}

impl Fold for ReshapeOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        unless_converted(ctx, self.input(ctx), self.result(ctx))
    }
}

impl Fold for ToLayoutOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        unless_converted(ctx, self.input(ctx), self.result(ctx))
    }
}

impl Fold for ToTensorSpecOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        unless_converted(ctx, self.input(ctx), self.result(ctx))
    }
}

impl Fold for TypecastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        unless_converted(ctx, self.input(ctx), self.result(ctx))
    }
}

impl Fold for PermuteOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        if !self.permutation(ctx).is_sorted() {
            return None;
        }
        unless_converted(ctx, self.input(ctx), self.result(ctx))
    }
}

/// Replaces the only result of `op` with `value`, which equals it, unless its type or its buffer forbids that.
fn forward(rewriter: &mut Rewriter<'_>, op: Operation, value: Value) -> bool {
    let ctx = rewriter.ctx();
    let has_same_type = op.results(ctx)[0].ty(ctx) == value.ty(ctx);
    has_same_type && rewriter.can_replace(op, [value]) && rewriter.replace(op, [value])
}

/// A collective along an axis that has one chip gives its input. It is no fold, since only a rewriter finds the device
/// in constant time.
fn skip_on_one_chip(rewriter: &mut Rewriter<'_>, op: Operation, axis: u32) -> bool {
    let device = rewriter.lookup_symbol(op, "default_device");
    let ctx = rewriter.ctx();
    let Some(device) = device.and_then(|device| device.cast::<DeviceOp>(ctx)) else { return false };
    // Without a shape of its own, the whole module would be searched for each collective.
    if device.device_attr(ctx).mesh_shape.is_empty() {
        return false;
    }
    let Ok(Some(shape)) = mesh_shape(ctx, device.into()) else { return false };
    let input = op.operands(ctx)[0];
    shape.get(axis as usize) == Some(&1) && forward(rewriter, op, input)
}

impl Canonicalize for AllGatherOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        skip_on_one_chip(rewriter, self.into(), self.cluster_axis(rewriter.ctx()))
    }
}

impl Canonicalize for AllReduceOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        skip_on_one_chip(rewriter, self.into(), self.cluster_axis(rewriter.ctx()))
    }
}

impl Canonicalize for ReduceScatterOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        skip_on_one_chip(rewriter, self.into(), self.cluster_axis(rewriter.ctx()))
    }
}

/// A slice that cuts out exactly one input of a concatenation is that input. All slices are taken at once, so that the
/// inputs are measured only once.
impl Canonicalize for ConcatOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let mut has_changed = false;
        for (slice, piece) in slices_of_one_input(rewriter, self).unwrap_or_default() {
            has_changed |= forward(rewriter, slice.into(), piece);
        }
        has_changed
    }
}

/// The slices of `concat` that start where an input does and have its type, each with that input.
fn slices_of_one_input(rewriter: &Rewriter<'_>, concat: ConcatOp) -> Option<Vec<(SliceStaticOp, Value)>> {
    let ctx = rewriter.ctx();
    let whole = concat.result(ctx);
    if rewriter.is_mutable(whole) {
        return None;
    }
    let axis = i64::from(concat.dim(ctx)).checked_rem_euclid(whole.ty(ctx).rank(ctx) as i64)? as usize;
    let mut pieces = HashMap::new();
    let mut offset = 0_i64;
    for &piece in concat.inputs(ctx) {
        pieces.insert((offset, piece.ty(ctx)), piece);
        let extent = *piece.ty(ctx).cast::<RankedTensorType>(ctx)?.shape(ctx).get(axis)?;
        offset = offset.checked_add(extent)?;
    }
    let piece_of = |slice: SliceStaticOp| {
        let begins = slice.begins(ctx);
        let starts_elsewhere = begins.iter().enumerate().any(|(other, &begin)| other != axis && begin != 0);
        if starts_elsewhere || slice.step(ctx).iter().any(|&step| step != 1) {
            return None;
        }
        let piece = pieces.get(&(i64::from(*begins.get(axis)?), slice.result(ctx).ty(ctx).into()))?;
        Some((slice, *piece))
    };
    Some(whole.users(ctx).filter_map(|user| piece_of(user.cast(ctx)?)).collect())
}

/// Makes the only operand of `op` be `source`, from which its present operand was made, unless a write forbids it.
fn bypass(rewriter: &mut Rewriter<'_>, op: Operation, source: Tensor) -> bool {
    let ctx = rewriter.ctx();
    let result = op.results(ctx)[0];
    let involved = [*source, op.operands(ctx)[0], result];
    if source == result || involved.iter().any(|value| rewriter.is_mutable(value)) {
        return false;
    }
    rewriter.modify(op, |ctx| op.operand_use(0).set(ctx, source));
    true
}

/// Whether `copy` has every value of `original` exactly, in the same kind of memory. A stop in other memory is
/// usually there to make room, and it decides which encoder makes block floats.
fn is_faithful(ctx: &Context, original: Tensor, copy: Tensor) -> bool {
    use DataType::{Bf16, F16, F32, Si32, U8, U16, U32};
    let original = original.ty(ctx);
    let copy = copy.ty(ctx);
    let memory = |ty| TensorLayout::of(ctx, ty).map(|layout| layout.buffer_type);
    let format = |ty: RankedTensorType| DataType::of(ctx, ty.element_type(ctx));
    let widens = matches!(
        format(original).zip(format(copy)),
        Some((Bf16 | F16, F32) | (U8, U16 | U32 | Si32) | (U16, U32 | Si32))
    );
    let is_plain = |ty: RankedTensorType| !ty.element_type(ctx).is::<ttnn_ir::quant::UniformQuantizedType>(ctx);
    memory(original) == memory(copy)
        && (original.element_type(ctx) == copy.element_type(ctx) || (widens && is_plain(original) && is_plain(copy)))
}

/// Two steps of one kind are one step: makes `op` take the input of the `O` that made its operand, if nothing was lost
/// on the way.
fn skip_earlier<O: Op>(rewriter: &mut Rewriter<'_>, op: Operation) -> bool {
    let ctx = rewriter.ctx();
    let input = op.operands(ctx)[0];
    let Some(earlier) = input.defined_by::<O>(ctx) else { return false };
    let (Some(source), Some(input)) = (earlier.into().operands(ctx)[0].cast(ctx), input.cast(ctx)) else {
        return false;
    };
    is_faithful(ctx, source, input) && bypass(rewriter, op, source)
}

impl Canonicalize for ReshapeOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        skip_earlier::<Self>(rewriter, self.into())
    }
}

impl Canonicalize for TypecastOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        skip_earlier::<Self>(rewriter, self.into())
    }
}

impl Canonicalize for ToLayoutOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        skip_earlier::<Self>(rewriter, self.into())
    }
}

impl Canonicalize for ToTensorSpecOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        skip_earlier::<Self>(rewriter, self.into()) || skip_earlier::<TypecastOp>(rewriter, self.into())
    }
}

impl Canonicalize for PermuteOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let input = self.input(ctx);
        let Some(first) = input.defined_by::<Self>(ctx) else { return false };
        let both: Vec<i64> = self.permutation(ctx).iter().map(|&axis| first.permutation(ctx)[axis as usize]).collect();
        if !rewriter.has_one_reader(input) || !skip_earlier::<Self>(rewriter, self.into()) {
            return false;
        }
        rewriter.modify(self, |ctx| self.set_permutation(ctx, &both));
        true
    }
}
