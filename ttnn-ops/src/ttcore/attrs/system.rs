//! The hardware that a program was compiled for.

use ttnn_ir::builtin::StringAttr;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{AttrDef, AttrHandle, Diagnostic};

use crate::syntax::parse_pair;
use crate::ttcore::{CoreCoord, CoreCoordAttr, DataTypeAttr};

/// A generation of Tenstorrent chips.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.arch", format = "`<` $value `>`")]
pub enum Arch {
    /// Wormhole.
    WormholeB0 = 1,
    /// Blackhole.
    Blackhole = 2,
    /// Quasar.
    Quasar = 3,
}

/// Where a CPU sits.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.cpu_role", format = "$value")]
pub enum CpuRole {
    /// In the machine that holds the cards.
    Host,
    /// On a chip.
    Device,
}

/// Something that only some chips of a system can do.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32, flags)]
pub enum ChipCapability {
    /// The host reaches it directly, over PCIe.
    HostMmio = 1,
}

/// Every CPU and chip of a system, and the links between the chips.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.system_desc",
    alias = "system_desc",
    format = "`<` `[` $cpu_descs `]` `,` `[` $chip_descs `]` `,` `[` $chip_desc_indices `]` `,`
              `[` $chip_capabilities `]` `,` `[` $chip_coords `]` (`,` `[` $chip_channels^ `]`)? `>`"
)]
pub struct SystemDesc {
    /// The CPUs.
    pub cpu_descs: Vec<CpuDescAttr>,
    /// The kinds of chip.
    pub chip_descs: Vec<ChipDescAttr>,
    /// For each chip, its place in `chip_descs`.
    pub chip_desc_indices: Vec<u32>,
    /// For each chip, what it can do.
    pub chip_capabilities: Vec<ChipCapabilityAttr>,
    /// For each chip, where it sits.
    pub chip_coords: Vec<ChipCoordAttr>,
    /// The Ethernet links.
    #[ttnn_attr(default)]
    pub chip_channels: Vec<ChipChannelAttr>,
}

/// A CPU that parts of a program can be compiled for.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.cpu_desc", format = "`{` `role` `=` $role `,` `target_triple` `=` $target_triple `}`")]
pub struct CpuDesc {
    /// Where it sits.
    pub role: CpuRole,
    /// Its LLVM target, such as `x86_64-pc-linux-gnu`.
    pub target_triple: StringAttr,
}

