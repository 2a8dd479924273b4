//! The constants of the format, and its numbers and sections as bytes.

use crate::Diagnostic;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) const MAGIC: &[u8] = b"ML\xefR";
const PADDING: u8 = 0xcb;
/// Set in the id of a section that states an alignment.
const ALIGNED: u8 = 0x80;

/// The first version with each feature.
pub(super) mod since {
    pub(crate) const DIALECT_VERSIONS: u32 = 1;
    pub(crate) const REGION_SECTIONS: u32 = 2;
    pub(crate) const USE_ORDERS: u32 = 3;
    pub(crate) const OPTIONAL_ARGUMENT_LOCATIONS: u32 = 4;
    pub(crate) const OP_NAME_COUNT: u32 = 4;
    pub(crate) const PROPERTIES: u32 = 5;
    pub(crate) const SPARSE_SEGMENT_SIZES: u32 = 6;
}

bitflags::bitflags! {
    /// Which parts an op has.
    #[derive(Clone, Copy)]
    pub(super) struct Has: u8 {
        const ATTRIBUTES = 1;
        const RESULTS = 2;
        const OPERANDS = 4;
        const SUCCESSORS = 8;
        const REGIONS = 16;
        const USE_ORDERS = 32;
        const PROPERTIES = 64;
    }
}

pub(super) mod resource_kind {
    pub(crate) const BLOB: u8 = 0;
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const STRING: u8 = 2;
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Section {
    Strings,
    Dialects,
    Entries,
    EntrySizes,
    Ir,
    Resources,
    ResourceIndex,
    DialectVersion,
    Properties,
}

impl Section {
    pub(super) const COUNT: usize = Self::Properties as usize + 1;
}

/// A position in a part of a file. Nothing that it reads is trusted.
#[derive(Clone, Copy, Default)]
pub(super) struct Input<'a> {
    /// From the start of the file, so that `position` serves for messages and alignment, to the end of the part.
    data: &'a [u8],
    position: usize,
}

impl<'a> Input<'a> {
    pub(super) fn new(file: &'a [u8]) -> Self {
        Self { data: file, position: 0 }
    }

    #[cold]
    pub(super) fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("invalid bytecode at byte {}: {message}", self.position))
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.data[self.position..]
    }

    pub(super) fn is_empty(&self) -> bool {
        self.position == self.data.len()
    }

    /// Checks that nothing is left of `what`.
    pub(super) fn finish(&self, what: &str) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.error(format_args!("{what} has bytes left over"))) }
    }

    #[cold]
    fn too_short(&self, needed: u64) -> Diagnostic {
        let left = self.rest().len();
        self.error(format_args!("the data ends early (bytes needed: {needed}, left: {left}); is the file truncated?"))
    }

    #[inline]
    pub(super) fn bytes(&mut self, len: u64) -> Result<&'a [u8]> {
        let bytes = usize::try_from(len).ok().and_then(|len| self.rest().get(..len));
        let bytes = bytes.ok_or_else(|| self.too_short(len))?;
        self.position += bytes.len();
        Ok(bytes)
    }

    /// The next `len` bytes, as a part of their own.
    pub(super) fn part(&mut self, len: u64) -> Result<Self> {
        let position = self.position;
        self.bytes(len)?;
        Ok(Self { data: &self.data[..self.position], position })
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Result<u8> {
        let byte = *self.data.get(self.position).ok_or_else(|| self.too_short(1))?;
        self.position += 1;
        Ok(byte)
    }

    /// A number whose first byte has one trailing zero bit for each byte that follows.
    #[inline(always)]
    pub(super) fn varint(&mut self) -> Result<u64> {
        if let Some(&byte) = self.data.get(self.position)
            && byte & 1 == 1
        {
            self.position += 1;
            return Ok((byte >> 1).into());
        }
        if let Some(&word) = self.rest().first_chunk::<8>()
            && word[0] != 0
        {
            let len = word[0].trailing_zeros() + 1;
            self.position += len as usize;
            return Ok(u64::from_le_bytes(word) << (64 - 8 * len) >> (64 - 7 * len));
        }
        self.varint_bytewise()
    }

    fn varint_bytewise(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high = self.bytes(more.into())?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    /// A number with a flag in its lowest bit.
    #[inline]
    pub(super) fn flagged(&mut self) -> Result<(u64, bool)> {
        self.varint().map(|value| (value >> 1, value & 1 == 1))
    }

    /// The length of a list that follows. Each item takes a byte or more, so it is safe to allocate for.
    #[inline]
    pub(super) fn count(&mut self) -> Result<usize> {
        let count = self.varint()?;
        self.check_count(count)
    }

    #[inline]
    pub(super) fn check_count(&self, count: u64) -> Result<usize> {
        if count > self.rest().len() as u64 { Err(self.too_short(count)) } else { Ok(count as usize) }
    }

    /// The entry of a table of `what` that a number from the file refers to.
    #[inline]
    pub(super) fn look_up<'t, T>(&self, table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
        let entry = usize::try_from(index).ok().and_then(|index| table.get(index));
        entry.ok_or_else(|| self.error(format_args!("there is no {what} number {index}, only {}", table.len())))
    }

    /// Reads a number, and looks it up.
    #[inline]
    pub(super) fn entry<'t, T>(&mut self, table: &'t [T], what: &str) -> Result<&'t T> {
        let index = self.varint()?;
        self.look_up(table, index, what)
    }

    pub(super) fn nul_terminated(&mut self) -> Result<&'a [u8]> {
        let len = memchr::memchr(0, self.rest()).ok_or_else(|| self.too_short(self.rest().len() as u64 + 1))?;
        Ok(&self.bytes(len as u64 + 1)?[..len])
    }

    pub(super) fn alignment(&mut self) -> Result<u32> {
        let alignment = self.varint()?;
        let valid = u32::try_from(alignment).ok().filter(|alignment| alignment.is_power_of_two());
        valid.ok_or_else(|| self.error(format_args!("the alignment {alignment} is not a power of two below 2^32")))
    }

    pub(super) fn align(&mut self, alignment: u32) -> Result<()> {
        while !self.position.is_multiple_of(alignment as usize) {
            if self.byte()? != PADDING {
                return Err(self.error("expected padding"));
            }
        }
        Ok(())
    }

    /// The id and the contents of a section.
    pub(super) fn any_section(&mut self) -> Result<(u8, Self)> {
        let id = self.byte()?;
        let len = self.varint()?;
        if id & ALIGNED != 0 {
            let alignment = self.alignment()?;
            self.align(alignment)?;
        }
        Ok((id & !ALIGNED, self.part(len)?))
    }

    pub(super) fn section(&mut self, expected: Section) -> Result<Self> {
        match self.any_section()? {
            (id, contents) if id == expected as u8 => Ok(contents),
            (id, contents) => Err(contents.error(format_args!("expected section {}, found {id}", expected as u8))),
        }
    }
}

