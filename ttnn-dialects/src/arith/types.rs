//! The types that elementwise ops take.

use ttnn_ir::builtin::{
    FloatType, I1Type, IndexType, IntegerType, RankedTensorType, ShapedType, Signedness, UnrankedTensorType, VectorType,
};
use ttnn_ir::prelude::*;

type_constraint! {
    /// An integer whose ops say whether it has a sign.
    pub struct SignlessType(IntegerType): "a signless integer" = |ctx, ty| ty.signedness(ctx) == Signedness::Signless
}

type_constraint! {
    /// A scalar that can count.
    pub struct SignlessOrIndex(Type): "a signless integer or an index" = |ctx, ty| {
        ty.is::<SignlessType>(ctx) || ty.is::<IndexType>(ctx)
    }
}

type_constraint! {
    /// What integer arithmetic takes.
    pub struct IntegerLike(Type): "a signless integer or an index, or a vector or tensor of them" = is_like::<SignlessOrIndex>
}

type_constraint! {
    /// What a cast between widths takes.
    pub struct FixedWidthLike(Type): "a signless integer, or a vector or tensor of them" = is_like::<SignlessType>
}

type_constraint! {
    /// What floating-point arithmetic takes.
    pub struct FloatLike(Type): "a float, or a vector or tensor of them" = is_like::<FloatType>
}

type_constraint! {
    /// What a comparison gives.
    pub struct BoolLike(Type): "`i1`, or a vector or tensor of it" = is_like::<I1Type>
}

fn is_like<E: TypeHandle>(ctx: &Context, ty: Type) -> bool {
    let holds_values = ty.is::<VectorType>(ctx) || ty.is::<RankedTensorType>(ctx) || ty.is::<UnrankedTensorType>(ctx);
    if holds_values { element_type(ctx, ty).is::<E>(ctx) } else { ty.is::<E>(ctx) }
}

/// The type of the elements of `ty`, or `ty` itself if it has no shape.
pub fn element_type(ctx: &Context, ty: Type) -> Type {
    ty.cast::<ShapedType>(ctx).map_or(ty, |shaped| shaped.element_type(ctx))
}

/// The vector or tensor of `element` with the shape of `ty`, or `element` itself if `ty` is neither.
pub fn with_element_type(ctx: &Context, ty: Type, element: Type) -> Type {
    if let Some(vector) = ty.cast::<VectorType>(ctx) {
        VectorType::new(ctx, vector.shape(ctx), element, vector.scalable_dims(ctx)).into()
    } else if let Some(tensor) = ty.cast::<RankedTensorType>(ctx) {
        RankedTensorType::new(ctx, tensor.shape(ctx), element, tensor.encoding(ctx)).into()
    } else if ty.is::<UnrankedTensorType>(ctx) {
        UnrankedTensorType::new(ctx, element).into()
    } else {
        element
    }
}

/// What a comparison of two values of type `ty` gives.
pub fn bool_like(ctx: &Context, ty: Type) -> Type {
    with_element_type(ctx, ty, I1Type::new(ctx).into())
}
