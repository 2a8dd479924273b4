//! `--report` and `--trace`.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use ttnn_ir::cli::report;

use crate::driver::Plan;
use crate::error::Result;
use crate::report::Report;

#[derive(clap::Args)]
pub(super) struct Reports {
    /// Write where memory, traffic and time went to this .html or .json file, even if the run fails; may be repeated
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(report_path))]
    report: Vec<PathBuf>,

    /// Write Chrome trace events for Perfetto to this file, even if the run fails
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

fn report_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    if ends_in(&path, "html") || ends_in(&path, "json") { Ok(path) } else { Err("it must end in .html or .json") }
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Reports {
    pub(super) fn are_wanted(&self) -> bool {
        !self.report.is_empty() || self.trace.is_some()
    }

    /// Writes the files for the run that ended in `outcome`, and passes that on. The run's error comes before theirs.
    pub(super) fn write<T>(&self, plan: &Plan<'_>, outcome: Result<T>) -> Result<T> {
        if !self.are_wanted() {
            return outcome;
        }
        let mut figures = Report::of(plan)?;
        if let Err(error) = &outcome {
            figures.note_error(error);
        }
        let write =
            |path: &PathBuf| if ends_in(path, "html") { figures.write_html(path) } else { figures.write_json(path) };
        let written = self.report.iter().map(write).chain(self.trace.iter().map(|path| figures.write_trace(path)));
        written.filter_map(Result::err).fold(outcome, |outcome, error| match outcome {
            Ok(_) => Err(error),
            Err(first) => {
                report(error.diagnostic());
                Err(first)
            }
        })
    }
}
