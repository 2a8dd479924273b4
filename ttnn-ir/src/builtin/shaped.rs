//! Tensors, memrefs and vectors.

use super::handle::{type_handle, unpack, upcast};
use super::storage::TypeData;
use super::{AffineMap, AffineMapAttr, IntegerAttr};
use crate::{AttrHandle, Attribute, Context, Type};

/// A size, stride or offset that is not known before the program runs. It prints as `?`.
pub const DYNAMIC: i64 = i64::MIN;

type_handle! {
    /// A tensor, a memref or a vector.
    ShapedType("a tensor, a memref or a vector", "AnyShaped") is TypeData::RankedTensor { .. }
        | TypeData::UnrankedTensor { .. }
        | TypeData::MemRef { .. }
        | TypeData::UnrankedMemRef { .. }
        | TypeData::Vector { .. }
}
upcast!(RankedTensorType, UnrankedTensorType, MemRefType, UnrankedMemRefType, VectorType => ShapedType);

impl ShapedType {
    /// The size of each dimension, if the rank is known.
    pub fn shape(self, ctx: &Context) -> Option<&[i64]> {
        match self.0.data(ctx) {
            TypeData::RankedTensor { shape, .. } | TypeData::MemRef { shape, .. } | TypeData::Vector { shape, .. } => {
                Some(shape)
            }
            _ => None,
        }
    }

    /// The type of the elements.
    pub fn element_type(self, ctx: &Context) -> Type {
        unpack!(self.0.data(ctx),
            TypeData::RankedTensor { element, .. }
            | TypeData::UnrankedTensor { element }
            | TypeData::MemRef { element, .. }
            | TypeData::UnrankedMemRef { element, .. }
            | TypeData::Vector { element, .. } => *element)
    }

    /// The number of elements, if every size is known and their product fits.
    pub fn element_count(self, ctx: &Context) -> Option<u64> {
        self.shape(ctx)?.iter().try_fold(1u64, |count, &size| count.checked_mul(size.try_into().ok()?))
    }
}

macro_rules! element_accessor {
    ($($name:ident),*) => {$(
        impl $name {
            /// The type of the elements.
            pub fn element_type(self, ctx: &Context) -> Type {
                ShapedType(self.0).element_type(ctx)
            }
        }
    )*};
}
element_accessor!(RankedTensorType, UnrankedTensorType, MemRefType, UnrankedMemRefType, VectorType);

macro_rules! shape_accessors {
    ($($name:ident),*) => {$(
        impl $name {
            /// The size of each dimension.
            pub fn shape(self, ctx: &Context) -> &[i64] {
                ShapedType(self.0).shape(ctx).unwrap_or_default()
            }

            /// The number of dimensions.
            pub fn rank(self, ctx: &Context) -> usize {
                self.shape(ctx).len()
            }

            /// The number of elements, if every size is known and their product fits.
            pub fn element_count(self, ctx: &Context) -> Option<u64> {
                ShapedType(self.0).element_count(ctx)
            }
        }
    )*};
}
shape_accessors!(RankedTensorType, MemRefType, VectorType);

type_handle! {
    /// `tensor<2x?xf32, #encoding>`
    RankedTensorType("a ranked tensor", "AnyRankedTensor") is TypeData::RankedTensor { .. }
}

impl RankedTensorType {
    /// The tensors of `shape`, in which a size may be [`DYNAMIC`].
    pub fn new(ctx: &Context, shape: &[i64], element: impl Into<Type>, encoding: Option<Attribute>) -> Self {
        let key = (shape, element.into(), encoding);
        Self(Type::from_index(ctx.types.intern_by(
            key,
            |key, stored| {
                matches!(stored, TypeData::RankedTensor { shape, element, encoding } if *key == (&**shape, *element, *encoding))
            },
            |(shape, element, encoding)| TypeData::RankedTensor { shape: shape.into(), element, encoding },
        )))
    }

