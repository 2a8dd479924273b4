//! Native properties: fields that MLIR keeps as plain C++ values, with a text and a wire form of their own.

use super::AttrInfo;
use crate::builtin::{
    ArrayAttr, BoolAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, I32Attr, I64Attr, IntegerAttr, StringAttr, UnitAttr,
};
use crate::bytecode::{Reader, Writer};
use crate::def::{AttrSyntax, number_attr};
use crate::diagnostic::abridged;
use crate::format::attributes;
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, Diagnostic, bail};

/// How an attribute is read and written in a field that is marked `property`. The attribute itself is what the generic
/// form shows.
///
/// The defaults are MLIR's: an enum with `storage` is a varint in bytecode, and anything else is an attribute.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is in a field that is marked `property`, but does not implement `Property`",
    note = "write `impl Property for {Self} {{}}`, or remove `property`"
)]
#[doc(alias = "Prop", alias = "EnumProp")]
pub trait Property: AttrHandle {
    /// Reads it where an op's format names the field.
    ///
    /// # Errors
    /// If the text is not in this form.
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        let start = parser.position();
        let attr = attributes::parse(parser, Self::SYNTAX, false)?;
        attr.cast(parser.ctx()).ok_or_else(|| parser.error_at(start, format!("expected {}", Self::SUMMARY)))
    }

    /// Whether its text comes next, which is how a parser finds an optional group that begins with it.
    fn is_next(parser: &Parser<'_>) -> bool {
        attributes::is_next(parser, Self::SYNTAX, false)
    }

    /// Prints what [`parse`](Self::parse) reads.
    fn print(self, printer: &mut Printer<'_>) {
        attributes::print(printer, self.into(), Self::SYNTAX, false);
    }

    /// Reads it from bytecode.
    ///
    /// # Errors
    /// If the bytes are not in this form.
    #[doc(alias = "readFromMlirBytecode")]
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        let AttrSyntax::Keyword(_, width) = Self::SYNTAX else { return reader.attribute() };
        let number: u64 = reader.varint()?;
        let fits = number.checked_shr(width).is_none_or(|rest| rest == 0);
        match number_attr(reader.ctx(), width, number.cast_signed()).cast(reader.ctx()) {
            Some(case) if fits => Ok(case),
            _ => Err(reader.error(format_args!("expected {}, but found {number}", Self::SUMMARY))),
        }
    }

    /// Writes what [`read`](Self::read) reads.
    #[doc(alias = "writeToMlirBytecode")]
    fn write(self, writer: &mut Writer<'_>) {
        let ctx = writer.ctx();
        match (Self::SYNTAX, self.into().cast::<IntegerAttr>(ctx)) {
            (AttrSyntax::Keyword(..), Some(number)) => writer.varint(number.words(ctx)[0]),
            _ => writer.attribute(self),
        }
    }

    /// Converts what the generic form gives for it, if that is an accepted spelling.
    #[doc(alias = "convertFromAttribute")]
    fn from_attr(ctx: &Context, attr: Attribute) -> Option<Self> {
        match (Self::SYNTAX, attr.cast::<IntegerAttr>(ctx)) {
            (AttrSyntax::Keyword(_, width), Some(number)) => number_attr(ctx, width, number.to_i64(ctx)).cast(ctx),
            _ => attr.cast(ctx),
        }
    }
}

/// MLIR widens a signed integer to 64 bits, and writes those bits as an unsigned varint.
fn write_integer(writer: &mut Writer<'_>, value: impl Into<i64>) {
    writer.varint(value.into().cast_unsigned());
}

fn read_integer<T: TryFrom<i64>>(reader: &mut Reader<'_>) -> Result<T, Diagnostic> {
    let value = reader.varint::<u64>()?.cast_signed();
    T::try_from(value).map_err(|_| reader.error(format_args!("{value} is too large for its property")))
}

fn read_bool(reader: &mut Reader<'_>) -> Result<bool, Diagnostic> {
    Ok(reader.byte()? != 0)
}

/// `I32Prop`.
impl Property for I32Attr {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        Ok(Self::get(reader.ctx(), read_integer(reader)?))
    }

    fn write(self, writer: &mut Writer<'_>) {
        write_integer(writer, self.value(writer.ctx()));
    }
}

/// `I64Prop`.
impl Property for I64Attr {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        Ok(Self::get(reader.ctx(), read_integer(reader)?))
    }

    fn write(self, writer: &mut Writer<'_>) {
        write_integer(writer, self.value(writer.ctx()));
    }
}

/// `BoolProp`.
impl Property for BoolAttr {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        Ok(Self::get(reader.ctx(), read_bool(reader)?))
    }

    fn write(self, writer: &mut Writer<'_>) {
        writer.byte(self.value(writer.ctx()).into());
    }
}

/// `StringProp`.
impl Property for StringAttr {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        Ok(Self::from_bytes(reader.ctx(), reader.string()?, None))
    }

    fn write(self, writer: &mut Writer<'_>) {
        writer.string(self.bytes(writer.ctx()));
    }
}

/// `IntArrayProp<I32Prop>`.
impl Property for DenseI32ArrayAttr {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        Ok(Self::get(reader.ctx(), &reader.list(read_integer)?))
    }

    fn write(self, writer: &mut Writer<'_>) {
        writer.list(self.value(writer.ctx()), write_integer);
    }
}

