//! Element types.

use std::fmt;
use std::ops::RangeInclusive;

use half::{bf16, f16};

use crate::error::{Result, ensure};

/// The type of a tensor's elements.
///
/// Chips have none of 64 bits, nor `I16` and `I8`. Those are for programs that no compiler has narrowed yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DType {
    /// IEEE single precision.
    F32,
    /// The upper half of an `f32`.
    Bf16,
    /// IEEE half precision.
    F16,
    /// `bfloat8_b`: 16 neighbours share an exponent, and each has a sign and 7 bits.
    Bfp8,
    /// `bfloat4_b`: 16 neighbours share an exponent, and each has a sign and 3 bits.
    Bfp4,
    /// A signed 32-bit integer.
    I32,
    /// An unsigned 32-bit integer.
    U32,
    /// An unsigned 16-bit integer.
    U16,
    /// An unsigned 8-bit integer.
    U8,
    /// A byte that is 0 or 1.
    Bool,
    /// IEEE double precision.
    F64,
    /// A signed 64-bit integer.
    I64,
    /// An unsigned 64-bit integer.
    U64,
    /// A signed 16-bit integer.
    I16,
    /// A signed 8-bit integer.
    I8,
}

impl DType {
    /// Whether this is a floating-point type, block floats included. All others are integers.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F64 | Self::F32 | Self::Bf16 | Self::F16 | Self::Bfp8 | Self::Bfp4)
    }

    /// Whether neighbouring elements share an exponent.
    pub fn is_block_float(self) -> bool {
        matches!(self, Self::Bfp8 | Self::Bfp4)
    }

    /// Bytes per element. Block floats have no whole number of them and count as 1, which is their alignment.
    pub fn width(self) -> usize {
        match self {
            Self::F64 | Self::I64 | Self::U64 => 8,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::Bf16 | Self::F16 | Self::I16 | Self::U16 => 2,
            Self::I8 | Self::U8 | Self::Bool | Self::Bfp8 | Self::Bfp4 => 1,
        }
    }

    /// A range of whole numbers that this type holds without a gap. For an integer type that is all its values.
    pub fn whole_numbers(self) -> RangeInclusive<i128> {
        let signed = |bits: u32| -(1 << (bits - 1))..=(1 << (bits - 1)) - 1;
        let unsigned = |bits: u32| 0..=(1 << bits) - 1;
        let symmetric = |largest: i128| -largest..=largest;
        match self {
            Self::Bool => unsigned(1),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => signed(8 * self.width() as u32),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => unsigned(8 * self.width() as u32),
            Self::Bfp4 => symmetric(7),
            Self::Bfp8 => symmetric(127),
            Self::Bf16 => symmetric(1 << bf16::MANTISSA_DIGITS),
            Self::F16 => symmetric(1 << f16::MANTISSA_DIGITS),
            Self::F32 => symmetric(1 << f32::MANTISSA_DIGITS),
            Self::F64 => symmetric(1 << f64::MANTISSA_DIGITS),
        }
    }

    /// The type to compute a result of this type in, element by element: f32 for a block float, else itself.
    pub fn before_encoding(self) -> Self {
        if self.is_block_float() { Self::F32 } else { self }
    }

    pub(super) fn check_stored_as<T: Element>(self) -> Result<()> {
        let stored = if self == Self::Bool { Self::U8 } else { self };
        ensure!(stored == T::DTYPE, "the tensor holds {self}, not {}", T::DTYPE);
        Ok(())
    }
}

/// The name that the type has in the IR.
impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F32 => "f32",
            Self::Bf16 => "bf16",
            Self::F16 => "f16",
            Self::Bfp8 => "bfp_bf8",
            Self::Bfp4 => "bfp_bf4",
            Self::I32 => "si32",
            Self::U32 => "ui32",
            Self::U16 => "ui16",
            Self::U8 => "ui8",
            Self::Bool => "i1",
            Self::F64 => "f64",
            Self::I64 => "si64",
            Self::U64 => "ui64",
            Self::I16 => "si16",
            Self::I8 => "si8",
        })
    }
}

mod sealed {
    pub trait Sealed: bytemuck::Pod + Send + Sync {}
}

/// A Rust type in which a tensor stores its elements.
pub trait Element: sealed::Sealed {
    /// The type of a tensor made from such values.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

elements!(f32 => F32, bf16 => Bf16, f16 => F16, i32 => I32, u32 => U32, u16 => U16, u8 => U8);
elements!(f64 => F64, i64 => I64, u64 => U64, i16 => I16, i8 => I8);

/// Evaluates `$body` with `$word` as the unsigned integer type that is as wide as an element of `$dtype`.
macro_rules! with_word {
    ($dtype:expr, |$word:ident| $body:expr) => {
        match $dtype.width() {
            8 => {
                type $word = u64;
                $body
            }
            4 => {
                type $word = u32;
                $body
            }
            2 => {
                type $word = u16;
                $body
            }
            _ => {
                type $word = u8;
                $body
            }
        }
    };
}

pub(crate) use with_word;
