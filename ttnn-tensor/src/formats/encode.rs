//! The two block-float encoders: the host library's and the chip's.

use std::ops::Range;

use rayon::prelude::*;

use super::{BLOCK, BlockFormat};
use crate::parallel::{RUN, with_scratch, worth_sharing};
use crate::simd::vectorized;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoder {
    /// Rounds once, ties to even.
    Host,
    /// Rounds to 7 significant bits before and after aligning, ties away from zero. For bfp4 it then drops 4 bits.
    Device,
}

impl Encoder {
    /// The shared exponent and the mantissas of one block.
    #[inline(always)]
    fn encode(self, format: BlockFormat, values: &[f32; BLOCK]) -> (u8, [i8; BLOCK]) {
        let mut magnitudes = [0; BLOCK];
        let mut largest = 0;
        for lane in 0..BLOCK {
            magnitudes[lane] = self.magnitude(values[lane]);
            largest = largest.max(magnitudes[lane]);
        }
        let shared = largest >> 23;
        let mut mantissas = [0; BLOCK];
        for lane in 0..BLOCK {
            let exponent = magnitudes[lane] >> 23;
            let significand = if exponent == 0 { 0 } else { magnitudes[lane] & 0x7F_FFFF | 0x80_0000 };
            let mantissa = self.round(significand >> (shared - exponent).min(31), format.magnitude_bits()) as i32;
            mantissas[lane] = if values[lane].is_sign_negative() { -mantissa } else { mantissa } as i8;
        }
        (shared as u8, mantissas)
    }

    /// The bits of `value` without the sign, as they enter the search for the shared exponent.
    #[inline(always)]
    fn magnitude(self, value: f32) -> u32 {
        let bits = value.abs().to_bits();
        match self {
            Self::Host => bits,
            Self::Device => (if value.is_finite() { bits + (1 << 16) } else { bits }) & !0x1_FFFF,
        }
    }

    /// Rounds an aligned 24-bit significand to its top `bits` bits.
    #[inline(always)]
    fn round(self, significand: u32, bits: u32) -> u32 {
        match self {
            Self::Host => {
                let dropped = 24 - bits;
                let odd = (significand >> dropped) & 1;
                ((significand + (1 << (dropped - 1)) - 1 + odd) >> dropped).min((1 << bits) - 1)
            }
            Self::Device => ((significand + (1 << 16)) >> 17).min(127) >> (7 - bits),
        }
    }
}

/// Rows of a block-float tensor being written, in the form that [`super::Blocks`] reads.
pub(crate) struct BlocksMut<'a> {
    format: BlockFormat,
    columns: usize,
    mantissas: &'a mut [u8],
    exponents: &'a mut [u8],
}

impl<'a> BlocksMut<'a> {
    pub(crate) fn new(format: BlockFormat, (rows, columns): (usize, usize), bytes: &'a mut [u8]) -> Self {
        let (mantissas, exponents) = bytes.split_at_mut(rows * columns.div_ceil(BLOCK) * format.block_bytes());
        Self { format, columns, mantissas, exponents }
    }

    pub(crate) fn rows(self, rows: Range<usize>) -> Self {
        let per_row = self.columns.div_ceil(BLOCK);
        let size = self.format.block_bytes();
        let start = rows.start * per_row;
        let end = rows.end * per_row;
        let mantissas = &mut self.mantissas[start * size..end * size];
        let exponents = &mut self.exponents[start..end];
        Self { mantissas, exponents, ..self }
    }

    /// Encodes the values that `read(start, out)` supplies. Positions count from the first of these rows.
    pub(crate) fn encode(self, encoder: Encoder, read: &(dyn Fn(usize, &mut [f32]) + Sync)) {
        const BLOCKS_PER_RUN: usize = RUN / BLOCK;
        let Self { format, columns, mantissas, exponents } = self;
        let encode_run = |(index, (mantissas, exponents)): (usize, (&mut [u8], &mut [u8]))| {
            with_scratch(exponents.len() * BLOCK, |values| {
                read_padded(read, columns, index * RUN, values);
                match encoder {
                    Encoder::Host => encode_all(values, format, mantissas, exponents, Encoder::Host),
                    Encoder::Device => encode_all(values, format, mantissas, exponents, Encoder::Device),
                }
            });
        };
        let run_bytes = BLOCKS_PER_RUN * format.block_bytes();
        if worth_sharing(exponents.len() * BLOCK * 4) {
            let runs = mantissas.par_chunks_mut(run_bytes).zip(exponents.par_chunks_mut(BLOCKS_PER_RUN));
            runs.enumerate().for_each(encode_run);
        } else {
            for run in mantissas.chunks_mut(run_bytes).zip(exponents.chunks_mut(BLOCKS_PER_RUN)).enumerate() {
                encode_run(run);
            }
        }
    }
}

/// Reads from position `start` of the matrix whose rows are padded to whole blocks. `start` begins a block.
fn read_padded(read: &dyn Fn(usize, &mut [f32]), columns: usize, mut start: usize, mut out: &mut [f32]) {
    let padded = columns.next_multiple_of(BLOCK);
    if padded == columns {
        return read(start, out);
    }
    while !out.is_empty() {
        let row = start / padded;
        let column = start % padded;
        let (piece, rest) = out.split_at_mut(out.len().min(padded - column));
        let (values, padding) = piece.split_at_mut(piece.len().min(columns - column));
        read(row * columns + column, values);
        padding.fill(0.0);
        start += piece.len();
        out = rest;
    }
}

#[inline(always)]
fn encode_all(values: &[f32], format: BlockFormat, mantissas: &mut [u8], exponents: &mut [u8], encoder: Encoder) {
    vectorized(
        #[inline(always)]
        move || {
            let blocks = values.as_chunks().0.iter().zip(mantissas.chunks_exact_mut(format.block_bytes()));
            for ((block, bytes), exponent) in blocks.zip(exponents) {
                let (shared, mantissas) = encoder.encode(format, block);
                *exponent = shared;
                format.pack(mantissas, bytes);
            }
        },
    );
}
