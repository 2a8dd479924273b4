//! `custom<DimensionList>` and `custom<DynamicDimensionList>`.

use smallvec::SmallVec;

use crate::Diagnostic;
use crate::text::{Parser, Printer};

pub fn at_dimension(parser: &Parser<'_>) -> bool {
    matches!(parser.peek(), Some(b'0'..=b'9' | b'?'))
}

pub fn parse_dimensions(parser: &mut Parser<'_>, allow_dynamic: bool) -> Result<Vec<i64>, Diagnostic> {
    let start = parser.position();
    let dimensions = parser.dimension_list()?;
    if !allow_dynamic && dimensions.iter().any(|&size| size < 0) {
        return Err(parser.error_at(start, "expected a shape without `?`"));
    }
    Ok(dimensions)
}

pub fn parse_fixed_dimensions<T: TryFrom<i64>, const N: usize>(
    parser: &mut Parser<'_>,
    allow_dynamic: bool,
) -> Result<[T; N], Diagnostic> {
    let start = parser.position();
    let mut sizes = Vec::new();
    for size in parse_dimensions(parser, allow_dynamic)? {
        sizes.push(T::try_from(size).map_err(|_| parser.error_at(start, format!("{size} is out of range")))?);
    }
    let count = sizes.len();
    sizes.try_into().map_err(|_| parser.error_at(start, format!("expected {N} numbers joined by `x`, found {count}")))
}

pub fn print_fixed_dimensions<T: Copy + Into<i64>>(printer: &mut Printer<'_>, sizes: &[&T]) {
    printer.dimension_list(&sizes.iter().map(|&&size| size.into()).collect::<SmallVec<[i64; 4]>>());
}
