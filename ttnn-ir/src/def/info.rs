//! The table that a derive emits for one attribute or type, and the parsing and printing that read it.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use super::value::Candidate;
use super::{Codec, DialectValue, Erased};
use crate::builtin::NoneType;
use crate::format::{Declared, print_def};
use crate::text::{Offset, Parser, Printer};
use crate::{Attribute, Context, Diagnostic, ErrorKind, Type};

/// The static description of one attribute or type of a dialect. It displays as `#ttnn.shape` or `!ttnn.device`.
pub struct DefInfo {
    #[doc(hidden)]
    pub name: &'static str,
    /// The handle's name in Rust.
    #[doc(hidden)]
    pub class: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub kind: DefKind,
    #[doc(hidden)]
    pub parameters: &'static [ParameterInfo],
    #[doc(hidden)]
    pub syntax: Syntax,
    #[doc(hidden)]
    pub alias: Option<AliasHook>,
    /// Copies the data, and shows what the copy holds. Missing where there are no fields.
    #[doc(hidden)]
    pub visit_parts: Option<PartsHook>,
    #[doc(hidden)]
    pub self_type: Option<SelfType>,
}

/// How to reach the field that holds the type after an attribute, as in `#toy.int<5> : i32`.
#[doc(hidden)]
pub struct SelfType {
    pub get: fn(&dyn Erased) -> Type,
    pub with: fn(&dyn Erased, Type) -> Box<dyn Erased>,
}

/// An attribute or a type that has been read, but neither interned nor verified.
pub(crate) struct Unfinished {
    info: &'static DefInfo,
    start: Offset,
    data: Box<dyn Erased>,
}

impl Unfinished {
    /// Makes the attribute. `ty` is the type that was written after it, or that is known for it.
    pub(crate) fn into_attr(mut self, parser: &Parser<'_>, ty: Option<Type>) -> Result<Attribute, Diagnostic> {
        let info = self.info;
        let DefKind::Attribute { verify } = info.kind else {
            return Err(
                parser.error_at(self.start, format!("{info} is a type, but its dialect lists it as an attribute"))
            );
        };
        if let (Some(self_type), Some(ty)) = (&info.self_type, ty) {
            self.data = (self_type.with)(&*self.data, ty);
        }
        self.finish(parser, DefInfo::store_attr, verify)
    }

    fn into_type(self, parser: &Parser<'_>) -> Result<Type, Diagnostic> {
        let info = self.info;
        let DefKind::Type { verify } = info.kind else {
            return Err(
                parser.error_at(self.start, format!("{info} is an attribute, but its dialect lists it as a type"))
            );
        };
        self.finish(parser, DefInfo::store_type, verify)
    }

    fn finish<T: Copy>(
        self,
        parser: &Parser<'_>,
        intern: fn(&'static DefInfo, &Context, Candidate<'_>) -> T,
        verify: Option<Verifier<T>>,
    ) -> Result<T, Diagnostic> {
        let handle = intern(self.info, parser.ctx(), Candidate::Owned(self.data));
        if let Some(verify) = verify
            && let Err(error) = verify(parser.ctx(), handle)
        {
            let error = error.prefixed(format_args!("invalid {}", self.info)).with_kind(ErrorKind::Invalid);
            return Err(parser.place(self.start, error.unplaced()));
        }
        Ok(handle)
    }
}

type AliasHook = fn(&dyn Erased, &Context) -> Option<Cow<'static, str>>;
type PartsHook = fn(&dyn Erased, &mut crate::nested::Parts<'_>) -> Box<dyn Erased>;
type Verifier<T> = fn(&Context, T) -> Result<(), Diagnostic>;

/// The handle of an attribute or a type that a dialect can list.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an attribute or a type that a dialect defines",
    note = "list the handle that `#[derive(AttrDef)]` or `#[derive(TypeDef)]` generates, such as `ShapeAttr`",
    note = "an enum with `storage` is a builtin integer, and is not listed"
)]
#[doc(hidden)]
pub trait Defined {
    const INFO: &'static DefInfo;
}

#[doc(hidden)]
pub enum DefKind {
    Attribute { verify: Option<Verifier<Attribute>> },
    Type { verify: Option<Verifier<Type>> },
}