    /// What a dialect has attached to the type, such as a layout.
    pub fn encoding(self, ctx: &Context) -> Option<Attribute> {
        unpack!(self.0.data(ctx), TypeData::RankedTensor { encoding, .. } => *encoding)
    }
}

type_handle! {
    /// `tensor<*xf32>`
    UnrankedTensorType("an unranked tensor", "AnyUnrankedTensor") is TypeData::UnrankedTensor { .. }
}

impl UnrankedTensorType {
    /// The tensors of any rank.
    pub fn new(ctx: &Context, element: impl Into<Type>) -> Self {
        Self(Type::intern(ctx, TypeData::UnrankedTensor { element: element.into() }))
    }
}

type_handle! {
    /// `memref<2x4xf32, #layout, #memory_space>`
    MemRefType("a ranked memref", "AnyMemRef") is TypeData::MemRef { .. }
}

/// MLIR takes the integer zero for the default memory space.
fn unless_default(ctx: &Context, memory_space: Option<Attribute>) -> Option<Attribute> {
    memory_space.filter(|space| space.cast::<IntegerAttr>(ctx).is_none_or(|integer| integer.words(ctx) != [0]))
}

impl MemRefType {
    /// The buffers of `shape`. Without a `layout` they are row-major.
    pub fn new(
        ctx: &Context,
        shape: &[i64],
        element: impl Into<Type>,
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    ) -> Self {
        let is_identity = |map: AffineMapAttr| *map.value(ctx) == AffineMap::identity(shape.len() as u32);
        let layout = layout.filter(|layout| !layout.cast(ctx).is_some_and(is_identity));
        let memory_space = unless_default(ctx, memory_space);
        Self(Type::intern(ctx, TypeData::MemRef { shape: shape.into(), element: element.into(), layout, memory_space }))
    }

    /// The map from indices to positions, unless it is the identity.
    pub fn layout(self, ctx: &Context) -> Option<Attribute> {
        unpack!(self.0.data(ctx), TypeData::MemRef { layout, .. } => *layout)
    }

    /// Where the buffer lives, unless that is the default.
    pub fn memory_space(self, ctx: &Context) -> Option<Attribute> {
        unpack!(self.0.data(ctx), TypeData::MemRef { memory_space, .. } => *memory_space)
    }
}

type_handle! {
    /// `memref<*xf32, #memory_space>`
    UnrankedMemRefType("an unranked memref", "AnyUnrankedMemRef") is TypeData::UnrankedMemRef { .. }
}

impl UnrankedMemRefType {
    /// The buffers of any rank.
    pub fn new(ctx: &Context, element: impl Into<Type>, memory_space: Option<Attribute>) -> Self {
        let memory_space = unless_default(ctx, memory_space);
        Self(Type::intern(ctx, TypeData::UnrankedMemRef { element: element.into(), memory_space }))
    }

    /// Where the buffer lives, unless that is the default.
    pub fn memory_space(self, ctx: &Context) -> Option<Attribute> {
        unpack!(self.0.data(ctx), TypeData::UnrankedMemRef { memory_space, .. } => *memory_space)
    }
}

type_handle! {
    /// `vector<4x[8]xf32>`
    VectorType("a vector", "AnyVectorOfAnyRank") is TypeData::Vector { .. }
}

impl VectorType {
    /// The vectors of `shape`. `scalable` flags the dimensions that grow with the hardware; those past its end do not.
    pub fn new(ctx: &Context, shape: &[i64], element: impl Into<Type>, scalable: &[bool]) -> Self {
        let scalable = (0..shape.len()).map(|dim| scalable.get(dim) == Some(&true)).collect();
        Self(Type::intern(ctx, TypeData::Vector { shape: shape.into(), element: element.into(), scalable }))
    }

    /// For each dimension, whether it grows with the hardware.
    pub fn scalable_dims(self, ctx: &Context) -> &[bool] {
        unpack!(self.0.data(ctx), TypeData::Vector { scalable, .. } => scalable)
    }
}
