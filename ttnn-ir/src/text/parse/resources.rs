//! The section `{-# ... #-}`, which holds data apart from the IR.

use super::parser::{Parser, Result};
use crate::builtin::Resource;
use crate::builtin::resource::{Blob, ExternalResource, ExternalValue};
use crate::builtin::storage::AlignedBytes;

impl Parser<'_> {
    /// The resource whose name is next.
    pub(super) fn resource(&mut self) -> Result<Resource> {
        let name = self.keyword_or_string()?;
        let resource = self.resources.get(&name).copied().unwrap_or_else(|| Resource::declare(self.ctx(), &name));
        self.resources.insert(name, resource);
        Ok(resource)
    }

    pub(super) fn file_metadata(&mut self) -> Result<()> {
        let section = |parser: &mut Self| {
            let start = parser.position();
            let key = parser.keyword()?;
            let entry = match key {
                "dialect_resources" => Self::dialect_resource,
                "external_resources" => Self::external_resource,
                _ => return Err(parser.error_at(start, format!("unknown key '{key}' in file metadata dictionary"))),
            };
            parser.expect(":")?;
            let group = |parser: &mut Self| {
                let owner = parser.keyword()?;
                parser.expect(":")?;
                parser.delimited("{", "}", |parser| entry(parser, owner)).map(drop)
            };
            parser.delimited("{", "}", group).map(drop)
        };
        self.delimited("{-#", "#-}", section).map(drop)
    }

    fn dialect_resource(&mut self, dialect: &str) -> Result<()> {
        if dialect != "builtin" {
            return Err(self.error(format!("dialect '{dialect}' has no resources: only 'builtin' does")));
        }
        let start = self.position();
        let resource = self.resource()?;
        self.expect(":")?;
        let blob = self.blob()?;
        if resource.define(self.ctx(), blob) {
            Ok(())
        } else {
            Err(self.error_at(start, "this resource is defined twice"))
        }
    }

    fn external_resource(&mut self, group: &str) -> Result<()> {
        let key = self.keyword_or_string()?.into();
        self.expect(":")?;
        let value = match self.peek_keyword() {
            Some("true" | "false") => ExternalValue::Bool(self.keyword()? == "true"),
            _ if self.cursor.rest().starts_with(b"\"0x") => ExternalValue::Blob(self.blob()?),
            _ => ExternalValue::String(self.string_bytes()?.into()),
        };
        self.ctx().resources.external().push(ExternalResource { group: group.into(), key, value });
        Ok(())
    }

    /// Hexadecimal bytes, of which the first four are the alignment.
    fn blob(&mut self) -> Result<Blob> {
        let start = self.position();
        let bytes = self.hex_string()?;
        match bytes.split_first_chunk().map(|(alignment, data)| (u32::from_le_bytes(*alignment), data)) {
            Some((alignment, data)) if alignment.is_power_of_two() => {
                Ok(Blob { alignment, data: AlignedBytes::new(data) })
            }
            _ => Err(self.error_at(start, "a resource must begin with its alignment: a power of two in four bytes")),
        }
    }
}
