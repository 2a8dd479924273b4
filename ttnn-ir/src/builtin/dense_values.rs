//! Dense constants from plain values or from attributes, and their elements as attributes.

use super::elements::storage_bits;
use super::{
    DenseElementsAttr, FloatAttr, FloatKind, FloatType, IntegerAttr, IntegerType, RankedTensorType, ShapedType,
    Signedness,
};
use crate::text::float;
use crate::{Attribute, Context, Type};

/// A Rust number that has an MLIR type of its own: `bool` is `i1`, `i32` is `i32`, `u8` is `ui8` and `f32` is `f32`.
pub trait DenseElement: bytemuck::NoUninit {
    /// The MLIR type.
    fn element_type(ctx: &Context) -> Type;
}

macro_rules! integer_elements {
    ($($integer:ty),* => $signedness:ident) => {$(
        impl DenseElement for $integer {
            fn element_type(ctx: &Context) -> Type {
                IntegerType::new(ctx, Self::BITS, Signedness::$signedness).into()
            }
        }
    )*};
}
integer_elements!(i8, i16, i32, i64 => Signless);
integer_elements!(u8, u16, u32, u64 => Unsigned);

impl DenseElement for bool {
    fn element_type(ctx: &Context) -> Type {
        IntegerType::signless(ctx, 1).into()
    }
}

impl DenseElement for f32 {
    fn element_type(ctx: &Context) -> Type {
        FloatType::new(ctx, FloatKind::F32).into()
    }
}

impl DenseElement for f64 {
    fn element_type(ctx: &Context) -> Type {
        FloatType::new(ctx, FloatKind::F64).into()
    }
}

/// The encoding of a number attribute of the type `element`, least significant word first.
fn words_of(ctx: &Context, attr: Attribute, element: Type) -> Option<Vec<u64>> {
    if attr.ty(ctx) != Some(element) {
        return None;
    }
    if let Some(integer) = attr.cast::<IntegerAttr>(ctx) {
        return Some(integer.words(ctx).to_vec());
    }
    let bits = attr.cast::<FloatAttr>(ctx)?.bits(ctx);
    Some(vec![bits as u64, (bits >> 64) as u64])
}

/// Each constructor takes the elements in row-major order, or one that stands for all. It returns `None` for any other
/// number of them, and for a type whose shape is not static or whose elements are of another kind.
impl DenseElementsAttr {
    /// The tensor of `shape` whose element type is that of `T`.
    ///
    /// ```
    /// use ttnn_ir::builtin::DenseElementsAttr;
    ///
    /// let ctx = ttnn_ir::Context::new();
    /// let dense = DenseElementsAttr::from_values(&ctx, &[2], &[1i32, -2]).unwrap();
    /// assert_eq!(ttnn_ir::Attribute::from(dense).display(&ctx).to_string(), "dense<[1, -2]> : tensor<2xi32>");
    /// ```
    pub fn from_values<T: DenseElement>(ctx: &Context, shape: &[i64], values: &[T]) -> Option<Self> {
        let ty = RankedTensorType::new(ctx, shape, T::element_type(ctx), None);
        Self::from_unpacked(ctx, ty.into(), values.len(), bytemuck::cast_slice(values))
    }

    /// The constant of `ty`, whose elements are integers or indices. Each value is truncated or sign-extended to fit.
    pub fn from_integers(ctx: &Context, ty: impl Into<ShapedType>, values: &[i64]) -> Option<Self> {
        let ty = ty.into();
        let element = ty.element_type(ctx);
        if element.is::<FloatType>(ctx) {
            return None;
        }
        let width = element.bit_width(ctx)?;
        let size = width.div_ceil(8) as usize;
        let mut bytes = Vec::with_capacity(values.len() * size);
        for &value in values {
            let sign = if value < 0 { u8::MAX } else { 0 };
            bytes.extend(value.to_le_bytes().into_iter().chain(std::iter::repeat(sign)).take(size));
            if let Some(top) = bytes.last_mut() {
                *top &= u8::MAX >> (size as u32 * 8 - width);
            }
        }
        Self::from_unpacked(ctx, ty, values.len(), &bytes)
    }

