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
    fn write_type(&self, ty: Type, w: &mut Writer<'_>) -> bool {
        let ctx = w.ctx();
        if let Some(uniform) = ty.cast::<UniformQuantizedType>(ctx) {
            write_uniform(w, uniform.value(ctx));
        } else if let Some(any) = ty.cast::<AnyQuantizedType>(ctx) {
            let &AnyQuantized { storage, expressed } = any.value(ctx);
            write_head(w, if expressed.is_some() { ANY_EXPRESSED } else { ANY }, storage, expressed);
            write_range(w, storage);
        } else if let Some(calibrated) = ty.cast::<CalibratedQuantizedType>(ctx) {
            let &CalibratedQuantized { expressed, min, max } = calibrated.value(ctx);
            w.varint(CALIBRATED);
            w.ty(expressed);
            write_float(w, min);
            write_float(w, max);
        } else {
            return false;
        }
        true
    }

    fn read_type(&self, r: &mut Reader<'_>) -> Result<Type> {
        let ctx = r.ctx();
        let code = r.varint()?;
        match code {
            ANY | ANY_EXPRESSED => {
                let head = read_head(r)?;
                let expressed = if code == ANY_EXPRESSED { Some(r.ty()?) } else { None };
                let any = AnyQuantized { storage: read_range(r, head)?, expressed };
                verified(r, AnyQuantizedType::get(ctx, &any))
            }
            CALIBRATED => {
                let calibrated = CalibratedQuantized { expressed: r.ty()?, min: read_float(r)?, max: read_float(r)? };
                verified(r, CalibratedQuantizedType::get(ctx, &calibrated))
            }
            PER_TENSOR | PER_AXIS | PER_BLOCK => {
                let uniform = read_uniform(r, code)?;
                verified(r, UniformQuantizedType::get(ctx, &uniform))
            }
            _ => Err(r.error(format_args!("{code} is not the code of a quantized type"))),
        }
    }
}

fn verified(r: &Reader<'_>, ty: impl Verify + Copy + Into<Type>) -> Result<Type> {
    ty.verify(r.ctx()).map_err(|error| r.error(error.message()))?;
    Ok(ty.into())
}

fn write_float(w: &mut Writer<'_>, value: F64Attr) {
    w.signed_varint(value.value(w.ctx()).to_bits() as i64);
}

fn read_float(r: &mut Reader<'_>) -> Result<F64Attr> {
    Ok(F64Attr::get(r.ctx(), f64::from_bits(r.signed_varint()? as u64)))
}

fn write_head(w: &mut Writer<'_>, code: u64, storage: Storage, expressed: Option<FloatType>) {
    w.varint(code);
    w.varint(storage.signed.into());
    w.ty(storage.ty);
    if let Some(ty) = expressed {
        w.ty(ty);
    }
}

fn read_head(r: &mut Reader<'_>) -> Result<(bool, IntegerType)> {
    Ok((r.varint::<u32>()? & 1 == 1, r.ty()?))
}

fn write_range(w: &mut Writer<'_>, storage: Storage) {
    w.signed_varint(storage.min);
    w.signed_varint(storage.max);
}

fn read_range(r: &mut Reader<'_>, (signed, ty): (bool, IntegerType)) -> Result<Storage> {
    Ok(Storage { ty, signed, min: r.signed_varint()?, max: r.signed_varint()? })
}

fn write_uniform(w: &mut Writer<'_>, &UniformQuantized { storage, expressed, ref scaling }: &UniformQuantized) {
    match scaling {
        Scaling::PerTensor(scale) => {
            write_head(w, PER_TENSOR, storage, Some(expressed));
            write_float(w, scale.scale);
            w.signed_varint(scale.zero_point);
            write_range(w, storage);
        }
        Scaling::PerAxis { axis, scales } => {
            write_head(w, PER_AXIS, storage, Some(expressed));
            w.varint((*axis).into());
            write_range(w, storage);
            w.list(scales, |w, each| write_float(w, each.scale));
            w.list(scales, |w, each| w.signed_varint(each.zero_point));
        }
        Scaling::PerBlock { block_sizes, scales, zero_points } => {
            write_head(w, PER_BLOCK, storage, Some(expressed));
            write_range(w, storage);
            w.list(block_sizes, |w, (dim, _)| w.signed_varint(dim.into()));
            w.list(block_sizes, |w, (_, size)| w.signed_varint(size));
            w.attribute(*scales);
            w.attribute(*zero_points);
        }
    }
}

/// Two lists of one length, side by side.
fn read_pairs<A>(r: &mut Reader<'_>, first: impl FnMut(&mut Reader<'_>) -> Result<A>) -> Result<Vec<(A, i64)>> {
    let left = r.list(first)?;
    let right = r.list(Reader::signed_varint)?;
    if left.len() != right.len() {
        return Err(r.error("two lists of a quantized type differ in length"));
    }
    Ok(left.into_iter().zip(right).collect())
}

fn read_uniform(r: &mut Reader<'_>, code: u64) -> Result<UniformQuantized> {
    let head = read_head(r)?;
    let expressed = r.ty()?;
    let (storage, scaling) = match code {
        PER_TENSOR => {
            let scale = Scale { scale: read_float(r)?, zero_point: r.signed_varint()? };
            (read_range(r, head)?, Scaling::PerTensor(scale))
        }
        PER_AXIS => {
            let axis = r.varint()?;
            let storage = read_range(r, head)?;
            let scales = read_pairs(r, read_float)?.into_iter().map(|(scale, zero_point)| Scale { scale, zero_point });
            (storage, Scaling::PerAxis { axis, scales: scales.collect() })
        }
        _ => {
            let storage = read_range(r, head)?;
            let block_sizes =
                read_pairs(r, |r| r.signed_varint()?.try_into().map_err(|_| r.error("illegal quantized dimension")))?;
            (storage, Scaling::PerBlock { block_sizes, scales: r.attribute()?, zero_points: r.attribute()? })
        }
    };
    Ok(UniformQuantized { storage, expressed, scaling })
}
