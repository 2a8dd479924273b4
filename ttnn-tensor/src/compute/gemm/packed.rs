//! Weights laid out in the order in which a product reads them, and no wider than they were.

use std::sync::atomic::{AtomicBool, Ordering};

use half::bf16;

use super::kernel::{Bfp8Row, DEPTH, PANEL, pairs_exactly};
use super::{Source, pieces};
use crate::Result;
use crate::formats::{BLOCK, BlockFormat, Blocks};
use crate::parallel::{for_each_chunk, with_scratch};
use crate::simd::{map_into, vectorized};
use crate::tensor::{DType, Tensor};

/// Panels that one task packs: together they use up the cache lines of a row-major source.
const PANELS_PER_TASK: usize = 8;

/// Matrices of one size, each cut into panels of columns. A panel holds its rows one after another.
pub(crate) struct Packed {
    /// `f32`, `bf16`, or the bytes of [`Bfp8Row`]s.
    storage: Tensor,
    depth: usize,
    panels: usize,
    /// Whether all its values are finite, fit bf16 and [pair exactly](pairs_exactly).
    pub(super) is_pairable: bool,
}

pub(super) enum Panels<'a> {
    F32(&'a [f32]),
    Bf16(&'a [bf16]),
    Bfp8(&'a [Bfp8Row]),
}

impl Packed {
    /// Packs `count` matrices of `depth` by `columns`, whose elements are values of `dtype`.
    pub(crate) fn new<S: Source>(
        dtype: DType,
        [count, depth, columns]: [usize; 3],
        matrix: impl Fn(usize) -> S + Sync,
    ) -> Result<Self> {
        let panels = columns.div_ceil(PANEL);
        let fits_bf16 = dtype == DType::Bf16 || dtype.is_block_float();
        let stored = if fits_bf16 { DType::Bf16 } else { DType::F32 };
        let mut storage = Tensor::for_overwrite(stored, &[count, panels, depth, PANEL])?;
        let work = storage.len();
        let panel_bytes = depth * PANEL * stored.width();
        let is_pairable = AtomicBool::new(fits_bf16);
        for_each_chunk(storage.bytes_mut()?, PANELS_PER_TASK * panel_bytes, work, &|at, bytes| {
            with_scratch(DEPTH * PANEL, |wide: &mut [f32]| {
                for rows in pieces(0..depth, DEPTH) {
                    let wide = &mut wide[..rows.len() * PANEL];
                    for (index, panel) in (at / panel_bytes..).zip(bytes.chunks_mut(panel_bytes)) {
                        let first = index % panels * PANEL;
                        if columns - first < PANEL {
                            wide.fill(0.0);
                        }
                        matrix(index / panels).read(rows.clone(), first..columns.min(first + PANEL), wide, PANEL);
                        let items = rows.start * PANEL..rows.end * PANEL;
                        if fits_bf16 {
                            map_into(wide, &mut bytemuck::cast_slice_mut(panel)[items], |x| (x.to_bits() >> 16) as u16);
                            if !vectorized(
                                #[inline(always)]
                                || wide.iter().fold(true, |all, &x| all & x.is_finite() & pairs_exactly(x)),
                            ) {
                                is_pairable.store(false, Ordering::Relaxed);
                            }
                        } else {
                            bytemuck::cast_slice_mut(panel)[items].copy_from_slice(wide);
                        }
                    }
                }
            });
        });
        Ok(Self { storage, depth, panels, is_pairable: is_pairable.into_inner() })
    }

    /// Packs a block-float matrix of `depth` rows without decoding it, unless it holds an infinity or a NaN.
    pub(crate) fn of_blocks(blocks: Blocks<'_>, depth: usize) -> Result<Option<Self>> {
        if blocks.exponents.contains(&u8::MAX) {
            return Ok(None);
        }
        let panels = blocks.columns.div_ceil(PANEL);
        let across = blocks.columns.div_ceil(BLOCK);
        // A bfp4 mantissa is the top of a bfp8 one.
        let shift = if blocks.format == BlockFormat::Bfp4 { 4 } else { 0 };
        let mut storage = Tensor::for_overwrite(DType::U8, &[panels, depth, size_of::<Bfp8Row>()])?;
        let work = storage.len();
        let is_pairable = AtomicBool::new(true);
        for_each_chunk(storage.words_mut::<Bfp8Row>()?, PANELS_PER_TASK * depth, work, &|at, rows| {
            for k in 0..depth {
                for (panel, rows) in (at / depth..).zip(rows.chunks_mut(depth)) {
                    let mut row: Bfp8Row = bytemuck::Zeroable::zeroed();
                    for (half, column) in (2 * panel..across).take(2).enumerate() {
                        let block = k * across + column;
                        let mantissas = blocks.format.unpack(&blocks.mantissas[block * blocks.format.block_bytes()..]);
                        row.mantissas[half * BLOCK..][..BLOCK].copy_from_slice(&mantissas.map(|q| q << shift));
                        row.exponents[half] = blocks.exponents[block];
                        if !pairs_exactly(BlockFormat::Bfp8.scale(row.exponents[half])) && mantissas != [0; BLOCK] {
                            is_pairable.store(false, Ordering::Relaxed);
                        }
                    }
                    rows[k] = row;
                }
            }
        });
        Ok(Some(Self { storage, depth, panels, is_pairable: is_pairable.into_inner() }))
    }

    pub(super) fn panels(&self) -> Panels<'_> {
        match self.storage.dtype() {
            DType::F32 => Panels::F32(self.storage.words()),
            DType::Bf16 => Panels::Bf16(self.storage.words()),
            _ => Panels::Bfp8(self.storage.words()),
        }
    }

    /// Counts the panel rows that are stored before the one with this element of matrix `index`.
    pub(super) fn panel_row(&self, index: usize, row: usize, column: usize) -> usize {
        (index * self.panels + column / PANEL) * self.depth + row
    }
}
