//! What attributes and types have in common as entries of a file's tables.

use std::io::Write;

use super::encoding::{BUILTIN, Encoding};
use super::wire::Result;
use super::{Reader, Writer, read, write};
use crate::builtin::storage::{AttrData, TypeData};
use crate::{AttrHandle, Attribute, Context, Type, text};

pub(super) trait Entry: Copy {
    const NOUN: &'static str;
    /// Whether an entry of this table can be a link: a name or a call site in a chain of locations.
    const MAY_LINK: bool;

    fn id(self) -> usize;
    fn dialect(self, ctx: &Context) -> &str;
    /// The two parts of a link. Chains may have any length, and do not count as nesting.
    fn link_parts(self, ctx: &Context) -> Option<[Attribute; 2]>;
    fn parse(ctx: &Context, text: &str) -> Result<Self>;
    fn print(self, ctx: &Context, out: &mut Vec<u8>);
    fn decode(encoding: &dyn Encoding, reader: &mut Reader<'_>) -> Result<Self>;
    fn encode(self, encoding: &dyn Encoding, writer: &mut Writer<'_>) -> bool;
    fn stored<'t, 'a>(tables: &'t read::Tables<'a>) -> &'t [read::Stored<'a, Self>];
    fn numbering<'t>(writer: &'t mut Writer<'_>) -> &'t mut write::Numbering<Self>;
}

impl Entry for Attribute {
    const NOUN: &'static str = "attribute";
    const MAY_LINK: bool = true;

    fn id(self) -> usize {
        self.id()
    }

    #[inline]
    fn dialect(self, ctx: &Context) -> &str {
        match self.data(ctx) {
            AttrData::Dialect(value) => value.info.dialect(),
            AttrData::Opaque { dialect, .. } => dialect.value(ctx),
            _ => BUILTIN,
        }
    }

    #[inline]
    fn link_parts(self, ctx: &Context) -> Option<[Attribute; 2]> {
        match *self.data(ctx) {
            AttrData::NameLoc { name, child } => Some([name.into(), child.into()]),
            AttrData::CallSiteLoc { callee, caller } => Some([callee.into(), caller.into()]),
            _ => None,
        }
    }

    fn parse(ctx: &Context, text: &str) -> Result<Self> {
        text::parse_attribute(ctx, text)
    }

    fn print(self, ctx: &Context, out: &mut Vec<u8>) {
        write!(out, "{}", self.display(ctx)).expect("a vector takes any write");
    }

    fn decode(encoding: &dyn Encoding, reader: &mut Reader<'_>) -> Result<Self> {
        encoding.read_attribute(reader)
    }

    fn encode(self, encoding: &dyn Encoding, writer: &mut Writer<'_>) -> bool {
        encoding.write_attribute(self, writer)
    }

    fn stored<'t, 'a>(tables: &'t read::Tables<'a>) -> &'t [read::Stored<'a, Self>] {
        &tables.attributes
    }

    fn numbering<'t>(writer: &'t mut Writer<'_>) -> &'t mut write::Numbering<Self> {
        &mut writer.attributes
    }
}

impl Entry for Type {
    const NOUN: &'static str = "type";
    const MAY_LINK: bool = false;

    fn id(self) -> usize {
        self.id()
    }

    #[inline]
    fn dialect(self, ctx: &Context) -> &str {
        match self.data(ctx) {
            TypeData::Dialect(value) => value.info.dialect(),
            TypeData::Opaque { dialect, .. } => dialect.value(ctx),
            _ => BUILTIN,
        }
    }

    fn link_parts(self, _: &Context) -> Option<[Attribute; 2]> {
        None
    }

    fn parse(ctx: &Context, text: &str) -> Result<Self> {
        text::parse_type(ctx, text)
    }

    fn print(self, ctx: &Context, out: &mut Vec<u8>) {
        write!(out, "{}", self.display(ctx)).expect("a vector takes any write");
    }

    fn decode(encoding: &dyn Encoding, reader: &mut Reader<'_>) -> Result<Self> {
        encoding.read_type(reader)
    }

    fn encode(self, encoding: &dyn Encoding, writer: &mut Writer<'_>) -> bool {
        encoding.write_type(self, writer)
    }

    fn stored<'t, 'a>(tables: &'t read::Tables<'a>) -> &'t [read::Stored<'a, Self>] {
        &tables.types
    }

    fn numbering<'t>(writer: &'t mut Writer<'_>) -> &'t mut write::Numbering<Self> {
        &mut writer.types
    }
}
