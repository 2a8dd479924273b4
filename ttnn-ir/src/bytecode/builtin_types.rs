//! The encoding of builtin types. Those without a code, such as the 8-bit floats, are stored as text.

use super::wire::Result;
use super::{Reader, Writer};
use crate::builtin::storage::TypeData;
use crate::builtin::validate::validate_type;
use crate::builtin::{
    AffineMap, AffineMapAttr, ComplexType, FloatKind, FloatType, FunctionType, IndexType, IntegerType, MemRefType,
    NoneType, RankedTensorType, Signedness, TupleType, UnrankedMemRefType, UnrankedTensorType, VectorType,
};
use crate::{AttrHandle, Attribute, Type};

const INTEGER: u64 = 0;
const INDEX: u64 = 1;
const FUNCTION: u64 = 2;
const FIRST_FLOAT: u64 = 3;
const COMPLEX: u64 = 9;
const MEMREF: u64 = 10;
const MEMREF_IN_SPACE: u64 = 11;
const NONE: u64 = 12;
const TENSOR: u64 = 13;
const ENCODED_TENSOR: u64 = 14;
const TUPLE: u64 = 15;
const UNRANKED_MEMREF: u64 = 16;
const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
const UNRANKED_TENSOR: u64 = 18;
const VECTOR: u64 = 19;
const SCALABLE_VECTOR: u64 = 20;

const FLOATS: [FloatKind; 6] =
    [FloatKind::BF16, FloatKind::F16, FloatKind::F32, FloatKind::F64, FloatKind::F80, FloatKind::F128];
const SIGNEDNESS: [Signedness; 3] = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];

/// Writes `plain`, or else the code `with` and the attribute.
fn write_code(w: &mut Writer<'_>, plain: u64, with: u64, attr: Option<Attribute>) {
    w.varint(if attr.is_some() { with } else { plain });
    if let Some(attr) = attr {
        w.attribute(attr);
    }
}

fn write_shape(w: &mut Writer<'_>, shape: &[i64], element: Type) {
    w.list(shape, Writer::signed_varint);
    w.ty(element);
}

pub(super) fn write(ty: Type, w: &mut Writer<'_>) -> bool {
    match *ty.data(w.ctx()) {
        TypeData::Integer { width, signedness } => {
            w.varint(INTEGER);
            w.varint(u64::from(width) << 2 | signedness as u64);
        }
        TypeData::Index => w.varint(INDEX),
        TypeData::None => w.varint(NONE),
        TypeData::Float(kind) => match FLOATS.iter().position(|&known| known == kind) {
            Some(index) => w.varint(FIRST_FLOAT + index as u64),
            None => return false,
        },
        TypeData::Complex(element) => {
            w.varint(COMPLEX);
            w.ty(element);
        }
        TypeData::Tuple(ref types) => {
            w.varint(TUPLE);
            w.list(types, Writer::ty);
        }
        TypeData::Function { ref inputs, ref results } => {
            w.varint(FUNCTION);
            w.list(inputs, Writer::ty);
            w.list(results, Writer::ty);
        }
        TypeData::RankedTensor { ref shape, element, encoding } => {
            write_code(w, TENSOR, ENCODED_TENSOR, encoding);
            write_shape(w, shape, element);
        }
        TypeData::UnrankedTensor { element } => {
            w.varint(UNRANKED_TENSOR);
            w.ty(element);
        }
        TypeData::MemRef { ref shape, element, layout, memory_space } => {
            write_code(w, MEMREF, MEMREF_IN_SPACE, memory_space);
            write_shape(w, shape, element);
            let ctx = w.ctx();
            w.attribute(
                layout.unwrap_or_else(|| AffineMapAttr::get(ctx, &AffineMap::identity(shape.len() as u32)).into()),
            );
        }
        TypeData::UnrankedMemRef { element, memory_space } => {
            write_code(w, UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, memory_space);
            w.ty(element);
        }
        TypeData::Vector { ref shape, element, ref scalable } => {
            if scalable.contains(&true) {
                w.varint(SCALABLE_VECTOR);
                w.list(scalable, |w, flag| w.byte(flag.into()));
            } else {
                w.varint(VECTOR);
            }
            write_shape(w, shape, element);
        }
        TypeData::Opaque { .. } | TypeData::Dialect(_) => return false,
    }
    true
}

pub(super) fn read(r: &mut Reader<'_>) -> Result<Type> {
    let ctx = r.ctx();
    let code = r.varint()?;
    let attr = matches!(code, MEMREF_IN_SPACE | ENCODED_TENSOR | UNRANKED_MEMREF_IN_SPACE)
        .then(|| r.attribute())
        .transpose()?;
    let shape = |r: &mut Reader<'_>| r.list(Reader::signed_varint);
    let ty: Type = match code {
        INTEGER => {
            let packed: u32 = r.varint()?;
            IntegerType::new(ctx, packed >> 2, *r.input.look_up(&SIGNEDNESS, (packed & 3).into(), "signedness")?).into()
        }
        INDEX => IndexType::new(ctx).into(),
        NONE => NoneType::new(ctx).into(),
        FIRST_FLOAT..COMPLEX => FloatType::new(ctx, FLOATS[(code - FIRST_FLOAT) as usize]).into(),
        COMPLEX => ComplexType::new(ctx, r.ty::<Type>()?).into(),
        TUPLE => TupleType::new(ctx, &r.list(Reader::ty)?).into(),
        FUNCTION => FunctionType::new(ctx, &r.list(Reader::ty)?, &r.list(Reader::ty)?).into(),
        TENSOR | ENCODED_TENSOR => RankedTensorType::new(ctx, &shape(r)?, r.ty::<Type>()?, attr).into(),
        UNRANKED_TENSOR => UnrankedTensorType::new(ctx, r.ty::<Type>()?).into(),
        MEMREF | MEMREF_IN_SPACE => {
            MemRefType::new(ctx, &shape(r)?, r.ty::<Type>()?, Some(r.attribute()?), attr).into()
        }
        UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => UnrankedMemRefType::new(ctx, r.ty::<Type>()?, attr).into(),
        VECTOR | SCALABLE_VECTOR => {
            let scalable = if code == VECTOR { Vec::new() } else { r.list(|r| Ok(r.byte()? != 0))? };
            VectorType::new(ctx, &shape(r)?, r.ty::<Type>()?, &scalable).into()
        }
        _ => return Err(r.error(format_args!("{code} is not the code of a builtin type"))),
    };
    validate_type(ctx, ty).map_err(|message| r.error(message))?;
    Ok(ty)
}
