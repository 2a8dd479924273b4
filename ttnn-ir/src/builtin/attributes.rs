//! The builtin attributes that are neither numbers, strings nor collections.

use std::sync::atomic::Ordering;

use super::handle::{attr_handle, unpack, upcast};
use super::storage::AttrData;
use super::{AffineMap, FunctionType, IntegerSet, NoneType, StringAttr};
use crate::{AttrHandle, Attribute, Context, Type, TypeHandle};

attr_handle! {
    /// An attribute whose presence is all that it says.
    UnitAttr("a unit attribute", "UnitAttr") if |ctx, attr| matches!(attr.data(ctx), AttrData::Unit);
    holds ();
    get |ctx, ()| Attribute::intern(ctx, AttrData::Unit);
    value |_, _| ();
}

attr_handle! {
    /// A type, used as an attribute.
    TypeAttr("a type", "TypeAttr") if |ctx, attr| matches!(attr.data(ctx), AttrData::Type(_));
    holds Type;
    get |ctx, ty| Attribute::intern(ctx, AttrData::Type(ty));
    value |ctx, attr| unpack!(attr.data(ctx), AttrData::Type(ty) => *ty);
}

attr_handle! {
    /// A function type, used as an attribute.
    FunctionTypeAttr("a function type", "TypeAttrOf<FunctionType>")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::Type(ty) if ty.is::<FunctionType>(ctx));
    holds FunctionType;
    get |ctx, ty| TypeAttr::get(ctx, ty.into());
    value |ctx, attr| FunctionType::wrap(TypeAttr(attr).value(ctx));
}
upcast!(FunctionTypeAttr => TypeAttr);

attr_handle! {
    /// `affine_map<(d0, d1) -> (d1, d0)>`
    AffineMapAttr("an affine map", "AffineMapAttr") if |ctx, attr| matches!(attr.data(ctx), AttrData::AffineMap(_));
    borrows AffineMap;
    get |ctx, map| Attribute::intern(ctx, AttrData::AffineMap(Box::new(map.clone())));
    value |ctx, attr| unpack!(attr.data(ctx), AttrData::AffineMap(map) => map);
}

attr_handle! {
    /// `affine_set<(d0) : (d0 - 1 >= 0)>`
    IntegerSetAttr("an integer set", "Builtin_IntegerSetAttr") if |ctx, attr| matches!(attr.data(ctx), AttrData::IntegerSet(_));
    borrows IntegerSet;
    get |ctx, set| Attribute::intern(ctx, AttrData::IntegerSet(Box::new(set.clone())));
    value |ctx, attr| unpack!(attr.data(ctx), AttrData::IntegerSet(set) => set);
}

attr_handle! {
    /// The layout of a memref as a step for each dimension: `strided<[4, 1], offset: ?>`.
    StridedLayoutAttr("a strided layout", "StridedLayoutAttr")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::StridedLayout { .. });
}

impl StridedLayoutAttr {
    /// The layout. Any of the numbers may be [`DYNAMIC`](super::DYNAMIC).
    pub fn new(ctx: &Context, offset: i64, strides: &[i64]) -> Self {
        Self(Attribute::intern(ctx, AttrData::StridedLayout { offset, strides: strides.into() }))
    }

    /// The position of the first element.
    pub fn offset(self, ctx: &Context) -> i64 {
        unpack!(self.0.data(ctx), AttrData::StridedLayout { offset, .. } => *offset)
    }

    /// The step of each dimension, in elements.
    pub fn strides(self, ctx: &Context) -> &[i64] {
        unpack!(self.0.data(ctx), AttrData::StridedLayout { strides, .. } => strides)
    }
}

attr_handle! {
    /// An attribute with an identity of its own: `distinct[0]<42>`.
    DistinctAttr("a distinct attribute", "") if |ctx, attr| matches!(attr.data(ctx), AttrData::Distinct { .. });
}

impl DistinctAttr {
    /// A new attribute around `referenced`, which equals no other.
    pub fn new(ctx: &Context, referenced: Attribute) -> Self {
        let serial = ctx.distinct_count.fetch_add(1, Ordering::Relaxed);
        Self(Attribute::intern(ctx, AttrData::Distinct { serial, referenced }))
    }

    /// The attribute inside.
    pub fn referenced(self, ctx: &Context) -> Attribute {
        unpack!(self.0.data(ctx), AttrData::Distinct { referenced, .. } => *referenced)
    }
}

attr_handle! {
    /// An attribute of a dialect that is not registered, kept as its text.
    OpaqueAttr("an attribute of an unregistered dialect", "") if |ctx, attr| matches!(attr.data(ctx), AttrData::Opaque { .. });
}

impl OpaqueAttr {
    /// The attribute `#dialect<body> : ty`. The type `none` counts as no type.
    pub fn new(ctx: &Context, dialect: &str, body: &str, ty: Option<Type>) -> Self {
        let ty = ty.filter(|ty| !ty.is::<NoneType>(ctx));
        Self(Attribute::intern(ctx, AttrData::Opaque { dialect: StringAttr::get(ctx, dialect), body: body.into(), ty }))
    }

    /// The name of the dialect.
    pub fn dialect(self, ctx: &Context) -> &str {
        unpack!(self.0.data(ctx), AttrData::Opaque { dialect, .. } => dialect.value(ctx))
    }

    /// The text after the dialect's name.
    pub fn body(self, ctx: &Context) -> &str {
        unpack!(self.0.data(ctx), AttrData::Opaque { body, .. } => body)
    }

    /// The type, if it has one.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        unpack!(self.0.data(ctx), AttrData::Opaque { ty, .. } => *ty)
    }
}

impl Attribute {
    /// The type that an attribute is written with: that of a number or a constant tensor, say.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        match *self.data(ctx) {
            AttrData::Integer { ty, .. } | AttrData::WideInteger { ty, .. } => Some(ty),
            AttrData::Float { ty, .. } => Some(ty.into()),
            AttrData::UnusualString(ref string) => string.ty,
            AttrData::Opaque { ty, .. } => ty,
            AttrData::Dialect(ref value) => value.self_type(ctx),
            AttrData::DenseElements { ty, .. }
            | AttrData::DenseStrings { ty, .. }
            | AttrData::DenseResource { ty, .. }
            | AttrData::Sparse { ty, .. } => Some(ty.into()),
            _ => None,
        }
    }
}
