//! Which tensors of a `ttnn` op must be on the device, and which on the host.

use ttnn_ir::{AttrHandle, Context, Operation};
use ttnn_ops::ttnn::MemoryConfigAttr;

use crate::error::{Result, bail};
use crate::target::memory::check_whole_tiles;
use crate::target::{Place, TensorSpec};

#[derive(Clone, Copy)]
enum Side {
    Device,
    Host,
    Either,
}

/// For the first operand, the other operands, and the results.
fn rules(mnemonic: &str) -> [Side; 3] {
    use Side::{Device, Either, Host};
    match mnemonic {
        "to_layout" | "to_tensor_spec" | "typecast" | "dump_tensor" | "load_tensor" => [Either; 3],
        "alloc" | "arange" | "constant" | "empty" | "full" | "ones" | "rand" | "zeros" => [Either; 3],
        "conv1d" | "conv2d" | "conv3d" | "conv_transpose2d" => [Device, Either, Device],
        "distribute_tensor" => [Host, Either, Host],
        "aggregate_tensor" => [Either, Either, Host],
        "to_device" => [Either, Either, Device],
        "from_device" => [Device, Device, Host],
        "write_tensor" => [Either, Device, Device],
        _ if mnemonic.starts_with("prepare_") => [Either; 3],
        _ => [Device; 3],
    }
}

/// Refuses what a card would. Ops of other dialects decide for themselves.
pub(crate) fn check(ctx: &Context, op: Operation, operands: &[TensorSpec], results: &[TensorSpec]) -> Result<()> {
    let Some(mnemonic) = op.name(ctx).strip_prefix("ttnn.") else { return Ok(()) };
    let [first, others, result] = rules(mnemonic);
    for (index, spec) in operands.iter().enumerate() {
        match (if index == 0 { first } else { others }, spec.place()) {
            (Side::Device, Place::Host) => {
                bail!(
                    "needs operand #{index} on the device, but it is a host tensor ({spec}); use 'ttnn.to_device' first"
                )
            }
            (Side::Host, Place::Device(_)) => {
                bail!(
                    "needs operand #{index} on the host, but it is on the device ({spec}); use 'ttnn.from_device' first"
                )
            }
            _ => {}
        }
    }
    for (index, spec) in results.iter().enumerate() {
        match (result, spec.place()) {
            (Side::Device, Place::Host) => bail!("gives result #{index} on the device, but its type is {spec}"),
            (Side::Host, Place::Device(_)) => bail!("gives result #{index} on the host, but its type is {spec}"),
            _ => {}
        }
    }
    check_memory_config(ctx, op, results)
}

/// A layout counts its shards in tiles, but a `memory_config` counts elements, and so can ask for part of a tile.
fn check_memory_config(ctx: &Context, op: Operation, results: &[TensorSpec]) -> Result<()> {
    if let Some(tile) = results.first().and_then(|result| result.paging().tile)
        && let Some(config) = op.attr(ctx, "memory_config").and_then(|attr| attr.cast::<MemoryConfigAttr>(ctx))
        && let Some(shard) = config.value(ctx).shard_spec
        && let [.., height, width] = shard.value(ctx).shape.value(ctx).shape[..]
    {
        check_whole_tiles([height.unsigned_abs(), width.unsigned_abs()], tile)?;
    }
    Ok(())
}
