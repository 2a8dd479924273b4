//! The layout of a tensor in words, for an editor.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::{Context, Operation, Type};
use ttnn_ops::ttnn::TensorLayout;
use ttnn_tensor::tensor::Dims;

use crate::error::Result;
use crate::lower;
use crate::target::memory::Bytes;
use crate::target::{Chip, ShardKind, TensorSpec, Tensors};

/// A list in Markdown, for a tensor with a TTNN layout. Its figures are those that a run would account for.
pub(super) fn describe(ctx: &Context, near: Operation, ty: Type) -> Option<String> {
    let layout = TensorLayout::of(ctx, ty.cast::<RankedTensorType>(ctx)?)?;
    let lines = lines(ctx, near, ty, &layout).unwrap_or_else(|error| {
        vec![format!("Its size is not known, since an op with it {}", error.diagnostic().message())]
    });
    Some(format!("- {}", lines.join("\n- ")))
}

fn lines(ctx: &Context, near: Operation, ty: Type, layout: &TensorLayout<'_>) -> Result<Vec<String>> {
    let chip = lower::chip(ctx, near)?;
    let spec = TensorSpec::new(ctx, ty, &chip, Tensors::OnCard)?;
    let mut lines = vec![order(ctx, &spec, layout), place(&spec, &chip)];
    let footprint = spec.footprint();
    let Some(memory) = spec.memory() else {
        // The host pads to whole tiles, but has no pages to align.
        lines.push(size(footprint.data_bytes, spec.pages().saturating_mul(spec.page_bytes())));
        return Ok(lines);
    };
    lines.push(size(footprint.data_bytes, footprint.padded_bytes));
    let each = Bytes(footprint.bytes_per_bank);
    lines.push(format!("Takes {each} from each of the {} {memory} banks of a {} chip", memory.banks(&chip), chip.arch));
    Ok(lines)
}

fn order(ctx: &Context, spec: &TensorSpec, layout: &TensorLayout<'_>) -> String {
    let shape = Dims(spec.shape());
    let elements = match layout.data_type {
        Some(data_type) => data_type.to_string(),
        None => format!("`{}`", layout.element_type.display(ctx)),
    };
    let Some([height, width]) = layout.tile else { return format!("{shape} {elements}, row-major") };
    let rank = spec.rank().max(2) as isize;
    let padded: Vec<_> = (-rank..0).map(|dim| spec.padded_dim(dim) as usize).collect();
    let padding = if padded == spec.shape() { String::new() } else { format!(", padded to {}", Dims(&padded)) };
    format!("{shape} {elements}, in tiles of {height}x{width}{padding}")
}

fn place(spec: &TensorSpec, chip: &Chip) -> String {
    let Some(memory) = spec.memory() else { return "On the host".to_owned() };
    let Some(sharding) = spec.sharding() else {
        let pages = spec.pages();
        let noun = if pages == 1 { "page" } else { "pages" };
        let page = Bytes(spec.aligned_page_bytes());
        return format!("In {memory}, interleaved: {pages} {noun} of {page} over {} banks", memory.banks(chip));
    };
    let [height, width] = sharding.shard;
    let [rows, columns] = sharding.grid;
    let cut = match sharding.kind {
        ShardKind::Height => "height",
        ShardKind::Width => "width",
        ShardKind::Block => "block",
        ShardKind::Nd => return format!("In {memory}, in {} shards of {height}x{width} elements", sharding.cores),
    };
    let holders = if spec.is_in_l1() { "cores" } else { "banks" };
    let cores = sharding.cores;
    format!(
        "In {memory}, {cut}-sharded: {height}x{width} elements on each of {cores} {holders}, within {rows}x{columns}"
    )
}

fn size(data: u64, total: u64) -> String {
    let padding = total.saturating_sub(data);
    if padding == 0 {
        return format!("{}, with no padding", Bytes(total));
    }
    let percent = 100.0 * padding as f64 / total as f64;
    format!("{}: {} of data and {} of padding ({percent:.0}%)", Bytes(total), Bytes(data), Bytes(padding))
}
