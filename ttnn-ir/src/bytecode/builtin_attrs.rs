//! The encoding of builtin attributes and locations. Affine maps, sets and strided layouts are stored as text.

use super::wire::{Input, Result};
use super::{Reader, Writer};
use crate::builtin::storage::{AttrData, FileRange};
use crate::builtin::validate::validate_sparse;
use crate::builtin::{
    ArrayAttr, DenseArrayAttr, DenseElementsAttr, DenseResourceElementsAttr, DictionaryAttr, DistinctAttr,
    FlatSymbolRefAttr, FloatAttr, FloatType, IntegerAttr, NamedAttribute, ShapedType, SparseElementsAttr, StringAttr,
    SymbolRefAttr, TypeAttr, UnitAttr,
};
use crate::{AttrHandle, Attribute, Location, Type};

const ARRAY: u64 = 0;
const DICTIONARY: u64 = 1;
const STRING: u64 = 2;
const TYPED_STRING: u64 = 3;
const FLAT_SYMBOL_REF: u64 = 4;
const SYMBOL_REF: u64 = 5;
const TYPE: u64 = 6;
const UNIT: u64 = 7;
const INTEGER: u64 = 8;
const FLOAT: u64 = 9;
const CALL_SITE_LOC: u64 = 10;
const FILE_LOC: u64 = 11;
const FUSED_LOC: u64 = 12;
const FUSED_LOC_WITH_METADATA: u64 = 13;
const NAME_LOC: u64 = 14;
const UNKNOWN_LOC: u64 = 15;
const DENSE_RESOURCE: u64 = 16;
const DENSE_ARRAY: u64 = 17;
const DENSE_ELEMENTS: u64 = 18;
const DENSE_STRINGS: u64 = 19;
const SPARSE: u64 = 20;
const DISTINCT: u64 = 21;
const FILE_RANGE_LOC: u64 = 22;

/// The numbers of the two parts of an entry, if it is a name or a call site. Such links make chains of any length,
/// which are read without recursion.
pub(super) fn link_parts(mut entry: Input<'_>) -> Option<[u64; 2]> {
    match entry.varint() {
        Ok(NAME_LOC | CALL_SITE_LOC) => Some([entry.varint().ok()?, entry.varint().ok()?]),
        _ => None,
    }
}

pub(super) fn write(attr: Attribute, writer: &mut Writer<'_>) -> bool {
    let ctx = writer.ctx();
    match *attr.data(ctx) {
        AttrData::Unit => writer.varint(UNIT),
        AttrData::Integer { ty, bits } => write_number(writer, INTEGER, ty, &[bits]),
        AttrData::WideInteger { ty, ref words } => write_number(writer, INTEGER, ty, words),
        AttrData::Float { ty, bits } => write_number(writer, FLOAT, ty.into(), &bits[..1 + usize::from(bits[1] != 0)]),
        AttrData::String(ref text) => {
            writer.varint(STRING);
            writer.string(text.as_bytes());
        }
        AttrData::UnusualString(ref string) => {
            writer.varint(if string.ty.is_some() { TYPED_STRING } else { STRING });
            writer.string(&string.bytes);
            if let Some(ty) = string.ty {
                writer.ty(ty);
            }
        }
        AttrData::Type(ty) => {
            writer.varint(TYPE);
            writer.ty(ty);
        }
        AttrData::Array(ref elements) => {
            writer.varint(ARRAY);
            writer.list(elements, Writer::attribute);
        }
        AttrData::Dictionary(ref entries) => {
            writer.varint(DICTIONARY);
            writer.list(entries, |writer, entry| {
                writer.attribute(entry.name);
                writer.attribute(entry.value);
            });
        }
        AttrData::SymbolRef { root, ref nested } if nested.is_empty() => {
            write_parts(writer, FLAT_SYMBOL_REF, &[root.into()])
        }
        AttrData::SymbolRef { root, ref nested } => {
            write_parts(writer, SYMBOL_REF, &[root.into()]);
            writer.list(nested, Writer::attribute);
        }
        AttrData::DenseArray { element, ref data } => {
            writer.varint(DENSE_ARRAY);
            writer.ty(element);
            writer.varint(DenseArrayAttr::wrap(attr).element_count(ctx) as u64);
            writer.blob(data);
        }
        AttrData::DenseElements { ty, ref data, .. } => {
            writer.varint(DENSE_ELEMENTS);
            writer.ty(ty);
            writer.blob(data);
        }
        AttrData::DenseStrings { ty, ref strings } => {
            writer.varint(DENSE_STRINGS);
            writer.ty(ty);
            writer.varint((strings.len() == 1).into());
            for string in strings {
                writer.string(string);
            }
        }
        AttrData::DenseResource { ty, resource } => {
            writer.varint(DENSE_RESOURCE);
            writer.ty(ty);
            writer.resource(resource);
        }
        AttrData::Sparse { ty, indices, values } => {
            writer.varint(SPARSE);
            writer.ty(ty);
            writer.attribute(indices);
            writer.attribute(values);
        }
        AttrData::Distinct { referenced, .. } => write_parts(writer, DISTINCT, &[referenced]),
        AttrData::UnknownLoc => writer.varint(UNKNOWN_LOC),
        AttrData::FileLoc(range) => write_file_range(writer, range),
        AttrData::NameLoc { name, child } => write_parts(writer, NAME_LOC, &[name.into(), child.into()]),
        AttrData::CallSiteLoc { callee, caller } => write_parts(writer, CALL_SITE_LOC, &[callee.into(), caller.into()]),
        AttrData::FusedLoc { ref locations, metadata } => {
            writer.varint(if metadata.is_some() { FUSED_LOC_WITH_METADATA } else { FUSED_LOC });
            writer.list(locations, Writer::attribute);
            if let Some(metadata) = metadata {
                writer.attribute(metadata);
            }
        }
        AttrData::AffineMap(_)
        | AttrData::IntegerSet(_)
        | AttrData::StridedLayout { .. }
        | AttrData::Opaque { .. }
        | AttrData::Dialect(_) => return false,
    }
    true
}

