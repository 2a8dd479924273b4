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

pub(super) fn write(attr: Attribute, w: &mut Writer<'_>) -> bool {
    let ctx = w.ctx();
    match *attr.data(ctx) {
        AttrData::Unit => w.varint(UNIT),
        AttrData::Integer { ty, bits } => write_number(w, INTEGER, ty, &[bits]),
        AttrData::WideInteger { ty, ref words } => write_number(w, INTEGER, ty, words),
        AttrData::Float { ty, bits } => write_number(w, FLOAT, ty.into(), &bits[..1 + usize::from(bits[1] != 0)]),
        AttrData::String(ref text) => {
            w.varint(STRING);
            w.string(text.as_bytes());
        }
        AttrData::UnusualString(ref string) => {
            w.varint(if string.ty.is_some() { TYPED_STRING } else { STRING });
            w.string(&string.bytes);
            if let Some(ty) = string.ty {
                w.ty(ty);
            }
        }
        AttrData::Type(ty) => {
            w.varint(TYPE);
            w.ty(ty);
        }
        AttrData::Array(ref elements) => {
            w.varint(ARRAY);
            w.list(elements, Writer::attribute);
        }
        AttrData::Dictionary(ref entries) => {
            w.varint(DICTIONARY);
            w.list(entries, |w, entry| {
                w.attribute(entry.name);
                w.attribute(entry.value);
            });
        }
        AttrData::SymbolRef { root, ref nested } if nested.is_empty() => {
            write_parts(w, FLAT_SYMBOL_REF, &[root.into()])
        }
        AttrData::SymbolRef { root, ref nested } => {
            write_parts(w, SYMBOL_REF, &[root.into()]);
            w.list(nested, Writer::attribute);
        }
        AttrData::DenseArray { element, ref data } => {
            w.varint(DENSE_ARRAY);
            w.ty(element);
            w.varint(DenseArrayAttr::wrap(attr).element_count(ctx) as u64);
            w.blob(data);
        }
        AttrData::DenseElements { ty, ref data, .. } => {
            w.varint(DENSE_ELEMENTS);
            w.ty(ty);
            w.blob(data);
        }
        AttrData::DenseStrings { ty, ref strings } => {
            w.varint(DENSE_STRINGS);
            w.ty(ty);
            w.varint((strings.len() == 1).into());
            for string in strings {
                w.string(string);
            }
        }
        AttrData::DenseResource { ty, resource } => {
            w.varint(DENSE_RESOURCE);
            w.ty(ty);
            w.resource(resource);
        }
        AttrData::Sparse { ty, indices, values } => {
            w.varint(SPARSE);
            w.ty(ty);
            w.attribute(indices);
            w.attribute(values);
        }
        AttrData::Distinct { referenced, .. } => write_parts(w, DISTINCT, &[referenced]),
        AttrData::UnknownLoc => w.varint(UNKNOWN_LOC),
        AttrData::FileLoc(range) => write_file_range(w, range),
        AttrData::NameLoc { name, child } => write_parts(w, NAME_LOC, &[name.into(), child.into()]),
        AttrData::CallSiteLoc { callee, caller } => write_parts(w, CALL_SITE_LOC, &[callee.into(), caller.into()]),
        AttrData::FusedLoc { ref locations, metadata } => {
            w.varint(if metadata.is_some() { FUSED_LOC_WITH_METADATA } else { FUSED_LOC });
            w.list(locations, Writer::attribute);
            if let Some(metadata) = metadata {
                w.attribute(metadata);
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

fn write_parts(w: &mut Writer<'_>, code: u64, parts: &[Attribute]) {
    w.varint(code);
    for &part in parts {
        w.attribute(part);
    }
}

fn write_number(w: &mut Writer<'_>, code: u64, ty: Type, words: &[u64]) {
    w.varint(code);
    w.ty(ty);
    match ty.bit_width(w.ctx()) {
        Some(0..=8) => w.byte(words[0] as u8),
        Some(9..=64) => w.signed_varint(words[0] as i64),
        _ => w.list(words, |w, word| w.signed_varint(word as i64)),
    }
}

fn read_words(r: &mut Reader<'_>, width: u32) -> Result<Vec<u64>> {
    match width {
        0..=8 => Ok(vec![r.byte()?.into()]),
        9..=64 => Ok(vec![r.signed_varint()? as u64]),
        _ => r.list(|r| Ok(r.signed_varint()? as u64)),
    }
}

fn write_file_range(w: &mut Writer<'_>, range: FileRange) {
    let FileRange { file, line, column, end_line, end_column, given } = range;
    if given == 2 {
        write_parts(w, FILE_LOC, &[file.into()]);
        w.varint(line.into());
        w.varint(column.into());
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
    write_parts(w, FILE_RANGE_LOC, &[file.into()]);
    w.list(numbers, |w, number| w.varint(number.into()));
}

pub(super) fn read(r: &mut Reader<'_>) -> Result<Attribute> {
    let ctx = r.ctx();
    let code = r.varint()?;
    match code {
        UNIT => Ok(UnitAttr::get(ctx, ()).into()),
        TYPE => Ok(TypeAttr::get(ctx, r.ty()?).into()),
        ARRAY => Ok(ArrayAttr::get(ctx, &r.list(Reader::attribute)?).into()),
        DISTINCT => Ok(DistinctAttr::new(ctx, r.attribute()?).into()),
        DICTIONARY => read_dictionary(r).map(Into::into),
        INTEGER | FLOAT => read_number(r, code),
        STRING | TYPED_STRING | FLAT_SYMBOL_REF | SYMBOL_REF => read_name(r, code),
        DENSE_ARRAY => read_dense_array(r).map(Into::into),
        DENSE_RESOURCE | DENSE_ELEMENTS | DENSE_STRINGS | SPARSE => read_elements(r, code),
        _ => read_location(r, code).map(Into::into),
    }
}

fn read_dictionary(r: &mut Reader<'_>) -> Result<DictionaryAttr> {
    let entries = r.list(|r| Ok(NamedAttribute { name: r.attribute()?, value: r.attribute()? }))?;
    let dictionary = DictionaryAttr::get(r.ctx(), &entries);
    if dictionary.value(r.ctx()).len() < entries.len() {
        return Err(r.error("a dictionary has the same key twice"));
    }
    if entries.iter().any(|entry| entry.name.bytes(r.ctx()).is_empty()) {
        return Err(r.error("a dictionary has an empty key"));
    }
    Ok(dictionary)
}

fn read_number(r: &mut Reader<'_>, code: u64) -> Result<Attribute> {
    let ctx = r.ctx();
    let ty = r.ty::<Type>()?;
    match (code, ty.cast::<FloatType>(ctx), ty.bit_width(ctx)) {
        (INTEGER, None, Some(width)) => Ok(IntegerAttr::from_words(ctx, ty, &read_words(r, width)?).into()),
        (FLOAT, Some(ty), Some(width)) => {
            let bits = read_words(r, width)?.iter().take(2).rev().fold(0, |bits, &word| bits << 64 | u128::from(word));
            Ok(FloatAttr::from_bits(ctx, ty, bits).into())
        }
        _ => Err(r.error("a number has a type of another kind")),
    }
}

fn read_name(r: &mut Reader<'_>, code: u64) -> Result<Attribute> {
    let ctx = r.ctx();
    Ok(match code {
        STRING => StringAttr::from_bytes(ctx, r.string()?, None).into(),
        TYPED_STRING => StringAttr::from_bytes(ctx, r.string()?, Some(r.ty()?)).into(),
        FLAT_SYMBOL_REF => FlatSymbolRefAttr::new(ctx, r.attribute()?).into(),
        _ => SymbolRefAttr::new(ctx, r.attribute()?, &r.list(Reader::attribute)?).into(),
    })
}

fn read_dense_array(r: &mut Reader<'_>) -> Result<DenseArrayAttr> {
    let element = r.ty::<Type>()?;
    let count = r.varint::<usize>()?;
    let array =
        DenseArrayAttr::from_raw(r.ctx(), element, r.blob()?).filter(|array| array.element_count(r.ctx()) == count);
    array.ok_or_else(|| r.error("the data of a dense array do not fit its type and size"))
}

fn read_elements(r: &mut Reader<'_>, code: u64) -> Result<Attribute> {
    let ctx = r.ctx();
    let ty = r.ty::<ShapedType>()?;
    let dense = match code {
        DENSE_RESOURCE => return Ok(DenseResourceElementsAttr::new(ctx, ty, r.resource()?).into()),
        SPARSE => {
            let sparse = SparseElementsAttr::new(ctx, ty, r.attribute()?, r.attribute()?);
            validate_sparse(ctx, sparse).map_err(|message| r.error(message))?;
            return Ok(sparse.into());
        }
        DENSE_ELEMENTS => DenseElementsAttr::from_raw(ctx, ty, r.blob()?),
        _ => {
            let is_splat = r.varint::<u64>()? != 0;
            let count = r.input.check_count(if is_splat { 1 } else { ty.element_count(ctx).unwrap_or(0) })?;
            DenseElementsAttr::from_strings(ctx, ty, &(0..count).map(|_| r.string()).collect::<Result<Vec<_>>>()?)
        }
    };
    dense.map(Into::into).ok_or_else(|| r.error("the data of dense elements do not fit their type"))
}

fn read_location(r: &mut Reader<'_>, code: u64) -> Result<Location> {
    let ctx = r.ctx();
    Ok(match code {
        UNKNOWN_LOC => Location::unknown(ctx),
        FILE_LOC => Location::file_line_column(ctx, r.attribute()?, r.varint()?, r.varint()?),
        FILE_RANGE_LOC => match (r.attribute()?, r.list(Reader::varint)?) {
            (file, numbers) if numbers.len() <= 4 => Location::file_numbers(ctx, file, &numbers),
            _ => return Err(r.error("a range in a file has more than four numbers")),
        },
        NAME_LOC => Location::named(ctx, r.attribute()?, r.attribute()?),
        CALL_SITE_LOC => Location::call_site(ctx, r.attribute()?, r.attribute()?),
        FUSED_LOC => Location::fused(ctx, &r.list(Reader::attribute)?, None),
        FUSED_LOC_WITH_METADATA => Location::fused(ctx, &r.list(Reader::attribute)?, Some(r.attribute()?)),
        _ => return Err(r.error(format_args!("{code} is not the code of a builtin attribute"))),
    })
}
