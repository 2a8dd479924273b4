//! `--report`, `--trace` and `--json`.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use serde::Serialize;

use super::paths::Named;
use crate::error::{Error, Result};
use crate::report::{Page, Report, Unplanned, write_json};

#[derive(clap::Args)]
pub(super) struct Reports {
    /// Write where memory, traffic and time went to this .html or .json file, even if the run fails; may be repeated
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    report: Vec<PathBuf>,

    /// Write Chrome trace events for Perfetto to this file, even if the run fails
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Print the JSON report on stdout, and the summary on stderr
    #[arg(long)]
    json: bool,
}

/// The parser of `--report`.
pub(super) fn report_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if ends_in(&path, "html") || ends_in(&path, "json") { Ok(path) } else { Err("it must end in .html or .json") }
    })
}

/// Writes the page or the figures to each of `paths`, as its name asks, and gives how that went.
pub(super) fn write_each(paths: &[PathBuf], page: impl Fn() -> Page, figures: &impl Serialize) -> Vec<Result<()>> {
    let mut outcomes = Vec::new();
    for path in paths {
        outcomes.push(if ends_in(path, "html") { page().write(path) } else { write_json(path, figures) });
    }
    outcomes
}

/// Gives the first error among `outcomes`, and prints the others.
pub(super) fn first_error(outcomes: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let mut errors = outcomes.into_iter().filter_map(Result::err);
    let first = errors.next();
    for error in errors {
        ttnn_ir::cli::report(error.diagnostic());
    }
    first.map_or(Ok(()), Err)
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Reports {
    pub(super) fn paths(&self) -> Vec<Named<'_>> {
        let mut paths: Vec<_> = self.report.iter().map(|path| ("--report", path.as_path())).collect();
        paths.extend(self.trace.as_deref().map(|path| ("--trace", path)));
        if self.json {
            paths.push(("--json", Path::new("-")));
        }
        paths
    }

    /// Tries each file, and gives how that went.
    pub(super) fn write(&self, report: &Report<'_>) -> Vec<Result<()>> {
        let mut outcomes = Vec::new();
        for path in &self.report {
            outcomes.push(if ends_in(path, "html") { report.write_html(path) } else { report.write_json(path) });
        }
        if let Some(path) = &self.trace {
            outcomes.push(report.write_trace(path));
        }
        if self.json {
            outcomes.push(report.write_json("-"));
        }
        outcomes
    }

    /// Writes the report of a program in `file` that `error` kept from being planned. It has no steps, and so no trace.
    pub(super) fn write_unplanned(&self, file: &str, error: &Error) -> Vec<Result<()>> {
        let report = Unplanned::new(file, error);
        let page = || Page::of_error(file, "The program cannot be planned", error);
        let mut outcomes = write_each(&self.report, page, &report);
        if self.json {
            outcomes.push(write_json(Path::new("-"), &report));
        }
        outcomes
    }
}
