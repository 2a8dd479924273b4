//! Zip archives, which NumPy and PyTorch both write.

use std::io::{self, Read};

use zip::ZipArchive;

use super::bytes::{Bytes, Reader, damaged};
use crate::error::{Result, ensure};
use crate::tensor::{DType, Tensor};

/// Deflate cannot shrink data by more than this factor.
const BEST_COMPRESSION: u64 = 1032;

/// Cloning shares the list of members.
#[derive(Clone)]
pub(super) struct Archive {
    zip: ZipArchive<Reader>,
    len: u64,
}

pub(super) struct Member {
    pub path: String,
    pub index: usize,
    /// In bytes, once it is inflated.
    pub size: u64,
}

impl Archive {
    pub(super) fn open(bytes: &Bytes) -> Result<Self> {
        let zip = ZipArchive::new(bytes.reader()).map_err(|cause| damaged("zip", cause))?;
        Ok(Self { zip, len: bytes.len() })
    }

    pub(super) fn members(&mut self) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        for index in 0..self.zip.len() {
            let member = self.zip.by_index_raw(index).map_err(|cause| damaged("zip", cause))?;
            let path = member.name().map_err(|cause| damaged("zip", cause))?.into_owned();
            let most = member.compressed_size().min(self.len).saturating_mul(BEST_COMPRESSION);
            ensure!(member.size() <= most, Input: "the zip file is damaged: `{path}` has a wrong size");
            members.push(Member { path, index, size: member.size() });
        }
        Ok(members)
    }

    pub(super) fn reader(&mut self, index: usize) -> Result<impl Read> {
        self.zip.by_index(index).map_err(|cause| damaged("zip", cause))
    }

    /// The elements that follow `skipped` bytes of a member, and end it. Its checksum is verified.
    pub(super) fn tensor(&self, index: usize, skipped: u64, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        let failed = |cause| damaged("zip", cause);
        let mut archive = self.clone();
        let mut member = archive.reader(index)?;
        let mut tensor = Tensor::for_overwrite(dtype, shape)?;
        io::copy(&mut member.by_ref().take(skipped), &mut io::sink()).map_err(failed)?;
        member.read_exact(tensor.bytes_mut()?).map_err(failed)?;
        // Reading past the end is what verifies the checksum.
        ensure!(member.read(&mut [0]).map_err(failed)? == 0, Input: "there is more data than the archive says");
        Ok(tensor)
    }
}
