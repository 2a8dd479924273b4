//! A logical device, and the cores in it.

use ttnn_ir::builtin::AffineMap;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{AttrDef, AttrHandle, Context, Diagnostic, Verify, ensure};

use crate::syntax::parse_pair;
use crate::ttcore::Topology;

/// One or more chips seen as a single device.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.device",
    class = DeviceAttr,
    verify,
    format = "`<` `workerGrid` `=` qualified($worker_grid) `,` `dramGrid` `=` qualified($dram_grid) `,`
              `l1Map` `=` qualified($l1_map) `,` `dramMap` `=` qualified($dram_map) `,`
              `meshShape` `=` custom<DimensionList>($mesh_shape) `,`
              `chipIds` `=` `[` $chip_ids `]` (`,` `meshTopology` `=` `[` $mesh_topology^ `]`)? `>`"
)]
pub struct DeviceDesc {
    /// The worker cores, with their map to chip, row and column.
    pub worker_grid: GridAttr,
    /// The DRAM banks.
    pub dram_grid: GridAttr,
    /// From a position in a shard to chip, row, column and offset in L1.
    pub l1_map: AffineMap,
    /// The same for DRAM.
    pub dram_map: AffineMap,
    /// The chips along each axis. Empty for a single chip.
    pub mesh_shape: Vec<i64>,
    /// The chips, in row-major order.
    pub chip_ids: Vec<u32>,
    /// The wiring of each axis. Empty when not stated.
    #[ttnn_attr(default)]
    pub mesh_topology: Vec<Topology>,
}

/// A grid of cores.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.grid",
    format = "`<` custom<DimensionList>($shape)
              (`,` `virt_to_physical_map` `=` $virt_to_physical_map
               `,` `physical_to_virt_map` `=` $physical_to_virt_map^)? `>`"
)]
pub struct Grid {
    /// The cores along each axis.
    pub shape: Vec<i64>,
    /// From a position in the grid to chip, row and column. Empty when not stated.
    #[ttnn_attr(default)]
    pub virt_to_physical_map: AffineMap,
    /// The way back. Empty when not stated.
    #[ttnn_attr(default)]
    pub physical_to_virt_map: AffineMap,
}

/// The position of a core, row first.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.core_coord", format = "custom<DimensionList>($y, $x)")]
pub struct CoreCoord {
    /// Its row.
    pub y: i64,
    /// Its column.
    pub x: i64,
}

/// A rectangle of cores.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.core_range",
    verify,
    format = "`<` custom<Corner>($start_coord) `,` custom<Corner>($end_coord) `>`"
)]
pub struct CoreRange {
    /// The first corner.
    pub start_coord: CoreCoordAttr,
    /// The opposite corner, which is included.
    pub end_coord: CoreCoordAttr,
}

fn parse_corner(parser: &mut Parser<'_>) -> Result<CoreCoordAttr, Diagnostic> {
    let (y, x) = parse_pair(parser)?;
    Ok(CoreCoordAttr::get(parser.ctx(), &CoreCoord { y, x }))
}

fn print_corner(printer: &mut Printer<'_>, corner: &CoreCoordAttr) {
    let CoreCoord { y, x } = *corner.value(printer.ctx());
    write!(printer, "({y},{x})");
}

impl Verify for CoreRangeAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let CoreRange { start_coord, end_coord } = self.value(ctx);
        let start = start_coord.value(ctx);
        let end = end_coord.value(ctx);
        let first = (start.y, start.x);
        let last = (end.y, end.x);
        ensure!(start.y >= 0 && start.x >= 0, "`start_coord` is {first:?}, expected no negative coordinate");
        ensure!(start.y <= end.y && start.x <= end.x, "`start_coord` {first:?} lies past `end_coord` {last:?}");
        Ok(())
    }
}

impl Verify for DeviceAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let device = self.value(ctx);
        let mesh = &device.mesh_shape;
        let chips = device.chip_ids.len();
        ensure!(chips > 0, "`chipIds` is empty, expected at least one chip");
        let volume = mesh.iter().try_fold(1usize, |volume, &size| volume.checked_mul(size.try_into().ok()?));
        ensure!(
            volume == Some(chips),
            "`chipIds` lists {chips} chips, expected one for each place in `meshShape` {mesh:?}"
        );

        let workers = device.worker_grid.value(ctx);
        let banks = device.dram_grid.value(ctx);
        ensure!(banks.shape.len() == 2, "`dramGrid` has the shape {:?}, expected 2 dimensions", banks.shape);
        for (name, Grid { shape, .. }) in [("workerGrid", workers), ("dramGrid", banks)] {
            ensure!(shape.iter().all(|&size| size > 0), "`{name}` has the shape {shape:?}, expected positive sizes");
        }
        for (name, map, expected) in [
            ("virt_to_physical_map", &workers.virt_to_physical_map, &["chip", "row", "column"][..]),
            ("l1Map", &device.l1_map, &["chip", "row", "column", "offset"]),
            ("dramMap", &device.dram_map, &["chip", "row", "column", "offset"]),
        ] {
            let found = map.results().len();
            ensure!(found == expected.len(), "`{name}` has {found} results, expected {}", expected.join(", "));
        }
        let axes = device.mesh_topology.len();
        ensure!(
            axes == 0 || axes == mesh.len(),
            "`meshTopology` has {axes} entries, expected one for each axis of {mesh:?}"
        );
        Ok(())
    }
}
