//! Builtin types.

use smallvec::SmallVec;

use super::memo::through_angles;
use super::parser::{Parser, Result};
use crate::builtin::validate::validate_type;
use crate::builtin::{
    AffineMapAttr, ComplexType, FloatKind, FloatType, FunctionType, IndexType, IntegerType, MemRefType, NoneType,
    RankedTensorType, Signedness, StridedLayoutAttr, TupleType, UnrankedMemRefType, UnrankedTensorType, VectorType,
};
use crate::{Attribute, Context, Type};

const CONTAINERS: [&str; 5] = ["tensor", "memref", "vector", "tuple", "complex"];

type Shape = SmallVec<[i64; 6]>;

impl Parser<'_> {
    /// Any type.
    pub fn ty(&mut self) -> Result<Type> {
        let ty = self.optional_type()?;
        self.required(ty, "a type")
    }

    /// A type, if one is next.
    pub fn optional_type(&mut self) -> Result<Option<Type>> {
        self.descend()?;
        let start = self.position();
        let ty = match self.peek_keyword() {
            Some(keyword) if CONTAINERS.contains(&keyword) => {
                self.memoized(|parser| &mut parser.types.spellings, through_angles, Self::container_type)?
            }
            Some(keyword) => match scalar_type(self.ctx(), keyword) {
                Some(ty) => {
                    self.cursor.skip(keyword.len());
                    validate_type(self.ctx(), ty).map_err(|message| self.error_at(start, message))?;
                    ty
                }
                None => return Ok(self.no_type()),
            },
            None if self.at("!") => self.dialect_type()?,
            None if self.at("(") => self.function_type()?.into(),
            None => return Ok(self.no_type()),
        };
        self.ascend();
        Ok(Some(ty))
    }

    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        let is_type = |keyword| CONTAINERS.contains(&keyword) || scalar_type(self.ctx(), keyword).is_some();
        self.at("!") || self.at("(") || self.peek_keyword().is_some_and(is_type)
    }

    fn no_type(&mut self) -> Option<Type> {
        self.ascend();
        None
    }

    /// One or more types, with commas between them.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        self.separated(Self::ty)
    }

    /// `(i32, f32) -> i1`
    pub fn function_type(&mut self) -> Result<FunctionType> {
        if !self.at("(") {
            let start = self.position();
            let ty = self.ty()?;
            return ty
                .cast(self.ctx())
                .ok_or_else(|| self.error_at(start, "expected function type, such as '(i32) -> i32'"));
        }
        let inputs = self.delimited("(", ")", Self::ty)?;
        let results = self.arrow_types()?;
        Ok(FunctionType::new(self.ctx(), &inputs, &results))
    }

    fn container_type(&mut self) -> Result<Type> {
        let start = self.position();
        let keyword = self.keyword()?;
        self.expect("<")?;
        let ty = match keyword {
            "tensor" => self.tensor_body(),
            "memref" => self.memref_body(),
            "vector" => self.vector_body(),
            "complex" => self.ty().map(|part| ComplexType::new(self.ctx(), part).into()),
            _ if self.at(">") => Ok(TupleType::new(self.ctx(), &[]).into()),
            _ => self.types().map(|members| TupleType::new(self.ctx(), &members).into()),
        }?;
        self.expect(">")?;
        validate_type(self.ctx(), ty).map_err(|message| self.error_at(start, message))?;
        Ok(ty)
    }

    fn expect_times(&mut self) -> Result<()> {
        if self.eat_times() { Ok(()) } else { Err(self.expected("'x' in dimension list")) }
    }

    /// `2x?x`, or `None` for `*x`.
    fn shape(&mut self) -> Result<Option<Shape>> {
        if self.eat("*") {
            self.expect_times()?;
            return Ok(None);
        }
        let mut shape = Shape::new();
        while let Some(size) = self.optional_dimension()? {
            shape.push(size);
            self.expect_times()?;
        }
        Ok(Some(shape))
    }

    fn tensor_body(&mut self) -> Result<Type> {
        let shape = self.shape()?;
        let element = self.ty()?;
        let encoding = if self.eat(",") { self.optional_attribute(None)? } else { None };
        match shape {
            Some(shape) => Ok(RankedTensorType::new(self.ctx(), &shape, element, encoding).into()),
            None if encoding.is_some() => Err(self.error("cannot apply encoding to unranked tensor")),
            None => Ok(UnrankedTensorType::new(self.ctx(), element).into()),
        }
    }

    fn memref_body(&mut self) -> Result<Type> {
        let shape = self.shape()?;
        let element = self.ty()?;
        let mut layout = None;
        let mut memory_space = None;
        while self.eat(",") {
            let start = self.position();
            let attr = self.attribute()?;
            let is_layout = is_layout(self.ctx(), attr);
            if memory_space.is_some() && is_layout {
                return Err(self.error_at(start, "expected memory space to be last in memref type"));
            } else if is_layout && shape.is_none() {
                return Err(self.error_at(start, "cannot have affine map for unranked memref type"));
            } else if is_layout {
                layout = Some(attr);
            } else if let Some(first) = memory_space.replace(attr) {
                // A dialect's attribute does not say that it is a layout, but one that a memory space follows must be.
                if shape.is_none() || layout.replace(first).is_some() {
                    return Err(self.error_at(start, "multiple memory spaces specified in memref type"));
                }
            }
        }
        Ok(match shape {
            Some(shape) => MemRefType::new(self.ctx(), &shape, element, layout, memory_space).into(),
            None => UnrankedMemRefType::new(self.ctx(), element, memory_space).into(),
        })
    }

    fn vector_body(&mut self) -> Result<Type> {
        let mut shape = Vec::new();
        let mut scalable = Vec::new();
        while self.at_digit() || self.at("[") {
            let bracketed = self.eat("[");
            let size = self.optional_dimension()?;
            shape.push(self.required(size, "a size")?);
            scalable.push(bracketed);
            if bracketed {
                self.expect("]")?;
            }
            self.expect_times()?;
        }
        let element = self.ty()?;
        Ok(VectorType::new(self.ctx(), &shape, element, &scalable).into())
    }
}

fn is_layout(ctx: &Context, attr: Attribute) -> bool {
    attr.is::<AffineMapAttr>(ctx) || attr.is::<StridedLayoutAttr>(ctx)
}

fn scalar_type(ctx: &Context, keyword: &str) -> Option<Type> {
    let (signedness, digits) = match keyword.as_bytes() {
        b"index" => return Some(IndexType::new(ctx).into()),
        b"none" => return Some(NoneType::new(ctx).into()),
        [b'i', _, ..] => (Signedness::Signless, &keyword[1..]),
        [b's', b'i', _, ..] => (Signedness::Signed, &keyword[2..]),
        [b'u', b'i', _, ..] => (Signedness::Unsigned, &keyword[2..]),
        _ => return Some(FloatType::new(ctx, *FloatKind::ALL.iter().rfind(|kind| kind.name() == keyword)?).into()),
    };
    let width = digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().unwrap_or(u32::MAX))?;
    Some(IntegerType::new(ctx, width, signedness).into())
}
