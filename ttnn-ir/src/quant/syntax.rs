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

fn parse_type<T: TypeHandle>(p: &mut Parser<'_>) -> Result<T> {
    let start = p.position();
    p.ty()?.cast(p.ctx()).ok_or_else(|| p.error_at(start, format!("expected {}", T::SUMMARY)))
}

fn parse_float(p: &mut Parser<'_>) -> Result<F64Attr> {
    p.float().map(|value| F64Attr::get(p.ctx(), value))
}

/// `i8`, `u8` or `u8<1:254>`
impl Storage {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let start = p.position();
        let unsigned_width = p.peek_keyword().and_then(|word| word.strip_prefix('u')?.parse().ok());
        let (ty, signed) = if let Some(width) = unsigned_width {
            p.keyword()?;
            (IntegerType::signless(p.ctx(), width), false)
        } else {
            let ty: IntegerType = parse_type(p)?;
            (ty, ty.signedness(p.ctx()) != Signedness::Unsigned)
        };
        let mut storage = Self::new(p.ctx(), ty, signed);
        if p.eat("<") {
            storage.min = p.integer()?;
            p.expect(":")?;
            storage.max = p.integer()?;
            p.expect(">")?;
        }
        storage.verify(p.ctx()).map_err(|error| p.error_at(start, error.message()))?;
        Ok(storage)
    }

    fn print(self, p: &mut Printer<'_>) {
        let width = self.ty.width(p.ctx());
        write!(p, "{}{width}", if self.signed { 'i' } else { 'u' });
        if self != Self::new(p.ctx(), self.ty, self.signed) {
            write!(p, "<{}:{}>", self.min, self.max);
        }
    }
}

/// `0.5`, or `0.5:3` with a zero point.
fn parse_scale(p: &mut Parser<'_>, expressed: FloatType) -> Result<Scale> {
    let start = p.position();
    let scale = parse_float(p)?;
    verify_scale(p.ctx(), expressed, scale.value(p.ctx())).map_err(|error| p.error_at(start, error.message()))?;
    Ok(Scale { scale, zero_point: if p.eat(":") { p.integer()? } else { 0 } })
}

fn print_scale(p: &mut Printer<'_>, scale: impl Into<FloatAttr>, zero_point: i64) {
    p.attribute_without_type(scale.into());
    if zero_point != 0 {
        write!(p, ":{zero_point}");
    }
}

impl DefSyntax for AnyQuantized {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let storage = Storage::parse(p)?;
        let expressed = if p.eat(":") { Some(parse_type(p)?) } else { None };
        p.expect(">")?;
        Ok(Self { storage, expressed })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.write("<");
        self.storage.print(p);
        if let Some(expressed) = self.expressed {
            p.write(":");
            p.ty(expressed);
        }
        p.write(">");
    }
}

impl DefSyntax for CalibratedQuantized {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let expressed = parse_type(p)?;
        p.expect("<")?;
        let min = parse_float(p)?;
        p.expect(":")?;
        let max = parse_float(p)?;
        p.expect(">")?;
        p.expect(">")?;
        Ok(Self { expressed, min, max })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.write("<");
        p.ty(self.expressed);
        p.write("<");
        p.float(self.min.value(p.ctx()));
        p.write(":");
        p.float(self.max.value(p.ctx()));
        p.write(">>");
    }
}

impl DefSyntax for UniformQuantized {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let storage = Storage::parse(p)?;
        p.expect(":")?;
        let expressed = parse_type(p)?;
        let scaling = if !p.eat(":") {
            p.expect(",")?;
            Scaling::PerTensor(parse_scale(p, expressed)?)
        } else if p.at("{") {
            parse_per_block(p, storage, expressed)?
        } else {
            let axis = p.integer()?;
            p.expect(",")?;
            Scaling::PerAxis { axis, scales: p.delimited("{", "}", |p| parse_scale(p, expressed))? }
        };
        p.expect(">")?;
        Ok(Self { storage, expressed, scaling })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.write("<");
        self.storage.print(p);
        p.write(":");
        p.ty(self.expressed);
        match &self.scaling {
            Scaling::PerTensor(Scale { scale, zero_point }) => {
                p.write(", ");
                print_scale(p, *scale, *zero_point);
            }
            Scaling::PerAxis { axis, scales } => {
                write!(p, ":{axis}, {{");
                for (index, Scale { scale, zero_point }) in scales.iter().enumerate() {
                    p.write(if index == 0 { "" } else { "," });
                    print_scale(p, *scale, *zero_point);
                }
                p.write("}");
            }
            Scaling::PerBlock { block_sizes, scales, zero_points } => {
                p.write(":{");
                p.separated(block_sizes, |p, (dim, size)| write!(p, "{dim}:{size}"));
                p.write("}, ");
                print_blocks(p, *scales, *zero_points);
            }
        }
        p.write(">");
    }
}

/// `{0:1, 1:2}, {{0.5:3, 0.25}, {1.0, 2.0}}`
fn parse_per_block(p: &mut Parser<'_>, storage: Storage, expressed: FloatType) -> Result<Scaling> {
    let block_sizes = p.delimited("{", "}", |p| {
        let dim = p.integer()?;
        p.expect(":")?;
        Ok((dim, p.integer()?))
    })?;
    p.expect(",")?;
    let mut all = Vec::new();
    let shape = parse_blocks(p, expressed, &mut all)?;
    let ctx = p.ctx();
    let scales = all.iter().filter_map(|each| Some(FloatAttr::new(ctx, expressed, each.scale.value(ctx))?.bits(ctx)));
    let zero_points = all.iter().map(|each| low_bits(each.zero_point as u64, storage.ty.width(ctx)).into());
    let scales = dense(ctx, &shape, expressed.into(), scales);
    let zero_points =
        dense(ctx, &shape, storage.ty.into(), zero_points).and_then(|dense| Attribute::from(dense).cast(ctx));
    let (scales, zero_points) = scales.zip(zero_points).ok_or_else(|| p.error("the scales do not form a tensor"))?;
    Ok(Scaling::PerBlock { block_sizes, scales, zero_points })
}

/// Reads nested lists into `all`, and returns their shape.
fn parse_blocks(p: &mut Parser<'_>, expressed: FloatType, all: &mut Vec<Scale>) -> Result<Vec<i64>> {
    let start = p.position();
    let shapes = p.delimited("{", "}", |p| {
        if p.at("{") {
            return p.nested(|p| parse_blocks(p, expressed, all));
        }
        all.push(parse_scale(p, expressed)?);
        Ok(Vec::new())
    })?;
    match shapes.first() {
        Some(inner) if shapes.iter().all(|shape| shape == inner) => Ok([&[shapes.len() as i64], &inner[..]].concat()),
        _ => Err(p.error_at(start, "expected a list of scales, or of lists that all have one shape")),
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

fn print_blocks(p: &mut Printer<'_>, scales: DenseElementsAttr, zero_points: DenseIntElementsAttr) {
    let ctx = p.ctx();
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
        p.write(if index == 0 { "" } else { ", " });
        p.write(&"{".repeat(edges(index)));
        print_scale(p, FloatAttr::from_bits(ctx, ty, scale), zero_point);
        p.write(&"}".repeat(edges(index + 1)));
    }
}
