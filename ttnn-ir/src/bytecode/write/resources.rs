//! Writing resources.

use super::Writer;
use crate::builtin::resource::{Blob, ExternalValue};
use crate::bytecode::encoding::BUILTIN;
use crate::bytecode::wire::{Output, Result, Section, resource_kind};
use crate::ensure;

/// Padding is written out, so a few bytes of text could otherwise ask for gigabytes.
const MAX_ALIGNMENT: u32 = 1 << 21;

/// The bytes of all resources.
struct Data {
    bytes: Vec<u8>,
    alignment: u32,
}

/// What the index says of one resource.
struct Listing<'a> {
    key: &'a str,
    size: usize,
    kind: u8,
}

impl Data {
    fn blob<'a>(&mut self, key: &'a str, blob: Option<&Blob>) -> Result<Listing<'a>> {
        let start = self.bytes.len();
        if let Some(&Blob { alignment, ref data }) = blob {
            ensure!(
                alignment <= MAX_ALIGNMENT,
                "the resource '{key}' is aligned to {alignment} bytes; the limit is {MAX_ALIGNMENT}"
            );
            self.bytes.varint(alignment.into());
            self.bytes.size(data.len());
            self.bytes.align(alignment);
            self.bytes.extend_from_slice(data);
            self.alignment = self.alignment.max(alignment);
        }
        Ok(Listing { key, size: self.bytes.len() - start, kind: resource_kind::BLOB })
    }

    fn small<'a>(&mut self, key: &'a str, kind: u8, write: impl FnOnce(&mut Vec<u8>)) -> Listing<'a> {
        let start = self.bytes.len();
        write(&mut self.bytes);
        Listing { key, size: self.bytes.len() - start, kind }
    }
}

impl Writer<'_> {
    /// Numbers the resources that have data before those that have none.
    pub(super) fn sort_resources(&mut self) {
        let mut resources = std::mem::take(&mut self.resources).entries;
        resources.sort_by_key(|entry| entry.value.blob(self.ctx()).is_none());
        for entry in resources {
            self.resources.add(entry.value, entry.value.id(), 0);
        }
    }

    pub(super) fn write_resources(&mut self, file: &mut Vec<u8>) -> Result<()> {
        let ctx = self.ctx();
        let mut index = Vec::new();
        let mut data = Data { bytes: Vec::new(), alignment: 1 };

        let external = ctx.resources.external();
        let groups = || external.chunk_by(|a, b| a.group == b.group);
        index.size(groups().count());
        for group in groups() {
            let mut listings = Vec::new();
            for resource in group {
                let key = &*resource.key;
                listings.push(match &resource.value {
                    ExternalValue::Blob(blob) => data.blob(key, Some(blob))?,
                    ExternalValue::Bool(flag) => data.small(key, resource_kind::BOOL, |out| out.push((*flag).into())),
                    ExternalValue::String(text) => {
                        data.small(key, resource_kind::STRING, |out| out.size(self.strings.add(text)))
                    }
                });
            }
            index.size(self.strings.add(group[0].group.as_bytes()));
            self.write_listings(&listings, &mut index);
        }

        if !self.resources.entries.is_empty() {
            let resources = self.resources.entries.iter().map(|entry| entry.value);
            let listings = resources
                .map(|resource| data.blob(resource.name(ctx), resource.blob(ctx)))
                .collect::<Result<Vec<_>>>()?;
            index.varint(self.dialect_number(BUILTIN).into());
            self.write_listings(&listings, &mut index);
        }
        file.section(Section::ResourceIndex, &index, 1);
        file.section(Section::Resources, &data.bytes, data.alignment);
        Ok(())
    }

    fn write_listings(&mut self, listings: &[Listing<'_>], index: &mut Vec<u8>) {
        index.size(listings.len());
        for listing in listings {
            index.size(self.strings.add(listing.key.as_bytes()));
            index.size(listing.size);
            index.push(listing.kind);
        }
    }
}
