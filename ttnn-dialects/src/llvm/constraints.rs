//! Which types LLVM has, and the classes of them that ops take.

use std::collections::HashSet;

use ttnn_ir::builtin::{FloatKind, FloatType, I1Type, IntegerType, Signedness, VectorType};
use ttnn_ir::prelude::*;

use super::{
    ArrayType, FuncType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetExtensionType,
    TokenType, VoidType, X86AmxType,
};

/// The width of a signless integer.
pub(super) fn integer_width(ctx: &Context, ty: Type) -> Option<u32> {
    let integer = ty.cast::<IntegerType>(ctx)?;
    (integer.signedness(ctx) == Signedness::Signless).then(|| integer.width(ctx))
}

pub(super) fn is_integer(ctx: &Context, ty: Type) -> bool {
    integer_width(ctx, ty).is_some()
}

pub(super) fn is_float(ctx: &Context, ty: Type) -> bool {
    use FloatKind::{BF16, F16, F32, F64, F80, F128};
    match ty.cast::<FloatType>(ctx) {
        Some(float) => matches!(float.kind(ctx), BF16 | F16 | F32 | F64 | F80 | F128),
        None => ty.is::<PpcFp128Type>(ctx),
    }
}

fn is_vector(ctx: &Context, vector: VectorType) -> bool {
    let element = vector.element_type(ctx);
    vector.rank(ctx) == 1 && (is_integer(ctx, element) || is_float(ctx, element) || element.is::<PointerType>(ctx))
}

/// The type of each lane of one of LLVM's vectors, and any other type itself.
pub(super) fn lane_type(ctx: &Context, ty: Type) -> Type {
    ty.cast::<AnyVector>(ctx).map_or(ty, |vector| vector.element_type(ctx))
}

/// How many lanes a vector has, and whether that is scaled at run time. `None` for any other type.
pub(super) fn lanes(ctx: &Context, ty: Type) -> Option<(&[i64], &[bool])> {
    let vector = ty.cast::<VectorType>(ctx)?;
    Some((vector.shape(ctx), vector.scalable_dims(ctx)))
}

fn is_compatible_outside(ctx: &Context, ty: Type) -> bool {
    is_integer(ctx, ty)
        || ty.is::<PointerType>(ctx)
        || is_float(ctx, ty)
        || ty.is::<AnyAggregate>(ctx)
        || ty.cast::<VectorType>(ctx).is_some_and(|vector| vector.rank(ctx) == 1)
        || ty.is::<FuncType>(ctx)
        || ty.is::<TargetExtensionType>(ctx)
        || ty.is::<VoidType>(ctx)
        || ty.is::<TokenType>(ctx)
        || ty.is::<LabelType>(ctx)
        || ty.is::<MetadataType>(ctx)
        || ty.is::<X86AmxType>(ctx)
}

/// Whether LLVM has `ty`, with all the types inside it.
#[doc(alias = "isCompatibleType")]
pub fn is_compatible(ctx: &Context, ty: Type) -> bool {
    let mut pending = vec![ty];
    let mut seen = HashSet::new();
    while let Some(ty) = pending.pop() {
        if !is_compatible_outside(ctx, ty) {
            return false;
        }
        if !seen.insert(ty) {
            continue;
        }
        if let Some(record) = ty.cast::<StructType>(ctx) {
            pending.extend(record.members(ctx));
        } else if let Some(array) = ty.cast::<ArrayType>(ctx) {
            pending.push(array.value(ctx).element);
        } else if let Some(vector) = ty.cast::<VectorType>(ctx) {
            pending.push(vector.element_type(ctx));
        } else if let Some(func) = ty.cast::<FuncType>(ctx) {
            pending.push(func.value(ctx).result);
            pending.extend(&func.value(ctx).params);
        } else if let Some(extension) = ty.cast::<TargetExtensionType>(ctx) {
            pending.extend(&extension.value(ctx).types);
        }
    }
    true
}

fn is_loadable(ctx: &Context, ty: Type) -> bool {
    ty.is::<AnyValue>(ctx)
        && ty.cast::<StructType>(ctx).is_none_or(|record| record.body(ctx).is_some())
        && ty.cast::<TargetExtensionType>(ctx).is_none_or(|extension| extension.is_storable(ctx))
}

