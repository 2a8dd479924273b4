//! Pieces of syntax that several ops share.

use ttnn_ir::builtin::{ArrayAttr, DenseI32ArrayAttr, StringAttr, SymbolRefAttr, UnitAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter, OperandName, Parser};
use ttnn_ir::{Enum, OperationState};

/// The variant of `E` whose keyword is next, or else `default`.
pub(super) fn keyword_or<E: Enum>(parser: &mut Parser<'_>, default: E) -> E {
    let Some(variant) = parser.peek_keyword().and_then(E::from_keyword) else { return default };
    parser.eat(variant.keyword());
    variant
}

/// Prints ` keyword`, or nothing for the default.
pub(super) fn print_unless<E: Enum>(printer: &mut OpPrinter<'_>, value: E, default: E) {
    if value != default {
        write!(printer, " {value}");
    }
}

/// Sets the flag `name` if `keyword` is next.
pub(super) fn parse_flag(parser: &mut Parser<'_>, state: &mut OperationState, keyword: &str, name: &str) {
    if parser.eat(keyword) {
        state.set_attr(parser.ctx(), name, UnitAttr::get(parser.ctx(), ()));
    }
}

/// Prints ` keyword` if `is_set`.
pub(super) fn print_flag(printer: &mut OpPrinter<'_>, is_set: bool, keyword: &str) {
    if is_set {
        write!(printer, " {keyword}");
    }
}

/// `comdat(@group::@selector)`, if that is next.
pub(super) fn parse_comdat(parser: &mut Parser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
    if parser.eat("comdat") {
        parser.expect("(")?;
        let selector = parser.attribute()?;
        parser.expect(")")?;
        state.set_attr(parser.ctx(), "comdat", selector);
    }
    Ok(())
}

pub(super) fn print_comdat(printer: &mut OpPrinter<'_>, selector: Option<SymbolRefAttr>) {
    if let Some(selector) = selector {
        printer.write(" comdat(");
        printer.attribute(selector);
        printer.write(")");
    }
}

/// The sizes of groups of operands, as an attribute.
pub(super) fn group_sizes(ctx: &Context, sizes: impl IntoIterator<Item = usize>) -> DenseI32ArrayAttr {
    let sizes: Vec<i32> = sizes.into_iter().map(|size| size.try_into().unwrap_or(i32::MAX)).collect();
    DenseI32ArrayAttr::get(ctx, &sizes)
}

/// The operands of each bundle, their types, and the bundles' names.
pub(super) type Bundles = (Vec<Vec<OperandName>>, Vec<Vec<Type>>, Option<ArrayAttr>);

/// `["name"(%a, %b : i32, i32), "other"()]`, if that is next.
pub(super) fn parse_bundles(parser: &mut OpParser<'_>) -> Result<Option<Bundles>, Diagnostic> {
    if !parser.at("[") {
        return Ok(None);
    }
    let mut operands = Vec::new();
    let mut types = Vec::new();
    let tags = parser.delimited("[", "]", |parser| {
        let tag = parser.string()?;
        if !parser.at("(") {
            return Err(parser.expected("'(' and the operands of the bundle"));
        }
        let (names, their_types) = parser.optional_typed_operands()?;
        operands.push(names);
        types.push(their_types);
        Ok(StringAttr::get(parser.ctx(), &tag).into())
    })?;
    let tags = if tags.is_empty() { None } else { Some(ArrayAttr::get(parser.ctx(), &tags)) };
    Ok(Some((operands, types, tags)))
}

pub(super) fn print_bundles(
    printer: &mut OpPrinter<'_>,
    bundles: &[&[Value]],
    _: &[Vec<Type>],
    tags: Option<ArrayAttr>,
) {
    let tags = tags.map(|tags| tags.value(printer.ctx())).unwrap_or_default();
    printer.write("[");
    printer.separated(tags.iter().zip(bundles), |printer, (&tag, values)| {
        printer.attribute(tag);
        printer.write("(");
        if !values.is_empty() {
            printer.operands(values.iter().copied());
            printer.write(" : ");
            printer.types_of(values);
        }
        printer.write(")");
    });
    printer.write("]");
}

pub(super) fn verify_bundles(ctx: &Context, bundles: usize, tags: Option<&[Attribute]>) -> Result<(), Diagnostic> {
    let tags = tags.unwrap_or_default();
    ensure!(tags.len() == bundles, "needs a tag for each of its {bundles} operand bundles, but has {}", tags.len());
    ensure!(tags.iter().all(|tag| tag.is::<StringAttr>(ctx)), "needs a string as the tag of each operand bundle");
    Ok(())
}
