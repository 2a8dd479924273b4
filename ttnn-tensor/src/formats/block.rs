//! How a block-float tensor is stored on the host, and how it is read.

use crate::simd::vectorized;
use crate::tensor::{DType, rows_and_columns};

/// The number of neighbours along the last dimension that share an exponent.
pub(crate) const BLOCK: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockFormat {
    Bfp8,
    Bfp4,
}

impl BlockFormat {
    pub(crate) fn of(dtype: DType) -> Option<Self> {
        match dtype {
            DType::Bfp8 => Some(Self::Bfp8),
            DType::Bfp4 => Some(Self::Bfp4),
            _ => None,
        }
    }

    /// The bits of an element's magnitude.
    #[inline(always)]
    pub(super) const fn magnitude_bits(self) -> u32 {
        match self {
            Self::Bfp8 => 7,
            Self::Bfp4 => 3,
        }
    }

    /// The bytes that the mantissas of one block take.
    #[inline(always)]
    pub(crate) fn block_bytes(self) -> usize {
        match self {
            Self::Bfp8 => BLOCK,
            Self::Bfp4 => BLOCK / 2,
        }
    }

    pub(crate) fn byte_count(self, (rows, columns): (usize, usize)) -> usize {
        rows * columns.div_ceil(BLOCK) * (self.block_bytes() + 1)
    }

    /// What a mantissa of 1 is worth in a block with this exponent.
    #[inline(always)]
    pub(crate) const fn scale(self, exponent: u8) -> f32 {
        let exponent = exponent as u32;
        let point = self.magnitude_bits() - 1;
        f32::from_bits(if exponent > point { (exponent - point) << 23 } else { 0x40_0000 >> (point - exponent) })
    }

    /// The mantissas of the block that starts `bytes`.
    #[inline(always)]
    pub(crate) fn unpack(self, bytes: &[u8]) -> [i8; BLOCK] {
        let mut mantissas = [0; BLOCK];
        match self {
            Self::Bfp8 => mantissas.copy_from_slice(bytemuck::cast_slice(&bytes[..BLOCK])),
            Self::Bfp4 => {
                for (index, &byte) in bytes[..BLOCK / 2].iter().enumerate() {
                    mantissas[index] = (byte << 4) as i8 >> 4;
                    mantissas[index + BLOCK / 2] = byte as i8 >> 4;
                }
            }
        }
        mantissas
    }

    #[inline(always)]
    pub(super) fn pack(self, mantissas: [i8; BLOCK], bytes: &mut [u8]) {
        match self {
            Self::Bfp8 => bytes.copy_from_slice(bytemuck::cast_slice(&mantissas)),
            Self::Bfp4 => {
                for (index, byte) in bytes[..BLOCK / 2].iter_mut().enumerate() {
                    *byte = (mantissas[index] as u8 & 0xF) | (mantissas[index + BLOCK / 2] as u8) << 4;
                }
            }
        }
    }
}

/// The data of a block-float tensor, seen as a matrix whose rows are padded with zeros to whole blocks.
///
/// Both planes list the blocks in row-major order. An element is its mantissa times [`BlockFormat::scale`].
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'a> {
    pub format: BlockFormat,
    pub columns: usize,
    /// Two's complement. In bfp4, byte `i` of a block has element `i` in its low half and element `i + 8` in its high.
    pub mantissas: &'a [u8],
    pub exponents: &'a [u8],
}

impl<'a> Blocks<'a> {
    pub(crate) fn new(format: BlockFormat, (rows, columns): (usize, usize), bytes: &'a [u8]) -> Self {
        let (mantissas, exponents) = bytes.split_at(rows * columns.div_ceil(BLOCK) * format.block_bytes());
        Self { format, columns, mantissas, exponents }
    }

    /// Whether two shapes of the same size group their elements into the same blocks.
    pub(crate) fn line_up(a: &[usize], b: &[usize]) -> bool {
        let a = rows_and_columns(a).1;
        let b = rows_and_columns(b).1;
        a == b || (a.is_multiple_of(BLOCK) && b.is_multiple_of(BLOCK))
    }

    /// Fills `out` with the elements from row-major position `start` on.
    pub(crate) fn decode(self, mut start: usize, mut out: &mut [f32]) {
        vectorized(
            #[inline(always)]
            move || {
                while !out.is_empty() {
                    let row = start / self.columns;
                    let column = start % self.columns;
                    let first = row * self.columns.div_ceil(BLOCK) + column / BLOCK;
                    let offset = column % BLOCK;
                    let available = out.len().min(self.columns - column);
                    let count = if offset == 0 && available >= BLOCK {
                        let whole = out[..available].as_chunks_mut().0;
                        for (index, values) in whole.iter_mut().enumerate() {
                            *values = self.block(first + index);
                        }
                        whole.len() * BLOCK
                    } else {
                        let count = available.min(BLOCK - offset);
                        out[..count].copy_from_slice(&self.block(first)[offset..][..count]);
                        count
                    };
                    start += count;
                    out = &mut out[count..];
                }
            },
        );
    }

    #[inline(always)]
    fn block(self, index: usize) -> [f32; BLOCK] {
        let exponent = self.exponents[index];
        let mantissas = self.format.unpack(&self.mantissas[index * self.format.block_bytes()..]);
        let scale = self.format.scale(exponent);
        let mut values = [0.0; BLOCK];
        for lane in 0..BLOCK {
            values[lane] = f32::from(mantissas[lane]) * scale;
        }
        if exponent == u8::MAX {
            // With the top exponent, a leading 1 is infinity, and the bits after it are the payload of a NaN.
            let point = self.format.magnitude_bits() - 1;
            for lane in 0..BLOCK {
                let magnitude = u32::from(mantissas[lane].unsigned_abs());
                let special = f32::from_bits(magnitude << (23 - point) | f32::INFINITY.to_bits());
                values[lane] = if magnitude >> point == 0 { values[lane] } else { special.copysign(values[lane]) };
            }
        }
        values
    }
}
