//! Reading resources.

use super::tables::Tables;
use crate::builtin::Resource;
use crate::builtin::resource::{Blob, ExternalResource, ExternalValue};
use crate::builtin::storage::AlignedBytes;
use crate::bytecode::encoding::BUILTIN;
use crate::bytecode::wire::{Input, Result, resource_kind};
use crate::{Context, bail};

impl<'a> Tables<'a> {
    pub(super) fn read_resources(&mut self, ctx: &Context, mut index: Input<'a>, mut data: Input<'a>) -> Result<()> {
        for _ in 0..index.count()? {
            let group = self.name(&mut index)?;
            for _ in 0..index.count()? {
                self.charge_copy(&index, group.len())?;
                let (key, value) = self.resource(&mut index, &mut data)?;
                let value = value.ok_or_else(|| index.error("an external resource has no data"))?;
                ctx.resources.external().push(ExternalResource { group: group.into(), key: key.into(), value });
            }
        }
        while !index.is_empty() {
            let dialect = index.entry(&self.dialects, "dialect")?.name;
            if dialect != BUILTIN {
                bail!(
                    "the file has resources of the dialect '{}'; only builtin ones can be read",
                    dialect.escape_debug()
                );
            }
            for _ in 0..index.count()? {
                let (key, value) = self.resource(&mut index, &mut data)?;
                let resource = Resource::declare(ctx, key);
                match value {
                    Some(ExternalValue::Blob(blob)) => _ = resource.define(ctx, blob),
                    Some(_) => return Err(index.error("a builtin resource must be a blob")),
                    None => {}
                }
                self.resources.push(resource);
            }
        }
        Ok(())
    }

    /// A key, and its value unless that was left out.
    fn resource(&self, index: &mut Input<'a>, data: &mut Input<'a>) -> Result<(&'a str, Option<ExternalValue>)> {
        let key = self.name(index)?;
        let size = index.varint()?;
        let kind = index.byte()?;
        let mut data = data.part(size)?;
        let value = match kind {
            _ if data.is_empty() => return Ok((key, None)),
            resource_kind::BLOB => {
                let alignment = data.alignment()?;
                let len = data.varint()?;
                data.align(alignment)?;
                ExternalValue::Blob(Blob { alignment, data: AlignedBytes::new(data.bytes(len)?) })
            }
            resource_kind::BOOL => ExternalValue::Bool(data.byte()? != 0),
            resource_kind::STRING => {
                let string = data.varint()?;
                ExternalValue::String(self.string_at(&data, string)?.into())
            }
            _ => return Err(index.error(format_args!("{kind} is not a kind of resource"))),
        };
        data.finish("a resource")?;
        Ok((key, Some(value)))
    }
}
