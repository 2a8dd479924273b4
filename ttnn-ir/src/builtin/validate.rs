//! MLIR's rules for builtin types and attributes, which both readers apply to what they have just made.
//!
//! Each check looks one level deep, since the parts were checked before. The error is a message without a place.

use super::storage::{AttrData, TypeData};
use super::{DYNAMIC, DenseElementsAttr, IntegerType, SparseElementsAttr};
use crate::{Attribute, Context, Type};

fn require(holds: bool, message: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message.to_owned()) }
}

pub(crate) fn validate_type(ctx: &Context, ty: Type) -> Result<(), String> {
    use TypeData::*;
    let sizes =
        |shape: &[i64]| require(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), "a size cannot be negative");
    let tensor_element = |element: &Type| {
        let allowed = matches!(
            element.data(ctx),
            Integer { .. } | Index | Float(_) | Complex(_) | Vector { .. } | Opaque { .. } | Dialect(_)
        );
        require(allowed, "invalid tensor element type: expected a number, a vector or a dialect's type")
    };
    let memref_parts = |element: &Type, memory_space: &Option<Attribute>| {
        let allowed = !matches!(
            element.data(ctx),
            None | Tuple(_) | Function { .. } | RankedTensor { .. } | UnrankedTensor { .. }
        );
        require(allowed, "invalid memref element type: expected a number, a vector, a memref or a dialect's type")?;
        require(
            memory_space.is_none_or(|space| is_memory_space(space.data(ctx))),
            "unsupported memory space: expected an integer, a string, a dictionary or a dialect's attribute",
        )
    };
    match ty.data(ctx) {
        Integer { width, .. } => {
            require(*width <= IntegerType::MAX_WIDTH, "integer bitwidth is limited to 16777215 bits")
        }
        Complex(part) => require(
            matches!(part.data(ctx), Integer { .. } | Float(_)),
            "invalid element type for complex: expected an integer or floating-point type",
        ),
        RankedTensor { shape, element, .. } => sizes(shape).and(tensor_element(element)),
        UnrankedTensor { element } => tensor_element(element),
        MemRef { shape, element, layout, memory_space } => {
            sizes(shape).and(memref_parts(element, memory_space))?;
            let dims = match layout.map(|layout| layout.data(ctx)) {
                Some(AttrData::AffineMap(map)) => map.num_dims() as usize,
                Some(AttrData::StridedLayout { strides, .. }) => strides.len(),
                Some(AttrData::Dialect(_)) | Option::None => shape.len(),
                Some(_) => return Err("the layout of a memref must be an affine map or `strided<..>`".to_owned()),
            };
            require(dims == shape.len(), "the layout of a memref must have one dimension for each of the memref's")
        }
        UnrankedMemRef { element, memory_space } => memref_parts(element, memory_space),
        Vector { shape, element, .. } => {
            require(shape.iter().all(|&size| size > 0), "vector types must have positive constant sizes")?;
            require(
                matches!(element.data(ctx), Integer { .. } | Index | Float(_) | Opaque { .. } | Dialect(_)),
                "invalid vector element type: expected an integer, index or floating-point type",
            )
        }
        Index | Float(_) | None | Tuple(_) | Function { .. } | Opaque { .. } | Dialect(_) => Ok(()),
    }
}

fn is_memory_space(data: &AttrData) -> bool {
    use AttrData::*;
    matches!(
        data,
        Integer { .. } | WideInteger { .. } | String(_) | UnusualString(_) | Dictionary(_) | Opaque { .. } | Dialect(_)
    )
}

pub(crate) fn validate_sparse(ctx: &Context, sparse: SparseElementsAttr) -> Result<(), String> {
    require(sparse.ty(ctx).element_count(ctx).is_some(), "sparse elements need a static shape")?;
    let shape = sparse.shape(ctx);
    let indices = sparse.indices(ctx);
    let &[count] = sparse.values(ctx).shape(ctx) else {
        return Err("the values of sparse elements must have one dimension".to_owned());
    };
    let fits = match *indices.shape(ctx) {
        [rows] => rows == count && shape.len() == 1,
        [rows, columns] => rows == count && columns == shape.len() as i64,
        _ => false,
    };
    require(fits, "sparse elements need one index for each value, with one number for each dimension")?;
    let stored = if DenseElementsAttr::from(indices).is_splat(ctx) { shape.len() } else { usize::MAX };
    let mut positions = indices.values(ctx).take(stored).zip(shape.iter().cycle());
    require(positions.all(|(index, &size)| (0..size).contains(&index)), "a sparse index is outside the shape")
}
