//! Custom directives that many ops share. Import a pair, and name it in a format:
//!
//! ```
//! use ttnn_ir::builtin::{DenseI64ArrayAttr, IndexType};
//! use ttnn_ir::prelude::*;
//! use ttnn_ir::text::directives::{parse_dynamic_index_list, print_dynamic_index_list};
//!
//! /// `toy.resize [4, %n]`
//! #[derive(OpDef)]
//! #[ttnn_op(name = "toy.resize", format = "custom<DynamicIndexList>($sizes, $static_sizes) attr-dict")]
//! pub struct Resize {
//!     pub sizes: Vec<Operand<IndexType>>,
//!     pub static_sizes: DenseI64ArrayAttr,
//! }
//! ```
//!
//! | Directive | Text |
//! |---|---|
//! | `DynamicIndexList($values, $entries)` | `[0, %i, 4]` |
//! | `ParenthesizedIndexList($values, $entries)` | `(0, %i, 4)` |
//! | `ResultTypeList(type($results))` | `i32` or `(i32, f32)`, as after an arrow |
//! | `SuccessorWithArguments($block, $values, type($values))` | `^bb1(%a : i32)` |
//! | `AffineSubscripts($map, $values)` | `[%i + 1, symbol(%n)]` |
//! | `DimsAndSymbols(ref($map), $values)` | `(%i)[%n]` |
//! | `AssignedRegion($values, type($values), $region)` | `(%a = %x) : (i32) { ... }` |
//! | `Function($function_type, $arg_attrs, $res_attrs, attr-dict, $body)` | `(%a: i32) -> i32 attributes {..} { ... }` |

use super::{FunctionSignature, OpParser, OpPrinter, OperandName};
use crate::builtin::{AffineMapAttr, ArrayAttr, DenseI64ArrayAttr, FunctionTypeAttr, NamedAttribute};
use crate::{AttrHandle, Block, Diagnostic, Region, Type, Value};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads `[0, %i, 4]`.
pub fn parse_dynamic_index_list(parser: &mut OpParser<'_>) -> Result<(Vec<OperandName>, DenseI64ArrayAttr)> {
    let (names, entries) = parser.dynamic_index_list("[", "]")?;
    Ok((names, DenseI64ArrayAttr::get(parser.ctx(), &entries)))
}

/// Prints `[0, %i, 4]`.
pub fn print_dynamic_index_list(printer: &mut OpPrinter<'_>, values: &[Value], entries: DenseI64ArrayAttr) {
    let entries = entries.value(printer.ctx());
    printer.dynamic_index_list("[", "]", values, entries);
}

/// Reads `(0, %i, 4)`.
pub fn parse_parenthesized_index_list(parser: &mut OpParser<'_>) -> Result<(Vec<OperandName>, DenseI64ArrayAttr)> {
    let (names, entries) = parser.dynamic_index_list("(", ")")?;
    Ok((names, DenseI64ArrayAttr::get(parser.ctx(), &entries)))
}

/// Prints `(0, %i, 4)`.
pub fn print_parenthesized_index_list(printer: &mut OpPrinter<'_>, values: &[Value], entries: DenseI64ArrayAttr) {
    let entries = entries.value(printer.ctx());
    printer.dynamic_index_list("(", ")", values, entries);
}

/// Reads `i32` or `(i32, f32)`.
pub fn parse_result_type_list(parser: &mut OpParser<'_>) -> Result<Vec<Type>> {
    parser.result_types()
}

/// Prints `i32` or `(i32, f32)`.
pub fn print_result_type_list(printer: &mut OpPrinter<'_>, types: &[Type]) {
    printer.result_types(types.iter().copied());
}

/// Reads `^bb1(%a : i32)`.
pub fn parse_successor_with_arguments(parser: &mut OpParser<'_>) -> Result<(Block, Vec<OperandName>, Vec<Type>)> {
    let block = parser.successor()?;
    let (names, types) = parser.optional_typed_operands()?;
    Ok((block, names, types))
}

