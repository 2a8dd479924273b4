//! Constant tensors and vectors.

use super::handle::{attr_handle, unpack, upcast};
use super::numbers::{extend, low_bits};
use super::storage::{AlignedBytes, AttrData, TypeData};
use super::{FloatType, IntegerType, RankedTensorType, Resource, ShapedType, Signedness};
use crate::{Attribute, Context, Type};

attr_handle! {
    /// A constant tensor or vector, however it is stored.
    ElementsAttr("a constant tensor or vector", "ElementsAttr") if |ctx, attr| matches!(
        attr.data(ctx),
        AttrData::DenseElements { .. } | AttrData::DenseStrings { .. } | AttrData::DenseResource { .. } | AttrData::Sparse { .. }
    );
}

attr_handle! {
    /// A constant that lists its elements, or the one that they all equal: `dense<[1, 2]> : tensor<2xi32>`.
    DenseElementsAttr("dense elements", "")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::DenseElements { .. } | AttrData::DenseStrings { .. });
}

fn dense_element_type(ctx: &Context, attr: Attribute) -> Option<&TypeData> {
    match attr.data(ctx) {
        AttrData::DenseElements { ty, .. } => Some(ty.element_type(ctx).data(ctx)),
        _ => None,
    }
}

attr_handle! {
    /// Dense elements of an integer type or `index`.
    DenseIntElementsAttr("dense integer elements", "AnyIntElementsAttr")
        if |ctx, attr| matches!(dense_element_type(ctx, attr), Some(TypeData::Integer { .. } | TypeData::Index));
}

attr_handle! {
    /// Dense elements of the type `i64`.
    I64ElementsAttr("dense `i64` elements", "I64ElementsAttr") if |ctx, attr| matches!(
        dense_element_type(ctx, attr),
        Some(TypeData::Integer { width: 64, signedness: Signedness::Signless })
    );
}

attr_handle! {
    /// A constant whose bytes are kept apart from the IR: `dense_resource<name> : tensor<2xf32>`.
    DenseResourceElementsAttr("elements in a resource", "")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::DenseResource { .. });
}

attr_handle! {
    /// A constant that lists where it is not zero: `sparse<[[0, 1]], [5]> : tensor<2x2xi32>`.
    SparseElementsAttr("sparse elements", "") if |ctx, attr| matches!(attr.data(ctx), AttrData::Sparse { .. });
}

upcast!(DenseElementsAttr, DenseIntElementsAttr, I64ElementsAttr, DenseResourceElementsAttr, SparseElementsAttr => ElementsAttr);
upcast!(DenseIntElementsAttr, I64ElementsAttr => DenseElementsAttr);
upcast!(I64ElementsAttr => DenseIntElementsAttr);

macro_rules! type_accessor {
    ($($name:ident),*) => {$(
        impl $name {
            /// The type of the whole constant.
            pub fn ty(self, ctx: &Context) -> ShapedType {
                unpack!(self.0.data(ctx),
                    AttrData::DenseElements { ty, .. }
                    | AttrData::DenseStrings { ty, .. }
                    | AttrData::DenseResource { ty, .. }
                    | AttrData::Sparse { ty, .. } => *ty)
            }

            /// The size of each dimension.
            pub fn shape(self, ctx: &Context) -> &[i64] {
                self.ty(ctx).shape(ctx).unwrap_or_default()
            }
        }
    )*};
}
type_accessor!(
    ElementsAttr,
    DenseElementsAttr,
    DenseIntElementsAttr,
    I64ElementsAttr,
    DenseResourceElementsAttr,
    SparseElementsAttr
);

/// The bits that one element takes in dense storage: one for `i1`, and otherwise whole bytes for each part.
pub(crate) fn storage_bits(ctx: &Context, element: Type) -> Option<usize> {
    match *element.data(ctx) {
        TypeData::Complex(part) => Some(part.bit_width(ctx)?.next_multiple_of(8) as usize * 2),
        _ => element.bit_width(ctx).map(|width| if width == 1 { 1 } else { width.next_multiple_of(8) as usize }),
    }
}