/// Appends what [`Input`] reads.
pub(super) trait Output {
    fn varint(&mut self, value: u64);
    fn align(&mut self, alignment: u32);
    fn section(&mut self, id: Section, contents: &[u8], alignment: u32);

    #[inline]
    fn size(&mut self, size: usize) {
        self.varint(size as u64);
    }

    #[inline]
    fn flagged(&mut self, value: usize, flag: bool) {
        self.varint((value as u64) << 1 | u64::from(flag));
    }
}

impl Output for Vec<u8> {
    #[inline]
    fn varint(&mut self, value: u64) {
        if value < 0x80 {
            return self.push((value << 1 | 1) as u8);
        }
        let len = value.ilog2() / 7 + 1;
        if len > 8 {
            self.push(0);
            self.extend_from_slice(&value.to_le_bytes());
        } else {
            // Copying a whole word and cutting it back is quicker than copying a varying length.
            self.extend_from_slice(&((value << 1 | 1) << (len - 1)).to_le_bytes());
            self.truncate(self.len() - 8 + len as usize);
        }
    }

    fn align(&mut self, alignment: u32) {
        self.resize(self.len().next_multiple_of(alignment as usize), PADDING);
    }

    fn section(&mut self, id: Section, contents: &[u8], alignment: u32) {
        let start = self.len();
        self.push(id as u8);
        self.size(contents.len());
        if !self.len().is_multiple_of(alignment as usize) {
            self[start] |= ALIGNED;
            self.varint(alignment.into());
            self.align(alignment);
        }
        self.extend_from_slice(contents);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_round_trip() {
        for value in (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
            // With and without bytes after it, to take both paths of the reader.
            for spare in [0, 8] {
                let mut bytes = Vec::new();
                bytes.varint(value);
                bytes.extend(vec![0xff; spare]);
                let mut input = Input::new(&bytes);
                assert_eq!((input.varint().unwrap(), input.rest().len()), (value, spare));
            }
        }
    }

    #[test]
    fn a_count_cannot_exceed_the_data() {
        assert_eq!(Input::new(&[0x05, 0, 0]).count().unwrap(), 2);
        assert!(Input::new(&[0x07, 0, 0]).count().is_err());
    }
}
