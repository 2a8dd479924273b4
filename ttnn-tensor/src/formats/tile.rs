//! The order in which a chip stores a tiled tensor.

use super::{BLOCK, BlockFormat, Blocks};
use crate::error::{Error, Result};
use crate::tensor::{Tensor, element_count};

/// The height and width of a tile.
const TILE: usize = 32;
/// The height and width of a face, a quarter of a tile. One of its rows is a block.
const FACE: usize = BLOCK;
const FACE_ROWS_PER_TILE: usize = TILE * TILE / FACE;

/// A tensor as a stack of matrices.
#[derive(Clone, Copy)]
struct Stack {
    height: usize,
    width: usize,
}

impl Stack {
    /// For each face row of tile `tile`, in stored order: the tensor's row and first column, unless it is all padding.
    fn face_rows(self, tile: usize) -> impl Iterator<Item = Option<(usize, usize)>> {
        let down = self.height.div_ceil(TILE);
        let across = self.width.div_ceil(TILE);
        let matrix = tile / across / down;
        let top = tile / across % down * TILE;
        let left = tile % across * TILE;
        (0..FACE_ROWS_PER_TILE).map(move |index| {
            let face = index / FACE;
            let row = top + face / 2 * FACE + index % FACE;
            let column = left + face % 2 * FACE;
            (row < self.height && column < self.width).then_some((matrix * self.height + row, column))
        })
    }
}

impl Tensor {
    /// The bytes of this tensor in tile layout, as a chip holds them.
    ///
    /// The last two dimensions are padded with zeros to tiles of 32x32, which follow each other row by row. A tile is
    /// four faces of 16x16. A block-float tile has its 64 exponents first.
    pub fn to_tile_bytes(&self) -> Result<Vec<u8>> {
        let (matrices, stack) = match *self.shape() {
            [] => (1, Stack { height: 1, width: 1 }),
            [width] => (1, Stack { height: 1, width }),
            [ref outer @ .., height, width] => (outer.iter().product(), Stack { height, width }),
        };
        let tiles = element_count(&[matrices, stack.height.div_ceil(TILE), stack.width.div_ceil(TILE)])?;
        let width = self.dtype().width();
        let row_bytes = self.blocks().map_or(FACE * width, |blocks| blocks.format.block_bytes() + 1);
        let tile_bytes = FACE_ROWS_PER_TILE * row_bytes;
        let mut bytes = Vec::new();
        let size = tiles.saturating_mul(tile_bytes);
        bytes.try_reserve_exact(size).map_err(|_| Error::out_of_host_memory(size))?;
        bytes.resize(size, 0);
        for (tile, out) in bytes.chunks_mut(tile_bytes).enumerate() {
            if let Some(blocks) = self.blocks() {
                write_block_tile(blocks, stack.face_rows(tile), out);
                continue;
            }
            for (place, out) in stack.face_rows(tile).zip(out.chunks_mut(row_bytes)) {
                let Some((row, column)) = place else { continue };
                let size = FACE.min(stack.width - column) * width;
                out[..size].copy_from_slice(&self.bytes()[(row * stack.width + column) * width..][..size]);
            }
        }
        Ok(bytes)
    }
}

/// A chip stores an element as a sign and a magnitude. In bfp4 the earlier of two neighbours is the low half.
fn write_block_tile(blocks: Blocks<'_>, places: impl Iterator<Item = Option<(usize, usize)>>, out: &mut [u8]) {
    let format = blocks.format;
    let (exponents, elements) = out.split_at_mut(FACE_ROWS_PER_TILE);
    for ((place, exponent), out) in places.zip(exponents).zip(elements.chunks_mut(format.block_bytes())) {
        let Some((row, column)) = place else { continue };
        let block = row * blocks.columns.div_ceil(BLOCK) + column / BLOCK;
        *exponent = blocks.exponents[block];
        for (index, mantissa) in format.unpack(&blocks.mantissas[block * format.block_bytes()..]).iter().enumerate() {
            let element = u8::from(*mantissa < 0) << format.magnitude_bits() | mantissa.unsigned_abs();
            match format {
                BlockFormat::Bfp8 => out[index] = element,
                BlockFormat::Bfp4 => out[index / 2] |= element << (index % 2 * 4),
            }
        }
    }
}
