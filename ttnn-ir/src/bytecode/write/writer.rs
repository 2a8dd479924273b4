//! Writing the parts of an attribute, a type or an op's properties.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::numbering::{Numbering, Pool};
use crate::builtin::Resource;
use crate::bytecode::MAX_DEPTH;
use crate::bytecode::encoding::{self, BUILTIN, Encoding};
use crate::bytecode::entry::Entry;
use crate::bytecode::wire::{Output, Result};
use crate::{Attribute, Context, Diagnostic, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::bytecode) enum Pass {
    /// Finds everything that is referred to, and how often. No bytes are kept.
    Count,
    /// Writes, with the numbers that the counts gave.
    Emit,
    /// Writes a fragment, which numbers things as it meets them.
    Fragment,
}

/// Takes the parts of an attribute, a type or an op's properties, for a [`Reader`](crate::bytecode::Reader).
#[doc(alias = "DialectBytecodeWriter")]
pub struct Writer<'a> {
    ctx: &'a Context,
    version: u32,
    pub(super) pass: Pass,
    pub(in crate::bytecode) out: Vec<u8>,
    pub(in crate::bytecode) strings: Pool,
    pub(in crate::bytecode) attributes: Numbering<Attribute>,
    pub(in crate::bytecode) types: Numbering<Type>,
    pub(super) resources: Numbering<Resource>,
    pub(super) dialects: Vec<(&'a str, Option<&'static dyn Encoding>)>,
    dialect_numbers: HashMap<&'a str, u32>,
    depth: usize,
    /// How many references one mention counts for.
    pub(super) weight: u32,
    error: Option<Diagnostic>,
}

impl<'a> Writer<'a> {
    pub(in crate::bytecode) fn new(ctx: &'a Context, version: u32, pass: Pass) -> Self {
        Self {
            ctx,
            version,
            pass,
            out: Vec::new(),
            strings: Pool::default(),
            attributes: Numbering::default(),
            types: Numbering::default(),
            resources: Numbering::default(),
            dialects: Vec::new(),
            dialect_numbers: HashMap::default(),
            depth: 0,
            weight: 1,
            error: None,
        }
    }

    /// The context that the values belong to.
    pub fn ctx(&self) -> &'a Context {
        self.ctx
    }

    /// The version of the format.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// One byte.
    pub fn byte(&mut self, byte: u8) {
        if self.pass != Pass::Count {
            self.out.push(byte);
        }
    }

    /// An unsigned number. Smaller ones take fewer bytes.
    #[inline]
    pub fn varint(&mut self, value: u64) {
        if self.pass != Pass::Count {
            self.out.varint(value);
        }
    }

    /// A signed number. Those nearer to zero take fewer bytes.
    pub fn signed_varint(&mut self, value: i64) {
        self.varint((value << 1 ^ value >> 63) as u64);
    }

    /// Bytes that are stored in place.
    pub fn blob(&mut self, bytes: &[u8]) {
        if self.pass != Pass::Count {
            self.out.size(bytes.len());
            self.out.extend_from_slice(bytes);
        }
    }

    /// Bytes that are stored once for the whole file.
    pub fn string(&mut self, bytes: &[u8]) {
        if self.pass != Pass::Count {
            self.out.size(self.strings.add(bytes));
        }
    }

    /// The number of `items`, then each of them.
    pub fn list<T: Copy>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, T)) {
        self.varint(items.len() as u64);
        for &value in items {
            item(self, value);
        }
    }

    /// An attribute.
    #[inline]
    pub fn attribute(&mut self, attr: impl Into<Attribute>) {
        let number = self.number(attr.into());
        self.varint(number as u64);
    }

    /// An attribute that may be absent.
    pub fn optional_attribute(&mut self, attr: Option<impl Into<Attribute>>) {
        let flagged = attr.map_or(0, |attr| self.number(attr.into()) << 1 | 1);
        self.varint(flagged as u64);
    }

    /// A type.
    #[inline]
    pub fn ty(&mut self, ty: impl Into<Type>) {
        let number = self.number(ty.into());
        self.varint(number as u64);
    }

    pub(in crate::bytecode) fn resource(&mut self, resource: Resource) {
        let number =
            self.resources.number(resource.id()).unwrap_or_else(|| self.resources.add(resource, resource.id(), 0));
        self.varint(number as u64);
    }

    /// Makes the whole write fail. The first cause is kept.
    #[cold]
    pub(in crate::bytecode) fn fail(&mut self, message: impl Into<String>) {
        self.error.get_or_insert_with(|| Diagnostic::error(message));
    }

    #[inline]
    pub(in crate::bytecode) fn check(&mut self) -> Result<()> {
        match self.error.take() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    #[inline]
    pub(super) fn dialect_number(&mut self, name: &'a str) -> u32 {
        // Nearly every entry is builtin, as the root is.
        if name == BUILTIN && matches!(self.dialects.first(), Some(&(BUILTIN, _))) {
            return 0;
        }
        *self.dialect_numbers.entry(name).or_insert_with(|| {
            self.dialects.push((name, encoding::of_dialect(self.ctx, name)));
            self.dialects.len() as u32 - 1
        })
    }

    #[inline]
    pub(super) fn number<T: Entry>(&mut self, value: T) -> usize {
        let weight = self.weight;
        let known = match self.pass {
            Pass::Count => T::numbering(self).count(value.id(), weight),
            Pass::Emit | Pass::Fragment => T::numbering(self).number(value.id()),
        };
        known.unwrap_or_else(|| self.add(value))
    }

    #[inline(never)]
    fn add<T: Entry>(&mut self, value: T) -> usize {
        let dialect = self.dialect_number(value.dialect(self.ctx));
        let number = T::numbering(self).add(value, value.id(), dialect);
        match self.pass {
            Pass::Count if self.depth >= MAX_DEPTH => {
                self.fail(format!("has attributes or types that are nested more than {MAX_DEPTH} deep"))
            }
            Pass::Count if let Some(parts) = value.link_parts(self.ctx) => self.count_links(parts),
            Pass::Count => {
                self.depth += 1;
                self.encode(value, dialect);
                self.depth -= 1;
            }
            Pass::Emit => self.fail("a dialect's encoding wrote something else the second time"),
            Pass::Fragment => {}
        }
        number
    }

    /// Counts the parts of a link in the order that recursion would, but without it.
    fn count_links(&mut self, [first, second]: [Attribute; 2]) {
        let mut pending: SmallVec<[Attribute; 8]> = smallvec![second, first];
        while let Some(part) = pending.pop() {
            match part.link_parts(self.ctx) {
                Some([first, second]) if self.attributes.number(part.id()).is_none() => {
                    let dialect = self.dialect_number(BUILTIN);
                    self.attributes.add(part, part.id(), dialect);
                    pending.extend([second, first]);
                }
                _ => self.attribute(part),
            }
        }
    }

    /// Writes `value` in the encoding of its dialect, if that has one for it.
    pub(super) fn encode<T: Entry>(&mut self, value: T, dialect: u32) -> bool {
        self.dialects[dialect as usize].1.is_some_and(|encoding| value.encode(encoding, self))
    }
}
