//! The mesh and the chip that a program was compiled for.

use ttnn_ir::{AttrHandle, Context, Operation};
use ttnn_ops::ttcore::{Arch, ChipDesc, DeviceDesc, DeviceOp, MeshesAttr, SystemDescAttr};
use ttnn_ops::ttnn::GetDeviceOp;

use crate::error::{Result, bail, ensure};
use crate::model::wiring;
use crate::target::{Chip, System};
use crate::target::{Mesh, Wiring};

/// The mesh for the function `entry`, as the modules around it describe it.
pub(crate) fn mesh_for(ctx: &Context, entry: Operation, system: Option<System>) -> Result<Mesh> {
    let device = entry.ancestors(ctx).find_map(|module| {
        module.regions(ctx).iter().flat_map(|region| region.ops(ctx)).find_map(|op| op.cast::<DeviceOp>(ctx))
    });
    let device = device.map(|device| device.device_attr(ctx));
    let chip = match module_attr::<SystemDescAttr>(ctx, entry, "ttcore.system_desc") {
        Some(described) if system.is_none() => match described.value(ctx).chip_descs.first() {
            Some(chip) => described_chip(ctx, chip.value(ctx))?,
            None => bail!("is in a module whose system descriptor has no chip"),
        },
        _ => Chip::WORMHOLE,
    };
    let mesh = Mesh::new(mesh_shape(ctx, entry, device)?, chip, device.map_or([Wiring::Unknown; 2], declared_wiring))?;
    match system {
        Some(system) => mesh.opened_on(system),
        None => Ok(mesh),
    }
}

fn module_attr<A: AttrHandle>(ctx: &Context, entry: Operation, name: &str) -> Option<A> {
    entry.ancestors(ctx).find_map(|module| module.attr(ctx, name)?.cast(ctx))
}

fn mesh_shape(ctx: &Context, entry: Operation, device: Option<&DeviceDesc>) -> Result<[i64; 2]> {
    let named = || module_attr::<MeshesAttr>(ctx, entry, "ttcore.meshes")?.value(ctx).meshes.first();
    let opened = |scope: Operation| scope.walk_ops::<GetDeviceOp>(ctx).find_map(|op| op.mesh_shape(ctx));
    let declared = device.map(|device| &device.mesh_shape).or_else(|| named().map(|mesh| &mesh.value(ctx).shape));
    Ok(match declared.map(Vec::as_slice) {
        Some([]) => [1, 1],
        Some(&[columns]) => [1, columns],
        Some(&[rows, columns]) => [rows, columns],
        Some(shape) => bail!("is for a mesh of shape {shape:?}, but a mesh has at most two axes"),
        None => opened(entry).or_else(|| opened(entry.parent_op(ctx)?)).map_or([1, 1], |shape| [shape.y, shape.x]),
    })
}

/// `meshTopology` lists the axes in reverse.
fn declared_wiring(device: &DeviceDesc) -> [Wiring; 2] {
    [1, 0].map(|index| device.mesh_topology.get(index).copied().map_or(Wiring::Unknown, wiring))
}

fn described_chip(ctx: &Context, described: &ChipDesc) -> Result<Chip> {
    let known = match described.arch.value(ctx) {
        Arch::WormholeB0 => Chip::WORMHOLE,
        Arch::Blackhole => Chip::BLACKHOLE,
        other => Chip { arch: ttnn_ir::Enum::keyword(other), ..Chip::BLACKHOLE },
    };
    let chip = Chip {
        cores: described.grid.iter().fold(1, |cores: u64, &side| cores.saturating_mul(side.max(0) as u64)),
        l1_size: described.l1_size.into(),
        l1_reserved: described.l1_unreserved_base.into(),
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
