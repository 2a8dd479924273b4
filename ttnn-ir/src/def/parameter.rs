//! The Rust types that can be fields of an attribute or a type.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::{AttrSyntax, DefInfo, EnumInfo};
use crate::Diagnostic;
use crate::builtin::AffineMap;
use crate::nested::Parts;
use crate::text::{Parser, Printer};

/// A type that a format can read and write as a field of an attribute or a type.
///
/// Integers, `bool`, `String`, `AffineMap`, handles to attributes and types, derived enums, their
/// [`Flags`](super::Flags), and a `Vec` or an `Option` of any of these have it already.
#[diagnostic::on_unimplemented(
    message = "a format cannot read or write a `{Self}`",
    label = "not a parameter",
    note = "use an integer, `bool`, `String`, a handle such as `F32Attr`, a derived enum, or a `Vec` or `Option` of one",
    note = "or implement `Parameter`, or pass the field to a custom directive"
)]
pub trait Parameter: Clone + Eq + Hash + Debug + Send + Sync + 'static {
    /// Reads what `print` writes.
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic>;

    /// Writes the value.
    fn print(&self, printer: &mut Printer<'_>);

    /// Whether a value comes next, where the text may leave it out.
    ///
    /// By default the answer is yes, unless a comma, a colon or a closing bracket is next.
    fn is_next(parser: &Parser<'_>) -> bool {
        !at_end_of_value(parser)
    }

    /// Shows `parts` each type and attribute inside the value, so that they can be found and replaced. By default it
    /// holds none.
    fn visit_parts(&mut self, _parts: &mut Parts<'_>) {}

    /// Writes the value with the dialect's prefix that `print` may leave off.
    #[doc(hidden)]
    fn print_qualified(&self, printer: &mut Printer<'_>) {
        self.print(printer);
    }

    #[doc(hidden)]
    const KIND: ParameterKind = ParameterKind::Other;
}

pub(super) fn at_end_of_value(parser: &Parser<'_>) -> bool {
    matches!(parser.peek(), None | Some(b',' | b':' | b'=' | b'>' | b')' | b']' | b'}'))
}

/// What a parameter is, for exported references.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum ParameterKind {
    Integer { signed: bool, width: u32 },
    Bool,
    String,
    AffineMap,
    Attribute(AttrSyntax),
    Type { record: &'static str, def: Option<fn() -> &'static DefInfo> },
    Enum(&'static EnumInfo),
    List(&'static Self),
    Optional(&'static Self),
    Other,
}

/// What a format and an export ask of a [`Parameter`] without having a value.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Codec {
    pub(crate) is_next: fn(&Parser<'_>) -> bool,
    pub kind: ParameterKind,
}

#[doc(hidden)]
impl Codec {
    pub const fn of<T: Parameter>() -> Self {
        Self { is_next: T::is_next, kind: T::KIND }
    }
}

/// For a `T` that may be no [`Parameter`]: an inherent item wins over a trait's where it applies.
#[doc(hidden)]
pub struct Probe<T>(PhantomData<T>);

#[doc(hidden)]
impl<T: Parameter> Probe<T> {
    pub const CODEC: Option<Codec> = Some(Codec::of::<T>());

    pub fn print(value: &T, printer: &mut Printer<'_>) {
        value.print_qualified(printer);
    }

    pub fn visit_parts(value: &mut T, parts: &mut Parts<'_>) {
        value.visit_parts(parts);
    }
}

#[doc(hidden)]
pub trait NoCodec<T> {
    const CODEC: Option<Codec> = None;

    fn print(_: &T, _: &mut Printer<'_>) {}

    fn visit_parts(_: &mut T, _: &mut Parts<'_>) {}
}

impl<T> NoCodec<T> for Probe<T> {}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Parameter for $integer {
            fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
                parser.integer()
            }

            fn print(&self, printer: &mut Printer<'_>) {
                printer.integer(*self as i128);
            }

            fn is_next(parser: &Parser<'_>) -> bool {
                parser.peek().is_some_and(|byte| byte.is_ascii_digit()) || parser.at("-")
            }

            const KIND: ParameterKind = ParameterKind::Integer { signed: Self::MIN != 0, width: Self::BITS };
        }
    )*};
}

integers!(i8, i16, i32, i64, u8, u16, u32, u64, usize);

impl Parameter for bool {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        let start = parser.position();
        match parser.optional_integer::<i64>()? {
            Some(number @ (0 | 1)) => Ok(number == 1),
            _ => Err(parser.error_at(start, "expected `true` or `false`")),
        }
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write(if *self { "true" } else { "false" });
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        parser.at("true") || parser.at("false") || u8::is_next(parser)
    }

    const KIND: ParameterKind = ParameterKind::Bool;
}

impl Parameter for String {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        Ok(parser.string()?.into_owned())
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.string(self);
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        parser.peek() == Some(b'"')
    }

    const KIND: ParameterKind = ParameterKind::String;
}

impl Parameter for AffineMap {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.affine_map()
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.affine_map(self);
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        parser.at("(")
    }

    const KIND: ParameterKind = ParameterKind::AffineMap;
}

/// The elements with commas between them. Any brackets are the format's.
impl<T: Parameter> Parameter for Vec<T> {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        if at_end_of_value(parser) { Ok(Self::new()) } else { parser.separated(T::parse) }
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.separated(self, |printer, element| element.print(printer));
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        T::is_next(parser)
    }

    fn print_qualified(&self, printer: &mut Printer<'_>) {
        printer.separated(self, |printer, element| element.print_qualified(printer));
    }

    fn visit_parts(&mut self, parts: &mut Parts<'_>) {
        for element in self {
            element.visit_parts(parts);
        }
    }

    const KIND: ParameterKind = ParameterKind::List(&T::KIND);
}

/// A format asks `is_next` first, so `parse` never gives `None`.
impl<T: Parameter> Parameter for Option<T> {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        Ok(Some(T::parse(parser)?))
    }

    fn print(&self, printer: &mut Printer<'_>) {
        if let Some(value) = self {
            value.print(printer);
        }
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        T::is_next(parser)
    }

    fn print_qualified(&self, printer: &mut Printer<'_>) {
        if let Some(value) = self {
            value.print_qualified(printer);
        }
    }

    fn visit_parts(&mut self, parts: &mut Parts<'_>) {
        if let Some(value) = self {
            value.visit_parts(parts);
        }
    }

    const KIND: ParameterKind = ParameterKind::Optional(&T::KIND);
}
