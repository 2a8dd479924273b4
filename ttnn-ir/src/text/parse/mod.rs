//! Reading text.

mod affine;
mod all_errors;
mod attributes;
mod checkpoint;
mod dialects;
mod elements;
mod generic;
mod lists;
mod locations;
mod memo;
mod numbers;
mod ops;
mod parser;
mod raw;
mod record;
mod recovery;
mod regions;
mod resources;
mod skip;
mod tolerant;
mod types;
mod values;
mod verbatim;

#[cfg(feature = "cli")]
pub(crate) use all_errors::{Reading, read_tolerantly};
pub(super) use dialects::bracketed_len;
pub use lists::Assignment;
pub use ops::OpParser;
pub use parser::{Offset, Parser};
pub use raw::RawText;
pub(crate) use record::Offer;
#[cfg(feature = "cli")]
pub(crate) use record::{Record, Statement};
pub use regions::Argument;
pub use values::OperandName;

use crate::{Attribute, Context, Diagnostic, ErrorKind, Operation, Type};
use parser::{Access, Result};

/// How [`parse`] reads.
#[derive(Clone, Debug)]
pub struct ParseOptions {
    file: String,
    first_line: u32,
    verify: bool,
    keep_unknown: bool,
    max_errors: usize,
}

impl ParseOptions {
    /// The defaults, for text that locations and diagnostics are to call `file`.
    pub fn new(file: impl Into<String>) -> Self {
        Self { file: file.into(), first_line: 1, verify: true, keep_unknown: false, max_errors: 1 }
    }

    /// The number of the text's first line, where it is a part of a longer file.
    #[must_use]
    pub fn first_line(self, first_line: u32) -> Self {
        Self { first_line, ..self }
    }

    /// Whether to verify what was read. The default is to.
    #[must_use]
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Goes on after an error, until there are `max_errors`. The others are the first one's
    /// [`later_errors`](Diagnostic::later_errors), and none of them merely follows from another.
    ///
    /// By default reading stops at the first error, and verifying at the first of each function. Valid text is read
    /// just as quickly either way.
    #[must_use]
    pub fn max_errors(self, max_errors: usize) -> Self {
        Self { max_errors, ..self }
    }

    /// Whether to keep what a registered dialect does not define, for a caller that will convert it. An unknown op in
    /// the generic form is then read as an unregistered one, and an op's unknown properties become its discardable
    /// attribute [`UNKNOWN_PROPERTIES`]. By default both are errors.
    #[doc(hidden)]
    #[must_use]
    pub fn keep_unknown(self, keep_unknown: bool) -> Self {
        Self { keep_unknown, ..self }
    }

    /// Puts `diagnostic` at a byte of the text that these options are for.
    #[doc(hidden)]
    pub fn place(&self, source: &str, offset: usize, diagnostic: Diagnostic) -> Diagnostic {
        let (line, column) = super::cursor::LineCounter::new(self.first_line).locate(source, offset);
        diagnostic.at_position(&self.file, line, column)
    }
}

/// The name of the dictionary in which [`ParseOptions::keep_unknown`] leaves an op's unknown properties.
#[doc(hidden)]
pub const UNKNOWN_PROPERTIES: &str = "unknown properties";

/// What [`parse`] read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// A `builtin.module`: the file's only op if that is one, and else a new one around all its ops.
    pub module: Operation,
    /// One for each retired property that was dropped and each unknown op that was kept, at its first use.
    pub warnings: Vec<Diagnostic>,
}

/// For a tool that builds its module from a language of its own.
impl From<Operation> for Parsed {
    fn from(module: Operation) -> Self {
        Self { module, warnings: Vec::new() }
    }
}

/// Reads and verifies a whole file.
///
/// # Errors
/// The first fault in it, and others as [`ParseOptions::max_errors`] says.
pub fn parse(ctx: &mut Context, source: &str, options: &ParseOptions) -> Result<Parsed> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let parser = Parser::new(Access::Exclusive(ctx), source, &options.file, options.first_line);
    let outcome = match OpParser::new(parser, options.keep_unknown).file() {
        Ok(parsed) if options.verify => options.verify_module(ctx, parsed.module).map(|()| parsed),
        Ok(parsed) => Ok(parsed),
        Err(error) => Err(all_errors::after_syntax_error(ctx, source, options, as_syntax_error(error))),
    };
    match outcome {
        Ok(mut parsed) => {
            all_errors::add_ranges(&mut parsed.warnings, source, options);
            Ok(parsed)
        }
        Err(mut error) => {
            all_errors::add_ranges(std::slice::from_mut(&mut error), source, options);
            Err(error)
        }
    }
}

/// Reads one attribute.
///
/// # Errors
/// If `source` is anything else. The error is placed in a file called `<text>`.
pub fn parse_attribute(ctx: &Context, source: &str) -> Result<Attribute> {
    parse_whole(ctx, source, Parser::attribute)
}

/// Reads one type.
///
/// # Errors
/// If `source` is anything else. The error is placed in a file called `<text>`.
pub fn parse_type(ctx: &Context, source: &str) -> Result<Type> {
    parse_whole(ctx, source, Parser::ty)
}

fn parse_whole<'a, T>(ctx: &'a Context, source: &'a str, parse: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let mut parser = Parser::new(Access::Shared(ctx), source, "<text>", 1);
    let value = parse(&mut parser).map_err(as_syntax_error)?;
    if parser.peek().is_some() {
        return Err(as_syntax_error(parser.expected("nothing more")));
    }
    Ok(value)
}

fn as_syntax_error(error: Diagnostic) -> Diagnostic {
    error.with_kind(ErrorKind::Syntax)
}
