//! The chips and the machines built from them.

use std::fmt;
use std::str::FromStr;

use super::MeshAxis;
use crate::error::{Error, Result};

/// The figures of one chip that accounting needs. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chip {
    /// The architecture, as a system descriptor spells it.
    pub arch: &'static str,
    /// Worker cores. The L1 of each is one bank.
    pub cores: u64,
    /// The rows and columns of the worker cores.
    pub grid: [u64; 2],
    /// Cycles a second.
    pub clock: f64,
    /// L1 in each core, the reserved part included.
    pub l1_size: u64,
    /// L1 that firmware keeps at the bottom of each core.
    pub l1_reserved: u64,
    /// L1 set aside in each core for `l1_small` buffers.
    pub l1_small_size: u64,
    /// What a page in L1 is padded to.
    pub l1_alignment: u64,
    /// DRAM banks.
    pub dram_banks: u64,
    /// DRAM in each bank, the reserved part included.
    pub dram_bank_size: u64,
    /// DRAM that firmware keeps at the bottom of each bank.
    pub dram_reserved: u64,
    /// What a page in DRAM is padded to, and what every buffer is aligned to.
    pub dram_alignment: u64,
    /// Bytes a second between the chip and its DRAM, from the data sheet.
    pub dram_bandwidth: f64,
    /// Bytes a second over one Ethernet link in one direction, from the data sheet.
    pub link_bandwidth: f64,
}

impl Chip {
    /// A Wormhole B0, with what firmware of 2026 reserves.
    pub const WORMHOLE: Self = Self {
        arch: "wormhole_b0",
        cores: 64,
        grid: [8, 8],
        clock: 1e9,
        l1_size: 1_499_136,
        l1_reserved: 101_664,
        l1_small_size: 65_536,
        l1_alignment: 16,
        dram_banks: 12,
        dram_bank_size: 1 << 30,
        dram_reserved: 1_920_032,
        dram_alignment: 32,
        dram_bandwidth: 288e9,
        link_bandwidth: 100e9 / 8.0,
    };

    /// A Blackhole with 120 cores enabled, with what firmware of 2026 reserves.
    pub const BLACKHOLE: Self = Self {
        arch: "blackhole",
        cores: 110,
        grid: [10, 11],
        clock: 1.35e9,
        l1_size: 1_572_864,
        l1_reserved: 111_104,
        l1_small_size: 65_536,
        l1_alignment: 16,
        dram_banks: 8,
        dram_bank_size: 4_278_190_080,
        dram_reserved: 4_800_064,
        dram_alignment: 64,
        dram_bandwidth: 512e9,
        link_bandwidth: 400e9 / 8.0,
    };

    /// The bytes of a core's L1 that circular buffers can have while no tensor is there.
    pub fn circular_buffer_limit(&self) -> u64 {
        self.l1_size.saturating_sub(self.l1_reserved)
    }
}

/// A machine that Tenstorrent sells: its chip, how many there are, and how they are wired.
///
/// ```
/// let system: ttnn_runtime::System = "t3000".parse()?;
/// assert_eq!(system.chips(), 8);
/// # Ok::<(), ttnn_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct System {
    name: &'static str,
    chip: Chip,
    shape: [usize; 2],
    links: u32,
    /// Whether the two ends of each mesh axis are cabled together.
    wraps: [bool; 2],
}

const WORMHOLE_GALAXY: Chip = Chip { cores: 72, grid: [9, 8], dram_bandwidth: 336e9, ..Chip::WORMHOLE };
const P100: Chip = Chip { dram_banks: 7, dram_bandwidth: 448e9, ..Chip::BLACKHOLE };

