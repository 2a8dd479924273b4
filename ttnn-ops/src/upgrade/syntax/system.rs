//! Descriptions of chips, devices and meshes.

use ttnn_ir::Diagnostic;

use super::{Editor, Group};

/// What other attributes need to know of the chip.
pub(super) struct Chip {
    pub(super) columns: i64,
    dram_channels: u32,
}

impl Chip {
    /// It stands in where a file describes no chip.
    pub(super) const WORMHOLE: Self = Self { columns: 8, dram_channels: 12 };
}

pub(super) fn chip(editor: &mut Editor<'_>, chip: &Group<'_>) -> Result<(), Diagnostic> {
    if !chip.starts_with("arch") {
        return Ok(());
    }
    let [arch, .., last] = &chip.items[..] else { return Ok(()) };
    let Some(channels) = chip.field("num_dram_channels") else { return Ok(()) };
    if arch.value().contains("grayskull") {
        return Err(editor.refuse(chip, "today's dialect has no Grayskull chip"));
    }
    let columns = chip.field("grid").and_then(|grid| grid.value().split_once('x')?.1.trim().parse().ok());
    editor.chip = Chip {
        columns: columns.filter(|&columns| columns > 0).unwrap_or(Chip::WORMHOLE.columns),
        dram_channels: channels.value().parse().unwrap_or(Chip::WORMHOLE.dram_channels),
    };
    let channels = editor.chip.dram_channels;
    if let Some(half) = chip.field("dst_register_size_tiles")
        && let Ok(tiles) = half.value().parse::<u32>()
    {
        // The old figure counted one half of the double-buffered register.
        editor.replace(half.span.clone(), format!("dst_physical_size_tiles = {}", 2 * u64::from(tiles)));
    }
    if chip.field("dram_grid").is_none() {
        editor.insert_after(last, format_args!("dram_grid = 1x{channels}"));
    }
    if chip.field("dram_bank_to_logical_worker_noc0").is_none() {
        // Which core is nearest to a bank depends on the rows that the chip has disabled, which is not recorded.
        editor.insert_after(last, "dram_bank_to_logical_worker_noc0 = [], dram_bank_to_logical_worker_noc1 = []");
    }
    Ok(())
}

pub(super) fn device(editor: &mut Editor<'_>, device: &Group<'_>) -> Result<(), Diagnostic> {
    if device.starts_with("workerGrid") && device.field("dramGrid").is_none() {
        let channels = editor.chip.dram_channels;
        editor.insert_after(&device.items[0], format_args!("dramGrid = #ttcore.grid<1x{channels}>"));
    }
    Ok(())
}

pub(super) fn grid(editor: &mut Editor<'_>, grid: &Group<'_>) -> Result<(), Diagnostic> {
    if let ("#ttcore.grid", [shape, map]) = (grid.head, &grid.items[..])
        && map.key().is_none()
    {
        // tt-mlir gives every worker grid this inverse, which leaves out the chip.
        let dims: Vec<_> = (1..=shape.text.split('x').count()).map(|dim| format!("d{dim}")).collect();
        editor.insert(map.span.start, "virt_to_physical_map = ");
        editor.insert_after(map, format_args!("physical_to_virt_map = (d0, {0}) -> ({0})", dims.join(", ")));
    }
    Ok(())
}

/// One entry of a dictionary becomes two.
pub(super) fn tensor_sharding(editor: &mut Editor<'_>, sharding: &Group<'_>) -> Result<(), Diagnostic> {
    if let ("#ttcore", [status, shape]) = (sharding.head, &sharding.items[..])
        && status.text.starts_with("runtime_tensor_sharding")
        && let [value] = &status.groups[..]
        && let Some(key) = editor.source[..sharding.start].trim_end().strip_suffix('=')
        && let Some(before) = key.trim_end().strip_suffix("ttcore.runtime_tensor_sharding")
    {
        editor.replace(before.len()..value.start + value.head.len(), "ttcore.shard_status = #ttcore.shard_status");
        editor.insert(shape.span.start, "ttcore.local_shape = #ttcore<local_shape ");
    }
    Ok(())
}

pub(super) fn moved_to_ttcore(editor: &mut Editor<'_>, group: &Group<'_>) -> Result<(), Diagnostic> {
    if matches!(group.head, "#ttnn.topology" | "#ttnn.fabric_connection_config") {
        editor.replace(group.start..group.start + "#ttnn".len(), "#ttcore");
    }
    Ok(())
}

/// Today's enum has no `identity`. It passes the parser as a string, and the op that holds it is then removed.
pub(super) fn identity_shard_type(editor: &mut Editor<'_>, group: &Group<'_>) {
    if let ("#ttcore.shard_type", [kind]) = (group.head, &group.items[..])
        && kind.text == "identity"
    {
        editor.replace(group.start..group.close + 1, "\"identity\"");
    }
}
