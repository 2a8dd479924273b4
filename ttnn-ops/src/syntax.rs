//! Pieces of syntax that attributes of both dialects share.

use ttnn_ir::text::Parser;
use ttnn_ir::{Context, Diagnostic, Enum, Parameter};

/// Reads `(first, second)`.
pub(crate) fn parse_pair<T: Parameter>(parser: &mut Parser<'_>) -> Result<(T, T), Diagnostic> {
    parser.expect("(")?;
    let first = T::parse(parser)?;
    parser.expect(",")?;
    let second = T::parse(parser)?;
    parser.expect(")")?;
    Ok((first, second))
}

/// Makes `#ttnn.buffer_type<dram>` go by `#dram`.
pub(crate) fn alias_by_keyword(value: &impl Enum, _: &Context) -> Option<String> {
    Some(value.to_string())
}
