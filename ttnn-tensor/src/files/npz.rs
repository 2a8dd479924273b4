//! NumPy's `.npz` format: a zip archive of `.npy` files.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Shared;
use super::array::{Array, Locate};
use super::npy::{self, Header};
use crate::error::{Error, Result, ensure};
use crate::tensor::{DType, Tensor};

/// Deflate cannot shrink data by more than this factor.
const BEST_COMPRESSION: u64 = 1032;

#[derive(Clone)]
struct Contents(Shared);

impl AsRef<[u8]> for Contents {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

type Archive = ZipArchive<Cursor<Contents>>;

fn damaged(cause: impl Display) -> Error {
    Error::new(format!("the `.npz` file is damaged or cut short: {cause}"))
}

pub(super) fn list(file: &Shared) -> Result<BTreeMap<String, Array>> {
    let mut archive = Archive::new(Cursor::new(Contents(file.clone()))).map_err(damaged)?;
    let mut arrays = BTreeMap::new();
    for index in 0..archive.len() {
        let own_archive = archive.clone();
        let mut member = archive.by_index(index).map_err(damaged)?;
        let path = member.name().map_err(damaged)?.into_owned();
        ensure!(
            !path.ends_with("data.pkl"),
            "it was written by `torch.save`; save the tensors with `safetensors.torch.save_file`"
        );
        let Some(name) = path.strip_suffix(".npy") else { continue };
        let header = Header::read(&mut member).map_err(|cause| Error::new(format!("`{path}`: {cause}")))?;
        let (skipped, size) = (header.size, member.size());
        let stored_end = member.data_start().and_then(|start| start.checked_add(member.compressed_size()));
        let stored_end = stored_end.filter(|&end| end <= (**file).as_ref().len() as u64);
        let plausible = (skipped as u64..=member.compressed_size().saturating_mul(BEST_COMPRESSION)).contains(&size);
        let end = stored_end.filter(|_| plausible).ok_or_else(|| damaged(format!("`{path}` has a wrong size")))?;
        let data_size = size as usize - skipped;
        let locate: Locate = if member.compression() == CompressionMethod::Stored && size == member.compressed_size() {
            let (file, end) = (file.clone(), end as usize);
            Box::new(move || Ok((file.clone(), end - data_size..end)))
        } else {
            Box::new(move || Ok((inflate(own_archive.clone(), index, data_size)?.into_owner(), 0..data_size)))
        };
        arrays.insert(name.to_owned(), header.describe(locate));
    }
    Ok(arrays)
}

/// The `size` bytes that follow the header of a compressed member.
fn inflate(mut archive: Archive, index: usize, size: usize) -> Result<Tensor> {
    let mut member = archive.by_index(index).map_err(damaged)?;
    let mut data = Tensor::for_overwrite(DType::U8, &[size])?;
    Header::read(&mut member).map_err(damaged)?;
    member.read_exact(data.bytes_mut()?).map_err(damaged)?;
    // Reading past the end is what checks the checksum.
    ensure!(member.read(&mut [0]).map_err(damaged)? == 0, "there is more data than the archive says");
    Ok(data)
}

pub(super) fn write(tensors: &BTreeMap<String, &Tensor>, out: &mut dyn Write) -> io::Result<()> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut archive = ZipWriter::new_stream(out);
    for (name, tensor) in tensors {
        let tensor = tensor.cast(npy::holding(tensor.dtype())).map_err(io::Error::other)?;
        archive.start_file(format!("{name}.npy"), options.with_alignment(64))?;
        archive.write_all(&npy::header(tensor.dtype(), tensor.shape()))?;
        archive.write_all(tensor.bytes())?;
    }
    archive.finish()?;
    Ok(())
}
