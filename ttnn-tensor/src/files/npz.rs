//! NumPy's `.npz` format: a zip archive of `.npy` files.

use std::collections::BTreeMap;
use std::io::{self, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Stack;
use super::archive::{Archive, Member};
use super::array::Arrays;
use super::npy::{self, Header};
use crate::error::Result;

pub(super) fn list(mut archive: Archive, members: Vec<Member>) -> Result<Arrays> {
    let mut arrays = Arrays::new();
    for Member { path, index, size } in members {
        let Some(name) = path.strip_suffix(".npy") else { continue };
        let header = Header::read(&mut archive.reader(index)?).map_err(|error| error.context(format!("`{path}`")))?;
        let skipped = header.size;
        let archive = archive.clone();
        let read = move |dtype, shape: &[usize]| archive.tensor(index, skipped, dtype, shape);
        arrays.insert(name.to_owned(), header.describe(size.saturating_sub(skipped), read));
    }
    Ok(arrays)
}

pub(super) fn write(stacks: &BTreeMap<String, Stack>, out: &mut dyn Write) -> io::Result<()> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut archive = ZipWriter::new_stream(out);
    for (name, stack) in stacks {
        archive.start_file(format!("{name}.npy"), options)?;
        let dtype = npy::write_header(stack.dtype(), stack.shape(), &mut archive)?;
        stack.write(dtype, &mut archive)?;
    }
    archive.finish()?;
    Ok(())
}
