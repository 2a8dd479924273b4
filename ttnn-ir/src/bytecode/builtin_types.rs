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
fn write_code(writer: &mut Writer<'_>, plain: u64, with: u64, attr: Option<Attribute>) {
    writer.varint(if attr.is_some() { with } else { plain });
    if let Some(attr) = attr {
        writer.attribute(attr);
    }
}

fn write_shape(writer: &mut Writer<'_>, shape: &[i64], element: Type) {
    writer.list(shape, Writer::signed_varint);
    writer.ty(element);
}

pub(super) fn write(ty: Type, writer: &mut Writer<'_>) -> bool {
    match *ty.data(writer.ctx()) {
        TypeData::Integer { width, signedness } => {
            writer.varint(INTEGER);
            writer.varint(u64::from(width) << 2 | signedness as u64);
        }
        TypeData::Index => writer.varint(INDEX),
        TypeData::None => writer.varint(NONE),
        TypeData::Float(kind) => match FLOATS.iter().position(|&known| known == kind) {
            Some(index) => writer.varint(FIRST_FLOAT + index as u64),
            None => return false,
        },
        TypeData::Complex(element) => {
            writer.varint(COMPLEX);
            writer.ty(element);
        }
        TypeData::Tuple(ref types) => {
            writer.varint(TUPLE);
            writer.list(types, Writer::ty);
        }
        TypeData::Function { ref inputs, ref results } => {
            writer.varint(FUNCTION);
            writer.list(inputs, Writer::ty);
            writer.list(results, Writer::ty);
        }
        TypeData::RankedTensor { ref shape, element, encoding } => {
            write_code(writer, TENSOR, ENCODED_TENSOR, encoding);
            write_shape(writer, shape, element);
        }
        TypeData::UnrankedTensor { element } => {
            writer.varint(UNRANKED_TENSOR);
            writer.ty(element);
        }
        TypeData::MemRef { ref shape, element, layout, memory_space } => {
            write_code(writer, MEMREF, MEMREF_IN_SPACE, memory_space);
            write_shape(writer, shape, element);
            let ctx = writer.ctx();
            writer.attribute(
                layout.unwrap_or_else(|| AffineMapAttr::get(ctx, &AffineMap::identity(shape.len() as u32)).into()),
            );
        }
        TypeData::UnrankedMemRef { element, memory_space } => {
            write_code(writer, UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, memory_space);
            writer.ty(element);
        }
        TypeData::Vector { ref shape, element, ref scalable } => {
            if scalable.contains(&true) {
                writer.varint(SCALABLE_VECTOR);
                writer.list(scalable, |writer, flag| writer.byte(flag.into()));
            } else {
                writer.varint(VECTOR);
            }
            write_shape(writer, shape, element);
        }
        TypeData::Opaque { .. } | TypeData::Dialect(_) => return false,
    }
    true
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Type> {
    let ctx = reader.ctx();
    let code = reader.varint()?;
    let attr = matches!(code, MEMREF_IN_SPACE | ENCODED_TENSOR | UNRANKED_MEMREF_IN_SPACE)
        .then(|| reader.attribute())
        .transpose()?;
    let shape = |reader: &mut Reader<'_>| reader.list(Reader::signed_varint);
    let ty: Type = match code {
        INTEGER => {
            let packed: u32 = reader.varint()?;
            IntegerType::new(ctx, packed >> 2, *reader.input.look_up(&SIGNEDNESS, (packed & 3).into(), "signedness")?)
                .into()
        }
        INDEX => IndexType::new(ctx).into(),
        NONE => NoneType::new(ctx).into(),
        FIRST_FLOAT..COMPLEX => FloatType::new(ctx, FLOATS[(code - FIRST_FLOAT) as usize]).into(),
        COMPLEX => ComplexType::new(ctx, reader.ty::<Type>()?).into(),
        TUPLE => TupleType::new(ctx, &reader.list(Reader::ty)?).into(),
        FUNCTION => FunctionType::new(ctx, &reader.list(Reader::ty)?, &reader.list(Reader::ty)?).into(),
        TENSOR | ENCODED_TENSOR => RankedTensorType::new(ctx, &shape(reader)?, reader.ty::<Type>()?, attr).into(),
        UNRANKED_TENSOR => UnrankedTensorType::new(ctx, reader.ty::<Type>()?).into(),
        MEMREF | MEMREF_IN_SPACE => {
            MemRefType::new(ctx, &shape(reader)?, reader.ty::<Type>()?, Some(reader.attribute()?), attr).into()
        }
        UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => UnrankedMemRefType::new(ctx, reader.ty::<Type>()?, attr).into(),
        VECTOR | SCALABLE_VECTOR => {
            let scalable = if code == VECTOR { Vec::new() } else { reader.list(|reader| Ok(reader.byte()? != 0))? };
            VectorType::new(ctx, &shape(reader)?, reader.ty::<Type>()?, &scalable).into()
        }
        _ => return Err(reader.error(format_args!("{code} is not the code of a builtin type"))),
    };
    validate_type(ctx, ty).map_err(|message| reader.error(message))?;
    Ok(ty)
}