const SYSTEMS: &[System] = &[
    System::new("n150", Chip::WORMHOLE, [1, 1], 0),
    System::new("n300", Chip::WORMHOLE, [1, 2], 2),
    System::new("t3000", Chip::WORMHOLE, [2, 4], 2),
    System::new("tg", WORMHOLE_GALAXY, [4, 8], 4),
    System::new("galaxy", WORMHOLE_GALAXY, [8, 4], 4),
    System::new("galaxy-torus-x", WORMHOLE_GALAXY, [8, 4], 4).wrapping([false, true]),
    System::new("galaxy-torus-y", WORMHOLE_GALAXY, [8, 4], 4).wrapping([true, false]),
    System::new("galaxy-torus-xy", WORMHOLE_GALAXY, [8, 4], 4).wrapping([true, true]),
    System::new("p100", P100, [1, 1], 0),
    System::new("p150", Chip::BLACKHOLE, [1, 1], 0),
    System::new("p150x2", Chip::BLACKHOLE, [1, 2], 4),
    System::new("p150x4", Chip::BLACKHOLE, [2, 2], 4),
    System::new("p150x8", Chip::BLACKHOLE, [2, 4], 2),
    System::new("p300", Chip::BLACKHOLE, [1, 2], 2),
    System::new("p300x2", Chip::BLACKHOLE, [2, 2], 2),
    System::new("blackhole-galaxy", Chip::BLACKHOLE, [8, 4], 2),
    System::new("blackhole-galaxy-torus-x", Chip::BLACKHOLE, [8, 4], 2).wrapping([false, true]),
    System::new("blackhole-galaxy-torus-y", Chip::BLACKHOLE, [8, 4], 2).wrapping([true, false]),
    System::new("blackhole-galaxy-torus-xy", Chip::BLACKHOLE, [8, 4], 2).wrapping([true, true]),
];

const OTHER_NAMES: &[(&str, &str)] = &[("t3k", "t3000"), ("llmbox", "t3000"), ("loudbox", "t3000")];

impl System {
    const fn new(name: &'static str, chip: Chip, shape: [usize; 2], links: u32) -> Self {
        Self { name, chip, shape, links, wraps: [false; 2] }
    }

    const fn wrapping(self, wraps: [bool; 2]) -> Self {
        Self { wraps, ..self }
    }

    /// `chips` of these chips, cabled as in the first known system that has as many of their kind, or else in a line.
    pub(crate) fn described(chip: Chip, chips: usize) -> Self {
        let known = SYSTEMS.iter().find(|system| system.chip.arch == chip.arch && system.chips() == chips);
        let cabled = known.copied().unwrap_or(Self::new("", chip, [1, chips], 2));
        Self { name: "the described system", chip, ..cabled }
    }

    /// Every known system.
    pub fn all() -> &'static [System] {
        SYSTEMS
    }

    /// The name that `--system` takes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The chip that it is built from.
    pub fn chip(&self) -> &Chip {
        &self.chip
    }

    /// How many chips it has.
    pub fn chips(&self) -> usize {
        self.shape[0] * self.shape[1]
    }

    /// Ethernet links between two neighbours.
    pub(crate) fn links(&self) -> u32 {
        self.links
    }

    /// Whether every line along `axis` closes when a mesh of shape `mesh` is opened on this system.
    pub(crate) fn closes(&self, mesh: [usize; 2], axis: MeshAxis) -> bool {
        let axis = axis.0 as usize;
        let length = mesh[axis];
        let across = mesh[1 - axis];
        if across == 1 && length == self.chips() && self.shape.iter().all(|&side| side > 1) {
            // A grid with an even side has a cycle through all its chips.
            return true;
        }
        let fits_upright = mesh[0] <= self.shape[0] && mesh[1] <= self.shape[1];
        let physical = if fits_upright { axis } else { 1 - axis };
        self.wraps[physical] && length == self.shape[physical]
    }
}

impl FromStr for System {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let typed = text.to_ascii_lowercase();
        let name = OTHER_NAMES.iter().find(|(other, _)| *other == typed).map_or(typed.as_str(), |(_, name)| name);
        SYSTEMS.iter().find(|system| system.name == name).copied().ok_or_else(|| {
            let names: Vec<_> = SYSTEMS.iter().map(System::name).collect();
            Error::new(format!("there is no system called '{text}'; the systems are {}", names.join(", ")))
        })
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closed_axes(system: &str, mesh: [usize; 2]) -> [bool; 2] {
        let system: System = system.parse().unwrap();
        [0, 1].map(|axis| system.closes(mesh, MeshAxis(axis)))
    }

    #[test]
    fn an_axis_closes_only_where_it_is_cabled() {
        assert_eq!(closed_axes("t3000", [2, 4]), [false, false]);
        assert_eq!(closed_axes("LoudBox", [1, 8]), [false, true]);
        assert_eq!(closed_axes("galaxy", [8, 4]), [false, false]);
        assert_eq!(closed_axes("galaxy-torus-y", [8, 4]), [true, false]);
        assert_eq!(closed_axes("galaxy-torus-y", [4, 8]), [false, true]);
        assert_eq!(closed_axes("galaxy-torus-xy", [2, 4]), [false, true]);
    }
}
