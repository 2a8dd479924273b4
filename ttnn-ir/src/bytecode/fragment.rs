//! Bytecode for one value, outside any file.

use super::read::{Stored, Tables};
use super::wire::{Input, Result};
use super::write::Pass;
use super::{Reader, Writer, check_version};
use crate::{Attribute, Context, Type};

/// What a [`Writer`] makes of one value, such as an op's [`Properties`](crate::Properties), outside any file.
///
/// The bytes are those that a file would hold, with attributes, types and strings each numbered from zero in the order
/// of their first mention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    version: u32,
    bytes: Vec<u8>,
    attributes: Vec<Attribute>,
    types: Vec<Type>,
    strings: Vec<Vec<u8>>,
}

impl Fragment {
    /// Records what `write` writes in `version` of the format.
    ///
    /// # Errors
    /// If there is no such version, or the value is incomplete.
    pub fn write(ctx: &Context, version: u32, write: impl FnOnce(&mut Writer<'_>)) -> Result<Self> {
        let mut writer = Writer::new(ctx, check_version(version.into())?, Pass::Fragment);
        write(&mut writer);
        writer.check()?;
        Ok(Self {
            version,
            attributes: writer.attributes.entries.iter().map(|entry| entry.value).collect(),
            types: writer.types.entries.iter().map(|entry| entry.value).collect(),
            strings: writer.strings.iter().map(<[u8]>::to_vec).collect(),
            bytes: writer.out,
        })
    }

    /// Gives the bytes to `read`.
    ///
    /// # Errors
    /// If `read` fails or leaves bytes unread.
    pub fn read<T>(&self, ctx: &Context, read: impl FnOnce(&mut Reader<'_>) -> Result<T>) -> Result<T> {
        let mut tables = Tables::new(self.version, self.bytes.len() + self.strings.iter().map(Vec::len).sum::<usize>());
        tables.attributes = self.attributes.iter().copied().map(Stored::known).collect();
        tables.types = self.types.iter().copied().map(Stored::known).collect();
        tables.strings = self.strings.iter().map(Vec::as_slice).collect();
        let mut reader = Reader::new(ctx, &tables, Input::new(&self.bytes));
        let value = read(&mut reader)?;
        reader.input.finish("the fragment")?;
        Ok(value)
    }

    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The attributes that the bytes refer to, by number.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }
}