fn bit(bytes: &[u8], index: usize) -> bool {
    bytes[index / 8] >> (index % 8) & 1 == 1
}

/// The storage of the one element that all of `bytes` equal, if they do.
fn splat_of(bytes: &[u8], bits: usize, count: usize) -> Option<&[u8]> {
    if bytes.is_empty() {
        None
    } else if bits == 1 {
        let first = bit(bytes, 0);
        let uniform = matches!(bytes, [0 | 0xff]) || (1..count).all(|index| bit(bytes, index) == first);
        uniform.then_some(if first { &[0xff] } else { &[0] })
    } else {
        let size = bits / 8;
        (bytes[size..] == bytes[..bytes.len() - size]).then(|| &bytes[..size])
    }
}

impl DenseElementsAttr {
    /// The constant of type `ty` whose elements are `bytes`, in MLIR's layout: row-major and little-endian, each
    /// rounded up to whole bytes, but with `i1` packed eight to a byte, lowest bit first. One element alone stands for
    /// all; for `i1` that is the byte `0x00` or `0xff`.
    ///
    /// Returns `None` unless `ty` has a static shape and numbers for elements, and `bytes` has the right length.
    pub fn from_raw(ctx: &Context, ty: impl Into<ShapedType>, bytes: &[u8]) -> Option<Self> {
        let ty = ty.into();
        let bits = storage_bits(ctx, ty.element_type(ctx))?;
        let count = usize::try_from(ty.element_count(ctx)?).ok()?;
        let one_element = if bits == 1 { matches!(bytes, [0 | 0xff]) } else { bytes.len() == bits / 8 };
        if !one_element && count.checked_mul(bits)?.div_ceil(8) != bytes.len() {
            return None;
        }
        let splat = splat_of(bytes, bits, count);
        let data = Box::new(AlignedBytes::new(splat.unwrap_or(bytes)));
        Some(Self(Attribute::intern(ctx, AttrData::DenseElements { ty, splat: splat.is_some(), data })))
    }

