//! The properties of a registered op, as the code that TableGen generates stores them: in order, without names.

use super::wire::{Result, since};
use super::{Reader, Writer};
use crate::builtin::DenseI32ArrayAttr;
use crate::op::{Codec, Layout};
use crate::{AttrHandle, AttrInfo, Attribute, Field, OpInfo};

enum Form {
    Required,
    /// With a flag for whether it is there. A default counts, even if it has been filled in.
    Optional,
    /// The sizes of this many groups, in place.
    Segments(usize),
    Native(&'static Codec),
}

/// The slots in the order of the wire, or nothing if that is their own order.
///
/// Attributes come first, by name, then native properties as they were declared, then segment sizes. Version 5 has
/// segment sizes as attributes, sorted among the others.
#[inline]
fn reordered(info: &OpInfo, sizes_in_place: bool) -> Vec<usize> {
    if sizes_in_place && !info.attributes.iter().any(AttrInfo::is_property) {
        return Vec::new();
    }
    let mut slots: Vec<usize> = (0..info.attributes.len()).collect();
    slots.sort_by_key(|&slot| match form(info, slot, sizes_in_place) {
        Form::Required | Form::Optional => (0, None, info.attributes[slot].name),
        Form::Native(_) => (1, info.fields.iter().position(|&field| field == Field::Attribute(slot)), ""),
        Form::Segments(_) => (2, Some(slot), ""),
    });
    slots
}

#[inline]
fn form(info: &OpInfo, slot: usize, sizes_in_place: bool) -> Form {
    let attr = &info.attributes[slot];
    match Layout::Segments(slot) {
        layout if sizes_in_place && layout == info.operand_layout => Form::Segments(info.operands.len()),
        layout if sizes_in_place && layout == info.result_layout => Form::Segments(info.results.len()),
        _ if let Some(codec) = attr.codec => Form::Native(codec),
        _ if attr.is_optional || attr.default.is_some() => Form::Optional,
        _ => Form::Required,
    }
}

#[inline]
fn wire_order(info: &OpInfo, version: u32) -> impl Iterator<Item = (usize, Form)> {
    let sizes_in_place = version >= since::SPARSE_SEGMENT_SIZES;
    let order = reordered(info, sizes_in_place);
    (0..info.attributes.len()).map(move |position| {
        let slot = order.get(position).copied().unwrap_or(position);
        (slot, form(info, slot, sizes_in_place))
    })
}

impl Writer<'_> {
    pub(crate) fn slots(&mut self, info: &OpInfo, slots: &[Option<Attribute>]) {
        let ctx = self.ctx();
        for (slot, form) in wire_order(info, self.version()) {
            let name = info.attributes[slot].name;
            match (form, slots[slot]) {
                (Form::Optional, attr) => self.optional_attribute(attr),
                (Form::Native(_), None) if !info.attributes[slot].is_optional => {
                    self.fail(format!("requires property '{name}'"))
                }
                (Form::Native(codec), attr) => match attr.map_or(Ok(()), |attr| info.attributes[slot].check(ctx, attr))
                {
                    Ok(()) => codec.write(attr, self),
                    Err(error) => self.fail(error.message().to_owned()),
                },
                (Form::Required, Some(attr)) => self.attribute(attr),
                (Form::Segments(groups), Some(attr)) => {
                    match attr.cast::<DenseI32ArrayAttr>(ctx).map(|sizes| sizes.value(ctx)) {
                        Some(sizes) if sizes.len() == groups && sizes.iter().all(|&size| size >= 0) => {
                            self.segment_sizes(sizes)
                        }
                        _ => self.fail(format!("attribute '{name}' must list {groups} sizes")),
                    }
                }
                (_, None) => self.fail(format!("requires attribute '{name}'")),
            }
        }
    }

    /// All the sizes, or if at least half are zero, the others with their indices in their low bits.
    fn segment_sizes(&mut self, sizes: &[i32]) {
        let nonzero = || (0u64..).zip(sizes).filter(|&(_, &size)| size != 0);
        let count = nonzero().count();
        let last = nonzero().last().map(|(index, _)| index);
        if count > sizes.len() / 2 || last > Some(255) {
            self.varint((sizes.len() as u64) << 1);
            for &size in sizes {
                self.varint(size as u64);
            }
            return;
        }
        self.varint((count as u64) << 1 | 1);
        if let Some(last) = last {
            let index_bits = u64::BITS - last.leading_zeros();
            self.varint(index_bits.into());
            for (index, &size) in nonzero() {
                self.varint((size as u64) << index_bits | index);
            }
        }
    }
}

impl Reader<'_> {
    pub(crate) fn slots(&mut self, info: &OpInfo, slots: &mut [Option<Attribute>]) -> Result<()> {
        for (slot, form) in wire_order(info, self.version()) {
            slots[slot] = match form {
                Form::Required => Some(self.attribute()?),
                Form::Native(codec) => codec.read(self)?,
                Form::Optional => self.optional_attribute()?,
                Form::Segments(groups) => Some(DenseI32ArrayAttr::get(self.ctx(), &self.segment_sizes(groups)?).into()),
            };
            if let Some(attr) = slots[slot] {
                info.attributes[slot].check(self.ctx(), attr)?;
            }
        }
        Ok(())
    }

    fn segment_sizes(&mut self, groups: usize) -> Result<Vec<i32>> {
        let mut sizes = vec![0; groups];
        let (count, is_sparse) = self.input.flagged()?;
        let index_bits = if is_sparse && count > 0 { self.varint::<u8>()? } else { 0 };
        if index_bits > 8 || (!is_sparse && count != groups as u64) {
            return Err(self.error(format_args!("expected the sizes of {groups} groups")));
        }
        for position in 0..count {
            let packed: u64 = self.varint()?;
            let index = if is_sparse { packed & ((1 << index_bits) - 1) } else { position };
            match (sizes.get_mut(index as usize), i32::try_from(packed >> index_bits)) {
                (Some(slot), Ok(size)) => *slot = size,
                _ => return Err(self.error(format_args!("a segment size does not fit any of {groups} groups"))),
            }
        }
        Ok(sizes)
    }
}
