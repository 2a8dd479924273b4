//! Integer, boolean and floating-point attributes.

use super::handle::{attr_handle, unpack, upcast};
use super::storage::{AttrData, TypeData};
use super::{FloatKind, FloatType, IndexType, IntegerType, Signedness};
use crate::{Attribute, Context, Type};

attr_handle! {
    /// An integer of any width, or an index: `7 : i32`.
    IntegerAttr("an integer", "APIntAttr")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::Integer { .. } | AttrData::WideInteger { .. });
}

/// The low `width` bits of a word.
pub(crate) fn low_bits(word: u64, width: u32) -> u64 {
    if width >= 64 { word } else { word & ((1 << width) - 1) }
}

/// The number that the low `width` bits of `word` stand for in `ty`. An `i1` is 0 or 1.
pub(super) fn extend(ctx: &Context, ty: Type, word: u64) -> i64 {
    match *ty.data(ctx) {
        TypeData::Integer { width: width @ 1..64, signedness }
            if signedness == Signedness::Signed || (signedness == Signedness::Signless && width > 1) =>
        {
            (word << (64 - width)) as i64 >> (64 - width)
        }
        _ => word as i64,
    }
}

impl IntegerAttr {
    /// `value`, truncated or sign-extended to `ty`.
    ///
    /// # Panics
    /// If `ty` is neither an integer type nor `index`.
    pub fn new(ctx: &Context, ty: impl Into<Type>, value: i64) -> Self {
        let ty = ty.into();
        match ty.bit_width(ctx) {
            Some(width @ 65..) if value < 0 => {
                let mut words = vec![u64::MAX; width.div_ceil(64) as usize];
                words[0] = value as u64;
                Self::from_words(ctx, ty, &words)
            }
            _ => Self::from_words(ctx, ty, &[value as u64]),
        }
    }

    /// The integer with these bits, least significant word first, truncated or zero-extended to `ty`.
    ///
    /// # Panics
    /// If `ty` is neither an integer type nor `index`.
    pub fn from_words(ctx: &Context, ty: impl Into<Type>, words: &[u64]) -> Self {
        let ty = ty.into();
        let width = match ty.data(ctx) {
            TypeData::Integer { width, .. } => *width,
            TypeData::Index => 64,
            other => panic!("an integer attribute needs an integer or index type, not {other:?}"),
        };
        if width <= 64 {
            let bits = low_bits(words.first().copied().unwrap_or(0), width);
            return Self(Attribute::intern(ctx, AttrData::Integer { ty, bits }));
        }
        let bits_left = (1..=width).rev().step_by(64);
        let mut words: Vec<u64> = words.iter().zip(bits_left).map(|(&word, left)| low_bits(word, left)).collect();
        words.resize(words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1, 0);
        Self(Attribute::intern(ctx, AttrData::WideInteger { ty, words: words.into() }))
    }

    /// An integer type or `index`.
    pub fn ty(self, ctx: &Context) -> Type {
        unpack!(self.0.data(ctx), AttrData::Integer { ty, .. } | AttrData::WideInteger { ty, .. } => *ty)
    }

    /// The bits, least significant word first. There is at least one word, and those left out are zero.
    pub fn words(self, ctx: &Context) -> &[u64] {
        unpack!(self.0.data(ctx),
            AttrData::Integer { bits, .. } => std::slice::from_ref(bits),
            AttrData::WideInteger { words, .. } => words)
    }

    /// The value, sign-extended unless its type is unsigned or `i1`. Of a wider value, the low 64 bits.
    pub fn to_i64(self, ctx: &Context) -> i64 {
        extend(ctx, self.ty(ctx), self.words(ctx)[0])
    }
}

/// Declares the view of integers of one type.
macro_rules! sized_integers {
    ($($name:ident($plain:ty, $mlir:literal, $ods:literal) = $width:literal $signedness:ident;)*) => {$(
        attr_handle! {
            #[doc = concat!("An integer of the type `", $mlir, "`.")]
            $name(concat!("an integer of type `", $mlir, "`"), $ods) if |ctx, attr| matches!(
                attr.data(ctx),
                AttrData::Integer { ty, .. }
                    if matches!(ty.data(ctx), TypeData::Integer { width: $width, signedness: Signedness::$signedness })
            );
            holds $plain;
            get |ctx, value| IntegerAttr::new(ctx, IntegerType::new(ctx, $width, Signedness::$signedness), value as i64);
            value |ctx, attr| IntegerAttr(attr).words(ctx)[0] as $plain;
        }
        upcast!($name => IntegerAttr);
    )*};
}

