//! The Rust types that can be fields of an attribute or a type.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::{AttrSyntax, DefInfo, EnumInfo, Erased};
use crate::Diagnostic;
use crate::builtin::AffineMap;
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

    /// Writes the value with the dialect's prefix that `print` may leave off.
    #[doc(hidden)]
    fn print_qualified(&self, printer: &mut Printer<'_>) {
        self.print(printer);
    }

    #[doc(hidden)]
    fn kind() -> ParameterKind {
        ParameterKind::Other
    }
}

pub(super) fn at_end_of_value(parser: &Parser<'_>) -> bool {
    matches!(parser.peek(), None | Some(b',' | b':' | b'=' | b'>' | b')' | b']' | b'}'))
}

/// What a parameter is, for exported references.
#[doc(hidden)]
pub enum ParameterKind {
    Integer { signed: bool, width: u32 },
    Bool,
    String,
    AffineMap,
    Attribute(AttrSyntax),
    Type { record: &'static str, def: Option<&'static DefInfo> },
    Enum(&'static EnumInfo),
    List(Box<Self>),
    Optional(Box<Self>),
    Other,
}

/// [`Parameter`], without the type.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Codec {
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Box<dyn Erased>, Diagnostic>,
    pub(crate) print: fn(&dyn Erased, &mut Printer<'_>, qualified: bool),
    pub(crate) is_next: fn(&Parser<'_>) -> bool,
    pub kind: fn() -> ParameterKind,
}

#[doc(hidden)]
impl Codec {
    pub const fn of<T: Parameter>() -> Self {
        Self {
            parse: |parser| Ok(Box::new(T::parse(parser)?)),
            print: |value, printer, qualified| match qualified {
                true => value.get::<T>().print_qualified(printer),
                false => value.get::<T>().print(printer),
            },
            is_next: T::is_next,
            kind: T::kind,
        }
    }
}

/// `Probe::<T>::CODEC` is the codec of a `T` that has one: an inherent constant wins over a trait's where it applies.
#[doc(hidden)]
pub struct Probe<T>(PhantomData<T>);

#[doc(hidden)]
impl<T: Parameter> Probe<T> {
    pub const CODEC: Option<Codec> = Some(Codec::of::<T>());
}

#[doc(hidden)]
pub trait NoCodec {
    const CODEC: Option<Codec> = None;
}

impl<T> NoCodec for Probe<T> {}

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

            fn kind() -> ParameterKind {
                ParameterKind::Integer { signed: Self::MIN != 0, width: Self::BITS }
            }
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

    fn kind() -> ParameterKind {
        ParameterKind::Bool
    }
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

    fn kind() -> ParameterKind {
        ParameterKind::String
    }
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

    fn kind() -> ParameterKind {
        ParameterKind::AffineMap
    }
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

    fn kind() -> ParameterKind {
        ParameterKind::List(Box::new(T::kind()))
    }
}

/// A format asks `is_next` first, so `parse` never gives `None`.
impl<T: Parameter> Parameter for Option<T> {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        T::parse(parser).map(Some)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        self.iter().for_each(|value| value.print(printer));
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        T::is_next(parser)
    }

    fn print_qualified(&self, printer: &mut Printer<'_>) {
        self.iter().for_each(|value| value.print_qualified(printer));
    }

    fn kind() -> ParameterKind {
        ParameterKind::Optional(Box::new(T::kind()))
    }
}
