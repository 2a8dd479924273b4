//! tt-mlir's flatbuffers: a `.ttnn` program and a `.ttsys` system descriptor. Each has its size, then a root table.
//!
//! The field numbers are those of `binary.fbs`, `system_desc.fbs` and `types.fbs` in tt-mlir's `Target` folder.

use std::path::Path;

use ttnn_tensor::files::flatbuffer::Table;

use crate::error::{Error, Result, bail, ensure};
use crate::target::{Chip, System};

const ROOT: usize = 4;

fn is_marked(bytes: &[u8], identifier: &[u8; 4]) -> bool {
    // The zero tells it from text that happens to have these letters there.
    bytes.get(8..12) == Some(identifier) && bytes[..8].contains(&0)
}

pub(super) fn is_program(bytes: &[u8]) -> bool {
    is_marked(bytes, b"TTNN")
}

/// The MLIR text that the compiler kept beside the ops.
pub(super) fn program_text(bytes: &[u8]) -> Result<&[u8]> {
    const MLIR: u16 = 4;
    const SOURCE: u16 = 1;
    let root = Table::at(bytes, ROOT)?;
    let text = if root.has(MLIR)? { root.table(MLIR)?.string(SOURCE)? } else { &[] };
    ensure!(!text.is_empty(), Input: "this flatbuffer was written without its MLIR text, which is what is run here");
    Ok(text)
}

impl System {
    /// The machine that a `.ttsys` file describes, as `ttrt query --save-artifacts` and tt-xla write it.
    pub fn from_descriptor(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let system = std::fs::read(path).map_err(Error::from).and_then(|bytes| described_system(&bytes));
        system.map_err(|error| error.context(format!("cannot read {}", path.display())))
    }
}

fn described_system(bytes: &[u8]) -> Result<System> {
    const SYSTEM_DESC: u16 = 4;
    const CHIP_DESCS: u16 = 1;
    const CHIP_DESC_INDICES: u16 = 2;
    ensure!(is_marked(bytes, b"TTSY"), Input: "it is no .ttsys system descriptor");
    let system = Table::at(bytes, ROOT)?.table(SYSTEM_DESC)?;
    let Some(&chip) = system.tables(CHIP_DESCS)?.first() else { bail!(Input: "it describes no chip") };
    let chips = system.vector::<u32>(CHIP_DESC_INDICES)?.len();
    Ok(System::described(described_chip(chip)?, chips.max(1)))
}

fn described_chip(described: Table<'_>) -> Result<Chip> {
    let known = match described.scalar::<u32>(0)? {
        0 => Chip::WORMHOLE,
        1 => Chip::BLACKHOLE,
        other => bail!(Unsupported: "its chips have the architecture {other}, which is not Wormhole or Blackhole"),
    };
    let word = |field| described.scalar::<u32>(field).map(u64::from);
    let [rows, columns] = described.scalar::<[u32; 2]>(1)?;
    let chip = Chip {
        cores: u64::from(rows) * u64::from(columns),
        grid: [rows.into(), columns.into()],
        l1_size: described.scalar(3)?,
        dram_banks: word(4)?,
        dram_bank_size: described.scalar(5)?,
        l1_alignment: word(6)?,
        dram_alignment: word(8)?,
        l1_reserved: word(9)?,
        dram_reserved: word(11)?,
        ..known
    };
    let counts = [chip.cores, chip.dram_banks, chip.l1_alignment, chip.dram_alignment];
    let is_plausible = counts.iter().all(|count| (1..=1 << 20).contains(count))
        && (chip.l1_reserved..1 << 40).contains(&chip.l1_size)
        && (chip.dram_reserved..1 << 40).contains(&chip.dram_bank_size);
    ensure!(is_plausible, Input: "the sizes of its chip make no sense; it may be from another release of tt-mlir");
    Ok(chip)
}