fn write_parts(writer: &mut Writer<'_>, code: u64, parts: &[Attribute]) {
    writer.varint(code);
    for &part in parts {
        writer.attribute(part);
    }
}

fn write_number(writer: &mut Writer<'_>, code: u64, ty: Type, words: &[u64]) {
    writer.varint(code);
    writer.ty(ty);
    match ty.bit_width(writer.ctx()) {
        Some(0..=8) => writer.byte(words[0] as u8),
        Some(9..=64) => writer.signed_varint(words[0] as i64),
        _ => writer.list(words, |writer, word| writer.signed_varint(word as i64)),
    }
}

fn read_words(reader: &mut Reader<'_>, width: u32) -> Result<Vec<u64>> {
    match width {
        0..=8 => Ok(vec![reader.byte()?.into()]),
        9..=64 => Ok(vec![reader.signed_varint()? as u64]),
        _ => reader.list(|reader| Ok(reader.signed_varint()? as u64)),
    }
}

fn write_file_range(writer: &mut Writer<'_>, range: FileRange) {
    let FileRange { file, line, column, end_line, end_column, given } = range;
    if given == 2 {
        write_parts(writer, FILE_LOC, &[file.into()]);
        writer.varint(line.into());
        writer.varint(column.into());
        return;
    }
    // MLIR drops the end of a range that starts at column 0 of the same line.
    let numbers: &[u32] = match (line, column, end_column) {
        _ if line != end_line => &[line, column, end_line, end_column],
        (0, 0, 0) => &[],
        (_, 0, _) => &[line],
        _ if column == end_column => &[line, column],
        _ => &[line, column, end_column],
    };
    write_parts(writer, FILE_RANGE_LOC, &[file.into()]);
    writer.list(numbers, |writer, number| writer.varint(number.into()));
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Attribute> {
    let ctx = reader.ctx();
    let code = reader.varint()?;
    match code {
        UNIT => Ok(UnitAttr::get(ctx, ()).into()),
        TYPE => Ok(TypeAttr::get(ctx, reader.ty()?).into()),
        ARRAY => Ok(ArrayAttr::get(ctx, &reader.list(Reader::attribute)?).into()),
        DISTINCT => Ok(DistinctAttr::new(ctx, reader.attribute()?).into()),
        DICTIONARY => read_dictionary(reader).map(Into::into),
        INTEGER | FLOAT => read_number(reader, code),
        STRING | TYPED_STRING | FLAT_SYMBOL_REF | SYMBOL_REF => read_name(reader, code),
        DENSE_ARRAY => read_dense_array(reader).map(Into::into),
        DENSE_RESOURCE | DENSE_ELEMENTS | DENSE_STRINGS | SPARSE => read_elements(reader, code),
        _ => read_location(reader, code).map(Into::into),
    }
}

fn read_dictionary(reader: &mut Reader<'_>) -> Result<DictionaryAttr> {
    let entries = reader.list(|reader| Ok(NamedAttribute { name: reader.attribute()?, value: reader.attribute()? }))?;
    let dictionary = DictionaryAttr::get(reader.ctx(), &entries);
    if dictionary.value(reader.ctx()).len() < entries.len() {
        return Err(reader.error("a dictionary has the same key twice"));
    }
    if entries.iter().any(|entry| entry.name.bytes(reader.ctx()).is_empty()) {
        return Err(reader.error("a dictionary has an empty key"));
    }
    Ok(dictionary)
}

fn read_number(reader: &mut Reader<'_>, code: u64) -> Result<Attribute> {
    let ctx = reader.ctx();
    let ty = reader.ty::<Type>()?;
    match (code, ty.cast::<FloatType>(ctx), ty.bit_width(ctx)) {
        (INTEGER, None, Some(width)) => Ok(IntegerAttr::from_words(ctx, ty, &read_words(reader, width)?).into()),
        (FLOAT, Some(ty), Some(width)) => {
            let bits =
                read_words(reader, width)?.iter().take(2).rev().fold(0, |bits, &word| bits << 64 | u128::from(word));
            Ok(FloatAttr::from_bits(ctx, ty, bits).into())
        }
        _ => Err(reader.error("a number has a type of another kind")),
    }
}

fn read_name(reader: &mut Reader<'_>, code: u64) -> Result<Attribute> {
    let ctx = reader.ctx();
    Ok(match code {
        STRING => StringAttr::from_bytes(ctx, reader.string()?, None).into(),
        TYPED_STRING => StringAttr::from_bytes(ctx, reader.string()?, Some(reader.ty()?)).into(),
        FLAT_SYMBOL_REF => FlatSymbolRefAttr::new(ctx, reader.attribute()?).into(),
        _ => SymbolRefAttr::new(ctx, reader.attribute()?, &reader.list(Reader::attribute)?).into(),
    })
}

fn read_dense_array(reader: &mut Reader<'_>) -> Result<DenseArrayAttr> {
    let element = reader.ty::<Type>()?;
    let count = reader.varint::<usize>()?;
    let array = DenseArrayAttr::from_raw(reader.ctx(), element, reader.blob()?)
        .filter(|array| array.element_count(reader.ctx()) == count);
    array.ok_or_else(|| reader.error("the data of a dense array do not fit its type and size"))
}

fn read_elements(reader: &mut Reader<'_>, code: u64) -> Result<Attribute> {
    let ctx = reader.ctx();
    let ty = reader.ty::<ShapedType>()?;
    let dense = match code {
        DENSE_RESOURCE => return Ok(DenseResourceElementsAttr::new(ctx, ty, reader.resource()?).into()),
        SPARSE => {
            let sparse = SparseElementsAttr::new(ctx, ty, reader.attribute()?, reader.attribute()?);
            validate_sparse(ctx, sparse).map_err(|message| reader.error(message))?;
            return Ok(sparse.into());
        }
        DENSE_ELEMENTS => DenseElementsAttr::from_raw(ctx, ty, reader.blob()?),
        _ => {
            let is_splat = reader.varint::<u64>()? != 0;
            let count = reader.input.check_count(if is_splat { 1 } else { ty.element_count(ctx).unwrap_or(0) })?;
            DenseElementsAttr::from_strings(ctx, ty, &(0..count).map(|_| reader.string()).collect::<Result<Vec<_>>>()?)
        }
    };
    dense.map(Into::into).ok_or_else(|| reader.error("the data of dense elements do not fit their type"))
}

fn read_location(reader: &mut Reader<'_>, code: u64) -> Result<Location> {
    let ctx = reader.ctx();
    Ok(match code {
        UNKNOWN_LOC => Location::unknown(ctx),
        FILE_LOC => Location::file_line_column(ctx, reader.attribute()?, reader.varint()?, reader.varint()?),
        FILE_RANGE_LOC => match (reader.attribute()?, reader.list(Reader::varint)?) {
            (file, numbers) if numbers.len() <= 4 => Location::file_numbers(ctx, file, &numbers),
            _ => return Err(reader.error("a range in a file has more than four numbers")),
        },
        NAME_LOC => Location::named(ctx, reader.attribute()?, reader.attribute()?),
        CALL_SITE_LOC => Location::call_site(ctx, reader.attribute()?, reader.attribute()?),
        FUSED_LOC => Location::fused(ctx, &reader.list(Reader::attribute)?, None),
        FUSED_LOC_WITH_METADATA => Location::fused(ctx, &reader.list(Reader::attribute)?, Some(reader.attribute()?)),
        _ => return Err(reader.error(format_args!("{code} is not the code of a builtin attribute"))),
    })
}
