//! Quantized types as bytecode.

use super::{
    AnyQuantized, AnyQuantizedType, CalibratedQuantized, CalibratedQuantizedType, Scale, Scaling, Storage,
    UniformQuantized, UniformQuantizedType,
};
use crate::builtin::{F64Attr, FloatType, IntegerType};
use crate::bytecode::{Encoding, Reader, Writer};
use crate::{AttrHandle, Diagnostic, Type, Verify};

type Result<T> = std::result::Result<T, Diagnostic>;

const ANY: u64 = 1;
const ANY_EXPRESSED: u64 = 2;
const CALIBRATED: u64 = 3;
const PER_TENSOR: u64 = 4;
const PER_AXIS: u64 = 5;
const PER_BLOCK: u64 = 6;

pub(super) struct QuantEncoding;

impl Encoding for QuantEncoding {
    fn write_type(&self, ty: Type, writer: &mut Writer<'_>) -> bool {
        let ctx = writer.ctx();
        if let Some(uniform) = ty.cast::<UniformQuantizedType>(ctx) {
            write_uniform(writer, uniform.value(ctx));
        } else if let Some(any) = ty.cast::<AnyQuantizedType>(ctx) {
            let &AnyQuantized { storage, expressed } = any.value(ctx);
            write_head(writer, if expressed.is_some() { ANY_EXPRESSED } else { ANY }, storage, expressed);
            write_range(writer, storage);
        } else if let Some(calibrated) = ty.cast::<CalibratedQuantizedType>(ctx) {
            let &CalibratedQuantized { expressed, min, max } = calibrated.value(ctx);
            writer.varint(CALIBRATED);
            writer.ty(expressed);
            write_float(writer, min);
            write_float(writer, max);
        } else {
            return false;
        }
        true
    }

    fn read_type(&self, reader: &mut Reader<'_>) -> Result<Type> {
        let ctx = reader.ctx();
        let code = reader.varint()?;
        match code {
            ANY | ANY_EXPRESSED => {
                let head = read_head(reader)?;
                let expressed = if code == ANY_EXPRESSED { Some(reader.ty()?) } else { None };
                let any = AnyQuantized { storage: read_range(reader, head)?, expressed };
                verified(reader, AnyQuantizedType::get(ctx, &any))
            }
            CALIBRATED => {
                let calibrated =
                    CalibratedQuantized { expressed: reader.ty()?, min: read_float(reader)?, max: read_float(reader)? };
                verified(reader, CalibratedQuantizedType::get(ctx, &calibrated))
            }
            PER_TENSOR | PER_AXIS | PER_BLOCK => {
                let uniform = read_uniform(reader, code)?;
                verified(reader, UniformQuantizedType::get(ctx, &uniform))
            }
            _ => Err(reader.error(format_args!("{code} is not the code of a quantized type"))),
        }
    }
}

fn verified(reader: &Reader<'_>, ty: impl Verify + Copy + Into<Type>) -> Result<Type> {
    ty.verify(reader.ctx()).map_err(|error| reader.error(error.message()))?;
    Ok(ty.into())
}

fn write_float(writer: &mut Writer<'_>, value: F64Attr) {
    writer.signed_varint(value.value(writer.ctx()).to_bits() as i64);
}

fn read_float(reader: &mut Reader<'_>) -> Result<F64Attr> {
    Ok(F64Attr::get(reader.ctx(), f64::from_bits(reader.signed_varint()? as u64)))
}

fn write_head(writer: &mut Writer<'_>, code: u64, storage: Storage, expressed: Option<FloatType>) {
    writer.varint(code);
    writer.varint(storage.signed.into());
    writer.ty(storage.ty);
    if let Some(ty) = expressed {
        writer.ty(ty);
    }
}

fn read_head(reader: &mut Reader<'_>) -> Result<(bool, IntegerType)> {
    Ok((reader.varint::<u32>()? & 1 == 1, reader.ty()?))
}

fn write_range(writer: &mut Writer<'_>, storage: Storage) {
    writer.signed_varint(storage.min);
    writer.signed_varint(storage.max);
}

fn read_range(reader: &mut Reader<'_>, (signed, ty): (bool, IntegerType)) -> Result<Storage> {
    Ok(Storage { ty, signed, min: reader.signed_varint()?, max: reader.signed_varint()? })
}

fn write_uniform(writer: &mut Writer<'_>, &UniformQuantized { storage, expressed, ref scaling }: &UniformQuantized) {
    match scaling {
        Scaling::PerTensor(scale) => {
            write_head(writer, PER_TENSOR, storage, Some(expressed));
            write_float(writer, scale.scale);
            writer.signed_varint(scale.zero_point);
            write_range(writer, storage);
        }
        Scaling::PerAxis { axis, scales } => {
            write_head(writer, PER_AXIS, storage, Some(expressed));
            writer.varint((*axis).into());
            write_range(writer, storage);
            writer.list(scales, |writer, each| write_float(writer, each.scale));
            writer.list(scales, |writer, each| writer.signed_varint(each.zero_point));
        }
        Scaling::PerBlock { block_sizes, scales, zero_points } => {
            write_head(writer, PER_BLOCK, storage, Some(expressed));
            write_range(writer, storage);
            writer.list(block_sizes, |writer, (dim, _)| writer.signed_varint(dim.into()));
            writer.list(block_sizes, |writer, (_, size)| writer.signed_varint(size));
            writer.attribute(*scales);
            writer.attribute(*zero_points);
        }
    }
}

/// Two lists of one length, side by side.
fn read_pairs<A>(reader: &mut Reader<'_>, first: impl FnMut(&mut Reader<'_>) -> Result<A>) -> Result<Vec<(A, i64)>> {
    let left = reader.list(first)?;
    let right = reader.list(Reader::signed_varint)?;
    if left.len() != right.len() {
        return Err(reader.error("two lists of a quantized type differ in length"));
    }
    Ok(left.into_iter().zip(right).collect())
}

fn read_uniform(reader: &mut Reader<'_>, code: u64) -> Result<UniformQuantized> {
    let head = read_head(reader)?;
    let expressed = reader.ty()?;
    let (storage, scaling) = match code {
        PER_TENSOR => {
            let scale = Scale { scale: read_float(reader)?, zero_point: reader.signed_varint()? };
            (read_range(reader, head)?, Scaling::PerTensor(scale))
        }
        PER_AXIS => {
            let axis = reader.varint()?;
            let storage = read_range(reader, head)?;
            let scales =
                read_pairs(reader, read_float)?.into_iter().map(|(scale, zero_point)| Scale { scale, zero_point });
            (storage, Scaling::PerAxis { axis, scales: scales.collect() })
        }
        _ => {
            let storage = read_range(reader, head)?;
            let block_sizes = read_pairs(reader, |reader| {
                reader.signed_varint()?.try_into().map_err(|_| reader.error("illegal quantized dimension"))
            })?;
            (storage, Scaling::PerBlock { block_sizes, scales: reader.attribute()?, zero_points: reader.attribute()? })
        }
    };
    Ok(UniformQuantized { storage, expressed, scaling })
}