#[doc(hidden)]
pub struct ParameterInfo {
    pub name: &'static str,
    pub doc: &'static str,
    /// Missing where only the author's own code knows how to write the field.
    pub codec: Option<Codec>,
    /// Prints its default, if it has one.
    pub default: Option<fn(&mut Printer<'_>)>,
}

#[doc(hidden)]
pub enum Syntax {
    Declared(Declared),
    Written {
        parse: fn(&mut Parser<'_>) -> Result<Box<dyn Erased>, Diagnostic>,
        print: fn(&dyn Erased, &mut Printer<'_>),
    },
}

/// A hand-written parser and printer, for an attribute or a type with the `custom_format` option.
///
/// Both deal with the text after the name: `<4x4>` in `#ttnn.shape<4x4>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has the `custom_format` option, but no parser and printer",
    note = "implement `DefSyntax` for `{Self}`, or give a `format` instead"
)]
pub trait DefSyntax: Sized {
    /// Reads what `print` writes.
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic>;

    /// Writes the text after the name.
    fn print(&self, printer: &mut Printer<'_>);
}

#[doc(hidden)]
impl Syntax {
    /// Stands in where the derive reports an error.
    pub const BROKEN: Self = Self::Written { parse: |parser| Err(parser.error("")), print: |_, _| {} };

    pub const fn written<T: DefSyntax + Erased>() -> Self {
        Self::Written {
            parse: |parser| Ok(Box::new(T::parse(parser)?)),
            print: |data, printer| data.get::<T>().print(printer),
        }
    }
}

#[doc(hidden)]
pub fn info_of<H: Defined>() -> &'static DefInfo {
    H::INFO
}

/// The default of an `Option`.
#[doc(hidden)]
pub fn print_nothing(_: &mut Printer<'_>) {}

#[doc(hidden)]
pub fn alias_from<T: Any>(
    data: &dyn Erased,
    ctx: &Context,
    hook: fn(&T, &Context) -> Option<String>,
) -> Option<Cow<'static, str>> {
    hook(data.get(), ctx).map(Cow::Owned)
}

impl DefInfo {
    /// The dialect and the mnemonic, such as `ttnn.shape`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    pub(crate) fn dialect(&self) -> &'static str {
        self.name.split_once('.').unwrap_or_default().0
    }

    pub(crate) fn mnemonic(&self) -> &'static str {
        self.name.split_once('.').unwrap_or_default().1
    }

    /// Reads what follows the mnemonic.
    pub(crate) fn read(&'static self, parser: &mut Parser<'_>) -> Result<Unfinished, Diagnostic> {
        let start = parser.position();
        let data = match &self.syntax {
            Syntax::Declared(format) => format.read(self, parser)?,
            Syntax::Written { parse, .. } => parse(parser)?,
        };
        Ok(Unfinished { info: self, start, data })
    }

    /// Reads and verifies what follows the mnemonic of an attribute that has no type after it.
    pub(crate) fn parse_attr(&'static self, parser: &mut Parser<'_>) -> Result<Attribute, Diagnostic> {
        self.read(parser)?.into_attr(parser, None)
    }

    /// Reads and verifies what follows the mnemonic of a type.
    pub(crate) fn parse_type(&'static self, parser: &mut Parser<'_>) -> Result<Type, Diagnostic> {
        self.read(parser)?.into_type(parser)
    }

    /// Whether a format that knows what this is may leave out its name.
    pub(crate) fn has_short_form(&self) -> bool {
        !self.is_bare() && self.self_type.is_none()
    }

    /// Whether the name is all there is to write.
    pub(crate) fn is_bare(&self) -> bool {
        matches!(&self.syntax, Syntax::Declared(format) if format.elements.is_empty())
    }
}

impl fmt::Display for DefInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sigil = if matches!(self.kind, DefKind::Type { .. }) { '!' } else { '#' };
        write!(f, "{sigil}{}", self.name)
    }
}

impl fmt::Debug for DefInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl DialectValue {
    /// Writes what follows the mnemonic.
    pub(crate) fn print(&self, printer: &mut Printer<'_>) {
        match &self.info.syntax {
            Syntax::Declared(format) => print_def(self.info, format, &*self.data, printer),
            Syntax::Written { print, .. } => print(&*self.data, printer),
        }
    }

    /// The type that is written after an attribute, if it has one other than `none`.
    pub(crate) fn self_type(&self, ctx: &Context) -> Option<Type> {
        let ty = (self.info.self_type.as_ref()?.get)(&*self.data);
        if ty.is::<NoneType>(ctx) { None } else { Some(ty) }
    }

    /// The name that its definition wants it to go by at the top of a file.
    pub(crate) fn alias(&self, ctx: &Context) -> Option<Cow<'static, str>> {
        self.info.alias?(&*self.data, ctx)
    }
}
