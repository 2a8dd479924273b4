//! The types that elementwise ops take.

use ttnn_ir::builtin::{FloatType, I1Type, IndexType, RankedTensorType, UnrankedTensorType, VectorType};
use ttnn_ir::constraints::{SignlessIntegerType, element_type};
use ttnn_ir::prelude::*;

type_constraint! {
    /// A scalar that can count.
    pub struct SignlessOrIndex(Type): "a signless integer or an index" = |ctx, ty| {
        ty.is::<SignlessIntegerType>(ctx) || ty.is::<IndexType>(ctx)
    }
}

type_constraint! {
    /// What integer arithmetic takes.
    pub struct IntegerLike(Type): "a signless integer or an index, or a vector or tensor of them" = is_like::<SignlessOrIndex>
}

type_constraint! {
    /// What a cast between widths takes.
    pub struct FixedWidthLike(Type): "a signless integer, or a vector or tensor of them" =
        is_like::<SignlessIntegerType>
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
