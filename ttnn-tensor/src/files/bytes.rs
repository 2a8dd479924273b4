//! The bytes of a file, read on demand.
//!
//! Nothing is mapped: a mapped file that another process cuts short kills this one, and one that is rewritten changes
//! tensors in the middle of a run.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use positioned_io::ReadAt;
use rayon::prelude::*;

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::tensor::{DType, Dims, Tensor, element_count};

/// What one thread reads at a time.
const PIECE: usize = 8 << 20;

/// Cloning shares the file.
#[derive(Clone)]
pub(super) struct Bytes {
    store: Arc<Store>,
    stamp: Stamp,
}

enum Store {
    Open(File),
    /// Opened for each read, since a folder may have more files than a process may hold open.
    Closed(PathBuf),
    /// All that came through a pipe.
    Memory(Vec<u8>),
}

/// What writing to a file changes.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        Self { len: metadata.len(), modified: metadata.modified().ok() }
    }
}

impl Bytes {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            return Ok(Self { store: Arc::new(Store::Open(file)), stamp: metadata.into() });
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let stamp = Stamp { len: bytes.len() as u64, modified: None };
        Ok(Self { store: Arc::new(Store::Memory(bytes)), stamp })
    }

    /// As [`Bytes::open`], but holds no descriptor between reads.
    pub(super) fn of_member(path: &Path) -> Result<Self> {
        let stamp = std::fs::metadata(path)?.into();
        Ok(Self { store: Arc::new(Store::Closed(std::path::absolute(path)?)), stamp })
    }

    pub(super) fn len(&self) -> u64 {
        self.stamp.len
    }

    /// Fills `out` from `offset` on, or fails if the file is no longer what it was when it was opened.
    fn fill(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        let reopened;
        let file = match &*self.store {
            Store::Memory(bytes) => return bytes.read_exact_at(offset, out),
            Store::Open(file) => file,
            Store::Closed(path) => {
                reopened = File::open(path)?;
                &reopened
            }
        };
        let outcome = if out.len() <= PIECE {
            file.read_exact_at(offset, out)
        } else {
            let pieces = out.par_chunks_mut(PIECE).enumerate();
            pieces.try_for_each(|(index, piece)| file.read_exact_at(offset + (index * PIECE) as u64, piece))
        };
        if Stamp::from(file.metadata()?) != self.stamp {
            return Err(io::Error::other("the file was changed after it was opened"));
        }
        outcome
    }

    fn check_holds(&self, offset: u64, len: u64) -> Result<()> {
        let fits = offset.checked_add(len).is_some_and(|end| end <= self.len());
        ensure!(fits, Input: "the file is damaged or cut short: it ends after {} bytes", self.len());
        Ok(())
    }

    /// The `len` bytes from `offset` on.
    pub(super) fn read(&self, offset: u64, len: u64) -> Result<Tensor> {
        self.check_holds(offset, len)?;
        self.tensor(offset, DType::U8, &[len as usize])
    }

    /// The row-major elements from `offset` on.
    pub(super) fn tensor(&self, offset: u64, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        self.check_holds(offset, size_of_array(dtype, shape)?)?;
        let mut tensor = Tensor::for_overwrite(dtype, shape)?;
        self.fill(offset, tensor.bytes_mut()?)?;
        Ok(tensor)
    }

    pub(super) fn reader(&self) -> Reader {
        Reader { bytes: self.clone(), position: 0 }
    }
}

pub(super) fn size_of_array(dtype: DType, shape: &[usize]) -> Result<u64> {
    Ok((element_count(shape)? * dtype.width()) as u64)
}

/// Fails unless an array of this type and shape takes `found` bytes.
pub(super) fn check_size(dtype: DType, shape: &[usize], found: u64) -> Result<()> {
    let expected = size_of_array(dtype, shape)?;
    ensure!(found == expected, Input: "shape {} takes {expected} bytes, but there are {found}", Dims(shape));
    Ok(())
}

/// An error that says what kind of file is damaged.
pub(super) fn damaged(format: &str, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::caused_by(ErrorKind::Input, format!("the {format} file is damaged or cut short"), cause)
}

#[derive(Clone)]
pub(super) struct Reader {
    bytes: Bytes,
    position: u64,
}

impl Reader {
    pub(super) fn position(&self) -> u64 {
        self.position
    }
}

impl Read for Reader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.len().saturating_sub(self.position).min(out.len() as u64);
        if count > 0 {
            self.bytes.fill(self.position, &mut out[..count as usize])?;
        }
        self.position += count;
        Ok(count as usize)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(distance) => self.bytes.len().checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
