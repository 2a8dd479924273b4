//! Constant tensors and dense arrays.
//!
//! The type of a constant comes after its elements. They are skipped first and read again once it is known, so that
//! no list of tokens is ever kept.

use super::numbers::Words;
use super::parser::{Offset, Parser, Result};
use crate::builtin::dense_values::pack_bits;
use crate::builtin::storage::TypeData;
use crate::builtin::validate::validate_sparse;
use crate::builtin::{
    DenseArrayAttr, DenseElementsAttr, DenseIntElementsAttr, DenseResourceElementsAttr, IntegerType, RankedTensorType,
    ShapedType, SparseElementsAttr,
};
use crate::text::cursor::Cursor;
use crate::{AttrHandle, Attribute, Type};

/// Elements that were skipped.
struct Skipped<'a> {
    start: Cursor<'a>,
    /// How the brackets nest: empty for one element without any, and `None` where nothing was written.
    shape: Option<Vec<i64>>,
}

impl<'a> Parser<'a> {
    pub(super) fn dense_array(&mut self) -> Result<Attribute> {
        self.expect("array")?;
        self.expect("<")?;
        let start = self.position();
        let element = self.ty()?;
        let mut bytes = Vec::new();
        let array = |parser: &Self, bytes: &[u8]| {
            let message = "expected integer or float type whose bitwidth is 1 or a multiple of 8";
            DenseArrayAttr::from_raw(parser.ctx(), element, bytes).ok_or_else(|| parser.error_at(start, message))
        };
        if self.eat(":") {
            array(self, &[])?;
            self.separated(|parser| parser.scalar(element, &mut bytes))?;
        }
        self.expect(">")?;
        Ok(array(self, &bytes)?.into())
    }

    pub(super) fn dense_elements(&mut self, ty: Option<Type>) -> Result<Attribute> {
        self.expect("dense")?;
        self.expect("<")?;
        let elements = self.skip_elements()?;
        self.expect(">")?;
        let ty = self.static_type(ty)?;
        Ok(self.read_elements(&elements, ty)?.into())
    }

    pub(super) fn resource_elements(&mut self, ty: Option<Type>) -> Result<Attribute> {
        self.expect("dense_resource")?;
        self.expect("<")?;
        let resource = self.resource()?;
        self.expect(">")?;
        let ty = self.shaped_type(ty)?;
        Ok(DenseResourceElementsAttr::new(self.ctx(), ty, resource).into())
    }

    pub(super) fn sparse_elements(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let start = self.position();
        self.expect("sparse")?;
        self.expect("<")?;
        let indices = self.skip_elements()?;
        if indices.shape.is_some() {
            self.expect(",")?;
        }
        let values = self.skip_elements()?;
        self.expect(">")?;
        let ty = self.static_type(ty)?;

        let ctx = self.ctx();
        let rank = ty.shape(ctx).map_or(0, <[i64]>::len) as i64;
        let index_shape = match indices.shape.as_deref() {
            None => &[0, rank],
            Some([]) => &[1, rank],
            Some(shape) => shape,
        };
        let value_shape = values.shape.as_deref().filter(|shape| !shape.is_empty()).unwrap_or(&index_shape[..1]);
        let index_type = RankedTensorType::new(ctx, index_shape, IntegerType::signless(ctx, 64), None);
        let value_type = RankedTensorType::new(ctx, value_shape, ty.element_type(ctx), None);
        let indices = DenseIntElementsAttr::wrap(self.read_elements(&indices, index_type.into())?.into());
        let values = self.read_elements(&values, value_type.into())?;
        let sparse = SparseElementsAttr::new(self.ctx(), ty, indices, values);
        validate_sparse(self.ctx(), sparse).map_err(|message| self.error_at(start, message))?;
        Ok(sparse.into())
    }

    fn shaped_type(&mut self, known: Option<Type>) -> Result<ShapedType> {
        let start = self.position();
        let ty = self.trailing_type(known)?;
        let ty = self.required(ty, "':' and the type of the elements")?;
        ty.cast(self.ctx()).ok_or_else(|| self.error_at(start, "elements literal must be a shaped type"))
    }

    fn static_type(&mut self, known: Option<Type>) -> Result<ShapedType> {
        let start = self.position();
        let ty = self.shaped_type(known)?;
        match ty.element_count(self.ctx()).map(i64::try_from) {
            Some(Ok(_)) => Ok(ty),
            _ => Err(self.error_at(start, "elements literal type must have static shape, of fewer than 2^63 elements")),
        }
    }

