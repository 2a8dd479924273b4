//! Sets of the variants of an enum with the `flags` option.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Sub};

use super::{Enum, Numbered, Parameter, ParameterKind};
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, Diagnostic};

/// A set of the variants of `E`, an enum with the `flags` option: `Overflow::Nsw | Overflow::Nuw`.
///
/// It is empty by default, and displays as it is written in MLIR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags<E> {
    bits: i64,
    flags: PhantomData<E>,
}

impl<E: Enum> Flags<E> {
    /// No flags.
    pub const EMPTY: Self = Self::new(0);

    const fn new(bits: i64) -> Self {
        Self { bits, flags: PhantomData }
    }

    /// The set with these bits, unless one of them is no flag.
    pub fn from_bits(bits: u64) -> Option<Self> {
        E::INFO.is_valid(bits.cast_signed()).then(|| Self::new(bits.cast_signed()))
    }

    /// The discriminants of its flags, together.
    pub fn bits(self) -> u64 {
        self.bits.cast_unsigned()
    }

    /// Whether it has no flags.
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// Whether it has all of `flags`.
    pub fn contains(self, flags: impl Into<Self>) -> bool {
        flags.into().bits & !self.bits == 0
    }

    /// Whether it has any of `flags`.
    #[doc(alias = "bitEnumContainsAny")]
    pub fn intersects(self, flags: impl Into<Self>) -> bool {
        flags.into().bits & self.bits != 0
    }
}

impl<E: Enum> Default for Flags<E> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<E: Enum> From<E> for Flags<E> {
    fn from(flag: E) -> Self {
        const { assert!(E::INFO.separator.is_some(), "only an enum with the `flags` option makes `Flags`") };
        Self::new(flag.number())
    }
}

impl<E: Enum, T: Into<Self>> BitOr<T> for Flags<E> {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self::new(self.bits | other.into().bits)
    }
}

impl<E: Enum, T: Into<Self>> BitAnd<T> for Flags<E> {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        Self::new(self.bits & other.into().bits)
    }
}

impl<E: Enum, T: Into<Self>> BitXor<T> for Flags<E> {
    type Output = Self;

    fn bitxor(self, other: T) -> Self {
        Self::new(self.bits ^ other.into().bits)
    }
}

/// The set without those flags.
impl<E: Enum, T: Into<Self>> Sub<T> for Flags<E> {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self::new(self.bits & !other.into().bits)
    }
}

/// All the other flags of `E`.
impl<E: Enum> Not for Flags<E> {
    type Output = Self;

    fn not(self) -> Self {
        let all = E::ALL.iter().fold(0, |bits, flag| bits | flag.number());
        Self::new(all & !self.bits)
    }
}

impl<E: Enum, T: Into<Self>> BitOrAssign<T> for Flags<E> {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<E: Enum, T: Into<Self>> BitAndAssign<T> for Flags<E> {
    fn bitand_assign(&mut self, other: T) {
        *self = *self & other;
    }
}

impl<E: Enum, T: Into<Self>> BitXorAssign<T> for Flags<E> {
    fn bitxor_assign(&mut self, other: T) {
        *self = *self ^ other;
    }
}

impl<E: Enum> fmt::Display for Flags<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&E::INFO.spell(self.bits))
    }
}

impl<E: Enum> fmt::Debug for Flags<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({self})", E::INFO.name)
    }
}

impl<E: Enum> Numbered for Flags<E> {
    fn to_number(self) -> i64 {
        self.bits
    }

    fn from_attr(ctx: &Context, attr: Attribute) -> Self {
        Self::new(E::INFO.number_in(ctx, AttrHandle::wrap(attr)))
    }
}

impl<E: Enum> Parameter for Flags<E> {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        let separator = E::INFO.separator.unwrap_or("|").trim();
        let mut bits = E::INFO.parse_word(parser, true)?;
        loop {
            let before = parser.position();
            if !parser.eat(separator) {
                return Ok(Self::new(bits));
            }
            // A comma before anything but a flag is the format's own.
            if separator == "," && !E::INFO.is_next(parser) {
                parser.rewind(before);
                return Ok(Self::new(bits));
            }
            bits |= E::INFO.parse_word(parser, true)?;
        }
    }

    fn print(&self, printer: &mut Printer<'_>) {
        match E::INFO.spell(self.bits).as_str() {
            "" => printer.string(""),
            text => printer.write(text),
        }
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        E::INFO.is_next(parser)
    }

    const KIND: ParameterKind = ParameterKind::Enum(E::INFO);
}
