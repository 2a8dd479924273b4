//! Attributes and types inside a format, where knowing their kind lets the text leave part of them out.

use super::parameter::at_end_of_value;
use super::{DefInfo, EnumInfo, Parameter, ParameterKind, Syntax};
use crate::builtin::{
    ComplexType, DenseArrayAttr, DenseBoolArrayAttr, DenseF32ArrayAttr, DenseF64ArrayAttr, FloatKind, FloatType,
    FunctionType, I1Type, IndexType, IntegerAttr, IntegerType, MemRefType, NoneType, OpaqueType, RankedTensorType,
    ShapedType, TupleType, UnrankedMemRefType, UnrankedTensorType, VectorType,
};
use crate::op::AttrConstraint;
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, Diagnostic, Type, TypeHandle};

/// How a format writes the attributes of one handle.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum AttrSyntax {
    /// As this record of MLIR's TableGen library does.
    Builtin(&'static str),
    /// Without `#dialect.name`.
    Defined(fn() -> &'static DefInfo),
    /// An enum in an integer of this width, which an op's format writes as a keyword.
    Keyword(&'static EnumInfo, u32),
    /// In full, since it may be any of these.
    OneOf(&'static [Self]),
}

impl DefInfo {
    /// Whether the text after its name could come next.
    fn is_next_stripped(&self, parser: &Parser<'_>) -> bool {
        match &self.syntax {
            _ if !self.has_short_form() => false,
            Syntax::Declared(format) if let Some(literal) = format.first_literal() => parser.at(literal),
            _ => !at_end_of_value(parser),
        }
    }
}

/// The type of the elements, if `record` is one of the dense arrays, which a format writes as `[1, 2]`.
fn dense_element(ctx: &Context, record: &str) -> Option<Type> {
    Some(match record.strip_prefix("Dense")?.strip_suffix("ArrayAttr")? {
        "Bool" => I1Type::new(ctx).into(),
        "F32" => FloatType::new(ctx, FloatKind::F32).into(),
        "F64" => FloatType::new(ctx, FloatKind::F64).into(),
        integer => IntegerType::signless(ctx, integer.strip_prefix('I')?.parse().ok()?).into(),
    })
}

fn parse_dense_array(parser: &mut Parser<'_>, element: Type) -> Result<Attribute, Diagnostic> {
    let size = element.bit_width(parser.ctx()).unwrap_or_default().div_ceil(8) as usize;
    let elements = parser.delimited("[", "]", |parser| {
        let start = parser.position();
        let attr = parser.attribute_of_type(element)?;
        let ctx = parser.ctx();
        match (attr.cast::<IntegerAttr>(ctx), attr.cast::<crate::builtin::FloatAttr>(ctx)) {
            (Some(integer), _) if integer.ty(ctx) == element => Ok(u128::from(integer.words(ctx)[0])),
            (_, Some(float)) if element == float.ty(ctx).into() => Ok(float.bits(ctx)),
            _ => Err(parser.error_at(start, format!("expected a number of type {}", element.display(ctx)))),
        }
    })?;
    let bytes: Vec<u8> = elements.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect();
    let array = DenseArrayAttr::from_raw(parser.ctx(), element, &bytes);
    Ok(array.expect("the elements are numbers of whole bytes").into())
}

fn print_dense_array(printer: &mut Printer<'_>, array: DenseArrayAttr) {
    let ctx = printer.ctx();
    let attr = Attribute::from(array);
    printer.write("[");
    if let Some(array) = attr.cast::<DenseBoolArrayAttr>(ctx) {
        printer.separated(array.value(ctx), |printer, element| element.print(printer));
    } else if let Some(array) = attr.cast::<DenseF32ArrayAttr>(ctx) {
        printer.separated(array.value(ctx), |printer, &element| printer.float32(element));
    } else if let Some(array) = attr.cast::<DenseF64ArrayAttr>(ctx) {
        printer.separated(array.value(ctx), |printer, &element| printer.float(element));
    } else {
        let size = array.element_type(ctx).bit_width(ctx).map_or(1, |width| width.div_ceil(8) as usize);
        // Little-endian, so the last byte carries the sign.
        let number = |bytes: &[u8]| {
            let sign = -i128::from(bytes.last().is_some_and(|&top| top >= 0x80));
            bytes.iter().rev().fold(sign, |number, &byte| number << 8 | i128::from(byte))
        };
        printer.separated(array.raw(ctx).chunks(size), |printer, bytes| printer.integer(number(bytes)));
    }
    printer.write("]");
}

impl AttrSyntax {
    /// Reads an attribute in full, or without the prefix that this makes needless.
    pub(crate) fn parse_stripped(self, parser: &mut Parser<'_>) -> Result<Attribute, Diagnostic> {
        match self {
            _ if parser.peek() == Some(b'#') => parser.attribute(),
            Self::Defined(info) if info().has_short_form() => parser.nested(|parser| info().parse_attr(parser)),
            Self::Builtin(record)
                if parser.at("[")
                    && let Some(element) = dense_element(parser.ctx(), record) =>
            {
                parse_dense_array(parser, element)
            }
            _ => parser.attribute(),
        }
    }

    pub(crate) fn print_stripped(self, attr: Attribute, printer: &mut Printer<'_>) {
        let ctx = printer.ctx();
        match self {
            Self::Defined(info) if info().has_short_form() && info().describes_attr(ctx, attr) => {
                if !printer.attribute_alias(attr)
                    && let Some(value) = attr.dialect_value(ctx)
                {
                    value.print(printer);
                }
            }
            Self::Builtin(record)
                if dense_element(ctx, record).is_some()
                    && let Some(array) = attr.cast(ctx) =>
            {
                print_dense_array(printer, array);
            }
            _ => printer.attribute(attr),
        }
    }

    pub(crate) fn is_next(self, parser: &Parser<'_>) -> bool {
        match self {
            Self::Defined(info) => parser.peek() == Some(b'#') || info().is_next_stripped(parser),
            _ => parser.at_attribute(),
        }
    }
}

fn parse_attr_parameter(parser: &mut Parser<'_>, constraint: &AttrConstraint) -> Result<Attribute, Diagnostic> {
    let start = parser.position();
    let attr = constraint.syntax.parse_stripped(parser)?;
    if !(constraint.matches)(parser.ctx(), attr) {
        return Err(parser.error_at(start, format!("expected {}", constraint.summary)));
    }
    Ok(attr)
}

#[diagnostic::do_not_recommend]
impl<A: AttrHandle> Parameter for A {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parse_attr_parameter(parser, const { AttrConstraint::of::<A>() }).map(A::wrap)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        A::SYNTAX.print_stripped((*self).into(), printer);
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        A::SYNTAX.is_next(parser)
    }

    fn print_qualified(&self, printer: &mut Printer<'_>) {
        printer.attribute((*self).into());
    }

    fn visit_parts(&mut self, parts: &mut crate::nested::Parts<'_>) {
        parts.attribute(self);
    }

    const KIND: ParameterKind = ParameterKind::Attribute(A::SYNTAX);
}

/// The definition that a type is known to have, if its name can then be left out.
type KnownType = Option<fn() -> &'static DefInfo>;

fn strippable(known: KnownType) -> Option<&'static DefInfo> {
    known.map(|info| info()).filter(|info| info.has_short_form())
}

pub(crate) fn parse_stripped_type(parser: &mut Parser<'_>, known: KnownType) -> Result<Type, Diagnostic> {
    match strippable(known) {
        Some(info) if parser.peek() != Some(b'!') => parser.nested(|parser| info.parse_type(parser)),
        _ => parser.ty(),
    }
}

#[doc(hidden)]
pub fn parse_type_parameter<T: TypeHandle>(parser: &mut Parser<'_>) -> Result<T, Diagnostic> {
    let start = parser.position();
    let ty = parse_stripped_type(parser, T::DEF)?;
    ty.cast(parser.ctx()).ok_or_else(|| parser.error_at(start, format!("expected {}", T::SUMMARY)))
}

#[doc(hidden)]
pub fn print_type_parameter(printer: &mut Printer<'_>, ty: Type, known: KnownType) {
    let ctx = printer.ctx();
    if !strippable(known).is_some_and(|info| info.describes_type(ctx, ty)) {
        return printer.ty(ty);
    }
    if !printer.type_alias(ty)
        && let Some(value) = ty.dialect_value(ctx)
    {
        value.print(printer);
    }
}

#[doc(hidden)]
pub fn type_is_next(parser: &Parser<'_>, known: KnownType) -> bool {
    match known {
        Some(info) => parser.peek() == Some(b'!') || info().is_next_stripped(parser),
        None => parser.at_type(),
    }
}

/// Implements `Parameter` for type handles. Only attributes can have it from one blanket implementation.
#[doc(hidden)]
#[macro_export]
macro_rules! __type_parameter {
    ($($handle:ty),*) => {$(
        impl $crate::Parameter for $handle {
            #[inline]
            fn parse(parser: &mut $crate::text::Parser<'_>) -> ::core::result::Result<Self, $crate::Diagnostic> {
                $crate::__private::def::parse_type_parameter(parser)
            }

            #[inline]
            fn print(&self, printer: &mut $crate::text::Printer<'_>) {
                let ty = ::core::convert::Into::into(*self);
                $crate::__private::def::print_type_parameter(printer, ty, <Self as $crate::TypeHandle>::DEF);
            }

            #[inline]
            fn is_next(parser: &$crate::text::Parser<'_>) -> ::core::primitive::bool {
                $crate::__private::def::type_is_next(parser, <Self as $crate::TypeHandle>::DEF)
            }

            #[inline]
            fn print_qualified(&self, printer: &mut $crate::text::Printer<'_>) {
                $crate::__private::def::print_type_parameter(
                    printer,
                    ::core::convert::Into::into(*self),
                    ::core::option::Option::None,
                );
            }

            #[inline]
            fn visit_parts(&mut self, parts: &mut $crate::nested::Parts<'_>) {
                parts.ty(self);
            }

            const KIND: $crate::__private::def::ParameterKind = $crate::__private::def::ParameterKind::Type {
                    record: <Self as $crate::TypeHandle>::ODS_NAME,
                    def: <Self as $crate::TypeHandle>::DEF,
                };
        }
    )*};
}

__type_parameter!(Type, IntegerType, I1Type, IndexType, FloatType, NoneType, ComplexType, TupleType, FunctionType);
__type_parameter!(
    ShapedType,
    RankedTensorType,
    UnrankedTensorType,
    MemRefType,
    UnrankedMemRefType,
    VectorType,
    OpaqueType
);
