//! The table that a derive emits for one attribute or type, and the parsing and printing that read it.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use super::value::Candidate;
use super::{Codec, DialectValue, Erased};
use crate::format::{Declared, print_def};
use crate::text::{Parser, Printer};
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

    /// Reads and verifies what follows the mnemonic of an attribute.
    pub(crate) fn parse_attr(&'static self, parser: &mut Parser<'_>) -> Result<Attribute, Diagnostic> {
        let DefKind::Attribute { verify } = self.kind else {
            return Err(parser.error(format!("{self} is a type, but its dialect lists it as an attribute")));
        };
        self.parse(parser, Self::store_attr, verify)
    }

    /// Reads and verifies what follows the mnemonic of a type.
    pub(crate) fn parse_type(&'static self, parser: &mut Parser<'_>) -> Result<Type, Diagnostic> {
        let DefKind::Type { verify } = self.kind else {
            return Err(parser.error(format!("{self} is an attribute, but its dialect lists it as a type")));
        };
        self.parse(parser, Self::store_type, verify)
    }

    fn parse<T: Copy>(
        &'static self,
        parser: &mut Parser<'_>,
        intern: fn(&'static Self, &Context, Candidate<'_>) -> T,
        verify: Option<Verifier<T>>,
    ) -> Result<T, Diagnostic> {
        let start = parser.position();
        let data = match &self.syntax {
            Syntax::Declared(format) => format.read(self, parser)?,
            Syntax::Written { parse, .. } => parse(parser)?,
        };
        let handle = intern(self, parser.ctx(), Candidate::Owned(data));
        if let Some(verify) = verify
            && let Err(error) = verify(parser.ctx(), handle)
        {
            let error = error.prefixed(format_args!("invalid {self}")).with_kind(ErrorKind::Invalid);
            return Err(parser.place(start, error.unplaced()));
        }
        Ok(handle)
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

    /// The name that its definition wants it to go by at the top of a file.
    pub(crate) fn alias(&self, ctx: &Context) -> Option<Cow<'static, str>> {
        self.info.alias?(&*self.data, ctx)
    }
}
