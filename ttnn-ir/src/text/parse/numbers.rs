//! Integers and floating-point numbers, as attributes and as elements.

use num_bigint::{BigInt, Sign};
use smallvec::{SmallVec, smallvec};

use super::parser::{Offset, Parser, Result};
use crate::builtin::storage::TypeData;
use crate::builtin::{FloatAttr, FloatKind, FloatType, IntegerAttr, IntegerType, Signedness};
use crate::text::cursor::Number;
use crate::text::{MAX_DECIMAL_DIGITS, float};
use crate::{Attribute, ErrorKind, Type};

/// The bits of a number, least significant word first. Words that are left out are zero.
pub(super) type Words = SmallVec<[u64; 2]>;

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    position: Offset,
    negative: bool,
    number: Number<'a>,
}

impl<'a> Parser<'a> {
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let position = self.position();
        let negative = self.eat("-");
        let number = self.cursor.number();
        Ok(Literal { position, negative, number: self.required(number, "a number")? })
    }

    /// A number with a decimal point, or the hexadecimal bits of an `f64`.
    pub fn float(&mut self) -> Result<f64> {
        let literal = self.literal()?;
        Ok(f64::from_bits(self.float_bits(literal, FloatKind::F64)? as u64))
    }

    pub(super) fn number_attribute(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let literal = self.literal()?;
        let ty = self.trailing_type(ty)?.unwrap_or_else(|| match literal.number {
            Number::Float(_) => FloatType::new(self.ctx(), FloatKind::F64).into(),
            Number::Decimal(_) | Number::Hex(_) => IntegerType::signless(self.ctx(), 64).into(),
        });
        if let Some(ty) = ty.cast::<FloatType>(self.ctx()) {
            let bits = self.float_bits(literal, ty.kind(self.ctx()))?;
            return Ok(FloatAttr::from_bits(self.ctx(), ty, bits).into());
        }
        let words = self.bits(literal, ty)?;
        Ok(IntegerAttr::from_words(self.ctx(), ty, &words).into())
    }

    /// The encoding of `literal` in the type `ty`.
    pub(super) fn bits(&mut self, literal: Literal<'_>, ty: Type) -> Result<Words> {
        let refuse =
            |parser: &Self, what| parser.error_at(literal.position, format!("{what} '{}'", ty.display(parser.ctx())));
        let (width, signedness) = match *ty.data(self.ctx()) {
            TypeData::Float(kind) => {
                return self.float_bits(literal, kind).map(|bits| smallvec![bits as u64, (bits >> 64) as u64]);
            }
            TypeData::Integer { width, signedness } => (width, signedness),
            TypeData::Index => (64, Signedness::Signed),
            _ => return Err(refuse(self, "a number is not valid for the type")),
        };
        let (digits, radix) = match literal.number {
            Number::Decimal(digits) if digits.len() > MAX_DECIMAL_DIGITS => {
                let message =
                    format!("a decimal number has at most {MAX_DECIMAL_DIGITS} digits; write it in hexadecimal");
                return Err(self.error_at(literal.position, message).with_kind(ErrorKind::Limit));
            }
            Number::Decimal(digits) => (digits, 10),
            Number::Hex(digits) => (digits, 16),
            Number::Float(_) => return Err(refuse(self, "a floating point value is not valid for the type")),
        };
        if literal.negative && signedness == Signedness::Unsigned {
            return Err(refuse(self, "a negative integer is not valid for the unsigned type"));
        }
        // A signless integer may be written as either a signed or an unsigned one.
        let value_bits = width.checked_sub(u32::from(literal.negative || signedness == Signedness::Signed));
        let words = if width <= 64 {
            narrow_bits(digits, radix, literal.negative, value_bits, width)
        } else {
            self.expand(u64::from(width / 8))?;
            wide_bits(digits, radix, literal.negative, value_bits, width)
        };
        words.ok_or_else(|| refuse(self, "integer constant out of range for the type"))
    }

    fn float_bits(&self, literal: Literal<'_>, kind: FloatKind) -> Result<u128> {
        let bits = match literal.number {
            Number::Float(text) => (text.parse().ok())
                .and_then(|value: f64| float::encode(kind, if literal.negative { -value } else { value }))
                .ok_or("this number cannot be represented in its type"),
            Number::Decimal(_) => {
                Err("unexpected decimal integer literal for a floating point value; add a trailing dot")
            }
            Number::Hex(_) if literal.negative => Err("hexadecimal float literal should not have a leading minus"),
            Number::Hex(digits) => (u128::from_str_radix(digits, 16).ok())
                .filter(|bits| 128 - bits.leading_zeros() <= kind.width())
                .map(|bits| kind.canonical(bits))
                .ok_or("hexadecimal float constant out of range for type"),
        };
        bits.map_err(|message| self.error_at(literal.position, message))
    }
}

/// A negative number fits when its magnitude less one does, so MLIR refuses `-0`.
fn narrow_bits(digits: &str, radix: u32, negative: bool, value_bits: Option<u32>, width: u32) -> Option<Words> {
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    let fits = u128::from(magnitude.checked_sub(negative.into())?) >> value_bits.or((!negative).then_some(0))? == 0;
    fits.then(|| smallvec![if negative { magnitude.wrapping_neg() & (u64::MAX >> (64 - width)) } else { magnitude }])
}

fn wide_bits(digits: &str, radix: u32, negative: bool, value_bits: Option<u32>, width: u32) -> Option<Words> {
    let magnitude = BigInt::parse_bytes(digits.as_bytes(), radix)?;
    let bounded = &magnitude - u8::from(negative);
    if bounded.sign() == Sign::Minus || bounded.bits() > value_bits?.into() {
        return None;
    }
    let encoded = if negative { (BigInt::from(1) << width) - magnitude } else { magnitude };
    Some(encoded.iter_u64_digits().collect())
}
