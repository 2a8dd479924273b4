//! The `.tensorbin` files of Tenstorrent's library: the size of a flatbuffer, that flatbuffer, and each shard's data.
//!
//! The field numbers are those of `tensor.fbs` and `tensor_spec.fbs` in tt-metal.

use super::Stack;
use super::array::{Array, Data};
use super::bytes::{Bytes, size_of_array};
use super::flatbuffer::Table;
use crate::error::{Result, bail, ensure};
use crate::formats::BlockFormat;
use crate::tensor::{DType, Dims, Shape, Tensor, element_count};

const SIZE_BYTES: u64 = 8;
pub(super) const TILE: usize = 32;
/// The side of a quarter of a tile. One of its rows shares an exponent in a block float.
const FACE: usize = 16;
const FACE_ROWS_PER_TILE: usize = TILE * TILE / FACE;

/// The tags of the schema's `PageConfig`.
pub(super) const ROW_MAJOR_PAGES: u8 = 1;
pub(super) const TILE_PAGES: u8 = 2;

/// In the order of the schema's `DataType`.
pub(super) const TYPES: [DType; 8] =
    [DType::Bf16, DType::F32, DType::U32, DType::Bfp8, DType::Bfp4, DType::U8, DType::U16, DType::I32];

/// How each shard is stored.
struct Layout {
    dtype: DType,
    shape: Shape,
    is_tiled: bool,
    /// The last two extents with their padding.
    padded: [usize; 2],
}

/// The tensor in a file. One with different data on several chips has a first axis with an entry for each.
pub(super) fn array(bytes: Bytes) -> Result<Array> {
    let header_size: u64 = bytemuck::pod_read_unaligned(bytes.read(0, SIZE_BYTES)?.bytes());
    let header = bytes.read(SIZE_BYTES, header_size)?;
    let root = Table::at(header.bytes(), 0)?;
    let layout = Layout::of(root.table(0)?)?;

    let mut offsets = Vec::new();
    for [offset, size] in shards(root)? {
        let expected = layout.shard_bytes()?;
        let shape = Dims(&layout.shape);
        ensure!(size == expected, Input: "a shard of shape {shape} takes {expected} bytes, but there are {size}");
        offsets.push(offset.saturating_add(SIZE_BYTES + header_size));
    }
    ensure!(!offsets.is_empty(), Input: "it holds no data");
    let mut shape = layout.shape.clone();
    if offsets.iter().all(|&offset| offset == offsets[0]) {
        offsets.truncate(1);
    } else {
        shape.insert(0, offsets.len());
    }

    let dtype = layout.read_as();
    let decode = move || {
        let shards = offsets.iter().map(|&offset| layout.read(&bytes, offset)).collect::<Result<Vec<_>>>()?;
        match &shards[..] {
            [only] => Ok(only.clone()),
            _ => Stack::new(shards)?.to_tensor(),
        }
    };
    Ok(Array { shape, data: Data::Encoded { dtype, decode: Box::new(decode) } })
}

/// The offset and the size of each shard, with the chips in row-major order.
fn shards(root: Table<'_>) -> Result<Vec<[u64; 2]>> {
    // The older schema has the tag of a union here. The newer has an offset, which is a multiple of 4.
    let tables = match root.scalar::<u8>(1)? {
        1 => return Ok(vec![root.table(2)?.union_struct(1)?]),
        2 => root.table(2)?.tables(1)?,
        _ => root.tables(2)?,
    };
    let mut shards = Vec::new();
    for shard in tables {
        let coordinate: Vec<u32> = shard.table(2)?.vector(0)?;
        shards.push((coordinate, shard.union_struct(1)?));
    }
    shards.sort();
    Ok(shards.into_iter().map(|(_, storage)| storage).collect())
}