/// One kind of chip: its cores, its memories and their alignments.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.chip_desc",
    format = "`{` `arch` `=` $arch `,` `grid` `=` custom<DimensionList>($grid) `,`
              `coord_translation_offsets` `=` custom<DimensionList>($coord_translation_offsets) `,`
              `l1_size` `=` $l1_size `,` `num_dram_channels` `=` $num_dram_channels `,`
              `dram_channel_size` `=` $dram_channel_size `,`
              `noc_l1_address_align_bytes` `=` $noc_l1_address_align_bytes `,`
              `pcie_address_align_bytes` `=` $pcie_address_align_bytes `,`
              `noc_dram_address_align_bytes` `=` $noc_dram_address_align_bytes `,`
              `l1_unreserved_base` `=` $l1_unreserved_base `,`
              `erisc_l1_unreserved_base` `=` $erisc_l1_unreserved_base `,`
              `dram_unreserved_base` `=` $dram_unreserved_base `,`
              `dram_unreserved_end` `=` $dram_unreserved_end `,`
              `supported_data_types` `=` `[` $supported_data_types `]` `,`
              `supported_tile_sizes` `=` `[` $supported_tile_sizes `]` `,`
              `dst_physical_size_tiles` `=` $dst_physical_size_tiles `,` `num_cbs` `=` $num_cbs `,`
              `num_compute_threads` `=` $num_compute_threads `,`
              `num_datamovement_threads` `=` $num_datamovement_threads `,`
              `dram_grid` `=` custom<DimensionList>($dram_grid) `,`
              `dram_bank_to_logical_worker_noc0` `=` custom<CoreCoordList>($dram_bank_to_logical_worker_noc0) `,`
              `dram_bank_to_logical_worker_noc1` `=` custom<CoreCoordList>($dram_bank_to_logical_worker_noc1) `}`"
)]
pub struct ChipDesc {
    /// Its generation.
    pub arch: ArchAttr,
    /// The rows and columns of worker cores.
    pub grid: Vec<i64>,
    /// What to add to a logical core coordinate to get the translated one.
    pub coord_translation_offsets: Vec<i64>,
    /// The bytes of L1 in each core.
    pub l1_size: u32,
    /// The number of DRAM banks.
    pub num_dram_channels: u32,
    /// The bytes in each DRAM bank.
    pub dram_channel_size: u32,
    /// The alignment of a transfer to or from L1.
    pub noc_l1_address_align_bytes: u32,
    /// The alignment of a transfer over PCIe.
    pub pcie_address_align_bytes: u32,
    /// The alignment of a transfer to or from DRAM.
    pub noc_dram_address_align_bytes: u32,
    /// The first address of L1 that programs may use.
    pub l1_unreserved_base: u32,
    /// The same, on an Ethernet core.
    pub erisc_l1_unreserved_base: u32,
    /// The first address of a DRAM bank that programs may use.
    pub dram_unreserved_base: u32,
    /// The address past the last one that they may use.
    pub dram_unreserved_end: u32,
    /// The number formats that it computes in.
    pub supported_data_types: Vec<DataTypeAttr>,
    /// The tile shapes that it computes on.
    pub supported_tile_sizes: Vec<TileSizeAttr>,
    /// The tiles that fit in a core's destination registers.
    pub dst_physical_size_tiles: u32,
    /// The circular buffers in each core.
    pub num_cbs: u32,
    /// The compute threads in each core.
    pub num_compute_threads: u32,
    /// The data movement threads in each core.
    pub num_datamovement_threads: u32,
    /// The rows and columns of DRAM banks.
    pub dram_grid: Vec<i64>,
    /// For each bank, the worker best placed to read it over the first network.
    pub dram_bank_to_logical_worker_noc0: Vec<CoreCoordAttr>,
    /// The same, over the second network.
    pub dram_bank_to_logical_worker_noc1: Vec<CoreCoordAttr>,
}

/// Where a chip sits in a cluster.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.chip_coord", format = "custom<DimensionList>($rack, $shelf, $y, $x)")]
pub struct ChipCoord {
    /// Its rack.
    pub rack: u32,
    /// Its shelf in the rack.
    pub shelf: u32,
    /// Its row on the shelf.
    pub y: u32,
    /// Its column on the shelf.
    pub x: u32,
}

/// An Ethernet link between two chips.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.chip_channel",
    format = "`<` `[` $device_id0 `,` $ethernet_core_coord0 `]` `,` `[` $device_id1 `,`
              $ethernet_core_coord1 `]` `>`"
)]
pub struct ChipChannel {
    /// The chip at one end.
    pub device_id0: u32,
    /// The Ethernet core at that end.
    pub ethernet_core_coord0: Vec<i64>,
    /// The chip at the other end.
    pub device_id1: u32,
    /// The Ethernet core at the other end.
    pub ethernet_core_coord1: Vec<i64>,
}

/// The shape of a tile.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.tile_size", format = "custom<DimensionList>($y, $x)")]
pub struct TileSize {
    /// Its height.
    pub y: i64,
    /// Its width.
    pub x: i64,
}

fn parse_core_coord_list(parser: &mut Parser<'_>) -> Result<Vec<CoreCoordAttr>, Diagnostic> {
    parser.delimited("[", "]", |parser| {
        let (y, x) = parse_pair(parser)?;
        Ok(CoreCoordAttr::get(parser.ctx(), &CoreCoord { y, x }))
    })
}

fn print_core_coord_list(printer: &mut Printer<'_>, cores: &[CoreCoordAttr]) {
    printer.write("[");
    printer.separated(cores, |printer, core| {
        let CoreCoord { y, x } = *core.value(printer.ctx());
        write!(printer, "({y}, {x})");
    });
    printer.write("]");
}
