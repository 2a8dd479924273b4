//! The `compare` command.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use ttnn_ir::cli::{report, write_output};

use super::flags::{Setup, Tolerances};
use super::paths::{self, Named};
use super::reports::{first_error, report_path, write_each};
use super::summary;
use super::tool::TtnnTool;
use crate::divergence::Divergence;
use crate::driver::{Census, Inputs, LoadedProgram, Pair, Stage};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Kernels;
use crate::report::{Page, SideBySide};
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

    /// Write the findings to this .html or .json file: the page has the error along the program; may be repeated
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    report: Vec<PathBuf>,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Censuses {
    reference: Census,
    program: Census,
}

enum Findings {
    Values(Box<Divergence>),
    Figures(Box<Censuses>),
}

impl Compare {
    pub(super) fn run(&self, tool: &TtnnTool<'_>) -> Result<()> {
        let load = |path: &Path, stage| self.setup.load(tool, path, stage, self.dry_run);
        let (reference, program) = match &self.program {
            Some(program) => (load(&self.reference, None)?, load(program, None)?),
            None => (load(&self.reference, Some(Stage::Ttir))?, load(&self.reference, Some(Stage::Ttnn))?),
        };
        // An input that cannot be opened still gets its report, so this error waits.
        let inputs = self.setup.inputs();
        self.check_paths(&reference, &program, inputs.as_ref().ok())?;
        let kernels = self.setup.kernels(tool.kernels)?;
        match self.setup.on_threads(|| self.find(&reference, &program, &kernels, inputs)) {
            Ok(Findings::Values(divergence)) => self.tell_values(&reference, &program, &divergence),
            Ok(Findings::Figures(censuses)) => self.tell_figures(&reference, &program, &censuses),
            Err(error) => self.tell_error(&program, error),
        }
    }

    fn check_paths(&self, reference: &LoadedProgram, program: &LoadedProgram, inputs: Option<&Inputs>) -> Result<()> {
        let mut read = self.setup.files(inputs);
        read.extend(reference.path().map(|path| ("the reference", path)));
        read.extend(program.path().map(|path| ("the program", path)));
        let written: Vec<Named<'_>> = self.report.iter().map(|path| ("--report", path.as_path())).collect();
        paths::check(&written, &read)
    }

    fn find(
        &self,
        reference: &LoadedProgram,
        program: &LoadedProgram,
        kernels: &Kernels,
        inputs: Result<Inputs>,
    ) -> Result<Findings> {
        let planner = |program| Ok::<_, Error>(self.setup.planner(program)?.kernels(kernels).dry_run(self.dry_run));
        let pair = Pair::plan((reference, planner(reference)?), (program, planner(program)?))?;
        if self.dry_run {
            let [reference, program] = pair.censuses()?;
            return Ok(Findings::Figures(Box::new(Censuses { reference, program })));
        }
        let inputs = inputs.map_err(|error| program.locate(error))?;
        for line in summary::of_warnings(pair.plan_of_program().profile()) {
            _ = writeln!(std::io::stderr(), "{line}");
        }
        let divergence = pair.compare(&inputs, self.tolerances.limits(), |warning| report(&warning))?;
        Ok(Findings::Values(Box::new(divergence)))
    }

    fn tell_values(&self, reference: &LoadedProgram, program: &LoadedProgram, divergence: &Divergence) -> Result<()> {
        let mut outcomes = write_each(&self.report, || Page::of_divergence(divergence), divergence);
        outcomes.push(self.print(divergence, &divergence.to_string()));
        if !divergence.agrees {
            let error = Error::of(ErrorKind::Mismatch, format!("it differs from {}", reference.name()));
            outcomes.push(Err(program.locate(error)));
        }
        first_error(outcomes)
    }

    fn tell_figures(&self, reference: &LoadedProgram, program: &LoadedProgram, censuses: &Censuses) -> Result<()> {
        let rows = side_by_side([&censuses.reference, &censuses.program]);
        let page = || Page::of_figures(reference.name(), program.name(), &rows);
        let mut outcomes = write_each(&self.report, page, censuses);
        outcomes.push(self.print(censuses, &table(&rows)));
        first_error(outcomes)
    }

    /// Replaces the reports too, so that none from an earlier comparison is taken for this one's.
    fn tell_error(&self, program: &LoadedProgram, error: Error) -> Result<()> {
        let page = || Page::of_error(program.name(), "The two cannot be compared", &error);
        let outcomes = write_each(&self.report, page, &json!({"error": error.to_string()}));
        first_error([Err(error)].into_iter().chain(outcomes))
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

/// The figures of both, and the ops whose counts differ.
fn side_by_side(sides: [&Census; 2]) -> Vec<SideBySide> {
    let sizes = |title: &str, figure: fn(&Census) -> u64| SideBySide {
        title: title.to_owned(),
        figures: sides.map(|side| Bytes(figure(side)).to_string()),
    };
    let counts = |title: String, counts: [usize; 2]| SideBySide { title, figures: counts.map(|it| it.to_string()) };
    let mut rows = vec![
        sizes("peak DRAM per chip", |side| side.peak_dram),
        sizes("steady peak DRAM per chip", |side| side.steady_peak_dram),
        sizes("peak L1 per chip", |side| side.peak_l1),
        sizes("link traffic", |side| side.link_bytes),
        counts("ops".to_owned(), sides.map(|side| side.steps)),
    ];
    for name in sides.iter().flat_map(|side| side.ops.keys()).collect::<BTreeSet<_>>() {
        let found = sides.map(|side| side.ops.get(name).copied().unwrap_or(0));
        if found[0] != found[1] {
            rows.push(counts(format!("  {name}"), found));
        }
    }
    rows
}

fn table(rows: &[SideBySide]) -> String {
    let mut text = format!("{:<44} {:>12} {:>12}\n", "", "reference", "program");
    for SideBySide { title, figures: [reference, program] } in rows {
        _ = writeln!(text, "{title:<44} {reference:>12} {program:>12}");
    }
    text
}
