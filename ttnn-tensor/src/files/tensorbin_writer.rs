//! Writing a `.tensorbin` file, in the newer of the schemas that [`tensorbin`](super::tensorbin) reads.

use std::borrow::Cow;
use std::path::Path;

use flatbuffers::{FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset, field_index_to_field_offset as field};

use super::TensorFile;
use super::tensorbin::{ROW_MAJOR_PAGES, TILE, TILE_PAGES, TYPES};
use crate::error::{Error, ErrorKind, Result, bail, ensure};
use crate::tensor::Tensor;

type Table = WIPOffset<TableFinishedWIPOffset>;

impl TensorFile {
    /// Writes a tensor as Tenstorrent's library does. `shards` are those of a mesh of `columns` chips a row, in
    /// row-major order. Block floats are written in tiles, and all else row by row.
    pub fn write_tensorbin(path: &Path, shards: &[Tensor], columns: usize) -> Result<()> {
        let Some(first) = shards.first() else { bail!("there is no shard to write") };
        ensure!(
            columns > 0 && shards.len().is_multiple_of(columns),
            "{} shards fill no rows of {columns}",
            shards.len()
        );
        let mut builder = FlatBufferBuilder::new();
        let spec = spec(&mut builder, first)?;

        // Replicas are written once.
        let mut stored: Vec<(&Tensor, Cow<'_, [u8]>)> = Vec::new();
        let mut tables = Vec::new();
        for (chip, shard) in shards.iter().enumerate() {
            let index = stored.iter().position(|(known, _)| known.is_same(shard)).unwrap_or(stored.len());
            if index == stored.len() {
                let bytes =
                    if shard.dtype().is_block_float() { shard.to_tile_bytes()?.into() } else { shard.bytes().into() };
                stored.push((shard, bytes));
            }
            let size = stored[index].1.len() as u64;
            tables.push(shard_table(&mut builder, index as u64 * size, size, [chip / columns, chip % columns]));
        }
        let tables = builder.create_vector(&tables);
        let mesh = list_table(&mut builder, &[shards.len() / columns, columns]);
        let start = builder.start_table();
        builder.push_slot_always(field(0), spec);
        builder.push_slot_always(field(1), mesh);
        builder.push_slot_always(field(2), tables);
        let root = builder.end_table(start);
        builder.finish_minimal(root);

        let header = builder.finished_data();
        let written = ttnn_output::replace_file(path, |out| {
            out.write_all(&(header.len() as u64).to_le_bytes())?;
            out.write_all(header)?;
            for (_, bytes) in &stored {
                out.write_all(bytes)?;
            }
            Ok(())
        });
        written.map_err(|cause| Error::caused_by(ErrorKind::Io, format!("cannot write {}", path.display()), cause))
    }
}

fn spec(builder: &mut FlatBufferBuilder<'_>, tensor: &Tensor) -> Result<Table> {
    let Some(code) = TYPES.iter().position(|&dtype| dtype == tensor.dtype()) else {
        bail!(Unsupported: "a .tensorbin file cannot hold {}", tensor.dtype());
    };
    let Ok(shape) = tensor.shape().iter().map(|&extent| u32::try_from(extent)).collect::<Result<Vec<_>, _>>() else {
        bail!(Unsupported: "a .tensorbin file cannot hold an extent of 2^32 or more");
    };
    let is_tiled = tensor.dtype().is_block_float();
    let start = builder.start_table();
    let empty = builder.end_table(start);
    let mut pages = empty;
    if is_tiled {
        let start = builder.start_table();
        builder.push_slot_always(field(0), TILE as u32);
        builder.push_slot_always(field(1), TILE as u32);
        let tile = builder.end_table(start);
        let start = builder.start_table();
        builder.push_slot_always(field(0), tile);
        pages = builder.end_table(start);
    }
    let alignment = builder.create_vector(if is_tiled { &[TILE as u32; 2][..] } else { &[1] });

    let start = builder.start_table();
    builder.push_slot_always(field(0), code as u8);
    builder.push_slot_always(field(1), if is_tiled { TILE_PAGES } else { ROW_MAJOR_PAGES });
    builder.push_slot_always(field(2), pages);
    // The defaults of a memory config mean interleaved DRAM.
    builder.push_slot_always(field(3), empty);
    builder.push_slot_always(field(4), alignment);
    let layout = builder.end_table(start);

    let shape = builder.create_vector(&shape);
    let start = builder.start_table();
    builder.push_slot_always(field(0), shape);
    builder.push_slot_always(field(1), layout);
    Ok(builder.end_table(start))
}

fn shard_table(builder: &mut FlatBufferBuilder<'_>, offset: u64, size: u64, coordinate: [usize; 2]) -> Table {
    const INLINE_FILE_STORAGE: u8 = 1;
    let coordinate = list_table(builder, &coordinate);
    // A flatbuffer is built backwards, so this is the struct `{ offset, size }`.
    builder.push(size);
    let storage = builder.push(offset);
    let start = builder.start_table();
    builder.push_slot_always(field(0), INLINE_FILE_STORAGE);
    builder.push_slot_always(field(1), storage);
    builder.push_slot_always(field(2), coordinate);
    builder.end_table(start)
}

/// A mesh's shape, or a coordinate in it.
fn list_table(builder: &mut FlatBufferBuilder<'_>, values: &[usize; 2]) -> Table {
    let values = builder.create_vector(&values.map(|value| value as u32));
    let start = builder.start_table();
    builder.push_slot_always(field(0), values);
    builder.end_table(start)
}
