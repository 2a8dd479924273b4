//! Constants.

use std::borrow::Cow;

use ttnn_ir::ResultNames;
use ttnn_ir::builtin::{
    DenseElementsAttr, ElementsAttr, FloatAttr, I1Type, IndexAttr, IndexType, IntegerAttr, IntegerType, VectorType,
};
use ttnn_ir::constraints::{SignlessIntegerType, element_type};
use ttnn_ir::prelude::*;

attr_constraint! {
    /// A constant that has a type.
    pub struct TypedAttr(Attribute): "a constant with a type" = |ctx, value| value.ty(ctx).is_some()
}

/// A number, or a vector or tensor of numbers, that is known when the program is written.
#[derive(OpDef)]
#[ttnn_op(name = "arith.constant", fold, traits(Pure, ConstantLike, AllTypesMatch(value, result)))]
#[ttnn_op(format = "attr-dict $value")]
pub struct Constant {
    pub value: TypedAttr,
    pub result: OpResult,
}

impl Verify for ConstantOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        check(ctx, self.value(ctx), self.result(ctx).ty(ctx))
    }
}

fn check(ctx: &Context, value: Attribute, ty: Type) -> Result<(), Diagnostic> {
    let element = element_type(ctx, ty);
    let has_sign = element.is::<IntegerType>(ctx) && !element.is::<SignlessIntegerType>(ctx);
    ensure!(!has_sign, "must give signless integers, but gives {}", ty.display(ctx));
    let is_number = value.is::<IntegerAttr>(ctx) || value.is::<FloatAttr>(ctx) || value.is::<ElementsAttr>(ctx);
    ensure!(is_number, "'value' must be an integer, a float or elements, but is {}", value.display(ctx));
    if ty.cast::<VectorType>(ctx).is_some_and(|vector| vector.scalable_dims(ctx).contains(&true)) {
        let is_splat = value.cast::<DenseElementsAttr>(ctx).is_some_and(|dense| dense.is_splat(ctx));
        ensure!(is_splat, "must have equal elements, since the length of a scalable vector is not known");
    }
    Ok(())
}

impl Fold for ConstantOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value(ctx)))
    }
}

impl ResultNames for ConstantOp {
    fn result_name(self, ctx: &Context, _: usize) -> Option<Cow<'static, str>> {
        let value = self.value(ctx);
        let Some(integer) = value.cast::<IntegerAttr>(ctx) else { return Some("cst".into()) };
        let ty = integer.ty(ctx);
        let number = integer.to_i64(ctx);
        let name = match ty.bit_width(ctx) {
            _ if ty.is::<I1Type>(ctx) => return Some(if number == 0 { "false" } else { "true" }.into()),
            _ if ty.is::<IndexType>(ctx) => format!("c{number}"),
            Some(width @ ..=64) => format!("c{number}_i{width}"),
            _ => format!("c{}", value.display(ctx)).replace(" : ", "_"),
        };
        Some(name.into())
    }
}

/// Builds the `arith.constant` of type `ty` for `value`, if there is one. Any dialect's `materialize_constant` can be
/// this function.
pub fn materialize_constant(b: &mut Builder<'_>, value: Attribute, ty: Type) -> Option<Operation> {
    if value.ty(b.ctx()) != Some(ty) || check(b.ctx(), value, ty).is_err() {
        return None;
    }
    Some(ConstantOp::build(b, ty, value).into())
}

impl ConstantOp {
    /// Builds the constant `value` of type `index`.
    pub fn build_index(b: &mut Builder<'_>, value: i64) -> Self {
        let attr = IndexAttr::get(b.ctx(), value);
        let ty = IndexType::new(b.ctx());
        Self::build(b, Type::from(ty), attr.into())
    }

    /// Builds the constant `value` of `ty`, an integer type or `index`.
    pub fn build_integer(b: &mut Builder<'_>, ty: impl Into<Type>, value: i64) -> Self {
        let ty = ty.into();
        let attr = IntegerAttr::new(b.ctx(), ty, value);
        Self::build(b, ty, attr.into())
    }
}

/// The number that `value` is, as by [`IntegerAttr::to_i64`], if it is a constant integer of at most 64 bits.
pub fn constant_integer(ctx: &Context, value: impl Into<Value>) -> Option<i64> {
    let integer = value.into().constant(ctx)?.cast::<IntegerAttr>(ctx)?;
    let is_wide = integer.ty(ctx).bit_width(ctx).is_some_and(|width| width > 64);
    (!is_wide).then(|| integer.to_i64(ctx))
}