    /// The constant of type `ty` whose elements are `strings`. One alone stands for all.
    ///
    /// Returns `None` unless `ty` has a static shape with that many elements.
    pub fn from_strings(ctx: &Context, ty: impl Into<ShapedType>, strings: &[impl AsRef<[u8]>]) -> Option<Self> {
        let ty = ty.into();
        if ty.element_count(ctx)? != strings.len() as u64 && strings.len() != 1 {
            return None;
        }
        let splat = strings.windows(2).all(|pair| pair[0].as_ref() == pair[1].as_ref());
        let kept = if splat { 1 } else { strings.len() };
        let strings = strings.iter().take(kept).map(|string| string.as_ref().into()).collect();
        Some(Self(Attribute::intern(ctx, AttrData::DenseStrings { ty, strings })))
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(self, ctx: &Context) -> bool {
        unpack!(self.0.data(ctx),
            AttrData::DenseElements { splat, .. } => *splat,
            AttrData::DenseStrings { strings, .. } => strings.len() == 1)
    }

    /// The stored numbers, laid out as for [`from_raw`](Self::from_raw) and aligned to eight bytes. Empty for strings.
    pub fn raw(self, ctx: &Context) -> &[u8] {
        match self.0.data(ctx) {
            AttrData::DenseElements { data, .. } => data,
            _ => &[],
        }
    }

    /// Every element as by [`IntegerAttr::to_i64`](super::IntegerAttr::to_i64), if they are integers or indices.
    pub fn integers(self, ctx: &Context) -> Option<impl ExactSizeIterator<Item = i64> + Clone> {
        Some(self.0.cast::<DenseIntElementsAttr>(ctx)?.values(ctx))
    }

    /// Every element as by [`FloatAttr::to_f64`](super::FloatAttr::to_f64), if they are floating-point numbers.
    pub fn floats(self, ctx: &Context) -> Option<impl ExactSizeIterator<Item = f64> + Clone> {
        dense_element_type(ctx, self.0)?;
        let kind = self.ty(ctx).element_type(ctx).cast::<FloatType>(ctx)?.kind(ctx);
        Some(self.element_bits(ctx).map(move |bits| kind.to_f64(bits)))
    }

    /// The low 128 bits of every element.
    pub(crate) fn element_bits(self, ctx: &Context) -> impl ExactSizeIterator<Item = u128> + Clone {
        let ty = self.ty(ctx);
        let bytes = self.raw(ctx);
        let splat = self.is_splat(ctx);
        let bits = storage_bits(ctx, ty.element_type(ctx)).unwrap_or(0);
        (0..ty.element_count(ctx).unwrap_or(0) as usize).map(move |index| {
            let index = if splat { 0 } else { index };
            if bits == 1 {
                return bit(bytes, index).into();
            }
            let element = &bytes[index * (bits / 8)..][..(bits / 8).min(16)];
            element.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
        })
    }
}

impl DenseIntElementsAttr {
    /// Every element in row-major order, as by [`IntegerAttr::to_i64`](super::IntegerAttr::to_i64).
    pub fn values(self, ctx: &Context) -> impl ExactSizeIterator<Item = i64> + Clone {
        let element = self.ty(ctx).element_type(ctx);
        let width = element.bit_width(ctx).unwrap_or(64);
        DenseElementsAttr(self.0).element_bits(ctx).map(move |bits| extend(ctx, element, low_bits(bits as u64, width)))
    }
}

impl I64ElementsAttr {
    /// The tensor of `shape` with `values` in row-major order.
    ///
    /// # Panics
    /// Unless there is one value, or one for each element.
    pub fn new(ctx: &Context, shape: &[i64], values: &[i64]) -> Self {
        let ty = RankedTensorType::new(ctx, shape, IntegerType::signless(ctx, 64), None);
        let dense = DenseElementsAttr::from_raw(ctx, ty, bytemuck::cast_slice(values));
        Self(dense.unwrap_or_else(|| panic!("{} values do not fill the shape {shape:?}", values.len())).0)
    }

    /// Every element in row-major order.
    pub fn values(self, ctx: &Context) -> impl ExactSizeIterator<Item = i64> + Clone {
        DenseIntElementsAttr(self.0).values(ctx)
    }
}

impl DenseResourceElementsAttr {
    /// The constant of type `ty` whose bytes are those of `resource`.
    pub fn new(ctx: &Context, ty: impl Into<ShapedType>, resource: Resource) -> Self {
        Self(Attribute::intern(ctx, AttrData::DenseResource { ty: ty.into(), resource }))
    }

    /// What holds the bytes.
    pub fn resource(self, ctx: &Context) -> Resource {
        unpack!(self.0.data(ctx), AttrData::DenseResource { resource, .. } => *resource)
    }
}

impl SparseElementsAttr {
    /// The constant of type `ty` that has `values` at the positions in the rows of `indices`.
    pub fn new(
        ctx: &Context,
        ty: impl Into<ShapedType>,
        indices: DenseIntElementsAttr,
        values: DenseElementsAttr,
    ) -> Self {
        Self(Attribute::intern(ctx, AttrData::Sparse { ty: ty.into(), indices, values }))
    }

    /// The position of each value, one to a row.
    pub fn indices(self, ctx: &Context) -> DenseIntElementsAttr {
        unpack!(self.0.data(ctx), AttrData::Sparse { indices, .. } => *indices)
    }

    /// The elements that are listed.
    pub fn values(self, ctx: &Context) -> DenseElementsAttr {
        unpack!(self.0.data(ctx), AttrData::Sparse { values, .. } => *values)
    }
}