    fn skip_elements(&mut self) -> Result<Skipped<'a>> {
        let start = self.cursor;
        let shape = if self.at(">") { None } else { Some(self.element_list(&mut Self::skip_element)?) };
        Ok(Skipped { start, shape })
    }

    fn skip_element(&mut self) -> Result<()> {
        let scalar = |parser: &mut Self| match parser.peek() {
            Some(b'"') => parser.string_bytes().map(drop),
            _ if parser.eat("true") || parser.eat("false") => Ok(()),
            _ => parser.literal().map(drop),
        };
        if self.at("(") { self.delimited("(", ")", scalar).map(drop) } else { scalar(self) }
    }

    /// Calls `element` for each element of nested lists, and returns their shape.
    fn element_list(&mut self, element: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<Vec<i64>> {
        if !self.at("[") {
            element(self)?;
            return Ok(Vec::new());
        }
        let mut shape = vec![0];
        self.descend()?;
        self.delimited("[", "]", |parser| {
            let start = parser.position();
            let inner = parser.element_list(element)?;
            if shape[0] == 0 {
                shape.extend(inner);
            } else if shape[1..] != inner {
                return Err(
                    parser.error_at(start, "tensor literal is invalid; ranks are not consistent between elements")
                );
            }
            shape[0] += 1;
            Ok(())
        })?;
        self.ascend();
        Ok(shape)
    }

    fn read_elements(&mut self, skipped: &Skipped<'a>, ty: ShapedType) -> Result<DenseElementsAttr> {
        let start = Offset(skipped.start.offset);
        let expected = ty.shape(self.ctx()).unwrap_or_default();
        if let Some(shape) = skipped.shape.as_deref().filter(|shape| !shape.is_empty() && *shape != expected) {
            let message = format!("inferred shape of elements literal ({shape:?}) does not match type ({expected:?})");
            return Err(self.error_at(start, message));
        }
        let resume = std::mem::replace(&mut self.cursor, skipped.start);
        let element = ty.element_type(self.ctx());
        let dense =
            if element.bit_width(self.ctx()).is_some() || matches!(element.data(self.ctx()), TypeData::Complex(_)) {
                let bytes = if skipped.shape.is_some() { self.number_elements(element)? } else { Vec::new() };
                DenseElementsAttr::from_raw(self.ctx(), ty, &bytes)
            } else {
                let mut strings = Vec::new();
                if skipped.shape.is_some() {
                    self.element_list(&mut |parser| parser.string_bytes().map(|string| strings.push(string)))?;
                }
                DenseElementsAttr::from_strings(self.ctx(), ty, &strings)
            };
        self.cursor = resume;
        let ty = Type::from(ty);
        dense.ok_or_else(|| self.error_at(start, format!("these elements do not fill '{}'", ty.display(self.ctx()))))
    }

    /// The raw storage of the elements.
    fn number_elements(&mut self, element: Type) -> Result<Vec<u8>> {
        if self.at("\"") {
            return self.hex_string();
        }
        let mut bytes = Vec::new();
        if let TypeData::Complex(part) = *element.data(self.ctx()) {
            self.element_list(&mut |parser| {
                parser.expect("(")?;
                parser.scalar(part, &mut bytes)?;
                parser.expect(",")?;
                parser.scalar(part, &mut bytes)?;
                parser.expect(")")
            })?;
            return Ok(bytes);
        }
        self.element_list(&mut |parser| parser.scalar(element, &mut bytes))?;
        Ok(if element.bit_width(self.ctx()) == Some(1) { pack_bits(&bytes) } else { bytes })
    }

    /// Appends one number of type `ty`, little-endian and in whole bytes.
    fn scalar(&mut self, ty: Type, bytes: &mut Vec<u8>) -> Result<()> {
        let width = ty.bit_width(self.ctx()).unwrap_or(0);
        let words = match self.peek_keyword() {
            Some("true" | "false") if width != 1 => {
                return Err(self.error("expected i1 type for 'true' or 'false' values"));
            }
            Some("true" | "false") => Words::from_slice(&[self.integer()?]),
            _ => self.literal().and_then(|literal| self.bits(literal, ty))?,
        };
        let padded = words.iter().flat_map(|word| word.to_le_bytes()).chain(std::iter::repeat(0));
        bytes.extend(padded.take(width.div_ceil(8) as usize));
        Ok(())
    }

    /// The bytes of `"0x..."`.
    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.position();
        let text = self.string_bytes()?;
        (text.strip_prefix(b"0x").and_then(|digits| const_hex::decode(digits).ok()))
            .ok_or_else(|| self.error_at(start, "expected string containing hex digits starting with `0x`"))
    }
}
