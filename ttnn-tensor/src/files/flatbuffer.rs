//! Reading a few fields of a flatbuffer by their numbers, with every access checked.
//!
//! Tenstorrent's schemas have hundreds of tables and change weekly, while the fields that are needed here stay put.

use bytemuck::Pod;
use flatbuffers::{InvalidFlatbuffer, Verifier, VerifierOptions, field_index_to_field_offset};

use super::bytes::damaged;
use crate::error::{Error, ErrorKind, Result};

/// A table inside a flatbuffer. Fields count from 0 in the schema's order, and a union takes two: its tag, then its value.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    bytes: &'a [u8],
    position: usize,
}

fn invalid(cause: InvalidFlatbuffer) -> Error {
    damaged("flatbuffer", cause)
}

fn cut_short() -> Error {
    Error::of(ErrorKind::Input, "the flatbuffer file is damaged or cut short: an offset points past its end")
}

impl<'a> Table<'a> {
    /// The table that the offset at `position` of `bytes` points to. That is 0 for a root, or 4 after a size prefix.
    pub fn at(bytes: &'a [u8], position: usize) -> Result<Self> {
        let start = Self { bytes, position };
        Ok(Self { bytes, position: start.follow(position)? })
    }

    fn slice(self, position: usize, len: usize) -> Result<&'a [u8]> {
        self.bytes.get(position..).and_then(|rest| rest.get(..len)).ok_or_else(cut_short)
    }

    fn read<T: Pod>(self, position: usize) -> Result<T> {
        Ok(bytemuck::pod_read_unaligned(self.slice(position, size_of::<T>())?))
    }

    fn follow(self, position: usize) -> Result<usize> {
        position.checked_add(self.read::<u32>(position)? as usize).ok_or_else(cut_short)
    }

    /// Where a field is stored, unless it has its default.
    fn find(self, field: u16) -> Result<Option<usize>> {
        let options = VerifierOptions::default();
        let mut verifier = Verifier::new(&options, self.bytes);
        let mut table = verifier.visit_table(self.position).map_err(invalid)?;
        table.deref(field_index_to_field_offset(field)).map_err(invalid)
    }

    fn require(self, field: u16) -> Result<usize> {
        let missing = || Error::of(ErrorKind::Input, "the flatbuffer lacks a field that this format always has");
        self.find(field)?.ok_or_else(missing)
    }

    /// Whether the field is stored.
    pub fn has(self, field: u16) -> Result<bool> {
        Ok(self.find(field)?.is_some())
    }

    /// A number or a struct. One that is not stored is zero.
    pub fn scalar<T: Pod>(self, field: u16) -> Result<T> {
        match self.find(field)? {
            Some(position) => self.read(position),
            None => Ok(T::zeroed()),
        }
    }

    /// The struct that a union holds.
    pub fn union_struct<T: Pod>(self, field: u16) -> Result<T> {
        self.read(self.follow(self.require(field)?)?)
    }

    /// A table that has to be there.
    pub fn table(self, field: u16) -> Result<Self> {
        Self::at(self.bytes, self.require(field)?)
    }

    /// Where the elements of a vector start, and their bytes. A vector that is not stored is empty.
    fn elements(self, field: u16, width: usize) -> Result<(usize, &'a [u8])> {
        let Some(position) = self.find(field)? else { return Ok((0, &[])) };
        let vector = self.follow(position)?;
        let count = self.read::<u32>(vector)? as usize;
        let start = vector + size_of::<u32>();
        Ok((start, self.slice(start, count.saturating_mul(width))?))
    }

    /// The bytes of a string.
    pub fn string(self, field: u16) -> Result<&'a [u8]> {
        Ok(self.elements(field, 1)?.1)
    }

    /// A vector of numbers or structs.
    pub fn vector<T: Pod>(self, field: u16) -> Result<Vec<T>> {
        let (_, bytes) = self.elements(field, size_of::<T>())?;
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    /// A vector of tables.
    pub fn tables(self, field: u16) -> Result<Vec<Self>> {
        let (start, offsets) = self.elements(field, size_of::<u32>())?;
        (start..start + offsets.len())
            .step_by(size_of::<u32>())
            .map(|position| Self::at(self.bytes, position))
            .collect()
    }
}
