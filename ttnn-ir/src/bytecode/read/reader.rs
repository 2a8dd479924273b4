//! Reading the parts of an attribute, a type or an op's properties.

use std::fmt::Display;

use super::tables::{Decoded, Stored, Tables};
use crate::builtin::Resource;
use crate::bytecode::encoding::BUILTIN;
use crate::bytecode::entry::Entry;
use crate::bytecode::wire::{Input, Result};
use crate::bytecode::{MAX_DEPTH, builtin_attrs};
use crate::{AttrHandle, Attribute, Context, Diagnostic, ErrorKind, Type, TypeHandle};

/// Reads what a [`Writer`](crate::bytecode::Writer) wrote. Each method fails if the bytes are not what it expects.
#[doc(alias = "DialectBytecodeReader")]
pub struct Reader<'a> {
    ctx: &'a Context,
    tables: &'a Tables<'a>,
    pub(in crate::bytecode) input: Input<'a>,
    /// How many entries are being decoded around this one.
    level: u32,
    /// The greatest depth of the parts read so far.
    depth: u32,
    /// The expanded size of the parts read so far.
    expanded: u64,
}

impl<'a> Reader<'a> {
    pub(in crate::bytecode) fn new(ctx: &'a Context, tables: &'a Tables<'a>, input: Input<'a>) -> Self {
        Self { ctx, tables, input, level: 0, depth: 0, expanded: 0 }
    }

