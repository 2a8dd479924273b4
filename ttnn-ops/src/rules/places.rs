//! Which tensors of an op must be on the device, and which on the host.

use std::ops::Range;

use ttnn_ir::{AttrHandle, Context, Operation, Type, ValueInfo, bail, ensure};

use crate::check::Checked;
use crate::ttnn::{BufferType, MemoryConfigAttr, TensorLayout};

/// Where an op needs a tensor: `#[ttnn_op(with = Place::Host)]` on a field, or on the op for all its fields.
///
/// Where neither says, an op of the `ttnn` dialect needs it on the device, and any other op takes either. A tensor
/// whose type has no layout is accepted everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the memory of the chips.
    Device,
    /// In the memory of the host.
    Host,
    /// In either.
    Either,
}

/// Where `op` needs its operand number `index`.
pub fn operand_place(ctx: &Context, op: Operation, index: usize) -> Place {
    let fields = op.info(ctx).map_or(&[][..], |info| info.operands());
    place(ctx, op, field_at(fields, index, |group| op.operand_span(ctx, group)))
}

/// Where `op` puts its result number `index`.
pub fn result_place(ctx: &Context, op: Operation, index: usize) -> Place {
    let fields = op.info(ctx).map_or(&[][..], |info| info.results());
    place(ctx, op, field_at(fields, index, |group| op.result_span(ctx, group)))
}

fn field_at(fields: &[ValueInfo], index: usize, span: impl Fn(usize) -> Range<usize>) -> Option<&ValueInfo> {
    (0..fields.len()).find(|&group| span(group).contains(&index)).map(|group| &fields[group])
}

fn place(ctx: &Context, op: Operation, field: Option<&ValueInfo>) -> Place {
    let (Some(info), Some(field)) = (op.info(ctx), field) else { return Place::Either };
    let default = if info.dialect() == "ttnn" { Place::Device } else { Place::Either };
    field.annotation::<Place>().or(info.annotation::<Place>()).copied().unwrap_or(default)
}

/// The side that the layout of a tensor type names.
fn stated_place(ctx: &Context, ty: Type) -> Place {
    match ty.cast(ctx).and_then(|tensor| TensorLayout::of(ctx, tensor)) {
        Some(layout) if layout.buffer_type == BufferType::SystemMemory => Place::Host,
        Some(_) => Place::Device,
        None => Place::Either,
    }
}

pub(super) fn check(ctx: &Context, op: Operation) -> Checked {
    for (index, operand) in op.operands(ctx).iter().enumerate() {
        match (operand_place(ctx, op, index), stated_place(ctx, operand.ty(ctx))) {
            (Place::Device, Place::Host) => {
                bail!("needs operand #{index} on the device, but it is a host tensor; use 'ttnn.to_device' first")
            }
            (Place::Host, Place::Device) => {
                bail!("needs operand #{index} on the host, but it is on the device; use 'ttnn.from_device' first")
            }
            _ => {}
        }
    }
    for (index, result) in op.results(ctx).iter().enumerate() {
        match (result_place(ctx, op, index), stated_place(ctx, result.ty(ctx))) {
            (Place::Device, Place::Host) => bail!("gives result #{index} on the device, but its type says the host"),
            (Place::Host, Place::Device) => bail!("gives result #{index} on the host, but its type says the device"),
            _ => {}
        }
    }
    check_memory_config(ctx, op)
}

/// A layout counts its shards in tiles, but a `memory_config` counts elements, and so can ask for part of a tile.
fn check_memory_config(ctx: &Context, op: Operation) -> Checked {
    if let Some(config) = op.attr(ctx, "memory_config").and_then(|attr| attr.cast::<MemoryConfigAttr>(ctx))
        && let Some(shard) = config.value(ctx).shard_spec
        && let [.., height, width] = shard.value(ctx).shape.value(ctx).shape[..]
        && let Some(result) = op.results(ctx).first().and_then(|result| result.ty(ctx).cast(ctx))
        && let Some([rows @ (1..), columns @ (1..)]) = TensorLayout::of(ctx, result).and_then(|layout| layout.tile)
    {
        ensure!(
            height % rows == 0 && width % columns == 0,
            "the shards of a tiled tensor must be multiples of {rows}x{columns}, but they are {height}x{width}"
        );
    }
    Ok(())
}
