//! What attributes and types have in common as entries of a file's tables.

use std::io::Write;

use super::encoding::{BUILTIN, Encoding};
use super::wire::Result;
use super::{Reader, Writer, read, write};
use crate::builtin::storage::{AttrData, TypeData};
use crate::{AttrHandle, Attribute, Context, Type, text};

pub(super) trait Entry: Copy {
    const NOUN: &'static str;

    fn id(self) -> usize;
    fn dialect(self, ctx: &Context) -> &str;
    fn parse(ctx: &Context, text: &str) -> Result<Self>;
    fn print(self, ctx: &Context, out: &mut Vec<u8>);
    fn decode(encoding: &dyn Encoding, reader: &mut Reader<'_>) -> Result<Self>;
    fn encode(self, encoding: &dyn Encoding, writer: &mut Writer<'_>) -> bool;
    fn stored<'t, 'a>(tables: &'t read::Tables<'a>) -> &'t [read::Stored<'a, Self>];
    fn numbering<'t>(writer: &'t mut Writer<'_>) -> &'t mut write::Numbering<Self>;
}

macro_rules! entry {
    ($name:ident, $noun:literal, $data:ident, $table:ident, $parse:ident, $read:ident, $write:ident) => {
        impl Entry for $name {
            const NOUN: &'static str = $noun;

            fn id(self) -> usize {
                self.id()
            }

            #[inline]
            fn dialect(self, ctx: &Context) -> &str {
                match self.data(ctx) {
                    $data::Dialect(value) => value.info.dialect(),
                    $data::Opaque { dialect, .. } => dialect.value(ctx),
                    _ => BUILTIN,
                }
            }

            fn parse(ctx: &Context, text: &str) -> Result<Self> {
                text::$parse(ctx, text)
            }

            fn print(self, ctx: &Context, out: &mut Vec<u8>) {
                write!(out, "{}", self.display(ctx)).expect("a vector takes any write");
            }

            fn decode(encoding: &dyn Encoding, reader: &mut Reader<'_>) -> Result<Self> {
                encoding.$read(reader)
            }

            fn encode(self, encoding: &dyn Encoding, writer: &mut Writer<'_>) -> bool {
                encoding.$write(self, writer)
            }

            fn stored<'t, 'a>(tables: &'t read::Tables<'a>) -> &'t [read::Stored<'a, Self>] {
                &tables.$table
            }

            fn numbering<'t>(writer: &'t mut Writer<'_>) -> &'t mut write::Numbering<Self> {
                &mut writer.$table
            }
        }
    };
}

entry!(Attribute, "attribute", AttrData, attributes, parse_attribute, read_attribute, write_attribute);
entry!(Type, "type", TypeData, types, parse_type, read_type, write_type);