/// `IntArrayProp<I64Prop>`.
impl Property for DenseI64ArrayAttr {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        Ok(Self::get(reader.ctx(), &reader.list(read_integer)?))
    }

    fn write(self, writer: &mut Writer<'_>) {
        writer.list(self.value(writer.ctx()), write_integer);
    }
}

/// `UnitProp`, as an `Option<UnitAttr>`. Whether it is there is all that bytecode holds.
impl Property for UnitAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("unit")?;
        Ok(Self::get(parser.ctx(), ()))
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        parser.at("unit")
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        Ok(Self::get(reader.ctx(), ()))
    }

    fn write(self, _: &mut Writer<'_>) {}
}

/// How a property says that it is absent.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// It never is.
    Always,
    /// As `OptionalProp` does.
    Optional,
    /// As `UnitProp` does.
    Flag,
}

/// A [`Property`] as data. Its methods take and give the contents of a slot.
#[derive(Clone, Copy)]
pub struct Codec {
    presence: Presence,
    parse: fn(&mut Parser<'_>) -> Result<Attribute, Diagnostic>,
    is_next: fn(&Parser<'_>) -> bool,
    print: fn(Attribute, &mut Printer<'_>),
    read: fn(&mut Reader<'_>) -> Result<Attribute, Diagnostic>,
    write: fn(Attribute, &mut Writer<'_>),
    from_attr: fn(&Context, Attribute) -> Option<Attribute>,
}

#[doc(hidden)]
impl Codec {
    pub const fn of<P: Property>(presence: Presence) -> Self {
        Self {
            presence,
            parse: |parser| P::parse(parser).map(Into::into),
            is_next: P::is_next,
            print: |attr, printer| P::wrap(attr).print(printer),
            read: |reader| P::read(reader).map(Into::into),
            write: |attr, writer| P::wrap(attr).write(writer),
            from_attr: |ctx, attr| P::from_attr(ctx, attr).map(Into::into),
        }
    }

    fn absent_keyword(&self) -> Option<&'static str> {
        match self.presence {
            Presence::Always => None,
            Presence::Optional => Some("none"),
            Presence::Flag => Some("unit_absent"),
        }
    }

    pub(crate) fn is_next(&self, parser: &Parser<'_>) -> bool {
        self.absent_keyword().is_some_and(|keyword| parser.at(keyword)) || (self.is_next)(parser)
    }

    pub(crate) fn parse(&self, parser: &mut Parser<'_>) -> Result<Option<Attribute>, Diagnostic> {
        if self.absent_keyword().is_some_and(|keyword| parser.eat(keyword)) {
            return Ok(None);
        }
        (self.parse)(parser).map(Some)
    }

    pub(crate) fn print(&self, slot: Option<Attribute>, printer: &mut Printer<'_>) {
        match slot {
            Some(attr) => (self.print)(attr, printer),
            None => printer.write(self.absent_keyword().unwrap_or_default()),
        }
    }

    pub(crate) fn read(&self, reader: &mut Reader<'_>) -> Result<Option<Attribute>, Diagnostic> {
        if self.presence != Presence::Always && !read_bool(reader)? {
            return Ok(None);
        }
        (self.read)(reader).map(Some)
    }

    pub(crate) fn write(&self, slot: Option<Attribute>, writer: &mut Writer<'_>) {
        if self.presence != Presence::Always {
            writer.byte(slot.is_some().into());
        }
        if let Some(attr) = slot {
            (self.write)(attr, writer);
        }
    }

    fn encode(&self, ctx: &Context, slot: Option<Attribute>) -> Option<Attribute> {
        match self.presence {
            Presence::Always => slot,
            Presence::Optional => Some(ArrayAttr::get(ctx, slot.as_slice()).into()),
            Presence::Flag => slot.or_else(|| Some(BoolAttr::get(ctx, false).into())),
        }
    }

    /// The outer `None` means that `attr` is no spelling of the property.
    fn decode(&self, ctx: &Context, attr: Attribute) -> Option<Option<Attribute>> {
        let given = match self.presence {
            Presence::Optional => match attr.cast::<ArrayAttr>(ctx)?.value(ctx) {
                [] => return Some(None),
                [only] => *only,
                _ => return None,
            },
            Presence::Flag if let Some(is_set) = attr.cast::<BoolAttr>(ctx) => {
                return Some(is_set.value(ctx).then(|| UnitAttr::get(ctx, ()).into()));
            }
            Presence::Always | Presence::Flag => attr,
        };
        (self.from_attr)(ctx, given).map(Some)
    }
}

impl AttrInfo {
    /// Whether it is a native property, and so not one of the op's attributes.
    pub fn is_property(&self) -> bool {
        self.codec.is_some()
    }

    /// What the generic form shows for the contents of its slot.
    #[inline]
    pub(crate) fn generic_form(&self, ctx: &Context, slot: Option<Attribute>) -> Option<Attribute> {
        self.codec.map_or(slot, |codec| codec.encode(ctx, slot))
    }

    /// The contents of its slot, for what the generic form shows.
    pub(crate) fn stored_form(&self, ctx: &Context, attr: Attribute) -> Result<Option<Attribute>, Diagnostic> {
        let Some(codec) = self.codec else { return Ok(Some(attr)) };
        if let Some(slot) = codec.decode(ctx, attr) {
            return Ok(slot);
        }
        let form = if codec.presence == Presence::Optional { "an array that is empty or holds " } else { "" };
        bail!("property '{}' must be {form}{}, but is {}", self.name, self.type_summary(), abridged(attr.display(ctx)))
    }
}
