//! An op's attributes in its format, where the field's type makes part of the usual text needless.

use crate::builtin::{
    DenseI64ArrayAttr, FloatKind, FloatType, I1Type, IndexType, IntegerAttr, IntegerType, NoneType, Signedness,
    StringAttr,
};
use crate::def::{AttrSyntax, number_attr};
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, Diagnostic, Type};

/// The one type that the attributes of a TableGen record can have.
fn implied_type(ctx: &Context, record: &str) -> Option<Type> {
    let integer = |width: &str, signedness| Some(IntegerType::new(ctx, width.parse().ok()?, signedness).into());
    match record.strip_suffix("Attr")? {
        "Bool" => Some(I1Type::new(ctx).into()),
        "Index" => Some(IndexType::new(ctx).into()),
        "F32" => Some(FloatType::new(ctx, FloatKind::F32).into()),
        "F64" => Some(FloatType::new(ctx, FloatKind::F64).into()),
        "Str" => Some(NoneType::new(ctx).into()),
        name if let Some(width) = name.strip_prefix("SI") => integer(width, Signedness::Signed),
        name if let Some(width) = name.strip_prefix("UI") => integer(width, Signedness::Unsigned),
        name => integer(name.strip_prefix('I')?, Signedness::Signless),
    }
}

const SYMBOL_NAME: &str = "SymbolNameAttr";

pub(crate) fn is_next(parser: &Parser<'_>, syntax: AttrSyntax, qualified: bool) -> bool {
    let record = match syntax {
        AttrSyntax::Builtin(record) => record,
        AttrSyntax::Keyword(info, _) if !qualified => return info.is_next(parser),
        AttrSyntax::OneOf(choices) => return choices.iter().any(|&choice| is_next(parser, choice, true)),
        _ => return syntax.is_next(parser),
    };
    match (parser.peek(), record) {
        (Some(b'#'), _) => true,
        (first, SYMBOL_NAME | "SymbolRefAttr" | "FlatSymbolRefAttr") if !qualified => first == Some(b'@'),
        (first, "StrAttr") => first == Some(b'"'),
        // Any other brace opens the attribute dictionary or a region.
        (Some(b'{'), _) => record == "DictionaryAttr",
        _ if implied_type(parser.ctx(), record).is_some() => {
            parser.peek().is_some_and(|byte| byte.is_ascii_digit())
                || ["-", "true", "false"].iter().any(|word| parser.at(word))
        }
        _ => parser.at_attribute(),
    }
}

pub(crate) fn parse(parser: &mut Parser<'_>, syntax: AttrSyntax, qualified: bool) -> Result<Attribute, Diagnostic> {
    match syntax {
        AttrSyntax::Keyword(..) | AttrSyntax::Builtin(_) if qualified && !parser.at("[") => parser.attribute(),
        AttrSyntax::Keyword(info, width) => {
            let number = info.parse_word(parser, true)?;
            Ok(number_attr(parser.ctx(), width, number))
        }
        AttrSyntax::Builtin(SYMBOL_NAME) => parser.symbol_name().map(Into::into),
        AttrSyntax::Builtin(record) if let Some(ty) = implied_type(parser.ctx(), record) => {
            parser.attribute_of_type(ty)
        }
        _ => syntax.parse_stripped(parser),
    }
}

pub(crate) fn print(printer: &mut Printer<'_>, attr: Attribute, syntax: AttrSyntax, qualified: bool) {
    let ctx = printer.ctx();
    match syntax {
        _ if qualified => printer.attribute(attr),
        AttrSyntax::Keyword(info, _) if let Some(integer) = attr.cast::<IntegerAttr>(ctx) => {
            let number = info.number_in(ctx, integer);
            // Of flags, MLIR writes only a lone one without quotes.
            if info.separator.is_some() && number.count_ones() != 1 {
                printer.string(info.spell(number));
            } else {
                printer.keyword_or_string(info.spell(number));
            }
        }
        AttrSyntax::Builtin(SYMBOL_NAME) if let Some(name) = attr.cast::<StringAttr>(ctx) => {
            printer.symbol_name(name.bytes(ctx))
        }
        AttrSyntax::Builtin(record) if implied_type(ctx, record).is_some() => printer.attribute_without_type(attr),
        _ => syntax.print_stripped(attr, printer),
    }
}

/// `custom<DimensionList>`, which is `[]` when empty.
pub fn parse_dimension_list(parser: &mut Parser<'_>) -> Result<DenseI64ArrayAttr, Diagnostic> {
    let sizes = if parser.eat("[") {
        parser.expect("]")?;
        Vec::new()
    } else if crate::format::at_dimension(parser) {
        parser.dimension_list()?
    } else {
        return Err(parser.expected("a shape such as 2x3, or `[]`"));
    };
    Ok(DenseI64ArrayAttr::get(parser.ctx(), &sizes))
}

pub fn print_dimension_list(printer: &mut Printer<'_>, sizes: DenseI64ArrayAttr) {
    match sizes.value(printer.ctx()) {
        [] => printer.write("[]"),
        sizes => printer.dimension_list(sizes),
    }
}
