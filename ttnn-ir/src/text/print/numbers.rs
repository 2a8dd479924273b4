//! Numbers, alone and as the elements of constants.

use num_bigint::{BigInt, BigUint};

use super::printer::Printer;
use crate::builtin::elements::storage_bits;
use crate::builtin::storage::{AttrData, TypeData};
use crate::builtin::{DenseElementsAttr, DenseIntElementsAttr, Signedness};
use crate::text::{MAX_DECIMAL_DIGITS, float};
use crate::{AttrHandle, Attribute, Type};

/// A constant with more elements prints as its bytes.
const MOST_LISTED: u64 = 100;

impl Printer<'_> {
    /// Prints the number of type `ty` whose little-endian bytes are `bytes`. Those left out are zero.
    pub(super) fn number(&mut self, ty: Type, bytes: &[u8]) {
        let low = bytes.iter().take(16).rfold(0, |value, &byte| value << 8 | u128::from(byte));
        let (width, signed) = match *ty.data(self.ctx) {
            TypeData::Float(kind) => {
                float::spell(&mut self.out, kind, low & (u128::MAX >> (128 - kind.width())));
                return;
            }
            TypeData::Integer { width, signedness } => (width, signedness != Signedness::Unsigned),
            _ => (64, true),
        };
        match width {
            0 => self.write("0"),
            1..=64 if signed => self.integer((low << (128 - width)) as i128 >> (128 - width)),
            1..=64 => self.integer((low & ((1 << width) - 1)) as u64),
            _ => self.wide_integer(BigUint::from_bytes_le(bytes), width.into(), signed),
        }
    }

    fn wide_integer(&mut self, mut bits: BigUint, width: u64, signed: bool) {
        // Storage is in whole bytes, and raw data may have anything in the rest of the last one.
        for padding in width..bits.bits() {
            bits.set_bit(padding, false);
        }
        let value =
            if signed && bits.bit(width - 1) { BigInt::from(bits) - (BigInt::from(1) << width) } else { bits.into() };
        if value.bits() as f64 * std::f64::consts::LOG10_2 < MAX_DECIMAL_DIGITS as f64 {
            write!(self, "{value}");
        } else {
            write!(self, "{value:#X}");
        }
    }

    /// Unlike an attribute, an element of any one-bit type is `true` or `false`.
    fn element(&mut self, ty: Type, bytes: &[u8]) {
        match *ty.data(self.ctx) {
            TypeData::Integer { width: 1, .. } => self.write(if bytes[0] & 1 == 1 { "true" } else { "false" }),
            TypeData::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.write("(");
                self.element(part, real);
                self.write(",");
                self.element(part, imaginary);
                self.write(")");
            }
            _ => self.number(ty, bytes),
        }
    }

    pub(super) fn dense_array(&mut self, element: Type, data: &[u8]) {
        self.ty(element);
        if !data.is_empty()
            && let Some(width) = element.bit_width(self.ctx)
        {
            self.write(": ");
            self.separated(data.chunks(width.div_ceil(8) as usize), |printer, bytes| printer.element(element, bytes));
        }
    }

    pub(super) fn sparse_elements(&mut self, indices: DenseIntElementsAttr, values: DenseElementsAttr) {
        if indices.ty(self.ctx).element_count(self.ctx) != Some(0) {
            self.dense_elements(indices.into(), false);
            self.write(", ");
            self.dense_elements(values.into(), true);
        }
    }

    /// Prints what stands between the brackets of `dense<...>`.
    pub(super) fn dense_elements(&mut self, attr: Attribute, allow_hex: bool) {
        if self.survey.is_some() {
            return;
        }
        let ctx = self.ctx;
        let dense = DenseElementsAttr::wrap(attr);
        let ty = dense.ty(ctx);
        let data = dense.raw(ctx);
        let element = ty.element_type(ctx);
        let count = ty.element_count(ctx).unwrap_or(0);
        let strings = if let AttrData::DenseStrings { strings, .. } = attr.data(ctx) { Some(strings) } else { None };
        let bits = storage_bits(ctx, element).unwrap_or(0);
        let print = |printer: &mut Self, index: usize| match strings {
            Some(strings) => printer.string(&strings[index]),
            None if bits == 1 => printer.element(element, &[data[index / 8] >> (index % 8)]),
            None => printer.element(element, &data[index * (bits / 8)..][..bits / 8]),
        };
        // Elements of no bits are all alike, however many there are.
        if dense.is_splat(ctx) || (strings.is_none() && bits == 0 && count > 0) {
            print(self, 0);
        } else if allow_hex && strings.is_none() && count > MOST_LISTED {
            self.hex_string(&[data]);
        } else {
            self.nested_lists(dense.shape(ctx), count as usize, print);
        }
    }

    fn nested_lists(&mut self, shape: &[i64], count: usize, print: impl Fn(&mut Self, usize)) {
        // How many lists begin at `index`, which is also how many end just before it.
        let boundaries = |index: usize| {
            let lengths = shape.iter().rev().scan(1, |length, &size| {
                *length *= size as usize;
                Some(*length)
            });
            lengths.take_while(|&length| index.is_multiple_of(length)).count()
        };
        self.separated(0..count, |printer, index| {
            printer.out.extend(std::iter::repeat_n('[', boundaries(index)));
            print(printer, index);
            printer.out.extend(std::iter::repeat_n(']', boundaries(index + 1)));
        });
    }

    /// Prints the bytes of all `parts` as one `"0x..."`.
    pub(super) fn hex_string(&mut self, parts: &[&[u8]]) {
        self.write("\"0x");
        for chunk in parts.iter().flat_map(|part| part.chunks(1 << 16)) {
            self.write(&const_hex::encode_upper(chunk));
        }
        self.write("\"");
    }
}
