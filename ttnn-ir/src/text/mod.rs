//! MLIR's text format: reading it, printing it, and the tools for a dialect's own syntax.
//!
//! ```
//! use ttnn_ir::{Context, text};
//!
//! let mut ctx = Context::new();
//! let parsed = text::parse(&mut ctx, "func.func private @f(i32)", &text::ParseOptions::new("f.mlir"))?;
//! assert_eq!(parsed.module.display(&ctx).to_string(), "module {\n  func.func private @f(i32)\n}");
//! # Ok::<(), ttnn_ir::Diagnostic>(())
//! ```

mod cursor;
pub mod directives;
pub(crate) mod float;
mod function;
mod parse;
mod print;
mod tokens;
mod unknown;

pub use function::FunctionSignature;
pub(crate) use parse::Offer;
pub use parse::{
    Argument, Assignment, Offset, OpParser, OperandName, ParseOptions, Parsed, Parser, RawText, UNKNOWN_PROPERTIES,
    parse, parse_attribute, parse_type,
};
#[cfg(feature = "cli")]
pub(crate) use parse::{Reading, Record, Statement, read_tolerantly};
pub(crate) use print::display;
pub use print::{OpPrinter, PrintOptions, Printer, RegionStyle, print};
#[cfg(feature = "cli")]
pub(crate) use tokens::{Token, extent, is_bare_name, is_suffix_name, tokens};

use crate::{Attribute, Type};

/// How deep regions, attributes, types, fused locations and affine expressions may nest in a file, all counted together.
pub const MAX_NESTING: usize = 200;

/// What may have an alias, and what may contain itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Item {
    Type(Type),
    Attribute(Attribute),
}

impl From<Type> for Item {
    fn from(ty: Type) -> Self {
        Self::Type(ty)
    }
}

impl From<Attribute> for Item {
    fn from(attr: Attribute) -> Self {
        Self::Attribute(attr)
    }
}

/// Longer integers are written in hexadecimal, since converting them takes quadratic time.
const MAX_DECIMAL_DIGITS: usize = 20_000;