/// Prints `^bb1(%a : i32)`.
pub fn print_successor_with_arguments(printer: &mut OpPrinter<'_>, block: Block, values: &[Value], _: &[Type]) {
    printer.successor_with_arguments(block, values);
}

/// Reads `[%i + 1, symbol(%n)]`.
pub fn parse_affine_subscripts(parser: &mut OpParser<'_>) -> Result<(AffineMapAttr, Vec<OperandName>)> {
    let (map, names) = parser.affine_map_of_values("[", "]")?;
    Ok((AffineMapAttr::get(parser.ctx(), &map), names))
}

/// Prints `[%i + 1, symbol(%n)]`.
pub fn print_affine_subscripts(printer: &mut OpPrinter<'_>, map: AffineMapAttr, values: &[Value]) {
    let map = map.value(printer.ctx());
    printer.write("[");
    printer.affine_map_of_values(map, values);
    printer.write("]");
}

/// Reads `(%i)[%n]`, the values that `map` is applied to.
pub fn parse_dims_and_symbols(parser: &mut OpParser<'_>, map: AffineMapAttr) -> Result<Vec<OperandName>> {
    let map = map.value(parser.ctx());
    let dims = map.num_dims();
    let symbols = map.num_symbols();
    parser.dims_and_symbols(dims, symbols)
}

/// Prints `(%i)[%n]`.
pub fn print_dims_and_symbols(printer: &mut OpPrinter<'_>, map: AffineMapAttr, values: &[Value]) {
    let dims = map.value(printer.ctx()).num_dims();
    printer.dims_and_symbols(dims, values);
}

/// Reads `(%a = %x) : (i32) { ... }`, a region whose arguments start as the op's operands.
pub fn parse_assigned_region(parser: &mut OpParser<'_>) -> Result<(Vec<OperandName>, Vec<Type>, Region)> {
    let assignments = parser.assignments()?;
    parser.expect(":")?;
    let start = parser.position();
    let types = parser.delimited("(", ")", |parser| parser.ty())?;
    let (arguments, _) = parser.resolve_assignments(&assignments, &types, start)?;
    let names = assignments.iter().map(|assignment| assignment.value).collect();
    Ok((names, types, parser.region(&arguments)?))
}

/// Prints `(%a = %x) : (i32) { ... }`.
pub fn print_assigned_region(printer: &mut OpPrinter<'_>, values: &[Value], types: &[Type], region: Region) {
    let ctx = printer.ctx();
    let arguments = region.entry_block(ctx).map(|entry| entry.arguments(ctx));
    printer.assignments(arguments.unwrap_or_default(), values);
    printer.write(" : (");
    printer.types(types.iter().copied());
    printer.write(") ");
    printer.region_without_arguments(region);
}

/// A function's type, the attributes of its arguments and of its results, its other attributes, and its body.
pub type FunctionParts = (FunctionTypeAttr, Option<ArrayAttr>, Option<ArrayAttr>, Vec<NamedAttribute>, Region);

/// Reads all that follows the name of a function.
pub fn parse_function(parser: &mut OpParser<'_>) -> Result<FunctionParts> {
    let (signature, arguments) = parser.function_signature(false)?;
    let attributes = parser.attr_dict_with_keyword()?;
    let body = parser.function_body(&arguments)?;
    let ty = FunctionTypeAttr::get(parser.ctx(), signature.function_type(parser.ctx()));
    Ok((ty, signature.arg_attrs, signature.res_attrs, attributes, body))
}

/// Prints all that follows the name of a function.
pub fn print_function(
    printer: &mut OpPrinter<'_>,
    ty: FunctionTypeAttr,
    arg_attrs: Option<ArrayAttr>,
    res_attrs: Option<ArrayAttr>,
    attributes: &[NamedAttribute],
    body: Region,
) {
    let ctx = printer.ctx();
    printer.function_signature(&FunctionSignature::new(ctx, ty.value(ctx), arg_attrs, res_attrs), Some(body));
    if !attributes.is_empty() {
        printer.write(" attributes ");
        printer.dictionary(attributes);
    }
    printer.function_body(body);
}