sized_integers! {
    I8Attr(i8, "i8", "I8Attr") = 8 Signless;
    I16Attr(i16, "i16", "I16Attr") = 16 Signless;
    I32Attr(i32, "i32", "I32Attr") = 32 Signless;
    I64Attr(i64, "i64", "I64Attr") = 64 Signless;
    Si8Attr(i8, "si8", "SI8Attr") = 8 Signed;
    Si16Attr(i16, "si16", "SI16Attr") = 16 Signed;
    Si32Attr(i32, "si32", "SI32Attr") = 32 Signed;
    Si64Attr(i64, "si64", "SI64Attr") = 64 Signed;
    Ui8Attr(u8, "ui8", "UI8Attr") = 8 Unsigned;
    Ui16Attr(u16, "ui16", "UI16Attr") = 16 Unsigned;
    Ui32Attr(u32, "ui32", "UI32Attr") = 32 Unsigned;
    Ui64Attr(u64, "ui64", "UI64Attr") = 64 Unsigned;
}

attr_handle! {
    /// An integer of the type `index`.
    IndexAttr("an integer of type `index`", "IndexAttr")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::Integer { ty, .. } if ty.is::<IndexType>(ctx));
    holds i64;
    get |ctx, value| IntegerAttr::new(ctx, IndexType::new(ctx), value);
    value |ctx, attr| IntegerAttr(attr).to_i64(ctx);
}

attr_handle! {
    /// `true` or `false`: an integer of the type `i1`.
    BoolAttr("`true` or `false`", "BoolAttr")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::Integer { ty, .. } if ty.is::<super::I1Type>(ctx));
    holds bool;
    get |ctx, value| IntegerAttr::new(ctx, IntegerType::signless(ctx, 1), value.into());
    value |ctx, attr| IntegerAttr(attr).words(ctx) != [0];
}
upcast!(IndexAttr, BoolAttr => IntegerAttr);

attr_handle! {
    /// A floating-point number of any format. Two are equal when their bits are, so `0.0` and `-0.0` differ.
    FloatAttr("a floating-point number", "Builtin_FloatAttr")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::Float { .. });
}

impl FloatAttr {
    /// The number of type `ty` that is nearest to `value`. `None` for a negative value of a type that has no sign,
    /// and for a NaN of a type that has none.
    pub fn new(ctx: &Context, ty: FloatType, value: f64) -> Option<Self> {
        Some(Self::from_bits(ctx, ty, crate::text::float::encode(ty.kind(ctx), value)?))
    }

    /// The number that the low bits of `bits` encode in `ty`.
    pub fn from_bits(ctx: &Context, ty: FloatType, bits: u128) -> Self {
        let bits = ty.kind(ctx).canonical(bits);
        Self(Attribute::intern(ctx, AttrData::Float { ty, bits: [bits as u64, (bits >> 64) as u64] }))
    }

    /// The type.
    pub fn ty(self, ctx: &Context) -> FloatType {
        unpack!(self.0.data(ctx), AttrData::Float { ty, .. } => *ty)
    }

    /// The encoding.
    pub fn bits(self, ctx: &Context) -> u128 {
        unpack!(self.0.data(ctx), AttrData::Float { bits: [low, high], .. } => u128::from(*high) << 64 | u128::from(*low))
    }

    /// The value. It is exact for every format but `f80` and `f128`.
    pub fn to_f64(self, ctx: &Context) -> f64 {
        self.ty(ctx).kind(ctx).to_f64(self.bits(ctx))
    }
}

/// Declares the view of floats of one format.
macro_rules! sized_floats {
    ($($name:ident($plain:ident, $bits:ty) = $kind:ident;)*) => {$(
        attr_handle! {
            #[doc = concat!("A number of the type `", stringify!($plain), "`.")]
            $name(concat!("a number of type `", stringify!($plain), "`"), stringify!($name))
                if |ctx, attr| matches!(attr.data(ctx), AttrData::Float { ty, .. } if ty.kind(ctx) == FloatKind::$kind);
            holds $plain;
            get |ctx, value| FloatAttr::from_bits(ctx, FloatType::new(ctx, FloatKind::$kind), value.to_bits().into());
            value |ctx, attr| $plain::from_bits(FloatAttr(attr).bits(ctx) as $bits);
        }
        upcast!($name => FloatAttr);
    )*};
}

sized_floats! {
    F32Attr(f32, u32) = F32;
    F64Attr(f64, u64) = F64;
}
