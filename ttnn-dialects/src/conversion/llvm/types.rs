//! The LLVM type of each builtin type.

use ttnn_ir::builtin::{ComplexType, FunctionType, IndexType, IntegerType, MemRefType, UnrankedMemRefType, VectorType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::TypeConverter;

use super::descriptor::{descriptor_type, unranked_type};
use crate::llvm::{PointerType, StructType, is_compatible};

/// The types of the lowering to `llvm`, which are those of MLIR on a machine with 64-bit addresses.
///
/// | Type | Becomes |
/// |---|---|
/// | `index` | `i64` |
/// | A signed or unsigned integer | The signless one |
/// | A vector of rank 0 or 1 | A vector of rank 1 |
/// | `complex<T>` | A struct of two `T` |
/// | A function | `!llvm.ptr` |
/// | A ranked, strided `memref` | A descriptor: the allocated and the aligned pointer, the offset, the sizes and the strides |
/// | An unranked `memref` | Its rank and a pointer to a descriptor |
pub fn llvm_types() -> TypeConverter {
    TypeConverter::new()
        .rule(|ctx, _: IndexType, _| Some(IntegerType::signless(ctx, 64)))
        .rule(|ctx, ty: IntegerType, _| Some(IntegerType::signless(ctx, ty.width(ctx))))
        .rule(|ctx, _: FunctionType, _| Some(PointerType::new(ctx)))
        .rule(vector)
        .rule(|ctx, ty: ComplexType, types| {
            let part = lowered(ctx, types, ty.element_type(ctx))?;
            Some(StructType::literal(ctx, &[part, part]))
        })
        .rule(|ctx, ty: MemRefType, types| {
            lowered(ctx, types, ty.element_type(ctx))?;
            descriptor_type(ctx, ty)
        })
        .rule(|ctx, _: UnrankedMemRefType, _| Some(unranked_type(ctx)))
}

fn vector(ctx: &Context, ty: VectorType, types: &TypeConverter) -> Option<VectorType> {
    let element = lowered(ctx, types, ty.element_type(ctx))?;
    match ty.shape(ctx) {
        [] => Some(VectorType::new(ctx, &[1], element, &[false])),
        shape @ [_] => Some(VectorType::new(ctx, shape, element, ty.scalable_dims(ctx))),
        _ => None,
    }
}

/// What `ty` becomes, if that is a type of LLVM.
pub(super) fn lowered(ctx: &Context, types: &TypeConverter, ty: Type) -> Option<Type> {
    types.convert(ctx, ty).filter(|&ty| is_compatible(ctx, ty))
}

/// [`lowered`] for each of `list`.
pub(super) fn all_lowered(ctx: &Context, types: &TypeConverter, list: &[Type]) -> Option<Vec<Type>> {
    list.iter().map(|&ty| lowered(ctx, types, ty)).collect()
}

/// The type in which a function returns `results`: nothing, the only one, or a struct of them.
pub(super) fn packed(ctx: &Context, results: &[Type]) -> Option<Type> {
    match *results {
        [] => None,
        [only] => Some(only),
        _ => Some(StructType::literal(ctx, results).into()),
    }
}
