//! Quantized types as text.

use super::verify::verify_scale;
use super::{AnyQuantized, CalibratedQuantized, Scale, Scaling, Storage, UniformQuantized};
use crate::builtin::elements::storage_bits;
use crate::builtin::numbers::low_bits;
use crate::builtin::{
    DenseElementsAttr, DenseIntElementsAttr, F64Attr, FloatAttr, FloatType, IntegerType, RankedTensorType, Signedness,
};
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, DefSyntax, Diagnostic, Type, TypeHandle};

type Result<T> = std::result::Result<T, Diagnostic>;

fn parse_type<T: TypeHandle>(parser: &mut Parser<'_>) -> Result<T> {
    let start = parser.position();
    parser.ty()?.cast(parser.ctx()).ok_or_else(|| parser.error_at(start, format!("expected {}", T::SUMMARY)))
}

fn parse_float(parser: &mut Parser<'_>) -> Result<F64Attr> {
    parser.float().map(|value| F64Attr::get(parser.ctx(), value))
}

/// `i8`, `u8` or `u8<1:254>`
impl Storage {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let start = parser.position();
        let unsigned_width = parser.peek_keyword().and_then(|word| word.strip_prefix('u')?.parse().ok());
        let (ty, signed) = if let Some(width) = unsigned_width {
            parser.keyword()?;
            (IntegerType::signless(parser.ctx(), width), false)
        } else {
            let ty: IntegerType = parse_type(parser)?;
            (ty, ty.signedness(parser.ctx()) != Signedness::Unsigned)
        };
        let mut storage = Self::new(parser.ctx(), ty, signed);
        if parser.eat("<") {
            storage.min = parser.integer()?;
            parser.expect(":")?;
            storage.max = parser.integer()?;
            parser.expect(">")?;
        }
        storage.verify(parser.ctx()).map_err(|error| parser.error_at(start, error.message()))?;
        Ok(storage)
    }

    fn print(self, printer: &mut Printer<'_>) {
        let width = self.ty.width(printer.ctx());
        write!(printer, "{}{width}", if self.signed { 'i' } else { 'u' });
        if self != Self::new(printer.ctx(), self.ty, self.signed) {
            write!(printer, "<{}:{}>", self.min, self.max);
        }
    }
}

/// `0.5`, or `0.5:3` with a zero point.
fn parse_scale(parser: &mut Parser<'_>, expressed: FloatType) -> Result<Scale> {
    let start = parser.position();
    let scale = parse_float(parser)?;
    verify_scale(parser.ctx(), expressed, scale.value(parser.ctx()))
        .map_err(|error| parser.error_at(start, error.message()))?;
    Ok(Scale { scale, zero_point: if parser.eat(":") { parser.integer()? } else { 0 } })
}

fn print_scale(printer: &mut Printer<'_>, scale: impl Into<FloatAttr>, zero_point: i64) {
    printer.attribute_without_type(scale.into());
    if zero_point != 0 {
        write!(printer, ":{zero_point}");
    }
}

impl DefSyntax for AnyQuantized {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let storage = Storage::parse(parser)?;
        let expressed = if parser.eat(":") { Some(parse_type(parser)?) } else { None };
        parser.expect(">")?;
        Ok(Self { storage, expressed })
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        self.storage.print(printer);
        if let Some(expressed) = self.expressed {
            printer.write(":");
            printer.ty(expressed);
        }
        printer.write(">");
    }
}

impl DefSyntax for CalibratedQuantized {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let expressed = parse_type(parser)?;
        parser.expect("<")?;
        let min = parse_float(parser)?;
        parser.expect(":")?;
        let max = parse_float(parser)?;
        parser.expect(">")?;
        parser.expect(">")?;
        Ok(Self { expressed, min, max })
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        printer.ty(self.expressed);
        printer.write("<");
        printer.float(self.min.value(printer.ctx()));
        printer.write(":");
        printer.float(self.max.value(printer.ctx()));
        printer.write(">>");
    }
}

