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
pub(crate) mod float;
mod parse;
mod print;

pub use parse::{
    Argument, Offset, OpParser, OperandName, ParseOptions, Parsed, Parser, UNKNOWN_PROPERTIES, parse, parse_attribute,
    parse_type,
};
pub(crate) use print::display;
pub use print::{OpPrinter, PrintOptions, Printer, print};

/// How deep regions, attributes, types, locations and affine expressions may nest in a file, all counted together.
pub const MAX_NESTING: usize = 200;

/// Longer integers are written in hexadecimal, since converting them takes quadratic time.
const MAX_DECIMAL_DIGITS: usize = 20_000;
