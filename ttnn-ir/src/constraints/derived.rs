//! Functions for `TypesMatchWith`. An export knows them by their addresses, so each has only one.

use crate::builtin::{I1Type, RankedTensorType, ShapedType, UnrankedTensorType, VectorType};
use crate::{Context, Type};

/// The type of the elements of a shaped type. Any other type stays as it is.
#[inline(never)]
#[doc(alias = "getElementTypeOrSelf")]
pub fn element_type(ctx: &Context, ty: Type) -> Type {
    ty.cast::<ShapedType>(ctx).map_or(ty, |shaped| shaped.element_type(ctx))
}

/// `i1`, or the same tensor or vector of `i1`: what a comparison of such values gives.
#[inline(never)]
#[doc(alias = "getI1SameShape")]
pub fn bool_of_same_shape(ctx: &Context, ty: Type) -> Type {
    let bit = I1Type::new(ctx);
    if let Some(tensor) = ty.cast::<RankedTensorType>(ctx) {
        RankedTensorType::new(ctx, tensor.shape(ctx), bit, tensor.encoding(ctx)).into()
    } else if let Some(vector) = ty.cast::<VectorType>(ctx) {
        VectorType::new(ctx, vector.shape(ctx), bit, vector.scalable_dims(ctx)).into()
    } else if ty.is::<UnrankedTensorType>(ctx) {
        UnrankedTensorType::new(ctx, bit).into()
    } else {
        bit.into()
    }
}