impl Layout {
    fn of(spec: Table<'_>) -> Result<Self> {
        let shape: Shape = spec.vector::<u32>(0)?.into_iter().map(|extent| extent as usize).collect();
        let layout = spec.table(1)?;
        let code = layout.scalar::<u8>(0)?;
        let Some(&dtype) = TYPES.get(usize::from(code)) else { bail!(Input: "its data type {code} is not supported") };
        let is_tiled = layout.scalar::<u8>(1)? == TILE_PAGES;
        if is_tiled {
            let tile = layout.table(2)?.table(0)?;
            let sides = [tile.scalar::<u32>(0)?, tile.scalar::<u32>(1)?];
            let is_usual = sides == [TILE as u32; 2] && tile.scalar::<u8>(2)? == 0;
            ensure!(is_usual, Input: "only tiles of 32x32 that are not transposed are supported");
        }
        ensure!(is_tiled || !dtype.is_block_float(), Input: "it holds block floats that are not in tiles");

        let alignment: Vec<u32> = layout.vector(4)?;
        let unit = if is_tiled { TILE } else { 1 };
        let padded = [1, 0].map(|from_last| {
            let extent = shape.iter().rev().nth(from_last).map_or(1, |&extent| extent);
            let multiple = alignment.iter().rev().nth(from_last).map_or(1, |&multiple| multiple.max(1) as usize);
            extent.next_multiple_of(multiple).next_multiple_of(unit)
        });
        Ok(Self { dtype, shape, is_tiled, padded })
    }

    /// bf16 holds every value of a block float exactly.
    fn read_as(&self) -> DType {
        if self.dtype.is_block_float() { DType::Bf16 } else { self.dtype }
    }

    fn shard_bytes(&self) -> Result<u64> {
        let outer = &self.shape[..self.shape.len().saturating_sub(2)];
        let padded = [outer, &self.padded].concat();
        match BlockFormat::of(self.dtype) {
            Some(format) => Ok((element_count(&padded)? / FACE * (format.block_bytes() + 1)) as u64),
            None => size_of_array(self.dtype, &padded),
        }
    }

    fn read(&self, bytes: &Bytes, offset: u64) -> Result<Tensor> {
        let stored = bytes.read(offset, self.shard_bytes()?)?;
        let mut tensor = Tensor::for_overwrite(self.read_as(), &self.shape)?;
        if tensor.is_empty() {
            return Ok(tensor);
        }
        let width = self.read_as().width();
        let columns = self.shape.last().map_or(1, |&columns| columns);
        let height = self.shape.iter().rev().nth(1).map_or(1, |&height| height);
        for (row, out) in tensor.bytes_mut()?.chunks_mut(columns * width).enumerate() {
            let stored_row = row / height * self.padded[0] + row % height;
            if !self.is_tiled {
                out.copy_from_slice(&stored.bytes()[stored_row * self.padded[1] * width..][..out.len()]);
                continue;
            }
            for (face_column, out) in out.chunks_mut(FACE * width).enumerate() {
                self.read_face_row(stored.bytes(), stored_row, face_column, out);
            }
        }
        Ok(tensor)
    }

    /// A tile is four faces, row by row. In a block float its 64 exponents come first.
    fn read_face_row(&self, stored: &[u8], row: usize, face_column: usize, out: &mut [u8]) {
        let tile = row / TILE * (self.padded[1] / TILE) + face_column / 2;
        let face = row % TILE / FACE * 2 + face_column % 2;
        let index = face * FACE + row % FACE;
        let Some(format) = BlockFormat::of(self.dtype) else {
            let start = (tile * FACE_ROWS_PER_TILE + index) * FACE * self.dtype.width();
            out.copy_from_slice(&stored[start..][..out.len()]);
            return;
        };
        let tile = &stored[tile * FACE_ROWS_PER_TILE * (format.block_bytes() + 1)..];
        let scale = format.scale(tile[index]);
        let elements = &tile[FACE_ROWS_PER_TILE + index * format.block_bytes()..];
        for (column, out) in out.chunks_exact_mut(2).enumerate() {
            let (element, sign) = match format {
                BlockFormat::Bfp8 => (elements[column], 0x80),
                BlockFormat::Bfp4 => (elements[column / 2] >> (column % 2 * 4) & 0xF, 0x8),
            };
            let magnitude = f32::from(element & !sign) * scale;
            let value = if element & sign == 0 { magnitude } else { -magnitude };
            out.copy_from_slice(&half::bf16::from_f32(value).to_le_bytes());
        }
    }
}
