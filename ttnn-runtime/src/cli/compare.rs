//! The `compare` command.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use serde::Serialize;
use ttnn_ir::cli::{report, write_output};

use super::flags::{Setup, Tolerances};
use super::summary;
use super::tool::TtnnTool;
use crate::driver::{Census, LoadedProgram, Plan, Stage};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Kernels;
use crate::target::memory::Bytes;

/// Runs two programs on the same inputs, and names the op at which they part
#[derive(clap::Args)]
pub(super) struct Compare {
    /// The TTIR source, or another compile. Alone, an export folder or a log that has both TTIR and TTNN
    reference: PathBuf,

    /// The program to check
    program: Option<PathBuf>,

    #[command(flatten)]
    setup: Setup,

    #[command(flatten)]
    tolerances: Tolerances,

    /// Compare op counts, peaks and traffic, and no values
    #[arg(long, conflicts_with_all = ["inputs", "tolerance", "pcc"])]
    dry_run: bool,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Censuses {
    reference: Census,
    program: Census,
}

impl Compare {
    pub(super) fn run(&self, tool: &TtnnTool<'_>) -> Result<()> {
        let load = |path: &Path, stage| self.setup.load(tool, path, stage, self.dry_run);
        let (reference, program) = match &self.program {
            Some(program) => (load(&self.reference, None)?, load(program, None)?),
            None => (load(&self.reference, Some(Stage::Ttir))?, load(&self.reference, Some(Stage::Ttnn))?),
        };
        let kernels = self.setup.kernels(tool.kernels)?;
        self.setup.on_threads(|| {
            let ours = self.plan(&program, &kernels, None)?;
            // A source may leave its mesh to the compiler's options.
            let theirs = self.plan(&reference, &kernels, Some([ours.mesh().rows(), ours.mesh().columns()]))?;
            let outcome = if self.dry_run {
                self.compare_figures(theirs, ours)
            } else {
                self.compare_values((&reference, theirs), (&program, ours))
            };
            outcome.map_err(|error| match error.position() {
                Some(position) if position.file == reference.name() => reference.locate(error),
                _ => program.locate(error),
            })
        })
    }

    fn plan(&self, program: &LoadedProgram, kernels: &Kernels, mesh: Option<[usize; 2]>) -> Result<Plan<'static>> {
        let mut planner = self.setup.planner(program)?.kernels(kernels).dry_run(self.dry_run);
        if mesh.is_some() && !self.dry_run {
            planner = planner.mesh(mesh);
        }
        planner.plan().map_err(|error| program.locate(error))
    }

    fn compare_values(
        &self,
        (reference, theirs): (&LoadedProgram, Plan<'_>),
        (program, mut ours): (&LoadedProgram, Plan<'_>),
    ) -> Result<()> {
        let arguments = self.setup.inputs()?.read(&ours)?;
        for warning in &arguments.warnings {
            report(warning);
        }
        for line in summary::of_warnings(ours.profile()) {
            _ = writeln!(std::io::stderr(), "{line}");
        }
        let mut divergence = ours.compare(theirs, arguments.tensors, self.tolerances.limits())?;
        divergence.quote(reference, program);
        self.print(&divergence, &divergence.to_string())?;
        if divergence.agrees {
            return Ok(());
        }
        Err(Error::of(ErrorKind::Mismatch, format!("it differs from {}", reference.name())))
    }

    fn compare_figures(&self, mut theirs: Plan<'_>, mut ours: Plan<'_>) -> Result<()> {
        let censuses = Censuses { reference: Census::take(&mut theirs)?, program: Census::take(&mut ours)? };
        self.print(&censuses, &table([&censuses.reference, &censuses.program]))
    }

    fn print(&self, findings: &impl Serialize, text: &str) -> Result<()> {
        Ok(write_output(Path::new("-"), |out| {
            if !self.json {
                return out.write_all(text.as_bytes());
            }
            serde_json::to_writer(&mut *out, findings)?;
            writeln!(out)
        })?)
    }
}

/// The figures side by side, and the ops whose counts differ.
fn table(sides: [&Census; 2]) -> String {
    let mut text = String::new();
    let mut row = |title: &str, [reference, program]: [String; 2]| {
        _ = writeln!(text, "{title:<44} {reference:>12} {program:>12}");
    };
    let sizes = |figure: fn(&Census) -> u64| sides.map(|side| Bytes(figure(side)).to_string());
    row("", ["reference", "program"].map(str::to_owned));
    row("peak DRAM per chip", sizes(|side| side.peak_dram));
    row("steady peak DRAM per chip", sizes(|side| side.steady_peak_dram));
    row("peak L1 per chip", sizes(|side| side.peak_l1));
    row("link traffic", sizes(|side| side.link_bytes));
    row("ops", sides.map(|side| side.steps.to_string()));
    for name in sides.iter().flat_map(|side| side.ops.keys()).collect::<BTreeSet<_>>() {
        let counts = sides.map(|side| side.ops.get(name).copied().unwrap_or(0));
        if counts[0] != counts[1] {
            row(&format!("  {name}"), counts.map(|count| count.to_string()));
        }
    }
    text
}
