//! Arrays and dictionaries.

use smallvec::SmallVec;

use super::handle::{attr_handle, unpack, upcast};
use super::storage::{AlignedBytes, AttrData, intern_borrowed};
use super::{F32Attr, FloatKind, FloatType, I1Type, I32Attr, I64Attr, IntegerType, Signedness, StringAttr};
use crate::builtin::storage::TypeData;
use crate::{AttrHandle, Attribute, Context, Type};

attr_handle! {
    /// A list of any attributes: `[1, "two"]`.
    ArrayAttr("an array", "ArrayAttr") if |ctx, attr| matches!(attr.data(ctx), AttrData::Array(_));
    borrows [Attribute];
    get |ctx, elements| intern_borrowed(
        ctx,
        elements,
        |stored| matches!(stored, AttrData::Array(stored) if **stored == *elements),
        || AttrData::Array(elements.into()),
    );
    value |ctx, attr| unpack!(attr.data(ctx), AttrData::Array(elements) => elements);
}

/// Declares the view of arrays whose elements are numbers of one type.
macro_rules! number_arrays {
    ($($name:ident($plain:ty) = $element:ident, $dense:ident;)*) => {$(
        attr_handle! {
            #[doc = concat!("An [`ArrayAttr`] whose elements are each an [`", stringify!($element), "`].")]
            $name(concat!("an array of `", stringify!($plain), "` numbers"), stringify!($name)) if |ctx, attr| matches!(
                attr.data(ctx),
                AttrData::Array(elements) if elements.iter().all(|element| element.is::<$element>(ctx))
            );
            borrows [$plain];
            get |ctx, values| {
                let elements: SmallVec<[Attribute; 8]> = values.iter().map(|&value| $element::get(ctx, value).into()).collect();
                ArrayAttr::get(ctx, &elements)
            };
            value |ctx, attr| {
                let elements = ArrayAttr(attr).value(ctx).iter();
                let values: SmallVec<[$plain; 8]> = elements.map(|&element| $element::wrap(element).value(ctx)).collect();
                // The dense array of the same numbers gives the slice a home in the context.
                $dense::get(ctx, &values).value(ctx)
            };
        }
        upcast!($name => ArrayAttr);
    )*};
}

number_arrays! {
    I32ArrayAttr(i32) = I32Attr, DenseI32ArrayAttr;
    I64ArrayAttr(i64) = I64Attr, DenseI64ArrayAttr;
    F32ArrayAttr(f32) = F32Attr, DenseF32ArrayAttr;
}

/// An entry of a dictionary.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct NamedAttribute {
    /// The key.
    pub name: StringAttr,
    /// The value.
    pub value: Attribute,
}

impl NamedAttribute {
    /// The entry `name = value`.
    pub fn new(ctx: &Context, name: &str, value: impl Into<Attribute>) -> Self {
        Self { name: StringAttr::get(ctx, name), value: value.into() }
    }
}

attr_handle! {
    /// Named attributes, sorted by name: `{a = 1, b}`. Of several entries with one name, the last is kept.
    DictionaryAttr("a dictionary", "DictionaryAttr") if |ctx, attr| matches!(attr.data(ctx), AttrData::Dictionary(_));
    borrows [NamedAttribute];
    get |ctx, entries| if entries.is_sorted_by(|a, b| a.name.bytes(ctx) < b.name.bytes(ctx)) {
        Self::from_sorted(ctx, entries)
    } else {
        let mut sorted: SmallVec<[NamedAttribute; 8]> = entries.iter().rev().copied().collect();
        sorted.sort_by_key(|entry| entry.name.bytes(ctx));
        sorted.dedup_by_key(|entry| entry.name.bytes(ctx));
        Self::from_sorted(ctx, &sorted)
    };
    value |ctx, attr| unpack!(attr.data(ctx), AttrData::Dictionary(entries) => entries);
}

impl DictionaryAttr {
    fn from_sorted(ctx: &Context, entries: &[NamedAttribute]) -> Self {
        Self(intern_borrowed(
            ctx,
            entries,
            |stored| matches!(stored, AttrData::Dictionary(stored) if **stored == *entries),
            || AttrData::Dictionary(entries.into()),
        ))
    }

    /// The value under `name`.
    pub fn lookup(self, ctx: &Context, name: &str) -> Option<Attribute> {
        let entries = self.value(ctx);
        let index = entries.binary_search_by_key(&name.as_bytes(), |entry| entry.name.bytes(ctx)).ok()?;
        Some(entries[index].value)
    }
}

