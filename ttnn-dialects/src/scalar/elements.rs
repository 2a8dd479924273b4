//! Folds that treat a scalar and each element of a vector or tensor alike.

use ttnn_ir::builtin::{DenseElementsAttr, FloatAttr, FloatKind, FloatType, IndexType, IntegerAttr, ShapedType};
use ttnn_ir::constraints::element_type;
use ttnn_ir::prelude::*;

use super::Integer;

/// One number of a constant.
pub(crate) trait Element: Sized {
    /// The number that a scalar attribute holds, if this type holds it exactly.
    fn read(ctx: &Context, attr: Attribute) -> Option<Self>;

    /// The attribute of the scalar type `ty`.
    fn write(self, ctx: &Context, ty: Type) -> Option<Attribute>;
}

impl Element for Integer {
    fn read(ctx: &Context, attr: Attribute) -> Option<Self> {
        let integer = attr.cast::<IntegerAttr>(ctx)?;
        let width = folded_width(ctx, integer.ty(ctx))?;
        Some(Self::wrapping(integer.to_i64(ctx).into(), width))
    }

    fn write(self, ctx: &Context, ty: Type) -> Option<Attribute> {
        folded_width(ctx, ty)?;
        Some(IntegerAttr::from_words(ctx, ty, &[self.bits()]).into())
    }
}

/// Wider integers are rare, and are left as they are.
fn folded_width(ctx: &Context, ty: Type) -> Option<u32> {
    let width = if ty.is::<IndexType>(ctx) { 64 } else { ty.bit_width(ctx)? };
    (1..=64).contains(&width).then_some(width)
}

/// An `f64` has over twice the digits of the narrower formats, so a basic operation that is rounded to it first still
/// ends at the nearest number.
impl Element for f64 {
    fn read(ctx: &Context, attr: Attribute) -> Option<Self> {
        let float = attr.cast::<FloatAttr>(ctx)?;
        is_folded(ctx, float.ty(ctx)).then(|| float.to_f64(ctx))
    }

    fn write(self, ctx: &Context, ty: Type) -> Option<Attribute> {
        let ty = ty.cast::<FloatType>(ctx)?;
        // The bits of a computed NaN depend on the processor that runs the program.
        if self.is_nan() || !is_folded(ctx, ty) {
            return None;
        }
        FloatAttr::new(ctx, ty, self).map(Into::into)
    }
}

fn is_folded(ctx: &Context, ty: FloatType) -> bool {
    matches!(ty.kind(ctx), FloatKind::BF16 | FloatKind::F16 | FloatKind::F32 | FloatKind::F64)
}

impl Element for bool {
    fn read(ctx: &Context, attr: Attribute) -> Option<Self> {
        Some(Integer::read(ctx, attr)?.bits() != 0)
    }

    fn write(self, ctx: &Context, ty: Type) -> Option<Attribute> {
        Integer::wrapping(self.into(), 1).write(ctx, ty)
    }
}

impl Element for Attribute {
    fn read(_: &Context, attr: Attribute) -> Option<Self> {
        Some(attr)
    }

    fn write(self, _: &Context, _: Type) -> Option<Attribute> {
        Some(self)
    }
}

/// The number that `value` is, or that each of its elements is.
pub(crate) fn uniform<E: Element>(ctx: &Context, value: Value) -> Option<E> {
    let constant = value.constant(ctx)?;
    match constant.cast::<DenseElementsAttr>(ctx) {
        Some(dense) => E::read(ctx, dense.splat_value(ctx)?),
        None => E::read(ctx, constant),
    }
}

/// The constant of type `ty` that is `number`, or that has it everywhere.
pub(crate) fn uniform_constant(ctx: &Context, ty: Type, number: impl Element) -> Option<Attribute> {
    let scalar = number.write(ctx, element_type(ctx, ty))?;
    match ty.cast::<ShapedType>(ctx) {
        Some(shaped) => DenseElementsAttr::splat(ctx, shaped, scalar).map(Into::into),
        None => Some(scalar),
    }
}

/// Every element of a folded constant stays in the context, so larger ones are left as they are.
const MAX_FOLDED_ELEMENTS: u64 = 1 << 16;

/// The result number `result` of `op`, if its `N` operands are constant and `compute` gives each element.
pub(crate) fn fold_elements<In: Element, Out: Element, const N: usize>(
    ctx: &Context,
    op: Operation,
    result: usize,
    compute: impl Fn([In; N]) -> Option<Out>,
) -> Option<Folded> {
    let operands = op.operands(ctx);
    let ty = op.results(ctx)[result].ty(ctx);
    let uniforms: Option<Vec<In>> = operands.iter().map(|&operand| uniform(ctx, operand)).collect();
    if let Some(numbers) = uniforms {
        let number = compute(numbers.try_into().ok()?)?;
        return uniform_constant(ctx, ty, number).map(Folded::Constant);
    }

    let shaped = ty.cast::<ShapedType>(ctx)?;
    let dense = |operand: &Value| operand.constant(ctx)?.cast::<DenseElementsAttr>(ctx);
    let constants: Vec<DenseElementsAttr> = operands.iter().map(dense).collect::<Option<_>>()?;
    let count = shaped.element_count(ctx).filter(|&count| count <= MAX_FOLDED_ELEMENTS)?;
    let mut elements = Vec::new();
    for index in 0..count as usize {
        let read = |constant: &DenseElementsAttr| In::read(ctx, constant.element(ctx, index)?);
        let numbers: Vec<In> = constants.iter().map(read).collect::<Option<_>>()?;
        let number = compute(numbers.try_into().ok()?)?;
        elements.push(number.write(ctx, shaped.element_type(ctx))?);
    }
    Some(Folded::Constant(DenseElementsAttr::from_attrs(ctx, shaped, &elements)?.into()))
}

/// [`fold_elements`] for an op from integers to one integer.
pub(crate) fn fold_integers<const N: usize>(
    ctx: &Context,
    op: Operation,
    compute: impl Fn([Integer; N]) -> Option<Integer>,
) -> Option<Folded> {
    fold_elements(ctx, op, 0, compute)
}

/// [`fold_elements`] for an op from floats to one float.
pub(crate) fn fold_floats<const N: usize>(
    ctx: &Context,
    op: Operation,
    compute: impl Fn([f64; N]) -> f64,
) -> Option<Folded> {
    fold_elements(ctx, op, 0, |numbers| Some(compute(numbers)))
}