impl DefSyntax for UniformQuantized {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let storage = Storage::parse(parser)?;
        parser.expect(":")?;
        let expressed = parse_type(parser)?;
        let scaling = if !parser.eat(":") {
            parser.expect(",")?;
            Scaling::PerTensor(parse_scale(parser, expressed)?)
        } else if parser.at("{") {
            parse_per_block(parser, storage, expressed)?
        } else {
            let axis = parser.integer()?;
            parser.expect(",")?;
            Scaling::PerAxis { axis, scales: parser.delimited("{", "}", |parser| parse_scale(parser, expressed))? }
        };
        parser.expect(">")?;
        Ok(Self { storage, expressed, scaling })
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        self.storage.print(printer);
        printer.write(":");
        printer.ty(self.expressed);
        match &self.scaling {
            Scaling::PerTensor(Scale { scale, zero_point }) => {
                printer.write(", ");
                print_scale(printer, *scale, *zero_point);
            }
            Scaling::PerAxis { axis, scales } => {
                write!(printer, ":{axis}, {{");
                for (index, Scale { scale, zero_point }) in scales.iter().enumerate() {
                    printer.write(if index == 0 { "" } else { "," });
                    print_scale(printer, *scale, *zero_point);
                }
                printer.write("}");
            }
            Scaling::PerBlock { block_sizes, scales, zero_points } => {
                printer.write(":{");
                printer.separated(block_sizes, |printer, (dim, size)| write!(printer, "{dim}:{size}"));
                printer.write("}, ");
                print_blocks(printer, *scales, *zero_points);
            }
        }
        printer.write(">");
    }
}

/// `{0:1, 1:2}, {{0.5:3, 0.25}, {1.0, 2.0}}`
fn parse_per_block(parser: &mut Parser<'_>, storage: Storage, expressed: FloatType) -> Result<Scaling> {
    let block_sizes = parser.delimited("{", "}", |parser| {
        let dim = parser.integer()?;
        parser.expect(":")?;
        Ok((dim, parser.integer()?))
    })?;
    parser.expect(",")?;
    let mut all = Vec::new();
    let shape = parse_blocks(parser, expressed, &mut all)?;
    let ctx = parser.ctx();
    let scales = all.iter().filter_map(|each| Some(FloatAttr::new(ctx, expressed, each.scale.value(ctx))?.bits(ctx)));
    let zero_points = all.iter().map(|each| low_bits(each.zero_point as u64, storage.ty.width(ctx)).into());
    let scales = dense(ctx, &shape, expressed.into(), scales);
    let zero_points =
        dense(ctx, &shape, storage.ty.into(), zero_points).and_then(|dense| Attribute::from(dense).cast(ctx));
    let (scales, zero_points) =
        scales.zip(zero_points).ok_or_else(|| parser.error("the scales do not form a tensor"))?;
    Ok(Scaling::PerBlock { block_sizes, scales, zero_points })
}

/// Reads nested lists into `all`, and returns their shape.
fn parse_blocks(parser: &mut Parser<'_>, expressed: FloatType, all: &mut Vec<Scale>) -> Result<Vec<i64>> {
    let start = parser.position();
    let shapes = parser.delimited("{", "}", |parser| {
        if parser.at("{") {
            return parser.nested(|parser| parse_blocks(parser, expressed, all));
        }
        all.push(parse_scale(parser, expressed)?);
        Ok(Vec::new())
    })?;
    match shapes.first() {
        Some(inner) if shapes.iter().all(|shape| shape == inner) => Ok([&[shapes.len() as i64], &inner[..]].concat()),
        _ => Err(parser.error_at(start, "expected a list of scales, or of lists that all have one shape")),
    }
}

fn dense(ctx: &Context, shape: &[i64], element: Type, values: impl Iterator<Item = u128>) -> Option<DenseElementsAttr> {
    let bits = storage_bits(ctx, element)?;
    let mut bytes = Vec::new();
    for (index, value) in values.enumerate() {
        match bytes.last_mut() {
            Some(byte) if bits == 1 && index % 8 != 0 => *byte |= (value as u8) << (index % 8),
            _ => bytes.extend_from_slice(&value.to_le_bytes()[..bits.div_ceil(8)]),
        }
    }
    DenseElementsAttr::from_raw(ctx, RankedTensorType::new(ctx, shape, element, None), &bytes)
}

fn print_blocks(printer: &mut Printer<'_>, scales: DenseElementsAttr, zero_points: DenseIntElementsAttr) {
    let ctx = printer.ctx();
    // How many elements the lists of each level hold, innermost first.
    let spans: Vec<usize> = scales
        .shape(ctx)
        .iter()
        .rev()
        .scan(1, |span, &size| {
            *span *= size as usize;
            Some(*span)
        })
        .collect();
    let edges = |index: usize| spans.iter().take_while(|&&span| index.is_multiple_of(span)).count();
    let Some(ty) = scales.ty(ctx).element_type(ctx).cast(ctx) else { return };
    for (index, (scale, zero_point)) in scales.element_bits(ctx).zip(zero_points.values(ctx)).enumerate() {
        printer.write(if index == 0 { "" } else { ", " });
        printer.write(&"{".repeat(edges(index)));
        print_scale(printer, FloatAttr::from_bits(ctx, ty, scale), zero_point);
        printer.write(&"}".repeat(edges(index + 1)));
    }
}