    /// The constant of `ty`, whose elements are floats. Each value is rounded as by [`FloatAttr::new`].
    pub fn from_floats(ctx: &Context, ty: impl Into<ShapedType>, values: &[f64]) -> Option<Self> {
        let ty = ty.into();
        let kind = ty.element_type(ctx).cast::<FloatType>(ctx)?.kind(ctx);
        let size = kind.width().div_ceil(8) as usize;
        let mut bytes = Vec::with_capacity(values.len() * size);
        for &value in values {
            bytes.extend_from_slice(&float::encode(kind, value)?.to_le_bytes()[..size]);
        }
        Self::from_unpacked(ctx, ty, values.len(), &bytes)
    }

    /// The constant of `ty` from integer or float attributes of its element type.
    pub fn from_attrs(ctx: &Context, ty: impl Into<ShapedType>, attrs: &[Attribute]) -> Option<Self> {
        let ty = ty.into();
        let element = ty.element_type(ctx);
        let size = element.bit_width(ctx)?.div_ceil(8) as usize;
        let mut bytes = Vec::with_capacity(attrs.len() * size);
        for &attr in attrs {
            let encoding = words_of(ctx, attr, element)?.into_iter().flat_map(u64::to_le_bytes);
            bytes.extend(encoding.chain(std::iter::repeat(0)).take(size));
        }
        Self::from_unpacked(ctx, ty, attrs.len(), &bytes)
    }

    /// The constant of `ty` whose every element is the integer or float `attr`.
    pub fn splat(ctx: &Context, ty: impl Into<ShapedType>, attr: impl Into<Attribute>) -> Option<Self> {
        Self::from_attrs(ctx, ty, &[attr.into()])
    }

    /// From `count` elements that each take whole bytes, an `i1` included.
    fn from_unpacked(ctx: &Context, ty: ShapedType, count: usize, bytes: &[u8]) -> Option<Self> {
        if count != 1 && ty.element_count(ctx)? != count as u64 {
            return None;
        }
        if storage_bits(ctx, ty.element_type(ctx))? == 1 {
            return Self::from_raw(ctx, ty, &pack_bits(bytes));
        }
        Self::from_raw(ctx, ty, bytes)
    }

    /// The element at the row-major `index` as an attribute, if there is one and it is an integer or a float.
    pub fn element(self, ctx: &Context, index: usize) -> Option<Attribute> {
        let ty = self.ty(ctx);
        if index as u64 >= ty.element_count(ctx)? {
            return None;
        }
        let element = ty.element_type(ctx);
        let size = element.bit_width(ctx)?.div_ceil(8) as usize;
        let index = if self.is_splat(ctx) { 0 } else { index };
        let raw = self.raw(ctx);
        if storage_bits(ctx, element)? == 1 {
            let bit = raw.get(index / 8)? >> (index % 8) & 1;
            return Some(IntegerAttr::new(ctx, element, bit.into()).into());
        }
        let mut words = vec![0u64; size.div_ceil(8).max(2)];
        bytemuck::cast_slice_mut(&mut words)[..size].copy_from_slice(raw.get(index * size..(index + 1) * size)?);
        Some(match element.cast::<FloatType>(ctx) {
            Some(float) => FloatAttr::from_bits(ctx, float, u128::from(words[1]) << 64 | u128::from(words[0])).into(),
            None => IntegerAttr::from_words(ctx, element, &words).into(),
        })
    }

    /// The integer or float that all elements equal, if they do.
    pub fn splat_value(self, ctx: &Context) -> Option<Attribute> {
        if self.is_splat(ctx) { self.element(ctx, 0) } else { None }
    }
}

/// The storage of `i1` elements that come one to a byte.
pub(crate) fn pack_bits(bits: &[u8]) -> Vec<u8> {
    if bits == [1] {
        return vec![u8::MAX];
    }
    bits.chunks(8).map(|chunk| chunk.iter().rfold(0, |byte, bit| byte << 1 | bit)).collect()
}