attr_handle! {
    /// A flat list of numbers of one type: `array<i32: 1, 2>`.
    DenseArrayAttr("a dense array", "") if |ctx, attr| matches!(attr.data(ctx), AttrData::DenseArray { .. });
}

impl DenseArrayAttr {
    /// The array whose little-endian elements are `bytes`. An `i1` takes one byte.
    ///
    /// Returns `None` unless `element` is `i1` or a number of whole bytes, and `bytes` holds whole elements.
    pub fn from_raw(ctx: &Context, element: impl Into<Type>, bytes: &[u8]) -> Option<Self> {
        let element = element.into();
        let width = element.bit_width(ctx).filter(|&width| width == 1 || (width > 0 && width % 8 == 0))?;
        bytes.len().is_multiple_of(width.div_ceil(8) as usize).then(|| Self::intern(ctx, element, bytes))
    }

    fn intern(ctx: &Context, element: Type, bytes: &[u8]) -> Self {
        Self(intern_borrowed(
            ctx,
            (element, bytes),
            |stored| matches!(stored, AttrData::DenseArray { element: ty, data } if *ty == element && ***data == *bytes),
            || AttrData::DenseArray { element, data: Box::new(AlignedBytes::new(bytes)) },
        ))
    }

    /// The type of the elements.
    pub fn element_type(self, ctx: &Context) -> Type {
        unpack!(self.0.data(ctx), AttrData::DenseArray { element, .. } => *element)
    }

    /// The elements, little-endian.
    pub fn raw(self, ctx: &Context) -> &[u8] {
        unpack!(self.0.data(ctx), AttrData::DenseArray { data, .. } => data)
    }

    /// The number of elements.
    pub fn element_count(self, ctx: &Context) -> usize {
        self.raw(ctx).len() / self.element_type(ctx).bit_width(ctx).map_or(1, |width| width.div_ceil(8) as usize)
    }
}

/// Declares the view of dense arrays of one type.
macro_rules! dense_arrays {
    ($($name:ident($plain:ty) = $pattern:pat, |$ctx:ident| $element:expr;)*) => {$(
        attr_handle! {
            #[doc = concat!("`array<", stringify!($plain), ": ...>`")]
            $name(concat!("an `array<", stringify!($plain), ": ...>`"), stringify!($name)) if |ctx, attr| matches!(
                attr.data(ctx),
                AttrData::DenseArray { element, .. } if matches!(element.data(ctx), $pattern)
            );
            borrows [$plain];
            get |$ctx, values| DenseArrayAttr::intern($ctx, $element.into(), bytemuck::cast_slice(values));
            value |ctx, attr| bytemuck::cast_slice(DenseArrayAttr(attr).raw(ctx));
        }
        upcast!($name => DenseArrayAttr);
    )*};
}

dense_arrays! {
    DenseI8ArrayAttr(i8) = TypeData::Integer { width: 8, signedness: Signedness::Signless }, |ctx| IntegerType::signless(ctx, 8);
    DenseI16ArrayAttr(i16) = TypeData::Integer { width: 16, signedness: Signedness::Signless }, |ctx| IntegerType::signless(ctx, 16);
    DenseI32ArrayAttr(i32) = TypeData::Integer { width: 32, signedness: Signedness::Signless }, |ctx| IntegerType::signless(ctx, 32);
    DenseI64ArrayAttr(i64) = TypeData::Integer { width: 64, signedness: Signedness::Signless }, |ctx| IntegerType::signless(ctx, 64);
    DenseF32ArrayAttr(f32) = TypeData::Float(FloatKind::F32), |ctx| FloatType::new(ctx, FloatKind::F32);
    DenseF64ArrayAttr(f64) = TypeData::Float(FloatKind::F64), |ctx| FloatType::new(ctx, FloatKind::F64);
}

attr_handle! {
    /// `array<i1: ...>`
    DenseBoolArrayAttr("an `array<i1: ...>`", "DenseBoolArrayAttr") if |ctx, attr| matches!(
        attr.data(ctx),
        AttrData::DenseArray { element, data } if element.is::<I1Type>(ctx) && data.iter().all(|&byte| byte <= 1)
    );
    borrows [bool];
    get |ctx, values| DenseArrayAttr::intern(ctx, I1Type::new(ctx).into(), bytemuck::cast_slice(values));
    value |ctx, attr| bytemuck::checked::cast_slice(DenseArrayAttr(attr).raw(ctx));
}
upcast!(DenseBoolArrayAttr => DenseArrayAttr);