type_constraint! {
    /// A type that LLVM has. The types inside it are not looked at.
    pub struct CompatibleType(Type): "a type that LLVM has" = is_compatible_outside
}

type_constraint! {
    /// A type that a value can have.
    pub struct AnyValue(Type): "an LLVM type other than void or a function" =
        |ctx, ty| is_compatible_outside(ctx, ty) && !ty.is::<VoidType>(ctx) && !ty.is::<FuncType>(ctx)
}

type_constraint! {
    /// A type that can be loaded and stored.
    pub struct Loadable(Type): "an LLVM type that has a size" = is_loadable
}

type_constraint! {
    /// A struct or an array.
    pub struct AnyAggregate(Type): "an LLVM struct or array" =
        |ctx, ty| ty.is::<StructType>(ctx) || ty.is::<ArrayType>(ctx)
}

type_constraint! {
    /// Any type but a struct or an array.
    pub struct NonAggregate(Type): "an LLVM type other than a struct or an array" =
        |ctx, ty| is_compatible_outside(ctx, ty) && !ty.is::<AnyAggregate>(ctx)
}

type_constraint! {
    /// A signless integer.
    pub struct AnyInteger(Type): "a signless integer" = is_integer
}

type_constraint! {
    /// `i8`.
    pub struct Byte(Type): "i8" = |ctx, ty| integer_width(ctx, ty) == Some(8)
}

type_constraint! {
    /// A float that LLVM has.
    pub struct AnyFloat(Type): "a float that LLVM has" = is_float
}

type_constraint! {
    /// A vector that LLVM has.
    pub struct AnyVector(VectorType): "a vector of rank 1 of integers, floats or pointers" = is_vector
}

type_constraint! {
    /// An integer, or a vector of them.
    pub struct IntegerLike(Type): "a signless integer or a vector of them" =
        |ctx, ty| is_integer(ctx, lane_type(ctx, ty))
}

type_constraint! {
    /// `i1`, or a vector of it.
    pub struct BoolLike(Type): "i1 or a vector of i1" = |ctx, ty| lane_type(ctx, ty).is::<I1Type>(ctx)
}

type_constraint! {
    /// A float, or a vector of them.
    pub struct FloatLike(Type): "a float or a vector of floats" = |ctx, ty| is_float(ctx, lane_type(ctx, ty))
}

type_constraint! {
    /// A pointer, or a vector of them.
    pub struct PointerLike(Type): "a pointer or a vector of pointers" =
        |ctx, ty| lane_type(ctx, ty).is::<PointerType>(ctx)
}

type_constraint! {
    /// What `llvm.icmp` compares.
    pub struct Comparable(Type): "an integer, a pointer or a vector of either" =
        |ctx, ty| ty.is::<IntegerLike>(ctx) || ty.is::<PointerLike>(ctx)
}

type_constraint! {
    /// A vector of integers.
    pub struct IntegerVector(Type): "a vector of signless integers" =
        |ctx, ty| ty.is::<AnyVector>(ctx) && ty.is::<IntegerLike>(ctx)
}

type_constraint! {
    /// A vector of floats.
    pub struct FloatVector(Type): "a vector of floats" = |ctx, ty| ty.is::<AnyVector>(ctx) && ty.is::<FloatLike>(ctx)
}

type_constraint! {
    /// A vector of pointers.
    pub struct PointerVector(Type): "a vector of pointers" =
        |ctx, ty| ty.is::<AnyVector>(ctx) && ty.is::<PointerLike>(ctx)
}

type_constraint! {
    /// A vector of `i1`.
    pub struct Mask(Type): "a vector of i1" = |ctx, ty| ty.is::<AnyVector>(ctx) && ty.is::<BoolLike>(ctx)
}

type_constraint! {
    /// `!llvm.ptr`, a pointer to ordinary memory.
    pub struct DefaultPointer(PointerType): "a pointer to address space 0" = |ctx, pointer| pointer.address_space(ctx) == 0
}

/// The type that is a [`DefaultPointer`], for an op whose syntax leaves it out.
pub(super) fn default_pointer(ctx: &Context, _: Type) -> Type {
    PointerType::new(ctx).into()
}
