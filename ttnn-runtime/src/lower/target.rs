//! The mesh and the chip that a program was compiled for.

use ttnn_ir::{AttrHandle, Context, Operation, Value};
use ttnn_ops::ttcore::{Arch, ChipDesc, CompositeOp, DeviceDesc, SystemDescAttr};
use ttnn_ops::ttnn::TensorLayout;

use super::entry::body;
use crate::error::{Result, bail, ensure};
use crate::target::{Chip, Mesh, System, Tensors, Wiring};

/// What the compiler writes for a Wormhole and for a Blackhole when it is given no system descriptor. Firmware keeps more.
const PLACEHOLDER_L1_BASES: [u64; 2] = [1024, 98_304];

/// The mesh for the function `entry`, as the modules around it describe it. The user may have `asked` for a shape.
pub(crate) fn mesh_for(
    ctx: &Context,
    entry: Operation,
    system: Option<System>,
    asked: Option<[usize; 2]>,
) -> Result<Mesh> {
    let shape = shape(ctx, entry, asked)?;
    let wiring = ttnn_ops::declared_device(ctx, entry).map_or([Wiring::Unknown; 2], declared_wiring);
    match system {
        Some(system) => Mesh::new(shape, *system.chip(), wiring)?.opened_on(system),
        None => Mesh::new(shape, chip(ctx, entry)?, wiring),
    }
}

/// A program is TTIR if it has ops of that dialect or composites, and nothing of TTNN: neither an op nor a layout.
pub(super) fn tensors_of(ctx: &Context, entry: Operation) -> Tensors {
    let has_layout =
        |value: &Value| value.ty(ctx).cast(ctx).is_some_and(|tensor| TensorLayout::of(ctx, tensor).is_some());
    if body(ctx, entry).is_some_and(|block| block.arguments(ctx).iter().any(has_layout)) {
        return Tensors::OnCard;
    }
    let mut tensors = Tensors::OnCard;
    for op in entry.parent_op(ctx).unwrap_or(entry).walk(ctx) {
        match op.info(ctx).map(|class| class.dialect()) {
            Some("ttnn") => return Tensors::OnCard,
            Some("ttir") => tensors = Tensors::Exact,
            _ if op.is::<CompositeOp>(ctx) => tensors = Tensors::Exact,
            _ => {}
        }
    }
    tensors
}

fn shape(ctx: &Context, entry: Operation, asked: Option<[usize; 2]>) -> Result<Option<[i64; 2]>> {
    let declared = ttnn_ops::mesh_shape(ctx, entry)?;
    let asked = asked.map(|shape| shape.map(|extent| i64::try_from(extent).unwrap_or(i64::MAX)));
    if let (Some(declared), Some(asked)) = (declared, asked) {
        // The types of a program are those of one chip of the mesh that it was compiled for.
        ensure!(
            declared == asked,
            "is for a {}x{} mesh, so it cannot run with --mesh {}x{}",
            declared[0],
            declared[1],
            asked[0],
            asked[1]
        );
    }
    Ok(declared.or(asked))
}

/// The chip that the modules around `entry` describe, or else a Wormhole.
pub(crate) fn chip(ctx: &Context, entry: Operation) -> Result<Chip> {
    let of_module = |module: Operation| module.attr(ctx, "ttcore.system_desc")?.cast::<SystemDescAttr>(ctx);
    let Some(system) = entry.ancestors(ctx).find_map(of_module) else { return Ok(Chip::WORMHOLE) };
    match system.value(ctx).chip_descs.first() {
        Some(chip) => described_chip(ctx, chip.value(ctx)),
        None => bail!("is in a module whose system descriptor has no chip"),
    }
}

/// `meshTopology` lists the axes in reverse.
fn declared_wiring(device: &DeviceDesc) -> [Wiring; 2] {
    [1, 0].map(|index| device.mesh_topology.get(index).copied().map_or(Wiring::Unknown, Wiring::from))
}

fn described_chip(ctx: &Context, described: &ChipDesc) -> Result<Chip> {
    let known = match described.arch.value(ctx) {
        Arch::WormholeB0 => Chip::WORMHOLE,
        Arch::Blackhole => Chip::BLACKHOLE,
        other => Chip { arch: ttnn_ir::Enum::keyword(other), ..Chip::BLACKHOLE },
    };
    let cores = described.grid.iter().fold(1, |cores: u64, &side| cores.saturating_mul(side.max(0) as u64));
    let columns = described.grid.last().map_or(1, |&side| side.max(1) as u64);
    let l1_reserved = described.l1_unreserved_base.into();
    let chip = Chip {
        cores,
        grid: [cores / columns, columns],
        l1_size: described.l1_size.into(),
        l1_reserved: if PLACEHOLDER_L1_BASES.contains(&l1_reserved) { known.l1_reserved } else { l1_reserved },
        l1_alignment: described.noc_l1_address_align_bytes.into(),
        dram_banks: described.num_dram_channels.into(),
        dram_bank_size: described.dram_channel_size.into(),
        dram_reserved: described.dram_unreserved_base.into(),
        dram_alignment: described.noc_dram_address_align_bytes.into(),
        ..known
    };
    const LIMIT: u64 = 1 << 20;
    let figures = [
        ("cores", chip.cores),
        ("DRAM channels", chip.dram_banks),
        ("bytes of L1 alignment", chip.l1_alignment),
        ("bytes of DRAM alignment", chip.dram_alignment),
    ];
    for (what, figure) in figures {
        ensure!((1..=LIMIT).contains(&figure), "is for a chip with {figure} {what}, but that must be 1 to {LIMIT}");
    }
    Ok(chip)
}
