//! The sections of a file that the IR refers to by number.

use std::cell::Cell;

use crate::builtin::Resource;
use crate::bytecode::encoding::{self, Encoding};
use crate::bytecode::wire::{Input, Result, Section, since};
use crate::{Attribute, Context, ErrorKind, OperationName, Type};

/// Sharing lets a small file stand for a huge amount of text. This much is allowed, plus [`EXPANSION_PER_BYTE`].
const EXPANSION_BASE: u64 = 64 << 20;
const EXPANSION_PER_BYTE: u64 = 64;

pub(in crate::bytecode) struct StoredDialect<'a> {
    pub(super) name: &'a str,
    pub(super) encoding: Option<&'static dyn Encoding>,
}

#[derive(Clone, Copy)]
pub(super) struct StoredName {
    pub(super) name: OperationName,
    /// Whether the writer knew the op, and so wrote its properties without their names.
    pub(super) was_registered: bool,
}

/// An attribute or a type, which is decoded when it is first needed.
pub(in crate::bytecode) struct Stored<'a, T> {
    pub(super) input: Input<'a>,
    pub(super) dialect: u32,
    pub(super) is_text: bool,
    pub(super) decoded: Cell<Option<Decoded<T>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Decoded<T> {
    pub(super) value: T,
    /// How many levels it has.
    pub(super) depth: u32,
    /// Its bytes, with those of its parts counted as often as they occur.
    pub(super) expanded: u64,
}

impl<T> Stored<'_, T> {
    pub(in crate::bytecode) fn known(value: T) -> Self {
        let decoded = Cell::new(Some(Decoded { value, depth: 0, expanded: 0 }));
        Self { input: Input::default(), dialect: 0, is_text: false, decoded }
    }
}

#[derive(Default)]
pub(in crate::bytecode) struct Tables<'a> {
    pub(super) version: u32,
    pub(super) dialects: Vec<StoredDialect<'a>>,
    pub(super) op_names: Vec<StoredName>,
    pub(super) properties: Vec<Input<'a>>,
    pub(super) resources: Vec<Resource>,
    pub(in crate::bytecode) strings: Vec<&'a [u8]>,
    pub(in crate::bytecode) attributes: Vec<Stored<'a, Attribute>>,
    pub(in crate::bytecode) types: Vec<Stored<'a, Type>>,
    pub(super) max_expansion: u64,
    /// The work done so far on shared things that are copied for each use.
    copied: Cell<u64>,
}

impl<'a> Tables<'a> {
    pub(in crate::bytecode) fn new(version: u32, file_len: usize) -> Self {
        Self { version, max_expansion: EXPANSION_BASE + EXPANSION_PER_BYTE * file_len as u64, ..Self::default() }
    }

    pub(super) fn check_expansion(&self, input: &Input<'_>, bytes: u64) -> Result<()> {
        if bytes > self.max_expansion {
            let limit = self.max_expansion >> 20;
            let error = input.error(format_args!("shared parts expand to more than the limit of {limit} MiB"));
            return Err(error.with_kind(ErrorKind::Limit));
        }
        Ok(())
    }

    pub(super) fn charge_copy(&self, input: &Input<'_>, bytes: usize) -> Result<()> {
        self.copied.set(self.copied.get() + bytes as u64);
        self.check_expansion(input, self.copied.get())
    }

    pub(super) fn string_at(&self, input: &Input<'_>, index: u64) -> Result<&'a [u8]> {
        let string = *input.look_up(&self.strings, index, "string")?;
        self.charge_copy(input, string.len())?;
        Ok(string)
    }

    pub(super) fn name_at(&self, input: &Input<'_>, index: u64) -> Result<&'a str> {
        str::from_utf8(self.string_at(input, index)?).map_err(|_| input.error("a name is not UTF-8"))
    }

    pub(super) fn name(&self, input: &mut Input<'_>) -> Result<&'a str> {
        let index = input.varint()?;
        self.name_at(input, index)
    }

    /// The sizes come first and in reverse. Each counts a final zero byte.
    pub(super) fn read_strings(&mut self, mut input: Input<'a>) -> Result<()> {
        let sizes = (0..input.count()?).map(|_| input.varint()).collect::<Result<Vec<_>>>()?;
        for &size in sizes.iter().rev() {
            let (_, string) = input.bytes(size)?.split_last().ok_or_else(|| input.error("a string has no end"))?;
            self.strings.push(string);
        }
        input.finish("the table of strings")
    }

    pub(super) fn read_properties(&mut self, mut input: Input<'a>) -> Result<()> {
        let count = if input.is_empty() { 0 } else { input.count()? };
        for _ in 0..count {
            let size = input.varint()?;
            self.properties.push(input.part(size)?);
        }
        input.finish("the table of properties")
    }

    /// A number that has a flag beside it from the version `since` on.
    pub(super) fn flagged_since(&self, since: u32, input: &mut Input<'_>) -> Result<(u64, bool)> {
        if self.version >= since { input.flagged() } else { Ok((input.varint()?, false)) }
    }

    pub(super) fn read_dialects(&mut self, ctx: &Context, mut input: Input<'a>) -> Result<()> {
        for _ in 0..input.count()? {
            let (name, has_version) = self.flagged_since(since::DIALECT_VERSIONS, &mut input)?;
            let name = self.name_at(&input, name)?;
            if has_version {
                input.section(Section::DialectVersion)?;
            }
            self.dialects.push(StoredDialect { name, encoding: encoding::of_dialect(ctx, name) });
        }
        if self.version >= since::OP_NAME_COUNT {
            input.count()?;
        }
        while !input.is_empty() {
            let dialect = input.entry(&self.dialects, "dialect")?.name;
            for _ in 0..input.count()? {
                let (name, was_registered) = self.flagged_since(since::PROPERTIES, &mut input)?;
                self.charge_copy(&input, dialect.len())?;
                let name = match self.name_at(&input, name)? {
                    "" => OperationName::get(ctx, dialect),
                    name => OperationName::get(ctx, &format!("{dialect}.{name}")),
                };
                self.op_names.push(StoredName { name, was_registered });
            }
        }
        Ok(())
    }

    pub(super) fn read_entries(&mut self, mut sizes: Input<'a>, mut data: Input<'a>) -> Result<()> {
        let attributes = sizes.count()?;
        let types = sizes.count()?;
        self.attributes = self.locate(attributes, &mut sizes, &mut data)?;
        self.types = self.locate(types, &mut sizes, &mut data)?;
        sizes.finish("the index of attributes and types")
    }

    fn locate<T>(&self, count: usize, sizes: &mut Input<'a>, data: &mut Input<'a>) -> Result<Vec<Stored<'a, T>>> {
        let mut entries = Vec::with_capacity(count);
        while entries.len() < count {
            let dialect = sizes.varint()?;
            sizes.look_up(&self.dialects, dialect, "dialect")?;
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged()?;
                let input = data.part(size)?;
                entries.push(Stored { input, dialect: dialect as u32, is_text: !is_encoded, decoded: Cell::new(None) });
            }
        }
        if entries.len() > count { Err(sizes.error("there are more entries than were announced")) } else { Ok(entries) }
    }
}
