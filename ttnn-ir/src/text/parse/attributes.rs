//! Builtin attributes, other than numbers and constant tensors.

use super::memo::through_brace;
use super::parser::{Parser, Result};
use crate::builtin::{
    ArrayAttr, BoolAttr, DYNAMIC, DictionaryAttr, DistinctAttr, FlatSymbolRefAttr, NamedAttribute, StridedLayoutAttr,
    StringAttr, SymbolRefAttr, TypeAttr, UnitAttr,
};
use crate::{AttrHandle, Attribute, Type};

/// Reads one kind of attribute, given its type if that is known.
type AttributeParser<'a> = fn(&mut Parser<'a>, Option<Type>) -> Result<Attribute>;

impl<'a> Parser<'a> {
    /// Any attribute.
    pub fn attribute(&mut self) -> Result<Attribute> {
        let attr = self.optional_attribute(None)?;
        self.required(attr, "attribute value")
    }

    /// An attribute whose type is known, so that `: ty` is not written after it.
    pub fn attribute_of_type(&mut self, ty: impl Into<Type>) -> Result<Attribute> {
        let attr = self.optional_attribute(Some(ty.into()))?;
        self.required(attr, "attribute value")
    }

    /// An attribute, if one is next. With `ty`, it is read as by [`attribute_of_type`](Self::attribute_of_type).
    pub fn optional_attribute(&mut self, ty: Option<Type>) -> Result<Option<Attribute>> {
        let Some(parse) = self.attribute_parser() else {
            return Ok(self.optional_type()?.map(|ty| TypeAttr::get(self.ctx(), ty).into()));
        };
        self.descend()?;
        let attr = parse(self, ty)?;
        self.ascend();
        Ok(Some(attr))
    }

    /// Whether an attribute is next.
    pub fn at_attribute(&self) -> bool {
        self.attribute_parser().is_some() || self.at_type()
    }

    /// Picks a function and does not call it, which keeps the stack frames of nested attributes small.
    fn attribute_parser(&self) -> Option<AttributeParser<'a>> {
        Some(match self.peek()? {
            b'#' => Self::dialect_attribute,
            b'0'..=b'9' => Self::number_attribute,
            b'-' if self.at("-") => Self::number_attribute,
            b'"' => Self::string_attribute,
            b'@' => |parser, _| parser.symbol_reference(),
            b'[' => |parser, _| parser.array(),
            b'{' => |parser, _| parser.dictionary().map(Into::into),
            _ => match self.peek_keyword()? {
                "true" | "false" => {
                    |parser, _| parser.keyword().map(|word| BoolAttr::get(parser.ctx(), word == "true").into())
                }
                "unit" => |parser, _| parser.keyword().map(|_| UnitAttr::get(parser.ctx(), ()).into()),
                "array" => |parser, _| parser.dense_array(),
                "dense" => Self::dense_elements,
                "dense_resource" => Self::resource_elements,
                "sparse" => Self::sparse_elements,
                "affine_map" => |parser, _| parser.affine_map_attribute(),
                "affine_set" => |parser, _| parser.integer_set_attribute(),
                "strided" => |parser, _| parser.strided_layout(),
                "distinct" => Self::distinct,
                "loc" => |parser, _| parser.location().map(Into::into),
                _ => return None,
            },
        })
    }

    /// The type that is known already, or else the one after a colon.
    pub(super) fn trailing_type(&mut self, known: Option<Type>) -> Result<Option<Type>> {
        if known.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(known) }
    }

    fn string_attribute(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let bytes = self.string_bytes()?;
        let ty = self.trailing_type(ty)?;
        Ok(StringAttr::from_bytes(self.ctx(), &bytes, ty).into())
    }

    fn symbol_reference(&mut self) -> Result<Attribute> {
        let root = self.symbol_name()?;
        let mut nested = Vec::new();
        while self.eat("::") {
            let name = self.symbol_name()?;
            nested.push(FlatSymbolRefAttr::new(self.ctx(), name));
        }
        Ok(SymbolRefAttr::new(self.ctx(), root, &nested).into())
    }

    fn array(&mut self) -> Result<Attribute> {
        let elements = self.delimited("[", "]", Self::attribute)?;
        Ok(ArrayAttr::get(self.ctx(), &elements).into())
    }

    /// The dictionary that an op or an argument may have.
    #[inline]
    pub(in crate::text) fn optional_dictionary(&mut self) -> Result<Option<DictionaryAttr>> {
        if self.at("{") { self.repeated_dictionary().map(Some) } else { Ok(None) }
    }

    fn repeated_dictionary(&mut self) -> Result<DictionaryAttr> {
        let dictionary = self.memoized(|parser| &mut parser.attributes.spellings, through_brace, Self::attribute)?;
        Ok(DictionaryAttr::wrap(dictionary))
    }

    pub(super) fn dictionary(&mut self) -> Result<DictionaryAttr> {
        let mut placed = self.delimited("{", "}", |parser| Ok((parser.position(), parser.named_attribute()?)))?;
        let ctx = self.ctx();
        placed.sort_by_key(|(_, entry)| entry.name.bytes(ctx));
        if let Some([_, (position, entry)]) = placed.array_windows().find(|[a, b]| a.1.name == b.1.name) {
            let message = format!("duplicate key '{}' in dictionary attribute", entry.name.value(ctx));
            return Err(self.error_at(*position, message));
        }
        let entries: Vec<_> = placed.into_iter().map(|(_, entry)| entry).collect();
        Ok(DictionaryAttr::get(ctx, &entries))
    }

    fn named_attribute(&mut self) -> Result<NamedAttribute> {
        if self.cursor.rest().starts_with(b"\"\"") {
            return Err(self.error("expected valid attribute name: it cannot be empty"));
        }
        let name = self.name("attribute name")?;
        let value = if self.eat("=") { self.attribute()? } else { UnitAttr::get(self.ctx(), ()).into() };
        Ok(NamedAttribute { name, value })
    }

    fn strided_layout(&mut self) -> Result<Attribute> {
        let number = |parser: &mut Self| if parser.eat("?") { Ok(DYNAMIC) } else { parser.integer() };
        self.expect("strided")?;
        self.expect("<")?;
        let strides = self.delimited("[", "]", number)?;
        let mut offset = 0;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = number(self)?;
        }
        self.expect(">")?;
        Ok(StridedLayoutAttr::new(self.ctx(), offset, &strides).into())
    }

    fn distinct(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let start = self.position();
        self.expect("distinct")?;
        self.expect("[")?;
        let id = self.integer()?;
        self.expect("]")?;
        self.expect("<")?;
        let referenced = self.optional_attribute(ty)?.unwrap_or_else(|| UnitAttr::get(self.ctx(), ()).into());
        self.expect(">")?;
        let attr = self.distinct.get(&id).copied().unwrap_or_else(|| DistinctAttr::new(self.ctx(), referenced));
        self.distinct.insert(id, attr);
        if attr.referenced(self.ctx()) != referenced {
            return Err(self.error_at(start, format!("distinct[{id}] does not match its previous definition")));
        }
        Ok(attr.into())
    }
}