    /// The context that values are made in.
    pub fn ctx(&self) -> &'a Context {
        self.ctx
    }

    /// The version of the format.
    pub fn version(&self) -> u32 {
        self.tables.version
    }

    /// An error at the current byte.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.input.error(message)
    }

    /// One byte.
    pub fn byte(&mut self) -> Result<u8> {
        self.input.byte()
    }

    /// An unsigned number, which must fit `T`.
    #[inline]
    pub fn varint<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let value = self.input.varint()?;
        T::try_from(value).map_err(|_| self.error(format_args!("the number {value} is too large")))
    }

    /// A signed number.
    pub fn signed_varint(&mut self) -> Result<i64> {
        self.input.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -(zigzag as i64 & 1))
    }

    /// Bytes that are stored in place.
    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let len = self.input.varint()?;
        self.input.bytes(len)
    }

    /// Bytes that are stored once for the whole file.
    pub fn string(&mut self) -> Result<&'a [u8]> {
        let index = self.input.varint()?;
        let string = self.tables.string_at(&self.input, index)?;
        self.expanded += string.len() as u64;
        Ok(string)
    }

    /// A length, then that many items. Each must take at least one byte.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.input.count()?;
        let mut items = Vec::with_capacity(count.min(64));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// An attribute, which must be an `A`.
    #[inline]
    pub fn attribute<A: AttrHandle>(&mut self) -> Result<A> {
        let index = self.input.varint()?;
        self.attribute_at(index)
    }

    /// An attribute that may be absent.
    pub fn optional_attribute<A: AttrHandle>(&mut self) -> Result<Option<A>> {
        let (index, present) = self.input.flagged()?;
        if present { self.attribute_at(index).map(Some) } else { Ok(None) }
    }

    /// A type, which must be a `T`.
    #[inline]
    pub fn ty<T: TypeHandle>(&mut self) -> Result<T> {
        let index = self.input.varint()?;
        self.entry::<Type>(index)?.cast(self.ctx).ok_or_else(|| self.error(format_args!("expected {}", T::SUMMARY)))
    }

    pub(in crate::bytecode) fn resource(&mut self) -> Result<Resource> {
        self.input.entry(&self.tables.resources, "resource").copied()
    }

    #[inline]
    pub(super) fn attribute_at<A: AttrHandle>(&mut self, index: u64) -> Result<A> {
        let attr = self.entry::<Attribute>(index)?;
        attr.cast(self.ctx).ok_or_else(|| self.error(format_args!("expected {}", A::SUMMARY)))
    }

    #[inline(always)]
    pub(super) fn entry<T: Entry>(&mut self, index: u64) -> Result<T> {
        let stored = self.input.look_up(T::stored(self.tables), index, T::NOUN)?;
        let decoded = match stored.decoded.get() {
            Some(decoded) => decoded,
            None => self.decode(stored)?,
        };
        self.depth = self.depth.max(decoded.depth);
        self.expanded = self.expanded.saturating_add(decoded.expanded);
        Ok(decoded.value)
    }

    #[inline(never)]
    fn decode<T: Entry>(&self, stored: &Stored<'a, T>) -> Result<Decoded<T>> {
        let Some(parts) = self.link_parts(stored) else { return self.decode_at(stored, 1) };
        for part in parts {
            self.decode_links_from(part)?;
        }
        self.decode_at(stored, 0)
    }

    fn link_parts<T: Entry>(&self, stored: &Stored<'a, T>) -> Option<[u64; 2]> {
        if !T::MAY_LINK || stored.is_text || self.tables.dialects[stored.dialect as usize].name != BUILTIN {
            return None;
        }
        builtin_attrs::link_parts(stored.input)
    }

    /// The attribute with this number and its parts, if it is a link of a chain of locations that is not decoded yet.
    fn pending_link(&self, index: u64) -> Option<(&'a Stored<'a, Attribute>, [u64; 2])> {
        let stored = self.tables.attributes.get(usize::try_from(index).ok()?)?;
        if stored.decoded.get().is_some() {
            return None;
        }
        Some((stored, self.link_parts(stored)?))
    }

    /// Decodes the links that can be reached from attribute `index`, innermost first.
    fn decode_links_from(&self, index: u64) -> Result<()> {
        let mut path = Vec::from_iter(self.pending_link(index));
        while let Some(&(stored, parts)) = path.last() {
            if path.len() > self.tables.attributes.len() {
                return Err(stored.input.error("this location contains itself"));
            }
            match parts.into_iter().find_map(|part| self.pending_link(part)) {
                Some(inner) => path.push(inner),
                None => {
                    self.decode_at(stored, 0)?;
                    path.pop();
                }
            }
        }
        Ok(())
    }

    /// Decodes an entry that counts as `levels` levels of nesting.
    fn decode_at<T: Entry>(&self, stored: &Stored<'a, T>, levels: u32) -> Result<Decoded<T>> {
        let mut parts = Self { level: self.level + levels, ..Self::new(self.ctx, self.tables, stored.input) };
        parts.check_depth::<T>(parts.level)?;
        let dialect = &self.tables.dialects[stored.dialect as usize];
        let value = match dialect.encoding {
            _ if stored.is_text => parts.parse(dialect.name)?,
            Some(encoding) => T::decode(encoding, &mut parts)?,
            None => return Err(unknown_encoding(T::NOUN, dialect.name)),
        };
        parts.input.finish(T::NOUN)?;
        let expanded = parts.expanded.saturating_add(stored.input.rest().len() as u64);
        let decoded = Decoded { value, depth: parts.depth + levels, expanded };
        parts.check_depth::<T>(decoded.depth)?;
        self.tables.check_expansion(&stored.input, expanded)?;
        stored.decoded.set(Some(decoded));
        Ok(decoded)
    }

    fn check_depth<T: Entry>(&self, depth: u32) -> Result<()> {
        if depth as usize > MAX_DEPTH {
            let message = format!("this {} contains itself, or is nested more than {MAX_DEPTH} deep", T::NOUN);
            return Err(self.error(message).with_kind(ErrorKind::Limit));
        }
        Ok(())
    }

    fn parse<T: Entry>(&mut self, dialect: &str) -> Result<T> {
        let start = self.input;
        let text = str::from_utf8(self.input.nul_terminated()?).map_err(|_| start.error("the text is not UTF-8"))?;
        T::parse(self.ctx, text).map_err(|error| {
            let shown: String = text.chars().filter(|c| !c.is_control()).take(60).collect();
            let more = if shown.len() < text.len() { "..." } else { "" };
            let error = error.unplaced().prefixed(format_args!("cannot read the {} `{shown}{more}`", T::NOUN));
            if self.ctx.has_dialect(dialect) { super::from_another_revision(error) } else { error }
        })
    }
}

#[cold]
fn unknown_encoding(noun: &str, dialect: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "the dialect '{}' stores this file's {noun}s in an encoding of its own, which is not registered here; {}",
        dialect.escape_debug(),
        super::DUMP_GENERIC_TEXT
    ))
}
